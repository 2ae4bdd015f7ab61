"""The student's half: run a function on the requested cases, and say in plain data what happened.

It knows no seed and no expected value, and decides nothing.
"""

import inspect
import linecache
import math
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, TracebackType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise, Function, Scenario, scenario_in
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.protocol.reply import MAX_BASES, MAX_LITERALS, MAX_SHAPES, MAX_TEXT
from nnetcourse.exercises.running import changes, delegation, rehearsal, scenarios, stand_ins
from nnetcourse.exercises.running.listing import listing
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.tape import Withheld
from nnetcourse.exercises.running.watch import Watch, place

#: The wall-clock limit in a notebook, for code that waits, as a multiple of the CPU limit.
_PATIENCE = 10
#: After these exceptions there is no point in trying another case.
_FINAL = ("KeyboardInterrupt", "MemoryError")
#: What compiling an edit and reporting one of its cases take, in calls' worth of time.
_COMPILING, _REPORTING = 100, 40
#: Characters of results, past which a rehearsal leaves its other sources for the next.
_MAX_REHEARSED = 2**21


def request(exercise: Exercise, cases: list[Any], replaced: Iterable[str] = ()) -> dict[str, Any]:
    """What ``answer`` takes, for encoded ``cases``. References stand in for the ``replaced`` functions."""
    return {
        "assignment": exercise.assignment,
        "earlier": [each.name for each in exercise.earlier],
        "function": exercise.name,
        "seconds": exercise.seconds,
        "rules": delegation.rules(exercise),
        "cases": cases,
        "replaced": list(replaced),
    }


def answer(
    namespace: dict[str, Any],
    request: dict[str, Any],
    known: Mapping[str, Exercise],
    *,
    impatient: bool = False,
) -> dict[str, Any]:
    """Run the student's function. Only an ``impatient`` run, as in a notebook, looks at the wall clock.

    The references come from ``known``, which has the exercises of the request's assignment.
    """
    if request.get("task") == "list":
        return listing(namespace, request["function"], known, request["rules"])
    seconds = request["seconds"]
    wall = _PATIENCE * seconds if impatient else math.inf
    called: set[str] = set()
    references = {name: stand_ins.lend(known[name].expected, called) for name in request["replaced"]}
    if request.get("task") == "rehearse":
        with rehearsal.generators_kept():
            return _rehearse(namespace, request, references, (seconds, wall))

    function = namespace.get(request["function"])
    if not callable(function):
        return {"stop": "missing"}
    calls = [case for case in request["cases"] if not _lines(case)]
    if calls and not _accepts(function, max(map(len, calls))):
        return {"stop": "signature"}

    watch = Watch(namespace, request["rules"] | stand_ins.permits(references), seconds, wall)
    outcomes = []
    # Raising the barrier takes longer than most calls, so it stands for them all. Arguments are made outside.
    arguments = [_arguments(case) for case in request["cases"]]
    with stand_ins.standing_in(namespace, references, keep=function), watch.barrier:
        for args in arguments:
            outcomes.append(_attempt(watch, namespace, request, args))
            if watch.overdue or watch.delegated or outcomes[-1].get("error") in _FINAL:
                break
        classes = _classes_met(namespace, request, watch)

    def may_have_run(name: str) -> bool:
        own = namespace.get(name)
        if isinstance(own, FunctionType) and own.__globals__ is namespace:
            return id(own.__code__) in watch.codes
        return own in classes if isinstance(own, type) else True

    called.update(name for name, reference in references.items() if reference in classes)
    return {
        "stop": "delegated" if watch.delegated else "timeout" if watch.overdue else "",
        "library": watch.delegated,
        "outcomes": outcomes,
        "used": sorted(called) if references else list(filter(may_have_run, request["earlier"])),
        "literals": list(_literals([code.co_consts for code in watch.codes.values()]))[:MAX_LITERALS],
    }


def _lines(case: list[Any]) -> list[str]:
    """The steps of an encoded case, if it is a scenario."""
    match case:
        case [{"scenario": [lines, *_]}]:
            return lines
    return []


def _classes_met(namespace: dict[str, Any], request: dict[str, Any], watch: Watch) -> set[type]:
    """The classes that the steps, or the code that has run, refer to by name; and their bases."""
    names = {request["function"]}
    for code in watch.codes.values():
        names.update(code.co_names)
    for line in {line for case in request["cases"] for line in _lines(case)}:
        names.update(scenarios.names_in(line))
    values = (namespace.get(name) for name in names)
    return {base for value in values if isinstance(value, type) for base in value.__mro__}


