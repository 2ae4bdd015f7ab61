"""The masters agree with the declarations, and the student versions with the masters."""

import ast
import re

import numpy as np
import pytest

from nnetcourse.exercises.judging import compare, trials
from nnetcourse.grading.handout.generation import assignments_in
from nnetcourse.grading.release import packaged_notebooks
from tests.declared import declared, exercises
from tests.exercises.helpers import ASSIGNMENTS, EXERCISES, ROOT, SET, function_source, label, notebook, role

each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


def cell(assignment, name):
    (found,) = [cell for cell in notebook(assignment).cells if cell.id == name]
    return found


def test_every_assignment_has_its_declarations():
    assert assignments_in(ROOT / "solutions") == sorted(ASSIGNMENTS)


def test_the_student_versions_and_the_lessons_links_are_up_to_date():
    stale = [path.name for path, made in packaged_notebooks().items() if path.read_bytes() != made]
    assert stale == [], "Run python -m nnetcourse.grading.release"


@each_assignment
def test_the_notebook_has_every_part(assignment):
    cells = notebook(assignment).cells
    graded = [cell for cell in cells if role(cell).get("grade")]
    tests = [cell for cell in graded if cell.cell_type == "code" and not cell.id.startswith("calculo-")]
    written = [cell for cell in graded if cell.cell_type == "markdown"]

    assert [declared(cell.source) for cell in tests] == list(SET[assignment].values())
    assert [cell.id for cell in tests] == [f"{name}-test" for name in SET[assignment]]
    assert all(role(cell).get("grade_id", cell.id) == cell.id for cell in cells)
    assert sum(role(cell)["points"] for cell in graded) == pytest.approx(10)
    assert len(written) in {1, 2}
    assert all("Respuesta modelo" in cell.source and "Rúbrica" in cell.source for cell in written)
    assert any("semilla(" in cell.source and not role(cell) for cell in cells)
    assert cells[-1].source == f'resumen("{assignment}")'


@each_assignment
def test_its_lessons_exist(assignment):
    linked = re.findall(
        r"lecciones/(\w+)\.ipynb", "".join(cell.source for cell in notebook(assignment).cells)
    )
    for lesson in {*linked, *(exercise.lesson for exercise in exercises(assignment).values())}:
        assert (ROOT / "course/lecciones" / f"{lesson}.ipynb").is_file(), lesson


@pytest.mark.parametrize("exercise", EXERCISES, ids=label)
def test_the_statement_and_the_stub_match_the_declaration(exercise):
    statement = cell(exercise.assignment, f"{exercise.name}-enunciado").source
    (function,) = ast.parse(
        function_source([cell(exercise.assignment, exercise.name).source], exercise.name)
    ).body
    assert tuple(argument.arg for argument in function.args.args) == exercise.parameters
    assert ast.get_docstring(function)
    assert f"`{exercise.name}(" in statement
    assert "Ejemplo" in statement

    points = role(cell(exercise.assignment, f"{exercise.name}-test"))["points"]
    assert re.search(rf"\({points:g} puntos?\)", re.sub(r"(?<=\d),(?=\d+ punto)", ".", statement))

    if not (exercise.check or exercise.bands):
        written = np.array(re.findall(r"\d+(?:\.\d+)?", statement), dtype=float)
        (example,) = [probe for probe in trials.probes(exercise, 0) if probe.is_example]
        for value in compare.flat([] if isinstance(example.expected, bool) else example.expected):
            assert np.abs(written - abs(value)).min() < 1e-4, f"{value} is not in the worked example"
