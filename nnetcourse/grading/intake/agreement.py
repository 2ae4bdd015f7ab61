"""Checking a worksheet against what the web services have said of the same assignment."""

from datetime import timedelta

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.identities import Identities
from nnetcourse.grading.moodle.participants import Listing


def require_agreement(term: Term, assignment: str, listing: Listing) -> None:
    """Raises CourseError if nobody has the number, or the time, with which they were collected."""
    if listing.live:
        return
    identities = Identities(term, assignment, listing)
    same_number, same_time = [], {}
    for one in listing.participants:
        arrived = handins.arrivals(term.journal.about(assignment, identities.student(one).id))
        if not (exact := [old for old in arrived if old.listed]):
            continue
        if numbers := {old.number for old in arrived if old.number and not old.team}:
            same_number.append(one.number in numbers)
        if one.time and one.submitted:
            gaps = (abs(old.time - one.time) for old in arrived if old.time)
            # By hand-in, so that a team counts once.
            same_time[exact[-1].listed] = any(gap < timedelta(minutes=1) for gap in gaps)
    if same_number and not any(same_number):
        raise CourseError(
            f"«{listing.source}» no es la hoja de «{assignment}»: sus números de participante no son los "
            "de las entregas recogidas con --moodle. Usa la de esa misma tarea."
        )
    if len(same_time) > 1 and not any(same_time.values()):  # one alone may well have handed in again
        raise CourseError(
            f"Ninguna hora de entrega de «{listing.source}» coincide con las recogidas con --moodle. Puede "
            "que sea antigua o de otra tarea, o que tu perfil de Moodle no tenga la zona horaria del curso "
            f"({term.policy.zone}). Si es que todos han entregado de nuevo, recoge antes con --moodle."
        )
