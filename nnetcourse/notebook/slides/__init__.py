"""``nnetcourse slides``: a lesson as one HTML file that needs no network and no kernel."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import nbformat
from nbformat import NotebookNode

from nnetcourse.notebook.cells import Unreadable, document
from nnetcourse.notebook.slides.rendering import CODE_STYLE, cell_html, heading
from nnetcourse.paths import COURSE


@dataclass
class Slide:
    """What one screen shows, in the steps that reveal it, and the lecturer's notes."""

    section: str  #: the heading that it falls under
    opens: bool  #: whether it starts with that heading
    steps: list[list[str]] = field(default_factory=lambda: [[]])
    notes: list[str] = field(default_factory=list)


def make_slides(lesson: Path, output: Path | None = None) -> Path:
    """Write the slides of a notebook, with its stored outputs, and return where they are.

    ``lesson`` is a file, or the name or number of a lesson: here, in the nearest ``lecciones/``, or ours. The
    slides go to the working directory unless ``output`` names a file or a folder.
    """
    source = _find(lesson)
    name = f"{source.stem}.diapositivas.html"
    output = Path(name) if output is None else output / name if output.is_dir() else output
    if output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"Las diapositivas son una página web: «{output}» debe terminar en .html.")
    slides = split(_read(source).cells)
    if not slides:
        raise ValueError(f"«{source}» no tiene ninguna celda que mostrar.")
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    page = templates.get_template("deck.html").render(
        title=slides[0].section or source.stem,
        slides=slides,
        code_style=CODE_STYLE,
        nonce=secrets.token_hex(16),
    )
    output.write_text(page, encoding="utf-8")
    return output


def split(cells: list[NotebookNode]) -> list[Slide]:
    """Group cells by Jupyter's slide types. A cell without one starts a slide if it has a heading."""
    slides: list[Slide] = []
    section = ""
    for cell in cells:
        title = heading(cell)
        kind = cell.metadata.get("slideshow", {}).get("slide_type") or ("slide" if title else "-")
        if kind == "skip" or not (html := cell_html(cell)):
            continue
        if kind != "notes":
            section = title or section
        if kind in ("slide", "subslide") or not slides:
            slides.append(Slide(section, opens=bool(title)))
        elif kind == "fragment":
            slides[-1].steps.append([])
        (slides[-1].notes if kind == "notes" else slides[-1].steps[-1]).append(html)
    return slides


def _find(lesson: Path) -> Path:
    if lesson.is_file():
        return lesson
    here = Path.cwd()
    folders = (place / "lecciones" for place in (here, *here.parents, COURSE))
    own = [*sorted(here.glob("*.ipynb")), *sorted(next(filter(Path.is_dir, folders), here).glob("*.ipynb"))]
    for path in own:
        if str(lesson) in (path.name, path.stem) or str(lesson).zfill(2) == path.stem.partition("_")[0]:
            return path
    names = ", ".join(dict.fromkeys(path.stem for path in own))
    raise ValueError(f"No encuentro el cuaderno «{lesson}». Da su ruta, o una de estas lecciones: {names}.")


def _read(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.v4.to_notebook_json(document(path))
        nbformat.validate(notebook)
    except (Unreadable, LookupError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise ValueError(f"«{path}» no es un cuaderno de Jupyter, o está dañado.") from error
    return notebook
