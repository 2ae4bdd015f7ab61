"""Telling that Moodle's zip and its worksheet are of two moments. Each file is dated when it was uploaded."""

from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import agreement
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.moodle.participants import Listing
from nnetcourse.spanish import listed


def require_not_older(
    term: Term, assignment: str, archive: Path, parcels: list[Parcel], listing: Listing
) -> None:
    """Raises CourseError if the worksheet has a new hand-in, and the zip has files of the one before."""
    zone = term.policy.zone
    uploaded, stale = _upload_times(parcels, zone), []
    for one, now in agreement.held(term, assignment, listing):
        own, before = now.hand_in, now.last
        if not (one.submitted and one.time and before and own.number in uploaded):
            continue
        if handins.is_draft(own) or agreement.has_left_team(own, one):
            continue
        # By the clock, since the course's zone may have changed. The zip's own zone is not known.
        gap = one.time.astimezone(zone).replace(tzinfo=None) - before.replace(tzinfo=None)
        is_as_old = uploaded[own.number] < before + min(gap / 2, timedelta(days=1))
        if is_as_old and min(gap, one.time - before) >= agreement.MINUTE:
            stale.append(str(one))
    if stale:
        agreement.require_agreement(term, assignment, listing)  # which would be the true cause
        raise CourseError(
            f"«{archive}» parece anterior a la hoja. Según ella han entregado de nuevo, pero sus archivos "
            f"son los de antes: {listed(stale)}. Descarga los dos a la vez; si ya lo hiciste, "
            "añade --replace."
        )


def require_not_newer(archive: Path, parcels: list[Parcel], listing: Listing, zone: tzinfo) -> None:
    """Raises CourseError if the zip has files that are later than the hand-in which the worksheet shows.

    Its dates are believed only if most of them are the worksheet's times.
    """
    uploaded = _upload_times(parcels, zone)
    delays = {
        one: uploaded[one.number] - one.time
        for one in listing.participants
        if one.submitted and one.time and one.number in uploaded
    }
    agreeing = [one for one, delay in delays.items() if abs(delay) < 2 * agreement.MINUTE]
    later = [str(one) for one, delay in delays.items() if delay > 5 * agreement.MINUTE]
    if later and 2 * len(agreeing) > len(delays):
        raise CourseError(
            f"«{listing.source}» es anterior a «{archive}», que trae entregas más recientes de: "
            f"{listed(later)}. Descarga la hoja de nuevo; o, si vale esa, recoge con --replace."
        )


def _upload_times(parcels: list[Parcel], zone: tzinfo) -> dict[int | None, datetime]:
    """By the number on its folder, the time of each hand-in's newest file."""
    times: dict[int | None, datetime] = {}
    for parcel in parcels:
        dates = [entry.dated for entry in parcel.entries if entry.dated]
        if dates and parcel.number is not None:
            with suppress(ValueError):  # a zip may hold any numbers as a date
                times[parcel.number] = datetime(*max(dates), tzinfo=zone)
    return times
