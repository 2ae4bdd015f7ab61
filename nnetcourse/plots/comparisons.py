"""Fits set side by side: their weights, their restarts and their cross-validated errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from nnetcourse.models.comparison import CrossValidation
from nnetcourse.models.fitted import FittedNetwork
from nnetcourse.plots.curves import logarithmic
from nnetcourse.plots.picture import Picture, figure, with_legend
from nnetcourse.plots.style import GREY, HATCHES, INK, MARKERS, RED, color, levels, span, styled

#: More weights than this are numbered, not named.
NAMED_WEIGHTS = 31
_TRAINING = "#E8F1F7"


@styled()
def weights(
    models: FittedNetwork | Mapping[str, FittedNetwork], *, title: str | None = None, alt: str | None = None
) -> Picture:
    """A bar for each weight of each fit. The fits must have the same shape."""
    named = models if isinstance(models, Mapping) else {"pesos": models}
    if len({(model.n, model.net.skip) for model in named.values()}) != 1:
        raise ValueError("weights() necesita una o más redes, todas con la misma forma.")
    picture = figure(alt or f"Diagrama de barras de cada peso de la red: {', '.join(named)}.", title=title)
    (ax,) = picture.axes
    names, width = next(iter(named.values())).weights().index, 0.8 / len(named)
    places = np.arange(1, len(names) + 1)
    for index, (label, model) in enumerate(named.items()):
        centres, hatch = places - 0.4 + (index + 0.5) * width, HATCHES[index % len(HATCHES)]
        ax.bar(centres, model.wts, width, fc=color(index), ec="white", lw=0, hatch=hatch, label=label)
    if len(names) <= NAMED_WEIGHTS:
        ax.set_xticks(places, names, rotation=0 if len(names) < 9 else 90)
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.grid(False, axis="x")
    ax.set(xlabel="peso", ylabel="valor")
    return with_legend(picture) if len(named) > 1 else picture


@styled()
def restarts(
    runs: Any,
    *,
    reference: Mapping[str, float] | None = None,
    log: bool = False,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The final error of every start, from best to worst: each flat stretch is a place where descents end."""
    alt = (
        alt
        or "Error final de cada arranque, de menor a mayor: cada tramo llano es un mínimo local o una meseta."
    )
    picture = figure(alt, title=title)
    (ax,) = picture.axes
    for index, (label, run) in enumerate(
        (runs if isinstance(runs, Mapping) else {"un arranque": runs}).items()
    ):
        values = np.sort(np.ravel(run.restarts if isinstance(run, FittedNetwork) else run))
        marker, size = MARKERS[index % len(MARKERS)], 5 if len(values) <= 100 else 2.5
        ax.plot(np.arange(1, len(values) + 1), values, marker, color=color(index), ms=size, label=label)
    levels(ax, reference)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlabel="arranques, del mejor al peor", ylabel="error final")
    if log:
        logarithmic(ax)
    return with_legend(picture)


def draw_cross_validation(ax: Axes, result: CrossValidation, by_fold: bool = False) -> None:
    """Each candidate's mean error by size and decay, over a dot for each repeat or each fold."""
    by_fold = by_fold or result.errors.shape[1] == 1
    spreads = result.errors.reshape(len(result.candidates), -1) if by_fold else result.errors.mean(axis=2)
    sizes = list(dict.fromkeys(each.size for each in result.candidates))
    decays = list(dict.fromkeys(each.decay for each in result.candidates if each.size is not None))
    named, means = set(), []
    for candidate, spread in zip(result.candidates, spreads, strict=True):
        place, mean = float(sizes.index(candidate.size)), spread.mean()
        if candidate.size is None:
            tone, marker, label = GREY, "s", ""
            levels(ax, {"modelo lineal": mean})
        else:
            series = decays.index(candidate.decay)
            place += 0.7 * ((series + 0.5) / len(decays) - 0.5)
            tone, marker, label = (
                color(series),
                MARKERS[series % len(MARKERS)],
                f"decay = {candidate.decay:g}",
            )
        ax.plot([place] * len(spread), np.sort(spread), "_-", color=GREY, linewidth=1, markersize=7)
        ax.plot(place, mean, marker, color=tone, ms=8, mec="white", label="" if label in named else label)
        named.add(label)
        means.append((mean, place))
    if len(means) > 1:
        ax.plot(*min(means)[::-1], "o", ms=15, mfc="none", mec=INK, label="menor error medio")
    ax.set_xticks(range(len(sizes)), ["lineal" if size is None else str(size) for size in sizes])
    ax.grid(False, axis="x")
    ax.set(
        xlim=(-0.55, len(sizes) - 0.45),
        ylim=span(spreads, margin=0.1),
        xlabel=f"neuronas ocultas (cada raya es una {'parte' if by_fold else 'repetición'})",
        ylabel=result.measure,
    )


@styled()
def cross_validation(
    result: CrossValidation, *, by_fold: bool = False, title: str | None = None, alt: str | None = None
) -> Picture:
    """The held-out error of each candidate, with its spread over the repeats or, ``by_fold``, the folds."""
    alt = alt or "Error de validación cruzada de cada candidato, por tamaño y decaimiento, con su dispersión."
    picture = figure(alt, size=(6.8, 4.2), title=title)
    draw_cross_validation(picture.axes[0], result, by_fold)
    return with_legend(picture)


@styled()
def folds(dealt: CrossValidation | ArrayLike, *, title: str | None = None, alt: str | None = None) -> Picture:
    """Which rows each fit of a cross-validation leaves out, from its result or from each row's fold."""
    labels = np.ravel(dealt.folds[0] if isinstance(dealt, CrossValidation) else dealt)
    parts = np.unique(labels)
    alt = alt or (
        f"Cuadrícula de {len(parts)} ajustes por {len(labels)} filas de datos: cada fila se reserva "
        "para validar en un solo ajuste, y entrena en los demás."
    )
    picture = figure(alt, size=(6.8, 3.2), title=title)
    (ax,) = picture.axes
    edges = np.arange(len(labels) + 1) + 0.5, np.arange(len(parts) + 1) + 0.5
    cells = {"edgecolors": GREY, "linewidth": 0.5} if len(labels) <= 80 else {}
    ax.pcolormesh(*edges, labels == parts[:, None], cmap=ListedColormap([_TRAINING, RED]), **cells)  # type: ignore[arg-type]
    ax.set(xlabel="fila de los datos", ylabel="ajuste", ylim=(len(parts) + 0.5, 0.5))
    ax.yaxis.set_major_locator(MaxNLocator(12, integer=True))
    keys = [Patch(fc=_TRAINING, ec=GREY, label="entrena"), Patch(color=RED, label="se reserva para validar")]
    picture.figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return picture
