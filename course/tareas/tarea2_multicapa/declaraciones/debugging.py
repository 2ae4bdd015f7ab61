"""Checking a gradient by finite differences, and mending a faulty backpropagation."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from nets import EXAMPLE, NetProblem, matrices

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Given, Mistake, numbers
from nnetcourse.network import (
    Units,
    backward,
    deltas,
    forward,
    logistic_slope,
    numerical_gradient,
    with_bias,
)

_LESSON = "07_retropropagacion"
Scalar = Callable[[Floats], Any]


def cubic(a: Floats) -> Scalar:
    """Not quadratic, so that the step shows; and with a cross term, so that a stray shift does."""
    return lambda w: float(a @ w**3 + w[0] * w[-1])


def gradiente_numerico(f: Scalar, w: Floats, h: float) -> Floats:
    return numerical_gradient(f, w, h)


def paso_corregido(W: Floats, V: Floats, x: Floats, t: float, eta: float) -> tuple[Floats, Floats]:
    return _step(set(), W, V, x, t, eta)


def _step(bugs: set[str], W: Floats, V: Floats, x: Floats, t: float, eta: float) -> tuple[Floats, Floats]:
    """One online step, with some of the notebook's three bugs or another that mending them invites."""
    p = NetProblem(np.append(W, V), x[None], np.array([[t]]), len(W), criterion="entropia")
    net, x1 = p.net, with_bias(p.X)
    active = forward(net, p.w, x1)
    scale = logistic_slope(active.output[0]) if "criterion" in bugs else None

    def after(outgoing: Floats) -> tuple[Floats, Floats]:
        hidden, output = deltas(net, np.append(W, outgoing), active, p.T, scale)
        delta = Units(hidden / logistic_slope(active.hidden) if "slope" in bugs else hidden, output)
        return matrices(net, p.w - eta * backward(net, x1, active, delta))

    outgoing = after(V)[1] if "early" in bugs else V
    return after(np.roll(outgoing, 1) if "index" in bugs else outgoing)


def _left(*bugs: str) -> Callable[..., tuple[Floats, Floats]]:
    return partial(_step, set(bugs))


def _cubic(a: Floats) -> Given:
    terms = " + ".join(f"{coefficient:g} * w[{i}]**3" for i, coefficient in enumerate(a))
    return Given(cubic, a, label=f"lambda w: {terms} + w[0] * w[-1]")


def _functions(rng: np.random.Generator) -> Iterator[Any]:
    for size, h in ((2, 0.1), (3, 0.05), (3, 0.2), (4, 0.01), (5, 0.001)):
        yield _cubic(numbers(rng, size, low=0.5)), numbers(rng, size), h


def _steps(rng: np.random.Generator) -> Iterator[Any]:
    for number, (inputs, hidden) in enumerate([(1, 3), (3, 2), (2, 1), (2, 4), (3, 5)]):
        W, V = numbers(rng, hidden, 1 + inputs, low=-1, high=1), numbers(rng, 1, 1 + hidden, low=-1, high=1)
        yield W, V, numbers(rng, inputs), float(number % 2), float(numbers(rng, low=0.3, high=0.9))


def _displaced(by: Callable[[int], Floats], share: float = 1.0) -> Callable[..., Floats]:
    """The variant that takes component i around w + h · by(W)[i], with a ``share`` of the step."""
    return lambda f, w, h: np.diag([numerical_gradient(f, w + h * row, share * h) for row in by(len(w))])


