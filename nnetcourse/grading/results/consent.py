"""On a terminal, whatever would lower a grade that a student already has is shown first, and asked."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import Bookkeeping, Event, Returned, Stated
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.records import Record
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results.publish import told
from nnetcourse.grading.results.standings import Standing, Standings, in_words

_REFUSED = (
    "Esas notas siguen como estaban. Si bajan por algo que has editado, deshazlo, o la próxima orden volverá "
    "a preguntar. Para guardar sin preguntar, añade --yes."
)


class Change(NamedTuple):
    assignment: str
    student: Student
    before: str
    after: str

    def __str__(self) -> str:
        return f"  {self.assignment}, {self.student}: {self.before} → {self.after}"


def returned(term: Term, assignment: str, student: str) -> float | None:
    """The last grade that went out to this person."""
    event = latest(term.journal.about(assignment, *term.roster.ids(student)), Returned)
    return event.grade if event else None


def note_returned(term: Term, assignment: str, standings: Iterable[Standing]) -> None:
    """These grades have gone out."""
    term.add(
        Returned(assignment=assignment, student=one.student.id, grade=one.grade)
        for one in standings
        if one.grade is not None and one.grade != returned(term, assignment, one.student.id)
    )


class Consent:
    """A term's ``guard``. It asks about each change once."""

    def __init__(self, term: Term) -> None:
        self._term = term
        self._accepted: set[Change] = set()

    @classmethod
    def of(cls, term: Term) -> "Consent":
        """The one that it has, or is given now."""
        if not isinstance(term.guard, cls):
            term.guard = cls(term)
        return term.guard

    def __call__(self, events: list[Event]) -> None:
        news = [event for event in events if not isinstance(event, Bookkeeping)]
        if news and console.can_ask():
            self.require(self._term.supposing(*events), {event.assignment for event in news})

    def require(
        self, supposed: Term, assignments: Collection[str], unsaved: Mapping[str, Record] | None = None
    ) -> None:
        """Raises ``CourseError`` unless the user accepts what falls. An empty name is every assignment."""
        if not console.can_ask():
            return
        names = supposed.journal.assignments() if "" in assignments else assignments
        falls = [
            fall for name in names for fall in _falls(supposed, name, unsaved) if fall not in self._accepted
        ]
        if not falls:
            return
        with self._term.unlocked():
            console.say("\n".join([f"Bajan notas que ya has devuelto: {len(falls)}.", *map(str, falls)]))
            is_accepted = console.confirm("¿Lo guardo?")
        if not is_accepted:
            raise CourseError(_REFUSED)
        self._accepted.update(falls)


def _falls(term: Term, assignment: str, unsaved: Mapping[str, Record] | None) -> Iterator[Change]:
    """Each grade that would be below both the one that was returned and the last that was closed."""
    if not any(
        isinstance(event, Returned) and event.assignment == assignment for event in term.journal.events
    ):
        return
    with suppress(CourseError):  # it is no longer in the course, or is being edited
        for one in Standings(term, assignment, unsaved):
            given = returned(term, assignment, one.student.id)
            said = told(term, assignment, one.student.id)
            closed = [grade.value or 0 for grade in said if grade.state in ("final", "missing")]
            now = 0 if one.state == "sin_entrega" else one.grade
            if given is not None and now is not None and now < min([given, *closed[-1:]]):
                yield Change(assignment, one.student, in_words(Stated("final", given)), str(one))
