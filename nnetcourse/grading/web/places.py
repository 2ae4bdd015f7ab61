"""What the course's owner and the students share on a Hub, which tells each of them in their environment."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nnetcourse.files import files_in


@dataclass(frozen=True)
class Places:
    #: The course's own folder in nbgrader's exchange.
    exchange: Path
    #: A file for each login; see ``notices``.
    notices: Path

    @classmethod
    def of_this_hub(cls) -> Self:
        exchange = Path(os.environ["NNETCOURSE_EXCHANGE"], os.environ["NNETCOURSE_COURSE_ID"])
        return cls(exchange, Path(os.environ["NNETCOURSE_NOTICES"]))

    @property
    def lessons(self) -> Path:
        """The handout, with nothing but its lessons."""
        return self.exchange / "reparto"

    def released(self) -> list[str]:
        return sorted(path.name for path in self.exchange.glob("outbound/[!.]*") if path.is_dir())

    def originals(self, assignment: str) -> dict[str, Path]:
        """The files of a released assignment, by their name in its folder. Empty if it is not released."""
        if assignment not in self.released():
            return {}
        folder = self.exchange / "outbound" / assignment
        return {path.relative_to(folder).as_posix(): path for path in files_in(folder)}
