"""Values as a message shows them: short, and with no more decimals than it needs."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Given
from nnetcourse.exercises.protocol import scalars, with_pandas
from nnetcourse.exercises.protocol.frames import Frame
from nnetcourse.exercises.protocol.wire import Instance, Other
from nnetcourse.spanish import counted

_MAX_SHOWN = 60
#: Of a table. A longer one shows only its first few rows.
_MAX_ROWS, _FIRST_ROWS, _MAX_COLUMNS, _MAX_WIDTH = 8, 5, 6, 25


def row(label: str, value: Any, digits: int) -> str:
    """Indented, after a label such as ``x = ``."""
    text = shown(value, digits)[:1500]
    if label and _is_table(value):
        return f"    {label.rstrip()}\n" + "\n".join(f"        {line}" for line in text.split("\n"))
    return "    " + label + text.replace("\n", "\n    " + " " * len(label))


def _is_table(value: Any) -> bool:
    return isinstance(value, Frame) or with_pandas.is_table(value)


def shown(value: Any, digits: int) -> str:
    match value:
        case Given():
            return value.label
        case Other():
            return value.description
        case Instance(name):
            return f"un objeto de la clase `{name}`"
        case Frame():
            return table(value, digits)
        case np.ndarray() if value.size > _MAX_SHOWN or (value.ndim and not value.size):
            return f"un array de forma {value.shape}"
        case np.ndarray():
            return np.array2string(
                value,
                separator=", ",
                max_line_width=80,
                threshold=sys.maxsize,
                formatter={"float_kind": lambda number: _number(float(number), digits)},
            )
        case float():
            return _number(value, digits)
        case np.generic() if value.dtype.kind not in "mM":
            return shown(value.item(), digits)
        case dict():
            return _listed([f"{key!r}: {shown(item, digits)}" for key, item in value.items()], "{}")
        case list() | tuple():
            return _listed([shown(item, digits) for item in value], "[]" if isinstance(value, list) else "()")
        case set() | frozenset() if value:
            return _listed(sorted(shown(item, digits) for item in value), "{}")
    if with_pandas.is_table(value):
        return table(with_pandas.to_frame(value), digits)
    return repr(scalars.of(value) or value)


def _listed(parts: list[str], brackets: str) -> str:
    text = ", ".join(parts)
    if "\n" in text or (len(text) > 80 and len(parts) < 10):
        text = ",\n".join(parts).replace("\n", "\n ")
    return brackets[0] + text + brackets[1]


def _number(number: float, digits: int) -> str:
    tiny_or_huge = number != 0 and not 1e-3 <= abs(number) < 1e12
    return f"{number:.{digits}g}" if tiny_or_huge else repr(round(float(number), digits) + 0.0)


def table(frame: Frame, digits: int) -> str:
    """Its first rows and columns, with its size if that leaves any out."""
    rows = range(len(frame) if len(frame) <= _MAX_ROWS else _FIRST_ROWS)
    lines = grid([(frame, each, "") for each in rows], frame, digits)
    if len(rows) < len(frame) or not rows or len(frame.data) > _MAX_COLUMNS:
        size = counted(len(frame), "fila")
        lines.append(f"({size})" if frame.is_series else f"({size} y {counted(len(frame.data), 'columna')})")
    return "\n".join(lines)


def grid(rows: Sequence[tuple[Frame, int, str]], model: Frame, digits: int, wanted: int = 0) -> list[str]:
    """These rows, each of a table and with a remark, under the headings of the ``model``.

    If there are too many columns, the ``wanted`` one is among those shown.
    """
    columns = list(range(min(len(model.data), _MAX_COLUMNS)))
    if wanted >= _MAX_COLUMNS:
        columns[-1] = wanted
    depth = min(len(model.index.levels), _MAX_COLUMNS)
    names = [*model.index.names[:depth], *(model.columns.label(each) for each in columns)]
    if model.is_series and _is_missing(names[-1]):
        names[-1] = None
    cells = [["" if name is None else _cell(name, digits) for name in names]]
    for frame, position, _ in rows:
        labels = [_cell(level.cell(position), digits) for level in frame.index.levels[:depth]]
        values = [_cell(frame.data[each].cell(position), digits) for each in columns]
        cells.append([*labels, *[""] * (depth - len(labels)), *values])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    more = "  …" if len(columns) < len(model.data) else ""
    lines = []
    for texts, remark in zip(cells, ["", *(remark for _, _, remark in rows)], strict=True):
        labels = [text.ljust(width) for text, width in zip(texts[:depth], widths, strict=False)]
        values = [text.rjust(width) for text, width in zip(texts[depth:], widths[depth:], strict=True)]
        lines.append(f"{'  '.join(labels + values)}{more}   {remark}".rstrip())
    return lines if lines[0] else lines[1:]


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _cell(value: Any, digits: int) -> str:
    if _is_missing(value):
        return "NaN"
    text = value if isinstance(value, str) else shown(value, digits)
    text = "".join(each if each.isprintable() else " " for each in text[: _MAX_WIDTH + 1])
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 1] + "…"


def quoted(value: Any, digits: int = 10) -> str:
    """A label or a cell's value, for a sentence."""
    text = "NaN" if _is_missing(value) else " ".join(shown(value, digits).split("\n"))
    return f"`{text[:80]}`"
