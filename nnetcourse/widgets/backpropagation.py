"""Backpropagation on the XOR example's network, one step at a time, for one pattern."""

from dataclasses import dataclass

import ipywidgets as ipw
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nnetcourse.arrays import Floats
from nnetcourse.models import validation, xor
from nnetcourse.network import backward, deltas, error, forward, with_bias
from nnetcourse.plots.diagrams import XOR_LIMITS, draw_xor, frame
from nnetcourse.plots.graph import Look
from nnetcourse.plots.style import BLUE, GREY, INK, PALE, RED, number, subscript
from nnetcourse.widgets.controls import button, menu, slider
from nnetcourse.widgets.panel import Panel
from nnetcourse.widgets.view import BARE, Report, Slot, View

STEPS = (
    "Entra el patrón",
    "Hacia delante: las neuronas ocultas",
    "Hacia delante: la salida",
    "El error del patrón",
    "Hacia atrás: el error local δ de la salida",
    "Gradiente de los pesos de salida: δ por el valor que lleva cada conexión",
    "Hacia atrás: δ se reparte entre las ocultas, con los pesos aún sin cambiar",
    "Gradiente de los pesos de entrada: otra vez δ por el valor que lleva cada conexión",
    "Actualización: cada peso se mueve en contra de su gradiente",
)
#: Each unit's bias and its two weights.
_INTO = {"h1": ("b1", "w1", "w3"), "h2": ("b2", "w2", "w4"), "y": ("b3", "w5", "w6")}
_DELTAS = {"h1": "δ1", "h2": "δ2", "y": "δ3"}
_FIRST_LAYER = _INTO["h1"] + _INTO["h2"]
_ACTIVE = {1: _FIRST_LAYER, 2: _INTO["y"], 5: _INTO["y"], 6: ("w5", "w6"), 7: _FIRST_LAYER, 8: xor.NAMES}


def _n(value: float) -> str:
    return number(value, ".5f").rstrip("0").removesuffix(".")


def _factor(value: float) -> str:
    return f"({_n(value)})" if round(value, 5) < 0 else _n(value)


@dataclass(frozen=True)
class Worked:
    """Every number of one pattern's pass, by the example's names, for its error ½ (t − y)²."""

    w: dict[str, float]
    unit: dict[str, float]  #: x1, x2, h1, h2, y and t
    delta: dict[str, float]
    gradient: dict[str, float]
    updated: Floats
    errors: tuple[float, float]  #: before and after the update

    @classmethod
    def of(cls, w: Floats, pattern: int, rate: float) -> "Worked":
        """The pass from the weights ``w``."""
        x, t = xor.X[[pattern]], xor.T[[pattern]]
        active = forward(xor.NET, w, with_bias(x))
        local = deltas(xor.NET, w, active, t, weights=np.array([0.5]))
        gradient = backward(xor.NET, with_bias(x), active, local)
        values = [*x[0], *active.hidden[0], *active.output[0], *t[0]]
        updated = w - rate * gradient
        return cls(
            xor.named(w),
            dict(zip(("x1", "x2", "h1", "h2", "y", "t"), values, strict=True)),
            dict(zip(_INTO, [*local.hidden[0], *local.output[0]], strict=True)),
            xor.named(gradient),
            updated,
            (float(error(xor.NET, w, x, t)) / 2, float(error(xor.NET, updated, x, t)) / 2),
        )

    @staticmethod
    def _sources(unit: str) -> tuple[str, str]:
        return ("h1", "h2") if unit == "y" else ("x1", "x2")

    def _forward(self, unit: str) -> str:
        (b, u, v), (p, q) = _INTO[unit], self._sources(unit)
        z = self.w[b] + self.w[u] * self.unit[p] + self.w[v] * self.unit[q]
        products = [
            f"{_factor(self.w[weight])}·{_n(self.unit[source])}" for weight, source in ((u, p), (v, q))
        ]
        return (
            subscript(f"{unit} = ℓ({u}·{p} + {v}·{q} + {b})")
            + f" = ℓ({' + '.join(products)} + {_factor(self.w[b])}) = ℓ({_n(z)}) = {_n(self.unit[unit])}"
        )

    def _gradients(self, unit: str) -> str:
        (bias, *weights), delta = _INTO[unit], _DELTAS[unit]
        terms = [
            subscript(f"∂E/∂{weight} = {delta}·{source}")
            + f" = {_n(self.delta[unit])}·{_n(self.unit[source])} = {_n(self.gradient[weight])}"
            for weight, source in zip(weights, self._sources(unit), strict=True)
        ]
        return ";  ".join([*terms, subscript(f"∂E/∂{bias} = {delta}")])

    def _hidden_delta(self, unit: str, weight: str) -> str:
        h = self.unit[unit]
        return (
            f"{subscript(f'{_DELTAS[unit]} = {unit}')}·(1 − {subscript(f'{unit})·δ3·{weight}')} = {_n(h)}·"
            f"{_n(1 - h)}·{_factor(self.delta['y'])}·{_factor(self.w[weight])} = {_n(self.delta[unit])}"
        )

    def formulas(self, rate: float) -> list[list[str]]:
        """The lines of arithmetic of each step."""
        x1, x2, y, t = (self.unit[name] for name in ("x1", "x2", "y", "t"))
        before, after = self.errors
        return [
            [f"x₁ = {x1:g} y x₂ = {x2:g}; la respuesta que se busca es t = {t:g}."],
            [self._forward("h1"), self._forward("h2")],
            [self._forward("y")],
            [f"E = ½ (t − y)² = ½ ({t:g} − {_n(y)})² = {_n(before)}"],
            [f"δ₃ = (y − t)·y·(1 − y) = {_n(y - t)}·{_n(y)}·{_n(1 - y)} = {_n(self.delta['y'])}"],
            [self._gradients("y")],
            [self._hidden_delta("h1", "w5"), self._hidden_delta("h2", "w6")],
            [self._gradients("h1"), self._gradients("h2")],
            [
                f"w₅ ← w₅ − η·∂E/∂w₅ = {_n(self.w['w5'])} − {rate:g}·{_factor(self.gradient['w5'])} = "
                f"{_n(xor.named(self.updated)['w5'])}, y lo mismo con los demás pesos y los sesgos.",
                f"Con los pesos nuevos, el error de este patrón pasa de {_n(before)} a {_n(after)}.",
            ],
        ]

    def looks(self, step: int) -> dict[str, Look]:
        """Each link at a step: blue going forward, red coming back, with what is known of it so far."""
        found = {}
        for name, weight in self.w.items():
            label = f"{subscript(name)} = {_n(weight)}"
            if step == len(STEPS) - 1:
                label += f"\n→ {_n(xor.named(self.updated)[name])}"
            elif step >= (7 if name in _FIRST_LAYER else 5):
                label += f"\n∂ = {_n(self.gradient[name])}"
            if name in _ACTIVE.get(step, ()):
                found[name] = Look(BLUE if step <= 2 else RED, 2.6, label, INK)
            else:
                found[name] = Look(PALE, 0.9, label, GREY if step in _ACTIVE else INK)
        return found

    def notes(self, step: int) -> dict[str, str]:
        """What is known of each unit at a step."""
        known: dict[str, list[tuple[int, str]]] = {
            name: [({"x": 0, "h": 1, "y": 2}[name[0]], f"{subscript(name)} = {_n(self.unit[name])}")]
            for name in ("x1", "x2", *_INTO)
        }
        known["y"] += [(0, f"t = {self.unit['t']:g}"), (3, f"E = {_n(self.errors[0])}")]
        for name, delta in self.delta.items():
            known[name].append((4 if name == "y" else 6, f"{subscript(_DELTAS[name])} = {_n(delta)}"))
        return {
            name: "\n".join(text for since, text in lines if step >= since) for name, lines in known.items()
        }


