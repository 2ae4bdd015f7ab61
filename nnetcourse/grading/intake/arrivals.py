"""When each submission reached the exchange, kept where no student can write.

The exchange itself has only its files' change times, which nobody can forge and no backup preserves. A record
names the files that it saw, so it says nothing of a submission that is altered afterwards.
"""

import hashlib
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nnetcourse.grading.course import stored
from nnetcourse.grading.course.directory import Course


@dataclass(frozen=True)
class Arrival(stored.Versioned):
    time: datetime
    #: The hash of its files, as in a ``HandIn``. Empty if they could not be taken.
    parcel: str
    #: Whether someone made it under another's name. A copy made without the owners no longer tells.
    is_forged: bool


def is_recorded(course: Course, folder: Path) -> bool:
    return _file(course, folder).exists()


def load(course: Course, folder: Path) -> Arrival | None:
    """The record of this folder of the exchange; None if there is none, or it is damaged."""
    return stored.cached(Arrival, _file(course, folder))


def save(course: Course, folder: Path, arrival: Arrival) -> None:
    stored.save(_file(course, folder), arrival)


def _file(course: Course, folder: Path) -> Path:
    name = hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:32]
    return course.private / "arrivals" / f"{name}.json"
