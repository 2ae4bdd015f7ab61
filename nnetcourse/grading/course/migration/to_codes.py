"""From format 2, whose journal had grades and rules in Spanish words, to numbers and codes."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnetcourse.files import write_atomically
from nnetcourse.grading.course import synced
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import MASTER, MIGRATION, PAGE, Announced, Returned
from nnetcourse.grading.course.journal import Journal
from nnetcourse.grading.course.migration import old_notes
from nnetcourse.spanish import parse_number

if TYPE_CHECKING:
    from nnetcourse.grading.course.term import Term

Json = dict[str, Any]
_VIA = {"migración": MIGRATION, "página de puntuar": PAGE, "cuaderno de source/": MASTER}
_STATES = {
    "sin_entrega": "missing",
    "no presentado": "absent",
    "sin corregir": "ungraded",
    "revisar": "review",
}
_JUDGEMENTS = ("mark", "bonus", "remark")
#: A record's doubt began with the name of its part.
_NAMED_DOUBT = re.compile('("doubt": ?")«[^»"]*» '.encode())


def migrate(course: Course) -> None:
    for path in filter(Path.exists, (course.journal_file, *synced.copies(course))):
        _replace(path, b"".join(_Rewriter().lines(path)))
    for path in course.private.glob("cache/*/records/*.json"):
        _replace(path, _NAMED_DOUBT.sub(rb"\1", path.read_bytes()))
    for path in course.private.glob("cache/*/report.json"):
        path.unlink()


def journal_of(course: Course) -> Journal:
    """That of a course of any format, which is left as it is."""
    journal = Journal(course.journal_file)
    if course.journal_file.exists():
        journal.take_lines(_Rewriter().lines(course.journal_file))
    return journal


def _replace(path: Path, content: bytes) -> None:
    if content != path.read_bytes():
        write_atomically(path, content)


class _Rewriter:
    """A line that needs no change, or that is damaged, stays as it is."""

    def __init__(self) -> None:
        #: By assignment and student: whether they handed in as a team; and their last final grade.
        self._teams: set[tuple[str, str]] = set()
        self._grades: dict[tuple[str, str], float] = {}

    def lines(self, path: Path) -> Iterator[bytes]:
        for line in path.read_bytes().splitlines(keepends=True):
            try:
                new = self._line(json.loads(line))
                yield line if new == json.loads(line) else json.dumps(new).encode() + b"\n"
            except (ValueError, TypeError, LookupError):
                yield line

    def _line(self, events: list[Json]) -> list[Json]:
        for event in events:
            event["via"] = _VIA.get(event["via"], event["via"])
            if event["kind"] == "rules" and "text" in event:
                event["settings"] = {"text": event.pop("text")}
            if event["kind"] == "hand-in":
                self._hand_in(event)
        added = list(self._personal(events))
        for event in events:
            if event["kind"] == "announced":
                self._announced(event)
        if not any(event["kind"] == "returned" for event in events):
            added += self._returned(events)
        return [*events, *added]

    def _hand_in(self, event: Json) -> None:
        if event["team"]:
            self._teams.add((event["assignment"], event["student"]))
        if isinstance(event["refusal"], str):
            event["refusal"] = {"code": "text", "name": event["refusal"]} if event["refusal"] else None
            event["notes"] = [asdict(old_notes.coded(words)) for words in event["notes"]]

    def _personal(self, events: list[Json]) -> Iterable[Json]:
        """In format 1 each member of a team could have their own mark, which prevails over the others'."""
        marks = [event for event in events if event["kind"] in _JUDGEMENTS and event["via"] == MIGRATION]
        if any(event.get("personal") for event in marks):
            return []
        return [e | {"personal": True} for e in marks if (e["assignment"], e["student"]) in self._teams]

    def _announced(self, event: Json) -> None:
        for student, move in event["grades"].items():
            if isinstance(move[0], str):
                move[:] = map(_stated, move)
                if move[1]["state"] == "final":
                    self._grades[event["assignment"], student] = move[1]["value"]

    def _returned(self, events: list[Json]) -> Iterator[Json]:
        """What was sent to Moodle; and the grades that a course of format 1 came with."""
        for event in events:
            students = [event["student"]] if event["kind"] == "sent" else []
            if event["kind"] == "announced":
                students = [student for student, (old, new) in event["grades"].items() if old == new]
            for student in students:
                if (grade := self._grades.get((event["assignment"], student))) is not None:
                    about = {key: event[key] for key in ("assignment", "at", "by", "via")}
                    yield about | {"kind": "returned", "student": student, "grade": grade}


def _stated(words: str) -> Json:
    if words in _STATES:
        return {"state": _STATES[words], "value": None}
    state = "provisional" if words.endswith(")") else "final"
    return {"state": state, "value": parse_number(words.split()[0])}


def note_exported(term: "Term") -> None:
    """Format 1 kept no record of what it returned, but for its tables of grades."""
    for name in term.journal.assignments():
        table = term.course.root / "grades" / f"{name}.csv"
        if table.is_file() and not any(isinstance(e, Announced) for e in term.journal.about(name)):
            rows = csv.DictReader(table.read_text("utf-8-sig", "replace").splitlines(keepends=True))
            grades = {row.get("estudiante"): row.get("nota") or "" for row in rows}
            term.add(
                Returned(assignment=name, student=student, grade=float(grade))
                for student, grade in grades.items()
                if student in term.roster.students and re.fullmatch(r"\d+(\.\d+)?", grade)
            )
