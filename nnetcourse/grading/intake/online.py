"""Collecting through Moodle's web services. The course is not locked while waiting for Moodle."""

import hashlib
import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import MoodleLink
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.identities import Identities
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.sources import SUBMISSION_LIMIT, Member, Refused, parts_of
from nnetcourse.grading.moodle import settings, tokens
from nnetcourse.grading.moodle.activity import Activity, Upload
from nnetcourse.grading.moodle.participants import Listing
from nnetcourse.grading.moodle.site import Json, Rejected, Site, each
from nnetcourse.grading.moodle.worksheet import Worksheet


def linked(term: Term, assignment: str) -> Activity:
    if not (link := latest(term.journal.about(assignment), MoodleLink)):
        raise CourseError(
            f"«{assignment}» no está enlazada con Moodle. Ejecuta «nnetcourse moodle DIRECCIÓN»."
        )
    activity = Activity(tokens.site(link.site), link.course, link.activity)
    _forget_outdated_worksheet(term, assignment, activity.settings["grade"])
    return activity


def _forget_outdated_worksheet(term: Term, assignment: str, maximum: float) -> None:
    """Delete the course's copy of the last one, if ``export`` would fill it in on another scale."""
    kept = term.course.worksheet(assignment)
    with suppress(CourseError, FileNotFoundError):
        listing = Worksheet.read(kept).listing(term.policy.zone, grades=True)
        if any(one.maximum != maximum for one in listing.participants):
            kept.unlink()


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _signature(file: Json) -> list[object]:
    return [file[key] for key in ("fileurl", "filesize", "timemodified")]


def fetch(term: Term, assignment: str, folder: Path) -> tuple[list[Parcel], Listing]:
    """Download into ``folder`` what neither the journal nor an interrupted run already has."""
    activity = linked(term, assignment)
    settings.require_files(activity.settings)
    listing, uploads = activity.read()
    identities, parcels, wanted = Identities(term, assignment, listing), [], []
    for upload in uploads:
        parcels.append(parcel := _parcel(upload, folder))
        own = (term.journal.about(assignment, identities.student(one).id) for one in upload.members)
        if not all(
            any(old.files and old.listed == parcel.listed for old in handins.arrivals(e)) for e in own
        ):
            with suppress(Refused):  # unpacking will say so
                SUBMISSION_LIMIT.check(len(upload.files), sum(file["filesize"] for file in upload.files))
                wanted += upload.files
    folder.mkdir(parents=True, exist_ok=True)
    list(each(partial(_download, activity.site, folder), wanted, "Descargando"))
    return parcels, listing


def _parcel(upload: Upload, folder: Path) -> Parcel:
    members = [
        Member(parts, file["filesize"], partial(_open, folder / _hash(_signature(file))))
        for file in upload.files
        if (parts := parts_of(f"{file['filepath']}/{file['filename']}"))
    ]
    listed = _hash([str(upload.members[0].time), *map(_signature, upload.files)])
    return Parcel(upload.label, upload.number, members, tuple(upload.members), listed, upload.is_earlier)


def _download(site: Site, folder: Path, file: Json) -> None:
    if not (target := folder / _hash(_signature(file))).exists():
        with suppress(Rejected):
            with (draft := target.with_suffix(".tmp")).open("w+b") as stream:
                site.download(file, stream)
            draft.replace(target)


def _open(path: Path) -> IO[bytes]:
    if not path.exists():
        raise Refused("bad-download")
    return path.open("rb")
