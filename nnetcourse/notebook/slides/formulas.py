"""LaTeX as outlines, so that a formula looks the same on any machine, with no script and no font."""

import re
from functools import cache
from html import escape

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from nnetcourse.notebook.markdown.formulas import mathml

#: Units of the drawing in one em of the text. TeX's letters are small, so they are set a little larger.
_EM = 400
_FONT = FontProperties(size=1.15 * _EM, math_fontfamily="cm")
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
_SUM = re.compile(r"\\sum(?:[_^](?:\w|\{[^{}]*\}))*(?![_^])")


@cache
def formula(latex: str, *, display: bool) -> str:
    """An SVG drawn by matplotlib or, for the LaTeX that it lacks (environments, above all), MathML."""
    try:
        outline = TextPath((0, 0), f"${_for_mathtext(latex, display)}$", prop=_FONT)
    except ValueError:
        return mathml(latex, display=display)
    if not len(outline.vertices):
        return ""
    box = Path(outline.vertices[outline.codes != Path.CLOSEPOLY]).get_extents().padded(0.04 * _EM)
    strokes = "".join(
        _COMMANDS[code] + " ".join(f"{x:.0f} {-y:.0f}" for x, y in points.reshape(-1, 2))
        for points, code in outline.iter_segments(simplify=False)
        if code != Path.CLOSEPOLY
    )
    return (
        f'<svg class="{"display" if display else "inline"}" role="img" aria-label="{escape(latex)}" '
        f'viewBox="{box.x0:.0f} {-box.y1:.0f} {box.width:.0f} {box.height:.0f}" '
        f'style="width:{box.width / _EM:.3f}em;vertical-align:{box.y0 / _EM:.3f}em">'
        f'<path d="{strokes}"/></svg>'
    )


def _for_mathtext(latex: str, display: bool) -> str:
    """matplotlib has no display style, reads one line, and leaves no space after a sum."""
    latex = " ".join(latex.split())
    if display:
        latex = latex.replace(r"\frac", r"\dfrac")
    return _SUM.sub(r"\g<0>\\,", latex.replace(r"\tfrac", r"\frac"))
