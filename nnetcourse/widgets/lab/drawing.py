"""The laboratory's picture: the network with a map in each hidden unit, its errors, and its output."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb

from nnetcourse.arrays import Floats
from nnetcourse.network import forward, predict, with_bias
from nnetcourse.optimize import Reason
from nnetcourse.plots.diagrams import SIGN_KEY, frame, signed
from nnetcourse.plots.graph import FILLS, write
from nnetcourse.plots.maps import Plane, draw_classes, draw_map, draw_regions, value_colors
from nnetcourse.plots.style import BLUE, GREY, INK, MARKERS, PURPLE, number, plain, span, stroke
from nnetcourse.widgets.lab.experiment import Experiment
from nnetcourse.widgets.limits import round_up
from nnetcourse.widgets.view import Report, Slot

SLOTS = (
    Slot(0, 2.0, 4.7, 2.6, (0.05, 0.0, 0.05, 0.3)),
    Slot(0, 0, 4.7, 2.0, (0.7, 0.72, 0.25, 0.1)),
    Slot(4.7, 0, 4.3, 4.6, (0.62, 0.95, 0.1, 0.3)),
)
#: The network's drawing in inches, and the pixels a side of a hidden unit's map.
_WIDTH, _HEIGHT, _THUMB = 4.6, 2.1, 32
#: In inches: the strip under the network for its key, and the distance between two skip connections.
_KEY, _LANE = 0.2, 0.06
#: The diameters, in points, of the patterns with the lowest response and with the highest.
_DOTS = (3.0, 10.0)
_ACTIVE = np.array(to_rgb("#4B2A7B"))


def _short(name: object, room: int = 16) -> str:
    text = str(name)
    return plain(text if len(text) <= room else text[: room - 1] + "…").lstrip("_")  # or no legend lists it


def _all_inputs(run: Experiment) -> Floats:
    return np.vstack([run.training.x, run.test.x])


def _plane(run: Experiment, side: int) -> tuple[Plane, Floats]:
    """The plane around the data and the inputs at its points. A single input is its horizontal axis."""
    x = _all_inputs(run)
    plane = Plane.around(x[:, [0, -1]], side, margin=0.05)
    return plane, plane.points[:, : x.shape[1]]


def _spread(count: int, step: float) -> Floats:
    """``count`` places across the middle of the drawing, ``step`` apart or as far as they fit."""
    return _WIDTH / 2 + min(step, _WIDTH / max(count, 1)) * (np.arange(count) - (count - 1) / 2)


def _draw_hidden(ax: Axes, run: Experiment, w: Floats, centres: Floats, side: float) -> None:
    """Each unit's activation over the plane, from white at 0 to dark at 1, all in one image."""
    active = np.nan_to_num(forward(run.model.net, w, with_bias(_plane(run, _THUMB)[1])).hidden)
    gap = round(_THUMB * (centres[1] - centres[0] - side) / side) if len(centres) > 1 else 0
    tiles = np.zeros((_THUMB, len(centres), _THUMB + gap, 4))
    tiles[:, :, :_THUMB, :3] = 1 - active.reshape(_THUMB, _THUMB, -1).swapaxes(1, 2)[..., None] * (
        1 - _ACTIVE
    )
    tiles[:, :, :_THUMB, 3] = 1
    strip = (255 * tiles.reshape(_THUMB, -1, 4)[:, : len(centres) * (_THUMB + gap) - gap]).astype(np.uint8)
    low, high = (_HEIGHT - side) / 2, (_HEIGHT + side) / 2
    extent = (centres[0] - side / 2, centres[-1] + side / 2, low, high)
    ax.imshow(strip, origin="lower", extent=extent, aspect="auto", interpolation="nearest", zorder=2)
    pixel = (extent[1] - extent[0]) / strip.shape[1]
    lefts = extent[0] + pixel * (_THUMB + gap) * np.arange(len(centres))
    corners = np.array([[0, low], [_THUMB * pixel, low], [_THUMB * pixel, high], [0, high], [0, low]])
    frames = LineCollection([corners + np.array([left, 0]) for left in lefts], colors=GREY, lw=0.8, zorder=3)
    ax.add_collection(frames, autolim=False)


def _draw_links(ax: Axes, links: list[tuple[list[Any], float]]) -> None:
    """Each link, given as its points and its weight."""
    largest = max(3.0, *(abs(weight) for _, weight in links))
    looks = [signed(weight, largest) for _, weight in links]
    wires = LineCollection(
        [points for points, _ in links],
        colors=[look.color for look in looks],
        linewidths=[look.width for look in looks],
        linestyles=[look.dashes for look in looks],
        zorder=1,
    )
    ax.add_collection(wires, autolim=False)


