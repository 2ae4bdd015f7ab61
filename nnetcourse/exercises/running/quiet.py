"""Keeps the student's function away from the screen and the keyboard while it is checked."""

import builtins
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NoReturn

import numpy as np

from nnetcourse.exercises.protocol.reply import MAX_TEXT


class _Printed(io.StringIO):
    """Keeps only the beginning, however much is printed."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_TEXT - self.tell()])
        return len(text)


def _no_input(*args: object) -> NoReturn:
    raise EOFError("input()")


@contextmanager
def quiet() -> Iterator[io.StringIO]:
    """Collect what is printed, drop warnings, and make ``input()`` fail rather than wait."""
    printed = _Printed()
    ask, builtins.input = builtins.input, _no_input
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield printed
    finally:
        builtins.input = ask
