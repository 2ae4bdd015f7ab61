"""Directions of descent, and the error along one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Booleans, Floats
from nnetcourse.exercises import Exercise, Function, Given, Mistake, edge, numbers

PUBLIC = True

_LESSON = "10_armijo"


def de_descenso(g: Floats, direcciones: Floats) -> Booleans:
    return np.inner(direcciones, g) < 0


def perfil(E: Function, w: Floats, d: Floats, alfas: Floats) -> Floats:
    return np.apply_along_axis(E, 1, w + np.outer(alfas, d))


def valley(curvature: float) -> Function:
    return lambda w: (w[0] ** 2 + curvature * w[1] ** 2) / 2


def _valley(curvature: float) -> Given:
    return Given(valley, curvature, label=f"E(w) = (w₁² + {curvature:g}·w₂²)/2")


def _directions(rng: np.random.Generator) -> Iterator[Any]:
    for rows, size in (3, 2), (5, 3), (6, 2), (7, 4):
        g, directions = numbers(rng, size, low=0.3), numbers(rng, rows, size)
        yield g, directions[np.abs(directions @ g) > 1e-6]
    yield edge("una dirección perpendicular", np.array([1.0, 2.0]), np.array([[2.0, -1.0], [-1.0, 0.0]]))


def _lines(rng: np.random.Generator) -> Iterator[Any]:
    for count in (2, 3, 4, 5):
        yield _valley(float(rng.integers(2, 10))), *numbers(rng, 2, 2, low=0.3), 0.5 ** np.arange(count)


EXERCISES = [
    Exercise(
        expected=de_descenso,
        title="Qué direcciones bajan",
        lesson=_LESSON,
        example=(np.array([2.0, 1.0]), np.array([[-1.0, 1.0], [1.0, 0.0], [1.0, -2.0]])),
        cases=_directions,
        mistakes=[
            Mistake(
                "las que suben",
                "Una pendiente positiva significa que el error sube en esa dirección.",
                variant=(lambda g, D: de_descenso(-g, D), lambda g, D: ~de_descenso(g, D)),
            ),
            Mistake(
                "pendiente nula",
                "Aceptas una dirección con pendiente 0, en la que no hay descenso asegurado. Debe ser "
                "negativa.",
                variant=lambda g, D: ~de_descenso(-g, D),
            ),
            Mistake(
                "producto sin sumar",
                "`*` multiplica elemento a elemento. La pendiente es el producto escalar: un número por "
                "dirección.",
                variant=lambda g, D: D * g < 0,
            ),
        ],
        hints=[
            "La pendiente de una dirección es su producto escalar con el gradiente.",
            "Una matriz por un vector, con `@`, da el producto escalar de cada fila.",
        ],
    ),
    Exercise(
        expected=perfil,
        title="El error a lo largo de una recta",
        lesson=_LESSON,
        example=(_valley(10), np.array([2.0, 0.0]), np.array([-2.0, 0.0]), np.array([0.5, 1.0, 3.0])),
        cases=_lines,
        mistakes=[
            Mistake(
                "cada prueba sale de la anterior",
                "Vas acumulando los pasos. Todas las pruebas salen del mismo `w`: no lo cambies dentro "
                "del bucle.",
                variant=lambda E, w, d, alfas: perfil(E, w, d, alfas.cumsum()),
            ),
            Mistake(
                "sentido contrario",
                "Restas la dirección. `d` ya apunta hacia donde hay que ir, y se suma.",
                variant=lambda E, w, d, alfas: perfil(E, w, -d, alfas),
            ),
        ],
        hints=[
            "`E` recibe un solo vector de pesos, así que hay que llamarla una vez por cada α.",
            "Recorre `alfas`, y guarda en una lista el error en el punto al que lleva cada paso.",
        ],
    ),
]
