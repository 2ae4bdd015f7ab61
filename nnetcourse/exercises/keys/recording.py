"""Makes a key: runs the private declarations on public cases, and keeps what a self-check needs."""

import json
import random
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from types import FunctionType
from typing import Any

import numpy as np

from nnetcourse.exercises import registry
from nnetcourse.exercises.bundles import Bundle, inside
from nnetcourse.exercises.declaration import (
    DeclarationError,
    Exercise,
    Function,
    Given,
    Scenario,
    scenario_in,
)
from nnetcourse.exercises.judging import audit, compare, diagnosis, references, trials
from nnetcourse.exercises.judging.trials import Probe
from nnetcourse.exercises.keys import key, shipping, thinning, variants
from nnetcourse.exercises.keys.shipping import CannotTravel
from nnetcourse.exercises.keys.source import Secrets
from nnetcourse.exercises.keys.thinning import Draws
from nnetcourse.exercises.protocol import reply, wire, with_pandas
from nnetcourse.exercises.registry import Catalogue
from nnetcourse.exercises.running import classes, delegation, scenarios, stand_ins
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.rehearsal import generators_kept
from nnetcourse.exercises.running.tape import Recorder, Tape
from nnetcourse.notebook import calls

#: Characters of an exercise's cases, past which a check has fewer draws to choose among.
_ROOM = 300_000
#: Characters of a key. A notebook with more than 5 MB of code is not graded.
MAX_KEY = 3 * 2**20
#: The share of it that cases may take.
_FOR_CASES = 0.8


def key_cell(
    catalogue: Catalogue,
    code: Sequence[str],
    points: Mapping[str, float],
    other_points: float = 0,
    *,
    exam: bool = False,
) -> str:
    """The source of a notebook's first cell, given that of its ``code`` cells. Nothing, if they need none."""
    if not any(calls.find(source, "comprobar", "enunciado", "pregunta", "resumen") for source in code):
        return ""
    text = record(catalogue, code, points, other_points, exam=exam)
    if len(text) > MAX_KEY:
        raise DeclarationError(
            f"Los casos y las preguntas no caben en el cuaderno: pasan de {MAX_KEY >> 20} MB. "
            "Declara casos, datos o figuras más pequeños."
        )
    return key.cell_source(text)


def record(
    catalogue: Catalogue,
    code: Sequence[str],
    points: Mapping[str, float],
    other_points: float = 0,
    *,
    exam: bool = False,
    pool: int = trials.POOL_SIZE,
) -> str:
    """The key of the exercises that ``points`` names, and of all else that these cells ask for."""
    assignments = assignments_in(code)
    found = {name: catalogue.bundles(name) for name in assignments}
    known = {
        name: each for assignment in assignments for name, each in catalogue.exercises(assignment).items()
    }
    checking = "\n".join(source for source in code if calls.find(source, "comprobar"))
    names = [*points, *(name for name in known if re.search(rf"""["']{name}["']""", checking))]
    private = [known[name] for name in dict.fromkeys(names) if name in known and known[name].private]
    bundles = tuple(private_bundles(catalogue, code))
    recorded = _recorded(tuple(private), bundles, exam, pool, _FOR_CASES * MAX_KEY)
    return key.written(
        {
            "exam": exam,
            "lesson": catalogue.folder.name == registry.LESSONS,
            "points": {name: 0 if exam else float(worth) for name, worth in points.items()},
            "other_points": 0 if exam else float(other_points),
            "rules": catalogue.rules,
            "public": {name: [each.stored() for each in found[name] if each.is_public] for name in found},
            **recorded,
            **variants.recorded(catalogue, code),
        }
    )


@lru_cache(maxsize=16)
def _recorded(
    private: tuple[Exercise, ...], bundles: tuple[Bundle, ...], exam: bool, pool: int, room: float
) -> dict[str, Any]:
    """A key's entries for these exercises. They are kept, since a build makes each notebook twice."""
    session = _Session(bundles)
    with generators_kept(), quiet():
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        for each in private:
            audit.require_results(each)
            if not each.example_is_stated:  # it is written in its notebook; a declared one gets a warning
                audit.require_enforceable(each)
                audit.require_tolerance(each)
        draws = {each: _example(each) if exam else _draws(each, pool) for each in private}
        if not exam:
            draws = thinning.fitted(draws, room)
        write = session.exam if exam else session.whole
        written = {each.name: write(each, draws[each]) for each in private}
        session.run(draws, exam=exam)
    tapes = list(map(session.packed_tape, session.tapes.values()))
    return {"exercises": written, "factories": session.factories, "tapes": tapes}


def assignments_in(code: Iterable[str]) -> list[str]:
    """The names under which these cells ask for exercises."""
    found = (call for source in code for call in calls.find(source, "comprobar", "resumen"))
    return list(dict.fromkeys(filter(None, (call.text("tarea") for call in found))))


