"""Diagrams of a network, in the lecture's notation and in the XOR example's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nnetcourse.models import validation, xor
from nnetcourse.models.fitted import FittedNetwork
from nnetcourse.network import Network, forward, with_bias
from nnetcourse.plots.graph import HIDDEN, INPUT, MAX_UNITS, OUTPUT, Graph, Link, Look, Unit, write
from nnetcourse.plots.picture import Picture, figure
from nnetcourse.plots.regression import event_name
from nnetcourse.plots.style import BLUE, GREY, INK, PALE, RED, Limits, number, plain, styled, subscript

KINDS = ("hidden", "output", "skip", "bias")
#: More labels than this cannot be read, nor kept apart.
MAX_LABELS = 40
#: How to read the links that ``signed`` gives.
SIGN_KEY = "continua: peso positivo · a trazos: negativo · grosor: tamaño"


@dataclass(frozen=True)
class _Notation:
    """The lecture's symbols. The main text has w_ih and w_hk; its annex has w_ij and v_jk."""

    net: Network
    constant: str
    generic: bool
    annex: bool

    def _index(self, unit: Unit, letters: bool = False) -> str:
        if unit.number and (letters or (self.generic and unit.layer == OUTPUT and self.net.outputs == 1)):
            return ("ijk" if self.annex else "ihk")[unit.layer]
        return str(unit.number)

    def unit(self, unit: Unit) -> str:
        if unit.number == 0 and self.constant != "x0":
            single = self.generic and not self.net.hidden and self.net.outputs == 1
            return "1" if self.constant == "1" else r"$\alpha_k$" if single else r"$\alpha$"
        return f"${'xhy'[unit.layer]}_{{{self._index(unit)}}}$"

    def link(self, link: Link, letters: bool) -> str:
        source = self._index(link.source, letters and link.kind != "skip")
        target = self._index(link.target, letters)
        if link.kind == "bias" and self.constant != "x0":
            if self.constant == "alpha":
                return ""
            # With numbers alone, α₁ would name a hidden unit's bias and an output's.
            layer = "xhy"[link.target.layer] if self.net.hidden and target.isdigit() else ""
            return rf"$\alpha_{{{layer}{target}}}$"
        letter = "v" if self.annex and link.source.layer == HIDDEN else "w"
        return f"${letter}_{{{source}{',' if len(source + target) > 2 else ''}{target}}}$"


def signed(weight: float, largest: float, label: str = "") -> Look:
    """A link that is thicker the larger its weight: solid blue if positive, dashed red if negative."""
    width = 0.9 + 1.9 * abs(weight) / (largest or 1)
    if weight < 0:
        return Look(RED, width, label, dashes="--")
    return Look(BLUE if weight > 0 else GREY, width, label)


def frame(ax: Axes, x: Limits, y: Limits) -> None:
    """Bare axes with these limits."""
    ax.set(xlim=x, ylim=y)
    ax.set_axis_off()


def _sheet(alt: str, title: str | None, x: Limits, y: Limits) -> Picture:
    """A picture in which one unit of the axes is one inch."""
    top = y[1] + (0.4 if title else 0)
    picture = figure(alt, size=(x[1] - x[0], top - y[0]))
    picture.figure.set_layout_engine("none")
    picture.axes[0].set_position((0, 0, 1, 1))
    frame(picture.axes[0], x, (y[0], top))
    if title:
        write(picture.axes[0], (sum(x) / 2, top - 0.2), title, size=12)
    return picture


def _choice(name: str, value: object, options: Collection[object]) -> None:
    if value not in options:
        raise ValueError(f"{name} vale {value!r}, y las opciones son: {', '.join(map(repr, options))}.")


def _labelled(graph: Graph, labels: str | None, only: Collection[str]) -> list[Link]:
    """The links that get a label. A generic one stands for all the links of its kind."""
    links = [link for link in graph.links if labels and link.kind in only]
    if labels == "generic":
        firsts = [link for link in links if link.target.number == 1]
        links = [link for link in firsts if link.source.number <= 1 or link.kind == "skip"]
    if len(links) > MAX_LABELS:
        raise ValueError(
            f"No caben {len(links)} rótulos (el límite es {MAX_LABELS}): elige algunos con only=."
        )
    return links


