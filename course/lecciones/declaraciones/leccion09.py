"""What curvature does to a fixed rate, and how a step measures it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Function, Given, Mistake, numbers

PUBLIC = True

_LESSON = "09_gradiente_y_bfgs"


def factor_por_paso(curvaturas: Floats, eta: float) -> float:
    return float(np.linalg.norm(1 - eta * curvaturas, np.inf))


def paso_de_secante(derivada: Function, w0: float, w1: float) -> float:
    return (w0 * derivada(w1) - w1 * derivada(w0)) / (derivada(w1) - derivada(w0))


def slope(a: float, b: float) -> Function:
    return lambda w: a * w**3 + b * w


def _slope(a: float, b: float) -> Given:
    return Given(slope, a, b, label=f"E′(w) = {f'{a:g}·w³ + ' * bool(a)}{b:g}·w")


def _valleys(rng: np.random.Generator) -> Iterator[Any]:
    for size, rate in (2, 0.05), (3, 0.25), (3, 0.1), (4, 0.3):
        yield rng.permutation([*numbers(rng, size - 1, low=0.5), numbers(rng, low=9, high=12)]), rate


def _secants(rng: np.random.Generator) -> Iterator[Any]:
    for start in (2.0, 3.0, -2.5, -3.0):
        yield _slope(*numbers(rng, 2, low=0.5).tolist()), start, float(numbers(rng, low=0.5, high=1.5))


EXERCISES = [
    Exercise(
        expected=factor_por_paso,
        title="Lo que rinde una tasa",
        lesson=_LESSON,
        example=(np.array([1.0, 10.0]), 0.19),
        cases=_valleys,
        mistakes=[
            Mistake(
                "falta el valor absoluto",
                "Un factor negativo es un rebote, y uno menor que −1 diverge. Lo que importa es su "
                "tamaño, sin el signo.",
                variant=lambda curvaturas, eta: np.max(1 - eta * curvaturas),
            ),
            Mistake(
                "solo la mayor curvatura",
                "Con una tasa pequeña, la dirección más lenta es la menos curvada. Hay que mirarlas todas.",
                variant=lambda curvaturas, eta: abs(1 - eta * curvaturas.max()),
            ),
        ],
        hints=[
            "Calcula a la vez el factor de todas las direcciones.",
            "Quítales el signo con `np.abs`, y quédate con el mayor.",
        ],
    ),
    Exercise(
        expected=paso_de_secante,
        title="BFGS con un solo peso",
        lesson=_LESSON,
        example=(_slope(0, 4), 3.0, 2.0),
        cases=_secants,
        mistakes=[
            Mistake(
                "la curvatura sin invertir",
                "y/s es la curvatura. El paso usa su inversa, s/y: cuanto más curvado, más corto.",
                variant=lambda f, w0, w1: w1 - f(w1) * (f(w1) - f(w0)) / (w1 - w0),
            ),
            Mistake(
                "cuesta arriba",
                "Tu paso va en el sentido de la derivada, y el error baja en el contrario. Comprueba "
                "también que s e y se restan en el mismo orden.",
                variant=lambda f, w0, w1: 2 * w1 - paso_de_secante(f, w0, w1),
            ),
        ],
        hints=[
            "`derivada` es una función: llámala en los dos puntos para obtener y.",
            "El paso sale de `w1`, y es la derivada en `w1` multiplicada por −s/y.",
        ],
    ),
]
