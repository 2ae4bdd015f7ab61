"""Puts forbidden functions out of an answer's reach.

Each has its code swapped for a guard's, so it is the same under any name, in any thread and in a forked
process. The guard lets only the libraries through, which need their own functions to do what is allowed.

It imports nothing but the standard library: every interpreter that starts in the sandbox loads it.
"""

import gc
import json
import sys
import warnings
from collections.abc import Callable
from functools import cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

#: How the message of a refusal begins; the function's dotted name follows.
REFUSED = "En este ejercicio no se puede usar "
#: It calls the answer, which may be a forbidden function itself.
_CALLER = "nnetcourse.exercises.running.watch"
_load = SourceFileLoader.exec_module


def is_forbidden(name: str, rules: dict[str, bool]) -> bool:
    """The most specific rule decides."""
    while name and name not in rules:
        name = name.rpartition(".")[0]
    return rules.get(name, False)


def package_of(scope: dict[str, Any]) -> str:
    return str(scope.get("__name__")).partition(".")[0]


def is_installed(frame: FrameType) -> bool:
    """Whether it runs Python's own code, or that of an installed package."""
    return package_of(frame.f_globals) in sys.stdlib_module_names or "-packages" in frame.f_code.co_filename


@cache
def _template(cells: int) -> CodeType:
    """Code that hands its arguments to its one constant. A function's code must fit its closure."""
    names = "".join(f"c{number}, " for number in range(cells))
    scope: dict[str, Any] = {}
    exec(
        f"def make({names}):\n def barred(*a, **k):\n  return 'guard'.call(a, k)\n  {names}\n return barred",
        scope,
    )
    return scope["make"](*range(cells)).__code__


class _Guard:
    def __init__(self, function: FunctionType) -> None:
        self.function, self.own = function, function.__code__
        self.name = f"{function.__globals__['__name__']}.{self.own.co_qualname}"
        self.copy = FunctionType(
            self.own, function.__globals__, None, function.__defaults__, function.__closure__
        )
        self.copy.__kwdefaults__ = function.__kwdefaults__
        code = _template(len(self.own.co_freevars))
        self.barred = code.replace(co_consts=tuple(self if c == "guard" else c for c in code.co_consts))

    def call(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if Barrier.standing:
            Barrier.standing.admit(self.name, sys._getframe(1).f_back)
        return self.copy(*args, **keywords)


class _Census:
    """Every function of the packages that rules have named, closures and copies included."""

    def __init__(self) -> None:
        self._packages: set[str] = set()
        self._seen: set[FunctionType] = set()
        self._guards: list[_Guard] = []
        self._forbidden: dict[tuple[tuple[str, bool], ...], tuple[int, list[_Guard]]] = {}
        self._modules = 0

    def expire(self) -> None:
        """Look again next time: other code has run, and may have made new functions."""
        self._modules = 0

    def forbidden(self, rules: dict[str, bool], packages: set[str]) -> list[_Guard]:
        if self._modules != len(sys.modules) or not packages <= self._packages:
            self._modules, self._packages = len(sys.modules), self._packages | packages
            for found in [each for each in gc.get_objects() if type(each) is FunctionType]:
                if found not in self._seen and package_of(found.__globals__) in self._packages:
                    self._guards.append(guard := _Guard(found))
                    self._seen |= {found, guard.copy}
        done, chosen = self._forbidden.get(key := tuple(rules.items()), (0, []))
        chosen += [guard for guard in self._guards[done:] if is_forbidden(guard.name, rules)]
        self._forbidden[key] = len(self._guards), chosen
        return chosen


census = _Census()


class Barrier:
    """While it is entered, a forbidden call raises ``PermissionError`` if ``refuses(name, caller)``."""

    standing: "Barrier | None" = None

    def __init__(self, rules: dict[str, bool], refuses: Callable[[str, FrameType | None], bool]) -> None:
        self._rules, self._refuses = rules, refuses
        self._packages = {name.partition(".")[0] for name in rules}
        self._guards: list[_Guard] = []

    def __enter__(self) -> None:
        if self._rules and not Barrier.standing:
            self._guards = census.forbidden(self._rules, self._packages)
            Barrier.standing = self
            SourceFileLoader.exec_module = _load_and_bar  # type: ignore[method-assign,assignment]
            with warnings.catch_warnings(action="ignore"):  # about a generator's code
                for guard in self._guards:
                    guard.function.__code__ = guard.barred

    def __exit__(self, *error: object) -> None:
        if Barrier.standing is self:
            Barrier.standing = None
            SourceFileLoader.exec_module = _load  # type: ignore[method-assign]
            with warnings.catch_warnings(action="ignore"):
                for guard in self._guards:
                    guard.function.__code__ = guard.own

    def admit(self, name: str, frame: FrameType | None) -> None:
        """Code that only passes a call on, such as ``np.vectorize`` or a pool, answers for nobody."""
        while frame and (module := frame.f_globals.get("__name__")) != _CALLER:
            code = frame.f_code.co_name
            genuine = getattr(sys.modules.get(str(module)), "__dict__", None) is frame.f_globals
            if genuine and package_of(frame.f_globals) in self._packages and code != "<module>":
                return
            if not is_installed(frame):
                break
            if code == "__del__" or module == "importlib._bootstrap":  # not at the answer's request
                return
            frame = frame.f_back
        if self._refuses(name, frame):
            raise PermissionError(REFUSED + name)


def _load_and_bar(loader: SourceFileLoader, module: ModuleType) -> None:
    """A library that an answer imports is loaded in the open, and barred with the rest."""
    barrier = Barrier.standing
    if not barrier or package_of(vars(module)) not in barrier._packages:
        return _load(loader, module)
    barrier.__exit__()
    try:
        return _load(loader, module)
    finally:
        census.expire()
        barrier.__enter__()


def follow(path: str) -> None:
    """For a process that an answer may hand work to: obey, from now on, whatever rules are in this file."""

    def refuses(name: str, caller: FrameType | None) -> bool:
        with open(path, "rb") as file:  # noqa: PTH123
            return is_forbidden(name, json.loads(file.read() or "{}"))

    Barrier({"nnetcourse": True, "nnetcourse.exercises.running": False}, refuses).__enter__()
