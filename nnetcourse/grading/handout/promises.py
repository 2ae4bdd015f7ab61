"""Titles that tell students of points, in a form that gives none to the cells under them."""

import re
from collections.abc import Iterator

from nnetcourse.grading.handout import prose, sections
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import number, parse_number

_TITLE = re.compile(r"^ *(?:#+ |\*\*|__|<h\d|<b>|<strong>).*", re.MULTILINE)
_AMOUNT = re.compile(
    r"\b(?P<amount>\d+(?:[.,]\d+)?|medio|un) *(?:puntos?|pto?s?)\b(?! de\b)|\bno punt[uú]a\b|\bsin puntos\b",
    re.IGNORECASE,
)
_IN_WORDS = {"medio": 0.5, "un": 1.0, "": 0.0}


def broken(master: Json, labelled: Json) -> Iterator[str]:
    """A sentence for each whose answers are worth something else in the ``labelled`` copy of a master.

    Points that the master's own metadata give are the instructor's word, whatever a title says.
    """
    own = {prose.flags(cell).get("grade_id") for cell in master["cells"] if sections.worth(cell)}
    for titles, cells in _promises(labelled):
        if own.intersection(prose.flags(cell).get("grade_id") for cell in cells):
            continue
        stated, earned = sum(map(_stated, titles)), sum(map(sections.worth, cells))
        if any(prose.flags(cell).get("solution") for cell in cells) and abs(stated - earned) > 1e-6:
            yield (
                f"Lo que hay bajo «{titles[0].strip()[:60]}» valdría {number(earned)}. Da a cada parte un "
                "título propio, como «### 2. La media (2 puntos)», o «(0 puntos)» si no puntúa."
            )


def _promises(notebook: Json) -> list[tuple[list[str], list[Json]]]:
    """The titles of each cell that states points and has no heading that gives them, with what follows."""
    statements = {id(cell) for cell in prose.markdown(notebook)}
    found: list[tuple[list[str], list[Json]]] = []
    under: list[Json] = []
    for cell in notebook["cells"]:
        text = cell["source"] if id(cell) in statements else ""
        if any(map(sections.states_points, sections.HEADING.finditer(text))):
            under = []
        elif titles := list(filter(_AMOUNT.search, map(_title, _TITLE.findall(text)))):
            under = []
            found.append((titles, under))
        under.append(cell)
    return found


def _title(line: str) -> str:
    """Of a paragraph that starts in bold, only that and any brackets just after it."""
    start = re.match(r" *(\*\*|__).*?\1(?: *[(\[].*?[)\]])?", line)
    return start[0] if start else line


def _stated(title: str) -> float:
    *_, last = _AMOUNT.finditer(title)
    amount = (last["amount"] or "").lower()
    return _IN_WORDS[amount] if amount in _IN_WORDS else parse_number(amount)
