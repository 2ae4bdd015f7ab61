"""Armijo's backtracking: one search of a descent, from above and from the side."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.optimize import BFGS, Armijo, Gradient, Objective, minimize
from nnetcourse.optimize.batch import Search, StepTrial
from nnetcourse.plots.optimization import FAR, Section
from nnetcourse.plots.style import BLUE, GREEN, INK, RED, number
from nnetcourse.widgets.controls import evenly, menu, slider
from nnetcourse.widgets.guard import Guard, StudentError
from nnetcourse.widgets.panel import Panel
from nnetcourse.widgets.problems import Problem, problems
from nnetcourse.widgets.view import Report, Slot, View

DIRECTIONS = {"gradiente": Gradient, "BFGS": BFGS}
#: More trials than this mean a search that never ends: halving 1 this often gives 0.
MAX_TRIALS = 2000


@dataclass(frozen=True, kw_only=True)
class _OwnSearch(Armijo):
    """The student's backtracking as a step rule. Its trials are the points where it asks for E."""

    backtracking: Callable[..., Floats]

    def search(self, objective: Objective, w: Floats, value: Floats, g: Floats, d: Floats) -> Search:
        ours, rows = super().search(objective, w, value, g, d), np.arange(1)
        if ours.alpha[0] == 0:
            return ours
        trials: list[StepTrial] = []

        def spy(point: ArrayLike) -> float:
            if len(trials) > MAX_TRIALS:
                raise TimeoutError(
                    f"Tu función «backtracking» no termina: lleva {MAX_TRIALS} intentos. "
                    "¿Reduces α en cada vuelta del bucle?"
                )
            at = np.array(point, dtype=float).reshape(w.shape)
            tried = objective.value(at, rows)
            if (at != w).any() or trials:
                trials.append(StepTrial(float(np.vdot(at - w, d) / np.vdot(d, d)), rows, tried))
            return tried.item()

        alpha = self.backtracking(spy, w[0], g[0], d[0], self.alpha0, self.rho, self.c).item()
        if not 0 < alpha < math.inf:
            raise StudentError(
                f"Tu función «backtracking» debe devolver un α positivo, y devuelve {alpha:g}."
            )
        end = objective.value(w + alpha * d, rows)
        refused = {
            f"{t.alpha:.6g}": t
            for t in trials
            if t.alpha > 0 and not math.isclose(t.alpha, alpha, rel_tol=1e-6)
        }
        return Search(np.array([alpha]), w + alpha * d, end, [*refused.values(), StepTrial(alpha, rows, end)])


def _story(section: Section) -> str:
    tried = [number(alpha, ".3g") for alpha in section.rejected]
    listed = ", ".join(tried if len(tried) <= 8 else [*tried[:4], "…", *tried[-2:]])
    refusals = f"Rechazos: {len(tried)} (α = {listed})." if tried else "Ningún rechazo."
    value, bound = section.value(section.accepted).item(), section.bound(section.accepted).item()
    return (
        f"Se parte de E = {number(section.value(0).item(), '.5g')}, con pendiente ∇Eᵀd = "
        f"{number(section.slope)}. {refusals}\nSe acepta α = {number(section.accepted, '.3g')}: "
        f"E = {number(value, '.5g')} {'≤' if value <= bound else '>'} {number(bound, '.5g')} "
        "= E(w) + c·α·∇Eᵀd."
    )


def _check(section: Section, rule: Armijo) -> tuple[str, str]:
    """Praise, or a warning, for the step that the student's function took."""
    if not section.value(section.accepted) <= section.bound(section.accepted):
        return "", "El α que devuelve tu función no cumple la condición de Armijo: queda sobre la recta."
    candidates = rule.alpha0 * rule.rho ** np.arange(200.0)
    first = next((a for a in candidates if section.value(a) <= section.bound(a)), section.accepted)
    if math.isclose(first, section.accepted, rel_tol=1e-6):
        return "Tu función da el α correcto.", ""
    return (
        "",
        f"Tu α cumple la condición, pero el primero de α₀, ρα₀, ρ²α₀… que la cumple es {number(first)}.",
    )


