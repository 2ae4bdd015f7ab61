"""An assignment as it was released: what every submission is repaired from and marked against."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import nbformat
from nbgrader.api import MissingEntry
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from nnetcourse import exercises, grading
from nnetcourse.errors import CourseError
from nnetcourse.files import files_in, hash_files
from nnetcourse.grading import autograde, sandbox
from nnetcourse.grading.course.cells import Cell, imports
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.paths import COURSE

#: ``free`` has no nbgrader metadata; ``given`` is locked; ``solution`` is the student's code, and ``written``
#: an answer for a person to mark; ``exercise`` calls the checker, and ``test`` holds ordinary asserts.
Role = Literal["free", "given", "solution", "written", "task", "exercise", "test"]

_CELL_SECONDS = 10
#: A cell may do this many times the work of the assignment's heaviest exercise.
_CELL_FACTOR = 4


@dataclass(frozen=True)
class ReleasedCell:
    """One cell of the released notebook."""

    cell: Cell
    role: Role
    metadata: dict[str, Any]
    #: What runs: the cell's source, with its hidden tests.
    code: str
    points: float = 0
    #: The function's name, for an exercise.
    exercise: str = ""


@dataclass(frozen=True)
class Blueprint:
    """Plain data, so that it can be sent to the processes that mark."""

    course: Course
    assignment: str
    slots: tuple[ReleasedCell, ...]
    metadata: dict[str, Any]
    #: The instructor's files that go with the notebook, by their name in its folder.
    files: dict[Path, Path]
    limits: Limits
    cell_seconds: float
    #: Changes whenever the same submission might earn another mark.
    version: str

    @property
    def imports(self) -> list[str]:
        return [line for slot in self.slots if slot.cell.kind == "code" for line in imports(slot.cell.source)]

    @property
    def hidden(self) -> list[Path]:
        """What a submission must not read, even if it lies among the libraries."""
        checkout = [COURSE.parent / name for name in ("solutions", "tests", ".git")]
        elsewhere = [path for path in self.course.root.iterdir() if path.is_symlink()]
        return [self.course.root, *elsewhere, *checkout]


def load(course: Course, assignment: str) -> Blueprint:
    """The text comes from ``release/``, which has no rubric; hidden tests and points, from the gradebook."""
    course.require(assignment)
    folder = course.source(assignment).parent
    try:
        notebook = nbformat.read(course.release(assignment), as_version=4)
        with course.gradebook() as gradebook:
            stored = gradebook.find_notebook(assignment, assignment)
            sources = {cell.name: cell.source for cell in stored.source_cells}
            points = {cell.name: cell.max_score for cell in (*stored.grade_cells, *stored.task_cells)}
            if len(stored.assignment.notebooks) > 1:
                raise CourseError(f"«{assignment}» tiene varios cuadernos, y solo se admite uno por tarea.")
        slots = tuple(_slot(cell, sources, points, folder) for cell in notebook.cells)
        seconds = [exercise.seconds for exercise in exercises.exercises(assignment, folder).values()]
    except exercises.DeclarationError as error:
        raise CourseError(str(error)) from error
    except (OSError, ValueError, KeyError, MissingEntry) as error:
        raise CourseError(
            f"«{assignment}» no está generada. Ejecuta «nbgrader generate_assignment {assignment} --force» "
            f"en «{course.root}»."
        ) from error
    files = [path for path in files_in(folder) if path.suffix != ".ipynb"]
    limits = Limits.read(course.root / "limites.toml")
    code = [path for module in (autograde, sandbox) for path in files_in(Path(module.__path__[0]))]
    ingredients = [
        exercises.version(folder),
        hash_files(Path(grading.__path__[0]), code),
        hash_files(folder, files),
        course.secret,
        repr(limits),
        [(slot.cell.grade_id, slot.role, slot.code, slot.points) for slot in slots],
    ]
    return Blueprint(
        course=course,
        assignment=assignment,
        slots=slots,
        metadata=_plain(notebook.metadata),
        files={path.relative_to(folder): path for path in files},
        limits=limits,
        cell_seconds=limits.cell_seconds or max([_CELL_SECONDS, *(_CELL_FACTOR * s for s in seconds)]),
        version=hashlib.sha256(json.dumps(ingredients).encode()).hexdigest(),
    )


def _plain(node: Any) -> Any:
    return json.loads(json.dumps(node))


def _slot(
    node: nbformat.NotebookNode, sources: dict[str, str], points: dict[str, float], folder: Path
) -> ReleasedCell:
    cell, metadata = Cell.parse(_plain(node)), _plain(node.metadata)
    if is_task(node) or (is_grade(node) and is_solution(node)):
        return ReleasedCell(
            cell, "task" if is_task(node) else "written", metadata, cell.source, points[cell.grade_id]
        )
    if is_grade(node):
        code = sources[cell.grade_id]
        if exercise := exercises.declared(code, folder):
            return ReleasedCell(cell, "exercise", metadata, code, points[cell.grade_id], exercise.name)
        return ReleasedCell(cell, "test", metadata, code, points[cell.grade_id])
    role: Role = "solution" if is_solution(node) else "given" if is_locked(node) else "free"
    return ReleasedCell(cell, role, metadata, cell.source)
