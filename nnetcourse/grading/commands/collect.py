"""``nnetcourse collect``."""

import shutil
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.term import lock
from nnetcourse.grading.intake.delivery import deliver
from nnetcourse.grading.intake.downloads import collect_files
from nnetcourse.grading.intake.store import Collected, Store
from nnetcourse.grading.results.changes import Settled, opened, settle


def collect(
    course: Course,
    assignment: str,
    source: Path | None = None,
    worksheet: Path | None = None,
    overrule: bool = False,
    moodle: bool = False,
) -> Settled[Collected]:
    """Bring in a Moodle zip, a folder, what is in ``moodle`` now or, with none of them, the exchange."""
    if moodle and (source or worksheet):
        raise CourseError("Con --moodle no hacen falta el zip ni la hoja: quítalos, o quita --moodle.")
    if worksheet and not source:
        raise CourseError("La hoja de calificaciones acompaña al zip de Moodle: falta indicar el zip.")
    if moodle:
        return _online(course, assignment, overrule)
    with opened(course, "collect", assignment) as term:
        store = Store(term, assignment, overrule)
        if source:
            return settle(term, collect_files(store, source, worksheet), decided=False)
        from nnetcourse.grading.intake.exchange import collect_exchange

        return settle(term, collect_exchange(store), decided=False)


def _online(course: Course, assignment: str, overrule: bool) -> Settled[Collected]:
    from nnetcourse.grading.intake.online import fetch

    with opened(course, "collect", assignment) as term:
        downloads = course.private / "cache" / assignment / "downloads"
    with lock(downloads.with_suffix(".lock"), 0, f"Ya se está recogiendo «{assignment}» de Moodle."):
        parcels, listing = fetch(term, assignment, downloads)
        with term.locked():
            collected = deliver(Store(term, assignment, overrule), parcels, listing)
            shutil.rmtree(downloads)
            return settle(term, collected, decided=False)
