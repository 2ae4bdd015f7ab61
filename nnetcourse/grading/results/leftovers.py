"""The check that every final grade passes: each hand-in and mark counts for somebody, or has a reason not to.

An entry is never taken to count because no reason was found. It must be seen in the person's standing, and
whatever is neither seen there nor explained holds their grade open.
"""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import Bonus, Dropping, Event, HandIn, Mark, WholeGrade
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results.standings import STALE, Standing

Entry = HandIn | Mark | Bonus | WholeGrade
Reason = Literal[
    "replaced", "withdrawn", "other-work", "part-gone", "part-void", "whole-grade", "awaited", "dropped",
    "left", "staff", "unlisted",
    "vanished", "no-notebook", "unknown-author", "lookalike", "namesake", "uncollected", "stale",
    "journal-copy", "rules-copy", "unexplained",
]  # fmt: skip
#: The reasons that settle it.
_EXPLAINED: dict[Reason, str] = {
    "replaced": "Hay otra posterior, que la sustituye.",
    "withdrawn": "Esa entrega se retiró.",
    "other-work": "Es de una entrega que no es la que cuenta.",
    "part-gone": "Su ejercicio se quitó de la tarea.",
    "part-void": "Su ejercicio está anulado.",
    "whole-grade": "La sustituye una nota puesta a mano.",
    "awaited": "La entrega está sin corregir, o por revisar.",
    "dropped": "La tarea se quitó del curso.",
    "left": "Es baja.",
    "staff": "Es del profesorado.",
    "unlisted": "No está en la lista de la clase.",
}
#: Those that do not, each with what to do.
_OPEN: dict[Reason, str] = {
    "vanished": (
        "«{assignment}» tiene entregas o notas, y ya no está en el curso. Si le has cambiado el nombre, "
        "dilo con «nnetcourse rename {assignment} NOMBRE»; si no debe contar, con «nnetcourse drop "
        "{assignment}»."
    ),
    "no-notebook": (
        "Entregó «{assignment}», que ahora es externa, y no tiene nota. Pónsela; o, si esas entregas no "
        "deben contar, usa «nnetcourse drop {assignment}»."
    ),
    "unknown-author": "Hay entregas de «{assignment}» sin dueño: recógela de nuevo, con --worksheet.",
    "lookalike": (
        "Hay trabajos que pueden ser suyos, pero son de {who}. Di si son la misma persona con «nnetcourse "
        "roster --join {who} {other}», o que no con --part."
    ),
    "namesake": (
        "En la lista hay dos personas que pueden ser una. Dilo con «nnetcourse roster --join {who} {other}», "
        "o di que son dos con --part."
    ),
    "uncollected": "Hay entregas sin recoger en el buzón: usa «nnetcourse collect {assignment}».",
    "stale": STALE,
    "rules-copy": (
        "«{other}» tiene otras normas que curso.toml, y puede venir de otro ordenador. Pasa a curso.toml lo "
        "que valga, y saca esa copia de la carpeta del curso."
    ),
    "journal-copy": (
        "Hay otra copia del diario, «{other}», que no se puede unir a este sin adivinar. Repite "
        "aquí lo que se hizo con ella, y sácala de esa carpeta."
    ),
    "unexplained": "Algo suyo no cuenta, sin motivo: míralo con «nnetcourse history {assignment} {who}».",
}


@dataclass(frozen=True)
class Leftover:
    """Something of a student's that counts for nobody."""

    assignment: str
    student: str
    reason: Reason
    #: None for what has not reached the journal.
    entry: Entry | None = None
    #: The people whose final grade it may bear on, if the reason does not settle it.
    holds: frozenset[str] = frozenset()
    #: Who else, or which file, the reason speaks of.
    other: str = ""

    @property
    def is_open(self) -> bool:
        return self.reason in _OPEN

    def __str__(self) -> str:
        words = (_OPEN | _EXPLAINED)[self.reason]
        other = self.other if self.reason in ("journal-copy", "rules-copy") else shlex.quote(self.other)
        return words.format(assignment=self.assignment, who=shlex.quote(self.student), other=other)


