"""What ``build`` refuses, what it leaves alone, and when."""

import json
import shutil
import zipfile
from datetime import date, timedelta

import pytest

from nnetcourse.demo.sample_class import answered
from nnetcourse.errors import CourseError
from nnetcourse.exercises.judging import trials
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.new import new
from nnetcourse.grading.course import policy
from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import dump
from tests.grading.helpers import XOR, contents, nbgrader, needs_isolation, submit
from tests.handout.helpers import OWN, autosave, edit, rule, text

MASTER, DECLARATION = f"source/{OWN}/{OWN}.ipynb", f"source/{OWN}/ejercicios.py"
LESSON = "lecciones/04_regresion.ipynb"
SOLUTION = "    ### BEGIN SOLUTION\n    return np.mean(np.abs(t - y))\n    ### END SOLUTION"


def handed_out(course):
    return contents(course.root / "reparto") | contents(course.root / "release")


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (MASTER, "np.mean(np.abs", "np.sum(np.abs", "Tu solución no supera «error_absoluto».*crece"),
        (
            MASTER,
            SOLUTION,
            "    return np.mean(np.abs(t - y))",
            "define «error_absoluto», que es lo que se pide",
        ),
        (MASTER, f'resumen("{OWN}")', "open('datos.csv')", "Falla la celda.*datos.csv"),
        (MASTER, "### 1. El error absoluto medio (8 puntos)", "", "la celda 5 no tiene puntos"),
        (MASTER, '"error_absoluto")', '"error")', "ningún ejercicio «error»"),
        (DECLARATION, "np.mean(t - y)", "np.mean(abs(t - y))", "sin valor absoluto"),
        (DECLARATION, "EXERCISES = [", "EXERCISES = [[", "SyntaxError"),
        (LESSON, "## Resumen", "[datos](datos.csv)", "04_regresion.ipynb enlaza con «datos.csv»"),
        (LESSON, "## Resumen", '<img src="foto.png">', "enlaza con «foto.png»"),
        (
            LESSON,
            "## Resumen",
            "desvios = np.abs(np.subtract(t,y))\nreturn desvios.sum()/desvios.size",
            "la referencia",
        ),
        (LESSON, "## Resumen", "### begin hidden test", "la marca"),
    ],
)
def test_a_faulty_course_is_refused_and_nothing_changes(course, file, old, new, said):
    before = handed_out(course)
    edit(course.root / file, old, new)
    with pytest.raises(CourseError, match=f"(?s){said}"):
        build(course)
    assert handed_out(course) == before


def test_a_copy_of_the_master_under_another_name_is_a_leak(course):
    (course.root / "source" / OWN / "copia.bak").write_bytes((course.root / MASTER).read_bytes())
    rule(course, "tareas", OWN, archivos=["copia.bak"])
    with pytest.raises(CourseError, match=r"copia\.bak contiene"):
        build(course)


def test_a_course_without_the_solutions_is_built_and_says_so(tmp_path):
    course = init(tmp_path / "curso", only=["tarea2_multicapa"]).course
    assert "Le faltan soluciones" in str(build(course))
    edit(course.source("tarea2_multicapa"), "# Escribe aquí tu código", "return 1")
    with pytest.raises(CourseError, match="Tu solución no supera"):
        build(course)


def test_cases_on_which_the_model_solution_falls_short_are_drawn_again(course):
    exercise = course.catalogue(OWN).exercises(OWN)["error_absoluto"]
    unlucky = trials.probes(exercise, course.seed(OWN))
    firsts = [float(probe.case.args[0][-1]) for probe in unlucky if not probe.visible]
    bands = f"lambda results, cases: Score(0.5 if [c.args[0][-1] for c in cases] == {firsts} else 1, '')"
    edit(course.root / DECLARATION, "cases=casos,", f"cases=casos, bands={bands},")
    edit(course.root / DECLARATION, "import Exercise,", "import Score, Exercise,")
    edit(course.root / DECLARATION, "mistakes=[", "mistakes=[] and [")
    submit(course, "ana", json.loads(course.release(OWN).read_bytes()), OWN)
    with pytest.raises(CourseError, match="Tu solución no supera"):
        build(course)
    shutil.rmtree(course.submitted("ana", OWN))
    before = course.seed(OWN)
    assert build(course).proved == [OWN]
    assert course.seed(OWN) != before


