"""A grid of candidates on shared folds, and the choice between its best and the linear model."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from common import finite_start
from folds import repartir, stream
from protocol import held_out

from nnetcourse.arrays import Floats, Integers
from nnetcourse.exercises import Exercise, Given, Mistake, edge, numbers
from nnetcourse.models.comparison import Candidate, CrossValidation
from nnetcourse.models.rrandom import RRandom

_LESSON = "06_validacion_cruzada"
Validate = Callable[[int, float, Integers], Floats]


def made_up_errors(effect: float) -> Validate:
    """Errors that depend on the candidate and, through ``effect``, on which rows each label has."""

    def validate(hidden: int, decay: float, parts: Integers) -> Floats:
        rows = held_out(np.asarray(parts))
        luck = np.sqrt(rows @ np.arange(len(parts)) ** 2) + np.unique(parts)
        return hidden + 10 * decay + effect * luck + np.arange(len(rows))

    return validate


def _compared(sizes: Sequence[int], decays: Sequence[float], errors: Any, last: Any = ()) -> CrossValidation:
    """The library's comparison of a grid, with ``errors`` for each candidate and fold."""
    candidates = (*itertools.starmap(Candidate, itertools.product(sizes, decays)), *last)
    return CrossValidation(candidates, np.reshape(errors, (len(candidates), 1, -1)), np.empty(0, int), False)


def _grid(
    validate: Validate,
    sizes: Sequence[int],
    decays: Sequence[float],
    deals: Iterator[Integers],
    summary: Any = np.mean,
) -> Floats:
    errors = [validate(*candidate, next(deals)) for candidate in itertools.product(sizes, decays)]
    return summary(_compared(sizes, decays, errors).errors, axis=-1).reshape(len(sizes), -1)


def rejilla(
    validar: Validate,
    tamanos: Sequence[int],
    decaimientos: Sequence[float],
    n: int,
    partes: int,
    rng: RRandom,
) -> Floats:
    return _grid(validar, tamanos, decaimientos, itertools.repeat(repartir(n, partes, rng)))


def elegir(
    tabla: Floats, tamanos: Sequence[int], decaimientos: Sequence[float], error_lineal: float, margen: float
) -> tuple[int, float]:
    # The library keeps the first of the lowest, and a tie is the linear model's.
    errors = np.append(tabla, np.nextafter(error_lineal - margen, -math.inf))
    size, decay = _compared(tamanos, decaimientos, errors, [Candidate()]).best
    return size or 0, decay or 0.0


def _candidates(rng: np.random.Generator, rows: int, columns: int) -> tuple[list[int], list[float]]:
    sizes = np.sort(rng.choice(np.arange(5, 30), rows, replace=False))
    return sizes.tolist(), (np.sort(rng.choice(np.arange(1, 99), columns, replace=False)) / 100).tolist()


def _grids(rng: np.random.Generator) -> Iterator[Any]:
    validate = Given(
        made_up_errors, 1.0, label="unos errores ficticios, que dependen del candidato y del reparto"
    )
    for rows, columns, n, parts in ((2, 3, 11, 3), (3, 2, 14, 4), (2, 4, 13, 3), (4, 3, 20, 5)):
        yield validate, *_candidates(rng, rows, columns), n, parts, stream(rng.integers(1000))


def _summarised(summary: Any) -> Callable[..., Floats]:
    return lambda *case: _grid(case[0], case[1], case[2], itertools.repeat(repartir(*case[3:])), summary)


def _dealt_every(run: Callable[[int], int]) -> Callable[..., Floats]:
    """The variant that deals again after ``run(decays)`` candidates."""

    def variant(validate: Validate, sizes: list[int], decays: list[float], *deal: Any) -> Floats:
        deals = (each for _ in itertools.count() for each in [repartir(*deal)] * run(len(decays)))
        return _grid(validate, sizes, decays, deals)

    return variant


def _choices(rng: np.random.Generator) -> Iterator[Any]:
    """The best network beats the linear model by ``gain`` margins."""
    for shape, best, gain in (
        ((2, 3), (0, 2), 3),
        ((3, 2), (2, 0), 1.5),
        ((3, 3), (1, 2), 2),
        ((3, 4), (2, 1), 30),
        ((4, 2), (3, 1), 4),
        ((2, 3), (1, 0), 0.5),
        ((3, 2), (1, 1), -0.5),
        ((2, 2), (0, 1), -3),
    ):
        table, margin = numbers(rng, *shape, low=10, high=14), float(numbers(rng, low=0.2, high=0.4))
        table[best] = numbers(rng, low=7, high=8)
        yield table, *_candidates(rng, *shape), round(table[best] + gain * margin, 2), margin
    grid = [2, 5], [0.01, 0.1]
    yield edge("la mejora es justo el margen", np.array([[9.0, 8.5], [9.5, 10.0]]), *grid, 9.0, 0.5)
    yield edge("dos redes empatan", np.array([[9.0, 7.0], [7.0, 10.0]]), *grid, 9.0, 0.5)
    yield edge("errores muy grandes", np.array([[9e15, 8e15], [7e15, 9e15]]), *grid, 9e15, 1e15)


def _with_margin(change: Callable[[float], float]) -> Callable[..., tuple[int, float]]:
    return lambda table, sizes, decays, linear, margin: elegir(table, sizes, decays, linear, change(margin))


