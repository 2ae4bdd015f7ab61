"""One assignment of a small Moodle, with the habits of Moodle 5.0 that can cost a grade."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

MADRID = ZoneInfo("Europe/Madrid")
DAY = 86400
DUE = int(datetime(2025, 12, 14, 23, 59, tzinfo=MADRID).timestamp())
ID, CMID, COURSE = 5, 77, 2


@dataclass
class Grade:
    modified: int
    points: float = -1
    grader: int = -1
    comment: str | None = None
    files: dict = field(default_factory=dict)


@dataclass
class Attempt:
    time: int
    files: dict
    status: str = "submitted"
    #: By user, the grade that it had when the next attempt was opened.
    grades: dict = field(default_factory=dict)


@dataclass(eq=False)
class Person:
    user: int
    name: str
    email: str
    #: Their group's number and name; None for the default group.
    group: tuple | None = None
    extension: int = 0
    override: int | None = None
    state: str = ""
    #: Their grade is overridden in the gradebook; or the teacher's filter hides them.
    overridden: bool = False
    filtered: bool = False
    #: The grade that overrides theirs.
    in_gradebook: float | None = None
    #: Whether a marker other than the token's owner has been allocated to them.
    anothers: bool = False
    #: Whether they have a record of their own for their team's attempt, as whoever submits it does.
    took_part: bool = True
    #: That record, which the worksheet shows while their present team has no attempt.
    own_attempt: Attempt | None = None
    #: Of their latest attempt.
    grade: Grade | None = None
    #: In the course, rather than in the assignment.
    roles: tuple = ("student",)
    suspended: bool = False
    idnumber: str = ""

    @property
    def number(self):
        return self.user + 100


class Assignment:
    def __init__(self, people, maximum=10):
        self.people, self.maximum, self.due = {one.user: one for one in people}, maximum, DUE
        self.teams = self.blind = self.workflow = self.penalty = False
        self.takes_files, self.attempts, self._clock = True, {}, int(time.time())
        self.accepts_files, self.separate_groups, self.allocation = True, False, False
        self.online_text = False
        #: ``rubric`` or ``guide``. The rest are Moodle 5.0's defaults.
        self.method, self.reopening, self.max_attempts, self.pass_grade = None, "untilpass", 1, 0

    def __getitem__(self, name):
        return next(one for one in self.people.values() if one.email.startswith(f"{name}@"))

    def now(self):
        """Five minutes pass between any two things."""
        self._clock += 300
        return self._clock

    def owner(self, person):
        return (person.group or (0,))[0] if self.teams else person.user

    def hand_in(self, name, content, when=DUE - DAY, file="tarea0_xor.ipynb"):
        self.attempts[self.owner(self[name])] = [Attempt(when + 7, {file: content.encode()})]

    def reopen(self, name):
        """The new attempt has no files, and no grade."""
        owner = self.owner(self[name])
        for one in self.people.values():
            if self.owner(one) == owner:
                self.attempts[owner][-1].grades[one.user], one.grade = one.grade, None
        self.attempts[owner].append(Attempt(self.now(), {}, "reopened"))

    def save(self, name, content, when=DUE + 3 * DAY - 3600, status="draft"):
        """Saving a file makes the latest attempt a draft, until it is submitted."""
        attempts = self.attempts.setdefault(self.owner(self[name]), [])
        attempts[-1:] = [Attempt(when + 7, {"tarea0_xor.ipynb": content.encode()}, status)]

    def attempt(self, person):
        return self.attempts.get(self.owner(person), [None])[-1]

    def record(self, person):
        """Merely looking at a student makes one, dated as their submission."""
        attempt = self.attempt(person)
        person.grade = person.grade or Grade(attempt.time if attempt else self.now())
        return person.grade

    def type(self, name, **values):
        """What a teacher does in Moodle's own grader."""
        vars(self.record(self[name])).update(values, grader=1, modified=self.now())

    def grades(self):
        graded = (one for one in self.people.values() if one.grade and one.grade.points >= 0)
        return {one.email.partition("@")[0]: one.grade.points for one in graded}
