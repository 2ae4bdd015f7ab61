"""The activations and softmax."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from common import (
    ARRAY_ONLY,
    LOGISTIC_MISTAKES,
    READY_MADE,
    SCALAR_ONLY,
    weighted_sums,
)
from numpy.typing import ArrayLike

from nnetcourse import network
from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

_LESSON = "01_perceptron_simple"


def logistica(z: ArrayLike) -> Floats:
    return network.logistic(z)


def derivada_logistica(y: Floats) -> Floats:
    return network.logistic_slope(y)


def umbral(z: ArrayLike) -> Floats:
    return network.threshold(z)


def softmax(Z: ArrayLike) -> Floats:
    return network.softmax(Z)


def _activations(rng: np.random.Generator) -> Iterator[Any]:
    yield (float(numbers(rng, low=0.05, high=0.45)),)
    yield from ((numbers(rng, *shape, low=0.02, high=0.98),) for shape in [(2,), (3,), (5,), (2, 3)])
    yield edge("neuronas saturadas", np.array([0.0, 1.0]))


def _both_signs(rng: np.random.Generator) -> Iterator[Any]:
    yield (float(numbers(rng, low=0.1)),)
    for shape in (3,), (4,), (6,), (2, 3), (3, 4):
        z = numbers(rng, *shape, low=0.01, high=3) * rng.choice([-1, 1], shape)
        z.flat[rng.choice(z.size, 2, replace=False)] = (
            -numbers(rng, low=0.01),
            numbers(rng, low=0.1, high=0.4),
        )
        yield (z,)
    yield edge("valores muy cercanos a 0", np.array([-1e-9, 0.0, 1e-9]))


def _rows(rng: np.random.Generator) -> Iterator[Any]:
    yield from ((numbers(rng, *shape, low=-3, high=3),) for shape in [(3, 2), (2, 4), (4, 3), (5, 2)])
    yield edge("un solo patrón", numbers(rng, 1, 3))
    yield edge("valores muy grandes", numbers(rng, 2, 3) + 1000)
    yield edge("una fila mucho mayor que la otra", numbers(rng, 2, 3) + np.array([[1000], [0]]))
    yield edge("valores muy distintos en una fila", numbers(rng, 1, 3) + np.array([0, 1000, -1000]))


def _lost_rows(Z: Floats, shift: float) -> Floats:
    """Softmax, with NaN in the rows whose exponentials are out of range after subtracting ``shift``."""
    return np.where(np.abs(Z.max(axis=1, keepdims=True) - shift) > 750, np.nan, softmax(Z))


EXERCISES = [
    Exercise(
        expected=logistica,
        title="La función logística",
        lesson=_LESSON,
        example=(np.array([-1.0, 0.0, 2.0]),),
        cases=weighted_sums,
        mistakes=LOGISTIC_MISTAKES,
        hints=(
            "`np.exp` calcula la exponencial de un número, o de todos los de un array: no necesitas bucles.",
            "Divide el numerador y el denominador entre exp(z). La fórmula que queda tiene una sola "
            "exponencial, y aunque esta valga infinito el cociente sale bien.",
        ),
        forbidden=READY_MADE,
        atol=1e-6,
    ),
    Exercise(
        expected=derivada_logistica,
        title="La derivada de la logística",
        lesson="07_retropropagacion",
        example=(np.array([0.5, 0.9]),),
        cases=_activations,
        mistakes=(
            Mistake(
                "logística aplicada dos veces",
                "Tratas el argumento como si fuera z y le aplicas la logística. Lo que recibes ya es la "
                "activación, y = ℓ(z).",
                variant=lambda y: derivada_logistica(logistica(y)),
            ),
            Mistake(
                "derivada negativa",
                "Tu resultado tiene el signo cambiado. La logística siempre crece, así que su derivada nunca "
                "es negativa.",
                variant=lambda y: -derivada_logistica(y),
            ),
            Mistake(
                "derivada de la tangente hiperbólica",
                "1 − y² es la derivada de la tangente hiperbólica, otra activación. La de la logística se "
                "anula tanto en y = 0 como en y = 1.",
                variant=lambda y: 1 - y**2,
            ),
        ),
        hints=(
            "Deriva ℓ(z) con la regla del cociente, y separa el resultado en un producto de dos fracciones.",
            "Una de las dos fracciones es la propia y. Mira cuánto suman las dos.",
        ),
        forbidden=READY_MADE,
    ),
    Exercise(
        expected=umbral,
        title="La función umbral",
        lesson=_LESSON,
        example=(np.array([-1.5, 0.0, 2.0]),),
        cases=_both_signs,
        mistakes=(
            Mistake(
                "valor en z = 0",
                "Solo falla justo en z = 0. El intervalo [0, ∞) es cerrado: ahí el umbral ya vale 1.",
                variant=(lambda z: 1 - umbral(-z), lambda z: np.heaviside(z, 0.5)),
            ),
            Mistake(
                "−1 en vez de 0",
                "Con z negativo devuelves −1, como la función signo. El umbral solo vale 0 o 1.",
                variant=(np.sign, lambda z: 2 * umbral(z) - 1),
            ),
            Mistake(
                "salto en 0.5",
                "Pones el salto en 0.5, que es donde se corta una probabilidad. El umbral se aplica a la "
                "suma ponderada z, y salta en 0.",
                variant=(lambda z: umbral(z - 0.5), lambda z: 1 - umbral(0.5 - z)),
            ),
            SCALAR_ONLY,
            ARRAY_ONLY,
        ),
        hints=(
            "Comparar un array con un número da un array de `True` y `False` de la misma forma.",
            "`np.where(condición, a, b)` elige, elemento a elemento, entre `a` y `b`.",
        ),
    ),
    Exercise(
        expected=softmax,
        title="Softmax",
        lesson="02_clasificacion",
        example=(np.array([[1.0, 2.0, 3.0], [5.0, 5.0, 5.0]]),),
        cases=_rows,
        mistakes=(
            Mistake(
                "softmax sin restar el máximo",
                "La fórmula es correcta, pero exp(1000) es infinito para el ordenador, e infinito entre "
                "infinito es `nan`. Resta antes a cada fila su máximo: el resultado no cambia.",
                variant=lambda Z: _lost_rows(Z, 0),
                raises=r"^OverflowError",
            ),
            Mistake(
                "máximo de toda la matriz",
                "Restas el máximo de toda la matriz. En una fila mucho menor que él, todas las exponenciales "
                "valen 0, y sale 0/0. Cada fila necesita su propio máximo.",
                variant=lambda Z: _lost_rows(Z, Z.max()),
            ),
            Mistake(
                "resta otro valor que el máximo",
                "Lo que restas no es el máximo de cada fila. Si sus valores son muy distintos, los mayores "
                "siguen desbordando la exponencial. Al restar el máximo no queda ningún exponente positivo.",
                variant=[
                    lambda Z, shift=shift: np.where(Z - shift(Z, axis=1)[:, None] > 709, np.nan, softmax(Z))
                    for shift in (np.min, np.mean)
                ],
            ),
            Mistake(
                "recorta los valores",
                "Recortar evita el desbordamiento, pero iguala valores que eran distintos y cambia las "
                "probabilidades. Restar a cada fila su máximo no las cambia.",
                variant=lambda Z: softmax(Z.clip(-500, 500)),
            ),
            Mistake(
                "normaliza por columnas",
                "Lo que suma 1 son tus columnas. Cada patrón es una fila, y son sus probabilidades las que "
                "deben sumar 1: revisa `axis`.",
                variant=(lambda Z: softmax(Z.T).T, lambda Z: softmax(Z.T - Z.max(axis=1)).T),
            ),
            Mistake(
                "normaliza toda la matriz",
                "Divides entre la suma de toda la matriz, y cada fila debe sumar 1 por separado: indica el "
                "eje al sumar.",
                variant=(
                    lambda Z: softmax(Z.ravel()).reshape(Z.shape),
                    lambda Z: softmax((Z - Z.max(axis=1)[:, None]).ravel()).reshape(Z.shape),
                ),
            ),
            Mistake(
                "máximo de cada columna",
                "Restas el máximo de cada columna, y eso cambia el resultado. Softmax solo queda igual si se "
                "resta lo mismo a todos los valores de una fila.",
                variant=lambda Z: softmax(Z - Z.max(axis=0)),
            ),
            Mistake(
                "falta keepdims",
                "Al sumar o buscar el máximo por filas queda un vector, que NumPy intenta alinear con las "
                "columnas. Consérvalo como columna, de forma (P, 1), con `keepdims=True`.",
                raises=r"broadcast together with shapes \((\d+),\d+\) \(\1,\)",
            ),
        ),
        hints=(
            "Son tres pasos: restar a cada fila su máximo, tomar exponenciales y dividir cada fila entre su "
            "suma.",
            "`axis=1` opera dentro de cada fila. Con `keepdims=True` el resultado es una columna, que se "
            "puede restar a la matriz o dividirla.",
        ),
        forbidden=READY_MADE,
    ),
]
