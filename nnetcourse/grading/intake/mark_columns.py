"""One column of a table of marks: the scale that its title gives, and the grade that each cell is."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass

from nnetcourse.errors import CourseError
from nnetcourse.spanish import NUMBER, NotANumber, folded, number, parse_number

MARK_TITLES = {
    "grade": (
        *(
            "nota",
            "nota final",
            "nota numerica",
            "calificacion",
            "calificacion final",
            "calificacion numerica",
        ),
        *("qualificacio", "qualificacio final", "qualificacio numerica", "grade", "final grade"),
    ),
    "points": ("puntos", "puntuacion", "punts", "puntuacio", "points"),
}
#: How a title ends that gives its scale: «/10,00», «(sobre 20)», «(máx. 4)». Not «12/01», a date.
_OUT_OF = re.compile(
    r"[\s(\[]*(?:(?P<slash>(?<!\d)/)|\bsobre |\bout of |(?:\bde )?\b0 ?(?:-|a) ?"
    r"|\bm[aáà]x(?:im[oa]?|imum)?\b[.:= ]*|[(\[](?=[\d.,]+ ?p))\s*(?P<top>\d[\d.,]*)"
    r"(?: ?(?:puntos|punts|points|pto?s\.?))?[)\]]?$",
    re.IGNORECASE,
)
#: Not «Examen (40 %)», which is a weight.
_PERCENT = re.compile(r"([^\d\s]\s*%|\((porcentaje|percentatge|percentage))\)?$", re.IGNORECASE)
_ABSENT = re.compile(r"n ?p|no presenta(do|da|doa|t|tda|tada)|no (se|es) presenta|ausente|absent")
BLANK = ("", "-")
_LARGEST = 1e6


class OverTheScale(ValueError):
    """A mark above its maximum: either may be the wrong one."""


@dataclass(frozen=True)
class MarkColumn:
    """One that may hold the marks."""

    title: str
    #: By line.
    cells: dict[int, str]
    #: The scale that the user or the title gives, if any; and the one to use if nothing does.
    stated: float | None
    usual: float
    #: False if it only has words, as «Aprobado» in an acta.
    has_numbers: bool

    def mark(self, line: int, maximum: str) -> tuple[float | None, float]:
        """That line's grade, as `_grade` gives it, and its scale. ``maximum`` is the row's own, or empty."""
        text = self.cells[line]
        if text.endswith("%"):
            return _grade(text.removesuffix("%").strip(), 100), 100
        own = _maximum(maximum) if maximum else None
        if own and self.stated and own != self.stated:
            raise ValueError(
                f"su máximo es {number(own)}, pero «{self.title}» va sobre {number(self.stated)}"
            )
        scale = self.stated or own or self.usual
        return _grade(text, scale), scale


def agree(first: MarkColumn, other: MarkColumn, line: int, maximum: str) -> bool:
    """Whether two columns give one line the same grade."""
    if first.cells[line] in BLANK or other.cells[line] in BLANK:
        return False
    try:
        one, another = first.mark(line, maximum)[0], other.mark(line, maximum)[0]
    except OverTheScale:
        return False
    if one is None or another is None:
        return one is another
    return math.isclose(one, another)


def without_scale(title: str) -> str:
    """``calificacion`` for «Calificación/10,00»."""
    title = " ".join(title.split())
    bare = folded(_OUT_OF.sub("", title))
    return bare if bare in (*MARK_TITLES["grade"], *MARK_TITLES["points"]) else folded(title)


def title_scale(title: str) -> float | None:
    """The maximum that a column's title gives, if any."""
    if _PERCENT.search(title):
        return 100
    if not (found := _OUT_OF.search(title)):
        return None
    is_known = without_scale(title) != folded(title)
    if found["slash"] and found["top"].isdigit() and not is_known:  # as in «Examen enero/27»
        raise CourseError(
            f"No sé si «{title}» va sobre {found['top']}. Dilo con --column máximo={found['top']}, "
            "o con el número que sea."
        )
    return parse_scale(found["top"], f"«{title}»")


def parse_scale(text: str, source: str) -> float:
    """The maximum that ``source``, a title or an option, gives for a whole column."""
    if not is_number(text) or not 0 < _number(text) < _LARGEST:
        raise CourseError(f"En {source}, «{text}» no puede ser la nota máxima.")
    return _number(text)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text.lstrip("'").strip()))


def has_numbers(cells: dict[int, str]) -> bool:
    return any(is_number(cell.removesuffix("%")) for cell in cells.values())


def is_same_number(one: str, other: str) -> bool:
    """Zeros say nothing: whoever has a 0 has it in every part too."""
    with suppress(ValueError):
        return _number(one) == _number(other) != 0
    return False


def is_absent(text: str) -> bool:
    return bool(_ABSENT.fullmatch(folded(text)))


def _number(text: str) -> float:
    """A cell's number. A spreadsheet may put an apostrophe before it, to keep it as text."""
    text = text.lstrip("'")
    try:
        return parse_number(text)
    except NotANumber as cause:
        raise ValueError(f"«{text}» no es una nota ({cause}): escribe un número como 7,5, o NP") from None


def _maximum(text: str) -> float:
    value = _number(text)
    if not 0 <= value < _LARGEST:
        raise ValueError(f"«{text}» no puede ser la nota máxima")
    return value


def _grade(text: str, scale: float) -> float | None:
    """From 0 to 10, for a cell that is out of ``scale``; None if it says that the person was absent."""
    if is_absent(text):
        return None
    value = _number(text)
    if value < 0 or round(value, 9) > scale:
        kind = ValueError if value < 0 else OverTheScale
        raise kind(f"«{text}» no está entre 0 y {number(scale)}")
    return min(10, value if scale == 10 else 10 * value / scale)
