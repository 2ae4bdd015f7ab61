"""The project: baselines, a held-out error, and a model for the strength of concrete, scored in bands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from concrete import KINDS, hormigon, planta

from nnetcourse.arrays import Booleans, Floats, Integers
from nnetcourse.exercises import Case, Exercise, Given, Mistake, Score, edge, numbers
from nnetcourse.models.linear import least_squares
from nnetcourse.network import LINEAR_SQUARES, with_bias

PUBLIC = True

__all__ = ["BANDS", "EXERCISES", "hormigon", "planta"]

Method = Callable[[Floats, Floats, Floats], Floats]
#: The mean error that is scored, what it is the mean of, and the next thing to try.
_Review = tuple[float, str, str]
#: The share of the points for a mean error, relative to the linear model's, below each limit.
BANDS = ((0.65, 1.0), (0.80, 0.7), (0.95, 0.4))
#: The last is tried twice. It is a precise one, whose predictions change least with the random starts.
_PLANTS = list(reversed(KINDS)) * 6
_FEW = 40
_DEPENDENT = Mistake(
    "tipifica los patrones nuevos con sus propios datos",
    "La predicción de un patrón cambia según qué otros lo acompañen en `X_nuevos`, y debe depender solo de "
    "él y del entrenamiento. Suele pasar al tipificar `X_nuevos` con sus propias medias y desviaciones: usa "
    "las de `X`.",
)
_TOO_SIMPLE = (
    "Con los datos bien tipificados, un error así suele ser de un modelo demasiado simple: pocas neuronas, "
    "mucho decaimiento o pocas iteraciones."
)
_CHECK_SCALING = (
    "Comprueba tres cosas: que aprendes de los argumentos `X` y `t`, y no de los datos de tu planta; que "
    "tipificas las entradas y la respuesta; y que tipificas `X_nuevos` con la `X` original, no con una ya "
    "tipificada."
)
_LIBRARY = ("nnetcourse.models", "nnetcourse.network", "nnetcourse.optimize")


def recm(y: Floats, t: Floats) -> float:
    return float(LINEAR_SQUARES.terms(np.ravel(y), np.ravel(t)).mean() ** 0.5)


def base_lineal(X: Floats, t: Floats, X_nuevos: Floats) -> Floats:
    return with_bias(X_nuevos) @ _coefficients(with_bias(X), t)


def error_relativo(metodo: Method, X: Floats, t: Floats, reservados: Booleans) -> float:
    return _ratio(metodo, X, t, ~reservados, reservados)


def modelo_validado(X: Floats, t: Floats, X_nuevos: Floats) -> Floats:
    """Only the shape of an answer: the bands compare it with the true responses."""
    return np.full(len(X_nuevos), t.mean())


def modelo(X: Floats, t: Floats, X_nuevos: Floats) -> Floats:
    return modelo_validado(X, t, X_nuevos)


def _coefficients(matrix: Floats, t: Floats) -> Floats:
    return np.ravel(least_squares(matrix, np.reshape(t, (-1, 1)))[0])


def _ratio(method: Method, X: Floats, t: Floats, *rows: Booleans) -> float:
    """The method's error over the linear model's, trained on the first ``rows`` and tried on the second."""
    errors = [recm(each(X[rows[0]], t[rows[0]], X[rows[1]]), t[rows[1]]) for each in (method, base_lineal)]
    return float(np.divide(errors[0], errors[1]))


def _neighbours(count: int) -> Method:
    def vecinos(X: Floats, t: Floats, X_nuevos: Floats) -> Floats:
        distances = np.square(X_nuevos[:, None] - X).sum(axis=2)
        return t[distances.argsort(axis=1, kind="stable")[:, :count]].mean(axis=1)

    return vecinos


def _pairs(rng: np.random.Generator) -> Iterator[Any]:
    yield from ((numbers(rng, count), numbers(rng, count)) for count in (3, 4, 5, 8))


def _regressions(rng: np.random.Generator) -> Iterator[Any]:
    for rows, inputs, new in (4, 1, 3), (5, 2, 4), (7, 3, 2), (8, 2, 5):
        yield numbers(rng, rows, inputs), numbers(rng, rows, low=2, high=9), numbers(rng, new, inputs)
    yield edge("un solo patrón nuevo", numbers(rng, 5, 2), numbers(rng, 5, low=2, high=9), numbers(rng, 1, 2))


def _splits(rng: np.random.Generator) -> Iterator[Any]:
    for rows, inputs, count in (9, 1, 2), (11, 2, 3), (12, 1, 3), (13, 2, 2):
        method = Given(_neighbours, count, label=f"un método que promedia los {count} patrones más cercanos")
        yield method, numbers(rng, rows, inputs), numbers(rng, rows), rng.permutation(rows) < 4


def _plants(kinds: Sequence[str | None], rng: np.random.Generator) -> Iterator[Case]:
    for kind in kinds:
        *given, hidden = planta(rng, kind)
        yield Case(tuple(given), hidden=hidden)
    X, t, new = given
    rows = _strongest(hidden)
    yield Case((X, t, new[rows]), "la última planta, con solo algunos de sus patrones nuevos", hidden[rows])


def _strongest(responses: Floats) -> Integers:
    """A few rows whose statistics are far from those of the whole table."""
    return np.sort(responses.argsort()[-_FEW:])


def _depends_on_company(among_all: Floats, apart: Floats, t: Floats) -> bool:
    """Whether the same rows' predictions differ by more than other random starts would explain.

    A fit that stalls predicts a constant, which says nothing either way.
    """
    learnt = min(among_all.std(), apart.std()) > 0.1 * t.std()
    return bool(learnt and np.median(np.abs(apart - among_all)) > 0.6 * t.std())


def _by_kind(ratios: Floats) -> _Review:
    """By each kind's median: the best of methods misses the wave in a plant now and then."""
    medians = {kind: float(np.median(ratios[np.array(_PLANTS) == kind])) for kind in KINDS}
    if min(medians.values()) > 0.9:
        advice = _CHECK_SCALING
    elif medians["ruidosa"] > 0.92:
        advice = (
            "En las ruidosas tu red aprende el ruido: necesitan mucho más decaimiento que las demás. Elígelo "
            "dentro de la función, por validación cruzada, y no por el error de entrenamiento."
        )
    elif medians["precisa"] > 0.8:
        advice = (
            "En las precisas tu red es demasiado rígida: necesitan muy poco decaimiento, y neuronas "
            "suficientes. Haz que la validación cruzada pueda elegir también valores pequeños."
        )
    else:
        advice = (
            "Puede que tus redes se queden en mínimos locales. Usa más arranques, también al validar, y "
            "quédate con el mejor. Mira también que haya neuronas suficientes, y que tu "
            "rejilla no se salte decaimientos intermedios."
        )
    each = ", ".join(f"{kind}s: {median:.3g}" for kind, median in medians.items())
    return sum(medians.values()) / len(medians), f"los tres tipos de planta (medianas de las {each})", advice


