"""Prediction from a weight vector."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers
from nnetcourse.network import (
    ENTROPY,
    LINEAR_SQUARES,
    SOFTMAX,
    Criterion,
    Network,
    logistic,
    predict,
    with_bias,
)

EXAMPLE_W, EXAMPLE_X = np.array([0.5, 1.0, -1.0]), np.array([[1.0, 2.0], [0.0, -1.0], [2.0, 1.0]])
#: Patterns and inputs of the cases.
SHAPES = ((3, 1), (4, 2), (2, 3), (6, 4), (5, 3))


def perceptron(w: Floats, X: Floats, criterion: Criterion) -> Network:
    inputs = X.shape[-1]
    return Network(inputs, 0, w.shape[-1] // (1 + inputs), criterion, skip=True)


def _outputs(w: Floats, X: Floats, criterion: Criterion) -> Floats:
    """Shape (P, K), or (K,) for one pattern given as a vector."""
    return predict(perceptron(w, X, criterion), w, np.atleast_2d(X)).reshape(*X.shape[:-1], -1)


def predecir(w: Floats, X: Floats) -> Floats:
    return _outputs(w, X, ENTROPY)[..., 0]


def probabilidades(w: Floats, X: Floats) -> Floats:
    return _outputs(w, X, SOFTMAX)


def _neurons(rng: np.random.Generator) -> Iterator[Any]:
    for rows, inputs in SHAPES:
        yield numbers(rng, 1 + inputs, low=-1, high=1), numbers(rng, rows, inputs)
    yield edge("un solo patrón", numbers(rng, 3, low=-1, high=1), numbers(rng, 1, 2))


def _layers(rng: np.random.Generator) -> Iterator[Any]:
    for rows, inputs, classes in (2, 1, 3), (5, 2, 4), (2, 4, 3), (5, 3, 2):
        yield numbers(rng, classes * (1 + inputs), low=-1, high=1), numbers(rng, rows, inputs)


def _by_class(w: Floats, X: Floats) -> Floats:
    return w.reshape(-1, 1 + X.shape[1])


def unbiased(w: Floats, X: Floats) -> Floats:
    return w * (np.arange(len(w)) % (1 + X.shape[1]) > 0)


EXERCISES = [
    Exercise(
        expected=predecir,
        title="Predecir con una neurona",
        lesson="02_clasificacion",
        example=(EXAMPLE_W, EXAMPLE_X),
        cases=_neurons,
        mistakes=(
            Mistake(
                "falta el sesgo",
                "No sumas el sesgo. Es `w[0]`, y no multiplica a ninguna columna de `X`.",
                variant=lambda w, X: predecir(unbiased(w, X), X),
            ),
            Mistake(
                "sesgo al final",
                "Tomas como sesgo el último peso. En el orden de `nnet` es el primero.",
                variant=lambda w, X: predecir(np.roll(w, 1), X),
            ),
            Mistake(
                "sesgo fuera de la activación",
                "Sumas el sesgo después de la logística, y es parte de la suma ponderada: va dentro.",
                variant=lambda w, X: w[0] + predecir(unbiased(w, X), X),
            ),
            Mistake(
                "falta la activación",
                "Devuelves la suma ponderada z. Para que sea una probabilidad, falta pasarla por la "
                "logística.",
                variant=lambda w, X: _outputs(w, X, LINEAR_SQUARES)[:, 0],
            ),
            Mistake(
                "* en lugar de @",
                "`*` multiplica elemento a elemento, y no suma: obtienes un valor por cada entrada, en vez "
                "de uno por patrón. El producto de una matriz por un vector se escribe `@`.",
                variant=(lambda w, X: logistic(w[0] + X * w[1:]), lambda w, X: logistic(with_bias(X) * w)),
            ),
        ),
        hints=(
            "`w[0]` es el sesgo, y `w[1:]` son los pesos de las entradas.",
            "Una matriz P × I por un vector de I elementos, con `@`, da las P sumas de una vez.",
        ),
    ),
    Exercise(
        expected=probabilidades,
        title="Predecir entre varias clases",
        lesson="02_clasificacion",
        example=(np.array([0.0, 1.0, 0.5, -1.0, -1.0, 0.5]), np.array([[2.0]])),
        cases=_layers,
        mistakes=(
            Mistake(
                "pesos en otro orden",
                "Repartes mal los pesos. Van seguidos los 1 + I de la primera clase, con su sesgo delante; "
                "después, los de la segunda. Y `reshape` rellena fila a fila.",
                variant=(
                    lambda w, X: probabilidades(w.reshape(1 + X.shape[1], -1).T.ravel(), X),
                    lambda w, X: probabilidades(np.roll(_by_class(w, X), 1, axis=1).ravel(), X),
                ),
            ),
            Mistake(
                "faltan los sesgos",
                "No sumas los sesgos. Cada clase tiene el suyo, que es el primero de su grupo de pesos.",
                variant=lambda w, X: probabilidades(unbiased(w, X), X),
            ),
            Mistake(
                "falta softmax",
                "Devuelves las sumas ponderadas. Softmax las convierte en probabilidades que suman 1.",
                variant=lambda w, X: _outputs(w, X, LINEAR_SQUARES),
            ),
            Mistake(
                "logística en cada salida",
                "Aplicas la logística a cada salida. Con varias clases las salidas son lineales, y pasan "
                "directamente a softmax.",
                variant=(
                    lambda w, X: _outputs(w, X, ENTROPY),
                    lambda w, X: SOFTMAX.activation(_outputs(w, X, ENTROPY)),
                ),
            ),
            Mistake(
                "patrones en las columnas",
                "Tu matriz está traspuesta. Debe tener una fila por patrón y una columna por clase, ya "
                "antes de aplicar softmax.",
                when=lambda got, w, X: got.shape == probabilidades(w, X).T.shape,
            ),
        ),
        hints=(
            "Si `X` tiene I columnas, cada clase tiene 1 + I pesos. Con eso sabes cuántas clases hay.",
            "Convierte `w` con `reshape` en una matriz con una fila por clase: su primera columna son los "
            "sesgos.",
            "Las sumas ponderadas forman una matriz P × K. Para obtenerla con `@` tendrás que trasponer los "
            "pesos.",
        ),
    ),
]
