"""``nnetcourse late``."""

from datetime import datetime

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import policy, policy_edits
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.consent import Consent


def late(
    course: Course,
    per_day: float | None = None,
    grace: float | None = None,
    max_days: float | None = None,
    timezone: str | None = None,
    assignment: str | None = None,
    clear: bool = False,
) -> Settled[str]:
    """Set whichever parts of the late policy are given: the course's, or one assignment's."""
    table = ("tareas", assignment, "retraso") if assignment else ("retraso",)
    if clear and (not assignment or {per_day, grace, max_days} != {None}):
        raise CourseError("--clear va solo con una tarea, y le devuelve la norma del curso.")
    values = {
        (*table, "por_dia"): per_day,
        (*table, "margen"): grace,
        (*table, "max_dias"): max_days,
        ("zona_horaria",): timezone,
    }
    with opened(course, "late", *filter(None, [assignment])) as term:
        given: dict[tuple[str, ...], object] = {k: value for k, value in values.items() if value is not None}
        if clear and assignment and "late" in term.policy.of(assignment).model_fields_set:
            given[table] = None
        if given:
            text = policy_edits.edited(course, given)
            Consent.of(term).require(term.supposing(rules=policy.load(course, text)), [""])
            policy_edits.edit(course, given)
            term.read_policy()
        summary = described(term.policy, assignment or "")
        if assignment:
            summary = f"Norma de «{assignment}». {summary}"
        for name, own in term.policy.assignments.items():
            if own.late.model_fields_set and not assignment:
                summary += f"\nEn «{name}», {term.policy.late_in(name)}."
        return settle(term, summary, decided=bool(given))


def described(rules: policy.Policy, assignment: str) -> str:
    return (
        f"Fuera de plazo, {rules.late_in(assignment)}. Las horas son las de {rules.zone}, "
        f"donde ahora son las {datetime.now(rules.zone):%H:%M}. Se cambia con «nnetcourse late»."
    )
