"""A master's headings that state points, each with the cells under it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import Cell, Json
from nnetcourse.spanish import parse_number

#: The tag of a cell that students are to read, whatever it looks like.
PUBLIC_TAG = "publicable"
_NUMBER = r"\d+(?:[.,'’]\d+)?"
_ANY_POINTS = rf"[(\[] *(?P<loose>{_NUMBER}) *(?i:puntos?|ptos?\.?) *[)\]]"
#: ``### 3. Title (1 punto)``, ``**Pregunta 1 (1 punto).**`` and ``### Cálculo 1 (1 punto)``, whose numbers
#: follow the cells; or any ``other`` heading, which may state points too.
HEADING = re.compile(
    r"^(?:(?P<start>#+ +|\*\*(?=Pregunta))"
    r"(?:(?P<exercise>\d+)(?P<title>\. .*?)|Pregunta(?P<question> \d+)?|Cálculo(?P<calculation> \d+)?)"
    rf" \((?P<points>{_NUMBER}) puntos?\)"
    rf"|(?P<other>#+ |\*\*(?=(?:Pregunta|Ejercicio|Problema|Apartado)\b.*\d *p))(?:.*?{_ANY_POINTS})?)",
    re.MULTILINE,
)
_RUBRIC = re.compile(r"[\s#*_>]*r[úu]brica\b", re.IGNORECASE)
_BOLD_LEVEL = 7


@dataclass
class ScoredSection:
    heading: re.Match[str]
    #: From the one that has the heading.
    cells: list[Json] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.heading[0].lstrip("#* ")

    @property
    def level(self) -> int:
        return _level(self.heading)

    @property
    def stated(self) -> float:
        return parse_number(self.heading["points"] or self.heading["loose"])

    @property
    def earned(self) -> float:
        """What its cells are worth."""
        return sum(map(worth, self.cells))


def worth(cell: Json) -> float:
    return Cell.parse(cell).points


def is_rubric(cell: Json) -> bool:
    """Whether it is a rubric in a cell of its own."""
    is_text = cell["cell_type"] != "code" and not prose.flags(cell).get("solution")
    return is_text and PUBLIC_TAG not in prose.tags(cell) and bool(_RUBRIC.match(cell["source"]))


def states_points(heading: re.Match[str]) -> bool:
    return bool(heading["points"] or heading["loose"])


def of(notebook: Json, earns: Callable[[Json], object] = worth) -> list[ScoredSection]:
    """Each ends at the next; or, once it is complete, at a heading that is not under its own."""
    found: list[ScoredSection] = []
    is_open = False
    statements = {id(cell) for cell in prose.markdown(notebook) if not is_rubric(cell)}
    for position, cell in enumerate(notebook["cells"]):
        for heading in HEADING.finditer(cell["source"]) if id(cell) in statements else ():
            if states_points(heading):
                found.append(ScoredSection(heading))
                is_open = True
            elif is_open and _level(heading) <= found[-1].level:
                is_open = not _is_complete(found[-1], notebook["cells"][position + 1 :], earns)
        if is_open:
            found[-1].cells.append(cell)
    return found


def _is_complete(section: ScoredSection, following: list[Json], earns: Callable[[Json], object]) -> bool:
    """Whether a cell ``earns`` its points; or it has its solution, and what follows is another's."""
    if any(map(earns, section.cells)):
        return True
    upcoming = next((cell for cell in following if cell["cell_type"] == "code"), None)
    return any(map(_has_solution, section.cells)) and (upcoming is None or _has_solution(upcoming))


def _has_solution(cell: Json) -> bool:
    return "BEGIN SOLUTION" in cell["source"]


def unearned(notebook: Json) -> list[ScoredSection]:
    """Those that promise points which neither their cells nor the sections under them give."""
    found, empty = of(notebook), []
    for position, section in enumerate(found):
        nested = 0.0
        for later in found[position + 1 :]:
            if later.level <= section.level:
                break
            nested += later.earned
        is_summed = nested and (section.level == 1 or abs(nested - section.stated) < 1e-6)
        if section.stated and not section.earned and not is_summed:
            empty.append(section)
    return empty


def _level(heading: re.Match[str]) -> int:
    return (heading["start"] or heading["other"]).count("#") or _BOLD_LEVEL
