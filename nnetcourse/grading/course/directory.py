"""A course directory: nbgrader's own layout, plus ``.nnetcourse/`` for the secret and the grading records."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nnetcourse.errors import CourseError

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

FORMAT = 1


@dataclass(frozen=True)
class Course:
    """Where each thing of a course is. ``Course.open`` checks the directory; the constructor does not."""

    root: Path

    @classmethod
    def open(cls, directory: str | Path) -> Self:
        """The course that ``nnetcourse init`` made in ``directory``."""
        course = cls(Path(directory).expanduser().resolve())
        if not course.identity_file.is_file():
            raise CourseError(
                f"«{course.root}» no es el directorio de un curso. "
                "Indica el tuyo con --course, o crea uno con «nnetcourse init DIRECTORIO»."
            )
        if course._identity["format"] != FORMAT:
            raise CourseError(
                f"El curso «{course.root}» tiene el formato {course._identity['format']} y esta versión "
                f"de nnetcourse usa el {FORMAT}. Instala la versión con la que se creó."
            )
        return course

    @property
    def private(self) -> Path:
        """Our own files, which only the course's owner can read."""
        return self.root / ".nnetcourse"

    @property
    def identity_file(self) -> Path:
        return self.private / "course.json"

    @cached_property
    def _identity(self) -> dict[str, Any]:
        try:
            stored = json.loads(self.identity_file.read_bytes())
            return {key: stored[key] for key in ("format", "course_id", "secret")}
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(
                f"«{self.identity_file}» está dañado. Recupéralo de una copia de seguridad."
            ) from error

    @property
    def course_id(self) -> str:
        """nbgrader's name for the course, in the gradebook and the exchange."""
        return self._identity["course_id"]

    @property
    def secret(self) -> str:
        """What the graded cases are drawn from."""
        return self._identity["secret"]

    def gradebook(self) -> "Gradebook":
        """nbgrader's gradebook, to be used in a ``with`` block."""
        from nbgrader.api import Gradebook

        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", self.course_id)

    def assignments(self) -> list[str]:
        """The assignments in ``source/``: the numbered ones first."""
        names = [path.name for path in self.root.glob("source/*") if self.source(path.name).is_file()]
        return sorted(names, key=lambda name: (not name.startswith("tarea"), name))

    def require(self, assignment: str) -> None:
        """Refuse an assignment that the course does not have."""
        if assignment not in (known := self.assignments()):
            raise CourseError(f"El curso no tiene la tarea «{assignment}». Tiene: {', '.join(known)}.")

    def students(self, assignment: str) -> list[str]:
        """Those who have a folder for this assignment in ``submitted/``."""
        folders = self.root.glob("submitted/*")
        return sorted(path.name for path in folders if self.submitted(path.name, assignment).is_dir())

    def source(self, assignment: str) -> Path:
        """The master notebook."""
        return self.root / "source" / assignment / f"{assignment}.ipynb"

    def release(self, assignment: str) -> Path:
        """The notebook that students get."""
        return self.root / "release" / assignment / f"{assignment}.ipynb"

    def submitted(self, student: str, assignment: str) -> Path:
        """The folder with a student's files as handed in. Grading only reads it."""
        return self.root / "submitted" / student / assignment

    def autograded(self, student: str, assignment: str) -> Path:
        """The graded notebook, which Formgrader shows."""
        return self.root / "autograded" / student / assignment / f"{assignment}.ipynb"

    def feedback(self, student: str, assignment: str) -> Path:
        """The student's feedback page, where nbgrader looks for it."""
        return self.root / "feedback" / student / assignment / f"{assignment}.html"

    def record(self, student: str, assignment: str) -> Path:
        """What grading found; see ``records``."""
        return self.private / "records" / assignment / f"{student}.json"
