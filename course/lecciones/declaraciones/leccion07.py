"""The chain rule on another model, and a step with decay."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers

PUBLIC = True

_LESSON = "07_retropropagacion"


def derivadas_de_recta(a: float, b: float, x: Floats, t: Floats) -> Floats:
    return 2 * np.vander(x, 2, increasing=True).T @ (a + b * x - t)


def paso_con_decaimiento(w: Floats, g: Floats, eta: float, decay: float) -> Floats:
    return (1 - 2 * eta * decay) * w - eta * g


def _lines(rng: np.random.Generator) -> Iterator[Any]:
    return ((*numbers(rng, 2).tolist(), *numbers(rng, 2, size)) for size in (3, 4, 5, 6))


def _steps(rng: np.random.Generator) -> Iterator[Any]:
    return ((*numbers(rng, 2, size), *numbers(rng, 2, low=0.1, high=0.4).tolist()) for size in (2, 3, 4, 5))


EXERCISES = [
    Exercise(
        expected=derivadas_de_recta,
        title="La cadena, en una recta",
        lesson=_LESSON,
        example=(0.0, 1.0, np.array([1.0, 2.0]), np.array([2.0, 5.0])),
        cases=_lines,
        mistakes=[
            Mistake(
                "falta el 2",
                "Tus derivadas son la mitad. El delta y − t es el de la entropía; al derivar un cuadrado "
                "baja un 2.",
                variant=lambda *data: derivadas_de_recta(*data) / 2,
            ),
            Mistake(
                "signo cambiado",
                "Al derivar (t − y)² respecto a y sale también un signo menos: el delta lleva y − t.",
                variant=(
                    lambda *data: -derivadas_de_recta(*data),
                    lambda *data: -derivadas_de_recta(*data) / 2,
                ),
            ),
            Mistake(
                "media en vez de suma",
                "Promedias los patrones, y este error los suma.",
                variant=lambda a, b, x, t: derivadas_de_recta(a, b, x, t) / len(x),
            ),
        ],
        hints=[
            "Calcula las predicciones, y con ellas el delta de cada patrón: mira la tabla de los criterios.",
            "Cada derivada es la suma de delta por entrada. La entrada de `a` es 1; la de `b`, `x`.",
        ],
    ),
    Exercise(
        expected=paso_con_decaimiento,
        title="Un paso con decaimiento",
        lesson=_LESSON,
        example=(np.array([1.0, -2.0]), np.array([0.0, 4.0]), 0.1, 0.5),
        cases=_steps,
        mistakes=[
            Mistake(
                "falta el 2",
                "Los pesos encogen la mitad de lo debido: la derivada de λw² es 2λw.",
                variant=lambda w, g, eta, decay: paso_con_decaimiento(w, g, eta, decay / 2),
            ),
            Mistake(
                "decaimiento sin la tasa",
                "La derivada de la penalización es parte del gradiente, y también va multiplicada por la "
                "tasa.",
                variant=lambda w, g, eta, decay: paso_con_decaimiento(w, g, eta, decay / eta),
            ),
            Mistake(
                "los pesos crecen",
                "Tu penalización agranda los pesos en vez de encogerlos: revisa los signos y los paréntesis.",
                variant=lambda w, g, eta, decay: paso_con_decaimiento(w, g, eta, -decay),
            ),
        ],
        hints=[
            "`g` no incluye la penalización: súmale su derivada.",
            "Después resta a `w` ese gradiente completo, multiplicado por la tasa.",
        ],
    ),
]
