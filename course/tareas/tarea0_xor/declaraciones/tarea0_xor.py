"""The 2-2-1 network of the XOR example, by hand. Weights are ``w`` (w1 … w6) and ``b`` (b1 … b3)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from common import (
    LOGISTIC_MISTAKES,
    READY_MADE,
    mean_without_axis,
    weighted_sums,
    zeros_and_ones,
)
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers
from nnetcourse.models import xor
from nnetcourse.network import (
    Units,
    backward,
    deltas,
    error_gradient,
    forward,
    logistic,
    logistic_slope,
    with_bias,
)

PUBLIC = True

_LESSON = "08_xor"
_ORDER = [xor.NAMES.index(name) for name in sorted(xor.NAMES, key=lambda name: (name[0] == "b", name))]
_W, _B = xor.START[_ORDER[:6]], xor.START[_ORDER[6:]]


def _flat(w: ArrayLike, b: ArrayLike) -> Floats:
    """The library's weight vector."""
    flat = np.empty(xor.NET.n_weights)
    flat[_ORDER] = np.append(w, b)
    return flat


def sigmoide(z: ArrayLike) -> Floats:
    return logistic(z)


def hacia_delante(w: Floats, b: Floats, x: ArrayLike) -> tuple[float, ...]:
    active = forward(xor.NET, _flat(w, b), with_bias(np.array([x], dtype=float)))
    return (*active.hidden[0], active.output[0, 0])


def gradientes(w: Floats, b: Floats, x: ArrayLike, t: float) -> Floats:
    return error_gradient(xor.NET, _flat(w, b), np.array([x], dtype=float), np.array([[t]]))[_ORDER[:6]] / 2


def epoca(w: Floats, b: Floats, X: Floats, T: Floats, eta: float) -> Floats:
    return w - eta * error_gradient(xor.NET, _flat(w, b), X, T[:, None])[_ORDER[:6]] / (2 * len(X))


def _nets(rng: np.random.Generator) -> Iterator[tuple[Floats, ...]]:
    for _ in range(5):
        sizes = numbers(rng, 11, low=0.2, high=1.5) * rng.choice([-1, 1], 11)
        yield sizes[:6], sizes[6:9], sizes[9:]


def _patterns(rng: np.random.Generator) -> Iterator[Any]:
    return ((*net, float(number % 2)) for number, net in enumerate(_nets(rng)))


def _batches(rng: np.random.Generator) -> Iterator[Any]:
    for (w, b, _), size in zip(_nets(rng), (3, 4, 4, 5, 6), strict=True):
        yield w, b, numbers(rng, size, 2), zeros_and_ones(rng, size), float(numbers(rng, low=0.2, high=0.9))


def _logit(y: float) -> float:
    return np.log(y / (1 - y))


def _with_hidden_deltas(w: Floats, b: Floats, x: Floats, t: float, factor: Floats) -> Floats:
    """The gradient if the two hidden deltas were ``factor`` times the right ones."""
    flat, x1 = _flat(w, b), with_bias(x[None])
    active = forward(xor.NET, flat, x1)
    delta = deltas(xor.NET, flat, active, np.array([[t]]))
    return backward(xor.NET, x1, active, Units(delta.hidden * factor, delta.output))[_ORDER[:6]] / 2


def _slopes(w: Floats, b: Floats, x: Floats) -> Floats:
    """ℓ′ at the two hidden units and the output."""
    return logistic_slope(np.array(hacia_delante(w, b, x)))


def _twice_activated(w: Floats, b: Floats, x: Floats, t: float) -> Floats:
    ratio = logistic_slope(logistic(hacia_delante(w, b, x))) / _slopes(w, b, x)
    return ratio[2] * _with_hidden_deltas(w, b, x, t, ratio[:2])


def _online(w: Floats, b: Floats, X: Floats, T: Floats, eta: float) -> Floats:
    for pattern in range(len(X)):
        w = epoca(w, b, X[[pattern]], T[[pattern]], eta)
    return w


_SWAPPED = [0, 2, 1, 3, 4, 5]

