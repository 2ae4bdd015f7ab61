"""Another way to rescale, and what ``value`` holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers

PUBLIC = True

_LESSON = "05_sobreajuste"


def entre_0_y_1(X: Floats) -> Floats:
    return (X - X.min(axis=0)) / np.ptp(X, axis=0)


def sin_penalizar(value: float, wts: Floats, decay: float) -> float:
    return float(value - decay * wts @ wts)


def _tables(rng: np.random.Generator) -> Iterator[Any]:
    for rows, columns in (3, 2), (4, 2), (4, 3), (5, 3):
        steps = numbers(rng, rows, columns, low=0.5, high=9)
        yield (rng.permuted(steps.cumsum(axis=0), axis=0).round(2),)


def _fits(rng: np.random.Generator) -> Iterator[Any]:
    for size, decay in (2, 0.1), (3, 0.01), (4, 0.5), (7, 0.1):
        yield float(numbers(rng, low=9, high=20)), numbers(rng, size), decay


EXERCISES = [
    Exercise(
        expected=entre_0_y_1,
        title="Llevar cada variable a [0, 1]",
        lesson=_LESSON,
        example=(np.array([[1.0, 30.0], [2.0, 10.0], [5.0, 20.0]]),),
        cases=_tables,
        mistakes=[
            Mistake(
                "una escala para toda la tabla",
                "Usas el mínimo y el máximo de toda la matriz, y cada variable necesita los suyos: falta "
                "`axis`.",
                variant=lambda X: (X - X.min()) / np.ptp(X),
            ),
            Mistake(
                "divide entre el máximo",
                "Tus columnas no llegan a 1. Tras restar el mínimo, el mayor valor es el máximo menos el "
                "mínimo.",
                variant=lambda X: (X - X.min(axis=0)) / X.max(axis=0),
            ),
        ],
        hints=[
            "Con `axis=0` tienes el mínimo y el máximo de cada columna.",
            "Resta el mínimo y divide entre el recorrido. La difusión lo aplica a todas las filas.",
        ],
    ),
    Exercise(
        expected=sin_penalizar,
        title="Quitar la penalización",
        lesson=_LESSON,
        example=(7.0, np.array([1.0, -2.0, 3.0]), 0.1),
        cases=_fits,
        mistakes=[
            Mistake(
                "suma la penalización",
                "`value` ya incluye la penalización, y tú se la añades otra vez.",
                variant=lambda value, wts, decay: sin_penalizar(value, wts, -decay),
            ),
            Mistake(
                "el cuadrado de la suma",
                "Sumas los pesos y luego elevas al cuadrado. Primero van los cuadrados, y después la suma.",
                variant=lambda value, wts, decay: value - decay * wts.sum() ** 2,
            ),
            Mistake(
                "falta el primer sesgo",
                "Dejas fuera el primer peso. En `nnet` pagan todos, también los sesgos.",
                variant=lambda value, wts, decay: sin_penalizar(value, wts[1:], decay),
            ),
        ],
        hints=[
            "`value` es E más la penalización: despeja E.",
            "La penalización es `decay` por la suma de los cuadrados de todos los pesos.",
        ],
    ),
]
