"""Each lesson and assignment of a build, made and tried only if what it comes from has changed."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, registry
from nnetcourse.exercises.keys import recording
from nnetcourse.files import files_in, hash_files
from nnetcourse.grading.course import gradebook, material, released
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.handout import masters, prose
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Json
from nnetcourse.notebook.editions import essence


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
    warnings, code = [], []
    for path in masters.paths(course, name, plan.rules):
        notebook = masters.read(path)
        code += prose.code(notebook)
        if masters.unsolved(notebook):
            warnings.append(
                "Le faltan soluciones, que no se han podido probar: mira «nnetcourse init --solutions»."
            )
        for cell in notebook["cells"]:
            if (
                cell["cell_type"] == "code"
                and prose.flags(cell).get("solution")
                and prose.flags(cell).get("grade")
            ):
                warnings.append(f"«{prose.flags(cell)['grade_id']}» no tiene prueba, y se puntúa a mano.")
        warnings += masters.update_text(notebook, course, name)
    if others := masters.others_with_points(course, name, plan.rules):
        line = material.line_for("tareas", name, others)
        warnings.append(
            f"No se reparte ni se corrige {', '.join(others)}. Si es parte de la tarea, escribe, {line}"
        )
    return replace(
        made,
        release=release_hash(course, name),
        warnings=tuple(f"{name}: {warning}" for warning in warnings),
        carried=_carried(course.catalogue(name), code),
    )


def lesson(catalogue: Catalogue, notebook: Json, before: Made) -> Made:
    """A lesson's key. An exercise or a question that is not declared is refused."""
    code = prose.code(notebook)
    current = _hashed(_declared(catalogue, code), [source for source in code if calls.find(source)])
    if current == before.generated:
        return before
    masters.declarations(notebook, catalogue)
    key = recording.key_cell(catalogue, code, {name: 0 for _, name, _ in masters.checks(notebook)})
    return replace(before, generated=current, carried=_carried(catalogue, code), key=key)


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
