"""The package's course is one like any other, and another subject needs nothing of it."""

import io
import re
import shutil
import zipfile

import pytest
from nbclient import NotebookClient
from nbformat import reads

from nnetcourse.cli import main
from nnetcourse.errors import CourseError
from nnetcourse.exercises import registry
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout.generation import generate
from nnetcourse.notebook.cells import dump
from tests.colab.runtime import printed
from tests.exercises.helpers import run
from tests.grading.helpers import needs_isolation, result, submit
from tests.handout.helpers import OWN, all_given, append, edit, notebook, rule, solution_of
from tests.office.helpers import XOR, written
from tests.term.helpers import Office

IMPORTS = "from nnetcourse.exercises import comprobar, enunciado, responder, resumen, semilla"
MEDIAN = """\
def mediana(x):
    ### BEGIN SOLUTION
    orden, mitad = sorted(x), len(x) // 2
    return orden[mitad] if len(x) % 2 else (orden[mitad - 1] + orden[mitad]) / 2
    ### END SOLUTION"""
CHECK = """\
comprobar("{}", "mediana")
### BEGIN CASES
for n in range(1, 8):
    mediana(rng.integers(0, 50, n).tolist())
### END CASES"""
QUESTION = """\
from nnetcourse.questions import Slip, Variant, question


@question("01_centro", "El recorrido")
def recorrido(dice):
    menor, mayor = dice.integer(1, 40), dice.integer(50, 900)
    rinoceronte = mayor - menor
    return Variant(
        f"Los datos van de {menor} a {mayor}. ¿Cuál es su recorrido?",
        rinoceronte,
        "Es el mayor menos el menor.",
        [Slip("sumar", mayor + menor, "Hay que restar."), Slip("el mayor", mayor, "Falta el menor.")],
    )
"""
SEED = 'SEMILLA = semilla("")'


@pytest.fixture(scope="module")
def statistics(tmp_path_factory):
    root = tmp_path_factory.mktemp("otra") / "Estadística"
    assert main(["init", str(root), "--empty"]) == 0
    written(root / "preguntas" / "centro.py", QUESTION)
    lesson = notebook(
        "# 1. El centro",
        [f"{IMPORTS}\nfrom nnetcourse.questions import pregunta"],
        ['pregunta("recorrido")'],
        "### La mediana",
        [MEDIAN.replace("orden", "serie")],
        [CHECK.format("01_centro")],
    )
    written(root / "lecciones" / "01_centro.ipynb", lesson)
    master = notebook(
        "# Práctica 1",
        [IMPORTS],
        [SEED],
        "### 1. La mediana (6 puntos)",
        [MEDIAN],
        [CHECK.format("practica1")],
        "### Cálculo 1 (4 puntos)",
        ['enunciado("practica1", "recorrido")'],
        ['responder("practica1", "recorrido", respuesta=None)'],
    )
    written(root / "source" / "practica1" / "practica1.ipynb", master)
    course = Course.open(root)
    rule(course, "curso", prohibidos=["statistics"], bibliotecas=["seaborn"])
    rule(course, "curso", lecciones=["01_centro"], tareas=["practica1"])
    build(course)
    return course


def outputs(content, folder):
    done = NotebookClient(reads(content.decode(), 4), allow_errors=True).execute(cwd=str(folder))
    return done, printed(done) + printed(done, "stderr")


@needs_isolation
def test_an_empty_course_is_taken_to_a_grade(statistics, tmp_path):
    answers = {
        "ana": MEDIAN,
        "bruno": "def mediana(x):\n    return sorted(x)[len(x) // 2]",
        "carla": "import statistics\ndef mediana(x):\n    return statistics.median(x)",
    }
    for student, code in answers.items():
        work = solution_of(statistics, "practica1", mediana=code)
        written(path := tmp_path / "casa" / "practica1.ipynb", dump(work))
        edit(path, SEED, f'SEMILLA = semilla("{student} Ejemplo")')
        done, _ = outputs(path.read_bytes(), path.parent)
        low, high = map(int, re.search(r"van de (\d+) a (\d+)", str(done)).groups())
        edit(path, "respuesta=None", f"respuesta={high + low if student == 'bruno' else high - low}")
        submit(statistics, student, {path.name: path.read_bytes()}, "practica1")
    (office := Office(statistics, tmp_path)).run("grade", "practica1")
    assert office.grades("practica1") == {"ana": 10, "bruno": 0, "carla": 4}
    assert result(statistics, "carla", "mediana-test", "practica1").verdict == "delegated"


