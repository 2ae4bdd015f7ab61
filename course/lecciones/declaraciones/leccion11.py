"""The symptom of overfitting, and a fair baseline."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "11_laboratorio"


def mejor_momento(errores: Floats) -> tuple[int, float]:
    return int(errores.argmin()) + 1, errores[-1] - errores.min()


def error_de_la_media(t_entrenamiento: Floats, t_prueba: Floats) -> float:
    return float(t_prueba.var() + (t_prueba.mean() - t_entrenamiento.mean()) ** 2)


def _curves(rng: np.random.Generator) -> Iterator[Any]:
    for size in (4, 5, 6, 8):
        distance = np.abs(np.arange(size) - rng.integers(1, size - 1))
        yield ((0.2 * distance + numbers(rng, size, low=0.2, high=0.35)).round(2),)
    yield edge("el error baja hasta el final", np.array([0.7, 0.5, 0.4]))


def _responses(rng: np.random.Generator) -> Iterator[Any]:
    for size in (3, 4, 5, 6):
        yield numbers(rng, size, low=1, high=5), numbers(rng, size - 1, low=5, high=9)


EXERCISES = [
    Exercise(
        expected=mejor_momento,
        title="Cuándo había que parar",
        lesson=_LESSON,
        example=(np.array([0.7, 0.4, 0.3, 0.5]),),
        cases=_curves,
        mistakes=[
            Mistake(
                "iteraciones contadas desde 0",
                "Das la posición en el array, que empieza en 0, y la primera iteración es la 1.",
                variant=lambda errores: (errores.argmin(), mejor_momento(errores)[1]),
            ),
            Mistake(
                "resta al revés",
                "Lo que se ha perdido es el último error menos el mejor, y nunca es negativo.",
                variant=lambda errores: (errores.argmin() + 1, -mejor_momento(errores)[1]),
            ),
        ],
        hints=[
            "`argmin` da la posición del menor error, y `min`, su valor.",
            "El último error es `errores[-1]`. Devuelve las dos cosas, separadas por una coma.",
        ],
    ),
    Exercise(
        expected=error_de_la_media,
        title="Una referencia sin trampa",
        lesson=_LESSON,
        example=(np.array([1.0, 2.0, 3.0]), np.array([3.0, 5.0])),
        cases=_responses,
        mistakes=[
            Mistake(
                "la media de la prueba",
                "Predices con la media de la prueba, que ningún modelo puede conocer: es una fuga.",
                variant=lambda entrenamiento, prueba: prueba.var(),
            ),
            Mistake(
                "la media de todos los datos",
                "Tu media incluye las filas de prueba: es una fuga. Solo se aprende del entrenamiento.",
                variant=lambda entrenamiento, prueba: error_de_la_media(
                    np.append(entrenamiento, prueba), prueba
                ),
            ),
        ],
        hints=[
            "El modelo es un solo número, y se aprende del entrenamiento.",
            "Réstaselo a las respuestas de prueba, eleva al cuadrado y promedia.",
        ],
    ),
]
