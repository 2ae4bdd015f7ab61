"""Deadlines that have passed, and grades that students already have."""

import shutil

import pytest

from nnetcourse.grading.course import policy
from tests.handout.helpers import edit
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, moodle
from tests.term.helpers import Terminal

DAYS = {ANA: 5, LUIS: 9, EVA: 9}


def groups(office, **own):
    rows = [f"Ejemplo;{name};{name}@example.org;{group}" for name, group in own.items()]
    return office.roster(*rows)


@pytest.fixture
def office(office):
    """Group A is due on the 5th, and B on the 9th. All three are perfect, and Eva is four days late."""
    groups(office, ana="A", luis="B", eva="A")
    office.run("due", XOR, "2026-10-09", "--group", "B")
    people = [(*one, f"2026-10-0{DAYS[one[2]]} 10:00") for one in CLASS]
    graded_class(office.course, office.folder, dict.fromkeys(DAYS, 1), people)
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 6}
    return office


@pytest.mark.parametrize("name", ["Grupo B", "b", "Tarde"])
def test_a_group_keeps_its_deadline_under_another_name(office, name):
    groups(office, ana="A", luis=name, eva="A")
    assert office.grades()[LUIS] == 10
    office.run("due", XOR, "2026-10-08", "--group", name)
    assert office.grades()[LUIS] == 9


def test_a_group_that_takes_the_name_of_one_that_has_left_does_not_give_it_its_deadline(office):
    groups(office, luis="B")
    groups(office, luis="A")
    groups(office, ana="A", luis="B", eva="A")
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 6}


def test_a_change_of_group_moves_no_deadline_that_has_passed(office):
    groups(office, ana="A", luis="A", eva="B")
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 6}
    assert office.run("due", XOR).count("conserva el suyo") == 2
    office.run("due", XOR, "2026-10-08", "--group", "A")  # which was hers then
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 9}


def test_a_past_deadline_that_is_set_after_a_change_of_group_names_who_changed(office):
    office.run("due", XOR, "--clear", "--group", "B")
    groups(office, ana="A", luis="A", eva="A")
    groups(office, ana="A", luis="A", eva="B")
    said = office.run("due", XOR, "2026-10-09", "--group", "B")
    named = [line for line in said.splitlines() if "su grupo de ahora" in line]
    assert [(EVA in line, LUIS in line) for line in named] == [(True, False), (False, True)]


def test_nor_when_only_one_of_the_two_has_passed(office):
    office.run("due", XOR, "2199-01-01", "--group", "B")
    groups(office, ana="A", luis="A", eva="B")
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 6}


def test_it_does_move_one_that_is_still_to_come(office):
    for group, day in (("A", "2199-01-01"), ("B", "2199-02-02")):
        office.run("due", XOR, day, "--group", group)
    groups(office, ana="A", luis="A", eva="B")
    office.run("due", XOR, "2026-10-07", "--group", "A")
    assert office.grades() == {ANA: 10, LUIS: 8, EVA: 10}


def test_with_deadlines_only_by_group_whoever_has_none_is_not_taken_to_be_on_time(office):
    office.run("due", XOR, "--clear")
    office.run("due", XOR, "2026-10-07", "--group", "B")
    assert office.grades() == {ANA: 10, LUIS: 8, EVA: "revisar"}  # Ana is on time by any of them
    assert f"«nnetcourse due {XOR} FECHA»" in (office.course.root / "grades" / f"{XOR}.csv").read_text(
        "utf-8"
    )
    office.run("due", XOR, "2026-10-06")
    assert office.grades() == {ANA: 10, LUIS: 8, EVA: 7}


def test_with_a_deadline_for_each_group_nobody_is_told_that_there_is_none(office):
    office.run("due", XOR, "2026-10-05", "--group", "A")
    office.run("due", XOR, "--clear")
    archive, sheet = moodle(office.folder, [(*CLASS[0], "2026-10-05 10:00")])
    said = office.run("collect", XOR, archive, "--worksheet", sheet)
    assert said.splitlines() == ["Entregas: 0 nuevas, 0 actualizadas, 1 sin cambios, 0 rechazadas."]


@pytest.mark.parametrize(
    ("words", "grade"),
    [
        (("late", "--per-day", "20"), 2),
        (("due", XOR, "2026-10-04"), 5),
        (("mark", XOR, EVA, "3"), 3),
        (("mark", XOR, EVA, "0", "--exercise", "epoca"), 4.8),
    ],
)
def test_a_command_asks_before_it_lowers_a_returned_grade(office, monkeypatch, words, grade):
    office.run("export", XOR)
    files = office.course.journal_file, policy.path(office.course)
    before = [path.read_bytes() for path in files]
    monkeypatch.setattr("sys.stdin", Terminal("n\nsí\n"))
    shown, _ = office.run(*words, status=1).split("¿Lo guardo?")
    assert f"{EVA}): 6 → {str(grade).replace('.', ',')}\n" in shown
    assert [path.read_bytes() for path in files] == before
    assert office.run(*words).count("¿Lo guardo?") == 1
    assert office.grades()[EVA] == grade


def test_it_asks_only_for_a_fall_of_a_returned_grade_and_only_once(office, monkeypatch):
    monkeypatch.setattr("sys.stdin", Terminal(""))  # any question is answered no
    office.run("mark", XOR, EVA, 5)
    office.run("export", XOR)
    office.run("mark", XOR, EVA, 7)
    office.run("mark", XOR, EVA, 5)
    office.run("mark", XOR, EVA, 4, status=1)
    office.run("mark", XOR, EVA, 4, "--yes")
    office.run("mark", XOR, ANA, 10)
    office.run("late", "--grace", "1")
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 4}


def test_a_fall_by_way_of_a_provisional_grade_asks_too(office, monkeypatch):
    office.run("export", XOR)
    office.mark(ANA, "--clear")
    monkeypatch.setattr("sys.stdin", Terminal("n\n"))
    assert "10 → 9" in office.run("mark", XOR, ANA, 1, "--exercise", "pregunta-1", status=1)


def test_a_deleted_folder_asks_and_comes_back_if_the_answer_is_no(office, monkeypatch):
    office.run("export", XOR)
    shutil.rmtree(office.course.submitted(ANA, XOR))
    monkeypatch.setattr("sys.stdin", Terminal("n\n"))
    assert "10 → sin_entrega" in office.run("export", status=1)
    assert office.finals()[ANA] == 10


def test_the_courses_own_table_comes_back_with_one_change_and_freezes_no_other_grade(office):
    table = shutil.copy(office.course.root / "grades" / f"{XOR}.csv", office.folder / "editada.csv")
    edit(table, f"{ANA},10,10,10,", f"{ANA},10,10,9,")
    office.run("mark", XOR, "--from", table)
    office.run("due", XOR, "2026-10-09", "--student", EVA)
    assert office.grades() == {ANA: 9, LUIS: 10, EVA: 10}


def test_a_rule_that_is_edited_by_hand_asks_too(office, monkeypatch):
    office.run("export", XOR)
    edit(policy.path(office.course), "por_dia = 10.0", "por_dia = 20")
    monkeypatch.setattr("sys.stdin", Terminal("n\ns\n"))
    assert "6 → 2" in office.run("export", XOR, status=1)
    assert office.grades()[EVA] == 6
    office.run("export", XOR)
    assert office.grades()[EVA] == 2
