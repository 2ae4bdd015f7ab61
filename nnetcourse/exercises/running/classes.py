"""What can be told of a class by looking at it: its functions, and its text."""

import inspect
import linecache
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import FunctionType
from typing import Any, TypeGuard

#: The special methods that a class on loan answers to. None of them shows its code.
_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_OTHERS = (
    "neg pos abs invert round eq ne lt le gt ge hash bool int float index len contains getitem setitem "
    "delitem iter next reversed call str repr"
)
OPERATORS = frozenset(
    [f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i")]
    + [f"__{name}__" for name in _OTHERS.split()]
)
#: The names of a class's ``"methods"``, and of its ``"properties"``.
Members = dict[str, list[str]]


def is_own(value: Any, namespace: dict[str, Any]) -> TypeGuard[type]:
    """Whether it is a class that the notebook defines."""
    return isinstance(value, type) and value.__module__ == namespace.get("__name__")


def functions(kind: type) -> Iterator[FunctionType]:
    """Those behind its methods and properties, and those of its bases."""
    for base in kind.__mro__:
        for member in vars(base).values():
            yield from _behind(member)


def _behind(member: Any) -> Iterator[FunctionType]:
    inner: list[Any] = []
    if isinstance(member, FunctionType):
        yield member
        inner = [vars(member).get("__wrapped__")]
    elif isinstance(member, staticmethod | classmethod):
        inner = [member.__func__]
    elif isinstance(member, property):
        inner = [member.fget, member.fset, member.fdel]
    elif isinstance(member, cached_property):
        inner = [member.func]
    for each in inner:
        yield from _behind(each)


def methods(kind: type) -> list[str]:
    """The names of its public methods and its operators."""
    members = {name: member for base in kind.__mro__[-2::-1] for name, member in vars(base).items()}
    return [
        name
        for name, member in members.items()
        if (name in OPERATORS or not name.startswith("_"))
        and callable(member)
        and not isinstance(member, staticmethod | type)
    ]


def properties(kind: type) -> list[str]:
    """The names of the public ones."""
    members = inspect.getmembers(kind, lambda member: isinstance(member, property | cached_property))
    return [name for name, _ in members if not name.startswith("_")]


def source(kind: type) -> str:
    """Its definition, which is found by way of its methods; or nothing."""
    for function in functions(kind):
        code = function.__code__
        if code.co_qualname.startswith(f"{kind.__name__}."):
            lines = tuple(linecache.getlines(code.co_filename))
            if text := _block_around(lines, code.co_firstlineno, kind.__name__):
                return text
    return ""


@lru_cache(maxsize=64)
def _block_around(lines: tuple[str, ...], number: int, name: str) -> str:
    """The ``class`` statement of this name that holds a line, with its decorators."""
    starts = [i for i, line in enumerate(lines[:number]) if re.match(rf"\s*class\s+{name}\b", line)]
    if not starts:
        return ""
    start = starts[-1]
    while start and lines[start - 1].lstrip().startswith("@"):
        start -= 1
    try:
        block = inspect.getblock(list(lines[start:]))
    except Exception:  # the file is no longer the text that was compiled
        return ""
    return textwrap.dedent("".join(block).expandtabs(4)).rstrip() + "\n"
