"""``nnetcourse mark``."""

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Event, Mark, Remark, WholeGrade
from nnetcourse.grading.intake import folders
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import number


def mark(
    course: Course,
    assignment: str,
    student: str,
    value: float | None = None,
    exercise: str | None = None,
    comment: str | None = None,
    clear: bool = False,
) -> Settled[str]:
    """Give one answer its points, as Formgrader does; or, with no ``exercise``, the hand-in its grade.

    Such a grade is final: no late penalty applies. Without a new ``comment``, the last one stays.
    """
    if (value is None) != clear:
        raise CourseError("Da una nota, o usa --clear para quitar la que hay.")
    with opened(course, "mark", assignment, only=()) as term:
        ids = term.roster.ids(named := term.roster.find(student).id)
        folders.reconcile(term, assignment, ids)
        standings = Standings(term, assignment)
        id = standings.id_of(named)
        summary, events = (
            _part(standings, id, exercise, value, comment)
            if exercise
            else _whole(standings, id, value, comment)
        )
        term.decide(*events)
        return settle(term, summary)


def _whole(
    standings: Standings, id: str, value: float | None, comment: str | None
) -> tuple[str, list[Event]]:
    if value is not None and not 0 <= value <= 10:
        raise CourseError(f"La nota va de 0 a 10: no puede ser {number(value)}.")
    work, before = standings.hand_in(id).work, standings.whole_grade(id)
    if comment is None:
        comment = before.comment if before and before.work == work and value is not None else ""
    outcome = "no tiene nota puesta a mano" if value is None else f"tiene un {number(value)}"
    given = WholeGrade(assignment=standings.assignment, student=id, work=work, grade=value, comment=comment)
    return f"{standings.roster[id]} {outcome} en «{standings.assignment}».", [given]


def _part(
    standings: Standings, id: str, exercise: str, value: float | None, comment: str | None
) -> tuple[str, list[Event]]:
    part, record, student = standings.released.find(exercise), standings.record(id), standings.roster[id]
    if value is not None and not 0 <= value <= part.points:
        raise CourseError(
            f"«{part.name}» se puntúa de 0 a {number(part.points)}: no puede tener {number(value)}."
        )
    if not record or record.cause or standings.hand_in(id).refusal:
        raise CourseError(f"{student} no tiene una entrega corregida. {standings.of(id).motive}".strip())
    if comment is not None and not part.answers:
        raise CourseError(f"«{part.name}» no tiene una celda de respuesta en la que dejar el comentario.")
    answer = next(result.answer for result in record.cells if result.cell == part.cell)
    about = {"assignment": standings.assignment, "student": id, "work": record.work, "answer": answer}
    events: list[Event] = [Mark(**about, part=part.cell, points=value, out_of=part.points)]  # type: ignore[arg-type]
    if comment is not None:
        events.append(Remark(**about, part=part.answers[-1], text=comment))  # type: ignore[arg-type]
    outcome = "sin puntuación manual" if value is None else f"{number(value)} de {number(part.points)}"
    return f"«{part.name}» de {student}: {outcome}.", events
