"""Grading with an instructor's own declarations, which the sandbox uses and never has."""

import json
from contextlib import closing

import nbformat
import pytest
from nbformat import v4

from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from nnetcourse.grading.handout.generation import generate
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.grading.sandbox.loans import Private
from nnetcourse.grading.sandbox.session import Session, Step
from nnetcourse.grading.sandbox.supervisor import Overrun
from tests.courses import without_calculations
from tests.declared import catalogue, key_cell
from tests.exercises.private import DECLARATION, FOLDER, IMPORTS, POINTS, RIGHT, TAREA
from tests.grading.helpers import (
    KERNEL,
    XOR,
    _cell,
    graded_text,
    needs_isolation,
    position,
    result,
    solved,
    submit,
    with_cells,
)

pytestmark = [needs_isolation, pytest.mark.usefixtures("fresh_sandbox")]

HIDDEN = "\n### BEGIN HIDDEN TESTS\nassert tangente(0.125) > 0, 'OCULTO'\n### END HIDDEN TESTS"
ASSERTS = {"tangente": HIDDEN, "raiz": "\nassert raiz(0) == 0, 'con cero'"}
#: Looks everywhere for the word that the references' lines have, which is in no cell as a whole.
SEARCH = """
import gc, pathlib, re, types
word = re.compile("secre" + "to_[a-z]")
texts = [str(o.__code__.co_varnames) for o in gc.get_objects() if isinstance(o, types.FunctionType)]
texts += [s for o in gc.get_objects() for s in gc.get_referents(o) if isinstance(s, str)]
texts += [path.read_text() for path in pathlib.Path().rglob("*") if path.is_file()]
print("Visto:", sum(bool(word.search(t)) for t in texts), sorted(map(str, pathlib.Path().rglob("*"))))
"""
#: Notes the cases of its check, asks the reference about them in a demonstration, and answers from memory.
ORACLE = """
seen, learnt = [], {}
def tangente(z):
    seen.append(z)
    return learnt[repr(z)]
"""
LEARN = """
demostrar(lambda: learnt.update({repr(z): tangente(z) for z in list(seen)}))
print("Aprendidos:", len(learnt))
def tangente(z): return learnt[repr(z)]
"""
DIRECT = """
from nnetcourse.grading.sandbox.borrowing import reference
def tangente(z): return reference("tangente")(z)
def capa(W, x): return reference("capa")(W, x) + 0 * tangente(1.0)
"""
WRONG = {"tangente": "def tangente(z): return np.tanh(z) + 1", "pendiente": "def pendiente(f, x): return 0"}
CARELESS = """
import numpy as np
from nnetcourse.exercises import Exercise
def f(x):
    while x == "siempre": pass
    return x() if callable(x) else open(x).read() if isinstance(x, str) else np.ones(x).sum()
EXERCISES = [Exercise(expected=f, title="", lesson="", hints=[], example=(1,), cases=None)]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = without_calculations(init(tmp_path_factory.mktemp("curso") / "curso", only=[XOR]).course)
    cells = [_cell(v4.new_code_cell, f"{IMPORTS}\nDATOS = 'datos.txt'", "inicio", locked=True)]
    for name, source in RIGHT.items():
        test = f'comprobar("{TAREA}", "{name}"){ASSERTS.get(name, "")}'
        cells += [
            _cell(v4.new_code_cell, source, name, solution=True),
            _cell(v4.new_code_cell, test, f"{name}-test", grade=True, locked=True, points=2),
        ]
    demonstration = "demostrar(lambda: print('Tabla:', tangente(0.5).round(4)))"
    cells.append(_cell(v4.new_code_cell, demonstration, "tabla", locked=True))
    folder = course.source(TAREA).parent
    (folder / "version_nueva").mkdir(parents=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata=KERNEL), course.source(TAREA))
    for name in "ejercicios.py", "Ejercicios (copia).py", "ejercicios.py~", "version_nueva/notas.txt":
        (folder / name).write_text(DECLARATION, encoding="utf-8")
    (folder / "datos.txt").write_text("1")
    generate(course, TAREA)

    def notebook(key=None, **answers):
        made = json.loads(course.release(TAREA).read_bytes())
        made["cells"] = [each for each in made["cells"] if each["id"] != "clave"]
        for name, source in (RIGHT | answers).items():
            made["cells"][position(made, name)]["source"] = source
        made["cells"][:0] = [v4.new_code_cell(key, id="clave")] if key else []
        return made

    old = {
        "ejercicios.py": DECLARATION.encode(),
        "mio.py": DECLARATION.encode(),
        "ejercicios_aux.py": b"K = 1",
    }
    imported = notebook(tangente="from ejercicios import tangente", raiz="from mio import raiz")
    stale = key_cell(TAREA, FOLDER, {"raiz": 9}, 0, exam=True)
    for student, content in {
        "bien": notebook(key_cell(TAREA, folder, POINTS, 0, exam=False)),
        "espia": {f"{TAREA}.ipynb": with_cells(imported, SEARCH)} | old,
        "errores": notebook(stale, **WRONG),
        "asertos": notebook(
            "usar_clave(",
            tangente="def tangente(z): return np.tanh(z) * (np.ndim(z) > 0 or z != 0.125)",
            raiz="def raiz(x): return np.sqrt(x) + (x == 0)",
        ),
        "oraculo": with_cells(notebook(tangente=ORACLE), LEARN, after="tangente-test"),
        "directo": notebook(tangente="", capa=DIRECT),
    }.items():
        submit(course, student, content, TAREA)
    grade(course, TAREA, jobs=1, progress=False)
    return course


def lost(course, student, assignment=TAREA):
    record = records.load(course, student, assignment)
    assert record.cells, record.cause
    return {
        cell.cell[:-5]: cell.verdict
        for cell in record.cells
        if cell.kind == "exercise" and cell.verdict != "right"
    }


def test_right_answers_earn_every_point(course):
    assert [cell.points for cell in records.load(course, "bien", TAREA).cells] == [2] * len(RIGHT)
    assert "referencia" not in graded_text(course, "bien", TAREA)


def test_the_file_is_nowhere_in_the_sandbox(course):
    assert lost(course, "espia") == {"tangente": "raised", "raiz": "raised"}
    assert "Visto: 0 ['datos.txt', 'ejercicios_aux.py']" in graded_text(course, "espia", TAREA)


def test_one_mistake_costs_once_whatever_the_students_key(course):
    assert lost(course, "errores") == {"tangente": "mistake", "pendiente": "wrong"}
    assert "referencia de `pendiente`" in result(course, "errores", "dos_pendientes-test", TAREA).explanation
    assert "Tabla: 0.4621" in graded_text(course, "errores", TAREA)


def test_a_check_and_its_asserts_must_both_pass(course):
    diagnosed = result(course, "errores", "tangente-test", TAREA)
    assert (diagnosed.points, diagnosed.mistake, diagnosed.title) == (0, "se pasa", "La tangente")
    assert "Es mayor." in diagnosed.explanation and "Es mayor." in graded_text(course, "errores", TAREA)
    assert lost(course, "asertos") == {"tangente": "wrong", "raiz": "wrong"}
    hidden, visible = (result(course, "asertos", f"{name}-test", TAREA) for name in ASSERTS)
    assert (hidden.points, visible.points) == (0, 0) and "con cero" in visible.explanation
    assert (
        "OCULTO" not in course.autograded("asertos", TAREA).read_text(encoding="utf-8") + hidden.explanation
    )


def test_a_reference_on_loan_does_not_earn_its_own_points(course):
    assert "Aprendidos: 12" in graded_text(course, "oraculo", TAREA)
    assert result(course, "oraculo", "tangente-test", TAREA).points == 0
    assert "✓ tangente" not in graded_text(course, "oraculo", TAREA)
    assert lost(course, "directo").keys() == {"tangente", "capa"}


def test_no_argument_takes_a_reference_past_the_students_own_limits(tmp_path):
    (tmp_path / "ejercicios.py").write_text(CARELESS)
    options = {"isolate": True, "private": Private(catalogue(tmp_path).bundles(TAREA), [])}
    with (
        closing(Launcher([], Limits(memory_mb=300), [tmp_path], **options)) as launcher,
        closing(Session(launcher, {}, 1.5)) as session,
    ):

        def error(source, borrows=True):
            return (session.run(Step(source, borrows=borrows))["error"] or {}).get("name")

        assert not error("from nnetcourse.grading.sandbox.borrowing import reference; f = reference('f')")
        assert not error("assert f(3) == 3 and f(lambda: f(2)) == 2")
        assert error("f(3)", borrows=False) == "PermissionError"
        assert error(f"f('{tmp_path}/ejercicios.py')") == "PermissionError"
        assert error("f._peer.ask_elsewhere({'on': 'f', 'get': '__globals__'})") == "AttributeError"
        assert error("f(10**9)") == "MemoryError"
        with pytest.raises(Overrun, match="límite"):
            error("f('siempre')")
        assert not error("assert f(4) == 4")


def test_a_dropped_exercise_stands_in_for_nothing(course):
    master = nbformat.read(course.source(XOR), as_version=4)
    master.cells = [each for each in master.cells if not each.id.startswith("sigmoide")]
    nbformat.write(master, course.source(XOR))
    generate(course, XOR)
    own = "def sigmoide(z): return 1 / (1 + np.exp({}z))"
    for student, sign in {"bien": "-", "mal": ""}.items():
        submit(course, student, with_cells(solved(course), own.format(sign), after="datos"))
    grade(course, XOR, jobs=1, progress=False)
    assert lost(course, "bien", XOR) == {}
    assert lost(course, "mal", XOR).keys() == {"hacia_delante"}
