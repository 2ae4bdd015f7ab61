"""``nnetcourse drop``."""

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Dropping
from nnetcourse.grading.results.changes import Settled, opened, settle


def drop(course: Course, assignment: str) -> Settled[str]:
    """Say that an assignment was taken out of the course on purpose, so that it holds no final grade open."""
    with opened(course, "drop") as term:
        if assignment in course.assignments():
            raise CourseError(
                f"«{assignment}» sigue en el curso. Para que no cuente, ponle peso = 0 en curso.toml; o saca "
                "su carpeta de source/, y repite la orden."
            )
        if not term.journal.students(assignment):
            raise CourseError(f"No hay entregas ni notas de «{assignment}».")
        term.add([Dropping(assignment=assignment)])
        if assignment in term.policy.outside:
            summary = (
                f"De «{assignment}» cuentan solo sus notas. Para quitarla, borra su tabla de curso.toml."
            )
        else:
            summary = f"Lo de «{assignment}» no cuenta para nadie. Vuelve a contar si repones la tarea."
        return settle(term, summary, decided=False)
