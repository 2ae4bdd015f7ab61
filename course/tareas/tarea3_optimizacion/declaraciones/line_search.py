"""The Armijo condition, backtracking, and steepest descent with them."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from surfaces import (
    Error,
    bowl_gradient,
    given_bowl,
    random_bowl,
)

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Given, Mistake, edge, numbers
from nnetcourse.optimize import Armijo, Gradient, minimize

_LESSON = "10_armijo"
Section = Callable[[float], float]
#: The length of the direction that ``_search`` follows. The library gives up on a step too short to move a
#: weight, and the statement does not; a power of two lengthens every step without rounding it.
_STRETCH = 2.0**100


def _search(section: Section, value: float, slope: Any, rule: Armijo, tries: int) -> float:
    """The library's step along a line where the error is ``section(α)``, or 0 if ``tries`` are too few."""
    calls = itertools.count()

    def along(w: Floats) -> float:
        """The section, rescaled to start at 0 with ``start`` as its slope. Past the last try, it plunges."""
        call = next(calls)
        if call > tries:
            return -1e300
        return (value - section(w[0] / _STRETCH)) / slope * _STRETCH**2 if call else 0.0

    start = -_STRETCH * float(slope < 0)
    end = minimize(along, lambda _: start, 0.0, direction=Gradient, step=rule, steps=1, reltol=None)
    return float(end.w[0]) / _STRETCH if end.evaluations <= 1 + tries else 0.0


def cumple_armijo(E_actual: float, E_prueba: float, g: Floats, d: Floats, alfa: float, c: float) -> bool:
    return _search(lambda _: E_prueba, E_actual, np.vecdot(g, d), Armijo(alfa, c=c), 1) > 0


def retroceso(
    E: Error, w: Floats, g: Floats, d: Floats, alfa0: float, rho: float, c: float, intentos: int
) -> float:
    return _search(lambda alpha: E(w + alpha * d), E(w), np.vecdot(g, d), Armijo(alfa0, rho, c), intentos)


def _trials(rng: np.random.Generator) -> Iterator[Any]:
    """A trial in each gap between the bounds that the right condition and the mistaken ones set."""
    value, g = float(numbers(rng, low=20, high=30)), numbers(rng, 3, low=1.5, high=2.5)
    alpha, c = float(numbers(rng, low=0.15, high=0.2)), float(numbers(rng, low=0.28, high=0.35))
    d = -np.round(g * rng.uniform(0.5, 0.7, 3), 2)
    for share in (-2, -0.5, 0.2, 0.85, 1.2, 2.4, 4.2, 9):
        yield value, round(value + share * c * alpha * float(g @ d), 2), g, d, alpha, c
    # Just either side of the bound, with other sizes and constants, and terms of both signs in the slope.
    for size, low, high in (2, 0.02, 0.2), (4, 0.6, 0.9):
        g = numbers(rng, size, low=2, high=3) * np.resize([1, -1], size)
        d = np.round(-g * np.r_[rng.uniform(2, 3, size - 1), -0.5], 2)
        alpha, c = float(numbers(rng, low=0.5, high=2)), float(numbers(rng, low=low, high=high))
        for share in (0.99, 1.01):
            yield value, round(value + share * c * alpha * float(g @ d), 5), g, d, alpha, c
    simple = np.array([2.0, -1.0]), np.array([-1.0, 2.0]), 0.5, 0.25
    yield edge("la prueba iguala la cota", 3.0, 2.5, *simple)
    yield edge("el error de la prueba es nan", 3.0, math.nan, *simple)
    yield edge("el error de la prueba es infinito", 3.0, math.inf, *simple)


def _slope_times(factor: Callable[..., Any]) -> Callable[..., bool]:
    """The variant whose bound falls ``factor(g, d, α, c)`` times as much as it should."""

    def variant(value: float, trial: float, g: Floats, d: Floats, alpha: float, c: float) -> bool:
        extra = (factor(g, d, alpha, c) - 1) * c * alpha * np.vecdot(g, d)
        return cumple_armijo(value + extra, trial, g, d, alpha, c)

    return variant


def fenced(limit: float) -> Error:
    return lambda w: float(w @ w) if np.abs(w).max() <= limit else math.nan


def off_centre() -> Error:
    return lambda w: float((w[0] - 2) ** 2)


