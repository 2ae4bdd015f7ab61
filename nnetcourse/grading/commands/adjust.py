"""Due dates, the late policy, voiding and marks by hand. Each says whose grade it changes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time

from nbgrader.api import MissingEntry

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates, policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.policy import Edits
from nnetcourse.grading.results.publish import publish
from nnetcourse.grading.results.standings import UNGRADED, Standing, Standings
from nnetcourse.spanish import counted, number


@dataclass(frozen=True)
class Change:
    assignment: str
    before: Standing
    after: Standing

    def __str__(self) -> str:
        return f"{self.assignment}, {self.after.student}: {_standing(self.before)} → {_standing(self.after)}"


@dataclass(frozen=True)
class Adjusted:
    """How things now stand; and the ``changes``, which are None if nothing was asked to change."""

    summary: str
    changes: list[Change] | None = None

    def __str__(self) -> str:
        if self.changes is None:
            return self.summary
        heading = f"Notas que cambian: {len(self.changes)}." if self.changes else "No cambia ninguna nota."
        return "\n".join([self.summary, heading, *(f"  {change}" for change in self.changes)])


def _standing(mark: Standing) -> str:
    if mark.so_far is None:
        return mark.state
    return number(mark.so_far) + " (provisional)" * (mark.state == "pendiente")


def _compare(assignment: str, before: Iterable[Standing], after: Iterable[Standing]) -> list[Change]:
    earlier = {mark.student.id: replace(mark, items=()) for mark in before}
    pairs = ((earlier.get(mark.student.id, mark), replace(mark, items=())) for mark in after)
    return [Change(assignment, old, new) for old, new in pairs if _standing(old) != _standing(new)]


def _apply(course: Course, assignments: Sequence[str], change: Callable[[], object]) -> list[Change]:
    """Make the change, and publish again what it bears on."""
    before = {name: [replace(mark, items=()) for mark in Standings(course, name)] for name in assignments}
    change()
    started = [name for name in assignments if any(m.state != "sin_entrega" for m in before[name])]
    return [c for name in started for c in _compare(name, before[name], publish(course, name).marks)]


def _edit(course: Course, assignments: Sequence[str], changes: Edits) -> list[Change]:
    text = policy.edited(course, changes)
    policy.load(course, text)
    return _apply(course, assignments, lambda: policy.save(course, text))


def due(
    course: Course, assignment: str, when: str | None = None, student: str | None = None, clear: bool = False
) -> Adjusted:
    """Set the due date, in the course's zone, or one student's. A day with no hour ends at 23:59."""
    marks = Standings(course, assignment)
    if when and clear:
        raise CourseError("Da una fecha o usa --clear, pero no las dos cosas.")
    if when is None and not clear:
        return Adjusted(_deadlines(marks))
    zone = marks.settings.zone
    try:
        moment = None if when is None else dates.parse(when, zone, otherwise=time(23, 59))
    except ValueError as error:
        raise CourseError(
            f"«{when}» no se entiende como fecha. Escríbela como «2026-10-05 23:59»."
        ) from error
    if student:
        if moment and (not marks.ledger.due or moment < marks.ledger.due):
            raise CourseError(f"Una prórroga debe ser posterior al plazo de la tarea. {_deadlines(marks)}")
        id = marks.roster.find(student).id
        same = [key for key in marks.rules.extensions if marks.roster[key].person == marks.roster[id].person]
        values = dict.fromkeys(same) | {id: moment and moment.astimezone(zone).replace(tzinfo=None)}
        edits: Edits = {("tareas", assignment, "prorrogas", key): value for key, value in values.items()}
        changes = _edit(course, [assignment], edits)
    else:

        def store() -> None:
            with course.gradebook() as gradebook:
                gradebook.update_or_create_assignment(assignment, duedate=moment)

        changes = _apply(course, [assignment], store)
    return Adjusted(_deadlines(Standings(course, assignment)), changes)


def _deadlines(marks: Standings) -> str:
    if not marks.ledger.due:
        return f"«{marks.assignment}» no tiene plazo."
    zone = marks.settings.zone
    lines = [f"Plazo de «{marks.assignment}»: {dates.spoken(marks.ledger.due, zone)}."]
    for id, moment in marks.rules.extensions.items():
        lines.append(f"  Prórroga de {marks.roster[id]}: {dates.spoken(moment, zone)}.")
    return "\n".join([*lines, _policy(marks.settings)])


def _policy(rules: policy.Policy) -> str:
    now = datetime.now(UTC).astimezone(rules.zone)
    return (
        f"Fuera de plazo, {rules.late}. Las horas son las de {rules.zone}, donde ahora son las "
        f"{now:%H:%M}. Se cambia con «nnetcourse late»."
    )


def late(
    course: Course,
    per_day: float | None = None,
    grace: float | None = None,
    max_days: float | None = None,
    timezone: str | None = None,
) -> Adjusted:
    """Set whichever parts of the late policy are given."""
    values: Edits = {
        ("retraso", "por_dia"): per_day,
        ("retraso", "margen"): grace,
        ("retraso", "max_dias"): max_days,
        ("zona_horaria",): timezone,
    }
    given = {keys: value for keys, value in values.items() if value is not None}
    before = policy.load(course).zone
    changes = (
        _edit(course, [name for name in course.assignments() if course.students(name)], given)
        if given
        else None
    )
    summary = _policy(now := policy.load(course))
    if now.zone != before:
        summary += (
            f"\nLos plazos y las entregas de Moodle anteriores se leyeron en {before}. "
            "Si no era su zona, repite «due» y «collect»."
        )
    return Adjusted(summary, changes)


def reweight(
    course: Course, assignment: str, exercise: str, points: float | None, dry_run: bool = False
) -> Adjusted:
    """Make an exercise worth ``points``: 0 voids it, and None gives it back the notebook's."""
    marks = Standings(course, assignment)
    part = marks.outline.find(exercise)
    if points and not marks.ledger.points[part.cell]:
        raise CourseError(f"«{part.name}» se corrigió sobre 0 puntos: no hay nada que repartir.")
    table = ("tareas", assignment, "puntos")
    edits: Edits = {(*table, part.cell): None, (*table, part.name): points}
    after = Standings(course, assignment, policy.load(course, policy.edited(course, edits)))
    if not after.maximum:
        raise CourseError(
            "La tarea se quedaría sin puntos. Para que no cuente, ponle peso = 0 en curso.toml."
        )
    worth = after.worth[part.cell]
    outcome = f"vale {counted(worth, 'punto')}" if worth else "queda anulado"
    summary = f"«{part.name}» {outcome}, y la nota se calcula sobre {counted(after.maximum, 'punto')}."
    if dry_run:
        return Adjusted(f"Simulación, sin guardar nada: {summary}", _compare(assignment, marks, after))
    return Adjusted(summary, _edit(course, [assignment], edits))


