"""Counting and unpacking the weights, and the two layers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from nets import CRITERIA, EXAMPLE, EXAMPLE_H, matrices, problems

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge
from nnetcourse.network import Network, logistic, weighted_sums, with_bias

_LESSON = "03_perceptron_multicapa"


def _sums(weights: Floats, inputs: Floats) -> Floats:
    """A layer's weighted sums, for a table of patterns or for one."""
    return weighted_sums(with_bias(np.atleast_2d(inputs)), weights).reshape(*inputs.shape[:-1], -1)


def numero_de_pesos(entradas: int, ocultas: int, salidas: int, skip: bool) -> int:
    return Network(entradas, ocultas, salidas, skip=skip).n_weights


def desempaquetar(w: Floats, entradas: int, ocultas: int, salidas: int) -> tuple[Floats, Floats]:
    return matrices(Network(entradas, ocultas, salidas), w)


def capa_oculta(W: Floats, X: Floats) -> Floats:
    return logistic(_sums(W, X))


def capa_de_salida(V: Floats, H: Floats, X: Floats, skip: bool, criterio: str) -> Floats:
    return CRITERIA[criterio].activation(_sums(V, np.hstack([H, X][: 1 + skip])))


def _sizes(rng: np.random.Generator) -> Iterator[Any]:
    for skip in (False, True) * 3:
        yield *(2 + rng.choice(30, 3, replace=False)).tolist(), skip
    yield edge("sin capa oculta: el perceptrón simple", 4, 0, 3, True)


def _off_by(excess: Callable[[int, int, int, bool], int]) -> Callable[..., int]:
    return lambda *case: numero_de_pesos(*case) + excess(*case)


def _by_columns(*case: Any) -> tuple[Floats, ...]:
    return tuple(layer.ravel().reshape(layer.shape, order="F") for layer in desempaquetar(*case))


def _output_first(w: Floats, *sizes: int) -> tuple[Floats, Floats]:
    return desempaquetar(np.roll(w, desempaquetar(w, *sizes)[0].size), *sizes)


def _without_bias(weights: Floats) -> Floats:
    return weights * (np.arange(weights.shape[1]) > 0)


def _bias_last(weights: Floats) -> Floats:
    return np.roll(weights, 1, axis=1)


def _skip_outside(V: Floats, H: Floats, X: Floats, skip: bool, criterio: str) -> Floats:
    direct = capa_de_salida(_without_bias(V), 0 * H, X, skip, "lineal")
    return capa_de_salida(V, H, 0 * X, skip, criterio) + direct


def _activated_with(only: str) -> Callable[..., Floats]:
    return lambda V, H, X, skip, criterio: capa_de_salida(
        V, H, X, skip, only if criterio == only else "lineal"
    )


_BIAS_LAST = (
    "La constante 1 está detrás de las demás entradas, así que cada peso multiplica a la que no le toca. En "
    "cada fila de pesos, el sesgo va el primero."
)

