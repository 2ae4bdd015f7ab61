"""Reading a classifier's outputs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers

PUBLIC = True

_LESSON = "02_clasificacion"


def acierto(probabilidades: Floats, clases: Any) -> float:
    return float(np.mean(probabilidades.argmax(axis=1) == clases))


def entrada_para(w: Floats, p: float) -> float:
    return (np.log(p / (1 - p)) - w[0]) / w[1]


def _outputs(rng: np.random.Generator) -> Iterator[Any]:
    for rows in rng.choice([5, 7, 8, 9, 11], 4, replace=False):
        first = numbers(rng, rows, low=0.05, high=0.2)
        table = rng.permuted(np.column_stack([first, first + 0.1, 0.9 - 2 * first]).round(2), axis=1)
        wrong = rng.permutation(rows) < rng.integers(1, (rows + 1) // 2)
        yield table, (table.argmax(axis=1) + wrong) % 3


def _neurons(rng: np.random.Generator) -> Iterator[Any]:
    for low in (0.1, 0.25, 0.6, 0.8):
        yield numbers(rng, 2, low=1.2, high=3) * [-1, 1], float(numbers(rng, low=low, high=low + 0.15))


EXERCISES = [
    Exercise(
        expected=acierto,
        title="La proporción de aciertos",
        lesson=_LESSON,
        example=(np.array([[0.7, 0.2, 0.1], [0.1, 0.5, 0.4]]), np.array([0, 2])),
        cases=_outputs,
        mistakes=[
            Mistake(
                "cuenta en vez de proporción",
                "Das el número de aciertos, y se pide qué parte de los patrones son.",
                variant=lambda P, clases: acierto(P, clases) * len(P),
            ),
            Mistake(
                "proporción de fallos",
                "Cuentas los patrones en los que la clase predicha no es la verdadera.",
                variant=lambda P, clases: 1 - acierto(P, clases),
            ),
            Mistake(
                "la probabilidad en vez de la clase",
                "`max` da la mayor probabilidad. La clase es la columna en la que está, y esa la da "
                "`argmax`.",
                variant=lambda P, clases: np.mean(P.max(axis=1) == clases),
            ),
        ],
        hints=[
            "La clase predicha de cada fila es la posición de su máximo: `argmax`, con su `axis`.",
            "Compárala con `clases`. La media de una máscara es la proporción de `True`.",
        ],
    ),
    Exercise(
        expected=entrada_para,
        title="El logit, al revés",
        lesson=_LESSON,
        example=(np.array([-6.0, 0.3]), 0.9),
        cases=_neurons,
        mistakes=[
            Mistake(
                "la probabilidad en vez del logit",
                "Igualas la suma de la neurona a p, pero p sale después de la logística. La suma es su "
                "logit.",
                variant=lambda w, p: (p - w[0]) / w[1],
            ),
            Mistake(
                "logit invertido",
                "Tu resultado es el que corresponde a 1 − p: revisa el cociente del logit.",
                variant=lambda w, p: entrada_para(w, 1 - p),
            ),
        ],
        hints=[
            "Calcula primero cuánto debe valer la suma z: es el logit de p.",
            "Después despeja x en z = sesgo + peso · x.",
        ],
    ),
]
