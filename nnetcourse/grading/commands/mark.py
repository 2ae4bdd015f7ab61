"""``nnetcourse mark``."""

from collections.abc import Sequence
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Event, Mark, Remark, WholeGrade
from nnetcourse.grading.intake import folders, mark_sheets
from nnetcourse.grading.results import outside
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import listed, number, rounded


def mark(
    course: Course,
    assignment: str,
    student: str | None = None,
    value: float | None = None,
    exercise: str | None = None,
    comment: str | None = None,
    clear: bool = False,
    source: Path | None = None,
    target: Path | None = None,
    columns: Sequence[str] = (),
) -> Settled[str] | str:
    """Give one answer its points, as Formgrader does; or, with no ``exercise``, the hand-in its grade.

    Such a grade is final: no late penalty applies. Without a new ``comment``, the last one stays.
    """
    if columns and not source:
        raise CourseError("--column nombra una columna del archivo de --from, que falta.")
    if student is None:
        if exercise or comment is not None or clear:
            raise CourseError("Falta el estudiante: su correo o su usuario.")
        return _everyone(course, assignment, source, target, columns)
    if source or target:
        raise CourseError("Un archivo lleva a toda la clase: quita el estudiante.")
    if (value is None) != clear:
        raise CourseError("Da una nota, o usa --clear para quitar la que hay.")
    if value is not None and not exercise and not 0 <= value <= 10:
        raise CourseError(f"La nota va de 0 a 10: no puede ser {number(value)}.")
    if outside.is_outside(course, assignment) and not exercise:
        with opened(course, "mark") as term:
            who = term.roster.find(student)
            given = outside.given(term, assignment, who.id, value, comment)
            summary = f"{who}, en «{assignment}»: {outside.said(value)}."
            return outside.decide(term, assignment, [given], summary)
    with opened(course, "mark", assignment, only=()) as term:
        ids = term.roster.ids(named := term.roster.find(student).id)
        folders.reconcile(term, assignment, ids)
        standings = Standings(term, assignment)
        id = standings.id_of(named)
        summary, events = (
            _part(standings, id, exercise, value, comment)
            if exercise
            else _whole(standings, id, value, comment)
        )
        term.add(events)
        return settle(term, summary)


def _everyone(
    course: Course, assignment: str, source: Path | None, target: Path | None, columns: Sequence[str]
) -> Settled[str] | str:
    """The marking page, or a spreadsheet on its way out or in."""
    from nnetcourse.grading.web import launch, sheet

    if source and target:
        raise CourseError("Usa --from o --to, pero no los dos.")
    if source and not columns and sheet.is_ours(source):
        return sheet.take_back(course, assignment, source)
    if source:
        return _imported(course, assignment, source, columns)
    return sheet.write(course, assignment, target) if target else launch.open_page(course, assignment)


def _imported(course: Course, assignment: str, source: Path, columns: Sequence[str]) -> Settled[str]:
    """Whole grades from a table, all or none."""
    if outside.is_outside(course, assignment):
        with opened(course, "mark") as term:
            table = mark_sheets.read(source, term.roster, term.policy.of(assignment).out_of, columns)
            grades = [
                outside.given(term, assignment, id, grade, comment)
                for id, (grade, comment) in table.marks.items()
            ]
            others = (ids[0] for ids in term.roster.people.values() if ids[0] not in table.marks)
            absent = sorted(
                str(term.roster[id])
                for id in others
                if term.roster.in_class(id) and outside.grade(term, assignment, id) is None
            )
            summary = str(table)
            if absent:
                first = term.policy.of(assignment).resits
                outcome = f"se quedan con la de «{first}»" if first else "cuentan como no presentados"
                summary += f"\nAviso: Sin nota, {outcome}: {listed(absent)}."
            return outside.decide(term, assignment, grades, summary)
    with opened(course, "mark", assignment) as term:
        standings = Standings(term, assignment)
        table, events = mark_sheets.read(source, term.roster, standings.maximum, columns), []
        for named, (grade, comment) in table.marks.items():
            id = standings.id_of(named)
            if grade is None and id in standings.submitters:
                raise CourseError(
                    f"«{source}» da por no presentado a {term.roster[id]}, que tiene una entrega."
                )
            now = standings.of(id)
            # A row that only repeats the grade must not freeze it, as when the course's own table comes back.
            if comment or now.override is not None or grade is None or rounded(grade) != now.grade:
                events += _whole(standings, id, grade, comment)[1]
        term.add(events)
        return settle(term, str(table))


def _whole(
    standings: Standings, id: str, value: float | None, comment: str | None
) -> tuple[str, list[Event]]:
    work, before = standings.hand_in(id).work, standings.whole_grade(id)
    if comment is None:
        comment = before.comment if before and before.work == work and value is not None else ""
    outcome = "se queda sin nota puesta a mano" if value is None else f"tiene un {number(value)}"
    given = WholeGrade(assignment=standings.assignment, student=id, work=work, grade=value, comment=comment)
    return f"{standings.roster[id]} {outcome} en «{standings.assignment}».", [given]


def _part(
    standings: Standings, id: str, exercise: str, value: float | None, comment: str | None
) -> tuple[str, list[Event]]:
    part, record, student = standings.released.find(exercise), standings.record(id), standings.roster[id]
    if value is not None and not 0 <= value <= part.points:
        raise CourseError(
            f"«{part.name}» se puntúa de 0 a {number(part.points)}: no puede tener {number(value)}."
        )
    if not record or record.cause or standings.hand_in(id).refusal:
        raise CourseError(f"{student} no tiene una entrega corregida. {standings.of(id).motive}".strip())
    if comment is not None and not part.answers:
        raise CourseError(f"«{part.name}» no tiene una celda de respuesta en la que dejar el comentario.")
    answer = next(result.answer for result in record.cells if result.cell == part.cell)
    about = {"assignment": standings.assignment, "student": id, "work": record.work, "answer": answer}
    events: list[Event] = [Mark(**about, part=part.cell, points=value, out_of=part.points)]  # type: ignore[arg-type]
    if comment is not None:
        events.append(Remark(**about, part=part.answers[-1], text=comment))  # type: ignore[arg-type]
    outcome = "sin puntuación manual" if value is None else f"{number(value)} de {number(part.points)}"
    summary = f"«{part.name}» de {student}: {outcome}."
    if standings.of(id).override is not None:
        summary += " No cuenta mientras tenga una nota entera, que se quita con --clear."
    return summary, events
