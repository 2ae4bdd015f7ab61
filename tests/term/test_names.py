"""Assignments that are renamed, copied, swapped and removed in mid-term."""

import shutil

import pytest

from nnetcourse.grading.course import policy, policy_edits
from nnetcourse.grading.course.assignments import TOKEN_FILE
from nnetcourse.grading.course.gradebook import stock
from tests.handout.helpers import edit
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, written
from tests.term.kills import killed_at_every_step

RULES = f"""
[tareas.{XOR}]
peso = 4
[tareas.examen]
externa = true
peso = 6
[tareas.julio]
externa = true
recupera = "examen"
"""
#: Ana has 10 and, in the resit, 9; Luis, 5 and 5; and Eva only a 10 in the exam.
FINALS = {ANA: 9.4, LUIS: 5, EVA: 6}
OPEN = dict.fromkeys(FINALS)


@pytest.fixture
def office(office):
    written(policy.path(office.course), RULES)
    graded_class(office.course, office.folder, {ANA: 1, LUIS: 0.5}, [*CLASS[:2], (*CLASS[2], "-")])
    office.marks("examen", {ANA: 2, LUIS: 5, EVA: 10})
    office.marks("julio", {ANA: 9})
    return office


def folder(office, name):
    return office.course.source(name).parent


def test_a_renamed_resit_keeps_its_marks(office):
    edit(policy.path(office.course), "[tareas.julio]", "[tareas.extraordinaria]")
    assert "«julio» se llama ahora «extraordinaria»" in office.run("export")
    assert office.finals() == FINALS


def test_a_mark_in_a_resit_closes_no_grade_before_its_exam_has_any(office):
    office.marks("examen", dict.fromkeys(FINALS, "NP"))
    assert office.finals() == OPEN


def test_the_rules_follow_the_assignment_that_they_name(office):
    edit(policy.path(office.course), "[tareas.examen]", '[acta]\npresentado = ["examen"]\n[tareas.enero]')
    folder(office, XOR).rename(folder(office, "p1"))
    assert office.finals() == FINALS
    rules = policy.load(office.course)
    assert (rules.of("julio").resits, rules.final.sittings, rules.weight("p1")) == ("enero", ["enero"], 4)


def test_a_renamed_folder_keeps_its_hand_ins_deadline_cases_and_rows(office):
    course = office.course
    office.mark(LUIS, 2)
    seed = course.seed(XOR)
    folder(office, XOR).rename(folder(office, "p1"))
    edit(policy.path(course), XOR, "p1")
    assert office.finals() == FINALS | {LUIS: 5.4}
    assert office.grades("p1") == {ANA: 10, LUIS: 6, EVA: "sin_entrega"}
    assert "5 de octubre de 2026" in office.run("due", "p1")
    assert (course.students("p1"), course.students(XOR), course.seed("p1")) == ([ANA, LUIS], [], seed)
    with stock(course) as gradebook:
        assert gradebook.find_grade("pregunta-1", XOR, "p1", LUIS).manual_score == 2


def test_two_assignments_swap_their_names(office):
    rules = policy.written(office.course).replace("examen", "?").replace("julio", "examen")
    written(policy.path(office.course), rules.replace("?", "julio"))
    assert "nnetcourse rename examen julio" in office.run("export", status=1)
    office.run("rename", "examen", "julio")
    assert office.finals() == FINALS
    assert "Ahora, Ana Muñoz Ejemplo (ana@example.org): 2." in office.run("history", "julio", ANA)


def test_a_name_that_passes_to_another_assignment_stops_every_command_until_it_is_explained(office):
    shutil.copytree(folder(office, XOR), folder(office, "vieja"))
    (folder(office, XOR) / TOKEN_FILE).unlink()
    for command in ("export", "build"):
        assert f"borra source/vieja/{TOKEN_FILE}" in office.run(command, status=1)
    (folder(office, "vieja") / TOKEN_FILE).unlink()
    assert office.finals() == FINALS


def test_a_copy_that_is_put_back_is_its_original(office):
    shutil.copytree(folder(office, XOR), folder(office, "copia"))
    office.run("export")
    shutil.rmtree(folder(office, XOR))
    folder(office, "copia").rename(folder(office, XOR))
    assert office.finals() == FINALS


def test_two_assignments_with_marks_for_one_person_are_never_made_one(office):
    policy_edits.edit(office.course, {("tareas", "julio"): None})
    assert "son dos tareas" in office.run("rename", "julio", "examen", status=1)