def _positions(table: Floats, sizes: list[int], decays: list[float], *rest: float) -> tuple[int, float]:
    return elegir(table, range(len(sizes)), range(len(decays)), *rest)


def _worst(table: Floats, sizes: list[int], decays: list[float], *rest: float) -> tuple[int, float]:
    return elegir(np.where(table == table.max(), table, math.inf), sizes, decays, *rest)


def _last_of_equals(table: Floats, sizes: list[int], decays: list[float], *rest: float) -> tuple[int, float]:
    return elegir(np.flip(table), sizes[::-1], decays[::-1], *rest)


EXERCISES = [
    Exercise(
        expected=rejilla,
        title="Una rejilla de candidatos",
        lesson=_LESSON,
        example=(
            Given(
                made_up_errors,
                0.0,
                label="lambda ocultas, decay, iparte: ocultas + 10 * decay + np.arange(3)",
            ),
            [1, 4],
            [0.0, 0.01, 0.1],
            7,
            3,
            stream(1),
        ),
        cases=_grids,
        mistakes=(
            Mistake(
                "un reparto para cada candidato",
                "Vuelves a repartir dentro del bucle, así que unos candidatos tienen más suerte que otros "
                "con sus partes. Todos se comparan sobre el mismo reparto.",
                variant=(_dealt_every(lambda decays: 1), _dealt_every(lambda decays: decays)),
            ),
            Mistake(
                "tabla traspuesta",
                "Los valores son correctos, pero los tamaños van en las filas y los decaimientos en las "
                "columnas.",
                variant=lambda *case: rejilla(*case).T,
            ),
            Mistake(
                "tabla aplanada",
                "Los valores son correctos, pero van todos seguidos. Se pide una fila para cada tamaño.",
                variant=lambda *case: rejilla(*case).ravel(),
            ),
            Mistake(
                "no cruza tamaños y decaimientos",
                "Emparejas el primer tamaño con el primer decaimiento, el segundo con el segundo… Hay que "
                "probar todas las combinaciones.",
                variant=lambda *case: rejilla(*case).diagonal(),
            ),
            Mistake(
                "todas las filas son la misma",
                "Todas tus filas son iguales a la última. Multiplicar una lista de listas repite la misma "
                "lista, sin copiarla.",
                variant=lambda *case: rejilla(*case)[[-1] * len(case[1])],
            ),
            Mistake(
                "no promedia las partes",
                "De los errores de las partes tomas el mejor, la suma o todos. Cada casilla lleva su media.",
                variant=(
                    _summarised(np.min),
                    _summarised(np.sum),
                    lambda *case: _summarised(lambda errors, axis: errors)(*case).reshape(
                        len(case[1]), len(case[2]), -1
                    ),
                ),
            ),
            Mistake(
                "tamaño y decaimiento intercambiados",
                "A `validar` le pasas el decaimiento en el lugar del tamaño.",
                variant=lambda validate, *rest: rejilla(lambda j, d, parts: validate(d, j, parts), *rest),
            ),
        ),
        hints=(
            "Decide qué va antes de los dos bucles y qué va dentro.",
            "Crea la tabla con `np.zeros`, y rellénala con dos bucles anidados. `enumerate` da la posición "
            "y el valor a la vez.",
        ),
    ),
    Exercise(
        expected=elegir,
        title="¿Red o recta?",
        lesson=_LESSON,
        example=(np.array([[9.0, 8.6, 8.8], [9.9, 8.4, 7.9]]), [2, 5], [0.001, 0.01, 0.1], 9.3, 1.0),
        cases=_choices,
        mistakes=(
            Mistake(
                "no compara con el modelo lineal",
                "Eliges siempre una red, aunque la recta lo haga igual de bien o mejor.",
                variant=_with_margin(lambda margin: -math.inf),
            ),
            Mistake(
                "no usa el margen",
                "Te basta cualquier mejora, y una menor que el margen puede deberse al azar del reparto.",
                variant=_with_margin(lambda margin: 0),
            ),
            Mistake(
                "margen a favor de la red",
                "Con tu margen gana una red algo peor que la recta. Es la red, por ser más compleja, la que "
                "tiene que ganar con holgura.",
                variant=_with_margin(lambda margin: -margin),
            ),
            Mistake(
                "el empate es para la red",
                "Si la mejora es justo el margen, no basta: tiene que superarlo.",
                variant=_with_margin(lambda margin: margin - 1e-9),
            ),
            Mistake(
                "elige el mayor error",
                "Buscas la casilla más alta. La tabla contiene errores: la mejor red es la de la más baja.",
                variant=_worst,
            ),
            Mistake(
                "devuelve posiciones",
                "Devuelves la fila y la columna. Se piden el tamaño y el decaimiento que les corresponden.",
                variant=_positions,
            ),
            Mistake(
                "entre iguales, la última",
                "Si dos redes empatan te quedas con la última. Se pide la primera, que es la más pequeña.",
                variant=_last_of_equals,
            ),
            finite_start(lambda got, table, *rest: table.min() > 1e6),
        ),
        hints=(
            "Son dos decisiones: cuál es la mejor red, y si merece la pena frente a la recta.",
            "`np.argmin` da la posición del mínimo en la tabla aplanada, y `np.unravel_index` la convierte "
            "en fila y columna. Dos bucles también valen.",
        ),
    ),
]
