"""nbgrader's tables, which no other module knows. They are a view of the journal, and a way into it.

Triggers copy each change made by Formgrader or nbgrader's API to ``nnetcourse_typed``, as an event with its
time and the points it was out of. ``nnetcourse_shown`` says which answer each row was showing.
"""

import re
import shlex
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import FORMGRADER, AnyEvent, Event
from nnetcourse.grading.course.roster import Student

_NAME = "trim(coalesce(r.first_name, '') || ' ' || coalesce(r.last_name, ''))"
_OF_STUDENT = "'kind', 'enrolment', 'student', r.id"
_OF_SUBMISSION = "'assignment', a.name, 'student', s.student_id"
_OF_CELL = (
    "'assignment', w.assignment, 'student', w.student, 'part', w.part, 'work', w.work, 'answer', w.answer"
)
_SUBMISSION = "JOIN submitted_assignment s ON s.id = r.{} JOIN assignment a ON a.id = s.assignment_id"
_SHOWN = "JOIN nnetcourse_shown w USING (notebook_id, cell_id)"
_POINTS = "SELECT id, max_score FROM grade_cells UNION ALL SELECT id, max_score FROM task_cells"
#: By nbgrader's class for a cell, its table.
_CELL_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
#: A table; what a person may change in its row ``r``; the event that this makes; and the joins for that.
_WATCHED = (
    ("student", "r.id", _OF_STUDENT, ""),
    ("student", f"nullif({_NAME}, '')", f"{_OF_STUDENT}, 'name', {_NAME}", ""),
    ("student", "r.email", f"{_OF_STUDENT}, 'email', coalesce(r.email, '')", ""),
    ("assignment", "r.duedate", "'kind', 'deadline', 'assignment', r.name, 'moment', r.duedate || 'Z'", ""),
    (
        *("submitted_assignment", "r.extension"),
        f"'kind', 'delay', {_OF_SUBMISSION}, 'seconds', strftime('%s', r.extension) + 0",
        _SUBMISSION.format("id"),
    ),
    (
        *("submitted_notebook", "nullif(r.flagged, 0)"),
        f"'kind', 'flag', {_OF_SUBMISSION}, 'notebook', n.name, 'raised', r.flagged",
        f"{_SUBMISSION.format('assignment_id')} JOIN notebook n ON n.id = r.notebook_id",
    ),
    (
        *("grade", "r.manual_score"),
        f"'kind', 'mark', {_OF_CELL}, 'points', r.manual_score, 'out_of', p.max_score",
        f"{_SHOWN} JOIN ({_POINTS}) p ON p.id = r.cell_id",
    ),
    ("grade", "nullif(r.extra_credit, 0)", f"'kind', 'bonus', {_OF_CELL}, 'points', r.extra_credit", _SHOWN),
    (
        "comment",
        "nullif(r.manual_comment, '')",
        f"'kind', 'remark', {_OF_CELL}, 'text', r.manual_comment",
        _SHOWN,
    ),
)


def _schema() -> Iterator[str]:
    """Our tables and triggers. What was typed before them is taken too: a cell's, once it has its label."""
    yield "CREATE TABLE nnetcourse_typed (id INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT)"
    columns = "notebook_id, cell_id, assignment, student, part, work, answer"
    yield f"CREATE TABLE nnetcourse_shown ({columns}, PRIMARY KEY (notebook_id, cell_id))"
    now = f"'at', strftime('%Y-%m-%dT%H:%M:%fZ', 'now'), 'via', '{FORMGRADER}'"
    note = f"INSERT INTO nnetcourse_typed (event) SELECT json_object({now}, "
    for number, (table, value, event, joins) in enumerate(_WATCHED):
        take, new = f"{note}{event}) FROM {table} r {joins} WHERE", "r.id = NEW.id"
        changed = f"{value.replace('r.', 'OLD.')} IS NOT {value.replace('r.', 'NEW.')}"
        trigger = f"CREATE TRIGGER nnetcourse_{number}"
        yield f"{trigger}_set AFTER UPDATE ON {table} WHEN {changed} BEGIN {take} {new}; END"
        yield f"{take} {value} IS NOT NULL"
        if _SHOWN in joins:
            table, new = "nnetcourse_shown", "w.rowid = NEW.rowid"
        yield f"{trigger}_new AFTER INSERT ON {table} BEGIN {take} {new} AND {value} IS NOT NULL; END"
    gone = f"{note}{_OF_STUDENT.replace('r.', 'OLD.')}, 'removed', 1)"
    yield f"CREATE TRIGGER nnetcourse_gone AFTER DELETE ON student BEGIN {gone}; END"


