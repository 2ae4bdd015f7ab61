"""Checks on what callers pass, with errors that name the cause."""

import difflib
import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats

if TYPE_CHECKING:  # a notebook that has only arrays need not wait for pandas
    import pandas as pd


def whole(name: str, value: object, minimum: int = 0, maximum: float = math.inf) -> int:
    """``value`` as an integer within its limits. ``1e4`` counts as one, as in R."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value).is_integer():
        raise ValueError(f"{name} debe ser un número entero, y vale {value!r}.")
    integer = int(float(value))
    if integer < minimum:
        rule = "no puede ser negativo" if minimum == 0 else f"debe valer al menos {minimum}"
        raise ValueError(f"{name} {rule}, y vale {integer}.")
    if integer > maximum:
        raise ValueError(f"{name} no puede pasar de {maximum}, y vale {integer}.")
    return integer


def non_negative(name: str, value: object) -> float:
    """``value`` as a finite number that is not below 0."""
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ValueError(f"{name} debe ser un número finito, y vale {value!r}.")
    if float(value) < 0:
        raise ValueError(f"{name} no puede ser negativo, y vale {value}.")
    return float(value)


def finite(name: str, values: ArrayLike) -> Floats:
    """``values`` as a non-empty array of finite numbers."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} debe contener solo números, y el mismo número de ellos en cada fila."
        ) from error
    if array.size == 0:
        raise ValueError(f"{name} no tiene datos: está vacío.")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]
        kind = "ausente (NaN)" if np.isnan(np.atleast_1d(array)[tuple(where)]) else "infinito"
        raise ValueError(f"{name} contiene un valor {kind} en la posición {where.tolist()}.")
    return array


def matrix(name: str, values: ArrayLike) -> Floats:
    """``values`` with one row for each pattern. A vector is one column."""
    array = finite(name, values)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} debe ser un vector o una tabla, y tiene {array.ndim} dimensiones.")
    return array.reshape(len(array), -1)


def vector(name: str, values: ArrayLike, length: int, of: str) -> Floats:
    """``values`` as one number for each of ``length`` things, which are ``of``."""
    array = finite(name, values)
    if array.shape != (length,):
        raise ValueError(
            f"{name} debe ser un vector de longitud {length} ({of}), y su forma es {array.shape}."
        )
    return array


def frame(data: object) -> "pd.DataFrame":
    """``data`` as a frame that has rows, and distinct text as column names. A dict of columns will do."""
    import pandas as pd

    if isinstance(data, Mapping):
        columns = {
            name: np.atleast_1d(column) if np.ndim(column) == 0 else column for name, column in data.items()
        }
        if len({len(column) for column in columns.values()}) > 1:
            raise ValueError("Las columnas de los datos tienen longitudes distintas.")
        data = pd.DataFrame(columns)
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"Los datos deben ser un DataFrame de pandas, y son de tipo {type(data).__name__}.")
    if data.empty:
        raise ValueError("No hay datos: la tabla está vacía.")
    table = data if data.columns.inferred_type == "string" else data.rename(columns=str)
    if not table.columns.is_unique:
        raise ValueError(f"La columna «{table.columns[table.columns.duplicated()][0]}» está repetida.")
    return table


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Whether a column is real numbers, be they objects such as ``Decimal``. Truth values are not."""
    import pandas as pd

    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.kind in "iuf"
    known = column.dropna()
    real = (isinstance(each, numbers.Real | Decimal) and not isinstance(each, bool) for each in known)
    return len(known) > 0 and all(real)


def same_length(x_rows: int, y_rows: int) -> None:
    """Refuse inputs and responses that do not pair up."""
    if x_rows != y_rows:
        raise ValueError(
            f"Las entradas tienen {x_rows} filas y la respuesta {y_rows}: sus longitudes deben coincidir."
        )


def no_unknown(function: str, unknown: Iterable[str], known: Iterable[str]) -> None:
    """Refuse keyword arguments that ``function`` does not have."""
    for name in unknown:
        raise TypeError(f"{function}() no tiene el argumento «{name}».{suggestion(name, known)}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name closest to a misspelt one, if any is close."""
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f" ¿Querías decir «{by_folded[close[0]]}»?" if close else ""
