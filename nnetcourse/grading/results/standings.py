"""Where each student stands: a pure function of the journal, the policy and the autograder's records."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import deadlines, handins, layouts, records, rubric
from nnetcourse.grading.course.events import (
    Acceptance,
    Accepted,
    Bonus,
    Event,
    Flag,
    HandIn,
    Judgement,
    Mark,
    Remark,
    Stated,
    WholeGrade,
    Worth,
)
from nnetcourse.grading.course.gradebook import CellView, SubmissionView
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.records import CellResult, Record
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results import acceptance
from nnetcourse.spanish import counted, number, rounded

State = Literal["calificada", "pendiente", "revisar", "sin_entrega"]
_UNGRADED = "La entrega aún no se ha corregido: ejecuta «nnetcourse grade»."
STALE = "«{assignment}» ha cambiado desde que se corrigió: ejecuta «nnetcourse grade {assignment}»."
_MANY_DAYS = 1000
_WORDS = {
    "review": "revisar",
    "ungraded": "sin corregir",
    "missing": "sin_entrega",
    "absent": "no presentado",
}


def in_words(grade: Stated) -> str:
    if grade.value is None:
        return _WORDS[grade.state]
    return number(grade.value) if grade.state == "final" else f"{number(grade.value)} (provisional)"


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
    #: The words and points of the rubric's items that it was given.
    earned: tuple[tuple[str, float], ...] = ()
    #: The decision that its points come from, if they come from one.
    accepted: Accepted | None = None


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
    #: Why it could not be graded, in words for the student.
    cause: str = ""
    #: What collecting and grading mended or left out.
    notes: tuple[str, ...] = ()
    submitted: datetime | None = None
    due: datetime | None = None
    days_late: int = 0
    items: tuple[Item, ...] = ()
    #: Set when the whole grade was given by hand, to the instructor's comment on it.
    override: str | None = None
    #: Whether all that it lacks is to be run by ``grade``.
    is_ungraded: bool = False
    #: Whether its points come from tests or references that have changed since.
    is_stale: bool = False

    @property
    def exact(self) -> float | None:
        """From 0 to 10, counting what awaits a mark as nothing."""
        return None if self.points is None else min(10, 10 * self.points / self.maximum)

    @property
    def so_far(self) -> float | None:
        """The same, as it is shown."""
        return None if self.exact is None else rounded(self.exact)

    @property
    def grade(self) -> float | None:
        """From 0 to 10; None unless it is final."""
        return self.so_far if self.state == "calificada" else None

    @property
    def motive(self) -> str:
        return " ".join(self.reasons)

    @property
    def has_page(self) -> bool:
        return self.state != "sin_entrega" and not self.is_ungraded

    @property
    def stated(self) -> Stated:
        if self.so_far is not None:
            return Stated("provisional" if self.state == "pendiente" else "final", self.so_far)
        if self.state == "sin_entrega":
            return Stated("missing")
        return Stated("ungraded" if self.is_ungraded else "review")

    def __str__(self) -> str:
        return in_words(self.stated)


def _named(part: Part, result: CellResult) -> CellResult:
    """With the part called by its name, in the doubt and in a title that is only its key."""
    if result.title == part.cell:
        result = replace(result, title=part.name)
    if result.doubt:
        result = replace(result, doubt=f"«{part.name}» {result.doubt}")
    return result


class Standings:
    """An assignment's, one per person and in order of name. ``unsaved`` records replace the stored."""

    def __init__(self, term: Term, assignment: str, unsaved: Mapping[str, Record] | None = None) -> None:
        self._unsaved = unsaved or {}
        self.term, self.course, self.assignment = term, term.course, assignment
        self.roster, self.released = term.roster, term.released(assignment)
        #: With this assignment's late rule.
        self.policy = term.policy.model_copy(update={"late": term.policy.late_in(assignment)})
        self.deadline = term.deadline(assignment)
        decisions = term.journal.about(assignment)
        #: By part, the answers that count beside the right ones.
        self.accepted = {event.part: event.answers for event in decisions if isinstance(event, Acceptance)}
        changed = {event.part: event.points for event in decisions if isinstance(event, Worth)}
        #: What each part is worth now.
        self.worth = {
            p.cell: p.points if (w := changed.get(p.cell)) is None else w for p in self.released.parts
        }
        self.maximum = sum(self.worth.values())
        self.rubrics = rubric.by_part(term.journal.about(assignment))
        edition_file = self.course.edition_file(assignment)
        self._edition = edition_file.read_text("ascii") if edition_file.exists() else ""

        everyone = term.submitters(assignment)
        with_files = {self.roster[id].person for id, now in everyone.items() if now.hand_in.files}
        self.submitters = {
            id: now
            for id, now in everyone.items()
            if now.hand_in.files or self.roster[id].person not in with_files
        }
        self._known_by = {self.roster[id].known_by for id in self.submitters if not self.roster[id].withdrawn}
        #: By Moodle's folder, all who were ever given it: a team's members, past and present.
        self._sharing: dict[tuple[str, int | None], set[str]] = defaultdict(set)
        for event in term.journal.events:
            if isinstance(event, HandIn) and event.assignment == assignment:
                self._sharing[event.label, event.number].add(event.student)

    def require_fresh(self) -> None:
        """Before grades go out."""
        if any(self.of(student).is_stale for student in self.submitters):
            raise CourseError(STALE.format(assignment=self.assignment))

    def students(self) -> list[Student]:
        people = (
            self.roster[ids[0]]
            for ids in self.roster.people.values()
            if self.submitters.keys().isdisjoint(ids)
        )
        others = (one for one in people if one.identified and self.roster.role(one.id) != "staff")
        expected = (one for one in others if not one.withdrawn or self.whole_grade(one.id))
        everyone = [*(self.roster[id] for id in self.submitters), *expected]
        return sorted(everyone, key=lambda student: student.order)

    def __iter__(self) -> Iterator[Standing]:
        return (self.of(student.id) for student in self.students())

    def id_of(self, id: str) -> str:
        """The id under which this person handed the assignment in, if they did."""
        return next((one for one in (id, *self.roster.ids(id)) if one in self.submitters), id)

    def hand_in(self, student: str) -> HandIn:
        """The one that counts; an empty one if there is none."""
        return self.submitters[student].hand_in if student in self.submitters else HandIn()

    def team(self, student: str) -> set[str]:
        own = self.hand_in(student)
        return {student, *(self._sharing[own.label, own.number] if own.team else ())}

    def events(self, student: str) -> list[Event]:
        return self.term.journal.about(self.assignment, *self.roster.ids(student))

    def due(self, student: str) -> datetime | None:
        """With any extension, in the course's zone."""
        return self.term.conditions(self.assignment, student).due

    def record(self, student: str) -> Record | None:
        """None unless it is of the work that counts, and of the assignment as it now is."""
        record = self._unsaved.get(student) or records.load(self.course, student, self.assignment)
        if not record or record.work != self.hand_in(student).work:
            return None
        record = layouts.in_present_names(record, self.released.layouts)
        points = {part.cell: part.points for part in self.released.parts}
        return (
            record if record.cause or points == {cell.cell: cell.maximum for cell in record.cells} else None
        )

    def results(self, record: Record) -> dict[str, CellResult]:
        """By key, its cells as they are shown and counted."""
        results = {result.cell: result for result in record.cells}
        for part in self.released.parts:
            if part.cell in results:
                result = acceptance.applied(self.accepted.get(part.cell), results[part.cell])
                results[part.cell] = _named(part, result)
        return results

    def said(self, record: Record) -> dict[tuple[type, str], Any]:
        """By kind of judgement and cell, the last word of a person on this same answer."""
        student, results = record.student, {result.cell: result for result in record.cells}
        ids = (id for member in self.team(student) for id in self.roster.ids(member))
        said = {}
        for event in self.term.journal.about(self.assignment, *ids):
            if not isinstance(event, Judgement):
                continue
            if event.personal and event.student not in self.roster.ids(student):
                continue
            same_answer = (
                event.answer and event.part in results and results[event.part].answer == event.answer
            )
            if event.work == record.work or same_answer:
                said[type(event), event.part] = event
        return said

    def cells(self, record: Record) -> dict[str, CellView]:
        """Each cell's automatic points, and what a person has ``said`` of it."""
        said, results = self.said(record), self.results(record)
        cells = {part: CellView(remark=event.text) for (kind, part), event in said.items() if kind is Remark}
        for part, result in results.items():
            mark, bonus = said.get((Mark, part)), said.get((Bonus, part))
            remark, blank = cells.get(part, CellView()).remark, result.verdict == "not_attempted"
            manual = mark and rubric.points(mark, self.rubrics.get(part, {}), result.maximum)
            cells[part] = CellView(
                result.answer, result.points, manual, bonus and bonus.points, remark, blank
            )
        return cells

    def is_set_by_hand(self, record: Record, part: Part) -> bool:
        """Whether a mark or a whole grade takes the place of the part's automatic points."""
        whole = self.whole_grade(record.student)
        if whole and whole.work == record.work:
            return True
        return self.cells(record)[part.cell].manual is not None

    def view(self, record: Record) -> SubmissionView:
        """What the gradebook is to hold beside the graded notebook that this record came with."""
        cells, time = {} if record.cause else self.cells(record), self.hand_in(record.student).time
        return SubmissionView(record.student, record.work, cells, time, self.flagged(record.student))

    def flagged(self, student: str) -> frozenset[str]:
        flags = {event.notebook: event.raised for event in self.events(student) if isinstance(event, Flag)}
        return frozenset(notebook for notebook in flags if flags[notebook])

    def whole_grade(self, student: str) -> WholeGrade | None:
        """The last that was given to this work; failing that, to any other."""
        given: list[WholeGrade] = []
        for event in self.events(student):
            if isinstance(event, WholeGrade):
                given = [] if event.grade is None else [*given, event]
        same = [each for each in given if each.work == self.hand_in(student).work]
        return latest(same or given, WholeGrade)

    def of(self, student: str) -> Standing:
        standing = Standing(self.roster[student], "sin_entrega", self.maximum or 10, due=self.due(student))
        if student in self.submitters:
            standing = self._submitted(standing, self.submitters[student])
        elif any(standing.student.known_by.isdisjoint(ways) for ways in self._known_by):
            reason = "Alguna entrega podría ser suya: faltan correos para saber quién es quién."
            standing = replace(standing, reasons=(reason,))
        if not (given := self.whole_grade(student)) or given.grade is None:
            return standing
        if given.work != self.hand_in(student).work:
            reason = (
                f"La entrega cambió después de ponerle a mano un {number(given.grade)}: "
                "ponlo de nuevo con «nnetcourse mark», o quítalo con --clear."
            )
            standing = replace(standing, points=None, penalty=0, items=(), is_ungraded=False)
            return replace(standing, state="revisar", reasons=(reason,))
        points, reasons = given.grade * standing.maximum / 10, ("Nota puesta a mano.",)
        standing = replace(standing, state="calificada", points=points, penalty=0, reasons=reasons, cause="")
        return replace(standing, override=given.comment, is_ungraded=False, is_stale=False)

    def _submitted(self, standing: Standing, now: handins.Counting) -> Standing:
        student, hand_in = standing.student.id, now.hand_in
        days = deadlines.Conditions(standing.due, self.policy.late).days_late(hand_in.time)
        notes = tuple(map(str, hand_in.notes))
        standing = replace(standing, state="revisar", submitted=hand_in.time, days_late=days, notes=notes)
        if hand_in.refusal:
            return replace(standing, cause=str(hand_in.refusal), reasons=(str(hand_in.refusal),))
        if now.doubt:
            return replace(standing, reasons=(now.doubt,))
        if not (record := self.record(student)):
            return replace(standing, reasons=(_UNGRADED,), is_ungraded=True)
        if record.cause:
            reasons = tuple(filter(None, (record.cause, record.advice, *notes)))
            return replace(standing, cause=record.cause, reasons=reasons)
        is_stale = bool(record.edition and self._edition and record.edition != self._edition)
        standing = replace(standing, notes=(*notes, *record.repairs), is_stale=is_stale)
        if doubt := self._doubt(student) or self._undated(standing):
            return replace(standing, reasons=(doubt,))
        cells, results = self.cells(record), self.results(record)
        said = self.said(record)
        items = tuple(
            self._item(part, results[part.cell], cells, said.get((Mark, part.cell)))
            for part in self.released.parts
        )
        if doubts := [item for item in items if item.result.doubt and not (item.by_hand or item.voided)]:
            advice = "Mira el cuaderno corregido, y pon sus puntos en Formgrader o con «nnetcourse mark»."
            names = ", ".join(f"«{item.part.name}»" for item in doubts)
            reasons = (*(item.result.doubt for item in doubts), advice)
            return replace(standing, cause=f"Una persona tiene que mirar esto: {names}.", reasons=reasons)
        if not (maximum := sum(item.maximum for item in items if not item.voided)):
            return replace(standing, reasons=("Su cuaderno no tenía ninguno de los ejercicios que puntúan.",))
        if unasked := [item.part.name for item in items if item.voided and not item.result.was_given]:
            note = f"No cuenta, porque no estaba en el cuaderno que recibió: {', '.join(unasked)}."
            standing = replace(standing, notes=(*standing.notes, note))
        return self.totalled(replace(standing, items=items, maximum=maximum))

    def _doubt(self, student: str) -> str:
        if self.flagged(student):
            return "La marcaste con la bandera de Formgrader: quítala cuando esté resuelta."
        if len(ids := [id for id in self.roster.ids(student) if id in self.submitters]) > 1:
            return f"Esta persona tiene varias entregas ({', '.join(ids)}): deja solo una en submitted/."
        return "" if self.maximum else "La tarea no tiene ningún ejercicio que puntúe."

    def _undated(self, standing: Standing) -> str:
        """The doubt about someone whose own deadline is not known, and who would lose points by another's."""
        student = standing.student.id
        is_charged = self.policy.late.share(standing.days_late) or self.submitters[student].instead
        may_be_charged = not standing.due and self.policy.late.share(_MANY_DAYS)
        if (is_charged or may_be_charged) and deadlines.is_hidden(self.events(student)):
            return (
                "No se sabe si entregó a tiempo, porque Moodle no deja ver su plazo. Recoge de nuevo cuando "
                f"lo muestre, o dáselo con «nnetcourse due {self.assignment} FECHA --student»."
            )
        if standing.due:
            return ""
        groups, late = deadlines.by_group(self.term.journal.about(self.assignment)), self.policy.late
        dues = (one.moment.astimezone(self.policy.zone) for one in groups.values() if one.moment)
        if not any(deadlines.Conditions(due, late).cost(standing.submitted) for due in dues):
            return ""
        return (
            "No se sabe si entregó a tiempo: solo hay plazos por grupo, y ninguno es el suyo. Da uno a "
            f"quienes no lo tienen con «nnetcourse due {self.assignment} FECHA», o solo a su grupo, con "
            "--group."
        )

    def _item(self, part: Part, result: CellResult, cells: dict[str, CellView], mark: Mark | None) -> Item:
        cell, worth = cells[part.cell], self.worth[part.cell]
        points = cell.automatic if cell.manual is None else cell.manual
        is_unasked = not result.was_given and cell.manual is None
        if voided := bool(part.points and not worth) or is_unasked:
            points = 0
        elif points is not None:
            points = points * (worth / part.points if part.points else 1) + (cell.bonus or 0)
        comment = "\n\n".join(filter(None, (cells[key].remark for key in part.answers if key in cells)))
        earned = tuple((i.text, i.on(worth)) for i in rubric.applied(mark, self.rubrics.get(part.cell, {})))
        by_hand = cell.manual is not None or bool(cell.bonus)
        accepted = result.accepted if cell.manual is None and not voided else None
        return Item(part, result, points, worth, voided, by_hand, comment, earned, accepted)

    def totalled(self, standing: Standing) -> Standing:
        """With the state, the points and the penalty that its items and its lateness give."""
        earned = max(0, sum(item.points or 0 for item in standing.items))
        share = self.policy.late.share(standing.days_late)
        reasons = []
        if waiting := [item.part.name for item in standing.items if item.points is None]:
            reasons.append(f"Falta puntuar: {', '.join(waiting)}.")
        if standing.days_late:
            cost = f"se descuenta el {number(100 * share)} %" if share else "sin descuento"
            reasons.append(f"{counted(standing.days_late, 'día')} de retraso: {cost}.")
        elif standing.due and not standing.submitted:
            reasons.append("No consta la hora de entrega: no se descuenta retraso.")
        state: State = "pendiente" if waiting else "calificada"
        penalty = earned * share
        return replace(
            standing, state=state, points=earned - penalty, penalty=penalty, reasons=tuple(reasons)
        )
