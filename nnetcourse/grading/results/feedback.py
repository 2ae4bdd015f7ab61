"""Each student's page. It draws on the record, the journal and ``release/``: never on the master."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from nnetcourse.exercises.verdict import HEADINGS
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import dates
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.released import first_heading
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.results.standings import Item, Standing, Standings
from nnetcourse.notebook import cells

_ACCEPTED = {"all": "puntos para toda la clase", "previous": "vale con la referencia anterior"}


def diagnosis(item: Item) -> str:
    """The mistake by name, if it is a known one; or else the kind of outcome."""
    return item.result.mistake or HEADINGS.get(item.result.verdict, "")


def _status(item: Item) -> tuple[str, str]:
    """The style of an item, and the words for it."""
    if item.voided and not item.result.was_given:
        return "void", "no estaba en tu cuaderno: no cuenta"
    if item.voided:
        return "void", "anulado: no cuenta"
    if item.points is None:
        return "wait", "pendiente de puntuar"
    style = "good" if item.points >= item.maximum - 1e-9 else "part" if item.points > 0 else "bad"
    if item.accepted:
        return style, _ACCEPTED[item.accepted]
    if item.by_hand:
        return style, "puntuado a mano"
    return style, diagnosis(item)


def _lesson(course: Course, name: str) -> str:
    """The lesson's own heading, if the course has it."""
    with suppress(OSError, cells.Unreadable):
        return _heading(path := course.lessons_folder / f"{name}.ipynb", path.stat().st_mtime_ns)
    return ""


@cache
def _heading(path: Path, modified: int) -> str:
    return first_heading(cell.source for cell in cells.read(path) if cell.kind == "markdown")


def page(standings: Standings, standing: Standing) -> str:
    return render(
        "feedback.html",
        standing=standing,
        title=standings.released.title,
        status=_status,
        subject=standings.policy.subject,
        lesson=partial(_lesson, standings.course),
        spoken=partial(dates.spoken, zone=standings.policy.zone),
        lost=100 * standings.policy.late.share(standing.days_late),
    )


def write(standings: Standings, standing: Standing) -> Standing:
    """Put the page where nbgrader looks for it. One that has not changed is not written again."""
    path = standings.course.feedback(standing.student.id, standings.assignment)
    if not standing.has_page:
        path.unlink(missing_ok=True)
    elif (content := page(standings, standing).encode()) != (path.read_bytes() if path.is_file() else None):
        write_atomically(path, content)
    return standing
