"""The course's one style. It applies only inside ``styled()``, so the user's own figures keep theirs."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

# The hues of Okabe and Ito's colour-blind-safe palette, dark enough for 3:1 against white and the grid.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#C85200", "#008A63", "#B25A8C", "#A87400", "#3A8CBF"
#: Text needs 4.5:1, which ``GREY`` has. ``PALE`` has only the 3:1 of a line.
INK, GREY, PALE = "#222222", "#707070", "#8C8C8C"
COLORS = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, INK, "#6B6600")
# Colour never works alone: classes differ in marker too, curves in dashes, and bars in hatching.
MARKERS = "o^sDvPX*<>ph"
DASHES = (
    "-",
    "--",
    (0, (4, 1.3, 1, 1.3)),
    ":",
    (0, (3.5, 1, 1, 1, 1, 1)),
    (0, (8, 1.3)),
    (0, (2, 3)),
    (0, (1, 1, 1, 3.5)),
)
HATCHES = ("", "////", "....", "xxxx", "----", "\\" * 4, "++++", "oo")
_REFERENCE_DASHES = ((0, (8, 4)), (0, (1, 3.5)), (0, (8, 3, 1, 3)), (0, (3, 6)))
#: The ``bbox`` of a text that may lie on lines or markers.
BACKING = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0, "alpha": 0.85}

Limits = tuple[float, float]

_LOOK: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.useoffset": False,
    "figure.titlesize": 12,
    "grid.color": "#ECECEC",
    "legend.columnspacing": 1.2,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 2,
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
    "ytick.labelsize": 9,
}
_DRAWING = ("axes.", "figure.", "font.", "grid.", "image.", "legend.", "lines.", "mathtext.", "patch.")
_DRAWING_TOO = ("text.", "xtick.", "ytick.")
_STYLE = {k: v for k, v in mpl.rcParamsDefault.items() if k.startswith(_DRAWING + _DRAWING_TOO)} | _LOOK
# JupyterLab may run a widget's callback in another thread than the cells, and rcParams is global.
_LOCK = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the course's style. It is a decorator too."""
    with _LOCK, mpl.rc_context({key: value for key, value in _STYLE.items() if mpl.rcParams[key] != value}):
        yield


def color(number: int) -> str:
    """The colour of the curve or class with this number."""
    return COLORS[number % len(COLORS)]


def stroke(number: int) -> dict[str, Any]:
    """The colour and dashes of the curve with this number."""
    return {"color": color(number), "linestyle": DASHES[number % len(DASHES)]}


def reference_stroke(number: int = 0) -> dict[str, Any]:
    """The look of a line to compare with: grey, thin, and with dashes that no curve has."""
    return {"color": GREY, "linewidth": 1.3, "linestyle": _REFERENCE_DASHES[number % len(_REFERENCE_DASHES)]}


def plain(name: object) -> str:
    """A name from the user's data, which matplotlib must not read as a formula."""
    return str(name).replace("$", r"\$")


def subscript(text: object) -> str:
    """Digits as subscripts, ``w1`` as w₁. It is many times faster to draw than a formula."""
    return str(text).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def number(value: float, form: str = ".4g") -> str:
    """A number with a real minus sign, and none before a zero."""
    return format(value, "z" + form).replace("-", "−")


def span(*values: ArrayLike, margin: float = 0.06) -> Limits:
    """Axis limits around the finite ``values``."""
    finite = np.concatenate([np.ravel(each) for each in values]).astype(float)
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    room = margin * (high - low) or 0.1 * abs(low) or 0.5
    return low - room, high + room


def levels(ax: Axes, reference: Mapping[str, float] | None) -> None:
    """A labelled horizontal line for each value to compare with."""
    for index, (label, value) in enumerate((reference or {}).items()):
        ax.axhline(value, label=label, **reference_stroke(index))
