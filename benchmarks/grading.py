"""Grading a class, feedback included, against stock nbgrader; and a class ten times as large.

Both run as their commands do, start-up and every experiment included. Stock nbgrader is timed on the first
submissions only, and its marks on those must equal ours. The heavier assignments get a fifth as many.
``python -m benchmarks.grading [SUBMISSIONS [STOCK [LARGE]]]``
"""

import ast
import json
import math
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.table import Row, print_table
from nnetcourse.demo.sample_class import answered
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.gradebook import stock
from tests.declared import exercises
from tests.exercises.helpers import SET, function_source, solution, wrong_answers

#: Each assignment, with the share of the submissions that it is timed on.
ASSIGNMENTS = {"tarea1_perceptron": 1, "tarea3_optimizacion": 0.2, "proyecto": 0.2}
#: With bytecode written, and the interpreter's own programs found, as in an activated environment.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
}


def _notebook(assignment: str, blank: dict, number: int) -> dict:
    """A student who writes in one of two styles, makes some known mistakes and leaves some exercises."""
    rng = random.Random(number)
    style = solution(assignment, rng.choice(["first", "second"]))
    declared, skill = SET[assignment], rng.uniform(0.5, 1)
    answers = {}
    for name, exercise in declared.items():
        if rng.random() < skill:
            answers[name] = function_source(style, name)
        elif exercise.mistakes and rng.random() < 0.7:
            answers[name] = rng.choice(list(wrong_answers(exercise, rng.choice(exercise.mistakes))))
    answers = {name: f"# Intento {rng.randrange(10**6)}\n{code}" for name, code in answers.items()}
    answers["pregunta-1"] = answers["informe"] = f"Con mi semilla el error final es {rng.random():.4f}."
    helpers = [
        ast.unparse(node)
        for which in ("first", "second")
        for node in ast.parse(solution(assignment, which)[0]).body[1:]
        if getattr(node, "name", "") not in declared
    ]
    own = ["\n".join(helpers)]
    if rng.random() < 0.25:
        own.append("import matplotlib.pyplot as plt\nplt.plot(np.tanh(np.linspace(-4, 4)));")
    notebook = answered(blank, answers)
    after = 1 + [cell["cell_type"] for cell in notebook["cells"]].index("code")
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook["cells"][after:after] = [
        empty | {"id": f"mia-{i}", "source": code} for i, code in enumerate(own)
    ]
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"]).replace('("Nombre Apellidos")', f'("Estudiante {number}")')
    return notebook


def _course(root: Path, assignment: str, size: int, *, stock: bool = False) -> Course:
    course = init(root, only=[assignment], course_id="curso").course
    blank = json.loads(course.release(assignment).read_bytes())
    for number in range(size):
        folder = course.submitted(f"e{number:04}", assignment)
        folder.mkdir(parents=True)
        (folder / f"{assignment}.ipynb").write_text(json.dumps(_notebook(assignment, blank, number)))
    if stock:
        (root / "nbgrader_config.json").unlink()
        (root / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "curso"\n')
    return course


def _run(course: Course, *command: str) -> tuple[float, int]:
    """Seconds, and the peak memory of all its processes together, with shared pages counted once."""
    peak, start = 0, time.perf_counter()
    with (course.root / "log.txt").open("w") as log:
        run = psutil.Popen(
            [sys.executable, "-m", *command], cwd=course.root, env=ENVIRONMENT, stdout=log, stderr=log
        )
        while True:
            try:
                failed = run.wait(1)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, _memory(run))
    if failed:
        raise subprocess.SubprocessError((course.root / "log.txt").read_text()[-3000:])
    return time.perf_counter() - start, peak


def _memory(run: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (run, *run.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def _ours(course: Course, assignment: str) -> tuple[float, int]:
    return _run(course, "nnetcourse.cli", "grade", assignment, "--course", ".")


def _stock(course: Course, assignment: str) -> float:
    return sum(_run(course, "nbgrader", step, assignment)[0] for step in ("autograde", "generate_feedback"))


def _marks(course: Course, assignment: str, students: list[str]) -> dict[tuple[str, str], float | None]:
    """But for a model in bands and the calculations: stock nbgrader draws other plants, and judges none."""
    drawn = [f"{name}-test" for name, exercise in exercises(assignment).items() if exercise.bands]
    with stock(course) as gradebook:
        return {
            (student, grade.name): grade.auto_score
            for student in students
            for grade in gradebook.find_submission_notebook(assignment, assignment, student).grades
            if grade.name not in drawn and not grade.name.startswith("calculo-")
        }


def _against_stock(base: Path, assignment: str, size: int, stock_size: int, *, large: int) -> Iterator[Row]:
    # Untimed, so that both find their modules compiled.
    _ours(_course(base / "warm", assignment, 1), assignment)
    _stock(_course(base / "warm_stock", assignment, 1, stock=True), assignment)

    peer = _course(base / "stock", assignment, stock_size, stock=True)
    course = _course(base / "ours", assignment, size)
    peer_seconds = _stock(peer, assignment) * size / stock_size
    seconds, memory = _ours(course, assignment)
    theirs, ours = (_marks(each, assignment, peer.students(assignment)) for each in (peer, course))
    if different := {key: (theirs[key], ours[key]) for key in theirs if theirs[key] != ours[key]}:
        raise AssertionError(f"Marks differ (stock, ours): {different}")
    if len(list(course.root.glob("feedback/*/*/*.html"))) != size:
        raise AssertionError("Some feedback is missing")
    note = f"stock timed on {stock_size}; its {len(theirs)} marks equal ours; peak {memory / 2**20:.0f} MB"
    work = f"Grade {size} of `{assignment}`, with feedback"
    yield Row(work, seconds, "stock nbgrader", peer_seconds, note)
    yield Row(f"Grade {size} again, none changed", _ours(course, assignment)[0])
    shutil.rmtree(course.root)

    if large:
        large_seconds, large_memory = _ours(_course(base / "large", assignment, large), assignment)
        each = (large_seconds / large) / (seconds / size)
        note = f"against {size}: {each:.2f}x the time each, {large_memory / memory:.2f}x the peak memory"
        yield Row(f"Grade {large:,}, with feedback", large_seconds, note=note)


def measure(size: int = 200, stock_size: int = 20, large: int = 2000) -> Iterator[Row]:
    for assignment, share in ASSIGNMENTS.items():
        sizes = (math.ceil(share * each) for each in (size, stock_size))
        with TemporaryDirectory() as scratch:
            yield from _against_stock(Path(scratch), assignment, *sizes, large=large if share == 1 else 0)


if __name__ == "__main__":
    print_table(measure(*map(int, sys.argv[1:])))
