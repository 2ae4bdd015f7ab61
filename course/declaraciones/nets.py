"""The networks of the cases. ``W`` and ``V`` have one row for each unit, with its bias first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import numbers
from nnetcourse.network import (
    ENTROPY,
    LINEAR_SQUARES,
    LOGISTIC_SQUARES,
    Network,
    Units,
    error,
    error_gradient,
    forward,
    with_bias,
)

CRITERIA = {"lineal": LINEAR_SQUARES, "logistica": LOGISTIC_SQUARES, "entropia": ENTROPY}
#: Patterns, inputs, hidden units, outputs, skip and criterion.
_SHAPES = (
    (3, 1, 2, 1, False, "lineal"),
    (2, 3, 2, 1, True, "logistica"),
    (4, 2, 1, 3, False, "entropia"),
    (3, 1, 3, 2, True, "lineal"),
    (5, 2, 4, 3, False, "logistica"),
    (4, 2, 5, 2, True, "entropia"),
    (2, 1, 1, 1, False, "logistica"),  # small enough to redo by hand
    (2, 1, 1, 1, True, "entropia"),
)


def network(X: Floats, T: Floats, hidden: int, skip: bool, criterion: str = "lineal") -> Network:
    return Network(X.shape[1], hidden, T.shape[1], CRITERIA[criterion], bool(skip))


def error_y_gradiente(
    w: Floats, X: Floats, T: Floats, ocultas: int, skip: bool, decay: float
) -> tuple[float, Floats]:
    net = network(X, T, ocultas, skip)
    return float(error(net, w, X, T, decay)), error_gradient(net, w, X, T, decay)


def matrices(net: Network, w: Floats) -> tuple[Floats, Floats]:
    hidden, *output = net.layers(w)
    return hidden, np.hstack(output)


class NetProblem(NamedTuple):
    """A network with its weights and data."""

    w: Floats
    X: Floats
    T: Floats
    hidden: int
    skip: bool = False
    criterion: str = "lineal"

    @property
    def net(self) -> Network:
        return network(*self[1:])

    @property
    def layers(self) -> tuple[Floats, Floats]:
        return matrices(self.net, self.w)

    @property
    def active(self) -> Units:
        """Rounded like the rest of a case, and short of 0 and 1."""
        hidden, output = forward(self.net, self.w, with_bias(self.X))
        return Units(hidden.round(2).clip(0.01, 0.99), output.round(2))


def problems(rng: np.random.Generator) -> Iterator[NetProblem]:
    for patterns, inputs, hidden, outputs, skip, criterion in _SHAPES:
        count = Network(inputs, hidden, outputs, skip=skip).n_weights
        w = numbers(rng, count, low=0.2, high=1.0) * rng.choice([-1, 1], count)
        shape = patterns, outputs
        T = numbers(rng, *shape) if criterion == "lineal" else rng.integers(2, size=shape).astype(float)
        yield NetProblem(w, numbers(rng, patterns, inputs), T, hidden, skip, criterion)


#: The 1-2-1 network of every worked example.
EXAMPLE = NetProblem(
    np.array([0, 1, 1, -1, 0.5, 2, -1]), np.array([[0.0], [2.0]]), np.array([[1.0], [1.0]]), 2
)
#: Its hidden activations, as the statements print them.
EXAMPLE_H = np.array([[0.5, 0.7311], [0.8808, 0.2689]])