def entries(term: Term, assignment: str) -> list[Entry]:
    """Its hand-ins, and all the points and grades that were given, in order."""
    events = term.journal.about(assignment, *term.journal.students(assignment))
    return [event for event in events if isinstance(event, Entry) and not _takes_back(event)]


def _takes_back(entry: Entry) -> bool:
    if isinstance(entry, WholeGrade):
        return entry.grade is None
    return not isinstance(entry, HandIn) and entry.points is None


class Account:
    """One assignment's. ``column`` has each person's standing, with its items; or is None if it is gone."""

    def __init__(self, term: Term, assignment: str, column: Mapping[str, Standing] | None) -> None:
        self._term, self._roster, self._assignment, self._column = term, term.roster, assignment, column
        self._events = term.journal.about(assignment, "", *term.journal.students(assignment))
        self._author = cache(self._author_of)
        self._position = {id(event): position for position, event in enumerate(self._events)}
        #: By what it speaks of, where the last word is.
        self._last = {
            key: position for position, event in enumerate(self._events) for key in self._about(event)
        }
        self._work_of = cache(self._counting_work)
        self._class = frozenset(p for p, ids in self._roster.people.items() if self._roster.in_class(ids[0]))

    def _about(self, event: Event) -> Iterator[object]:
        """A team shares its marks, which are known by the work or the answer that they are for."""
        if isinstance(event, Mark | Bonus):
            for digest in filter(None, (event.work, event.answer)):
                yield type(event), self._author(event.student), event.part, digest
        elif isinstance(event, WholeGrade):
            yield WholeGrade, self._roster[event.student].person
        elif isinstance(event, Dropping):
            yield Dropping

    def _author_of(self, student: str) -> str:
        """The person; or nobody in particular, for whoever has handed in with a team."""
        events = self._term.journal.about(self._assignment, *self._roster.ids(student))
        has_team = any(isinstance(event, HandIn) and event.team for event in events)
        return "" if has_team else self._roster[student].person

    def _is_followed(self, entry: Entry, *keys: object) -> bool:
        return any(self._last.get(key, -1) > self._position[id(entry)] for key in keys)

    def leftovers(self) -> Iterator[Leftover]:
        for entry in entries(self._term, self._assignment):
            if not (reason := self._reason(entry)):
                continue
            if reason in _OPEN and self._is_followed(entry, Dropping):
                reason = "dropped"
            yield Leftover(self._assignment, entry.student, reason, entry, self._held(entry, reason))

    def _held(self, entry: Entry, reason: Reason) -> frozenset[str]:
        if reason == "vanished":  # whoever has nothing in it may be owed a 0
            return self._class
        if reason == "unknown-author":
            return frozenset(person for person in self._class if not self._has_work(person))
        return frozenset([self._roster[entry.student].person] if reason in _OPEN else [])

    def _has_work(self, person: str) -> bool:
        standing = (self._column or {}).get(person)
        return bool(standing and standing.state != "sin_entrega")

    def _reason(self, entry: Entry) -> Reason | None:
        """None if it counts."""
        student = self._roster[entry.student]
        if self._is_withdrawn(entry):
            return "withdrawn"
        if student.identified and (
            student.id not in self._roster.students or student.person not in self._class
        ):
            return self._outsider(student.id)
        if self._column is None:
            return self._gone(entry)
        if not student.identified and student.person not in self._class:
            return "unknown-author"
        if not (standing := self._column.get(student.person)):
            return "unexplained"
        if self._assignment in self._term.policy.outside:
            return self._in_outside(entry, standing)
        if isinstance(entry, HandIn):
            return self._of_hand_in(entry, standing)
        if isinstance(entry, WholeGrade):
            return self._of_whole_grade(entry, standing)
        return self._of_mark(entry, standing)

    def _is_withdrawn(self, entry: Entry) -> bool:
        """A whole grade for no hand-in is not withdrawn with any."""
        arrived = handins.arrivals(self._term.journal.about(self._assignment, entry.student))
        if isinstance(entry, HandIn):
            return all(each.files != entry.files for each in arrived)
        return not arrived and bool(entry.work) and not self._has_work(self._roster[entry.student].person)

    def _outsider(self, student: str) -> Reason:
        if self._roster.role(student) == "staff":
            return "staff"
        return "left" if self._roster[student].withdrawn else "unlisted"

    def _gone(self, entry: Entry) -> Reason:
        """One that was only for practice bears on no final grade."""
        own = self._term.policy.of(self._assignment)
        if not own.weight and not own.minimum:
            return "dropped"
        if isinstance(entry, WholeGrade) and self._is_followed(entry, *self._about(entry)):
            return "replaced"
        return "vanished"

    def _in_outside(self, entry: Entry, standing: Standing) -> Reason | None:
        if not isinstance(entry, WholeGrade):
            return "no-notebook" if standing.grade is None else "whole-grade"
        if self._is_followed(entry, *self._about(entry)):
            return "replaced"
        return None if standing.points == entry.grade else "unexplained"

    def _of_hand_in(self, entry: HandIn, standing: Standing) -> Reason | None:
        if standing.state == "sin_entrega":
            return "unexplained"
        if entry.work != self._work_of(standing.student.id):
            return "other-work"
        return "stale" if standing.is_stale else None

    def _counting_work(self, student: str) -> str:
        now = self._term.counting(self._assignment, student)
        return now.hand_in.work if now else ""

    def _of_whole_grade(self, entry: WholeGrade, standing: Standing) -> Reason | None:
        is_shown = standing.override is not None and abs((standing.exact or 0) - (entry.grade or 0)) < 1e-9
        if is_shown and entry.work == self._work_of(standing.student.id):
            return None
        if self._is_followed(entry, *self._about(entry)):
            return "replaced"
        return "unexplained" if entry.work == self._work_of(standing.student.id) else "other-work"

    def _of_mark(self, entry: Mark | Bonus, standing: Standing) -> Reason | None:
        if standing.override is not None:
            return "whole-grade"
        if standing.state == "revisar":
            return "awaited"
        if self._is_followed(entry, *self._about(entry)):
            return "replaced"
        item = next((item for item in standing.items if item.part.cell == entry.part), None)
        if entry.work != self._work_of(standing.student.id) and not (
            item and entry.answer == item.result.answer != ""
        ):
            return "other-work"
        if not item:
            return "part-gone"
        if item.voided:
            return "part-void"
        return None if item.by_hand or not entry.points else "unexplained"


