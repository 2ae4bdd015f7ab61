"""Reading a training with a critical eye."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from common import zeros_and_ones

from nnetcourse.arrays import Booleans, Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "08_xor"


def empeoran(antes: Floats, despues: Floats, t: Floats) -> Booleans:
    return np.square(t - despues) > np.square(t - antes)


def fin_de_la_meseta(errores: Floats, nivel: float) -> int:
    return next((epoch for epoch, error in enumerate(errores, 1) if error < nivel), 0)


def _epochs(rng: np.random.Generator) -> Iterator[Any]:
    for size in (4, 5, 6, 7):
        before, t = numbers(rng, size, low=0.3, high=0.7), zeros_and_ones(rng, size)
        yield before, (before + rng.permutation(np.resize([0.1, -0.1], size))).round(2), t


def _curves(rng: np.random.Generator) -> Iterator[Any]:
    for size in (5, 6, 8, 9):
        errors = (0.2 - numbers(rng, size, low=0.01, high=0.02).cumsum()).round(3)
        yield errors, round(float(errors[rng.integers(1, size - 1)]) + 0.005, 3)
    yield edge("el error no baja nunca de ese nivel", np.array([0.13, 0.128, 0.127]), 0.12)


EXERCISES = [
    Exercise(
        expected=empeoran,
        title="Qué patrones empeoran",
        lesson=_LESSON,
        example=(np.array([0.57, 0.57]), np.array([0.55, 0.55]), np.array([0.0, 1.0])),
        cases=_epochs,
        mistakes=[
            Mistake(
                "diferencias con signo",
                "Comparas las diferencias con su signo, y así solo ves si la salida sube o baja. Lo que "
                "cuenta es la distancia al objetivo.",
                variant=(
                    lambda antes, despues, t: despues > antes,
                    lambda antes, despues, t: despues < antes,
                ),
            ),
            Mistake(
                "los que mejoran",
                "Marcas los patrones cuya salida se acerca al objetivo.",
                variant=lambda antes, despues, t: empeoran(despues, antes, t),
            ),
        ],
        hints=[
            "Calcula el error de cada patrón dos veces: con las salidas de antes y con las de después.",
            "Compara los dos vectores: esa máscara es la respuesta.",
        ],
    ),
    Exercise(
        expected=fin_de_la_meseta,
        title="Cuándo termina la meseta",
        lesson=_LESSON,
        example=(np.array([0.128, 0.125, 0.11, 0.05]), 0.12),
        cases=_curves,
        mistakes=[
            Mistake(
                "épocas contadas desde 0",
                "Das la posición en el array, que empieza en 0, y la primera época es la 1.",
                variant=lambda errores, nivel: np.argmax(errores < nivel),
            ),
            Mistake(
                "nunca se confunde con la primera",
                "Si el error no baja nunca de ese nivel, respondes 1. `argmax` da 0 también cuando todo "
                "es `False`: pregunta antes si hay algún `True`.",
                variant=lambda errores, nivel: np.argmax(errores < nivel) + 1,
            ),
        ],
        hints=[
            "Recorre los errores con `enumerate`, y sal con `return` en cuanto uno baje del nivel.",
            "Si el bucle termina, es que ninguno ha bajado: pon otro `return` después.",
        ],
    ),
]
