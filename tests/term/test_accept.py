"""A reference that is corrected after hand-ins. The starter's exercise is worth 8 points, and its question 2.

Here there are also 5 points for each of a function with plain asserts and a calculation: 20 in all.
"""

import re
import shutil

import pytest

from nnetcourse.exercises import replies, semilla
from nnetcourse.grading.autograde import blueprint, corrections
from nnetcourse.grading.autograde.autograder import Autograder
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.handout.generation import generate
from nnetcourse.grading.results.changes import opened
from tests.grading.helpers import needs_isolation
from tests.own_course import TASK, OwnCourse, cell, heading, replace_in, solution
from tests.term.helpers import Office, Terminal

pytestmark = needs_isolation

EXERCISE = "error_absoluto"
RIGHT, OLD, OTHER = "np.mean(np.abs(t - y))", "np.max(np.abs(y - t))", "np.min(np.abs(t - y))"
RIGHT_REFERENCE, OLD_REFERENCE = "desvios.sum() / desvios.size", "desvios.max()"
QUESTIONS = """
from nnetcourse.questions import Slip, Variant, question

@question("01_inicio", "El triple")
def error_absoluto(dice):
    n = dice.integer(11, 9999)
    slips = [Slip("no multiplica", n, "Multiplica.")]
    return Variant(f"¿Cuál es el triple de {n}?", answer=4 * n, solution="Multiplica.", mistakes=slips)
"""
#: As they stand after the correction, with nothing accepted.
CORRECTED = {"old": 0, "right": 9, "other": 0, "blank": 0, "late": 0}


def answered(office, formula, double="2 * x", times=3, name="Ana Muñoz"):
    question = office.course.catalogue(TASK).question(EXERCISE)
    asked = int(re.search(r"\d+", replies.personal(question, TASK, semilla(name)).statement)[0])
    return (
        office.handed_out()
        .write(EXERCISE, f"def error_absoluto(t, y):\n    return {formula}")
        .write("doble", f"def doble(x):\n    return {double}")
        .write("semilla(", f'mi_semilla = semilla("{name}")')
        .write('responder("', f'responder("{TASK}", "{EXERCISE}", respuesta="{times * asked}")')
    )


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    """Three parts were handed out wrong, and corrected before anything was graded."""
    office = OwnCourse.started(tmp_path_factory.mktemp("accept"))
    questions = office.course.root / "preguntas" / "mias.py"
    questions.parent.mkdir(exist_ok=True)
    questions.write_text(QUESTIONS, "utf-8")
    office.add_to_master(
        heading("2. El doble (5 puntos)"),
        solution("return x * x", before="def doble(x):\n"),
        cell("assert doble(2) == 4\n### BEGIN HIDDEN TESTS\nassert doble(3) == 9\n### END HIDDEN TESTS"),
        cell("from nnetcourse.exercises import enunciado, responder, semilla"),
        cell('mi_semilla = semilla("Nombre Apellidos")'),
        heading("Cálculo 1 (5 puntos)"),
        cell(f'enunciado("{TASK}", "{EXERCISE}")'),
        cell(f'responder("{TASK}", "{EXERCISE}", respuesta="")'),
    )
    replace_in(office.master, RIGHT, OLD)
    replace_in(office.declarations, RIGHT_REFERENCE, OLD_REFERENCE)
    office.run("build")
    early = {
        "old": answered(office, OLD, "x ** 2", times=4),
        "right": answered(office, RIGHT),
        "other": answered(office, OTHER, "x", times=5),
        "blank": office.handed_out(),
    }
    late = answered(office, OLD, "x", times=5)

    for old, new in ((OLD, RIGHT), ("x * x", "x + x"), ("== 9", "== 6")):
        replace_in(office.master, old, new)
    replace_in(office.declarations, OLD_REFERENCE, RIGHT_REFERENCE)
    replace_in(questions, "4 * n", "3 * n")
    office.run("build")
    office.receive(**early, late=late)
    office.said = office.run("grade", TASK)
    assert office.grades() == CORRECTED
    return office


@pytest.fixture
def office(corrected, tmp_path):
    return corrected.copied_to(tmp_path)


def accept(office, *options, part=EXERCISE, status=0):
    return office.run("accept", TASK, part, *options, status=status)


def test_grade_counts_those_who_pass_only_the_earlier_reference(corrected):
    assert f"en «{EXERCISE}», 2 entregas superan solo la referencia anterior" in corrected.said
    assert f"«nnetcourse accept {TASK} {EXERCISE} --previous»" in corrected.said
    assert "en «doble», 1 entrega supera" in corrected.said
    assert "en «calculo-1», 1 entrega supera" in corrected.said


