"""What counts as handing the work to a library.

It goes by what runs, never by the text: an alias is caught, and a comment, an unused import or a function of
the student's own called ``expit`` is not. ``barrier`` enforces the rules on functions written in Python. A
compiled one cannot be barred, so the lines that have run are searched for those that the rules forbid.
"""

import builtins
import dis
import gc
import inspect
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise, Function, Rules
from nnetcourse.exercises.running.barrier import is_forbidden

#: By identity, each object with its dotted name.
_Sought = dict[int, tuple[str, Any]]
#: The flag of a class that is written in C.
_IMMUTABLE_TYPE = 1 << 8
#: The checker is off limits in every course, and with it the declarations; but not what runs an answer.
_CHECKER = {
    "nnetcourse.exercises": True,
    f"{__package__}": False,
    f"{__package__}.stand_ins.build": True,
    f"{__package__}.stand_ins.lend": True,
    f"{__package__}.stand_ins.lend.<locals>": False,
}


def rules(exercise: Exercise) -> dict[str, bool]:
    """Whether each dotted name is forbidden: the course's rules, with the exercise's changes."""
    forbidden = {dotted(entry): True for entry in exercise.forbidden}
    allowed = {dotted(entry): False for entry in exercise.allowed}
    return dict(exercise.rules) | _CHECKER | forbidden | allowed


def dotted(entry: str | Function) -> str:
    if isinstance(entry, str):
        return f"builtins.{entry}" if hasattr(builtins, entry) else entry
    return f"{entry.__module__}.{entry.__qualname__}"


def library_of(name: str) -> str:
    """The library as a student knows it: ``pandas``, ``scipy.special``."""
    parts = name.split(".")
    if parts[0] == "builtins":
        return parts[-1]
    return ".".join(parts[: 2 if parts[0] == "scipy" else 1]).lstrip("_")


def unbarred_in(value: Any, rules: dict[str, bool]) -> Iterator[str]:
    """What ``value`` is or holds that is forbidden, and that ``barrier`` may not stop."""
    return _held(value, _unbarred(tuple(rules.items()), len(sys.modules)), depth=2)


def unbarred_on(frame: FrameType, lines: set[int], rules: dict[str, bool]) -> Iterator[tuple[str, int]]:
    """The same, of all that these lines of a function refer to; and where."""
    if not (sought := _unbarred(tuple(rules.items()), len(sys.modules))):
        return
    scopes = frame.f_locals, frame.f_globals, frame.f_builtins
    for number, (root, *attributes) in _references(frame.f_code, lines):
        value = next((scope[root] for scope in scopes if root in scope), None)
        if "." in root:
            value = sys.modules.get(root)
        for attribute in attributes:
            if id(value) in sought and not isinstance(value, ModuleType):
                break
            if (member := inspect.getattr_static(value, attribute, None)) is None or isinstance(value, dict):
                break
            value = member
        yield from ((name, number) for name in _held(value, sought, depth=2))


def _held(value: Any, sought: _Sought, depth: int) -> Iterator[str]:
    if id(value) in sought:
        yield sought[id(value)][0]
    elif sought and depth and not isinstance(value, ModuleType | FunctionType | type):
        for part in gc.get_referents(value)[:50]:
            if not isinstance(part, ModuleType):  # a compiled function holds its own
                yield from _held(part, sought, depth - 1)


@lru_cache(maxsize=32)
def _unbarred(entries: Rules, modules_loaded: int) -> _Sought:
    """The forbidden functions that are compiled, or that a rule names by another than their own module.

    Also each module that has some and allows nothing, since ``getattr`` would give them.
    """
    rules, found = dict(entries), _Sought()
    packages = {name.partition(".")[0] for name in rules} - {"nnetcourse"}
    parents = {name.rpartition(".")[0] for name in rules}
    for path, module in list(sys.modules.items()):
        if path.partition(".")[0] not in packages or not (path in parents or is_forbidden(path, rules)):
            continue
        for key, value in list(getattr(module, "__dict__", {}).items()):
            name = f"{path}.{key}"
            if key.startswith("_") or not callable(value) or not is_forbidden(name, rules):
                continue
            if name in rules or (_is_compiled(value) and _belongs(value, key, module)):
                found.setdefault(id(value), (name, value))
                if path not in parents:
                    found[id(module)] = path, module
    return found


def _is_compiled(function: Any) -> bool:
    if isinstance(function, type):
        return bool(function.__flags__ & _IMMUTABLE_TYPE)
    return inspect.isbuiltin(function) or isinstance(function, np.ufunc)


def _belongs(function: Any, key: str, module: ModuleType) -> bool:
    """Whether it is its library's own, unlike the ``sqrt`` that ``statistics`` imports."""
    package = module.__name__.partition(".")[0]
    if package in sys.stdlib_module_names and key in vars(module).get("__all__", ()):
        return True
    if isinstance(function, np.ufunc):
        return package == "numpy" or vars(np).get(function.__name__) is not function
    home = function.__module__ or type(getattr(function, "__self__", None)).__module__
    return home.partition(".")[0].lstrip("_") == package


def _references(code: CodeType, lines: set[int]) -> list[tuple[int, list[str]]]:
    """The dotted names, such as ``["sp", "special", "expit"]``, that these lines read, each with its line."""
    chains: list[tuple[int, list[str]]] = []
    is_open = False
    for op in dis.get_instructions(code):
        number = (op.positions and op.positions.lineno) or 0
        if number not in lines or op.opname == "EXTENDED_ARG":
            continue
        if op.opname in {"LOAD_ATTR", "LOAD_METHOD"}:
            if is_open:
                chains[-1][1].append(op.argval)
            continue
        is_open = any(kind in op.opname for kind in ("LOAD_FAST", "LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"))
        if is_open:
            # Since Python 3.13 one instruction may name two variables.
            names = op.argval if isinstance(op.argval, tuple) else (op.argval,)
            chains += [(number, [name]) for name in names[op.opname.startswith("STORE") :]]
        elif op.opname == "LOAD_CONST" and isinstance(op.argval, str) and "." in op.argval:
            chains.append((number, [op.argval]))  # it may name a module to import
    return chains
