"""Our code that the student's function may call: given arguments, and references in place of earlier work."""

import importlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import reduce
from types import FunctionType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Function
from nnetcourse.exercises.running import classes


def lend(function: Function, log: set[str] | None = None) -> Function:
    """Wrap ``function`` so that calling it is not delegation. A call puts its name into ``log``.

    A class is lent as it is, so that it can be a base and have instances: ``permits`` lets its methods run.
    """
    if isinstance(function, type):
        return function

    def lent(*args: Any, **keywords: Any) -> Any:
        if log is not None:
            log.add(function.__name__)
        result = function(*map(_as_array, args), **{name: _as_array(v) for name, v in keywords.items()})
        return lend(result) if callable(result) else result

    return lent


def permits(references: Mapping[str, Function]) -> dict[str, bool]:
    """The rules that let an answer call the methods of the classes among these."""
    lent = (each for each in references.values() if isinstance(each, type))
    methods = (function for kind in lent for function in classes.functions(kind))
    return {f"{each.__globals__.get('__name__')}.{each.__code__.co_qualname}": False for each in methods}


def factory_named(factory: str) -> Any:
    module, name = factory.split(":")
    return reduce(getattr, name.split("."), importlib.import_module(module))


def build(factory: str, args: list[Any]) -> Any:
    """Make a ``Given`` argument."""
    made = factory_named(factory)(*args)
    if callable(made):
        made = lend(made)
        vars(made)["made_from"] = args  # by which a tape knows it
    return made


@contextmanager
def standing_in(
    namespace: dict[str, Any], references: Mapping[str, Function], keep: object
) -> Iterator[None]:
    """Replace the student's answers for a while, under their own names and any other. ``keep`` stays."""
    with ExitStack() as undo:
        for name, reference in references.items():
            if name not in namespace:
                undo.callback(namespace.pop, name, None)
                namespace[name] = reference
                continue
            own = namespace[name]
            if own is keep:
                continue
            if isinstance(own, FunctionType) and own.__globals__ is namespace and not own.__closure__:
                # Changing the function itself also reaches closures, default arguments and tables.
                undo.callback(setattr, own, "__code__", own.__code__)
                undo.callback(setattr, own, "__kwdefaults__", own.__kwdefaults__)
                own.__code__, own.__kwdefaults__ = _forward.__code__, {"_to": reference}
                continue
            if classes.is_own(own, namespace) and isinstance(reference, type):
                _adopt_heirs(own, reference, undo)
            aliases = (
                [alias for alias, value in namespace.items() if value is own] if callable(own) else [name]
            )
            undo.callback(namespace.update, dict.fromkeys(aliases, own))
            namespace.update(dict.fromkeys(aliases, reference))
        yield


def _adopt_heirs(own: type, reference: type, undo: ExitStack) -> None:
    """Make the classes that derive from the student's derive from the reference, where Python allows it."""
    heirs: list[type] = type.__subclasses__(own)
    for heir in heirs:
        bases = heir.__bases__
        with suppress(TypeError):
            heir.__bases__ = tuple(reference if base is own else base for base in bases)
            undo.callback(setattr, heir, "__bases__", bases)


def _forward(*args: Any, _to: Function, **keywords: Any) -> Any:
    return _to(*args, **keywords)


def _as_array(value: Any) -> Any:
    """Students pass lists of numbers where the library wants arrays."""
    if isinstance(value, list) and value:
        try:
            array = np.array(value)
        except ValueError:
            return value
        return array if array.dtype.kind in "bif" else value
    return value


#: Ours, though it runs with the student's globals.
FORWARD = _forward.__code__
