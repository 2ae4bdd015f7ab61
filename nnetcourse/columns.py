"""Which column of a table is which: by the titles that we know, or by those that ``--column`` gives."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from nnetcourse import tables
from nnetcourse.spanish import folded, joined, listed
from nnetcourse.tables import Table, TableError

_MOST_COLUMNS = 60


def named_columns(options: Sequence[str], words: Mapping[str, str]) -> dict[str, str]:
    """By key, the titles that ``--column QUÉ=TÍTULO`` gives. ``words`` has the key of each ``QUÉ``."""
    keys = {folded(word): key for word, key in words.items()}
    named: dict[str, str] = {}
    for option in options:
        word, _, title = (part.strip() for part in option.partition("="))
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
    named: Mapping[str, str],
    words: Mapping[str, str],
) -> dict[int, dict[str, str]]:
    """By line, the cells under the known ``titles``, by key. The header has a key of each ``needed`` set.

    Titles are ``folded``, the best first. ``named`` is what `named_columns` made of ``words``.
    If there is no such header, the error lists the file's columns and says how to name them.
    """
    columns = Columns(titles, needed, named, words)
    table = columns.table(path)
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

    def table(self, path: Path) -> Table:
        """The one whose header has all that is needed or named."""
        table = tables.read(path, self._is_header)
        if table is None:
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
        """The first of the top rows with the most named titles, and then titles that have a cell below."""
        best, most = [], (0, -1)
        for rows in tables.tops(path):
            for row, below in zip(rows, [*rows[1:], *rows[-1:]], strict=True):
                titles = sum("@" not in cell and any(map(str.isalpha, cell)) for cell in row)
                found = self.places(row).keys()
                # The columns that the user has named tell which sheet is meant.
                score = len(found & self.named.keys()), min(titles, len(below)) + len(found)
                if score > most:
                    best, most = row, score
        return best


def _titled(header: list[str], title: str) -> list[int]:
    """The positions of ``title``: as it is typed, or failing that without case, accents or punctuation."""
    exact = [place for place, one in enumerate(header) if one.split() == title.split()]
    if exact or not folded(title):
        return exact
    return [place for place, one in enumerate(header) if folded(one) == folded(title)]


def _quoted(names: Iterable[str], conjunction: str) -> str:
    return joined((f"«{name}»" for name in names), conjunction)
