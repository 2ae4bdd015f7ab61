"""The CPU time of ``comprobar``: right answers, known mistakes and slips that nobody listed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from statistics import median
from typing import Any

from benchmarks.table import Row, cpu_times, print_table
from nnetcourse.exercises import Exercise, judge
from tests.declared import answer, exercises
from tests.exercises import corpus
from tests.exercises.helpers import ASSIGNMENTS, SET, run, solution, wrong_answers

#: A new seed for every check, as in a notebook, so that no fresh case is cached.
_SEEDS = count()


def _seconds(exercise: Exercise, namespace: dict[str, Any], repeats: int = 3) -> float:
    ask = partial(answer, namespace, impatient=True)
    return cpu_times(lambda: judge(exercise, ask, next(_SEEDS)), repeats=repeats)[0]


def _slowest(work: str, times: list[tuple[float, str]]) -> Row:
    seconds, name = max(times)
    return Row(work, seconds, note=f"slowest of {len(times)}: {name}")


def measure() -> Iterator[Row]:
    for assignment in ASSIGNMENTS:
        right, wrong = [], []
        for exercise in SET[assignment].values():
            if exercise.bands:
                seconds = _seconds(exercise, run(*solution(assignment, "master")))
                yield Row(f"Self-check of the model of {assignment}", seconds)
                continue
            for which in "master", "first", "second":
                right.append((_seconds(exercise, run(*solution(assignment, which))), exercise.name))
            for mistake in exercise.mistakes:
                if not mistake.hangs_on:  # an endless loop waits for its limit
                    namespace = run(*solution(assignment, "first"), next(wrong_answers(exercise, mistake)))
                    wrong.append((_seconds(exercise, namespace), exercise.name))
        yield _slowest(f"Self-check in {assignment}, right answer", right)
        yield _slowest(f"Self-check in {assignment}, known mistake", wrong)

    times = []
    for item in corpus.load("blind"):
        if not item["right"]:
            exercise, namespace = corpus.session(item)
            times.append((_seconds(exercise, namespace, repeats=1), exercise.name))
    work = "Self-check of a wrong answer written blind"
    yield Row(f"{work}, median", median(seconds for seconds, _ in times))
    yield _slowest(f"{work}, slowest", times)

    usual = exercises("tarea1_perceptron")["entrenar"]
    larger = replace(usual, cases=lambda rng: [case for _ in range(10) for case in usual.cases(rng)])
    seconds = _seconds(larger, run(*solution(usual.assignment, "master")))
    yield Row("Self-check of entrenar with ten times the cases", seconds)


if __name__ == "__main__":
    print_table(measure())
