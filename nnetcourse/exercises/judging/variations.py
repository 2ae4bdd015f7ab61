"""Arguments that are like a case's and differ in what its author may not have thought of varying."""

import ast
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import MAX_STEPS, Scenario
from nnetcourse.exercises.protocol import with_pandas

Arguments = tuple[Any, ...]
#: From a flat array to another of its length and type.
Change = Callable[[np.ndarray], np.ndarray]


def of(args: Arguments, landmarks: Sequence[float], rng: np.random.Generator) -> Iterator[Arguments]:
    """The likeliest to be valid come first. ``landmarks`` are numbers at which the code may do otherwise."""

    def with_ties(values: np.ndarray) -> np.ndarray:
        return rng.choice(values, len(values))

    def moved(values: np.ndarray) -> np.ndarray:
        if values.dtype.kind == "i":
            return values + rng.integers(1, 4, len(values))
        return np.round(values * rng.uniform(0.5, 0.95, len(values)), 3)

    def starting_with(number: float) -> Change:
        return lambda values: np.array([number, *values[1:]]).astype(values.dtype)

    if isinstance(args[0], Scenario):
        yield (_longer(args[0]),)
    changes: list[Change] = [rng.permutation, np.flip, with_ties, _of_quantities(moved)]
    changes += [_of_quantities(starting_with(number)) for number in landmarks]
    for change in changes:
        yield from _one_by_one(args, change)


def with_other_signs(args: Arguments) -> Iterator[Arguments]:
    """These are often not valid."""
    return _one_by_one(args, _of_quantities(lambda values: values * np.resize([-1, 1], len(values))))


def _one_by_one(args: Arguments, change: Change) -> Iterator[Arguments]:
    for position, value in enumerate(args):
        yield (*args[:position], _changed(value, change), *args[position + 1 :])


def _of_quantities(change: Change) -> Change:
    """It leaves alone what is no number, and what looks like labels: several values, all −1, 0 or 1."""

    def guarded(values: np.ndarray) -> np.ndarray:
        if values.dtype.kind not in "if" or (len(values) > 1 and np.isin(values, (-1, 0, 1)).all()):
            return values
        return change(values)

    return guarded


def _changed(value: Any, change: Change) -> Any:
    match value:
        case bool():
            return value
        case int() | float() | np.number():
            return change(np.array([value]))[0].item()
        case np.ndarray() if value.size:
            return change(value.ravel()).reshape(value.shape)
        case list() | tuple() if value and all(type(each) in (int, float) for each in value):
            return type(value)(change(np.array(value)).tolist())
        case list() | tuple():
            return [_changed(each, change) for each in value] if isinstance(value, list) else value
        case dict():
            return {key: _changed(each, change) for key, each in value.items()}
        case Scenario(lines, values):
            lines = tuple(_with_other_numbers(line, change) for line in lines)
            return replace(value, lines=lines, values=_changed(values, change))
    return _changed_table(value, change) if with_pandas.is_table(value) and value.size else value


def _changed_table(table: Any, change: Change) -> Any:
    if table.ndim == 2:
        return table.apply(_changed_table, args=(change,))
    # As objects, the values of pandas's own types are only moved about.
    values = table.to_numpy(None if isinstance(table.dtype, np.dtype) else object)
    return type(table)(change(values), table.index, table.dtype, table.name)


def _with_other_numbers(line: str, change: Change) -> str:
    tree = ast.parse(line)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.value = _changed(node.value, change)
    return ast.unparse(tree)


def _longer(scenario: Scenario) -> Scenario:
    """With its later steps over again, on the objects that the first have made."""
    again = itertools.dropwhile(lambda line: isinstance(ast.parse(line).body[0], ast.Assign), scenario.lines)
    return replace(scenario, lines=(*scenario.lines, *again)[:MAX_STEPS])
