"""The commands with which the instructor's guide leads."""

import shlex

from tests.grading.helpers import needs_isolation
from tests.moodle.server import PASSWORD, USER, Server
from tests.office.test_guide import blocks


@needs_isolation
def test_the_guide(teacher, task, typing):
    task.attempts = {}
    task.hand_in("ana", teacher.notebook(""))
    typing(USER, PASSWORD, "s")
    each_time, once = blocks("shell")
    with Server(task) as server:
        for line in (once + each_time).replace("https://campus.example.org", server.url).splitlines():
            teacher.run(*shlex.split(line, comments=True)[1:])
    assert task.grades() == {"ana": 8}
