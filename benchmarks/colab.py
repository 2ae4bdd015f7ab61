"""From a Python with Colab's versions, and without this package, to an assignment's first check."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import Row, print_table, process_row
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.handout.standalone import standalone
from tests.colab import runtime
from tests.exercises.helpers import ASSIGNMENTS, ROOT
from tests.handout.helpers import solution_of


def _run(notebook: dict) -> None:
    with TemporaryDirectory() as folder:
        assert "correcto" in runtime.printed(runtime.run_all(notebook, folder))


def _to_first_check(released: dict) -> dict:
    """As a stand-alone notebook that ends at its first check."""
    notebook = standalone(released, {})
    checks = ["".join(cell["source"]).startswith("comprobar(") for cell in notebook["cells"]]
    del notebook["cells"][checks.index(True) + 1 :]
    return notebook


def measure() -> Iterator[Row]:
    # The declarations travel in a notebook's key, which only a course's release has.
    with TemporaryDirectory() as scratch:
        course = init(Path(scratch, "curso"), ROOT / "solutions").course
        notebooks = {name: _to_first_check(solution_of(course, name)) for name in ASSIGNMENTS}
    rows = [process_row(name, partial(_run, notebook), 3) for name, notebook in notebooks.items()]
    slowest = max(rows, key=lambda row: row.seconds)
    size = len("".join(notebooks[slowest.work]["cells"][0]["source"]))
    note = f"{slowest.work}; {slowest.note}; the first cell has {size / 1000:.0f} kB"
    yield replace(slowest, work="New kernel to the first check, slowest assignment", note=note)


if __name__ == "__main__":
    if runtime.PYTHON:
        print_table(measure())
    else:
        print(runtime.MISSING)
