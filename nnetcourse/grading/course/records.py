"""What grading found in one submission. Written last, it also says that the grading is complete."""

import json
from dataclasses import asdict, dataclass, field

from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course

FORMAT = 1


@dataclass(frozen=True)
class CellResult:
    """One graded cell. Every text is plain, may quote the student, and must be escaped in a page."""

    #: nbgrader's ``grade_id``: the name of the grade in the gradebook.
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
    #: The lesson to reread, such as ``08_xor``.
    lesson: str = ""
    #: The student's code, or written answer.
    source: str = ""


@dataclass(frozen=True)
class Record:
    """One submission: graded, with its cells, or not gradable, with the ``cause``."""

    student: str
    assignment: str
    #: Hash of the submitted files.
    digest: str
    #: Hash of what graded them: the checker, the master notebook and the secret.
    grader: str
    #: Why a person must look at it. Empty when it was graded.
    cause: str = ""
    #: What had to be mended to grade it, a sentence each.
    repairs: tuple[str, ...] = ()
    cells: tuple[CellResult, ...] = ()
    #: By cell, a hash of the answer that the gradebook's marks are for. A record with a cause carries it on.
    answers: dict[str, str] = field(default_factory=dict)


def save(course: Course, record: Record) -> None:
    text = json.dumps({"format": FORMAT, **asdict(record)}, indent=1)
    write_atomically(course.record(record.student, record.assignment), text)


def load(course: Course, student: str, assignment: str) -> Record | None:
    """The student's record. None if there is none that can be read: grading again writes it anew."""
    try:
        stored = json.loads(course.record(student, assignment).read_bytes())
        if stored.pop("format") != FORMAT:
            return None
        cells = tuple(CellResult(**cell) for cell in stored["cells"])
        return Record(**stored | {"repairs": tuple(stored["repairs"]), "cells": cells})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
