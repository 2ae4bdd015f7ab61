"""Tables and classes in the sandbox, where a private reference stands in from the lender."""

import json

import nbformat
import pytest
from nbformat import v4

from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from nnetcourse.grading.handout.generation import generate
from tests.exercises import shop
from tests.exercises.shop import SLIPS, TAREA, edited
from tests.grading.helpers import (
    KERNEL,
    XOR,
    _cell,
    graded_text,
    needs_isolation,
    position,
    submit,
    with_cells,
)

pytestmark = needs_isolation

#: Results that pass the usual limit of a reply between them; and a class that changes its argument.
MORE = """
def larga(n):
    return pd.DataFrame({"x": np.arange(n) / 7})

class Paso:
    def aplicar(self, pesos):
        pesos[0] -= 1

    def __iter__(self):
        yield from (1, 2)

def dos_pasos(w):
    w = w.copy()
    Paso().aplicar([w])
    return 3 * w

EXERCISES += [
    Exercise(expected=larga, example=(2,), cases=lambda rng: [(100_000,)] * 4),
    Exercise(expected=Paso, example=steps("list(Paso())"), cases=lambda rng: [steps("list(Paso())")]),
    Exercise(expected=dos_pasos, example=(np.ones(2),), cases=lambda rng: [(numbers(rng, 2),)]),
]
"""
RIGHT = shop.RIGHT | {
    "larga": "def larga(n):\n    return pd.DataFrame({'x': np.arange(n) * (1 / 7)})[::-1]",
    "Paso": "class Paso:\n    def aplicar(self, p): p[0] -= 1\n    def __iter__(self): return iter([1, 2])",
    "dos_pasos": "def dos_pasos(w):\n    p, w = Paso(), w + 0\n    p.aplicar([w])\n    return w * sum(p)",
}
WRONG = {
    "medias": edited("medias", ".sort_values()", ".pipe(lambda m: pd.Series(np.sort(m), m.index))"),
    "con_zona": edited("con_zona", '"tienda")', '"tienda", how="left")'),
    "Pila": edited("Pila", "IndexError", "ValueError"),
    "bajar": edited("bajar", "2 * w", "3 * w"),
}
#: What a demonstration sees of the class that it is lent.
LOOK = """
def mirar():
    o = Momento(1, 0.5)
    o.velocidad = 4
    print("Paso:", o.paso(1), "secre" + "to_v" in str(o.paso.__code__.co_varnames))
demostrar(mirar)
"""
STUDENTS = {"bien": {}, "origen": SLIPS | {"Paso": "class Paso: pass"}, "mal": WRONG}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = init(tmp_path_factory.mktemp("curso") / "curso", only=[XOR]).course
    cells = [_cell(v4.new_code_cell, shop.IMPORTS, "inicio", locked=True)]
    for name, source in RIGHT.items():
        test = f'comprobar("{TAREA}", "{name}")'
        cells += [
            _cell(v4.new_code_cell, source, name, solution=True),
            _cell(v4.new_code_cell, test, f"{name}-test", grade=True, locked=True, points=8),
        ]
    folder = course.source(TAREA).parent
    folder.mkdir(parents=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata=KERNEL), course.source(TAREA))
    (folder / "ejercicios.py").write_text(shop.DECLARATION + MORE, encoding="utf-8")
    generate(course, TAREA)
    for student, answers in STUDENTS.items():
        notebook = json.loads(course.release(TAREA).read_bytes())
        for name, source in (RIGHT | answers).items():
            notebook["cells"][position(notebook, name)]["source"] = source
        submit(course, student, with_cells(notebook, LOOK), TAREA)
    grade(course, TAREA, jobs=1, progress=False)
    return course


def results(course, student):
    record = records.load(course, student, TAREA)
    assert len(record.cells) == len(RIGHT), record.cause
    return {cell.cell.removesuffix("-test"): cell for cell in record.cells}


@pytest.mark.parametrize("student", STUDENTS)
def test_only_the_exercises_with_a_mistake_of_their_own_lose_their_points(course, student):
    points = {name: cell.points for name, cell in results(course, student).items()}
    assert points == {name: 0 if name in STUDENTS[student] else 8 for name in RIGHT}


def test_the_lender_stands_in_for_functions_classes_and_bases(course):
    found = results(course, "origen")
    for name, lent in {
        "caras": "medias",
        "bajar": "Momento",
        "Recortado": "Momento",
        "pendiente": "Dual",
    }.items():
        assert f"referencia de `{lent}`" in found[name].explanation


def test_the_feedback_says_what_the_notebook_does(course):
    assert results(course, "origen")["Dual"].explanation == shop.verdict("Dual", **SLIPS).explanation
    assert results(course, "mal")["con_zona"].explanation == shop.verdict("con_zona", **WRONG).explanation


def test_a_demonstration_gets_the_class_without_its_code(course):
    assert "Paso: 1.0 False" in graded_text(course, "origen", TAREA)
