"""Moodle's offline grading worksheet: who is who, when each handed in, and where the grades go."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Self

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates
from nnetcourse.spanish import folded, rounded

#: Moodle's headers. Its importer wants them back letter for letter.
_HEADERS = {
    "id": ("Identificador", "Identifier"),
    "name": ("Nombre completo", "Full name"),
    "email": ("Dirección de correo", "Dirección Email", "Correo electrónico", "Email address"),
    "status": ("Estado", "Estatus", "Status"),
    "group": ("Grupo", "Group"),
    "grade": ("Calificación", "Grade"),
    "maximum": ("Calificación máxima", "Maximum grade"),
    "editable": ("La calificación puede ser cambiada", "Grade can be changed"),
    "submitted": (
        "Última modificación (entrega)",
        "Última modificación (envío)",
        "Last modified (submission)",
    ),
    "graded": ("Última modificación (calificación)", "Last modified (grade)"),
    "comments": ("Comentarios de retroalimentación", "Feedback comments"),
}
_KNOWN = {folded(header): (key, header) for key, headers in _HEADERS.items() for header in headers}
_PARTICIPANT = re.compile(r"[^\W\d_]*[\s_]*(\d{1,18})")
_NOTHING = {"", "na", "null", "none", "nan", "nd"}


@dataclass(frozen=True)
class Row:
    """One participant. ``participant`` is Moodle's number for them, in this assignment only."""

    line: int
    participant: int
    cells: dict[str, str]

    def get(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def name(self) -> str:
        # Undoes the apostrophe that protects a formula.
        return " ".join(re.sub(r"^'(?=[=+@-])", "", self.get("name")).split())

    @property
    def email(self) -> str:
        return self.get("email").lower() if "@" in self.get("email") else ""

    @property
    def locked(self) -> bool:
        return folded(self.get("editable")) in ("no", "n", "false", "falso", "0")

    @property
    def draft(self) -> bool:
        return folded(self.get("status")).startswith(("borrador", "draft"))

    @property
    def extended(self) -> bool:
        return bool(re.search("prorroga|extension|ampliacion", folded(self.get("status"))))

    @property
    def submitted(self) -> bool:
        return folded(self.get("status")).startswith(("enviado", "submitted"))


@dataclass(frozen=True)
class Worksheet:
    path: Path
    table: tables.Table
    rows: list[Row]

    @classmethod
    def read(cls, path: Path) -> Self:
        table = tables.read(path, lambda cells: {"id", "grade"} <= set(map(_column, cells)))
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

    def times(self, zone: tzinfo) -> dict[int, datetime]:
        """When each participant last changed their submission."""
        rows = [row for row in self.rows if folded(row.get("submitted")) not in _NOTHING]
        day_first, times = self._day_first(rows), {}
        for row in rows:
            try:
                times[row.participant] = dates.parse(row.get("submitted"), zone, day_first=day_first)
            except ValueError as error:
                raise self._bad_date(row, "no se entiende como fecha") from error
        return times

    def _day_first(self, rows: list[Row]) -> bool:
        """Only a day above 12 says which number is the month."""
        found = [(row, dates.NUMERIC.search(row.get("submitted"))) for row in rows]
        pairs = [(row, int(match[1]), int(match[2])) for row, match in found if match]
        orders = {first > 12 for _, first, second in pairs if max(first, second) > 12}
        doubtful = [row for row, first, second in pairs if first != second and max(first, second) <= 12]
        if doubtful and len(orders) != 1:
            raise self._bad_date(doubtful[0], "no deja claro cuál es el día y cuál el mes")
        return orders != {False}

    def _bad_date(self, row: Row, cause: str) -> CourseError:
        return CourseError(
            f"En la línea {row.line} de «{self.path}», «{row.get('submitted')}» {cause}. "
            "Usa la hoja tal como la da Moodle, o escribe las fechas como 2026-10-05 10:00."
        )

    def filled(self, grades: Mapping[int, float | None]) -> str:
        """The sheet as Moodle's importer expects it, with each participant's 0-10 grade on its own scale.

        None empties the cell, which Moodle skips. Rows that ``grades`` lacks stay as they are.
        """
        columns = [_column(name) for name in self.table.header]
        lines = [[_KNOWN.get(folded(name), ("", name))[1] for name in self.table.header]]
        decimal = self._decimal_sign()
        for row in self.rows:
            cells = list(self.table.rows[row.line])
            # Moodle cuts the number off after its own word for a participant.
            cells[columns.index("id")] = row.get("id").lstrip("'")
            if row.participant in grades:
                grade = grades[row.participant]
                text = "" if grade is None else f"{self._scaled(grade, row):.2f}"
                cells[columns.index("grade")] = text.replace(".", decimal)
            lines.append(cells)
        return "\ufeff" + tables.as_csv(lines)

    def _decimal_sign(self) -> str:
        """The sheet's own. If it shows none, the point, which Moodle accepts in every language."""
        numbers = " ".join(row.get(column) for column in ("maximum", "grade") for row in self.rows)
        found = re.search(r"\d([.,])\d", numbers)
        return found[1] if found else "," if self.table.separator == ";" else "."

    def _scaled(self, grade: float, row: Row) -> float:
        text = row.get("maximum").lstrip("'+")
        # Three decimals could be thousands.
        if not re.fullmatch(r"\d{1,5}([.,](\d{1,2}|\d{4,}))?", text) or not re.search("[1-9]", text):
            raise CourseError(
                f"En la línea {row.line} de «{self.path}», la calificación máxima es «{text}», y debe ser un "
                "número como 10,00. En Moodle, la tarea debe calificarse con puntos, no con una escala."
            )
        maximum = float(text.replace(",", "."))
        return min(rounded(grade * maximum / 10), maximum)


def _column(header: str) -> str:
    return _KNOWN.get(folded(header), ("", ""))[0]