def test_the_earlier_answer_counts_beside_the_new_until_that_is_undone(office):
    said = accept(office, "--previous")
    assert "Notas que cambian: 2." in said and "old: 0 → 4" in said
    assert office.grades() == CORRECTED | {"old": 4, "late": 4}
    assert "vale con la referencia anterior" in office.page("old")
    assert "referencia anterior" not in office.page("right") + office.page("other")
    assert f"«{EXERCISE}», 2 entregas" not in office.run("grade", TASK)

    assert "old: 4 → 0" in accept(office, "--undo")
    assert office.grades() == CORRECTED
    history = office.run("history", TASK, "old")
    assert f"En «{EXERCISE}» vale también" in history and f"«{EXERCISE}» vuelve a puntuarse" in history


@pytest.mark.parametrize("part", ["doble", "calculo-1"])
def test_hidden_asserts_and_calculations_have_earlier_references_too(office, part):
    accept(office, "--previous", part=part)
    assert office.grades() == CORRECTED | {"old": 2.5}


def test_everyone_who_handed_in_gets_the_points(office):
    (office.folder / "lista.csv").write_text("usuario\nabsent\n", "utf-8")
    office.run("roster", office.folder / "lista.csv", "--add")
    accept(office, "--all")
    assert office.grades() == {
        "old": 4,
        "right": 9,
        "other": 4,
        "blank": 4,
        "late": 4,
        "absent": "sin_entrega",
    }
    assert "puntos para toda la clase" in office.page("blank")
    assert "toda la clase" not in office.page("right")
    accept(office, "--previous")
    assert office.grades()["other"] == 0


def test_marks_by_hand_prevail(office):
    office.run("mark", TASK, "old", 2, "--exercise", EXERCISE)
    office.run("mark", TASK, "late", 3)
    assert re.search("Conservan .*: late, old", accept(office, "--previous"))
    accept(office, "--all")
    assert office.grades() == {"old": 1, "right": 9, "other": 4, "blank": 4, "late": 3}
    assert "puntuado a mano" in office.page("old") and "toda la clase" not in office.page("old")


def test_the_points_follow_what_the_exercise_is_worth(office):
    accept(office, "--previous")
    office.run("reweight", TASK, EXERCISE, 4)
    assert office.grades()["old"] == 2.5
    office.run("void", TASK, EXERCISE)
    assert "Está anulado" in accept(office, "--all")
    assert office.grades()["old"] == 0 and "toda la clase" not in office.page("old")


def test_the_doubts_are_those_of_the_reference_that_counts(office):
    """One has a pass saved beside a statement that fails here. The other signs with a made-up name."""
    (office.folder / "lista.csv").write_text("usuario,nombre\nalias,Luis Pérez\n", "utf-8")
    office.run("roster", office.folder / "lista.csv", "--add")
    saved = answered(office, OLD).add(EXERCISE, "import google.colab")
    saved.cells[saved.position(f"{EXERCISE}-test")]["outputs"] = [{"text": f"✓ {EXERCISE}: correcto."}]
    office.receive(saved=saved, alias=answered(office, RIGHT, times=4, name="Pepito Grillo"))
    office.run("grade", TASK)
    assert (office.grades()["saved"], office.grades()["alias"]) == ("revisar", 6.5)
    accept(office, "--previous")
    accept(office, "--previous", part="calculo-1")
    assert (office.grades()["saved"], office.grades()["alias"]) == (9, "revisar")


def test_the_effect_is_seen_first(office, monkeypatch):
    journal = office.course.journal_file.read_bytes()
    assert "old: 0 → 4" in accept(office, "--previous", "--dry-run")
    monkeypatch.setattr("sys.stdin", Terminal("\nsí\n"))
    assert re.search("old: 0 → 4.*¿Lo guardo", accept(office, "--previous", status=1), re.DOTALL)
    assert office.course.journal_file.read_bytes() == journal
    accept(office, "--previous")
    assert office.grades()["old"] == 4
    assert "¿Lo guardo" not in accept(office, "--undo", "--yes")
    assert office.grades() == CORRECTED


def test_what_cannot_be_accepted_is_refused(office):
    assert "Elige una opción" in accept(office, status=1)
    assert "Elige una opción" in accept(office, "--all", "--previous", status=1)
    assert "se puntúa a mano" in accept(office, "--previous", part="pregunta-1", status=1)
    replace_in(office.declarations, RIGHT_REFERENCE, "desvios.sum()")
    assert "Hay entregas sin corregir" in accept(office, "--previous", status=1)
    shutil.rmtree(office.course.private / "references" / TASK / "bundles")
    assert "No consta ninguna referencia anterior" in accept(office, "--previous", status=1)


def test_a_calculation_whose_numbers_change_is_graded_on_those_that_each_was_given(office):
    replace_in(office.course.root / "preguntas" / "mias.py", "(11, 9999)", "(10_000, 19_999)")
    office.run("build")
    office.receive(new=answered(office, RIGHT))
    office.run("grade", TASK)
    assert office.grades()["right"] == office.grades()["new"] == CORRECTED["right"]
    assert office.grades()["other"] == 0


