"""The instructor's waits around grading, ``collect``, ``mark`` and ``export``, at 200 and 2,000 students.

Every command runs in a process of its own, start-up included. The marks are made up, so no notebook runs.
"""

import ast
import io
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks.table import Row, print_table
from nnetcourse.cli import main
from nnetcourse.grading.commands.init import init
from tests.office.helpers import PERCEPTRON, ROOT, moodle, pretend_graded

SIZES = (200, 2000)
# Peak memory is read by the process itself: the figure that its parent is given starts from the parent's own.
_MEASURED = """
import sys
from nnetcourse.cli import main
status = main(sys.argv[1:])
print(*(line for line in open("/proc/self/status") if line.startswith("VmHWM")), file=sys.stderr)
sys.exit(status)
"""


def _timed(work: str, size: int, *arguments: object) -> Row:
    start, before = perf_counter(), os.times()
    done = subprocess.run(
        [sys.executable, "-c", _MEASURED, *map(str, arguments)], capture_output=True, check=True
    )
    seconds, cpu = perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    megabytes = int(done.stderr.split()[-2]) / 1024
    note = f"{1e3 * cpu / size:.1f} ms of CPU a student; peak {megabytes:.0f} MB"
    return Row(f"{work}, {size:,} students", seconds, note=note)


def _marking(size: int, *arguments: object) -> Row:
    """The median of nine marks in one process, after a first that loads the modules and templates."""
    seconds = []
    for number in range(10):
        start = process_time()
        with redirect_stdout(io.StringIO()):
            main(["mark", PERCEPTRON, f"e{number}@example.org", "0,5", *map(str, arguments)])
        seconds.append(process_time() - start)
    return Row(f"One `mark`, CPU without start-up, {size:,} students", median(seconds[1:]))


def _styles() -> list[dict[str, str]]:
    paths = [
        ROOT / "tests" / "exercises" / "answers" / PERCEPTRON / name for name in ("first.py", "second.py")
    ]
    trees = [ast.parse(path.read_text("utf-8")).body for path in paths]
    return [{f.name: ast.unparse(f) for f in tree if isinstance(f, ast.FunctionDef)} for tree in trees]


def _answers(student: str, styles: list[dict[str, str]]) -> dict[str, str]:
    """No two students' answers are the same: the worst case for the search for likenesses."""
    rng = random.Random(student)
    terms = ["a", "f(a)", "a[0]", "a.T", "-a", "(a, a)", "np.exp(a)", "len(a)"]
    answers = {
        name: f"{rng.choice(styles)[name]}\n    {' + '.join(rng.choices(terms, k=4))}"
        for name in styles[0]
        if name in styles[1]
    }
    for name in ("pregunta-1", "pregunta-2"):
        words = (f"palabra{int(rng.paretovariate(0.5))}" for _ in range(100))
        answers[name] = f"Con $E = {rng.random():.4f}$, {' '.join(words)}."
    return answers


def measure() -> Iterator[Row]:
    styles = _styles()
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            course = init(Path(scratch, "curso"), only=[PERCEPTRON]).course
            people = [(1000 + n, f"Estudiante Ficticio {n}", f"e{n}@example.org") for n in range(size)]
            notebook = course.release(PERCEPTRON).read_bytes()
            archive, sheet = moodle(Path(scratch), people, PERCEPTRON, notebook)
            where = ("--course", course.root)
            for work in ("`collect` from Moodle", "`collect` again, nothing new"):
                yield _timed(work, size, "collect", PERCEPTRON, archive, "--worksheet", sheet, *where)
            shares = {email: number % 11 / 10 for number, _, email in people}
            pretend_graded(course, PERCEPTRON, shares, lambda student: _answers(student, styles))
            yield _timed(
                "`export` to Moodle, with every page and the report", size, "export", PERCEPTRON, *where
            )
            question = ("--exercise", "pregunta-1", *where)
            yield _marking(size, *question)
            yield _timed("One `mark`", size, "mark", PERCEPTRON, "e0@example.org", "0,25", *question)
            yield _timed("`export` of the course's spreadsheet", size, "export", *where)


if __name__ == "__main__":
    print_table(measure())
