"""The tutorial of docs/ejercicios.md, followed in a real course."""

import json
import re

import pytest
from nbclient import NotebookClient
from nbformat import reads

from nnetcourse.demo.sample_class import answered
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.new import new
from nnetcourse.grading.course import records
from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import dump
from tests.colab.runtime import printed
from tests.exercises.helpers import ROOT
from tests.grading.helpers import needs_isolation, submit
from tests.handout.helpers import all_given, append, edit, notebook, solution_of
from tests.office.helpers import copied
from tests.term.helpers import Office

TAREA = "tarea5"
BLOCKS = re.findall(
    r"```(python|markdown)\n(.*?)\n```", (ROOT / "docs/ejercicios.md").read_text("utf-8"), re.DOTALL
)
MOMENTUM = """\
class Momento:
    def __init__(self, eta, beta):
        self.tasa, self.b, self.velocidad = eta, beta, 0.0

    def paso(self, w, g):
        self.velocidad = self.b * self.velocidad {} self.tasa * g
        return self.velocidad + w"""
MEANS = "def media_por_tienda(v):\n    s = v.groupby('tienda').importe.mean()\n    return "
CLASS = {
    "ana": {
        "recorrido": "def recorrido(x):\n    return np.ptp(x)",
        "media_por_tienda": MEANS + "s.sort_values()",
        "Momento": MOMENTUM.format("-"),
    },
    "bruno": {
        "recorrido": "def recorrido(x):\n    return np.max(x) + np.min(x)",
        "media_por_tienda": MEANS + "pd.Series(s.values, s.index[::-1])",
        "Momento": MOMENTUM.format("+"),
    },
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = init(tmp_path_factory.mktemp("guia") / "curso", empty=True).course
    new(course, TAREA)
    cells = [[text] if kind == "python" else text for kind, text in BLOCKS]
    course.source(TAREA).write_bytes(notebook("# Tarea 5", *cells))
    assert build(course).warnings == []
    return course


def test_a_function_takes_five_lines_beyond_its_statement_and_solution():
    assert len(BLOCKS[3][1].split("\n")) == 5


def test_students_get_no_solution_and_no_case(course):
    assert (
        re.findall(rb"np.min\(x\)|rng.integers\(-50|- self.eta \* g|\[1,5\] La curva", all_given(course))
        == []
    )


@needs_isolation
def test_the_grade_is_the_self_check(course, tmp_path):
    course, said = copied(course, tmp_path), {}
    for student, answers in CLASS.items():
        work = solution_of(course, TAREA, **answers)
        done = NotebookClient(reads(json.dumps(work), 4)).execute(cwd=str(tmp_path))
        said[student] = printed(done) + printed(done, "stderr")
        submit(course, student, work, TAREA)
    Office(course, tmp_path).run("grade", TAREA)
    results = {student: records.load(course, student, TAREA).cells for student in CLASS}
    assert [cell.points for cell in results["ana"]] == [2, 3, 3, None]
    assert [cell.points for cell in results["bruno"]] == [0, 0, 0, None]
    assert [re.findall("[✓✗]", said[student]) for student in CLASS] == [["✓"] * 3, ["✗"] * 3]
    assert "self.b * self.velocidad + self.tasa * g" in results["bruno"][2].explanation
    assert "data:image/png" in course.feedback("ana", TAREA).read_text("utf-8")


def points(course, student):
    return [cell.points for cell in records.load(course, student, TAREA).cells]


@needs_isolation
def test_a_corrected_table_or_class_leaves_the_old_answer_to_be_accepted(course, tmp_path):
    office = Office(course := copied(course, tmp_path), tmp_path)
    for student, answers in CLASS.items():
        submit(course, student, solution_of(course, TAREA, **answers), TAREA)
    edit(course.source(TAREA), '["importe"].mean()', '["importe"].median()')
    edit(course.source(TAREA), "- self.eta * g", "+ self.eta * g")
    build(course)
    office.run("grade", TAREA)
    office.run("mark", TAREA, "ana", 0, "--exercise", "la-curva-logistica")
    office.run("mark", TAREA, "bruno", 0, "--exercise", "la-curva-logistica")
    assert office.grades(TAREA) == {"ana": 2, "bruno": 3}
    office.run("accept", TAREA, "media_por_tienda", "--previous")
    office.run("accept", TAREA, "Momento", "--previous")
    assert office.grades(TAREA) == {"ana": 8, "bruno": 3}


@needs_isolation
def test_plain_asserts_give_their_headings_points(course, tmp_path):
    course = copied(course, tmp_path)
    solution = "def doble(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    tests = "assert doble(2) == 4\n### BEGIN HIDDEN TESTS\nassert doble(1717) == 3434\n### END HIDDEN TESTS"
    append(course.source(TAREA), "### 5. El doble (1,5 puntos)", [solution], [tests])
    build(course)
    assert b"doble(1717)" not in all_given(course)
    for student, formula in {"ana": "x + x", "bruno": "x * x"}.items():
        work = solution_of(course, TAREA, doble=f"def doble(x):\n    return {formula}")
        submit(course, student, work, TAREA)
    Office(course, tmp_path).run("grade", TAREA)
    assert [points(course, student)[-1] for student in CLASS] == [1.5, 0]


def solved(code):
    return [f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"]


@needs_isolation
def test_text_may_be_edited_after_handing_out_and_after_hand_ins(course, tmp_path):
    office, path = Office(course := copied(course, tmp_path), tmp_path), course.source(TAREA)
    for title, value in (("5. Uno", 42), ("6. Otro", 100)):
        append(path, f"### {title} (1 punto)", solved(f"r = {value}"), [f"assert r == {value}"])
    build(course)
    work = solution_of(course, TAREA)
    master = prose.read(path)
    master["cells"][1:1] = json.loads(notebook("Lee", "con", "atención."))["cells"]
    path.write_bytes(dump(master))
    build(course)
    submit(course, "ana", work, TAREA)
    office.run("grade", TAREA)
    edit(path, "5. Uno", "5. Un producto")
    edit(path, "La curva logística (", "Un dibujo (")
    build(course)
    office.run("grade", TAREA)
    assert points(course, "ana") == [2, 3, 3, None, 1, 1]
    assert records.load(course, "ana", TAREA).cells[4].title == "Un producto"


@needs_isolation
def test_a_later_function_takes_and_gives_the_objects_of_a_class(course, tmp_path):
    course = copied(course, tmp_path)
    solution = (
        "def frenado(m):\n    ### BEGIN SOLUTION\n    n = Momento(0.1, 0.5)\n"
        "    n.velocidad = m.velocidad / 2"
    )
    cases = "m = Momento(0.1, 0.9)\nm.paso(1, rng.integers(1, 9))\nm.velocidad\nfrenado(m)"
    check = f'comprobar("{TAREA}", "frenado")\n### BEGIN CASES\n{cases}\n### END CASES'
    append(
        course.source(TAREA),
        "### 5. Frenar (1 punto)",
        [f"{solution}\n    return n\n    ### END SOLUTION"],
        [check],
    )
    build(course)
    right = "def frenado(m):\n    n = Momento(1, 1)\n    n.velocidad = 0.5 * m.velocidad\n    return n"
    submit(course, "ana", solution_of(course, TAREA, frenado=right.replace("0.5", "2")), TAREA)
    submit(
        course, "bruno", solution_of(course, TAREA, frenado=right, Momento=CLASS["bruno"]["Momento"]), TAREA
    )
    Office(course, tmp_path).run("grade", TAREA)
    assert [points(course, student) for student in CLASS] == [[2, 3, 3, None, 0], [2, 3, 0, None, 1]]


def test_a_slip_in_an_earlier_function_costs_nothing_in_the_notebook_either(course, tmp_path):
    course = copied(course, tmp_path)
    solution = "def relativo(x):\n    ### BEGIN SOLUTION\n    return x / recorrido(x)\n    ### END SOLUTION"
    check = f'comprobar("{TAREA}", "relativo")\n### BEGIN CASES\nrelativo(rng.random(3))\n### END CASES'
    append(course.source(TAREA), "### 5. Relativo (1 punto)", [solution], [check])
    build(course)
    work = solution_of(course, TAREA, recorrido=CLASS["bruno"]["recorrido"])
    done = NotebookClient(reads(json.dumps(work), 4)).execute(cwd=str(tmp_path))
    assert "✓ relativo" in printed(done)


@pytest.mark.parametrize("cases", ["", "\n### BEGIN CASES\nmayor([1, 2])\n### END CASES"])
def test_a_copied_check_that_keeps_its_name_is_refused(course, cases, tmp_path):
    course = copied(course, tmp_path)
    solution = "def mayor(x):\n    ### BEGIN SOLUTION\n    return max(x)\n    ### END SOLUTION"
    append(
        course.source(TAREA),
        "### 5. Mayor (1 punto)",
        [solution],
        [f'comprobar("{TAREA}", "recorrido"){cases}'],
    )
    with pytest.raises(CourseError, match=r"dos celdas .* «recorrido»"):
        build(course)


def checked(name, cases):
    return f'comprobar("{TAREA}", "{name}")\n### BEGIN CASES\n{cases}\n### END CASES'


@needs_isolation
def test_a_property_reaches_the_reference_of_its_base_and_two_checks_share_their_points(course, tmp_path):
    course = copied(course, tmp_path)
    base = "class A:\n    def __init__(self, x):\n        self.x = x\n\n"
    base += "    @property\n    def v(self):\n        return 2 * self.x"
    heir = "class B(A):\n    @property\n    def v(self):\n        return super().v + 1"
    append(
        course.source(TAREA),
        "### 5. Base (1 punto)",
        solved(base),
        [checked("A", "A(rng.integers(3, 99)).v")],
        "### 6. Heredera (1 punto)",
        solved(heir),
        [checked("B", "B(rng.integers(3, 99)).v")],
        "### 7. Dos (3 puntos)",
        solved("def f(x):\n    return 5 * x"),
        solved("def g(x):\n    return 7 * x"),
        [checked("f", "f(rng.random())") + "\n" + checked("g", "g(rng.random())")],
    )
    build(course)
    work = solution_of(course, TAREA, A=base.replace("2 *", "3 *"), g="def g(x):\n    return x")
    submit(course, "ana", work, TAREA)
    Office(course, tmp_path).run("grade", TAREA)
    assert points(course, "ana")[-3:] == [0, 1, 1.5]


@needs_isolation
def test_a_figure_in_another_answers_cell_waits_for_a_person(course, tmp_path):
    course = copied(course, tmp_path)
    for student, more in {"ana": "\nplt.plot([1, 2])", "bruno": ""}.items():
        blank = json.loads(course.release(TAREA).read_bytes())
        submit(course, student, answered(blank, {"recorrido": CLASS["ana"]["recorrido"] + more}), TAREA)
    Office(course, tmp_path).run("grade", TAREA)
    assert [points(course, student) for student in CLASS] == [[2, 0, 0, None], [2, 0, 0, 0]]
