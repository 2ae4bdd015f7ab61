"""``nnetcourse build`` on the whole course, as the command that an instructor types."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import Row, print_table, process_row
from nnetcourse.grading.commands.init import init


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        course = init(Path(scratch, "curso"), Path(__file__).parents[1] / "solutions").course

        def build() -> None:
            command = [sys.executable, "-m", "nnetcourse.cli", "build", "--course", str(course.root)]
            subprocess.run(command, check=True, capture_output=True)

        yield process_row("First build", build)
        yield process_row("Nothing changed", build, 5)
        for path in (course.root / "lecciones" / "08_xor.ipynb", course.source("tarea1_perceptron")):
            path.write_text(
                path.read_text("utf-8").replace("## Resumen", "## Al final").replace("## Antes de", "## Al"),
                "utf-8",
            )
            yield process_row(f"{path.stem} changed", build)


if __name__ == "__main__":
    print_table(rows())
