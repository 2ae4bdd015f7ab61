"""The text of a declaration's functions, and which of them would give away a reference or a variant."""

import ast
import gc
import inspect
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath
from types import FunctionType, ModuleType
from typing import Any

from nnetcourse.exercises import registry
from nnetcourse.exercises.bundles import PRIVATE_SOURCES, Bundle
from nnetcourse.exercises.running.rehearsal import names_in

Definition = ast.FunctionDef | ast.Lambda | ast.ClassDef
#: With these, code can use a name that it does not spell out.
_DYNAMIC = frozenset(["globals", "vars", "eval", "exec", "__import__", "__name__", "__file__"])
#: Shorter code, such as ``n = len(x)`` or ``-z``, says nothing of a solution.
_TELLING_STATEMENT, _TELLING_RESULT = 12, 8


def is_instructors(value: Any) -> bool:
    """Whether it is a function or a class of a private declaration."""
    if isinstance(value, FunctionType):
        return value.__globals__.get("__name__") in PRIVATE_SOURCES
    return isinstance(value, type) and value.__module__ in PRIVATE_SOURCES


@cache
def _definitions(module: str) -> list[Definition]:
    tree = ast.parse(PRIVATE_SOURCES.get(module) or inspect.getsource(sys.modules[module]))
    return [node for node in ast.walk(tree) if isinstance(node, Definition)]


def definition(value: FunctionType | type) -> Definition | None:
    """Where it is written. Code that was made at run time, as a dataclass's, is nowhere."""
    if isinstance(value, type):
        classes = (node for node in _definitions(value.__module__) if isinstance(node, ast.ClassDef))
        found = [node for node in classes if node.name == value.__qualname__]
        return found[0] if len(found) == 1 else None
    code = value.__code__
    places = [(line, column) for line, _, column, end in code.co_positions() if line and end]

    def fit(node: Definition) -> tuple[int, int, int]:
        """One line may hold several lambdas, side by side or nested."""
        body = node.body if isinstance(node, ast.Lambda) else node
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(start <= place < end for place in places), *start

    candidates = [
        node
        for node in _definitions(value.__globals__["__name__"])
        if getattr(node, "name", "<lambda>") == code.co_name
        and min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) == code.co_firstlineno
    ]
    return max(candidates, key=fit, default=None)


class Secrets:
    """The references and the variants, all that they lead to, and any code that repeats a line of those."""

    def __init__(self, private: Sequence[Bundle]) -> None:
        self._files = {PurePosixPath(name).name for bundle in private for name in bundle.files}
        exercises = [each for bundle in private for each in registry.exercises_in(bundle)]
        roots = [[each.expected, *(mistake.variants for mistake in each.mistakes)] for each in exercises]
        nodes = [node for value in _reached(roots) if (node := definition(value))]
        self._nodes = {inner for node in nodes for inner in ast.walk(node) if isinstance(inner, Definition)}
        self._lines = {line for node in nodes for line in _telling(node)}

    def hold(self, value: FunctionType | type) -> bool:
        """Whether a function or class of the file must stay. So must one whose uses cannot be followed."""
        node = definition(value)
        return node is None or any(
            inner in self._nodes
            or (isinstance(inner, ast.Name) and inner.id in _DYNAMIC)
            or (isinstance(inner, ast.stmt | ast.expr) and ast.unparse(inner) in self._lines)
            or self._needs_a_file(inner)
            for inner in ast.walk(node)
        )

    def _needs_a_file(self, node: ast.AST) -> bool:
        """Whether it opens or imports one of the declaration's, which students lack."""
        match node:
            case ast.Constant(str(text)):
                return text.rpartition("/")[2] in self._files
            case ast.alias(module) | ast.ImportFrom(str(module)):
                return f"{module}.py" in self._files
        return False


def _reached(root: Any) -> Iterator[FunctionType | type]:
    """The file's functions and classes that a value holds or names, at any remove."""
    pending, seen = [root], {}
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen[id(value)] = value
        if own := is_instructors(value):
            yield value
        if isinstance(value, ModuleType):
            if value.__name__ in PRIVATE_SOURCES:
                pending += [each for name, each in vars(value).items() if not name.startswith("__")]
        elif isinstance(value, FunctionType):
            names = names_in(value.__code__) if own else set()
            pending += [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
            pending += [value.__globals__.get(name) for name in names - _DYNAMIC]
            pending += value.__globals__.values() if names & _DYNAMIC else []
        elif isinstance(value, type):
            pending += [*vars(value).values(), *value.__bases__] if own else []
        else:
            pending += gc.get_referents(value)


def _telling(definition: Definition) -> Iterator[str]:
    for node in ast.walk(definition):
        match node:
            case ast.Return(ast.expr() as result) | ast.Lambda(_, result):
                works = any(isinstance(part, ast.Call | ast.BinOp) for part in ast.walk(result))
                if works and len(text := ast.unparse(result)) >= _TELLING_RESULT:
                    yield text
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr(ast.Call()):
                if len(text := ast.unparse(node)) >= _TELLING_STATEMENT:
                    yield text
