"""The bands that each way of doing the project reaches: ``python -m tests.exercises.project_rates 20``."""

import sys
import time
import warnings
from collections import Counter

import numpy as np

from nnetcourse import cross_validate, nnet
from tests.declared import exercises
from tests.exercises.helpers import run, solution

EXERCISE = exercises("proyecto")["modelo_validado"]
USUAL = {"linout": True, "scale": True, "progress": False, "rng": 1}
GRID = [0.001, 0.01, 0.1, 1]


def guessed(**options):
    return lambda X, t, new: nnet(X, t, trace=False, **USUAL | options).predict(new)


def averaged(count, **options):
    return lambda *data: np.mean([guessed(rng=seed + 1, **options)(*data) for seed in range(count)], axis=0)


def validated(**options):
    return lambda X, t, new: cross_validate(X, t, **USUAL | options).model.predict(new)


def answer(which):
    return run(*solution("proyecto", which))[EXERCISE.name]


GUESSES = {
    "unscaled, size 10": guessed(size=10, scale=False),
    **{f"size 8, decay {decay}": guessed(size=8, decay=decay) for decay in (0, 0.01, 0.1, 0.3, 1)},
    "size 3, decay 0.1, skip": guessed(size=3, decay=0.1, skip=True),
    "size 4, decay 0.1, skip, best of 10": guessed(size=4, decay=0.1, skip=True, restarts=10),
    "size 4, decay 0.03, skip, mean of 10": averaged(10, size=4, decay=0.03, skip=True),
}
HALF_DONE = {
    "validates sizes 2, 4 and 8, no decay": validated(size=[2, 4, 8], folds=4),
    "validates decays 0.001 to 0.1, 3 starts": validated(size=8, decay=GRID[:-1], folds=3, restarts=3),
    "validates decays 0.001 to 1, 1 start": validated(size=8, decay=GRID, folds=5),
}
DONE = {
    **{which: answer(which) for which in ("master", "first", "second")},
    "validates decays 0.01 to 1, 5 starts": validated(size=8, decay=GRID[1:], folds=4, restarts=5),
}


def score(method, seed):
    """Without the checker's guards, which change no number."""
    cases = list(EXERCISE.cases(np.random.default_rng(seed)))
    return EXERCISE.bands([np.ravel(method(*case.args)) for case in cases], cases)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    draws = int(sys.argv[1])
    for name, method in (GUESSES | HALF_DONE | DONE).items():
        if all(word in name for word in sys.argv[2:]):
            start = time.process_time()
            scores = [score(method, seed) for seed in range(draws)]
            means = [float(each.explanation.split(": ")[1].split()[0]) for each in scores]
            print(
                f"{name}: error {np.mean(means):.3f} ± {np.std(means):.3f};",
                f"draws by share {dict(Counter(each.share for each in scores))};",
                f"{(time.process_time() - start) / draws:.1f} s each",
                flush=True,
            )
