"""Which of a student's hand-ins counts. Each step has its function, and takes the one before as its start.

1. ``arrivals``: those that have not been withdrawn.
2. ``_latest_work``: of those that were collected, the latest work, at the time when it first arrived.
3. ``_amended``: what the instructor put in ``submitted/`` takes its place, until there is newer work.
4. ``counting``: it gets the folder that it came from, and any later refusal.
5. ``worthwhile``: if it is so late that it is worth nothing, earlier work that is worth something counts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from nnetcourse.grading.course.claims import Claims
from nnetcourse.grading.course.events import Event, HandIn, Withdrawal
from nnetcourse.grading.course.notes import Note

_REMEDY = (
    "Recoge un zip y una hoja descargados a la vez; si ya lo hiciste, repítelo con --replace, y contará ese."
)
_MISMATCHED = f"Hay dos entregas distintas con la misma hora, y no se sabe cuál es la última. {_REMEDY}"
_MOVED = f"Tiene entregas de dos grupos, y no se sabe en cuál está ahora. {_REMEDY}"
_UNTIMED = f"Hay una entrega nueva sin hora, y no se sabe si es posterior a la que había. {_REMEDY}"
TOO_LATE = Note("too-late")
DRAFT = Note("draft")


@dataclass(frozen=True)
class Counting:
    #: With the time that counts; and with a ``refusal``, if something later could not be taken.
    hand_in: HandIn
    #: When the student last handed anything in.
    last: datetime | None = None
    #: Why it cannot be told that this is the one.
    doubt: str = ""
    #: Whether it counts in place of later work that would be worth nothing.
    instead: bool = False


def is_draft(hand_in: HandIn) -> bool:
    """Whether Moodle had it as a draft."""
    return DRAFT in hand_in.notes


def is_submitted(hand_in: HandIn) -> bool:
    """Whether it is work that its author is known to have handed in. A zip with no worksheet does not say."""
    is_unknown = hand_in.from_moodle and not hand_in.time
    return bool(hand_in.files) and not (hand_in.by_hand or is_unknown or is_draft(hand_in))


def are_of_two_teams(one: HandIn, other: HandIn) -> bool:
    return one.team and other.team and one.number != other.number


def arrivals(events: Iterable[Event]) -> list[HandIn]:
    """The hand-ins not withdrawn, each with any correction that a later one makes to its time."""
    found: list[HandIn] = []
    for event in events:
        if isinstance(event, Withdrawal):
            found = []
        elif isinstance(event, HandIn):
            found = [*(_corrected(old, event) for old in found), event]
    return found


def _corrected(old: HandIn, new: HandIn) -> HandIn:
    """A draft arrives when it is submitted. A clock time may be read again, in another zone."""
    if old.by_hand or new.by_hand or not (old.time and new.time):
        return old
    if is_draft(old) and is_submitted(new) and old.work == new.work:
        return replace(old, time=new.time, notes=new.notes)
    if old.files == new.files and old.time.replace(tzinfo=None) == new.time.replace(tzinfo=None):
        return replace(old, time=new.time)
    return old


def _latest_work(arrived: list[HandIn]) -> Counting:
    """An empty hand-in if none has files."""
    collected = [each for each in arrived if each.files and not each.by_hand]
    claims = Claims(collected)
    # Work that came with no time is as new as its first collection.
    order = list(dict.fromkeys(each.work for each in collected))
    untimed_works = [work for work in order if not claims.is_timed(work)]
    untimed = next((each for each in reversed(collected) if each.work in untimed_works[-1:]), None)
    if not claims.owners:
        return Counting(untimed or HandIn())
    last = max(claims.owners)
    work = claims.owners[last]
    if untimed and order.index(untimed.work) > order.index(work):
        is_from_a_zip = untimed.number is not None  # which may be an old one
        return Counting(untimed, last, _UNTIMED if is_from_a_zip else "")
    chosen = next(each for each in collected if (each.work, each.time) == (work, last))
    doubt = _MISMATCHED if claims.is_latest_in_doubt() else ""
    return Counting(replace(chosen, time=claims.times_of(work)[0]), last, doubt)


def _amended(arrived: list[HandIn]) -> Counting:
    now = _latest_work(arrived)
    by_hand = [position for position, each in enumerate(arrived) if each.by_hand]
    if not by_hand:
        return now
    placed, before = arrived[by_hand[-1]], _latest_work(arrived[: by_hand[-1]])
    is_other_work = now.hand_in.work not in (before.hand_in.work, placed.work)
    is_older = now.last and placed.time and now.last <= placed.time
    if is_other_work and not is_older:
        return now
    # Unless the instructor changed the time too, it follows that of the work that was amended.
    time = now.hand_in.time if placed.time == before.hand_in.time else placed.time
    amended = replace(placed, time=time, notes=now.hand_in.notes, secret=placed.secret or now.hand_in.secret)
    return Counting(amended, now.last or time, "" if before.doubt else now.doubt)


def counting(events: Iterable[Event]) -> Counting | None:
    """From one student's events, whatever the deadline. None if they have handed nothing in."""
    if not (arrived := arrivals(events)):
        return None
    now = _amended(arrived)
    from_moodle = [each for each in arrived if each.number is not None] or [now.hand_in]
    with_this_work = [each for each in from_moodle if each.work == now.hand_in.work]
    origin, last = (with_this_work or from_moodle)[-1], from_moodle[-1]
    hand_in = replace(
        now.hand_in,
        label=origin.label,
        number=origin.number,
        team=origin.team,
        refusal=_standing_refusal(arrived, now.last),
    )
    has_moved = are_of_two_teams(origin, last) and not hand_in.by_hand
    return replace(now, hand_in=hand_in, doubt=now.doubt or (_MOVED if has_moved else ""))


def _standing_refusal(arrived: list[HandIn], last: datetime | None) -> Note | None:
    """The last refusal that nothing has made good: neither the instructor, nor files that are no older."""
    for position, one in reversed(list(enumerate(arrived))):
        if not one.refusal or (is_before(one.time, last) and not one.by_hand):
            continue
        later = arrived[position + 1 :]
        if not any(each.by_hand or (each.files and not is_before(each.time, one.time)) for each in later):
            return one.refusal
    return None


def is_before(one: datetime | None, other: datetime | None) -> bool:
    return bool(one and other and one < other)


def _may_stand_in(one: HandIn, late: HandIn) -> bool:
    """Other and earlier work; but not a former team's, nor a draft in place of what was submitted."""
    if are_of_two_teams(one, late) or (is_draft(one) and not is_draft(late)):
        return False
    return one.work != late.work and is_before(one.time, late.time)


def worthwhile(events: Iterable[Event], forfeits: Callable[[datetime], bool]) -> Counting | None:
    """As ``counting``, given which times are worth nothing. So a resit displaces no work that was on time."""
    left = arrivals(events)
    newest = counting(left)
    if not newest or len(left) == 1 or newest.hand_in.by_hand:
        return newest
    now: Counting | None = newest
    while now and now.hand_in.time and not now.doubt and forfeits(now.hand_in.time):
        late = now.hand_in
        left = [each for each in left if _may_stand_in(each, late)]
        now = counting(left)
    if not now or now is newest or not now.hand_in.files:
        return newest
    hand_in = replace(now.hand_in, notes=(*now.hand_in.notes, TOO_LATE))
    return replace(now, hand_in=hand_in, last=newest.last, instead=True)
