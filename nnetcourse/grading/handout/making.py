"""Each lesson and assignment of a build, made and tried only if what it comes from has changed."""

import copy
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nnetcourse import subject
from nnetcourse.console import say
from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, registry
from nnetcourse.exercises.judging import mutation
from nnetcourse.exercises.keys import recording
from nnetcourse.files import files_in, hash_files
from nnetcourse.grading.course import gradebook, material, released
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.handout import doubts, inventory, lesson_code, masters, prose
from nnetcourse.grading.handout.lesson_files import LessonFiles
from nnetcourse.notebook import calls, cells
from nnetcourse.notebook.cells import Cell, Json
from nnetcourse.notebook.editions import essence
from nnetcourse.paths import COURSE


@dataclass(frozen=True)
class Made:
    """Hashes of what it was proved from and generated from, and of the result; and what came of that."""

    proved: str = ""
    generated: str = ""
    release: str = ""
    warnings: tuple[str, ...] = ()
    #: The files that its key carries, from the course's top; and, if it is a lesson, that key's cell.
    carried: tuple[str, ...] = ()
    key: str = ""


def state(course: Course, plan: Outline, name: str, before: Made) -> Made:
    """An assignment's hashes as it now is, with the rest as it was ``before``."""
    rules, own, catalogue = plan.rules, plan.rules.of(name), course.catalogue(name)
    code = [source for path in masters.paths(course, name, rules) for source in prose.code(prose.read(path))]
    files = [*files_in(catalogue.folder), *sorted(course.root.glob("nbgrader_config.*"))]
    files += [
        *sorted(course.root.glob("source/*.*")),
        course.root / "limites.toml",
        course.root / "autotests.yml",
    ]
    contents = [(path.name, essence(path.read_bytes())) for path in files if path.is_file()]
    proved = _hashed(_declared(catalogue, code), own.exam, own.files, rules.subject.asides, contents)
    banner = prose.banner(course.root, rules.subject)
    generated = _hashed(proved, banner, plan.lessons, plan.unlisted, plan.deleted)
    return replace(before, proved=proved, generated=generated, release=release_hash(course, name))


def release_hash(course: Course, name: str) -> str:
    """Empty unless both the files and the gradebook have it."""
    with suppress(CourseError), gradebook.opened(course) as tables:
        released.read(course, tables, name)
        folder = course.release(name).parent
        return hash_files(folder, sorted(path for path in folder.rglob("*") if not path.is_dir()))
    return ""


def generated(course: Course, plan: Outline, name: str, made: Made) -> Made:
    """With what there is to say of an assignment that has just been generated."""
    warnings, code, blank, solved = [], [], list[Cell](), list[Cell]()
    for path in masters.paths(course, name, plan.rules):
        notebook = masters.read(path)
        code += prose.code(notebook)
        blank += cells.read(course.release(name).with_name(path.name))
        solved += cells.of(notebook)
        if masters.unsolved(notebook):
            warnings.append(
                "Le faltan soluciones, que no se han podido probar: mira «nnetcourse init --solutions»."
            )
        for cell in cells.of(notebook):
            if cell.flags.get("solution") and cell.points and cell.functions:
                warnings.append(f"«{cell.grade_id}» no tiene prueba, y se puntúa a mano.")
        warnings += doubts.worthless(notebook)
        warnings += _weaknesses(course.catalogue(name), prose.code(notebook), course.seed(name))
        warnings += masters.update_text(notebook, course, name)
    warnings += _added_to_public(course.catalogue(name), code)
    if data := _private_data(course, name, code):
        warnings.append(
            f"{', '.join(data)} no se reparte, pero los datos que saques de ahí para los casos van en la "
            "clave, que se puede descodificar."
        )
    if modules := material.modules_to_write(course, name, blank, solved):
        line = subject.line_for("tareas", name, [*plan.rules.of(name).files, *modules])
        warnings.append(
            f"No se reparte {', '.join(modules)}, que el enunciado nombra y solo tu solución usa: cada "
            f"estudiante escribe y entrega el suyo. Si debe recibir el tuyo, escribe, {line}"
        )
    if others := masters.others_with_points(course, name, plan.rules):
        line = subject.line_for("tareas", name, others)
        warnings.append(
            f"No se reparte ni se corrige {', '.join(others)}. Si es parte de la tarea, escribe, {line}"
        )
    return replace(
        made,
        release=release_hash(course, name),
        warnings=tuple(f"{name}: {warning}" for warning in warnings),
        carried=_carried(course.catalogue(name), code),
    )


