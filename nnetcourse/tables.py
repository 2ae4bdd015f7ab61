"""The one reader of tables, as people save them (CSV or xlsx); and a CSV in which text stays text."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from nnetcourse.errors import CourseError

MAX_MB, MAX_CELLS = 20, 3_000_000
SEPARATORS = ";\t|,"
_LINES_ABOVE_HEADER = 30
#: What a cell of Excel's holds, with room to spare. It counts in UTF-16, where an emoji takes two.
_MAX_CELL = 32_000
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+@-]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))

#: The rows that are not empty, by the line that they start at.
Rows = dict[int, list[str]]
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,2}[1-9]\d{0,5}:[A-Z]{1,2}[1-9]\d{0,5})"')


class TableError(CourseError, ValueError):
    """A file that cannot be read without guessing."""


class Numeral(str):
    """A cell that a workbook holds as a number: its point is a decimal point."""


@dataclass(frozen=True)
class Table:
    #: Empty for a workbook.
    separator: str
    header: list[str]
    #: Each as long as the header.
    rows: Rows


def read(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that ``is_header`` accepts, whatever its separator or sheet; or None."""
    found = read_all(path, is_header)
    if len(found) > 1:
        raise TableError(f"«{path}» tiene varias hojas con datos ({', '.join(found)}). Deja solo una.")
    return next(iter(found.values()), None)


def read_all(path: Path, is_header: Callable[[list[str]], bool]) -> dict[str, Table]:
    """The same, for each sheet that has such a row, by its title."""
    content, name = _content(path), str(path)
    if is_workbook(content):
        found = {}
        for title, rows in sheets(content, name).items():
            if start := next((n for n in islice(rows, _LINES_ABOVE_HEADER) if is_header(rows[n])), 0):
                _fill_merged(rows, [block for block in _merged(content, title) if block.min_row > start])
                found[title] = _table({n: row for n, row in rows.items() if n >= start}, "", name)
        return found
    text = lines(content, name)
    for start, line in enumerate(text[:_LINES_ABOVE_HEADER]):
        for separator in SEPARATORS:
            cells = _line_cells(line, separator)
            if any(cells) and is_header(cells):
                return {"": _table(split(text, separator, name, start), separator, name)}
    return {}


def _merged(content: bytes, title: str) -> list[Any]:
    """A sheet's ranges of merged cells. openpyxl lists them only when it loads every cell that they span."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.worksheet.cell_range import CellRange

    reader = ExcelReader(io.BytesIO(content), read_only=True)
    with warnings.catch_warnings(action="ignore"):
        reader.read_manifest()
        reader.read_workbook()
    (path,) = (link.target for sheet, link in reader.parser.find_sheets() if sheet.name == title)
    return [CellRange(found.decode()) for found in _MERGED.findall(reader.archive.read(path))]


def _fill_merged(rows: Rows, blocks: list[Any]) -> None:
    """Give the value of a cell that spans several rows, as a group's name may, to each of them."""
    lines = sorted(rows)
    for block in blocks:
        place, first = block.min_col - 1, rows.get(block.min_row, [])
        if len(first) <= place:
            continue
        for line in lines[bisect(lines, block.min_row) : bisect(lines, block.max_row)]:
            rows[line] += [""] * (place + 1 - len(rows[line]))
            rows[line][place] = first[place]


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_MB * 2**20 + 1)
    if len(content) > MAX_MB * 2**20:
        raise TableError(f"«{path}» ocupa más de {MAX_MB} MB: no es una tabla de estudiantes.")
    return content


def _line_cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
    return [_clean(cell) for cell in cells]


def _table(rows: Rows, separator: str, name: str) -> Table:
    header = rows.pop(min(rows))
    width = max(position + 1 for position, title in enumerate(header) if title)
    for line, row in rows.items():
        if separator and any(row[len(header) :]):
            raise TableError(
                f"La línea {line} de «{name}» tiene más celdas que la cabecera. "
                f"Un valor que lleva «{separator}» debe ir entre comillas."
            )
    cut = {line: (row + [""] * width)[:width] for line, row in rows.items()}
    # Two lists pasted together repeat the header.
    return Table(separator, header[:width], {n: row for n, row in cut.items() if row != header[:width]})