def _search(axes: list[Axes], problem: Problem, direction: str, rule: Armijo, iteration: int) -> Report:
    plane, side = axes
    options: dict[str, Any] = {"direction": DIRECTIONS[direction], "step": rule, "steps": iteration}
    path = minimize(problem.f, problem.gradient, problem.start, reltol=1e-12, record=True, **options).path
    doubt = problem.doubt(path[0].w)
    if len(path) < 2:
        raise ValueError(doubt or "No hay ningún paso que baje desde el inicio: prueba otro con start=.")
    path = path[: iteration + 1]
    before, after = path[-2:]
    if not (abs(after.value) < FAR and np.abs(after.w).max() < FAR):
        raise ValueError("El descenso diverge: el error o los pesos se disparan. ¿Tiene mínimo la función?")
    w, d, rejected = before.w, after.direction, [alpha for alpha, _ in after.rejected]
    section = Section(problem.f, w, d, problem.gradient(w) @ d, rule.c, rejected, after.alpha)

    taken = np.clip([point.w for point in path[:-1]], -FAR, FAR)
    plane.plot(*taken.T, ".--", color=INK, linewidth=1.3, label="pasos dados")
    ray = np.clip(w + np.outer([0, after.alpha, *rejected], d), -FAR, FAR)
    plane.plot(*ray.T, color=BLUE, linewidth=1.6, label="dirección d")
    plane.plot(*w, "s", color=INK, ms=6, label="punto w")
    plane.plot(*ray[2:].T, "X", color=RED, mec="white", ms=9)
    plane.plot(*ray[1], "o", color=GREEN, mec="white", ms=9)
    problem.contours.draw(plane)
    plane.set_title("desde arriba")
    section.draw(side)
    side.set_title("de perfil, a lo largo de d")

    praise, warning = _check(section, rule) if isinstance(rule, _OwnSearch) else ("", "")
    ended = f"El descenso termina en la iteración {len(path) - 1}." if len(path) <= iteration else ""
    text = " ".join(filter(None, [_story(section), praise, ended]))
    return Report(f"{problem.formula}\n{text}".strip(), "\n".join(filter(None, [doubt, warning])))


def _with_cap(guarded: Callable[..., Floats], function: Any) -> Callable[..., Floats]:
    """The assignment's ``retroceso`` has an eighth argument, the most trials that it may make."""
    if len(inspect.signature(function).parameters) == 8:
        return lambda *arguments: guarded(*arguments, MAX_TRIALS // 4)
    return guarded


def armijo(
    f: Any = None,
    gradient: Any = None,
    *,
    start: ArrayLike | None = None,
    limits: Any = None,
    backtracking: Any = None,
    problem: str | None = None,
    alpha0: float = 1,
    rho: float = 0.5,
    c: float = 0.1,
    direction: str = "gradiente",
    iteration: int = 1,
) -> Panel:
    """Look at each line search of a descent on one of our functions, or on the student's ``f(w)``.

    ``backtracking(f, w, g, d, alpha0, rho, c)`` is the student's own search, which returns α; an eighth
    argument gets a cap on the trials. It then takes every step, its trials are drawn, and its α is checked.
    """
    guard = Guard()
    known, first = problems(guard, problem, f, gradient, start, limits)
    own = (
        None if backtracking is None else _with_cap(guard.wrap(backtracking, "backtracking", 1), backtracking)
    )

    def paint(
        axes: list[Axes], alpha0: float, rho: float, c: float, problem: str, direction: str, iteration: int
    ) -> Report:
        guard.renew()
        rule = _OwnSearch(alpha0, rho, c, backtracking=own) if own else Armijo(alpha0, rho, c)
        return _search(axes, known[problem], direction, rule, iteration)

    controls = {
        "alpha0": slider("primer paso α₀", (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 4), alpha0),
        "rho": slider("reducción ρ", evenly(0.1, 0.9, 9), rho),
        "c": slider("exigencia c", (0.0001, 0.01, 0.05, *evenly(0.1, 0.9, 9)), c),
        "problem": menu("función", list(known), first),
        "direction": menu("dirección", list(DIRECTIONS), direction),
        "iteration": slider("iteración", range(1, 21), iteration),
    }
    alt = (
        "Una búsqueda de Armijo: sobre las curvas de nivel, la dirección y los puntos probados; de perfil, "
        "el error a lo largo de ella, la recta de Armijo, los pasos rechazados y el aceptado."
    )
    slots = Slot(0, 0, 3.9, 4.1, (0.7, 0.95, 0.14, 0.3)), Slot(3.9, 0, 5.1, 4.1, (0.9, 1.1, 0.2, 0.3))
    return Panel(View("la búsqueda de Armijo", alt, slots, paint), controls)
