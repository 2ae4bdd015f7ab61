"""A score or a comment typed in Formgrader, checked against the journal before it is stored."""

from dataclasses import dataclass

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import gradebook
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.gradebook import Box
from nnetcourse.grading.web import versions
from nnetcourse.grading.web.desk import Desk
from nnetcourse.grading.web.papers import digest
from nnetcourse.spanish import number

_RELOAD = "Recarga la página."


@dataclass(frozen=True)
class Score:
    """What a box of a submission's page is to hold, under nbgrader's names, and the version that it had."""

    submission: str
    #: The hand-in that the page shows.
    work: str
    id: str
    seen: str
    manual_score: float | None = None
    extra_credit: float | None = None
    manual_comment: str | None = None


def _version(box: Box) -> str:
    return digest(box.points, box.bonus or None, box.comment or None)


def shown(course: Course, submission: str) -> dict[str, object]:
    """The ``work`` that a submission's page shows, and the ``versions`` of its boxes, by id."""
    with gradebook.opened(course) as book:
        boxes = book.boxes(submission)
    work = next((box.work for box in boxes.values()), "")
    return {"work": work, "versions": {id: _version(box) for id, box in boxes.items()}}


def store(desk: Desk, score: Score, login: str) -> dict[str, str]:
    """Returns the box's new version. Raises `Clash`."""
    with desk.settled() as term:
        if not (box := term.gradebook.boxes(score.submission).get(score.id)):
            raise versions.Clash(f"La tarea ha cambiado desde que abriste esta entrega. {_RELOAD}")
        counting = term.counting(box.assignment, box.student)
        if not counting or not counting.hand_in.work == box.work == score.work:
            raise versions.Clash(
                "Este cuaderno ya no es la entrega que cuenta. Recarga la página, tras corregir la nueva con "
                "«Autograde» si aún no lo has hecho."
            )
        new = _filled(box, score)
        explanation = f"Ha cambiado desde que abriste la entrega: {_held(box)}. {_RELOAD}"
        if versions.is_needed(
            seen=score.seen, now=_version(box), wanted=_version(new), explanation=explanation
        ):
            term.gradebook.fill(score.id, new, login)
        return {"version": _version(new)}


def _filled(box: Box, score: Score) -> Box:
    if box.maximum is None:
        return box._replace(comment=score.manual_comment)
    if not 0 <= (score.manual_score or 0) <= box.maximum:
        raise CourseError(f"Se puntúa de 0 a {number(box.maximum)}.")
    if not 0 <= (score.extra_credit or 0) < float("inf"):
        raise CourseError("Los puntos extra deben ser un número positivo.")
    return box._replace(points=score.manual_score, bonus=score.extra_credit)


def _held(box: Box) -> str:
    if box.maximum is None:
        return f"su comentario es ahora «{box.comment}»" if box.comment else "ahora no tiene comentario"
    return "ahora está sin puntuar" if box.points is None else f"ahora tiene {number(box.points)}"
