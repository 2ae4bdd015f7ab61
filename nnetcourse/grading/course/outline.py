"""Which lessons and assignments a course has, in what order, and from when."""

from dataclasses import dataclass
from datetime import datetime

from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course


@dataclass(frozen=True)
class Outline:
    rules: policy.Policy
    lessons: list[str]
    assignments: list[str]
    #: What is in the folder and not in ``curso.toml``'s lists; and the other way round.
    unlisted: list[str]
    deleted: list[str]
    #: What students are not to get yet, and when they are.
    later: dict[str, datetime]


def read(course: Course) -> Outline:
    """Without a list, all that is in the folder counts."""
    rules, lessons, assignments = policy.load(course), course.lessons(), course.assignments()
    first = lessons if rules.subject.lessons is None else rules.subject.lessons
    second = assignments if rules.subject.assignments is None else rules.subject.assignments
    listed, there = [*first, *second], [*lessons, *assignments]
    return Outline(
        rules,
        [name for name in first if name in lessons],
        [name for name in second if name in assignments],
        [name for name in there if name not in listed],
        [name for name in listed if name not in (*there, *rules.outside)],
        {name: date for name, date in waiting(rules).items() if name in listed and name in there},
    )


def waiting(rules: policy.Policy) -> dict[str, datetime]:
    """Each ``desde`` that has not come."""
    dates = {
        name: own.since.replace(tzinfo=own.since.tzinfo or rules.zone).astimezone(rules.zone)
        for name, own in (rules.lessons | rules.assignments).items()
        if own.since
    }
    return {name: date for name, date in dates.items() if date > datetime.now(rules.zone)}


def including(rules: policy.Policy, kind: str, names: list[str]) -> dict[tuple[str, ...], list[str]]:
    """The edit that adds these to the list of ``lecciones`` or of ``tareas``, if there is one."""
    old = rules.subject.lessons if kind == "lecciones" else rules.subject.assignments
    if old is not None and (new := [name for name in names if name not in old]):
        return {("curso", kind): [*old, *new]}
    return {}
