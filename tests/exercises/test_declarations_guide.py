"""The example of docs/declaraciones.md, followed step by step in a real course."""

import re

import nbformat
import pytest

from nnetcourse.exercises import DeclarationError, NoSuperado
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from nnetcourse.grading.handout.generation import generate
from tests.declared import exercises
from tests.exercises.helpers import ROOT, role, run
from tests.grading.helpers import needs_isolation, submit

TAREA = "tarea1_perceptron"
GUIDE = (ROOT / "docs/declaraciones.md").read_text(encoding="utf-8")
DECLARATION, SOLUTION, TEST = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
HEADING = re.search(r"`(### 12\..*?)`", GUIDE)[1]
INVERTED = "def tangente(z):\n    return 1 / np.tanh(z)"


@needs_isolation
def test_add_an_exercise_and_change_its_points(tmp_path):
    course = init(tmp_path / "curso", only=[TAREA]).course
    source = course.source(TAREA)
    source.with_name("ejercicios.py").write_text(DECLARATION, encoding="utf-8")
    master = nbformat.read(source, as_version=4)
    statement = nbformat.v4.new_markdown_cell(HEADING)
    master.cells[-2:-2] = [statement, *map(nbformat.v4.new_code_cell, (SOLUTION, TEST))]

    def results():
        grade(course, TAREA, jobs=1, progress=False)
        return {
            student: (cell.points, cell.maximum, cell.verdict)
            for student in course.students(TAREA)
            for cell in records.load(course, student, TAREA).cells
            if cell.cell == "tangente-test"
        }

    nbformat.write(master, source)
    build(course)
    assert not course.release(TAREA).with_name("ejercicios.py").exists()
    assert "np.exp(2 * z)" not in course.release(TAREA).read_text(encoding="utf-8")
    for student, code in {"bien": SOLUTION, "mal": INVERTED, "copia": DECLARATION}.items():
        notebook = nbformat.read(course.release(TAREA), as_version=4)
        next(cell for cell in notebook.cells if role(cell).get("grade_id") == "tangente").source = code
        own_rules = DECLARATION.replace("2 * logistic(2 * z) - 1", "1 / (2 * logistic(2 * z) - 1)").encode()
        submit(course, student, {f"{TAREA}.ipynb": notebook, "ejercicios.py": own_rules}, TAREA)
    assert results() == {"bien": (2, 2, "right"), "mal": (0, 2, "mistake"), "copia": (0, 2, "delegated")}

    statement.source = HEADING.replace("2 puntos", "0,5 puntos")
    nbformat.write(master, source)
    generate(course, TAREA)
    assert results()["bien"] == (0.5, 0.5, "right")


def test_the_self_check_reads_the_file_beside_the_notebook(tmp_path, monkeypatch, capsys):
    imports = "import numpy as np\nfrom nnetcourse.exercises import comprobar"
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NoSuperado, match=r"primera\s+celda"):
        run(imports, SOLUTION, TEST)

    (tmp_path / "ejercicios.py").write_text(
        DECLARATION.replace("\n", "\r\n"), encoding="utf-8-sig", newline=""
    )
    run(imports, SOLUTION, TEST)
    assert capsys.readouterr().out == "✓ tangente: correcto.\n"
    run(imports, INVERTED, TEST)
    assert "cociente invertido" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"EXERCISES = [", "SyntaxError"),
        (b"EXERCISES = 3", "debe definir EXERCISES"),
        (DECLARATION.replace("title=", "titulo=").encode(), "titulo"),
        (DECLARATION.replace("−", "-").encode("latin-1"), "UTF-8"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, content, said):
    (tmp_path / "ejercicios.py").write_bytes(content)
    with pytest.raises(DeclarationError, match=said):
        exercises(TAREA, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("yield (numbers(rng, longitud),)", "yield numbers(rng, longitud)", "una tupla"),
        ("2 * logistic", "2 * logistik", "La referencia de «tangente» falla"),
    ],
)
def test_a_faulty_declaration_is_not_blamed_on_the_student(tmp_path, monkeypatch, old, new, said):
    (tmp_path / "ejercicios.py").write_text(DECLARATION.replace(old, new), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DeclarationError, match=said):
        run("import numpy as np\nfrom nnetcourse.exercises import comprobar", SOLUTION, TEST)
