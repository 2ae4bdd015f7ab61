"""Dates, durations, periods and intervals: the single values that tables have and JSON lacks."""

import datetime as dt
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

#: How a message names each kind.
KINDS = {"date": "una fecha", "duration": "una duración", "period": "un periodo", "interval": "un intervalo"}


@dataclass(frozen=True)
class Scalar:
    """Two are equal if they mean the same, whichever library made them: a date is its own midnight."""

    kind: str
    text: str
    #: The name of its type, and the plain values that ``native`` needs to make it again.
    recipe: tuple[Any, ...] = field(default=(), compare=False)

    def __repr__(self) -> str:
        return self.text


def is_missing(value: Any) -> bool:
    """Whether it is ``pd.NA`` or a ``NaT``."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return bool(np.isnat(value))
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def of(value: Any) -> Scalar | None:
    """None if the value is of none of these kinds. Times keep their microseconds."""
    if isinstance(value, Scalar):
        return value
    maker = "pandas" if type(value).__module__.startswith("pandas") else "python"
    if isinstance(value, np.datetime64 | np.timedelta64):
        maker, value = "numpy", value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, dt.datetime):
        return Scalar("date", _instant(value), (maker, dt.datetime.isoformat(value)))
    if isinstance(value, dt.date):
        return Scalar("date", value.isoformat(), ("day", value.isoformat()))
    if isinstance(value, dt.timedelta):
        parts = value.days, value.seconds, value.microseconds
        return Scalar("duration", str(dt.timedelta(*parts)), (maker, *parts))
    if maker == "pandas" and type(value).__name__ == "Period":
        return Scalar("period", str(value), (maker, value.ordinal, value.freqstr))
    if maker == "pandas" and type(value).__name__ == "Interval":
        return _interval(value)
    return None


def _instant(moment: dt.datetime) -> str:
    if moment.tzinfo:
        moment = moment.astimezone(dt.UTC)
    return dt.datetime.isoformat(moment, " ").removesuffix(" 00:00:00")


def _interval(interval: Any) -> Scalar:
    ends = interval.left, interval.right
    left, right = (of(end) or f"{end:.12g}" for end in ends)
    opening = "[" if interval.closed_left else "("
    closing = "]" if interval.closed_right else ")"
    return Scalar("interval", f"{opening}{left}, {right}{closing}", ("pandas", *ends, interval.closed))


def native(scalar: Scalar) -> Any:
    """The value that it was made from."""
    maker, *parts = scalar.recipe
    if maker == "day":
        return dt.date.fromisoformat(*parts)
    if maker == "pandas":
        return _of_pandas(scalar.kind, parts)
    if scalar.kind == "date":
        moment = dt.datetime.fromisoformat(*parts)
        return np.datetime64(moment) if maker == "numpy" else moment
    duration = dt.timedelta(*parts)
    return np.timedelta64(duration) if maker == "numpy" else duration


def _of_pandas(kind: str, parts: list[Any]) -> Any:
    import pandas as pd

    if kind == "date":
        return pd.Timestamp(dt.datetime.fromisoformat(*parts))
    if kind == "duration":
        return pd.Timedelta(dt.timedelta(*parts))
    if kind == "period":
        return pd.Period(ordinal=parts[0], freq=parts[1])
    left, right = (native(end) if isinstance(end, Scalar) else end for end in parts[:2])
    return pd.Interval(left, right, parts[2])
