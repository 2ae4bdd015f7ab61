"""Controls of one size and look."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as ipw
import numpy as np
import traitlets

from nnetcourse.models import validation
from nnetcourse.plots.style import number

DECAYS = (0, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
SEEDS = range(1, 31)
#: Google Colab has this version.
IPYWIDGETS_7 = ipw.__version__.startswith("7.")


def sized() -> dict[str, Any]:
    """The keywords that make three controls fill a row."""
    return {"layout": {"width": "286px"}, "style": {"description_width": "104px"}}


def evenly(low: float, high: float, count: int) -> list[float]:
    """``count`` round numbers from ``low`` to ``high``."""
    return [float(f"{value:.4g}") for value in np.linspace(low, high, count).round(12)]


def _stops(label: str, values: Iterable[float], *wanted: float) -> list[tuple[str, float]]:
    """Labelled values in order, with the ``wanted`` ones among them."""
    validation.finite(f"El valor de «{label}»", wanted)
    return [(number(value, "g"), value) for value in sorted({*wanted, *values})]


def slider(label: str, values: Iterable[float], value: float, live: bool = True) -> ipw.SelectionSlider:
    """A slider over ``values``, and ``value`` too. Unless ``live``, it acts only when let go."""
    stops = _stops(label, values, value)
    return ipw.SelectionSlider(
        description=label, options=stops, value=value, continuous_update=live, **sized()
    )


def restock(control: ipw.SelectionSlider, values: Iterable[float], value: float) -> None:
    """Give a slider other values."""
    control.options = _stops(control.description, values, value)
    control.value = value


def menu(label: str, options: list[str] | Mapping[str, Any], value: Any) -> ipw.Dropdown:
    """A drop-down list of names, or of values by their names."""
    named = options if isinstance(options, Mapping) else {name: name for name in options}
    if value not in named.values():
        choices = ", ".join(map(repr, named.values()))
        raise ValueError(f"«{label}» no puede valer {value!r}. Las opciones son: {choices}.")
    return ipw.Dropdown(description=label, options=list(named.items()), value=value, **sized())


def check(label: str, value: bool) -> ipw.Checkbox:
    """A box to tick."""
    return ipw.Checkbox(bool(value), description=label, **sized())


def button(label: str, icon: str, action: Callable[[], object], width: int = 106) -> ipw.Button:
    """A button with a Font Awesome icon."""
    made = ipw.Button(description=label, icon=icon, tooltip=label, layout={"width": f"{width}px"})
    made.on_click(lambda _: action())
    return made


def uploader(label: str, hint: str, accept: str, action: Callable[[str, bytes], object]) -> ipw.FileUpload:
    """A button that hands ``action`` a file's name and content."""
    made = ipw.FileUpload(description=label, accept=accept)
    made.tooltip = hint

    def receive(change: Any) -> None:
        sent = change.new
        for name, file in sent.items() if IPYWIDGETS_7 else ((file["name"], file) for file in sent):
            made.set_trait("value", type(sent)())  # so that the same file can be sent again
            action(name, bytes(file["content"]))

    made.observe(receive, "value")
    return made


class Several(ipw.HBox):
    """A row of numbers to switch on and off. ``value`` holds those that are on."""

    value = traitlets.Tuple()

    def __init__(self, label: str, values: Iterable[float], chosen: Iterable[float]) -> None:
        chosen = tuple(np.ravel(np.array(chosen, dtype=object)))
        self._switches = {
            value: ipw.ToggleButton(description=text, layout={"width": "auto", "min_width": "40px"})
            for text, value in _stops(label, values, *chosen)
        }
        title = ipw.Label(label, layout={"width": "104px", "display": "flex", "justify_content": "flex-end"})
        super().__init__([title, *self._switches.values()], layout={"flex_flow": "row wrap"})
        self.add_class("nnetcourse-several")
        self.observe(self._show, "value")
        self.value = tuple(sorted(chosen))
        for value, switch in self._switches.items():
            switch.observe(lambda change, value=value: self._switched(value, change.new), "value")

    def _switched(self, value: float, on: bool) -> None:
        self.value = tuple(sorted({*self.value, value} if on else set(self.value) - {value}))

    def _show(self, _: object) -> None:
        for value, switch in self._switches.items():
            switch.value = value in self.value
            switch.button_style = "primary" if switch.value else ""
            switch.icon = "check" if switch.value else ""
