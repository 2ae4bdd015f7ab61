"""A course at work: its journal under the one lock, with all that was decided elsewhere brought in."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.grading.course import (
    assignments,
    deadlines,
    gradebook,
    handins,
    layouts,
    policy,
    released,
    spare,
    stored,
    synced,
)
from nnetcourse.grading.course.directory import Course, Identity
from nnetcourse.grading.course.events import MIGRATION, POLICY_FILE, Event, Layout, Renaming, Rules
from nnetcourse.grading.course.journal import Journal, latest
from nnetcourse.grading.course.policy import Policy
from nnetcourse.grading.course.released import Released
from nnetcourse.grading.course.renaming import GONE
from nnetcourse.grading.course.roster import Roster

_PATIENCE = 300
_BUSY = "Otra orden está usando el curso."


def _acquired(held: FileLock, wait: float, busy: str) -> FileLock:
    try:
        held.acquire(timeout=wait, poll_interval=0.01)
    except Timeout as error:
        raise CourseError(f"{busy} Espera a que termine.") from error
    return held


@contextmanager
def lock(path: Path, wait: float, busy: str) -> Iterator[FileLock]:
    """It dies with its process."""
    held = _acquired(FileLock(path), wait, busy)
    try:
        yield held
    finally:
        held.release()


def _say_what_changes(before: Policy, now: Policy) -> None:
    """These rules move no assignment's grade, so nothing else would show an edit that was not meant."""
    if before.zone != now.zone:
        console.say(
            f"Aviso: las horas son ahora las de {now.zone}. Los plazos y las entregas de Moodle anteriores "
            f"se leyeron en {before.zone}. Si no era su zona, repite «due» y «collect»."
        )
    old, new = before.of_the_final_grade(), now.of_the_final_grade()
    if added := [rule for rule in new if rule not in old]:
        console.say(f"Nuevo en curso.toml: {' '.join(added)}")
    if gone := [rule for rule in old if rule not in new]:
        console.say(f"Ya no está en curso.toml: {' '.join(gone)}")


def bring_up_to_date(course: Course) -> None:
    """Migrate it, and follow any renamed assignment, for a command that has no other use for its journal."""
    with Term(course, "open").locked():
        pass


