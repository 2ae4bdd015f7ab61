"""One neuron of two inputs: its weights, its activation and its decision boundary."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from nnetcourse import datasets
from nnetcourse.arrays import Floats, Integers
from nnetcourse.models import xor
from nnetcourse.models.sample import classes_of
from nnetcourse.models.scaling import scale
from nnetcourse.network import Network
from nnetcourse.plots.classification import TARGETS
from nnetcourse.plots.curves import ACTIVATIONS, draw_activation
from nnetcourse.plots.diagrams import frame, signed
from nnetcourse.plots.graph import Graph
from nnetcourse.plots.maps import Plane, class_colors, draw_classes, draw_map, name_regions
from nnetcourse.plots.style import INK, number
from nnetcourse.widgets.controls import evenly, menu, slider
from nnetcourse.widgets.panel import Panel
from nnetcourse.widgets.view import BARE, Report, Slot, View

_GATES = {"AND": [0, 0, 1, 0], "OR": [0, 1, 1, 1], "XOR": [0, 1, 0, 1]}
_WEIGHTS, _REACH = evenly(-6, 6, 49), 8.0
_GRAPH = Graph(Network(2, 0, 1, skip=True), row=1.0, column=1.15)
_SPOTS = {link: route[len(route) // 2 - 8] for link, route in _GRAPH.routes.items()}


@cache
def _patterns(problem: str) -> tuple[Floats, Integers]:
    if problem in _GATES:
        return xor.X, np.array(_GATES[problem])
    flowers = datasets.iris().query("Species != 'setosa'")
    return scale(flowers[["Lpet", "Apet"]].to_numpy()), np.where(flowers["Species"] == "virginica", 1, 0)


def _draw_neuron(ax: Axes, w: Floats) -> None:
    names = ("α", "w₁", "w₂")
    looks = {
        link: signed(w[link.weight], _WEIGHTS[-1], f"{names[link.weight]} = {number(w[link.weight])}")
        for link in _GRAPH.links
    }
    _GRAPH.draw_links(ax, looks, _SPOTS)
    _GRAPH.draw_units(ax, dict(zip(_GRAPH.places, ["x₁", "x₂", "1", "y"], strict=True)))
    frame(ax, (-0.3, 1.9), (-1.6, 2.1))


def _paint(axes: list[Axes], problem: str, activation: str, w1: float, w2: float, bias: float) -> Report:
    diagram, space, curve = axes
    (x, t), phi, gate = _patterns(problem), ACTIVATIONS[activation], problem in _GATES
    names, size = (TARGETS, 11.0) if gate else (("versicolor", "virginica"), 5.5)
    z = bias + x @ [w1, w2]
    wrong = classes_of(phi(z)[:, None]) != t
    _draw_neuron(diagram, np.array([bias, w1, w2]))

    plane = Plane.around(x, 110, margin=0.5 if gate else 0.1)
    sums = bias + plane.points @ [w1, w2]
    draw_map(space, plane, class_colors(phi(sums)[:, None]))
    draw_classes(space, x, t, names, size)
    name_regions(space, plane, phi(sums)[:, None], names)
    # The boundary is where y = 0.5: at z = 0, except for the linear activation.
    lines = plane.contours(sums, [0.5 if activation == "lineal" else 0.0])[0]
    space.plot(*np.vstack([np.empty((0, 2)), *lines]).T, color=INK, linewidth=1.5, label="frontera, y = 0.5")
    space.plot(*x[wrong].T, "o", ms=size + 7, mfc="none", mec=INK, label="mal clasificado")
    labels = ("x₁", "x₂") if gate else ("x₁: Lpet tipificada", "x₂: Apet tipificada")
    space.set(title="salida en cada punto", xlabel=labels[0], ylabel=labels[1])

    draw_activation(curve, activation, _REACH)
    shown = np.clip(z, -0.97 * _REACH, 0.97 * _REACH)
    draw_classes(curve, np.column_stack([shown, phi(shown)]), t, ["", ""], min(size, 9))
    curve.set(title="cada patrón en la activación", xlabel="z = α + w₁x₁ + w₂x₂", ylabel="y = φ(z)")

    right = len(t) - wrong.sum()
    return Report(
        f"Acierta {right} de {len(t)} patrones." + (" ¡Los separa todos!" if right == len(t) else "")
    )


def neuron(
    problem: str = "AND", w1: float = 2, w2: float = 2, bias: float = -1, activation: str = "logística"
) -> Panel:
    """Move a neuron's weights until it separates the patterns of AND, OR, XOR or two species of iris."""
    alt = (
        "Una neurona de dos entradas: sus pesos, la recta con que divide el plano de los patrones "
        "y el lugar de cada patrón en la función de activación."
    )
    slots = Slot(0, 0, 2.2, 3.7, BARE), Slot(2.2, 0, 3.6, 3.7, (0.7, 0.95, 0.14, 0.3)), Slot(5.8, 0, 3.2, 3.7)
    controls = {
        "w1": slider("peso w₁", _WEIGHTS, w1),
        "w2": slider("peso w₂", _WEIGHTS, w2),
        "bias": slider("sesgo α", _WEIGHTS, bias),
        "problem": menu("problema", [*_GATES, "iris"], problem),
        "activation": menu("activación", list(ACTIVATIONS), activation),
    }
    return Panel(View("una neurona", alt, slots, _paint), controls)
