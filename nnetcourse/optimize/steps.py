"""How far to go along a direction: a fixed rate, or Armijo's backtracking."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnetcourse.arrays import Floats, Integers
from nnetcourse.optimize.objective import Objective


class StepTrial(NamedTuple):
    """One step length, tried on the problems numbered ``rows``, and the values that it gave."""

    alpha: float
    rows: Integers
    value: Floats


class Search(NamedTuple):
    """Where B problems ended after a step. One that found no step has α = 0 and stays where it was."""

    alpha: Floats  #: (B,)
    w: Floats  #: (B, W)
    value: Floats  #: (B,)
    trials: list[StepTrial]


@dataclass(frozen=True)
class Fixed:
    """w ← w + η d, with the same learning rate η whatever happens to the error."""

    rate: float

    def __post_init__(self) -> None:
        if not 0 < self.rate < math.inf:
            raise ValueError(f"La tasa de aprendizaje debe ser un número positivo, y vale {self.rate}.")

    def search(self, objective: Objective, w: Floats, value: Floats, g: Floats, d: Floats) -> Search:
        """Take the step."""
        rows, w = np.arange(len(w)), w + self.rate * d
        value = objective.value(w, rows)
        return Search(np.full(len(w), self.rate), w, value, [StepTrial(self.rate, rows, value)])


@dataclass(frozen=True)
class Armijo:
    """The first α of α₀, ρ α₀, ρ² α₀, … with E(w + α d) ≤ E(w) + c α ∇Eᵀd. The defaults are ``nnet``'s."""

    alpha0: float = 1.0
    rho: float = 0.2
    c: float = 1e-4

    def __post_init__(self) -> None:
        if not (0 < self.alpha0 < math.inf and 0 < self.rho < 1 and 0 < self.c < 1):
            raise ValueError(f"Armijo necesita alpha0 > 0, 0 < rho < 1 y 0 < c < 1, y ha recibido {self}.")

    def search(self, objective: Objective, w: Floats, value: Floats, g: Floats, d: Floats) -> Search:
        """Backtrack. There is no step if ``d`` is not downhill, or once α is too small to move a weight."""
        found = Search(np.zeros(len(w)), w.copy(), value.copy(), [])
        rows, slope, alpha = np.arange(len(w)), np.vecdot(g, d), self.alpha0
        trying = (slope < 0) & np.isfinite(slope)
        while still := np.count_nonzero(trying):
            if still < len(rows):
                rows, w, value, d, slope = (each[trying] for each in (rows, w, value, d, slope))
                trying = trying[trying]
            trial = w + alpha * d
            moved = trial + 10.0 != w + 10.0
            if np.count_nonzero(moved) < moved.size and not (trying := moved.any(axis=1)).all():
                continue

            bound = value + self.c * alpha * slope
            tried = objective.value(trial, rows, bound)
            found.trials.append(StepTrial(alpha, rows, tried))
            accepted = tried <= bound
            if np.count_nonzero(accepted):
                accepted &= np.isfinite(tried)
                if np.count_nonzero(accepted) == len(found.w):
                    return Search(found.alpha + alpha, trial, tried, found.trials)
                done, trying = rows[accepted], ~accepted
                found.alpha[done], found.w[done], found.value[done] = alpha, trial[accepted], tried[accepted]
            alpha *= self.rho
        return found


StepRule = Fixed | Armijo