def lookalikes(term: Term, having: Mapping[str, set[str]]) -> Iterator[Leftover]:
    """Work that may be that of someone who has none there. ``having`` says where each person has any."""
    roster = term.roster
    for person, own in having.items():
        id = roster.people[person][0]
        if not roster[id].identified:
            continue
        for other in filter(roster.in_class, roster.lookalikes(id)):
            twin = roster[other].person
            theirs = having.get(twin, set())
            if roster.in_class(id) and _are_two(term, id, other, own & theirs):
                continue
            if roster.has_list and roster.in_class(id):
                if (len(own), other) > (len(theirs), id):  # it is said once for the two
                    yield Leftover("", person, "namesake", holds=frozenset([person, twin]), other=twin)
                continue
            who, whose = (student.email or student.id for student in (roster[id], roster[other]))
            for assignment in sorted(own - theirs):
                yield Leftover(assignment, who, "lookalike", holds=frozenset([twin]), other=whose)


def _are_two(term: Term, one: str, other: str, shared: set[str]) -> bool:
    """Whether two in the class, who each have work in the ``shared`` assignments, are surely two people.

    A table of marks may have either address of someone who has changed it from one list to another.
    """
    if term.roster.has_list and not term.roster.came_together(one, other):
        shared = shared.difference(term.policy.outside)
    return bool(shared)
