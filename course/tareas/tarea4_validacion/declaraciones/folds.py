"""Dealing the rows into folds, and cross-validation with and without scaling."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from protocol import (
    PLAIN,
    SCALED,
    Learn,
    Predict,
    datasets,
    dealt_data,
    mean_squared,
)
from scaling import with_n

from nnetcourse.arrays import Floats, Integers
from nnetcourse.exercises import Exercise, Given, Mistake, edge
from nnetcourse.models.rrandom import RRandom
from nnetcourse.network import with_bias

_LESSON = "06_validacion_cruzada"


def stream(seed: Any) -> Given:
    return Given(RRandom, int(seed), label=f"RRandom({seed})")


def mean_model() -> Learn:
    return lambda X, T: lambda new: np.full((len(new), 1), T.mean())


def weighted_neighbours() -> Learn:
    """Like a network with decay, it depends on the units of both X and T; and it has no iterations."""

    def learn(X: Floats, T: Floats) -> Predict:
        def predict(new: Floats) -> Floats:
            nearness = 1 / (1 + np.square(new[:, None] - X).sum(axis=-1))
            return nearness @ np.arcsinh(T) / with_bias(nearness).sum(axis=1, keepdims=True)

        return predict

    return learn


def repartir(n: int, partes: int, rng: RRandom) -> Integers:
    return (rng.sample(n) - 1) % partes + 1


def validacion_cruzada(ajustar: Learn, X: Floats, T: Floats, iparte: Integers) -> Floats:
    return PLAIN(ajustar, X, T, iparte)


def validacion_tipificada(ajustar: Learn, X: Floats, T: Floats, iparte: Integers) -> Floats:
    return SCALED(ajustar, X, T, iparte)


def _deals(rng: np.random.Generator) -> Iterator[Any]:
    yield from ((n, parts, stream(rng.integers(1000))) for n, parts in ((11, 3), (14, 4), (13, 5), (32, 10)))
    yield edge("el reparto es exacto", 12, 3, stream(rng.integers(1000)))
    yield edge("tantas partes como filas", 8, 8, stream(rng.integers(1000)))


def _counts(labels: Any, parts: int) -> Integers:
    return (labels == np.arange(1, parts + 1)[:, None]).sum(axis=1)


def _is_balanced(labels: Any, n: int, parts: int) -> bool:
    counts = _counts(labels, parts)
    return bool(len(labels) == counts.sum() == n and np.ptp(counts) <= 1)


def _is_regular(labels: Any, parts: int) -> bool:
    """In increasing order, or in a repeating cycle."""
    return bool((np.diff(labels) >= 0).all() or (labels == np.resize(labels[:parts], len(labels))).all())


_LEAKY = replace(SCALED, x_fit="everything", x_judge="everything", t_fit="everything", t_judge="everything")
_MEAN = Given(mean_model, label="un modelo que predice siempre la media de sus objetivos")
_NEIGHBOURS = Given(weighted_neighbours, label="un modelo que pondera los patrones cercanos")
_EXAMPLE = (
    _MEAN,
    np.arange(1.0, 6)[:, None],
    np.array([[1.0], [2], [3], [6], [5]]),
    np.array([1, 2, 1, 2, 1]),
)


def _validations(rng: np.random.Generator) -> Iterator[Any]:
    yield from ((_NEIGHBOURS, *data) for data in datasets(rng))
    yield edge("una fila en cada parte", _NEIGHBOURS, *dealt_data(rng, 4, 1, 4))


def _with_loss(loss: Callable[[Floats, Floats], Any]) -> Callable[..., Floats]:
    return replace(PLAIN, loss=loss)


FROM_ZERO = Mistake(
    "empieza en la parte 0",
    "Tu primer error es `nan`, porque la parte 0 no existe y no tiene filas. Las partes van de 1 a K, ambos "
    "incluidos, y `range(K)` va de 0 a K − 1.",
    when=lambda got, *case: got.ndim == 1 and np.isnan(got[0]) and np.isfinite(got[1:]).all(),
)


def only_the_mean(function: Callable[..., Floats]) -> Mistake:
    return Mistake(
        "devuelve solo la media",
        "La media es correcta, pero se pide el error de cada parte: su dispersión dice cuánto fiarse de "
        "ella.",
        variant=lambda *case: function(*case).mean(),
    )


EXERCISES = [
    Exercise(
        expected=repartir,
        title="Repartir las filas",
        lesson=_LESSON,
        example=(7, 3, stream(2)),
        cases=_deals,
        mistakes=(
            Mistake(
                "partes numeradas desde 0",
                "El reparto es bueno, pero las partes se numeran desde 1.",
                variant=lambda n, parts, rng: repartir(n, parts, rng) - 1,
            ),
            Mistake(
                "sortea cada fila por separado",
                "Sorteas la parte de cada fila con reemplazamiento: salen partes desiguales, y alguna puede "
                "quedar vacía. Baraja unas etiquetas que ya estén equilibradas.",
                variant=lambda n, parts, rng: rng.sample(parts, n, replace=True),
            ),
            Mistake(
                "partes sin barajar",
                "Las etiquetas siguen en orden. Si la tabla viene ordenada, como `iris`, las partes no serán "
                "muestras al azar. `sample` devuelve un array nuevo: no cambia el que recibe.",
                when=lambda got, n, parts, rng: len(got) == n and np.ptp(got) > 0 and _is_regular(got, parts),
            ),
            Mistake(
                "pierde las filas que sobran",
                "Cuando la división no es exacta, te quedan filas sin parte. Las que sobran se reparten "
                "también, una a cada una de las primeras partes.",
                when=lambda got, n, parts, rng: _counts(got, parts).sum() == n - n % parts < n,
            ),
            Mistake(
                "otro reparto que el pedido",
                "Tu reparto es equilibrado, pero no es el pedido para esa semilla. Parte de las etiquetas "
                "en el orden del enunciado, y barájalas una sola vez con el `rng` que recibes.",
                when=lambda got, n, parts, rng: _is_balanced(got, n, parts),
            ),
        ),
        hints=(
            "El resto de dividir 0, 1, 2, … por `partes` recorre las partes una y otra vez, desde 0.",
            "Construye primero las n etiquetas sin barajar, y compáralas con las del ejemplo.",
        ),
    ),
    Exercise(
        expected=validacion_cruzada,
        title="La validación cruzada",
        lesson=_LESSON,
        example=_EXAMPLE,
        cases=_validations,
        mistakes=(
            Mistake(
                "error de entrenamiento",
                "Mides el error en las mismas filas con las que ajustas, y eso premia al modelo que "
                "memoriza. Se mide en la parte reservada.",
                variant=(replace(PLAIN, judged_on="train"), replace(PLAIN, fitted_on="test")),
            ),
            Mistake(
                "ajusta con todas las filas",
                "El modelo ya ha visto las filas con las que lo juzgas. Hay que ajustarlo de nuevo para cada "
                "parte, sin ella.",
                variant=replace(PLAIN, fitted_on="everything"),
            ),
            Mistake(
                "entrenamiento y prueba intercambiados",
                "Ajustas con una sola parte y pruebas con las demás. Es al revés.",
                variant=replace(PLAIN, fitted_on="test", judged_on="train"),
            ),
            Mistake(
                "suma en vez de media",
                "Sumas los cuadrados, así que las partes con más filas parecen peores. Se pide su media.",
                variant=_with_loss(lambda y, t: mean_squared(y, t) * len(t)),
            ),
            Mistake(
                "otra medida del error",
                "Usas una raíz, un valor absoluto o el cuadrado de la media. Se pide la media de los "
                "cuadrados.",
                variant=(
                    _with_loss(lambda y, t: np.sqrt(mean_squared(y, t))),
                    _with_loss(lambda y, t: np.abs(y - t).mean()),
                    _with_loss(lambda y, t: np.square((y - t).mean())),
                ),
            ),
            Mistake(
                "fila contra columna",
                "Restas un vector y una columna, y NumPy compara cada predicción con todos los objetivos. "
                "Los dos deben tener la misma forma.",
                variant=_with_loss(lambda y, t: mean_squared(*np.broadcast_arrays(y.T, t))),
            ),
            Mistake(
                "falta la última parte",
                "No llegas a la última parte. Van de 1 a K, ambos incluidos, y `range` no incluye su final.",
                variant=lambda *case: validacion_cruzada(*case)[:-1],
            ),
            only_the_mean(validacion_cruzada),
            FROM_ZERO,
        ),
        hints=(
            "Comparar `iparte` con un número da un array de `True` y `False`, que sirve para elegir filas "
            "de `X` y de `T`. `~` da el contrario.",
            "Hay dos llamadas por parte: `ajustar` devuelve una función, y esa función devuelve las "
            "predicciones.",
        ),
    ),
    Exercise(
        expected=validacion_tipificada,
        title="Tipificar sin fugas",
        lesson=_LESSON,
        example=_EXAMPLE,
        cases=_validations,
        mistakes=(
            Mistake(
                "tipifica antes de partir",
                "Tipificas con todas las filas, así que las de prueba influyen en el entrenamiento: es una "
                "fuga. Las medias y desviaciones se miden en cada vuelta, sin la parte reservada.",
                variant=(
                    replace(SCALED, x_fit="everything", x_judge="everything"),
                    _LEAKY,
                    replace(_LEAKY, scaled_error=True),
                ),
            ),
            Mistake(
                "la prueba se tipifica con sus propios datos",
                "Mides la parte de prueba para transformarla. El modelo aprendió en las unidades del "
                "entrenamiento, y solo entiende esas.",
                variant=(
                    replace(SCALED, x_judge="test"),
                    replace(SCALED, t_judge="test"),
                    replace(SCALED, x_judge="test", t_judge="test"),
                ),
            ),
            Mistake(
                "la prueba no se tipifica",
                "El modelo aprende con entradas tipificadas, y le pides que prediga con las originales. Si "
                "has guardado lo tipificado con el mismo nombre, has perdido la referencia.",
                variant=(replace(SCALED, x_judge=""), replace(SCALED, x_judge="", t_judge="")),
            ),
            Mistake(
                "predicciones sin destipificar",
                "Comparas predicciones tipificadas con objetivos en sus unidades originales.",
                variant=replace(SCALED, t_judge=""),
            ),
            Mistake(
                "error en unidades tipificadas",
                "Mides el error en unidades tipificadas, que cambian de una parte a otra y no se pueden "
                "comparar con las de otro modelo. Se pide en las de `T`.",
                variant=replace(SCALED, scaled_error=True),
            ),
            Mistake(
                "falta tipificar una de las tablas",
                "El modelo recibe `X` o `T` en sus unidades originales. Se tipifican las dos.",
                variant=(replace(SCALED, t_fit="", t_judge=""), replace(SCALED, x_fit="", x_judge=""), PLAIN),
            ),
            Mistake(
                "n en vez de n − 1",
                "Las desviaciones dividen por n. Usa tus funciones anteriores, que dividen por n − 1.",
                variant=replace(SCALED, measure=with_n),
            ),
            only_the_mean(validacion_tipificada),
            FROM_ZERO,
        ),
        hints=(
            "Parte de tu `validacion_cruzada`. Dentro del bucle, guarda las filas de entrenamiento de `X` y "
            "de `T` sin transformar: son las dos referencias.",
            "Se tipifican tres tablas y se destipifica una. Los objetivos de prueba no se tocan.",
        ),
    ),
]
