"""Honest notebooks earn in the grader the points that their summary shows in a real kernel.

A sample of ``honest/`` runs. NNETCOURSE_HONEST is its seed, which in CI is the commit's hash, or ``all``.
"""

import os
import random
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat import v4

from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from tests.grading.helpers import needs_isolation, position, submit
from tests.visuals.jupyterlab import environment

pytestmark = needs_isolation

ALL = sorted((Path(__file__).parent / "honest").glob("*/*.txt"))
SEED = os.environ.get("NNETCOURSE_HONEST", "1")
SCRIPTS = ALL if SEED == "all" else random.Random(SEED).sample(ALL, 3)
MAKE = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}


def follow(script, notebook):
    """Change the notebook as the script says (see ``honest/README.md``), and return the other files."""
    files, cells, added = {}, notebook.cells, {}
    blocks = re.split(r"^#%% (.*)\n?", script.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    for header, body in zip(blocks[::2], blocks[1::2], strict=True):
        action, *words = header.split()
        kind = words.pop() if words and words[-1] in ("markdown", "raw") else ""
        if action == "file":
            files[words[0]] = body.encode()
        elif action == "name":
            seed = next(cell for cell in cells if 'semilla("Nombre' in cell.source)
            seed.source = seed.source.replace("Nombre Apellidos", " ".join(words))
        elif action == "answer":
            old = cells[at := position(notebook, words[0])]
            cells[at] = MAKE[kind or old.cell_type](body.strip("\n"), id=old.id, metadata=old.metadata)
        else:
            added.setdefault((action, *words), []).append(MAKE[kind or "code"](body.strip("\n")))
    changed = list(added.get(("top",), []))
    for cell in cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        kept = [] if ("delete", name) in added else [cell]
        changed += [*added.get(("before", name), []), *kept, *added.get(("after", name), [])]
    notebook.cells = changed + added.get(("end",), [])
    return files


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return init(tmp_path_factory.mktemp("curso") / "curso", only={one.parent.name for one in SCRIPTS}).course


def test_there_are_enough():
    assert len(ALL) >= 60


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_summary_and_the_grade_agree(course, script, tmp_path, monkeypatch):
    assignment, student = script.parent.name, script.stem
    notebook = nbformat.read(course.release(assignment), as_version=4)
    files = follow(script, notebook)
    (folder := tmp_path / "mine").mkdir()
    for name, content in (files | {f"{assignment}.ipynb": nbformat.writes(notebook).encode()}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    for name, value in (environment(tmp_path) | {"OPENBLAS_NUM_THREADS": "1"}).items():
        monkeypatch.setenv(name, value)
    if assignment == "proyecto":  # a model's band depends on the plants, so both get the same
        (startup := tmp_path / "ipython/profile_default/startup").mkdir(parents=True)
        seed = course.seed(assignment)
        (startup / "seed.py").write_text(
            "import types, nnetcourse.exercises.selfcheck.memory as _memory\n"
            f"_memory.secrets = types.SimpleNamespace(token_hex=lambda: {seed!r})"
        )
    # As "run all" does, it stops at a cell that reports an error. Above the set-up cell the package is not
    # loaded yet, and the student has to run on from there.
    for cell in notebook.cells[: position(notebook, "preparacion")]:
        cell.metadata.tags = ["raises-exception"]
    NotebookClient(notebook, timeout=300).execute(cwd=folder)
    summary = "".join(out.get("text", "") for out in notebook.cells[position(notebook, "resumen")].outputs)
    shown = re.findall(r"^. (\w+): .* \[([\d,]+) de", summary, re.MULTILINE)

    submit(course, student, files | {f"{assignment}.ipynb": notebook}, assignment)
    grade(course, assignment, [student], progress=False)
    cells = [cell for cell in records.load(course, student, assignment).cells if cell.kind == "exercise"]
    # No script answers a calculation, and the summary gives no points for one.
    unanswered = {f"calculo-{n + 1}": 0 for n in range(summary.count("cálculo sin responder"))}
    assert unanswered | {f"{name}-test": float(points.replace(",", ".")) for name, points in shown} == {
        cell.cell: round(cell.points, 2) for cell in cells
    }, summary
    assert [cell.doubt for cell in cells if cell.doubt] == []
    blank = [
        c.cell
        for c in records.load(course, student, assignment).cells
        if c.kind == "written" and not c.source
    ]
    assert re.findall(r"pregunta-\d|informe", summary) == blank