class Master(NamedTuple):
    """By cell, a master notebook's points, and its text with the hidden tests."""

    points: dict[str, float]
    sources: dict[str, str]


class MasterCell(NamedTuple):
    """A cell that nbgrader keeps a copy of. ``roles`` has its classes for it: none if it is only locked."""

    name: str
    cell_type: str
    locked: bool
    source: str
    checksum: str | None
    roles: tuple[str, ...]
    points: float | None


class _Notebook(NamedTuple):
    name: str
    id: str
    assignment_id: str
    #: Each cell's id, nbgrader's class for it, and its key.
    cells: list[Any]


class CellView(NamedTuple):
    answer: str = ""
    automatic: float | None = None
    manual: float | None = None
    bonus: float | None = None
    remark: str | None = None
    blank: bool = False


class SubmissionView(NamedTuple):
    """What Formgrader is to show of one hand-in. ``cells`` are by key, and none if it was not gradable."""

    student: str
    work: str
    cells: dict[str, CellView]
    time: datetime | None = None
    flagged: frozenset[str] = frozenset()


class Box(NamedTuple):
    """Where Formgrader takes a cell's points or, if it has no ``maximum``, its comment."""

    assignment: str
    student: str
    #: The hand-in that it is shown with.
    work: str
    maximum: float | None
    points: float | None
    bonus: float | None
    comment: str | None


_EMPTY = CellView()


def key(notebook: str, cell: str, notebooks: int) -> str:
    """A cell's name in its assignment."""
    return f"{notebook}/{cell}" if notebooks > 1 else cell