def _describe(net: Network, bias: bool, labels: str | None) -> str:
    parts = [f"Diagrama de una red {net.inputs}-{net.hidden}-{net.outputs}"]
    parts += [] if net.hidden else ["sin capa oculta"]
    parts += ["con nodos de sesgo"] if bias else []
    parts += ["con conexiones directas de las entradas a la salida"] if net.skip and net.hidden else []
    parts += [f"con el {'valor' if labels == 'values' else 'símbolo'} de los pesos"] if labels else []
    return ", ".join(parts) + "."


@styled()
def network(
    model: FittedNetwork | Network,
    w: ArrayLike | None = None,
    *,
    bias: bool = True,
    labels: str | None = None,
    only: str | Collection[str] = KINDS,
    constant: str = "1",
    generic: bool = False,
    notation: str = "wh",
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The diagram of a fitted network, or of a ``Network`` with or without its weights ``w``.

    labels      "symbols" on every link, "generic" symbols on one link of each kind, or "values"
    only        the kinds of link to label, among ``KINDS``
    constant    the bias node: "1" with the weight α, "x0" with the weight w₀, or "alpha"
    generic     call a single output y_k
    notation    "wh" for w_ih and w_hk, or "wv" for w_ij and v_jk
    """
    only = [only] if isinstance(only, str) else only or KINDS
    _choice("labels", labels, (None, "symbols", "generic", "values"))
    _choice("constant", constant, ("1", "x0", "alpha"))
    _choice("notation", notation, ("wh", "wv"))
    for kind in only:
        _choice("only", kind, KINDS)
    names: dict[Unit, str] = {}
    if isinstance(model, FittedNetwork):
        net, w = model.net, model.wts if w is None else w
        names |= {Unit(INPUT, i): name for i, name in enumerate(model.coefnames, 1)}
        outputs = [event_name(model.sample)] if len(model.sample.levels) == 2 else model.sample.outputs
        names |= {Unit(OUTPUT, k): str(name) for k, name in enumerate(outputs, 1)}
    else:
        net = model
    if labels == "values" and w is None:
        raise ValueError('labels="values" necesita los pesos: pasa una red ajustada, o el vector w.')
    weights = None if w is None else validation.vector("w", w, net.n_weights, "los pesos de la red")

    chosen = _labelled(Graph(net, bias), labels, only)
    crowded, lanes = len(chosen) > 9, any(link.kind == "skip" for link in chosen)
    tall = any(10 < count <= MAX_UNITS for count in (net.inputs, net.hidden, net.outputs))
    graph = Graph(
        net, bias, 0.9 if crowded else 0.52 if tall else 0.68, 3.2 if crowded else 2.3, 0.2 if lanes else 0.06
    )
    symbols, looks = _Notation(net, constant, generic, notation == "wv"), {}
    for link in graph.links:
        if weights is not None and labels in (None, "values"):
            text = number(weights[link.weight], ".2f") if link in chosen else ""
            looks[link] = signed(weights[link.weight], np.abs(weights).max(), text)
        elif link in chosen:
            looks[link] = Look(INK, 1.3, symbols.link(link, labels == "generic"))
        else:
            looks[link] = Look(PALE, 0.8) if chosen else Look()
    sizes = {
        link: (0.36, 0.22) if look.label.startswith("$") else (0.085 * len(look.label) + 0.04, 0.17)
        for link, look in looks.items()
        if look.label
    }

    names = {unit: name for unit, name in names.items() if unit in graph.places}
    left, right = (
        max([0.75, *(0.45 + 0.09 * len(name) for unit, name in names.items() if unit.layer == layer)])
        for layer in (INPUT, OUTPUT)
    )
    bottom, top = graph.heights
    key = weights is not None and labels in (None, "values")
    x, y = (-left, graph.left(OUTPUT) + right), (bottom - (0.4 if key else 0.1), top + 0.45)
    picture = _sheet(alt or _describe(net, bias, labels), title, x, y)
    (ax,) = picture.axes
    graph.draw_links(ax, looks, graph.spots(sizes))
    graph.draw_units(ax, {unit: symbols.unit(unit) for unit in graph.places})
    for unit, name in names.items():
        side = 1 if unit.layer == OUTPUT else -1
        write(ax, graph.places[unit] + (0.3 * side, 0), plain(name), "left" if side > 0 else "right")
    for layer, name in enumerate(["entrada", "capa oculta", "salida"]):
        if layer != HIDDEN or net.hidden:
            write(ax, (graph.left(layer), top + 0.22), name, color=GREY)
    if key:
        write(ax, (sum(x) / 2, bottom - 0.22), SIGN_KEY, size=8.5, color=GREY)
    return picture


XOR = Graph(xor.NET, row=1.45, column=3.1, radius=0.25)
XOR_LIMITS = (-1.0, 7.7), (-1.45, 2.5)
XOR_UNITS = {
    "x1": Unit(INPUT, 1),
    "x2": Unit(INPUT, 2),
    "h1": Unit(HIDDEN, 1),
    "h2": Unit(HIDDEN, 2),
    "y": Unit(OUTPUT, 1),
}
# How far along its link each label goes: fixed, with room for two lines, so that they never jump about.
_ALONG = {"b1": 0.66, "b2": 0.19, "b3": 0.45, "w5": 0.48, "w6": 0.48}
_XOR_SPOTS = {
    link: route[round(len(route) * _ALONG.get(xor.NAMES[link.weight], 0.23))]
    for link, route in XOR.routes.items()
}


def draw_xor(ax: Axes, looks: Mapping[str, Look], notes: Mapping[str, str]) -> None:
    """The 2-2-1 network, with a look for each weight and a note beside some units, all by name."""
    XOR.draw_links(ax, {link: looks[xor.NAMES[link.weight]] for link in XOR.links}, _XOR_SPOTS)
    XOR.draw_units(ax, dict.fromkeys(XOR.places, "1") | {u: subscript(name) for name, u in XOR_UNITS.items()})
    for name, note in notes.items():
        x, y = XOR.places[XOR_UNITS[name]]
        if name.startswith("h"):
            ax.text(x + 0.08, y - 0.3, note, ha="center", va="top", size=9.5)
        else:
            write(
                ax,
                (x + (0.33 if name == "y" else -0.33), y),
                note,
                "left" if name == "y" else "right",
                size=9.5,
            )


@styled()
def xor_network(
    w: ArrayLike = xor.START, pattern: int | None = None, *, title: str | None = None, alt: str | None = None
) -> Picture:
    """The XOR example's network with its weights and, for ``pattern`` 0 to 3, the value of every unit."""
    weights, notes = validation.vector("w", w, xor.NET.n_weights, "los pesos de la red"), {}
    _choice("pattern", pattern, (None, 0, 1, 2, 3))
    default = "Red 2-2-1 del ejemplo XOR, con los pesos w1 a w6 y los sesgos b1 a b3 sobre sus conexiones"
    if pattern is not None:
        (x1, x2), t = xor.X[pattern], xor.T[pattern, 0]
        ((h1, h2),), ((y,),) = forward(xor.NET, weights, with_bias(xor.X[[pattern]]))
        notes = {"x1": f"x₁ = {x1:g}", "x2": f"x₂ = {x2:g}", "h1": f"{h1:.4f}", "h2": f"{h2:.4f}"}
        notes["y"] = f"y = {y:.4f}\nt = {t:g}"
        default += f", y el valor de cada neurona para la entrada ({x1:g}, {x2:g})"
    looks = {
        name: Look(PALE if name.startswith("b") else GREY, 1.3, f"{subscript(name)} = {number(value)}")
        for name, value in xor.named(weights).items()
    }
    picture = _sheet(alt or default + ".", title, *XOR_LIMITS)
    draw_xor(picture.axes[0], looks, notes)
    return picture
