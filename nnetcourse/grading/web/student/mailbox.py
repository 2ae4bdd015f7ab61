"""A student's side of nbgrader's exchange. It writes what nbgrader's Submit does, so either reads both."""

import getpass
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from jupyter_core.paths import jupyter_data_dir

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import dates, works
from nnetcourse.grading.intake.sources import SUBMISSION_LIMIT, Refused
from nnetcourse.grading.web.places import Places
from nnetcourse.grading.web.student.home import ASSIGNMENTS, Home
from nnetcourse.notebook import cells, merging
from nnetcourse.notebook.editions import essence
from nnetcourse.spanish import listed

#: In the student's copy of a hand-in: when the exchange says that it came.
_ARRIVAL = ".llegada.txt"


@dataclass(frozen=True)
class Receipt:
    """The student's own copy of a hand-in."""

    folder: Path
    time: datetime

    @cached_property
    def files(self) -> list[Path]:
        return works.own(self.folder)

    @cached_property
    def work(self) -> str:
        return works.work_of(self.files)

    @property
    def key(self) -> str:
        return f"{self.time:%Y%m%d%H%M%S%f}"


@dataclass(frozen=True)
class Feedback:
    """The page that was returned for a hand-in."""

    receipt: Receipt
    page: bytes


@dataclass(frozen=True)
class Mailbox:
    places: Places
    login: str
    #: Where the student works on assignments, and where nbgrader keeps their copy of each hand-in.
    folder: Path
    cache: Path

    @classmethod
    def of_this_user(cls) -> Self:
        places = Places.of_this_hub()
        cache = Path(jupyter_data_dir(), "nbgrader_cache", places.exchange.name)
        return cls(places, getpass.getuser(), Path.home() / ASSIGNMENTS, cache)

    def assignments(self) -> list[str]:
        """Those released, and those handed in before they were withdrawn."""
        sent = (path.name.split("+")[1] for path in self.cache.glob(f"{self.login}+*+*"))
        return sorted({*self.places.released(), *sent})

    def originals(self, name: str) -> dict[Path, Path]:
        """The released files, by where the student's copy of each goes."""
        self._require_released(name)
        return {self.folder / name / file: path for file, path in self.places.originals(name).items()}

    def _require_released(self, name: str) -> None:
        if name not in self.places.released():
            raise CourseError(f"«{name}» no está publicada: no se puede traer ni entregar.")

    def home(self) -> Home:
        return Home(self.folder.parent, self.places)

    def fetch(self, name: str) -> list[Path]:
        """Bring the assignment, or its corrections, and lose no edit. Returns the files that it wrote."""
        self._require_released(name)
        home = self.home()
        home.fetch(name)
        done = home.save()
        return [*done.added, *done.replaced, *done.beside]

    def is_blank(self, name: str, notebook: Path) -> bool:
        """Whether it is as it was handed out, in this edition of the assignment or an earlier one."""
        content, originals = notebook.read_bytes(), self.originals(name).values()
        if merging.is_untouched(content):
            return True
        return essence(content) in {essence(path.read_bytes()) for path in originals}

    def parcel(self, name: str) -> list[Path]:
        """What handing in would send. It refuses what could not be graded."""
        folder, originals = self.folder / name, self.originals(name)
        files = [
            path
            for path in (works.own(folder) if folder.is_dir() else ())
            if path.is_file() and path.relative_to(folder).parts[0] != "feedback"
        ]
        try:
            SUBMISSION_LIMIT.check(len(files), sum(path.stat().st_size for path in files))
        except Refused as error:
            raise CourseError(
                f"No se ha entregado nada: la carpeta tareas/{name} {error}. Saca de ella lo que sobre."
            ) from error
        if not (notebooks := list(filter(cells.is_notebook, files))):
            there = f"solo tiene {listed(path.name for path in files)}" if files else "está vacía"
            raise CourseError(
                f"No se ha entregado nada: falta el cuaderno. La carpeta tareas/{name} {there}. "
                "Pon en ella tu cuaderno o, si lo has perdido, tráelo de nuevo en «Mis tareas»."
            )
        # A fresh copy that was only looked at would make the same work count as new, and perhaps late.
        spare = [path for path in notebooks if path not in originals and self.is_blank(name, path)]
        return files if spare == notebooks else [path for path in files if path not in spare]

    def send(self, name: str) -> Receipt:
        """It appears whole or not at all, and only its author and the course's owner can open it."""
        files, stamp = self.parcel(name), dates.timestamp(datetime.now(UTC))
        label, inbound = f"{self.login}+{name}+{stamp}", self.places.exchange / "inbound"
        self.cache.mkdir(parents=True, exist_ok=True)
        # What is made under inbound/ takes the owner's group from it.
        with (
            TemporaryDirectory(dir=self.cache, prefix=".") as here,
            TemporaryDirectory(dir=inbound, prefix=".") as there,
        ):
            kept, sent = Path(here, "entrega"), Path(there, "entrega")
            for path in files:
                (copy := kept / path.relative_to(self.folder / name)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(path, copy)
            (kept / works.TIMESTAMP).write_text(stamp, "ascii")
            (kept / works.SECRET).write_text(secrets.token_hex(64), "ascii")
            shutil.copytree(kept, sent)
            for path in sent.rglob("*"):
                path.chmod(0o755 if path.is_dir() else 0o644)
            sent.chmod(0o770)
            # The time that collecting reads.
            arrival = sent.rename(inbound / f"{label}+{secrets.token_urlsafe(9)}").lstat().st_ctime
            kept = kept.rename(self.cache / label)
        time = datetime.fromtimestamp(arrival, UTC)
        with suppress(OSError):  # it has been handed in all the same
            write_atomically(kept / _ARRIVAL, dates.timestamp(time))
        return Receipt(kept, time)

    def receipts(self, name: str) -> list[Receipt]:
        """From the first to the last."""
        found = []
        for folder in self.cache.glob(f"{self.login}+*+*"):
            if folder.name.split("+")[1] == name:
                with suppress(ValueError):
                    stamp = works.stamp(folder / _ARRIVAL) or works.stamp(folder / works.TIMESTAMP)
                    found.append(Receipt(folder, dates.parse(stamp, UTC)))
        return sorted(found, key=lambda receipt: receipt.time)

    def feedback(self, name: str) -> Iterator[Feedback]:
        """Each hand-in that has been returned, from the last, with its page."""
        for receipt in reversed(self.receipts(name)):
            secret = works.stamp(receipt.folder / works.SECRET)
            for stem in {name, *(path.stem for path in receipt.folder.glob("*.ipynb"))}:
                key = hashlib.md5(os.fsencode(secret + stem), usedforsecurity=False).hexdigest()
                if (page := self.places.exchange / "feedback" / f"{key}.html").is_file():
                    yield Feedback(receipt, page.read_bytes())
