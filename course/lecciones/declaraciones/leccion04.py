"""Judging a regression, and finding its steps."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "04_regresion"


def r_cuadrado(residuos: Floats, t: Floats) -> float:
    return float(1 - np.square(residuos).mean() / t.var())


def centros(wts: Floats, ocultas: int) -> Floats:
    biases, slopes = wts[: 2 * ocultas].reshape(-1, 2).T
    return -biases / slopes


def _fits(rng: np.random.Generator) -> Iterator[Any]:
    for size in (3, 4, 5, 6):
        yield (
            numbers(rng, size, low=-1, high=1),
            (2 * rng.permutation(size) + numbers(rng, size, low=1)).round(2),
        )


def _networks(rng: np.random.Generator) -> Iterator[Any]:
    for hidden in (2, 3, 3, 4):
        yield numbers(rng, 3 * hidden + 1, low=0.3, high=4) * rng.choice([-1, 1], 3 * hidden + 1), hidden
    yield edge("una sola neurona", numbers(rng, 4, low=0.3), 1)


EXERCISES = [
    Exercise(
        expected=r_cuadrado,
        title="Mejor que la media",
        lesson=_LESSON,
        example=(np.array([1.0, 0.0, -1.0]), np.array([2.0, 4.0, 6.0])),
        cases=_fits,
        mistakes=[
            Mistake(
                "la parte sin explicar",
                "Das la parte del error de la media que el modelo deja, y R² es la que quita.",
                variant=lambda residuos, t: 1 - r_cuadrado(residuos, t),
            ),
            Mistake(
                "objetivos sin centrar",
                "Comparas con un modelo que predice siempre 0. El de referencia predice la media de `t`.",
                variant=lambda residuos, t: 1 - (residuos @ residuos) / (t @ t),
            ),
        ],
        hints=[
            "Son dos sumas de cuadrados: la de los residuos, y la de `t` menos su media.",
            "Divide la primera entre la segunda, y réstale a 1 el cociente.",
        ],
    ),
    Exercise(
        expected=centros,
        title="Dónde está cada escalón",
        lesson=_LESSON,
        example=(np.array([4.0, 8.0, -6.0, 2.0, 1.0, 5.0, 7.0]), 2),
        cases=_networks,
        mistakes=[
            Mistake(
                "falta el signo",
                "El centro es donde la suma vale 0. Al despejar x, el sesgo cambia de signo.",
                variant=lambda wts, ocultas: -centros(wts, ocultas),
            ),
            Mistake(
                "sesgo y peso cambiados",
                "En cada neurona el sesgo va primero, y es el que se divide entre el peso.",
                variant=lambda wts, ocultas: 1 / centros(wts, ocultas),
            ),
            Mistake(
                "todos los sesgos juntos",
                "`wts` no trae primero todos los sesgos: va neurona por neurona, el sesgo y luego el peso.",
                variant=lambda wts, ocultas: -wts[:ocultas] / wts[ocultas : 2 * ocultas],
            ),
        ],
        hints=[
            "Los primeros `2 * ocultas` pesos son de la capa oculta: sesgo, peso, sesgo, peso…",
            "Dóblalos con `reshape` en una fila por neurona, y opera con sus dos columnas.",
        ],
    ),
]
