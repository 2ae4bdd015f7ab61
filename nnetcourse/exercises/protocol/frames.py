"""A Series or a DataFrame as plain data, which needs no pandas and means the same in all its versions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from nnetcourse.exercises.protocol import scalars


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values, or one level of a table's labels."""

    #: What to make of it in pandas, such as ``float64``, ``text`` or ``category``.
    dtype: str
    #: Numbers, dates or durations. If there are ``levels``, positions in them, and -1 for a missing value.
    values: np.ndarray
    levels: list[Any] | None = None
    #: The time zone of its dates, which ``values`` has in UTC.
    zone: str = ""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_numeric(self) -> bool:
        return self.levels is None and self.values.dtype.kind in "biuf"

    @cached_property
    def is_text(self) -> bool:
        return self.levels is not None and set(map(type, self.levels)) <= {str}

    def take(self, rows: Any) -> "Column":
        return replace(self, values=self.values[rows])

    def cell(self, row: int) -> Any:
        """One value, as plain data. A missing one is ``nan``."""
        value = self.values[row]
        if self.levels is not None:
            return self.levels[value] if value >= 0 else math.nan
        if self.is_numeric:
            return value.item()
        scalar = scalars.of(value)
        if scalar is None:
            return math.nan
        if self.zone:
            return scalars.Scalar("date", f"{value.astype('M8[us]').item()}+00:00")
        return scalar

    def cells(self) -> list[Any]:
        if self.is_numeric:
            return self.values.tolist()
        return [self.cell(row) for row in range(len(self))]


@dataclass(frozen=True, eq=False)
class Labels:
    """Those of the rows, or of the columns. A MultiIndex has several levels."""

    levels: tuple[Column, ...]
    names: tuple[Any, ...]
    #: Of dates at regular steps.
    frequency: str = ""

    def __len__(self) -> int:
        return len(self.levels[0])

    def take(self, positions: Any) -> "Labels":
        return Labels(tuple(level.take(positions) for level in self.levels), self.names)

    def label(self, position: int) -> Any:
        parts = tuple(level.cell(position) for level in self.levels)
        return parts if len(parts) > 1 else parts[0]


@dataclass(frozen=True, eq=False)
class Frame:
    """A table. A Series has one column, whose label is its name."""

    index: Labels
    columns: Labels
    data: tuple[Column, ...]
    is_series: bool
    #: How to compare another with it: whether its rows' labels only number them, and whether order counts.
    numbered: bool = False
    ordered: bool | Literal["rows"] = False

    def __len__(self) -> int:
        return len(self.index)

    @property
    def size(self) -> int:
        """Its cells, with its rows' labels."""
        return len(self) * (len(self.data) + len(self.index.levels))

    def rows(self, positions: Any) -> "Frame":
        data = tuple(column.take(positions) for column in self.data)
        return replace(self, index=self.index.take(positions), data=data)

    def with_columns(self, positions: Any) -> "Frame":
        data = tuple(self.data[position] for position in positions)
        return replace(self, columns=self.columns.take(positions), data=data)

    def without_labels(self) -> Any:
        """An array if it has only numbers; otherwise, lists."""
        if not self.data:
            return np.empty((len(self), 0))
        if all(column.is_numeric for column in self.data):
            array = np.column_stack([column.values for column in self.data])
            return array[:, 0] if self.is_series else array
        columns = [column.cells() for column in self.data]
        return columns[0] if self.is_series else [list(row) for row in zip(*columns, strict=True)]


def inside(value: Any) -> Iterator[Frame]:
    """The tables of a result, at any depth."""
    if isinstance(value, Frame):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from inside(item)


def mapped(value: Any, change: Callable[[Frame], Any]) -> Any:
    """A result with each of its tables changed, in the order of ``inside``."""
    if isinstance(value, Frame):
        return change(value)
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mapped(item, change) for item in value)
    return value
