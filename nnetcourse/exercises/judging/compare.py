"""Compares a result with the expected one, ignoring what does not matter: list or array, int or float."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from nnetcourse.exercises.judging import matching, tabular
from nnetcourse.exercises.protocol import frames, scalars
from nnetcourse.exercises.protocol.frames import Frame
from nnetcourse.exercises.protocol.scalars import Scalar
from nnetcourse.exercises.protocol.wire import Instance, Other
from nnetcourse.spanish import counted

_NUMERIC = (bool, int, float, np.ndarray)
_SETS = (set, frozenset)


class Misshapen(Exception):
    """A result of the wrong type or shape. The message says what came and what was wanted."""


def loosely(value: Any) -> Any:
    """``value`` with its numbers and regular lists of numbers as float arrays, wherever they are."""
    if isinstance(value, tuple):
        return tuple(map(loosely, value))
    if isinstance(value, dict):
        return {key: loosely(item) for key, item in value.items()}
    array = _as_numbers(value)
    if array is not None:
        return array
    return list(map(loosely, value)) if isinstance(value, list) else value


def without_labels(got: Any, expected: Any) -> Any:
    """``got`` with the bare values of each of its tables, except where a table is expected."""
    if not any(True for _ in frames.inside(expected)):
        return frames.mapped(got, Frame.without_labels)
    if isinstance(got, dict) and isinstance(expected, dict):
        return {key: without_labels(item, expected.get(key)) for key, item in got.items()}
    if isinstance(got, list | tuple) and isinstance(expected, list | tuple) and len(got) == len(expected):
        return type(got)(map(without_labels, got, expected))
    return got


def conform(
    got: Any,
    expected: Any,
    *,
    free_lengths: bool = False,
    where: str = "",
    giver: str = "Tu función devuelve",
) -> Any:
    """``got`` in the containers of ``expected``, with numbers as floats. Raises ``Misshapen``."""

    def inner(part: Any, wanted: Any, place: str) -> Any:
        return conform(part, wanted, free_lengths=free_lengths, where=f"{where}[{place}]")

    if isinstance(expected, Frame):
        if isinstance(got, Frame) and got.is_series == expected.is_series:
            try:
                return tabular.conform(got, expected, free_rows=free_lengths)
            except tabular.Unlike as error:
                place = f"Falla el elemento `{where}` de tu resultado. " if where else ""
                raise Misshapen(f"{place}{error}") from None
    elif isinstance(expected, _SETS):
        if isinstance(got, _SETS):
            return got
    elif isinstance(expected, _NUMERIC):
        array, shape = _as_numbers(got), np.shape(expected)
        if array is not None and not shape and array.size == 1:
            return array.item()
        if array is not None and (array.shape == shape or (free_lengths and array.ndim == len(shape))):
            return array
    elif isinstance(expected, dict):
        if isinstance(got, dict) and expected.keys() == got.keys():
            return {key: inner(got[key], wanted, repr(key)) for key, wanted in expected.items()}
    elif isinstance(expected, list | tuple):
        if isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim):
            parts = [part.item() if isinstance(part, np.generic) else part for part in got]
            if len(parts) == len(expected):
                return type(expected)(inner(parts[i], wanted, str(i)) for i, wanted in enumerate(expected))
            if free_lengths and isinstance(expected, list) and expected:
                return [inner(part, expected[0], str(i)) for i, part in enumerate(parts)]
    elif type(got) is type(expected) and (not isinstance(got, Instance) or got == expected):
        return got
    subject = f"El elemento `{where}` de tu resultado es" if where else giver
    raise Misshapen(f"{subject} {describe(got)}, y se esperaba {describe(expected)}.")


def same(got: Any, expected: Any, rtol: float, atol: float, *, any_infinity: bool = False) -> bool:
    """Whether a conformed result is the expected one. With ``any_infinity``, NaN and ±∞ are all alike."""
    if isinstance(expected, Frame):
        return tabular.same(got, expected, rtol, atol)
    if isinstance(expected, _SETS) and len(got) == len(expected):
        if all(isinstance(item, int | float) for item in (*got, *expected)) and float in map(type, expected):
            return same(np.sort(list(got)), np.sort(list(expected)), rtol, atol)
        return got == expected
    if isinstance(expected, _NUMERIC):
        a, b = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
        is_whole = np.asarray(expected).dtype.kind in "biu"
        with np.errstate(all="ignore"):
            close = np.isfinite(b) & (np.abs(a - b) <= matching.tolerance(b, rtol, atol, is_whole=is_whole))
        if close.all():
            return True
        odd = ~np.isfinite(a) & ~np.isfinite(b) if any_infinity else (a == b) | (np.isnan(a) & np.isnan(b))
        return bool((close | odd).all())
    if isinstance(expected, dict):
        got, expected = list(got.values()), list(expected.values())
    if isinstance(expected, list | tuple):
        pairs = zip(got, expected, strict=True)
        return all(same(a, b, rtol, atol, any_infinity=any_infinity) for a, b in pairs)
    return bool(got == expected)


def has_keys_in_order(got: Any, expected: Any) -> bool:
    """Of a raw result that conforms."""
    if isinstance(expected, dict):
        return list(got) == list(expected) and all(map(has_keys_in_order, got.values(), expected.values()))
    return not isinstance(expected, list | tuple) or all(map(has_keys_in_order, got, expected))


def agrees(got: Any, other: Any, rtol: float, atol: float) -> bool:
    """Whether a raw result is ``other``, in shape and values."""
    try:
        return same(conform(got, other), other, rtol, atol, any_infinity=True)
    except Misshapen:
        return False


def flat(value: Any) -> Iterator[float]:
    """Every number inside ``value``."""
    if isinstance(value, _NUMERIC):
        if (numbers := np.ravel(value)).dtype.kind in "biuf":
            yield from numbers.astype(float).tolist()
    elif isinstance(value, Frame):
        yield from flat([column.values for column in value.data if column.is_numeric])
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from flat(item)


def describe(value: Any) -> str:
    """A value's type and shape, in Spanish."""
    match value:
        case None:
            return "`None`"
        case bool():
            return "un valor lógico (`True` o `False`)"
        case int() | float() | np.ndarray(ndim=0):
            return "un solo número"
        case np.ndarray():
            return f"un array de forma {value.shape}"
        case list() if (array := _as_numbers(value)) is not None:
            return f"una lista de forma {array.shape}"
        case list() | tuple():
            kind = "una lista" if isinstance(value, list) else "una tupla"
            return f"{kind} de {counted(len(value), 'elemento')}"
        case set() | frozenset():
            return f"un conjunto de {counted(len(value), 'elemento')}"
        case Frame(is_series=True):
            return f"una Series de {counted(len(value), 'fila')}"
        case Frame():
            return f"un DataFrame de {counted(len(value), 'fila')} y {counted(len(value.data), 'columna')}"
        case Scalar():
            return scalars.KINDS[value.kind]
        case Instance():
            return f"un objeto de la clase `{value.name}`"
        case dict() if not value:
            return "un diccionario vacío"
        case dict():
            return f"un diccionario con las claves {list(value)!r:.200}"
        case Other():
            return value.description
    return "un texto"


def _as_numbers(value: Any) -> np.ndarray | None:
    if isinstance(value, (*_NUMERIC, list, tuple)):
        with suppress(ValueError):  # rows of different lengths
            array = np.asarray(value)
            if array.dtype.kind in "biuf":
                return array.astype(float)
    return None
