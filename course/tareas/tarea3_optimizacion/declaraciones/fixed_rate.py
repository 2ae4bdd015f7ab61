"""Batch and online descent."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from common import mean_without_axis

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Given, Mistake, edge, numbers
from nnetcourse.network import Network, error_gradient
from nnetcourse.optimize import Fixed, Gradient, minimize

PatternGradient = Callable[[Floats, Floats, Floats], Floats]


def line_gradient() -> PatternGradient:
    """Of the squared error of one linear unit, for one pattern as the statement says."""

    def gradiente(w: Floats, x: Floats, t: Floats) -> Floats:
        X, T = np.atleast_2d(x, t)
        if len(X) > 1 or T.size > 1:
            raise ValueError("`gradiente` recibe un solo patrón: una fila de `X` y su fila de `T`")
        return error_gradient(Network(len(w) - 1, 0, 1, skip=True), w, X, T)

    return gradiente


def _walk(slope: Callable[[Floats], Floats], w: Floats, eta: float, steps: int) -> Floats:
    """The library's fixed steps. It asks for ``slope`` once at each point, in order."""
    return minimize(lambda w: 0.0, slope, w, direction=Gradient, step=Fixed(eta), steps=steps, reltol=None).w


def _mean(gradient: PatternGradient, X: Floats, T: Floats, w: Floats) -> Floats:
    return np.mean(list(map(partial(gradient, w), X, T)), axis=0)


def _in_turn(rows: Iterable[int], gradient: PatternGradient, X: Floats, T: Floats) -> Callable[..., Floats]:
    turns = itertools.cycle(rows)
    return lambda w: gradient(w, X[p := next(turns)], T[p])


def descenso_por_lotes(
    gradiente: PatternGradient, w: Floats, X: Floats, T: Floats, eta: float, epocas: int
) -> Floats:
    return _walk(partial(_mean, gradiente, X, T), w, eta, epocas)


def descenso_en_linea(
    gradiente: PatternGradient, w: Floats, X: Floats, T: Floats, eta: float, epocas: int
) -> Floats:
    return _walk(_in_turn(range(len(X)), gradiente, X, T), w, eta, epocas * len(X))


_LINE = Given(line_gradient, label="el gradiente de (t − w[0] − w[1:] @ x)², para un patrón")
_EXAMPLE = (_LINE, np.zeros(2), np.array([[1.0], [2.0]]), np.array([[1.0], [3.0]]), 0.1, 1)


def _cases(rng: np.random.Generator) -> Iterator[Any]:
    for patterns, inputs, epochs in ((2, 2, 2), (3, 1, 3), (2, 1, 4), (5, 3, 2)):
        data = numbers(rng, 1 + inputs), numbers(rng, patterns, inputs), numbers(rng, patterns, 1)
        yield _LINE, *data, float(numbers(rng, low=0.02, high=0.09)), epochs
    yield edge("ninguna época", _LINE, *data, 0.1, 0)


def _rate_times(descent: Callable[..., Floats], power: int) -> Callable[..., Floats]:
    """The variant whose rate is multiplied by a power of the number of patterns."""
    return lambda g, w, X, T, eta, epochs: descent(g, w, X, T, eta * len(X) ** power, epochs)


def _never_reset(g: PatternGradient, w: Floats, X: Floats, T: Floats, eta: float, epochs: int) -> Floats:
    total = np.zeros_like(w)
    return _walk(lambda w: np.add(total, _mean(g, X, T, w), out=total), w, eta, epochs)


def _one_mean(g: PatternGradient, w: Floats, X: Floats, T: Floats, eta: float, epochs: int) -> Floats:
    return _walk(lambda w: np.full_like(w, _mean(g, X, T, w).mean()), w, eta, epochs)


