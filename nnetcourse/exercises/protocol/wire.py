"""Values as strict JSON, to cross between the two halves.

None, Booleans, integers, finite floats, strings and lists travel as themselves, and everything else as an
object with one key. A result comes from the student's process: reading it runs no code and has limits.
"""

import base64
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Given, Scenario
from nnetcourse.exercises.protocol import scalars, with_pandas
from nnetcourse.exercises.protocol.frames import Column, Frame, Labels
from nnetcourse.exercises.protocol.scalars import Scalar

#: The most numbers, characters and containers in one result, and the most levels that it may nest.
MAX_ITEMS = 10_000
MAX_DEPTH = 8
#: Besides, the most cells in its tables, labels included; and characters in their distinct values.
MAX_CELLS = 250_000
MAX_CHARACTERS = 1_000_000
#: The cells that a column counts as, however short it is; and the most levels of a MultiIndex.
_COLUMN, _MAX_LEVELS = 20, 20
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8"}
_TIMES = [f"<{kind}8[{unit}]" for kind in "Mm" for unit in ("s", "ms", "us", "ns")]
_COLUMN_DTYPES = {*_DTYPES.values(), "|i1", "<i2", "<i4", *_TIMES}
_TOO_LARGE = "un resultado demasiado grande o con demasiados niveles"
_TOO_LONG = "un entero demasiado grande (el límite es 2**63 - 1, de 19 cifras)"

#: Makes a ``Given`` from the name of its factory and its arguments.
Build = Callable[[str, list[Any]], Any]
#: By the name of an exercise, the classes whose instances count as its own.
Classes = Mapping[str, tuple[type, ...]]


class Malformed(ValueError):
    """A value that is past the limits, or that ``encode`` cannot have written."""


class Uncomparable(TypeError):
    """A declaration's value that is not plain data. The message describes it in Spanish."""


@dataclass(frozen=True)
class Other:
    """A result that is not plain data, described in a few Spanish words."""

    description: str


@dataclass(frozen=True)
class Instance:
    """An object of an exercise's class. Nothing else is known of it."""

    name: str


class _Budget:
    def __init__(self, most: float) -> None:
        self._left = most

    def spend(self, items: int, depth: int = 0) -> None:
        self._left -= items
        if self._left < 0 or depth > MAX_DEPTH:
            raise Malformed("too large")


def encode(value: Any, *, strict: bool = False) -> Any:
    """Encode a case's arguments. A table past the limits raises ``Malformed``.

    What is not plain data is described; or, if it is ``strict``, raises ``Uncomparable``.
    """
    return _Writer(_Budget(math.inf), strict=strict, arguments=True).write(value, 0)


def encode_result(value: Any, classes: Classes | None = None, *, strict: bool = False) -> Any:
    """Encode whatever a function returned. A reference's is ``strict``, and raises as ``encode`` does."""
    try:
        return _Writer(_Budget(MAX_ITEMS), strict=strict, classes=classes).write(value, 0)
    except Malformed:
        if strict:
            raise
        return {"other": _TOO_LARGE}


def decode(data: Any, build: Build | None) -> Any:
    """Decode a case's arguments, with pandas's own tables and dates."""
    return _Reader(_Budget(math.inf), build, arguments=True).read(data, 0)


def decode_result(data: Any) -> Any:
    """Decode a result, whose tables are frames, or raise ``Malformed``."""
    try:
        return _Reader(_Budget(MAX_ITEMS)).read(data, 0)
    except (ValueError, TypeError, OverflowError) as error:
        raise Malformed(str(error)) from error


def length(data: Any) -> int:
    """About how many characters encoded data takes as JSON."""
    if isinstance(data, dict):
        return 12 * len(data) + sum(map(length, data.values()))
    if isinstance(data, list):
        if set(map(type, data)) == {str}:
            return sum(map(len, data)) + 4 * len(data)
        return 2 + sum(map(length, data))
    return len(data) + 4 if isinstance(data, str) else 20


def room_for(result: Any) -> int:
    """Characters of JSON that are enough for a decoded result, however its tables store their values."""
    if isinstance(result, Frame):
        columns = (*result.index.levels, *result.data)
        return 12 * result.size + sum(map(_room_for_levels, columns))
    if isinstance(result, list | tuple | dict):
        return sum(map(room_for, result.values() if isinstance(result, dict) else result))
    return 12 * result.size if isinstance(result, np.ndarray) else 25


def _room_for_levels(column: Column) -> int:
    if column.is_text:
        return 6 * sum(map(len, column.levels or ())) + 4 * len(column.levels or ())
    return 25 * len(column) if column.is_numeric else 150 * len(column)


def _extent(array: np.ndarray) -> int:
    """Its size, but an empty array counts its rows: it may claim any number of them."""
    return math.prod(max(1, length) for length in array.shape)