def test_every_edition_that_was_built_counts(office):
    replace_in(office.declarations, RIGHT_REFERENCE, "desvios.min()")
    generate(office.course, TASK)
    replace_in(office.declarations, "desvios.min()", RIGHT_REFERENCE)
    generate(office.course, TASK)
    office.run("grade", TASK)
    accept(office, "--previous")
    assert office.grades() == CORRECTED | {"old": 4, "late": 4, "other": 4}


def test_a_corrected_check_is_a_correction_and_one_more_assert_is_not(office):
    lax = "cases=casos, check=lambda result, t, y: None,"
    replace_in(office.declarations, "cases=casos,", lax)
    generate(office.course, TASK)
    replace_in(office.declarations, lax, "cases=casos,")
    replace_in(office.master, "assert doble(3) == 6", r"assert doble(3) == 6\nassert doble(5) == 10")
    office.run("build")
    office.receive(lucky=answered(office, OTHER, "min(2 * x, 6)", times=5))
    office.run("grade", TASK)
    accept(office, "--previous")
    accept(office, "--previous", part="doble")
    assert office.grades()["lucky"] == 4


def test_an_order_that_comes_to_count_is_a_correction(office):
    shutil.rmtree(office.course.private / "references")
    generate(office.course, TASK)
    replace_in(office.declarations, "cases=casos,", 'cases=casos, ordered="rows",')
    generate(office.course, TASK)
    with opened(office.course, "test", TASK) as term:
        (found,) = corrections.found_in(blueprint.load(office.course, term.released(TASK)))
    assert found.parts == {f"{EXERCISE}-test"}


def test_nothing_runs_twice_for_a_right_answer_or_after_an_edit_that_corrects_nothing(office, monkeypatch):
    runs, run = [], Autograder._grade
    monkeypatch.setattr(Autograder, "_grade", lambda *given: runs.append(1) or run(*given))
    grade(office.course, TASK, ["right"], force=True)
    assert len(runs) == 1
    shutil.rmtree(office.course.private / "references")
    grade(office.course, TASK, ["other"], force=True)
    replace_in(office.declarations, "(2, 3, 5, 8)", "(2, 3, 5, 8, 13)")
    grade(office.course, TASK, ["other"])
    assert len(runs) == 3


def test_next_year_has_no_earlier_editions(office):
    accept(office, "--all")
    new = init(office.folder / "otro", previous=office.course.root).course
    assert not any(OLD_REFERENCE in path.read_text("utf-8") for path in new.private.rglob("*.json"))


def test_a_part_has_one_name_wherever_it_is_read(office):
    """The calculation's question has the name of the code exercise."""
    (office.folder / "lista.csv").write_text("usuario,nombre\ncopier,Luis Pérez\nright,Ana Muñoz\n", "utf-8")
    office.run("roster", office.folder / "lista.csv", "--add")
    office.receive(copier=answered(office, RIGHT).delete("doble-test"))
    said = grade(office.course, TASK, ["copier"])
    report = (office.course.root / "grades" / f"{TASK}_informe.html").read_text("utf-8")
    sheet = (office.course.root / "grades" / f"{TASK}.csv").read_text("utf-8")
    for text in (str(said), report, sheet):
        assert re.search(r"«(\S+)» está hecho con los números de «Ana Muñoz»", text)[1] == "calculo-1"
        assert "-test" not in text
    assert "se repusieron: doble." in sheet

    accept(office, "--all", part="calculo-1")
    assert office.grades()["copier"] == 9
    office.run("mark", TASK, "copier", 0, "--exercise", "calculo-1")
    assert office.grades()["copier"] == 6.5


def test_a_new_name_all_through_the_master_keeps_each_students_numbers(office):
    office.run("rename", TASK, "parcial")
    replace_in(office.course.source("parcial"), TASK, "parcial")
    office.run("build")
    office.run("grade", "parcial")
    assert Office.grades(office, "parcial") == CORRECTED


def test_an_earlier_reference_follows_a_calculation_that_is_renumbered(office):
    office.add_to_master(
        heading("Cálculo 1 (5 puntos)"),
        cell(f'enunciado("{TASK}", "otro")'),
        cell(f'responder("{TASK}", "otro", respuesta="")'),
        before="pregunta5",
    )
    other = QUESTIONS.replace(EXERCISE, "otro").replace("triple", "cuádruple")
    (office.course.root / "preguntas" / "otras.py").write_text(other, "utf-8")
    assert "«calculo-1» es ahora «calculo-2»" in office.run("build")
    office.run("grade", TASK)
    accept(office, "--previous", part="calculo-2")
    assert office.grades() == CORRECTED | {"old": 2.5}
