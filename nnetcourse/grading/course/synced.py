"""The second copies that a sync program leaves, when two computers have changed the journal or the rules."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import policy, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import (
    Announced,
    Event,
    Filed,
    GroupDeadline,
    HandIn,
    Layout,
    Merger,
    Registration,
    Renaming,
    RubricItem,
    Withdrawal,
)
from nnetcourse.grading.course.journal import LINE, author
from nnetcourse.grading.course.renaming import group_key, groups_in
from nnetcourse.grading.course.resemblance import documents_differ

#: Where a copy goes once the journal has all that it had.
SHELF = "fusionados"
_VIA = "sync"


class _Line(NamedTuple):
    text: bytes
    events: list[Event]

    @property
    def at(self) -> datetime:
        return max(event.at for event in self.events)

    @property
    def announces(self) -> bool:
        return all(isinstance(event, Announced) for event in self.events)

    @property
    def renames(self) -> bool:
        return any(isinstance(event, Renaming) for event in self.events)


def copies(course: Course) -> list[Path]:
    """A sync program adds its words to the file's name, or to its folder's."""
    beside = set(course.private.glob("*journal*.jsonl*")) - {course.journal_file}
    elsewhere = course.root.glob(f"{course.private.name}?*/{course.journal_file.name}")
    return sorted([*(path for path in beside if not path.name.startswith(".")), *elsewhere])


def other_rules(course: Course) -> Iterator[Path]:
    """The copies of ``curso.toml`` that would give other grades."""
    for copy in sorted(course.root.glob("curso?*.toml")):
        with suppress(CourseError, UnicodeDecodeError):
            if (
                policy.unchecked(course, copy.read_text("utf-8-sig")).settings()
                != policy.load(course).settings()
            ):
                yield copy


def merge(course: Course) -> list[Path]:
    """Bring each copy's lines into the journal, in order of time. Returns the copies that had any news.

    A copy that is damaged, or that cannot be merged without guessing, stays where it is.
    """
    merged = []
    for copy in copies(course):
        if copy.parent != course.private:  # the files of its hand-ins are not here
            continue
        try:
            if _merge_one(course.journal_file, copy):
                merged.append(copy)
        except (CourseError, FileNotFoundError):
            continue
        shelf = course.private / SHELF
        shelf.mkdir(exist_ok=True)
        copy.rename(next(path for n in count(1) if not (path := shelf / f"{n} {copy.name}").exists()))
    return merged


def _merge_one(journal: Path, copy: Path) -> bool:
    ours, theirs = _read(journal), _read(copy)
    our_texts, their_texts = {line.text for line in ours}, {line.text for line in theirs}
    # What the other computer announced is still to be said on this one.
    news = [line for line in theirs if line.text not in our_texts and not line.announces]
    if not news:
        return False
    if ours and ours[0].text not in their_texts and theirs[0].text not in our_texts:
        raise CourseError("Son de dos cursos.")
    shared = list(takewhile(lambda line: line.text in their_texts, ours))
    lines = [*shared, *_interleaved(ours[len(shared) :], news)]
    brought = {e.assignment for line in lines[len(shared) :] for e in line.events if _is_work(e)}
    closing = [Merger(file=copy.name, by=author(), via=_VIA)]
    refiling = [Filed(assignment=name, lost=True, via=_VIA) for name in sorted(brought)]
    texts = [*(line.text for line in lines), stored.dump(LINE, [*closing, *refiling])]
    write_atomically(journal, b"\n".join(texts) + b"\n")
    return True


def _is_work(event: Event) -> bool:
    return isinstance(event, HandIn | Withdrawal)


def _read(path: Path) -> list[_Line]:
    texts = filter(None, map(bytes.strip, path.read_bytes().splitlines()))
    return [line for text in texts if (line := _Line(text, stored.parse(LINE, text, path))).events]


def _interleaved(ours: list[_Line], theirs: list[_Line]) -> list[_Line]:
    """What one side did after renaming something goes last, since all of the other has the old names."""
    our_first, their_first = (list(takewhile(lambda line: not line.renames, own)) for own in (ours, theirs))
    our_rest, their_rest = ours[len(our_first) :], theirs[len(their_first) :]
    if our_rest and their_rest:
        raise CourseError("En las dos se han cambiado nombres.")
    if _is_name_taken(our_rest, theirs) or _is_name_taken(their_rest, ours):
        raise CourseError("Un nombre es de una tarea o de un grupo distinto en cada una.")
    our_releases, their_releases = _releases(ours), _releases(theirs)
    if any(our_releases.get(name, digest) != digest for name, digest in their_releases.items()):
        raise CourseError("Una tarea se ha generado de un modo distinto en cada una.")
    our_documents, their_documents = _documents(ours), _documents(theirs)
    if any(documents_differ(our_documents.get(id, ""), text) for id, text in their_documents.items()):
        raise CourseError("Un correo es de una persona distinta en cada una.")
    our_items, their_items = _rubric_items(ours), _rubric_items(theirs)
    if any(our_items.get(key, text) != text for key, text in their_items.items()):
        raise CourseError("Una letra de una rúbrica es un criterio distinto en cada una.")
    return [*heapq.merge(our_first, their_first, key=lambda line: line.at), *our_rest, *their_rest]


def _is_name_taken(renaming: list[_Line], others: list[_Line]) -> bool:
    """Whether one side has given an assignment or a group a name that the other uses for a new one."""
    theirs = [event for line in others for event in line.events]
    if _new_names(renaming, "assignment", str) & {event.assignment for event in theirs}:
        return True
    groups = (event.group for event in theirs if isinstance(event, Registration | GroupDeadline))
    used = {group_key(name) for text in groups for name in groups_in(text)}
    return bool(_new_names(renaming, "group", group_key) & used)


def _new_names(lines: list[_Line], what: str, key: Callable[[str], str]) -> set[str]:
    """The keys of those that these lines give, and that nothing renamed in them had."""
    events = (event for line in lines for event in line.events)
    moves = [event.names for event in events if isinstance(event, Renaming) and event.what == what]
    return {key(new) for move in moves for new in move.values()} - {
        key(old) for move in moves for old in move
    }


def _releases(lines: list[_Line]) -> dict[str, str]:
    """By assignment, the digest of its last release. Each has its own names for its parts."""
    events = (event for line in lines for event in line.events if isinstance(event, Layout))
    return {event.assignment: event.digest for event in events}


def _documents(lines: list[_Line]) -> dict[str, str]:
    entries = (event for line in lines for event in line.events if isinstance(event, Registration))
    return {entry.student: entry.document for entry in entries}


def _rubric_items(lines: list[_Line]) -> dict[tuple[str, str, str], str]:
    items = (event for line in lines for event in line.events if isinstance(event, RubricItem))
    return {(item.assignment, item.part, item.id): item.text for item in items}
