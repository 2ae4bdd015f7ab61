"""Final marks. They are worked out afresh for every use, so a mark entered in Formgrader is never missed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from nnetcourse.grading.autograde import submission
from nnetcourse.grading.course import policy, records, released
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.policy import Policy
from nnetcourse.grading.course.records import CellResult, Record
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.roster import Roster, Student
from nnetcourse.grading.intake import receipts
from nnetcourse.grading.intake.receipts import Receipt
from nnetcourse.grading.results.ledger import Ledger, Score
from nnetcourse.spanish import counted, number, rounded

State = Literal["calificada", "pendiente", "revisar", "sin_entrega"]
UNGRADED = "La entrega aún no se ha corregido: ejecuta «nnetcourse grade»."


@dataclass(frozen=True)
class Item:
    """One part of one submission. ``points`` is None until a person gives them."""

    part: Part
    result: CellResult
    points: float | None
    maximum: float
    voided: bool
    by_hand: bool
    comment: str


@dataclass(frozen=True)
class Standing:
    """Where one student stands. ``points`` is the total so far, after the ``penalty`` for lateness."""

    student: Student
    state: State
    maximum: float
    points: float | None = None
    penalty: float = 0
    #: Why it has no grade, or whatever bears on the one it has, a sentence each.
    reasons: tuple[str, ...] = ()
    #: What is wrong with the files, for the student to read too.
    cause: str = ""
    #: What collecting and grading mended or left out.
    notes: tuple[str, ...] = ()
    submitted: datetime | None = None
    due: datetime | None = None
    days_late: int = 0
    items: tuple[Item, ...] = ()
    #: Set when the whole grade was given by hand, to the instructor's comment on it.
    override: str | None = None

    @property
    def so_far(self) -> float | None:
        """From 0 to 10, counting what awaits a mark as nothing."""
        return None if self.points is None else rounded(min(10, 10 * self.points / self.maximum))

    @property
    def grade(self) -> float | None:
        """From 0 to 10; None unless it is final."""
        return self.so_far if self.state == "calificada" else None

    @property
    def motive(self) -> str:
        return " ".join(self.reasons)


class Standings:
    """An assignment's marks, one per person and in order of name. Each is read when it is asked for."""

    def __init__(self, course: Course, assignment: str, rules: Policy | None = None) -> None:
        course.require(assignment)
        self.course, self.assignment = course, assignment
        self.settings = rules or policy.load(course)
        self.rules = self.settings.rules(assignment)
        self.outline = released.read(course, assignment)
        self.receipts = receipts.load(course, assignment)
        with course.gradebook() as gradebook:
            self.roster = Roster(course, gradebook)
            self.ledger = Ledger(gradebook, assignment)
        changed = {self.outline.find(name).cell: points for name, points in self.rules.points.items()}
        #: What each part is worth now.
        self.worth = {
            part.cell: self.ledger.points.get(part.cell, 0) for part in self.outline.parts
        } | changed
        self.maximum = sum(self.worth.values())

        self.submitters = set(course.students(assignment))
        people = {self.roster[id].person for id in self.submitters}
        refused = (id for id, receipt in self.receipts.items() if receipt.refusal)
        self.submitters |= {id for id in refused if self.roster[id].person not in people}
        self._ids = defaultdict(list)
        for student in sorted(self.submitters):
            self._ids[self.roster[student].person].append(student)
        self._known_by = {self.roster[student].known_by for student in self.submitters}
        self._teams = defaultdict(list)
        for student, receipt in sorted(self.receipts.items()):
            if receipt.team:
                self._teams[receipt.number, receipt.digest].append(student)
        self._extensions = {self.roster[id].person: due for id, due in self.rules.extensions.items()}

    def __iter__(self) -> Iterator[Standing]:
        absent = [student for person, student in self.roster.people.items() if person not in self._ids]
        students = [*(self.roster[id] for id in self.submitters), *absent]
        return (self.of(student.id) for student in sorted(students, key=lambda student: student.order))

    def id_of(self, student: Student) -> str:
        """The id under which this person handed the assignment in, if they did."""
        return student.id if student.id in self.submitters else self._ids.get(student.person, [student.id])[0]

    def team(self, student: str) -> list[str]:
        """All who handed in this same submission, the student first."""
        receipt = self.receipts.get(student, Receipt())
        return [
            student,
            *(id for id in self._teams.get((receipt.number, receipt.digest), []) if id != student),
        ]

    def due(self, student: str) -> datetime | None:
        """The later of the assignment's date and any extension, ours or nbgrader's; in the course's zone."""
        due, entry = self.ledger.due, self.ledger.entries.get(student)
        if due is None:
            return None
        own = self._extensions.get(self.roster[student].person, due)
        stock = due + entry.extension if entry and entry.extension else due
        return max(own, stock).astimezone(self.settings.zone)

    def digest(self, student: str) -> str:
        return submission.digest(self.course.submitted(student, self.assignment))

    def of(self, student: str) -> Standing:
        mark = Standing(self.roster[student], "sin_entrega", self.maximum or 10, due=self.due(student))
        digest = self.digest(student) if student in self.submitters else ""
        if student in self.submitters:
            mark = self._submitted(mark, digest)
        elif any(mark.student.known_by.isdisjoint(ways) for ways in self._known_by):
            reason = "Alguna entrega podría ser suya: faltan correos para saber quién es quién."
            mark = replace(mark, reasons=(reason,))
        if not (override := self.rules.overrides.get(student)):
            return mark
        if override.digest != digest[: len(override.digest) or None]:
            reason = (
                f"La entrega cambió después de ponerle a mano un {number(override.grade)}: "
                "ponlo de nuevo con «nnetcourse mark», o quítalo con --clear."
            )
            return replace(mark, state="revisar", points=None, penalty=0, items=(), reasons=(reason,))
        points, reasons = override.grade * mark.maximum / 10, ("Nota puesta a mano.",)
        mark = replace(mark, state="calificada", points=points, penalty=0, reasons=reasons, cause="")
        return replace(mark, override=override.comment)

    def _submitted(self, mark: Standing, digest: str) -> Standing:
        student = mark.student.id
        receipt = self.receipts.get(student, Receipt())
        time = receipts.submission_time(self.course.submitted(student, self.assignment), self.settings.zone)
        days = self.settings.late.days(time, mark.due) if time and mark.due else 0
        mark = replace(mark, state="revisar", submitted=time, days_late=days, notes=receipt.notes)
        if receipt.refusal and receipt.refused_at == digest:
            return replace(mark, cause=receipt.refusal, reasons=(receipt.refusal,))
        record = records.load(self.course, student, self.assignment)
        if record is None or record.digest != digest:
            return replace(mark, reasons=(UNGRADED,))
        if record.cause:
            return replace(mark, cause=record.cause, reasons=(record.cause, *receipt.notes))
        mark = replace(mark, notes=(*receipt.notes, *record.repairs))
        if (items := self._items(student, record)) is None:
            return replace(mark, reasons=(UNGRADED,))
        if doubt := self._doubt(mark.student):
            return replace(mark, reasons=(doubt,))
        return self._total(replace(mark, items=items))

    def _doubt(self, student: Student) -> str:
        if self.ledger.entries[student.id].flagged:
            return "La marcaste con la bandera de Formgrader: quítala cuando esté resuelta."
        if len(ids := self._ids[student.person]) > 1:
            return f"Esta persona tiene varias entregas ({', '.join(ids)}): deja solo una en submitted/."
        return "" if self.maximum else "La tarea no tiene ningún ejercicio que puntúe."

    def _items(self, student: str, record: Record) -> tuple[Item, ...] | None:
        """None if the record or the gradebook is not about the assignment as it now is."""
        results = {result.cell: result for result in record.cells}
        own = self.ledger.entries[student]
        for cell in self.worth:
            if (
                cell not in results
                or cell not in own.scores
                or results[cell].maximum != self.ledger.points.get(cell)
            ):
                return None
        # A team's written answers are marked once, on any of its members.
        entries = [self.ledger.entries[id] for id in self.team(student)]
        items = []
        for part in self.outline.parts:
            scores = [entry.scores[part.cell] for entry in entries if part.cell in entry.scores]
            score = next((score for score in scores if score.manual is not None), scores[0])
            comments = [
                next((entry.comments[cell] for entry in entries if cell in entry.comments), "")
                for cell in part.answers
            ]
            items.append(self._item(part, results[part.cell], score, "\n\n".join(filter(None, comments))))
        return tuple(items)

    def _item(self, part: Part, result: CellResult, score: Score, comment: str) -> Item:
        worth, original = self.worth[part.cell], self.ledger.points[part.cell]
        points = score.automatic if score.manual is None else score.manual
        if voided := bool(original and not worth):
            points = 0
        elif points is not None:
            points = points * (worth / original if original else 1) + (score.extra or 0)
        by_hand = score.manual is not None or bool(score.extra)
        return Item(part, result, points, worth, voided, by_hand, comment)

    def _total(self, mark: Standing) -> Standing:
        earned = max(0, sum(item.points or 0 for item in mark.items))
        share = self.settings.late.share(mark.days_late)
        reasons = []
        if waiting := [item.part.name for item in mark.items if item.points is None]:
            reasons.append(f"Falta puntuar: {', '.join(waiting)}.")
        if mark.days_late:
            cost = f"se descuenta el {number(100 * share)} %" if share else "sin descuento"
            reasons.append(f"{counted(mark.days_late, 'día')} de retraso: {cost}.")
        elif mark.due and not mark.submitted:
            reasons.append("No consta la hora de entrega: no se descuenta retraso.")
        state: State = "pendiente" if waiting else "calificada"
        penalty = earned * share
        return replace(mark, state=state, points=earned - penalty, penalty=penalty, reasons=tuple(reasons))