def _lines(rng: np.random.Generator) -> Iterator[Any]:
    """The first trial is ``reach`` times the best step: at times a near miss, at times far off."""
    for size, reach, rho, c in (
        (2, 3, 0.5, 0.1),
        (2, 4.5, 0.8, 0.1),
        (3, 6, 0.7, 0.6),
        (3, 0.3, 0.3, 0.1),
        (2, 9, 0.6, 0.3),
    ):
        a, ripple, w = random_bowl(rng, size)
        g = bowl_gradient(a, ripple)(w)
        d = -np.round(g * rng.uniform(0.3, 0.6, size), 2)
        alpha0 = round(float(-reach * (g @ d) / (2 * a @ d**2)), 2)
        yield given_bowl(a, ripple)[0], w, g, d, alpha0, rho, c, 20
    square, line = (
        given_bowl(np.ones(1))[0],
        (np.array([1.0]), np.array([2.0]), np.array([-12.0]), 1.0, 0.5, 0.1),
    )
    yield edge("se acepta el último intento", square, *line, 4)
    yield edge("se agotan los intentos", square, *line, 3)
    yield edge("se agotan los intentos", square, *line, 1)
    undefined = Given(fenced, 3.0, label="lambda w: w[0]**2 if abs(w[0]) <= 3 else np.nan")
    yield edge("el error de las primeras pruebas es nan", undefined, *line, 20)
    # The first trial, at 1 + 1.5 α, is accepted if α ≤ 2/3.
    tilted = Given(off_centre, label="lambda w: (w[0] - 2)**2"), np.ones(1), np.array([-2.0]), np.array([1.5])
    yield edge("la primera prueba cumple por poco", *tilted, 0.66, 0.5, 0.5, 20)
    yield edge("la primera prueba falla por poco", *tilted, 0.67, 0.5, 0.5, 20)
    waves = given_bowl(np.array([0.01]), 1.0)[0], np.ones(1), np.array([-0.82]), np.array([5.0])
    yield edge("una función con varios valles", *waves, 1.0, 0.5, 0.1, 20)


class _Line(NamedTuple):
    """The arguments of ``retroceso``."""

    E: Error
    w: Floats
    g: Floats
    d: Floats
    alpha0: float
    rho: float
    c: float
    tries: int

    def at(self, alpha: float) -> float:
        return self.E(self.w + alpha * self.d)

    @property
    def fall(self) -> float:
        """What the bound changes by for each unit of α."""
        return float(self.c * np.vecdot(self.g, self.d))


def _called(change: Callable[[_Line], _Line]) -> Callable[..., float]:
    return lambda *case: retroceso(*change(_Line(*case)))


def _seeing(section: Callable[[_Line, float], float]) -> Callable[..., float]:
    """The variant that acts as if the error along the line were another."""

    def variant(*case: Any) -> float:
        line = _Line(*case)
        rule = Armijo(line.alpha0, line.rho, line.c)
        return _search(lambda alpha: section(line, alpha), line.at(0), line.fall / line.c, rule, line.tries)

    return variant


def _or_last(extra: int) -> Callable[..., float]:
    return lambda *case: retroceso(*case) or case[4] * case[5] ** (case[7] - 1 + extra)


_SLOPE_SIGN = (
    "Tu cota queda por encima del error actual, y acepta pasos que lo empeoran. La pendiente ya es negativa: "
    "no hay que cambiarle el signo."
)
_STEEPEST = (
    "Das por hecho que la dirección es el gradiente cambiado de signo. `d` puede ser cualquier dirección de "
    "descenso; en BFGS será otra."
)
_NAN = (
    "Aceptas una prueba cuyo error es `nan`. Toda comparación con `nan` es falsa, así que «no supera la "
    "cota» no equivale a «es menor o igual que la cota»."
)

