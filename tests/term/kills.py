"""Killing a command before each thing that it does to the disk."""

import os
import shutil
import sqlite3
import sys
import traceback
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pytest

from nnetcourse.grading.course.directory import Course
from tests.term.helpers import Office

_KILLED = 9
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.truncate", "shutil.copyfile")


def killed_at_every_step(office, *words, least=5, every=1):
    """Copies of the course: one for each point at which the command can die, and one where it ends.

    A loop that writes many files is killed in its first turn, and then in one of ``every`` so many.
    A process that is killed leaves the disk as it is, so the command runs once and is copied at each point.
    """
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    root, states = office.folder / "copia", Path(mkdtemp(dir=office.folder))
    shutil.rmtree(root, ignore_errors=True)
    victim = Office(Course.open(shutil.copytree(office.course.root, root)), office.folder)

    def keep(step):
        shutil.copytree(root, states / str(step), symlinks=True)

    assert _watched(partial(victim.run, *words), root, every, keep) == 0
    steps = len(list(states.iterdir()))
    assert steps > least
    root.rename(states / str(steps))
    for step in range(steps + 1):
        shutil.rmtree(root, ignore_errors=True)
        yield Office(Course.open((states / str(step)).rename(root)), office.folder)


def killed_at(step, root, action, every=1):
    """Whether it died, in another process, before that change to the folder ``root``; or else it ended."""

    def die(reached):
        if reached == step:
            os._exit(_KILLED)

    status = _watched(action, root, every, die)
    assert status in (0, _KILLED)
    return status == _KILLED


def _watched(action, root, every, before_step):
    """The exit status of a process that does ``action``, and gives ``before_step`` each change's number."""
    if not (child := os.fork()):
        try:
            _watch(str(root), every, before_step)
            action()
            os._exit(0)
        except Exception:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _watch(root, every, before_step):
    steps, connect, repeats = count(), sqlite3.connect, Counter()
    in_step = False

    def tick():
        nonlocal in_step
        in_step = True
        try:
            before_step(next(steps))
        except Exception:  # SQLite would swallow it, and the command might
            os._exit(1)
        in_step = False

    def on_event(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not in_step and (writes or event in _CHANGES) and root in str(arguments):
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
