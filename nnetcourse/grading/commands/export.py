"""``nnetcourse export``: an assignment's grades and feedback for Moodle, or the course's spreadsheet."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.handout import edits
from nnetcourse.grading.intake import folders
from nnetcourse.grading.moodle import settings
from nnetcourse.grading.moodle.worksheet import Worksheet
from nnetcourse.grading.results import by_file, last_finals
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.consent import note_returned
from nnetcourse.grading.results.finals import Finals
from nnetcourse.grading.results.publish import output
from nnetcourse.grading.results.returns import plan
from nnetcourse.spanish import counted, listed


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


def export(
    course: Course,
    assignment: str | None = None,
    worksheet: Path | None = None,
    *,
    moodle: bool = False,
    overwrite: bool = False,
) -> Settled[Exported]:
    if (worksheet or moodle) and not assignment:
        raise CourseError("A Moodle va una sola tarea cada vez: di cuál, con «nnetcourse export TAREA».")
    if moodle and assignment:
        if worksheet:
            raise CourseError("Con --moodle no hace falta la hoja: quita --worksheet.")
        return _online(course, assignment, overwrite)
    with opened(course, "export", *filter(None, [assignment])) as term:
        _warn_of_edits(term, [assignment] if assignment else course.assignments())
        if assignment:
            return settle(term, _files(term, assignment, worksheet, overwrite), decided=False)
        return _course(term)


def _warn_of_edits(term: Term, assignments: list[str]) -> None:
    for name in filter(term.journal.students, assignments):
        if warning := edits.unbuilt(term.course, term.released(name)):
            console.say(f"Aviso: {warning}")


def _course(term: Term) -> Settled[Exported]:
    """``grades/notas.xlsx``, with every assignment and the weighted grade; and ``grades/acta.xlsx``."""
    from nnetcourse.grading.results import workbook

    for name in term.course.assignments():
        folders.reconcile(term, name)
    finals = Finals(term)
    files = {"Hoja del curso": output(term.course, "notas.xlsx"), "Acta": output(term.course, "acta.xlsx")}
    for path, content in zip(
        files.values(), (workbook.details(finals), workbook.official(finals)), strict=True
    ):
        write_atomically(path, content)
    done = Exported(f"Notas de {counted(len(finals.rows), 'estudiante')}.", files, list(finals.warnings()))
    return Settled(done, settle(term, "").changes + last_finals.changes(finals), decided=False)


def _files(term: Term, assignment: str, worksheet: Path | None, overwrite: bool) -> Exported:
    """Fill in a copy of ``worksheet`` (by default, the last one used), and zip the feedback pages."""
    course, kept = term.course, term.course.worksheet(assignment)
    source = worksheet or (kept if kept.exists() else None)
    sheet = Worksheet.read(source) if source else None
    listing = sheet.listing(term.policy.zone, grades=True) if sheet else None
    returns = plan(term, assignment, listing, overwrite, is_kept=not worksheet)
    files = {"Notas": returns.published.grades}
    summary = "Para subir las notas a Moodle, repite la orden con --moodle, o con --worksheet y su hoja."
    if sheet:
        files["Hoja para Moodle"] = output(course, f"{assignment}_moodle.csv")
        by_file.write_worksheet(files["Hoja para Moodle"], sheet, returns)
        write_atomically(kept, sheet.path.read_bytes())
        replaced = (
            f"\n  {one}"
            for one in returns.going
            if one.participant.grade is not None and not one.participant.has(one.points)
        )
        summary = (
            f"La hoja lleva {counted(len(returns.going), 'nota')}. Al subirla, no marques la casilla que "
            "permite actualizar los registros más recientes: desharía lo cambiado en Moodle desde que la "
            f"descargaste.{''.join(replaced)}"
        )
    files["Comentarios"] = output(course, f"{assignment}_comentarios.zip")
    gone = [one.standing for one in returns.going] if sheet else returns.published.standings
    by_file.write_pages(files["Comentarios"], returns, gone)
    note_returned(term, assignment, gone)
    return Exported(summary, files, returns.warnings)


def _online(course: Course, assignment: str, overwrite: bool) -> Settled[Exported]:
    from nnetcourse.grading.intake.online import linked
    from nnetcourse.grading.results.by_service import Shipment

    with opened(course, "export", assignment) as term:
        _warn_of_edits(term, [assignment])
    activity = linked(term, assignment)
    settings.require_plain_grades(activity.settings, activity.module)
    listing = activity.with_gradebook(activity.read()[0])
    with term.locked():
        settled = settle(term, plan(term, assignment, listing, overwrite), decided=False)
    shipment = Shipment(activity, settled.result, overwrite)
    heading = f"«{listing.source}»: {len(shipment.changes)} por enviar, {shipment.unchanged} sin cambios."
    preview = Exported(
        "\n  ".join([heading, *(str(one) for one, _ in shipment.changes)]), {}, settled.result.warnings
    )
    if not shipment.changes:
        return Settled(preview, settled.changes, decided=False)
    console.say(Settled(preview, settled.changes, decided=False))
    if not (
        console.assuming_yes.get() or console.confirm("¿Lo envío a Moodle, que avisará a cada estudiante?")
    ):
        raise CourseError("No se ha enviado nada. Para enviar sin preguntar, añade --yes.")
    failures, by_reason = shipment.send(), defaultdict(list)
    for student, reason in failures.items():
        by_reason[reason].append(student)
    summary = f"Guardadas en Moodle, y comprobadas: {len(shipment.changes)}."
    if failures:
        lines = (f"  {listed(names, len(names))}: {reason}" for reason, names in by_reason.items())
        raise CourseError(
            "\n".join([f"No se han guardado en Moodle {len(failures)} de {len(shipment.changes)}:", *lines])
        )
    return Settled(Exported(summary, {}, []), [], decided=False)
