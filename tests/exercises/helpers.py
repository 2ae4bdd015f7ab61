"""Runs answers through the checker as grading does: in a namespace of their own, with JSON in between.

``answers/<tarea>/`` holds, for every exercise, two correct solutions (``first.py``, ``second.py``) and, in
``wrong.py``, ``EDITS[function][mistake]``: how a student makes each known mistake. An edit is a tuple
``(old, new, old, new...)`` of replacements inside that function of ``first.py``, or the text of a whole new
definition; a list holds several ways to make the same mistake. One that the exercise does not declare must be
located by the general diagnosis.
"""

import ast
import itertools
import json
import linecache
import os
import re
import runpy
import textwrap
from functools import cache
from pathlib import Path

import nbformat

from nnetcourse.exercises import judge
from tests.declared import ASSIGNMENTS, answer, exercises

ROOT = Path(__file__).parents[2]
ANSWERS = Path(__file__).parent / "answers"
#: The others are practice, and their answers are public.
GRADED = [assignment for assignment in ASSIGNMENTS if not assignment.startswith("tarea0")]
#: By assignment, the exercises of its present statement.
SET = {
    assignment: {name: each for name, each in exercises(assignment).items() if name != "modelo"}
    for assignment in ASSIGNMENTS
}
EXERCISES = [exercise for known in SET.values() for exercise in known.values()]
_cells = itertools.count()


def label(exercise):
    return f"{exercise.assignment}-{exercise.name}"


def seeds(exercise, usual):
    """Set NNETCOURSE_SEEDS for a longer run. A model scored in bands is slow, and gets a tenth as many."""
    count = int(os.environ.get("NNETCOURSE_SEEDS", usual))
    return range(max(1, count // 10) if exercise.bands else count)


def run(*sources):
    """The namespace that these cells leave."""
    namespace = {"__name__": "__main__"}
    for source in sources:
        exec(_compiled(textwrap.dedent(source)), namespace)
    return namespace


@cache
def _compiled(source):
    name = f"<cell {next(_cells)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return compile(source, name, "exec")


def check(exercise, namespace, seed=0, *, diagnose=True):
    known = exercises(exercise.assignment) | {each.name: each for each in (*exercise.earlier, exercise)}

    def through_json(data):
        return json.loads(json.dumps(data, allow_nan=False))

    def ask(request):
        return through_json(answer(namespace, through_json(request), known))

    return judge(exercise, ask, seed, diagnose=diagnose)


@cache
def notebook(assignment, folder="solutions"):
    return nbformat.read(ROOT / folder / assignment / f"{assignment}.ipynb", as_version=4)


def role(cell):
    return cell.metadata.get("nbgrader", {})


@cache
def definitions(assignment, folder="solutions"):
    """A notebook without its experiments: set-up, solution cells, other imports and definitions."""
    sources = []
    for cell in notebook(assignment, folder).cells:
        if cell.cell_type != "code":
            continue
        if role(cell).get("solution") or cell.id == "preparacion":
            sources.append(cell.source)
        else:
            kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
            sources += [ast.unparse(node) for node in ast.parse(cell.source).body if isinstance(node, kinds)]
    return tuple(sources)


def solution(assignment, which):
    """The cells of ``master``, ``stub``, ``first`` or ``second``."""
    if which in {"master", "stub"}:
        return definitions(assignment, "solutions" if which == "master" else "course/tareas")
    return ((ANSWERS / assignment / f"{which}.py").read_text(encoding="utf-8"),)


def function_source(sources, name):
    for source in sources:
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return ast.get_source_segment(source, node)
    raise LookupError(name)


@cache
def edits(assignment):
    return runpy.run_path(str(ANSWERS / assignment / "wrong.py"))["EDITS"]


def wrong_answers(exercise, mistake):
    """Each way of making ``mistake``, as the definition that replaces the one in ``first.py``."""
    return slips(exercise, mistake.name)


def slips(exercise, name):
    ways = edits(exercise.assignment)[exercise.name][name]
    for way in ways if isinstance(ways, list) else [ways]:
        if isinstance(way, str):
            yield textwrap.dedent(way)
            continue
        source = function_source(solution(exercise.assignment, "first"), exercise.name)
        for old, new in zip(way[::2], way[1::2], strict=True):
            assert old in source, f"{old!r} is not in {exercise.name}"
            source = source.replace(old, new)
        yield source


def leaks(name, text):
    """The graded masters' solutions, rubrics and model answers in a file, as (assignment, cell).

    A solution has leaked if two of its longer lines are there, and most of them. A one-line solution is a
    formula from its own statement.
    """
    if name.endswith(".ipynb"):
        text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    text = _squeezed(text)
    return [
        (assignment, cell)
        for assignment, cell, pieces, enough in _secrets()
        if sum(piece in text for piece in pieces) >= enough
    ]


def _squeezed(text):
    return "".join(text.split())


@cache
def _secrets():
    secrets = []
    for assignment in GRADED:
        for cell in notebook(assignment).cells:
            if role(cell).get("solution") and cell.cell_type == "markdown":
                sentences = [_squeezed(part) for part in re.split(r"[.:*]\s|\n", cell.source)]
                secrets.append((assignment, cell.id, {part for part in sentences if len(part) > 45}, 1))
            elif role(cell).get("solution"):
                hidden = "\n".join(re.findall(r"BEGIN SOLUTION(.*?)### END SOLUTION", cell.source, re.DOTALL))
                lines = {line for line in map(_squeezed, hidden.splitlines()) if len(line) > 15}
                secrets.append((assignment, cell.id, lines, max(2, len(lines) // 2 + 1)))
    return secrets
