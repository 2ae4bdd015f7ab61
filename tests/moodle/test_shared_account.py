"""The account that a Hub's instructors share keeps nobody's token."""

import pwd
from pathlib import Path

import pytest

from deploy.layout import Layout
from deploy.settings import Settings
from nnetcourse.grading.moodle import tokens
from tests.grading.helpers import contents
from tests.moodle.server import PASSWORD, TOKEN, USER
from tests.moodle.test_either_way import LATE
from tests.moodle.test_services import COLLECT, EXPORT

HUB, SETTINGS = Layout(Path("/srv/clase")), Settings(course="optativa")


@pytest.fixture
def become(monkeypatch):
    def become(login, home):
        account = pwd.struct_passwd((login, "x", 999, 999, "", str(home), "/bin/false"))
        monkeypatch.setattr(pwd, "getpwuid", lambda uid: account)

    return become


def test_each_command_asks_and_a_stored_token_is_removed(teacher, task, server, typing, become):
    become(SETTINGS.grader, HUB.grader_home)
    typing(USER, PASSWORD)
    said = teacher.run("moodle", server.url)
    assert ("se ha borrado" in said, "El token no se guarda" in said) == (True, True)
    typing()
    teacher.run(*COLLECT, status=1)
    typing("", TOKEN)
    teacher.run(*COLLECT)
    teacher.grade()
    typing(USER, PASSWORD, "s")
    teacher.run(*EXPORT[:3])
    typing(USER, PASSWORD)
    assert "7 estudiantes" in teacher.run("roster", "--moodle")
    assert task.grades() == LATE
    assert [file for file, data in contents(teacher.folder).items() if TOKEN.encode() in data] == []


@pytest.mark.parametrize("login", ["paula", "grader", "paula-grader"])
def test_an_instructors_own_account_keeps_it(become, login):
    become(login, HUB.home(login))
    assert not tokens.is_shared_account()
