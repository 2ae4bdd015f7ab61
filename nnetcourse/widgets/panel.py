"""A view with its controls, live in a notebook and as a still picture for a reader with no kernel."""

import base64
import html
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as ipw
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure

from nnetcourse.models.notices import Aviso
from nnetcourse.plots.picture import DPI, PAGE_DPI, Picture, image_tag, small_png
from nnetcourse.plots.style import styled
from nnetcourse.widgets import assistive
from nnetcourse.widgets.canvas import Canvas
from nnetcourse.widgets.controls import IPYWIDGETS_7
from nnetcourse.widgets.view import Report, View

_LIVE_STYLE = """<style>
.nnetcourse-widget .widget-html-content {line-height: 1.45}
.nnetcourse-widget .widget-readout {min-width: 52px; max-width: 52px; text-align: left}
.nnetcourse-widget .widget-slider .slider-container {min-width: 60px}
.nnetcourse-widget .widget-hbox {align-items: center}
.nnetcourse-widget pre {user-select: all; cursor: copy}
.nnetcourse-widget .widget-slider .noUi-handle {border-color: #707070}
.nnetcourse-widget :focus-visible {outline: 2px solid #1976D2 !important; outline-offset: 1px}
.nnetcourse-stale {opacity: 0.25}
.STILL, .jp-OutputArea-child:has(.STILL) {display: none !important}
</style>"""
# Without its kernel a widget leaves only text, "Error displaying widget", in an element with no children.
_STILL_STYLE = (
    "<style>.jp-OutputArea-child:has(+ * .nnetcourse-still) > .jp-OutputArea-output.lm-Panel:not(:has(*))"
    " {display: none}</style>"
)
_INVITATION = "Imagen fija: ejecuta la celda en Jupyter para usar los controles."


def _paragraphs(report: Report) -> str:
    """The report as one line of HTML."""

    def lines(text: str) -> str:
        return html.escape(text).replace("\n", "<br>")

    parts = [f'<div style="margin:4px 0">{lines(report.text)}</div>'] if report.text else []
    if report.warning:
        look = "margin:4px 0;padding:4px 10px;border-left:4px solid #D55E00"
        parts.append(f'<div role="alert" style="{look}">{lines(report.warning)}</div>')
    if report.code:
        look = "margin:6px 0;padding:6px;border:1px solid #C4C4C4;white-space:pre-wrap;word-break:normal"
        parts.append(f'<pre title="Un clic lo selecciona" style="{look}">{lines(report.code)}</pre>')
    return "".join(parts)


class Panel:
    """``controls`` give the view its values, by name. ``rows`` lay them out, among any buttons."""

    def __init__(
        self,
        view: View,
        controls: Mapping[str, ipw.Widget],
        rows: Sequence[Sequence[ipw.Widget]] = (),
        draw: bool = True,
    ) -> None:
        self.view, self.controls = view, dict(controls)
        self.report = Report("")
        self._held, self._failed = 0, True
        self._width = round(view.size[0] * PAGE_DPI)
        with styled():
            self.canvas = Canvas(view)
        layout = {"width": f"{self._width}px", "max_width": "100%", "align_self": "flex-start"}
        self.image = ipw.Image(format="jpeg", layout=layout)
        # An Image widget has no alternative text, and a tooltip breaks it, so the text goes just before it.
        described = ipw.HTML(f'<span role="img" aria-label="{html.escape(view.alt)}"></span>')
        described.layout = {"height": "0", "margin": "0", "overflow": "hidden"}
        self._words, self._code = ipw.HTML(), ipw.HTML()
        self._words.add_class("nnetcourse-words")
        self._still_class = f"nnetcourse-still-{self.image.model_id}"
        self.widget = ipw.VBox(
            [
                ipw.HTML(_LIVE_STYLE.replace("STILL", self._still_class), layout={"display": "none"}),
                *(
                    ipw.HBox(row, layout={"flex_flow": "row wrap"})
                    for row in rows or [list(controls.values())]
                ),
                described,
                self.image,
                self._words,
                self._code,
                *([] if IPYWIDGETS_7 else [assistive.script()]),  # it is written for the sliders of 8
            ],
            layout={"max_width": "888px"},
        )
        self.widget.add_class("nnetcourse-widget")
        for control in self.controls.values():
            control.observe(lambda _: self.refresh(), "value")
        if draw:
            self.refresh()

    @property
    def values(self) -> dict[str, Any]:
        """What the controls say now."""
        return {name: control.value for name, control in self.controls.items()}

    @property
    def message(self) -> str:
        """The words under the picture, warning included."""
        return "\n".join(filter(None, [self.report.text, self.report.warning]))

    @contextmanager
    def together(self) -> Iterator[None]:
        """Change several controls, and draw once."""
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1
        self.refresh()

    def refresh(self) -> None:
        """Draw the picture for the controls' values. What goes wrong is said in the widget."""
        if self._held:
            return
        try:
            with styled(), np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("ignore", Aviso)  # the views say these things in their reports
                report = self.canvas.draw(self.values)
        except (ValueError, TypeError, TimeoutError) as error:
            self.fail(str(error))
            return
        # A PNG would take longer to compress than the picture takes to draw.
        file = io.BytesIO()
        self.canvas.image().save(file, "jpeg", quality=93, subsampling=0)
        self.image.value = file.getvalue()
        self.image.remove_class("nnetcourse-stale")
        self.image.layout.display = None
        self._say(report, failed=False)

    def fail(self, cause: str) -> None:
        """Say why there is no new picture, and fade the old one."""
        self.image.add_class("nnetcourse-stale")
        if not self.image.value:
            self.image.layout.display = "none"
        self._say(Report("", cause), failed=True)

    def _say(self, report: Report, failed: bool) -> None:
        self.report, self._failed = report, failed
        # Apart, so that a screen reader announces the words and not the code.
        self._words.value = _paragraphs(report._replace(code=""))
        self._code.value = _paragraphs(Report("", code=report.code))

    @styled()
    def picture(self) -> Picture:
        """The view as it stands, drawn afresh as an ordinary figure to show or save."""
        figure = Figure(figsize=self.view.size, dpi=DPI)
        axes = [slot.add_to(figure) for slot in self.view.slots]
        with np.errstate(all="ignore"):
            self.view.paint(axes, **self.values)
        for slot, ax in zip(self.view.slots, axes, strict=True):
            slot.legend(ax)
        return Picture(figure, self.view.alt)

    def still(self) -> dict[str, str]:
        """The output that stands for the widget where it cannot run."""
        bundle, body = {"text/plain": f"<Imagen fija: {self.view.alt}>"}, _paragraphs(self.report)
        if not self._failed:
            bundle["image/png"] = base64.b64encode(small_png(self.canvas.image())).decode()
            body = image_tag(bundle["image/png"], self.view.alt, self._width) + body
        bundle["text/html"] = (
            f'<div class="nnetcourse-still {self._still_class}" style="max-width:{self._width}px">'
            f"{body}<div><em>{_INVITATION}</em></div>{_STILL_STYLE}</div>"
        )
        return bundle

    def __repr__(self) -> str:
        return f"<Interactivo: {self.view.name}>"

    def _ipython_display_(self) -> None:
        # Two outputs, because JupyterLab never falls back from a dead widget to a picture in the same one.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        live = {"application/vnd.jupyter.widget-view+json": view, "text/plain": repr(self)}
        # The empty HTML keeps that text out of exported pages. Colab gets only what any widget sends.
        display(live if IPYWIDGETS_7 else live | {"text/html": "<span></span>"}, raw=True)
        display(self.still(), raw=True, metadata={"image/png": {"width": self._width}})
