"""Moodle's drafts and reopened attempts. Only submitted work counts while there is any."""

from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.notes import Note
from nnetcourse.grading.intake.store import Store

EARLIER_ATTEMPT = Note("earlier-attempt")


def last_submitted(store: Store, origin: HandIn) -> HandIn | None:
    """The last submitted work that the course has of this student, unless it is that of another team."""
    last = None
    for old in store.arrivals(origin.student):
        is_usable = handins.is_submitted(old) and not handins.are_of_two_teams(old, origin)
        if is_usable and not (last and handins.is_before(old.time, last.time)):
            last = old
    return last


def may_hide_an_attempt(store: Store, draft: HandIn) -> bool:
    """Whether a worksheet's draft must wait, because nothing says that no submitted attempt precedes it.

    ``--replace`` says so, and so does having taken this draft before.
    """
    if store.overrule:
        return False
    taken = (old for old in store.arrivals(draft.student) if handins.is_draft(old))
    return not any(old.time and draft.time and old.time >= draft.time for old in taken)
