"""Keeps the student's function away from the screen, the keyboard and the kernel's off switch."""

import builtins
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import numpy as np

from nnetcourse.exercises.protocol.reply import MAX_TEXT


class _Printed(io.StringIO):
    """Keeps only the beginning, however much is printed."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_TEXT - self.tell()])
        return len(text)


def running_shell() -> Any:
    """IPython's, if there is one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _no_input(*args: object, **keywords: object) -> NoReturn:
    raise EOFError("input()")


def _no_exit() -> NoReturn:
    raise SystemExit("exit()")


def _figures() -> list[int]:
    return sys.modules["matplotlib.pyplot"].get_fignums() if "matplotlib.pyplot" in sys.modules else []


def _close_figures(before: set[int], kept: int) -> None:
    """Those left open would all be drawn when the cell ends."""
    for number in [number for number in _figures() if number not in before][kept:]:
        sys.modules["matplotlib.pyplot"].close(number)


@contextmanager
def quiet(displays: int = 0) -> Iterator[io.StringIO]:
    """Collect what is printed, drop warnings and all but so many ``displays``, such as figures.

    ``input()`` fails rather than waits, and ``exit()`` raises rather than ends the process.
    """
    printed, process, leave = _Printed(), os.getpid(), os._exit
    changes: list[tuple[object, str, object]] = [
        (sys, "stdout", printed),
        (sys, "stderr", printed),
        (sys, "breakpointhook", _no_input),
        (builtins, "input", _no_input),
        (os, "_exit", lambda status: _no_exit() if os.getpid() == process else leave(status)),
    ]
    if shell := running_shell():
        publish, left = shell.display_pub.publish, iter(range(displays))
        changes += [
            (shell, "ask_exit", _no_exit),
            (shell.display_pub, "clear_output", lambda *args, **keywords: None),
            (
                shell.display_pub,
                "publish",
                lambda *a, **k: None if next(left, None) is None else publish(*a, **k),
            ),
        ]
    with ExitStack() as undo, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for owner, name, value in changes:
            undo.callback(setattr, owner, name, getattr(owner, name, None))
            setattr(owner, name, value)
        undo.callback(_close_figures, set(_figures()), displays)
        yield printed
