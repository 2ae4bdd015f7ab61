"""Edits of a master that students already have."""

import json
import shutil

import pytest

from nnetcourse import tables
from nnetcourse.demo.sample_class import answered
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.handout import prose
from nnetcourse.grading.handout.labels import labelled
from nnetcourse.notebook.cells import dump
from tests.grading.helpers import needs_isolation, submit
from tests.handout.helpers import ROOT, edit, notebook, rule, solution_of
from tests.office.helpers import PERCEPTRON, XOR, copied, rows_of, written
from tests.term.helpers import Office, Terminal

pytestmark = needs_isolation
DOUBLE = "def doble(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
ANSWERS = {"pregunta-1": "Sobre la media.", "pregunta-2": "Sobre la varianza."}


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    course = init(tmp_path_factory.mktemp("edits") / "curso", empty=True).course
    written(course.source("q").with_name("d.txt"), "9")
    master = notebook(
        "### 1. Leer (5 puntos)\n\nLee `d.txt`.",
        ["### BEGIN SOLUTION\ns = int(open('d.txt').read())\n### END SOLUTION"],
        ["assert s == 9"],
        "### Pregunta 1 (1 punto)\n\n¿Qué es la media?",
        "**Respuesta modelo.** El centro.\n\n**Rúbrica**\n\n- [0,5] Nombra el centro.",
        "### Pregunta 2 (4 puntos)\n\n¿Qué es la varianza?",
        "**Respuesta modelo.** La dispersión.",
    )
    course.source("q").write_bytes(master)
    rule(course, "curso", tareas=["q"])
    build(course)
    return course, solution_of(course, "q", **ANSWERS)


@pytest.fixture
def office(handed_out, tmp_path):
    return Office(copied(handed_out[0], tmp_path), tmp_path)


def rearrange(office, order):
    """``order`` has the positions of the master's cells, and new ones as ``notebook`` takes them."""
    master = prose.read(path := office.course.source("q"))
    old = master["cells"]
    master["cells"] = [
        old[each] if isinstance(each, int) else json.loads(notebook(each))["cells"][0] for each in order
    ]
    path.write_bytes(dump(master))


def change_ids(office, ids):
    """As cutting and pasting every cell does; or saving in the format that has none."""
    master = prose.read(path := office.course.source("q"))
    for position, cell in enumerate(master["cells"]):
        cell["id"] = f"otra-{position}"
        if ids == "none":
            master["nbformat_minor"] = 4
            del cell["id"]
    path.write_bytes(dump(master))


def regraded(office):
    said = office.run("build")
    office.run("grade", "q")
    return said


def swap(office):
    rearrange(office, [0, 1, 2, 5, 6, 3, 4])
    edit(office.course.source("q"), "Pregunta 1 (1", "Pregunta 2 (1")
    edit(office.course.source("q"), "Pregunta 2 (4", "Pregunta 1 (4")


def unanswered(work):
    return answered(work, dict.fromkeys(ANSWERS, ""))


def marked(office, work):
    submit(office.course, "ana", work, "q")
    office.run("grade", "q")
    office.run("mark", "q", "ana", 0, "--exercise", "pregunta-1")
    office.run("mark", "q", "ana", 4, "--exercise", "pregunta-2")


def bare(work):
    """As some editors save it: with no metadata and no ids."""
    kept = ("cell_type", "source", "outputs")
    return work | {"cells": [{key: cell[key] for key in kept if key in cell} for cell in work["cells"]]}


def test_answers_follow_questions_that_are_renumbered_before_they_are_collected(office, handed_out):
    swap(office)
    build(office.course)
    submit(office.course, "ana", handed_out[1], "q")
    submit(office.course, "eva", bare(handed_out[1]), "q")
    moved = solution_of(office.course, "q", **ANSWERS)  # the new notebook, with her old cells pasted in
    first, second = (dict(handed_out[1]["cells"][at], id=f"pegada{-at}") for at in (-3, -1))
    moved["cells"][-3], moved["cells"][-1] = second, first
    submit(office.course, "luis", moved, "q")
    office.run("grade", "q")
    for student in ("ana", "eva", "luis"):
        _, *questions = records.load(office.course, student, "q").cells
        assert [(each.maximum, each.source) for each in questions] == [
            (4, "Sobre la varianza."),
            (1, "Sobre la media."),
        ]