def private_bundles(catalogue: Catalogue, code: Iterable[str]) -> list[Bundle]:
    found = (bundle for name in assignments_in(code) for bundle in catalogue.bundles(name))
    return [bundle for bundle in dict.fromkeys(found) if not bundle.is_public]


def bundles_for(catalogue: Catalogue, code: Sequence[str]) -> list[Bundle]:
    """The declarations of all that these cells ask for. Their key carries the files of the public ones."""
    found = [bundle for name in assignments_in(code) for bundle in catalogue.bundles(name)]
    found += [catalogue.question_homes[name] for name in variants.asked(catalogue, code)]
    return list(dict.fromkeys(found))


def _example(exercise: Exercise) -> Draws:
    return {"visible": [] if exercise.bands else [trials.example(exercise)]}


def _draws(exercise: Exercise, pool: int) -> Draws:
    """No name here is that of a graded draw, which has the course's secret."""
    names, room = [] if exercise.bands else ["visible", "fresh/repairs"], _ROOM
    draws = {name: trials.drawn(exercise, name) for name in names}
    for name in (f"{trials.POOL}{number}" for number in range(pool)):
        draws[name] = trials.drawn(exercise, name)
        room -= len(json.dumps([probe.encoded for probe in draws[name]]))
        if room < 0:
            break
    return draws


class _Session:
    """Packs the code that may travel, and then records the tapes that stand for the rest."""

    def __init__(self, private: Sequence[Bundle]) -> None:
        self.secrets = Secrets(private)
        self._modules = [f"{bundle.package}.{name}" for bundle in private for name in bundle.code]
        self.tapes: dict[Function, Tape] = {}
        #: The packed factories of the ``Given`` arguments, by the name that the cases give them.
        self.factories: dict[str, str | int] = {}

    def exam(self, exercise: Exercise, draws: Draws) -> dict[str, Any]:
        blank = shipping.pack(Tape(), self.secrets)
        return {
            "parameters": exercise.parameters,
            "plain": {name: getattr(exercise, name) for name in ("rtol", "atol", "seconds", "ordered")},
            "code": {name: blank for name in ("expected", "check", "bands") if getattr(exercise, name)},
            "mistakes": [],
            "draws": {"visible": [self._case(probe, [exercise.expected]) for probe in draws["visible"]]},
            **_of_a_class(exercise),
        }

    def whole(self, exercise: Exercise, draws: Draws) -> dict[str, Any]:
        functions = [exercise.expected, *(each for mistake in exercise.mistakes for each in mistake.variants)]
        settings = ("title", "lesson", "rtol", "atol", "seconds", "ordered", "example_is_stated")
        plain = {name: getattr(exercise, name) for name in settings}
        for name in ("forbidden", "allowed"):
            plain[name] = [shipping.renamed(delegation.dotted(each)) for each in getattr(exercise, name)]
        fields = {name: getattr(exercise, name) for name in ("expected", "check", "bands")}
        if exercise.is_class:
            fields["expected"] = Tape()
        cases = {name: [self._case(probe, functions) for probe in draw] for name, draw in draws.items()}
        probes = [probe for draw in draws.values() for probe in draw]
        if exercise.bands and any(probe.case.hidden is not None for probe in probes):
            try:
                if _share_a_table(probes, trials.drawn(exercise, "fresh/another")):
                    raise CannotTravel  # what these cases hide, the graded ones hide too
                hidden = [shipping.pack(probe.case.hidden, self.secrets) for probe in probes]
                for case, packed in zip((c for draw in cases.values() for c in draw), hidden, strict=True):
                    case["hidden"] = packed
            except CannotTravel:
                fields["bands"] = Tape()
        return {
            "parameters": exercise.parameters,
            "plain": plain | {"hints": list(exercise.hints), "constants": list(exercise.constants)},
            "code": {name: self._packed(function) for name, function in fields.items() if function},
            "mistakes": [
                {name: getattr(mistake, name) for name in ("name", "explanation", "raises", "hangs_on")}
                | {"variant": len(mistake.variants), "when": mistake.when and self._packed(mistake.when)}
                for mistake in exercise.mistakes
            ],
            "draws": cases,
            **_of_a_class(exercise),
        }

    def _case(self, probe: Probe, functions: list[Function]) -> dict[str, Any]:
        def note(factory: str, args: list[Any]) -> None:
            if factory not in self.factories:
                self.factories[factory] = self._packed(stand_ins.factory_named(factory))

        givens = list(_givens(probe.case.args))
        if givens:
            wire.decode(probe.encoded, note)
        return {
            "args": probe.encoded,
            "labels": [given.label for given in givens],
            "note": probe.case.note,
            "results": [reply.stored(probe.run(function)) for function in functions],
        }

    def _packed(self, function: Function) -> str | int:
        """Its code; or, if that cannot travel, the number of its tape."""
        before = dict(self.tapes)
        try:
            return shipping.pack(function, self.secrets, self._tape_for)
        except CannotTravel:
            self.tapes = before
            return self._tape_for(function)

    def packed_tape(self, tape: Tape) -> str:
        """It goes blank if its results need the declaration's code, as those of its own namedtuple do."""
        try:
            return shipping.pack(tape, self.secrets)
        except CannotTravel:
            return shipping.pack(Tape(tape.parameters), self.secrets)

    def _tape_for(self, function: Function) -> int:
        if function not in self.tapes:
            code = function.__code__ if isinstance(function, FunctionType) else None
            self.tapes[function] = Tape(code.co_varnames[: code.co_argcount] if code else ())
        return list(self.tapes).index(function)

    def run(self, draws: Mapping[Exercise, Draws], *, exam: bool) -> None:
        """Make every call that a check of the references would make, and one of each variant."""
        recorders = {id(function): Recorder(function, tape) for function, tape in self.tapes.items()}

        # A class stays under its name, for its own methods to use.
        by_name = {id(each): recorders[id(each)] for each in self.tapes if not isinstance(each, type)}

        def attempt(function: Function | None, *args: Any) -> None:
            with suppress(Exception):
                recorders.get(id(function), function)(*args)  # type: ignore[misc]

        def rehearse(exercise: Exercise, args: list[Any]) -> None:
            if scenario := scenario_in(args):
                names = references.names_for(exercise, exercise.expected)
                taped = {name: by_name.get(id(each), each) for name, each in names.items()}
                list(scenarios.play(scenario, scenarios.scope_for(scenario, taped), id))
            else:
                attempt(exercise.expected, *args)

        with ExitStack() as undo:
            for module in filter(sys.modules.__contains__, self._modules):
                scope = vars(sys.modules[module])
                taped = {name: value for name, value in scope.items() if id(value) in by_name}
                copies = _copies_in(scope, [each.expected for each in draws if id(each.expected) in by_name])
                undo.callback(scope.update, {name: scope[name] for name in (*taped, *copies)})
                scope.update({name: recorders[id(value)] for name, value in (taped | copies).items()})
            for exercise, own in draws.items():
                for probes in own.values():
                    with inside(exercise.home):
                        for probe in probes:
                            rehearse(exercise, probe.args())
                        for function, *args in () if exam else _judgements(exercise, probes):
                            attempt(function, *args)


