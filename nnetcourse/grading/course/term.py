"""A course at work: its journal under the one lock, with all that was decided elsewhere brought in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import deadlines, gradebook, handins, policy, released, stored
from nnetcourse.grading.course.directory import Course, Identity
from nnetcourse.grading.course.events import MIGRATION, POLICY_FILE, Event, Rules
from nnetcourse.grading.course.exceptions import Exceptions
from nnetcourse.grading.course.journal import Journal, latest
from nnetcourse.grading.course.migration import migrate
from nnetcourse.grading.course.roster import Roster

_PATIENCE = 300


@contextmanager
def lock(path: Path, wait: float, busy: str) -> Iterator[None]:
    """It dies with its process."""
    try:
        held = FileLock(path).acquire(timeout=wait, poll_interval=0.01)
    except Timeout as error:
        raise CourseError(f"{busy} Espera a que termine.") from error
    with held:
        yield


def bring_up_to_date(course: Course) -> None:
    """Migrate it if an earlier release stored it, for a command that does not open its journal."""
    if stored.load(Identity, course.identity_file).format != stored.FORMAT:
        with Term(course, MIGRATION).locked():
            pass


class Term:
    """Use it only while ``locked``. ``command`` is what the journal will say that its events came by."""

    gradebook: gradebook.Gradebook

    def __init__(self, course: Course, command: str) -> None:
        self.course, self.command, self.policy = course, command, policy.load(course)
        self.journal = Journal(course.journal_file)
        self.released = cache(lambda assignment: released.read(course, self.gradebook, assignment))
        self._roster, self._revision = Roster(), 0
        #: The events that this command has stored.
        self.added: list[Event] = []

    @contextmanager
    def locked(self) -> Iterator[Self]:
        with lock(self.course.private / ".journal.lock", _PATIENCE, "Otra orden está usando el curso."):
            if migrate(self.course, self.policy.zone):
                self.policy = policy.load(self.course)
            self.journal.read()
            with gradebook.opened(self.course) as self.gradebook:
                with self.gradebook.typed() as typed:
                    self.add(event for event in typed if not self._has(event))
                yield self

    def _has(self, event: Event) -> bool:
        """Whether it was stored by a command that was killed before it could say so."""
        return any(
            old == event and old.at == event.at for old in self.journal.about(event.assignment, event.student)
        )

    @property
    def roster(self) -> Roster:
        if self._revision != self.journal.revision:
            self._roster, self._revision = Roster(), self.journal.revision
        return self._roster.follow(self.journal)

    def add(self, events: Iterable[Event], via: str = "") -> None:
        self.journal.add(events := list(events), via or self.command)
        self.added += events

    def read_policy(self) -> Exceptions:
        """Bring in what has been edited in ``curso.toml``."""
        self.policy = policy.load(self.course)
        exceptions = Exceptions(self.policy, self.journal, self.roster, self.released, self.counting)
        rules = Rules(text=str(self.policy))
        news = [rules] * (rules != latest(self.journal.about(""), Rules))
        self.add([*news, *exceptions.edits()], POLICY_FILE)
        return exceptions

    def decide(self, *events: Event) -> None:
        """Store decisions, and take out of ``curso.toml`` whatever they overrule."""
        exceptions = self.read_policy()
        self.add(events)
        overruled = filter(None, (exceptions.written.get(exceptions.subject(event)) for event in events))
        if edits := {keys: None for keys, _ in overruled}:
            policy.edit(self.course, edits)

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
        about, roster = self.journal.about, self.roster
        if due := deadlines.shared(about(assignment), roster[student].groups):
            due = deadlines.own(due, about(assignment, *roster.ids(student))).astimezone(self.policy.zone)
        return deadlines.Conditions(due, self.policy.late_in(assignment))
