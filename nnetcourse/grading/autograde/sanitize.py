"""Making a student's text and outputs safe: Formgrader puts them, as they are, in the instructor's page."""

import html
import re
from itertools import accumulate
from typing import Any

import nh3

from nnetcourse.grading.sandbox.limits import MAX_DISPLAY, MAX_TEXT, MB
from nnetcourse.notebook.cells import Cell, text, typed
from nnetcourse.notebook.markdown import MAX_MARKDOWN, to_html
from nnetcourse.notebook.markdown.formulas import for_mathjax

_MAX_VERBATIM = 50_000

_IMAGES = ("image/png", "image/jpeg")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
_PICTURE = re.compile(r"data:image/(png|jpeg);base64,[A-Za-z0-9+/=\s]*|[\w -]+\.(png|jpe?g)", re.IGNORECASE)
#: Markdown without these has no way to make a tag, a link or an attribute, nor to lose a sign.
_ACTIVE = re.compile(r"[<>\[&`~\\*]")
_EMBEDDED = re.compile(r"(?<=\]\()data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]++(?=\))")
#: Formgrader's style sheet leaves no room between a table's cells.
_PADDED = {cell: {"style": "padding: 2px 8px"} for cell in ("td", "th")}


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "src":
        return value if _PICTURE.fullmatch(value) else None
    if name == "href":
        return value if value.startswith(("https://", "http://")) else None
    return value


def _clean(markup: str) -> str:
    """Tags that cannot act, as one line, which a Markdown renderer will pass on untouched."""
    safe = nh3.clean(
        markup,
        attribute_filter=_attribute,
        url_schemes={"http", "https", "data"},
        set_tag_attribute_values=_PADDED,
    )
    return "<div>" + safe.strip().replace("\n", "&#10;").replace("\r", "") + "</div>"


def verbatim(source: str) -> str:
    """Markdown that shows ``source`` letter for letter."""
    rest = "\n[texto recortado]" if len(source) > _MAX_VERBATIM else ""
    return _clean(f"<pre>{html.escape(source[:_MAX_VERBATIM])}{rest}</pre>")


def _pictures(bundle: dict[str, Any]) -> dict[str, str]:
    found = {kind: text(bundle[kind]) for kind in _IMAGES if kind in bundle}
    return {kind: data for kind, data in found.items() if _BASE64.fullmatch(data)}


def pasted(cell: Cell) -> tuple[str, dict[str, str]]:
    """A cell's text, and its pictures by their address there. Jupyter attaches them; Colab embeds them."""
    found = {
        f"attachment:{name}": f"data:{kind};base64,{data}"
        for name, bundle in cell.attachments.items()
        for kind, data in _pictures(typed(bundle, dict)).items()
    }

    def detach(match: re.Match[str]) -> str:
        found[address := f"pegada:{len(found)}"] = match[0]
        return address

    source = _EMBEDDED.sub(detach, cell.source) if cell.kind == "markdown" else cell.source
    sizes = accumulate(map(len, found.values()))
    return source, {
        text(name): found[name] for name, size in zip(found, sizes, strict=True) if size <= 10 * MB
    }


def stream(message: str, name: str = "stdout") -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": message}


def error(name: str, message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": message.splitlines()}


class Sanitizer:
    """Rebuilds one notebook's text and outputs from their harmless parts, within caps on size and work."""

    def __init__(self) -> None:
        self._left = 10 * MB
        self._work_left = 3e8

    def markdown(self, source: str, attachments: dict[str, Any] | None = None) -> str:
        """Markdown that shows the same and runs nothing. Pasted pictures are kept."""
        prose, pictures = pasted(Cell("markdown", source, attachments=attachments or {}))
        signs = len(_ACTIVE.findall(prose))
        if not self._affords(source, signs):
            return verbatim(source)
        if not signs:
            return source
        if len(prose) > MAX_MARKDOWN:
            return verbatim(prose)
        return _clean(to_html(prose, formula=for_mathjax, pictures=pictures))

    def outputs(self, outputs: Any, *, cut: bool = False) -> list[dict[str, Any]]:
        kept, text_left = [], MAX_TEXT
        for output in typed(outputs, list):
            output = typed(output, dict)
            if output.get("output_type") == "stream":
                whole = text(output.get("text"))
                part, text_left = whole[:text_left], max(text_left - len(whole), 0)
                cut |= part != whole
                item, cost = stream(part, "stderr" if output.get("name") == "stderr" else "stdout"), len(part)
            else:
                data = self._bundle(typed(output.get("data"), dict))
                item = {"output_type": "display_data", "data": data, "metadata": {}}
                cost = sum(map(len, data.values()))
            if cost + 200 > self._left:
                cut = True
                break
            if cost:
                self._left -= cost + 200
                kept.append(item)
        return [*kept, stream("\n[salida recortada]\n", "stderr")] if cut else kept

    def _bundle(self, bundle: dict[str, Any]) -> dict[str, str]:
        data = {kind: picture for kind, picture in _pictures(bundle).items() if len(picture) <= MAX_DISPLAY}
        if plain := text(bundle.get("text/plain")):
            data["text/plain"] = plain[:MAX_TEXT]
        if (markup := text(bundle.get("text/html"))) and self._affords(markup, markup.count("<") // 20):
            data["text/html"] = _clean(markup)
        elif prose := text(bundle.get("text/markdown")) or text(bundle.get("text/latex")):
            data["text/markdown"] = self.markdown(prose)
        return data

    def _affords(self, source: str, signs: int) -> bool:
        """Parsers may scan the whole text from each sign, so that product is what a notebook may spend."""
        if (work := len(source) * (signs + 100)) > self._work_left:
            return False
        self._work_left -= work
        return True