def mark(
    course: Course,
    assignment: str,
    student: str,
    value: float | None = None,
    exercise: str | None = None,
    comment: str | None = None,
    clear: bool = False,
) -> Adjusted:
    """Give one answer its points, as Formgrader does; or, with no ``exercise``, the submission its grade.

    Such a grade is final: no late penalty applies. It lapses if the submission changes.
    """
    if (value is None) != clear:
        raise CourseError("Da una nota, o usa --clear para quitar la que hay.")
    marks = Standings(course, assignment)
    id = marks.id_of(marks.roster.find(student))
    if exercise:
        return _mark_answer(marks, id, exercise, value, comment)
    if value is not None and not 0 <= value <= 10:
        raise CourseError(f"La nota va de 0 a 10: no puede ser {number(value)}.")
    stored = {"nota": value, "entrega": marks.digest(id)[:16], "comentario": comment or ""}
    changes = _edit(course, [assignment], {("tareas", assignment, "notas", id): None if clear else stored})
    outcome = "no tiene nota puesta a mano" if value is None else f"tiene un {number(value)}"
    return Adjusted(f"{marks.roster[id]} {outcome} en «{assignment}».", changes)


def _mark_answer(
    marks: Standings, id: str, exercise: str, value: float | None, comment: str | None
) -> Adjusted:
    part, assignment, standing = marks.outline.find(exercise), marks.assignment, marks.of(id)
    most = marks.ledger.points[part.cell]
    if value is not None and not 0 <= value <= most:
        raise CourseError(f"«{part.name}» se puntúa de 0 a {number(most)}: no puede tener {number(value)}.")
    missing = CourseError(f"{standing.student} no tiene una entrega corregida. {standing.motive}".strip())
    if standing.cause or UNGRADED in standing.reasons:
        raise missing
    if comment is not None and not part.answers:
        raise CourseError(f"«{part.name}» no tiene una celda de respuesta en la que dejar el comentario.")

    def store() -> None:
        with marks.course.gradebook() as gradebook:
            try:
                grade = gradebook.find_grade(part.cell, assignment, assignment, id)
                if comment is not None:
                    gradebook.find_comment(
                        part.answers[-1], assignment, assignment, id
                    ).manual_comment = comment
            except MissingEntry as error:
                raise missing from error
            grade.manual_score = value
            grade.needs_manual_grade = value is None and grade.auto_score is None
            gradebook.db.commit()

    changes = _apply(marks.course, [assignment], store)
    outcome = "sin puntuación manual" if value is None else f"{number(value)} de {number(most)}"
    return Adjusted(f"«{part.name}» de {standing.student}: {outcome}.", changes)
