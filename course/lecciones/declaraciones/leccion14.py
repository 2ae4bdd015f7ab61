"""Radial units, and the winners of a map."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats, Integers
from nnetcourse.exercises import Exercise, Mistake, numbers

PUBLIC = True

_LESSON = "14_rbf_y_som"


def campanas(x: Floats, centros: Floats, sigma: float) -> Floats:
    return np.exp(-0.5 * (np.linalg.norm(centros - x, axis=1) / sigma) ** 2)


def ganadoras(X: Floats, prototipos: Floats) -> Integers:
    return _distances(X, prototipos).argmin(axis=1)


def _distances(X: Floats, prototypes: Floats) -> Floats:
    return np.linalg.norm(X[:, None] - prototypes, axis=2)


def _units(rng: np.random.Generator) -> Iterator[Any]:
    for units, inputs, sigma in (3, 2, 1.5), (2, 3, 2.5), (4, 2, 0.8), (5, 3, 3.0):
        yield numbers(rng, inputs), numbers(rng, units, inputs), sigma


def _maps(rng: np.random.Generator) -> Iterator[Any]:
    """With no ties, which rounding would settle."""
    for rows, units, inputs in (4, 3, 2), (5, 4, 2), (6, 4, 3), (12, 5, 3):
        while True:
            case = numbers(rng, rows, inputs), numbers(rng, units, inputs)
            if np.diff(np.sort(_distances(*case))).min() > 1e-6:
                yield case
                break


EXERCISES = [
    Exercise(
        expected=campanas,
        title="Una capa de base radial",
        lesson=_LESSON,
        example=(np.array([1.0, 2.0]), np.array([[1.0, 2.0], [1.0, 0.0], [4.0, 6.0]]), 2.0),
        cases=_units,
        mistakes=[
            Mistake(
                "falta el 2",
                "Tus campanas son demasiado estrechas: el denominador es 2σ².",
                variant=lambda x, centros, sigma: campanas(x, centros, sigma) ** 2,
            ),
            Mistake(
                "denominador sin paréntesis",
                "`/ 2 * sigma**2` divide entre 2 y después multiplica por σ². Pon el denominador entre "
                "paréntesis.",
                variant=lambda x, centros, sigma: campanas(x, centros, 1 / sigma),
            ),
        ],
        hints=[
            "`centros - x` resta el patrón a todas las filas, por difusión.",
            "Eleva al cuadrado y suma cada fila, con `axis=1`: son las distancias al cuadrado.",
        ],
    ),
    Exercise(
        expected=ganadoras,
        title="Las neuronas ganadoras",
        lesson=_LESSON,
        example=(np.array([[4.0, 2.0], [1.0, 0.0]]), np.array([[0.0, 0.0], [3.0, 3.0], [9.0, 9.0]])),
        cases=_maps,
        mistakes=[
            Mistake(
                "gana la más lejana",
                "Eliges el prototipo más lejano. Gana el que está a menor distancia.",
                variant=lambda X, prototipos: _distances(X, prototipos).argmax(axis=1),
            ),
            Mistake(
                "devuelve la distancia",
                "Eso es la menor distancia, y se pide en qué posición está: usa `argmin` en vez de `min`.",
                variant=(
                    lambda X, prototipos: _distances(X, prototipos).min(axis=1),
                    lambda X, prototipos: _distances(X, prototipos).min(axis=1) ** 2,
                ),
            ),
        ],
        hints=[
            "Para un solo patrón, calcula su distancia a todos los prototipos, como en `campanas`.",
            "`argmin` da la posición del menor. Guarda una por patrón en una lista.",
        ],
    ),
]
