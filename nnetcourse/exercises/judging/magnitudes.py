"""Finds a part of an exercise's results that is too small for its absolute tolerance."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import compare, references
from nnetcourse.exercises.judging.trials import Probe
from nnetcourse.exercises.protocol.frames import Frame

#: Below so many times the tolerance, an error of 1 % passes.
_TINY = 100
#: A list or an axis up to this length may hold a different quantity in each position.
_FEW = 8
#: It changes how the arguments round, and hardly their size.
_NUDGE = 1 + 1e-10

_Place = tuple[Any, ...]


def swamped(exercise: Exercise, probes: Sequence[Probe], *, always: bool = True) -> float:
    """One of that part's values, or 0 if there is none. Rounding noise around a true 0 does not count.

    Unless it must be so ``always``, it is enough that the part is that small in half of the cases.
    """
    sizes: defaultdict[_Place, dict[Probe, float]] = defaultdict(dict)
    for probe in probes:
        for place, size in _sizes(probe, probe.expected).items():
            sizes[place][probe] = size
    for place, found in sizes.items():
        if not always:
            found = {probe: size for probe, size in found.items() if 0 < size < _TINY * exercise.atol}
        if 2 * len(found) >= len(probes) and 0 < max(found.values()) < _TINY * exercise.atol:
            nudged = [_nudged_sizes(exercise, probe).get(place, 0) for probe in found]
            if np.allclose(nudged, list(found.values()), rtol=1e-3, atol=0):
                return max(found.values())
    return 0


def _sizes(probe: Probe, result: Any) -> dict[_Place, float]:
    """By place, the largest of its numbers. A scenario's steps are told apart, however many they are."""
    found: dict[_Place, float] = {}
    for place, part in _parts(tuple(result or ()) if probe.scenario else result, ()):
        numbers = np.abs(list(compare.flat(part)))
        found[place] = max(found.get(place, 0), numbers[np.isfinite(numbers)].max(initial=0))
    return found


def _parts(value: Any, place: _Place) -> Iterator[tuple[_Place, Any]]:
    if isinstance(value, Frame) and value.is_series:
        value = list(compare.flat(value))
    elif isinstance(value, Frame):
        value = tuple(list(compare.flat(column.values)) for column in value.data if column.is_numeric)
    elif isinstance(value, np.ndarray):
        value = value.tolist()

    if isinstance(value, dict):
        for key, item in value.items():
            yield from _parts(item, (*place, key))
    elif isinstance(value, list | tuple):
        are_alike = isinstance(value, list) and len(value) > _FEW
        for position, item in enumerate(value):
            yield from _parts(item, (*place, None if are_alike else position))
    else:
        yield place, value


def _nudged_sizes(exercise: Exercise, probe: Probe) -> dict[_Place, float]:
    """Noise changes wholly with the arguments' last digits, and a true value does not."""
    outcome = references.outcome(exercise, exercise.expected, lambda: _nudged(probe.args()))
    return _sizes(probe, references.values(outcome))


def _nudged(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_nudged, value))
    if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return value * _NUDGE
    return value