def _one_by_one(ratios: Floats) -> _Review:
    if not ratios.mean() < BANDS[-1][0]:
        advice = _CHECK_SCALING + f" {_TOO_SIMPLE}" * bool(ratios.mean() < 1.1)
    elif np.ptp(ratios) > 0.2:
        advice = "Unas plantas van mucho peor que otras: puede que la red caiga en mínimos locales."
    else:
        advice = _TOO_SIMPLE
    each = ", ".join(f"{ratio:.3g}" for ratio in ratios)
    return float(ratios.mean()), f"{len(ratios)} plantas ({each})", advice


def _score(review: Callable[[Floats], _Review], results: list[Floats], cases: list[Case]) -> Score:
    (*results, apart), cases = results, cases[:-1]
    with np.errstate(over="ignore", invalid="ignore"):
        dependent = _depends_on_company(results[-1][_strongest(cases[-1].hidden)], apart, cases[-1].args[1])
        ratios = [
            recm(result, case.hidden) / recm(base_lineal(*case.args), case.hidden)
            for result, case in zip(results, cases, strict=True)
        ]
        mean, where, advice = review(np.array(ratios))
    share = next((share for limit, share in BANDS if mean < limit), 0.0)
    text = f"Error relativo al del modelo lineal: {mean:.3g} de media en {where}."
    if dependent:
        share = min(share, BANDS[1][1])
        text += f" Vale el {100 * share:.0f} % de los puntos; con este fallo no se llega al 100 %."
        return Score(share, text, mistake=_DEPENDENT)
    if share == 1:
        return Score(share, text)
    limit, better = next(band for band in reversed(BANDS) if band[1] > share)
    text += f" Vale el {100 * share:.0f} % de los puntos; con menos de {limit:g}, el {100 * better:.0f} %."
    return Score(share, text, advice)


