"""All that counts for nobody is listed with its reason; and without one, it holds the final grade open."""

import shutil
from dataclasses import replace

import pytest

from nnetcourse.grading.course import policy
from nnetcourse.grading.results import outside
from nnetcourse.grading.results.standings import Standings
from tests.handout.helpers import rule
from tests.office.helpers import ANA, CLASS, EVA, LUIS, PERCEPTRON, XOR, graded_class, moodle, written

LIST = [f"Muñoz Ejemplo;Ana;{ANA};A", f"Pérez Ejemplo;Luis;{LUIS};A", f"Ejemplo;Eva;{EVA};B"]
NEW = "ana.nueva@example.org"


@pytest.fixture
def office(office):
    written(policy.path(office.course), f"[tareas.{XOR}]\npeso = 1\n[tareas.examen]\nexterna = true\n")
    graded_class(office.course, office.folder, {ANA: 1, LUIS: 0.5}, [*CLASS[:2], (*CLASS[2], "-")])
    return office


def reasons(office):
    return [row[2:] for row in office.sheet("Sin contar", "notas")]


def test_each_mark_and_hand_in_that_does_not_count_has_its_reason(office):
    office.roster(*LIST)
    office.marks("examen", {ANA: 7, LUIS: 5, EVA: 3})
    office.marks("examen", {ANA: 8})
    office.mark(ANA, 1)
    office.mark(ANA, 2)
    office.mark(ANA, 0, "epoca")
    office.run("void", XOR, "epoca")
    office.mark(LUIS, 1)
    archive, sheet = moodle(office.folder, [(*CLASS[1], "2026-10-05 11:00")], notebook="otro")
    office.run("collect", XOR, archive, "--worksheet", sheet)
    office.run("mark", XOR, LUIS, 6)
    office.roster(*LIST[:2])
    assert office.finals() == {ANA: 9, LUIS: 5.5}
    assert reasons(office) == [
        (ANA, "nota", 1, "Hay otra posterior, que la sustituye."),
        (EVA, "nota", 1, "Es baja."),
        (ANA, "puntuación", 1, "Hay otra posterior, que la sustituye."),
        (ANA, "puntuación", 1, "Su ejercicio está anulado."),
        (LUIS, "entrega", 1, "Es de una entrega que no es la que cuenta."),
        (LUIS, "puntuación", 1, "La sustituye una nota puesta a mano."),
    ]


def test_marks_for_two_students_same_answer_both_count(office):
    office.mark(ANA, 1)
    office.mark(LUIS, 2)
    office.marks("examen", {ANA: 7})
    office.marks("examen", {ANA: 8})
    office.run("export")
    assert [row[1] for row in reasons(office)] == ["nota"]


def test_work_under_an_old_address_holds_the_grade_even_if_the_new_one_has_some_of_the_same(office):
    office.roster(*LIST)
    office.marks("examen", {ANA: 7, LUIS: 5, EVA: 3})
    office.roster(LIST[0].replace(ANA, NEW), *LIST[1:])
    office.marks("examen", {NEW: 8})
    assert office.finals()[NEW] is None


@pytest.mark.parametrize("lost", ["mark", "whole grade", "outside grade", "hand-in"])
def test_whatever_a_fault_drops_holds_that_persons_grade(office, monkeypatch, lost):
    office.marks("examen", {ANA: 8, LUIS: 5, EVA: 4})
    office.run("mark", XOR, LUIS, 7) if lost == "whole grade" else office.mark(LUIS, 2)
    grade, of = outside.grade, Standings.of

    def forgetful(self, id):
        return replace(of(self, id), state="sin_entrega", points=None) if id == LUIS else of(self, id)

    faults = {
        "mark": (Standings, "said", lambda self, record: {}),
        "whole grade": (Standings, "whole_grade", lambda self, student: None),
        "outside grade": (
            outside,
            "grade",
            lambda term, name, id: None if id == LUIS else grade(term, name, id),
        ),
        "hand-in": (Standings, "of", forgetful),
    }
    monkeypatch.setattr(*faults[lost])
    assert office.finals() == {ANA: 9, LUIS: None, EVA: 2}


@pytest.mark.parametrize(("answer", "grade"), [("--join", 9), ("--part", 4)])
def test_a_new_address_holds_the_grade_until_the_instructor_says_who_it_is(office, answer, grade):
    office.roster(*LIST)
    office.roster(LIST[0].replace(ANA, NEW), *LIST[1:])
    office.marks("examen", {NEW: 8, LUIS: 5, EVA: 4})
    assert office.finals() == {NEW: None, LUIS: 5, EVA: 2}
    assert f"roster --join {ANA} {NEW}" in office.sheet()[0][6]
    office.run("roster", answer, ANA, NEW)
    assert office.finals() == {NEW: grade, LUIS: 5, EVA: 2}