def test_a_sheet_that_is_out_with_a_marker_survives_new_names_and_numbers(office, handed_out):
    submit(office.course, "ana", handed_out[1], "q")
    office.run("grade", "q")
    office.run("mark", "q", "--to", sheet := office.folder / "hoja.csv")
    swap(office)
    office.run("rename", "q", "parcial")
    office.run("build")
    office.run("grade", "parcial")
    rows = [row | {"puntos": points} for row, points in zip(rows_of(sheet), (0, 3), strict=True)]
    written(sheet, tables.as_csv([list(rows[0]), *(list(row.values()) for row in rows)]))
    office.run("mark", "parcial", "--from", sheet)
    assert office.grades("parcial") == {"ana": 8}


def test_the_answer_to_a_question_that_has_gone_answers_no_other(office, handed_out):
    submit(office.course, "eva", bare(answered(handed_out[1], {"pregunta-1": ""})), "q")
    rearrange(office, range(5))
    assert "y cuenta lo de antes" in office.run("grade", "q")
    regraded(office)
    _, question = records.load(office.course, "eva", "q").cells
    assert ANSWERS["pregunta-2"] not in question.source


@pytest.mark.parametrize("ids", ["kept", "new", "none"])
def test_marks_follow_questions_that_are_swapped_and_renumbered(office, handed_out, ids):
    marked(office, handed_out[1])
    office.run("reweight", "q", "pregunta-2", 2)
    swap(office)
    if ids != "kept":
        change_ids(office, ids)
    assert "«pregunta-2» es ahora «pregunta-1», y conserva sus notas" in office.run("build")
    assert office.grades("q") == {"ana": 8.75}  # 5 + 0 + 2 of 8, also before it is graded again
    office.run("grade", "q")
    assert office.grades("q") == {"ana": 8.75}
    record = records.load(office.course, "ana", "q")
    assert ([each.source for each in record.cells[1:]], record.repairs) == ([*ANSWERS.values()][::-1], ())
    with stock(office.course) as gradebook:
        assert [gradebook.find_grade(name, "q", "q", "ana").manual_score for name in ANSWERS] == [4, 0]


def test_a_question_that_is_pasted_and_retouched_is_the_same_and_another_with_its_number_is_not(
    office, handed_out
):
    master = office.course.source("q")
    edit(master, "¿Qué es la varianza?", "Define la varianza, y explica para qué sirve.")
    office.run("build")
    marked(office, solution_of(office.course, "q", **ANSWERS))
    swap(office)
    edit(master, "explica para", "explica brevemente para")
    edit(master, "¿Qué es la media?", "¿Qué es la mediana?")
    change_ids(office, "new")
    said = regraded(office)
    assert "«pregunta-2» es ahora «pregunta-1»" in said and "«pregunta-1» ya no está" in said
    assert office.grades("q") == {"ana": 10}


def test_of_two_questions_as_like_the_new_one_neither_gives_it_its_marks(office):
    master, asked = office.course.source("q"), "Explica con tus números qué pasa cuando la tasa es muy"
    edit(master, "¿Qué es la media?", f"{asked} grande.")
    edit(master, "¿Qué es la varianza?", f"{asked} pequeña.")
    office.run("build")
    marked(office, solution_of(office.course, "q", **ANSWERS))
    rearrange(office, [0, 1, 2, 5, 6])
    edit(master, "pequeña", "baja")
    change_ids(office, "new")
    said = regraded(office)
    assert "«pregunta-1» ya no está" in said and "«pregunta-2» ya no está" in said
    assert office.grades("q") == {"ana": 10}


def test_a_new_test_of_an_old_answer_is_graded_and_asks_before_it_lowers(office, handed_out, monkeypatch):
    marked(office, handed_out[1])
    office.run("export", "q")
    rearrange(office, [0, 1, ["assert type(s) is int"], *range(2, 7)])
    regraded(office)
    assert office.grades("q")["ana"] == 9
    edit(office.course.source("q"), "int(open", "float(open")
    edit(office.course.source("q"), "is int", "is float")
    for command in (("grade", "q"), ("export",)):
        assert "y cuenta lo de antes" in office.run(*command)
    office.run("build")
    assert "nnetcourse grade q" in office.run("export", "q", status=1)
    assert list(office.finals().values()) == [None]
    monkeypatch.setattr("sys.stdin", Terminal("n\ns\n"))
    assert "ana: 9 → 6,5" in office.run("grade", "q", status=1)
    assert office.grades("q")["ana"] == 9
    office.run("grade", "q")
    assert office.grades("q")["ana"] == 6.5


