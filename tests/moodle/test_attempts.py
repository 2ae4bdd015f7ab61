"""Drafts and reopened attempts: only submitted work counts while there is any."""

import pytest

from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.migration import old_notes
from nnetcourse.grading.course.term import Term
from tests.moodle import files
from tests.moodle.fake import DAY, DUE
from tests.moodle.test_either_way import LATE, ByFiles, ByServices, way  # noqa: F401
from tests.office.helpers import XOR

EVERYONE = LATE | {"hugo": "sin_entrega"}


@pytest.fixture
def services(teacher, task, server):
    return ByServices(teacher, task)


@pytest.fixture
def by_files(teacher, task):
    teacher.run("due", XOR, "2025-12-14")
    return ByFiles(teacher, task)


def reopen_two(task):
    """Ana saves a blank draft, three days late, and Bruno nothing."""
    task.reopen("ana")
    task.save("ana", "0")
    task.reopen("bruno")


def test_the_last_submitted_attempt_counts(services, teacher, task):
    reopen_two(task)
    task.reopen("carla")
    task.save("carla", "0.9", DUE - 60, "submitted")
    task.reopen("carla")
    task.save("carla", "0")
    task.reopen("carla")
    task.save("hugo", "0.5", DUE - 60)
    task.reopen("hugo")
    assert "hugo@example.org: En Moodle figura como borrador" in services.collect()
    services.export()
    assert teacher.marks() == task.grades() == LATE | {"carla": 9, "hugo": 5}

    task.save("ana", "0.5", DUE + DAY - 60, "submitted")
    services.collect()
    assert teacher.marks()["ana"] == 4.5


def test_a_teams_submitted_attempt_counts_for_each_member(services, teacher, teams):
    teams.reopen("ana")
    teams.save("bruno", "0")
    services.collect()
    assert (teacher.marks()["ana"], teacher.marks()["bruno"]) == (10, 10)


def test_no_draft_displaces_what_was_collected(way, teacher, task):  # noqa: F811
    way.collect()
    reopen_two(task)
    task.save("carla", "0")  # reverted to a draft, so Moodle no longer has what she submitted
    assert "carla@example.org: En Moodle tiene un intento sin enviar" in way.collect()
    assert teacher.marks() == EVERYONE
    way.collect("--replace")
    way.export(*(["--overwrite"] if type(way) is ByFiles else []))
    assert task.grades() == LATE


def test_a_grade_given_to_the_earlier_attempt_stays_unless_told(way, task):  # noqa: F811
    way.collect()
    task.type("ana", points=9)
    task.type("bruno", points=9)
    reopen_two(task)
    assert "--overwrite" in way.export()
    assert set(task.grades()) == set(LATE) - {"ana", "bruno"}
    way.export("--overwrite")
    assert task.grades() == LATE


def resubmit(task, who, content, when):
    task.reopen(who)
    task.save(who, content, when, "submitted")


@pytest.mark.parametrize("was_exported", [True, False])
def test_a_grade_typed_on_an_earlier_attempt_outlives_a_new_one(services, task, was_exported):
    services.collect()
    if was_exported:
        services.export()
    for who, content, when in (("ana", "1", DUE + 14 * DAY), ("bruno", "0.8", DUE - 60)):
        task.type(who, points=9)
        resubmit(task, who, content, when)
    services.collect()
    said = services.export()
    assert ("9 allí y 10 aquí" in said, "9 allí y 8 aquí" in said) == (True, True)
    assert set(task.grades()) == set(LATE) - {"ana", "bruno"}
    assert "(bruno@example.org): 9 → 8" in services.export("--overwrite")
    assert task.grades() == LATE | {"bruno": 8}


@pytest.mark.parametrize("takes_files", [True, False])
def test_our_own_grade_goes_on_to_the_new_attempt(services, task, takes_files):
    task.takes_files = takes_files
    services.collect()
    services.export()
    resubmit(task, "ana", "1", DUE - 60)
    resubmit(task, "bruno", "0.8", DUE - 60)
    services.collect()
    assert "(bruno@example.org): 5 → 8" in services.export()
    assert task.grades() == LATE | {"bruno": 8}
    assert "0 por enviar" in services.export()

    task.type("ana", points=-1)
    services.export()
    assert "ana" not in task.grades()


def test_an_earlier_attempts_grade_does_not_pass_for_one_that_a_rubric_dropped(
    services, teacher, task, server
):
    services.collect()
    services.export()
    resubmit(task, "ana", "1", DUE - 60)
    services.collect()
    teacher.run("late", "--per-day", "0")
    task.method, server.editing_teacher = "rubric", False
    teacher.run("export", XOR, "--moodle", "--yes", status=1)
    assert (task.grades()["diego"], task.grades()["elena"]) == (8, 8)


