"""Sends a function of a private declaration, with what it uses, to a process that lacks the file.

It is a pickle in which code goes as text, so that any Python can read it. It only ever travels from the
instructor. Each secret function on the way is left behind, and a tape goes in its place.
"""

import ast
import base64
import copy
import importlib
import io
import pickle
import sys
import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from nnetcourse.exercises.bundles import PRIVATE_PREFIX
from nnetcourse.exercises.keys.source import Secrets, definition, is_instructors
from nnetcourse.exercises.protocol import wire, with_pandas
from nnetcourse.exercises.registry import OWN_FILE
from nnetcourse.exercises.running.rehearsal import names_in

_SENT = PRIVATE_PREFIX.replace("extra_", "sent_")


class CannotTravel(Exception):
    """It needs a secret, or something that cannot be pickled."""


def renamed(dotted: str) -> str:
    """What a name of the instructor's file is called where it arrives."""
    return dotted.replace(PRIVATE_PREFIX, _SENT)


def pack(value: Any, secrets: Secrets, tape_for: Callable[[Any], int] | None = None) -> str:
    """``tape_for`` numbers the tape of a secret function. Without it, none may be needed."""
    try:
        _Packer(stream := io.BytesIO(), secrets, tape_for).dump(value)
    except Exception as error:
        raise CannotTravel from error
    if PRIVATE_PREFIX.encode() in stream.getvalue():  # something that would look for the file
        raise CannotTravel
    return base64.b64encode(stream.getvalue()).decode()


def unpack(packed: str, tapes: Sequence[Any] = ()) -> Any:
    class _Unpacker(pickle.Unpickler):
        def persistent_load(self, name: Any) -> Any:
            return tapes[name] if isinstance(name, int) else name[0](name[1])

    return _Unpacker(io.BytesIO(base64.b64decode(packed))).load()


def made(packed: str, *args: Any) -> Any:
    """The factory of a ``Given`` whose own comes packed."""
    return _unpacked_once(packed)(*args)


_unpacked_once = cache(unpack)


def module_named(name: str) -> ModuleType:
    if name.startswith(_SENT):
        return sys.modules.setdefault(name, ModuleType(name))
    return importlib.import_module(name)


class _Packer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, secrets: Secrets, tape_for: Callable[[Any], int] | None) -> None:
        super().__init__(stream, 4)
        self._secrets, self._tape_for = secrets, tape_for

    def persistent_id(self, value: Any) -> Any:
        if type(value) in (set, frozenset):  # their order changes from one run to the next
            return type(value), sorted(value, key=repr)
        if is_instructors(value) and self._secrets.hold(value):
            if isinstance(value, type) or not self._tape_for:
                raise CannotTravel
            return self._tape_for(value)
        return None

    def reducer_override(self, value: Any) -> Any:
        if with_pandas.is_table(value):  # one version of pandas cannot read another's pickles
            return wire.decode, (wire.encode(value, strict=True), None)
        if with_pandas.is_sequence(value):
            raise CannotTravel
        if isinstance(value, ModuleType):
            return importlib.import_module, (value.__name__,)
        if isinstance(value, type) and is_instructors(value):
            return _reduced_class(value)
        if isinstance(value, FunctionType) and (is_instructors(value) or "<" in value.__qualname__):
            return _reduced_function(value)
        if hasattr(value, "cache_info") and is_instructors(getattr(value, "__wrapped__", None)):
            return cache, (value.__wrapped__,)
        return NotImplemented


def _reduced_function(function: FunctionType) -> Any:
    """Its decorators have been applied, and its defaults worked out: those go as values."""
    node, code, scope = copy.deepcopy(definition(function)), function.__code__, function.__globals__
    assert isinstance(node, ast.FunctionDef | ast.Lambda)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    if isinstance(node, ast.Lambda):
        body = f"return {ast.unparse(node)}"
    else:
        # Under its own name it would call itself, and not what that name stands for.
        node.name, node.decorator_list, node.returns = "_sent", [], None
        node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
        body = f"{ast.unparse(node)}\nreturn _sent"
    text = f"def make({', '.join(code.co_freevars)}):\n{textwrap.indent(body, ' ')}"
    used = sorted(names_in(code) & scope.keys()) if is_instructors(function) else []
    state = (
        {name: scope[name] for name in used},
        dict(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True)),
        function.__defaults__,
        function.__kwdefaults__,
        vars(function),
    )
    return _function, (renamed(scope["__name__"]), text, code.co_qualname), state, None, None, _fill


def _function(module: str, text: str, name: str) -> FunctionType:
    scope: dict[str, Any] = {}
    exec(compile(text, OWN_FILE, "exec"), vars(module_named(module)), scope)
    function = scope["make"](*range(scope["make"].__code__.co_argcount))
    function.__name__, function.__qualname__ = name.rpartition(".")[2], name
    function.__code__ = function.__code__.replace(co_name=function.__name__, co_qualname=name)
    return function


def _fill(function: FunctionType, state: Any) -> None:
    """After it exists, since it may lead back to itself."""
    used, enclosed, function.__defaults__, function.__kwdefaults__, attributes = state
    function.__globals__.update(used)
    vars(function).update(attributes)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        cell.cell_contents = enclosed[name]


def _reduced_class(kind: type) -> Any:
    node, scope = definition(kind), vars(sys.modules[kind.__module__])
    assert node
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} - {kind.__name__}
    used = {name: scope[name] for name in sorted(names & scope.keys())}
    return _class, (renamed(kind.__module__), ast.unparse(node), kind.__name__, used)


def _class(module: str, text: str, name: str, used: dict[str, Any]) -> type:
    scope = vars(module_named(module))
    scope.update(used)
    if name not in scope:
        exec(compile(text, OWN_FILE, "exec"), scope)
    return scope[name]
