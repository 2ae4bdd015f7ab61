"""Plays a scenario's steps: on the student's code, on the reference and on a variant alike."""

import ast
import importlib
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Scenario
from nnetcourse.exercises.running import barrier


@lru_cache(maxsize=4096)
def _compiled(line: str) -> CodeType:
    """Code that ``eval`` runs. A statement that is not an expression gives None."""
    is_expression = isinstance(ast.parse(line).body[0], ast.Expr)
    return compile(line, "<paso>", "eval" if is_expression else "exec", dont_inherit=True)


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
    """
    for line in scenario.lines:
        try:
            value = eval(_compiled(line), scope)
        except Exception as error:
            if isinstance(error, MemoryError) or _is_refusal(error):
                raise
            yield error
        else:
            yield kept(value)


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, PermissionError) and str(error).startswith(barrier.REFUSED)
