"""Cases, mistakes and rules that more than one assignment has."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Function, Mistake, edge, numbers
from nnetcourse.network import logistic

#: Where the exercise is to write an activation or a criterion, these have it ready made.
READY_MADE = ("scipy.special", "scipy.stats", logistic)

SCALAR_ONLY = Mistake(
    "solo sirve para un número",
    "Tu función admite un número, pero no un array: `math.exp` y el `if` de Python trabajan con un solo "
    "valor. Las funciones y las comparaciones de NumPy actúan sobre todos los elementos a la vez.",
    raises=r"converted to Python scalars|truth value of an array",
)
ARRAY_ONLY = Mistake(
    "solo sirve para arrays",
    "Tu función trata `z` como un array, pero también puede ser un solo número. `np.asarray` convierte un "
    "número en un array, y las operaciones de NumPy valen para los dos sin necesidad de bucles.",
    raises=r"'(float|bool)' object (is not|has no|does not)|of type 'float' has no len|iteration over a 0-d",
)

LOGISTIC_MISTAKES = (
    Mistake(
        "signo del exponente",
        "Tu curva baja en vez de subir: calculas ℓ(−z). Revisa el signo del exponente; con z muy grande el "
        "resultado debe acercarse a 1.",
        variant=lambda z: logistic(np.negative(z)),
    ),
    Mistake(
        "paréntesis del denominador",
        "Solo divides por el 1, y la exponencial se suma después: Python divide antes de sumar. Todo el "
        "denominador va entre paréntesis.",
        variant=(lambda z: 1 / logistic(z), lambda z: 2 * np.exp(z)),
    ),
    Mistake(
        "desbordamiento de la exponencial",
        "La fórmula es correcta, pero con |z| muy grande la exponencial vale infinito, e infinito entre "
        "infinito es `nan`. Escríbela de modo que la exponencial aparezca una sola vez.",
        when=lambda got, z: np.abs(z).max() > 700 and np.isnan(got).any(),
        raises=r"^OverflowError",
    ),
    SCALAR_ONLY,
    ARRAY_ONLY,
)


def weighted_sums(rng: np.random.Generator) -> Iterator[Any]:
    """Cases for an activation."""
    yield from ((z,) for z in numbers(rng, 2, low=-4, high=4).tolist())
    yield from ((numbers(rng, *shape, low=-4, high=4),) for shape in [(3,), (5,), (2, 3)])
    yield edge("un array de enteros", np.array([-2, 0, 3]))
    yield edge("valores muy grandes", np.array([-800.0, 0.0, 800.0]))


def zeros_and_ones(rng: np.random.Generator, count: int) -> Floats:
    """Targets with both values."""
    return rng.permutation(np.arange(count) % 2).astype(float)


def mean_without_axis(variant: Function) -> Mistake:
    return Mistake(
        "media sin eje",
        "Todos los pesos cambian lo mismo. Sin `axis`, `np.mean` reduce todos los gradientes a un solo "
        "número, y hace falta una media para cada peso.",
        variant=variant,
    )


def finite_start(when: Function) -> Mistake:
    return Mistake(
        "el mejor valor empieza en un número finito",
        "Ningún error mejora el valor con el que empiezas a comparar. Un error puede ser tan grande como se "
        "quiera, según las unidades de los datos: solo el infinito los supera a todos.",
        when=when,
    )