def backpropagation(
    w: ArrayLike = xor.START, *, pattern: int = 1, step: int = 0, rate: float = xor.RATE
) -> Panel:
    """Walk one pattern forward and its error back through the 2-2-1 network, and apply the update."""
    start = validation.vector("w", w, xor.NET.n_weights, "los pesos de la red")
    weights, last = start.copy(), len(STEPS) - 1

    def paint(axes: list[Axes], pattern: int, step: int, rate: float) -> Report:
        worked = Worked.of(weights, pattern, rate)
        frame(axes[0], *XOR_LIMITS)
        draw_xor(axes[0], worked.looks(step), worked.notes(step))
        return Report("\n".join([f"Paso {step} de {last}. {STEPS[step]}.", *worked.formulas(rate)[step]]))

    def move(by: int) -> None:
        controls["step"].value = min(max(controls["step"].value + by, 0), last)

    def restart(new: Floats, pattern: int) -> None:
        with panel.together():
            weights[:] = new
            controls["pattern"].value, controls["step"].value = pattern, 0

    def apply() -> None:
        now = controls["pattern"].value
        restart(Worked.of(weights, now, controls["rate"].value).updated, (now + 1) % len(xor.X))

    patterns = {f"({x1:g}, {x2:g}) → {xor.T[row, 0]:g}": row for row, (x1, x2) in enumerate(xor.X)}
    controls: dict[str, ipw.Widget] = {
        "step": slider("paso", range(len(STEPS)), validation.whole("step", step, 0, last)),
        "pattern": menu("patrón", patterns, pattern),
        "rate": slider("tasa η", (0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10), rate),
    }
    buttons = [
        button("Anterior", "chevron-left", lambda: move(-1)),
        button("Siguiente", "chevron-right", lambda: move(1)),
        button("Actualizar y cambiar de patrón", "check", apply, 260),
        button("Reiniciar", "undo", lambda: restart(start, pattern)),
    ]
    alt = (
        "Red 2-2-1 con los números de un paso de la retropropagación: pesos y gradientes sobre las "
        "conexiones, y activaciones y errores locales junto a las neuronas."
    )
    (left, right), (bottom, top) = XOR_LIMITS
    slots = (Slot(0, 0, right - left, top - bottom, BARE),)
    panel = Panel(View("retropropagación", alt, slots, paint), controls, [list(controls.values()), buttons])
    return panel