def test_whoever_was_never_given_an_exercise_loses_nothing_by_it(office, handed_out):
    marked(office, handed_out[1])
    added = ["### 2. Doble (6 puntos)\n\nEscribe `doble`.", [DOUBLE], ["assert doble(2) == 4"]]
    added += ["### Pregunta 3 (4 puntos)\n\n¿Qué es la moda?", "**Respuesta modelo.** Lo más frecuente."]
    old = unanswered(handed_out[1])
    submit(office.course, "tidy", old | {"cells": old["cells"][1:]}, "q")  # with no stamp, but in time
    office.run("grade", "q")
    rearrange(office, [*range(7), *added])
    office.run("build")
    blank = dict.fromkeys([*ANSWERS, "pregunta-3"], "")
    whole = solution_of(office.course, "q", **blank)
    submit(office.course, "late", unanswered(handed_out[1]), "q")
    submit(office.course, "new", whole, "q")
    submit(office.course, "sly", whole | {"cells": whole["cells"][:-5]}, "q")
    submit(office.course, "slier", whole | {"cells": whole["cells"][1:-5]}, "q")  # with no stamp
    office.run("grade", "q")
    assert office.grades("q") == {"ana": 9, "late": 5, "new": 5.5, "sly": 2.5, "slier": "revisar", "tidy": 5}
    page = office.course.feedback("ana", "q").read_text("utf-8")
    assert (page.count("no estaba en tu cuaderno"), "9 / 10" in page) == (4, True)
    office.run("mark", "q", "ana", 3, "--exercise", "pregunta-3")
    assert office.grades("q")["ana"] == 8.57  # 12 of 14


def test_a_question_that_goes_leaves_its_marks_to_no_other_and_has_them_when_it_comes_back(
    office, handed_out
):
    marked(office, handed_out[1])
    original = office.course.source("q").read_bytes()
    rearrange(office, [0, 1, 2, 5, 6])
    edit(office.course.source("q"), "Pregunta 2", "Pregunta 1")
    assert "«pregunta-1» ya no está" in regraded(office)
    assert office.grades("q") == {"ana": 10}
    assert records.load(office.course, "ana", "q").cells[1].source == ANSWERS["pregunta-2"]
    office.run("export")
    assert [row[5] for row in office.sheet("Sin contar", "notas")] == ["Su ejercicio se quitó de la tarea."]
    office.course.source("q").write_bytes(original)
    assert "«pregunta-1» ha vuelto" in regraded(office)
    assert office.grades("q") == {"ana": 9}


def test_a_function_that_is_renamed_is_the_same_exercise_and_one_that_is_replaced_is_not(office):
    master = office.course.source("q")
    rearrange(
        office, [0, 1, 2, "### 2. Doble (5 puntos)\n\nEscribe `doble`.", [DOUBLE], ["assert doble(2) == 4"]]
    )
    office.run("build")
    wrong = {"doble": "def doble(x):\n    return x"}
    submit(office.course, "ana", solution_of(office.course, "q", **{"respuesta-2": "s = 0"}), "q")
    submit(office.course, "eva", solution_of(office.course, "q", **wrong), "q")
    submit(office.course, "luis", bare(solution_of(office.course, "q")), "q")
    office.run("grade", "q")
    edit(master, "doble", "duplicar")
    assert "«doble» es ahora «duplicar»" in office.run("build")
    edit(master, "Escribe", "Programa")
    regraded(office)
    assert office.grades("q") == {"ana": 5, "eva": 5, "luis": 10}
    for old, new in (("duplicar", "cuadrado"), ("Programa", "Eleva al cuadrado con"), ("2 * x", "x * x")):
        edit(master, old, new)
    edit(master, "cuadrado(2) == 4", "cuadrado(3) == 9")
    assert "«cuadrado» sustituye a «duplicar»" in regraded(office)
    assert office.grades("q") == {"ana": 0, "eva": 10, "luis": 10}


def test_a_function_may_take_the_name_of_another_and_a_variable_never_asked_for_does_not_count(office):
    master, half = office.course.source("q"), DOUBLE.replace("doble", "mitad").replace("2 * x", "x / 2")
    functions = ["### 2. Uno (3 puntos)\n\nEscribe `doble`, que duplica.", [DOUBLE], ["assert doble(2) == 4"]]
    functions += ["### 3. Otro (2 puntos)\n\nEscribe `mitad`, que parte.", [half], ["assert mitad(2) == 1"]]
    rearrange(office, [0, 1, 2, *functions])
    change_ids(office, "new")
    office.run("build")
    submit(office.course, "ana", solution_of(office.course, "q", doble="def doble(x):\n    return 0"), "q")
    office.run("grade", "q")
    assert office.grades("q") == {"ana": 7}
    for old, new in (
        ("doble", "por_dos"),
        ("mitad", "doble"),
        ("s = int", "cifra = int"),
        ("s == 9", "cifra == 9"),
    ):
        edit(master, old, new)
    regraded(office)
    assert office.grades("q") == {"ana": 4}  # 2 of 5
    triple = half.replace("x / 2", "3 * x")
    rearrange(
        office, [*range(9), "### 4. Más (5 puntos)\n\nEsta triplica.", [triple], ["assert mitad(1) == 3"]]
    )
    regraded(office)
    assert office.grades("q") == {"ana": 4}


