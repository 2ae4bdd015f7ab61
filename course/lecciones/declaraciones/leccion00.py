"""Slices, copies and axes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "00_numpy"


def incrementos(x: Floats) -> Floats:
    return np.diff(x)


def recortar(x: Floats, tope: float) -> Floats:
    return np.minimum(x, tope)


def proporciones(X: Floats) -> Floats:
    return np.apply_along_axis(lambda row: row / row.sum(), 1, X)


def _vectors(rng: np.random.Generator) -> Iterator[Any]:
    return ((numbers(rng, size),) for size in (3, 4, 5, 6))


def _capped(rng: np.random.Generator) -> Iterator[Any]:
    return ((x, round(float(x.mean()), 2)) for (x,) in _vectors(rng))


def _tables(rng: np.random.Generator) -> Iterator[Any]:
    yield from ((numbers(rng, *shape, low=1, high=9),) for shape in [(2, 3), (3, 2), (4, 3), (2, 4)])
    yield edge("una matriz cuadrada", numbers(rng, 2, 2, low=1, high=9))


EXERCISES = [
    Exercise(
        expected=incrementos,
        title="Restar dos tramos",
        lesson=_LESSON,
        example=(np.array([10.0, 13.0, 11.0]),),
        cases=_vectors,
        mistakes=[
            Mistake(
                "un índice en vez de un tramo",
                "Un índice negativo no quita un elemento, sino que lo elige, contando desde el "
                "final. Para quitar el primero o el último hace falta un tramo, con dos puntos.",
                variant=(lambda x: x[-1] - x[0], lambda x: x[-1] - x[:-1]),
            ),
            Mistake(
                "resta al revés",
                "Los signos salen cambiados: a cada elemento se le resta el anterior, no el siguiente.",
                variant=lambda x: -incrementos(x),
            ),
        ],
        hints=[
            "Necesitas dos tramos de `x`, de la misma longitud: uno sin el primero y otro sin el último.",
            "Un tramo que empieza en 1 deja fuera el primero; uno que acaba en −1, el último.",
        ],
    ),
    Exercise(
        expected=recortar,
        title="Cambiar sin estropear",
        lesson=_LESSON,
        example=(np.array([1.0, 7.0, 4.0]), 5.0),
        cases=_capped,
        mistakes=[
            Mistake(
                "condición al revés",
                "Cambias los valores que están por debajo del tope, y dejas los que lo superan.",
                variant=np.maximum,
            ),
            Mistake(
                "quita en vez de cambiar",
                "Una máscara usada como índice elige elementos, y el resultado es más corto. Aquí deben "
                "seguir todos, cada uno en su sitio.",
                variant=(lambda x, tope: x[x <= tope], lambda x, tope: x[x < tope]),
            ),
        ],
        hints=[
            "Empieza por la máscara de los valores que superan el tope.",
            "Elige con `np.where`; o haz una copia, y asigna el tope donde diga la máscara.",
        ],
    ),
    Exercise(
        expected=proporciones,
        title="Dividir cada fila",
        lesson=_LESSON,
        example=(np.array([[1.0, 1.0, 2.0], [6.0, 3.0, 1.0]]),),
        cases=_tables,
        mistakes=[
            Mistake(
                "suma de las columnas",
                "Son tus columnas las que suman 1. `axis` es el eje que desaparece: para tener una suma "
                "por fila deben desaparecer las columnas.",
                variant=lambda X: proporciones(X.T).T,
            ),
            Mistake(
                "una sola suma",
                "Divides todo entre el mismo número: sin `axis`, la suma es la de toda la matriz.",
                variant=lambda X: X / X.sum(),
            ),
            Mistake(
                "las sumas no son una columna",
                "NumPy alinea las formas por la derecha, e intenta repartir tus sumas entre las columnas. "
                "Para que vaya una a cada fila deben formar una columna: mira `keepdims`.",
                raises="could not be broadcast",
            ),
        ],
        hints=[
            "Calcula las sumas, y mira su `shape`: debe haber una por fila.",
            "Una matriz de forma (2, 3) se puede dividir entre otra de forma (2, 1).",
        ],
    ),
]
