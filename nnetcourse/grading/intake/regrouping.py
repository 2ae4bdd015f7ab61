"""Which of a new class list's groups are old ones under another name."""

from collections import defaultdict
from collections.abc import Mapping

from nnetcourse.grading.course.events import GroupDeadline, Registration
from nnetcourse.grading.course.journal import Journal
from nnetcourse.grading.course.renaming import group_key, groups_in
from nnetcourse.grading.course.roster import attends
from nnetcourse.spanish import joined

#: By person.
Entries = Mapping[str, Registration]


def compare(
    journal: Journal, registered: Entries, listed: Entries, staying: Entries
) -> tuple[dict[str, str], list[str]]:
    """The groups' new names, by their old ones; and a warning for each that leaves a deadline to nobody.

    The class is those ``registered`` who attend. It will be those ``listed``, and those ``staying`` unlisted.
    """
    before = {person: entry for person, entry in registered.items() if attends(entry)}
    old_names, new_names, dated = _names(before), _names(listed), _dated(journal)
    old, new = _members(before), _members({**staying, **listed})
    vanished = {key: members for key, members in old.items() if key not in new}
    # A group that has had members, even if all have left, or a deadline of its own, is not a new one.
    known = _names(registered).keys() | dated.keys()
    appeared = {key: members & before.keys() for key, members in new.items() if key not in known}
    successors = _successors(vanished, appeared) | {key: key for key in old if key in new_names}
    renamed = {old_names[key]: new_names[heir] for key, heir in successors.items()}
    warnings = [
        f"El grupo «{old_names[key]}» desaparece, y tiene un plazo propio en {joined(dated[key])}. Si ya ha "
        "vencido, sus miembros lo conservan. Si no, dáselo a sus grupos nuevos con «nnetcourse due TAREA "
        "FECHA --group GRUPO»."
        for key in vanished
        if key in dated and key not in successors
    ]
    return {name: now for name, now in renamed.items() if name != now}, warnings


def _names(entries: Entries) -> dict[str, str]:
    """By key, how each group is spelt."""
    return {group_key(name): name for entry in entries.values() for name in groups_in(entry.group)}


def _members(entries: Entries) -> dict[str, set[str]]:
    """By key, the students in each group."""
    members = defaultdict(set)
    for person, entry in entries.items():
        if attends(entry):
            for name in groups_in(entry.group):
                members[group_key(name)].add(person)
    return dict(members)


def _dated(journal: Journal) -> dict[str, list[str]]:
    """By key, the assignments in which a group has a deadline."""
    said = (event for event in journal.events if isinstance(event, GroupDeadline))
    last = {(group_key(event.group), event.assignment): event.moment for event in said}
    dated = defaultdict(list)
    for (key, assignment), moment in last.items():
        if moment:
            dated[key].append(f"«{assignment}»")
    return dict(dated)


def _successors(vanished: dict[str, set[str]], appeared: dict[str, set[str]]) -> dict[str, str]:
    """The pairs that share most of the members of both, and are closer than either is to any other group."""
    closeness = {}
    for old, before in vanished.items():
        for new, now in appeared.items():
            if 2 * len(before & now) > max(len(before), len(now)):
                closeness[old, new] = len(before & now) / len(before | now)
    successors = {}
    for (old, new), own in closeness.items():
        rivals = (value for (a, b), value in closeness.items() if (a == old) != (b == new))
        if own > max(rivals, default=0):
            successors[old] = new
    return successors
