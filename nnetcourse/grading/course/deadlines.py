"""When an assignment is due, and for whom."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from nnetcourse.grading.course.events import (
    Deadline,
    Delay,
    Event,
    GroupDeadline,
    MoodleDeadline,
    Registration,
)
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.policy import LatePolicy
from nnetcourse.grading.course.renaming import group_key, groups_in


class Conditions(NamedTuple):
    """One student's deadline, in the course's zone, and what missing it costs."""

    due: datetime | None
    late: LatePolicy

    def days_late(self, time: datetime | None) -> int:
        return self.late.days(time, self.due) if time and self.due else 0

    def cost(self, time: datetime | None) -> float:
        """The share of the grade that handing in then takes off."""
        return self.late.share(self.days_late(time))

    def forfeits(self, time: datetime | None) -> bool:
        """Whether work handed in then is worth nothing."""
        return self.cost(time) == 1


def last(events: Sequence[Event], kind: type[Deadline | MoodleDeadline]) -> datetime | None:
    return (latest(events, kind) or kind()).moment


def general(events: Sequence[Event]) -> datetime | None:
    """The later of the date set here and Moodle's."""
    return max(filter(None, (last(events, Deadline), last(events, MoodleDeadline))), default=None)


def is_hidden(events: Sequence[Event]) -> bool:
    """From one person's events: whether Moodle would not tell their date, and nothing else gives them one."""
    return (latest(events, MoodleDeadline) or MoodleDeadline()).is_hidden and not general(events)


def alone(events: Sequence[Event]) -> datetime | None:
    """From one person's events: their override in Moodle, if the assignment has no general date there."""
    own = latest(events, MoodleDeadline)
    return own.moment if own and own.stands_alone else None


def by_group(events: Sequence[Event]) -> dict[str, GroupDeadline]:
    """Those in force, by the group's key."""
    said = {group_key(event.group): event for event in events if isinstance(event, GroupDeadline)}
    return {group: event for group, event in said.items() if event.moment}


def shared(events: Sequence[Event], groups: Sequence[str]) -> datetime | None:
    """For someone in these groups: the latest of theirs takes the place of the date set here."""
    known = by_group(events) if groups else {}
    if theirs := [known[name].moment for name in map(group_key, groups) if name in known]:
        return max(filter(None, (*theirs, last(events, MoodleDeadline))))
    return general(events)


def groups_for(events: Sequence[Event], history: Sequence[Event]) -> list[str]:
    """The groups whose deadline a person has in this assignment, given their ``history`` in the class list.

    A change of group does not count if, when it was made, the deadline of either group had passed.
    """
    entries = [event for event in history if isinstance(event, Registration)]
    groups = groups_in(entries[0].group) if entries else []
    for entry in entries[1:]:
        then, new = [event for event in events if event.at <= entry.at], groups_in(entry.group)
        moments = shared(then, groups), shared(then, new)
        if not by_group(then) or not any(moment and moment < entry.at for moment in moments):
            groups = new
    return groups


def own(deadline: datetime, events: Sequence[Event]) -> datetime:
    """From one person's events: the latest of the assignment's date and any extension."""
    delayed = deadline + timedelta(seconds=max(0, (latest(events, Delay) or Delay()).seconds or 0))
    return max(delayed, general(events) or delayed)
