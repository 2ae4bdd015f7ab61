"""The course's spreadsheet: one row per person, with every assignment and the weighted grade."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results.standings import Standing, Standings
from nnetcourse.spanish import rounded

_HEADING = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="17415F")
_CENTRE = Alignment(horizontal="center")
#: Columns narrower than this hold figures or single words, and are centred.
_WIDE = 30


def workbook(term: Term, assignments: list[str]) -> tuple[bytes, list[float | None]]:
    """The .xlsx file, and the final grades in it."""
    people: dict[str, dict[str, Standing]] = defaultdict(dict)
    weights, dues = {}, {}
    for name in assignments:
        standings = Standings(term, name)
        weights[name], dues[name] = term.policy.weight(name), standings.deadline
        for standing in standings:
            people[standing.student.person][name] = replace(standing, items=())
    if not weights:
        raise CourseError("El curso aún no tiene entregas. Recógelas con «nnetcourse collect TAREA».")
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1)

    ordered = sorted(people.values(), key=lambda standings: _fullest(standings).order)
    summary, details, finals = [], [], []
    for own in ordered:
        student = _fullest(own)
        final, remark = _final(own, weights)
        grades = [_shown(own.get(name)) for name in weights]
        summary.append([student.name, student.email or student.id, *grades, final, remark])
        finals.append(final)
        for name, standing in own.items():
            numbers = [standing.points, standing.maximum, standing.grade, standing.days_late]
            details.append(
                [student.name, student.email or student.id, name, *numbers, standing.state, standing.motive]
            )

    book = Workbook(write_only=True)
    person = {"Nombre": 32, "Estudiante": 34}
    columns = {name: max(13, len(name) + 4) for name in weights}
    _sheet(book, "Notas", person | columns | {"Nota final": 13, "Observaciones": 70}, summary)
    columns = {"Tarea": 22, "Puntos": 10, "Máximo": 11, "Nota": 9, "Días de retraso": 18, "Estado": 13}
    _sheet(book, "Detalle", person | columns | {"Motivo": 80}, details)
    total = sum(weights.values())
    tasks = [
        [
            name,
            float(weight),
            100 * weight / total,
            dates.spoken(due, term.policy.zone) if (due := dues[name]) else "",
        ]
        for name, weight in weights.items()
    ]
    _sheet(book, "Pesos", {"Tarea": 24, "Peso": 9, "% de la nota final": 21, "Plazo": 44}, tasks)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue(), finals


def _fullest(own: dict[str, Standing]) -> Student:
    """Of one person's entries in the gradebook, the one that says most."""
    return min(
        (standing.student for standing in own.values()), key=lambda one: (not one.name, one.provisional)
    )


def _shown(standing: Standing | None) -> float | str | None:
    if standing is None:
        return None
    return standing.state.replace("_", " ") if standing.grade is None else standing.grade


def _final(own: dict[str, Standing], weights: dict[str, float]) -> tuple[float | None, str]:
    """What was not handed in counts as 0. There is no grade while any that counts may still change."""
    if not _fullest(own).identified:
        return None, "No se sabe de quién es: recoge la tarea de nuevo, con --worksheet."
    obstacles, missing, total = [], [], 0.0
    for name, weight in weights.items():
        standing = own[name]
        if not weight or standing.grade is not None:
            total += weight * (standing.grade or 0)
        elif standing.reasons:
            obstacles.append(f"{name}: {standing.motive}")
        elif standing.due and standing.due > datetime.now(UTC):
            obstacles.append(f"{name}: Su plazo sigue abierto.")
        else:
            missing.append(name)
    if obstacles:
        return None, " ".join(obstacles)
    remark = f"Cuenta como 0, sin entrega: {', '.join(missing)}." if missing else ""
    return rounded(total / sum(weights.values())), remark


def _sheet(book: Workbook, title: str, widths: dict[str, int], rows: Sequence[Iterable[object]]) -> None:
    sheet = book.create_sheet(title)
    for position, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(position)].width = width
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{len(rows) + 1}"
    centred = [width < _WIDE for width in widths.values()]
    heading = list(map(partial(_cell, sheet), widths, centred))
    for cell in heading:
        cell.font, cell.fill = _HEADING
    sheet.append(heading)
    for row in rows:
        sheet.append(list(map(partial(_cell, sheet), row, centred)))


def _cell(sheet: Any, value: object, centred: bool) -> Any:
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value.encode(errors="replace").decode()))
        cell.data_type = "s"  # never a formula
    elif isinstance(value, float):
        cell = WriteOnlyCell(sheet, rounded(value))
        cell.number_format = "0.00"
    else:
        cell = WriteOnlyCell(sheet, value)
    if centred:
        cell.alignment = _CENTRE
    return cell
