"""Models of one input, drawn over their data."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from nnetcourse.arrays import Floats
from nnetcourse.models.fitted import FittedNetwork
from nnetcourse.models.linear import LinearModel
from nnetcourse.models.rbf import RadialNetwork
from nnetcourse.models.sample import Sample
from nnetcourse.network import LINEAR_SQUARES, forward, with_bias
from nnetcourse.plots.picture import Picture, figure, with_legend
from nnetcourse.plots.style import (
    BACKING,
    BLUE,
    INK,
    RED,
    number,
    plain,
    reference_stroke,
    span,
    stroke,
    styled,
)

Model = FittedNetwork | LinearModel | RadialNetwork
#: With more hidden units than this, their contributions are drawn alike and go unnamed.
NAMED_UNITS = 5
#: Curves that stay within this share of the axis's height look like one.
_SAME_CURVE = 0.012
#: How many counts of coinciding curves fit side by side.
_COUNTS = 7


def input_name(sample: Sample, column: int = 0) -> str:
    """The name of an input, or x₁, x₂… if it has none."""
    return sample.inputs[column] if sample.inputs else "x" if sample.x.shape[1] == 1 else f"x{column + 1}"


def event_name(sample: Sample) -> str:
    """What the one output of a two-class network is the probability of, such as ``am = 1``."""
    response = re.sub(r"^factor\((.+)\)$", r"\1", sample.response)
    return f"{response} = {sample.levels[1] if sample.levels else 1}"


def _grid(model: Model) -> Floats:
    """Values (n, 1) across the model's only input."""
    if not isinstance(model, Model):
        raise TypeError(
            f"Esta figura necesita lo que devuelve rbf(), nnet() o lm(), y recibe {type(model).__name__}."
        )
    inputs, outputs = model.sample.x.shape[1], model.sample.t.shape[1]
    if (inputs, outputs) != (1, 1):
        raise ValueError(
            f"Esta figura es para modelos de una entrada y una salida, y este tiene {inputs} y {outputs}."
        )
    return np.linspace(*span(model.sample.x, margin=0.03), 400)[:, None]


def draw_data(ax: Axes, sample: Sample) -> None:
    """The training patterns, in axes that they alone decide: a wild curve must not squash them."""
    ax.scatter(sample.x[:, 0], sample.t[:, 0], s=20, color=INK, alpha=0.7, linewidths=0, label="datos")
    ax.set(xlabel=plain(input_name(sample)), ylabel=plain(sample.response))
    ax.set(xlim=span(sample.x, margin=0.03), ylim=span(sample.t, margin=0.12))


@np.errstate(all="ignore")
def draw_curve(ax: Axes, model: Model, label: str, index: int = 0) -> None:
    """The model's prediction. The linear model is always the dashed grey line."""
    x = _grid(model)
    if isinstance(model, LinearModel):
        ax.plot(x[:, 0], model.outputs(x)[:, 0], label=label, **reference_stroke())
    else:
        ax.plot(x[:, 0], model.outputs(x)[:, 0], label=label, zorder=2.1, **stroke(index))


def _name(model: Model) -> str:
    if isinstance(model, LinearModel):
        return "modelo lineal"
    return ("red radial " if isinstance(model, RadialNetwork) else "red ") + "-".join(map(str, model.n))


def _squares(model: Model) -> str:
    return number(float(np.square(model.residuals).sum()))


def _subject(sample: Sample) -> str:
    return f"{sample.response} frente a {input_name(sample)}"


