"""An assignment's graded parts, read from the notebook that students got: it has no rubric or hidden test."""

import re
from dataclasses import dataclass

import nbformat
from nbgrader.utils import is_grade, is_solution, is_task

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course


@dataclass(frozen=True)
class Part:
    """An exercise or a written question."""

    #: Its grade's name in the gradebook.
    cell: str
    #: The cells of the student's answer, on which Formgrader takes comments.
    answers: tuple[str, ...]
    #: Markdown.
    statement: str
    #: What the notebook gave: the answer's cell and, if it is code, the code since the part before.
    stub: str
    #: Whether a person marks it, and whether it is answered in code.
    written: bool
    code: bool

    @property
    def name(self) -> str:
        """What an instructor calls it: the function's name, or ``pregunta-1``."""
        return self.cell.removesuffix("-test")


@dataclass(frozen=True)
class Outline:
    title: str
    parts: tuple[Part, ...]

    def find(self, name: str) -> Part:
        for part in self.parts:
            if name in (part.name, part.cell):
                return part
        names = ", ".join(part.name for part in self.parts)
        raise CourseError(f"La tarea no tiene el ejercicio «{name}». Tiene: {names}.")


def read(course: Course, assignment: str) -> Outline:
    try:
        cells = nbformat.read(course.release(assignment), as_version=4).cells
    except (OSError, ValueError) as error:
        raise CourseError(
            f"No se puede leer «{course.release(assignment)}». Genérala con «nnetcourse init {course.root}»."
        ) from error
    parts, answers, code, text, statement = [], [], [], "", ""
    for cell in cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if cell.cell_type == "code":
            code.append(cell.source)
        if is_solution(cell) or is_task(cell):
            answers.append(name)
            statement = cell.source if is_task(cell) else statement or text
        elif cell.cell_type == "markdown":
            text = cell.source
        if is_grade(cell) or is_task(cell):
            # The page has its own heading, with the points as they now stand.
            body = re.sub(r"\A(\s*#+ .*\n)+", "", statement or text).strip()
            written = is_solution(cell) or is_task(cell)
            stub = "\n".join(code) if cell.cell_type == "code" else cell.source
            parts.append(Part(name, tuple(answers), body, stub, written, cell.cell_type == "code"))
            answers, code, text, statement = [], [], "", ""
    heading = re.match(r"\s*# +(.+)", cells[0].source) if cells and cells[0].cell_type == "markdown" else None
    return Outline(heading[1].replace("`", "") if heading else assignment, tuple(parts))
