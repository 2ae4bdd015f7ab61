"""Putting submissions in ``submitted/``, one at a time, without ever losing an earlier one."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from nnetcourse.files import write_atomically
from nnetcourse.grading.autograde import submission
from nnetcourse.grading.course import dates, policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.gradebook import exclusive
from nnetcourse.grading.intake import receipts
from nnetcourse.grading.intake.receipts import Receipt
from nnetcourse.grading.intake.sources import DAMAGED, Member, Refused, Unpacker
from nnetcourse.spanish import counted


@dataclass
class Collected:
    """What became of each student's submission."""

    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        parts = [
            counted(len(self.new), "nueva"),
            counted(len(self.updated), "actualizada")
            + " (las previas quedan en anteriores/)" * bool(self.updated),
            f"{len(self.unchanged)} sin cambios",
            counted(len(self.refused), "rechazada"),
        ]
        return f"Entregas: {', '.join(parts)}."

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"Aviso: {warning}" for warning in self.warnings)])


class Store:
    """One assignment's submissions. Get it from ``opened``."""

    def __init__(self, course: Course, assignment: str, scratch: Path) -> None:
        self.course, self.assignment, self._scratch = course, assignment, scratch
        self.zone = policy.load(course).zone
        self.receipts = receipts.load(course, assignment)
        self.collected = Collected()

    def time(self, student: str) -> datetime | None:
        return receipts.submission_time(self.course.submitted(student, self.assignment), self.zone)

    @contextmanager
    def guarded(self, student: str, receipt: Receipt) -> Iterator[None]:
        """Whatever is wrong with one submission is noted against it, and stops no other."""
        try:
            yield
        except (Refused, OSError, *DAMAGED) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EROFS):
                raise
            cause = error if isinstance(error, Refused) else "tiene un archivo dañado o que no se puede leer"
            refusal = f"No se recogió la última entrega: {cause}."
            self.refuse(student, receipt, refusal)
            self.collected.refused.append(student)
            self.collected.warnings.append(f"{student}: {refusal}")

    def refuse(self, student: str, receipt: Receipt, cause: str) -> None:
        """Leave the student for review. What they handed in before stays."""
        before = self.receipts.get(student, receipt)
        held = submission.digest(self.course.submitted(student, self.assignment))
        kept = replace(receipt, digest=before.digest, notes=before.notes)
        self._save(student, replace(kept, refusal=cause, refused_at=held))

    @contextmanager
    def staged(self, entries: list[Member], receipt: Receipt) -> Iterator[tuple[Path, Receipt]]:
        """A private copy of the files, and the receipt with their hash."""
        with TemporaryDirectory(dir=self._scratch) as scratch:
            draft, unpacker = Path(scratch, "entrega"), Unpacker()
            draft.mkdir()
            unpacker.unpack(entries, draft)
            yield (
                draft,
                replace(receipt, digest=unpacker.digest, notes=(*receipt.notes, *unpacker.notes[:10])),
            )

    def has(self, student: str, receipt: Receipt) -> bool:
        """Whether these very files were collected before."""
        held = self.course.submitted(student, self.assignment).is_dir()
        return held and self.receipts.get(student, Receipt()).digest == receipt.digest

    def keep(self, student: str, warning: str = "") -> None:
        """Leave the student's submission as it is."""
        self.collected.unchanged.append(student)
        if warning:
            self.collected.warnings.append(f"{student}: {warning}")

    def put(self, student: str, draft: Path, receipt: Receipt, time: datetime | None) -> None:
        folder = self.course.submitted(student, self.assignment)
        if self.has(student, receipt):
            if time and time != self.time(student):
                write_atomically(folder / "timestamp.txt", dates.timestamp(time))
            self.keep(student)
        else:
            if time:
                (draft / "timestamp.txt").write_text(dates.timestamp(time), "ascii")
            outcome = self.collected.updated if folder.exists() else self.collected.new
            if folder.exists():
                folder.rename(self._shelf(student))
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
            outcome.append(student)
            self.collected.warnings += [f"{student}: {note}" for note in receipt.notes]
        self._save(student, receipt)

    def retire(self, student: str) -> None:
        """Move the submission out of the course."""
        if (folder := self.course.submitted(student, self.assignment)).exists():
            folder.rename(self._shelf(student))
        receipts.remove(self.course, student, self.assignment)

    def _shelf(self, student: str) -> Path:
        root = self.course.root / "anteriores"
        root.mkdir(mode=0o700, exist_ok=True)
        folder = root / student / self.assignment
        folder.mkdir(parents=True, exist_ok=True)
        return next(path for number in count(1) if not (path := folder / str(number)).exists())

    def _save(self, student: str, receipt: Receipt) -> None:
        if self.receipts.get(student) != receipt:
            receipts.save(self.course, student, self.assignment, receipt)
            self.receipts[student] = receipt


@contextmanager
def opened(course: Course, assignment: str) -> Iterator[Store]:
    """No one grades or collects the assignment meanwhile."""
    course.require(assignment)
    with exclusive(course, assignment), TemporaryDirectory(dir=course.private) as scratch:
        yield Store(course, assignment, Path(scratch))
