"""When an assignment is due."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from nnetcourse.grading.course.events import Deadline, Delay, Event
from nnetcourse.grading.course.journal import latest


def general(events: Sequence[Event]) -> datetime | None:
    """From the events of the whole assignment."""
    return (latest(events, Deadline) or Deadline()).moment


def own(deadline: datetime, events: Sequence[Event]) -> datetime:
    """From one person's events: the latest of the assignment's date and any extension."""
    delayed = deadline + timedelta(seconds=max(0, (latest(events, Delay) or Delay()).seconds or 0))
    return max(delayed, general(events) or delayed)
