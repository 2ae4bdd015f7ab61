"""The settings of Moodle's assignment that change what can be collected, or sent."""

import pytest

from tests.moodle import files
from tests.moodle.conftest import AMPERSAND, ONE
from tests.moodle.fake import DAY, DUE
from tests.moodle.test_either_way import LATE, PAGE, ByFiles, ByServices
from tests.moodle.test_services import COLLECT, EXPORT, SAVE
from tests.office.helpers import XOR

REFUSED = {
    "«Método de calificación» de la tarea es «Rúbrica»": {"method": "rubric"},
    "«Método de calificación» de la tarea es «Guía de evaluación»": {"method": "guide"},
    "«Tipo» de calificación de la tarea es «Escala»": {"maximum": -3},
    "«Tipo» de calificación de la tarea es «Ninguna»": {"maximum": 0},
    "«Intentos adicionales») está en «Automáticamente»": {"reopening": "automatic", "max_attempts": -1},
    "está en «Automática hasta aprobar»": {"pass_grade": 5, "max_attempts": 3},
}


def pages(task):
    return sum(PAGE in one.grade.files for one in task.people.values() if one.grade)


def test_a_setting_with_which_grades_cannot_go_is_named_before_anything_is_sent(collected, task, server):
    task.type("ana", points=7)
    defaults = dict(vars(task))
    for cause, settings in REFUSED.items():
        vars(task).update(defaults | settings)
        assert cause in collected.run(*EXPORT, "--overwrite", status=1)
        assert (task.grades(), server.calls[SAVE], server.calls["upload.php"]) == ({"ana": 7}, 0, 0)
        assert "6 sin cambios" in collected.run(*COLLECT)


@pytest.mark.parametrize("settings", [{"max_attempts": 3}, {"pass_grade": 5}])
def test_attempts_that_no_grade_can_reopen_are_no_obstacle(collected, task, settings):
    vars(task).update(settings)
    collected.run(*EXPORT)
    assert task.grades() == LATE


def test_a_pass_grade_that_cannot_be_seen_may_reopen(collected, task, server):
    server.editing_teacher, task.max_attempts = False, 3
    assert "«Automática hasta aprobar»" in collected.run(*EXPORT, status=1)
    assert server.calls[SAVE] == 0


def test_a_worksheet_without_points_names_the_setting(collected, task):
    for task.maximum, kind in ((-3, "«Escala»"), (0, "«Ninguna»")):
        archive, sheet = files.download(task, collected.folder)
        assert "6 sin cambios" in collected.run("collect", XOR, archive, "--worksheet", sheet)
        assert f"de la tarea es {kind}" in collected.run("export", XOR, status=1)
    assert list(collected.course.root.glob("grades/*_moodle.csv")) == []


def test_an_assignment_that_takes_no_files_is_not_collected(teacher, task, server):
    task.accepts_files = False
    assert "«Archivos enviados»" in teacher.run(*COLLECT, status=1)
    assert teacher.course.students(XOR) == []


def test_a_grade_on_display_shows_a_non_editing_teacher_the_rubric(collected, task, server):
    server.editing_teacher, task.method = False, "rubric"
    task.type("ana", points=7)
    assert "«Rúbrica» o «Guía de evaluación»" in collected.run(*EXPORT, "--overwrite", status=1)
    assert (task.grades(), server.calls[SAVE]) == ({"ana": 7}, 0)
    task.method = None
    for who in LATE:
        task.type(who, points=1)
    collected.run(*EXPORT, "--overwrite")
    assert (task.grades(), server.calls[SAVE]) == (LATE, 6)


def test_a_teacher_who_cannot_see_the_rubric_erases_no_grade_and_sends_no_page(collected, task, server):
    server.editing_teacher, task.method, task.workflow = False, "rubric", True
    task.type("ana", points=7)
    task.type("bruno", points=LATE["bruno"])
    assert "«Método de calificación»" in collected.run(*EXPORT, "--overwrite", status=1)
    assert (task.grades(), server.calls[SAVE], server.calls["upload.php"]) == ({"ana": 7, "bruno": 5}, 1, 0)

    for who, points in LATE.items():
        task.type(who, points=points)
    server.calls.clear()
    assert "«Método de calificación»" in collected.run(*EXPORT, "--overwrite", status=1)
    assert (task.grades(), server.calls[SAVE]) == (LATE, 0)


def test_a_teacher_who_cannot_see_the_method_sends_and_regrades(collected, task, server):
    server.editing_teacher, server.shows_gradebook, task["ana"].overridden = False, False, True
    assert "Falla la primera nota" in collected.run(*EXPORT, status=1)
    assert "No se han guardado en Moodle 1 de 6" in collected.run(*EXPORT, status=1)
    task["ana"].overridden = False
    collected.run(*EXPORT)
    assert (task.grades(), pages(task)) == (LATE, 6)
    collected.run("late", "--per-day", "20")
    collected.run(*EXPORT)
    assert task.grades() == LATE | {"diego": 6, "elena": 6}
    assert "0 por enviar" in collected.run(*EXPORT)