def _shared(descent: Callable[..., Floats]) -> tuple[Mistake, ...]:
    return (
        Mistake(
            "sube en vez de bajar",
            "Los pesos se mueven en el sentido del gradiente, que es el que aumenta el error.",
            variant=lambda g, *rest: descent(lambda *point: -g(*point), *rest),
        ),
        Mistake(
            "una época de más",
            "Das una época más de las pedidas. Con `epocas = 0` los pesos no deben cambiar.",
            variant=lambda *case: descent(*case[:5], case[5] + 1),
        ),
        Mistake(
            "una época de menos",
            "Das una época menos de las pedidas. Mira dónde empieza y dónde acaba tu `range`.",
            variant=lambda *case: descent(*case[:5], max(case[5] - 1, 0)),
        ),
        Mistake(
            "se queda en la primera época",
            "El resultado es el de una sola época. Pasa, por ejemplo, si sales del bucle antes de tiempo, o "
            "si cada época vuelve a partir de los pesos iniciales.",
            variant=lambda *case: descent(*case[:5], 1),
        ),
        Mistake(
            "gradiente en los pesos iniciales",
            "Calculas siempre el gradiente en los pesos iniciales. Tras cada paso hay que calcularlo en los "
            "nuevos.",
            variant=lambda g, w, *rest: descent(lambda _, x, t: g(w, x, t), w, *rest),
        ),
    )


EXERCISES = [
    Exercise(
        expected=descenso_por_lotes,
        title="El descenso por lotes",
        lesson="08_xor",
        example=_EXAMPLE,
        cases=_cases,
        mistakes=(
            *_shared(descenso_por_lotes),
            Mistake(
                "suma en vez de media",
                "El paso es P veces demasiado largo: en este ejercicio se usa la media de los gradientes.",
                variant=_rate_times(descenso_por_lotes, 1),
            ),
            Mistake(
                "actualiza tras cada patrón",
                "Cambias los pesos al recorrer los patrones, y eso es el descenso en línea. Por lotes, todos "
                "los gradientes de una época se calculan con los mismos pesos.",
                variant=(descenso_en_linea, _rate_times(descenso_en_linea, -1)),
            ),
            Mistake(
                "acumulador sin reiniciar",
                "La primera época está bien, pero las siguientes arrastran los gradientes de las anteriores. "
                "Cada época empieza su suma desde cero.",
                variant=_never_reset,
            ),
            Mistake(
                "solo cuenta el último patrón",
                "Solo interviene el gradiente del último patrón: o cada uno sustituye al anterior en vez de "
                "sumarse a él, o la suma queda fuera del bucle.",
                variant=lambda g, w, X, T, eta, n: descenso_por_lotes(g, w, X[-1:], T[-1:], eta / len(X), n),
            ),
            mean_without_axis(_one_mean),
        ),
        hints=(
            "Son dos bucles, uno dentro de otro: épocas y patrones. `zip(X, T)` recorre los patrones.",
            "El bucle interior solo acumula. Los pesos cambian una vez por época, cuando ese bucle ha "
            "terminado.",
        ),
    ),
    Exercise(
        expected=descenso_en_linea,
        title="El descenso en línea",
        lesson="07_retropropagacion",
        example=_EXAMPLE,
        cases=_cases,
        mistakes=(
            *_shared(descenso_en_linea),
            Mistake(
                "un solo paso por época",
                "Todos los gradientes de una época usan los mismos pesos, y eso es el descenso por lotes. En "
                "línea, cada patrón encuentra los pesos que ha dejado el anterior.",
                variant=(descenso_por_lotes, _rate_times(descenso_por_lotes, 1)),
            ),
            Mistake(
                "divide por el número de patrones",
                "Tus pasos son P veces demasiado cortos. Aquí no se promedia nada: cada paso es de un "
                "patrón.",
                variant=_rate_times(descenso_en_linea, -1),
            ),
            Mistake(
                "un patrón por época",
                "En cada época usas un solo patrón. Una época es una pasada por todos.",
                variant=(
                    lambda g, w, X, T, eta, n: _walk(_in_turn(range(len(X)), g, X, T), w, eta, n),
                    lambda g, w, X, T, eta, n: descenso_en_linea(g, w, X[-1:], T[-1:], eta, n),
                ),
            ),
            Mistake(
                "bucles intercambiados",
                "Repites cada patrón varias veces antes de pasar al siguiente, y la red olvida los primeros. "
                "Cada época los recorre todos, una vez.",
                variant=lambda g, w, X, T, eta, n: descenso_en_linea(
                    g, w, X.repeat(n, 0), T.repeat(n, 0), eta, 1
                ),
            ),
        ),
        hints=(
            "Son los mismos dos bucles del ejercicio anterior, pero sin acumulador.",
            "Los pesos cambian dentro del bucle de los patrones.",
        ),
    ),
]
