"""Moodle's offline grading worksheet: who is who, when each handed in, and where the grades go."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cache, partial
from pathlib import Path
from typing import Self

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates
from nnetcourse.grading.course.dates import NEVER
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.grading.moodle.settings import NO_POINTS
from nnetcourse.spanish import DECIMAL_MARKS, NotANumber, folded, parse_number

#: Moodle's headers, in Spanish, Catalan and English. Its importer wants them back letter for letter.
_HEADERS = {
    "id": ("Identificador", "Identifier"),
    "name": ("Nombre completo", "Nom complet", "Full name"),
    "email": (
        *("Dirección de correo", "Dirección Email", "Correo electrónico"),
        *("Adreça electrònica", "Correu electrònic", "Email address"),
    ),
    "status": ("Estado", "Estatus", "Estat", "Status"),
    "group": ("Grupo", "Grup", "Group"),
    "due": ("Fecha de entrega", "Data de venciment", "Due date"),
    "grade": ("Calificación", "Qualificació", "Grade"),
    "maximum": ("Calificación máxima", "Qualificació màxima", "Maximum grade"),
    "editable": (
        "La calificación puede ser cambiada",
        "La calificación puede cambiarse",
        "Es pot canviar la qualificació",
        "Grade can be changed",
    ),
    "submitted": (
        "Última modificación (entrega)",
        "Última modificación (envío)",
        "Darrera modificació (tramesa)",
        "Last modified (submission)",
    ),
    "graded": (
        "Última modificación (calificación)",
        "Darrera modificació (qualificació)",
        "Last modified (grade)",
    ),
}
_KNOWN = {folded(header): (key, header) for key, headers in _HEADERS.items() for header in headers}
_PARTICIPANT = re.compile(r"[^\W\d_]*[\s_]*(\d{1,18})")
_DECIMALS = re.compile(rf"[{DECIMAL_MARKS}](\d*)")
_LARGEST = 1e5
_NOTHING = {"", "na", "null", "none", "nan", "nd"}
#: How a state begins, once folded.
_SUBMITTED = ("enviado", "sha trames", "submitted")
_REOPENED = ("reabierto", "reobert", "reopened")
_DRAFT = ("borrador", "esborrany", "draft")
_OVERDUE = re.compile("retrasada|overdue|vencut")
_LATE = re.compile(r"\b(despues|tarde?|late)\b")
_WORKFLOW = re.compile("workflow|flujo de trabajo|flux davaluacio")
#: In a state, only an extension has a year.
_EXTENSION = re.compile(r": ([^:]{0,60}\d{4}.*?)(?: - | -$|$)")


@dataclass(frozen=True)
class Row:
    """One participant. ``participant`` is Moodle's number for them, in this assignment only."""

    line: int
    participant: int
    cells: dict[str, str]

    def get(self, column: str) -> str:
        if column == "extension":
            return found[1] if (found := _EXTENSION.search(self.get("status"))) else ""
        return self.cells.get(column, "")

    @property
    def name(self) -> str:
        return _text(self.get("name"))

    @property
    def email(self) -> str:
        return self.get("email").lower() if "@" in self.get("email") else ""

    def __str__(self) -> str:
        return f"{self.name} ({self.email})" if self.name and self.email else self.name or self.email