def test_a_cut_after_the_first_grade_is_resumed(collected, task, server):
    server.editing_teacher, task.workflow = False, True
    for who in set(LATE) - {"ana"}:
        task.type(who, points=1)
    server.trouble = lambda what: "cut" if what == "upload.php" else None
    collected.run(*EXPORT, status=1)
    server.trouble = lambda what: None
    collected.run(*EXPORT)
    assert (task.grades()["ana"], pages(task)) == (10, 1)


def test_the_first_grade_does_not_replace_one_typed_while_it_asks(collected, task, server, monkeypatch):
    server.editing_teacher = False
    monkeypatch.setattr("nnetcourse.console.ask", lambda question: task.type("ana", points=9) or "s")
    collected.run(*EXPORT[:3], status=1)
    assert task.grades() == LATE | {"ana": 9}


def test_separate_groups_give_a_non_editing_teacher_their_own(teacher, task, server):
    server.editing_teacher, task.separate_groups, server.page = False, True, 1
    assert "«Grupos separados», y no estás en ninguno" in teacher.run(*COLLECT, status=1)
    server.own_groups, task["diego"].override = [ONE, AMPERSAND], DUE + 4 * DAY
    teacher.run("due", XOR, "2025-12-14")
    way = ByServices(teacher, task)
    assert "solo te deja ver a tus grupos (Equipo_1, I+D & Co)" in way.collect()
    # Moodle tells the deadlines of the first group only. The worksheet has the rest.
    assert teacher.marks() == {"ana": 10, "bruno": 5, "carla": 2.5, "diego": "revisar"}
    assert "recoge con su hoja" in way.export()
    assert task.grades() == {"ana": 10, "bruno": 5, "carla": 2.5}
    ByFiles(teacher, task).collect()
    assert "Quedan fuera: Elena" in way.export()
    assert task.grades() == {"ana": 10, "bruno": 5, "carla": 2.5, "diego": 10}


def test_the_date_of_a_teachers_own_group_is_not_taken_for_everyones(teacher, task, server):
    server.editing_teacher, task.separate_groups, server.own_groups = False, True, [ONE, AMPERSAND]
    teacher.run("due", XOR, "--clear")
    task.due, task["diego"].override = DUE + 4 * DAY, DUE  # as Moodle shows it to someone in the first group
    ByServices(teacher, task).collect()
    assert teacher.marks() == {"ana": 10, "bruno": 5, "carla": "revisar", "diego": "revisar"}


def test_separate_groups_hide_nobody_from_an_editing_teacher(teacher, task, server):
    task.separate_groups, server.own_groups = True, [ONE]
    assert "6 nuevas" in teacher.run(*COLLECT)


def test_an_empty_class_is_an_error_that_names_its_cause(teacher, task, server):
    server.editing_teacher, task.workflow, task.allocation = False, True, True
    for one in task.people.values():
        one.anothers = True
    assert "«Usar asignación de evaluadores»" in teacher.run(*COLLECT, status=1)
    task["ana"].anothers = False
    assert "1 nueva" in teacher.run(*COLLECT)
    server.editing_teacher, task.people = True, {}
    assert "«Restricciones de acceso»" in teacher.run(*COLLECT, status=1)


def test_online_text_makes_no_other_work_of_the_zip(teacher, task, server):
    task.online_text = True
    task.attempt(task["ana"]).time = DUE - DAY  # on the minute, so that both ways give the same time
    ByServices(teacher, task).collect()
    ByFiles(teacher, task).collect()
    assert teacher.marks() == LATE | {"hugo": "sin_entrega"}


def test_the_grade_of_a_later_attempt_with_a_former_team_hides_none_that_is_typed(teacher, teams, server):
    teams["carla"].took_part = False
    teams.type("carla", points=8.5)
    listed = server.mod_assign_get_grades

    def with_her_former_teams(form):
        reply = listed(form)
        former = {"userid": teams["carla"].user, "attemptnumber": 1, "grade": "-1", "grader": -1, "id": 99}
        reply["assignments"][0]["grades"].append(former)
        return reply

    way = ByServices(teacher, teams)
    way.collect()
    way.export()
    server.mod_assign_get_grades = with_her_former_teams
    teacher.run("export", XOR, "--moodle", "--yes")
    assert teams.grades()["carla"] == 8.5


def test_the_grade_of_a_member_who_did_not_submit_is_read_too(teacher, teams, server):
    teams["bruno"].took_part = teams["carla"].took_part = False
    teams.type("carla", points=9)
    way = ByServices(teacher, teams)
    way.collect()
    teams.workflow = True
    assert "no enviaron con su grupo" in way.export("--overwrite")
    teams.workflow = False
    assert "9 allí y 5 aquí" in way.export()
    assert (teams.grades()["bruno"], teams.grades()["carla"]) == (10, 9)
