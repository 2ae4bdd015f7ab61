"""Descents on the contours of a function of two weights, and one line search seen from the side."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.models import validation
from nnetcourse.optimize import Armijo, Gradient, Minimum, minimize
from nnetcourse.plots.maps import Plane
from nnetcourse.plots.picture import Picture, figure, with_legend
from nnetcourse.plots.style import BLUE, GREEN, GREY, INK, MARKERS, RED, Limits, number, span, stroke, styled

Function = Callable[[Floats], Any]
#: Points farther than this are off any picture, and would overflow the drawing.
FAR = 1e12


@np.errstate(all="ignore")
def values_at(f: Function, points: Floats) -> Floats:
    """``f`` at each row of ``points``, and NaN where it overflows or is not defined."""

    def value(point: Floats) -> float:
        try:
            return np.asarray(f(point.copy()), dtype=float).item()
        except (ArithmeticError, ValueError):
            return math.nan

    return np.array([value(point) for point in points])


@dataclass(frozen=True, eq=False)
class Contours:
    """The level lines of a function, spaced so that its valleys get as many as its slopes."""

    plane: Plane
    heights: Floats
    lines: list[list[Any]]

    @staticmethod
    def checked(limits: Any) -> tuple[Limits, Limits]:
        """``limits`` as ((x₀, x₁), (y₀, y₁))."""
        limits = validation.finite("limits", limits)
        if np.shape(limits) != (2, 2) or not (np.diff(limits) > 0).all():
            raise ValueError("limits debe ser ((mínimo, máximo), (mínimo, máximo)), un par para cada peso.")
        (left, right), (bottom, top) = limits.tolist()
        return (left, right), (bottom, top)

    @classmethod
    def of(cls, f: Function, limits: tuple[Limits, Limits]) -> Self:
        """Sample ``f`` between ``limits``."""
        plane = Plane(*cls.checked(limits), 80)
        values = values_at(f, plane.points)
        if not np.isfinite(values).any():
            raise ValueError("La función no da un número finito en ningún punto del dibujo.")
        heights = np.unique(np.quantile(values[np.isfinite(values)], np.linspace(0.07, 0.97, 13) ** 2))
        return cls(plane, heights, plane.contours(values, list(heights)))

    def draw(self, ax: Axes, names: Sequence[str] = ("w₁", "w₂")) -> None:
        """The lines, darker where the function is lower."""
        tones = colormaps["Greys"](np.linspace(0.8, 0.56, len(self.lines)))
        colors = [tone for tone, level in zip(tones, self.lines, strict=True) for _ in level]
        lines = [line for level in self.lines for line in level]
        ax.add_collection(LineCollection(lines, colors=colors, linewidths=0.6, zorder=1), autolim=False)
        ax.set(xlim=self.plane.x, ylim=self.plane.y, xlabel=names[0], ylabel=names[1])
        ax.grid(False)


def draw_path(ax: Axes, points: Floats, label: str, index: int) -> None:
    """The points (n, 2) that a descent visited."""
    marker = MARKERS[index % len(MARKERS)]
    ax.plot(*np.clip(points, -FAR, FAR).T, marker=marker, ms=3.5, lw=1.5, label=label, **stroke(index))


def draw_ends(ax: Axes, start: ArrayLike, minimum: ArrayLike | None) -> None:
    """Where the descents start and, if it is known, where they should end."""
    ax.plot(*np.transpose(start), "s", color=INK, markersize=6, label="inicio", zorder=3)
    if minimum is not None:
        ax.plot(*np.transpose(minimum), "*", mfc="white", mec=INK, markersize=12, label="mínimo", zorder=1.9)


def _points(path: Any) -> Floats:
    if isinstance(path, Minimum):
        if not path.path:
            raise ValueError("Para dibujar este descenso hay que guardar su camino: añade record=True.")
        path = [point.w for point in path.path]
    points = np.asarray(path, dtype=float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError("Las curvas de nivel son para funciones de dos pesos: cada camino debe ser (n, 2).")
    return points


@styled()
def descent(
    f: Function,
    paths: Mapping[str, Any],
    *,
    limits: tuple[Limits, Limits] | None = None,
    minimum: ArrayLike | None = None,
    names: Sequence[str] = ("w₁", "w₂"),
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """The contours of ``f``, a function of a vector of two weights, under each recorded descent."""
    visited = {label: _points(path) for label, path in paths.items()}
    if limits is None:
        if not visited:
            raise ValueError("Sin ningún camino, descent() necesita limits.")
        # A descent that diverges would leave the others as a dot, so only points below their start count.
        seen = [points[values_at(f, points) <= values_at(f, points[:1])] for points in visited.values()]
        around = np.vstack([*seen, *([] if minimum is None else [minimum])])
        limits = span(around[:, 0], margin=0.25), span(around[:, 1], margin=0.25)
    alt = alt or "Curvas de nivel del error" + (f", con el camino de: {', '.join(paths)}." if paths else ".")
    picture = figure(alt, size=(6.4, 4.4), title=title)
    (ax,) = picture.axes
    for index, (label, points) in enumerate(visited.items()):
        draw_path(ax, points, label, index)
    if visited:
        draw_ends(ax, [points[0] for points in visited.values()], minimum)
    Contours.of(f, limits).draw(ax, names)
    return with_legend(picture)


@dataclass(frozen=True, eq=False)
class Section:
    """One backtracking search from ``w`` along ``d``: the steps α that it tried, and the one that it took."""

    f: Function
    w: Floats
    d: Floats
    slope: float  #: ∇Eᵀd
    c: float
    rejected: Sequence[float]
    accepted: float

    def value(self, alpha: ArrayLike) -> Floats:
        """E(w + α d)."""
        return values_at(self.f, self.w + np.outer(np.asarray(alpha), self.d))

    def bound(self, alpha: ArrayLike) -> Floats:
        """E(w) + c α ∇Eᵀd, which E(w + α d) may not exceed."""
        return self.value(0) + self.c * self.slope * np.asarray(alpha)

    @np.errstate(all="ignore")
    def draw(self, ax: Axes) -> None:
        """The section, its tangent, the line for c and the trials. Trials off the picture are left out."""
        # Far trials would leave the accepted one, where the lesson is, in a corner.
        near = [alpha for alpha in self.rejected if alpha <= 20 * self.accepted]
        reach = 1.08 * max([*near, *self.rejected[-1:], self.accepted])
        alpha, start = np.linspace(0, reach, 160), self.value(0).item()
        values, bounds = self.value(alpha), self.bound(alpha)
        finite = values[np.isfinite(values)]
        drop = max(start - finite.min(), 0.25 * abs(self.slope) * self.accepted)
        low, top = start - 1.35 * drop, start + max(0.4 * drop, min(1.1 * (finite.max() - start), 3 * drop))

        ax.fill_between(
            alpha, low, top, values <= bounds, fc=(GREEN, 0.1), ec=GREEN, lw=0.8, label="α que cumplen"
        )
        ax.plot(alpha, np.clip(values, -FAR, FAR), color=BLUE, label="E(w + αd)")
        ax.plot(alpha, start + self.slope * alpha, color=GREY, linestyle=":", linewidth=1.5, label="tangente")
        ax.plot(alpha, bounds, color=INK, linestyle="--", linewidth=1.4, label="recta de Armijo")
        tried = np.array(self.rejected, dtype=float)
        heights, ceiling = self.value(tried), top - 0.03 * (top - low)
        inside = heights <= ceiling
        ax.plot(tried[inside], heights[inside], "X", color=RED, mec="white", ms=10, label="rechazado")
        ax.plot(
            tried[~inside],
            np.full((~inside).sum(), ceiling),
            "^",
            color=RED,
            ms=7,
            label="rechazado, más arriba",
        )
        ax.plot(
            self.accepted, self.value(self.accepted), "o", color=GREEN, mec="white", ms=10, label="aceptado"
        )
        ax.set(xlim=span(alpha, margin=0.02), ylim=(low, top), xlabel="paso α", ylabel="error")


@styled()
def armijo(
    f: Function,
    gradient: Function,
    w: ArrayLike,
    *,
    d: ArrayLike | None = None,
    alpha0: float = 1.0,
    rho: float = 0.5,
    c: float = 0.1,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """Armijo's backtracking from ``w`` along ``d``, by default −∇E."""
    start = np.array(w, dtype=float, ndmin=1)
    g = np.array(gradient(start.copy()), dtype=float, ndmin=1)
    along = -g if d is None else validation.vector("d", np.atleast_1d(d), len(start), "como w")

    class Chosen(Gradient):
        def __init__(self, g: Floats) -> None:
            super().__init__(g)
            self.d = along[None]

    path = minimize(
        f, gradient, start, direction=Chosen, step=Armijo(alpha0, rho, c), steps=1, record=True
    ).path
    if len(path) < 2 or not g @ along < 0:
        raise ValueError(f"No hay ningún paso que dar: ∇Eᵀd vale {number(g @ along)}, y debe ser negativo.")
    section = Section(f, start, along, g @ along, c, [alpha for alpha, _ in path[1].rejected], path[1].alpha)
    alt = alt or (
        "El error a lo largo de la dirección de búsqueda, con la recta de Armijo: los pasos que quedan "
        "por encima se rechazan, y se acepta el primero que queda por debajo."
    )
    picture = figure(alt, size=(6.8, 4.3), title=title)
    (ax,) = picture.axes
    section.draw(ax)
    for line in ax.lines:
        if not len(line.get_xdata()):  # type: ignore[arg-type]
            line.remove()
    ax.set_title(f"rechazos: {len(section.rejected)}; se acepta α = {number(section.accepted)}", fontsize=10)
    return with_legend(picture)
