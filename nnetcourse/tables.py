"""The one reader of tables, as people save them (CSV or xlsx); and a CSV in which text stays text."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from types import MappingProxyType
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.spanish import folded, joined, listed

MAX_MB, MAX_CELLS = 20, 3_000_000
SEPARATORS = ";\t|,"
_LINES_ABOVE_HEADER = 30
_MOST_COLUMNS = 60
#: What a cell of Excel's holds, with room to spare. It counts in UTF-16, where an emoji takes two.
_MAX_CELL = 32_000
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NONE: Mapping[str, str] = MappingProxyType({})
_FORMULA = re.compile(r"\s*[=+@-]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))

#: The rows that are not empty, by the line that they start at.
Rows = dict[int, list[str]]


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
                found[title] = _table({n: row for n, row in rows.items() if n >= start}, "", name)
        return found
    text = lines(content, name)
    for start, line in enumerate(text[:_LINES_ABOVE_HEADER]):
        for separator in SEPARATORS:
            cells = _line_cells(line, separator)
            if any(cells) and is_header(cells):
                return {"": _table(split(text, separator, name, start), separator, name)}
    return {}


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


def named_columns(options: Sequence[str], words: Mapping[str, str]) -> dict[str, str]:
    """By key, the titles that ``--column QUÉ=TÍTULO`` gives. ``words`` has the key of each ``QUÉ``."""
    keys = {folded(word): key for word, key in words.items()}
    named: dict[str, str] = {}
    for option in options:
        word, _, title = (_clean(part) for part in option.partition("="))
        if not word or not title:
            raise TableError(
                f"«--column {option}» debe decir qué es la columna y cuál es su título, "
                f'como en --column {next(iter(words))}="TÍTULO".'
            )
        if folded(word) not in keys:
            raise TableError(f"--column no conoce «{word}». Antes del «=» va {_quoted(words, 'o')}.")
        if named.setdefault(keys[folded(word)], title) != title:
            raise TableError(f"--column da dos columnas para «{word}». Deja solo una.")
    return named


def records(
    path: Path,
    titles: Mapping[str, Sequence[str]],
    *needed: set[str],
    named: Mapping[str, str] = _NONE,
    words: Mapping[str, str] = _NONE,
) -> dict[int, dict[str, str]]:
    """By line, the cells under the known ``titles``, by key. The header has a key of each ``needed`` set.

    Titles are ``folded``, the best first. ``named`` is what `named_columns` made of ``words``.
    If there is no such header, the error lists the file's columns and says how to name them; but a caller
    with no ``words`` has no ``--column`` to offer, and gets no records.
    """
    columns = Columns(titles, needed, named, words)
    table = columns.table(path)
    if table is None:
        return {}
    return columns.records(path, table, columns.places(table.header))


@dataclass(frozen=True)
class Columns:
    """What to look for in a table. These are the steps of `records`, which describes the fields."""

    titles: Mapping[str, Sequence[str]]
    needed: Sequence[set[str]]
    named: Mapping[str, str]
    words: Mapping[str, str]
    #: From a title as the file has it, to what is looked up in ``titles``.
    fold: Callable[[str], str] = folded
    #: By key, other words that make a title a good example for ``--column``.
    hints: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def places(self, header: list[str]) -> dict[str, list[int]]:
        """By key, the positions of the columns that may hold it, the best first."""
        found = {key: _titled(header, title) for key, title in self.named.items()}
        taken = {place for places in found.values() for place in places}
        free = {place: self.fold(title) for place, title in enumerate(header) if place not in taken}
        for key, known in self.titles.items():
            if key not in self.named:
                found[key] = [place for one in known for place, title in free.items() if title == one]
        return {key: places for key, places in found.items() if places}

    def table(self, path: Path) -> Table | None:
        """The one whose header has all that is needed or named."""
        table = read(path, self._is_header)
        if table is None and (self.words or self.named):
            raise TableError(self._why_not(path))
        return table

    def records(self, path: Path, table: Table, places: dict[str, list[int]]) -> dict[int, dict[str, str]]:
        """By line and key, the cell at the first of its ``places``. Rival columns must say the same."""
        header, rows = table.header, table.rows.values()
        firsts = [first for first, *_ in places.values()]
        for key, (first, *others) in places.items():
            if key in self.named and firsts.count(first) > 1:
                raise TableError(f"--column da dos significados a la columna «{header[first]}».")
            is_needed = any(key in keys for keys in self.needed)
            for other in others:
                is_copy = bool(rows) and all(row[first] == row[other] for row in rows)
                if not is_copy and (is_needed or header[other] == header[first]):
                    raise TableError(self.two_columns(path, key, header[first], header[other]))
        return {
            line: {key: " ".join(row[first].split()) for key, first in zip(places, firsts, strict=True)}
            for line, row in table.rows.items()
        }

    def option(self, key: str, title: str) -> str:
        """What to type so that the column ``title`` is read as ``key``; empty if no word means that."""
        for word, meaning in self.words.items():
            if meaning == key:
                title = " ".join(title.split())
                quote = "'" if re.search(r'["$`!]', title) else '"'
                return f"--column {word}={quote}{title}{quote}"
        return ""

    def _is_header(self, cells: list[str]) -> bool:
        found = self.places(cells).keys()
        return self.named.keys() <= found and all(keys & found for keys in self.needed)

    def two_columns(self, path: Path, key: str, first: str, other: str) -> str:
        """The message for two titles that mean ``key``, and whose cells differ."""
        if first == other or not self.option(key, first):
            return f"«{path}» tiene dos columnas «{first}». Deja solo una."
        return (
            f"«{path}» tiene dos columnas que no coinciden, «{first}» y «{other}». "
            f"Deja solo una, o di cuál vale: {self.option(key, first)} o {self.option(key, other)}."
        )

    def _why_not(self, path: Path) -> str:
        """The message for a file that has no header with all that is needed or named."""
        header = self._likely_header(path)
        if not header:
            return f"«{path}» está vacío."
        found = self.places(header)
        shown = listed((f"«{' '.join(title.split())}»" for title in header if title), _MOST_COLUMNS)
        if lacking := [title for key, title in self.named.items() if key not in found]:
            return f"«{path}» no tiene la columna {_quoted(lacking, 'ni')}. Sus columnas son: {shown}."
        taken = {place for places in found.values() for place in places}
        free = [title for place, title in enumerate(header) if place not in taken]
        reasons, options = [], []
        for keys in self.needed:
            if not keys & found.keys():
                words = {word: key for word, key in self.words.items() if key in keys}
                reasons.append(_quoted(words, "o"))
                options.append(self._example(list(words.values()), free))
        return (
            f"«{path}» necesita una cabecera con {', y con '.join(reasons)}. Sus columnas son: {shown}.\n"
            f"Si está con otro título, di cuál es. Por ejemplo: {' '.join(options)}"
        )

    def _example(self, keys: list[str], free: list[str]) -> str:
        """The option for one of ``keys``, with a title of ``free`` if it contains a known one."""
        for key, title in product(keys, free):
            known = [*self.titles.get(key, ()), *self.hints.get(key, ())]
            if any(f" {one} " in f" {self.fold(title)} " for one in known):
                return self.option(key, title)
        return self.option(keys[0], "TÍTULO")

    def _likely_header(self, path: Path) -> list[str]:
        """The first of the top rows with the most titles, counting only those that have a cell below."""
        best, most = [], -1
        for rows in _tops(path):
            for row, below in zip(rows, [*rows[1:], *rows[-1:]], strict=True):
                titles = sum("@" not in cell and any(map(str.isalpha, cell)) for cell in row)
                score = min(titles, len(below)) + len(self.places(row))
                if score > most:
                    best, most = row, score
        return best


def _titled(header: list[str], title: str) -> list[int]:
    """The positions of ``title``: as it is typed, or failing that without case, accents or punctuation."""
    exact = [place for place, one in enumerate(header) if one.split() == title.split()]
    if exact or not folded(title):
        return exact
    return [place for place, one in enumerate(header) if folded(one) == folded(title)]


def _tops(path: Path) -> Iterator[list[list[str]]]:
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


def _quoted(names: Iterable[str], conjunction: str) -> str:
    return joined((f"«{name}»" for name in names), conjunction)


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
