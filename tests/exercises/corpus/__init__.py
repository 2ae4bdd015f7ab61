"""Answers as students write them, each run in its assignment's notebook.

``hard.json`` has slips that no declared mistake explains, with what the message must say. ``blind.json``
has wrong answers and unusual right ones that a model wrote and labelled from the statements alone.
"""

import ast
import copy
import json
from contextlib import redirect_stdout, suppress
from functools import cache
from pathlib import Path

from tests.declared import exercises
from tests.exercises.helpers import _compiled, function_source, notebook, role, run, solution


def load(name):
    return json.loads(Path(__file__).with_name(f"{name}.json").read_text(encoding="utf-8"))


@cache
def _variables(assignment):
    """What the notebook's own cells leave, for an answer to use by mistake."""
    namespace = run(*solution(assignment, "master"))
    known = set(namespace)
    for cell in notebook(assignment).cells:
        if cell.cell_type == "code" and not role(cell).get("grade"):
            for node in ast.parse(cell.source).body:
                if isinstance(node, ast.Assign) and "demostrar" not in ast.unparse(node):
                    with suppress(Exception), redirect_stdout(None):
                        exec(ast.unparse(node), namespace)
    return {name: value for name, value in namespace.items() if name not in known}


def session(item):
    """The exercise, and the notebook after the answer's cell, with every other exercise right."""
    assignment, name = item["assignment"], item["exercise"]
    namespace = run(*solution(assignment, "master"), function_source(solution(assignment, "stub"), name))
    namespace.update(copy.deepcopy(_variables(assignment)), In=["", item["code"]])
    for cell in item.get("before", ""), item["code"]:
        with suppress(Exception), redirect_stdout(None):
            exec(_compiled(cell), namespace)
    return exercises(assignment)[name], namespace
