"""A Hub's service, run in the course as its owner. It records when each hand-in arrives, and gives students
their notices and the built lessons.

It watches files, so it is the same to it whether a command, Formgrader or an editor changed them.
"""

import logging
import os
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import files_in, write_atomically
from nnetcourse.grading.course import assignments, policy, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import inbox
from nnetcourse.grading.web import notices
from nnetcourse.grading.web.notices import Notice
from nnetcourse.grading.web.places import Places
from nnetcourse.paths import HANDOUT, HANDOUT_INDEX

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 30
_log = logging.getLogger("nnetcourse")


@dataclass(frozen=True)
class _Published(stored.Versioned):
    names: list[str]


def record_arrivals(course: Course, places: Places) -> None:
    inbox.record_arrivals(course, places.exchange / "inbound")


def _ever_released(term: Term, places: Places) -> list[str]:
    """Withdrawing an assignment leaves nothing in the exchange, so the names are stored as they are seen."""
    path = term.course.private / "published.json"
    known = stored.cached(_Published, path) or _Published([])
    handed_in = {event.assignment for event in term.journal.events if isinstance(event, HandIn)}
    names = sorted({*known.names, *places.released(), *handed_in})
    if names != known.names:
        stored.save(path, _Published(names))
    return names


def relay_notices(course: Course, places: Places) -> None:
    with Term(course, "hub").locked() as term:
        rules, released = term.policy, _ever_released(term, places)
    # The assignments that a student sees keep the course's order.
    order = [
        name for name in dict.fromkeys([*(rules.subject.assignments or ()), *released]) if name in released
    ]
    present = assignments.present_names(term.journal)
    for path in places.notices.iterdir():
        own = {name: term.conditions(present.get(name, name), path.name) for name in order}
        try:
            notices.write(path, Notice(rules.subject.name, rules.zone, own))
        except OSError as error:
            _log.warning("No se pueden publicar los plazos de %s: %s", path.name, error)


def relay_lessons(course: Course, places: Places) -> None:
    """From the zip, which is whole at any moment. Assignments travel only by being released."""
    if not _handout(course).exists():
        return
    with zipfile.ZipFile(_handout(course)) as archive:
        names = {name.removeprefix(f"{HANDOUT}/"): name for name in archive.namelist()}
        files = {
            places.lessons / name: archive.read(names[name])
            for name in names
            if name.startswith("lecciones/") or name == HANDOUT_INDEX
        }
    for path, content in files.items():
        write_atomically(path, content)
    for path in set(files_in(places.lessons)) - set(files):
        path.unlink()


def _handout(course: Course) -> Path:
    return course.root / f"{HANDOUT}.zip"


def _state(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := path.stat()).st_ctime_ns, status.st_size
    return None


_FAILURES: dict[Callable[[Course, Places], None], str] = {
    record_arrivals: "No se puede anotar la hora de las entregas nuevas",
    relay_notices: "El alumnado sigue viendo los plazos de antes",
    relay_lessons: "El alumnado sigue viendo las lecciones de antes",
}


def watch(course: Course, places: Places) -> None:
    """Forever. After a failure, students keep what they last got."""
    decided = [course.journal_file, course.gradebook_file, policy.path(course)]
    jobs: dict[Callable[[Course, Places], None], list[Path]] = {
        record_arrivals: [places.exchange / "inbound"],
        relay_notices: [*decided, places.exchange / "outbound", places.notices],
        relay_lessons: [_handout(course)],
    }
    seen: dict[object, object] = {}
    retry: dict[object, float] = {}
    while True:
        started = time.process_time()
        for job, paths in jobs.items():
            now = [_state(path) for path in paths]
            if now != seen.get(job) or time.monotonic() > retry.get(job, float("inf")):
                seen[job], retry[job] = now, float("inf")
                try:
                    job(course, places)
                except (CourseError, OSError, zipfile.BadZipFile) as error:
                    _log.warning("%s: %s", _FAILURES[job], error)
                    retry[job] = time.monotonic() + _RETRY_SECONDS
        # Grading and marking write all the time, and need the processor and the course's lock.
        time.sleep(_POLL_SECONDS + 5 * (time.process_time() - started))


if __name__ == "__main__":
    os.umask(0o022)
    with suppress(KeyboardInterrupt):
        watch(Course.open("."), Places.of_this_hub())
