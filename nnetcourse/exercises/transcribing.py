"""From plain code that uses an exercise to a scenario's steps, with what it draws at random written out."""

import ast
import copy
from collections.abc import Hashable, Sequence
from contextlib import suppress
from types import ModuleType, UnionType
from typing import Any, cast

import numpy as np

from nnetcourse.exercises import expectations, usage
from nnetcourse.exercises.declaration import MAX_STEPS, DeclarationError, steps
from nnetcourse.exercises.shown import prepares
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
        #: The names whose values may come from the answer; and how many loops are being unrolled.
        self._derived, self._depth = {name}, 0
        #: The statements that run only here, since they work out what a result should be.
        self._unseen: set[ast.stmt] = set()
        self._texts: list[str] = []
        self._values: dict[str, Any] = {}

    def scenario(self, code: str) -> Any:
        tree = ast.parse(code)
        self._derived = usage.derived(tree, [self._name])
        self._unseen = expectations.statements_for(tree, self._derived)
        self._take(tree.body)
        if not self._texts:
            raise DeclarationError(f"Entre «### BEGIN CASES» y «### END CASES» no se usa «{self._name}».")
        return steps(*self._texts, **self._values)

    def _take(self, body: list[ast.stmt]) -> None:
        for statement in body:
            match statement:
                case _ if statement in self._unseen and self._is_worked_out(statement):
                    pass
                case ast.For() if usage.can_be_unrolled(statement):
                    self._unroll(statement)
                case ast.Expr(value) if (shown := usage.printed(value)) is not None:
                    self._take([ast.Expr(each) for each in shown])
                case ast.Expr(value) if prepares(value) and self._is_ours(value):
                    self._redraw(value)
                case ast.Expr(ast.ListComp(item, [ast.comprehension(target, items, [])])):
                    self._unroll(ast.For(target, items, [ast.Expr(item)], []))
                # Whatever a step raises is compared. A loop that ends by raising must keep its handler.
                case ast.Try(tried, orelse=[], finalbody=last) if not _has(statement, ast.While):
                    self._take([*tried, *last])
                case ast.With([ast.withitem(ast.Call(ast.Attribute(attr="raises")))], tried):
                    self._take(tried)
                case ast.Assert(value) | ast.Expr(value):
                    self._step(ast.Expr(self._without_formulas(value)))
                case _:
                    self._step(statement)

    def _is_worked_out(self, statement: ast.stmt) -> bool:
        """Run it here, and say if that is enough. The student's process must make an object itself."""
        if isinstance(statement, ast.FunctionDef):
            exec(ast.unparse(statement), self._scope)
            return True
        assert isinstance(statement, ast.Assign)
        if not _is_plain(value := self._evaluated(statement.value)):
            return False
        (name,) = usage.set_by(statement.targets[0])
        self._scope[name] = value
        self._theirs.discard(name)
        return True

    def _without_formulas(self, shown: ast.expr) -> ast.expr:
        """With a value in place of each formula that a result is set against."""
        shown, values = copy.deepcopy(shown), {}
        for part in filter(expectations.is_formula, expectations.of(shown, self._derived)):
            if _is_plain(value := self._evaluated(part)):
                values[part] = self._written(value, part)

        class Replacing(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                return values[node] if node in values else self.generic_visit(node)

        return cast(ast.expr, Replacing().visit(shown))

    def _unroll(self, loop: ast.For) -> None:
        """Items that come from the answer, or that are objects, are the student's own. Others are written."""
        target, variable = ast.unparse(loop.target), "_recorrido" + "_" * self._depth
        is_count = isinstance(loop.iter, ast.Call) and ast.unparse(loop.iter.func) == "range"
        is_answer = usage.mentions(loop.iter, self._derived) and not is_count and not self._is_ours(loop.iter)
        items = [] if is_answer else list(self._evaluated(loop.iter))
        may_change = isinstance(loop.iter, ast.Name) and not all(isinstance(each, Hashable) for each in items)
        are_theirs = is_answer or may_change or not all(map(_is_plain, items))
        if are_theirs:
            listing = f"list({ast.unparse(loop.iter)})"
            self._scope.pop(variable, None)
            self._step(ast.parse(f"{variable} = {listing}").body[0])
            if variable not in self._scope:
                self._evaluated(ast.parse(listing, mode="eval").body)  # which says why
            items = self._scope[variable]
            if all(map(_is_plain, items)):
                self._step(ast.parse(f"len({variable})").body[0])
        self._depth += 1
        for position, item in enumerate(items):
            if are_theirs:
                self._step(ast.parse(f"{target} = {variable}[{position}]").body[0])
            else:
                self._theirs -= usage.set_by(loop.target)
                exec(f"{target} = _elemento", self._scope | {"_elemento": item}, self._scope)
            self._take(loop.body)
        self._depth -= 1

    def _redraw(self, call: ast.expr) -> None:
        """``rng.shuffle(xs)`` runs only here, so a step gives ``xs`` its new contents."""
        self._evaluated(call)
        for name in sorted(usage.variables(call, ast.Load) & self._theirs):
            if not isinstance(self._scope.get(name), Hashable):
                self._hand_over(name)

    def _hand_over(self, name: str) -> None:
        """Add a step that sets this variable, so that later ones see what the answer does to it."""
        value = self._written(self._scope[name], ast.Name(name), name)
        self._texts.append(f"{name} = {ast.unparse(value)}")
        self._theirs.add(name)

    def _step(self, statement: ast.stmt) -> None:
        if len(self._texts) >= MAX_STEPS:
            raise DeclarationError(f"Los casos de «{self._name}» pasan de {MAX_STEPS} pasos.")
        local = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
        self._theirs |= usage.set_by(statement) | local
        self._texts.append(text := ast.unparse(self.visit(copy.deepcopy(statement))))
        with suppress(Exception):  # the scenario will say whether that is expected
            exec(text, self._scope)

    def visit(self, node: ast.AST) -> ast.AST:
        """Put its value in place of what the student's process could not work out."""
        if (shown := usage.printed(node)) is not None:
            return self.generic_visit(ast.Call(ast.Name("print", ast.Load()), shown, []))
        match node:
            case ast.Name(name, ast.Load()) if name in self._scope and name not in self._theirs:
                return self._name_of(name)
            case ast.Call() if self._is_ours(node):
                return self._worked_out(node)
        if isinstance(node, _COMPREHENSIONS) and any(map(self._is_ours, ast.walk(node))):
            return self._worked_out(node)
        return self.generic_visit(node)

    def _worked_out(self, node: ast.expr) -> ast.expr:
        """Its value. Raises ``DeclarationError`` if the reference would thus answer for the student."""
        is_draw = isinstance(node, ast.Call) and not self._is_helper(root_of(node))
        if not is_draw and usage.mentions(node, self._derived):
            raise DeclarationError(
                f"En los casos de «{self._name}», «{ast.unparse(node)}» se calcularía con tu solución, y no "
                "con la respuesta. Guarda antes en una variable lo que sorteas, y define entre los casos las "
                "funciones que reciben un resultado. Si son dos del alumnado, dale a cada una su celda de "
                "casos: los de la segunda pueden usar la primera."
            )
        return self._written(self._evaluated(node), node)

    def _is_helper(self, name: str) -> bool:
        """Whether it is one of the notebook's functions that the student's process will not have."""
        is_own = getattr(self._scope.get(name), "__module__", "") == self._scope["__name__"]
        return is_own and name not in self._theirs

    def _is_ours(self, node: ast.AST) -> bool:
        """Whether it draws at random, or calls one of the notebook's helpers."""
        if not isinstance(node, ast.Call) or (root := root_of(node)) in self._theirs:
            return False
        if root in _CONVERSIONS and len(node.args) == 1:
            return self._is_ours(node.args[0]) and not usage.mentions(node, self._theirs)
        return self._is_helper(root) or root == "rng" or "random." in ast.unparse(node.func).partition("(")[0]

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
        elif isinstance(value, Hashable):
            return self._written(value, ast.Name(name), name)
        else:
            self._hand_over(name)
        return ast.Name(name, ast.Load())

    def _evaluated(self, node: ast.expr) -> Any:
        text = ast.unparse(node)
        try:
            return eval(text, self._scope)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise DeclarationError(f"Los casos de «{self._name}» fallan en «{text}» ({cause}).") from error

    def _written(self, value: Any, origin: ast.expr, name: str = "valor") -> ast.expr:
        if type(value).__module__ == self._scope["__name__"] and not _is_plain(value):
            raise DeclarationError(
                f"En los casos de «{self._name}», «{ast.unparse(origin)}» es un objeto de la clase "
                f"«{type(value).__name__}», que no es un ejercicio. Copia su definición al principio de los "
                "casos, donde el alumnado podrá leerla, y crea allí los objetos."
            )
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


def _has(node: ast.AST, kind: type | UnionType) -> bool:
    return any(isinstance(each, kind) for each in ast.walk(node))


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
