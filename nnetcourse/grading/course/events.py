"""All that the journal can say. Of two decisions on one thing the later stands, and None undoes it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from nnetcourse.grading.course.notes import Note

#: Where a decision came from, if not from one of our commands.
FORMGRADER, POLICY_FILE, FOLDER = "Formgrader", "curso.toml", "submitted/"
MIGRATION, PAGE, MASTER = "migration", "page", "master"
#: The answers that count beside the right ones: all of them, or those that an earlier reference accepted.
Accepted = Literal["all", "previous"]


@dataclass(frozen=True, kw_only=True)
class Event:
    """About a student's assignment; or, where one of the two is empty, about all of them."""

    assignment: str = ""
    student: str = ""
    at: datetime = field(default_factory=partial(datetime.now, UTC), compare=False)
    by: str = field(default="", compare=False)
    via: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class Enrolment(Event):
    """Who an id is. None leaves that detail as it was."""

    kind: Literal["enrolment"] = "enrolment"
    name: str | None = None
    email: str | None = None
    removed: bool = False


@dataclass(frozen=True, kw_only=True)
class Registration(Event):
    """All that the class list says of a person."""

    kind: Literal["registration"] = "registration"
    #: The surnames are empty if the list does not tell them from the name.
    surnames: str = ""
    given_name: str = ""
    document: str = ""
    group: str = ""
    withdrawn: bool = False
    #: Withdrawn only because a list lacked them, so that a list that has them brings them back.
    missing: bool = False
    #: It is ``unknown`` after a list that has the staff too, and does not say who they are.
    role: Literal["student", "staff", "unknown"] = "student"


@dataclass(frozen=True, kw_only=True)
class Sameness(Event):
    """Whether this student and the ``other`` are one person, who is then known as the ``other``."""

    kind: Literal["sameness"] = "sameness"
    other: str
    same: bool


@dataclass(frozen=True, kw_only=True)
class Renaming(Event):
    """From here on, all earlier events read as if they had always had the new names."""

    kind: Literal["renaming"] = "renaming"
    #: Parts are those of its assignment.
    what: Literal["assignment", "part", "group"]
    #: By old name. They all change at once, so two may swap.
    names: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Token(Event):
    """What is written in the assignment, by which it is known under any name; see ``assignments``."""

    kind: Literal["token"] = "token"
    token: str


@dataclass(frozen=True, kw_only=True)
class Dropping(Event):
    """The assignment was taken out of the course on purpose, and what it had is to count for nobody."""

    kind: Literal["dropping"] = "dropping"


@dataclass(frozen=True)
class LaidCell:
    """One of nbgrader's cells in a release."""

    #: Its key now, which follows renamings; and its key, its label and its id in that release.
    key: str
    key_then: str
    label: str
    id: str
    notebook: str
    is_test: bool
    #: Hashes of its own text and of its statement; empty where they would not tell it from others.
    content: str
    statement: str
    #: The functions that its stub defines, or the functions and calculations that it checks.
    names: tuple[str, ...]
    #: If its label is only a question's number, hashes of its statement's words.
    words: tuple[str, ...]
    #: If it asks a calculation, the name of the assignment in that call, from which its numbers are drawn.
    drawn_from: str


@dataclass(frozen=True, kw_only=True)
class Layout(Event):
    """A release of the assignment, which students may have got; see ``layouts``."""

    kind: Literal["layout"] = "layout"
    digest: str
    cells: tuple[LaidCell, ...]
    #: Hashes by which a notebook is known to come from it.
    signs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class HandIn(Event):
    kind: Literal["hand-in"] = "hand-in"
    #: Hashes: of the files as they arrived, as they are kept, and of the work in them (see ``works``).
    parcel: str = ""
    files: str = ""
    work: str = ""
    time: datetime | None = None
    #: The name and the number on Moodle's folder: a participant's or, if ``team``, a group's.
    label: str = ""
    number: int | None = None
    team: bool = False
    #: A hash of how Moodle's web services listed its files, which are then not downloaded again.
    listed: str = ""
    #: What the exchange files feedback under.
    secret: str = ""
    notes: tuple[Note, ...] = ()
    #: Why its files could not be taken.
    refusal: Note | None = None
    #: The instructor put it in ``submitted/``.
    by_hand: bool = False

    @property
    def from_moodle(self) -> bool:
        return self.number is not None or bool(self.listed)


@dataclass(frozen=True, kw_only=True)
class Withdrawal(Event):
    """The student's hand-ins so far no longer count."""

    kind: Literal["withdrawal"] = "withdrawal"


@dataclass(frozen=True, kw_only=True)
class Deadline(Event):
    """The assignment's, or a student's extension."""

    kind: Literal["deadline"] = "deadline"
    moment: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class GroupDeadline(Event):
    """In place of the assignment's, for whoever is in the group."""

    kind: Literal["group-deadline"] = "group-deadline"
    group: str = ""
    moment: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class MoodleDeadline(Event):
    """The assignment's or a student's, as Moodle has it."""

    kind: Literal["moodle-deadline"] = "moodle-deadline"
    moment: datetime | None = None
    #: The student may have a date of their own, which Moodle would not tell.
    is_hidden: bool = False
    #: The assignment has no general date there, so the student's is a deadline and no extension of one.
    stands_alone: bool = False


