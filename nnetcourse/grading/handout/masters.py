"""An assignment's master notebooks: which they are, and what the student's version adds to each."""

import hashlib
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, DeclarationError, Exercise, registry, replies
from nnetcourse.exercises.keys.recording import key_cell
from nnetcourse.grading.course import material, outline
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.policy import Policy
from nnetcourse.grading.handout import labels, prose, statements
from nnetcourse.grading.handout.prose import flags
from nnetcourse.grading.handout.sections import worth
from nnetcourse.notebook import calls, cells
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import joined

_STUB = re.compile(r"BEGIN SOLUTION\s+(#.*\s+)*raise NotImplementedError")


def read(path: Path) -> Json:
    return labels.labelled(prose.headless(prose.read(path)))


def paths(course: Course, assignment: str, rules: Policy) -> list[Path]:
    """The one with the assignment's name, and those that ``archivos`` lists; or else, those with points."""
    main = course.source(assignment)
    if named := material.named_masters(course, assignment, rules):
        return named
    there = sorted(main.parent.glob("[!.]*.ipynb"))
    answers = {path: _graded_cells(path) for path in there}
    repeated = Counter(cell for own in answers.values() for cell in own)
    if copies := [path.name for path in there if any(repeated[cell] > 1 for cell in answers[path])]:
        names, line = joined(copies), subject.line_for("tareas", assignment, copies[:1])
        raise CourseError(
            f"{names} parecen copias de un mismo cuaderno. Saca el que sobre, o di en curso.toml cuáles son "
            f"los de la tarea: {line}"
        )
    if not (chosen := [path for path in there if answers[path]]):
        read(there[0])  # it may be damaged, or lack a heading
        raise CourseError(f"ningún cuaderno de «{main.parent}» se llama «{main.name}», ni tiene puntos.")
    return chosen


def _graded_cells(path: Path) -> set[tuple[str, str]]:
    """The names and texts of its answers and tests."""
    found = cells.of(read(path)) if _may_have_points(path) else []
    return {(cell.grade_id, cell.gist) for cell in found if cell.points or cell.flags.get("solution")}


def _may_have_points(path: Path) -> bool:
    content = path.read_bytes()
    return b'"points"' in content or b"punto" in content or b"pto" in content


def others_with_points(course: Course, assignment: str, rules: Policy) -> list[str]:
    """The notebooks of its folder that are not part of it, though they have points."""
    own, found = paths(course, assignment, rules), []
    for path in sorted(set(own[0].parent.glob("[!.]*.ipynb")) - set(own)):
        with suppress(CourseError):
            if _graded_cells(path):
                found.append(path.name)
    return found


def checks(notebook: Json) -> list[tuple[str, str, Json]]:
    """Each call to the checker: the assignment and the function that it names, and its cell."""
    code = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    return [(*call, cell) for cell in code for call in calls.named(cell["source"], "comprobar")]


def graded_checks(notebook: Json) -> list[tuple[str, str, Json]]:
    return [(task, name, cell) for task, name, cell in checks(notebook) if flags(cell).get("grade")]


def declarations(notebook: Json, catalogue: Catalogue) -> list[Exercise]:
    """Those that earn points. Any check of a name that is not declared is refused."""
    try:
        known = {(task, name): catalogue.exercise(task, name) for task, name, _ in checks(notebook)}
    except DeclarationError as error:
        raise CourseError(str(error)) from error
    return [known[task, name] for task, name, _ in graded_checks(notebook)]


def update_text(notebook: Json, course: Course, assignment: str) -> list[str]:
    """Make a labelled notebook's text follow its cells and the outline. Returns what a person should mend."""
    plan, warnings = outline.read(course), []
    if not plan.rules.subject.asides:
        prose.drop_asides(notebook)
    if own := declarations(notebook, course.catalogue(assignment)):
        lessons = [name for name in plan.lessons if name in {exercise.lesson for exercise in own}]
        warnings = statements.rewrite(notebook, [exercise.name for exercise in own], lessons)
    dropped = {f"{name}.ipynb" for name in (*plan.unlisted, *plan.deleted)} - {f"{assignment}.ipynb"}
    notebook |= prose.relinked(
        notebook, lambda to: None if PurePosixPath(unquote(to)).name in dropped else to
    )
    return warnings


def finish(notebook: Json, course: Course, assignment: str) -> None:
    """Bring a labelled notebook's text up to date, and head it with the course's name and its key."""
    _refuse_repeated_calculations(notebook)
    _refuse_repeated_checks(notebook)
    update_text(notebook, course, assignment)
    rules, graded = outline.read(course).rules, graded_checks(notebook)
    if rules.of(assignment).exam:
        _refuse_own_public_declarations(notebook, course.catalogue(assignment))
    points = {name: worth(cell) / sum(cell is other for *_, other in graded) for _, name, cell in graded}
    rest = sum(map(worth, notebook["cells"])) - sum(points.values())
    try:
        key = key_cell(
            course.catalogue(assignment), prose.code(notebook), points, rest, exam=rules.of(assignment).exam
        )
    except DeclarationError as error:
        raise CourseError(str(error)) from error
    banner = prose.banner(course.root, rules.subject)
    prose.head(notebook, banner + _stamp(notebook, paths(course, assignment, rules)), key)


def _stamp(notebook: Json, masters: list[Path]) -> str:
    """Unseen, it tells this release from any with other cells, even one that it only adds to."""
    labels = [cell.grade_id for cell in cells.of(notebook)]
    digest = hashlib.sha256(repr((labels, [path.name for path in masters])).encode()).hexdigest()
    return f'<span id="edicion-{digest[:8]}"></span>'


def _refuse_own_public_declarations(notebook: Json, catalogue: Catalogue) -> None:
    """An exam that began as a copy of one of the package's assignments would carry its new references."""
    for task in dict.fromkeys(task for task, _, _ in graded_checks(notebook)):
        for bundle in catalogue.bundles(task):
            if bundle.is_public and bundle not in registry.packaged().bundles(task):
                raise CourseError(
                    f"es un examen, y {bundle.entry} dice PUBLIC = True: el alumnado recibiría tus "
                    "referencias y tus pistas. Quita esa línea."
                )


def _refuse_repeated_calculations(notebook: Json) -> None:
    """A reply names only its question, so the last one would answer for both."""
    asked = [name for source in prose.code(notebook) for _, name in replies.asked(source)]
    if repeated := next((name for name in asked if asked.count(name) > 1), None):
        raise CourseError(
            f"el cálculo «{repeated}» está dos veces. Cambia uno por otra pregunta de «nnetcourse quiz»."
        )


def _refuse_repeated_checks(notebook: Json) -> None:
    """A copied check whose name was not changed gives one answer the points of another."""
    alone = [name for _, name, cell in graded_checks(notebook) if len(cells.statements(cell["source"])) == 1]
    if repeated := next((name for name in alone if alone.count(name) > 1), None):
        raise CourseError(
            f"dos celdas dan puntos por «{repeated}». Si has copiado una, cambia el nombre en su «comprobar»."
        )


def unsolved(notebook: Json) -> list[str]:
    """The answers in code that have only the stub, as in a course made without the solutions."""
    return [c.grade_id for c in cells.of(notebook) if c.flags.get("solution") and _STUB.search(c.source)]
