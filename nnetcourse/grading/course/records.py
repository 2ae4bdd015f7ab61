"""What the autograder found in a student's hand-in. It is a cache: ``grade`` writes it anew."""

from dataclasses import dataclass, field
from typing import Literal

from nnetcourse.grading.course import stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Accepted


@dataclass(frozen=True)
class Exhibit:
    """Something that a cell showed when the grader ran it: text, or a picture as a ``data:`` URL."""

    text: str = ""
    picture: str = ""
    #: The text may also be the cell's error, or the student's code that made the exhibits that follow.
    kind: Literal["output", "error", "code"] = "output"


@dataclass(frozen=True)
class PreviousResult:
    """The ``points`` and the ``doubt`` that a cell gets from an earlier reference."""

    points: float
    doubt: str = ""


@dataclass(frozen=True)
class CellResult:
    """One graded cell. Every text is plain, may quote the student, and must be escaped in a page."""

    #: The part's key; see ``released``.
    cell: str
    #: ``exercise`` (the checker's), ``test`` (an instructor's asserts) or ``written`` (a person marks it).
    kind: str
    title: str
    #: The automatic points; None while a person has to give them.
    points: float | None
    maximum: float
    #: The checker's verdict; for a written answer, ``answered`` or ``not_attempted``.
    verdict: str
    #: The name of the known mistake that the answer matches.
    mistake: str = ""
    explanation: str = ""
    #: The name of the lesson to reread.
    lesson: str = ""
    #: The student's code, or written answer.
    source: str = ""
    #: The hash of an answer in prose, which its mark follows from one hand-in to another.
    answer: str = ""
    #: The tables and figures that an answer drew, or is about, if a person marks it.
    exhibits: tuple[Exhibit, ...] = ()
    #: Why a person must confirm the points, as a sentence that the part's name is to begin.
    doubt: str = ""
    #: The pictures pasted into a written answer, as ``data:`` URLs, by the address that its text gives them.
    pictures: dict[str, str] = field(default_factory=dict)
    #: The best that it does with an earlier reference, if that is better than ``points``.
    previous: PreviousResult | None = None
    #: The decision that ``points`` come from, if one has been applied. No stored record has any.
    accepted: Accepted | None = None
    #: False if the part was added after the student got their notebook.
    was_given: bool = True


@dataclass(frozen=True)
class Record(stored.Versioned):
    """One hand-in: graded, with its cells, or not gradable, with the ``cause``."""

    student: str
    assignment: str
    #: The hand-in's hashes.
    files: str
    work: str
    #: Hash of what graded it: the package, the master notebook and the secret.
    grader: str
    #: Why a person must look at it. Empty when it was graded.
    cause: str = ""
    #: What the instructor can do about the cause. The student does not read it.
    advice: str = field(default="", kw_only=True)
    #: What had to be mended to grade it, a sentence each.
    repairs: tuple[str, ...] = ()
    cells: tuple[CellResult, ...] = ()
    #: The digest of the release whose keys its cells have; empty for the first that the journal knows.
    layout: str = ""
    #: The digest of the declarations and tests that graded it; see ``autograde.editions``.
    edition: str = ""


def save(course: Course, record: Record) -> None:
    stored.save(course.record(record.student, record.assignment), record)


def load(course: Course, student: str, assignment: str) -> Record | None:
    return stored.cached(Record, course.record(student, assignment))
