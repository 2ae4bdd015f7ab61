"""``nnetcourse collect``."""

from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.intake.downloads import collect_files
from nnetcourse.grading.intake.store import Collected, Store
from nnetcourse.grading.results.changes import Settled, opened, settle


def collect(
    course: Course,
    assignment: str,
    source: Path | None = None,
    worksheet: Path | None = None,
    overrule: bool = False,
) -> Settled[Collected]:
    """Bring in a Moodle zip, a folder or, with no ``source``, the exchange."""
    if worksheet and not source:
        raise CourseError("La hoja de calificaciones acompaña al zip de Moodle: falta indicar el zip.")
    with opened(course, "collect", assignment) as term:
        store = Store(term, assignment, overrule)
        if source:
            return settle(term, collect_files(store, source, worksheet), decided=False)
        from nnetcourse.grading.intake.exchange import collect_exchange

        return settle(term, collect_exchange(store), decided=False)
