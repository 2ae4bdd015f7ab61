"""``nnetcourse quiz``, as the command that an instructor types."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.table import Row, print_table, process_row

#: A random choice would not do: a question with a figure costs more than all the others together.
_PLAIN = "neurona,entropia,propagacion,tipificar,derivada,dos_pasos,retroceso"
WORK = [
    ("Moodle bank, 30 variants of every question", "--variants 30 --moodle banco.xml"),
    ("200 sheets of 8 questions, with their keys", f"--variants 200 --print a --only {_PLAIN},adam"),
    ("The same, one of them with a figure", f"--variants 200 --print b --only {_PLAIN},frontera"),
]


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        for work, options in WORK:
            command = [sys.executable, "-m", "nnetcourse.cli", "quiz", *options.split()]
            run = partial(subprocess.run, command, cwd=scratch, check=True, capture_output=True)
            yield process_row(work, run)


if __name__ == "__main__":
    print_table(rows())
