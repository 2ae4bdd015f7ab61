"""The cases of one check, and what came of each."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from nnetcourse.exercises.bundles import inside
from nnetcourse.exercises.declaration import (
    Case,
    DeclarationError,
    Exercise,
    Function,
    RecordedCase,
    scenario_in,
)
from nnetcourse.exercises.judging import compare, numbering, objects, references
from nnetcourse.exercises.protocol import frames, wire, with_pandas
from nnetcourse.exercises.protocol.reply import Outcome
from nnetcourse.exercises.running import stand_ins, student
from nnetcourse.exercises.running.tape import Withheld

#: How the names of a key's draws begin, for a check to choose among.
POOL, POOL_SIZE = "fresh/pool/", 8
#: The numbers in the arguments of a draw that is small enough to be tried that many times.
_SMALL_DRAW = 2000
_ODD = "El resultado no tiene la forma que pide el enunciado."
_KEYS_OUT_OF_ORDER = "Aquí cuenta el orden de las claves del diccionario, y el tuyo las tiene en otro."


class Probe:
    """A case with its expected result. The visible ones are the same in every check."""

    def __init__(self, exercise: Exercise, case: Case, *, visible: bool) -> None:
        self.is_example = case.args is exercise.example
        if (scenario := scenario_in(case.args)) and not isinstance(case, RecordedCase):
            case = replace(case, args=(objects.looked_at(exercise, scenario),))
        self.case, self.visible, self._exercise = case, visible, exercise
        self.scenario = scenario_in(case.args)
        self.encoded = references.encoded(exercise, case)
        self._results: dict[Function, Outcome] = dict(case.results) if isinstance(case, RecordedCase) else {}
        if exercise.expected not in self._results:
            self._results[exercise.expected] = references.expected(exercise, self.args)
        self.reference = self._results[exercise.expected]
        #: The reference's result; of a scenario, the list of its steps' values.
        self.expected = references.values(self.reference)

    def args(self) -> list[Any]:
        """A new copy of the arguments."""
        return wire.decode(self.encoded, stand_ins.build)

    def run(self, function: Function) -> Outcome:
        """What the reference or a variant gives, as it would arrive from a student."""
        if function not in self._results:
            outcome = references.outcome(self._exercise, function, self.args)
            self._results[function] = self.as_compared(outcome)
        return self._results[function]

    def as_compared(self, outcome: Outcome) -> Outcome:
        """A table where the reference gives none counts as its bare values."""
        if not any(True for _ in frames.inside(references.values(outcome))):
            return outcome
        pairs = zip(outcome.steps, self.reference.steps, strict=False)
        steps = tuple(
            replace(own, value=compare.without_labels(own.value, ours.value)) for own, ours in pairs
        )
        return replace(
            outcome, value=compare.without_labels(outcome.value, self.reference.value), steps=steps
        )

    @cached_property
    def tables(self) -> list[Any]:
        """Those among its arguments."""
        return list(numbering.tables_in(self.case.args))

    @cached_property
    def size(self) -> int:
        """The numbers and the cells in its arguments."""
        args = self.scenario.values if self.scenario else self.case.args
        return len(list(compare.flat(args))) + sum(table.size for table in self.tables)

    @cached_property
    def room(self) -> int:
        """Characters of JSON that are enough for a right answer's result."""
        return wire.room_for(self.expected)


@dataclass(eq=False)
class Trial:
    """A probe, and what the student's code did with it."""

    probe: Probe
    #: Of a scenario that fails in a step, that step's.
    outcome: Outcome
    passed: bool = False
    #: The result in the expected containers, if its shape is right.
    result: Any = field(default=None, repr=False)
    wrong_shape: str = ""
    #: What the exercise's ``check`` objects to.
    complaint: str = ""
    #: Whether it has not passed only because a key lacks the code to tell.
    undecided: bool = False
    #: Of a scenario: all that it did, and the position of the first step that differs, if one does.
    whole: Outcome | None = field(default=None, repr=False)
    step: int | None = None

    @property
    def reference(self) -> Outcome:
        """What ``outcome`` should have been."""
        return self.probe.reference if self.step is None else self.probe.reference.steps[self.step]

    @property
    def expected(self) -> Any:
        return self.reference.value

    @property
    def is_edge(self) -> bool:
        return bool(self.probe.case.note)


