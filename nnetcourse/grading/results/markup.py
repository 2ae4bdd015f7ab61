"""Pages that need no network and run no script: their templates, and the filters that show text in them."""

import re
from functools import cache, lru_cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from nnetcourse import spanish
from nnetcourse.notebook.markdown import to_html


@lru_cache(maxsize=128)
def markdown(text: str) -> Markup:
    """The HTML of a notebook's prose. Any HTML in ``text`` stays text."""
    return Markup(to_html(text))


def as_typed(text: str, pictures: dict[str, str] | None = None) -> Markup:
    """The HTML of an answer or a comment, with its line breaks and the pictures pasted in it."""
    return Markup(to_html(text, pictures=pictures, keep_lines=True))


def with_code(text: str) -> Markup:
    """Plain text in which only `code` and indented lines are marked."""
    marked = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"(?m)^  .*", r"<samp>\g<0></samp>", marked))


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": markdown,
        "as_typed": as_typed,
        "with_code": with_code,
        "number": spanish.number,
        "counted": spanish.counted,
    }
    return environment


def render(template: str, package: str = __package__, **values: Any) -> str:
    return _environment(package).get_template(template).render(values).encode(errors="replace").decode()
