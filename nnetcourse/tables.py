"""Reading a CSV file as people save it, and writing one in which text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from nnetcourse.errors import CourseError

MAX_MB = 20
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_FORMULA = re.compile(r"\s*[=+@-]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Table:
    separator: str
    header: list[str]
    #: The rows that are not empty, each as long as the header, by the line that they start at.
    rows: dict[int, list[str]]


def read(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that ``is_header`` accepts, whatever its separator; or None."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise CourseError(f"«{path}» ocupa más de {MAX_MB} MB: no es una tabla de estudiantes.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(
            f"«{path}» no es un CSV, sino un zip o un libro de Excel. Guárdalo como «CSV UTF-8»."
        )
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    lines = io.StringIO(text.rstrip("\x1a"), newline="").readlines()
    csv.field_size_limit(MAX_MB * 2**20)  # a comment may hold a picture
    for start, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            if is_header([cell.strip() for cell in cells]):
                return _table(path, lines, start, separator)
    return None


def _table(path: Path, lines: list[str], start: int, separator: str) -> Table:
    # The empty line at the end is a row of its own, unless a quotation mark is still open.
    reader = csv.reader([*lines[start:], "\n"], delimiter=separator, skipinitialspace=True)
    header = cells = [cell.strip() for cell in next(reader)]
    width = max(position + 1 for position, name in enumerate(header) if name)
    rows, line = {}, start + reader.line_num + 1
    for cells in reader:
        row = [cell.strip() for cell in cells]
        if any(row[len(header) :]):
            raise CourseError(
                f"La línea {line} de «{path}» tiene más celdas que la cabecera. "
                f"Un valor que lleva «{separator}» debe ir entre comillas."
            )
        if any(row):
            rows[line] = (row + [""] * width)[:width]
        line = start + reader.line_num + 1
    if cells:
        raise CourseError(f"«{path}» tiene unas comillas sin cerrar, en la línea {max(rows, default=line)}.")
    return Table(separator, header[:width], rows)


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Comma-separated text. An apostrophe goes before what a spreadsheet would run as a formula."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_inert(cell) for cell in row] for row in rows)
    return stream.getvalue().encode(errors="replace").decode()


def _inert(cell: object) -> object:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if risky else cell
