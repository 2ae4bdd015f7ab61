"""Starts a kernel with the habits of Google's own that reach this package.

Colab's Python runs it, with the notebook that is open in the page and then ipykernel's own options.
"""

import json
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

from ipykernel.kernelapp import IPKernelApp


class WithButton(Exception):
    """An error whose traceback is not a list of lines, but an object that has them."""

    def _render_traceback_(self):
        return SimpleNamespace(stb=self.args[0], error_details={"actions": ["Open Examples"]})


def offer_examples(shell, kind, error, frames, tb_offset=None):
    lines = shell.InteractiveTB.structured_traceback(kind, error, frames, tb_offset=tb_offset)
    shell.showtraceback(exc_tuple=(kind, WithButton([*lines, "", "Press the button below."]), frames))


def ask_the_page(request_type, request="", timeout_sec=5):
    assert request_type == "get_ipynb"
    return {"ipynb": json.loads(Path(page).read_bytes())}


def show(kind, error, lines):
    show_lines(kind, error, getattr(lines, "stb", lines))


page, *options = sys.argv[1:]
colab = sys.modules["google.colab"] = ModuleType("google.colab")
colab._message = SimpleNamespace(blocking_request=ask_the_page)

app = IPKernelApp.instance()
app.initialize(options)
show_lines, app.shell._showtraceback = app.shell._showtraceback, show
app.shell.set_custom_exc((ImportError,), offer_examples)
app.start()