EXERCISES = [
    Exercise(
        expected=sigmoide,
        title="La sigmoide",
        lesson=_LESSON,
        example=(2.0,),
        cases=weighted_sums,
        mistakes=LOGISTIC_MISTAKES,
        hints=(
            "`np.exp` calcula la exponencial de un número, o de todos los de un array.",
            "Basta una línea con `return`. Cuida el signo del exponente y los paréntesis del denominador.",
        ),
        forbidden=READY_MADE,
        atol=1e-6,
    ),
    Exercise(
        expected=hacia_delante,
        title="El paso hacia delante",
        lesson=_LESSON,
        example=(_W, _B, np.array([0.0, 1.0])),
        cases=_nets,
        mistakes=(
            Mistake(
                "faltan los sesgos",
                "Falta algún sesgo. En el ejemplo valen 0 y no se nota, pero cada neurona suma el suyo "
                "antes de aplicar la sigmoide.",
                variant=[
                    lambda w, b, x, kept=kept: hacia_delante(w, b * kept, x)
                    for kept in ([0, 0, 0], [1, 1, 0], [0, 0, 1])
                ],
            ),
            Mistake(
                "pesos cruzados",
                "Has intercambiado w2 y w3. Los dos primeros pesos salen de x1, uno hacia cada neurona "
                "oculta: a h1 llegan w1 y w3.",
                variant=lambda w, b, x: hacia_delante(w[_SWAPPED], b, x),
            ),
            Mistake(
                "salida sin activar",
                "Las neuronas ocultas están bien, pero la salida es la suma ponderada: también pasa por la "
                "sigmoide.",
                variant=lambda w, b, x: (*hacia_delante(w, b, x)[:2], _logit(hacia_delante(w, b, x)[2])),
            ),
            Mistake(
                "solo devuelve la salida",
                "La salida está bien, pero se piden los tres valores: h1 y h2 harán falta para el gradiente.",
                variant=lambda w, b, x: hacia_delante(w, b, x)[2],
            ),
        ),
        hints=(
            "`w1, w2, w3, w4, w5, w6 = w` pone nombre a los seis pesos; lo mismo vale para `b` y `x`.",
            "Calcula primero h1 y h2 con tu `sigmoide`. Después son las entradas de la neurona de salida.",
        ),
    ),
    Exercise(
        expected=gradientes,
        title="El gradiente de un patrón",
        lesson=_LESSON,
        example=(_W, _B, np.array([0.0, 1.0]), 1.0),
        cases=_patterns,
        mistakes=(
            Mistake(
                "t − o en vez de o − t",
                "Todas las derivadas tienen el signo cambiado. Al derivar ½(t − o)² respecto a o, la regla "
                "de la cadena añade un −1.",
                variant=lambda *case: -gradientes(*case),
            ),
            Mistake(
                "falta el ½",
                "Todas las derivadas salen dobles. El error de esta tarea lleva un ½, que se cancela con el "
                "2 del cuadrado.",
                variant=lambda *case: 2 * gradientes(*case),
            ),
            Mistake(
                "delta de salida sin la derivada",
                "Al delta de salida le falta la derivada de la sigmoide. Usar solo o − t vale para la "
                "entropía, pero aquí el error es cuadrático.",
                variant=lambda w, b, x, t: gradientes(w, b, x, t) / _slopes(w, b, x)[2],
            ),
            Mistake(
                "delta oculto sin el peso de salida",
                "Las derivadas de w5 y w6 están bien. El error llega a cada neurona oculta a través del peso "
                "que la une con la salida, y ese factor falta.",
                variant=lambda w, b, x, t: _with_hidden_deltas(w, b, x, t, 1 / w[4:]),
            ),
            Mistake(
                "delta oculto sin la derivada",
                "Las derivadas de w5 y w6 están bien. A los deltas ocultos les falta la derivada de su "
                "propia sigmoide.",
                variant=lambda w, b, x, t: _with_hidden_deltas(w, b, x, t, 1 / _slopes(w, b, x)[:2]),
            ),
            Mistake(
                "sigmoide aplicada dos veces",
                "Al calcular las derivadas vuelves a aplicar la sigmoide a h1, h2 y o, que ya son "
                "activaciones.",
                variant=_twice_activated,
            ),
            Mistake(
                "derivadas en otro orden",
                "Los valores son correctos, pero no van en el orden w1, w2, w3, w4, w5, w6.",
                when=lambda got, *case: np.allclose(np.sort(got), np.sort(gradientes(*case))),
            ),
        ),
        hints=(
            "Empieza llamando a tu `hacia_delante`: necesitas h1, h2 y o.",
            "Calcula tres deltas: el de la salida primero, y con él los dos ocultos.",
            "La derivada de un peso es el delta de la neurona a la que llega por el valor de la que sale.",
        ),
    ),
    Exercise(
        expected=epoca,
        title="Una época por lotes",
        lesson=_LESSON,
        example=(_W, _B, xor.X, xor.T[:, 0], xor.RATE),
        cases=_batches,
        mistakes=(
            Mistake(
                "sube en vez de bajar",
                "Los pesos se mueven en el sentido del gradiente, que es el que aumenta el error.",
                variant=lambda w, b, X, T, eta: epoca(w, b, X, T, -eta),
            ),
            Mistake(
                "suma en vez de media",
                "El paso es P veces demasiado largo: en esta tarea se usa la media de los gradientes.",
                variant=lambda w, b, X, T, eta: epoca(w, b, X, T, eta * len(X)),
            ),
            Mistake(
                "siempre cuatro patrones",
                "Das por hecho que hay 4 patrones, como en el XOR. `X` puede tener cualquier número de "
                "filas.",
                variant=lambda w, b, X, T, eta: epoca(w, b, X, T, eta * len(X) / 4),
            ),
            Mistake(
                "actualiza tras cada patrón",
                "Cambias los pesos dentro del bucle, y eso es el descenso en línea. Por lotes, todos los "
                "gradientes se calculan con los mismos pesos y se da un solo paso al final.",
                variant=(_online, lambda w, b, X, T, eta: _online(w, b, X, T, eta / len(X))),
            ),
            Mistake(
                "solo cuenta el último patrón",
                "Solo interviene el gradiente del último patrón: o cada uno sustituye al anterior en vez de "
                "sumarse a él, o la suma queda fuera del bucle.",
                variant=(
                    lambda w, b, X, T, eta: epoca(w, b, X[-1:], T[-1:], eta / len(X)),
                    lambda w, b, X, T, eta: epoca(w, b, X[-1:], T[-1:], eta),
                ),
            ),
            Mistake(
                "falta la tasa de aprendizaje",
                "Restas el gradiente medio entero, sin multiplicarlo por `eta`.",
                variant=lambda w, b, X, T, eta: epoca(w, b, X, T, 1.0),
            ),
            mean_without_axis(lambda w, *rest: w + np.mean(epoca(w, *rest) - w)),
        ),
        hints=(
            "`for x, t in zip(X, T):` recorre los patrones con sus objetivos.",
            "Acumula los gradientes en un array de seis ceros, y no toques `w` hasta salir del bucle.",
        ),
    ),
]
