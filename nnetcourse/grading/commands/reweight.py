"""``nnetcourse reweight``, and ``void``."""

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Worth
from nnetcourse.grading.results.changes import Settled, opened, settle, simulate
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import counted


def reweight(
    course: Course, assignment: str, exercise: str, points: float | None, dry_run: bool = False
) -> Settled[str]:
    """Make an exercise worth ``points``: 0 voids it, and None gives it back the notebook's."""
    with opened(course, "reweight" if points else "void", assignment) as term:
        part = term.released(assignment).find(exercise)
        if points and not part.points:
            raise CourseError(f"«{part.name}» se corrigió sobre 0 puntos: no hay nada que repartir.")
        decision = Worth(assignment=assignment, part=part.cell, points=points)
        after = Standings(term.supposing(decision), assignment)
        if not after.maximum:
            raise CourseError(
                "La tarea se quedaría sin puntos. Para que no cuente, ponle peso = 0 en curso.toml."
            )
        outcome = f"vale {counted(worth, 'punto')}" if (worth := after.worth[part.cell]) else "queda anulado"
        summary = f"«{part.name}» {outcome}, y la nota se calcula sobre {counted(after.maximum, 'punto')}."
        if dry_run:
            return simulate(term, decision, summary)
        term.add([decision])
        return settle(term, summary)
