"""Next year's course: the material and the rules of this one, and none of its people."""

import re
import tomllib
from datetime import date, timedelta

from nnetcourse.files import write_atomically
from nnetcourse.grading.course import policy, policy_edits
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Worth
from nnetcourse.grading.course.migration import to_codes, to_decisions
from nnetcourse.grading.course.renaming import GONE
from nnetcourse.spanish import number

#: The same day of the week.
_YEAR = timedelta(weeks=52)


def renew(course: Course) -> None:
    """Make a copy of last year's material and rules this year's."""
    if (config := course.root / "nbgrader_config.py").exists():
        line = f"c.CourseDirectory.course_id = {course.identity.course_id!r}"
        text = config.read_text("utf-8-sig")
        write_atomically(config, re.sub(r"(?m)^c\.CourseDirectory\.course_id *=.*", lambda _: line, text))
    rules = tomllib.loads(policy.written(course))
    changes: dict[tuple[str, ...], date] = {}
    for kind in ("lecciones", "tareas"):
        for name, own in rules.get(kind, {}).items():
            if isinstance(since := own.get("desde"), date):
                changes[kind, name, "desde"] = since + _YEAR
    policy_edits.edit(course, changes)


def notes(old: Course) -> list[str]:
    """What the instructor should know of the new year. ``old`` is only read."""
    said = ["Cada «desde» de curso.toml va 52 semanas después. Los plazos hay que ponerlos de nuevo."]
    if changed := _changed_points(old):
        said.append(
            f"Vuelven a valer lo que dice su cuaderno: {', '.join(changed)}. Para conservar un cambio de "
            "puntos, hazlo en el cuaderno."
        )
    return said


def _changed_points(old: Course) -> list[str]:
    points: dict[tuple[str, str], float | None] = {}
    for event in to_codes.journal_of(old).events:
        if isinstance(event, Worth) and GONE not in event.assignment + event.part:
            points[event.assignment, event.part.removesuffix("-test")] = event.points
    for (assignment, kind), table in to_decisions.tables(policy.written(old)).items():
        if kind == "puntos":
            points |= {(assignment, part.removesuffix("-test")): worth for part, worth in table.items()}
    return [
        f"«{part}» de {assignment} ({f'valía {number(worth)}' if worth else 'estaba anulado'})"
        for (assignment, part), worth in points.items()
        if worth is not None
    ]
