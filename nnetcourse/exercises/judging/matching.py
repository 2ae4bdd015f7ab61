"""Pairs the rows of two tables, whatever their order. Rows are paired only if every field agrees."""

import math
from collections import deque
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.protocol.frames import Column

#: How far a result may be from a whole number; and, relative to a huge one, what floating point loses.
_MOST_FOR_INTEGERS, _ROUNDING = 1e-3, 1e-15
_MICROSECOND = 1e-6


@dataclass(frozen=True, eq=False)
class Field:
    """One column of both tables: first the expected rows, and then the obtained ones."""

    expected_rows: int
    #: Equal for equal values, leaving aside the numbers; None if all are numbers.
    codes: np.ndarray | None
    #: The numbers, with ``nan`` in place of other values; and how far from each expected one will do.
    numbers: np.ndarray | None = None
    margins: np.ndarray | None = None

    def agrees(self, expected: Any, got: Any) -> Any:
        """Whether these rows of each table have the same value. Either is a position, or an array of them."""
        got, agrees = got + self.expected_rows, np.True_
        if self.codes is not None:
            agrees = self.codes[expected] == self.codes[got]
        if self.numbers is None or self.margins is None:
            return agrees
        wanted, found = self.numbers[expected], self.numbers[got]
        with np.errstate(all="ignore"):
            close = np.abs(found - wanted) <= self.margins[expected]
        return agrees & (close | (found == wanted) | (np.isnan(found) & np.isnan(wanted)))

    def groups(self) -> list[np.ndarray]:
        """Keys for every row. Rows that agree share them all, and so do those that a chain of such joins."""
        keys = [] if self.codes is None else [self.codes]
        if self.numbers is not None and self.margins is not None:
            values, positions = np.unique(self.numbers, return_inverse=True)
            with np.errstate(all="ignore"):
                joined = np.diff(values) <= self.margins.max(initial=0)
            keys.append(np.concatenate([[0], np.cumsum(~joined)])[positions])
        return keys


def field(expected: Column, got: Column, rtol: float, atol: float) -> Field:
    """How a value is stored does not matter: 1 is 1.0, and a category is its text."""
    rows, kinds = len(expected), {each.values.dtype.kind for each in (expected, got)}
    is_whole = expected.levels is None and (expected.values.dtype.kind in "bi" or "Int" in expected.dtype)
    codes = None
    if expected.levels is not None or got.levels is not None or not _are_alike(expected, got, kinds):
        book: dict[Any, int] = {}
        parts = [_split(column, book) for column in (expected, got)]
        codes, numbers = (np.concatenate(both) for both in zip(*parts, strict=True))
        if np.isnan(numbers).all():
            return Field(rows, codes)
    elif kinds == {"M"}:
        return Field(
            rows, np.concatenate([each.values.astype("M8[us]") for each in (expected, got)]).view("i8")
        )
    elif kinds == {"m"}:
        numbers = np.concatenate([each.values / np.timedelta64(1, "s") for each in (expected, got)])
        atol = max(atol, _MICROSECOND)
    elif kinds <= {"b", "i"} and atol < 1:
        return Field(rows, np.concatenate([expected.values, got.values], dtype=np.int64))
    else:
        numbers = np.concatenate([expected.values, got.values], dtype=float)
    finite = np.nan_to_num(numbers[:rows], nan=0, posinf=0, neginf=0)
    return Field(rows, codes, numbers, tolerance(finite, rtol, atol, is_whole=is_whole))


def tolerance(expected: np.ndarray, rtol: float, atol: float, *, is_whole: bool) -> np.ndarray:
    """How far a result may be from each of these numbers.

    Whole numbers count things or name them. However large they are, the next one is another, unless the
    exercise has widened ``rtol``.
    """
    size = np.abs(expected)
    if is_whole and rtol <= Exercise.rtol:
        return atol + np.minimum(rtol * size, np.maximum(_MOST_FOR_INTEGERS, _ROUNDING * size))
    return atol + rtol * size


def _are_alike(expected: Column, got: Column, kinds: Set[str]) -> bool:
    """Whether both have numbers, or durations, or dates that are all with a time zone or all without."""
    return kinds <= set("biuf") or (len(kinds) == 1 and bool(expected.zone) == bool(got.zone))