def test_old_code_answers_no_new_question_and_a_resit_is_not_taken_for_its_original(office, handed_out):
    marked(office, handed_out[1])
    rearrange(
        office, ["### Pregunta 3 (5 puntos)\n\n¿Qué es la moda?", "**Respuesta modelo.** Esa.", 3, 4, 5, 6]
    )
    resit = shutil.copytree(office.course.source("q").parent, office.course.source("r").parent) / "q.ipynb"
    edit(resit, "¿Qué es la moda?", "¿Qué es un percentil?")
    rule(office.course, "curso", tareas=["q", "r"])
    office.run("build")
    submit(office.course, "eva", json.loads(office.course.release("r").with_stem("q").read_bytes()), "q")
    office.run("grade", "q")
    assert office.grades("q") == {"ana": 8, "eva": "revisar"}


def test_a_notebook_of_a_release_that_the_course_never_had_waits_for_a_person(office, handed_out):
    later = Office(copied(office.course, office.folder / "despues"), office.folder)
    swap(later)
    later.run("build")
    submit(office.course, "ana", solution_of(later.course, "q", **ANSWERS), "q")
    office.run("grade", "q")
    assert office.grades("q") == {"ana": "revisar"}


def test_the_courses_own_questions_are_called_by_the_numbers_that_students_read():
    master = prose.read(ROOT / "solutions" / PERCEPTRON / f"{PERCEPTRON}.ipynb")
    first = next(n for n, cell in enumerate(master["cells"]) if cell["source"].startswith("**Pregunta 1"))
    second = next(cell for cell in master["cells"] if prose.flags(cell).get("grade_id") == "pregunta-2")
    del master["cells"][first : first + 2]
    names = {cell["id"]: prose.flags(cell).get("grade_id") for cell in labelled(master)["cells"]}
    assert names[second["id"]] == "pregunta-1"


def test_a_renamed_assignment_is_built_and_graded_as_it_was(office, handed_out):
    marked(office, handed_out[1])
    office.run("rename", "q", "parcial")
    submit(office.course, "eva", {"q.ipynb": unanswered(handed_out[1])}, "parcial")
    office.run("build")
    office.run("grade", "parcial")
    assert office.grades("parcial") == {"ana": 9, "eva": 5}
    assert [path.name for path in (office.course.root / "reparto" / "tareas").iterdir()] == ["parcial"]


def test_build_applies_a_changed_rubric_and_says_so(office, handed_out):
    marked(office, handed_out[1])
    office.run("mark", "q", "--to", sheet := office.folder / "hoja.csv")
    rows = rows_of(sheet)
    rows[0] |= {"criterios": "A", "puntos": ""}
    written(sheet, tables.as_csv([list(rows[0]), *(list(row.values()) for row in rows)]))
    office.run("mark", "q", "--from", sheet)
    edit(office.course.source("q"), "[0,5]", "[0,75]")
    assert "q, ana: 9,5 → 9,75" in office.run("build")
    assert office.finals() == {"ana": 9.8}


def test_text_comes_and_goes_and_a_file_is_renamed_at_no_cost(office, handed_out):
    marked(office, handed_out[1])
    master = office.course.source("q")
    master.with_name("d.txt").rename(master.with_name("dato.txt"))
    edit(master, "d.txt", "dato.txt")
    for order in (["Un aviso.", *range(7)], range(1, 8)):
        rearrange(office, order)
        build(office.course)
        office.run("grade", "q")
        assert office.grades("q") == {"ana": 9}


def test_an_exam_copied_from_a_public_assignment_keeps_its_new_hints(tmp_path):
    course = init(tmp_path / "curso", ROOT / "solutions", only=[XOR]).course
    folder = shutil.copytree(course.source(XOR).parent, course.source("examen").parent)
    declaration = folder / "declaraciones" / f"{XOR}.py"
    declaration.write_text(declaration.read_text("utf-8") + "# Mi versión.\n", "utf-8")
    rule(course, "curso", lecciones=[], tareas=["examen"])
    rule(course, "tareas", "examen", examen=True)
    with pytest.raises(CourseError, match="PUBLIC = True"):
        build(course)
    edit(declaration, "PUBLIC = True", "")
    assert build(course).proved == ["examen"]
