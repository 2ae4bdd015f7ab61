"""A question's texts as HTML that needs no network and no script."""

from base64 import b64encode
from functools import lru_cache

from markupsafe import Markup

from nnetcourse.notebook.markdown import to_html
from nnetcourse.questions import Variant
from nnetcourse.questions.showing import image_tag, picture


@lru_cache(maxsize=4096)
def block(text: str) -> Markup:
    """The HTML of a question's Markdown. No line starts with the comma that follows a formula."""
    return Markup(to_html(text, keep_punctuation=True))


def inline(text: str) -> Markup:
    """The HTML of a short text, without the paragraph around it if it is only one."""
    html = str(block(text)).strip()
    return Markup(html[3:-4] if html.startswith("<p>") and html.find("</p>") == len(html) - 4 else html)


def encoded_figure(variant: Variant) -> str:
    return b64encode(picture(variant)).decode() if variant.figure else ""


def image(variant: Variant, address: str) -> Markup:
    return Markup(image_tag(variant, address))