def test_the_command_mends_rules_that_an_editor_has_saved_again(office):
    before = policy.written(office.course)
    office.run("rename", XOR, "p1")
    written(policy.path(office.course), before)
    office.run("rename", XOR, "p1")
    assert office.finals() == FINALS


def test_a_table_typed_above_the_mark_of_another_takes_no_grades(office):
    edit(policy.path(office.course), "peso = 6\n", "peso = 6\n[tareas.oral]\nexterna = true\npeso = 0\n")
    assert "borra la línea «id» de «oral»" in office.run("mark", "oral", ANA, 2, status=1)
    policy_edits.edit(office.course, {("tareas", "oral", "id"): None})
    assert office.finals() == FINALS


def test_export_says_which_final_grades_have_changed_since_the_last(office):
    assert office.finals() == FINALS
    edit(policy.path(office.course), "peso = 4", "peso = 6")
    changes = [line.split("): ")[1] for line in office.run("export").splitlines() if "Nota final" in line]
    assert sorted(changes) == ["6 → 5", "9,4 → 9,5"]
    assert len(office.run("export").splitlines()) == 3


def test_a_copy_is_another_assignment_and_the_original_can_then_be_renamed(office):
    shutil.copytree(folder(office, XOR), folder(office, "copia"))
    assert office.finals() == FINALS
    folder(office, XOR).rename(folder(office, "p1"))
    assert office.finals() == FINALS
    assert (office.course.students("p1"), office.course.students("copia")) == ([ANA, LUIS], [])


def test_a_lost_token_is_written_back(office):
    token = (path := folder(office, XOR) / TOKEN_FILE).read_text()
    path.unlink()
    written(policy.path(office.course), RULES)
    assert office.finals() == FINALS
    assert path.read_text() == token
    edit(policy.path(office.course), "[tareas.julio]", "[tareas.junio]")
    assert office.finals() == FINALS


def test_a_rename_that_loses_the_token_holds_every_grade_until_it_is_told(office):
    written(policy.path(office.course), RULES.replace("julio", "junio"))
    assert office.finals() == OPEN
    assert "nnetcourse rename julio NOMBRE" in office.sheet()[0][6]
    office.run("rename", "julio", "junio")
    assert office.finals() == FINALS


def test_a_removed_assignment_holds_every_grade_until_it_is_dropped_or_put_back(office):
    assert "sigue en el curso" in office.run("drop", XOR, status=1)
    folder(office, XOR).rename(away := office.folder / "fuera")
    assert office.finals() == OPEN
    office.run("drop", XOR)
    assert office.finals() == {ANA: 9, LUIS: 5, EVA: 10}
    reasons = {(row[0], row[2], row[5]) for row in office.sheet("Sin contar", "notas")}
    assert reasons == {(XOR, who, "La tarea se quitó del curso.") for who in (ANA, LUIS)}
    away.rename(folder(office, "p1"))
    assert office.finals() == FINALS


def test_so_does_one_with_only_a_minimum_and_one_that_was_used_again_after_it_was_dropped(office):
    policy_edits.edit(office.course, {("tareas", XOR, "peso"): 0, ("tareas", XOR, "minimo"): 4})
    folder(office, XOR).rename(away := office.folder / "fuera")
    assert office.finals() == OPEN
    office.run("drop", XOR)
    away.rename(folder(office, XOR))
    office.mark(ANA, 1)
    folder(office, XOR).rename(away)
    assert office.finals() == OPEN


def test_taking_the_name_of_a_removed_assignment_does_not_take_its_marks(office):
    rules = policy.written(office.course)
    first, second = rules.index("[tareas.examen]"), rules.index("[tareas.julio]")
    alone = rules[second:].replace("julio", "examen").replace('recupera = "examen"', "peso = 6")
    written(policy.path(office.course), rules[:first] + alone)
    office.run("rename", "julio", "examen")
    assert office.finals() == OPEN
    office.run("drop", "examen~1")
    assert office.finals() == {ANA: 9.4, LUIS: 2, EVA: "No presentado"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [((XOR, "Examen"), "ya tiene"), (("nada", "p1"), "no tiene la tarea «nada»"), ((XOR, "../p"), "no vale")],
)
def test_the_command_refuses_a_bad_name(office, words, cause):
    assert cause in office.run("rename", *words, status=1)
    assert office.finals() == FINALS


def test_a_rename_survives_being_killed_at_any_point(office):
    for victim in killed_at_every_step(office, "rename", XOR, "p1", every=20):
        assert victim.finals() == FINALS
        (name,) = victim.course.assignments()
        assert victim.course.students(name) == [ANA, LUIS]
