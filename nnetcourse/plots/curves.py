"""Curves: the activation functions, the error along a descent, and any others."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.models.fitted import FittedNetwork
from nnetcourse.models.training import Training
from nnetcourse.network import linear, logistic, threshold
from nnetcourse.optimize import Minimum
from nnetcourse.plots.picture import Picture, figure, with_legend
from nnetcourse.plots.style import BLUE, INK, MARKERS, levels, number, stroke, styled

ACTIVATIONS = {"lineal": linear, "logística": logistic, "umbral": threshold}
_POWERS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def draw_activation(ax: Axes, name: str, reach: float = 6.0) -> None:
    """One of ``ACTIVATIONS`` between ±``reach``. The threshold's jump is closed above and open below."""
    z = np.linspace(-reach, reach, 241)
    y = ACTIVATIONS[name](z)
    if name == "umbral":
        ax.plot(np.insert(z, 120, np.nan), np.insert(y, 120, np.nan), color=BLUE)
        ax.scatter([0, 0], [0, 1], 36, ["white", BLUE], edgecolors=BLUE, linewidths=1.5, zorder=2.5)
    else:
        ax.plot(z, y, color=BLUE)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach) if name == "lineal" else (-0.1, 1.1))


@styled()
def activations(*, title: str | None = None, alt: str | None = None) -> Picture:
    """The linear, logistic and threshold functions, side by side."""
    alt = alt or (
        "Tres funciones de activación: la lineal es una recta, la logística sube suavemente de 0 a 1 "
        "y la umbral salta de 0 a 1 en el origen."
    )
    picture = figure(alt, 3, (8.4, 2.8), title=title)
    for ax, name in zip(picture.axes, ACTIVATIONS, strict=True):
        draw_activation(ax, name)
        ax.set(title=name, xlabel="x")
    picture.axes[0].set_ylabel("φ(x)")
    return picture


def _power_label(value: float, _: object) -> str:
    if 1e-3 <= value < 1e5:
        return number(value, "g")
    mantissa, exponent = f"{value:.0e}".split("e")
    return ("" if mantissa == "1" else f"{mantissa}·") + "10" + str(int(exponent)).translate(_POWERS)


def logarithmic(ax: Axes, which: str = "y") -> None:
    """A logarithmic axis with plain labels, enough of them for the limits that it has."""
    axis = ax.yaxis if which == "y" else ax.xaxis
    if axis.get_scale() != "log":
        ax.set(**{f"{which}scale": "log"})
    low, high = axis.get_view_interval()
    ratio = high / low
    axis.set_major_locator(
        MaxNLocator(5) if ratio < 6 else LogLocator(subs=(1, 2, 5) if ratio < 200 else (1,), numticks=8)
    )
    axis.set_major_formatter(FuncFormatter(_power_label))
    axis.set_minor_formatter(NullFormatter())
    axis.minorticks_off()


def _trace(run: Any, by_evaluations: bool) -> tuple[Floats, Floats]:
    """Where along the axis each error of ``run`` goes, and the errors."""
    if by_evaluations or isinstance(run, Minimum):
        if not (isinstance(run, Minimum | FittedNetwork) and run.path):
            raise ValueError("Para dibujar este descenso hay que guardar su camino: añade record=True.")
        spent = [p.evaluations + p.gradient_evaluations if by_evaluations else p.steps for p in run.path]
        return np.array(spent, dtype=float), np.array([p.value for p in run.path])
    if isinstance(run, FittedNetwork):
        return np.arange(1.0, len(run.history) + 1), run.history
    errors = np.ravel(run.errors if isinstance(run, Training) else run).astype(float)
    return np.arange(len(errors), dtype=float), errors


@styled()
def traces(
    runs: Mapping[str, Any],
    *,
    log: bool = False,
    x: str | None = None,
    y: str = "error E",
    by_evaluations: bool = False,
    reference: Mapping[str, float] | None = None,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The error along each run: a fitted network, a ``Minimum``, a ``Training`` or plain values.

    ``by_evaluations`` counts the calls to the function and to its gradient in place of the iterations.
    """
    x = x or ("evaluaciones (de E y de su gradiente)" if by_evaluations else "iteración")
    picture = figure(alt or f"Curvas de {y} frente a {x}: {', '.join(map(str, runs))}.", title=title)
    (ax,) = picture.axes
    for index, (label, run) in enumerate(runs.items()):
        where, errors = _trace(run, by_evaluations)
        errors = np.where(np.abs(errors) < 1e100, errors, np.nan)  # a divergence overflows the axis's ticks
        ax.plot(where, errors, label=label, marker="o" if len(where) < 15 else "", ms=4, **stroke(index))
    levels(ax, reference)
    ax.set(xlabel=x, ylabel=y)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if log:
        logarithmic(ax)
    return with_legend(picture)


@styled()
def lines(
    x: ArrayLike,
    curves: Mapping[str, ArrayLike],
    *,
    xlabel: str,
    ylabel: str,
    logx: bool = False,
    logy: bool = False,
    markers: bool = False,
    points: tuple[ArrayLike, ArrayLike] | None = None,
    reference: Mapping[str, float] | None = None,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """Any labelled curves over ``x``, with the data ``points`` (x, y) behind them."""
    picture = figure(
        alt or f"Curvas de {ylabel} frente a {xlabel}: {', '.join(map(str, curves))}.", title=title
    )
    (ax,) = picture.axes
    if points is not None:
        ax.scatter(*points, s=18, color=INK, alpha=0.7, linewidths=0, label="datos")
    for index, (label, y) in enumerate(curves.items()):
        marker = MARKERS[index % len(MARKERS)] if markers else ""
        ax.plot(x, y, label=label, marker=marker, ms=5, **stroke(index))
    levels(ax, reference)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    for which in "x" * logx + "y" * logy:
        logarithmic(ax, which)
    return with_legend(picture)


def warm_up() -> None:
    """The grader calls this before it forks, so that no submission pays for the first figure."""
    lines([0, 1], {"η": [0, 1]}, xlabel="x", ylabel="y", markers=True).png()
