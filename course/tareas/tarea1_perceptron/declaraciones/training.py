"""The gradient of the entropy, and batch descent."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from common import zeros_and_ones
from prediction import (
    EXAMPLE_W,
    EXAMPLE_X,
    SHAPES,
    perceptron,
    unbiased,
)

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers
from nnetcourse.models.training import train
from nnetcourse.network import (
    ENTROPY,
    LOGISTIC_SQUARES,
    Criterion,
    error,
    error_gradient,
)

_LESSON = "07_retropropagacion"
_T = np.array([1.0, 0.0, 1.0])


def gradiente(w: Floats, X: Floats, t: Floats) -> Floats:
    return _gradient(w, X, t, ENTROPY)


def entrenar(w: Floats, X: Floats, t: Floats, eta: float, epocas: int) -> tuple[Floats, Floats]:
    path = _path(w, X, t, eta, epocas)
    return path[-1], error(perceptron(w, X, ENTROPY), path, X, t[:, None])


def _gradient(w: Floats, X: Floats, t: Floats, criterion: Criterion) -> Floats:
    return error_gradient(perceptron(w, X, criterion), w, np.atleast_2d(X), np.reshape(t, (-1, 1)))


def _path(w: Floats, X: Floats, t: Floats, eta: float, epocas: int, online: bool = False) -> Floats:
    return train(perceptron(w, X, ENTROPY), w, X, t[:, None], rate=eta, epochs=epocas, online=online).path


def _samples(rng: np.random.Generator) -> Iterator[tuple[Floats, Floats, Floats]]:
    for rows, inputs in SHAPES:
        yield numbers(rng, 1 + inputs, low=-1, high=1), numbers(rng, rows, inputs), zeros_and_ones(rng, rows)


def _descents(rng: np.random.Generator) -> Iterator[Any]:
    for sample, epochs in zip(_samples(rng), (2, 1, 3, 2), strict=False):
        yield *sample, float(numbers(rng, low=0.05, high=0.2)), epochs


def _ends_at(*weights: Callable[..., Floats]) -> Callable[..., bool]:
    """Whether the final weights are one of these, whatever the list of errors."""
    return lambda got, *case: any(np.allclose(got[0], each(*case), rtol=1e-7, atol=1e-10) for each in weights)


def _errors_are(errors: Callable[[Floats], Floats]) -> Callable[..., bool]:
    """Whether the final weights are right, and the errors this function of the right ones."""

    def matches(got: Any, *case: Any) -> bool:
        w, right = entrenar(*case)
        return (
            np.allclose(got[0], w)
            and got[1].shape == errors(right).shape
            and np.allclose(got[1], errors(right))
        )

    return matches


def _ascent(w: Floats, X: Floats, t: Floats, eta: float, epocas: int) -> Floats:
    for _ in range(epocas):
        w = 2 * w - _path(w, X, t, eta, 1)[-1]
    return w


def _accumulating(w: Floats, X: Floats, t: Floats, eta: float, epocas: int) -> Floats:
    previous = w
    for _ in range(epocas):
        previous, w = w, _path(w, X, t, eta, 1)[-1] + w - previous
    return w


EXERCISES = [
    Exercise(
        expected=gradiente,
        title="El gradiente de la entropía",
        lesson=_LESSON,
        example=(EXAMPLE_W, EXAMPLE_X, _T),
        cases=_samples,
        mistakes=(
            Mistake(
                "t − y en vez de y − t",
                "Tu vector es el opuesto del gradiente. El gradiente apunta hacia donde el error crece; el "
                "signo menos se pone después, al actualizar.",
                variant=lambda *case: -gradiente(*case),
            ),
            Mistake(
                "gradiente medio",
                "Divides entre el número de patrones. La entropía es una suma, y su gradiente también.",
                variant=lambda w, X, t: gradiente(w, X, t) / len(X),
            ),
            Mistake(
                "delta de otro criterio",
                "Multiplicas por la derivada de la logística, como con el error cuadrático. Con la entropía "
                "ese factor se cancela.",
                variant=[lambda w, X, t, k=k: k * _gradient(w, X, t, LOGISTIC_SQUARES) for k in (1, 0.5)],
            ),
            Mistake(
                "falta la derivada del sesgo",
                "Falta la primera componente. El sesgo es un peso más, cuya entrada vale siempre 1.",
                variant=(
                    lambda *case: gradiente(*case)[1:],
                    lambda w, X, t: unbiased(gradiente(w, X, t), X),
                ),
            ),
            Mistake(
                "derivada del sesgo al final",
                "Las derivadas están bien, pero la del sesgo debe ir la primera, como el sesgo en `w`.",
                variant=lambda *case: np.roll(gradiente(*case), -1),
            ),
            Mistake(
                "derivada del sesgo sin sumar",
                "Las derivadas de los pesos están bien. La del sesgo también es una suma sobre los "
                "patrones: un solo número.",
                when=lambda got, w, X, t: (
                    len(got) == sum(X.shape) and np.allclose(got[len(X) :], gradiente(w, X, t)[1:])
                ),
            ),
        ),
        hints=(
            "Calcula primero el vector con los P deltas, usando tu `predecir`.",
            "La derivada de cada peso es el producto escalar de ese vector por una columna de `X`. La "
            "columna del sesgo sería toda de unos.",
            "`np.append(a, v)` pone el número `a` delante del vector `v`.",
        ),
    ),
    Exercise(
        expected=entrenar,
        title="Entrenar por lotes",
        lesson=_LESSON,
        example=(EXAMPLE_W, EXAMPLE_X, _T, 0.5, 1),
        cases=_descents,
        mistakes=(
            Mistake(
                "falta el error inicial o el final",
                "Los pesos están bien, pero a la lista le falta un error. Lleva el de los pesos iniciales y, "
                "además, el de después de cada época.",
                when=lambda *seen: (
                    _errors_are(lambda e: e[1:])(*seen) or _errors_are(lambda e: e[:-1])(*seen)
                ),
            ),
            Mistake(
                "errores con una época de retraso",
                "Los pesos están bien, pero anotas cada error con las predicciones de antes de "
                "actualizarlos: el primero sale repetido, y falta el último.",
                when=_errors_are(lambda errors: np.append(errors[0], errors[:-1])),
            ),
            Mistake(
                "solo devuelve los pesos",
                "Los pesos están bien, pero hay que devolver dos cosas: los pesos y la lista de errores.",
                variant=lambda *case: entrenar(*case)[0],
            ),
            Mistake(
                "sube en vez de bajar",
                "Mueves los pesos en el sentido del gradiente, que es el que aumenta el error.",
                when=_ends_at(_ascent),
            ),
            Mistake(
                "una época de más o de menos",
                "El bucle no da exactamente `epocas` pasos. Recuerda que `range(n)` tiene n valores, y "
                "`range(1, n)` solo n − 1.",
                when=_ends_at(
                    *(lambda w, X, t, eta, n, k=k: _path(w, X, t, eta, n + k)[-1] for k in (-1, 1))
                ),
            ),
            Mistake(
                "paso con el gradiente medio",
                "Divides el paso entre el número de patrones, como en la tarea del XOR. Aquí se usa la suma.",
                when=_ends_at(lambda w, X, t, eta, epocas: _path(w, X, t, eta / len(X), epocas)[-1]),
            ),
            Mistake(
                "actualiza tras cada patrón",
                "Cambias los pesos después de cada patrón, y eso es el descenso en línea. Por lotes se da "
                "un solo paso por época, con el gradiente de todos.",
                when=_ends_at(lambda w, X, t, eta, n: _path(w, X, t, eta, n, online=True)[-1]),
            ),
            Mistake(
                "el gradiente no se recalcula",
                "La primera época está bien, pero las siguientes vuelven a usar los pesos iniciales. El "
                "gradiente se calcula de nuevo en cada época, con los pesos de ese momento.",
                when=lambda got, w, X, t, eta, epocas: (
                    epocas > 1
                    and any(np.allclose(got[0], _path(w, X, t, eta * k, 1)[-1]) for k in (1, epocas))
                ),
            ),
            Mistake(
                "acumulador sin poner a cero",
                "La primera época está bien, pero en las siguientes arrastras los gradientes anteriores. La "
                "suma empieza de cero en cada época.",
                when=lambda got, *case: case[4] > 1 and np.allclose(got[0], _accumulating(*case)),
            ),
        ),
        hints=(
            "Ya tienes las piezas: `gradiente` para el paso, y `predecir` y `entropia` para el error.",
            "Anota el primer error antes del bucle. Dentro, actualiza los pesos y después anota el nuevo "
            "error.",
            "`w -= …` modifica el array de quien te llama; `w = w - …` crea uno nuevo.",
        ),
        rtol=1e-5,
        atol=1e-5,
    ),
]
