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
class Content:
    """What a box holds, under nbgrader's names."""

    manual_score: float | None = None
    extra_credit: float | None = None
    manual_comment: str | None = None

    @property
    def version(self) -> str:
        return digest(self.manual_score, self.extra_credit or None, self.manual_comment or None)


@dataclass(frozen=True)
class BoxEdit:
    """A change to one box of a submission's page."""

    submission: str
    #: The hand-in that the page shows.
    work: str
    id: str
    before: Content
    after: Content


def shown_work(course: Course, submission: str) -> str:
    """The hand-in that a submission's page shows."""
    with gradebook.opened(course) as book:
        return next((box.work for box in book.boxes(submission).values()), "")


def store(desk: Desk, edit: BoxEdit, login: str) -> None:
    """Raises `Clash`."""
    with desk.settled() as term:
        if not (box := term.gradebook.boxes(edit.submission).get(edit.id)):
            raise versions.Clash(f"La tarea ha cambiado desde que abriste esta entrega. {_RELOAD}")
        counting = term.counting(box.assignment, box.student)
        if not counting or not counting.hand_in.work == box.work == edit.work:
            raise versions.Clash(
                "Este cuaderno ya no es la entrega que cuenta. Recarga la página, tras corregir la nueva con "
                "«Autograde» si aún no lo has hecho."
            )
        new = _filled(box, edit.after)
        explanation = f"Ha cambiado desde que abriste la entrega: {_held(box)}. {_RELOAD}"
        seen, now = edit.before.version, Content(box.points, box.bonus, box.comment).version
        if versions.is_needed(seen=seen, now=now, wanted=edit.after.version, explanation=explanation):
            term.gradebook.fill(edit.id, new, login)


def _filled(box: Box, content: Content) -> Box:
    if box.maximum is None:
        return box._replace(comment=content.manual_comment)
    if not 0 <= (content.manual_score or 0) <= box.maximum:
        raise CourseError(f"Se puntúa de 0 a {number(box.maximum)}.")
    if not 0 <= (content.extra_credit or 0) < float("inf"):
        raise CourseError("Los puntos extra deben ser un número positivo.")
    return box._replace(points=content.manual_score, bonus=content.extra_credit)


def _held(box: Box) -> str:
    if box.maximum is None:
        return f"su comentario es ahora «{box.comment}»" if box.comment else "ahora no tiene comentario"
    return "ahora está sin puntuar" if box.points is None else f"ahora tiene {number(box.points)}"
