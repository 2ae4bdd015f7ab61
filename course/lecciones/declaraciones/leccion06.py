"""Holding a row out, and comparing on shared folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers

PUBLIC = True

_LESSON = "06_validacion_cruzada"


def dejando_uno_fuera(t: Floats) -> float:
    """Without a row, the mean moves away from it: each residual grows by n / (n − 1)."""
    return float(t.var() * (len(t) / (len(t) - 1)) ** 2)


def veces_que_gana(unos: Floats, otros: Floats) -> int:
    return int(np.less(unos.mean(axis=1), otros.mean(axis=1)).sum())


def _responses(rng: np.random.Generator) -> Iterator[Any]:
    return ((numbers(rng, size, low=1, high=9),) for size in (3, 4, 5, 6))


def _errors(rng: np.random.Generator) -> Iterator[Any]:
    for repeats, folds in (3, 2), (5, 3), (7, 4), (9, 2), (11, 3), (13, 3):
        ours, theirs = numbers(rng, 2, repeats, folds, low=5, high=15)
        theirs[np.isclose(ours.sum(axis=1), theirs.sum(axis=1))] += 1
        yield ours, theirs


EXERCISES = [
    Exercise(
        expected=dejando_uno_fuera,
        title="La validación más sencilla",
        lesson=_LESSON,
        example=(np.array([1.0, 2.0, 6.0]),),
        cases=_responses,
        mistakes=[
            Mistake(
                "la fila apartada entra en la media",
                "Ese es el error de entrenamiento: cada valor ha intervenido en la media que lo predice. "
                "En cada turno hay que calcularla sin él.",
                variant=lambda t: t.var(),
            ),
            Mistake(
                "suma en vez de media",
                "Sumas los errores de los turnos, y hay que promediarlos.",
                variant=lambda t: dejando_uno_fuera(t) * len(t),
            ),
        ],
        hints=[
            "Haz un turno por valor: calcula la media de los demás, y guarda el cuadrado del fallo.",
            "En el turno `p`, la máscara `np.arange(len(t)) != p` elige a los demás.",
        ],
    ),
    Exercise(
        expected=veces_que_gana,
        title="Comparar reparto a reparto",
        lesson=_LESSON,
        example=(np.array([[8.0, 9.0], [7.0, 12.0]]), np.array([[10.0, 11.0], [8.0, 9.0]])),
        cases=_errors,
        mistakes=[
            Mistake(
                "cuenta partes",
                "Comparas parte a parte. El error de una repetición es la media de su fila.",
                variant=lambda unos, otros: np.sum(unos < otros),
            ),
            Mistake(
                "promedia las repeticiones",
                "Promedias cada columna, y una repetición es una fila: debe desaparecer el eje 1.",
                variant=lambda unos, otros: veces_que_gana(unos.T, otros.T),
            ),
            Mistake(
                "gana el error mayor",
                "Cuentas las derrotas: gana quien tiene menos error.",
                variant=lambda unos, otros: veces_que_gana(otros, unos),
            ),
        ],
        hints=[
            "Reduce cada matriz a un error por repetición, con `mean` y su `axis`.",
            "Compara los dos vectores. La suma de una máscara cuenta los `True`.",
        ],
    ),
]
