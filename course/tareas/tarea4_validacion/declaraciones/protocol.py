"""One fold of a cross-validation, as a set of decisions. Each mistake changes one of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnetcourse.arrays import Booleans, Floats, Integers
from nnetcourse.exercises import numbers
from nnetcourse.models.scaling import Scaler
from nnetcourse.network import LINEAR_SQUARES

Predict = Callable[[Floats], Floats]
Learn = Callable[[Floats, Floats], Predict]
UNSCALED = Scaler(np.zeros(1), np.ones(1))


class RowSets(NamedTuple):
    """The choices of rows that a fold offers."""

    test: Booleans
    train: Booleans
    everything: Booleans


def mean_squared(y: Floats, t: Floats) -> Any:
    return LINEAR_SQUARES.error(y.reshape(t.shape), t) / t.size


@dataclass(frozen=True)
class Protocol:
    """RowSets are named as in ``RowSets``. Each scaler is measured on the rows named; "" scales nothing."""

    fitted_on: str = "train"
    judged_on: str = "test"
    x_fit: str = "train"
    x_judge: str = "train"
    t_fit: str = "train"
    t_judge: str = "train"
    #: Whether the error is taken in the scaled units.
    scaled_error: bool = False
    measure: Callable[[Floats], Scaler] = Scaler.of
    loss: Callable[[Floats, Floats], Any] = mean_squared

    def __call__(self, learn: Learn, X: Floats, T: Floats, parts: Integers) -> Floats:
        return np.array([self.fold(learn, X, T, test) for test in held_out(parts)])

    def fold(self, learn: Learn, X: Floats, T: Floats, test: Booleans) -> Any:
        rows = RowSets(test, ~test, test | ~test)._asdict()
        x, t = (
            {name: self.measure(data[rows[name]]) if name else UNSCALED for name in names}
            for data, names in ((X, {self.x_fit, self.x_judge}), (T, {self.t_fit, self.t_judge}))
        )
        fitted, judged = rows[self.fitted_on], rows[self.judged_on]
        model = learn(x[self.x_fit].transform(X[fitted]), t[self.t_fit].transform(T[fitted]))
        y, units = model(x[self.x_judge].transform(X[judged])), t[self.t_judge]
        if self.scaled_error:
            return self.loss(y, units.transform(T[judged]))
        return self.loss(units.restore(y), T[judged])


SCALED = Protocol()
PLAIN = Protocol(x_fit="", x_judge="", t_fit="", t_judge="")


def held_out(parts: Integers) -> Booleans:
    """Each fold's test rows (folds, P)."""
    return np.unique(parts)[:, None] == parts


def dealt_data(
    rng: np.random.Generator, rows: int, inputs: int, folds: int
) -> tuple[Floats, Floats, Integers]:
    """Data far from mean 0 and deviation 1, so that scaling shows, and each row's part."""
    X = numbers(rng, rows, inputs, low=2, high=12)
    T = np.round(3 * X[:, :1] + numbers(rng, rows, 1, low=0, high=15), 1)
    return X, T, rng.permutation(np.arange(rows) % folds + 1)


def datasets(rng: np.random.Generator) -> Iterator[tuple[Floats, Floats, Integers]]:
    return (dealt_data(rng, *sizes) for sizes in ((7, 1, 2), (7, 1, 3), (8, 2, 3), (9, 2, 2)))
