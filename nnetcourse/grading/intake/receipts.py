"""What is known of how each submission arrived."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import dates
from nnetcourse.grading.course.directory import Course

FORMAT = 1


@dataclass(frozen=True)
class Receipt:
    #: Hash of the files as they arrived, so that collecting them again undoes no repair made by hand.
    digest: str = ""
    #: The name and the number on Moodle's folder: a participant's or, if ``team``, a group's.
    label: str = ""
    number: int | None = None
    team: bool = False
    notes: tuple[str, ...] = ()
    #: Why the latest submission could not be taken.
    refusal: str = ""
    #: Hash of the student's folder at that time: the refusal stands until someone changes the folder.
    refused_at: str = ""


def _folder(course: Course, assignment: str) -> Path:
    return course.private / "receipts" / assignment


def save(course: Course, student: str, assignment: str, receipt: Receipt) -> None:
    text = json.dumps({"format": FORMAT, **asdict(receipt)})
    write_atomically(_folder(course, assignment) / f"{student}.json", text)


def remove(course: Course, student: str, assignment: str) -> None:
    (_folder(course, assignment) / f"{student}.json").unlink()


def load(course: Course, assignment: str) -> dict[str, Receipt]:
    """By student."""
    receipts = {}
    for path in _folder(course, assignment).glob("*.json"):
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("format") != FORMAT:
                raise ValueError(path)
            receipts[path.stem] = Receipt(**stored | {"notes": tuple(stored["notes"])})
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(
                f"«{path}» está dañado, o es de otra versión. Bórralo, y recoge las entregas de nuevo."
            ) from error
    return receipts


def worksheet_copy(course: Course, assignment: str) -> Path:
    """The last worksheet that the assignment was collected with."""
    return _folder(course, assignment) / "hoja.csv"


def submission_time(folder: Path, zone: tzinfo) -> datetime | None:
    """From nbgrader's ``timestamp.txt``, which ``collect`` never takes from a student."""
    try:
        return dates.parse((folder / "timestamp.txt").read_text("utf-8-sig"), zone)
    except (OSError, ValueError):
        return None
