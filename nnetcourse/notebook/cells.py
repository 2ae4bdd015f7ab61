"""The one reader of notebooks, and what can be told from a cell's text without running it."""

import ast
import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

#: A notebook or a cell, as Jupyter stores it.
Json = dict[str, Any]

MAX_NOTEBOOK_MB = 100
MAX_CELLS = 2000
MAX_SOURCE_MB = 5
#: The cell that carries the package in a stand-alone notebook: its title, and the two ends of its code.
CARRIER_TITLE = "#@title Ejecuta primero esta celda: prepara el cuaderno"
CARRIER_START = "_nnetcourse_files = ("
CARRIER_END = "del _nnetcourse_files, _nnetcourse_unpack"
_CARRIED = re.compile(
    rf"#[ ]?{CARRIER_TITLE[1:]}.*|{re.escape(CARRIER_START)}[\s\w\"',.+/=]*+\)",
)
_LINK = re.compile(r"!?\[((?:[^][]|\[[^][]*+\])++)\]\((?:[^()]|\([^()]*+\))*+\)")
#: The target of a tag, or of a picture with no words.
_TARGET = re.compile(r"""(\b(?:href|src)=["']|!\[\]\()[^"'<>()]*""")
_FIELD = re.compile(r"(\*\*(?:Puntos|Lecciones):\*\*).*")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?( punto)?(?(1)s?)")
_DEFINITION = re.compile(
    r"^(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=(?!=)|^from \S+ import (?:\w+ as )?(\w+)", re.MULTILINE
)
_FUNCTION = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """The parts of a cell that matter, with the right types whatever the file held."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    outputs: list[Any] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)
    #: nbgrader's labels.
    flags: Json = field(default_factory=dict, compare=False)

    @classmethod
    def parse(cls, stored: Json) -> "Cell":
        metadata = typed(stored.get("metadata"), dict)
        flags = typed(metadata.get("nbgrader"), dict)
        return cls(
            kind=stored["cell_type"] if stored.get("cell_type") in ("code", "markdown") else "raw",
            source=text(stored.get("source")).replace("\r\n", "\n"),
            id=text(stored.get("id") or metadata.get("id")),  # Colab moves it
            grade_id=text(flags.get("grade_id")),
            outputs=typed(stored.get("outputs"), list),
            attachments=typed(stored.get("attachments"), dict),
            flags=flags,
        )

    @property
    def points(self) -> float:
        """What it is worth, if it is graded."""
        points = self.flags.get("points")
        is_graded = self.flags.get("grade") or self.flags.get("task")
        return float(points) if is_graded and isinstance(points, int | float) else 0

    @property
    def is_test(self) -> bool:
        """Whether it has points and is not itself the answer."""
        return bool(self.points) and not self.flags.get("solution")

    @property
    def is_intact_prose(self) -> bool:
        """Whether it is locked text that nobody has touched since some edition of it was handed out."""
        sealed = f"{self.source}markdownFalseFalseTrue{self.grade_id}".encode()
        return self.flags.get("checksum") == hashlib.md5(sealed, usedforsecurity=False).hexdigest()

    @property
    def gist(self) -> str:
        """The source without its spacing, which editors change."""
        return " ".join(self.source.split())

    @property
    def wording(self) -> str:
        """The gist without its links' targets, which differ from one copy of a notebook to another."""
        return _unlinked(self.source) if self.kind == "markdown" else self.gist

    @property
    def outline(self) -> str:
        """The wording without what a new build may change: numbers, points and prerequisites."""
        if self.kind != "markdown":
            return self.gist
        return _NUMBER.sub(r"0\1", _unlinked(_FIELD.sub(r"\1", self.source)))

    @property
    def answer(self) -> str:
        """A hash of what it says, pictures included."""
        pictures = json.dumps(self.attachments, sort_keys=True) if self.attachments else ""
        return hashlib.sha256((self.gist + pictures).encode()).hexdigest()

    @property
    def functions(self) -> set[str]:
        """The functions and classes that it defines at the top level, even if it has a syntax error."""
        return set(_FUNCTION.findall(self.source)) if self.kind == "code" else set()

    @property
    def printed(self) -> str:
        """What its saved outputs have as plain text."""
        return "".join(text(typed(output, dict).get("text")) for output in self.outputs)

    def defines(self, name: str) -> bool:
        return self.kind == "code" and any(name in match for match in _DEFINITION.findall(self.source))


