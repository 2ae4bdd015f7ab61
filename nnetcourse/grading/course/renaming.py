"""Telling which thing has become which, and what a ``Renaming`` makes of the events before it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from nnetcourse.grading.course.events import (
    Acceptance,
    Event,
    GroupDeadline,
    Judgement,
    Layout,
    Registration,
    Renaming,
    RubricItem,
    Worth,
)
from nnetcourse.spanish import folded

#: In the name that something is given when it goes, so that nothing new inherits its marks.
GONE = "~"


def matched(before: Mapping[str, Sequence[str]], after: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """By old name, the new name of each thing that is still there.

    Each thing has the same number of signs, the surest first. Two things are one if, of those not yet
    matched, no other has that sign. An empty sign says nothing.
    """
    found: dict[str, str] = {}
    old, new = dict(before), dict(after)
    for position in range(max(map(len, before.values()), default=0)):
        targets = _sole_owners(new, position)
        for sign, name in _sole_owners(old, position).items():
            if sign in targets:
                found[name] = targets[sign]
                del old[name], new[targets[sign]]
    return found


def _sole_owners(things: Mapping[str, Sequence[str]], position: int) -> dict[str, str]:
    owners: dict[str, list[str]] = {}
    for name, signs in things.items():
        owners.setdefault(signs[position], []).append(name)
    return {sign: names[0] for sign, names in owners.items() if sign and len(names) == 1}


def retired(name: str, taken: Collection[str]) -> str:
    """A name for what has gone."""
    return next(free for number in count(1) if (free := f"{name}{GONE}{number}") not in taken)


@cache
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
    if isinstance(event, Layout):
        cells = (replace(cell, key=names.get(cell.key, cell.key)) for cell in event.cells)
        return replace(event, cells=tuple(cells))
    return event


def _with_groups(event: Event, names: dict[str, str]) -> Event:
    if not isinstance(event, Registration | GroupDeadline):
        return event
    by_key = {group_key(old): new for old, new in names.items()}
    before = groups_in(event.group)
    after = [by_key.get(group_key(name), name) for name in before]
    return event if after == before else replace(event, group=", ".join(after))
