"""An assignment's class as Moodle has it, whether it came in a worksheet or from the web services."""

from dataclasses import dataclass
from datetime import datetime

from nnetcourse.spanish import rounded


@dataclass(frozen=True)
class Participant:
    #: Moodle's number for them in this assignment, and in the whole site. Either may be unknown.
    number: int | None = None
    user: int | None = None
    #: Both are empty while marking is blind.
    name: str = ""
    email: str = ""
    #: The team that they hand in with.
    group: str = ""
    submitted: bool = False
    draft: bool = False
    #: They have been given another attempt, and the one that they handed in cannot be seen.
    reopened: bool = False
    time: datetime | None = None
    #: A worksheet says that their deadline has passed with no hand-in.
    overdue: bool = False
    #: Their own deadline, after any override or extension; and whether Moodle would not tell it.
    due: datetime | None = None
    due_hidden: bool = False
    #: Their grade is locked or overridden in the gradebook. None if Moodle has not told.
    locked: bool | None = None
    #: Their grade in Moodle, to within ``precision``, out of ``maximum``.
    grade: float | None = None
    precision: float = 0.001
    maximum: float = 10
    #: When their grade or its feedback last changed, as a timestamp. A worksheet has only the minute.
    modified: int = 0
    #: That grade is an earlier attempt's, and the one that they have submitted since has none.
    awaits_grade: bool = False

    def scaled(self, grade: float) -> float:
        """A grade of 0-10, on their scale."""
        return min(rounded(grade * self.maximum / 10), self.maximum)

    def has(self, points: float) -> bool:
        return self.grade is not None and abs(self.grade - points) <= self.precision

    def __str__(self) -> str:
        return self.name or self.email or f"Participante {self.number or self.user}"


@dataclass(frozen=True)
class Listing:
    #: What to call it in a message.
    source: str
    participants: list[Participant]
    #: Whether it is Moodle as it is now. A worksheet may be of any age.
    live: bool = False
    #: Whether it has everyone's deadline, and not just extensions.
    dated: bool = False
    #: The deadline of whoever has no override. A worksheet does not tell it from the others.
    deadline: datetime | None = None
    #: Somebody's deadline is hidden, and what Moodle calls the general one may be that of a teacher's group.
    hides_deadline: bool = False
    workflow: bool = False
    blind: bool = False
    #: Whether Moodle takes off its own penalty for lateness.
    penalises: bool = False
    #: The settings that keep part of the class from this teacher, in words.
    limits: str = ""