def draw_network(ax: Axes, run: Experiment, w: Floats) -> None:
    """Inputs above, outputs below, and links by the sign and size of their weights. Biases are left out.

    Skip connections go round the hidden units: the first input's by the left, the second's by the right.
    """
    net, layers = run.model.net, run.model.net.layers(np.nan_to_num(w))
    lanes = _LANE * (net.outputs + 1) if net.skip else 0
    step = min(0.95, (_WIDTH - 2 * lanes) / max(net.hidden, 1))
    inputs, hidden, outputs = _spread(net.inputs, 1.6), _spread(net.hidden, step), _spread(net.outputs, 1.2)
    side, top, bottom = 0.86 * step, _HEIGHT - 0.14, 0.16
    start, above, below, end = top - 0.08, (_HEIGHT + side) / 2, (_HEIGHT - side) / 2, bottom + 0.08
    links: list[tuple[list[Any], float]] = []
    for (j, i), weight in np.ndenumerate(layers.hidden[:, 1:]):
        links.append(([(inputs[i], start), (hidden[j], above)], weight))
    for (k, j), weight in np.ndenumerate(layers.output):
        links.append(([(hidden[j], below), (outputs[k], end)], weight))
    for (k, i), weight in np.ndenumerate(layers.skip):
        lane = _WIDTH / 2 + (1 if i else -1) * (step * net.hidden / 2 + _LANE * (k + 1))
        detour = [(lane, above + 0.1), (lane, below - 0.1)] if net.hidden else []
        links.append(([(inputs[i], start), *detour, (outputs[k], end)], weight))
    _draw_links(ax, links)
    if net.hidden:
        _draw_hidden(ax, run, w, hidden, side)
    response, names, classes = run.data.columns
    ends = run.model.sample.outputs if classes else [response]
    if len(run.model.lev) == 2:
        ends = [f"P({ends[0]})"]
    for labels, places, y, fill in (names, inputs, top, FILLS[0]), (ends, outputs, bottom, FILLS[2]):
        room = min(16, 44 // len(labels) - 1)
        for label, x in zip(labels, places, strict=True):
            box = {"boxstyle": "round,pad=0.25", "facecolor": fill, "edgecolor": GREY, "linewidth": 0.8}
            write(ax, (x, y), _short(label, room), size=9, bbox=box)
    write(ax, (_WIDTH / 2, -_KEY / 2), SIGN_KEY, size=8.5, color=GREY)
    frame(ax, (0, _WIDTH), (-_KEY, _HEIGHT))
    ax.set_title(
        "la red: cada neurona oculta se activa en lo oscuro" if net.hidden else "la red, sin capa oculta"
    )


def draw_errors(ax: Axes, run: Experiment, iteration: int) -> None:
    """The training and test errors so far."""
    when = run.milestones(iteration)
    path, top = run.weights(when), float(f"{1.4 * run.baseline():.2g}") or 1.0
    curves = ("entrenamiento", run.training, INK, "-"), ("prueba", run.test, PURPLE, "--")
    for label, rows, tone, dashes in curves:
        if len(rows.x):
            errors = np.minimum(run.error(path, rows), 1e4)
            ax.plot(when, errors, dashes, color=tone, marker="o", markevery=[-1], ms=4, label=label)
            if errors[-1] > top:
                top = round_up(errors[-1])
    ax.set(xlim=(0, round_up(max(1.02 * when[-1], 20))), ylim=(-0.02 * top, top))
    ax.set(xlabel="iteración", ylabel="error por patrón")


def _draw_curves(ax: Axes, run: Experiment, w: Floats) -> None:
    """A network of one input: its prediction or, over the patterns, each class's probability."""
    x = np.linspace(*span(_all_inputs(run)), 200)
    y = np.clip(predict(run.model.net, w, x[:, None]), -1e6, 1e6)
    ax.set_xlim(x[0], x[-1])
    if levels := run.model.lev:
        for rows, hollow in (run.training, False), (run.test, True):
            points = np.column_stack([rows.x[:, 0], -0.06 * (rows.codes + 1)])
            draw_classes(ax, points, rows.codes, [_short(level, 12) for level in levels], hollow=hollow)
        for code, p in enumerate([1 - y[:, 0], y[:, 0]] if len(levels) == 2 else y.T):
            marker = MARKERS[code % len(MARKERS)]  # the legend knows a class by its marker
            ax.plot(x, p, marker=marker, markevery=(12 + 3 * code, 40), ms=6, **stroke(code))
        ax.set_ylim(-0.06 * (len(levels) + 1), 1.05)
    else:
        ax.plot(run.training.x, run.training.t, "o", color=INK, ms=4, mew=0, label="entrenamiento")
        ax.plot(run.test.x, run.test.t, "o", color=PURPLE, mfc="white", ms=4.5)
        ax.plot(x, y, color=BLUE, label="red")
        ax.set_ylim(span(run.training.t, run.test.t, margin=0.1))


def _draw_heights(ax: Axes, run: Experiment, plane: Plane, y: Floats) -> None:
    """A numeric response: the network's ``y`` (side²,) as level lines, and each row's as a dot's size."""
    low, high = span(run.training.t, margin=0)
    draw_map(ax, plane, value_colors((y - low) / (high - low), 0.6))
    heights = list(np.linspace(low, high, 5)[1:-1])
    for height, lines, dashes in zip(heights, plane.contours(y, heights), (":", "--", "-"), strict=True):
        label = f"red: {number(height, '.1f')}"
        level = LineCollection(lines, colors=INK, linewidths=1.3, linestyles=dashes, label=label, zorder=4)
        ax.add_collection(level, autolim=False)
    for rows, marker in (run.training, "o"), (run.test, "s"):
        shares = np.clip((rows.t[:, 0] - low) / (high - low), 0, 1)
        areas = np.interp(shares, (0, 1), _DOTS) ** 2
        x1, x2 = rows.x.T
        ax.scatter(x1, x2, s=areas, c=value_colors(shares), marker=marker, ec=INK, lw=0.6, zorder=3)
    for value, size, tone in zip((low, high), _DOTS, value_colors(np.array([0.0, 1.0])), strict=True):
        label = f"{_short(run.data.columns.response, 8)} = {number(value, '.1f')}"
        ax.plot([], [], "o", color=tone, mec=INK, mew=0.6, ms=size, label=label)


def _draw_surface(ax: Axes, run: Experiment, w: Floats) -> None:
    """A network of two inputs: its output over the plane."""
    plane, points = _plane(run, 100)
    y, levels = predict(run.model.net, w, points), run.model.lev
    if not levels:
        _draw_heights(ax, run, plane, y[:, 0])
        return
    size = 5.5 if len(run.training.x) < 500 else 3.5
    names = [_short(level, 12 if len(levels) < 5 else 6) for level in levels]
    for rows, hollow in (run.training, False), (run.test, True):
        draw_classes(ax, rows.x, rows.codes, names, size - hollow, hollow)
    draw_regions(ax, plane, y, [_short(level, 12) for level in run.model.lev])


def draw_output(ax: Axes, run: Experiment, w: Floats) -> None:
    """What the network predicts, with the training rows solid and the test rows hollow or square."""
    response, inputs, classes = run.data.columns
    (_draw_curves if len(inputs) == 1 else _draw_surface)(ax, run, w)
    if len(run.test.x):
        ax.plot(
            [],
            [],
            "s" if len(inputs) == 2 and not classes else "o",
            mfc="white",
            mec=INK,
            ms=5,
            label="prueba",
        )
    across, up = (_short(name, 28) + " (tipificada)" * run.data.scaled for name in (*inputs, response)[:2])
    ax.set(title="la salida", xlabel=across, ylabel="probabilidad" if classes and len(inputs) == 1 else up)
    ax.grid(False)


def paint(axes: list[Axes], run: Experiment, iteration: int) -> Report:
    """The experiment as it stood at ``iteration``."""
    w = run.weights(iteration)
    draw_network(axes[0], run, w)
    draw_errors(axes[1], run, iteration)
    draw_output(axes[2], run, w)

    warning, ended = "", run.ended(iteration)
    when = f"Iteración {iteration}."
    if ended and run.model.reason is Reason.CONVERGED:
        when = f"Ha convergido en la iteración {run.last}."
    start, now = run.error(run.weights(np.array([1, iteration])), run.training)
    if (ended and run.model.reason is Reason.DIVERGED) or (run.recipe.rate and not now <= 1.5 * start):
        warning = "El descenso diverge: el error sube en vez de bajar. Reduce la tasa de aprendizaje."
    rate = f"Tasa η = {run.recipe.rate}." * bool(run.recipe.rate)
    text = " ".join(filter(None, [when, run.score(w), rate, run.data.note]))
    return Report(text, warning, run.code(iteration))
