"""Gradient descent against BFGS on the contours of a function, for the same number of evaluations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.optimize import BFGS, Armijo, Fixed, Gradient, Objective, Point, StepRule, minimize
from nnetcourse.optimize.batch import Search, StepTrial
from nnetcourse.plots.curves import logarithmic
from nnetcourse.plots.optimization import FAR, draw_ends, draw_path
from nnetcourse.plots.style import number, stroke
from nnetcourse.widgets.controls import check, evenly, menu, restock, slider
from nnetcourse.widgets.guard import Guard
from nnetcourse.widgets.panel import Panel
from nnetcourse.widgets.problems import Problem, problems
from nnetcourse.widgets.view import Report, Slot, View

RATES = (1e-4, 2e-4, 5e-4, 1e-3, 1.5e-3, 2e-3, 3e-3, 5e-3, *evenly(0.01, 0.22, 22), 0.3, 0.5, 1)
#: How many decades of the error's way down are drawn.
DECADES = 8
_FIXED, _OWN = "gradiente", "tu paso"


@dataclass(frozen=True)
class _OwnStep(Fixed):
    """The student's ``step(w, g, rate)`` as a step rule."""

    step: Callable[..., Floats]

    def search(self, objective: Objective, w: Floats, value: Floats, g: Floats, d: Floats) -> Search:
        rows, w = np.arange(1), self.step(w[0], g[0], self.rate)[None]
        value = objective.value(w, rows)
        return Search(np.array([self.rate]), w, value, [StepTrial(self.rate, rows, value)])


def _cost(point: Point) -> int:
    return point.evaluations + point.gradient_evaluations


def _verdict(name: str, path: Sequence[Point]) -> str:
    end = path[-1]
    if math.isnan(end.value) and np.abs(end.w).max() < FAR:
        return f"{name}: llega a un punto donde la función no está definida."
    if not abs(end.value) < FAR:
        return f"{name}: diverge; el error se dispara."
    return f"{name}: E = {number(end.value, '.5g')} tras {len(path) - 1} pasos y {_cost(end)} evaluaciones."


def _advice(paths: dict[str, list[Point]]) -> list[str]:
    def rises(name: str) -> bool:
        return not paths[name][-1].value <= paths[name][0].value

    found = []
    if rises(_FIXED):
        found.append("Con esta tasa el gradiente salta por encima del valle y el error sube: redúcela.")
    elif _OWN in paths and rises(_OWN):
        found.append("Con tu paso el error sube. ¿Restas el gradiente, y lo multiplicas por la tasa?")
    if paths["BFGS"][-1].value < -FAR:
        found.append("El error baja sin límite: esta función no parece tener mínimo.")
    return found


def _same(one: Sequence[Point], other: Sequence[Point]) -> bool:
    return all(np.allclose(a.w, b.w) for a, b in zip(one[:10], other[:10], strict=False))


