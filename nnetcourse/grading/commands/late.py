"""``nnetcourse late``."""

from datetime import datetime

from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results.changes import Settled, opened, settle


def late(
    course: Course,
    per_day: float | None = None,
    grace: float | None = None,
    max_days: float | None = None,
    timezone: str | None = None,
) -> Settled[str]:
    """Set whichever parts of the late policy are given."""
    values = {
        ("retraso", "por_dia"): per_day,
        ("retraso", "margen"): grace,
        ("retraso", "max_dias"): max_days,
        ("zona_horaria",): timezone,
    }
    with opened(course, "late") as term:
        before = term.policy.zone
        if given := {keys: value for keys, value in values.items() if value is not None}:
            policy.edit(course, given)
            term.read_policy()
        summary = described(term.policy)
        if term.policy.zone != before:
            summary += (
                f"\nLos plazos y las entregas de Moodle anteriores se leyeron en {before}. "
                "Si no era su zona, repite «due» y «collect»."
            )
        return settle(term, summary, decided=bool(given))


def described(rules: policy.Policy) -> str:
    return (
        f"Fuera de plazo, {rules.late}. Las horas son las de {rules.zone}, donde ahora son las "
        f"{datetime.now(rules.zone):%H:%M}. Se cambia con «nnetcourse late»."
    )
