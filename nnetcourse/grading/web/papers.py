"""One thing for a person to mark, what has been said of it, and the events that say something else."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import rubric
from nnetcourse.grading.course.events import Event, Mark, Remark, WholeGrade
from nnetcourse.grading.course.records import CellResult
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.roster import Student
from nnetcourse.spanish import NotANumber, number, parse_number

MAX_COMMENT = 20_000
_LARGEST = 1e6


def digest(*things: object) -> str:
    return hashlib.sha256(json.dumps(things).encode()).hexdigest()[:12]


def decimal(text: str) -> float | None:
    """The points that a marker typed, or None if ``text`` is blank. Raises `CourseError`."""
    if not text.strip():
        return None
    quoted = f"«{text.strip()[:30]}»"
    try:
        value = parse_number(text)
    except NotANumber as cause:
        raise CourseError(f"{quoted} no es un número: {cause}.") from None
    if abs(value) >= _LARGEST:
        raise CourseError(f"{quoted} no es un número de puntos: es demasiado grande.")
    return value


@dataclass(frozen=True)
class Marking:
    """A marker's word. ``points`` are added to the items; with none of those, they are the whole mark."""

    items: tuple[str, ...] = ()
    points: float | None = None
    comment: str = ""

    @property
    def version(self) -> str:
        points = "" if self.points is None or (self.items and not self.points) else f"{self.points + 0:.6f}"
        return digest(sorted(self.items), points, self.comment)

    @property
    def given(self) -> bool:
        return bool(self.items) or self.points is not None


@dataclass(frozen=True)
class Paper:
    """An answer, which a team shares; or, with no ``part``, one person's whole hand-in."""

    assignment: str
    students: tuple[Student, ...]
    work: str
    part: Part | None
    result: CellResult | None
    marking: Marking
    #: As it stands, on the part's own points; and who gave them.
    points: float | None
    by: str
    flagged: bool
    waiting: bool
    #: Why it is under review.
    motive: str = ""
    #: It names no student, and changes when the answer does.
    key: str = ""
    #: A whole grade that was given to an earlier hand-in, and has been neither given again nor cleared.
    outdated: float | None = None
    #: Formgrader's extra credit, which is added to its points.
    bonus: float = 0

    @property
    def maximum(self) -> float:
        return self.part.points if self.part else 10

    @property
    def version(self) -> str:
        return self.marking.version if self.outdated is None else digest(self.outdated)

    @property
    def in_words(self) -> str:
        """Its marking, for a marker who has not seen it."""
        given = "está sin puntuar"
        if self.marking.given and self.points is not None:
            given = f"{self.by} la ha dejado con {number(self.points)}"
        return f"{given}, y tiene un comentario" if self.marking.comment else given

    def events(self, new: Marking, items: rubric.Rubric) -> Iterator[Event]:
        """What makes ``new`` its marking."""
        if unknown := sorted({*new.items} - {*items}):
            raise CourseError(f"La rúbrica no tiene el criterio {', '.join(unknown)}.")
        if len(new.comment) > MAX_COMMENT:
            raise CourseError(f"El comentario pasa de {MAX_COMMENT} caracteres.")
        ticked = sum(items[id].on(self.maximum) for id in new.items)
        total = ticked + (new.points or 0)
        is_rescored = replace(new, comment="").version != replace(self.marking, comment="").version
        # Items alone may add up to anything. Typed points that would not count in full are a slip.
        if is_rescored and new.points and not -1e-6 <= total <= self.maximum + 1e-6:
            why = f"los criterios suman {number(ticked)} y, con el ajuste," if new.items else "no puede tener"
            raise CourseError(f"Se puntúa de 0 a {number(self.maximum)}: {why} {number(total)}.")
        about: dict[str, Any] = {"assignment": self.assignment, "student": self.students[0].id}
        if not (self.part and self.result):
            if new.comment and new.points is None:
                raise CourseError("Pon la nota: el comentario va con ella.")
            yield WholeGrade(**about, work=self.work, grade=new.points, comment=new.comment)
            return
        about |= {"work": self.work, "answer": self.result.answer}
        if is_rescored:
            yield Mark(
                **about,
                part=self.part.cell,
                points=min(max(total, 0), self.maximum) if new.given else None,
                out_of=self.maximum,
                items=new.items,
                adjustment=new.points if new.items and new.points else 0,
            )
        if new.comment != self.marking.comment:
            if not self.part.answers:
                raise CourseError("Este ejercicio no tiene una celda de respuesta que admita comentarios.")
            yield Remark(**about, part=self.part.answers[-1], text=new.comment or None)
