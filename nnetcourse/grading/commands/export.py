"""``nnetcourse export``: an assignment's grades and feedback for Moodle, or the course's spreadsheet."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import folders
from nnetcourse.grading.intake.identities import same_name
from nnetcourse.grading.moodle.worksheet import Row, Worksheet
from nnetcourse.grading.results.changes import Settled, opened, settle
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


def export(course: Course, assignment: str | None = None, worksheet: Path | None = None) -> Settled[Exported]:
    if worksheet and not assignment:
        raise CourseError("Una hoja de Moodle es de una sola tarea: di cuál, con «nnetcourse export TAREA».")
    with opened(course, "export", *filter(None, [assignment])) as term:
        return settle(
            term, _assignment(term, assignment, worksheet) if assignment else _course(term), decided=False
        )


def _course(term: Term) -> Exported:
    """``grades/notas.xlsx``: every collected assignment, and the weighted grade."""
    from nnetcourse.grading.results.workbook import workbook

    course = term.course
    for name in course.assignments():
        folders.reconcile(term, name)
    content, finals = workbook(term, [name for name in course.assignments() if term.submitters(name)])
    write_atomically(path := output(course, "notas.xlsx"), content)
    waiting = sum(final is None for final in finals)
    warnings = [f"{waiting} aún sin nota final: la columna «Observaciones» dice por qué."] if waiting else []
    return Exported(f"Notas de {counted(len(finals), 'estudiante')}.", {"Hoja del curso": path}, warnings)


def _assignment(term: Term, assignment: str, worksheet: Path | None) -> Exported:
    """Fill in a copy of ``worksheet`` (by default, the one collected with), and zip the feedback pages."""
    course, standings = term.course, Standings(term, assignment)
    if not standings.submitters:
        raise CourseError(
            f"«{assignment}» no tiene entregas. Recógelas con «nnetcourse collect {assignment}»."
        )
    kept = course.worksheet(assignment)
    source = worksheet or (kept if kept.exists() else None)
    sheet = Worksheet.read(source) if source else None
    target = output(course, f"{assignment}_moodle.csv")
    published = publish(term, assignment)
    handed_in = [standing for standing in published.standings if standing.state != "sin_entrega"]
    files, rows = {"Notas": published.grades}, {}
    warnings: list[str] = []
    if sheet:
        rows = _rows(sheet, standings, handed_in)
        grades, warnings = _grades(sheet, rows, standings, handed_in)
        write_atomically(target, sheet.filled(grades))
        files["Hoja para Moodle"] = target
        summary = f"La hoja lleva {counted(sum(grade is not None for grade in grades.values()), 'nota')}."
    else:
        summary = (
            "Para subir las notas a Moodle, repite la orden con --worksheet y su hoja de calificaciones."
        )
    files["Comentarios"] = output(course, f"{assignment}_comentarios.zip")
    draft = files["Comentarios"].with_suffix(".tmp")
    _zip_feedback(draft, standings, handed_in, rows)
    draft.replace(files["Comentarios"])
    return Exported(summary, files, warnings)


def _rows(sheet: Worksheet, standings: Standings, handed_in: list[Standing]) -> dict[str, Row]:
    """Each student's row: by address or, failing that, by the number and name on their folder."""
    by_email = {row.email: row for row in sheet.rows if row.email}
    by_number = {row.participant: row for row in sheet.rows}
    rows, agreements = {}, []
    for standing in handed_in:
        student, origin = standing.student, standings.hand_in(standing.student.id)
        row = by_email.get(student.person)
        if origin.number is not None and not origin.team:
            numbered = by_number.get(origin.number)
            anonymous = numbered and not (numbered.email and student.email)
            if (
                not row
                and numbered
                and anonymous
                and (not numbered.name or same_name(numbered.name, origin.label))
            ):
                row = numbered
            agreements.append(row is not None and row is numbered)
        if row:
            rows[student.id] = row
    if agreements and not any(agreements):
        raise CourseError(
            f"«{sheet.path}» no es la hoja de «{standings.assignment}»: sus números de participante no son "
            "los de las entregas. Descarga la de esa misma tarea."
        )
    return rows


def _grades(
    sheet: Worksheet, rows: dict[str, Row], standings: Standings, handed_in: list[Standing]
) -> tuple[dict[int, float | None], list[str]]:
    times = sheet.times(standings.policy.zone)
    grades: dict[int, float | None] = {}
    left = defaultdict(list)
    for standing in handed_in:
        row = rows.get(standing.student.id)
        if row is None:
            left[
                "No están en la hoja (si es por su correo, añádelo en Formgrader, «Manage Students»)"
            ].append(str(standing.student))
            continue
        origin = standings.hand_in(standing.student.id)
        obstacle = _obstacle(
            standings, standing, row, times.get(row.participant) if origin.number is not None else None
        )
        if row.participant in grades:
            obstacle = "Sin nota, porque tienen más de una entrega"
        grades[row.participant] = None if obstacle else standing.grade
        if obstacle:
            left[obstacle].append(str(standing.student))
    for row in sheet.rows:
        if row.submitted and row.participant not in grades:
            left["Sin nota, porque entregaron en Moodle y falta recogerlo"].append(row.name or row.get("id"))
    return grades, [f"{reason}: {listed(names)}." for reason, names in left.items()]


def _obstacle(standings: Standings, standing: Standing, row: Row, changed: datetime | None) -> str:
    """Why the row gets no grade, if it gets none."""
    if standing.grade is None:
        return "Sin nota, " + (
            "a falta de puntuar a mano" if standing.state == "pendiente" else "hasta revisarlas"
        )
    if row.locked:
        return "Sin nota, porque Moodle la tiene bloqueada"
    if changed is None or standing.override is not None:
        return ""
    last = standings.submitters[standing.student.id].last or standing.submitted
    if standing.submitted and last and changed - last >= timedelta(minutes=1):
        return "Sin nota, porque Moodle tiene una entrega más reciente que la recogida"
    late = standings.policy.late
    if not standing.submitted and standing.due and late.share(late.days(changed, standing.due)):
        return "Sin nota, porque entregaron tarde y falta descontarlo (repite «collect» con --worksheet)"
    return ""


def _zip_feedback(path: Path, standings: Standings, handed_in: list[Standing], rows: dict[str, Row]) -> None:
    """Moodle finds the owner of a file by the number after the first underscore of its name."""
    names = set()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for standing in (one for one in handed_in if one.has_page):
            student, origin = standing.student, standings.hand_in(standing.student.id)
            row = None if origin.team else rows.get(student.id)
            number, file = row.participant if row else origin.number, f"comentarios-{standings.assignment}"
            if origin.team:
                file += f"-{slug(student.name)}"
            label = student.name if origin.number is None else origin.label
            name = f"{slug(label)}_{number}_assignsubmission_file_{file}.html"
            if number is None or name in names:
                name = f"{student.id}.html".replace("_", "-") if rows else f"{student.id}.html"
            names.add(name)
            archive.write(standings.course.feedback(student.id, standings.assignment), name)
