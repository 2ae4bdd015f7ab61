"""The functions that this assignment's cases minimise, and the library's descent under its conventions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Given, numbers
from nnetcourse.optimize import Armijo, Gradient, StepRule, minimize

Error = Callable[[Floats], Any]
Slope = Callable[[Floats], Floats]


def bowl(a: Floats, ripple: float) -> Error:
    """Σ aᵢ wᵢ² + ripple · cos(Σ wᵢ). A large ripple makes it concave near the origin."""
    return lambda w: float(a @ w**2 + ripple * np.cos(w.sum()))


def bowl_gradient(a: Floats, ripple: float) -> Slope:
    return lambda w: 2 * a * w - ripple * np.sin(w.sum())


def given_bowl(a: Floats, ripple: float = 0.0) -> tuple[Given, Given]:
    """The arguments ``E`` and ``gradiente``."""
    terms = [f"{coefficient:g} * w[{i}]**2" for i, coefficient in enumerate(a)]
    formula = " + ".join(terms + [f"{ripple:g} * np.cos(w.sum())"] * bool(ripple))
    return Given(bowl, a, ripple, label=f"lambda w: {formula}"), Given(
        bowl_gradient, a, ripple, label="el gradiente de E"
    )


def random_bowl(rng: np.random.Generator, size: int) -> tuple[Floats, float, Floats]:
    """The coefficients and ripple of a long convex bowl, and a point away from its bottom."""
    a = np.round(np.geomspace(0.4, 6, size) * rng.uniform(0.8, 1.2, size), 2)
    w = numbers(rng, size, low=0.5) * rng.choice([-1, 1], size)
    return a, float(numbers(rng, low=0.1, high=0.3)), w


def descend(
    E: Error,
    gradient: Slope,
    w: Floats,
    steps: int,
    tol: float,
    direction: type[Gradient] = Gradient,
    step: StepRule | None = None,
) -> Floats:
    """Where the library's loop ends. It finds no step where the gradient is 0, so one within ``tol`` is."""

    def flattened(w: Floats) -> Floats:
        g = gradient(w)
        return g * (np.linalg.norm(g) > tol)

    return minimize(E, flattened, w, direction=direction, step=step or Armijo(), steps=steps, reltol=None).w
