"""The cases of one check, and what came of each."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from nnetcourse.exercises.bundles import inside
from nnetcourse.exercises.declaration import Case, DeclarationError, Exercise, Function, RecordedCase
from nnetcourse.exercises.judging import compare
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.protocol.reply import Outcome
from nnetcourse.exercises.running import stand_ins
from nnetcourse.exercises.running.tape import Withheld

#: How the names of a key's draws begin, for a check to choose among.
POOL = "fresh/pool/"


class Probe:
    """A case with its expected result. The visible ones are the same in every check."""

    def __init__(self, exercise: Exercise, case: Case, *, visible: bool) -> None:
        self.case, self.visible, self._home = case, visible, exercise.home
        self.is_example = case.args is exercise.example
        self.encoded = wire.encode(list(case.args))
        recorded = case.results if isinstance(case, RecordedCase) else {}
        self._results = {function: Outcome(*result) for function, result in recorded.items()}
        reference = self.run(exercise.expected)
        self.expected = reference.value
        if reference.error or isinstance(self.expected, wire.Other):
            cause = (
                f"{reference.error}: {reference.message}" if reference.error else self.expected.description
            )
            raise DeclarationError(f"La referencia de «{exercise.name}» falla en uno de sus casos ({cause}).")

    def args(self) -> list[Any]:
        """A new copy of the arguments."""
        return wire.decode(self.encoded, stand_ins.build)

    def run(self, function: Function) -> Outcome:
        """What the reference or a variant gives, as it would arrive from a student."""
        if function not in self._results:
            try:
                with np.errstate(all="ignore"), inside(self._home):
                    outcome = Outcome(wire.decode_result(wire.encode_result(function(*self.args()))))
            except Exception as error:
                outcome = Outcome(error=type(error).__name__, message=str(error))
            self._results[function] = outcome
        return self._results[function]


@dataclass(eq=False)
class Trial:
    """A probe, and what the student's function did with it."""

    probe: Probe
    outcome: Outcome
    passed: bool = False
    #: The result in the expected containers, if its shape is right.
    result: Any = field(default=None, repr=False)
    wrong_shape: str = ""
    #: What the exercise's ``check`` objects to.
    complaint: str = ""
    #: Whether it has not passed only because a key lacks the code to tell.
    undecided: bool = False

    @property
    def is_edge(self) -> bool:
        return bool(self.probe.case.note)


def probes(exercise: Exercise, seed: int | str) -> list[Probe]:
    """The ordinary cases, then the edge cases. A model that is scored in bands meets fresh ones only."""
    visible = [] if exercise.bands else _drawn_once(exercise, "visible")
    return sorted(visible + _drawn_once(exercise, f"fresh/{seed}"), key=lambda probe: bool(probe.case.note))


def trial(exercise: Exercise, probe: Probe, outcome: Outcome) -> Trial:
    if outcome.error:
        return Trial(probe, outcome, undecided=outcome.error == Withheld.__name__)
    try:
        result = compare.conform(outcome.value, probe.expected, free_lengths=exercise.check is not None)
    except compare.Misshapen as error:
        return Trial(probe, outcome, wrong_shape=str(error))
    if exercise.bands:
        return Trial(probe, outcome, bool(np.isfinite(list(compare.flat(result))).all()), result)
    if exercise.check is None:
        return Trial(
            probe, outcome, compare.same(result, probe.expected, exercise.rtol, exercise.atol), result
        )
    withheld = Withheld.count
    try:
        with np.errstate(all="ignore"), inside(exercise.home):
            complaint = exercise.check(result, *probe.args()) or ""
    except Exception:  # a result so odd that the property cannot even be worked out
        complaint = "El resultado no tiene la forma que pide el enunciado."
    if Withheld.count != withheld:
        passed = compare.agrees(outcome.value, probe.expected, exercise.rtol, exercise.atol)
        return Trial(probe, outcome, passed, result, undecided=not passed)
    return Trial(probe, outcome, not complaint, result, complaint=complaint)


def tried(exercise: Exercise, probes: Iterable[Probe], outcomes: Iterable[Outcome]) -> list[Trial]:
    """There may be fewer outcomes than probes."""
    return [trial(exercise, probe, outcome) for probe, outcome in zip(probes, outcomes, strict=False)]


def smallest(trials: Iterable[Trial]) -> Trial:
    """The one to show: the statement's example if it is there, and a visible case before a fresh one."""

    def size(trial: Trial) -> tuple[bool, bool, bool, int]:
        probe = trial.probe
        return (
            not probe.is_example,
            not probe.visible,
            trial.is_edge,
            len(list(compare.flat(probe.case.args))),
        )

    return min(trials, key=size)


def example(exercise: Exercise) -> Probe:
    case = exercise.recorded["visible"][0] if exercise.recorded else Case(exercise.example)
    return Probe(exercise, case, visible=True)


def drawn(exercise: Exercise, name: str) -> list[Probe]:
    """The draw of this name. The one called ``visible`` begins with the example."""
    visible = name == "visible"
    first = [example(exercise)] if visible and not exercise.recorded else []
    return first + [Probe(exercise, case, visible=visible) for case in _cases(exercise, name)]


_drawn_once = lru_cache(maxsize=256)(drawn)


def _cases(exercise: Exercise, key: str) -> Sequence[Case]:
    digest = hashlib.sha256(f"{exercise.assignment}/{exercise.name}/{key}".encode()).digest()
    if exercise.recorded:
        pool = [cases for name, cases in exercise.recorded.items() if name.startswith(POOL)]
        return exercise.recorded.get(key) or pool[int.from_bytes(digest) % len(pool)]
    try:
        with inside(exercise.home):
            made = list(exercise.cases(np.random.default_rng(int.from_bytes(digest))))
    except Exception as error:
        raise DeclarationError(f"Los casos de «{exercise.name}» fallan ({error!r}).") from error
    if not made or not all(isinstance(case, Case | tuple) for case in made):
        raise DeclarationError(f"Cada caso de «{exercise.name}» debe ser una tupla de argumentos, como (x,).")
    return [case if isinstance(case, Case) else Case(case) for case in made]
