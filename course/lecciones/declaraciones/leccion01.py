"""A neuron's boundary, and the targets of softmax."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "01_perceptron_simple"


def recta_frontera(w: Floats, x1: Floats) -> Floats:
    return -(w[0] + w[1] * x1) / w[2]


def indicadoras(clases: Any, K: int) -> Floats:
    return np.eye(K)[clases]


def _neurons(rng: np.random.Generator) -> Iterator[Any]:
    for size in (2, 3, 4, 5):
        yield numbers(rng, 3, low=0.3) * rng.choice([-1, 1], 3), numbers(rng, size)


def _classes(rng: np.random.Generator) -> Iterator[Any]:
    for count, extra in (2, 1), (3, 1), (3, 2), (4, 2):
        yield rng.permutation(np.arange(count + extra) % count), count
    yield edge("una clase que no aparece", np.array([1, 0]), 3)


EXERCISES = [
    Exercise(
        expected=recta_frontera,
        title="La frontera de una neurona",
        lesson=_LESSON,
        example=(np.array([-3.0, 1.0, 2.0]), np.array([0.0, 1.0])),
        cases=_neurons,
        mistakes=[
            Mistake(
                "signo al despejar",
                "Al pasar al otro lado de la igualdad cambian de signo los dos términos: el sesgo y w₁x₁.",
                variant=(
                    lambda w, x1: -recta_frontera(w, x1),
                    lambda w, x1: recta_frontera(w * [-1, 1, 1], x1),
                    lambda w, x1: recta_frontera(w * [1, -1, 1], x1),
                ),
            ),
            Mistake(
                "falta el sesgo",
                "Tu recta pasa siempre por el origen. Lo que la desplaza es el sesgo, `w[0]`.",
                variant=lambda w, x1: recta_frontera(w * [0, 1, 1], x1),
            ),
        ],
        hints=[
            "En la frontera, la suma de la neurona vale 0. Despeja x₂ con papel y lápiz.",
            "Pasa α y w₁x₁ al otro lado, y divide todo entre w₂. No hace falta ningún bucle.",
        ],
    ),
    Exercise(
        expected=indicadoras,
        title="Los objetivos de softmax",
        lesson=_LESSON,
        example=(np.array([2, 0]), 3),
        cases=_classes,
        mistakes=[
            Mistake(
                "clases contadas desde 1",
                "Cada 1 queda una columna antes de la suya. Las clases ya van de 0 a K − 1, como las "
                "columnas en Python.",
                variant=lambda clases, K: indicadoras(clases - 1, K),
            ),
            Mistake(
                "columnas enteras",
                "Todas tus filas son iguales: `[:, clases]` elige esas columnas en todas las filas, y cada "
                "patrón debe marcar solo la suya.",
                variant=lambda clases, K: np.tile(indicadoras(clases, K).max(axis=0), (len(clases), 1)),
            ),
        ],
        hints=[
            "Empieza por una matriz de ceros, con una fila por patrón y K columnas.",
            "Recorre los patrones: en la fila p, pon un 1 en la columna que diga `clases[p]`.",
        ],
    ),
]