def test_only_what_changed_is_built_again(course):
    autosave(course.root / MASTER)
    done = build(course)
    assert (done.proved, done.generated, done.written) == ([], [], [])

    edit(course.root / LESSON, "## Resumen", "## Mi resumen")
    done = build(course)
    assert (done.generated, sorted(done.written)) == (
        [],
        ["cuadernos/04_regresion.ipynb", LESSON, "reparto.json"],
    )
    assert b"Mi resumen" in zipfile.ZipFile(course.root / "reparto.zip").read(f"reparto/{LESSON}")

    rule(course, "curso", profesor="<b>Marta</b> *Ejemplo*")
    done = build(course)
    assert (done.proved, done.generated) == ([], [XOR, OWN])
    assert "&lt;b&gt;Marta&lt;/b&gt; &#42;Ejemplo&#42;" in text(course.release(OWN))

    before = handed_out(course)
    (course.root / "reparto" / "tareas" / OWN / f"{OWN}.ipynb").write_bytes(
        (course.root / MASTER).read_bytes()
    )
    course.release(XOR).unlink()
    assert build(course).generated == [XOR]
    assert handed_out(course) == before


def test_nothing_is_handed_out_before_its_date_or_after_it_is_dropped(course):
    (course.root / "lecciones" / "secreto.csv").write_text("1")
    edit(course.root / LESSON, "## Resumen", "[datos](secreto.csv)")
    (mine := course.root / "reparto" / "mio.txt").write_text("mío")
    later = date.today() + timedelta(days=2)
    rule(course, "tareas", OWN, desde=later)
    rule(course, "lecciones", "04_regresion", desde=later)
    assert "mio.txt" in str(build(course))
    names = zipfile.ZipFile(course.root / "reparto.zip").namelist()
    everything = " ".join([*names, *map(str, contents(course.root / "reparto"))])
    assert not [word for word in (OWN, "04_regresion", "secreto") if word in everything]
    assert f"| 4. Regresión (desde el {later.day}/{later.month}/{later.year}) |" in text(
        course.root / "reparto/lecciones/00_guia.ipynb"
    )
    assert mine.exists()

    rule(course, "lecciones", "04_regresion", desde=later - timedelta(days=4))
    rule(course, "curso", tareas=[OWN], lecciones=["04_regresion", "08_xor"])
    assert "08_xor.ipynb remite a «07_retropropagacion»" not in str(build(course))
    assert not (course.root / "reparto" / "tareas" / XOR).exists()
    assert (course.root / "reparto" / "lecciones" / "secreto.csv").exists()
    assert json.loads((course.root / "reparto" / "reparto.json").read_bytes())["first"] == LESSON


def test_formgraders_button_generates_what_build_does(course):
    before = contents(course.root / "release")
    assert nbgrader(course, "generate_assignment", "*", "--force").returncode == 0
    assert contents(course.root / "release") == before


@needs_isolation
def test_with_hand_ins_points_can_change_and_exercises_can_go(course):
    right = {"error_absoluto": "def error_absoluto(t, y):\n    return abs(t - y).mean()"}
    submit(course, "ana", answered(json.loads(course.release(OWN).read_bytes()), right), OWN)
    grade(course, OWN, progress=False)
    mark(course, OWN, "ana", 0, exercise="pregunta-1")
    edit(course.root / MASTER, "(8 puntos)", "(2 puntos)")
    assert f"nnetcourse grade {OWN}" in str(build(course))
    assert "ana: 8 → 5" in str(grade(course, OWN, progress=False))

    master = prose.read(course.root / MASTER)
    master["cells"] = [cell for cell in master["cells"] if cell["id"] not in ("pregunta", "respuesta")]
    (course.root / MASTER).write_bytes(dump(master))
    assert "«pregunta-1» ya no está" in str(build(course))
    assert "ana: 5 → 10" in str(grade(course, OWN, progress=False))


@pytest.mark.parametrize(
    ("name", "said"),
    [
        (OWN.upper(), "ya tiene"),
        ("08_xor", "ya tiene"),
        ("../x", "no vale"),
        ("aux", "no vale"),
    ],
)
def test_new_overwrites_nothing(course, name, said):
    before = contents(course.root)
    with pytest.raises(CourseError, match=said):
        new(course, name)
    assert contents(course.root) == before


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('lecciones = ["4_regresion"]', "lecciones/4_regresion.ipynb no existe"),
        ('lecciones = ["08_xor", "08_xor.ipynb"]', "repite «08_xor»"),
        ('tareas = "tarea0_xor"', "una lista"),
        ('comparaciones = "no"', "true o false"),
        ('nombre = " "', "en blanco"),
        ('logo = "no está.png"', "no existe"),
        ('logo = "curso.toml"', "no es una imagen"),
    ],
)
def test_a_mistake_in_the_manifest_is_named(course, line, said):
    policy.path(course).write_text(f"[curso]\n{line}\n", "utf-8")
    with pytest.raises(CourseError, match=said):
        build(course)
