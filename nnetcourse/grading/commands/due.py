"""``nnetcourse due``."""

from collections.abc import Sequence
from datetime import time

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.late import described
from nnetcourse.grading.course import dates, deadlines
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Deadline, MoodleDeadline
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.standings import Standings


def due(
    course: Course,
    assignment: str,
    when: str | None = None,
    students: Sequence[str] = (),
    clear: bool = False,
) -> Settled[str]:
    """Set the due date, in the course's zone, or some students'. A day with no hour ends at 23:59."""
    if when and clear:
        raise CourseError("Da una fecha o usa --clear, pero no las dos cosas.")
    with opened(course, "due", assignment) as term:
        try:
            moment = None if when is None else dates.parse(when, term.policy.zone, otherwise=time(23, 59))
        except ValueError as error:
            raise CourseError(
                f"«{when}» no se entiende como fecha. Escríbela como «2026-10-05 23:59»."
            ) from error
        general, ids = term.deadline(assignment), [term.roster.find(text).id for text in students]
        if ids and moment and (not general or moment < general):
            known = _deadlines(Standings(term, assignment))
            raise CourseError(f"Una prórroga debe ser posterior al plazo de la tarea. {known}")
        if decided := bool(moment or clear):
            term.decide(*(Deadline(assignment=assignment, student=id, moment=moment) for id in ids or [""]))
            term.add(MoodleDeadline(assignment=assignment, student=id) for id in ids or [""] if clear)
        return settle(term, _deadlines(Standings(term, assignment)), decided=decided)


def _deadlines(standings: Standings) -> str:
    if not standings.deadline:
        return f"«{standings.assignment}» no tiene plazo."
    lines = [f"Plazo de «{standings.assignment}»: {dates.spoken(standings.deadline, standings.policy.zone)}."]
    if (
        here := deadlines.last(standings.term.journal.about(standings.assignment), Deadline)
    ) != standings.deadline:
        lines[0] += " Es el de Moodle" + (", posterior al que pusiste aquí." if here else ".")
    for student in standings.students():
        if (own := standings.due(student.id)) and own > standings.deadline:
            lines.append(f"  Prórroga de {student}: {dates.spoken(own, standings.policy.zone)}.")
    return "\n".join([*lines, described(standings.policy)])