def _private_data(course: Course, name: str, code: list[str]) -> list[str]:
    """The files that its private declarations read, and that students do not get."""
    read = {
        file for bundle in recording.private_bundles(course.catalogue(name), code) for file in bundle.files
    }
    given = material.present(course.release(name).parent)
    return sorted(file for file in read if not file.endswith(".py") and file not in given)


def _added_to_public(catalogue: Catalogue, code: list[str]) -> list[str]:
    """A warning for each exercise that has been written into one of the package's public declarations."""
    found = []
    for assignment in recording.assignments_in(code):
        if ours := registry.packaged().bundles(assignment):
            known = registry.packaged().exercises(assignment)
            found += [
                f"La referencia de «{name}» se reparte como código, porque {ours[0].entry} dice PUBLIC = "
                "True. Para que no salga, escribe el ejercicio en su cuaderno, o en ejercicios.py."
                for name, exercise in catalogue.exercises(assignment).items()
                if name not in known and not exercise.private
            ]
    return found


def _weaknesses(catalogue: Catalogue, code: list[str], seed: str) -> list[str]:
    """Of the private exercises that these cells solve and check."""
    found = []
    for assignment in recording.assignments_in(code):
        checks = [check for source in code for check in calls.named(source, "comprobar")]
        names = [name for task, name in checks if task == assignment]
        for exercise in registry.among(catalogue.exercises(assignment), names).values():
            if exercise.private:
                found += mutation.weaknesses(exercise, catalogue.solution(exercise, code), seed)
    return found


def lesson(
    course: Course, plan: Outline, name: str, notebook: Json, before: Made, beside: LessonFiles
) -> Made:
    """Clear a lesson's notebook of solutions, and give its key. It is run, if its code or its files are new.

    Raises ``CourseError`` if it fails, or if it asks for an exercise or a question that is not declared.
    """
    catalogue, solved = course.catalogue(lesson=name), copy.deepcopy(notebook)
    lesson_code.clear(notebook)
    code = prose.code(notebook)
    made = before
    if (current := _hashed(_declared(catalogue, code), list(filter(calls.find, code)))) != before.generated:
        masters.declarations(notebook, catalogue)
        key = recording.key_cell(catalogue, code, {name: 0 for _, name, _ in masters.checks(notebook)})
        warnings = tuple(f"{name}: {text}" for text in _weaknesses(catalogue, prose.code(solved), name))
        made = replace(
            before, generated=current, warnings=warnings, carried=_carried(catalogue, code), key=key
        )
    listed = plan.rules.of_lesson(name).files
    files = beside.of(name, notebook)
    tags = [prose.tags(cell) for cell in solved["cells"] if cell["cell_type"] == "code"]
    proved = _hashed(prose.code(solved), tags, made.key, listed, hash_files(catalogue.folder, files.values()))
    if proved != before.proved and not _is_as_shipped(name, solved):
        say(f"Probando {name}…")
        if failure := lesson_code.failure(solved, made.key, files, listed):
            advice = inventory.tried_without(catalogue.folder, name, files, failure, cells.of(solved))
            raise CourseError("\n".join([failure, *advice]))
    return replace(made, proved=proved)


def _is_as_shipped(name: str, notebook: Json) -> bool:
    """Whether all its code is that of the package's lesson, which has been run."""
    path = COURSE / registry.LESSONS / f"{name}.ipynb"
    if not path.is_file():
        return False
    shipped, own = prose.read(path), list(filter(str.strip, prose.code(notebook)))
    with_asides = prose.code(shipped)
    prose.drop_asides(shipped)
    return own in (with_asides, prose.code(shipped))


def _declared(catalogue: Catalogue, code: list[str]) -> list[object]:
    """What the key of these cells depends on. No declaration is run."""
    found = [bundle for name in recording.assignments_in(code) for bundle in catalogue.bundles(name)]
    if any(calls.find(source, "pregunta", "enunciado") for source in code):
        found += catalogue.question_bundles
    return [registry.package_hash(), catalogue.rules, [bundle.digest for bundle in found]]


def _carried(catalogue: Catalogue, code: list[str]) -> tuple[str, ...]:
    public = [bundle for bundle in recording.bundles_for(catalogue, code) if bundle.is_public]
    paths: set[Path] = {path for bundle in public for path in catalogue.paths[bundle]}
    return tuple(sorted(path.relative_to(catalogue.root).as_posix() for path in paths))


def _hashed(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
