"""An IPython shell that runs a notebook's cells with no kernel, and returns their outputs as plain data."""

import base64
import fnmatch
import io
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Type
from traitlets.config import Config

from nnetcourse.grading.sandbox.limits import MAX_DISPLAY, MAX_TEXT

_KEPT = ("text/plain", "text/html", "text/markdown", "text/latex", "image/png", "image/jpeg")


class _Outputs:
    """One cell's outputs in notebook format, up to the caps."""

    def __init__(self) -> None:
        self.items: list[dict[str, Any]] = []
        self.cut = False
        self._text_left, self._display_left = MAX_TEXT, MAX_DISPLAY

    def write(self, stream: str, text: str) -> None:
        kept = text[: self._text_left]
        self._text_left -= len(kept)
        self.cut |= len(kept) < len(text)
        if kept and self.items and self.items[-1].get("name") == stream:
            self.items[-1]["text"] += kept
        elif kept:
            self.items.append({"output_type": "stream", "name": stream, "text": kept})

    def display(self, bundle: dict[str, Any]) -> None:
        data = {
            kind: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
            for kind, value in bundle.items()
            if kind in _KEPT
        }
        if len(data.get("text/plain", "")) > MAX_TEXT:
            data["text/plain"], self.cut = data["text/plain"][:MAX_TEXT], True
        cost = 200 + sum(len(value) if value.isascii() else 6 * len(value) for value in data.values())
        if cost > self._display_left:
            self.cut = True
        elif data:
            self._display_left -= cost
            self.items.append({"output_type": "display_data", "data": data})


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self._shell, self.name = shell, name

    def write(self, text: str) -> int:
        self._shell.outputs.write(self.name, text)
        self._shell.complained |= self.name == "stderr" and bool(text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        Shell.instance().outputs.display(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs = _Outputs()


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().outputs.display(format_dict)


class _Store(dict[str, Any]):
    """IPython's database, where ``%store`` and ``%cd`` write: its own folder is out of reach."""

    def keys(self, pattern: str = "*") -> Any:
        return fnmatch.filter(self, pattern)


class Shell(InteractiveShell):
    """Magics, shell escapes and figures work as in a notebook. ``exit()`` does nothing."""

    display_pub_class = Type(_Publisher)
    displayhook_class = Type(_Hook)

    outputs = _Outputs()
    #: Whether the cell has written to stderr, warnings aside.
    complained = False
    _errors: list[dict[str, Any]]
    _go_on = False
    _before_statement: Callable[[], bool]

    @classmethod
    def create(cls, folder: str) -> "Shell":
        """The process's one shell. It starts no thread, so the process can still be forked."""
        config = Config(
            {"HistoryManager": {"enabled": False}, "DisplayFormatter": {"active_types": list(_KEPT)}}
        )
        shell = cls.instance(config=config, ipython_dir=folder, display_page=True)
        shell.db, warnings.showwarning = _Store(), shell._show_warning
        shell.run_line_magic("load_ext", "storemagic")
        shell.enable_matplotlib()
        return shell

    def run(
        self, source: str, before_statement: Callable[[], bool], *, go_on: bool = False
    ) -> dict[str, Any]:
        """Run each top-level statement for which ``before_statement()`` is true.

        One that is left out, or fails, ends the cell unless it is to ``go_on``. The first error is reported.
        """
        self._before_statement, self._go_on = before_statement, go_on
        self.outputs, self._errors, self.complained = _Outputs(), [], False
        with redirect_stdout(_Stream(self, "stdout")), redirect_stderr(_Stream(self, "stderr")):
            result = self.run_cell(source, store_history=True)
        if not result.success and not self._errors:
            self._keep(result.error_before_exec or result.error_in_exec or RuntimeError())
        self.last_execution_result = None  # its traceback would keep alive what filled the memory
        return {
            "outputs": self.outputs.items,
            "cut": self.outputs.cut,
            "error": self._errors[0] if self._errors else None,  # also under a magic, such as %%capture
            "complained": self.complained,
            "full": self._last_error == "MemoryError",
            "value": _number(result.result),
        }

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Whether the cell ends here. A stub's ``raise`` ends it on any computer."""
        if not self._before_statement():
            return not self._go_on
        failed = await super().run_code(code_obj, result, async_=async_)
        return failed and (not self._go_on or self._last_error in ("NotImplementedError", "MemoryError"))

    @property
    def _last_error(self) -> str:
        return self._errors[-1]["name"] if self._errors else ""

    def _keep(self, error: BaseException) -> None:
        summary = traceback.TracebackException.from_exception(error, limit=-20)
        frames = [frame for frame in summary.stack if frame.filename.startswith("<ipython-input")]
        lines = [f"línea {frame.lineno}: {frame.line}"[:300] for frame in frames[-5:]]
        message = str(error)
        if isinstance(error, SyntaxError):
            message, lines = error.msg, [f"línea {error.lineno}: {(error.text or '').strip()}"[:300]]
        name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        self._errors.append({"name": name, "message": str(message)[:1000], "lines": lines})

    def _show_warning(
        self, message: Any, category: Any, filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        self.outputs.write("stderr", warnings.formatwarning(message, category, filename, lineno))

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """IPython's own takes longer to draw than most submissions take to run."""
        if (error := sys.exception()) is not None:
            self._keep(error)

    showsyntaxerror = showindentationerror = showtraceback

    def system(self, cmd: str) -> None:
        """``!command``, with a pipe in place of the terminal that IPython would open."""
        command = self.var_expand(cmd, depth=1)
        try:
            with subprocess.Popen(
                command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
            ) as process:
                assert process.stdout
                while text := process.stdout.read(MAX_TEXT):
                    print(text, end="")
            self.user_ns["_exit_code"] = process.returncode
        except OSError as error:
            print(f"No se pudo ejecutar la orden: {error}", file=sys.stderr)

    def ask_exit(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """Whichever backend ``%matplotlib`` names, figures are kept as pictures."""
        return super().enable_matplotlib("inline")


def _number(value: object) -> dict[str, Any] | None:
    """A cell's last value if it could be a test's partial credit. As text, because JSON has no NaN."""
    if isinstance(value, bool | np.bool_):
        return {"truth": bool(value)}
    if isinstance(value, float | np.floating | np.integer) or (isinstance(value, int) and abs(value) < 1e300):
        return {"number": repr(float(value))}
    return None
