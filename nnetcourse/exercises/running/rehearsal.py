"""Where edited versions of the student's function run: a copy of what it uses, and a count of its work."""

import ast
import copy
import dis
import functools
import random
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, TypeGuard

import numpy as np

from nnetcourse.exercises.protocol import with_pandas
from nnetcourse.exercises.running import barrier, classes
from nnetcourse.exercises.running.quiet import quiet

#: Libraries that only compute, as do those that a course allows by name. Code that uses any other might draw
#: or write, and is not rerun.
_COMPUTES = frozenset(
    [
        "abc",
        "builtins",
        "cmath",
        "collections",
        "copy",
        "dataclasses",
        "datetime",
        "functools",
        "heapq",
        "_heapq",
        "itertools",
        "math",
        "_operator",
        "operator",
        "random",
        "statistics",
        "typing",
        "numpy",
        "pandas",
        "scipy",
        "warnings",
    ]
)
_EFFECTS = frozenset(
    [
        "open",
        "exec",
        "eval",
        "globals",
        "vars",
        "getattr",
        "setattr",
        "__import__",
        "get_ipython",
        "breakpoint",
        "display",
        "plots",
        "widgets",
        "plot",
        "save",
        "savez",
        "savetxt",
        "tofile",
        "dump",
        "to_csv",
        "to_excel",
        "to_json",
        "to_pickle",
        "to_parquet",
        "to_sql",
        "to_clipboard",
        "hist",
        "boxplot",
        "set_option",
        "set_printoptions",
    ]
)
#: A larger array of the notebook's is not worth copying for every edit.
_MAX_COPIED = 100_000
#: An edit may ask for a huge array, so those count too.
_ELEMENTS_A_CALL = 50
_MAY_NOT_END = re.compile(r"while|append|insert|extend|\]\s*=|[+*]=")
_GUARD, _MAX_DEPTH = "<guard>", 8
_GRACE = 100_000
#: An edit may make an operator call itself. It is stopped well short of Python's own limit, at which a
#: traced collection of garbage can crash Python 3.11.
_MAX_NESTED = 150
_CHECKER = "nnetcourse.exercises"


#: Given ``nan`` or ``inf``, these write straight to the terminal, and may never return.
_LAPACK = frozenset(["lstsq", "svd", "pinv", "eig", "eigh"])


class Unsafe(Exception):
    """Running the code again might leave a trace."""


class Spent(BaseException):
    """Raised inside code that has made too many calls, or is about to make one that may not end."""


def is_own(value: Any, namespace: dict[str, Any]) -> TypeGuard[FunctionType]:
    return isinstance(value, FunctionType) and value.__globals__ is namespace


@functools.lru_cache(maxsize=256)
def _instructions(code: CodeType) -> tuple[tuple[str, Any], ...]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    own = [(op.opname, op.argval) for op in dis.get_instructions(code) if op.opcode in dis.hasname]
    return (*own, *(op for each in inner for op in _instructions(each)))


def names_in(code: CodeType) -> set[str]:
    """The global names that a function and those inside it use."""
    return {name for op, name in _instructions(code) if op.endswith("_GLOBAL")}


@functools.lru_cache(maxsize=64)
def _definition(source: str) -> CodeType:
    return compile(source, "<class>", "exec", dont_inherit=True)


def names_in_class(source: str) -> tuple[list[str], list[str]]:
    """The notebook's names that a ``class`` statement uses as it runs, and those that its methods use."""
    code = _definition(source)
    return sorted({name for op, name in _instructions(code) if op == "LOAD_NAME"}), sorted(names_in(code))


def apart(
    namespace: dict[str, Any],
    names: Iterable[str],
    new: dict[str, Any],
    given: dict[str, Any],
    rules: dict[str, bool],
) -> None:
    """Fill ``new`` with what is ``given``, and copies of these names and all they use. Raises ``Unsafe``."""
    new.update(given, **{"__name__": "__main__", _GUARD: _refuse_cycles})

    def bring(name: str) -> None:
        if name in namespace and name not in new:
            new[name] = None
            if classes.is_own(namespace[name], namespace):
                define(name, classes.source(namespace[name]))
            else:
                new[name] = copied(namespace[name])

    def define(name: str, source: str) -> None:
        """A class is copied by running its text again."""
        if not source or namespace[name].__name__ != name or _has_effects(_definition(source), own=name):
            raise Unsafe
        at_once, later = names_in_class(source)
        for each in at_once:
            bring(each)
        with quiet():
            exec(_definition(source), new)
        for each in later:
            bring(each)

    def copied(value: Any) -> Any:
        if is_own(value, namespace):
            if value.__closure__ or _has_effects(value.__code__):
                raise Unsafe
            for name in names_in(value.__code__):
                bring(name)
            function = FunctionType(value.__code__, new, value.__name__, copied(value.__defaults__))
            function.__kwdefaults__ = copied(value.__kwdefaults__)
            return function
        if type(value) in (list, tuple, set, dict) and len(value) <= _MAX_COPIED:
            return type(value)(map(copied, value.items() if type(value) is dict else value))
        if isinstance(value, ModuleType):
            home = value.__name__
        else:
            home = getattr(value, "__module__", None) or type(value).__module__
        wraps = isinstance(value, functools.partial | np.vectorize)
        is_huge = (isinstance(value, np.ndarray) or with_pandas.is_table(value)) and value.size > _MAX_COPIED
        if wraps or is_huge or not (_computes(home) or is_allowed(value, rules)):
            raise Unsafe
        if isinstance(value, ModuleType | FunctionType):
            return value
        return copy.deepcopy(value)

    try:
        for name in names:
            bring(name)
        new.setdefault("np", np)  # edits call it by this name
    except Exception as error:  # also what cannot be copied, and a list that holds itself
        raise Unsafe from error