def probes(exercise: Exercise, seed: int | str) -> list[Probe]:
    """The ordinary cases, then the edge cases. A model that is scored in bands meets fresh ones only."""
    visible = [] if exercise.bands else _drawn_once(exercise, "visible")
    return sorted(visible + _drawn_once(exercise, f"fresh/{seed}"), key=lambda probe: bool(probe.case.note))


def common_draws(exercise: Exercise) -> list[list[Probe]]:
    """Those that every check of an exercise written in its notebook also tries, when grading or not.

    Its few calls may show a fault in only some draws, and the grade must not depend on meeting one. One that
    is large, or has been given more time, has none.
    """
    if exercise.example_is_stated or exercise.seconds > Exercise.seconds:
        return []
    if sum(probe.size for probe in _drawn_once(exercise, "visible")) > _SMALL_DRAW:
        return []
    return [_drawn_once(exercise, f"{POOL}{number}") for number in range(POOL_SIZE)]


def all_probes(exercise: Exercise, seed: int | str) -> list[Probe]:
    """Every case that a right answer meets."""
    return [*probes(exercise, seed), *(probe for draw in common_draws(exercise) for probe in draw)]


def request(exercise: Exercise, probes: Sequence[Probe], replaced: Iterable[str] = ()) -> dict[str, Any]:
    """For the student's half. Its ``room`` is for whoever limits the reply's length: it allows for tables."""
    room = sum(probe.room for probe in probes) >> 20 << 20
    return student.request(exercise, [probe.encoded for probe in probes], replaced) | {"room": room}


def trial(exercise: Exercise, probe: Probe, outcome: Outcome) -> Trial:
    outcome = probe.as_compared(outcome)
    if probe.scenario and outcome.error != Withheld.__name__:
        return _played(exercise, probe, outcome)
    if outcome.error:
        return Trial(probe, outcome, undecided=outcome.error == Withheld.__name__)
    try:
        result = compare.conform(outcome.value, probe.expected, free_lengths=exercise.check is not None)
    except compare.Misshapen as error:
        return Trial(probe, outcome, wrong_shape=str(error))
    if exercise.bands:
        return _to_be_scored(probe, outcome, result)
    if exercise.check:
        return _checked(exercise, exercise.check, probe, outcome, result)
    if exercise.ordered and not compare.has_keys_in_order(outcome.value, probe.expected):
        return Trial(probe, outcome, wrong_shape=_KEYS_OUT_OF_ORDER)
    return Trial(probe, outcome, compare.same(result, probe.expected, exercise.rtol, exercise.atol), result)


def _to_be_scored(probe: Probe, outcome: Outcome, result: Any) -> Trial:
    is_finite = bool(np.isfinite(list(compare.flat(result))).all())
    try:
        return Trial(probe, outcome, is_finite, with_pandas.native(result))
    except Exception:  # a table that pandas cannot have made
        return Trial(probe, outcome, wrong_shape=_ODD)


def _checked(exercise: Exercise, check: Function, probe: Probe, outcome: Outcome, result: Any) -> Trial:
    withheld = Withheld.count
    try:
        with np.errstate(all="ignore"), inside(exercise.home):
            complaint = check(with_pandas.native(result), *probe.args()) or ""
    except Exception:  # a result so odd that the property cannot even be worked out
        complaint = _ODD
    if Withheld.count != withheld:
        passed = compare.agrees(outcome.value, probe.expected, exercise.rtol, exercise.atol)
        return Trial(probe, outcome, passed, result, undecided=not passed)
    return Trial(probe, outcome, not complaint, result, complaint=complaint)


