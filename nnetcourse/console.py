"""What a command says, and asks."""

import getpass
import re
import sys
from typing import TextIO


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
