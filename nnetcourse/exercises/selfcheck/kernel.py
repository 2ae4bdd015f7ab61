"""In an assignment's notebook an error costs no definition below it, and "run all" goes on to the summary.

JupyterLab and Colab stop at a reply that reports an error, and VS Code at an error output too. So the
traceback is shown as text, and the cell is reported as run. Interrupting the kernel still stops everything.
"""

import ast
import linecache
import os
import re
import sys
import textwrap
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from nnetcourse.exercises.running.quiet import running_shell

#: What an assignment imports from the checker, by name.
OURS: dict[str, Any] = {}
#: The text of every cell that the notebook has run.
history: list[str] = []


def under_nbgrader() -> bool:
    """Validate and the grader know a failure only by its exception."""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def wrapped(text: str) -> str:
    """Fold the prose, and leave indented lines, which are code and numbers, as they are."""
    fold = textwrap.TextWrapper(90, break_long_words=False, break_on_hyphens=False).fill
    return "\n".join(line if line.startswith(" ") else fold(line) for line in text.split("\n"))


@contextmanager
def our_names(namespace: dict[str, Any], source: str, ours: Mapping[str, Any] = OURS) -> Iterator[None]:
    """For a cell that only calls them: a student may have a variable named ``semilla`` or ``resumen``."""
    lost = [name for name in ours if not callable(namespace.get(name)) and _is_only_called(name, source)]
    theirs = {name: namespace[name] for name in lost if name in namespace}
    namespace.update({name: ours[name] for name in lost})
    yield
    namespace.update({name: theirs[name] for name in theirs if namespace.get(name) is ours[name]})


def _is_only_called(name: str, source: str) -> bool:
    brackets = re.findall(rf"(?<![\w.]){name}\b(\(?)", source)
    return bool(brackets) and all(brackets)


def keep_going() -> None:
    """A notebook is an assignment from the cell that imports ``resumen``. A lesson is left as it is."""
    shell = running_shell()
    if not hasattr(shell, "kernel") or under_nbgrader():
        return
    show, cell = shell._showtraceback, ExitStack()

    def show_as_text(kind: Any, error: Any, lines: list[str]) -> None:
        if isinstance(error, KeyboardInterrupt):
            show(kind, error, lines)
        else:
            sys.stdout.flush()
            print("\n".join(lines), file=sys.stderr)

    def stay() -> None:
        print("`exit()` apagaría el núcleo, así que aquí no hace nada: bórralo.", file=sys.stderr)

    def before_cell(info: Any) -> None:
        if history:
            cell.enter_context(our_names(shell.user_ns, info.raw_cell))

    def after_cell(result: Any) -> None:
        cell.close()
        if not result or not (history or shell.user_ns.get("resumen") is OURS["resumen"]):
            return
        if not history:
            # Colab's handler of ImportError gives an object in place of the lines, and points to a button.
            shell.set_custom_exc((), None)
        shell._showtraceback, shell.ask_exit = show_as_text, stay
        history.append(result.info.raw_cell if result.info else "")
        if not isinstance(error := result.error_in_exec, KeyboardInterrupt):
            if error and not isinstance(error, NotImplementedError) and _define_the_rest(shell, error):
                print("Tras el error solo se han ejecutado las definiciones de la celda.", file=sys.stderr)
            result.error_before_exec = result.error_in_exec = None

    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", after_cell)


def _define_the_rest(shell: Any, error: BaseException) -> bool:
    """The grader runs all that follows a failure. Here that could do harm, so only definitions run."""
    defined = False
    for frame, failed in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is shell.user_ns:  # the first one is the cell's, whatever IPython calls it
            name = frame.f_code.co_filename
            with suppress(SyntaxError):
                for node in ast.parse("".join(linecache.getlines(name))).body:
                    if node.lineno > failed and _is_definition(node):
                        with suppress(Exception):
                            exec(compile(ast.Module([node], []), name, "exec"), shell.user_ns)
                            defined = True
            break
    return defined


def _is_definition(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], value):
            return isinstance(value, ast.Lambda) or not any(isinstance(n, ast.Call) for n in ast.walk(value))
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
