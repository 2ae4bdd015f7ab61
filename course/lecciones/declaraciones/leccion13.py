"""A step from two ReLUs, and Adam's running mean."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "13_redes_de_hoy"


def rampa(x: Floats, a: float, b: float) -> Floats:
    return np.interp(x, [a, b], [0, 1])


def media_con_olvido(g: Floats, beta: float) -> float:
    return float(np.average(g[::-1], weights=beta ** np.arange(len(g))))


def _ramps(rng: np.random.Generator) -> Iterator[Any]:
    for width in 0.5, 2, 2.5, 4:
        a = float(rng.integers(-3, 3))
        shares = np.array([-1, 0.1, 0.5, 1.2]) + numbers(rng, 4, low=0, high=0.4)
        yield np.round(a + width * shares, 2), a, a + width


def _derivatives(rng: np.random.Generator) -> Iterator[Any]:
    for count, beta in (2, 0.9), (3, 0.8), (4, 0.6), (6, 0.9):
        yield numbers(rng, count, low=0.5, high=5), beta
    yield edge("un solo paso", numbers(rng, 1, low=0.5), 0.9)


def _uncorrected(g: Floats, beta: float) -> float:
    return media_con_olvido(g, beta) * (1 - beta ** len(g))


EXERCISES = [
    Exercise(
        expected=rampa,
        title="Un escalón con dos ReLU",
        lesson=_LESSON,
        example=(np.array([0.0, 2.0, 5.0]), 1.0, 3.0),
        cases=_ramps,
        mistakes=[
            Mistake(
                "sube hasta b − a",
                "La forma es la buena, pero tu rampa sube con pendiente 1 y termina a la altura b − a.",
                variant=lambda x, a, b: rampa(x, a, b) * (b - a),
            ),
            Mistake(
                "falta el segundo codo",
                "Tu rampa sigue subiendo después de b. Hace falta otra ReLU que anule ahí la pendiente.",
                variant=lambda x, a, b: np.maximum(x - a, 0) / (b - a),
            ),
        ],
        hints=[
            "`relu(x - a)` tiene el codo en a. Dibuja lo que queda si le restas otra con el codo en b.",
            "Esa diferencia se queda plana a la altura b − a. Falta llevarla a 1.",
        ],
    ),
    Exercise(
        expected=media_con_olvido,
        title="La media de Adam",
        lesson=_LESSON,
        example=(np.array([4.0, 10.0]), 0.5),
        cases=_derivatives,
        mistakes=[
            Mistake(
                "sin corregir",
                "Esa es m, que se queda corta porque empezó en 0. Falta corregirla.",
                variant=_uncorrected,
            ),
            Mistake(
                "corrección sin exponente",
                "Dividir entre 1 − β solo vale en el primer paso. Tras n pasos, β va elevado a n.",
                variant=lambda g, beta: _uncorrected(g, beta) / (1 - beta),
            ),
        ],
        hints=[
            "Empieza con m = 0, y actualízala en un bucle con cada valor de `g`.",
            "La corrección se hace una sola vez, al salir del bucle. El número de pasos es `len(g)`.",
        ],
    ),
]
