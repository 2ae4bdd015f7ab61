"""Each student's page. It draws on the record, the journal and ``release/``: never on the master."""

import json
from functools import cache, partial

from nnetcourse.exercises.verdict import HEADINGS
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import dates
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.results.standings import Item, Standing, Standings
from nnetcourse.paths import COURSE


def diagnosis(item: Item) -> str:
    """The mistake by name, if it is a known one; or else the kind of outcome."""
    return item.result.mistake or HEADINGS.get(item.result.verdict, "")


def _status(item: Item) -> tuple[str, str]:
    """The style of an item, and the words for it."""
    if item.voided:
        return "void", "anulado: no cuenta"
    if item.points is None:
        return "wait", "pendiente de puntuar"
    style = "good" if item.points >= item.maximum - 1e-9 else "part" if item.points > 0 else "bad"
    return style, "puntuado a mano" if item.by_hand else diagnosis(item)


@cache
def _lesson(name: str) -> str:
    """The lesson's own heading, if the course has it."""
    try:
        cells = json.loads((COURSE / "lecciones" / f"{name}.ipynb").read_bytes())["cells"]
    except OSError:
        return ""
    lines = (line for cell in cells if cell["cell_type"] == "markdown" for line in cell["source"])
    return next((line[2:].strip() for line in lines if line.startswith("# ")), "")


def page(standings: Standings, standing: Standing) -> str:
    return render(
        "feedback.html",
        standing=standing,
        title=standings.released.title,
        status=_status,
        lesson=_lesson,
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