def _rehearse(
    namespace: dict[str, Any], request: dict[str, Any], references: dict[str, Function], limits: Any
) -> dict[str, Any]:
    """Run each of the edited ``sources`` up to its first exception, for as long as the ``work`` lasts."""
    name, meter, runs, room = request["function"], rehearsal.Meter(), [], _MAX_REHEARSED
    in_steps = {
        each for case in request["cases"] for line in _lines(case) for each in scenarios.names_in(line)
    }
    needed = [name, *(each for each in request["earlier"] if each in in_steps)]
    scope: dict[str, Any] = {}
    # No rules: the function has kept them, and the edits bring in nothing that they forbid.
    watch = Watch(scope, {}, *limits)
    for source in request["sources"]:
        if meter.calls >= request["work"] or room < 0:
            break
        meter.calls += _COMPILING + len(source) // 8
        outcomes: list[dict[str, Any]] = []
        try:
            scope.clear()
            tools = [tool for tool in request["tools"] if tool in source]
            rehearsal.apart(namespace, [*needed, *tools], scope, references, request["rules"])
            with quiet():
                watch.call(exec, [rehearsal.compiled(source), scope])
        except Exception as error:
            outcomes.append({"error": type(error).__name__})
        for case in [] if outcomes else request["cases"]:
            meter.calls += _REPORTING
            outcomes.append(
                _attempt(watch, scope, request, _arguments(case), meter.limited(request["calls"]))
            )
            if "error" in outcomes[-1]:
                break
        if watch.overdue or outcomes[-1].get("error") == "KeyboardInterrupt":
            return {"stop": "timeout"}
        runs.append({"outcomes": outcomes})
        room -= wire.length(outcomes)
    return {"runs": runs, "work": [meter.calls]}


def _arguments(case: list[Any]) -> list[Any] | None:
    """An encoded case's arguments, or None if making them needs a result that the key does not have."""
    withheld = Withheld.count
    with suppress(Withheld):
        args = wire.decode(case, stand_ins.build)
        if Withheld.count == withheld:
            return args
    return None


def _attempt(
    watch: Watch,
    namespace: dict[str, Any],
    request: dict[str, Any],
    args: list[Any] | None,
    counting: AbstractContextManager[None] | None = None,
) -> dict[str, Any]:
    """One call of the request's function, or one scenario."""
    if args is None:
        return {"error": Withheld.__name__}
    withheld = Withheld.count
    given, function = args, namespace[request["function"]]
    played: list[Any] = []
    if scenario := scenario_in(args):
        names = [*request["earlier"], request["function"]]
        given = list(scenario.values.values())
        function, args = _player(scenario, {n: namespace[n] for n in names if n in namespace}), [played]
    before = changes.snapshots(given)
    outcome: dict[str, Any]
    with quiet() as printed:
        try:
            with counting or nullcontext():
                value = watch.call(function, args)
            outcome = {"value": wire.encode_result(value), "changed": changes.positions(given, before)}
        except BaseException as error:
            outcome = _describe(error, watch)
        if scenario:
            outcome["steps"] = [_describe(s, watch) if isinstance(s, Exception) else s for s in played]
    if Withheld.count != withheld:
        outcome = {"error": Withheld.__name__}
    return outcome | watch.delegated_at | {"printed": printed.getvalue()}


def _player(scenario: Scenario, answers: dict[str, Any]) -> Callable[[list[Any]], None]:
    """A function that plays it into a list. If it is stopped, the steps that ended are there."""
    scope = scenarios.scope_for(scenario, answers)
    classes = {name: (each,) for name, each in answers.items() if isinstance(each, type)}
    encode = partial(wire.encode_result, classes=classes)

    def player(played: list[Any]) -> None:
        played.extend(scenarios.play(scenario, scope, lambda value: {"value": encode(value)}))

    return player


def _describe(error: BaseException, watch: Watch) -> dict[str, Any]:
    """The exception, and the last line of the student's own on its way."""
    try:
        message = str(error).strip()[:MAX_TEXT]
    except Exception:
        message = ""
    bases = [base.__name__ for base in type(error).__mro__[1 : MAX_BASES + 1]]
    outcome = {"error": type(error).__name__, "message": message, "bases": bases}
    step, last = error.__traceback__, None
    while step:
        last = step if watch.is_students(step.tb_frame) else last
        step = step.tb_next
    return outcome | _scene(last) if last else outcome


def _scene(step: TracebackType) -> dict[str, Any]:
    """The line, the expression in it that failed, and the shapes of the arrays that it names."""
    frame = step.tb_frame
    scene: dict[str, Any] = {**place(frame, step.tb_lineno), "number": [step.tb_lineno or 0]}
    if not scene["line"]:
        return scene
    line = linecache.getline(frame.f_code.co_filename, step.tb_lineno).encode()
    first, last, start, end = next(islice(frame.f_code.co_positions(), step.tb_lasti // 2, None))
    failed = scene["line"]
    if first == last == step.tb_lineno and start is not None:
        scene["columns"] = [len(line[:each].decode(errors="ignore").lstrip()) for each in (start, end)]
        failed = line[start:end].decode(errors="ignore")
    values = {name: frame.f_locals.get(name) for name in re.findall(r"(?<![\w.])\w+", failed)}
    shapes = [f"`{name}`, {value.shape}" for name, value in values.items() if type(value) is np.ndarray]
    deeper = (str(each.f_globals.get("__name__")) for each, _ in traceback.walk_tb(step.tb_next))
    inside = any(module.startswith("nnetcourse.") and not module.startswith(__package__) for module in deeper)
    return scene | {"shapes": shapes[:MAX_SHAPES], "inside": inside}


def _accepts(function: Function, count: int) -> bool:
    if not isinstance(function, FunctionType):
        return True
    try:
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    return True


def _literals(constants: Iterable[Any]) -> Iterator[float]:
    """The sizes of the numbers written in the code."""
    for constant in constants:
        if isinstance(constant, tuple | frozenset):
            yield from _literals(constant)
        elif isinstance(constant, CodeType):
            yield from _literals(constant.co_consts)
        elif isinstance(constant, int | float) and abs(constant) < 1e300:
            yield abs(float(constant))
