"""The masters' model answers, and their lists of rubric items, which enter the journal."""

import re
from collections.abc import Iterator
from contextlib import suppress

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.grading.course import renaming, rubric
from nnetcourse.grading.course.events import MASTER, RubricItem
from nnetcourse.grading.course.gradebook import key
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.handout import masters
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell

_MARKERS = re.compile(r"^[#= ]*(BEGIN|END) (SOLUTION|MARK SCHEME).*", re.MULTILINE)


def read(term: Term, assignment: str) -> dict[str, str]:
    """Take in what has changed in the rubrics. Returns the model answers, by part."""
    known, models = rubric.by_part(term.journal.about(assignment)), {}
    news: list[RubricItem] = []
    for part, cell in _answers(term, assignment):
        with suppress(CourseError):
            model, listed = rubric.parse(cell.source)
            model = _MARKERS.sub("", model).strip()
            models[part.cell] = "" if model == part.stub.strip() else model
            out_of = cell.points or part.points
            blank = RubricItem(assignment=assignment, part=part.cell, out_of=out_of, via=MASTER)
            news += rubric.news(known.get(part.cell, {}), listed, blank)
    term.add(news)
    return models


def take(term: Term, assignment: str) -> None:
    """The same, once its marking has begun. Until then no grade can depend on a rubric."""
    if not rubric.by_part(term.journal.about(assignment)):
        return
    start = len(term.added)
    read(term, assignment)
    for item in term.added[start:]:
        if isinstance(item, RubricItem) and item.retired:
            console.say(
                f"Aviso: «{item.text}» sale de la rúbrica de «{item.part}». Quien lo tiene lo conserva."
            )


def _answers(term: Term, assignment: str) -> Iterator[tuple[Part, Cell]]:
    """Each part that a person marks, with its cell in the master.

    A master that cannot be read gives none. Nor does one whose questions are not yet released as it has them,
    since its lists would go to other questions.
    """
    released = term.released(assignment)
    written = {part.cell: part for part in released.parts if part.written}
    for notebook in released.notebooks:
        with suppress(CourseError, OSError, cells.Unreadable):
            own = cells.of(masters.read(term.course.source(assignment).with_stem(notebook.name)))
            given = [slot.cell for slot in notebook.slots]
            if _is_rearranged(given, own):
                continue
            for cell in own:
                if part := written.get(key(notebook.name, cell.grade_id, len(released.notebooks))):
                    yield part, cell


def _is_rearranged(released: list[Cell], master: list[Cell]) -> bool:
    pairs = renaming.matched(_questions(released), _questions(master))
    return any(old != new for old, new in pairs.items())


def _questions(notebook: list[Cell]) -> dict[str, tuple[str, str]]:
    """By label, the text above each answer, and its id."""
    found, text = {}, ""
    for cell in notebook:
        if cell.points and cell.flags.get("solution"):
            found[cell.grade_id] = text, cell.id
        elif cell.kind == "markdown":
            text = cell.outline
    return found
