"""The penalised error and its gradient."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from nets import EXAMPLE, NetProblem, error_y_gradiente, problems

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers
from nnetcourse.network import (
    penalty,
    penalty_gradient,
)


def _decays(rng: np.random.Generator) -> Iterator[Any]:
    return ((*p[:5], float(numbers(rng, low=0.05, high=0.45))) for p in problems(rng))


def _unpenalised(*case: Any) -> tuple[NetProblem, float, float, Floats]:
    """A case's network and decay, with its error and gradient before the penalty."""
    p = NetProblem(*case[:5])
    return p, case[5], *error_y_gradiente(*p[:5], 0.0)


def _weighted(fit: float = 1, cost: float = 1, slope: float = 1, pull: float = 1) -> Callable[..., Any]:
    """The variant with a factor on each term: the error and its penalty, the gradient and its penalty."""

    def variant(*case: Any) -> tuple[Floats, Floats]:
        p, decay, value, g = _unpenalised(*case)
        return fit * value + cost * penalty(p.w, decay), slope * g + pull * penalty_gradient(p.w, decay)

    return variant


def _penalising(change: Callable[[NetProblem], Floats], *, gradient_too: bool) -> Callable[..., Any]:
    """The variant that penalises other numbers than the weights."""

    def variant(*case: Any) -> tuple[Floats, Floats]:
        p, decay, value, g = _unpenalised(*case)
        return value + penalty(change(p), decay), g + penalty_gradient(
            change(p) if gradient_too else p.w, decay
        )

    return variant


def _mean_error(*case: Any) -> tuple[Floats, Floats]:
    return _weighted(fit=1 / case[2].size)(*case)


EXERCISES = [
    Exercise(
        expected=error_y_gradiente,
        title="El decaimiento de pesos",
        lesson="05_sobreajuste",
        example=(*EXAMPLE[:5], 0.1),
        cases=_decays,
        mistakes=(
            Mistake(
                "decaimiento solo en el error",
                "La penalización está en el error, pero no en el gradiente: el optimizador seguiría la "
                "pendiente de otra función.",
                variant=_weighted(pull=0),
            ),
            Mistake(
                "decaimiento solo en el gradiente",
                "El gradiente está bien, pero el error que devuelves no incluye la penalización.",
                variant=_weighted(cost=0),
            ),
            Mistake(
                "penalización sin el factor 2",
                "El término que añades al gradiente es la mitad del debido. La penalización no lleva ½: "
                "deriva el cuadrado.",
                variant=(_weighted(pull=0.5), _weighted(cost=0.5, pull=0.5)),
            ),
            Mistake(
                "penalización restada",
                "Restas la penalización, y eso premia los pesos grandes. Se suma, al error y al gradiente.",
                variant=(_weighted(pull=-1), _weighted(cost=-1, pull=-1)),
            ),
            Mistake(
                "sesgos sin penalizar",
                "Dejas los sesgos fuera de la penalización. Otras bibliotecas lo hacen; `nnet` los incluye.",
                variant=_penalising(lambda p: p.w * ~p.net.biases(), gradient_too=True),
            ),
            Mistake(
                "cuadrado de la suma",
                "Elevas al cuadrado la suma de los pesos, y así unos compensan a otros. Se suman sus "
                "cuadrados.",
                variant=_penalising(lambda p: p.w.sum(keepdims=True), gradient_too=False),
            ),
            Mistake(
                "un ½ en el error",
                "Tu suma de cuadrados lleva un ½. La de `nnet` no, y tu gradiente tampoco.",
                variant=_weighted(fit=0.5),
            ),
            Mistake(
                "error medio en vez de suma",
                "Promedias los cuadrados de los residuos. El criterio es su suma.",
                variant=_mean_error,
            ),
        ),
        hints=(
            "Para el error necesitas las salidas de la red, con el criterio «lineal»; el gradiente ya lo "
            "tienes.",
            "La penalización es un número. Su gradiente es un vector: la derivada respecto a cada peso.",
        ),
    ),
]
