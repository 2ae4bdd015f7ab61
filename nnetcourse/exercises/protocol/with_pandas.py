"""Turns pandas's tables into frames, and back. It imports pandas only to make one."""

import re
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from nnetcourse.exercises.protocol import scalars
from nnetcourse.exercises.protocol.frames import Column, Frame, Labels

_PLAIN = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)")
#: These have a missing value, and travel as floats.
_NULLABLE = re.compile(r"boolean|U?Int(8|16|32|64)|Float(32|64)")
_PERIOD = re.compile(r"period\[[\w-]+\]")
_ZONE = re.compile(r"UTC([+-]\d\d:\d\d)?|[A-Z]\w*(/[A-Z][\w+-]*){0,2}")


def is_table(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def is_sequence(value: Any) -> bool:
    """Whether it is one of pandas's sequences with no labels, such as an Index or a Categorical."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray)


def width(table: Any) -> int:
    """Its columns, and the levels of its rows' labels."""
    return (1 if table.ndim == 1 else table.shape[1]) + table.index.nlevels


def to_frame(table: Any) -> Frame:
    """Its levels and names are left as they are, and may not be plain data."""
    index = _labels(table.index)
    if table.ndim == 1:
        name = Column("object", np.zeros(1, int), [table.name])
        return Frame(index, Labels((name,), (None,)), (_column(table),), is_series=True)
    data = tuple(_column(column) for _, column in table.items())
    return Frame(index, _labels(table.columns), data, is_series=False)


def _labels(index: Any) -> Labels:
    levels = tuple(_column(index.get_level_values(level)) for level in range(index.nlevels))
    frequency = index.freqstr if index.dtype.kind in "mM" else None
    return Labels(levels, tuple(index.names), frequency or "")


def _column(values: Any) -> Column:
    """From a Series or an Index."""
    pandas, dtype = sys.modules["pandas"], values.dtype
    if isinstance(values, pandas.RangeIndex):
        return Column("range", np.arange(values.start, values.stop, values.step))
    if isinstance(dtype, np.dtype) and dtype.kind in "biufmM":
        return Column(dtype.name, values.to_numpy())
    if isinstance(dtype, pandas.DatetimeTZDtype):
        utc = values.array.tz_convert(None).to_numpy()
        return Column(utc.dtype.name, utc, zone=str(dtype.tz))
    if isinstance(dtype, pandas.CategoricalDtype):
        kind = "ordered category" if dtype.ordered else "category"
        return Column(kind, values.array.codes, dtype.categories.tolist())
    if _NULLABLE.fullmatch(dtype.name):
        return Column(dtype.name, values.to_numpy(dtype=float, na_value=np.nan))
    kind = "text" if dtype.name == "str" else dtype.name
    objects = np.asarray(values.array, dtype=object)
    try:
        positions, levels = pandas.factorize(objects)
    except TypeError:  # it holds lists
        positions, levels = np.arange(len(objects)), objects
    return Column(kind, positions, levels.tolist())


def to_table(frame: Frame) -> Any:
    """A new Series or DataFrame. Text gets the type that this version of pandas gives it."""
    import pandas as pd

    index = _index(frame.index)
    columns = [_array(column) for column in frame.data]
    if frame.is_series:
        return pd.Series(columns[0], index, columns[0].dtype, native(frame.columns.label(0)))
    # A bare array of objects would have its type guessed again.
    typed = (pd.Series(each, index, object) if each.dtype == object else each for each in columns)
    table = pd.DataFrame(dict(enumerate(typed)), index)
    table.columns = _index(frame.columns)
    return table


def native(value: Any) -> Any:
    """A result with its frames and scalars as the objects that they stand for, wherever they are."""
    if isinstance(value, Frame):
        return to_table(value)
    if isinstance(value, scalars.Scalar):
        return scalars.native(value)
    if isinstance(value, dict):
        return {native(key): native(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(map(native, value))
    return value


def _index(labels: Labels) -> Any:
    import pandas as pd

    names, first = [native(name) for name in labels.names], labels.levels[0]
    if len(names) > 1:
        return pd.MultiIndex.from_arrays([_array(level) for level in labels.levels], names=names)
    if first.dtype == "range" and (steps := _as_range(first.values)) is not None:
        return pd.RangeIndex(steps, name=names[0])
    array = _array(first)
    index: Any = pd.Index(array, dtype=array.dtype, name=names[0], tupleize_cols=False)
    if labels.frequency:
        with suppress(ValueError):  # another version's name for it
            index.freq = labels.frequency
    return index


def _as_range(values: np.ndarray) -> range | None:
    if len(values) < 2:
        return range(values[0], values[0] + 1) if len(values) else range(0)
    step = int(values[1] - values[0])
    if step == 0 or (np.diff(values) != step).any():
        return None
    return range(int(values[0]), int(values[-1]) + step, step)


def _array(column: Column) -> Any:
    """Only types that are named here reach pandas, since a student's process may have named them."""
    import pandas as pd

    values, dtype = column.values, column.dtype
    if column.levels is not None:
        return _from_levels(column, column.levels)
    if column.zone:
        zone = column.zone if _ZONE.fullmatch(column.zone) else "UTC"
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(zone).array
    if _NULLABLE.fullmatch(dtype):
        return pd.Series(values, dtype=dtype, copy=True).array
    return values.astype(dtype) if _PLAIN.fullmatch(dtype) else values.copy()


def _from_levels(column: Column, levels: list[Any]) -> Any:
    import pandas as pd

    if not column.is_text:
        levels = native(levels)
    if column.dtype.endswith("category"):
        categories = pd.Index(levels, tupleize_cols=False)
        return pd.Categorical.from_codes(column.values, categories, column.dtype != "category")
    objects = np.fromiter([*levels, np.nan], object)
    if column.dtype == "string":
        return pd.array(objects, dtype="string").take(column.values)
    if column.dtype == "object" or (column.dtype == "text" and _named_type("text") is object):
        return objects[column.values]
    typed = pd.Series(objects, dtype=_named_type(column.dtype)).infer_objects()
    return objects[column.values] if typed.dtype == object else typed.array.take(column.values)


def _named_type(dtype: str) -> Any:
    """That of text or periods, which an empty column would not show. Text has one since pandas 3."""
    if dtype == "text":
        text = sys.modules["pandas"].api.types.pandas_dtype("str")
        return object if isinstance(text, np.dtype) else text
    return dtype if _PERIOD.fullmatch(dtype) else None
