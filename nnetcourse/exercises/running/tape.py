"""What stands for a function whose code must stay with the instructor: the calls that it was seen to make."""

import copy
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np

from nnetcourse.exercises.declaration import Case, Function
from nnetcourse.exercises.protocol import scalars, with_pandas
from nnetcourse.exercises.protocol.frames import Frame

#: The numbers that a tape keeps of the calls that the checker makes, and of those that other tapes make.
_ROOM = 200_000, 60_000
#: What a call takes besides its numbers.
_OVERHEAD = 10
#: A result's tables are kept if they have no more cells than this, and each cell counts as so many numbers.
_MAX_CELLS, _CELL = 5_000, 10


class Withheld(Exception):
    """Only code that is not here could tell."""

    #: How many times it has happened: an answer may catch the exception.
    count: ClassVar[int] = 0


class Tape:
    """Gives the recorded result of a call, or raises ``Withheld``. A function in a result is another tape."""

    def __init__(self, parameters: Sequence[str] = ()) -> None:
        self.parameters = tuple(parameters)
        #: By the arguments' form, the numbers in them, a row a call; and the calls' results.
        self.calls: dict[str, tuple[np.ndarray, list[Any]]] = {}

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        with suppress(LookupError, TypeError):
            form, numbers = self.described(args, keywords)
            result = self.calls[form][1][self.rows_like(form, numbers)[0]]
            if result is not Withheld:
                return result if isinstance(result, Tape) else copy.deepcopy(result)
        Withheld.count += 1
        raise Withheld

    def described(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[str, np.ndarray]:
        named = dict(zip(self.parameters, args, strict=False)) | keywords
        return _described([dict(sorted(named.items())), args[len(self.parameters) :]])

    def rows_like(self, form: str, numbers: np.ndarray) -> np.ndarray:
        """Alike but for rounding: the smallest step of a numerical derivative is another call."""
        if form not in self.calls:
            return np.empty(0, int)
        return np.flatnonzero(np.isclose(self.calls[form][0], numbers, 1e-12, 1e-14, True).all(axis=1))


class _Absent(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Tape()()


def withheld_class(name: str) -> type:
    """What stands for a secret class. Nothing of it is recorded, so any use raises ``Withheld``."""
    return _Absent(name, (), {"__new__": staticmethod(Tape())})


class Recorder:
    """Calls a function, and writes on its ``tape`` the calls that can be given back faithfully."""

    _depth = 0

    def __init__(self, function: Function, tape: Tape, room: list[int] | None = None) -> None:
        self._function, self._tape = function, tape
        #: A function that another has made shares its room, and may keep a state, as a random stream does.
        self._room, self._is_made, self._has_state = room or list(_ROOM), room is not None, False

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        before, level = None, min(Recorder._depth, 1)
        if self._room[level] > 0 and not self._has_state:
            with suppress(TypeError):
                before = self._tape.described(args, keywords)
        Recorder._depth += 1
        try:
            result = self._function(*args, **keywords)
            if before and self._is_made and not _alike(result, self._function(*args, **keywords)):
                self._has_state, self._tape.calls, before = True, {}, None
        finally:
            Recorder._depth -= 1
        if before and _alike(before, self._tape.described(args, keywords)):
            with suppress(TypeError):
                return self._kept(*before, result, level)
        return result

    def _kept(self, form: str, numbers: np.ndarray, result: Any, level: int) -> Any:
        if (cells := _cells(result)) > _MAX_CELLS:
            return result
        size = 0 if callable(result) else _described(result)[1].size + _CELL * cells
        kept = Tape() if callable(result) else copy.deepcopy(result)
        rows, results = self._tape.calls.get(form, (np.empty((0, numbers.size)), []))
        if not (same := self._tape.rows_like(form, numbers)).size:
            self._tape.calls[form] = np.vstack([rows, numbers]), [*results, kept]
            self._room[level] -= numbers.size + size + _OVERHEAD
        elif isinstance(kept, Tape) and isinstance(results[same[0]], Tape):
            kept = results[same[0]]
        elif not _alike(results[same[0]], kept):
            results[same[0]] = Withheld
        return Recorder(result, kept, self._room) if callable(result) else result


def _alike(one: Any, other: Any) -> bool:
    with suppress(TypeError):
        (form, numbers), (other_form, others) = _described(one), _described(other)
        return form == other_form and np.allclose(numbers, others, 1e-9, 1e-12, True)
    return False


def _cells(value: Any) -> int:
    """In all of its tables."""
    if isinstance(value, list | tuple | dict):
        return sum(map(_cells, value.values() if isinstance(value, dict) else value))
    return len(value) * with_pandas.width(value) if with_pandas.is_table(value) else 0


def _digest(frame: Frame) -> str:
    """The same for the same labels and values, in any version of pandas, but for their last bits."""
    digest = hashlib.sha256(repr([frame.is_series, frame.index.names, frame.columns.names]).encode())
    for column in (*frame.index.levels, *frame.columns.levels, *frame.data):
        values = column.values
        if values.dtype.kind in "mM":
            values = values.astype(f"{values.dtype.kind}8[us]").view(np.int64)
        elif values.dtype.kind == "f":
            mantissas, exponents = np.frexp(values.astype(float))
            values = np.ldexp(mantissas.round(12), exponents)
            values = np.where(np.isnan(values), np.nan, values + 0.0)
        else:
            values = values.astype(np.int64)
        digest.update(repr([len(values), column.levels, column.zone]).encode() + values.tobytes())
    return digest.hexdigest()


def _described(whole: Any) -> tuple[str, np.ndarray]:
    """A value's form, and its numbers. What is not plain data raises ``TypeError``."""
    numbers = [np.empty(0)]

    def form(value: Any) -> Any:
        match value:
            case None | str():
                return value
            case int() | float() | np.generic() | np.ndarray() if np.asarray(value).dtype.kind in "biuf":
                numbers.append(np.ravel(value).astype(float))
                return np.shape(value)
            case list() | tuple():
                return list(map(form, value))
            case dict():
                return {repr(name): form(item) for name, item in value.items()}
            case set() | frozenset():
                return "set", [form(item) for item in sorted(value, key=repr)]
            case Case():
                return form([value.args, value.hidden])
        if with_pandas.is_table(value):
            return "table", _digest(with_pandas.to_frame(value))
        if scalar := scalars.of(value):
            return scalar.kind, scalar.text
        if hasattr(value, "made_from"):  # a ``Given``
            return "given", form(value.made_from)
        raise TypeError

    return repr(form(whole)), np.concatenate(numbers)
