"""Ways to put a formula on a page. Each is safe for LaTeX that anybody wrote."""

import re
from functools import lru_cache
from html import escape, unescape
from typing import Protocol
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

#: A longer formula is shown as it was typed.
MAX_FORMULA = 2_000
#: A macro may expand without end.
_MACRO = re.compile(r"\\(def|let|(re)?new(command|environment)|Declare\w+)\b")
_HARMLESS_ATTRIBUTE = re.compile(
    r"display(style)?|mathvariant|stretchy|fence|separator|form|accent(under)?|movablelimits|"
    r"[lr]space|width|m(in|ax)size|linethickness|scriptlevel|columnalign"
)
#: The converter sets rows only in ``align``, and numbers them unless it has a star. Jupyter numbers none.
_ROWS = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|gather|gathered|split)\*?\}")
#: After these, a minus is a number's sign.
_BEFORE_A_SIGN = frozenset("=(,<>")


class Drawing(Protocol):
    def __call__(self, latex: str, *, display: bool) -> str:
        """The HTML of a formula, which has a line of its own if ``display``."""


def for_mathjax(latex: str, *, display: bool) -> str:
    """The formula between dollar signs, for a page whose own script draws it."""
    sign = "$$" if display else "$"
    return sign + escape(latex, quote=False) + sign


@lru_cache(maxsize=1024)
def mathml(latex: str, *, display: bool) -> str:
    """MathML, which needs no script; or the LaTeX itself, as code, if it cannot be converted."""
    source = f"<code>{escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or _MACRO.search(latex):
        return source
    try:
        tree = convert_to_element(_ROWS.sub(r"\\\1{align*}", latex), display="block" if display else "inline")
    except Exception:  # the converter's errors have no common class
        return source
    # The converter's own serialiser lets the text of a formula through as markup.
    for node in tree.iter():
        node.text = unescape(node.text or "")
        node.attrib = {key: value for key, value in node.attrib.items() if _HARMLESS_ATTRIBUTE.fullmatch(key)}
    if not display:
        del tree.attrib["display"]  # the default, which would only lengthen a bank of questions
    for node in tree.iter():
        _space(node)
    return tostring(tree, encoding="unicode", short_empty_elements=False)


def _space(row: Element) -> None:
    """Space the children of ``row``. The converter spaces a sign as a subtraction, and ln not at all."""
    sign_follows = False
    for node in row:
        if node.tag == "mtext" and (node.text or "").isspace():
            continue
        if node.tag == "mo" and node.text == "−" and sign_follows:
            node.set("form", "prefix")
        if node.tag == "mi" and node.text == "ln":
            node.tag = "mo"
            node.attrib = {"lspace": "0.15em", "rspace": "0.15em"}
        sign_follows = node.tag == "mo" and node.text in _BEFORE_A_SIGN