def test_its_students_get_its_name_and_libraries_and_none_of_its_code(statistics):
    folder = statistics.root / "reparto"
    assert sorted(path.name for path in folder.glob("cuadernos/*")) == ["01_centro.ipynb", "practica1.ipynb"]
    readme = (folder / "LEEME.txt").read_text("utf-8-sig")
    assert ("Estadística" in readme, "neuron" in readme.lower()) == (True, False)
    with zipfile.ZipFile(io.BytesIO(next(folder.rglob("*.whl")).read_bytes())) as wheel:
        metadata = next(name for name in wheel.namelist() if name.endswith("METADATA"))
        assert b"Requires-Dist: seaborn" in wheel.read(metadata)
        assert [name for name in wheel.namelist() if name.endswith(".ipynb") or "declaraciones" in name] == []
    assert re.findall(rb"rinoceronte|\[mitad - 1\]", all_given(statistics)) == []


def test_its_lesson_checks_an_exercise_and_asks_a_question(statistics, tmp_path):
    path = shutil.copy(statistics.root / "reparto" / "lecciones" / "01_centro.ipynb", tmp_path / "1.ipynb")
    edit(path, "raise NotImplementedError", "return float(__import__('numpy').median(x))  #")
    done, said = outputs(path.read_bytes(), tmp_path)
    assert "✓ mediana: correcto." in said
    assert "¿Cuál es su recorrido?" in str(done)
    assert [o for cell in done.cells for o in cell.get("outputs", []) if o.output_type == "error"] == []


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ('comprobar("leccion08", "no_existe")', "ningún ejercicio «no_existe»"),
        ('comprobar("ninguna", "f")', "«ninguna»"),
        ('pregunta("no_existe")', "No existe la pregunta «no_existe»"),
    ],
)
def test_a_lesson_that_asks_for_what_is_not_declared_is_refused(course, call, said):
    append(course.root / "lecciones" / "08_xor.ipynb", [call])
    with pytest.raises(CourseError, match=f"08_xor: .*{said}"):
        build(course)


def test_a_changed_lesson_is_run_and_an_error_may_be_meant(course):
    append(path := course.root / "lecciones" / "00_guia.ipynb", ["1 / 0"])
    with pytest.raises(CourseError, match=r"«1 / 0»\. ZeroDivisionError"):
        build(course)
    found = reads(path.read_text("utf-8"), 4)
    found.cells[-1].metadata.tags = ["raises-exception"]
    path.write_bytes(dump(found))
    assert "lecciones/00_guia.ipynb" in build(course).written


def test_a_master_is_told_to_declare_what_it_checks(course, monkeypatch, capsys):
    monkeypatch.chdir(course.source(OWN).parent)
    with pytest.raises(Exception, match=r"BEGIN\s+CASES"):
        run(IMPORTS, "def nueva(x):\n    return x", f'comprobar("{OWN}", "nueva")')


def test_an_edited_hint_reaches_students_though_they_have_the_package(course, tmp_path):
    first = course.catalogue(XOR).exercise(XOR, "epoca").hints[0]
    edit(course.source(XOR).parent / registry.entry_of(XOR), first[:30], "Piensa en un rinoceronte. ")
    build(course)
    append(path := shutil.copy(course.release(XOR), tmp_path / "xor.ipynb"), [f'pista("{XOR}", "epoca")'])
    assert "Piensa en un rinoceronte." in outputs(path.read_bytes(), tmp_path)[1]


@needs_isolation
def test_a_running_course_is_graded_by_its_own_copy_of_our_declarations(course, tmp_path):
    """The copy stands for one of an earlier version, which the package's no longer equals."""
    declaration = course.source(XOR).parent / registry.entry_of(XOR)
    stricter = (
        "\nimport dataclasses as d\nEXERCISES = [d.replace(e, check=lambda *_: 'No') for e in EXERCISES]"
    )
    submit(course, "ana", solution_of(course, XOR))
    (office := Office(course, tmp_path)).run("grade", XOR)
    assert result(course, "ana", "epoca-test").verdict == "right"
    declaration.write_text(declaration.read_text("utf-8") + stricter, "utf-8")
    generate(course, XOR)
    office.run("grade", XOR)
    assert result(course, "ana", "epoca-test").points == 0
