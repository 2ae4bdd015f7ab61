"""Comparing Moodle's list of participants with what the course has of the same assignment.

Moodle numbers people anew in each assignment, so their numbers tell whose list it is. Within one, a number
never changes hands; and Moodle gives each grade to the owner of its number.
"""

from collections.abc import Container, Iterator
from datetime import timedelta

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.resemblance import is_anothers, words
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.identities import Identities
from nnetcourse.grading.moodle import names
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.grading.moodle.worksheet import Row, Worksheet
from nnetcourse.spanish import listed

#: A worksheet's times have no seconds.
MINUTE = timedelta(minutes=1)


def require_agreement(term: Term, assignment: str, listing: Listing, is_for_export: bool = False) -> None:
    """Raises CourseError if the list is another assignment's, or has its people or its times wrong."""
    known = list(held(term, assignment, listing))
    same = [one.number == now.hand_in.number for one, now in known if one.number and _own_number(now.hand_in)]
    if is_for_export and not same:  # nobody is recognised; only collecting may bring new people
        numbers = {one.number for one in listing.participants if one.number}
        collected = (_own_number(now.hand_in) for now in term.submitters(assignment).values())
        same = [number in numbers for number in collected if number and numbers]
    if (same and not any(same)) or contradicts_last_worksheet(term, assignment, listing):
        what = "la tarea de Moodle" if listing.live else "la hoja"
        remedy = "Corrige el enlace con «nnetcourse moodle»" if listing.live else "Usa la de esa misma tarea"
        raise CourseError(
            f"«{listing.source}» no es {what} de «{assignment}»: sus números de participante no son los de "
            f"antes. {remedy}; o, si la equivocada era la anterior, recoge de nuevo con --replace."
        )
    if listing.live and _has_lost_all(listing, [now.hand_in for _, now in known]):
        raise CourseError(
            f"«{listing.source}» no tiene ninguna entrega, y de «{assignment}» ya se recogieron varias. "
            "Corrige el enlace con «nnetcourse moodle»; o, si es el bueno, recoge con --replace."
        )
    if not listing.live:
        _require_same_owners(term, assignment, listing)
        _require_same_times(term, assignment, listing)


def _has_lost_all(listing: Listing, collected: list[HandIn]) -> bool:
    """Whether it has no attempt, and so no numbers to go by. One hand-in alone may have been withdrawn."""
    if any(one.submitted or one.draft or one.reopened for one in listing.participants):
        return False
    return len({(own.number, own.listed) for own in collected if own.from_moodle and own.files}) > 1


def contradicts_last_worksheet(term: Term, assignment: str, listing: Listing) -> bool:
    """Whether it has people of the last worksheet given, and all of them with another number."""
    before = {row.email: row.participant for row in _last_rows(term, assignment) if row.email}
    same = [
        before[one.email] == one.number for one in listing.participants if one.number and one.email in before
    ]
    return bool(same) and not any(same)


def is_outdated(term: Term, assignment: str, listing: Listing) -> bool:
    """Whether it is a worksheet that is known to be old: a later hand-in has been collected than it shows."""
    if listing.live:
        return False
    for one, now in held(term, assignment, listing):
        own = now.hand_in
        is_same_folder = not has_left_team(own, one) if own.team else own.number == one.number
        if is_same_folder and one.submitted and one.time and not own.by_hand:
            arrived = handins.arrivals(term.journal.about(assignment, own.student))
            times = (old.time for old in arrived if old.number == own.number and handins.is_submitted(old))
            if any(time and time - one.time >= MINUTE for time in times):
                return True
    return False


def is_of_another_assignment(hand_in: HandIn, number: int | None) -> bool:
    """Whether its author had another participant's number than this one, which is theirs now."""
    return bool(number) and _own_number(hand_in) not in (None, number)


def has_left_team(hand_in: HandIn, one: Participant) -> bool:
    """Whether Moodle now has them in another group than the one that this hand-in is of."""
    return bool(hand_in.team and one.group and not names.likeness(hand_in.label, one.group))


def held(term: Term, assignment: str, listing: Listing) -> Iterator[tuple[Participant, handins.Counting]]:
    """Each participant who has a hand-in here, with the one that counts."""
    identities, submitters = Identities(term, assignment, listing), term.submitters(assignment)
    for one in listing.participants:
        if now := submitters.get(identities.student(one).id):
            yield one, now


def _own_number(hand_in: HandIn) -> int | None:
    return None if hand_in.team else hand_in.number


def _last_rows(term: Term, assignment: str) -> list[Row]:
    kept = term.course.worksheet(assignment)
    return Worksheet.read(kept).rows if kept.exists() else []


def _require_same_owners(term: Term, assignment: str, listing: Listing) -> None:
    """Raises CourseError if a number was somebody else's in the last worksheet."""
    rows, problems = _last_rows(term, assignment), []
    owners, addresses = {row.participant: row for row in rows}, {row.email for row in rows}
    for one in listing.participants:
        old = owners.get(one.number or 0)
        if old and old.email != one.email and _is_other(one, old, addresses):
            problems.append(f"  el participante {one.number} era {old}, y ahora es {one} ({one.email})")
    if problems:
        lines = listed(problems, 20, "\n")
        raise CourseError(
            f"«{listing.source}» no coincide con la hoja anterior de «{assignment}»:\n{lines}\nDescárgala de "
            "nuevo. Si la equivocada era aquella, recoge de nuevo con --replace."
        )


def _is_other(one: Participant, old: Row, addresses: Container[str]) -> bool:
    """Whether a number's new address is another's: one of the earlier ``addresses``, or by its name."""
    if one.email and one.email in addresses:
        return True
    if names.anonymous(one.name) or names.anonymous(old.name):
        return False
    return is_anothers(words(one.name), [words(old.name)])


def _require_same_times(term: Term, assignment: str, listing: Listing) -> None:
    """Raises CourseError if nobody has a time with which the web services gave their work."""
    same = {}
    for one, now in held(term, assignment, listing):
        arrived = handins.arrivals(term.journal.about(assignment, now.hand_in.student))
        exact = [old for old in arrived if old.listed]
        if exact and one.time and one.submitted:
            # By hand-in, so that a team counts once.
            same[exact[-1].listed] = any(abs(old.time - one.time) < MINUTE for old in arrived if old.time)
    if len(same) > 1 and not any(same.values()):  # one alone may well have handed in again
        raise CourseError(
            f"Ninguna hora de entrega de «{listing.source}» coincide con las recogidas con --moodle. Puede "
            "que sea antigua o de otra tarea, o que tu perfil de Moodle no tenga la zona horaria del curso "
            f"({term.policy.zone}). Si es que todos han entregado de nuevo, recoge antes con --moodle."
        )
