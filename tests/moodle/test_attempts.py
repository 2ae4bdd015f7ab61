"""Drafts and reopened attempts: only submitted work counts while there is any."""

import pytest

from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.migration import old_notes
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
