"""Adds to a scenario the steps that look at each object which it would otherwise make and drop.

An object does not travel, and how it stores its state is the student's choice. What the other steps read of
objects is part of the exercise, though. So ``a + b``, beside ``a.x``, goes on to ``resultado.x``.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nnetcourse.exercises.bundles import inside
from nnetcourse.exercises.declaration import MAX_STEPS, Case, DeclarationError, Exercise, Scenario
from nnetcourse.exercises.judging import references
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.running import scenarios, stand_ins
from nnetcourse.exercises.running.quiet import quiet

#: The built-in functions that show an object without changing it, by the method behind each.
_VIEWS = {"str": "__str__", "repr": "__repr__", "len": "__len__", "float": "__float__", "int": "__int__"}
_RESULT = "resultado"


def looked_at(exercise: Exercise, scenario: Scenario) -> Scenario:
    """It plays the scenario on the reference. Raises ``DeclarationError`` if an object shows nothing."""
    names = references.names_for(exercise, exercise.expected)
    classes = tuple(each for each in names.values() if isinstance(each, type))
    if not classes:
        return scenario
    used = {name for line in scenario.lines for name in scenarios.names_in(line)}
    variable, lines = _RESULT, list[str]()
    while variable in used:
        variable += "_"
    with quiet(), inside(exercise.home):
        (copy,) = wire.decode(references.encoded(exercise, Case((scenario,))), stand_ins.build)
        scope = scenarios.scope_for(copy, names)
        for line, value in zip(scenario.lines, scenarios.play(copy, scope, lambda value: value), strict=True):
            is_kept = any(value is each for each in scope.values())  # other steps can look at it
            paths = (
                []
                if is_kept or not scenarios.is_expression(line)
                else list(_objects_in(value, classes, variable))
            )
            looks = [look for path, found in paths for look in _looks(found, path, scenario)]
            if paths and not looks and not _only_builds(line, names):
                raise DeclarationError(
                    f"En los casos de «{exercise.name}», «{line}» da un objeto, y ningún paso dice qué se "
                    f"compara de él. Mira un atributo suyo, como en «({line}).valor», o usa «str({line})»."
                )
            lines += [f"{variable} = {line}", variable, *looks] if looks else [line]
    if len(lines) > MAX_STEPS:
        raise DeclarationError(
            f"Al mirar los objetos que dan, los pasos de «{exercise.name}» pasan de {MAX_STEPS}."
        )
    return replace(scenario, lines=tuple(lines))


def _objects_in(
    value: Any, classes: tuple[type, ...], path: str, depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """Each with the expression that reaches it."""
    if isinstance(value, classes):
        yield path, value
    elif isinstance(value, list | tuple | dict) and depth < wire.MAX_DEPTH:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _objects_in(item, classes, f"{path}[{key!r}]", depth + 1)


def _looks(found: Any, path: str, scenario: Scenario) -> Iterator[str]:
    """The steps that read of this object what the scenario reads of any."""
    nodes = [node for line in scenario.lines for node in ast.walk(ast.parse(line))]
    for name in dict.fromkeys(node.attr for node in nodes if isinstance(node, ast.Attribute)):
        with suppress(Exception):  # it lacks the attribute, or that is not plain data
            wire.encode_result(getattr(found, name), strict=True)
            yield f"{path}.{name}"
    for name in dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name) and node.id in _VIEWS):
        if _has_own(found, _VIEWS[name]) or (name == "str" and _has_own(found, _VIEWS["repr"])):
            yield f"{name}({path})"


def _has_own(found: Any, method: str) -> bool:
    return getattr(type(found), method, None) is not getattr(object, method, None)


def _only_builds(line: str, names: dict[str, Any]) -> bool:
    """Such a step shows that the constructor takes its arguments."""
    match ast.parse(line).body:
        case [ast.Expr(ast.Call(ast.Name(name)))]:
            return isinstance(names.get(name), type)
    return False
