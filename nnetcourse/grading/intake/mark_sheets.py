"""A table of marks given elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.intake import people
from nnetcourse.spanish import NotANumber, counted, folded, listed, number, parse_number

_TITLES = people.TITLES | {
    "grade": ("nota", "calificacion", "grade"),
    "points": ("puntos", "puntuacion", "points"),
    "maximum": ("maximo", "calificacion maxima", "maximum grade"),
    "comment": ("comentario", "comentarios"),
    "part": ("ejercicio", "pregunta"),
    "name": ("nombre", "apellidos", "nombre completo", "apellidos nombre", "apellidos y nombre", "alumno"),
}
_ABSENT = re.compile(r"n ?p|no presentad(o|a|oa)|no se presenta|ausente")
_LARGEST = 1e6


@dataclass
class MarkSheet:
    #: By each person's first id: from 0 to 10, or None if they were absent; and any comment.
    marks: dict[str, tuple[float | None, str | None]] = field(default_factory=dict)
    scales: set[float] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        absent = sum(grade is None for grade, _ in self.marks.values())
        scale = f", sobre {' o '.join(map(number, sorted(self.scales)))}" * bool(self.scales)
        summary = f"{counted(len(self.marks) - absent, 'nota')}{scale}, y {counted(absent, 'no presentado')}."
        return "\n".join([summary, *(f"Aviso: {warning}" for warning in self.warnings)])


def read(path: Path, roster: Roster, out_of: float | None, columns: Sequence[str] = ()) -> MarkSheet:
    """``nota`` is out of 10, and ``puntos`` of ``out_of``. An empty cell says nothing."""
    rows = tables.records(path, _TITLES, {"email", "login", "dni", "document"}, {"grade", "points"})
    if not rows:
        raise CourseError(
            f"«{path}» no tiene notas: hace falta una cabecera con «correo» o «usuario», y «nota» o «puntos»."
        )
    if not roster.students:
        raise CourseError("El curso aún no conoce a nadie: importa antes la lista, con «nnetcourse roster».")
    if any(row.get("part") for row in rows.values()):
        raise CourseError(f"«{path}» tiene una fila por ejercicio, y hace falta una nota por persona.")
    sheet, directory, problems, skipped = MarkSheet(), people.Directory(roster), {}, []
    for line, row in rows.items():
        try:
            who = people.address(row) or people.login(row) or people.document(row)
            text, found = row.get("grade", row.get("points", "")), directory.people(row)
            if not found and (people.is_summary(row, who) or not (who or text)):
                skipped.append(str(line))
                continue
            if not found:
                raise ValueError(f"«{who}» no está en la clase" if who else "no dice de quién es la nota")
            if found[1:]:
                raise directory.mixed(found)
            if text in ("", "-"):
                continue
            stated = _maximum(row["maximum"]) if row.get("maximum") else None
            own = "grade" not in row or (stated and "points" not in row)
            scale = (stated or out_of or 10) if own else 10
            mark = _grade(text, scale), row.get("comment") or None
            if sheet.marks.setdefault(roster.people[found[0]][0], mark) != mark:
                raise ValueError(f"«{who}» ya está más arriba, con otra nota")
            sheet.scales.add(scale)
        except ValueError as problem:
            problems[line] = problem
    people.refuse(path, problems)
    if not sheet.marks:
        raise CourseError(f"La columna de las notas de «{path}» está vacía.")
    if skipped:
        sheet.warnings.append(f"Líneas que no son de nadie, y no se leen: {listed(skipped)}.")
    if outsiders := [str(roster[id]) for id in sheet.marks if not roster.in_class(id)]:
        sheet.warnings.append(f"Son baja o no están en la lista, y no irán al acta: {listed(outsiders)}.")
    return sheet


def _number(text: str) -> float:
    """A cell's number. A spreadsheet may put an apostrophe before it, to keep it as text."""
    text = text.lstrip("'")
    try:
        return parse_number(text)
    except NotANumber as cause:
        raise ValueError(f"«{text}» no es una nota ({cause}): escribe un número como 7,5, o NP") from None


def _maximum(text: str) -> float:
    value = _number(text)
    if not 0 <= value < _LARGEST:
        raise ValueError(f"«{text}» no puede ser la nota máxima")
    return value


def _grade(text: str, scale: float) -> float | None:
    """From 0 to 10, for a cell that is out of ``scale``; None if it says that the person was absent."""
    if _ABSENT.fullmatch(folded(text)):
        return None
    value = _number(text)
    if value < 0 or round(value, 9) > scale:
        raise ValueError(f"«{text}» no está entre 0 y {number(scale)}")
    return min(10, value if scale == 10 else 10 * value / scale)
