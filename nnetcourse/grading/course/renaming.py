"""What a ``Renaming`` makes of the events before it."""

from dataclasses import replace

from nnetcourse.grading.course.events import (
    Acceptance,
    Event,
    GroupDeadline,
    Judgement,
    Registration,
    Renaming,
    RubricItem,
    Worth,
)
from nnetcourse.spanish import folded


def group_key(name: str) -> str:
    """The same for «B», «b» and «Grupo B»."""
    words = folded(name).split()
    if len(words) > 1 and words[0] in ("grupo", "grup", "group"):
        del words[0]
    return " ".join(words)


def groups_in(text: str) -> list[str]:
    """Moodle lists a person's groups with commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def applied(renaming: Renaming, event: Event) -> Event:
    """The event with the new names; the very same one if it has none of the old."""
    names = renaming.names
    if renaming.what == "assignment":
        return replace(event, assignment=names[event.assignment]) if event.assignment in names else event
    if renaming.what == "group":
        return _with_groups(event, names)
    if event.assignment != renaming.assignment:
        return event
    if isinstance(event, Judgement | Worth | Acceptance | RubricItem) and event.part in names:
        return replace(event, part=names[event.part])
    return event


def _with_groups(event: Event, names: dict[str, str]) -> Event:
    if not isinstance(event, Registration | GroupDeadline):
        return event
    by_key = {group_key(old): new for old, new in names.items()}
    before = groups_in(event.group)
    after = [by_key.get(group_key(name), name) for name in before]
    return event if after == before else replace(event, group=", ".join(after))