def tops(path: Path) -> Iterator[list[list[str]]]:
    """The first rows that are not empty: of each sheet, or as each separator would split them."""
    content = _content(path)
    if is_workbook(content):
        for rows in sheets(content, str(path)).values():
            top = list(islice(rows.values(), _LINES_ABOVE_HEADER))
            width = max(map(len, top))
            yield [row + [""] * (width - len(row)) for row in top]
    else:
        text = lines(content, str(path))[:_LINES_ABOVE_HEADER]
        for separator in SEPARATORS:
            yield [cells for line in text if any(cells := _line_cells(line, separator))]


def _clean(cell: str) -> str:
    return (
        cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).strip()
    )


def lines(content: bytes, name: str) -> list[str]:
    """Those of a text file, in whatever encoding."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text or content.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(f"«{name}» no parece una tabla: guárdalo como «CSV UTF-8» o como .xlsx.")
    csv.field_size_limit(MAX_MB * 2**20)  # a comment may hold a picture
    return io.StringIO(text.rstrip("\x1a"), newline="").readlines()


def split(text: list[str], separator: str, name: str, start: int = 0) -> Rows:
    """The cells of the lines from ``start`` on."""
    reader = csv.reader([*text[start:], "\n"], delimiter=separator, skipinitialspace=True)
    rows, done = {}, start
    for cells in reader:
        first, done = done, start + reader.line_num
        if done - first > 1:  # either a cell has several lines, or a stray quotation mark has swallowed them
            try:
                list(csv.reader(text[first:done], delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise TableError(
                    f"«{name}» tiene unas comillas sin cerrar, en la línea {first + 1}."
                ) from None
        if any(row := [_clean(cell) for cell in cells]):
            rows[first + 1] = row
    return rows


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def sheets(content: bytes, name: str) -> dict[str, Rows]:
    """The visible sheets that hold anything. A formula gives its stored value; without one, its text."""
    try:
        if (
            sum(one.file_size for one in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > 10 * MAX_MB * 2**20
        ):
            raise TableError(f"«{name}» pasa de {10 * MAX_MB} MB sin comprimir: no es una tabla manejable.")
        found = _cells(content, name, values=False)
        formulas = [
            (title, *at) for title, cells in found.items() for at in cells if cells[at].data_type == "f"
        ]
        values = _cells(content, name, values=True) if formulas else {}
    except TableError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise TableError(
            f"No sé leer «{name}»: es un zip, o un libro de Excel que no es .xlsx. "
            "Guárdalo como .xlsx o «CSV UTF-8»."
        ) from error
    for title, line, place in formulas:
        found[title][line, place] = values[title].get((line, place), found[title][line, place])
    result: dict[str, Rows] = {}
    for title, cells in found.items():
        for (line, place), cell in cells.items():
            if text := _shown(cell):
                row = result.setdefault(title, {}).setdefault(line, [])
                row += [*[""] * (place - len(row)), text]
    return result


def _cells(content: bytes, name: str, *, values: bool) -> dict[str, dict[tuple[int, int], Any]]:
    from openpyxl import load_workbook

    found: dict[str, dict[tuple[int, int], Any]] = {}
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
        count = 0
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=values).worksheets:
            sheet.reset_dimensions()
            cells = found[sheet.title] = {}
            for line, row in enumerate(sheet.iter_rows() if sheet.sheet_state == "visible" else (), 1):
                if (count := count + len(row)) > MAX_CELLS:
                    raise TableError(f"«{name}» pasa de {MAX_CELLS // 10**6} millones de celdas.")
                cells |= {
                    (line, i): c for i, c in enumerate(row) if c.value is not None or c.data_type == "str"
                }
    return found


def _shown(cell: Any) -> str:
    value = cell.value
    if type(value) not in (int, float):
        return "" if value is None else _clean(str(value))
    if "%" in cell.number_format:
        return f"{100 * value:.15g}%"
    padded = value == int(value) and re.fullmatch("0+", cell.number_format)
    return Numeral(f"{value:0{len(cell.number_format)}.0f}" if padded else f"{value:.15g}")


def cell_text(text: str) -> str:
    """``text`` as a workbook's cell can hold it: without what XML forbids, and cut to Excel's limit."""
    units = _NOT_XML.sub("", text).encode("utf-16-le")
    return units[: 2 * _MAX_CELL].decode("utf-16-le", errors="ignore")


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Comma-separated text. An apostrophe goes before what a spreadsheet would run as a formula."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_inert(cell) for cell in row] for row in rows)
    return stream.getvalue().encode(errors="replace").decode()


def _inert(cell: object) -> object:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if risky else cell
