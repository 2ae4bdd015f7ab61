"""What a command says, and asks."""

import getpass
import re
import sys
from contextvars import ContextVar
from typing import TextIO

#: Whether the command was told to go ahead without asking.
assuming_yes = ContextVar("assuming_yes", default=False)


def say(text: object, stream: TextIO | None = None) -> None:
    """Print without control characters: names from students must not drive the terminal."""
    print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", str(text)), file=stream, flush=True)


def ask(question: str, *, secret: bool = False) -> str:
    """A line from the keyboard, or from a script's pipe. Empty if there is none."""
    if secret and sys.stdin.isatty():
        return getpass.getpass(question)
    print(question, end="" if sys.stdin.isatty() else "\n", flush=True)
    line = sys.stdin.readline()
    return line.rstrip("\r\n") if secret else line.strip()


def can_ask() -> bool:
    """Whether a person is at the keyboard, and wants to be asked."""
    return not assuming_yes.get() and sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str) -> bool:
    return ask(f"{question} [s/N] ").lower() in ("s", "si", "sí")
