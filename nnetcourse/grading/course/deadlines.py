"""When an assignment is due."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from nnetcourse.grading.course.events import Deadline, Delay, Event, MoodleDeadline
from nnetcourse.grading.course.journal import latest


def last(events: Sequence[Event], kind: type[Deadline | MoodleDeadline]) -> datetime | None:
    return (latest(events, kind) or kind()).moment


def general(events: Sequence[Event]) -> datetime | None:
    """The later of the date set here and Moodle's."""
    return max(filter(None, (last(events, Deadline), last(events, MoodleDeadline))), default=None)


def own(deadline: datetime, events: Sequence[Event]) -> datetime:
    """From one person's events: the latest of the assignment's date and any extension."""
    delayed = deadline + timedelta(seconds=max(0, (latest(events, Delay) or Delay()).seconds or 0))
    return max(delayed, general(events) or delayed)