EXERCISES = [
    Exercise(
        expected=numero_de_pesos,
        title="Cuántos pesos hay",
        lesson=_LESSON,
        example=(4, 2, 3, True),
        cases=_sizes,
        mistakes=(
            Mistake(
                "no cuenta los sesgos",
                "Solo cuentas las conexiones entre neuronas. Los sesgos también son pesos.",
                variant=_off_by(lambda i, j, k, skip: -j - k),
            ),
            Mistake(
                "faltan los sesgos de una capa",
                "Cuentas los sesgos de una sola capa. Tienen el suyo tanto las neuronas ocultas como las de "
                "salida.",
                variant=(_off_by(lambda i, j, k, skip: -j), _off_by(lambda i, j, k, skip: -k)),
            ),
            Mistake(
                "un sesgo por capa",
                "El diagrama dibuja una sola constante por capa, pero de ella sale un peso hacia cada "
                "neurona.",
                variant=_off_by(lambda i, j, k, skip: 2 - j - k),
            ),
            Mistake(
                "no atiende a skip",
                "Cuentas lo mismo con `skip` que sin él. Las conexiones directas de las entradas a las "
                "salidas solo existen cuando es verdadero.",
                variant=[
                    lambda i, j, k, _, skip=skip: numero_de_pesos(i, j, k, skip) for skip in (False, True)
                ],
            ),
            Mistake(
                "segundo sesgo con skip",
                "Con `skip` das a cada salida un sesgo más. Ya tiene el suyo: solo se añaden las entradas.",
                variant=_off_by(lambda i, j, k, skip: skip * k),
            ),
            Mistake(
                "skip hacia una sola salida",
                "Añades una conexión directa por entrada, pero cada entrada se une con todas las salidas.",
                variant=_off_by(lambda i, j, k, skip: skip * i * (1 - k)),
            ),
        ),
        hints=(
            "Cuenta por neuronas: ¿cuántas flechas llegan a una oculta, con la de su sesgo? ¿Y a una salida?",
            "Las entradas no reciben pesos. Con `skip`, a cada salida le llega además una flecha por "
            "entrada.",
        ),
    ),
    Exercise(
        expected=desempaquetar,
        title="Del vector a las matrices",
        lesson=_LESSON,
        example=(EXAMPLE.w, 1, 2, 1),
        cases=lambda rng: ((p.w, p.net.inputs, p.hidden, p.net.outputs) for p in problems(rng)),
        mistakes=(
            Mistake(
                "rellena por columnas",
                "Las formas son correctas, pero repartes los pesos por columnas. En `w` van seguidos todos "
                "los de una misma neurona, que son una fila.",
                variant=_by_columns,
            ),
            Mistake(
                "una columna por neurona",
                "Tus matrices tienen una columna por neurona. Se pide una fila por neurona.",
                variant=(
                    lambda *case: tuple(layer.T for layer in desempaquetar(*case)),
                    lambda *case: tuple(layer.T for layer in _by_columns(*case)),
                ),
            ),
            Mistake(
                "capas en otro orden",
                "Has intercambiado las capas. Tanto en `w` como en el resultado va primero la oculta.",
                variant=(_output_first, lambda *case: desempaquetar(*case)[::-1]),
            ),
            Mistake(
                "V desde el principio del vector",
                "`W` está bien, pero `V` vuelve a empezar por el primer peso. Empieza donde acaba `W`.",
                variant=lambda w, *sizes: (desempaquetar(w, *sizes)[0], _output_first(w, *sizes)[1]),
            ),
            Mistake(
                "pierde los pesos skip",
                "Sin conexiones directas funciona. Con ellas, las filas de `V` son más largas: a la capa de "
                "salida le corresponden todos los pesos que quedan.",
                variant=lambda w, i, j, k: desempaquetar(w[: numero_de_pesos(i, j, k, False)], i, j, k),
            ),
        ),
        hints=(
            "Calcula cuántos pesos son de la capa oculta: por ahí se corta `w` en dos trozos.",
            "`reshape` rellena una matriz fila a fila, y deduce por sí mismo la dimensión que pongas como "
            "−1.",
        ),
    ),
    Exercise(
        expected=capa_oculta,
        title="La capa oculta",
        lesson=_LESSON,
        example=(EXAMPLE.layers[0], EXAMPLE.X),
        cases=lambda rng: ((p.layers[0], p.X) for p in problems(rng)),
        mistakes=(
            Mistake(
                "falta el sesgo",
                "No sumas los sesgos, que son la primera columna de `W`: los pesos de la entrada constante "
                "1.",
                variant=lambda W, X: capa_oculta(_without_bias(W), X),
            ),
            Mistake("sesgo al final", _BIAS_LAST, variant=lambda W, X: capa_oculta(_bias_last(W), X)),
            Mistake(
                "ocultas sin activar",
                "Devuelves las sumas ponderadas. Sin la logística, toda la red sería un modelo lineal.",
                variant=_sums,
            ),
            Mistake(
                "sesgo fuera de la logística",
                "Sumas el sesgo después de activar. Forma parte de la suma ponderada.",
                variant=lambda W, X: capa_oculta(_without_bias(W), X) + _sums(W, 0 * X),
            ),
            Mistake(
                "patrones en columnas",
                "Los valores son correctos, pero la matriz está traspuesta: cada patrón es una fila.",
                variant=lambda W, X: capa_oculta(W, X).T,
            ),
            Mistake(
                "devuelve también la constante",
                "Sobra la columna de unos: `H` solo lleva las activaciones de las neuronas ocultas.",
                variant=lambda W, X: with_bias(capa_oculta(W, X)),
            ),
        ),
        hints=(
            "`con_unos(X)` tiene una columna por cada columna de `W`.",
            "Busca un producto de matrices con una fila por patrón y una columna por neurona. Tendrás que "
            "trasponer una de las dos.",
        ),
    ),
    Exercise(
        expected=capa_de_salida,
        title="La capa de salida, con y sin skip",
        lesson=_LESSON,
        example=(np.array([[0.5, 2, -1, 0.25]]), EXAMPLE_H, EXAMPLE.X, True, "lineal"),
        cases=lambda rng: ((p.layers[1], p.active.hidden, p.X, p.skip, p.criterion) for p in problems(rng)),
        mistakes=(
            Mistake(
                "falta el sesgo de salida",
                "No sumas los sesgos de las salidas, que son la primera columna de `V`.",
                variant=lambda V, *rest: capa_de_salida(_without_bias(V), *rest),
            ),
            Mistake(
                "sesgo al final", _BIAS_LAST, variant=lambda V, *rest: capa_de_salida(_bias_last(V), *rest)
            ),
            Mistake(
                "falta el término skip",
                "Sin `skip` está bien. Con él, las entradas llegan también directamente a las salidas.",
                variant=lambda V, H, X, *rest: capa_de_salida(V, H, 0 * X, *rest),
            ),
            Mistake(
                "entradas antes que ocultas",
                "Con `skip` has cambiado el orden: tras el sesgo van los pesos de las neuronas ocultas, y "
                "los de las entradas al final.",
                variant=(
                    lambda V, H, X, skip, how: capa_de_salida(V, *((X, H) if skip else (H, X)), skip, how),
                    lambda V, H, X, skip, how: capa_de_salida(
                        np.roll(V, -skip * X.shape[1], axis=1), H, X, skip, how
                    ),
                ),
            ),
            Mistake(
                "skip fuera de la activación",
                "Sumas las conexiones directas después de activar. Son parte de la misma suma ponderada.",
                variant=_skip_outside,
            ),
            Mistake(
                "activa la salida lineal",
                "Aplicas la logística también con el criterio «lineal». Así la red no podría predecir nada "
                "fuera de (0, 1).",
                variant=lambda V, H, X, skip, _: capa_de_salida(V, H, X, skip, "logistica"),
            ),
            Mistake(
                "salida logística sin activar",
                "Devuelves la suma ponderada donde la salida es logística. Lo es con dos de los tres "
                "criterios; sus nombres se escriben sin tilde.",
                variant=[_activated_with(criterion) for criterion in CRITERIA],
            ),
        ),
        hints=(
            "Es otra capa como la oculta. Reúne primero, en una matriz, todo lo que llega a las salidas.",
            "`np.hstack` pone matrices una junto a otra. Sus columnas deben ir en el orden de las de `V`.",
        ),
    ),
]
