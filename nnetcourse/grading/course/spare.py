"""A second copy of the journal, which brings back what is lost if an older journal is put in its place."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from nnetcourse.grading.course.directory import Course

#: How many of the last bytes are compared. Each line has its time, so that is enough.
_TAIL = 4096


@contextmanager
def kept(course: Course) -> Iterator[None]:
    """Bring it up to date before the journal is read, and after it is written."""
    _update(course)
    try:
        yield
    finally:
        _update(course)


def _update(course: Course) -> None:
    """Add the journal's new lines to it.

    If the journal does not continue it, it is first left beside the journal as a sync program leaves a copy.
    """
    if not course.journal_file.exists():
        return
    path = _path(course)
    size, tail = _end(path)
    with course.journal_file.open("rb") as journal:
        journal.seek(size - len(tail))
        if journal.read(len(tail)) != tail:
            names = (course.private / f"journal (respaldo {number}).jsonl" for number in count(1))
            path.rename(next(name for name in names if not name.exists()))
            journal.seek(0)
        news = journal.read()
    if whole_lines := news[: news.rfind(b"\n") + 1]:
        with path.open("ab") as spare:
            spare.write(whole_lines)


def discard(course: Course) -> None:
    """For whoever writes the journal anew with all that it had."""
    _path(course).unlink(missing_ok=True)


def _path(course: Course) -> Path:
    return course.private / "respaldo.jsonl"


def _end(path: Path) -> tuple[int, bytes]:
    """Its size, and its last bytes."""
    if not path.exists():
        return 0, b""
    with path.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - _TAIL))
        return size, stream.read()
