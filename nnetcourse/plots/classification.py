"""Classes in the plane, and the regions that a network gives them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.models import validation
from nnetcourse.models.confusion import Confusion
from nnetcourse.models.model import Model
from nnetcourse.models.rbf import RadialNetwork
from nnetcourse.models.sample import classes_of
from nnetcourse.network import Network, forward, predict, weighted_sums, with_bias
from nnetcourse.plots.maps import Plane, draw_classes, draw_regions, value_colors
from nnetcourse.plots.picture import Picture, figure, with_legend
from nnetcourse.plots.regression import input_name
from nnetcourse.plots.style import INK, number, plain, styled

TARGETS = ("t = 0", "t = 1")
#: In the figure of a confusion matrix.
MAX_CLASSES = 30


def _columns(data: Any, *names: str) -> pd.DataFrame:
    frame = validation.frame(data)
    for name in names:
        if name not in frame.columns:
            raise ValueError(f"No hay ninguna columna «{name}». Las que hay: {', '.join(frame.columns)}.")
    return frame[list(names)]


def _draw_new(ax: Axes, points: Floats) -> None:
    ax.plot(*points.T, "*", color=INK, markersize=15, markeredgecolor="white", label="caso nuevo", zorder=4)


@styled()
def classes(
    data: pd.DataFrame,
    x: str,
    y: str,
    by: str,
    new: Any = None,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """Two columns against each other, marked by the class in ``by``. ``new`` holds cases to point out."""
    groups = pd.Categorical(_columns(data, by)[by])
    names = list(groups.categories)
    alt = alt or f"Nube de puntos de {y} frente a {x}, con una marca por clase: {', '.join(map(str, names))}."
    picture = figure(alt, size=(6.0, 4.2), title=title)
    (ax,) = picture.axes
    draw_classes(ax, _columns(data, x, y).to_numpy(float), groups.codes.astype(np.intp), names, 6.5)
    if new is not None:
        _draw_new(ax, _columns(new, x, y).to_numpy(float))
    ax.set(xlabel=plain(x), ylabel=plain(y))
    return with_legend(picture)


@styled()
def regions(
    model: Model,
    x: str | None = None,
    y: str | None = None,
    new: Any = None,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The network's class over the plane of ``x`` and ``y``, with any other inputs at their means."""
    sample = model.sample
    names = [input_name(sample, column) for column in range(sample.x.shape[1])]
    if not sample.levels:
        raise ValueError("regions() necesita una red con respuesta categórica: hazla así con factor().")
    if x is None and y is None and len(names) == 2:
        x, y = names
    if x not in names or y not in names or x == y:
        raise ValueError(f"Elige en x e y dos entradas distintas de la red: {', '.join(names)}.")
    shown = [names.index(x), names.index(y)]
    plane = Plane.around(sample.x[:, shown], 240)
    inputs = np.tile(sample.x.mean(axis=0), (len(plane.points), 1))
    inputs[:, shown] = plane.points

    alt = alt or f"Regiones del plano de {x} y {y} que la red asigna a cada clase, con los datos encima."
    picture = figure(alt, size=(6.0, 4.2), title=title)
    (ax,) = picture.axes
    draw_classes(ax, sample.x[:, shown], classes_of(sample.t), sample.levels, 6.5)
    if isinstance(model, RadialNetwork):
        ax.plot(*model.centers[:, shown].T, "+", color=INK, ms=11, mew=2, label="centros", zorder=4)
    if new is not None:
        _draw_new(ax, sample.new_inputs(new)[0][:, shown])
    draw_regions(ax, plane, model.outputs(inputs), sample.levels)
    if len(names) > 2:
        ax.set_title("corte con las demás entradas en su media", fontsize=9)
    ax.set(xlabel=plain(x), ylabel=plain(y))
    return with_legend(picture)


@styled()
def confusion(result: Confusion | Model, *, title: str | None = None, alt: str | None = None) -> Picture:
    """A confusion matrix, or a model's on its training rows, shaded by the share of each real class."""
    result = result.confusion() if isinstance(result, Model) else result
    if not isinstance(result, Confusion) or len(result.table) > MAX_CLASSES:
        raise ValueError(f"Esta figura necesita lo que devuelve confusion(), con hasta {MAX_CLASSES} clases.")
    cases, names = result.table.to_numpy(), [plain(name) for name in result.table.index]
    shares, count = cases / np.maximum(cases.sum(axis=1, keepdims=True), 1), len(cases)
    alt = alt or f"Matriz de confusión de {count} clases: {cases.trace()} aciertos en {cases.sum()} casos."
    side, longest = max(2.8, 0.55 * count), 0.075 * max(map(len, names))
    slanted = longest > side / count
    picture = figure(alt, size=(side + 1.2 + longest, side + 1 + slanted * 0.7 * longest), title=title)
    (ax,) = picture.axes
    ax.imshow(value_colors(0.5 + np.where(np.eye(count), -shares, shares) / 2, 0.6))
    for (row, column), value in np.ndenumerate(cases):
        share = f"\n{100 * shares[row, column]:.0f} %" if count <= 5 and cases[row].any() else ""
        ax.text(column, row, f"{value}{share}", ha="center", va="center", size=10 if count <= 5 else 9)
    ax.set_xticks(range(count), names, rotation=45 * slanted, ha="right" if slanted else "center")
    ax.set_yticks(range(count), names)
    ax.set_title("diagonal: aciertos · tono: parte de la fila", fontsize=9)
    ax.set(xlabel="clase predicha", ylabel="clase real")
    ax.grid(False)
    return picture