@dataclass(frozen=True, kw_only=True)
class Delay(Event):
    """nbgrader's own kind of extension, which counts from the deadline."""

    kind: Literal["delay"] = "delay"
    seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class Worth(Event):
    """What a part is worth in place of the notebook's points; 0 voids it."""

    kind: Literal["worth"] = "worth"
    part: str
    points: float | None = None


@dataclass(frozen=True, kw_only=True)
class Acceptance(Event):
    """Which other answers earn a part's automatic points."""

    kind: Literal["acceptance"] = "acceptance"
    part: str
    answers: Accepted | None = None


@dataclass(frozen=True, kw_only=True)
class Judgement(Event):
    """A person's word on one cell. It holds for this ``work``, and for this written ``answer`` in any."""

    part: str
    work: str
    answer: str = ""
    #: It is for this student alone, and not for the rest of their team.
    personal: bool = False


@dataclass(frozen=True, kw_only=True)
class Mark(Judgement):
    kind: Literal["mark"] = "mark"
    points: float | None = None
    #: The part's points when it was marked.
    out_of: float
    #: The rubric's items that it was made of, and what was added to them. ``points`` is then only their sum
    #: at that time; see ``rubric.points``.
    items: tuple[str, ...] = ()
    adjustment: float = 0

    def on(self, scale: float) -> float | None:
        return self.points and self.points * (scale / self.out_of if self.out_of else 1)


@dataclass(frozen=True, kw_only=True)
class RubricItem(Event):
    """One line of a part's rubric, as it now is for everyone who has it."""

    kind: Literal["rubric-item"] = "rubric-item"
    part: str
    id: str = ""
    text: str = ""
    points: float = 0
    out_of: float
    #: Its words and points in the master's list, when that was last read; None if it is not there.
    listed: tuple[str, float] | None = None
    #: It is no longer offered.
    retired: bool = False

    def on(self, scale: float) -> float:
        return self.points * (scale / self.out_of if self.out_of else 1)


@dataclass(frozen=True, kw_only=True)
class Bonus(Judgement):
    kind: Literal["bonus"] = "bonus"
    points: float | None = None


@dataclass(frozen=True, kw_only=True)
class Remark(Judgement):
    kind: Literal["remark"] = "remark"
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class WholeGrade(Event):
    """From 0 to 10, for this ``work``; which is empty if nothing was handed in."""

    kind: Literal["whole-grade"] = "whole-grade"
    work: str = ""
    grade: float | None = None
    comment: str = ""


@dataclass(frozen=True, kw_only=True)
class Flag(Event):
    kind: Literal["flag"] = "flag"
    notebook: str
    raised: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Rules(Event):
    """The policy as it now is, by the keys of ``curso.toml``. Grades take it from that file."""

    kind: Literal["rules"] = "rules"
    settings: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class MoodleLink(Event):
    """Which of Moodle's assignments this one is."""

    kind: Literal["link"] = "link"
    site: str
    course: int
    activity: int
    title: str


@dataclass(frozen=True, kw_only=True)
class Sent(Event):
    """A grade on its way to Moodle, or ``seen`` there. Any other that Moodle holds, somebody typed."""

    kind: Literal["sent"] = "sent"
    points: float
    #: What they were out of, if it is known.
    maximum: float = 0
    seen: bool = False
    #: By the web services: a hash of the page, and the id and time of Moodle's record.
    page: str = ""
    record: int = 0
    modified: int = 0
    #: That record also had a comment or a file of the teacher's.
    is_shared: bool = False


@dataclass(frozen=True, kw_only=True)
class Returned(Event):
    """The grade, from 0 to 10, that has gone out to the student by any way."""

    kind: Literal["returned"] = "returned"
    grade: float


@dataclass(frozen=True, kw_only=True)
class Merger(Event):
    """The lines of another copy of the journal have been brought in among these."""

    kind: Literal["merger"] = "merger"
    file: str


@dataclass(frozen=True, kw_only=True)
class Filed(Event):
    """``submitted/`` is in step with all that comes before; or it was ``lost``, and is to be rebuilt."""

    kind: Literal["filed"] = "filed"
    lost: bool = False


@dataclass(frozen=True)
class Stated:
    """A student's grade as it is shown. Only one that is ``final`` or ``provisional`` has a ``value``."""

    state: Literal["final", "provisional", "review", "ungraded", "missing", "absent"]
    value: float | None = None


@dataclass(frozen=True, kw_only=True)
class Announced(Event):
    """The gradebook and the pages are in step with all that comes before. No grade depends on it."""

    kind: Literal["announced"] = "announced"
    #: By student, each grade that changed: before and after.
    grades: dict[str, tuple[Stated, Stated]]


Decision = (
    Enrolment | Deadline | Delay | Worth | Acceptance | Mark | Bonus | Remark | WholeGrade | Flag | Rules
)
OfClass = Registration | GroupDeadline | Sameness
OfMoodle = MoodleDeadline | MoodleLink | Sent
OfNames = Token | Layout | Renaming | Dropping
OfViews = Filed | Announced | Returned | Merger
AnyEvent = Annotated[
    Decision | RubricItem | HandIn | Withdrawal | OfClass | OfMoodle | OfNames | OfViews,
    Field(discriminator="kind"),
]
#: Those that bear on no grade.
Bookkeeping = Filed | Announced | Returned | Sent | Token | MoodleLink
