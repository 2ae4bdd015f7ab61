"""A finished figure, and how a notebook shows it."""

import base64
import html
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from nnetcourse.plots.style import styled

#: Pixels drawn per inch, and pixels of the page that an inch takes: sharp on a projector, small on disk.
DPI, PAGE_DPI = 132, 96


def small_png(pixels: Image.Image) -> bytes:
    """A PNG with a palette, which takes about a third of the space."""
    file = io.BytesIO()
    pixels.convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        file, "png"
    )
    return file.getvalue()


def image_tag(data: str, alt: str, width: int) -> str:
    """The HTML of a PNG in base 64."""
    return (
        f'<img src="data:image/png;base64,{data}" alt="{html.escape(alt)}" width="{width}" '
        'style="max-width:100%;height:auto">'
    )


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """A matplotlib figure with its alternative text. pyplot does not know it, so it shows only once."""

    figure: Figure
    alt: str

    @property
    def axes(self) -> list[Axes]:
        """The figure's axes, to read or to draw on."""
        return self.figure.axes

    @styled()
    def png(self) -> bytes:
        """The figure as it is now."""
        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        return small_png(Image.fromarray(np.asarray(canvas.buffer_rgba())))

    def save(self, path: str | Path) -> None:
        """Write a PNG, or any other format that matplotlib knows by its suffix, such as PDF or SVG."""
        if Path(path).suffix.lower() == ".png":
            Path(path).write_bytes(self.png())
        else:
            with styled():
                self.figure.savefig(path)

    def __repr__(self) -> str:
        return f"<Figura: {self.alt}>"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            return self._quickly_drawn(), {}
        # JupyterLab and nbconvert give an image/png output no alternative text, so the HTML carries it.
        data, width = base64.b64encode(self.png()).decode(), round(self.figure.get_figwidth() * PAGE_DPI)
        bundle = {"text/html": image_tag(data, self.alt, width), "image/png": data, "text/plain": repr(self)}
        return bundle, {"image/png": {"width": width}}

    def _quickly_drawn(self) -> dict[str, str]:
        """Fitting a figure's margins takes longer than drawing it, and a plain chart does with wide ones."""
        figure = self.figure
        if len(figure.axes) == 1 and figure.axes[0].lines and figure.get_layout_engine():
            figure.set_layout_engine(None)
            figure.subplots_adjust(left=0.14, right=0.97, bottom=0.28, top=0.91)
        return {"image/png": base64.b64encode(self.png()).decode(), "text/plain": repr(self)}


@styled()
def figure(
    alt: str,
    columns: int = 1,
    size: tuple[float, float] = (6.4, 3.8),
    *,
    rows: int = 1,
    title: str | None = None,
) -> Picture:
    """A blank picture of ``size`` inches in the course's style."""
    blank = Figure(figsize=size, dpi=DPI, layout="constrained")
    blank.subplots(rows, columns)
    if title:
        blank.suptitle(title)
    return Picture(blank, alt)


def legend_columns(labels: Sequence[str], width: float) -> int:
    """The fewest columns that give a legend its fewest rows within ``width`` inches."""
    inches = np.array([0.545 + 0.067 * len(label) for label in labels])  # at the legend's font size
    for rows in range(1, len(labels)):
        columns = -(-len(labels) // rows)
        if sum(column.max() for column in np.array_split(inches, columns)) <= width:
            return columns
    return 1


def with_legend(picture: Picture) -> Picture:
    """Name the labelled artists below the axes, where the legend can hide nothing."""
    entries = {
        label: handle
        for ax in picture.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    if entries:
        columns = legend_columns(list(entries), picture.figure.get_figwidth())
        picture.figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)
    return picture