class Unreadable(Exception):
    """The message is a Spanish predicate: ``está dañado``."""


def is_notebook(path: Path) -> bool:
    return ".ipynb" in map(str.lower, path.suffixes)


def read(path: Path) -> list[Cell]:
    """A notebook's cells. Raises ``Unreadable``."""
    return of(document(path))


def of(notebook: Json) -> list[Cell]:
    return list(map(Cell.parse, notebook["cells"]))


def document(path: Path) -> Json:
    """The whole notebook, as ``loads`` gives it."""
    if path.stat().st_size > MAX_NOTEBOOK_MB * 2**20:
        raise Unreadable(f"ocupa más de {MAX_NOTEBOOK_MB} MB")
    return loads(path.read_bytes())


def loads(content: bytes | str) -> Json:
    """Each cell has its metadata, and its source as one string. A stand-alone one's load is left out."""
    try:
        notebook = typed(json.loads(content), dict)
    except (ValueError, RecursionError) as error:
        raise Unreadable("está dañado: no es JSON válido") from error
    found = notebook.get("cells")
    if not isinstance(found, list) or not all(isinstance(cell, dict) for cell in found):
        raise Unreadable("no tiene el formato de un cuaderno de Jupyter")
    if len(found) > MAX_CELLS:
        raise Unreadable(f"tiene más de {MAX_CELLS} celdas")
    cells = []
    for stored in found:
        source = _unloaded(text(stored.get("source")).replace("\r\n", "\n"))
        if source is not None:
            cells.append(stored | {"source": source, "metadata": typed(stored.get("metadata"), dict)})
    if sum(len(cell["source"]) for cell in cells if cell.get("cell_type") == "code") > MAX_SOURCE_MB * 2**20:
        raise Unreadable(f"tiene más de {MAX_SOURCE_MB} MB de código")
    return notebook | {"cells": cells}


def dump(notebook: Json) -> bytes:
    """As Jupyter writes it."""
    lines = [cell | {"source": "".join(cell["source"]).splitlines(True)} for cell in notebook["cells"]]
    written = json.dumps(notebook | {"cells": lines}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{written}\n".encode()


@lru_cache(maxsize=512)  # every hand-in repeats the statement
def _unlinked(markdown: str) -> str:
    return " ".join(_TARGET.sub(r"\1", _LINK.sub(r"\1", markdown)).split())


def _unloaded(source: str) -> str | None:
    """Of the cell that carries the package, only what the student added, if anything."""
    if CARRIER_START not in source:
        return source
    source = _CARRIED.sub("", source)
    before, _, rest = source.partition("def _nnetcourse_unpack(")
    _, whole, after = rest.partition(CARRIER_END)
    return (before + after if whole else source).strip() or None


def typed(value: Any, kind: type) -> Any:
    """``value`` if it is of this type, and else the type's empty value."""
    return value if isinstance(value, kind) else kind()


def text(value: Any) -> str:
    """A notebook's multi-line string, as text that can be written as UTF-8."""
    parts = value if isinstance(value, list) else [value]
    return "".join(typed(part, str) for part in parts).encode(errors="replace").decode()


def statements(source: str) -> list[ast.stmt]:
    """Those of one of the instructor's cells, less its magics. None, if it does not compile."""
    try:
        return ast.parse(re.sub(r"(?m)^([ \t]*)[%!][a-zA-Z%].*", r"\1pass", source)).body
    except (SyntaxError, ValueError):
        return []


def imports(source: str) -> list[str]:
    """The top-level import statements of one of the instructor's cells."""
    return [ast.unparse(node) for node in statements(source) if isinstance(node, ast.Import | ast.ImportFrom)]
