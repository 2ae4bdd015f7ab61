"""How every command opens a course, and says which grades have changed."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Announced, Event, WholeGrade
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import folders
from nnetcourse.grading.results.consent import Change, Consent
from nnetcourse.grading.results.publish import publish, told, unpublished
from nnetcourse.grading.results.standings import Standings, in_words

R = TypeVar("R")


@dataclass(frozen=True)
class Settled(Generic[R]):
    """What a command has to say, and the grades that changed: if it ``decided`` anything, even none."""

    result: R
    changes: list[Change]
    decided: bool = True

    def __str__(self) -> str:
        heading = f"Notas que cambian: {len(self.changes)}." if self.changes else "No cambia ninguna nota."
        lines = [self.result, heading, *self.changes] if self.changes or self.decided else [self.result]
        return "\n".join(map(str, lines))


@contextmanager
def opened(
    course: Course, command: str, *assignments: str, only: Collection[str] | None = None
) -> Iterator[Term]:
    """The locked term, with all that was changed by hand or in Formgrader taken in and settled first."""
    with Term(course, command).locked() as term:
        for assignment in assignments:
            _require_notebook(term, assignment)
        term.guard = Consent(term)
        term.read_policy()
        settle(term, "")
        # Only then the folders, so that a mark from Formgrader is told apart from a later hand-in.
        for assignment in assignments:
            folders.reconcile(term, term.released(assignment).name, only)
        if assignments:
            settle(term, "")
        yield term
        term.stamp()


def _require_notebook(term: Term, assignment: str) -> None:
    if assignment in term.policy.outside:
        raise CourseError(
            f"«{assignment}» es externa: no tiene entregas ni plazo. Sus notas se importan con "
            f"«nnetcourse mark {assignment} --from ARCHIVO», y salen con «nnetcourse export»."
        )
    term.course.require(assignment)


def settle(term: Term, result: R, *, decided: bool = True) -> Settled[R]:
    """Publish whatever the journal has news of, and list the grades changed since the term was opened."""
    for assignment in term.journal.assignments():
        if unpublished(term, assignment) and _usable(term, assignment):
            publish(term, assignment, only=())
    return Settled(result, list(_changes(term)), decided)


def simulate(term: Term, decision: Event, summary: str) -> Settled[str]:
    """The grades that a decision would change. It is not stored."""
    assignment, changes = decision.assignment, []
    for old, new in zip(
        Standings(term, assignment), Standings(term.supposing(decision), assignment), strict=True
    ):
        if str(old) != str(new):
            changes.append(Change(assignment, old.student, str(old), str(new)))
    so_far = settle(term, "Simulación, sin guardar nada:", decided=False)
    return Settled(f"{so_far} {summary}", changes)


def _usable(term: Term, assignment: str) -> bool:
    """One that has been deleted, or is being edited, stops no command on another."""
    with suppress(CourseError):
        return bool(term.released(assignment))
    return False


def _changes(term: Term) -> Iterator[Change]:
    """A first grading is no change, and a later one is told from the grade before it."""
    given = {(event.assignment, event.student) for event in term.added if isinstance(event, WholeGrade)}
    moves = Counter((e.assignment, id) for e in term.added if isinstance(e, Announced) for id in e.grades)
    for (assignment, id), count in moves.items():
        said = told(term, assignment, id)
        last = said[0] if (assignment, id) in given else None
        for place, grade in enumerate(said):
            if grade.state == "ungraded" and place < len(said) - 1:
                continue
            if place >= len(said) - count and last and last != grade:
                yield Change(assignment, term.roster[id], in_words(last), in_words(grade))
            if last or grade.value is not None:
                last = grade
