"""A table of marks given elsewhere."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nnetcourse import tables
from nnetcourse.columns import Columns, named_columns
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.intake import people
from nnetcourse.grading.intake.mark_columns import (
    BLANK,
    MARK_TITLES,
    MarkColumn,
    OverTheScale,
    agree,
    has_numbers,
    is_absent,
    is_number,
    is_same_number,
    parse_scale,
    title_scale,
    without_scale,
)
from nnetcourse.spanish import counted, folded, joined, listed, number

_TITLES = (
    people.TITLES
    | MARK_TITLES
    | {
        "maximum": (
            "maximo",
            "calificacion maxima",
            "nota maxima",
            "maxim",
            "qualificacio maxima",
            "maximum grade",
        ),
        "comment": ("comentario", "comentarios", "comentari", "comentaris"),
        "part": ("ejercicio", "pregunta", "exercici"),
    }
)
#: What ``--column`` takes.
_WORDS = {
    **{"correo": "email", "usuario": "login", "dni": "dni", "documento": "document"},
    **{"nota": "grade", "puntos": "points", "máximo": "maximum", "comentario": "comment"},
}
_NEEDED = ({"email", "login", "dni", "document"}, {"grade", "points"})
#: Moodle's gradebook ends each title with how it shows the mark.
_HINTS = {"grade": ("real", "porcentaje", "percentatge", "percentage")}
#: The closing rows of Moodle's quiz report, where it is not in Spanish.
_AVERAGE = re.compile(r"mitjana( total| general| global| del grup)?|(overall|group) average")
#: A word that makes a title sound like a mark's, whatever else it says.
_MARK_WORD = re.compile(
    r"\b(nota|calif\w*|qualif\w*|grade|mark|final|definiti\w+|revis\w+|recl\w+|correg\w+)\b"
)
_REMARKS = re.compile("comm?ent|observ")
_SAY_THE_SCALE = "Si las notas van sobre otro número, repite la orden con él, como en --column máximo=20."


@dataclass
class MarkSheet:
    #: By each person's first id: from 0 to 10, or None if they were absent; and any comment.
    marks: dict[str, tuple[float | None, str | None]] = field(default_factory=dict)
    scales: set[float] = field(default_factory=set)
    #: The title of the column that was read.
    column: str = ""
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        absent = sum(grade is None for grade, _ in self.marks.values())
        scale = f", sobre {' o '.join(map(number, sorted(self.scales)))}" if self.scales else ""
        summary = f"{counted(len(self.marks) - absent, 'nota')}{scale}, y {counted(absent, 'no presentado')}."
        source = f"Columna leída: «{self.column}»."
        return "\n".join([summary, source, *(f"Aviso: {warning}" for warning in self.warnings)])


class _Marks:
    """A file's table: whom each row is about, and the mark that it gives."""

    def __init__(self, path: Path, out_of: float | None, options: Sequence[str]) -> None:
        named = named_columns(options, _WORDS)
        if {"grade", "points"} <= named.keys():
            raise CourseError("Usa --column para «nota» o para «puntos», pero no para los dos.")
        given = None
        if is_number(named.get("maximum", "")):
            given = parse_scale(named.pop("maximum"), "--column máximo")
        self._path = path
        #: Whether the user has said which column has the marks.
        self.is_named = not named.keys().isdisjoint(("grade", "points"))
        self._wanted = Columns(_TITLES, _NEEDED, named, _WORDS, without_scale, _HINTS)
        table = self._wanted.table(path)
        if not table.rows:
            raise CourseError(f"«{path}» no tiene notas: solo tiene la cabecera.")
        self._table = table
        places = self._wanted.places(table.header)
        taken = {place for found in places.values() for place in found}
        free = [place for place in range(len(table.header)) if place not in taken]
        candidates = {key: places.pop(key) for key in ("grade", "points") if key in places}
        self._key = "points" if "points" in named else next(iter(candidates))
        maximum_is_of_points = self._key == "grade" and "points" in candidates and "maximum" not in named
        if given or maximum_is_of_points:
            places.pop("maximum", None)
        #: By line, all but the marks.
        self.rows = self._wanted.records(path, table, places)
        usual = out_of if self._key == "points" and out_of else 10
        columns = [self._column(place, given, usual) for place in candidates[self._key]]
        self._columns = [column for column in columns if column.has_numbers] or columns[:1]
        self._verdicts = [column for column in columns if column not in self._columns]
        first = self._columns[0]
        self.title = first.title
        #: Those with an unknown title that may be the mark instead, unless the user has said which is.
        self._rivals = [] if self._key in named else self._rivals_among(free, given, first)
        #: By line, the cell that the mark's decimals would have fallen in, if it is one for words.
        self._beside = self._words_after(candidates[self._key][columns.index(first)], taken)
        in_doubt = first.title.lower().endswith("(real)") or (self._key == "points" and not out_of)
        #: The column whose scale nothing settles, if there is one.
        self.assumed = first if in_doubt and not first.stated and "maximum" not in places else None

    def _column(self, place: int, given: float | None, usual: float) -> MarkColumn:
        title, cells = self._title(place), self._cells(place)
        return MarkColumn(title, cells, given or title_scale(title), usual, has_numbers(cells))

    def _title(self, place: int) -> str:
        return " ".join(self._table.header[place].split())

    def _cells(self, place: int) -> dict[int, str]:
        return {line: " ".join(row[place].split()) for line, row in self._table.rows.items()}

    def _rivals_among(self, places: list[int], given: float | None, read: MarkColumn) -> list[MarkColumn]:
        """The columns of numbers that are titled like a mark, or repeat most of those in ``read``."""
        rivals = []
        for place in places:
            title, cells = self._title(place), self._cells(place)
            repeats = sum(is_same_number(cells[line], read.cells[line]) for line in cells)
            is_copy = repeats > 1 and 2 * repeats > len(cells)
            if has_numbers(cells) and (is_copy or _MARK_WORD.search(folded(title))):
                stated = given or read.stated
                with suppress(CourseError):  # a scale in doubt matters only if the column is chosen
                    stated = given or title_scale(title) or stated
                rivals.append(MarkColumn(title, cells, stated, read.usual, has_numbers=True))
        return rivals

    def _words_after(self, place: int, taken: set[int]) -> dict[int, str]:
        """In a file that commas separate, the cells of the next column, if it is one of free text."""
        if self._table.separator != "," or place + 1 == len(self._table.header):
            return {}
        cells = self._cells(place + 1)
        has_prose = place + 1 not in taken and any(re.search(r"[^\W\d]{3}", cell) for cell in cells.values())
        return cells if has_prose or _REMARKS.match(folded(self._title(place + 1))) else {}

    def is_nobody(self, line: int, who: str) -> bool:
        """Whether a row that names nobody in the class is a total or a note, and so no mistake."""
        if who:
            return people.is_summary(self.rows[line], who) or bool(_AVERAGE.fullmatch(folded(who)))
        if not any(column.cells[line] for column in self._columns):
            return True
        cells = self._table.rows[line]
        return any(people.is_summary({}, cell) or _AVERAGE.fullmatch(folded(cell)) for cell in cells)

    def mark(self, line: int) -> tuple[float | None, float] | None:
        """What `MarkColumn.mark` gives, if the line's columns agree; None if they are all blank."""
        maximum = self.rows[line].get("maximum", "")
        self._require_one_reading(line, maximum)
        is_blank = all(column.cells[line] in BLANK for column in self._columns)
        # Words stand beside a number, which they cannot contradict unless they say «No presentado».
        verdicts = [
            column
            for column in self._verdicts
            if is_absent(column.cells[line]) or (is_blank and column.cells[line] not in BLANK)
        ]
        speaking = verdicts if is_blank else [*self._columns, *verdicts]
        if not speaking:
            return None
        first, *others = speaking
        for other in others:
            if not agree(first, other, line, maximum):
                why = self._wanted.two_columns(self._path, self._key, first.title, other.title)
                raise CourseError(f"{why} Difieren en la línea {line}.")
        return first.mark(line, maximum)

    def _require_one_reading(self, line: int, maximum: str) -> None:
        """Raises if the line's mark may have been cut at its comma, or may be that of another column."""
        read = self._columns[0]
        whole, decimals = read.cells[line], self._beside.get(line, "")
        if whole.isdigit() and decimals.isdigit():
            raise ValueError(
                f"«{whole},{decimals}» puede ser una nota, o un {whole} y otra celda. Escribe "
                f"{whole}.{decimals} o {whole}.0, o guarda el archivo con «;» entre las columnas"
            )
        for rival in self._rivals:
            cell = rival.cells[line]
            is_mark = is_number(cell.removesuffix("%")) or is_absent(cell)
            if is_mark and not agree(read, rival, line, maximum):
                options = (self._wanted.option(self._key, one.title) for one in (read, *self._rivals))
                raise CourseError(
                    f"«{self._path}» tiene varias columnas que pueden ser la nota, y en la línea {line} no "
                    f"coinciden «{read.title}» y «{rival.title}». Di cuál vale: {joined(options, 'o')}."
                )