EXERCISES = [
    Exercise(
        expected=cumple_armijo,
        title="La condición de Armijo",
        lesson=_LESSON,
        example=(3.0, 2.7, np.array([2.0, -1.0]), np.array([-1.0, 2.0]), 0.5, 0.25),
        cases=_trials,
        mistakes=(
            Mistake(
                "la cota no depende de α",
                "Exiges el mismo descenso a cualquier paso. A un paso más corto se le pide proporcionalmente "
                "menos; si no, podría no valer ninguno.",
                variant=_slope_times(lambda g, d, alpha, c: 1 / alpha),
            ),
            Mistake("signo de la pendiente", _SLOPE_SIGN, variant=_slope_times(lambda *_: -1)),
            Mistake(
                "falta la constante c",
                "Exiges todo el descenso que predice la tangente, y una función convexa nunca lo alcanza. "
                "Basta una fracción de él.",
                variant=_slope_times(lambda g, d, alpha, c: 1 / c),
            ),
            Mistake(
                "le basta con bajar",
                "Aceptas cualquier bajada, por pequeña que sea. Armijo pide un descenso suficiente.",
                variant=_slope_times(lambda *_: 0),
            ),
            Mistake(
                "supone que la dirección es −∇E",
                _STEEPEST,
                variant=(
                    _slope_times(lambda g, d, *_: -(g @ g) / (g @ d)),
                    _slope_times(lambda g, d, *_: -(d @ d) / (g @ d)),
                ),
            ),
            Mistake(
                "desigualdad al revés",
                "Respondes lo contrario. La condición se cumple cuando la prueba queda por debajo de la "
                "cota.",
                variant=lambda *case: not cumple_armijo(*case),
            ),
            Mistake(
                "desigualdad estricta",
                "Rechazas una prueba que iguala la cota. La igualdad también vale.",
                variant=lambda value, trial, *rest: cumple_armijo(value, trial + 1e-12, *rest),
            ),
            Mistake(
                "acepta nan",
                _NAN,
                variant=lambda value, trial, *rest: math.isnan(trial) or cumple_armijo(value, trial, *rest),
            ),
            Mistake(
                "la pendiente no es un número",
                "Obtienes una respuesta por cada componente. La pendiente es un solo número: el producto "
                "escalar del gradiente y la dirección.",
                when=lambda got, value, trial, g, *rest: np.shape(got) == g.shape,
            ),
        ),
        hints=(
            "Calcula la pendiente, después la cota, y compara.",
            "`@` entre dos vectores da su producto escalar. Una comparación ya es `True` o `False`.",
        ),
    ),
    Exercise(
        expected=retroceso,
        title="La búsqueda con retroceso",
        lesson=_LESSON,
        example=(given_bowl(np.ones(1))[0], np.ones(1), np.array([2.0]), np.array([-6.0]), 1.0, 0.5, 0.1, 20),
        cases=_lines,
        mistakes=(
            Mistake(
                "la cota no se reduce con α",
                "Acortas el paso, pero le sigues exigiendo el descenso del primero. La cota cambia con cada "
                "α.",
                variant=(
                    _seeing(lambda line, alpha: line.at(alpha) + line.fall * (alpha - line.alpha0)),
                    _seeing(lambda line, alpha: line.at(alpha) + line.fall * (alpha - 1)),
                ),
            ),
            Mistake(
                "signo de la pendiente",
                _SLOPE_SIGN,
                variant=_seeing(lambda line, alpha: line.at(alpha) + 2 * line.fall * alpha),
            ),
            Mistake(
                "solo acepta la primera prueba",
                "Si la primera prueba no vale, ya no aceptas ninguna. Pasa si el paso no se acorta en cada "
                "vuelta, si sales del bucle antes de tiempo, o si cada prueba parte de la anterior en vez de "
                "partir de `w`.",
                variant=_seeing(
                    lambda line, alpha: line.at((line.alpha0 - line.rho * alpha) / (1 - line.rho))
                ),
            ),
            Mistake(
                "supone que la dirección es −∇E",
                _STEEPEST,
                variant=(
                    _called(lambda line: line._replace(d=-line.g)),
                    _seeing(lambda line, alpha: line.E(line.w - alpha * line.g)),
                ),
            ),
            Mistake(
                "acepta nan",
                _NAN,
                variant=_seeing(lambda line, alpha: float(np.nan_to_num(line.at(alpha), nan=-1e100))),
            ),
            Mistake(
                "sin límite de intentos",
                "Sigues probando cuando ya has gastado los `intentos`. Sin un límite, una mala dirección "
                "puede costar miles de evaluaciones.",
                variant=_called(lambda line: line._replace(tries=1000)),
            ),
            Mistake(
                "cuenta mal los intentos",
                "Tu resultado es el que daría un intento de más o de menos. El del paso inicial cuenta como "
                "el primero, y el último también vale.",
                variant=(
                    _called(lambda line: line._replace(tries=line.tries + 1)),
                    _called(lambda line: line._replace(tries=line.tries - 1)),
                ),
            ),
            Mistake(
                "devuelve un paso no aceptado",
                "Al agotar los intentos devuelves un paso que no ha cumplido la condición, y que puede "
                "subir el error. En ese caso no se avanza.",
                variant=(_or_last(0), _or_last(1)),
            ),
            Mistake(
                "no prueba el paso inicial",
                "Acortas el paso antes de probarlo. El primero que se prueba es `alfa0`.",
                variant=_called(lambda line: line._replace(alpha0=line.alpha0 * line.rho)),
            ),
            Mistake(
                "acorta también el paso aceptado",
                "Encuentras el paso bueno, pero lo reduces una vez más antes de devolverlo.",
                variant=lambda *case: retroceso(*case) * case[5],
            ),
            Mistake(
                "parámetros fijos",
                "Empiezas siempre en 1, o reduces siempre a la mitad. Usa el `alfa0` y el `rho` que recibes.",
                variant=(
                    _called(lambda line: line._replace(alpha0=1.0)),
                    _called(lambda line: line._replace(rho=0.5)),
                ),
            ),
        ),
        hints=(
            "El error en `w` no cambia durante la búsqueda: calcúlalo una vez, antes del bucle.",
            "Un `for` sobre los intentos pone el límite. Sal con `return` en cuanto se cumpla tu "
            "`cumple_armijo`; si el bucle termina, no ha valido ninguno.",
        ),
    ),
]
