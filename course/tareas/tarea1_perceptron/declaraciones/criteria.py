"""The three error criteria."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from common import READY_MADE, zeros_and_ones
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers
from nnetcourse.network import ENTROPY, LINEAR_SQUARES, SOFTMAX, Criterion

_LESSON = "02_clasificacion"
#: Wide enough for a tiny number added inside a logarithm.
_RTOL, _ATOL = 1e-4, 1e-5


def _total(criterion: Criterion, y: ArrayLike, t: ArrayLike) -> float:
    return float(criterion.terms(np.ravel(y), np.ravel(t)).sum())


def suma_cuadrados(y: Floats, t: Floats) -> float:
    return _total(LINEAR_SQUARES, y, t)


def entropia(y: Floats, t: Floats) -> float:
    return _total(ENTROPY, y, t)


def error_softmax(p: Floats, t: Floats) -> float:
    return _total(SOFTMAX, p, t)


def _predictions(rng: np.random.Generator) -> Iterator[Any]:
    for shape in (3,), (4,), (6,), (3, 2), (2, 4):
        yield numbers(rng, *shape), numbers(rng, *shape)
    yield edge("y es una columna, y t un vector", numbers(rng, 3, 1), numbers(rng, 3))


def _dichotomous(rng: np.random.Generator) -> Iterator[Any]:
    for count in 3, 4, 5, 7:
        yield numbers(rng, count, low=0.05, high=0.95), zeros_and_ones(rng, count)
    y = np.array([1.0, 0.0, numbers(rng, low=0.2, high=0.8)])
    yield edge("aciertos con toda seguridad", y, np.array([1.0, 0.0, 1.0]))


def _classes(rng: np.random.Generator) -> Iterator[Any]:
    for rows, classes in (2, 3), (4, 3), (3, 4), (5, 3):
        hundredths = 2 + rng.multinomial(100 - 2 * classes, rng.dirichlet(np.ones(classes), rows))
        yield hundredths / 100, np.eye(classes)[rng.integers(classes, size=rows)]
    yield edge("probabilidades nulas", np.array([[1.0, 0, 0], [0, 0.25, 0.75]]), np.eye(3)[:2])


def _common(error: Callable[[Floats, Floats], float]) -> tuple[Mistake, ...]:
    """The mistakes that any criterion invites."""
    return (
        Mistake(
            "media en vez de suma",
            "Calculas la media. El criterio de `nnet` suma los errores de todos los patrones, sin dividir.",
            variant=(lambda y, t: error(y, t) / len(t), lambda y, t: error(y, t) / t.size),
        ),
        Mistake(
            "falta sumar",
            "Los términos están bien, pero los devuelves por separado. El error es un solo número: súmalos "
            "todos. Sobre una matriz, el `sum` de Python solo suma un eje; `np.sum` los suma todos.",
            when=lambda got, y, t: (
                got.size > 1
                and (y.shape != t.shape or not y.all() or np.isclose(got.sum(), error(y, t), rtol=_RTOL))
            ),
        ),
    )


def _logarithmic(error: Callable[[Floats, Floats], float]) -> tuple[Mistake, ...]:
    return (
        *_common(error),
        Mistake(
            "falta el signo menos",
            "Tu error es negativo. El logaritmo de una probabilidad nunca es positivo, y por eso la suma "
            "lleva un menos delante.",
            variant=lambda y, t: -error(y, t),
        ),
        Mistake(
            "logaritmo en otra base",
            "Usas el logaritmo decimal o el binario. El de la fórmula es el natural, que en NumPy es "
            "`np.log`.",
            variant=[lambda y, t, base=base: error(y, t) / np.log(base) for base in (10, 2)],
        ),
    )


_ZERO_TIMES_LOG = "ln 0 es −∞, y para el ordenador 0 · ∞ es `nan`, no 0."

EXERCISES = [
    Exercise(
        expected=suma_cuadrados,
        title="La suma de cuadrados",
        lesson="04_regresion",
        example=(np.array([1.0, 2.5, 0.0]), np.array([2.0, 2.0, -2.0])),
        cases=_predictions,
        mistakes=(
            *_common(suma_cuadrados),
            Mistake(
                "sobra el ½",
                "Obtienes la mitad. El error del XOR llevaba un ½, pero el de `nnet` no.",
                variant=lambda y, t: suma_cuadrados(y, t) / 2,
            ),
            Mistake(
                "sobra la raíz",
                "Devuelves la norma de la diferencia, y el criterio es su cuadrado.",
                variant=lambda y, t: np.sqrt(suma_cuadrados(y, t)),
            ),
            Mistake(
                "cuadrado de la suma",
                "Sumas las diferencias y después elevas al cuadrado, así que unas compensan a otras. El "
                "cuadrado va antes de la suma.",
                variant=lambda y, t: suma_cuadrados(y.sum(), t.sum()),
            ),
            Mistake(
                "columna menos vector",
                "Al restar una columna (P, 1) y un vector (P,), NumPy no avisa: crea una matriz P × P con "
                "todas las parejas. Da a los dos la misma forma antes de restar.",
                variant=lambda y, t: suma_cuadrados(*np.broadcast_arrays(y, t)),
            ),
        ),
        hints=(
            "`np.sum` suma todos los elementos de un array, tenga la forma que tenga.",
            "`np.ravel` convierte cualquier array en un vector. Así desaparece la diferencia entre (P, 1) y "
            "(P,).",
        ),
    ),
    Exercise(
        expected=entropia,
        title="La entropía",
        lesson=_LESSON,
        example=(np.array([0.8, 0.4, 0.1]), np.array([1.0, 1.0, 0.0])),
        cases=_dichotomous,
        mistakes=(
            *_logarithmic(entropia),
            Mistake(
                "solo los patrones con t = 1",
                "Falta el término de los patrones con t = 0, que también se pueden fallar.",
                variant=lambda y, t: entropia(y[t == 1], t[t == 1]),
            ),
            Mistake(
                "y en lugar de t",
                "Multiplicas los logaritmos por las predicciones, y deben ir multiplicados por los "
                "objetivos. Tu fórmula solo coincide con el criterio en un punto estacionario, como al "
                "final de un ajuste.",
                variant=lambda y, t: error_softmax(y, y) + error_softmax(1 - y, 1 - y),
            ),
            Mistake(
                "0 · ln 0 con predicciones de 0 o 1",
                "Cuando y vale exactamente 0 o 1, calculas también el logaritmo que va multiplicado por "
                f"cero. {_ZERO_TIMES_LOG} Toma en cada patrón solo el logaritmo que cuenta.",
                variant=lambda y, t: entropia(y, t) if (y * (1 - y)).all() else np.nan,
                raises=r"math domain error|expected a positive input",
            ),
            Mistake(
                "logaritmo de 0 o de un negativo",
                "Siempre obtienes `nan`. Pasa con el logaritmo de un número negativo, y con el de t o el de "
                f"1 − t, porque uno de los dos es 0: {_ZERO_TIMES_LOG} La fórmula del enunciado solo tiene "
                "logaritmos de probabilidades predichas.",
                variant=lambda y, t: np.nan,
            ),
        ),
        hints=(
            "En cada patrón solo cuenta uno de los dos términos: el de la probabilidad que la red da a la "
            "respuesta verdadera.",
            "Elige esa probabilidad con `np.where` antes de tomar el logaritmo, y nunca aparecerá 0 · ln 0.",
        ),
        forbidden=READY_MADE,
        rtol=_RTOL,
        atol=_ATOL,
    ),
    Exercise(
        expected=error_softmax,
        title="El criterio softmax",
        lesson=_LESSON,
        example=(np.array([[0.7, 0.2, 0.1], [0.1, 0.4, 0.5]]), np.eye(3)[:2]),
        cases=_classes,
        mistakes=(
            *_logarithmic(error_softmax),
            Mistake(
                "softmax aplicado dos veces",
                "Vuelves a aplicar softmax, y `p` ya contiene las probabilidades.",
                variant=lambda p, t: error_softmax(SOFTMAX.activation(p), t),
            ),
            Mistake(
                "p en lugar de t",
                "No usas los objetivos: multiplicas cada logaritmo por su propia probabilidad. Así una red "
                "segura de sí misma no tendría error, aunque fallase siempre.",
                variant=lambda p, t: error_softmax(p, p),
            ),
            Mistake(
                "entropía dicótoma en cada clase",
                "Añades el término de 1 − t, que es de la respuesta dicótoma. Con softmax solo cuenta la "
                "probabilidad de la clase verdadera.",
                variant=entropia,
            ),
            Mistake(
                "logaritmo de una probabilidad nula",
                f"Tomas también el logaritmo de las clases falsas, y alguna tiene probabilidad 0. "
                f"{_ZERO_TIMES_LOG} Selecciona antes las probabilidades que cuentan.",
                variant=lambda p, t: error_softmax(p, t) if p.all() else np.nan,
                raises=r"math domain error|expected a positive input",
            ),
        ),
        hints=(
            "De cada fila de `p` solo cuenta un elemento: el que tiene un 1 en `t`.",
            "Un array de `True` y `False` sirve de índice: `a[b > 0]` da los elementos de `a` donde `b` es "
            "positivo.",
        ),
        forbidden=READY_MADE,
        rtol=_RTOL,
        atol=_ATOL,
    ),
]