def _race(
    axes: list[Axes],
    problem: Problem,
    start: Floats,
    rules: dict[str, tuple[type[Gradient], StepRule]],
    budget: int,
) -> Report:
    plane, trace = axes
    # Every step costs at least two evaluations. BFGS goes on further, to find the error's floor.
    whole = {
        name: minimize(
            problem.f,
            problem.gradient,
            start,
            direction=direction,
            step=step,
            steps=max(budget // 2, 60 * (direction is BFGS)),
            reltol=1e-12 if direction is BFGS else None,
            record=True,
        ).path
        for name, (direction, step) in rules.items()
    }
    paths = {name: [p for p in path if _cost(p) <= max(budget, 2)] for name, path in whole.items()}
    floor = min((p.value for path in whole.values() for p in path if abs(p.value) < FAR), default=0.0)
    top = 10.0 ** math.ceil(math.log10(max(whole["BFGS"][0].value - floor, 1e-6)) + 0.5)
    bottom = top / 10**DECADES

    for name, path in paths.items():
        index = [_FIXED, "BFGS", _OWN].index(name) if name in (_FIXED, "BFGS", _OWN) else 3
        draw_path(plane, np.array([p.w for p in path]), name, index)
        gaps = np.clip([p.value - floor for p in path], bottom / 1e3, 1e3 * top)  # both beyond the axes
        trace.plot([_cost(p) for p in path], gaps, **stroke(index))
    draw_ends(plane, start, problem.minima)
    problem.contours.draw(plane)
    plane.set_title("camino sobre las curvas de nivel")
    trace.set(xlim=(0, budget), ylim=(bottom, top), title="lo que falta por bajar")
    trace.set(xlabel="evaluaciones (de E y de su gradiente)", ylabel="E − menor E hallado")
    logarithmic(trace)

    lines = [_verdict(name, path) for name, path in paths.items()]
    if _OWN in paths:
        same = _same(paths[_OWN], paths[_FIXED])
        lines.append(f"Tu paso {'coincide' if same else 'no coincide'} con w − η·∇E.")
    text = "\n".join([problem.formula, *lines]).strip()
    return Report(text, "\n".join(filter(None, [problem.doubt(start), *_advice(paths)])))


def descent(
    f: Any = None,
    gradient: Any = None,
    *,
    start: ArrayLike | None = None,
    limits: Any = None,
    step: Any = None,
    problem: str | None = None,
    rate: float | None = None,
    budget: int = 60,
    armijo: bool = False,
) -> Panel:
    """Race gradient descent and BFGS on one of our functions, or on the student's ``f(w)`` of two weights.

    Without ``gradient``, finite differences stand for it. ``step(w, g, rate)`` is the student's own descent
    step: it gets the gradient g at w, and returns the next w.
    """
    guard = Guard()
    known, first = problems(guard, problem, f, gradient, start, limits)
    own = None if step is None else guard.wrap(step, "step", 2)

    def paint(
        axes: list[Axes], problem: str, rate: float, budget: int, w1: float, w2: float, armijo: bool
    ) -> Report:
        guard.renew()
        rules: dict[str, tuple[type[Gradient], StepRule]] = {_FIXED: (Gradient, Fixed(rate))}
        rules |= {_OWN: (Gradient, _OwnStep(rate, own))} if own else {}
        rules |= {"gradiente con Armijo": (Gradient, Armijo())} if armijo else {}
        return _race(
            axes, known[problem], np.array([w1, w2], float), rules | {"BFGS": (BFGS, Armijo())}, budget
        )

    def change_problem(_: object) -> None:
        now = known[controls["problem"].value]
        with panel.together():
            for name, edges, value in zip(("w1", "w2"), now.limits, now.start, strict=True):
                restock(controls[name], evenly(*edges, 41), value)

    controls = {"problem": menu("función", list(known), first)}
    controls["problem"].observe(change_problem, "value")
    now = known[first]
    controls |= {
        "rate": slider("tasa η", RATES, now.rate if rate is None else rate),
        "budget": slider("evaluaciones", (10, 20, 30, 40, 60, 80, 100, 150, 200, 300, 400), budget),
        "w1": slider("inicio w₁", evenly(*now.limits[0], 41), now.start[0]),
        "w2": slider("inicio w₂", evenly(*now.limits[1], 41), now.start[1]),
        "armijo": check("gradiente con Armijo", armijo),
    }
    alt = (
        "Los caminos del descenso por gradiente y de BFGS sobre las curvas de nivel del error, "
        "y cuánto le falta por bajar a cada uno según las evaluaciones gastadas."
    )
    slots = Slot(0, 0, 4.9, 4.2, (0.7, 0.95, 0.14, 0.3)), Slot(4.9, 0, 4.1, 4.2, (0.85, 0.95, 0.2, 0.3))
    panel = Panel(View("gradiente frente a BFGS", alt, slots, paint), controls)
    return panel
