"""The course's two spreadsheets: every assignment's grades, and the official list."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from nnetcourse import tables
from nnetcourse.grading.course import dates
from nnetcourse.grading.course.events import Bonus, HandIn, Mark, WholeGrade
from nnetcourse.grading.results.final_grade import ABSENT
from nnetcourse.grading.results.finals import Finals
from nnetcourse.grading.results.members import Classmate
from nnetcourse.grading.results.standings import Standing
from nnetcourse.spanish import rounded

_HEADING = Font(name="Calibri", size=11, bold=True, color="FFFFFF"), PatternFill("solid", fgColor="17415F")
_CENTRE = Alignment(horizontal="center", vertical="top")
_LEFT = Alignment(vertical="top", wrap_text=True)
#: Columns narrower than this hold figures or single words, and are centred.
_WIDE = 30
_KINDS: dict[type, str] = {HandIn: "entrega", Mark: "puntuación", Bonus: "puntos extra", WholeGrade: "nota"}


def details(finals: Finals) -> bytes:
    """``notas.xlsx``: a row for each person, with every assignment and the weighted grade."""
    term, summary, parts = finals.term, [], []
    for row in sorted(finals.rows, key=lambda row: row.member.student.order):
        student, final = row.member.student, row.final
        who = [student.name, student.email or student.id]
        value = ABSENT if final.absent else final.value
        grades = [_shown(row.standings.get(name)) for name in finals.assignments]
        summary.append([*who, *grades, value, " ".join(final.remarks)])
        for name, one in row.standings.items():
            parts.append(
                [*who, name, one.points, one.maximum, one.grade, one.days_late, one.state, one.motive]
            )

    book = Workbook(write_only=True)
    person = {"Nombre": 32, "Estudiante": 34}
    columns = [(name, max(13, len(name) + 4)) for name in finals.assignments]
    _sheet(book, "Notas", [*person.items(), *columns, ("Nota final", 15), ("Observaciones", 70)], summary)
    widths = {"Tarea": 22, "Puntos": 10, "Máximo": 11, "Nota": 9, "Días de retraso": 18, "Estado": 13}
    _sheet(book, "Detalle", list((person | widths | {"Motivo": 80}).items()), parts)
    tasks = [
        [
            one.name,
            float(one.weight),
            100 * one.weight / finals.scheme.total,
            dates.spoken(due, term.policy.zone) if (due := term.deadline(one.name)) else "",
        ]
        for one in finals.scheme.components
    ]
    _sheet(book, "Pesos", [("Tarea", 24), ("Peso", 9), ("% de la nota final", 21), ("Plazo", 44)], tasks)
    if finals.leftovers:
        columns = [("Tarea", 22), *person.items(), ("Qué", 14), ("Cuántas", 12), ("Por qué no cuenta", 90)]
        _sheet(book, "Sin contar", columns, _leftovers(finals))
    return _saved(book)


def _leftovers(finals: Finals) -> list[list[object]]:
    """A row for all of one kind that a student has in an assignment, the unexplained first."""
    counts: Counter[tuple[str, ...]] = Counter()
    for one in sorted(finals.leftovers, key=lambda one: (not one.is_open, one.assignment, one.student)):
        student, kind = finals.term.roster[one.student], _KINDS.get(type(one.entry), "")
        counts[one.assignment, student.name, student.email or student.id, kind, str(one)] += 1
    return [[*what, count, reason] for (*what, reason), count in counts.items()]


def official(finals: Finals) -> bytes:
    """``acta.xlsx``: the list by group and surname, the rule behind it, and who is left out."""
    book, rows = Workbook(write_only=True), []
    for row in finals.rows:
        final = row.final
        rows.append(
            [*_who(row.member), final.grade, final.label, "" if final.absent else " ".join(final.remarks)]
        )
    group = min(max([10, *(len(row.member.student.group) + 2 for row in finals.rows)]), _WIDE)
    person = [("Grupo", group), ("Apellidos, Nombre", 36), ("DNI", 14), ("Correo", 32)]
    _sheet(
        book, "Acta", [*person, ("Nota", 9), ("Calificación", 16), ("Observaciones", 60)], rows, decimals=1
    )
    rule = [f"Asignatura: {finals.term.policy.subject.name}.", *finals.scheme.rule()]
    if finals.unused:
        rule.append(f"No cuentan, porque no se han recogido: {', '.join(finals.unused)}.")
    _sheet(book, "Norma", [("Cómo se calcula la nota", 120)], [[sentence] for sentence in rule])
    if finals.left_out:
        rows = [[*_who(member), _why_out(finals, member)] for member in finals.left_out]
        _sheet(book, "Fuera del acta", [*person, ("Motivo", 30)], rows)
    return _saved(book)


def _who(member: Classmate) -> list[object]:
    return [member.student.group, member.name, member.document, member.student.email or member.student.id]


def _why_out(finals: Finals, member: Classmate) -> str:
    if finals.term.roster.role(member.student.id) == "staff":
        return "Profesorado"
    if member.student.withdrawn:
        return "Baja"
    return "Puede ser del profesorado" if finals.may_be_staff(member) else "No está en la lista"


def _saved(book: Workbook) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _shown(standing: Standing | None) -> float | str | None:
    if standing is None:
        return None
    return standing.state.replace("_", " ") if standing.grade is None else standing.grade


def _sheet(
    book: Workbook,
    title: str,
    columns: list[tuple[str, int]],
    rows: Sequence[Iterable[object]],
    decimals: int = 2,
) -> None:
    sheet, (titles, widths) = book.create_sheet(title), zip(*columns, strict=True)
    for position, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(position)].width = width
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{len(rows) + 1}"
    sheet.page_setup.orientation, sheet.page_setup.paperSize, sheet.page_setup.fitToHeight = "landscape", 9, 0
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.print_title_rows = True, "1:1"
    centred, make = [width < _WIDE for width in widths], partial(_cell, sheet, decimals)
    heading = list(map(make, titles, centred))
    for cell in heading:
        cell.font, cell.fill = _HEADING
    sheet.append(heading)
    for row in rows:
        sheet.append(list(map(make, row, centred)))


def _cell(sheet: Any, decimals: int, value: object, centred: bool) -> Any:
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, tables.cell_text(value))
        cell.data_type = "s"  # never a formula
    elif isinstance(value, float):
        cell = WriteOnlyCell(sheet, rounded(value, decimals))
        cell.number_format = "0." + "0" * decimals
    else:
        cell = WriteOnlyCell(sheet, value)
    cell.alignment = _CENTRE if centred else _LEFT
    return cell