@styled()
def fit(
    *models: Model,
    labels: Sequence[str] | None = None,
    test: pd.DataFrame | None = None,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The first model's data, and each model's curve and sum of squares. ``test`` holds rows left out."""
    if not models or (labels is not None and len(labels) != len(models)):
        raise ValueError("fit() necesita al menos un modelo y, si das labels, una etiqueta por modelo.")
    for model in models:
        _grid(model)
    sample, names = models[0].sample, labels or [_name(model) for model in models]
    alt = alt or f"Nube de puntos de {_subject(sample)}, con la predicción de: {', '.join(names)}."
    picture = figure(alt, size=(6.8, 3.9), title=title)
    (ax,) = picture.axes
    draw_data(ax, sample)
    if test is not None:
        x, t = sample.new_inputs(test)[0][:, 0], test[sample.response]
        ax.scatter(x, t, s=30, marker="^", facecolors="white", edgecolors=RED, label="prueba")
        ax.set(xlim=span(sample.x, x, margin=0.03), ylim=span(sample.t, t, margin=0.12))
    networks = 0
    for model, name in zip(models, names, strict=True):
        draw_curve(ax, model, f"{name} (suma de cuadrados: {_squares(model)})", networks)
        networks += not isinstance(model, LinearModel)
    return with_legend(picture)


@styled()
def fits(
    models: Mapping[str, Model],
    linear: LinearModel | None = None,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """One small panel for each model, each with the ``linear`` model behind."""
    if not models:
        raise ValueError("fits() necesita al menos un modelo.")
    for model in models.values():
        _grid(model)
    samples = [model.sample for model in models.values()]
    columns = 2 if len(models) == 4 else min(3, len(models))
    rows = -(-len(models) // columns)
    alt = alt or f"Ajustes de {_subject(samples[0])}, uno por panel: {'; '.join(models)}."
    size = (max(6.4, 2.9 * columns), 0.6 + 2.5 * rows)
    picture = figure(alt, columns, size, rows=rows, title=title)
    for ax in picture.axes[len(models) :]:
        ax.remove()
    for index, (ax, (label, model)) in enumerate(zip(picture.axes, models.items(), strict=True)):
        draw_data(ax, model.sample)
        draw_curve(ax, model, _name(model) if isinstance(model, LinearModel) else "red")
        if linear is not None:
            draw_curve(ax, linear, f"modelo lineal (suma de cuadrados: {_squares(linear)})")
        ax.set_title(f"{label}\nsuma de cuadrados: {_squares(model)}", fontsize=10)
        if index % columns:
            ax.set_ylabel("")
    return with_legend(picture)


def _coinciding(terms: Floats, height: float) -> list[list[int]]:
    """The rows of ``terms`` (units, n) in groups, each of which looks like one curve on an axis so high."""
    groups: list[list[int]] = []
    for unit, term in enumerate(terms):
        firsts = terms[[group[0] for group in groups]]
        (same,) = np.nonzero(np.abs(firsts - term).max(axis=1) <= _SAME_CURVE * height)
        if same.size:
            groups[same[0]].append(unit)
        else:
            groups.append([unit])
    return groups


def _write_counts(ax: Axes, x: Floats, terms: Floats, groups: list[list[int]]) -> None:
    """Put ×n on each curve that stands for n units, where it is farthest from the other curves."""
    places = list(np.linspace(0, len(x), 2 * _COUNTS + 1).astype(int)[1::2])
    for group in sorted(groups, key=len, reverse=True)[:_COUNTS]:
        if len(group) == 1:
            break
        own, others = terms[group[0]], np.delete(terms, group, axis=0)
        place = places.pop(np.abs(others - own)[:, places].min(axis=0, initial=np.inf).argmax())
        ax.text(x[place], own[place], f"×{len(group)}", ha="center", va="center", size=9, bbox=BACKING)


@np.errstate(all="ignore")
def draw_contributions(ax: Axes, model: FittedNetwork | RadialNetwork) -> None:
    """The terms v_j h_j(x) of the output, and the skip connection's. With the bias they add up to it."""
    x, direct = _grid(model), np.empty((0, 1))
    if isinstance(model, RadialNetwork):
        terms = (model.activations(x) * model.wts.T).T
    else:
        layers = model.net.layers(model.unscaled_wts)
        terms = (forward(model.net, model.unscaled_wts, with_bias(x)).hidden * layers.output).T
        direct = x @ layers.skip.T if model.net.skip else direct
    low, high = span(terms, direct, 0)
    groups = _coinciding(terms, high - low)
    if len(terms) > NAMED_UNITS:
        curves = [np.column_stack([x[::4, 0], term[::4]]) for term in terms]
        label = "una curva por neurona"
        if len(groups) < len(terms):
            label = f"{len(terms)} neuronas (×n: coinciden n)"
        ax.add_collection(LineCollection(curves, colors=BLUE, lw=0.9, label=label), autolim=False)
    else:
        for unit, term in enumerate(terms, 1):
            ax.plot(x[:, 0], term, label=f"h{unit}", **stroke(unit))
    if direct.size:
        ax.plot(x[:, 0], direct[:, 0], label="conexión directa", **reference_stroke())
    _write_counts(ax, x[:, 0], terms, groups)
    ax.set(xlim=(x[0, 0], x[-1, 0]), ylim=(low, high))
    ax.set(xlabel=plain(input_name(model.sample)), ylabel="peso de salida × activación")


@styled()
def contributions(
    model: FittedNetwork | RadialNetwork, *, title: str | None = None, alt: str | None = None
) -> Picture:
    """A regression network's curve, beside what each hidden unit adds to it."""
    _grid(model)
    if isinstance(model, RadialNetwork):
        shape, bias = "campana", model.bias
    elif isinstance(model, FittedNetwork) and model.net.criterion == LINEAR_SQUARES:
        shape, bias = "S", model.net.layers(model.unscaled_wts).bias
    else:
        raise ValueError("Las aportaciones solo se suman en una red de salida lineal (linout=True).")
    alt = alt or (
        f"A la izquierda, el ajuste de {_subject(model.sample)}; a la derecha, la curva en forma de {shape} "
        "que aporta cada neurona oculta."
    )
    picture = figure(alt, 2, (8.4, 3.7), title=title)
    whole, parts = picture.axes
    draw_data(whole, model.sample)
    draw_curve(whole, model, _name(model))
    whole.set_title(f"sesgo ({number(bias.item())}) + suma de aportaciones")
    draw_contributions(parts, model)
    parts.set_title("aportación de cada neurona oculta")
    return with_legend(picture)


@styled()
def dichotomous(
    model: FittedNetwork, at: float | None = None, *, title: str | None = None, alt: str | None = None
) -> Picture:
    """A two-class response as zeros and ones, under the fitted probability. ``at`` marks one prediction."""
    _grid(model)
    sample = model.sample
    event = event_name(sample)
    alt = alt or (
        f"Los datos valen 0 o 1; una curva en forma de S da la probabilidad de {event} "
        f"según {input_name(sample)}."
    )
    picture = figure(alt, title=title)
    (ax,) = picture.axes
    draw_data(ax, sample)
    draw_curve(ax, model, "probabilidad estimada")
    if at is not None:
        p = model.outputs(np.array([[float(at)]])).item()
        ax.set_xlim(span(sample.x, at, margin=0.03))
        ax.plot([at, at, ax.get_xlim()[0]], [-0.08, p, p], color=RED, linestyle=":", linewidth=1.3)
        ax.plot(at, p, "D", color=RED, label=f"{plain(input_name(sample))} = {at:g}: {p:.3f}")
    ax.set(ylim=(-0.08, 1.08), ylabel=plain(f"probabilidad de {event}"))
    return with_legend(picture)
