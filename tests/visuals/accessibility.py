"""Measure a figure's artists against WCAG 2.1 AA: contrast (1.4.3 and 1.4.11) and use of colour (1.4.1)."""

import itertools
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.text import Text

from nnetcourse.plots.style import styled

CLEAR = (0, 0, 0, 0)
#: How many pixels away from a mark its ground is looked at, and in which directions.
_REACH = 5
_SIDES = _REACH * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])


class Mark(NamedTuple):
    """A line, a set of markers or a filled area. ``shape`` is all that tells it apart without its colour."""

    artist: object
    face: tuple
    edge: tuple
    shape: tuple
    pixels: np.ndarray  # where it is drawn; an area has none, and is measured against the page


def _luminance(rgb):
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def contrast(rgba, behind):
    """WCAG's ratio between a colour, which may be translucent, and each opaque colour (n, 3) behind it."""
    behind = np.atleast_2d(behind)[:, :3]
    seen = rgba[3] * np.array(rgba[:3]) + (1 - rgba[3]) * behind
    pair = np.array([_luminance(seen), _luminance(behind)]) + 0.05
    return pair.max(axis=0) / pair.min(axis=0)


def _backdrop(figure):
    """The pixels, from the bottom, with no lines, markers or letters; and the texts that would be drawn."""
    texts, draw = [], Text.draw

    def watched(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            texts.append(text)

    figure.set_layout_engine("none")
    for arrowheads in figure.findobj(lambda artist: type(artist) is PolyCollection):
        arrowheads.set_visible(False)
    canvas = FigureCanvasAgg(figure)
    with (
        patch.object(Text, "draw", watched),
        patch.object(RendererAgg, "draw_text"),
        patch.object(Line2D, "draw"),
        patch.object(LineCollection, "draw"),
        patch.object(PathCollection, "draw"),
    ):
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255, texts


def _along(points):
    """The points (n, 2) of a line, and more on each of its stretches."""
    between = np.linspace(points[:-1], points[1:], 9).reshape(-1, 2)
    return np.vstack([points, between])


def _line_marks(line):
    points, alpha = line.get_transform().transform(line.get_xydata()), line.get_alpha()
    dashes = None if line.get_linestyle() == "None" else str(line._unscaled_dash_pattern)
    marker = None if line.get_marker() in ("", "None") else line.get_marker()
    face = to_rgba(line.get_markerfacecolor(), alpha)
    hollow = bool(marker) and (face[3] == 0 or face[:3] == (1, 1, 1))
    shape = dashes, marker, hollow, marker and line.get_markersize() > 9
    if dashes:
        yield Mark(line, to_rgba(line.get_color(), alpha), CLEAR, shape, _along(points))
    if marker:
        edge = to_rgba(line.get_markeredgecolor(), alpha) if line.get_markeredgewidth() else CLEAR
        yield Mark(line, face, edge, shape, points)


def _collection_marks(each):
    faces, edges = (
        [tuple(color) for color in colors] or [CLEAR]
        for colors in (each.get_facecolor(), each.get_edgecolor())
    )
    if not np.any(each.get_linewidth()):
        edges = [CLEAR]
    if isinstance(each, LineCollection):
        looks = zip(each.get_segments(), itertools.cycle(edges), itertools.cycle(each._us_linestyles))
        for points, color, dashes in looks:
            pixels = _along(each.get_transform().transform(points))
            yield Mark(each, color, CLEAR, (str(dashes), None, False, None), pixels)
    elif isinstance(each, PathCollection):
        points = each.get_offset_transform().transform(each.get_offsets())
        looks = zip(points, *map(itertools.cycle, (faces, edges, each.get_sizes())), strict=False)
        for point, face, edge, size in looks:
            yield Mark(each, face, edge, (each.get_paths()[0].vertices.tobytes(), size), point[None])
    else:
        for face, edge in set(zip(faces, itertools.cycle(edges))):
            # With no name, it is a part of a drawing, such as an arrowhead, and no series.
            shape = ("area", each.get_hatch()) if each.get_label()[:1] not in "_" else object()
            yield Mark(each, face, edge, shape, np.empty((0, 2)))


def _marks(ax):
    for line in ax.lines:
        yield from _line_marks(line)
    for each in ax.collections:
        if not isinstance(each, QuadMesh):
            yield from _collection_marks(each)
    for bar in ax.patches:
        edge = bar.get_edgecolor() if bar.get_linewidth() else CLEAR
        yield Mark(bar, bar.get_facecolor(), edge, ("area", bar.get_hatch() or None), np.empty((0, 2)))


def _behind(backdrop, pixels, box):
    """The colours at those of the pixels (n, 2) that are well inside the box, or the page's if none is."""
    inside = ((pixels > box.min + _REACH + 1) & (pixels < box.max - _REACH - 1)).all(axis=1)
    columns, rows = pixels[inside].astype(int).T
    return [
        backdrop[rows + up, columns + across] if inside.any() else np.ones((1, 3)) for across, up in _SIDES
    ]


def _mark_contrast(mark, sides):
    """At its worst point. A mark shows by its face or its edge, and along an outline by either side of it."""
    ratios = np.max([contrast(color, side) for color in (mark.face, mark.edge) for side in sides], axis=0)
    if mark.face == (1, 1, 1, 1):  # a hollow marker brings its own ground
        ratios = np.maximum(ratios, contrast(mark.edge, mark.face))
    return ratios.min()


def _hue(mark):
    """The colour that the mark would be known by, or None for a grey and for a pale ground."""
    for color in mark.face, mark.edge:
        if np.ptp(color[:3]) > 0.25 and color[3]:
            return color[:3]
    return None


def _named(mark):
    label = mark.artist.get_label()
    return label if label and not label.startswith("_") else None


def _by_colour_alone(marks):
    """Marks of one shape that differ in hue, or that a legend gives different names."""
    for key in _hue, _named:
        by_shape = {}
        for mark in marks:
            if key(mark):
                by_shape.setdefault(mark.shape, {})[key(mark)] = mark.artist
        for alike in by_shape.values():
            if len(alike) > 1:
                yield f"colour alone tells apart {[str(artist) for artist in alike.values()]}"


@styled()
def faults(picture):
    """What keeps a picture from meeting the standard, as sentences. The grid is no part of the data."""
    backdrop, texts = _backdrop(picture.figure)
    found = []
    for text in texts:
        box = text.get_window_extent()
        behind = _behind(backdrop, np.linspace(box.min, box.max, 9)[2:-2], picture.figure.bbox)
        ratio = np.median(contrast(to_rgba(text.get_color(), text.get_alpha()), np.vstack(behind)))
        if ratio < 4.5:
            found.append(f"{text} has a contrast of {ratio:.2f}")
    for ax in picture.axes:
        marks = list(_marks(ax))
        for mark in marks:
            ratio = _mark_contrast(mark, _behind(backdrop, mark.pixels, ax.bbox))
            if ratio < 3:
                found.append(f"{mark.artist} has a contrast of {ratio:.2f}")
        found += _by_colour_alone(marks)
        for mesh in ax.findobj(QuadMesh):
            tones = np.unique(mesh.get_facecolor(), axis=0)
            for one, other in itertools.combinations(tones, 2):
                if contrast(one, other) < 3:
                    found.append(f"two cells of {mesh} have a contrast of {contrast(one, other)[0]:.2f}")
    return sorted(set(found))
