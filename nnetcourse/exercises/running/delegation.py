"""What counts as handing the work to a library.

It goes by what runs, never by the text: an alias is caught, and a comment, an unused import or a function of
the student's own called ``expit`` is not. ``barrier`` enforces the rules on functions written in Python. A
compiled one cannot be barred, so the lines that have run are searched for those of ``scipy.special``.
"""

import dis
import gc
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise, Function

_SPECIAL = "scipy.special"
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
    return entry if isinstance(entry, str) else f"{entry.__module__}.{entry.__qualname__}"


def library_of(name: str) -> str:
    """The library as a student knows it: ``pandas``, ``scipy.special``."""
    parts = name.split(".")
    return ".".join(parts[: 2 if parts[0] == "scipy" else 1])


def special_in(value: Any, depth: int = 2) -> Iterator[str]:
    """The compiled functions of ``scipy.special`` that ``value`` is or holds. Calling one leaves no frame."""
    special = sys.modules.get(_SPECIAL)
    if special is None:
        return
    if value is special or (type(value) is str and value == _SPECIAL):
        yield _SPECIAL
    elif isinstance(value, np.ufunc):
        name = value.__name__
        if vars(special).get(name) is value:
            yield f"{_SPECIAL}.{name}"
    elif depth and not isinstance(value, ModuleType | FunctionType | type):
        for part in gc.get_referents(value)[:50]:
            if not isinstance(part, str):
                yield from special_in(part, depth - 1)


def special_on(frame: FrameType, lines: set[int]) -> Iterator[tuple[str, int]]:
    """The compiled functions of ``scipy.special`` that these lines of a function refer to, and where."""
    if _SPECIAL not in sys.modules:
        return
    scope = frame.f_locals
    for number, (root, *attributes) in _references(frame.f_code, lines):
        value = root if root == _SPECIAL else scope[root] if root in scope else frame.f_globals.get(root)
        for attribute in attributes:
            if (member := inspect.getattr_static(value, attribute, None)) is None or isinstance(value, dict):
                break
            value = member
        yield from ((name, number) for name in special_in(value))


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
        elif op.opname == "LOAD_CONST" and op.argval == _SPECIAL:
            chains.append((number, [_SPECIAL]))
    return chains
