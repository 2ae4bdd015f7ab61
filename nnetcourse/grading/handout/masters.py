"""A master notebook: nbgrader's labels, taken from its text; and what the student's version adds to it."""

import copy
import re
from itertools import count
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nnetcourse import exercises
from nnetcourse.errors import CourseError
from nnetcourse.exercises import registry, replies
from nnetcourse.grading.course import outline
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import prose, statements
from nnetcourse.grading.handout.prose import Json, flags
from nnetcourse.notebook.cells import Cell
from nnetcourse.spanish import slug

MODEL_ANSWER = re.compile(r"\s*\*\*(Respuesta modelo|Rúbrica)", re.IGNORECASE)
_EDITABLE = re.compile(r"(semilla|responder)\(")
_NO_FLAGS = {"grade": False, "locked": False, "schema_version": 3, "solution": False, "task": False}


def read(path: Path) -> Json:
    return labelled(prose.read(path))


def labelled(master: Json) -> Json:
    """A cell with no labels, or with those of the cell that it was copied from, gets them from its text.

    Its points are those of the heading above it. In a master with no labels at all, the rest is locked.
    """
    notebook = copy.deepcopy(master)
    taken = {flags(cell).get("grade_id", "") for cell in notebook["cells"]} - {""}
    plain, checked, seen, heading = not taken, bool(checks(notebook)), set(), None
    for position, cell in enumerate(notebook["cells"], 1):
        old, source, code = flags(cell).get("grade_id"), cell["source"], cell["cell_type"] == "code"
        if old and old not in seen:
            seen.add(old)
        elif old and not checked:
            pass  # nbgrader names the repeated id
        elif code and "BEGIN SOLUTION" in source:
            name = next(iter(re.findall(r"^def (\w+)", source, re.MULTILINE)[-1:]), f"respuesta-{position}")
            _label(cell, name, taken, solution=True)
        elif code and (call := exercises.checked(source)) and (heading or plain or old):
            _label(cell, f"{call[1]}-test", taken, grade=True, locked=True, points=_points(heading, position))
        elif code and replies.asked(source):
            number = (heading and heading["calculation"]) or "1"
            points = _points(heading, position)
            _label(cell, f"calculo-{number.strip()}", taken, grade=True, locked=True, points=points)
        elif not code and (MODEL_ANSWER.match(source) or flags(cell).get("solution")):
            number = (heading and heading["question"]) or "1"
            points = _points(heading, position)
            _label(cell, f"pregunta-{number.strip()}", taken, grade=True, solution=True, points=points)
        elif old or (plain and checked and source.strip() and not _EDITABLE.search(source)):
            _label(cell, cell.get("id") or f"celda-{position}", taken, locked=True)
        if statements.worth(cell):
            heading = None
        elif not code:
            found = [match for match in statements.HEADING.finditer(source) if match["points"]]
            heading = found[-1] if found else heading
    return notebook


def _points(heading: re.Match[str] | None, position: int) -> float:
    if not heading:
        raise CourseError(
            f"la celda {position} no tiene puntos. Ponle encima su enunciado, con un título como "
            "«### 1. La media (2 puntos)» o «### Pregunta 1 (2 puntos)»."
        )
    return statements.stated(heading)


def _label(cell: Json, wanted: str, taken: set[str], **labels: object) -> None:
    wanted = wanted if wanted.isascii() else "_".join(map(slug, wanted.split("_")))
    stem = re.sub(r"-\d+$", "", wanted)
    names = (wanted if number == 1 else f"{stem}-{number}" for number in count(1))
    taken.add(name := next(name for name in names if name not in taken))
    cell["metadata"]["nbgrader"] = _NO_FLAGS | labels | {"grade_id": name}


def checks(notebook: Json) -> list[tuple[str, str, Json]]:
    """Each call to the checker: the assignment and the function that it names, and its cell."""
    code = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    return [(*call, cell) for cell in code for call in registry.checks(cell["source"])]


def declarations(notebook: Json, folder: Path) -> list[exercises.Exercise]:
    """Those that earn points."""
    try:
        return [
            registry.find(task, name, folder)
            for task, name, cell in checks(notebook)
            if flags(cell).get("grade")
        ]
    except exercises.DeclarationError as error:
        raise CourseError(str(error)) from error


def finish(notebook: Json, course: Course, assignment: str) -> list[str]:
    """Bring a labelled notebook's text up to date, and head it. Returns what a person should mend."""
    _refuse_repeated_calculations(notebook)
    plan, folder = outline.read(course), course.source(assignment).parent
    own, heading, warnings = declarations(notebook, folder), prose.banner(course.root, plan.rules.subject), []
    if own:
        lessons = [name for name in plan.lessons if name in {exercise.lesson for exercise in own}]
        warnings = statements.rewrite(notebook, [exercise.name for exercise in own], lessons)
        graded = [(name, cell) for _, name, cell in checks(notebook) if flags(cell).get("grade")]
        points = {name: statements.worth(c) / sum(c is other for _, other in graded) for name, c in graded}
        rest = sum(map(statements.worth, notebook["cells"])) - sum(points.values())
        exam = plan.rules.of(assignment).exam
        if key := exercises.key_cell(own[0].assignment, folder, points, rest, exam=exam):
            hidden = {"cellView": "form", "jupyter": {"source_hidden": True}}
            blank: Json = {"cell_type": "code", "execution_count": None, "outputs": []}
            heading.append(blank | {"id": "clave", "metadata": hidden, "source": key})
    dropped = {f"{name}.ipynb" for name in (*plan.unlisted, *plan.deleted)} - {f"{assignment}.ipynb"}
    notebook |= prose.relinked(
        notebook, lambda to: None if PurePosixPath(unquote(to)).name in dropped else to
    )
    prose.prepend(notebook, heading)
    return warnings


def _refuse_repeated_calculations(notebook: Json) -> None:
    """A reply names only its question, so the last one would answer for both."""
    code = (cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code")
    asked = [name for source in code for _, name in replies.asked(source)]
    if repeated := next((name for name in asked if asked.count(name) > 1), None):
        raise CourseError(
            f"el cálculo «{repeated}» está dos veces. Cambia uno por otra pregunta de «nnetcourse quiz»."
        )


def unsolved(notebook: Json) -> list[str]:
    """The answers in code that have only the stub, as in a course made without the solutions."""
    cells = (Cell.parse(cell) for cell in notebook["cells"] if flags(cell).get("solution"))
    stub = re.compile(r"BEGIN SOLUTION\s+(#.*\s+)*raise NotImplementedError")
    return [cell.grade_id for cell in cells if stub.search(cell.source)]