def _narrowed(values: np.ndarray) -> np.ndarray:
    """A column's values in one of the types that travel. Small integers take few bytes."""
    if values.dtype.kind in "mM":
        return values
    if values.dtype.kind in "iu" and len(values):
        largest = max(-int(values.min()), int(values.max()))
        for dtype in "|i1", "<i2", "<i4":
            if largest <= np.iinfo(dtype).max:
                return values.astype(dtype)
    return values.astype(_DTYPES[values.dtype.kind], copy=False)


def _bytes(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()


class _Writer:
    def __init__(
        self, items: _Budget, *, strict: bool, arguments: bool = False, classes: Classes | None = None
    ) -> None:
        self._items, self._strict, self._arguments, self._classes = items, strict, arguments, classes or {}
        self._cells, self._characters = _Budget(MAX_CELLS), _Budget(MAX_CHARACTERS)
        self._in_a_table = False

    def write(self, value: Any, depth: int) -> Any:
        self._items.spend(1, depth)
        for name, classes in self._classes.items():
            if isinstance(value, classes):
                return {"instance": name}
        if isinstance(value, np.generic) and value.dtype.kind not in "mM":
            value = float(value) if isinstance(value, np.floating) else value.item()

        match value:
            case None | bool():
                return value
            case int():
                return int(value) if abs(value) < 2**63 else self._other(_TOO_LONG)
            case float():
                return float(value) if math.isfinite(value) else {"float": str(float(value))}
            case str():
                self._items.spend(len(value))
                return str(value)
            case np.ndarray():
                return self._array(value, depth)
            case list() | range():
                return self._each(value, depth)
            case tuple():
                return {"tuple": self._each(value, depth)}
            case dict():
                return {"dict": [self._each(pair, depth) for pair in value.items()]}
            case set() | frozenset():
                kind = "set" if isinstance(value, set) else "frozenset"
                return {kind: sorted(self._each(value, depth), key=repr)}
            case Given(factory=factory, args=args) if self._arguments:
                return {"given": [f"{factory.__module__}:{factory.__qualname__}", self._each(args, depth)]}
            case Scenario(lines, values) if self._arguments:
                return {"scenario": [list(lines), list(values), self._each(values.values(), depth - 1)]}
            case Instance(name):
                return {"instance": name}
            case Other(description):
                return self._other(description)
        return self._of_a_library(value, depth)

    def _each(self, items: Iterable[Any], depth: int) -> list[Any]:
        return [self.write(item, depth + 1) for item in items]

    def _other(self, description: str) -> Any:
        if self._strict:
            raise Uncomparable(description)
        return {"other": description}

    def _array(self, array: np.ndarray, depth: int) -> Any:
        if self._strict and isinstance(array, np.ma.MaskedArray):
            raise Uncomparable("un objeto de tipo `MaskedArray`")
        if array.dtype.kind in _DTYPES:
            self._items.spend(_extent(array))
            content = np.asarray(array, _DTYPES[array.dtype.kind])
            return {"array": [content.dtype.str, list(content.shape), _bytes(content)]}
        if _extent(array) > MAX_ITEMS and not self._arguments:
            raise Malformed("too large")
        if array.dtype.kind in "mM":
            array = array.astype(f"{array.dtype.kind}8[us]")
        return self.write(array.tolist(), depth)

    def _of_a_library(self, value: Any, depth: int) -> Any:
        if isinstance(value, Frame) or with_pandas.is_table(value):
            return self._other("una tabla dentro de otra") if self._in_a_table else self._table(value, depth)
        if with_pandas.is_sequence(value) and not (self._strict and self._arguments):
            return self.write(np.asarray(value), depth)
        if scalars.is_missing(value):
            return {"float": "nan"}
        if scalar := scalars.of(value):
            return {"scalar": [scalar.kind, scalar.text, self._each(scalar.recipe, depth)]}
        kind = f"un objeto de tipo `{type(value).__name__[:40]}`"
        return self._other("una función" if callable(value) else kind)

    def _table(self, table: Any, depth: int) -> Any:
        if self._arguments:  # there the limits are for each table
            self._cells, self._characters = _Budget(MAX_CELLS), _Budget(MAX_CHARACTERS)
        if not isinstance(table, Frame):
            self._cells.spend(_cost(len(table), with_pandas.width(table)))  # before the work of reading it
            table = with_pandas.to_frame(table)
        index, columns = (self._labels(labels, depth) for labels in (table.index, table.columns))
        data = [self._column(column, depth) for column in table.data]
        return {"table": [index, columns, data, table.is_series, table.numbered, table.ordered]}

    def _labels(self, labels: Labels, depth: int) -> Any:
        _Budget(_MAX_LEVELS).spend(len(labels.levels))
        levels = [self._column(level, depth) for level in labels.levels]
        return [levels, self._each(labels.names, depth), labels.frequency]

    def _column(self, column: Column, depth: int) -> Any:
        levels = column.levels
        if levels and column.is_text:
            self._characters.spend(len(levels) + sum(map(len, levels)))
        elif levels:
            writer = _Writer(self._characters, strict=self._strict)
            writer._in_a_table = True
            levels = writer._each(levels, depth)
        values = _narrowed(column.values)
        return [column.dtype, values.dtype.str, _bytes(values), levels, column.zone]


def _cost(rows: int, columns: int) -> int:
    """In cells. A table of many columns and few rows is slow to handle, and costs more than it holds."""
    return max(rows, _COLUMN) * columns


class _Reader:
    def __init__(self, items: _Budget, build: Build | None = None, *, arguments: bool = False) -> None:
        self._items, self._build, self._arguments = items, build, arguments
        self._cells = _Budget(math.inf if arguments else MAX_CELLS)
        self._characters = _Budget(math.inf if arguments else MAX_CHARACTERS)
        self._in_a_table = False

    def read(self, data: Any, depth: int) -> Any:
        self._items.spend(1, depth)
        match data:
            case None | bool() | float():
                return data
            case int() if abs(data) < 2**63:
                return data
            case str():
                self._items.spend(len(data))
                return data
            case list():
                return self._each(data, depth)
            case {"array": [str(dtype), list(shape), str(content)]} if dtype in _DTYPES.values():
                array = np.frombuffer(base64.b64decode(content), dtype).reshape(shape)
                self._items.spend(_extent(array))
                return array.copy()
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"tuple": list(items)}:
                return tuple(self._each(items, depth))
            case {"dict": list(pairs)} if all(isinstance(pair, list) for pair in pairs):
                return dict(self._each(pair, depth) for pair in pairs)
            case {"set": list(items)}:
                return set(self._each(items, depth))
            case {"frozenset": list(items)}:
                return frozenset(self._each(items, depth))
            case {"scalar": [str(kind), str(text), list(recipe)]} if kind in scalars.KINDS:
                return self._made(Scalar(kind, _printable(text), tuple(self._each(recipe, depth))))
            case {
                "table": [
                    index,
                    columns,
                    list(body),
                    bool(series),
                    bool(numbered),
                    (bool() | "rows") as ordered,
                ]
            }:
                return self._made(Frame(*self._table(index, columns, body, series, depth), numbered, ordered))
            case {"instance": str(name)}:
                return Instance(_printable(name))
            case {"other": str(description)}:
                return Other(description[:80])
            case {"given": [str(factory), list(args)]} if self._build:
                return self._build(factory, self._each(args, depth))
            case {"scenario": [list(lines), list(names), list(values)]} if self._build:
                return Scenario(tuple(lines), dict(zip(names, self._each(values, depth - 1), strict=True)))
        raise Malformed("unknown value")

    def _each(self, items: list[Any], depth: int) -> list[Any]:
        return [self.read(item, depth + 1) for item in items]

    def _made(self, value: Frame | Scalar) -> Any:
        return with_pandas.native(value) if self._arguments else value

    def _table(
        self, rows: Any, headings: Any, body: list[Any], is_series: bool, depth: int
    ) -> tuple[Labels, Labels, tuple[Column, ...], bool]:
        if self._in_a_table:
            raise Malformed("a table inside a table")
        _Budget(MAX_CELLS).spend(_cost(0, len(body)))  # before the work of reading them
        index, columns = self._labels(rows, depth), self._labels(headings, depth)
        data = tuple(self._column(column, depth) for column in body)
        if len(columns) != len(data) or (is_series and len(data) != 1):
            raise Malformed("the columns and their labels differ")
        if any(len(column) != len(index) for column in data):
            raise Malformed("the columns' lengths differ")
        self._cells.spend(_cost(len(index), len(index.levels) + len(data)))
        return index, columns, data, is_series

    def _labels(self, data: Any, depth: int) -> Labels:
        match data:
            case [list(levels), list(names), str(frequency)] if 0 < len(levels) == len(names) <= _MAX_LEVELS:
                columns = tuple(self._column(level, depth) for level in levels)
                if len(set(map(len, columns))) == 1:
                    return Labels(columns, tuple(self._each(names, depth)), frequency[:20])
        raise Malformed("unknown labels")

    def _column(self, data: Any, depth: int) -> Column:
        match data:
            case [str(kind), str(dtype), str(content), None | list() as levels, str(zone)]:
                if dtype not in _COLUMN_DTYPES:
                    raise Malformed("unknown type")
                values = np.frombuffer(base64.b64decode(content), dtype)
                _Budget(MAX_CELLS).spend(len(values))
                if values.dtype.kind == "i":
                    values = values.astype(np.int64)
                if levels is not None:
                    levels = self._levels(levels, values, depth)
                return Column(kind[:40], values, levels, zone[:60])
        raise Malformed("unknown column")

    def _levels(self, levels: list[Any], positions: np.ndarray, depth: int) -> list[Any]:
        if positions.dtype.kind != "i" or ((positions < -1) | (positions >= len(levels))).any():
            raise Malformed("a value that is not among the levels")
        if set(map(type, levels)) <= {str}:
            self._characters.spend(len(levels) + sum(map(len, levels)))
            return levels
        reader = _Reader(self._characters)
        reader._in_a_table = True
        return reader._each(levels, depth)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text[:80]))
