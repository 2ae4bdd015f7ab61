"""Runs a lesson's own code, for the tests that compute what its prose says."""

import ast
import re
from functools import cache
from types import SimpleNamespace

from tests.lessons.notebooks import cell_at, cells

_SHOWS = re.compile(r"(plots|widgets)\.|(comprobar|pregunta)\(")
_SEED = re.compile(r"\b(seed|rng|random_state|semilla)=1\b")


def after(lesson, seed=1, until=None):
    """The variables that a lesson leaves, with ``seed`` in place of its own, before the cell ``until``.

    Its figures, widgets and checks are skipped.
    """
    return _run(lesson, seed, until)


@cache
def _run(lesson, seed, until):
    namespace = {}
    for cell in cells(lesson).values():
        if cell.id == until:
            break
        if cell.cell_type != "code":
            continue
        for statement in ast.parse(_SEED.sub(rf"\1={seed}", cell.source)).body:
            if not _SHOWS.match(code := ast.unparse(statement)):
                exec(code, namespace)
    return SimpleNamespace(**namespace)


def says(place, *texts):
    return all(text in cell_at(place).source for text in texts)