def _played(exercise: Exercise, probe: Probe, whole: Outcome) -> Trial:
    """The trial of the first step that differs; or, if none does, of the scenario."""
    for step, wanted in enumerate(probe.reference.steps):
        if step == len(whole.steps):  # it was cut short here
            return Trial(probe, whole, wrong_shape="" if whole.error else _ODD, whole=whole, step=step)
        got = replace(whole.steps[step], printed=whole.printed) if whole.printed else whole.steps[step]
        if wanted.error or got.error:
            if not wanted.error or wanted.error not in (got.error, *got.bases):
                return Trial(probe, got, whole=whole, step=step)
            continue
        try:
            result = compare.conform(got.value, wanted.value, giver=f"El paso {step + 1} da")
        except compare.Misshapen as error:
            return Trial(probe, got, wrong_shape=str(error), whole=whole, step=step)
        if exercise.ordered and not compare.has_keys_in_order(got.value, wanted.value):
            return Trial(probe, got, wrong_shape=_KEYS_OUT_OF_ORDER, whole=whole, step=step)
        if not compare.same(result, wanted.value, exercise.rtol, exercise.atol):
            return Trial(probe, got, whole=whole, step=step)
    # The steps themselves may change a value, and so may the reference.
    changed = tuple(position for position in whole.changed if position not in probe.reference.changed)
    return Trial(probe, replace(whole, changed=changed), not whole.error, whole=whole)


def tried(exercise: Exercise, probes: Iterable[Probe], outcomes: Iterable[Outcome]) -> list[Trial]:
    """There may be fewer outcomes than probes."""
    return [trial(exercise, probe, outcome) for probe, outcome in zip(probes, outcomes, strict=False)]


def smallest(trials: Iterable[Trial]) -> Trial:
    """The one to show: the statement's example if it is there, and a visible case before a fresh one."""

    def size(trial: Trial) -> tuple[bool, bool, bool, int, int]:
        probe = trial.probe
        return not probe.is_example, not probe.visible, trial.is_edge, trial.step or 0, probe.size

    return min(trials, key=size)


def example(exercise: Exercise) -> Probe:
    case = exercise.recorded["visible"][0] if exercise.recorded else _as_case(exercise.example)
    return Probe(exercise, case, visible=True)


def drawn(exercise: Exercise, name: str) -> list[Probe]:
    """The draw of this name. The one called ``visible`` begins with the example."""
    visible = name == "visible"
    first = [example(exercise)] if visible and not exercise.recorded else []
    return first + [Probe(exercise, case, visible=visible) for case in _cases(exercise, name)]


_drawn_once = lru_cache(maxsize=1024)(drawn)


def _cases(exercise: Exercise, key: str) -> Sequence[Case]:
    digest = hashlib.sha256(f"{exercise.assignment}/{exercise.name}/{key}".encode()).digest()
    if exercise.recorded:
        pool = [cases for name, cases in exercise.recorded.items() if name.startswith(POOL)]
        return exercise.recorded.get(key) or pool[int.from_bytes(digest) % len(pool)]
    try:
        with inside(exercise.home):
            made = list(exercise.cases(np.random.default_rng(int.from_bytes(digest))))
    except DeclarationError as error:
        raise DeclarationError(f"Los casos de «{exercise.name}» fallan. {error}") from error
    except Exception as error:
        raise DeclarationError(f"Los casos de «{exercise.name}» fallan ({error!r}).") from error
    if not made or not all(isinstance(case, Case | tuple) for case in made):
        raise DeclarationError(f"Cada caso de «{exercise.name}» debe ser una tupla de argumentos, como (x,).")
    return [case if isinstance(case, Case) else _as_case(case) for case in made]


def _as_case(args: tuple[Any, ...]) -> Case:
    scenario = scenario_in(args)
    return Case(args, scenario.note if scenario else "")
