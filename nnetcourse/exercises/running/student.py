"""The student's half: run a function on the requested cases, and say in plain data what happened.

It knows no seed and no expected value, and decides nothing.
"""

import dis
import inspect
import math
import traceback
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from nnetcourse.exercises import registry
from nnetcourse.exercises.declaration import Exercise, Function
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.protocol.reply import MAX_LITERALS, MAX_TEXT
from nnetcourse.exercises.running import delegation, stand_ins
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.watch import Watch, place

#: The wall-clock limit in a notebook, for code that waits, as a multiple of the CPU limit.
_PATIENCE = 10
#: After these exceptions there is no point in trying another case.
_FINAL = ("KeyboardInterrupt", "MemoryError")


def request(exercise: Exercise, cases: list[Any], replaced: Iterable[str] = ()) -> dict[str, Any]:
    """What ``answer`` takes, for encoded ``cases``. References stand in for the ``replaced`` functions."""
    return {
        "assignment": exercise.assignment,
        "extra": exercise.extra,
        "function": exercise.name,
        "seconds": exercise.seconds,
        "rules": delegation.rules(exercise.forbidden, exercise.allowed),
        "cases": cases,
        "replaced": list(replaced),
    }


def answer(namespace: dict[str, Any], request: dict[str, Any], *, impatient: bool = False) -> dict[str, Any]:
    """Run the student's function. Only an ``impatient`` run, as in a notebook, looks at the wall clock."""
    known = registry.load(request["assignment"], request["extra"])
    exercise, function = known[request["function"]], namespace.get(request["function"])
    if not callable(function):
        return {"stop": "missing"}
    if not _accepts(function, max(map(len, request["cases"]))):
        return {"stop": "signature"}

    called: set[str] = set()
    references = {name: stand_ins.lend(known[name].expected, called) for name in request["replaced"]}
    seconds = request["seconds"]
    watch = Watch(namespace, request["rules"], seconds, _PATIENCE * seconds if impatient else math.inf)
    outcomes = []
    with stand_ins.standing_in(namespace, references, keep=function):
        for case in request["cases"]:
            outcomes.append(_attempt(watch, function, case))
            if watch.overdue or watch.delegated or outcomes[-1].get("error") in _FINAL:
                break

    def may_have_run(name: str) -> bool:
        own = namespace.get(name)
        return (
            not isinstance(own, FunctionType)
            or own.__globals__ is not namespace
            or id(own.__code__) in watch.codes
        )

    return {
        "stop": "delegated" if watch.delegated else "timeout" if watch.overdue else "",
        "library": watch.delegated,
        "outcomes": outcomes,
        "used": sorted(called) if references else [e.name for e in exercise.earlier if may_have_run(e.name)],
        "unread": _unread(function),
        "literals": list(_literals([code.co_consts for code in watch.codes.values()]))[:MAX_LITERALS],
    }


def _attempt(watch: Watch, function: Function, case: list[Any]) -> dict[str, Any]:
    args = wire.decode(case, stand_ins.build)
    before = [wire.encode(arg) for arg in args]
    outcome: dict[str, Any]
    with quiet() as printed:
        try:
            outcome = {"value": wire.encode_result(watch.call(function, args))}
            outcome["changed"] = [i for i, arg in enumerate(args) if _has_changed(arg, before[i])]
        except BaseException as error:
            outcome = _describe(error, watch)
    return outcome | watch.delegated_at | {"printed": printed.getvalue()}


def _has_changed(arg: Any, before: Any) -> bool:
    try:
        return wire.encode(arg) != before
    except wire.Malformed:
        return True


def _describe(error: BaseException, watch: Watch) -> dict[str, Any]:
    """The exception, and the last line of the student's own on its way."""
    try:
        message = str(error).strip()[:MAX_TEXT]
    except Exception:
        message = ""
    outcome = {"error": type(error).__name__, "message": message}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if watch.is_students(frame):
            outcome |= place(frame, number)
    return outcome


def _accepts(function: Function, count: int) -> bool:
    if not isinstance(function, FunctionType):
        return True
    try:
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    return True


def _unread(function: Function) -> list[int]:
    """The positions of the parameters that the function never mentions."""
    if not isinstance(function, FunctionType):
        return []
    code = function.__code__
    read = set(code.co_cellvars)
    for op in dis.get_instructions(code):
        if "LOAD_FAST" in op.opname:
            read.update(op.argval if isinstance(op.argval, tuple) else [op.argval])
    return [i for i, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in read]


def _literals(constants: Iterable[Any]) -> Iterator[float]:
    """The sizes of the numbers written in the code."""
    for constant in constants:
        if isinstance(constant, tuple | frozenset):
            yield from _literals(constant)
        elif isinstance(constant, CodeType):
            yield from _literals(constant.co_consts)
        elif isinstance(constant, int | float) and abs(constant) < 1e300:
            yield abs(float(constant))
