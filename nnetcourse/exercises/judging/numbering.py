"""Decides when the labels of a reference's rows only number them, and so do not count.

That is so after ``reset_index``, ``merge`` or ``groupby(as_index=False)``: another right answer has the same
rows under other numbers. It takes three things. The labels are integers with no name. They do not come
from an argument's. And some column says what each row is about: if none did, only its number would.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Given, Scenario
from nnetcourse.exercises.protocol import with_pandas
from nnetcourse.exercises.protocol.frames import Column, Frame

_MARK = "etiquetas del argumento"


def tables_in(value: Any) -> Iterator[Any]:
    """The Series and DataFrames among a case's arguments, at any depth."""
    if with_pandas.is_table(value):
        yield value
    elif isinstance(value, Given):
        yield from tables_in(value.args)
    elif isinstance(value, Scenario):
        yield from tables_in(value.values)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tables_in(item)


def numbered(
    results: Sequence[Frame], arguments: Callable[[], list[Any]], run: Callable[[list[Any]], list[Frame]]
) -> list[bool]:
    """Whether each of the ``results`` is only numbered.

    To see where their labels come from, it names those of new ``arguments``, and has the function ``run``
    again for its tables.
    """
    if not any(map(_has_bare_integers, results)):
        return [False] * len(results)
    args = arguments()
    given = list(tables_in(args))
    found = [
        _has_bare_integers(each) and _are_counts(each, given) and _has_key(each, given) for each in results
    ]
    unnamed = [table for table in given if table.index.names == [None]]
    if not any(found) or not unnamed:
        return found
    for table in unnamed:
        table.index = table.index.rename(_MARK)
    again = run(args)
    if len(again) != len(results):  # the name got in its way, and nothing is known
        return [False] * len(results)
    return [so_far and _MARK not in each.index.names for so_far, each in zip(found, again, strict=True)]


def _has_bare_integers(frame: Frame) -> bool:
    first = frame.index.levels[0]
    return frame.index.names == (None,) and first.is_numeric and first.values.dtype.kind == "i"


def _are_counts(frame: Frame, given: Sequence[Any]) -> bool:
    """Whether they could number its rows, or those of a table that it was filtered from. Years could not."""
    labels = frame.index.levels[0].values
    most = max(len(frame), sum(table.size for table in given))
    return bool(((labels >= 0) & (labels < most)).all())


def _has_key(frame: Frame, given: Sequence[Any]) -> bool:
    """Whether a column has text or dates beside other columns, or its name and values from an argument."""
    if len(frame.data) > 1 and not all(column.is_numeric for column in frame.data):
        return True
    sources = [named for table in given for named in _named_columns(with_pandas.to_frame(table))]
    return any(
        name == other_name and _comes_from(column, other)
        for name, column in _named_columns(frame)
        for other_name, other in sources
    )


def _named_columns(frame: Frame) -> list[tuple[str, Column]]:
    """With the levels of its index."""
    names = [*frame.index.names, *(frame.columns.label(each) for each in range(len(frame.data)))]
    pairs = zip(names, (*frame.index.levels, *frame.data), strict=True)
    return [(name, column) for name, column in pairs if isinstance(name, str)]


def _comes_from(column: Column, source: Column) -> bool:
    if column.is_numeric and source.is_numeric:
        values = column.values[column.values == column.values]  # without the missing ones
        return bool(np.isin(values, source.values).all())
    if column.is_text and source.is_text:
        return set(column.levels or ()) <= set(source.levels or ())
    return source.values.dtype.kind in "mM"  # its dates, or their years or months
