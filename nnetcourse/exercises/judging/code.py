"""The student's code as the judge reads it: parsed, never run."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TypeGuard

import numpy as np

from nnetcourse.exercises.declaration import scenario_in
from nnetcourse.exercises.judging.explanations import marked
from nnetcourse.exercises.protocol.reply import MAX_TEXT, Transcript

#: A stretch of the text, by its characters.
Span = tuple[int, int]
Scope = ast.FunctionDef | ast.Lambda
_MAX_LINES_SHOWN = 4


class Code:
    """A function or a class, followed by its helpers. Raises ``SyntaxError`` if the text is not that."""

    def __init__(self, listing: Transcript, example: Sequence[object]) -> None:
        """The ``example`` of its arguments tells which are arrays, and which are counts."""
        self.text, self.data, self.tools = listing.source, listing.data, listing.tools
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(self.text)
        definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        #: With the classes' methods. The answer's ``own`` are the first function, or the first class's.
        self.functions = [function for node in definitions for function in _functions(node)]
        if not self.functions:
            raise SyntaxError("no function")
        self.own = _functions(definitions[0])
        self.noun = "clase" if isinstance(definitions[0], ast.ClassDef) else "función"
        self.lines = self.text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents: dict[ast.AST, ast.AST] = {}
        #: In the order of the text, without what cannot bear on the result: docstrings, prints and asserts.
        self.nodes = [node for function in self.functions for node in self._walk(function)]
        self._bound: dict[ast.AST, dict[str, int]] = {}
        for node in self.nodes:
            if name := _binds(node):
                statement = next((n for n in self.above(node) if isinstance(n, ast.stmt)), node)
                is_target = isinstance(statement, ast.Assign) and self.span(node) < self.span(statement.value)
                position = self.span(statement)[1] if is_target else self.span(node)[0]
                if any(isinstance(each, ast.comprehension) for each in self.above(node)):
                    position = self.span(statement)[0]  # it is used before it is written
                self._bound.setdefault(next(self.scopes(node), tree), {}).setdefault(name, position)
        self._read = {
            (self.owner(node), node.id)
            for node in self.nodes
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store)
        }
        self._attributes: dict[ast.AST, dict[str, bool]] = {
            method: self._attributes_of(node)
            for node in definitions
            if isinstance(node, ast.ClassDef)
            for method in _functions(node)
            if _takes_self(method)
        }
        scenario = scenario_in(example)
        given = scenario.values if scenario else dict(zip(self.parameters(), example, strict=False))
        self.arrays = [name for name, value in given.items() if isinstance(value, np.ndarray | list)]
        self.integers = [name for name, value in given.items() if type(value) is int]
        #: The indices that it works out.
        self.indices = _distinct(
            self.source(node.slice)
            for node in self.nodes
            if isinstance(node, ast.Subscript) and any(isinstance(n, ast.Name) for n in ast.walk(node.slice))
        )

    def _walk(self, node: ast.AST) -> Iterator[ast.AST]:
        match node:
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Assert() | ast.JoinedStr():
                return
        if hasattr(node, "lineno"):
            yield node
        for child in ast.iter_child_nodes(node):
            self.parents[child] = node
            yield from self._walk(child)

    def _attributes_of(self, definition: ast.ClassDef) -> dict[str, bool]:
        """Those that its methods set, as ``self.x``, and whether they ever read each."""
        uses = [node for node in ast.walk(definition) if is_attribute(node)]
        read = {self.source(node) for node in uses if isinstance(node.ctx, ast.Load)}
        return {
            self.source(node): self.source(node) in read for node in uses if isinstance(node.ctx, ast.Store)
        }

    def span(self, node: ast.AST) -> Span:
        def offset(line: int, column: int) -> int:
            text = self.lines[line - 1]
            return self.starts[line - 1] + (
                column if text.isascii() else len(text.encode()[:column].decode())
            )

        where = vars(node)
        return offset(where["lineno"], where["col_offset"]), offset(
            where["end_lineno"], where["end_col_offset"]
        )

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def between(self, left: ast.AST, right: ast.AST) -> Span:
        """The operator between two operands."""
        start, end = self.span(left)[1], self.span(right)[0]
        gap = re.sub(r"#.*", lambda comment: " " * len(comment[0]), self.text[start:end])
        found = re.search(r"[^\s()\\]+", gap)
        return (start + found.start(), start + found.end()) if found else (start, end)

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def scopes(self, node: ast.AST) -> Iterator[ast.AST]:
        """The functions that a node is in, from the innermost."""
        return (each for each in self.above(node) if isinstance(each, Scope))

    def owner(self, name: ast.Name) -> ast.AST | None:
        """The function that a variable belongs to; None if it is the notebook's."""
        return next((scope for scope in self.scopes(name) if name.id in self._bound.get(scope, ())), None)

    def variables(self, node: ast.AST) -> dict[str, bool]:
        """The variables that have a value by the time of ``node``, and whether the code ever reads each.

        In a method, the object's attributes are among them.
        """
        here, scopes = self.span(node)[0], list(self.scopes(node))[::-1]
        found = {
            name: (scope, name) in self._read
            for scope in scopes
            for name, position in self._bound.get(scope, {}).items()
            if position < here and name != "_"
        }
        if scopes and scopes[0] in self._attributes:
            found.pop("self", None)
            found |= self._attributes[scopes[0]]
        return found

    def is_in_method(self, node: ast.AST) -> bool:
        return any(scope in self._attributes for scope in self.scopes(node))

    def parameters(self) -> dict[str, bool]:
        """The function's own, or those of the class's methods, and whether each is read."""
        return {name: read for function in self.own for name, read in self.parameters_of(function).items()}

    def parameters_of(self, function: ast.FunctionDef) -> dict[str, bool]:
        args = function.args.args[1:] if function in self._attributes else function.args.args
        return {arg.arg: (function, arg.arg) in self._read for arg in args}

    def line_of(self, position: int) -> int:
        return self.text.count("\n", 0, position)

    def show(self, spans: Iterable[Span]) -> str:
        """The lines where these spans start, with each marked."""
        spans, shown = list(spans), []
        for number in sorted({self.line_of(start) for start, _ in spans})[:_MAX_LINES_SHOWN]:
            line = self.lines[number]
            origin = self.starts[number] + len(line) - len(line.lstrip())
            shown.append(marked(line.strip()[:MAX_TEXT], [(a - origin, b - origin) for a, b in spans]))
        return "\n".join(shown)


def is_attribute(node: ast.AST) -> TypeGuard[ast.Attribute]:
    """Whether it is ``self.x``."""
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self"


def _functions(definition: ast.FunctionDef | ast.ClassDef) -> list[ast.FunctionDef]:
    if isinstance(definition, ast.FunctionDef):
        return [definition]
    return [node for node in definition.body if isinstance(node, ast.FunctionDef)]


def _takes_self(method: ast.FunctionDef) -> bool:
    return [arg.arg for arg in method.args.args[:1]] == ["self"]


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))[:8]


def _binds(node: ast.AST) -> str:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
    return ""
