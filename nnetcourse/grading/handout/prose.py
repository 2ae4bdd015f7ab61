"""A notebook's prose, as plain JSON data: reading it, its links, and the course's heading."""

import base64
import html
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.policy import Subject
from nnetcourse.grading.course.released import first_heading
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell, Json

#: A cell that makes sense only beside the course's sources has this tag; a paragraph starts like ``_ASIDE``.
ASIDE_TAG = "comparacion"
_ASIDE = re.compile(r"^> \*\*Si comparas con.*(?:\n>.*)*\n*", re.MULTILINE)
#: The ids of the cells that ``head`` adds.
HEAD = ("cabecera", "clave")
#: Code and formulas, where nothing is a link; or else a link or a picture.
_LINK = re.compile(
    r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$"
    r"|(?P<picture>!?)\[(?P<text>(?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]"
    r"\((?P<target><[^>\n]+>|[^()\s]+)(?P<title> +\"[^\"\n]*\")?\)"
    r"|(?P<tag><(?:a|img)\b[^<>]*?\b(?:href|src)=[\"'])(?P<value>[^\"'<>]+)",
    re.DOTALL,
)
_LOGO_PIXELS = (640, 128)


def read(path: Path) -> Json:
    try:
        return cells.document(path)
    except cells.Unreadable as error:
        raise CourseError(f"«{path}» {error}.") from error


def code(notebook: Json) -> list[str]:
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]


def flags(cell: Json) -> Json:
    return cell["metadata"].get("nbgrader", {})


def start(cell: Json) -> str:
    """The words by which a message names it."""
    return cell["source"].strip().split("\n")[0][:60]


def tags(cell: Json) -> list[str]:
    return cells.typed(cell["metadata"].get("tags"), list)


def drop_asides(notebook: Json) -> None:
    notebook["cells"] = [cell for cell in notebook["cells"] if ASIDE_TAG not in tags(cell)]
    for cell in markdown(notebook):
        cell["source"] = _ASIDE.sub("", cell["source"]).strip()


def markdown(notebook: Json) -> Iterator[Json]:
    """The author's text cells, not the answers."""
    return (c for c in notebook["cells"] if c["cell_type"] == "markdown" and not flags(c).get("solution"))


def title(notebook: Json, otherwise: str) -> str:
    return first_heading(cell["source"] for cell in markdown(notebook)) or otherwise


def relink(text: str, change: Callable[[str], str | None]) -> str:
    """Give each local link the target that ``change`` makes of its own. None leaves only its words."""

    def changed(match: re.Match[str]) -> str:
        old = (match["target"] or match["value"] or "").strip("<>")
        if not old or re.match(r"\w+:|#|//", old) or (new := change(old)) == old:
            return match[0]
        if match["tag"]:
            return match["tag"] + (new or "#")
        return f"{match['picture']}[{match['text']}]({new}{match['title'] or ''})" if new else match["text"]

    return _LINK.sub(changed, text)


def relinked(notebook: Json, change: Callable[[str], str | None]) -> Json:
    copy = notebook | {"cells": [dict(cell) for cell in notebook["cells"]]}
    for cell in markdown(copy):
        cell["source"] = relink(cell["source"], change)
    return copy


def linked(text: str) -> list[str]:
    """The names of the notebooks that it links to."""
    return [m[1] for m in re.finditer(r"\]\((?!\w+:)[^()\s]*?([^/()\s]+)\.ipynb\)", text)]


def field(name: str) -> re.Pattern[str]:
    """``**Name:** …``, to the next field or the end of its line."""
    return re.compile(rf"\*\*(?:{name}):\*\*.*?(?= \*\*\w+:\*\*|$)", re.MULTILINE)


def literal(text: str) -> str:
    """Markdown that shows ``text`` as it is, on one line."""
    plain = re.sub(r"[\\`*_\[\]|~]", lambda sign: f"&#{ord(sign[0])};", html.escape(" ".join(text.split())))
    return plain.replace("$", "<span>$</span>")


def banner(root: Path, subject: Subject) -> str:
    """What heads every notebook: the course's logo, its name and its instructor's."""
    words = " · ".join(filter(None, [f"**{literal(subject.name)}**", literal(subject.instructor)]))
    return (
        f'<img src="{_logo(root / subject.logo)}" alt="" height="48">\n\n{words}' if subject.logo else words
    )


def _logo(path: Path) -> str:
    from PIL import Image

    try:
        with Image.open(path) as image:
            small = image.convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        cause = "no es una imagen PNG o JPEG" if path.exists() else "no existe"
        raise CourseError(f"El logo de curso.toml, «{path}», {cause}.") from error
    small.thumbnail(_LOGO_PIXELS)
    small.save(stream := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"


def head(notebook: Json, banner: str, key: str) -> None:
    """Put them first, in place of those of a notebook that had been handed out. There may be no ``key``."""
    skipped = {"slideshow": {"slide_type": "skip"}}
    new: list[Json] = [{"cell_type": "markdown", "id": HEAD[0], "metadata": skipped, "source": banner}]
    if key:
        collapsed = skipped | {"cellView": "form", "jupyter": {"source_hidden": True}}
        blank: Json = {"cell_type": "code", "execution_count": None, "outputs": []}
        new.append(blank | {"id": HEAD[1], "metadata": collapsed, "source": key})
    notebook["cells"] = [*new, *headless(notebook)["cells"]]
    if notebook.get("nbformat_minor", 0) < 5:
        notebook["nbformat_minor"] = 5
        for position, cell in enumerate(notebook["cells"]):
            cell.setdefault("id", f"celda-{position}")


def headless(notebook: Json) -> Json:
    return notebook | {"cells": [cell for cell in notebook["cells"] if Cell.parse(cell).id not in HEAD]}


_CODE_OR_COMMENT = re.compile(
    r"""
    (?P<code> (?s:```.*?```) | `[^`\n]*` )
    | (?s: <!-- (?:(?!<!--).)*? --> )
    # The definition of a link to nowhere, as in "[//]: # (text)". Its text may fill a paragraph.
    | ^[ \t>]* \[ (?: //\]: [ \t]* (?:\#|<>)? | [^]\n]*\]: [ \t]* (?:\#|<>|//) (?=[ \t]+\S|[("']) ) [ \t]*
      (?: \( (?:.+\n)*? .*\) | " (?:.+\n)*? .*" | ' (?:.+\n)*? .*' | .* ) [ \t]*$
    """,
    re.MULTILINE | re.VERBOSE,
)


def drop_unshown_pictures(cell: Json, shown: str) -> None:
    """Keep those that the text ``shown`` links. Jupyter keeps a pasted picture after its link has gone."""
    text = unquote(shown)
    for name in list(cell.get("attachments", ())):
        if f"attachment:{unquote(name)}" not in text:
            del cell["attachments"][name]


def uncommented(markdown: str, keep: re.Pattern[str] | None = None) -> str:
    """Without its comments, which their author takes to be private; but for those in code, or to ``keep``."""

    def rest(found: re.Match[str]) -> str:
        return found[0] if found["code"] or (keep and keep.search(found[0])) else ""

    return _CODE_OR_COMMENT.sub(rest, markdown)