def _moment(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if time else None


class Gradebook:
    """Get it from ``opened``."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db, self._run = database, database.execute
        if not self._run("SELECT 1 FROM sqlite_master WHERE name = 'nnetcourse_typed'").fetchone():
            with self._transaction():
                for statement in _schema():
                    self._run(statement)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:
            self._run("BEGIN IMMEDIATE")
            yield

    def _last_typed(self) -> int:
        return int(self._run("SELECT coalesce(max(id), 0) FROM nnetcourse_typed").fetchone()[0])

    @contextmanager
    def _ours(self) -> Iterator[None]:
        """What the block writes comes from the journal, so the triggers' copies of it are deleted."""
        last = self._last_typed()
        yield
        self._run("DELETE FROM nnetcourse_typed WHERE id > ?", [last])

    @contextmanager
    def typed(self) -> Iterator[list[Event]]:
        """What was typed since the last time. It is forgotten once the block has stored it."""
        rows = self._run("SELECT id, event FROM nnetcourse_typed ORDER BY id").fetchall()
        yield [stored.parse(AnyEvent, event, "gradebook.db") for _, event in rows]
        if rows:
            self._run("DELETE FROM nnetcourse_typed WHERE id <= ?", [rows[-1][0]])

    def boxes(self, submission: str) -> dict[str, Box]:
        """By id, those on the page of the submitted notebook that has this id."""
        whose = "r.id, w.assignment, w.student, w.work"
        rows = self._run(
            f"SELECT {whose}, p.max_score, r.manual_score, r.extra_credit, NULL FROM grade r {_SHOWN} "
            f"JOIN ({_POINTS}) p ON p.id = r.cell_id WHERE notebook_id = :id UNION ALL "
            f"SELECT {whose}, NULL, NULL, NULL, r.manual_comment FROM comment r {_SHOWN} "
            "WHERE notebook_id = :id",
            {"id": submission},
        )
        return {id: Box(*values) for id, *values in rows}

    def fill(self, id: str, box: Box, by: str) -> None:
        """Write a box as Formgrader would, so that it is taken as typed there, ``by`` this person."""
        with self._transaction():
            last = self._last_typed()
            if box.maximum is None:
                self._run("UPDATE comment SET manual_comment = ? WHERE id = ?", [box.comment, id])
            else:
                self._run(
                    "UPDATE grade SET manual_score = :points, extra_credit = :bonus, "
                    "needs_manual_grade = coalesce(:points, auto_score) IS NULL WHERE id = :id",
                    {"points": box.points, "bonus": box.bonus, "id": id},
                )
            self._run(
                "UPDATE nnetcourse_typed SET event = json_set(event, '$.by', ?) WHERE id > ?", [by, last]
            )

    def _notebooks(self, assignment: str) -> list[_Notebook]:
        query = "SELECT n.name, n.id, a.id FROM notebook n JOIN assignment a ON a.id = n.assignment_id"
        rows, found = self._run(f"{query} WHERE a.name = ? ORDER BY 1", [assignment]).fetchall(), []
        for name, id, owner in rows:
            cells = self._run("SELECT id, type, name FROM base_cell WHERE notebook_id = ?", [id])
            found.append(
                _Notebook(name, id, owner, [(*row, key(name, cell, len(rows))) for *row, cell in cells])
            )
        return found

    def masters(self, assignment: str) -> dict[str, Master]:
        """By notebook; none if the assignment was never generated."""
        queries = (
            f"SELECT name, max_score FROM base_cell JOIN ({_POINTS}) USING (id) WHERE notebook_id = ?",
            "SELECT name, source FROM source_cell WHERE notebook_id = ?",
        )
        return {
            notebook.name: Master(*(dict(self._run(query, [notebook.id])) for query in queries))
            for notebook in self._notebooks(assignment)
        }

    def save(self, assignment: str, notebook: str, kernelspec: str, cells: Sequence[MasterCell]) -> None:
        """Store a master, as nbgrader's ``SaveCells`` does. A cell that stays keeps its id, and its grades.

        If one that can have grades comes or goes, the rows of the assignment's hand-ins are forgotten.
        """
        which = {"name": notebook, "assignment_id": self._find("assignment", {"name": assignment})}
        owner = self._find("notebook", which)
        rows = self._run("SELECT type, name, id FROM base_cell WHERE notebook_id = ?", [owner])
        ids = {(role, name): id for role, name, id in rows}
        wanted = {(role, cell.name) for cell in cells for role in cell.roles}
        if wanted != ids.keys() and self._find("submitted_notebook", {"notebook_id": owner}):
            self.forget(assignment)
        with self._transaction():
            self._set("notebook", which, kernelspec=kernelspec)
            owner = self._find("notebook", which)
            self._delete_cells(owner)
            for cell in cells:
                self._add_cell(owner, cell, ids)

    def _add_cell(self, notebook_id: str, cell: MasterCell, ids: dict[tuple[str, str], str]) -> None:
        """``ids`` has those to use again, by role and name."""
        which = {"name": cell.name, "notebook_id": notebook_id}
        copy = {"locked": cell.locked, "source": cell.source, "checksum": cell.checksum}
        self._set("source_cell", which, cell_type=cell.cell_type, **copy)
        for role in cell.roles:
            row = {"id": ids.get((role, cell.name), uuid4().hex)}
            self._set("base_cell", row, type=role, **which)
            if role == "SolutionCell":
                self._set(_CELL_TABLES[role], row)
            else:
                self._set(_CELL_TABLES[role], row, max_score=cell.points, cell_type=cell.cell_type)

    def _delete_cells(self, notebook_id: str) -> None:
        cells = "SELECT id FROM base_cell WHERE notebook_id = ?"
        for table in _CELL_TABLES.values():
            self._run(f"DELETE FROM {table} WHERE id IN ({cells})", [notebook_id])
        for table in ("base_cell", "source_cell"):
            self._run(f"DELETE FROM {table} WHERE notebook_id = ?", [notebook_id])

    def rename(self, old: str, new: str) -> None:
        """If the tables already have the new name, what they have under the old one goes."""
        self.forget(old)
        with self._transaction():
            self._run("UPDATE OR IGNORE assignment SET name = ? WHERE name = ?", [new, old])
            for notebook in self._notebooks(old):
                self._delete_cells(notebook.id)
                self._run("DELETE FROM notebook WHERE id = ?", [notebook.id])
            self._run("DELETE FROM assignment WHERE name = ?", [old])

    def forget(self, assignment: str) -> bool:
        """Delete the rows of its hand-ins, which ``show`` writes anew. Returns whether it had any."""
        of_assignment = "assignment_id IN (SELECT id FROM assignment WHERE name = :name)"
        submissions = f"assignment_id IN (SELECT id FROM submitted_assignment WHERE {of_assignment})"
        rows = f"notebook_id IN (SELECT id FROM submitted_notebook WHERE {submissions})"
        with self._transaction():
            for table, which in (
                ("grade", rows),
                ("comment", rows),
                ("nnetcourse_shown", rows),
                ("submitted_notebook", submissions),
                ("submitted_assignment", of_assignment),
            ):
                deleted = self._run(f"DELETE FROM {table} WHERE {which}", {"name": assignment})
        return deleted.rowcount > 0

    def enrol(self, assignment: str, due: datetime | None, students: Iterable[Student]) -> None:
        """Write the deadline, and whatever of the students is missing."""
        with self._transaction(), self._ours():
            self._run("UPDATE assignment SET duedate = ? WHERE name = ?", [_moment(due), assignment])
            self._db.executemany(
                "INSERT INTO student AS r (id, first_name, email) VALUES (?, ?, ?) ON CONFLICT (id) "
                f"DO UPDATE SET first_name = iif({_NAME} = '', excluded.first_name, first_name), "
                "email = iif(lower(trim(email)) = excluded.email, email, excluded.email)",
                [(student.id, student.name or None, student.email or None) for student in students],
            )

    def show(self, assignment: str, views: Iterable[SubmissionView]) -> None:
        with self._transaction():
            notebooks = self._notebooks(assignment)
            for view in views:
                for notebook, submission, row in self._label(assignment, view, notebooks):
                    with self._ours():
                        self._write(view, notebook, submission, row)

    def adopt(self, assignment: str, views: Iterable[SubmissionView], via: str) -> None:
        """Take the marks already in the tables as being for these answers, and change none."""
        with self._transaction():
            notebooks = self._notebooks(assignment)
            for view in views:
                self._label(assignment, view, notebooks)
            self._run("UPDATE nnetcourse_typed SET event = json_set(event, '$.via', ?)", [via])

    def _label(
        self, assignment: str, view: SubmissionView, notebooks: list[_Notebook]
    ) -> list[tuple[_Notebook, str, str]]:
        """Note which answers the rows show. Returns the ids of each notebook's submission, and its own."""
        found = []
        for notebook in notebooks:
            whose = {"assignment_id": notebook.assignment_id, "student_id": view.student}
            if not view.cells and not self._find("submitted_assignment", whose):
                break
            with self._ours():
                self._set("student", {"id": view.student})
                self._set("submitted_assignment", whose)
                submission = self._find("submitted_assignment", whose)
                self._set(
                    "submitted_notebook", which := {"assignment_id": submission, "notebook_id": notebook.id}
                )
            found.append((notebook, submission, row := self._find("submitted_notebook", which)))
            self._db.executemany(
                "INSERT INTO nnetcourse_shown VALUES (?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (notebook_id, cell_id) DO UPDATE SET (work, answer) = (?6, ?7)",
                [
                    (row, id, assignment, view.student, name, view.work, view.cells.get(name, _EMPTY).answer)
                    for id, _, name in notebook.cells
                ],
            )
        return found

    def _write(self, view: SubmissionView, notebook: _Notebook, submission: str, row: str) -> None:
        self._set("submitted_assignment", {"id": submission}, timestamp=_moment(view.time))
        self._set("submitted_notebook", {"id": row}, flagged=notebook.name in view.flagged)
        for id, kind, name in notebook.cells:
            which, cell = {"notebook_id": row, "cell_id": id}, view.cells.get(name, _EMPTY)
            if kind != "SolutionCell":
                scores = {
                    "auto_score": cell.automatic,
                    "manual_score": cell.manual,
                    "extra_credit": cell.bonus,
                }
                self._set("grade", which, needs_manual_grade=cell.automatic is cell.manual is None, **scores)
            if kind != "GradeCell":
                automatic = "Sin respuesta." if cell.blank else None
                self._set("comment", which, manual_comment=cell.remark, auto_comment=automatic)

    def _find(self, table: str, row: dict[str, str]) -> str:
        query = f"SELECT id FROM {table} WHERE {' AND '.join(f'{name} = :{name}' for name in row)}"
        return (self._run(query, row).fetchone() or ("",))[0]

    def _set(self, table: str, row: dict[str, str], **values: Any) -> None:
        """Give these values to the row that has these keys, making it if need be."""
        given = {"id": uuid4().hex, **row, **values}
        update = ", ".join(f"{name} = :{name}" for name in values)
        self._run(
            f"INSERT INTO {table} ({', '.join(given)}) VALUES (:{', :'.join(given)}) "
            f"ON CONFLICT ({', '.join(row)}) DO {f'UPDATE SET {update}' if values else 'NOTHING'}",
            given,
        )


@contextmanager
def opened(course: Course) -> Iterator[Gradebook]:
    if not (path := course.gradebook_file).exists():
        command = f"nnetcourse init {shlex.quote(str(course.root))}"
        raise CourseError(f"Falta «{path}». Rehazlo con «{command}»: no se pierde nada.")
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            yield Gradebook(database)
    except sqlite3.Error as error:
        raise CourseError(f"No se pudo usar «{path}»: {explained(str(error))}.") from error


def explained(failure: str) -> str:
    """SQLite's and the system's ways of saying that there is no room, in Spanish. Any other text stays."""
    if re.search("disk is full|disk I/O error|No space left|File too large|quota exceeded", failure):
        return "el disco está lleno, o no admite archivos tan grandes"
    return failure


def stock(course: Course) -> Any:
    """nbgrader's own API to the tables, for a ``with`` block. What it changes reaches the journal."""
    from nbgrader import api

    return api.Gradebook(f"sqlite:///{course.gradebook_file}", course.identity.course_id)


def create(course: Course) -> None:
    """Empty tables. Left to itself nbgrader would run ``alembic``, which is slow and may not be on PATH."""
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil
    from sqlalchemy.exc import DBAPIError

    with TemporaryDirectory(dir=course.private) as scratch:
        draft, version = Path(scratch, "gradebook.db"), ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
        try:
            with closing(sqlite3.connect(draft)) as database, database:
                database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
                database.execute("INSERT INTO alembic_version VALUES (?)", [version])
            api.Gradebook(f"sqlite:///{draft}", course.identity.course_id).close()
        except (sqlite3.Error, DBAPIError) as error:
            cause = explained(str(error).splitlines()[0])
            raise CourseError(f"No se pudo crear «{course.gradebook_file.name}»: {cause}.") from error
        draft.chmod(0o600)
        draft.replace(course.gradebook_file)