def _problem(net: Network, w: ArrayLike, x: ArrayLike, t: ArrayLike) -> tuple[Floats, Floats, Floats]:
    inputs, targets = validation.matrix("x", x), validation.matrix("t", t)
    validation.same_length(len(inputs), len(targets))
    if (net.inputs, net.outputs, inputs.shape[1], targets.shape[1]) != (2, 1, 2, 1):
        raise ValueError("Esta figura es para una red, y unos datos, de dos entradas y una salida.")
    return validation.vector("w", w, net.n_weights, "los pesos de la red"), inputs, targets


def _draw_outputs(ax: Axes, net: Network, w: Floats, x: Floats, t: Floats) -> None:
    plane = Plane.around(x, 240, margin=0.3)
    draw_classes(ax, x, classes_of(t), TARGETS, 12 if len(x) <= 8 else 6)
    if len(x) <= 8:
        for point, y in zip(x, predict(net, w, x)[:, 0], strict=True):
            label = f"y = {number(y, '.2f')}"
            ax.annotate(label, tuple(point), (0, 10), textcoords="offset points", ha="center", fontsize=9)
    draw_regions(ax, plane, predict(net, w, plane.points), TARGETS)
    ax.set(xlabel="x₁", ylabel="x₂")


@styled()
def outputs(
    net: Network,
    w: ArrayLike,
    x: ArrayLike,
    t: ArrayLike,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The output of a two-input network over the plane, its 0.5 boundary, and the patterns ``x``, ``t``."""
    alt = alt or "Mapa de la salida de la red en el plano de sus dos entradas, con los patrones encima."
    picture = figure(alt, size=(4.6, 4.3), title=title)
    _draw_outputs(picture.axes[0], net, *_problem(net, w, x, t))
    return with_legend(picture)


@styled()
def boundary(
    probability: Callable[[Floats], ArrayLike],
    x: ArrayLike,
    t: ArrayLike,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """Any function from points (n, 2) to their probability of t = 1, with the patterns ``x``, ``t``."""
    inputs, targets = validation.matrix("x", x), validation.matrix("t", t)
    validation.same_length(len(inputs), len(targets))
    if (inputs.shape[1], targets.shape[1]) != (2, 1):
        raise ValueError("Esta figura es para unos datos de dos entradas y una salida.")
    plane = Plane.around(inputs, 200)
    y = validation.vector("probability", np.ravel(probability(plane.points)), len(plane.points), "los puntos")
    alt = alt or "Frontera entre dos clases en el plano de las entradas, con los patrones encima."
    picture = figure(alt, size=(4.6, 4.3), title=title)
    (ax,) = picture.axes
    draw_classes(ax, inputs, classes_of(targets), TARGETS)
    draw_regions(ax, plane, y[:, None], TARGETS)
    ax.set(xlabel="x₁", ylabel="x₂")
    return with_legend(picture)


@styled()
def hidden_space(
    net: Network,
    w: ArrayLike,
    x: ArrayLike,
    t: ArrayLike,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The patterns as the inputs see them, and as the output sees them: moved by the two hidden units."""
    weights, inputs, targets = _problem(net, w, x, t)
    if net.hidden != 2 or net.skip:
        raise ValueError("Esta figura es para una red de dos neuronas ocultas, sin conexiones directas.")
    alt = alt or (
        "A la izquierda, los patrones en el plano de las entradas; a la derecha, los mismos en el plano "
        "de las dos neuronas ocultas, donde la frontera de la salida es una recta."
    )
    picture = figure(alt, 2, (8.2, 4.3), title=title)
    before, after = picture.axes
    _draw_outputs(before, net, weights, inputs, targets)
    before.set_title("plano de las entradas")

    plane, layers = Plane((-0.1, 1.1), (-0.1, 1.1), 240), net.layers(weights)
    hidden = forward(net, weights, with_bias(inputs)).hidden
    draw_classes(after, hidden, classes_of(targets), TARGETS, 12 if len(inputs) <= 8 else 6)
    if len(inputs) <= 8:  # patterns that land together share one label
        first = (np.abs(hidden[:, None] - hidden).max(axis=2) < 0.15).argmax(axis=1)
        for leader in np.unique(first):
            label = "\n".join(f"({a:g}, {b:g})" for a, b in inputs[first == leader])
            side = -1 if hidden[leader, 1] > 0.5 else 1
            place = {"textcoords": "offset points", "ha": "center", "va": "top" if side < 0 else "bottom"}
            after.annotate(label, tuple(hidden[leader]), (0, 10 * side), fontsize=9, **place)  # type: ignore[arg-type]
    y = net.criterion.activation(weighted_sums(plane.points, layers.output) + layers.bias)
    draw_regions(after, plane, y, TARGETS)
    after.set(title="plano de las neuronas ocultas", xlabel="h₁", ylabel="h₂")
    return with_legend(picture)
