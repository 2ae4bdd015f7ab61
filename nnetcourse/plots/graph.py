"""Where a network's units, links and labels go on the page, and how they are drawn. Lengths are inches."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection

from nnetcourse.arrays import Floats
from nnetcourse.network import Network
from nnetcourse.plots.style import GREY, INK

INPUT, HIDDEN, OUTPUT = range(3)
#: A layer with more units than this shows its first ones, how many follow, and its last one.
MAX_UNITS = 16
FIRST_UNITS = 5
FILLS = ("#D7EBF7", "#FCEBC4", "#CFEDE3")
LABEL_SIZE, SYMBOL_SIZE = 9.5, 12


class Unit(NamedTuple):
    """A unit by its layer and its number there, from 1. Number 0 is the constant."""

    layer: int
    number: int


class Link(NamedTuple):
    """A connection, and the place of its weight in the flat vector."""

    weight: int
    source: Unit
    target: Unit

    @property
    def kind(self) -> str:
        """``bias``, ``skip``, or the layer that it reaches: ``hidden`` or ``output``."""
        if self.source.number == 0:
            return "bias"
        return "hidden" if self.target.layer == HIDDEN else "skip" if self.source.layer == INPUT else "output"


class Look(NamedTuple):
    """How a link and its label are drawn."""

    color: str = GREY
    width: float = 1.0
    label: str = ""
    ink: str = INK
    dashes: str = "-"


@dataclass(frozen=True)
class Graph:
    """A network laid out with ``row`` between units and ``column`` between layers.

    Skip connections pass below the hidden layer, ``lane`` apart.
    """

    net: Network
    bias: bool = True
    row: float = 0.72
    column: float = 2.3
    lane: float = 0.07
    radius: float = 0.22

    def _shown(self, layer: int) -> list[int | None]:
        count = (self.net.inputs, self.net.hidden, self.net.outputs)[layer]
        units: list[int | None] = list(range(1, count + 1))
        return units if count <= MAX_UNITS else [*units[:FIRST_UNITS], None, count]

    def left(self, layer: int) -> float:
        """The horizontal position of a layer."""
        return self.column * (layer if self.net.hidden else 0.7 * layer)

    def _height(self, layer: int, place: float) -> float:
        return self.row * ((len(self._shown(layer)) - 1) / 2 - place)

    @cached_property
    def places(self) -> dict[Unit, Floats]:
        """The centre of each unit that is shown."""
        found = {}
        for layer in (INPUT, HIDDEN, OUTPUT):
            for place, unit in enumerate(self._shown(layer)):
                if unit is not None:
                    found[Unit(layer, unit)] = np.array([self.left(layer), self._height(layer, place)])
            if self.bias and layer != OUTPUT and self._shown(layer):
                found[Unit(layer, 0)] = np.array([self.left(layer), self._height(layer, -1)])
        return found

    @property
    def gaps(self) -> dict[tuple[float, float], int]:
        """Where units are left out, and how many."""
        return {
            (self.left(layer), self._height(layer, FIRST_UNITS)): count - FIRST_UNITS - 1
            for layer, count in enumerate((self.net.inputs, self.net.hidden, self.net.outputs))
            if count > MAX_UNITS
        }

    @cached_property
    def links(self) -> list[Link]:
        """The links between the units that are shown, in the weights' order."""
        layers, found = self.net.layers(np.arange(self.net.n_weights, dtype=float)), []
        for target in self.places:
            if target.layer == INPUT or target.number == 0:
                continue
            row = target.number - 1
            if target.layer == HIDDEN:
                sources = {Unit(INPUT, i): weight for i, weight in enumerate(layers.hidden[row])}
            else:
                sources = {Unit(HIDDEN if self.net.hidden else INPUT, 0): layers.bias[row, 0]}
                sources |= {Unit(HIDDEN, j): weight for j, weight in enumerate(layers.output[row], 1)}
                sources |= {Unit(INPUT, i): weight for i, weight in enumerate(layers.skip[row], 1)}
            found += [
                Link(int(weight), unit, target) for unit, weight in sources.items() if unit in self.places
            ]
        return found

    def detours(self, link: Link) -> bool:
        """Whether a link has to go round the hidden layer."""
        return link.kind == "skip" and self.net.hidden > 0

    @cached_property
    def routes(self) -> dict[Link, Floats]:
        """The points (n, 2) of each link, from the rim of one unit to the rim of the other."""
        along, found = np.linspace(0, 1, 121)[:, None], {}
        lanes = sorted(filter(self.detours, self.links), key=lambda link: (link.source, link.target))
        for link in self.links:
            start, end = self.places[link.source], self.places[link.target]
            points = start + along * (end - start)
            if link in lanes:
                floor = self._height(HIDDEN, len(self._shown(HIDDEN)) - 1) - self.radius - 0.3
                sag = floor - self.lane * lanes.index(link) - points[60, 1]
                points[:, 1] += sag * 4 * (along * (1 - along))[:, 0]
            away = np.minimum(np.hypot(*(points - start).T), np.hypot(*(points - end).T))
            found[link] = points[away > self.radius]
        return found

    @property
    def heights(self) -> tuple[float, float]:
        """The bottom and the top of the drawing."""
        y = np.vstack([*self.places.values(), *self.routes.values()])[:, 1]
        return y.min() - self.radius, y.max() + self.radius

    def spots(self, sizes: Mapping[Link, tuple[float, float]]) -> dict[Link, Floats]:
        """A point of each link for a label of this (width, height), clear of other labels and links."""
        taken = [(place, np.full(2, self.radius + 0.04)) for place in self.places.values()]
        found = {}
        for link in sorted(sizes, key=lambda link: (not self.detours(link), link.kind != "bias")):
            half, options = np.array(sizes[link]) / 2, self.routes[link][4:-8]
            # Where links cross, a label is clearest near its source, before they do.
            liked = 0.5 if self.detours(link) else 0.18 if len(sizes) > 9 else 0.35
            cost = 3 * np.abs(np.linspace(0, 1, len(options)) - liked)
            for centre, other in taken:
                cost += 100 * (np.abs(options - centre) < half + other + 0.015).all(axis=1)
            for each, route in self.routes.items():
                if each != link:
                    cost += (np.abs(options[:, None] - route[::2]) < half).all(axis=2).any(axis=1)
            found[link] = options[cost.argmin()]
            taken.append((found[link], half))
        return found

    def draw_links(self, ax: Axes, looks: Mapping[Link, Look], spots: Mapping[Link, Floats]) -> None:
        """Each link as an arrow, with its label at its spot."""
        routes = [self.routes[link] for link in looks]
        colors = [look.color for look in looks.values()]
        ends = np.array([route[-1] for route in routes])
        heading = ends - [route[-2] for route in routes]
        heading /= np.hypot(*heading.T)[:, None]
        base, across = ends - 0.1 * heading, 0.032 * heading[:, ::-1] * [1, -1]
        lines = LineCollection(
            [
                route[:-2] if self.detours(link) else route[[0, -3]]
                for link, route in zip(looks, routes, strict=True)
            ],
            colors=colors,
            linewidths=[look.width for look in looks.values()],
            linestyles=[look.dashes for look in looks.values()],
            zorder=1,
        )
        heads = PolyCollection(np.stack([ends, base + across, base - across], axis=1), fc=colors, lw=0)  # type: ignore[arg-type]
        ax.add_collection(lines, autolim=False)
        ax.add_collection(heads, autolim=False)
        backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
        for link, look in looks.items():
            if look.label:
                size = SYMBOL_SIZE if look.label.startswith("$") else LABEL_SIZE
                write(ax, spots[link], look.label, size=size, color=look.ink, bbox=backing)

    def draw_units(self, ax: Axes, texts: Mapping[Unit, str], size: float = 12) -> None:
        """Each unit as a circle in its layer's colour, with its text."""
        circles = EllipseCollection(
            2 * self.radius,
            2 * self.radius,
            0,
            units="xy",
            offsets=np.array(list(self.places.values())),
            offset_transform=ax.transData,
            facecolors=[FILLS[unit.layer] if unit.number else "#EEEEEE" for unit in self.places],
            edgecolors=GREY,
            zorder=2,
        )
        ax.add_collection(circles, autolim=False)
        for unit, place in self.places.items():
            write(ax, place, texts[unit], size=size)
        for gap, count in self.gaps.items():
            write(ax, gap, f"⋮\n{count} más", size=LABEL_SIZE)


def write(
    ax: Axes, place: Floats | tuple[float, float], text: str, ha: str = "center", **font: object
) -> None:
    """Text centred on a place."""
    ax.text(place[0], place[1], text, ha=ha, va="center", **font)  # type: ignore[arg-type]
