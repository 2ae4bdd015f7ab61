"""``nnetcourse export``: an assignment's grades and feedback for Moodle, or the course's spreadsheet."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.intake import receipts
from nnetcourse.grading.intake.identities import same_name
from nnetcourse.grading.intake.receipts import Receipt
from nnetcourse.grading.moodle.worksheet import Row, Worksheet
from nnetcourse.grading.results.publish import output, publish
from nnetcourse.grading.results.standings import Standing, Standings
from nnetcourse.spanish import counted, listed, slug


@dataclass(frozen=True)
class Exported:
    summary: str
    #: What each file is for, and where it is.
    described: dict[str, Path]
    warnings: list[str]

    @property
    def files(self) -> list[Path]:
        return list(self.described.values())

    def __str__(self) -> str:
        files = (f"{label}: {path}" for label, path in self.described.items())
        return "\n".join([self.summary, *files, *(f"Aviso: {warning}" for warning in self.warnings)])


def export_course(course: Course) -> Exported:
    """``grades/notas.xlsx``: every collected assignment, and the weighted grade."""
    from nnetcourse.grading.results.workbook import workbook

    content, finals = workbook(course)
    write_atomically(path := output(course, "notas.xlsx"), content)
    waiting = sum(final is None for final in finals)
    warnings = [f"{waiting} aún sin nota final: la columna «Observaciones» dice por qué."] if waiting else []
    return Exported(f"Notas de {counted(len(finals), 'estudiante')}.", {"Hoja del curso": path}, warnings)


def export_assignment(course: Course, assignment: str, worksheet: Path | None = None) -> Exported:
    """Fill in a copy of ``worksheet`` (by default, the one collected with), and zip the feedback pages."""
    marks = Standings(course, assignment)
    if not marks.submitters:
        raise CourseError(
            f"«{assignment}» no tiene entregas. Recógelas con «nnetcourse collect {assignment}»."
        )
    kept = receipts.worksheet_copy(course, assignment)
    source = worksheet or (kept if kept.exists() else None)
    sheet = Worksheet.read(source) if source else None
    target = output(course, f"{assignment}_moodle.csv")
    published = publish(course, assignment)
    handed_in = [mark for mark in published.marks if mark.state != "sin_entrega"]
    files, rows = {"Notas": published.grades}, {}
    warnings: list[str] = []
    if sheet:
        rows = _rows(sheet, marks, handed_in)
        grades, warnings = _grades(sheet, rows, marks, handed_in)
        write_atomically(target, sheet.filled(grades))
        files["Hoja para Moodle"] = target
        summary = f"La hoja lleva {counted(sum(grade is not None for grade in grades.values()), 'nota')}."
    else:
        summary = (
            "Para subir las notas a Moodle, repite la orden con --worksheet y su hoja de calificaciones."
        )
    files["Comentarios"] = output(course, f"{assignment}_comentarios.zip")
    draft = files["Comentarios"].with_suffix(".tmp")
    _zip_feedback(draft, marks, handed_in, rows)
    draft.replace(files["Comentarios"])
    return Exported(summary, files, warnings)


def _rows(sheet: Worksheet, marks: Standings, handed_in: list[Standing]) -> dict[str, Row]:
    """Each student's row: by address or, failing that, by the number and name on their folder."""
    by_email = {row.email: row for row in sheet.rows if row.email}
    by_number = {row.participant: row for row in sheet.rows}
    rows, agreements = {}, []
    for mark in handed_in:
        student, receipt = mark.student, marks.receipts.get(mark.student.id, Receipt())
        row = by_email.get(student.person)
        if receipt.number is not None and not receipt.team:
            numbered = by_number.get(receipt.number)
            anonymous = numbered and not (numbered.email and student.email)
            if (
                not row
                and numbered
                and anonymous
                and (not numbered.name or same_name(numbered.name, receipt.label))
            ):
                row = numbered
            agreements.append(row is not None and row is numbered)
        if row:
            rows[student.id] = row
    if agreements and not any(agreements):
        raise CourseError(
            f"«{sheet.path}» no es la hoja de «{marks.assignment}»: sus números de participante no son los "
            "de las entregas. Descarga la de esa misma tarea."
        )
    return rows


def _grades(
    sheet: Worksheet, rows: dict[str, Row], marks: Standings, handed_in: list[Standing]
) -> tuple[dict[int, float | None], list[str]]:
    times = sheet.times(marks.settings.zone)
    grades: dict[int, float | None] = {}
    left = defaultdict(list)
    for mark in handed_in:
        row = rows.get(mark.student.id)
        if row is None:
            left[
                "No están en la hoja (si es por su correo, añádelo en Formgrader, «Manage Students»)"
            ].append(str(mark.student))
            continue
        receipt = marks.receipts.get(mark.student.id, Receipt())
        obstacle = _obstacle(
            marks, mark, row, times.get(row.participant) if receipt.number is not None else None
        )
        if row.participant in grades:
            obstacle = "Sin nota, porque tienen más de una entrega"
        grades[row.participant] = None if obstacle else mark.grade
        if obstacle:
            left[obstacle].append(str(mark.student))
    for row in sheet.rows:
        if row.submitted and row.participant not in grades:
            left["Sin nota, porque entregaron en Moodle y falta recogerlo"].append(row.name or row.get("id"))
    return grades, [f"{reason}: {listed(names)}." for reason, names in left.items()]


def _obstacle(marks: Standings, mark: Standing, row: Row, changed: datetime | None) -> str:
    """Why the row gets no grade, if it gets none."""
    if mark.grade is None:
        return "Sin nota, " + (
            "a falta de puntuar a mano" if mark.state == "pendiente" else "hasta revisarlas"
        )
    if row.locked:
        return "Sin nota, porque Moodle la tiene bloqueada"
    if changed is None or mark.override is not None:
        return ""
    if mark.submitted and changed - mark.submitted >= timedelta(minutes=1):
        return "Sin nota, porque Moodle tiene una entrega más reciente que la recogida"
    late = marks.settings.late
    if not mark.submitted and mark.due and late.share(late.days(changed, mark.due)):
        return "Sin nota, porque entregaron tarde y falta descontarlo (repite «collect» con --worksheet)"
    return ""


def _zip_feedback(path: Path, marks: Standings, handed_in: list[Standing], rows: dict[str, Row]) -> None:
    """Moodle finds the owner of a file by the number after the first underscore of its name."""
    names = set()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for mark in handed_in:
            student, receipt = mark.student, marks.receipts.get(mark.student.id, Receipt())
            row = None if receipt.team else rows.get(student.id)
            number, file = row.participant if row else receipt.number, f"comentarios-{marks.assignment}"
            if receipt.team:
                file += f"-{slug(student.name)}"
            name = f"{slug(receipt.label or student.name)}_{number}_assignsubmission_file_{file}.html"
            if number is None or name in names:
                name = f"{student.id}.html".replace("_", "-") if rows else f"{student.id}.html"
            names.add(name)
            archive.write(marks.course.feedback(student.id, marks.assignment), name)