def read(path: Path, roster: Roster, out_of: float | None, columns: Sequence[str] = ()) -> MarkSheet:
    """The marks in ``path``, all or none. ``columns`` are the ``--column`` options.

    Unless an option, the title or a column gives the scale, ``nota`` is out of 10 and ``puntos`` of
    ``out_of``. An empty cell says nothing.
    """
    table = _Marks(path, out_of, columns)
    if not roster.students:
        raise CourseError("El curso aún no conoce a nadie: importa antes la lista, con «nnetcourse roster».")
    if any(row.get("part") for row in table.rows.values()):
        raise CourseError(f"«{path}» tiene una fila por ejercicio, y hace falta una nota por persona.")
    marked = _marked_sheets(path, roster)
    if len(marked) > 1 and not table.is_named:
        raise CourseError(
            f"«{path}» tiene varias hojas que pueden llevar notas ({', '.join(marked)}). Deja solo una, o "
            'di qué columna se lee, con --column nota="TÍTULO".'
        )
    sheet, directory = MarkSheet(column=table.title), people.Directory(roster)
    problems: dict[int, ValueError] = {}
    first_lines: dict[str, int] = {}
    skipped = []
    for line, row in table.rows.items():
        try:
            who = people.address(row) or people.login(row) or people.document(row)
            found = directory.people(row)
            if not found and table.is_nobody(line, who):
                skipped.append(str(line))
                continue
            if not found:
                raise ValueError(f"«{who}» no está en la clase" if who else "no dice de quién es la nota")
            if found[1:]:
                raise directory.mixed(found)
            if not (given := table.mark(line)):
                continue
            grade, scale = given
            id, mark = roster.people[found[0]][0], (grade, row.get("comment") or None)
            first_lines.setdefault(id, line)
            if sheet.marks.setdefault(id, mark) != mark:
                raise ValueError(
                    f"«{who}» ya está en la línea {first_lines[id]}, con otra nota o comentario; "
                    "si son varios intentos, deja solo el que cuenta"
                )
            sheet.scales.add(scale)
        except ValueError as problem:
            problems[line] = problem
    _refuse(path, problems)
    if not sheet.marks:
        raise CourseError(f"La columna de las notas de «{path}» está vacía.")
    if column := table.assumed:
        sheet.warnings.append(
            f"«{column.title}» no dice sobre cuánto va, y se ha leído sobre {number(column.usual)}. "
            f"{_SAY_THE_SCALE}"
        )
    if len(marked) > 1:
        sheet.warnings.append(f"Solo se ha leído la hoja con «{table.title}», de estas: {', '.join(marked)}.")
    if skipped:
        sheet.warnings.append(f"Líneas que no son de nadie, y no se leen: {listed(skipped)}.")
    if outsiders := [str(roster[id]) for id in sheet.marks if not roster.in_class(id)]:
        sheet.warnings.append(f"Son baja o no están en la lista, y no irán al acta: {listed(outsiders)}.")
    return sheet


def _marked_sheets(path: Path, roster: Roster) -> list[str]:
    """A workbook's sheets that have someone beside a number, under any titles or none."""
    if not tables.is_workbook(content := path.read_bytes()):
        return []
    directory = people.Directory(roster)
    return [
        title
        for title, rows in tables.sheets(content, str(path)).items()
        if any(_has_mark(row) and directory.may_be_named_in(row) for row in rows.values())
    ]


def _has_mark(row: list[str]) -> bool:
    return any(is_number(cell) and len(cell) < 7 for cell in row)


def _refuse(path: Path, problems: dict[int, ValueError]) -> None:
    """As `people.refuse`, with how to give the scale if that may be the cause."""
    try:
        people.refuse(path, problems)
    except CourseError as error:
        if any(isinstance(problem, OverTheScale) for problem in problems.values()):
            raise CourseError(f"{error}\n{_SAY_THE_SCALE}") from None
        raise
