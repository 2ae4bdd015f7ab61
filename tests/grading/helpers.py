"""Courses and submissions for the grading tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat import v4, write

from nnetcourse.demo import sample_class
from nnetcourse.grading.course import records
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.sandbox import launcher
from nnetcourse.notebook.cells import Cell

XOR = sample_class.ASSIGNMENT
PLAIN = "corriente"
#: Small, so that breaking one is quick.
LIMITS = "segundos_por_celda = 1.5\nmemoria_mb = 400\ndisco_mb = 8\n"
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def _cannot_isolate():
    try:
        launcher.require_isolation()
    except launcher.CannotIsolate as error:
        return str(error).splitlines()[0]
    return ""


needs_isolation = pytest.mark.skipif(bool(_cannot_isolate()), reason=_cannot_isolate())


def _cell(make, source, name, **flags):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return make(source, id=name, metadata={"nbgrader": defaults | flags | {"grade_id": name}})


def write_plain_master(solutions):
    """An instructor's own assignment, with no checker: asserts, a hidden test, a question and a task."""
    code, prose = v4.new_code_cell, v4.new_markdown_cell
    test = {"grade": True, "locked": True}
    solution = "def {}(x):\n    ### BEGIN SOLUTION\n    return {}  # MODELO\n    ### END SOLUTION"
    secret = "print('OCULTO')\nassert doble(-7) == -abs(14), 'OCULTO'"
    hidden = f"### BEGIN HIDDEN TESTS\n{secret}\n### END HIDDEN TESTS"
    task = "Ordena tu código.\n\n=== BEGIN MARK SCHEME ===\nRÚBRICA\n=== END MARK SCHEME ==="
    cells = [
        _cell(code, "import numpy as np\nvistos = []  # y datos.txt", "inicio", locked=True),
        _cell(code, "vistos.append(1)", "efecto", locked=True),
        _cell(code, solution.format("doble", "2 * x"), "doble", solution=True),
        _cell(code, f"assert vistos == [1]\nassert doble(2) == 4\n{hidden}", "doble-test", points=2, **test),
        _cell(code, solution.format("nota", "x"), "nota", solution=True),
        _cell(code, "nota(1.0)", "nota-test", points=1, **test),
        _cell(code, hidden, "todo-oculto", points=1, **test),
        _cell(prose, "¿Por qué?", "enunciado", locked=True),
        _cell(prose, "MODELO", "porque", grade=True, solution=True, points=3),
        _cell(prose, task, "estilo", task=True, locked=True, points=1),
        _cell(code, "print('demostración')", "demostracion", locked=True),
        _cell(code, "print('calculado', total := doble(21))", "resultado", locked=True),
    ]
    (solutions / PLAIN).mkdir(parents=True)
    (solutions / PLAIN / "datos.txt").write_text("del profesor")
    write(v4.new_notebook(cells=cells, metadata=KERNEL), solutions / PLAIN / f"{PLAIN}.ipynb")


PLAIN_RIGHT = {"doble": "def doble(x):\n    return x + x", "nota": "def nota(x):\n    return x"}


def solved(course, assignment=XOR, **changes):
    """The released notebook with right code in every answer, but for ``changes``."""
    right = sample_class.RIGHT if assignment == XOR else PLAIN_RIGHT
    return sample_class.answered(json.loads(course.release(assignment).read_bytes()), right | changes)


def position(notebook, grade_id):
    return [Cell.parse(cell).grade_id for cell in notebook["cells"]].index(grade_id)


def with_cells(notebook, *sources, after=None):
    """The notebook with new code cells, at the end or after a given cell."""
    at = position(notebook, after) + 1 if after else len(notebook["cells"])
    notebook["cells"][at:at] = [v4.new_code_cell(source) for source in sources]
    return notebook


def submit(course, student, content, assignment=XOR):
    """``content`` is a notebook, or a dict of file names to notebooks and bytes."""
    folder = course.submitted(student, assignment)
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in ({f"{assignment}.ipynb": content} if "cells" in content else content).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())


def result(course, student, cell, assignment=XOR):
    return next(each for each in records.load(course, student, assignment).cells if each.cell == cell)


def graded_text(course, student, assignment=XOR):
    """All that the graded notebook's code cells printed or raised."""
    cells = json.loads(course.autograded(student, assignment).read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "".join("".join(output.get("text", output.get("evalue", ""))) for output in outputs)


def marks(course, assignment=XOR):
    """The gradebook's content, read through nbgrader: {student: {cell: (auto, manual, needs a mark)}}."""
    with stock(course) as gradebook:
        return {
            submission.student_id: {
                grade.name: (grade.auto_score, grade.manual_score, grade.needs_manual_grade)
                for grade in submission.notebooks[0].grades
            }
            for submission in gradebook.assignment_submissions(assignment)
        }


def mark_by_hand(course, student, cell, points, comment=None, assignment=XOR):
    """What Formgrader does."""
    with stock(course) as gradebook:
        grade = gradebook.find_grade(cell, assignment, assignment, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            gradebook.find_comment(cell, assignment, assignment, student).manual_comment = comment
        gradebook.db.commit()


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    return subprocess.run(command, cwd=course.root, capture_output=True, text=True, timeout=900)


def contents(folder):
    return {
        Path(top, name): Path(top, name).read_bytes() for top, _, names in os.walk(folder) for name in names
    }