_POINTS = np.arange(5.0)[:, None], np.array([2.0, 1.0, 6.0, 8.0, 8.0])

EXERCISES = [
    Exercise(
        expected=recm,
        title="La raíz del error cuadrático medio",
        lesson="06_validacion_cruzada",
        example=(np.array([30.0, 42.0, 25.0]), np.array([33.0, 38.0, 25.0])),
        cases=_pairs,
        mistakes=(
            Mistake(
                "falta la raíz",
                "Es el error cuadrático medio. Falta la raíz, que lo devuelve a las unidades de la "
                "respuesta.",
                variant=lambda y, t: recm(y, t) ** 2,
            ),
            Mistake(
                "suma en vez de media",
                "No divides entre el número de patrones, así que tu error crece con el tamaño de la muestra.",
                variant=lambda y, t: recm(y, t) * len(t) ** 0.5,
            ),
            Mistake(
                "raíz antes de la media",
                "Tomas la raíz demasiado pronto. Es lo último: primero los cuadrados, después su media.",
                variant=(lambda y, t: np.abs(y - t).mean(), lambda y, t: recm(y, t) / len(t) ** 0.5),
            ),
        ),
        hints=(
            "Lee el nombre al revés: error, cuadrado, media y raíz.",
            "`np.mean` y `np.sqrt` hacen los dos últimos pasos.",
        ),
    ),
    Exercise(
        expected=base_lineal,
        title="El modelo lineal de referencia",
        lesson="04_regresion",
        example=(_POINTS[0][:3], _POINTS[1][:3], _POINTS[0][3:]),
        cases=_regressions,
        mistakes=(
            Mistake(
                "sin ordenada en el origen",
                "Tu modelo pasa por el origen. Le falta el término constante, que es el coeficiente de una "
                "columna de unos.",
                variant=lambda X, t, X_nuevos: X_nuevos @ _coefficients(X, t),
            ),
            Mistake(
                "predice el entrenamiento",
                "Devuelves los valores ajustados de `X`, y se piden las predicciones para `X_nuevos`.",
                variant=lambda X, t, X_nuevos: base_lineal(X, t, X),
            ),
            Mistake(
                "devuelve los coeficientes",
                "Esos son los coeficientes. Falta usarlos para predecir `X_nuevos`.",
                variant=lambda X, t, X_nuevos: _coefficients(with_bias(X), t),
            ),
        ),
        hints=(
            "`lm` admite dos arrays, las entradas y las respuestas, en lugar de una fórmula y una tabla.",
            "El modelo que devuelve `lm` tiene un método `predict`.",
        ),
        allowed=_LIBRARY,
        atol=1e-6,
    ),
    Exercise(
        expected=error_relativo,
        title="El error sobre patrones reservados",
        lesson="06_validacion_cruzada",
        example=(Given(_neighbours, 5, label="base_media"), *_POINTS, np.arange(5) > 2),
        cases=_splits,
        mistakes=(
            Mistake(
                "entrena con los reservados",
                "Los patrones reservados entran en el entrenamiento. El método ya ha visto sus respuestas, "
                "y el error sale engañosamente bueno.",
                variant=lambda metodo, X, t, held: _ratio(metodo, X, t, held | True, held),
            ),
            Mistake(
                "error de entrenamiento",
                "Mides el error en los mismos patrones con los que entrenas, y eso premia el sobreajuste.",
                variant=lambda metodo, X, t, held: _ratio(metodo, X, t, ~held, ~held),
            ),
            Mistake(
                "partes intercambiadas",
                "Entrenas con los reservados y mides con los demás. Es al revés: `True` marca los que no se "
                "usan para entrenar.",
                variant=lambda metodo, X, t, held: error_relativo(metodo, X, t, ~held),
            ),
            Mistake(
                "cociente invertido",
                "El error del modelo lineal va en el denominador: un resultado menor que 1 significa "
                "mejorarlo.",
                variant=lambda *case: 1 / error_relativo(*case),
            ),
        ),
        hints=(
            "`X[reservados]` son las filas marcadas con `True`, y `X[~reservados]`, las demás.",
            "`metodo` y tu `base_lineal` reciben los mismos tres argumentos. Compara cada resultado con las "
            "respuestas de los reservados mediante `recm`.",
        ),
        allowed=_LIBRARY,
    ),
    Exercise(
        expected=modelo_validado,
        title="Tu modelo",
        lesson="05_sobreajuste",
        example=(),
        cases=partial(_plants, _PLANTS),
        bands=partial(_score, _by_kind),
        mistakes=(
            Mistake(
                "predice el entrenamiento",
                "Devuelves un valor por cada fila de `X`, y se piden las predicciones para `X_nuevos`.",
                when=lambda got, X, t, X_nuevos: len(got) == len(X),
            ),
            Mistake(
                "predicciones tipificadas",
                "Tus predicciones rondan el 0: siguen en la escala tipificada. Devuélvelas a las unidades "
                "de `t`, con la media y la desviación típica del entrenamiento.",
                when=lambda got, X, t, X_nuevos: abs(got.mean()) < t.std(),
            ),
            Mistake(
                "solo el modelo lineal",
                "Tus predicciones son las del modelo lineal, que es la referencia que hay que mejorar. Hace "
                "falta una capa oculta.",
                when=lambda got, X, t, X_nuevos: recm(got, base_lineal(X, t, X_nuevos)) < 0.02 * t.std(),
            ),
            Mistake(
                "predicciones fuera de escala",
                "Tus predicciones están muy lejos de los valores de `t`. Revisa cómo "
                "deshaces la tipificación "
                "de la respuesta: una sola vez, y con las operaciones en el orden inverso.",
                when=lambda got, X, t, X_nuevos: abs(got.mean() - t.mean()) > 10 * t.std(),
            ),
            Mistake(
                "predicciones casi constantes",
                "Predices casi lo mismo para todos los patrones. Pasa si a la red le llegan datos sin "
                "tipificar, al entrenar o al predecir; si el decaimiento es enorme; o si no devuelves a las "
                "predicciones la desviación típica de `t`.",
                when=lambda got, X, t, X_nuevos: got.std() < 0.11 * t.std(),
            ),
            _DEPENDENT,
        ),
        hints=(
            "Cada sensor tiene sus unidades, y `t` las suyas. Con números tan grandes las neuronas ocultas "
            "se saturan: tipifica las entradas y la respuesta, con las medias y desviaciones de `X` y `t`.",
            "Prueba una misma red en los tres tipos de planta, con decaimientos de 0.001 a 1. El mejor no es "
            "el mismo, así que tu función tiene que elegirlo con los datos que recibe.",
            "`cross_validate` admite arrays y una lista de decaimientos, y deja el ganador en `best`. Con "
            "unas ocho neuronas y cuatro o cinco partes basta.",
            "Un solo arranque suele quedarse en un mínimo local. Usa dos o tres al validar, y unos diez para "
            "el modelo final.",
        ),
        allowed=_LIBRARY,
        seconds=30,
    ),
]
# A notebook whose statement asks for ``modelo`` is scored as that statement says: on four plain plants.
EXERCISES.append(
    replace(
        EXERCISES[-1],
        expected=modelo,
        seconds=20,
        cases=partial(_plants, [None] * 4),
        bands=partial(_score, _one_by_one),
        hints=(*EXERCISES[-1].hints[:1], _TOO_SIMPLE),
    )
)