def is_safe(namespace: dict[str, Any], names: Iterable[str], rules: dict[str, bool]) -> bool:
    try:
        apart(namespace, names, {}, {}, rules)
    except Unsafe:
        return False
    return True


def _computes(module: str) -> bool:
    return module.partition(".")[0] in _COMPUTES


def is_allowed(value: Any, rules: dict[str, bool]) -> bool:
    """Whether the rules let an answer call this function or class, or its module, by name."""
    kind = value if hasattr(value, "__qualname__") else type(value)
    allowed = {name: not forbidden for name, forbidden in rules.items() if not name.startswith(_CHECKER)}
    return barrier.is_forbidden(
        f"{kind.__module__}.{kind.__qualname__}", allowed
    )  # the most specific decides


@functools.lru_cache(maxsize=256)
def _has_effects(code: CodeType, own: str = "") -> bool:
    """``own`` is the class that it defines, whose attributes it may set."""
    for op, name in _instructions(code):
        if name in _EFFECTS or (op == "IMPORT_NAME" and not _computes(name)):
            return True
    if {"IMPORT_NAME", "STORE_ATTR"} <= {op for op, _ in _instructions(code)}:
        return True  # a local name may then be a module's
    return any(name != own for name in _globals_altered(code))


def _globals_altered(code: CodeType) -> Iterator[str]:
    """The notebook's names whose attributes it sets, as ``np`` in ``np.e = 3``. A module is never copied."""
    loaded = {}
    for op in dis.get_instructions(code):
        start = op.positions and (op.positions.lineno, op.positions.col_offset)
        if op.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            loaded[start] = op.argval
        elif op.opname == "STORE_ATTR" and start in loaded:
            yield loaded[start]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_altered(inner)


def compiled(source: str) -> CodeType:
    """With guards against the two ways in which an edit could run for ever without ``Meter`` seeing it."""
    tree = _Guards().visit(ast.parse(source)) if _MAY_NOT_END.search(source) else source
    return compile(tree, "<edit>", "exec", dont_inherit=True)


class _Guards(ast.NodeTransformer):
    """Puts a call in each turn of a ``while``, and a look for cycles after each store into a container."""

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.expr():
                return node
            case ast.While(test):
                node.test = _at(test, ast.BoolOp(ast.Or(), [_guard(test, ast.Constant(None)), test]))
            case (
                ast.Expr(ast.Call(ast.Attribute(holder, "append" | "insert" | "extend")))
                | ast.Assign([ast.Subscript(holder), *_])
                | ast.Assign(_, ast.Call(ast.Attribute(holder, "append" | "insert" | "extend")))
                | ast.AugAssign(holder)
            ):
                while isinstance(holder, ast.Subscript):
                    holder = holder.value
                if isinstance(holder, ast.Name):
                    return [node, _at(node, ast.Expr(_guard(node, ast.Name(holder.id, ast.Load()))))]
        return self.generic_visit(node)


def _at(place: ast.AST, node: Any) -> Any:
    return ast.copy_location(node, place)


def _guard(place: ast.AST, value: ast.expr) -> ast.expr:
    return _at(place, ast.Call(_at(place, ast.Name(_GUARD, ast.Load())), [_at(place, value)], []))


def _refuse_cycles(value: Any, depth: int = 0) -> None:
    """NumPy never finishes converting a list that holds itself twice, and cannot be interrupted."""
    if type(value) in (list, tuple):
        if depth > _MAX_DEPTH:
            raise Spent
        for item in value:
            if type(item) in (list, tuple):
                _refuse_cycles(item, depth + 1)


def _has_infinity(frame: FrameType) -> bool:
    arrays = [value for value in frame.f_locals.values() if isinstance(value, np.ndarray)]
    return any(array.dtype.kind == "f" and not np.isfinite(array).all() for array in arrays)


class Meter:
    """Counts calls, which unlike seconds are the same on every run."""

    def __init__(self) -> None:
        self.calls = self._limit = self._nested = 0

    @contextmanager
    def limited(self, most: int) -> Iterator[None]:
        self._limit, previous = self.calls + most, sys.getprofile()
        self._nested = 0
        sys.setprofile(self._count)
        try:
            yield
        finally:
            sys.setprofile(previous)

    def _count(self, frame: FrameType, event: str, arg: object) -> None:
        if event == "return":
            self._nested -= 1
            if type(arg) is np.ndarray:
                self.calls += arg.size // _ELEMENTS_A_CALL
        elif event in ("call", "c_call"):
            self.calls += 1
            if event == "call":
                self._nested += 1
                if frame.f_code.co_name in _LAPACK and _has_infinity(frame):
                    raise Spent
            if (self.calls > self._limit or self._nested > _MAX_NESTED) and self._may_stop(frame):
                raise Spent

    def _may_stop(self, frame: FrameType) -> bool:
        """A library gets time to finish an import, and the guards to undo what they have set."""
        module = str(frame.f_globals.get("__name__"))
        if module == "__main__" or frame.f_code is _refuse_cycles.__code__:
            return True
        return self.calls > self._limit + _GRACE and module.startswith("numpy")


@contextmanager
def generators_kept() -> Iterator[None]:
    """Leave the global random generators where they were."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