@dataclass(frozen=True)
class Worksheet:
    path: Path
    table: tables.Table
    rows: list[Row]

    @classmethod
    def read(cls, path: Path) -> Self:
        table = tables.read(path, lambda cells: {"id", "grade"} <= set(map(_column, cells)))
        if table is None and tables.read(
            path, lambda cells: len(cells) > 5 and bool(_PARTICIPANT.fullmatch(cells[0]))
        ):
            raise CourseError(
                f"«{path}» parece la hoja de Moodle, pero en un idioma que nnetcourse no conoce, o sin su "
                "cabecera. Pon tu Moodle en español, catalán o inglés para descargarla y subirla, "
                "o usa --moodle."
            )
        if table is None:
            raise CourseError(
                f"«{path}» no es la hoja de calificaciones de Moodle: le faltan las columnas «Identificador» "
                "y «Calificación». Se descarga en la tarea, con «Descargar la hoja de calificaciones»."
            )
        columns = [_column(name) for name in table.header]
        for column, name in zip(columns, table.header, strict=True):
            if column and columns.count(column) > 1:
                raise CourseError(f"«{path}» tiene dos columnas «{name}». Deja solo una.")
        rows = []
        for line, values in table.rows.items():
            cells = dict(zip(columns, values, strict=True))
            if found := _PARTICIPANT.fullmatch(cells["id"].lstrip("'")):
                rows.append(Row(line, int(found[1]), cells))
            elif "@" in cells.get("email", ""):  # anything else is a total, a note or the header again
                raise CourseError(
                    f"En la línea {line} de «{path}», el identificador «{cells['id']}» "
                    "debería ser como «Participante 101»."
                )
        sheet = cls(path, table, list({tuple(row.cells.items()): row for row in rows}.values()))
        sheet._check()
        return sheet

    def _check(self) -> None:
        if not self.rows:
            raise CourseError(f"«{self.path}» no tiene ningún participante.")
        seen: dict[object, int] = {}
        for row in self.rows:
            for key in filter(None, (f"el participante {row.participant}", row.email)):
                if seen.setdefault(key, row.line) != row.line:
                    raise CourseError(f"En «{self.path}», {key} está en las líneas {seen[key]} y {row.line}.")

    def listing(self, zone: tzinfo, *, grades: bool = False) -> Listing:
        """With ``grades``, also each one's grade and maximum, which collecting does not need."""
        if grades:
            self._require_points()
        times, dues, extensions = (self.times(zone, column) for column in ("submitted", "due", "extension"))
        graded = self.times(zone, "graded") if grades else {}
        # A late hand-in with no date has an override: of another date, or one that takes this one away.
        late = {row.participant for row in self.rows if _LATE.search(folded(row.get("status")))}
        dated, participants = bool(dues) and len(dues.keys() | late) > len(self.rows) / 2, []
        for row in self.rows:
            status, number = folded(row.get("status")), row.participant
            own = extensions.get(number), dues.get(number, NEVER if dated and number not in late else None)
            is_untold = number in late and not any(own) and bool(dues)
            is_extended = bool(re.search("prorroga|extensi|ampliad", status))
            one = Participant(
                number=number,
                name=row.name,
                email=row.email,
                group=_text(row.get("group")),
                submitted=status.startswith(_SUBMITTED + _REOPENED),
                draft=status.startswith(_DRAFT),
                reopened=status.startswith(_REOPENED),
                overdue=bool(_OVERDUE.search(status)),
                # A reopened attempt is dated when the teacher opened it.
                time=None if status.startswith(_REOPENED) else times.get(number),
                due=max(filter(None, own), default=None),
                due_hidden=is_untold or (is_extended and number not in extensions),
                locked=folded(row.get("editable")) in ("no", "n", "false", "falso", "0"),
                modified=int(graded[number].timestamp()) if number in graded else 0,
            )
            participants.append(self._graded(one, row) if grades else one)
        workflow = any(_WORKFLOW.search(folded(name)) for name in self.table.header)
        blind = not any(row.name or row.email for row in self.rows)
        return Listing(str(self.path), participants, dated=dated, workflow=workflow, blind=blind)

    def _require_points(self) -> None:
        """Moodle writes the maximum's column only for an assignment that is graded with points."""
        if any(_column(name) == "maximum" for name in self.table.header):
            return
        if {"escala", "scale"} & set(map(folded, self.table.header)):
            raise CourseError(NO_POINTS.format(kind="Escala"))
        raise CourseError(
            f"A «{self.path}» le falta la columna «Calificación máxima». Si la da así Moodle, el «Tipo» de "
            "calificación de la tarea es «Ninguna», y debe ser «Puntuación»."
        )

    def _graded(self, one: Participant, row: Row) -> Participant:
        """``one`` with the row's maximum and, if it has one, its grade."""
        place = f"En la línea {row.line} de «{self.path}»"
        # A spreadsheet may put an apostrophe before a number, to keep it as text.
        top, given = row.get("maximum").lstrip("'"), row.get("grade").lstrip("'")
        try:
            maximum = _maximum(top)
        except NotANumber as cause:
            raise CourseError(
                f"{place}, la calificación máxima es «{top}», y debe ser un número como 10,00: {cause}."
            ) from None
        if folded(given) in _NOTHING:
            return replace(one, maximum=maximum)
        try:
            grade = _points(given)
        except NotANumber as cause:
            raise CourseError(f"{place}, «{given}» no es una calificación: {cause}.") from None
        decimals = max(_decimals(top), _decimals(given)) or 2
        return replace(one, maximum=maximum, grade=grade, precision=0.501 * 10**-decimals)

    def times(self, zone: tzinfo, column: str = "submitted") -> dict[int, datetime]:
        """By participant, the dates in one column."""
        rows = [row for row in self.rows if folded(row.get(column)) not in _NOTHING]
        parse, times = cache(partial(dates.parse, zone=zone, day_first=self._day_first(rows, column))), {}
        for row in rows:
            try:
                times[row.participant] = parse(row.get(column))
            except ValueError as error:
                raise self._bad_date(row, column, "no se entiende como fecha") from error
        return times

    def _day_first(self, rows: list[Row], column: str) -> bool:
        """Only a day above 12, in any of the dates, says which number is the month."""
        found = (
            dates.NUMERIC.search(row.get(name))
            for row in self.rows
            for name in ("submitted", "due", "graded")
        )
        orders = {int(day[1]) > 12 for day in found if day and max(int(day[1]), int(day[2])) > 12}
        for row in rows if len(orders) != 1 else ():
            if (
                (day := dates.NUMERIC.search(row.get(column)))
                and int(day[1]) != int(day[2])
                and max(map(int, day.groups())) <= 12
            ):
                raise self._bad_date(row, column, "no deja claro cuál es el día y cuál el mes")
        return orders != {False}

    def _bad_date(self, row: Row, column: str, cause: str) -> CourseError:
        return CourseError(
            f"En la línea {row.line} de «{self.path}», «{row.get(column)}» {cause}. "
            "Usa la hoja tal como la da Moodle, o escribe las fechas como 2026-10-05 10:00."
        )

    def filled(self, points: Mapping[int | None, float], zone: tzinfo) -> str:
        """The sheet for Moodle's importer, which skips an empty grade and writes back any comment it finds.

        It also skips whoever was graded after the row's date, and can read that date only as ISO. A
        student with no grade yet has one dated as their submission as soon as anyone looks at it.
        """
        columns = {_column(name): _KNOWN[folded(name)][1] for name in self.table.header if _column(name)}
        if "graded" not in columns:
            raise CourseError(f"A «{self.path}» le falta «{_HEADERS['graded'][0]}», que Moodle exige.")
        known = self.times(zone) | self.times(zone, "graded")
        lines, decimal, newest = (
            [list(columns.values())],
            self._decimal_sign(),
            max(known.values(), default=None),
        )
        for row in self.rows:
            time, grade = known.get(row.participant, newest), points.get(row.participant)
            cells = row.cells | {
                "id": row.get("id").lstrip("'"),  # Moodle cuts off its word for a participant
                "grade": "" if grade is None else f"{grade:.2f}".replace(".", decimal),
                "graded": time.astimezone(zone).isoformat() if time else "-",
            }
            lines.append([cells[column] for column in columns])
        return "\ufeff" + tables.as_csv(lines)

    @property
    def rounds_grades(self) -> bool:
        """Whether it shows fewer than two decimals, and so may hide a small change to a grade."""
        return all(_decimals(row.get("maximum").lstrip("'")) < 2 for row in self.rows)

    def _decimal_sign(self) -> str:
        """The sheet's own. If it shows none, the point, which Moodle accepts in every language."""
        numbers = " ".join(row.get(column) for column in ("maximum", "grade") for row in self.rows)
        found = re.search(r"\d([.,])\d", numbers)
        return found[1] if found else "," if self.table.separator == ";" else "."


def _text(cell: str) -> str:
    """Without the apostrophe that protects a formula."""
    return " ".join(re.sub(r"^'(?=[=+@-])", "", cell).split())


def _column(header: str) -> str:
    return _KNOWN.get(folded(header), ("", ""))[0]


def _points(text: str) -> float:
    """A number that Moodle can hold as a grade. Raises `NotANumber`."""
    value = parse_number(text)
    if not 0 <= value < _LARGEST:
        raise NotANumber("se sale de lo que admite Moodle")
    return value


def _maximum(text: str) -> float:
    """A number that Moodle can hold as the highest grade. Raises `NotANumber`."""
    value = _points(text)
    if value == 0:
        raise NotANumber("no puede ser 0")
    # A spreadsheet writes a thousand as Moodle writes one with three decimals.
    if value == 1 and _decimals(text) == 3:
        raise NotANumber("no se sabe si es uno o mil")
    return value


def _decimals(text: str) -> int:
    """How many decimals a number is written with."""
    found = _DECIMALS.search(text)
    return len(found[1]) if found else 0
