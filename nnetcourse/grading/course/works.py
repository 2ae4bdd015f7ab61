"""Handed-in files, kept by their content and never changed."""

import hashlib
import json
import shutil
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import count
from pathlib import Path

from nnetcourse.files import files_in, hash_files, remove_folder
from nnetcourse.grading.course import dates
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.notes import Note
from nnetcourse.notebook import cells

#: What nbgrader's exchange adds to a submission.
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
#: What Moodle's zip adds, and its web services do not.
_ONLINE_TEXT = "onlinetext.html"
_MAX_STAMP = 1024


def kept(course: Course, files: str) -> Path:
    return course.private / "work" / files[:32]


def scratch(course: Course, name: str) -> Path:
    """An empty folder on the course's disk, for whoever holds its lock."""
    remove_folder(folder := course.private / "scratch" / name)
    folder.mkdir(parents=True)
    return folder


def own(folder: Path) -> list[Path]:
    return [path for path in files_in(folder) if path not in (folder / TIMESTAMP, folder / SECRET)]


def digest(folder: Path) -> str:
    return hash_files(folder, own(folder))


def stamp(path: Path) -> str:
    """What one of the exchange's files says, if it is there."""
    with suppress(OSError, ValueError):
        if path.is_file() and not path.is_symlink():
            with path.open(encoding="utf-8-sig") as stream:
                return stream.read(_MAX_STAMP)
    return ""


def time_of(folder: Path, zone: tzinfo) -> datetime | None:
    with suppress(ValueError):
        return dates.parse(stamp(folder / TIMESTAMP), zone).astimezone(zone)
    return None


def keep(course: Course, folder: Path) -> HandIn:
    """Keep a copy of the folder's files, and say what they are. A link is never followed."""
    files, paths = digest(folder), own(folder)
    if odd := [
        p for p in (folder.parent, folder, *paths) if p.is_symlink() or (p in paths and not p.is_file())
    ]:
        name = cells.text(odd[0].name)
        return HandIn(files=files, work=files, refusal=Note("link-placed", name))
    if not (target := kept(course, files)).exists():
        draft = scratch(course, "keep")
        for path in paths:
            (copy := draft / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        target.parent.mkdir(exist_ok=True)
        draft.rename(target)
    return HandIn(files=files, work=work_of(paths), secret=stamp(folder / SECRET))


def shelve(course: Course, folder: Path, student: str, assignment: str) -> None:
    """Move a folder of ``submitted/`` to ``anteriores/``."""
    (course.root / "anteriores").mkdir(mode=0o700, exist_ok=True)
    (shelf := course.root / "anteriores" / student / assignment).mkdir(parents=True, exist_ok=True)
    folder.rename(next(path for number in count(1) if not (path := shelf / str(number)).exists()))


def work_of(files: list[Path]) -> str:
    """The same for a notebook that was only run, saved again or renamed, or whose prose was respaced."""
    notebooks, parts = list(filter(cells.is_notebook, files)), []
    for path in files:
        if path.name == _ONLINE_TEXT:
            continue
        content: object = None
        if path in notebooks:
            with suppress(cells.Unreadable):
                content = [
                    (c.kind, c.grade_id, c.source.rstrip() if c.kind == "code" else c.answer)
                    for c in cells.read(path)
                    if c.gist
                ]
        name = "" if [path] == notebooks else path.name
        parts.append(json.dumps([name, content or hash_files(path.parent, [path])]))
    return hashlib.sha256("".join(sorted(parts)).encode()).hexdigest()
