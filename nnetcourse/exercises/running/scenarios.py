"""Plays a scenario's steps: on the student's code, on the reference and on a variant alike."""

import ast
import copy
import importlib
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Scenario
from nnetcourse.exercises.running import barrier

#: The name by which a block hands over the values of its expressions.
_KEEP = "<keep>"


def is_expression(line: str) -> bool:
    return isinstance(ast.parse(line).body[0], ast.Expr)


@lru_cache(maxsize=4096)
def _compiled(line: str) -> CodeType:
    """Code that ``eval`` runs. A statement that is not an expression gives None."""
    if is_expression(line):
        return compile(line, "<paso>", "eval", dont_inherit=True)
    _Keeping().visit(tree := ast.parse(line))
    return compile(ast.fix_missing_locations(tree), "<paso>", "exec", dont_inherit=True)


class _Keeping(ast.NodeTransformer):
    """Hands over the value of each line of a block, such as a ``with``, that is only an expression."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Expr):
            return ast.Expr(ast.Call(ast.Name(_KEEP, ast.Load()), [node.value], []))
        return node if isinstance(node, ast.FunctionDef | ast.ClassDef) else self.generic_visit(node)


@lru_cache(maxsize=4096)
def names_in(line: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name))


def scope_for(scenario: Scenario, exercises: Mapping[str, Any]) -> dict[str, Any]:
    """The names that its steps start with. It imports pandas if a step names ``pd``."""
    scope = {"__name__": "pasos", "np": np, **exercises, **scenario.values}
    if "pd" not in scope and any("pd" in names_in(line) for line in scenario.lines):
        scope["pd"] = importlib.import_module("pandas")
    return scope


def play(scenario: Scenario, scope: dict[str, Any], kept: Callable[[Any], Any]) -> Iterator[Any]:
    """For each step, the exception that it raises, or what is ``kept`` of its value.

    That is taken at once, since the next step may change the value. The steps go on after an exception.
    The value of a block is the list of those of its expressions and of what it prints, leaving out None.
    """
    inner: list[Any] = []

    def keep(value: Any) -> None:
        if value is not None:
            inner.append(copy.deepcopy(value) if isinstance(value, list | dict | set | np.ndarray) else value)

    def show(*values: Any, **options: Any) -> None:
        for value in values:
            keep(value)

    scope |= {_KEEP: keep, "print": show, "display": show}
    for line in scenario.lines:
        inner.clear()
        try:
            value = eval(_compiled(line), scope)
        except Exception as error:
            if isinstance(error, MemoryError) or _is_refusal(error):
                raise
            yield error
        else:
            if inner:
                keep(value)
                value = list(inner)
            yield kept(value)


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, PermissionError) and str(error).startswith(barrier.REFUSED)
