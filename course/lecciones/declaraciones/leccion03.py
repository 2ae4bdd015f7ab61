"""What hidden units do, and when they do nothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Booleans, Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers
from nnetcourse.network import logistic

PUBLIC = True

_LESSON = "03_perceptron_multicapa"


def franja(x: Floats, a: float, b: float) -> Floats:
    return _band(x, a, b, 10)


def inactivas(activaciones: Floats) -> Booleans:
    return np.ptp(activaciones, axis=0) < 0.01


def _band(x: Floats, a: float, b: float, slope: float) -> Floats:
    return logistic(slope * np.subtract.outer(x, [a, b])) @ [1, -1]


def _bands(rng: np.random.Generator) -> Iterator[Any]:
    for size in (2, 3, 4, 5):
        a = float(numbers(rng, low=0.2, high=0.5))
        yield numbers(rng, size, low=0, high=1), a, round(a + 0.4, 2)


def _activations(rng: np.random.Generator) -> Iterator[Any]:
    for rows, units in (2, 3), (4, 3), (3, 4), (5, 4):
        table = rng.permuted(np.linspace([0.1] * units, numbers(rng, units, low=0.5, high=0.9), rows), axis=0)
        table[:, :2] = rng.uniform(0, 0.005, (rows, 2)) + np.array([0, 0.995])
        yield (rng.permutation(table, axis=1).round(3),)
    yield edge("una neurona constante en 0.5, y otra que pasa de 0 a 1", np.array([[0.5, 0.0], [0.5, 1.0]]))


EXERCISES = [
    Exercise(
        expected=franja,
        title="Una franja con dos neuronas",
        lesson=_LESSON,
        example=(np.array([0.0, 1.0, 2.0]), 1.0, 3.0),
        cases=_bands,
        mistakes=[
            Mistake(
                "franja hacia abajo",
                "Tu red vale −1 dentro de la franja: el escalón que sube es el de `a`, y el que se resta, "
                "el de `b`.",
                variant=lambda x, a, b: -franja(x, a, b),
            ),
            Mistake(
                "escalones mal centrados",
                "Cada neurona cambia donde su suma vale 0. Con peso 10, para que eso ocurra en `a` el "
                "sesgo tiene que ser −10 veces `a`.",
                variant=(lambda x, a, b: franja(x, a / 10, b / 10), lambda x, a, b: franja(x, -a, -b)),
            ),
            Mistake(
                "falta el peso 10",
                "Tus bordes son demasiado suaves: el peso de la entrada es 10 en las dos neuronas.",
                variant=lambda x, a, b: _band(x, a, b, 1),
            ),
        ],
        hints=[
            "Una neurona debe encenderse al pasar de `a`, y la otra, al pasar de `b`.",
            "La suma de la primera es 10 · (x − a). La salida es «la primera, menos la segunda».",
        ],
    ),
    Exercise(
        expected=inactivas,
        title="Neuronas que no distinguen nada",
        lesson=_LESSON,
        example=(np.array([[0.2, 1.0], [0.9, 0.999], [0.5, 1.0]]),),
        cases=_activations,
        mistakes=[
            Mistake(
                "una respuesta por patrón",
                "Das un valor por fila, y cada neurona es una columna. El eje que debe desaparecer es el 0.",
                variant=lambda activaciones: inactivas(activaciones.T),
            ),
            Mistake(
                "solo las apagadas",
                "Solo encuentras las que valen siempre 0. Una que vale siempre 1 tampoco distingue nada: "
                "mira la diferencia entre el máximo y el mínimo.",
                variant=lambda activaciones: activaciones.max(axis=0) < 0.01,
            ),
        ],
        hints=[
            "Necesitas el máximo y el mínimo de cada columna.",
            "Réstalos, y compara el resultado con 0.01: esa máscara es la respuesta.",
        ],
    ),
]
