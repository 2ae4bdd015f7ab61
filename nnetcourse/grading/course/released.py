"""The one reading of an assignment as students got it.

The text comes from ``release/``, which has no rubric; points and hidden tests, from the gradebook.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Layout
from nnetcourse.grading.course.gradebook import Gradebook, Master, key
from nnetcourse.notebook import calls, cells
from nnetcourse.notebook.cells import Cell

#: ``free`` has no nbgrader metadata; ``given`` is locked; ``solution`` is the student's code, and ``written``
#: an answer for a person to mark; ``test`` holds asserts, and is an ``exercise`` if it calls the checker.
Role = Literal["free", "given", "solution", "written", "task", "exercise", "test"]
GRADED = ("written", "task", "exercise", "test")


@dataclass(frozen=True)
class ReleasedCell:
    cell: Cell
    role: Role
    metadata: dict[str, Any]
    #: Its ``grade_id``, after its notebook's name if the assignment has several.
    key: str
    #: What runs: the cell's source, with its hidden tests.
    code: str
    points: float = 0


@dataclass(frozen=True)
class ReleasedNotebook:
    name: str
    slots: tuple[ReleasedCell, ...]
    metadata: dict[str, Any]

    @cached_property
    def part_names(self) -> dict[str, str]:
        """By the key of each graded cell and of each answer's cell, the name of its part."""
        return {cell: part.name for part in _parts(self) for cell in (part.cell, *part.answers)}


@dataclass(frozen=True)
class Part:
    """An exercise or a written question."""

    #: The keys of its graded cell, and of the cells of the student's answer, which take comments.
    cell: str
    answers: tuple[str, ...]
    #: Markdown.
    statement: str
    #: What the notebook gave: the answer's cell and, if it is code, the code since the part before.
    stub: str
    #: Whether a person marks it, and whether it is answered in code.
    written: bool
    code: bool
    points: float = 0
    #: Whether its key without ``-test`` is the key of another part.
    has_namesake: bool = False

    @property
    def name(self) -> str:
        """What an instructor reads and the commands take: the function's name, or ``pregunta-1``."""
        if self.has_namesake:
            return self.cell
        return self.cell.removesuffix("-test")


@dataclass(frozen=True)
class Released:
    name: str
    title: str
    notebooks: tuple[ReleasedNotebook, ...]
    parts: tuple[Part, ...]
    #: Every release that the journal knows, ending with this one. Only ``Term.released`` gives them.
    layouts: tuple[Layout, ...] = ()

    def find(self, name: str) -> Part:
        """By key or by name; the notebook may be left out where only one has that name."""
        found = [part for part in self.parts if part.cell == name] or [
            part for part in self.parts if name in (part.name, part.name.rpartition("/")[2])
        ]
        if len(found) != 1:
            names = ", ".join(part.name for part in self.parts)
            raise CourseError(f"La tarea no tiene el ejercicio «{name}». Tiene: {names}.")
        return found[0]


def read(course: Course, gradebook: Gradebook, assignment: str) -> Released:
    course.require(assignment)
    masters, notebooks = gradebook.masters(assignment), []
    try:
        for name, master in masters.items():
            stored = cells.document(course.release(assignment).with_stem(name))
            slots = tuple(_slot(cell, master, name, len(masters)) for cell in stored["cells"])
            notebooks.append(ReleasedNotebook(name, slots, stored["metadata"]))
        texts = [slot.cell.source for slot in notebooks[0].slots if slot.cell.kind == "markdown"]
    except (OSError, LookupError, cells.Unreadable) as error:
        raise CourseError(
            f"«{assignment}» no está generada. En «{course.root}», ejecuta «nnetcourse build» o "
            f"«nbgrader generate_assignment {assignment} --force»."
        ) from error
    title = "" if notebooks[1:] else first_heading(texts).replace("`", "")
    parts = tuple(part for notebook in notebooks for part in _parts(notebook))
    return Released(assignment, title or assignment, tuple(notebooks), parts)


def first_heading(texts: Iterable[str]) -> str:
    """A notebook's title, whatever is above it."""
    prose = (re.sub(r"```.*?```", "", text, flags=re.DOTALL) for text in texts)
    return next((m[1].strip() for text in prose if (m := re.search(r"^ *# +(.+)", text, re.MULTILINE))), "")


def _slot(stored: dict[str, Any], master: Master, notebook: str, notebooks: int) -> ReleasedCell:
    cell = Cell.parse(stored)
    flags = cell.flags
    role: Role = "given" if flags.get("locked") else "free"
    if flags.get("task"):
        role = "task"
    elif flags.get("grade"):
        role = "written" if flags.get("solution") else "test"
    elif flags.get("solution"):
        role = "solution"
    code = master.sources[cell.grade_id] if role == "test" else cell.source
    points = master.points[cell.grade_id] if role in GRADED else 0
    return ReleasedCell(cell, role, stored["metadata"], key(notebook, cell.grade_id, notebooks), code, points)


def _parts(notebook: ReleasedNotebook) -> Iterator[Part]:
    graded = {slot.key for slot in notebook.slots if slot.role in GRADED}
    answers, code, text, statement = [], [], "", ""
    for slot in notebook.slots:
        cell, answered = slot.cell, slot.role in ("solution", "written", "task")
        if cell.kind == "code" and not calls.find(cell.source, "usar_clave"):
            code.append(cell.source)
        if answered:
            answers.append(slot.key)
            statement = cell.source if slot.role == "task" else statement or text
        elif cell.kind == "markdown":
            text = cell.source
        if slot.role in GRADED:
            # The page has its own heading, with the points as they now stand.
            body = re.sub(r"\A(\s*#+ .*\n)+", "", statement or text).strip()
            stub = "\n".join(code) if cell.kind == "code" else cell.source
            yield Part(
                cell=slot.key,
                answers=tuple(answers),
                statement=body,
                stub=stub,
                written=answered,
                code=cell.kind == "code",
                points=slot.points,
                has_namesake=slot.key.removesuffix("-test") in graded - {slot.key},
            )
            answers, code, text, statement = [], [], "", ""