def test_hand_ins_to_an_assignment_that_becomes_an_outside_one_are_not_forgotten(office):
    shutil.rmtree(office.course.source(XOR).parent)
    rule(office.course, "tareas", XOR, externa=True)
    office.marks("examen", {ANA: 8, LUIS: 5, EVA: 4})
    office.marks(XOR, {ANA: 10})
    assert office.finals() == {ANA: 9, LUIS: None, EVA: 2}
    office.run("drop", XOR)
    assert office.finals()[LUIS] == 2.5


def test_a_hand_in_that_waits_in_the_exchange_holds_its_authors_grade(office, monkeypatch):
    office.run("roster", written(office.folder / "l.csv", f"usuario;correo\nana;{ANA}\n;{LUIS}\neva;{EVA}"))
    office.marks("examen", {ANA: 8, LUIS: 5})
    inbound = office.folder / "buzon" / office.course.identity.course_id / "inbound"
    written(office.folder / "etc" / "nbgrader_config.py", f"c.Exchange.root = {str(inbound.parents[1])!r}")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(office.folder / "etc"))
    written(inbound / f"eva+{XOR}+2026-10-05 10:00:00.000000 UTC+abc" / f"{XOR}.ipynb", "{}")
    office.run("rename", XOR, "p1")  # what was released keeps its name there
    assert office.finals() == {ANA: 9, LUIS: 5, EVA: None}
    assert "1 nueva" in office.run("collect", "p1")
    office.run("mark", "p1", EVA, 6)
    assert office.finals()[EVA] == 3


def test_teachers_in_moodles_list_of_participants_do_not_reach_the_acta(office):
    header, teacher, absent = (
        "Nombre,Apellido(s),Dirección de correo,Grupos",
        "p@example.org",
        "z@example.org",
    )
    rows = [f"Ana,Muñoz,{ANA},A", f"Luis,Pérez,{LUIS},A", f"Eva,Ejemplo,{EVA},", f"Pepa,Profe,{teacher},"]
    office.roster(*rows, f"Zoe,Ochoa,{absent},", header=header)
    office.marks("examen", {ANA: 8, LUIS: 5})
    assert office.finals() == {ANA: 9, LUIS: 5}
    assert "roster --staff" in office.run("export")
    archive, sheet = moodle(office.folder, [*CLASS[:2], (*CLASS[2], "-")])
    office.run("collect", XOR, archive, "--worksheet", sheet)
    assert office.finals() == {ANA: 9, LUIS: 5, EVA: "No presentado"}
    office.run("roster", "--staff", teacher)
    assert office.finals() == {ANA: 9, LUIS: 5, EVA: "No presentado", absent: "No presentado"}


def test_the_final_grade_is_rounded_once(office):
    rule(office.course, "tareas", XOR, peso=0)
    rule(office.course, "tareas", "examen", maximo=100)
    table = written(office.folder / "e.csv", f"correo;puntos\n{ANA};49,45\n{LUIS};49,5\n")
    office.run("mark", "examen", "--from", table)
    assert office.finals() == {ANA: 4.9, LUIS: 5, EVA: "No presentado"}
    # With no class list too, both workbooks say that she did not come.
    assert {row[1]: row[-2] for row in office.sheet("Notas", "notas")}[EVA] == "No presentado"


def test_an_outside_mark_that_is_given_again_keeps_its_comment(office):
    office.run("mark", "examen", ANA, 7, "--comment", "Falta el apartado b.")
    office.run("mark", "examen", ANA, 7.5)
    office.marks("examen", {ANA: 8})
    assert "Nota puesta a mano: 8. Comentario: Falta el apartado b." in office.run("history", "examen", ANA)


def test_the_rule_names_only_assignments_that_are_still_in_the_course(office):
    for name in (PERCEPTRON, "p2"):
        written(office.course.source(name), "{}")
    rule(office.course, "curso", tareas=[XOR, "p2"])
    office.marks("examen", {ANA: 8})
    office.run("export")
    assert office.sheet("Norma")[-1] == ("No cuentan, porque no se han recogido: p2.",)


def test_a_name_with_a_character_that_no_workbook_takes_is_still_exported(office):
    office.roster(f"Mu\ufffeñoz;Ana;{ANA};A")
    office.marks("examen", {ANA: 8})
    assert office.finals() == {ANA: 9}
