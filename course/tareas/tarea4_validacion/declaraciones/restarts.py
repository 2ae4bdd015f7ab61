"""Several starts, alone and inside a cross-validation."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from common import finite_start
from folds import FROM_ZERO, only_the_mean, stream
from protocol import PLAIN, SCALED, Protocol, datasets, held_out

from nnetcourse.arrays import Floats, Integers
from nnetcourse.exercises import Exercise, Given, Mistake, edge, numbers
from nnetcourse.models.rrandom import RRandom
from nnetcourse.network import Network, error, error_gradient, predict

_RANG = 0.7
Fit = tuple[Floats, float]


class QuickNetwork:
    """The notebook's ``Red``, trained for one gradient step, so that the result depends on the start.

    Its training diverges if the first weight starts above ``limit``.
    """

    def __init__(self, inputs: int, hidden: int, rate: float, limit: float = math.inf) -> None:
        self._net, self._rate, self._limit = Network(inputs, hidden, 1, skip=not hidden), rate, limit
        self.n_pesos = self._net.n_weights

    def entrenar(self, X: Floats, T: Floats, w0: Floats) -> Fit:
        start = np.asarray(w0, dtype=float)
        w = start - self._rate * error_gradient(self._net, start, X, T)
        return w, float(error(self._net, w, X, T)) if start[0] <= self._limit else math.nan

    def predecir(self, w: Floats, X: Floats) -> Floats:
        return predict(self._net, np.asarray(w, dtype=float), X)


def _drawn(net: QuickNetwork, rng: RRandom, fits: list[Fit]) -> Floats:
    return rng.runif(net.n_pesos, -_RANG, _RANG)


@dataclass(frozen=True)
class _Restarts:
    """Where each start comes from, given the fits so far; and which fit is kept, given their values."""

    start: Callable[[QuickNetwork, RRandom, list[Fit]], Floats] = _drawn
    keep: Callable[[Floats], Any] = np.nanargmin

    def fits(self, net: QuickNetwork, X: Floats, T: Floats, times: int, rng: RRandom) -> list[Fit]:
        fits: list[Fit] = []
        while len(fits) < times:
            fits.append(net.entrenar(X, T, self.start(net, rng, fits)))
        return fits

    def __call__(self, *case: Any) -> Fit:
        fits = self.fits(*case)
        return fits[self.keep(np.array([value for _, value in fits]))]


def reinicios(red: QuickNetwork, X: Floats, T: Floats, veces: int, rng: RRandom) -> Fit:
    return _Restarts()(red, X, T, veces, rng)


def validar_red(
    red: QuickNetwork, X: Floats, T: Floats, iparte: Integers, veces: int, rng: RRandom
) -> Floats:
    return _validated(SCALED, red, X, T, iparte, veces, rng)


def _validated(
    protocol: Protocol, net: QuickNetwork, X: Floats, T: Floats, parts: Integers, times: int, rng: RRandom
) -> Floats:
    return protocol(lambda X, T: partial(net.predecir, reinicios(net, X, T, times, rng)[0]), X, T, parts)


def _chained(net: QuickNetwork, rng: RRandom, fits: list[Fit]) -> Floats:
    return fits[-1][0] if fits else _drawn(net, rng, fits)


def _best_start(net: QuickNetwork, X: Floats, T: Floats, times: int, rng: RRandom) -> Fit:
    starts = RRandom(rng.seed).runif(times * net.n_pesos, -_RANG, _RANG).reshape(times, -1)
    values = [value for _, value in _Restarts().fits(net, X, T, times, rng)]
    return starts[np.nanargmin(values)], np.nanmin(values)


def _last_weights(net: QuickNetwork, X: Floats, T: Floats, times: int, rng: RRandom) -> Fit:
    fits = _Restarts().fits(net, X, T, times, rng)
    return fits[-1][0], np.nanmin([value for _, value in fits])


def _carried(net: QuickNetwork, X: Floats, T: Floats, parts: Integers, times: int, rng: RRandom) -> Floats:
    fits: list[Fit] = []

    def learn(X: Floats, T: Floats) -> Callable[[Floats], Floats]:
        fits.append(net.entrenar(X, T, fits[-1][0]) if fits else reinicios(net, X, T, times, rng))
        return partial(net.predecir, fits[-1][0])

    return SCALED(learn, X, T, parts)


def _chosen_by_test(
    net: QuickNetwork, X: Floats, T: Floats, parts: Integers, times: int, rng: RRandom
) -> Floats:
    def once(X: Floats, T: Floats) -> Callable[[Floats], Floats]:
        return partial(net.predecir, reinicios(net, X, T, 1, rng)[0])

    errors = [SCALED.fold(once, X, T, test) for test in held_out(parts).repeat(times, axis=0)]
    return np.reshape(errors, (-1, times)).min(axis=1)


def _fitted_once(
    net: QuickNetwork, X: Floats, T: Floats, parts: Integers, times: int, rng: RRandom
) -> Floats:
    """Every fold refines, or just uses, the weights that were best for all the rows."""
    w, _ = reinicios(net, SCALED.measure(X).transform(X), SCALED.measure(T).transform(T), times, rng)
    return SCALED(lambda X, T: partial(net.predecir, net.entrenar(X, T, w)[0]), X, T, parts)


def _network(inputs: int, hidden: int) -> Given:
    return Given(
        QuickNetwork, inputs, hidden, 0.03, label=f"una red {inputs}-{hidden}-1 que entrena un solo paso"
    )


_LINE = Given(QuickNetwork, 1, 0, 0.0, label="la recta w[0] + w[1] * x, que no cambia al entrenar")
_POINTS = np.array([[0.0], [1.0]]), np.array([[0.0], [1.0]])


def _starts(rng: np.random.Generator) -> Iterator[Any]:
    for (inputs, hidden), times in zip(itertools.product((1, 2), (1, 2)), (3, 4, 5, 6), strict=True):
        yield (
            _network(inputs, hidden),
            numbers(rng, 4, inputs),
            numbers(rng, 4, 1),
            times,
            stream(rng.integers(1000)),
        )
    yield edge("un solo arranque", _LINE, *_POINTS, 1, stream(1))
    yield edge("el mejor arranque es el último", _LINE, *_POINTS, 2, stream(1))
    yield edge("errores muy grandes", _LINE, _POINTS[0], 1e8 * _POINTS[1], 3, stream(1))
    fragile = Given(QuickNetwork, 1, 0, 0.0, 0.0, label="una red que diverge (valor nan) si w0[0] > 0")
    yield edge("el primer entrenamiento diverge", fragile, *_POINTS, 4, stream(4))
    yield edge("un entrenamiento intermedio diverge", fragile, *_POINTS, 3, stream(1))


def _validations(rng: np.random.Generator) -> Iterator[Any]:
    for (X, T, parts), times in zip(datasets(rng), (3, 2, 2, 2), strict=True):
        yield _network(X.shape[1], 1), X, T, parts, times, stream(rng.integers(1000))


EXERCISES = [
    Exercise(
        expected=reinicios,
        title="Varios arranques",
        lesson="04_regresion",
        example=(_LINE, *_POINTS, 3, stream(1)),
        cases=_starts,
        allowed=(QuickNetwork,),
        mistakes=(
            Mistake(
                "se queda con el último",
                "Devuelves el último ajuste, sea o no el mejor.",
                variant=_Restarts(keep=lambda values: -1),
            ),
            Mistake(
                "se queda con el peor",
                "Eliges el ajuste de mayor valor. Es un error: cuanto menor, mejor.",
                variant=_Restarts(keep=np.nanargmax),
            ),
            Mistake(
                "siempre el mismo arranque",
                "Tu resultado es el del primer arranque. O sales del bucle en la primera vuelta, o todos "
                "parten de los mismos pesos y acaban igual: hay que sortear unos nuevos cada vez.",
                variant=_Restarts(keep=lambda values: 0),
            ),
            Mistake(
                "cada arranque continúa el anterior",
                "Cada entrenamiento empieza donde acabó el anterior, y así no se sale de un mínimo local.",
                variant=_Restarts(start=_chained),
            ),
            Mistake(
                "pesos iniciales en otro intervalo",
                "Los pesos iniciales no se sortean entre −0.7 y 0.7.",
                variant=(
                    _Restarts(start=lambda net, rng, fits: rng.runif(net.n_pesos)),
                    _Restarts(start=lambda net, rng, fits: rng.runif(net.n_pesos, 0, _RANG)),
                ),
            ),
            Mistake(
                "un arranque de más o de menos",
                "No entrenas exactamente `veces` veces. Si haces un ajuste antes del bucle, también cuenta.",
                variant=[
                    lambda net, X, T, times, rng, extra=extra: reinicios(
                        net, X, T, max(times + extra, 1), rng
                    )
                    for extra in (1, -1)
                ],
            ),
            Mistake(
                "los pesos no son los del mejor valor",
                "El valor es el mejor, pero los pesos no son los suyos: son los iniciales, o los del último "
                "ajuste. Guarda las dos cosas a la vez.",
                variant=(_best_start, _last_weights),
            ),
            Mistake(
                "elige un ajuste que ha divergido",
                "Te quedas con un valor `nan`. Ningún número es menor que `nan`, y `min` y `np.argmin` no lo "
                "descartan.",
                variant=(
                    _Restarts(keep=np.argmin),
                    _Restarts(keep=lambda values: min(range(len(values)), key=values.__getitem__)),
                ),
            ),
            finite_start(lambda got, *case: case[2].max() > 1e6 and got[1] < reinicios(*case)[1] / 2),
        ),
        hints=(
            "Lleva en dos variables los mejores pesos y el mejor valor vistos hasta ahora.",
            "Si el mejor valor empieza en `np.inf`, cualquier ajuste finito lo mejora, y uno con `nan` no.",
        ),
    ),
    Exercise(
        expected=validar_red,
        title="Validar una red",
        lesson="06_validacion_cruzada",
        example=(
            _LINE,
            np.array([[0.0], [1], [2], [3]]),
            np.array([[0.0], [2], [2], [4]]),
            np.array([1, 2, 1, 2]),
            1,
            stream(1),
        ),
        cases=_validations,
        allowed=(QuickNetwork,),
        mistakes=(
            Mistake(
                "los pesos pasan de una parte a otra",
                "Cada parte empieza con los pesos de la anterior, que se entrenaron con las filas que ahora "
                "son de prueba: es una fuga. Cada parte arranca de cero.",
                variant=_carried,
            ),
            Mistake(
                "arranca con todas las filas",
                "Eliges los pesos con todas las filas, antes de partir, y ya llevan dentro las de prueba. "
                "Los arranques son parte del ajuste: se repiten en cada vuelta.",
                variant=(_fitted_once, partial(_validated, replace(SCALED, fitted_on="everything"))),
            ),
            Mistake(
                "elige el arranque con la prueba",
                "Te quedas con el arranque que mejor predice la parte reservada, y el error sale optimista. "
                "Esas filas solo sirven para medir: se elige por el valor de entrenamiento.",
                variant=_chosen_by_test,
            ),
            Mistake(
                "un solo arranque",
                "Entrenas una sola vez en cada parte, en lugar de `veces`.",
                variant=lambda net, X, T, parts, times, rng: validar_red(net, X, T, parts, 1, rng),
            ),
            Mistake(
                "red sin tipificar",
                "La red recibe los datos en sus unidades originales, y sus neuronas se saturan.",
                variant=partial(_validated, PLAIN),
            ),
            Mistake(
                "error de entrenamiento",
                "Mides el error en las filas con las que entrenas. Se mide en la parte reservada.",
                variant=partial(_validated, replace(SCALED, judged_on="train")),
            ),
            only_the_mean(validar_red),
            FROM_ZERO,
        ),
        hints=(
            "No escribas otro bucle: tu `validacion_tipificada` lo hace todo, si le das un `ajustar` "
            "adecuado.",
            "Define ese `ajustar` dentro de `validar_red`. Busca los pesos con `reinicios` y devuelve una "
            "función que predice con ellos; `ajustar_recta` tiene la misma estructura.",
        ),
    ),
]
