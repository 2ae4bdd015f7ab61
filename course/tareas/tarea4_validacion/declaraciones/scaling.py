"""Standardising by a reference table, and undoing it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers
from nnetcourse.models.scaling import Scaler

_LESSON = "05_sobreajuste"
_TABLE = np.array([[1.0, 10.0], [2.0, 30.0], [6.0, 20.0]])
_CONSTANT = np.array([[1.0, 5.0], [2.0, 5.0], [6.0, 5.0]])


def _scaler(X: Floats) -> Scaler:
    """For a table or a single column."""
    measured = Scaler.of(X.reshape(len(X), -1))
    return Scaler(measured.mean.reshape(X.shape[1:]), measured.sd.reshape(X.shape[1:]))


def medir(X: Floats) -> tuple[Floats, Floats]:
    return _scaler(X).mean, _scaler(X).sd


def tipificar(X: Floats, referencia: Floats) -> Floats:
    return _scaler(referencia).transform(X)


def destipificar(Z: Floats, referencia: Floats) -> Floats:
    return _scaler(referencia).restore(Z)


def with_n(X: Floats) -> Scaler:
    """The scaler whose variance divides by n."""
    mean, sd = medir(X)
    return Scaler(mean, sd * np.sqrt(1 - (np.ptp(X, axis=0) > 0) / len(X)))


def _table(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return (numbers(rng, rows, columns, low=1, high=9) * np.logspace(0, columns - 1, columns, base=4)).round(
        1
    )


def _tables(rng: np.random.Generator) -> Iterator[Any]:
    yield from ((_table(rng, *shape),) for shape in ((4, 1), (3, 2), (5, 3), (3, 4)))
    yield edge("una columna que varía poco", _TABLE / [100, 1])
    yield edge("una columna constante", _CONSTANT)
    yield edge("una columna constante, con redondeo en su media", _CONSTANT / [1, 50])


def _pairs(rng: np.random.Generator) -> Iterator[Any]:
    for rows, known, columns in ((3, 4, 1), (3, 4, 2), (2, 5, 3), (5, 3, 4)):
        yield _table(rng, rows, columns), _table(rng, known, columns)
    yield edge("una sola fila", _table(rng, 1, 2), _TABLE)
    yield edge("una columna constante en la referencia", np.array([[3.0, 5.0], [4.0, 7.0]]), _CONSTANT)


def _scores(rng: np.random.Generator) -> Iterator[Any]:
    for rows, known, columns in ((3, 4, 1), (3, 4, 2), (2, 5, 3), (5, 3, 4)):
        yield numbers(rng, rows, columns), _table(rng, known, columns)
    yield edge("una columna constante en la referencia", np.array([[0.0, 0.0], [1.0, 2.0]]), _CONSTANT)


def _as_if(
    change: Callable[[Floats, Floats], tuple[Any, Any]], *, undo: bool = False
) -> Callable[..., Floats]:
    """The variant that acts as if the reference had another mean and deviation."""

    def variant(X: Floats, reference: Floats) -> Floats:
        scaler = Scaler(*change(*medir(reference)))
        return scaler.restore(X) if undo else scaler.transform(X)

    return variant


_N = (
    "Divides la suma de cuadrados por n, que es lo que hace NumPy si no le dices otra cosa. Aquí se "
    "divide por n − 1."
)

EXERCISES = [
    Exercise(
        expected=medir,
        title="Medias y desviaciones",
        lesson=_LESSON,
        example=(_TABLE,),
        cases=_tables,
        mistakes=(
            Mistake("n en vez de n − 1", _N, variant=lambda X: (with_n(X).mean, with_n(X).sd)),
            Mistake(
                "varianza en vez de desviación",
                "Devuelves la varianza, que está en unidades al cuadrado. Falta la raíz.",
                variant=lambda X: (medir(X)[0], medir(X)[1] ** 2),
            ),
            Mistake(
                "mide las filas",
                "Obtienes un valor por patrón. Se tipifican las variables, que son las columnas.",
                when=lambda got, X: np.allclose(got[0], medir(X.T)[0]),
            ),
            Mistake(
                "mide toda la tabla junta",
                "Mezclas todas las variables en una sola media. Cada columna tiene sus unidades y su media.",
                when=lambda got, X: np.ndim(got[0]) == 0 and np.isclose(got[0], X.mean()),
            ),
            Mistake(
                "columna constante",
                "La desviación de una columna constante te sale 0, y al tipificar dividirías por ella.",
                variant=lambda X: (medir(X)[0], medir(X)[1] * (np.ptp(X, axis=0) > 0)),
            ),
            Mistake(
                "compara la desviación con 0",
                "Por el redondeo, la desviación de una columna constante puede salir diminuta sin ser 0. "
                "Para saber si es constante, mira sus valores.",
                variant=lambda X: (
                    medir(X)[0],
                    medir(X)[1] * ((np.ptp(X, axis=0) > 0) | (X.std(axis=0) == 0)),
                ),
            ),
        ),
        hints=(
            "`mean` y `std` tienen un argumento `axis`; y `std`, otro llamado `ddof`.",
            "Una columna es constante si su máximo es igual a su mínimo. `np.where` elige entre dos valores, "
            "elemento a elemento.",
        ),
    ),
    Exercise(
        expected=tipificar,
        title="Tipificar con una referencia",
        lesson=_LESSON,
        example=(np.array([[4.0, 25.0], [3.0, 0.0]]), _TABLE),
        cases=_pairs,
        mistakes=(
            Mistake(
                "usa sus propias medias",
                "Mides `X` en vez de `referencia`. Un mismo valor debe transformarse igual al entrenar que "
                "al predecir, vaya con los datos que vaya.",
                variant=(lambda X, known: tipificar(X, X), lambda X, known: tipificar(known, X)),
            ),
            Mistake(
                "mide las dos tablas juntas",
                "Los datos nuevos intervienen en las medias y las desviaciones. Solo se mide `referencia`.",
                variant=lambda X, known: tipificar(X, np.vstack([X, known])),
            ),
            Mistake("n en vez de n − 1", _N, variant=lambda X, known: with_n(known).transform(X)),
            Mistake(
                "solo centra o solo divide",
                "Tipificar son dos operaciones, y falta una: llevar la media a 0 y la desviación a 1.",
                variant=(_as_if(lambda mean, sd: (mean, 1)), _as_if(lambda mean, sd: (0, sd))),
            ),
            Mistake(
                "paréntesis del numerador",
                "Solo divides la media: Python divide antes de restar.",
                variant=_as_if(lambda mean, sd: (mean / sd, 1)),
            ),
            Mistake(
                "columna constante",
                "Divides por la desviación nula de una columna constante. Tu `medir` ya resuelve ese caso.",
                variant=lambda X, known: tipificar(X, known) / (np.ptp(known, axis=0) > 0),
            ),
        ),
        hints=(
            "Tu `medir` da los dos vectores. Piensa a cuál de las dos tablas se lo aplicas.",
            "Al operar una matriz con un vector, NumPy aplica el vector a cada fila: no hacen falta bucles.",
        ),
    ),
    Exercise(
        expected=destipificar,
        title="De vuelta a las unidades originales",
        lesson=_LESSON,
        example=(np.array([[1.0, -0.5]]), _TABLE),
        cases=_scores,
        mistakes=(
            Mistake(
                "deshace en el mismo orden",
                "Sumas la media antes de multiplicar. Para deshacer dos operaciones se empieza por la "
                "última.",
                variant=_as_if(lambda mean, sd: (mean * sd, sd), undo=True),
            ),
            Mistake(
                "solo deshace una operación",
                "Falta devolver a los datos su media, o su dispersión.",
                variant=(
                    _as_if(lambda mean, sd: (0, sd), undo=True),
                    _as_if(lambda mean, sd: (mean, 1), undo=True),
                ),
            ),
            Mistake(
                "repite una operación en vez de invertirla",
                "Vuelves a restar la media o a dividir por la desviación. Hay que hacer lo contrario.",
                variant=(
                    tipificar,
                    _as_if(lambda mean, sd: (-mean, sd), undo=True),
                    _as_if(lambda mean, sd: (mean, 1 / sd), undo=True),
                ),
            ),
            Mistake(
                "mide los datos tipificados",
                "Mides `Z`, que ya no sabe nada de las unidades originales. Están en `referencia`.",
                variant=lambda Z, known: destipificar(Z, Z),
            ),
        ),
        hints=(
            "Despeja x en la fórmula de tipificar.",
            "Si tipificas y destipificas, debes recuperar la tabla.",
        ),
    ),
]
