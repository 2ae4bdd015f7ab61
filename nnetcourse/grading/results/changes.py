"""How every command opens a course, and says which grades have changed."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Acceptance, Announced, WholeGrade, Worth
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import folders
from nnetcourse.grading.results.publish import publish, told, unpublished
from nnetcourse.grading.results.standings import Standings

R = TypeVar("R")


class Change(NamedTuple):
    assignment: str
    student: Student
    before: str
    after: str

    def __str__(self) -> str:
        return f"  {self.assignment}, {self.student}: {self.before} → {self.after}"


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
    term = Term(course, command)
    for assignment in assignments:
        if assignment in term.policy.outside:
            raise CourseError(
                f"«{assignment}» es externa: no tiene entregas ni plazo. Sus notas se importan con "
                f"«nnetcourse mark {assignment} --from ARCHIVO», y salen con «nnetcourse export»."
            )
        course.require(assignment)
    with term.locked():
        # Newcomers first, whom curso.toml may name; then the rest, so that each change is told apart.
        for students in ((), only):
            for assignment in assignments:
                folders.reconcile(term, term.released(assignment).name, students)
            term.read_policy()
            settle(term, "")
        yield term


def settle(term: Term, result: R, *, decided: bool = True) -> Settled[R]:
    """Publish whatever the journal has news of, and list the grades changed since the term was opened."""
    for assignment in term.journal.assignments():
        if unpublished(term, assignment) and _usable(term, assignment):
            publish(term, assignment, only=())
    return Settled(result, list(_changes(term)), decided)


def simulate(term: Term, decision: Worth | Acceptance, summary: str) -> Settled[str]:
    """The grades that a decision would change. It is not stored."""
    assignment, changes = decision.assignment, []
    for old, new in zip(Standings(term, assignment), Standings(term, assignment, decision), strict=True):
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
        last = said[0] if (assignment, id) in given else ""
        for place, grade in enumerate(said):
            passing = grade == "sin corregir" and place < len(said) - 1
            if place >= len(said) - count and last not in ("", grade) and not passing:
                yield Change(assignment, term.roster[id], last, grade)
            if not passing and (last or grade[0].isdigit()):
                last = grade
