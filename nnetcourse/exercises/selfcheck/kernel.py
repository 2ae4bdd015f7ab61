"""In an assignment's notebook an error ends its cell, and "run all" goes on to the summary.

JupyterLab and Colab stop at a reply that reports an error, and VS Code at an error output too. So the
traceback is shown as text, and the cell is reported as run. Interrupting the kernel still stops everything.
"""

import os
import sys
import textwrap
from typing import Any

from nnetcourse.exercises.running.quiet import running_shell

#: The text of every cell that the notebook has run.
history: list[str] = []


def under_nbgrader() -> bool:
    """Validate and the grader know a failure only by its exception."""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def wrapped(text: str) -> str:
    """Fold the prose, and leave indented lines, which are code and numbers, as they are."""
    fold = textwrap.TextWrapper(90, break_long_words=False, break_on_hyphens=False).fill
    return "\n".join(line if line.startswith(" ") else fold(line) for line in text.split("\n"))


def keep_going_once_imported(sign: Any) -> None:
    """A notebook is an assignment from the cell that imports ``sign``. A lesson is left as it is."""
    shell = running_shell()
    if not hasattr(shell, "kernel") or under_nbgrader():
        return
    show = shell._showtraceback

    def show_as_text(kind: Any, error: Any, lines: list[str]) -> None:
        if isinstance(error, KeyboardInterrupt):
            show(kind, error, lines)
        else:
            sys.stdout.flush()
            print("\n".join(lines), file=sys.stderr)

    def stay() -> None:
        print("`exit()` apagaría el núcleo, así que aquí no hace nada: bórralo.", file=sys.stderr)

    def after_cell(result: Any) -> None:
        if not result or not (history or shell.user_ns.get(sign.__name__) is sign):
            return
        shell._showtraceback, shell.ask_exit = show_as_text, stay
        history.append(result.info.raw_cell if result.info else "")
        if not isinstance(result.error_in_exec, KeyboardInterrupt):
            result.error_before_exec = result.error_in_exec = None

    shell.events.register("post_run_cell", after_cell)
