"""The one rule for which files go with a notebook: those that it asks for, or that ``curso.toml`` lists."""

import json
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises import registry
from nnetcourse.files import files_in
from nnetcourse.grading.course import policy, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.notebook import mentions
from nnetcourse.notebook.cells import Cell, is_notebook
from nnetcourse.notebook.editions import NEW_FOLDER


@dataclass(frozen=True)
class _Given(stored.Versioned):
    files: tuple[str, ...] = ()


def named_masters(course: Course, assignment: str, rules: policy.Policy) -> list[Path]:
    """The notebook with the assignment's name, if there is one, and those that ``archivos`` lists."""
    main = course.source(assignment)
    listed = [main.parent / name for name in rules.of(assignment).files if name.endswith(".ipynb")]
    for path in listed:
        if not path.is_file() or path.parent != main.parent:
            raise CourseError(
                f"En curso.toml, «archivos» nombra «{path.name}», que no está en «{main.parent}»."
            )
    return sorted({*listed, *filter(Path.is_file, [main])})


def candidates(course: Course, assignment: str) -> tuple[Path, ...]:
    """The notebooks that may be the assignment's: those that are named, or else all in its folder."""
    named = named_masters(course, assignment, policy.load(course))
    return tuple(named or sorted(course.source(assignment).parent.glob("[!.]*.ipynb")))


def present(folder: Path) -> dict[str, Path]:
    """By their path inside it, all its files but an upgrade's new versions."""
    paths = files_in(folder) if folder.is_dir() else []
    found = {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
    return {name: path for name, path in found.items() if NEW_FOLDER not in name.split("/")}


def possible(folder: Path) -> dict[str, Path]:
    """Those that could go out as files: no notebook, and no private declaration."""
    return {
        name: path
        for name, path in present(folder).items()
        if not (is_notebook(path) or is_notebook(path.resolve()) or registry.is_private(path))
    }


def asked_for(folder: Path, cells: Iterable[Cell], listed: Sequence[str] = ()) -> dict[str, Path]:
    """The files that these cells name in full or import, those ``listed``, and what all those import."""
    files, cells = possible(folder), list(cells)
    pending = [name for entry in listed for name in _listed(entry, folder, files)]
    pending += mentions.named("\n".join(cell.source for cell in cells), files)
    pending += mentions.imported("\n".join(cell.source for cell in cells if cell.kind == "code"), files)
    found: set[str] = set()
    while pending:
        name = pending.pop()
        if name.endswith(".py") and name not in found:
            code = files[name].read_text("utf-8", "replace")
            pending += mentions.imported(code, files, posixpath.dirname(name))
        found.add(name)
    return {name: files[name] for name in sorted(found)}


def _listed(entry: str, folder: Path, files: dict[str, Path]) -> list[str]:
    """An entry of ``archivos`` is a file, a folder or a pattern. Only the first can bring code."""
    if entry in files:
        return [entry]
    if entry.endswith(".ipynb") and "/" not in entry and folder.name != registry.LESSONS:
        return []  # it is one of the assignment's own
    found = [name for name in files if fnmatchcase(name, entry) or name.startswith(f"{entry}/")]
    if found := [name for name in found if not name.endswith(".py")]:
        return found
    cause = f"no está en «{folder}»"
    if entry in present(folder):
        cause = "es un cuaderno o una declaración privada, y no se reparte como un archivo"
    raise CourseError(f"En curso.toml, «archivos» nombra «{entry}», que {cause}.")


def line_for(kind: str, owner: str, names: Iterable[str]) -> str:
    """What to write in ``curso.toml`` to hand these files out with one of the ``lecciones`` or ``tareas``."""
    is_bare = owner.isascii() and owner.replace("-", "_").replace("_", "a").isalnum()
    table = owner if is_bare else json.dumps(owner, ensure_ascii=False)
    return f"bajo [{kind}.{table}], archivos = {json.dumps(list(names), ensure_ascii=False)}"


def given(course: Course, assignment: str) -> set[str]:
    """The files that have ever been in the assignment's ``release/``. A student may rely on any."""
    earlier = stored.cached(_Given, _record(course, assignment)) or _Given()
    return {*earlier.files, *present(course.release(assignment).parent)}


def remember(course: Course, assignment: str) -> None:
    """Call it before replacing the assignment's ``release/``."""
    if files := sorted(name for name in given(course, assignment) if not name.endswith(".ipynb")):
        stored.save(_record(course, assignment), _Given(tuple(files)))


def _record(course: Course, assignment: str) -> Path:
    return course.private / "given" / f"{assignment}.json"
