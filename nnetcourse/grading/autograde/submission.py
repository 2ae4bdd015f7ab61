"""Finding, in what a student handed in, the notebook to grade. Nothing here writes."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from nnetcourse.files import files_in, hash_files
from nnetcourse.grading.course.cells import Cell
from nnetcourse.grading.sandbox.limits import MAX_FILES, MB
from nnetcourse.paths import COURSE
from nnetcourse.spanish import listed

if TYPE_CHECKING:
    from nnetcourse.grading.autograde.blueprint import Blueprint

TIMESTAMP = "timestamp.txt"
MAX_NOTEBOOK_MB = 100
MAX_NOTEBOOKS = 50
MAX_CELLS = 2000
MAX_SOURCE_MB = 5
_BACKUP = re.compile(r"-Cop(y|iar?)\d+\.ipynb$")


class Ungradable(Exception):
    """A person must look at the submission. The message says why, in Spanish."""


@dataclass(frozen=True)
class Submission:
    cells: list[Cell]
    #: The student's other files, by their name beside the notebook.
    files: dict[Path, Path]
    repairs: list[str]


def _handed_in(folder: Path) -> list[Path]:
    """The student's files, without those that nbgrader's exchange adds."""
    added = (folder / TIMESTAMP, folder / "submission_secret.txt")
    return [path for path in files_in(folder) if path not in added]


def timestamp(folder: Path) -> bytes:
    """What the folder's timestamp file holds, if it has one."""
    path = folder / TIMESTAMP
    return path.read_bytes() if path.is_file() and not path.is_symlink() else b""


def digest(folder: Path) -> str:
    """A hash of all that was handed in. Empty if it cannot be read."""
    try:
        return hash_files(folder, _handed_in(folder))
    except OSError:
        return ""


def read(folder: Path, blueprint: "Blueprint") -> Submission:
    """The one notebook in ``folder`` that answers the assignment."""
    if folder.is_symlink() or folder.parent.is_symlink():
        raise Ungradable("La carpeta de la entrega es un enlace simbólico.")
    files = _handed_in(folder)
    for path in files:
        if path.is_symlink() or not path.is_file():
            raise Ungradable(f"{_names(folder, [path])} es un enlace simbólico o un archivo especial.")
    notebooks = [path for path in files if ".ipynb" in map(str.lower, path.suffixes)]
    if not notebooks:
        found = f": solo hay {_names(folder, files)}" if files else ": está vacía"
        raise Ungradable(f"La entrega no tiene ningún cuaderno (.ipynb){found}.")
    if len(notebooks) > MAX_NOTEBOOKS:
        raise Ungradable(f"La entrega tiene más de {MAX_NOTEBOOKS} cuadernos.")

    expected = folder / f"{blueprint.assignment}.ipynb"
    path, cells = _choose(folder, notebooks, expected, blueprint)
    repairs = []
    if path != expected:
        repairs.append(f"Se corrigió {_names(folder, [path])}, aunque debía llamarse «{expected.name}».")
    if others := [other for other in notebooks if other != path]:
        repairs.append(f"No se tuvo en cuenta: {_names(folder, others)}.")
    beside = [file for file in files if file.is_relative_to(path.parent) and file not in notebooks]
    kept = _fitting(beside, blueprint.limits.disk_mb * MB / 2)
    if left := sorted(set(beside) - set(kept)):
        repairs.append(f"El cuaderno se ejecutó sin estos archivos, que no caben: {_names(folder, left)}.")
    return Submission(cells, {file.relative_to(path.parent): file for file in kept}, repairs)


