"""Two measures from a confusion matrix, and the cost of a threshold."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Booleans, Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers

PUBLIC = True

_LESSON = "12_datos_reales"


def sensibilidad_y_precision(real: Booleans, predicho: Booleans) -> tuple[float, float]:
    return float(predicho[real].mean()), float(real[predicho].mean())


def coste_total(p: Floats, real: Booleans, corte: float, c_fp: float, c_fn: float) -> float:
    return float(np.where(real, c_fn, c_fp) @ ((p > corte) != real))


def _masks(rng: np.random.Generator, *counts: int) -> Booleans:
    """The real and predicted rows, with so many true positives, misses, false alarms and true negatives."""
    pairs = np.repeat([[True, True], [True, False], [False, True], [False, False]], counts, axis=0)
    return rng.permutation(pairs).T.copy()


def _predictions(rng: np.random.Generator) -> Iterator[Any]:
    for hits in 1, 2, 3, 4:
        yield tuple(_masks(rng, hits, *rng.permutation(4)[:3] + 1))
    yield edge("ningún acierto entre los positivos", *_masks(rng, 0, 2, 1, 1))


def _decisions(rng: np.random.Generator) -> Iterator[Any]:
    for cut in 0.2, 0.3, 0.6, 0.7:
        real, flagged = _masks(rng, 1, *rng.permutation(3) + 1)
        p = np.round(cut + np.where(flagged, 1, -1) * numbers(rng, len(real), low=0.01, high=0.19), 2)
        yield p, real, cut, int(rng.integers(1, 4)), int(rng.integers(4, 10))
    yield edge("una probabilidad igual al corte", np.array([0.5, 0.8]), np.array([True, False]), 0.5, 1, 4)


EXERCISES = [
    Exercise(
        expected=sensibilidad_y_precision,
        title="La sensibilidad y la precisión",
        lesson=_LESSON,
        example=(np.arange(6) < 4, np.isin(np.arange(6), [0, 4])),
        cases=_predictions,
        mistakes=[
            Mistake(
                "denominadores cambiados",
                "Están al revés. La sensibilidad se mide sobre los que son positivos; la precisión, sobre "
                "los que el modelo señala.",
                variant=lambda real, predicho: sensibilidad_y_precision(predicho, real),
            ),
            Mistake(
                "cuenta todos los aciertos",
                "En el numerador cuentas también los negativos acertados. Solo van los casos que son "
                "positivos y además están señalados.",
                variant=lambda real, predicho: tuple((real == predicho).sum() / np.sum([real, predicho], 1)),
            ),
        ],
        hints=[
            "Las dos tienen el mismo numerador: los verdaderos positivos.",
            "`real & predicho` marca los casos que cumplen las dos cosas, y `.sum()` los cuenta.",
        ],
    ),
    Exercise(
        expected=coste_total,
        title="El coste de un umbral",
        lesson=_LESSON,
        example=(np.array([0.9, 0.6, 0.4, 0.1]), np.arange(4) == 3, 0.5, 1, 4),
        cases=_decisions,
        mistakes=[
            Mistake(
                "costes cambiados",
                "Cada error paga el coste del otro. Un falso positivo es un caso señalado que no lo merecía.",
                variant=lambda p, real, corte, c_fp, c_fn: coste_total(p, real, corte, c_fn, c_fp),
            ),
            Mistake(
                "señala los empates",
                "Señalas también un caso cuya probabilidad es igual al corte, y tiene que ser mayor.",
                variant=lambda p, real, corte, c_fp, c_fn: coste_total(p, real, corte - 1e-9, c_fp, c_fn),
            ),
        ],
        hints=[
            "Empieza por la máscara de los casos señalados.",
            "Un falso positivo está señalado y no es positivo. Las máscaras se unen con `&` y se niegan "
            "con `~`.",
        ],
    ),
]
