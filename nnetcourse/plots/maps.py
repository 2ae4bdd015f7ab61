"""A function of two inputs as a coloured map, with patterns on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.text import Annotation

from nnetcourse.arrays import Floats, Integers
from nnetcourse.models.sample import per_class
from nnetcourse.plots.style import BACKING, BLUE, COLORS, INK, MARKERS, RED, Limits, color, plain, span

#: How strong a map's colours get: the patterns on top must stand out.
TINT = 0.34
#: The places, a side of the plane, that are tried for the name of a region.
_SPOTS = 25


@dataclass(frozen=True)
class Plane:
    """A rectangle of the inputs' plane, sampled on a square grid of ``side`` points a side."""

    x: Limits
    y: Limits
    side: int

    @classmethod
    def around(cls, points: Floats, side: int, margin: float = 0.08) -> "Plane":
        """The plane that holds ``points`` (P, 2)."""
        return cls(span(points[:, 0], margin=margin), span(points[:, 1], margin=margin), side)

    @cached_property
    def points(self) -> Floats:
        """The grid (side², 2), row by row from the bottom."""
        return np.stack(np.meshgrid(*self._ticks), axis=-1).reshape(-1, 2)

    @property
    def _ticks(self) -> tuple[Floats, Floats]:
        return np.linspace(*self.x, self.side), np.linspace(*self.y, self.side)

    def shares(self, points: Floats) -> Floats:
        """Points (n, 2) as shares of the sides, from the lower left corner."""
        low, high = np.transpose([self.x, self.y])
        return np.asarray((points - low) / (high - low))

    def contours(self, values: Floats, heights: Sequence[float]) -> list[list[Any]]:
        """For each height, the lines along which ``values`` (side²,) have it."""
        z = np.ma.masked_invalid(values.reshape(self.side, self.side))
        tracer = contourpy.contour_generator(*self._ticks, z, line_type="Separate")
        return [list(tracer.lines(height)) for height in heights]


def class_colors(y: Floats) -> Floats:
    """Colours (n, 3) for outputs (n, K): the likeliest class's, fading to white where two classes tie."""
    if y.shape[1] == 1:
        return value_colors(y[:, 0], TINT)
    p = _by_class(y)
    runner_up, best = np.sort(p, axis=1)[:, -2:].T
    hues = to_rgba_array(COLORS)[p.argmax(axis=1) % len(COLORS), :3]
    return 1 - TINT * (best - runner_up)[:, None] * (1 - hues)


def value_colors(share: Floats, strength: float = 1.0) -> Floats:
    """Colours (n, 3) for numbers from 0, blue, through white to 1, red."""
    away = 2 * np.clip(np.nan_to_num(share, nan=0.5), 0, 1) - 1
    hues = to_rgba_array([BLUE, RED])[(away > 0).astype(int), :3]
    return 1 - strength * np.abs(away)[..., None] * (1 - hues)


def _by_class(y: Floats) -> Floats:
    """A column for each class: one output stands for the second of two."""
    y = np.clip(np.nan_to_num(y, nan=0.5), 0, 1)
    return per_class(y)


def draw_map(ax: Axes, plane: Plane, colors: Floats) -> None:
    """Fill the axes with a colour (side², 3) for each point of the plane."""
    pixels = np.round(255 * colors).astype(np.uint8).reshape(plane.side, plane.side, 3)
    extent = (*plane.x, *plane.y)
    ax.imshow(pixels, origin="lower", extent=extent, aspect="auto", interpolation="bilinear", zorder=0.6)
    ax.set(xlim=plane.x, ylim=plane.y)
    ax.grid(False)


def _clearance(spots: Floats, obstacles: Floats, half: Floats) -> Floats:
    """How far each spot (n, 2) is from the nearest obstacle (m, 2), in halves (2,) of a label's size."""
    across, up = (np.abs(spots[:, None, axis] - obstacles[:, axis]) / half[axis] for axis in (0, 1))
    return np.asarray(np.maximum(across, up).min(axis=1, initial=np.inf))


def _taken(ax: Axes, plane: Plane) -> Floats:
    """The places (n, 2), as shares of the plane's sides, of the markers and of the notes beside them."""
    marks = [line.get_xydata() for line in ax.lines]
    for note in ax.texts:
        if isinstance(note, Annotation):
            marks.append(note.xy + np.outer([-0.12, -0.06, 0.06, 0.12], [0, np.ptp(plane.y)]))
    shares = plane.shares(np.vstack([np.empty((0, 2)), *marks]))
    return np.asarray(np.unique(np.round(shares * _SPOTS) / _SPOTS, axis=0))


def name_regions(ax: Axes, plane: Plane, y: Floats, names: Sequence[object]) -> None:
    """Write each class's name where the outputs (side², K) choose it, away from its boundary and the data."""
    ticks = np.linspace(0, plane.side - 1, _SPOTS).round().astype(int)
    tried = (plane.side * ticks[:, None] + ticks).ravel()
    points, winners = plane.points[tried], _by_class(y[tried]).argmax(axis=1)
    spots, taken, inches = plane.shares(points), _taken(ax, plane), np.array(ax.bbox.size) / ax.figure.dpi
    free = np.ones(len(spots), bool)
    for code, name in enumerate(names):
        label = f"zona {plain(name)}"
        half = np.array([0.035 * len(label), 0.1]) / inches
        to_edge = (np.minimum(spots, 1 - spots) / half).min(axis=1)
        (own,) = np.nonzero(free & (winners == code) & (to_edge > 1))
        if own.size:
            room = _clearance(spots[own], np.vstack([spots[winners != code], taken]), half)
            best = own[np.minimum(room, 1.5 * to_edge[own]).argmax()]
            x, up = points[best]
            ax.text(x, up, label, ha="center", va="center", size=9, style="italic", bbox=BACKING, zorder=5)
            free &= _clearance(spots, spots[[best]], half) > 2.5


def draw_regions(ax: Axes, plane: Plane, y: Floats, names: Sequence[object]) -> None:
    """The map of a classifier's outputs (side², K), each class's named region, and their boundary."""
    draw_map(ax, plane, class_colors(y))
    name_regions(ax, plane, y, names)
    p, boundary = _by_class(y), []
    for each in range(1, p.shape[1]):
        lead = p[:, each] - np.delete(p, each, axis=1).max(axis=1)
        boundary += plane.contours(lead, [0.0])[0]
    ax.add_collection(LineCollection(boundary, colors=INK, linewidths=1.2, label="frontera"), autolim=False)


def draw_classes(
    ax: Axes,
    points: Floats,
    codes: Integers,
    names: Sequence[object],
    size: float = 5.5,
    hollow: bool = False,
) -> None:
    """Patterns (P, 2) with the colour and marker of their class. Hollow ones stay out of the legend."""
    for code, name in enumerate(names):
        ax.plot(
            *points[codes == code].T,
            linestyle="",
            marker=MARKERS[code % len(MARKERS)],
            markersize=size,
            markerfacecolor="white" if hollow else color(code),
            markeredgecolor=color(code) if hollow else INK,
            markeredgewidth=1.1 if hollow else 0.5,
            label="" if hollow else plain(name),
            zorder=3,
        )