def _choose(
    folder: Path, paths: list[Path], expected: Path, blueprint: "Blueprint"
) -> tuple[Path, list[Cell]]:
    released = _work(slot.cell for slot in blueprint.slots)
    distinct: dict[tuple[str, ...], tuple[Path, list[Cell]]] = {}
    unreadable, foreign = [], []
    for path in sorted(paths, key=lambda path: path != expected):
        try:
            cells = _parse(path)
        except Ungradable as error:
            unreadable.append(f"{_names(folder, [path])} {error}.")
            continue
        if (owner := _owner(cells, blueprint)) != blueprint.assignment:
            what = f"es el cuaderno de «{owner}», no el" if owner else "no parece el cuaderno"
            foreign.append(f"{_names(folder, [path])} {what} de «{blueprint.assignment}».")
        else:
            distinct.setdefault(_work(cells), (path, cells))
    worked = [candidate for work, candidate in distinct.items() if work != released]
    rightly_named = bool(worked) and worked[0][0] == expected
    if rightly_named:
        worked = [candidate for candidate in worked if not _BACKUP.search(candidate[0].name)]
    if len(worked) > 1:
        names = _names(folder, [path for path, _ in worked])
        raise Ungradable(f"Hay varios cuadernos distintos de la tarea: {names}. Deja solo el que cuenta.")
    # The work might be in the notebook that cannot be read.
    if not distinct or (unreadable and not rightly_named):
        raise Ungradable(" ".join((unreadable + foreign)[:5]))
    return (worked or list(distinct.values()))[0]


def _work(cells: Iterable[Cell]) -> tuple[str, ...]:
    return tuple(cell.source.strip() for cell in cells if cell.source.strip())


def _parse(path: Path) -> list[Cell]:
    if path.stat().st_size > MAX_NOTEBOOK_MB * MB:
        raise Ungradable(f"ocupa más de {MAX_NOTEBOOK_MB} MB")
    try:
        stored = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise Ungradable("está dañado: no es JSON válido") from error
    found = stored.get("cells") if isinstance(stored, dict) else None
    if not isinstance(found, list) or not all(isinstance(cell, dict) for cell in found):
        raise Ungradable("no tiene el formato de un cuaderno de Jupyter")
    if len(found) > MAX_CELLS:
        raise Ungradable(f"tiene más de {MAX_CELLS} celdas")
    cells = [Cell.parse(cell) for cell in found]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_SOURCE_MB * MB:
        raise Ungradable(f"tiene más de {MAX_SOURCE_MB} MB de código")
    return cells


def _marks(cells: Iterable[Cell]) -> set[str]:
    """What tells one assignment's notebook from another's, whichever of its parts survive."""
    return {mark for cell in cells for mark in (cell.grade_id, cell.gist, *cell.functions) if mark}


@lru_cache(maxsize=64)
def _marks_of(path: Path, modified: float) -> set[str]:
    try:
        return _marks(_parse(path))
    except Ungradable:
        return set()


def _owner(cells: list[Cell], blueprint: "Blueprint") -> str:
    """The assignment or lesson that the cells have most in common with; this one on a tie; or none."""
    marks = _marks(cells)
    own = _marks(slot.cell for slot in blueprint.slots)
    best, score = blueprint.assignment, len(marks & own)
    if score > len(own) * 0.75:
        return best
    for path in (*blueprint.course.root.glob("release/*/*.ipynb"), *COURSE.glob("*/**/[!.]*.ipynb")):
        if (common := len(marks & _marks_of(path, path.stat().st_mtime))) > score:
            best, score = path.stem, common
    return best if score else ""


def _fitting(files: list[Path], room: float) -> list[Path]:
    """The files nearest to the notebook, and smallest, that fit in ``room`` bytes."""
    kept = []
    for path in sorted(files, key=lambda path: (len(path.parts), path.stat().st_size))[: MAX_FILES // 10]:
        if (size := path.stat().st_size) <= room:
            kept.append(path)
            room -= size
    return kept


def _names(folder: Path, paths: list[Path]) -> str:
    names = (f"«{path.relative_to(folder).as_posix()}»" for path in paths)
    return listed(names, 5).encode(errors="replace").decode()
