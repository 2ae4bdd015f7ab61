"""Markdown as HTML, for every page that the package writes.

`syntax` says what is read, `formulas` draws the mathematics, and this module says what the text may do.
"""

import re
from collections.abc import Mapping
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

import mistune

from nnetcourse.notebook.markdown import syntax
from nnetcourse.notebook.markdown.formulas import Drawing, mathml

#: Longer text that is not trusted is shown as it was typed.
MAX_MARKDOWN = 20_000
_MAX_ADDRESS = 200
_INERT_PICTURES = ("data:image/png;base64,", "data:image/jpeg;base64,")
_IMAGE_TAG = re.compile(r"<img\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s([\w:-]++)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"'<>]++)""")
_WIDTH = re.compile(r"([0-9]{1,4}%?)(px)?")
_PUNCTUATED = re.compile(r"¿?<math(?:(?!</math>).)*</math>[.,;:?]")


def to_html(
    text: str,
    *,
    trusted: bool = False,
    formula: Drawing = mathml,
    pictures: Mapping[str, str] | None = None,
    keep_lines: bool = False,
    keep_punctuation: bool = False,
) -> str:
    """The HTML of ``text``, which is Markdown as Jupyter reads it.

    Unless it is ``trusted``, the result runs nothing and fetches nothing: tags and links become text.
    ``formula`` draws each formula. ``pictures`` has the ``data:`` address for each address in the text, such
    as ``attachment:a.png``. With ``keep_lines``, each typed line break is one on the page. With
    ``keep_punctuation``, a MathML formula stays on one line with the sign that follows it.
    """
    if len(text) > MAX_MARKDOWN and not trusted:
        return _plain(text)
    renderer = (_Trusted if trusted else _Untrusted)(formula, pictures or {})
    try:
        html = str(syntax.parser(renderer, trusted=trusted, keep_lines=keep_lines)(text))
    except RecursionError:
        return _plain(text)
    if keep_punctuation:
        return _PUNCTUATED.sub(r'<span style="white-space:nowrap">\g<0></span>', html)
    return html


def _plain(text: str) -> str:
    return f'<p class="plain">{escape(text)}</p>'


class _Renderer(mistune.HTMLRenderer):
    """What does not depend on who wrote the text."""

    def __init__(self, formula: Drawing, pictures: Mapping[str, str], *, escape: bool) -> None:
        super().__init__(escape=escape)
        self._formula = formula
        self._pictures = {unquote(address): picture for address, picture in pictures.items()}

    def text(self, text: str) -> str:
        return mistune.safe_entity(text)

    def product(self, text: str) -> str:
        return text

    def formula(self, latex: str, display: bool) -> str:
        return self._formula(latex, display=display)

    def linebreak(self) -> str:
        """With no new line after it, which a page that keeps white space would show as a second break."""
        return "<br>"


class _Trusted(_Renderer):
    """For text whose author is the one who shows it: its HTML is passed on."""

    def __init__(self, formula: Drawing, pictures: Mapping[str, str]) -> None:
        super().__init__(formula, pictures, escape=False)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """Only links to the web lead anywhere from a page that stands alone."""
        return super().link(text, url, title) if "://" in url else f"<b>{text}</b>"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        source = self._pictures.get(unquote(url), url)
        return f'<img src="{escape(source)}" alt="{mistune.util.striptags(text)}">'

    def inline_html(self, html: str) -> str:
        return _ATTRIBUTE.sub(self._with_picture, html)

    def block_html(self, html: str) -> str:
        return self.inline_html(html) + "\n"

    def _with_picture(self, attribute: re.Match[str]) -> str:
        picture = self._pictures.get(unquote(_value(attribute)))
        if picture and attribute[1].lower() == "src":
            return f' src="{escape(picture)}"'
        return attribute[0]


class _Untrusted(_Renderer):
    """For anybody else's text. Every tag in the result is written here, and none is copied from the text."""

    def __init__(self, formula: Drawing, pictures: Mapping[str, str]) -> None:
        super().__init__(formula, pictures, escape=True)
        self._drawn: set[str] = set()

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        """Below every heading of the page around it."""
        return f"<h4>{text}</h4>\n"

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if url.startswith("http") and unquote(unescape(url)) != unquote(unescape(text)):
            return f"{text} ({escape(url[:_MAX_ADDRESS])})"
        return text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if picture := self._picture(url):
            return picture
        return f"[imagen: {text}]" if text else "[imagen]"

    def inline_html(self, html: str) -> str:
        if _IMAGE_TAG.match(html):
            attributes = {found[1].lower(): _value(found) for found in _ATTRIBUTE.finditer(html)}
            if picture := self._picture(attributes.get("src", ""), attributes.get("width", "")):
                return picture
        return escape(html)

    def _picture(self, address: str, width: str = "") -> str:
        """The tag for a pasted picture, or nothing. Each is drawn once, however often the text names it."""
        address = unquote(address)
        source = self._pictures.get(address, address)
        if address in self._drawn or not source.startswith(_INERT_PICTURES):
            return ""
        self._drawn.add(address)
        size = _WIDTH.fullmatch(width)
        sized = f' width="{size[1]}"' if size else ""
        return f'<img src="{escape(source)}"{sized} alt="Imagen de la respuesta">'


def _value(attribute: re.Match[str]) -> str:
    """An attribute's value, without its quotes and entities."""
    return unescape(attribute[2].strip("\"'"))
