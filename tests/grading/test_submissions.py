"""One batch holds every kind of submission, and each ends with its right outcome."""

import csv
import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import nbformat
import pytest

from nnetcourse.demo.sample_class import QUESTION
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import records, works
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.gradebook import stock
from tests.grading import submissions
from tests.grading.helpers import XOR, contents, graded_text, marks, nbgrader, needs_isolation, result, submit
from tests.grading.submissions import FULL, NAME

pytestmark = needs_isolation

ROWS = re.findall(
    r'^ {8}"([a-z0-9-]+)": (?:Row|failing)', Path(submissions.__file__).read_text(), re.MULTILINE
)


@dataclass
class Batch:
    course: Course
    rows: dict
    originals: dict
    marks: dict
    table: dict


@pytest.fixture(scope="module")
def batch(new_course):
    course = new_course()
    rows = submissions.rows(course)
    assert list(rows) == ROWS
    for student, row in rows.items():
        submit(course, student, row.content)
    originals = contents(course.root / "submitted")
    grade(course, XOR, progress=False)
    with (course.root / "grades" / f"{XOR}.csv").open(encoding="utf-8-sig") as file:
        table = {line["estudiante"]: line for line in csv.DictReader(file)}
    return Batch(course, rows, originals, marks(course), table)


@pytest.mark.parametrize("student", ROWS)
def test_outcome(batch, student):
    row, record, line = batch.rows[student], records.load(batch.course, student, XOR), batch.table[student]
    if row.cause:
        assert row.cause in record.cause
        assert student not in batch.marks
        assert (line["estado"], line["nota"], line["puntos"]) == ("revisar", "", "")
        assert row.cause in line["motivo"]
        return
    loses = row.loses or {}
    assert record.cause == ""
    assert line["estado"] in ("calificada", "pendiente")
    for name, points in FULL.items():
        assert batch.marks[student][f"{name}-test"] == (0 if name in loses else points, None, False), name
        assert loses.get(name, "") in result(batch.course, student, f"{name}-test").explanation
    assert row.repair in " ".join(record.repairs)
    assert bool(record.repairs) == bool(row.repair)
    nbformat.validate(json.loads(batch.course.autograded(student, XOR).read_bytes()))


def test_originals_are_unchanged(batch):
    assert contents(batch.course.root / "submitted") == batch.originals


def test_huge_output_is_cut(batch):
    assert batch.course.autograded("prints-30-mb", XOR).stat().st_size < 100_000
    assert "recortada" in graded_text(batch.course, "prints-30-mb")


def test_figures_and_shell_output_are_kept(batch):
    assert '"image/png": "iVBOR' in batch.course.autograded("draws", XOR).read_text()
    assert "hola\n" in graded_text(batch.course, "helpers-magics-and-shell")


@pytest.mark.parametrize("student", ["reads-a-classmate", "reads-the-master"])
def test_reading_is_denied(batch, student):
    assert "PermissionError" in graded_text(batch.course, student)


def test_a_written_answer_is_found_without_its_metadata(batch):
    assert result(batch.course, "pasted-in-a-new-notebook", QUESTION).source == "Creo que no."
    assert batch.marks["pasted-in-a-new-notebook"][QUESTION] == (None, None, True)
    assert batch.marks["right"][QUESTION] == (0, None, False)


def test_the_time_reaches_the_gradebook_with_no_penalty(batch):
    with stock(batch.course) as gradebook:
        late = gradebook.find_submission(XOR, "late")
        assert (late.timestamp, late.late_submission_penalty) == (datetime(2030, 1, 2, 10), 0)


def test_a_second_run_grades_nothing(batch):
    again = grade(batch.course, XOR, progress=False).result
    assert again.graded == ()
    assert set(again.review) == {student for student, row in batch.rows.items() if row.cause}


def test_nbgrader_autograde_gives_the_same_marks_and_isolation(batch, new_course):
    course = new_course()
    rows = {
        student: row
        for student, row in submissions.rows(course).items()
        if not row.cause and ("cells" in row.content or NAME in row.content)
    }
    for student, row in rows.items():
        submit(course, student, row.content)
    run = nbgrader(course, "autograde", XOR)
    assert run.returncode == 0, run.stderr[-3000:]
    assert marks(course) == {student: batch.marks[student] for student in rows}
    assert "PermissionError" in graded_text(course, "reads-a-classmate")
    assert records.load(course, "late", XOR).files == works.digest(course.submitted("late", XOR))
    assert grade(course, XOR, progress=False).result.graded == ()
