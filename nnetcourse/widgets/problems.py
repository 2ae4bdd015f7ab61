"""Functions of two weights to descend on: ours, and the student's."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnetcourse import datasets
from nnetcourse.arrays import Floats
from nnetcourse.models import validation
from nnetcourse.models.scaling import scale
from nnetcourse.network import ENTROPY, Network, check_gradient, error, error_gradient, numerical_gradient
from nnetcourse.plots.optimization import Contours
from nnetcourse.plots.style import Limits
from nnetcourse.widgets.guard import Guard, Undefined

OWN = "tu función"


@dataclass(frozen=True, eq=False)
class Problem:
    """A function with its gradient, where to start and to look, and a learning rate that works."""

    f: Callable[[Floats], Any]
    gradient: Callable[[Floats], Any]
    start: tuple[float, ...]
    limits: tuple[Limits, Limits]
    rate: float
    minima: ArrayLike | None = None
    trusted: bool = True  #: whether the gradient is known to be the function's
    formula: str = ""  #: as the student reads it

    @cached_property
    def contours(self) -> Contours:
        """The level lines, computed once."""
        return Contours.of(self.f, self.limits)

    def doubt(self, w: Floats) -> str:
        """A warning if the student's gradient at ``w`` is not their function's."""
        if self.trusted:
            return ""
        given, expected = self.gradient(w), numerical_gradient(self.f, w)
        if np.allclose(given, expected, atol=1e-6) or check_gradient(self.f, given, w) < 1e-4:
            return ""
        return (
            f"Tu gradiente no parece el de tu función: en el inicio da {given.round(4).tolist()}, "
            f"y las diferencias finitas dan {expected.round(4).tolist()}."
        )


def _neuron() -> Problem:
    """The entropy of a logistic neuron that tells a car's gearbox from its fuel economy."""
    cars = datasets.mtcars()
    data = {"x": scale(cars[["mpg"]].to_numpy()), "t": cars[["am"]].to_numpy(float)}
    net = Network(1, 0, 1, ENTROPY, skip=True)
    f, gradient = partial(error, net, **data), partial(error_gradient, net, **data)
    formula = "E(w) = entropía cruzada de ℓ(w₁ + w₂·mpg) frente a am, con mpg tipificada"
    return Problem(f, gradient, (2, -1), ((-7, 5), (-2, 8)), 0.1, (-0.435, 1.85), formula=formula)


_OURS = {
    "valle": Problem(
        lambda w: (w[0] ** 2 + 10 * w[1] ** 2) / 2,
        lambda w: np.array([w[0], 10 * w[1]]),
        start=(-4, 1.5),
        limits=((-5, 5), (-3, 3)),
        rate=0.16,
        minima=(0, 0),
        formula="E(w) = (w₁² + 10·w₂²)/2",
    ),
    "Rosenbrock": Problem(
        lambda w: (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2,
        lambda w: np.array([2 * (w[0] - 1) - 400 * w[0] * (w[1] - w[0] ** 2), 200 * (w[1] - w[0] ** 2)]),
        start=(-1.2, 1),
        limits=((-2, 2), (-1, 3)),
        rate=0.001,
        minima=(1, 1),
        formula="E(w) = (1 − w₁)² + 100·(w₂ − w₁²)²",
    ),
    "dos mínimos": Problem(
        lambda w: (w[0] ** 2 - 1) ** 2 + 0.3 * w[0] + (w[1] - w[0] / 2) ** 2 + 1,
        lambda w: np.array([4 * w[0] * (w[0] ** 2 - 1) + 0.3 - (w[1] - w[0] / 2), 2 * w[1] - w[0]]),
        start=(1.6, -1.5),
        limits=((-2, 2), (-2, 2)),
        rate=0.05,
        minima=((-1.036, -0.518), (0.960, 0.480)),
        formula="E(w) = (w₁² − 1)² + 0.3·w₁ + (w₂ − w₁/2)² + 1",
    ),
    "neurona": _neuron(),
}


def _objective(guarded: Callable[[Floats], Floats]) -> Callable[[Floats], float]:
    """Once it has given a value, a function that is undefined elsewhere is NaN there: a step to refuse."""
    works = False

    def f(w: Floats) -> float:
        nonlocal works
        try:
            value = guarded(w).item()
        except Undefined:
            if not works:
                raise
            return math.nan
        works = True
        return value

    return f


def problems(
    guard: Guard, chosen: str | None, f: Any, gradient: Any, start: ArrayLike | None, limits: Any
) -> tuple[dict[str, Problem], str]:
    """Our problems, after the student's if there is an ``f``; and the name of the one to begin with."""
    found = dict(_OURS)
    point = None if start is None else validation.vector("start", start, 2, "los dos pesos")
    if f is not None:
        own = _objective(guard.wrap(f, "f", 1))
        slope = partial(numerical_gradient, own) if gradient is None else guard.wrap(gradient, "gradient", 2)
        reach = 3.0 if point is None else max(1.0, 1.5 * float(np.abs(point).max()))
        box = (-reach, reach), (-reach, reach)
        found = {OWN: Problem(own, slope, (2, 1.5), box, 0.05, trusted=gradient is None)} | found
    elif gradient is not None:
        raise ValueError("Has dado un gradiente sin su función: pasa también f.")
    name = chosen or next(iter(found))
    if name in found and limits is not None:
        found[name] = replace(found[name], limits=Contours.checked(limits))
        if point is None:
            point = np.array(limits) @ [0.2, 0.8]
    if name in found and point is not None:
        found[name] = replace(found[name], start=tuple(point.tolist()))
    return found, name
