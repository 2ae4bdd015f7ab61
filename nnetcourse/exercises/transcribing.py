"""From plain code that uses an exercise to a scenario's steps, with what it draws at random written out."""

import ast
import copy
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import MAX_STEPS, DeclarationError, steps
from nnetcourse.exercises.written import root_of

#: Characters of a value that is written in its step. A longer one goes by a name.
_LONGEST = 200
_CONVERSIONS = ("int", "float", "str", "list", "tuple")
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Transcriber(ast.NodeTransformer):
    """It runs the code on the reference, in ``scope``, to unroll its loops and to learn those values."""

    def __init__(self, name: str, scope: dict[str, Any], earlier: Sequence[str]) -> None:
        self._name, self._scope = name, scope
        #: The names that the student's process will have: the exercises, and what the steps set.
        self._theirs = {name, *earlier}
        self._texts: list[str] = []
        self._values: dict[str, Any] = {}

    def scenario(self, code: str) -> Any:
        self._take(ast.parse(code).body)
        if not self._texts:
            raise DeclarationError(f"Entre «### BEGIN CASES» y «### END CASES» no se usa «{self._name}».")
        return steps(*self._texts, **self._values)

    def _take(self, body: list[ast.stmt]) -> None:
        for statement in body:
            match statement:
                case ast.For():
                    self._unroll(statement)
                case ast.Expr(ast.Call(ast.Name("print" | "display"), shown)):
                    self._take([ast.Expr(each) for each in shown if not isinstance(each, ast.Constant)])
                case ast.Try(tried) | ast.With([ast.withitem(ast.Call(ast.Attribute(attr="raises")))], tried):
                    self._take(tried)  # whatever a step raises is compared
                case ast.Assert(test):
                    self._step(ast.Expr(test))
                case _:
                    self._step(statement)

    def _unroll(self, loop: ast.For) -> None:
        if any(isinstance(node, ast.Break | ast.Continue) for node in ast.walk(loop)):
            self._step(loop)
            return
        items, target = list(self._evaluated(loop.iter)), ast.unparse(loop.target)
        if not all(map(_is_plain, items)):  # the items are the student's objects
            self._step(
                ast.Assign([ast.Name("_recorrido")], ast.Call(ast.Name("list"), [loop.iter], []), lineno=1)
            )
        for position, item in enumerate(items):
            if _is_plain(item):
                self._theirs -= _set_by(loop.target)
                exec(f"{target} = _elemento", self._scope | {"_elemento": item}, self._scope)
            else:
                self._step(ast.parse(f"{target} = _recorrido[{position}]").body[0])
            self._take(loop.body)

    def _step(self, statement: ast.stmt) -> None:
        if len(self._texts) >= MAX_STEPS:
            raise DeclarationError(f"Los casos de «{self._name}» pasan de {MAX_STEPS} pasos.")
        local = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
        self._theirs |= _set_by(statement) | local
        self._texts.append(text := ast.unparse(self.visit(copy.deepcopy(statement))))
        with suppress(Exception):  # the scenario will say whether that is expected
            exec(text, self._scope)

    def visit(self, node: ast.AST) -> ast.AST:
        """Put its value in place of what the student's process could not work out."""
        match node:
            case ast.Name(name, ast.Load()) if name in self._scope and name not in self._theirs:
                return self._name_of(name)
            case ast.Call() if self._is_ours(node):
                return self._written(self._evaluated(node), node)
        if isinstance(node, _COMPREHENSIONS) and any(map(self._is_ours, ast.walk(node))):
            return self._written(self._evaluated(node), node)
        return self.generic_visit(node)

    def _is_ours(self, node: ast.AST) -> bool:
        """Whether it draws at random, or calls one of the notebook's helpers."""
        if not isinstance(node, ast.Call) or (root := root_of(node)) in self._theirs:
            return False
        if root in _CONVERSIONS and len(node.args) == 1:
            return self._is_ours(node.args[0]) and not self._uses_theirs(node)
        is_helper = getattr(self._scope.get(root), "__module__", "") == self._scope["__name__"]
        return is_helper or root == "rng" or "random." in ast.unparse(node.func)

    def _uses_theirs(self, node: ast.AST) -> bool:
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        return bool(names & self._theirs)

    def _name_of(self, name: str) -> ast.AST:
        value = self._scope[name]
        if isinstance(value, ModuleType):
            if name not in ("np", "pd"):
                self._texts.append(f"import {value.__name__} as {name}")
            self._theirs.add(name)
        elif callable(value) and not value.__module__.startswith("nnetcourse.exercises"):
            self._texts.append(f"from {value.__module__} import {value.__name__} as {name}")
            self._theirs.add(name)
        elif np.isscalar(value):
            return self._written(value, ast.Name(name))
        else:
            return self._written(value, ast.Name(name), name)
        return ast.Name(name, ast.Load())

    def _evaluated(self, node: ast.expr) -> Any:
        text = ast.unparse(node)
        try:
            return eval(text, self._scope)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise DeclarationError(f"Los casos de «{self._name}» fallan en «{text}» ({cause}).") from error

    def _written(self, value: Any, origin: ast.expr, name: str = "valor") -> ast.expr:
        if not _is_plain(value):
            raise DeclarationError(
                f"En los casos de «{self._name}», «{ast.unparse(origin)}» no da números, textos ni tablas. "
                "Guarda antes en una variable lo que sorteas, y crea los objetos entre los casos."
            )
        if (text := _literal(value)) and len(text) <= _LONGEST:
            return ast.parse(text, mode="eval").body
        name = f"{name}_{len(self._values) + 1}"
        self._values[name], self._scope[name] = copy.deepcopy(value), copy.deepcopy(value)
        self._theirs.add(name)
        return ast.Name(name, ast.Load())


def _set_by(node: ast.AST) -> set[str]:
    names = {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }
    return names | {each.name for each in ast.walk(node) if isinstance(each, ast.FunctionDef | ast.ClassDef)}


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | set | dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    is_table = type(value).__module__.startswith("pandas")
    return value is None or is_table or isinstance(value, int | float | str | np.generic | np.ndarray | range)


def _literal(value: Any) -> str:
    """Code that gives the value exactly, or nothing."""
    if isinstance(value, np.ndarray):
        inner = _literal(value.tolist()) if 0 < value.size <= _LONGEST and value.dtype.kind in "bif" else ""
        return f"np.array({inner})" if inner else ""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    with suppress(ValueError, SyntaxError):
        ast.literal_eval(text)
        return text
    return ""