def _split(column: Column, book: dict[Any, int]) -> tuple[np.ndarray, np.ndarray]:
    """Its codes and its numbers. The ``book`` has each value's code so far; 0 is for numbers and gaps."""
    if column.is_numeric:
        return np.zeros(len(column), np.int64), column.values.astype(float)
    if column.levels is None:
        _, first, positions = np.unique(column.values, return_index=True, return_inverse=True)
        levels = column.take(first).cells()
    else:
        positions, levels = column.values, column.levels
    if column.is_text:
        codes = [book.setdefault(text, len(book) + 1) for text in levels]
        return np.array([*codes, 0])[positions], np.full(len(column), np.nan)
    codes, numbers = [], []
    for value in [*levels, None]:  # position -1 is a missing value
        is_number = value is None or isinstance(value, int | float)
        codes.append(0 if is_number else book.setdefault(_frozen(value), len(book) + 1))
        numbers.append(value if is_number else None)
    return np.array(codes)[positions], np.array(numbers, float)[positions]


def _frozen(value: Any) -> Any:
    """A cell that holds a list or the like, as something to look up."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if isinstance(value, set | frozenset | dict):
        return frozenset(map(_frozen, value.items() if isinstance(value, dict) else value))
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:.12g}")
    return value


def agree(fields: Sequence[Field], expected: Any, got: Any) -> np.ndarray:
    """Whether these rows of each table agree in every field."""
    result = np.ones(np.broadcast(expected, got).shape, bool)
    for each in fields:
        result &= each.agrees(expected, got)
    return result


def in_order(fields: Sequence[Field], rows: int) -> np.ndarray:
    """For each of the first ``rows``, whether it agrees with the one in its own position."""
    positions = np.arange(rows)
    return agree(fields, positions, positions)


def partners(fields: Sequence[Field], expected_rows: int, got_rows: int) -> np.ndarray:
    """For each expected row, the obtained row that goes with it, or -1.

    None is left at -1 if they can all be paired. Otherwise the first that is, truly has no partner.
    """
    if expected_rows == got_rows and in_order(fields, got_rows).all():
        return np.arange(got_rows)
    groups = _groups(fields, expected_rows, got_rows)
    own, other = groups[:expected_rows], groups[expected_rows:]
    found = _by_rank(fields, own, other)
    paired = np.flatnonzero(found >= 0)
    found[paired[~agree(fields, paired, found[paired])]] = -1
    owners = np.full(got_rows, -1)
    owners[found[found >= 0]] = np.flatnonzero(found >= 0)
    for row in np.flatnonzero(found < 0).tolist():
        if not _make_room(fields, row, np.flatnonzero(other == own[row]), found, owners):
            break
    return found


def _groups(fields: Sequence[Field], expected_rows: int, got_rows: int) -> np.ndarray:
    """A number for each row of both tables, which those that agree share. It uses as few fields as it can."""
    groups = np.zeros(expected_rows + got_rows, np.int64)
    for each in fields:
        for key in each.groups():
            values, positions = np.unique(key, return_inverse=True)
            groups = (
                np.unique(groups * len(values) + positions, return_inverse=True)[1]
                if groups.any()
                else positions
            )
        if np.bincount(groups[:expected_rows]).max(initial=0) <= 1:
            break
    return groups


def _by_rank(fields: Sequence[Field], own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Pair the first of each group in one table with the first in the other, and so on."""
    counts = [np.bincount(side, minlength=len(own) + len(other)) for side in (own, other)]
    numbers = [each.numbers for each in reversed(fields) if each.numbers is not None]
    if counts[0].max(initial=0) <= 1:
        numbers = []
    ours = np.lexsort([*(each[: len(own)] for each in numbers), own])
    theirs = np.lexsort([*(each[len(own) :] for each in numbers), other])
    starts = [np.cumsum(count) - count for count in counts]
    group = own[ours]
    rank = np.arange(len(own)) - starts[0][group]
    has_one = rank < counts[1][group]
    found = np.full(len(own), -1)
    found[ours[has_one]] = theirs[(starts[1][group] + rank)[has_one]]
    return found


def _make_room(
    fields: Sequence[Field], row: int, candidates: np.ndarray, found: np.ndarray, owners: np.ndarray
) -> bool:
    """Give an expected row a partner, moving others to another of theirs if need be: an augmenting path."""
    if (owners[candidates] >= 0).all():
        return False
    reached_from: dict[int, int] = {}
    pending = deque([row])
    while pending and len(candidates):
        current = pending.popleft()
        fits = agree(fields, current, candidates)
        reached, candidates = candidates[fits], candidates[~fits]
        reached_from.update(dict.fromkeys(reached.tolist(), current))
        if len(free := reached[owners[reached] < 0]):
            partner = int(free[0])
            while partner >= 0:
                owner = reached_from[partner]
                owners[partner], found[owner], partner = owner, partner, int(found[owner])
            return True
        pending.extend(owners[reached].tolist())
    return False