@pytest.mark.parametrize("exports", [1, 2])
def test_a_worksheet_hides_the_grade_of_the_attempt_before_a_resubmission(by_files, task, exports):
    by_files.collect()
    for _ in range(exports):
        by_files.export()
    task.type("bruno", points=9)
    resubmit(task, "bruno", "0.8", DUE - 60)
    by_files.collect()
    assert "qué nota tiene el anterior (con --overwrite se les pone): Bruno" in by_files.export()
    assert "bruno" not in task.grades()
    by_files.export("--overwrite")
    assert task.grades()["bruno"] == 8


@pytest.mark.parametrize("collects_between", [True, False])
def test_the_grade_does_not_depend_on_when_one_collected(services, teacher, task, server, collects_between):
    if collects_between:
        services.collect()
    resubmit(task, "ana", "0.3", DUE + 14 * DAY)  # worth nothing
    resubmit(task, "bruno", "0.5", DUE + 3 * DAY - 60)  # the same work
    resubmit(task, "jose", "1", DUE + DAY - 60)
    resubmit(task, "carla", "0.6", DUE - 60)
    resubmit(task, "carla", "1", DUE + 14 * DAY)
    said = services.collect()
    assert "ana@example.org: Su última entrega llegó tan tarde" in said
    assert teacher.marks() == EVERYONE | {"jose": 9, "carla": 6}
    server.calls.clear()
    assert "6 sin cambios" in services.collect()
    assert server.calls["download"] == 0

    task.save("jose", "0")  # reverted to a draft
    services.collect()
    assert teacher.marks()["jose"] == 9


def test_a_zips_draft_gives_way_to_the_last_of_several_attempts(by_files, services, teacher, task):
    resubmit(task, "bruno", "0.8", DUE - 60)
    services.collect()
    task.reopen("bruno")
    task.save("bruno", "0")
    by_files.collect("--replace")
    assert teacher.marks()["bruno"] == 8


def test_each_member_has_the_teams_attempts_and_not_a_former_teams(services, teacher, teams):
    resubmit(teams, "diego", "1", DUE + 14 * DAY)
    teams.hand_in("elena", "0.25", DUE + 14 * DAY)
    services.collect()
    assert (teacher.marks()["carla"], teacher.marks()["diego"]) == (5, 5)
    teams["bruno"].group = None
    services.collect()
    assert teacher.marks()["bruno"] == 0


@pytest.mark.parametrize(("content", "days", "grade"), [("0.8", 3, 5.6), ("1", 14, 0)])
def test_a_drafts_time_is_not_that_of_its_submission(services, teacher, task, content, days, grade):
    task.save("hugo", "0.8", DUE - DAY)
    services.collect()
    task.save("hugo", content, DUE + days * DAY - 60, "submitted")
    services.collect()
    assert teacher.marks()["hugo"] == grade
    with Term(teacher.course, "test").locked() as term:
        assert not handins.is_draft(term.counting(XOR, "hugo@example.org").hand_in)


def test_reopening_sends_nothing_again(services, task):
    services.collect()
    services.export()
    reopen_two(task)
    assert "0 por enviar, 6 sin cambios" in services.export()


def test_a_zip_cannot_tell_what_came_before_a_draft(by_files, services, teacher, task):
    reopen_two(task)
    task.reopen("carla")
    task.attempt(task["carla"]).status = "draft"  # with no files
    assert "Recoge con --moodle" in by_files.collect()
    assert teacher.marks() == EVERYONE | dict.fromkeys(["ana", "bruno", "carla"], "revisar")
    services.collect()
    by_files.collect()
    assert teacher.marks() == EVERYONE


def test_a_zips_draft_counts_when_told_and_until_submitted_work_is_found(by_files, services, teacher, task):
    services.collect()
    task.save("hugo", "0.5", DUE - 60)
    by_files.collect("--replace")
    by_files.collect()
    by_files.export()
    assert task.grades()["hugo"] == 5

    task.hand_in("hugo", "1")
    submitted = files.download(task, teacher.folder)
    teacher.run("collect", XOR, submitted[0], "--worksheet", submitted[1])
    teacher.grade()
    assert teacher.marks()["hugo"] == 10


def test_a_draft_collected_without_its_worksheet_gets_no_grade(by_files, teacher, task):
    reopen_two(task)
    teacher.run("collect", XOR, files.download(task, teacher.folder)[0])
    teacher.grade()
    assert "se recogió un borrador" in by_files.export("--overwrite")
    assert "ana" not in task.grades()
    by_files.collect()
    assert teacher.marks()["ana"] == "revisar"


def test_who_moves_to_a_team_with_a_draft_does_not_keep_the_old_teams_work(services, teacher, teams):
    teams.save("diego", "0.5", DUE - 60)
    services.collect()
    teams["bruno"].group = teams["diego"].group
    services.collect()
    assert (teacher.marks()["ana"], teacher.marks()["bruno"]) == (10, 5)


def test_a_migrated_draft_is_still_one():
    assert handins.is_draft(HandIn(notes=(old_notes.coded("En Moodle figura como borrador, sin enviar."),)))
