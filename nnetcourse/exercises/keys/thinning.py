"""Leaves out of a key some of its large cases, such as long tables, so that the rest fit."""

import json
import zlib
from collections.abc import Iterator, Mapping

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.judging.trials import Probe
from nnetcourse.exercises.protocol import reply

#: By the name of each draw, its cases.
Draws = dict[str, list[Probe]]
#: Characters of a case that is too small for leaving it out to help.
_SMALL = 10_000


def fitted(draws: Mapping[Exercise, Draws], room: float) -> dict[Exercise, Draws]:
    """The draws, with as few cases left out as it takes to fit in ``room`` characters, if they can."""
    texts = {
        probe: _text(each, probe) for each, own in draws.items() for draw in own.values() for probe in draw
    }
    if sum(map(len, texts.values())) <= room:
        return dict(draws)
    sizes = {probe: len(zlib.compress(text.encode(), 1)) * 4 // 3 for probe, text in texts.items()}
    spare = [each for exercise, own in draws.items() if not exercise.bands for each in _spare(own)]
    total, dropped = sum(sizes.values()), set()
    for _, probe in sorted(spare, key=lambda each: (each[0], -sizes[each[1]])):
        if total > room and sizes[probe] > _SMALL:
            total -= sizes[probe]
            dropped.add(probe)
    return {exercise: _without(own, dropped) for exercise, own in draws.items()}


def _text(exercise: Exercise, probe: Probe) -> str:
    functions = [exercise.expected, *(each for mistake in exercise.mistakes for each in mistake.variants)]
    return json.dumps([probe.encoded, [reply.stored(probe.run(function)) for function in functions]])


def _spare(draws: Draws) -> Iterator[tuple[int, Probe]]:
    """Each case that a check can do without, with its turn to go.

    The example, the visible edge cases and one fresh case always stay. Other draws go before the two that
    every check then uses.
    """
    for name, probes in draws.items():
        if name == "visible":
            yield from ((1, probe) for probe in probes[1:] if not probe.case.note)
        elif name == f"{trials.POOL}0":
            yield from ((2, probe) for probe in probes[1:])
        else:
            yield from ((0, probe) for probe in probes)


def _without(draws: Draws, dropped: set[Probe]) -> Draws:
    """One of the other draws goes whole if it loses a case: a check that chose it would be weaker."""
    kept = {}
    for name, probes in draws.items():
        left = [probe for probe in probes if probe not in dropped]
        if len(left) == len(probes) or name in ("visible", f"{trials.POOL}0"):
            kept[name] = left
    return kept
