"""From format 1, which kept each decision in place, to the journal.

Nothing of format 1 changes until ``course.json`` does, so a migration that is killed just starts again.
The gradebook's marks then enter the journal as any edit of theirs does.
"""

import io
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from nnetcourse.files import files_in, write_atomically
from nnetcourse.grading.course import gradebook, records, stored, works
from nnetcourse.grading.course.config import write_config
from nnetcourse.grading.course.directory import Course, Identity
from nnetcourse.grading.course.events import MIGRATION, Filed, HandIn
from nnetcourse.grading.course.gradebook import CellView, SubmissionView
from nnetcourse.grading.course.journal import Journal
from nnetcourse.grading.course.migration import old_notes
from nnetcourse.grading.course.notes import Note
from nnetcourse.notebook.cells import Cell

BACKUP = "copia-formato-1.zip"
_RETIRED = ("receipts", "records")


@dataclass(frozen=True)
class _Receipt(stored.Versioned):
    digest: str = ""
    label: str = ""
    number: int | None = None
    team: bool = False
    notes: tuple[str, ...] = ()
    refusal: str = ""
    refused_at: str = ""


@dataclass(frozen=True)
class _OldRecord(stored.Versioned):
    digest: str = ""
    cause: str = ""
    repairs: tuple[str, ...] = ()
    cells: tuple[records.CellResult, ...] = ()
    answers: dict[str, str] = field(default_factory=dict)


def migrate(course: Course, identity: Identity, zone: tzinfo) -> None:
    _back_up(course)
    write_atomically(course.journal_file, "")
    journal = Journal(course.journal_file)
    with gradebook.opened(course) as tables:
        for assignment in course.assignments():
            receipts = course.private / "receipts" / assignment
            students = {*course.students(assignment), *(path.stem for path in receipts.glob("*.json"))}
            hand_ins, views = [], []
            for student in sorted(students, reverse=True):  # so that a team's first member has the last word
                own = list(_hand_ins(course, assignment, student, zone))
                hand_ins += [replace(each, assignment=assignment, student=student) for each in own]
                views.append(_upgraded_record(course, assignment, student, own))
            journal.add([*hand_ins, Filed(assignment=assignment)] if hand_ins else [], MIGRATION)
            tables.adopt(assignment, views, MIGRATION)
            if (receipts / "hoja.csv").exists():
                write_atomically(course.worksheet(assignment), (receipts / "hoja.csv").read_bytes())
    write_config(course.root, identity.course_id)
    stored.save(course.identity_file, replace(identity, format=2))
    for name in _RETIRED:
        shutil.rmtree(course.private / name, ignore_errors=True)


def _back_up(course: Course) -> None:
    """All that the migration, or a command after it, may change. Students' files it only ever moves."""
    if (target := course.private / BACKUP).exists():
        return
    paths = [course.root / name for name in ("gradebook.db", "curso.toml", "nbgrader_config.json")]
    paths += [path for name in _RETIRED if (old := course.private / name).exists() for path in files_in(old)]
    with zipfile.ZipFile(
        content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as archive:
        for path in filter(Path.exists, [course.identity_file, *paths]):
            archive.write(path, path.relative_to(course.root))
    write_atomically(target, content.getvalue())


def _hand_ins(course: Course, assignment: str, student: str, zone: tzinfo) -> Iterator[HandIn]:
    """The one in ``submitted/`` also comes as put there by hand: whatever the times say, it counted."""
    receipt = (
        stored.cached(_Receipt, course.private / "receipts" / assignment / f"{student}.json") or _Receipt()
    )
    origin = HandIn(label=receipt.label, number=receipt.number, team=receipt.team)
    earlier = (course.root / "anteriores" / student / assignment).glob("*/")
    for folder in sorted(earlier, key=lambda path: path.name.zfill(9)):
        if not (old := works.keep(course, folder)).refusal:
            yield replace(old, time=works.time_of(folder, zone))
    now = HandIn()
    if (folder := course.submitted(student, assignment)).is_dir():
        now = replace(works.keep(course, folder), time=works.time_of(folder, zone))
        if receipt.digest and not now.refusal:
            details = {"files": now.files, "work": now.work, "time": now.time, "secret": now.secret}
            notes = tuple(map(old_notes.coded, receipt.notes))
            yield replace(origin, parcel=receipt.digest, notes=notes, **details)  # type: ignore[arg-type]
        yield replace(now, by_hand=True)
    if receipt.refusal and receipt.refused_at == now.files:
        yield replace(origin, refusal=Note("text", receipt.refusal))


def _upgraded_record(course: Course, assignment: str, student: str, own: list[HandIn]) -> SubmissionView:
    """Store the student's record anew, and say which answers their marks in the gradebook are for."""
    old = (
        stored.cached(_OldRecord, course.private / "records" / assignment / f"{student}.json") or _OldRecord()
    )
    held = [each for each in own if each.files] or [HandIn()]
    graded = next((each for each in reversed(held) if each.files == old.digest), None)
    cells = tuple(
        replace(cell, answer=Cell("markdown", cell.source).answer)
        if cell.kind == "written" and cell.source
        else cell
        for cell in old.cells
    )
    if graded:
        record = records.Record(
            student, assignment, graded.files, graded.work, "", old.cause, old.repairs, cells
        )
        records.save(course, record)
    answers = {cell.cell: cell.answer for cell in cells}
    if old.cause:  # the marks are for an earlier hand-in
        answers, graded = (
            old.answers,
            next((each for each in reversed(held) if each.files != old.digest), None),
        )
    work = graded.work if graded else "?" if old.digest else held[-1].work
    return SubmissionView(student, work, {cell: CellView(answer) for cell, answer in answers.items()})
