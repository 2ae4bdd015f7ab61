"""Storing a marked submission: the notebook, then the gradebook, and the record last."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from filelock import FileLock, Timeout
from nbgrader.api import Comment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook, new_uuid
from nbgrader.utils import parse_utc
from sqlalchemy import insert, select, update
from sqlalchemy.exc import OperationalError

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.autograde.autograder import Autograded
from nnetcourse.grading.autograde.submission import TIMESTAMP, timestamp
from nnetcourse.grading.course import records
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.records import CellResult, Record

_UNANSWERED = "Sin respuesta."


@contextmanager
def exclusive(course: Course, assignment: str, wait: float = 3) -> Iterator[None]:
    """One grading of an assignment at a time. The lock dies with its process."""
    lock = FileLock(course.private / f"{assignment}.lock")
    try:
        lock.acquire(timeout=wait)
    except Timeout as error:
        raise CourseError(
            f"Ya hay otra corrección de «{assignment}» en marcha. Espera a que termine."
        ) from error
    try:
        yield
    finally:
        lock.release()


class Writer:
    """The one writer of an assignment's marks.

    It names the columns that it needs. Loading nbgrader's objects would add up scores over the whole
    table, and make each submission slower than the one before.
    """

    def __init__(self, course: Course, assignment: str, gradebook: Gradebook) -> None:
        self._course, self._assignment, self._db = course, assignment, gradebook.db
        notebook = gradebook.find_notebook(assignment, assignment)
        self._assignment_id, self._notebook_id = notebook.assignment_id, notebook.id
        self._graded = {cell.name: cell.id for cell in (*notebook.grade_cells, *notebook.task_cells)}
        self._commented = {cell.name: cell.id for cell in (*notebook.solution_cells, *notebook.task_cells)}

    def students(self) -> set[str]:
        """Those whose submission the gradebook holds."""
        query = select(SubmittedAssignment.student_id).filter_by(assignment_id=self._assignment_id)
        return set(self._db.scalars(query))

    def store(self, marked: Autograded) -> Record:
        """Interrupted at any point, it leaves the submission to be graded again."""
        record = marked.record
        before = records.load(self._course, record.student, self._assignment)
        if before:
            records.save(self._course, replace(before, grader=""))
        self._write_files(marked)
        try:
            if record.cause:
                record = replace(record, answers=before.answers if before else {})
                self._withdraw(record.student)
            else:
                record = replace(record, repairs=(*record.repairs, *self._write_marks(record, before)))
            self._db.commit()
        except OperationalError as error:
            self._db.rollback()
            raise CourseError(f"No se pudo escribir en gradebook.db: {error.orig}") from error
        records.save(self._course, record)
        return record

    def _write_files(self, marked: Autograded) -> None:
        """Of the student's files only pictures are copied: Formgrader serves this folder, pages and all."""
        student = marked.record.student
        notebook = self._course.autograded(student, self._assignment)
        if notebook.parent.exists():
            shutil.rmtree(notebook.parent)
        if marked.notebook:
            write_atomically(notebook, marked.notebook)
            for path in marked.pictures:
                shutil.copyfile(path, notebook.with_name(path.name))
            if stamp := timestamp(self._course.submitted(student, self._assignment)):
                notebook.with_name(TIMESTAMP).write_bytes(stamp)

    def _timestamp(self, student: str) -> datetime | None:
        try:
            return parse_utc(timestamp(self._course.submitted(student, self._assignment)).decode().strip())
        except (ValueError, OverflowError):
            return None

    def _find(self, table: Any, **key: str) -> str | None:
        return self._db.scalar(select(table.id).filter_by(**key))

    def _find_or_add(self, table: Any, **key: str) -> str:
        if not (found := self._find(table, **key)):
            found = key.get("id") or new_uuid()
            self._db.execute(insert(table.__table__), key | {"id": found})
        return found

    def _set(self, table: Any, row: str, **values: Any) -> None:
        self._db.execute(update(table.__table__).where(table.__table__.c.id == row), values)

    def _rows(self, table: Any, notebook: str, cells: dict[str, str]) -> dict[str, Any]:
        """A submission's grades or comments by the cell's name, made if they are missing."""
        columns = table.__table__.c
        query = select(*columns).where(columns.notebook_id == notebook, columns.cell_id.in_(cells.values()))
        rows = {row.cell_id: row for row in self._db.execute(query)}
        if missing := [
            {"cell_id": cell, "notebook_id": notebook} for cell in cells.values() if cell not in rows
        ]:
            self._db.execute(insert(table.__table__), missing)
            rows = {row.cell_id: row for row in self._db.execute(query)}
        return {name: rows[cell] for name, cell in cells.items()}

    def _withdraw(self, student: str) -> None:
        """An earlier submission's automatic marks do not stand for one that could not be graded."""
        if submission := self._find(
            SubmittedAssignment, assignment_id=self._assignment_id, student_id=student
        ):
            notebook = self._find_or_add(
                SubmittedNotebook, notebook_id=self._notebook_id, assignment_id=submission
            )
            for row in self._rows(Grade, notebook, self._graded).values():
                self._set(Grade, row.id, auto_score=None, needs_manual_grade=True)

    def _write_marks(self, record: Record, before: Record | None) -> list[str]:
        """Returns a sentence for each manual mark that was for an answer no longer there."""
        self._find_or_add(Student, id=record.student)
        submission = self._find_or_add(
            SubmittedAssignment, assignment_id=self._assignment_id, student_id=record.student
        )
        self._set(SubmittedAssignment, submission, timestamp=self._timestamp(record.student))
        notebook = self._find_or_add(
            SubmittedNotebook, notebook_id=self._notebook_id, assignment_id=submission
        )
        grades = self._rows(Grade, notebook, self._graded)
        comments = self._rows(Comment, notebook, self._commented)
        notes = []
        for result in record.cells:
            row = grades[result.cell]
            manual = row.manual_score
            if _changed(result, record, before) and (manual is not None or row.extra_credit):
                notes.append(
                    f"La respuesta de «{result.cell}» cambió en esta entrega: "
                    f"ya no vale la puntuación manual anterior ({(manual or 0) + (row.extra_credit or 0):g})."
                )
                manual = None
                self._set(Grade, row.id, manual_score=None, extra_credit=None)
            waiting = result.points is None and manual is None
            self._set(Grade, row.id, auto_score=result.points, needs_manual_grade=waiting)
            if result.cell in comments:
                blank = result.verdict == "not_attempted"
                self._set(Comment, comments[result.cell].id, auto_comment=_UNANSWERED if blank else None)
        return notes


def _changed(result: CellResult, record: Record, before: Record | None) -> bool:
    if before is None or (before.digest == record.digest and not before.cause):
        return False
    return before.answers.get(result.cell) not in (None, record.answers[result.cell])
