"""From formats 1 and 2, whose ``curso.toml`` could hold extensions, points and grades, to the journal."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import policy, policy_edits
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import POLICY_FILE, Deadline, Event, HandIn, WholeGrade, Worth

if TYPE_CHECKING:
    from nnetcourse.grading.course.term import Term


def original(course: Course) -> Path:
    """``curso.toml`` as it was, while the migration lasts."""
    return course.private / "curso-anterior.toml"


def tables(text: str) -> dict[tuple[str, str], Any]:
    """By assignment and key, each table of decisions. A text that cannot be read has none."""
    try:
        own = tomllib.loads(text).get("tareas", {})
        return {(name, key): own[name][key] for name in own for key in policy.DECISIONS if key in own[name]}
    except (ValueError, TypeError, RecursionError):
        return {}  # reading its rules will say why


def rules_alone(course: Course) -> str:
    """The text of ``curso.toml`` without its decisions."""
    removals: policy_edits.Changes = {("tareas", *keys): None for keys in tables(policy.written(course))}
    return policy_edits.edited(course, removals) if removals else policy.written(course)


def migrate(term: "Term") -> None:
    """The journal gets what the file says and it does not yet, and the undoing of what is no longer there."""
    course, kept = term.course, original(term.course)
    text = kept.read_text("utf-8") if kept.exists() else policy.written(course)
    events = list(_Decisions(term).news(text))
    write_atomically(kept, text)
    term.add(events, POLICY_FILE)
    if (rules := rules_alone(course)) != policy.written(course):
        policy_edits.write(course, rules)


class _Decisions:
    def __init__(self, term: "Term") -> None:
        self._term = term
        decisions = (event for event in term.journal.events if type(event) in (Deadline, Worth, WholeGrade))
        #: The journal's last word on each subject.
        self._decided = {self._subject(event): event for event in decisions}

    def news(self, text: str) -> Iterator[Event]:
        written = {self._subject(event): event for event in self._written(text)}
        for subject, event in written.items():
            before = self._decided.get(subject)
            if not before or before.via != POLICY_FILE or replace(before, student=event.student) != event:
                yield event
        for subject, before in self._decided.items():
            if before.via == POLICY_FILE and subject not in written:
                which: dict[str, Any] = {"part": before.part} if isinstance(before, Worth) else {}
                undone = type(before)(assignment=before.assignment, student=before.student, **which)
                if undone != before:
                    yield undone

    def _subject(self, event: Event) -> object:
        about = event.part if isinstance(event, Worth) else self._term.roster[event.student].person
        return type(event), event.assignment, about

    def _written(self, text: str) -> Iterator[Event]:
        readers: dict[str, Callable[[str, str, Any], Event]] = {
            "puntos": self._worth,
            "prorrogas": self._extension,
            "notas": self._grade,
        }
        for (assignment, kind), table in tables(text).items():
            where = f"En curso.toml, tareas.{assignment}.{kind}"
            try:
                yield from (readers[kind](assignment, key, value) for key, value in table.items())
            except CourseError as error:
                raise CourseError(f"{where}: {error}") from error
            except (ValueError, TypeError, LookupError, AttributeError) as error:
                raise CourseError(f"{where} tiene un valor que no vale. Corrígelo, o bórralo.") from error

    def _worth(self, assignment: str, part: str, points: float) -> Event:
        if not 0 <= points <= 1e6:
            raise ValueError(points)
        key = self._term.released(assignment).find(part).cell
        return Worth(assignment=assignment, part=key, points=float(points))

    def _extension(self, assignment: str, who: str, moment: datetime) -> Event:
        if type(moment) is date:
            moment = datetime.combine(moment, time(23, 59))
        moment = moment.replace(tzinfo=moment.tzinfo or self._term.policy.zone)
        return Deadline(assignment=assignment, student=self._term.roster.find(who).id, moment=moment)

    def _grade(self, assignment: str, who: str, given: dict[str, Any]) -> Event:
        """``entrega`` starts the hash of the files that it is for; by default, those that counted then."""
        term, student = self._term, self._term.roster.find(who).id
        if not 0 <= given["nota"] <= 10:
            raise ValueError(given)
        grade, comment = float(given["nota"]), str(given.get("comentario", ""))
        event = WholeGrade(assignment=assignment, student=student, grade=grade, comment=comment)
        ids = (student, *term.roster.ids(student))
        if (files := given.get("entrega")) is not None:
            own = term.journal.about(assignment, *ids)
            works = (each.work for each in own if isinstance(each, HandIn) and each.files.startswith(files))
            return replace(event, work=files and next(works, files))
        before = self._decided.get(self._subject(event))
        if isinstance(before, WholeGrade) and (before.grade, before.via) == (grade, POLICY_FILE):
            return replace(event, work=before.work)
        counting = (term.counting(assignment, id) for id in ids)
        return replace(event, work=next((now.hand_in.work for now in counting if now), ""))