EXERCISES = [
    Exercise(
        expected=gradiente_numerico,
        title="El gradiente numérico",
        lesson=_LESSON,
        example=(_cubic(np.array([1.0, 0.0])), np.array([1.0, 2.0]), 0.1),
        cases=_functions,
        mistakes=(
            Mistake(
                "diferencia hacia un solo lado",
                "Comparas con el valor en `w`, y eso es menos preciso. Las diferencias centradas se mueven "
                "hacia los dos lados.",
                variant=(_displaced(lambda n: np.eye(n) / 2, 0.5), _displaced(lambda n: -np.eye(n) / 2, 0.5)),
            ),
            Mistake(
                "divide por h",
                "Todo sale doble: entre los dos puntos que comparas hay una distancia de dos pasos.",
                variant=lambda f, w, h: 2 * numerical_gradient(f, w, h),
            ),
            Mistake(
                "paréntesis del denominador",
                "Divides por 2 y después multiplicas por h. Todo el denominador va entre paréntesis.",
                variant=lambda f, w, h: h**2 * numerical_gradient(f, w, h),
            ),
            Mistake(
                "los desplazamientos se acumulan",
                "La primera componente está bien, pero las siguientes arrastran los cambios de las "
                "anteriores. Cada derivada parte del `w` original.",
                variant=(
                    _displaced(lambda n: -np.tri(n, k=-1)),
                    lambda f, w, h: numerical_gradient(lambda u: f(w + u[::-1].cumsum()[::-1]), 0 * w, h),
                ),
            ),
            Mistake(
                "mueve todos los pesos a la vez",
                "Sumas h a todo el vector. Una derivada parcial mueve un solo peso y deja quietos los demás.",
                variant=[
                    lambda f, w, h, keep=keep: numerical_gradient(lambda u: f(w + u.sum()), 0 * w, h)[keep]
                    for keep in (0, slice(None))
                ],
            ),
            Mistake(
                "no usa el paso que recibe",
                "Usas un paso fijo y muy pequeño, en lugar del argumento `h`.",
                variant=lambda f, w, h: numerical_gradient(f, w, 1e-5),
            ),
            Mistake(
                "todas las derivadas salen 0",
                "Todo sale 0, como si evaluaras `f` dos veces en el mismo punto. "
                "Pasa si el paso se pierde en "
                "un array de enteros, o con `a = w`, que no copia el array: le da otro nombre, y lo que "
                "sumas con uno lo restas con el otro.",
                variant=lambda f, w, h: 0 * w,
            ),
        ),
        hints=(
            "Un bucle sobre las posiciones de `w`, con dos llamadas a `f` en cada vuelta.",
            "Las filas de `np.eye` son los vectores con un solo 1. Sumar arrays crea uno nuevo y no toca "
            "`w`.",
        ),
        atol=1e-7,
    ),
    Exercise(
        expected=paso_corregido,
        title="Tres errores en una retropropagación",
        lesson=_LESSON,
        example=(*EXAMPLE.layers, np.array([2.0]), 0.0, 0.5),
        cases=_steps,
        mistakes=(
            Mistake(
                "siguen los tres errores",
                "Tu función hace lo mismo que `paso_con_errores`. Empieza por `V`, que solo depende de uno "
                "de los tres fallos.",
                variant=_left("criterion", "early", "index"),
            ),
            Mistake(
                "delta que no corresponde al criterio",
                "Ya has corregido algo, pero `V` sigue mal. ¿De qué criterio es ese delta de salida?",
                variant=(_left("criterion"), _left("criterion", "early"), _left("criterion", "index")),
            ),
            Mistake(
                "pesos de salida actualizados antes de tiempo",
                "`V` ya está bien, pero `W` no. Todo el gradiente se calcula en un mismo punto: mira qué "
                "valen los pesos de salida en el momento de calcular los deltas ocultos.",
                variant=(_left("early"), _left("early", "index")),
            ),
            Mistake(
                "el sesgo se propaga hacia atrás",
                "Queda un error: cada neurona oculta recibe el delta a través de un peso que no es el suyo. "
                "Recuerda qué hay en la primera posición de `V`.",
                variant=_left("index"),
            ),
            Mistake(
                "quita también la derivada de las ocultas",
                "Has quitado algo que estaba bien. La entropía simplifica la derivada de la logística en la "
                "salida, pero no en la capa oculta.",
                variant=[_left("slope", *more) for more in ((), ("early",), ("index",), ("early", "index"))],
            ),
        ),
        hints=(
            "El paso hacia delante no tiene ningún error. Compara cada línea posterior con su fórmula.",
            "Con un `eta` diminuto, uno de los tres errores casi no se nota: no es de fórmula, sino de "
            "orden.",
            "Revisa el delta de salida, el momento en que cambia `V` y el índice con el que se lee.",
        ),
    ),
]