class Term:
    """Use it only while ``locked``. ``command`` is what the journal will say that its events came by.

    ``confirmed`` is an assignment's old name and its new one, if the instructor has just said so.
    """

    gradebook: gradebook.Gradebook

    def __init__(self, course: Course, command: str, confirmed: tuple[str, str] | None = None) -> None:
        self.course, self.command, self._confirmed = course, command, confirmed
        self.journal = Journal(course.journal_file)
        self.released = cache(self._released)
        self._roster, self._revision = Roster(), 0
        self._is_new = True
        #: The events that this command has stored.
        self.added: list[Event] = []
        #: It is shown the events that are about to be stored, and may refuse them.
        self.guard: Callable[[list[Event]], None] | None = None

    @cached_property
    def policy(self) -> Policy:
        """As of its first use, or of the last ``read_policy``."""
        return policy.load(self.course)

    @contextmanager
    def locked(self) -> Iterator[Self]:
        with lock(self.course.private / ".journal.lock", _PATIENCE, _BUSY) as self._held:
            if stored.load(Identity, self.course.identity_file).format != stored.FORMAT:
                from nnetcourse.grading.course.migration import migrate

                spare.discard(self.course)
                migrate(Term(self.course, MIGRATION))
            with spare.kept(self.course), self.reading():
                assignments.finish(self.course, self.journal, self.gradebook, self.command)
                if self._is_new:
                    self._is_new = False
                    self._follow_assignments()
                    assignments.shelve_strays(self.course, self.journal)
                yield self

    @contextmanager
    def reading(self) -> Iterator[None]:
        """With the journal read, and the gradebook open. The caller holds the lock."""
        with gradebook.opened(self.course) as self.gradebook:
            self._catch_up()
            yield

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        """So that others can work while a person is asked something."""
        self._held.release()
        try:
            yield
        finally:
            _acquired(self._held, _PATIENCE, _BUSY)
        self._catch_up()

    def _catch_up(self) -> None:
        for merged in synced.merge(self.course):
            spare.discard(self.course)
            console.say(f"Se ha unido al diario lo que había en «{merged.name}».")
        before = self.journal.revision, len(self.journal.events)
        self.journal.read()
        if before != (self.journal.revision, len(self.journal.events)):
            self.released.cache_clear()
        with self.gradebook.typed() as typed:
            self._store([event for event in typed if not self.journal.has(event)])

    def _follow_assignments(self) -> None:
        if names := assignments.renamed(self.course, self.journal):
            if not (self._confirmed and self._confirmed in names.items()):
                assignments.require_no_name_reused(self.course, names)
            self.rename(names)

    def rename(self, names: dict[str, str]) -> None:
        """These assignments have new names in ``source/`` or ``curso.toml``."""
        self.added.append(assignments.rename(self.course, self.journal, self.gradebook, names, self.command))
        self.released.cache_clear()
        for old, new in names.items():
            if GONE not in new:
                console.say(f"«{old}» se llama ahora «{new}», y conserva sus entregas y sus notas.")

    def stamp(self) -> None:
        """Write its token in each assignment that needs one."""
        self._follow_assignments()
        assignments.stamp(self.course, self.journal, self.command)

    def _released(self, assignment: str) -> Released:
        """A release that is new to the journal enters it, with the names that it changes."""
        now = released.read(self.course, self.gradebook, assignment)
        news = layouts.news(self._layouts(assignment), now)
        if any(isinstance(event, Renaming) for event in news):
            self.gradebook.forget(assignment)
        self._store(news)
        return replace(now, layouts=self._layouts(assignment))

    def _layouts(self, assignment: str) -> tuple[Layout, ...]:
        return tuple(event for event in self.journal.about(assignment) if isinstance(event, Layout))

    @property
    def roster(self) -> Roster:
        if self._revision != self.journal.revision:
            self._roster, self._revision = Roster(), self.journal.revision
        return self._roster.follow(self.journal)

    def add(self, events: Iterable[Event], via: str = "") -> None:
        """Store them, all or none."""
        events = list(events)
        if events and self.guard:
            self.guard(events)
        self._store(events, via)

    def _store(self, events: list[Event], via: str = "") -> None:
        self.journal.add(events, via or self.command)
        self.added += events

    def supposing(self, *events: Event, rules: Policy | None = None) -> "Term":
        """The term as it would be with these events, or these rules. It is only for reading."""
        other = copy.copy(self)
        other.journal, other.policy = self.journal.supposing(events), rules or self.policy
        other._roster = Roster()
        return other

    def read_policy(self) -> None:
        """Bring in what has been edited in ``curso.toml``."""
        self._follow_assignments()
        self.policy = policy.load(self.course)
        rules = Rules(settings=self.policy.settings())
        if rules != (before := latest(self.journal.about(""), Rules)):
            self.add([rules], POLICY_FILE)
            if before and "text" not in before.settings:
                _say_what_changes(Policy.model_validate(before.settings), self.policy)

    def counting(self, assignment: str, student: str) -> handins.Counting | None:
        return handins.worthwhile(
            self.journal.about(assignment, student),
            lambda time: self.conditions(assignment, student).forfeits(time),
        )

    def submitters(self, assignment: str) -> dict[str, handins.Counting]:
        everyone = sorted(self.journal.students(assignment))
        return {student: now for student in everyone if (now := self.counting(assignment, student))}

    def deadline(self, assignment: str) -> datetime | None:
        return deadlines.general(self.journal.about(assignment))

    def conditions(self, assignment: str, student: str) -> deadlines.Conditions:
        """The student's own deadline, by group and extension, and the assignment's late rule."""
        own = self.journal.about(assignment, *self.roster.ids(student))
        if due := self.shared_deadline(assignment, student) or deadlines.alone(own):
            due = deadlines.own(due, own).astimezone(self.policy.zone)
        return deadlines.Conditions(due, self.policy.late_in(assignment))

    def shared_deadline(self, assignment: str, student: str) -> datetime | None:
        """That of the student's groups in this assignment, or else of the class."""
        events = self.journal.about(assignment)
        if not deadlines.by_group(events):
            return deadlines.general(events)
        history = self.journal.about("", *self.roster.ids(student))
        return deadlines.shared(events, deadlines.groups_for(events, history))
