"""Killing a command before each thing that it does to the disk."""

import os
import shutil
import sqlite3
import sys
import traceback
from collections import Counter
from functools import partial
from itertools import count

import pytest

from nnetcourse.grading.course.directory import Course
from tests.term.helpers import Office

_KILLED = 9
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.truncate", "shutil.copyfile")


def killed_at_every_step(office, *words, least=5, every=1):
    """Copies of the course: one for each point at which the command can die, and one where it ends.

    A loop that writes many files is killed in its first turn, and then in one of ``every`` so many.
    """
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")

    def copy():
        shutil.rmtree(root := office.folder / "copia", ignore_errors=True)
        return Office(Course.open(shutil.copytree(office.course.root, root)), office.folder)

    copy().run(*words)  # so that no child has to import anything
    for step in count():
        victim = copy()
        was_killed = killed_at(step, victim.course.root, partial(victim.run, *words), every)
        yield victim
        if not was_killed:
            assert step > least
            return


def killed_at(step, root, action, every=1):
    """Whether it died, in another process, before that change to the folder ``root``; or else it ended."""
    if not (child := os.fork()):
        try:
            _die_at(step, str(root), every)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, _KILLED)
    return status == _KILLED


def _die_at(step, root, every):
    steps, connect, repeats = count(), sqlite3.connect, Counter()

    def tick():
        if next(steps) == step:
            os._exit(_KILLED)

    def on_event(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in _CHANGES) and root in str(arguments):
            place = tuple((frame.f_code, line) for frame, line in traceback.walk_stack(sys._getframe(1)))
            repeats[place] += 1
            if (repeats[place] - 1) % every == 0:
                tick()

    def watched(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(
            lambda sql: sql.startswith(("COMMIT", "DELETE FROM nnetcourse_typed WHERE id <=")) and tick()
        )
        return database

    sqlite3.connect = watched
    sys.addaudithook(on_event)
