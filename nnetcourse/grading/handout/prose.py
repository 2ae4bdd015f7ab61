"""A notebook's prose, as plain JSON data: reading it, its links, and the course's heading."""

import base64
import html
import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.policy import DEFAULT_NAME, Subject
from nnetcourse.grading.course.released import first_heading
from nnetcourse.notebook import cells

Json = dict[str, Any]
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
    """With each cell's source as one string, and without the package if it is a stand-alone one."""
    try:
        cells.read(path)
    except cells.Unreadable as error:
        raise CourseError(f"«{path}» {error}.") from error
    notebook = json.loads(path.read_bytes())
    notebook["cells"] = [
        stored | {"source": cell.source, "metadata": cells.typed(stored.get("metadata"), dict)}
        for stored in notebook["cells"]
        if (cell := cells.unloaded(cells.Cell.parse(stored)))
    ]
    return notebook


def dump(notebook: Json) -> bytes:
    """As Jupyter writes it."""
    lines = [cell | {"source": "".join(cell["source"]).splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps(notebook | {"cells": lines}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()


def flags(cell: Json) -> Json:
    return cell["metadata"].get("nbgrader", {})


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


def banner(root: Path, subject: Subject) -> list[Json]:
    """The cell that heads every notebook, once the course has a name, an instructor or a logo of its own."""
    if subject.name == DEFAULT_NAME and not (subject.instructor or subject.logo):
        return []
    words = " · ".join(filter(None, [f"**{literal(subject.name)}**", literal(subject.instructor)]))
    logo = f'<img src="{_logo(root / subject.logo)}" alt="" height="48">\n\n' if subject.logo else ""
    metadata = {"slideshow": {"slide_type": "skip"}}
    return [{"cell_type": "markdown", "id": "cabecera", "metadata": metadata, "source": logo + words}]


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


def prepend(notebook: Json, new: list[Json]) -> None:
    """In place of any cell with the same id, as in a master that was made from a handed-out notebook."""
    ids = {cell["id"] for cell in new}
    notebook["cells"] = [*new, *(cell for cell in notebook["cells"] if cell.get("id") not in ids)]
    if new and notebook.get("nbformat_minor", 0) < 5:
        notebook["nbformat_minor"] = 5
        for position, cell in enumerate(notebook["cells"]):
            cell.setdefault("id", f"celda-{position}")
