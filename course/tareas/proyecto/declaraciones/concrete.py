"""The project's data: real tests of concrete, and the disguised versions of them on which a model is scored.

``hormigon.csv`` is I-Cheng Yeh's "Concrete Compressive Strength" (1998), UCI Machine Learning Repository,
https://doi.org/10.24432/C5PK67, under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/). The values
are those of the R package modeldata 1.1.0; the column names are translated.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nnetcourse.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_TABLE = Path(__file__).with_name("hormigon.csv")


class _Kind(NamedTuple):
    """What a plant adds to the strength, in standard deviations of the real one."""

    slope: float  #: of a linear effect
    height: float  #: of a wave along another direction
    frequency: float
    noise: float  #: in the training responses only


#: No one decay suits both the first and the second. The third has poor local minima.
KINDS = {
    "precisa": _Kind(8, 4, 3, 0),
    "ruidosa": _Kind(0.7, 3.5, 1.2, 3.5),
    "ondulada": _Kind(0.7, 7, 3.3, 0),
}


class Planta(NamedTuple):
    """Training patterns, and new ones with the responses to predict."""

    X: Floats
    t: Floats
    X_nuevos: Floats
    t_nuevos: Floats


def hormigon() -> "pd.DataFrame":
    """1030 probetas de hormigón: siete ingredientes (kg/m³), edad (días) y resistencia (MPa).

    Datos de I-Cheng Yeh (1998), UCI Machine Learning Repository, doi:10.24432/C5PK67. Licencia CC BY 4.0.
    """
    import pandas as pd

    return pd.read_csv(_TABLE)


def planta(semilla: int | np.random.Generator, tipo: str | None = None) -> Planta:
    """Los ensayos, tal como los mediría una planta con sus propios sensores, materiales y unidades.

    Con un tipo («precisa», «ruidosa» u «ondulada») hay 200 probetas conocidas y 400 nuevas. Sin él, son 650
    y 355, y los materiales solo añaden un efecto lineal.
    """
    if tipo is not None and tipo not in KINDS:
        raise ValueError(f"No hay plantas de tipo «{tipo}». Los tipos son: {', '.join(KINDS)}.")
    rng = np.random.default_rng(semilla)
    table = rng.permutation(_standardised())
    x, t = table[:, :-1], table[:, -1]
    inputs = x.shape[1]

    # A rotation leaves the problem as hard as it was for a network, but no column can be recognised.
    rotation = np.linalg.qr(rng.normal(size=(inputs, inputs))).Q
    x = x @ rotation + rng.normal(0, 0.02, x.shape)
    # Whoever finds a row's true label still misses this effect, which is larger than a linear model's error.
    effect = x @ rng.normal(size=inputs)
    if tipo is None:
        t, known, new = t + 0.7 * effect / effect.std(), slice(650), slice(650, None)
    else:
        kind, known, new = KINDS[tipo], slice(200), slice(200, 600)
        wave = x @ rng.normal(size=inputs)
        t = t + kind.slope * effect / effect.std() + kind.height * np.cos(kind.frequency * wave / wave.std())
        t[known] += rng.normal(0, kind.noise, known.stop)
        t = (t - t.mean()) / t.std()

    x = (x + rng.uniform(-8, 8, inputs)) * 10 ** rng.uniform(-1, 2.5, inputs)
    t = (t + rng.uniform(6, 10)) * 10 ** rng.uniform(1, 2)
    return Planta(x[known], t[known], x[new], t[new])


@cache
def _standardised() -> Floats:
    """Without its repeated rows, which could fall on both sides of a split."""
    table = np.unique(np.loadtxt(_TABLE, delimiter=",", skiprows=1), axis=0)
    return (table - table.mean(axis=0)) / table.std(axis=0)