def _copies_in(scope: dict[str, Any], functions: list[Function]) -> dict[str, Function]:
    """Those of which it has a copy, as an exercise written in its notebook has of the earlier ones."""
    found: dict[str, Function] = {}
    for function in functions:
        copy = scope.get(function.__name__)
        are_functions = isinstance(copy, FunctionType) and isinstance(function, FunctionType)
        if are_functions and _bytecode(copy) == _bytecode(function):
            found[function.__name__] = function
    return found


def _bytecode(function: Any) -> bytes:
    return function.__code__.co_code


def _of_a_class(exercise: Exercise) -> dict[str, Any]:
    """What a worker needs to know of a class that it borrows."""
    if not isinstance(kind := exercise.expected, type):
        return {}
    return {"members": {"methods": classes.methods(kind), "properties": classes.properties(kind)}}


def _judgements(exercise: Exercise, probes: list[Probe]) -> Iterator[tuple[Any, ...]]:
    """The calls to ``bands``, ``check`` and each ``when`` that the known results lead to."""
    if exercise.bands:
        results = [compare.conform(probe.expected, probe.expected) for probe in probes]
        yield exercise.bands, with_pandas.native(results), [probe.case for probe in probes]
    for function in (
        exercise.expected,
        *(each for mistake in exercise.mistakes for each in mistake.variants),
    ):
        for probe in probes:
            if (outcome := probe.run(function)).error:
                continue
            if exercise.check:
                with suppress(compare.Misshapen):
                    result = compare.conform(outcome.value, probe.expected, free_lengths=True)
                    yield exercise.check, with_pandas.native(result), *probe.args()
            for mistake in exercise.mistakes:
                if mistake.when:
                    yield mistake.when, diagnosis.for_symptoms(outcome.value), *probe.args()


def _givens(value: Any) -> Iterator[Given]:
    """In the order in which they are decoded."""
    if isinstance(value, Given):
        yield from _givens(value.args)
        yield value
    elif isinstance(value, Scenario):
        yield from _givens(value.values)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _givens(item)


def _share_a_table(probes: list[Probe], others: list[Probe]) -> bool:
    """Whether another draw repeats these data, as the splits of one table do."""
    known, new = set(_rows(probes)), set(_rows(others))
    return len(known & new) > len(new) / 2


def _rows(probes: Iterable[Probe]) -> Iterator[str]:
    """Each row of the arguments that are tables; or, if there is none, the case as a whole."""
    for probe in probes:
        tables = [np.asarray(arg) for arg in probe.case.args if getattr(arg, "ndim", 0) > 1]
        yield from [repr(row.tolist()) for table in tables for row in table] or [json.dumps(probe.encoded)]
