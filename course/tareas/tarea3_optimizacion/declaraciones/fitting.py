"""The student's own ``nnet``."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from descents import bfgs, descenso_con_armijo
from nets import error_y_gradiente

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Given, Mistake, edge, numbers
from nnetcourse.models.rrandom import RRandom
from nnetcourse.network import Network, penalty

Objective = Callable[..., tuple[float, Floats]]


def network_objective() -> Objective:
    return error_y_gradiente


class _Fit(NamedTuple):
    """The arguments of ``mi_nnet``."""

    objective: Objective
    X: Floats
    T: Floats
    hidden: int
    decay: float
    rang: float
    maxit: int
    seed: int

    @property
    def start(self) -> Floats:
        count = Network(self.X.shape[1], self.hidden, self.T.shape[1]).n_weights
        return RRandom(self.seed).runif(count, -self.rang, self.rang)

    def at(self, w: Floats) -> tuple[float, Floats]:
        return self.objective(w, self.X, self.T, self.hidden, False, self.decay)

    def run(self, start: Floats, method: Callable[..., Floats] = bfgs) -> tuple[Floats, float]:
        w = method(lambda w: self.at(w)[0], lambda w: self.at(w)[1], start, max(self.maxit - 1, 0), 1e-6)
        return w, self.at(w)[0]


def mi_nnet(
    objetivo: Objective,
    X: Floats,
    T: Floats,
    ocultas: int,
    decay: float,
    rang: float,
    maxit: int,
    semilla: int,
) -> tuple[Floats, float]:
    fit = _Fit(objetivo, X, T, ocultas, decay, rang, maxit, semilla)
    return fit.run(fit.start)


def _variant(wrong: Callable[[_Fit], Any]) -> Callable[..., Any]:
    return lambda *case: wrong(_Fit(*case))


def _drawn_by(generator: Callable[[int], Any]) -> Callable[..., Any]:
    return _variant(lambda fit: fit.run(generator(fit.seed).uniform(-fit.rang, fit.rang, len(fit.start))))


def _unpenalised(fit: _Fit) -> tuple[Floats, Floats]:
    w, value = mi_nnet(*fit)
    return w, value - penalty(w, fit.decay)


_OBJECTIVE = Given(network_objective, label="error_y_gradiente")


def _fits(rng: np.random.Generator) -> Iterator[Any]:
    for patterns, inputs, hidden, outputs, maxit in (
        (3, 1, 2, 1, 3),
        (4, 2, 1, 1, 2),
        (3, 1, 3, 2, 2),
        (5, 3, 2, 1, 2),
    ):
        data = numbers(rng, patterns, inputs), numbers(rng, patterns, outputs)
        decay, rang = float(numbers(rng, low=0.02, high=0.2)), float(numbers(rng, low=0.2, high=0.6))
        yield _OBJECTIVE, *data, hidden, decay, rang, maxit, int(rng.integers(2, 1000))
    yield edge("ningún paso", _OBJECTIVE, *data, 1, 0.0, 0.7, 1, 2)
    # With null targets, the first gradient's norm is 2.48 times rang.
    flat = np.array([[0.0], [1.0]]), np.zeros((2, 1)), 1, 0.0
    yield edge("el gradiente inicial supera por poco la tolerancia", _OBJECTIVE, *flat, 5e-7, 2, 1)
    yield edge("el gradiente inicial no llega a la tolerancia", _OBJECTIVE, *flat, 3e-7, 2, 1)


EXERCISES = [
    Exercise(
        expected=mi_nnet,
        title="Tu propio nnet",
        lesson="09_gradiente_y_bfgs",
        example=(_OBJECTIVE, np.array([[0.0], [1.0]]), np.array([[0.0], [1.0]]), 1, 0.0, 0.7, 1, 1),
        cases=_fits,
        mistakes=(
            Mistake(
                "un paso de más",
                "Das `maxit` pasos. `nnet` cuenta el punto inicial como la iteración 1.",
                variant=_variant(lambda fit: mi_nnet(*fit._replace(maxit=fit.maxit + 1))),
            ),
            Mistake(
                "pesos iniciales en otro intervalo",
                "Los pesos iniciales no están entre `-rang` y `rang`, con el `rang` que recibe la función.",
                variant=(
                    _variant(lambda fit: fit.run((fit.start + fit.rang) / 2)),
                    _variant(lambda fit: fit.run((fit.start / fit.rang + 1) / 2)),
                    _variant(lambda fit: fit.run(fit._replace(rang=0.7).start)),
                ),
            ),
            Mistake(
                "otro generador aleatorio",
                "Sorteas los pesos con NumPy. Sirven para entrenar, pero con la misma semilla no son los de "
                "`nnet`: usa `RRandom`.",
                variant=(_drawn_by(np.random.default_rng), _drawn_by(np.random.RandomState)),
            ),
            Mistake(
                "entrena sin decaimiento",
                "El `decay` que recibes no llega a la función que minimizas.",
                variant=_variant(lambda fit: mi_nnet(*fit._replace(decay=0.0))),
            ),
            Mistake(
                "valor sin la penalización",
                "Los pesos están bien. El valor que da `nnet` es el que minimiza, con el decaimiento "
                "incluido.",
                variant=_variant(_unpenalised),
            ),
            Mistake(
                "devuelve el error inicial",
                "Los pesos están bien, pero el error es el de antes de entrenar.",
                variant=_variant(lambda fit: (mi_nnet(*fit)[0], fit.at(fit.start)[0])),
            ),
            Mistake(
                "descenso por gradiente en vez de BFGS",
                "Sigues siempre el gradiente, y `nnet` usa BFGS.",
                variant=_variant(lambda fit: fit.run(fit.start, descenso_con_armijo)),
            ),
            Mistake(
                "otra tolerancia",
                "Paras antes o después de lo debido. La tolerancia es 10⁻⁶, que se escribe `1e-6`; `10e-6` "
                "es diez veces más.",
                when=lambda got, *case: _Fit(*case).rang < 1e-6,
            ),
        ),
        hints=(
            "`bfgs` quiere dos funciones que solo dependan de `w`. Defínelas dentro de `mi_nnet`: desde ahí "
            "ven `X`, `T` y lo demás.",
            "`objetivo` devuelve dos cosas. Una de tus funciones se queda con la primera, y la otra con la "
            "segunda.",
        ),
    ),
]
