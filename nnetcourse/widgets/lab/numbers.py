"""Which columns of text are numbers, and which sign is their decimal mark."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nnetcourse.spanish import NotANumber, parse_number
from nnetcourse.tables import Numeral, TableError

#: How people, R and spreadsheets write a missing value, or a formula's error such as #¡DIV/0!.
_GAP = re.compile(r"|n[/.]?[ad]\.?|s[/.]d\.?|nan|null|\?|#n/[ad]|#.+[!?]", re.IGNORECASE)
#: Missing among numbers; among words, a class like any other.
_NO_NUMBER = re.compile(r"none|-?inf|--?|[\u2013—]|\.\.?", re.IGNORECASE)
_UNIT = re.compile(r"[%€$£]|\b(?:EUR|USD)\b")
#: For each decimal mark, the sign that may group thousands, as a space may.
_GROUPING = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{sign} ]\d{{3}})+(?!\d)", re.ASCII)
    for mark, sign in _GROUPING.items()
}
_APOSTROPHE = re.compile(r"(?<=\d)['’´](?=\d)")
#: The signs that are decimal marks with a separator, where the numbers themselves leave it open.
_USUAL_MARKS = {";": ",", ",": ".", " ": ".,"}


def _bare(cell: str) -> str:
    """Without its unit. An accountant writes 0 € as a dash, and a debt in brackets. 7'5 is 7,5."""
    text, units = _UNIT.subn("", cell.replace("−", "-"))
    text = " ".join(_APOSTROPHE.sub(",", text).split())
    if units and text == "-":
        return "0"
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip()
    return text.replace("- ", "-", 1) if text.startswith("- ") else text


def _value(bare: str, mark: str) -> float | None:
    """The number, with or without grouped thousands, if ``mark`` is the decimal one; or else None."""
    if grouped := _GROUPED[mark].match(bare):
        bare = re.sub("[ .,]", "", grouped[0]) + bare[grouped.end() :]
    if _GROUPING[mark] in bare:
        return None
    try:
        return parse_number(bare)
    except NotANumber:
        return None


def _values(bares: Iterable[str], mark: str) -> dict[str, float] | None:
    """The number of each cell with this decimal mark, or None if some cell is not one."""
    found = {}
    for bare in bares:
        if (value := _value(bare, mark)) is None:
            return None
        found[bare] = value
    return found


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(_value(_bare(cell), mark) is not None for mark in _GROUPING)


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not (_GAP.fullmatch(cell) or _NO_NUMBER.fullmatch(cell))]


class _Column:
    """A column of text. ``readings`` has, for each of the ``marks`` that makes it numeric, its numbers."""

    def __init__(self, column: "pd.Series[Any]", marks: Iterable[str]) -> None:
        self.cells = [_text(cell) for cell in column.astype(object).where(column.notna(), "")]
        self.filled = _filled(self.cells)
        self.bare = {cell: _bare(cell) for cell in self.filled if not isinstance(cell, Numeral)}
        self.readings: dict[str, dict[str, float]] = {}
        if not self.filled and len({cell for cell in self.cells if not _GAP.fullmatch(cell)}) > 1:
            return  # classes such as «-» and «None»
        for mark in marks:
            if (values := _values(self.bare.values(), mark)) is not None:
                self.readings[mark] = values

    def words(self) -> NDArray[Any]:
        """The cells as text, with NaN for the gaps."""
        return np.array([np.nan if _GAP.fullmatch(cell) else str(cell) for cell in self.cells], dtype=object)

    def numbers(self, mark: str) -> NDArray[Any]:
        """The cells as numbers, with NaN for the gaps; as integers if they all are."""
        known = {cell: self.readings[mark][bare] for cell, bare in self.bare.items()}
        values = np.array([float(c) if isinstance(c, Numeral) else known.get(c, np.nan) for c in self.cells])
        values[np.isinf(values)] = np.nan
        whole = (values == values.round()) & (np.abs(values) < 2**53)
        return values.astype(np.int64) if whole.all() else values


def typed(frame: pd.DataFrame, separator: str, decimal: str | None = None) -> pd.DataFrame:
    """The frame with gaps as NaN, and as numbers each column of text that holds nothing else."""
    result = frame.replace([np.inf, -np.inf], np.nan)
    columns = {
        name: _Column(column, [decimal] if decimal else _GROUPING)
        for name, column in frame.items()
        if pd.api.types.is_object_dtype(column) or pd.api.types.is_string_dtype(column.dtype)
    }
    certain = {mark for column in columns.values() if len(column.readings) == 1 for mark in column.readings}
    for name, column in columns.items():
        if column.readings:
            _one_unit(str(name), column.filled)
            mark = _mark(str(name), list(column.bare.values()), list(column.readings), certain, separator)
            result[name] = column.numbers(mark)
        else:
            result[name] = column.words()
    return result


def _text(cell: object) -> str:
    if isinstance(cell, Numeral) or type(cell) in (int, float):
        return Numeral(cell)
    return str(cell).strip()


def _one_unit(name: str, cells: list[str]) -> None:
    """5 % beside 0.07, or euros beside dollars, are not on one scale."""
    units = {"".join(_UNIT.findall(cell)): cell for cell in cells if re.search("[1-9]", cell)}
    if len(units.keys() - ({""} if "%" not in units else set())) > 1:
        first, second, *_ = units.values()
        raise TableError(f"La columna «{name}» mezcla unidades: «{first}» y «{second}». Usa una sola.")


def _mark(name: str, cells: list[str], options: list[str], certain: set[str], separator: str) -> str:
    """A column's decimal mark. Alone, 1.234 may be a thousand and more, so the rest of the table decides."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if len(options) == 1 or not marked:
        return options[0]
    signs = {"," if "," in cell else "." for cell in marked}
    if len(certain) == 1:
        return next(iter(certain))
    if len(signs) == 1:
        sign = signs.pop()
        if sign in _USUAL_MARKS.get(separator, ""):
            return sign
        # Whatever writes 611 with no decimals writes 1.34, not 1.340; and 611 is no neighbour of 1.601.
        plain = [len(cell.lstrip("+-")) for cell in cells if sign not in cell]
        if plain and len(marked) > 2 and (set(plain) == {3} or any(cell.endswith("0") for cell in marked)):
            return "," if sign == "." else "."
    raise TableError(
        f"En la columna «{name}» no se sabe si «{marked[0]}» lleva decimales o separador de miles: guarda "
        'la tabla sin separador de miles, o di cuál es el signo decimal con read_table(ARCHIVO, decimal=",").'
    )


def stray_text(column: "pd.Series[str]") -> str | None:
    """The first cell that keeps a column of mostly figures from being numeric."""
    cells = _filled(list(column.dropna().astype(str)))
    if 2 * sum(bool(re.match(r"[-+]?[.,]?\d", _bare(cell))) for cell in cells) < len(cells):
        return None
    strays = ([cell for cell in cells if _value(_bare(cell), mark) is None] for mark in _GROUPING)
    fewest: list[str] = min(strays, key=len)
    return fewest[0] if fewest else None
