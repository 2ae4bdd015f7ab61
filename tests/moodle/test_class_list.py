"""``roster --moodle``."""

import pytest

from nnetcourse.grading.moodle import enrolments
from tests.moodle.fake import Person
from tests.office.helpers import XOR
from tests.term.people import import_list, in_class, roster_of

IMPORT = ("roster", "--moodle")
EVERYONE = ["ana", "bruno", "carla", "diego", "elena", "hugo", "jose"]


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    monkeypatch.setattr(enrolments, "PAGE_SIZE", 3)


def students(teacher):
    return [address.partition("@")[0] for address in in_class(teacher)]


def test_the_class_comes_with_its_roles_groups_and_suspensions(teacher, task, server):
    server.staff = [
        Person(20, "Paula Ficticia", "paula@example.org", roles=("editingteacher",)),
        Person(21, "Olga Oyente", "olga@example.org", roles=("oyente",)),
    ]
    task["hugo"].suspended, task["ana"].idnumber = True, "A-1234"
    assert "No se sabe el rol de 1 persona" in teacher.run(*IMPORT)
    roster = roster_of(teacher)
    roles = [roster.role(f"{who}@example.org") for who in ("ana", "paula", "olga")]
    assert roles == ["student", "staff", "unknown"]
    assert students(teacher) == ["ana", "bruno", "carla", "diego", "elena", "jose", "olga"]
    ana = roster.registered["ana@example.org"]
    assert (ana.surnames, ana.given_name, ana.document) == ("García Ejemplo", "Ana", "A-1234")
    assert [roster[f"{who}@example.org"].group for who in ("ana", "diego", "jose")] == [
        "Equipo_1",
        "I+D & Co",
        "",
    ]
    assert "no cambia" in teacher.run(*IMPORT)

    task["hugo"].suspended, task["ana"].group = False, None
    del task.people[task["jose"].user]
    assert "Equipo_1 → ninguno" in teacher.run(*IMPORT, "--staff", "olga@example.org")
    assert students(teacher) == EVERYONE[:-1]


def test_a_teacher_who_may_not_see_everyone_withdraws_nobody(teacher, task, server):
    import_list(teacher, "correo;estado\nana@example.org;\nzoe@example.org;\nhugo@example.org;baja\n")
    server.editing_teacher = False
    assert "no te deja ver las matrículas suspendidas" in teacher.run(*IMPORT)
    assert students(teacher) == ["ana", "bruno", "carla", "diego", "elena", "jose", "zoe"]


def test_a_hidden_address_withdraws_nobody(teacher, task, server):
    teacher.run(*IMPORT)
    task["hugo"].email = ""
    assert "nadie es baja por faltar: Hugo Ejemplo" in teacher.run(*IMPORT)
    assert students(teacher) == EVERYONE


def test_a_contradiction_names_the_user(teacher, task, server):
    task["ana"].idnumber = task["hugo"].idnumber = "77"
    said = teacher.run(*IMPORT, status=1)
    assert "ficha 7 (Hugo Ejemplo): «77» ya está en la ficha 1 (Ana García Ejemplo)" in said
    assert students(teacher) == []


def test_it_needs_a_link(teacher):
    assert "nnetcourse moodle DIRECCIÓN" in teacher.run(*IMPORT, status=1)


def test_a_grade_returns_to_the_address_that_moodle_still_has(teacher, task, server):
    teacher.run("collect", XOR, "--moodle")
    teacher.run("roster", "--join", "bruno@example.org", "bruno@otro.example.org")
    assert "0 nuevas" in teacher.run("collect", XOR, "--moodle")
    teacher.grade()
    teacher.run("export", XOR, "--moodle", "--yes")
    assert (task.grades()["bruno"], teacher.grades()["bruno@otro.example.org"]) == (5, 5)


def test_who_has_left_the_class_is_not_missing_a_hand_in(collected, task):
    task["hugo"].suspended = task["ana"].suspended = True
    collected.run(*IMPORT)
    collected.grade()
    assert sorted(collected.marks()) == [who for who in EVERYONE if who != "hugo"]
