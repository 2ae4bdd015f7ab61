"""Finding, in what a student handed in, the notebooks to grade. Nothing here writes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nnetcourse.exercises.keys.key import is_key
from nnetcourse.exercises.registry import OWN_FILE
from nnetcourse.files import files_in
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.course import layouts
from nnetcourse.grading.course.released import ReleasedNotebook
from nnetcourse.grading.sandbox.limits import MAX_FILES, MB
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell
from nnetcourse.paths import COURSE
from nnetcourse.spanish import listed

MAX_NOTEBOOKS = 50
#: With more than this share of a release's cells, a notebook is of it unless another release fits better.
_MOST = 0.75
_BACKUP = re.compile(r"-Cop(y|iar?)\d+\.ipynb$")


class Ungradable(Exception):
    """A person must look at the submission. The student reads the ``cause``, but not the ``advice``."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice


@dataclass(frozen=True)
class Submission:
    cells: list[Cell]
    #: The student's other files, by their name beside the notebook.
    files: dict[Path, Path]


def read(folder: Path, blueprint: Blueprint) -> tuple[dict[str, Submission], list[str]]:
    """By name, the notebook that answers each of the assignment's; and what was odd, a sentence each."""
    files = files_in(folder)
    if not (paths := list(filter(cells.is_notebook, files))):
        there = f": solo hay {_names(folder, files)}" if files else ": está vacía"
        raise Ungradable(f"La entrega no tiene ningún cuaderno (.ipynb){there}.")
    if len(paths) > MAX_NOTEBOOKS:
        raise Ungradable(f"La entrega tiene más de {MAX_NOTEBOOKS} cuadernos.")
    candidates: dict[str, dict[Path, list[Cell]]] = defaultdict(dict)
    unreadable, foreign = [], []
    for path in paths:
        try:
            content = [cell for cell in cells.read(path) if not is_key(cell)]
        except cells.Unreadable as error:
            unreadable.append(f"{_names(folder, [path])} {error}.")
            continue
        if isinstance(owner := _owner(path, content, blueprint), ReleasedNotebook):
            candidates[owner.name][path] = content
        else:
            what = f"es el cuaderno de «{owner}», no el" if owner else "no parece el cuaderno"
            foreign.append(f"{_names(folder, [path])} {what} de «{blueprint.assignment}».")

    # The names that its notebooks had in earlier releases.
    former = {folder / f"{cell.notebook}.ipynb" for layout in blueprint.layouts for cell in layout.cells}
    former -= {folder / f"{notebook.name}.ipynb" for notebook in blueprint.notebooks}
    found, repairs, unused = {}, [], list(paths)
    for released in blueprint.notebooks:
        expected, own = folder / f"{released.name}.ipynb", candidates[released.name]
        chosen, sure = _choose(folder, own, expected, released)
        # The work might be in a notebook that cannot be read, or is not recognised.
        if (unreadable and not sure) or (foreign and not chosen):
            raise Ungradable(" ".join((unreadable + foreign)[:5]))
        if not chosen:
            continue
        if layouts.is_unknown(blueprint.layouts, own[chosen]):
            raise Ungradable(
                f"{_names(folder, [chosen])} es de una versión de la tarea que este curso no conoce: de otro "
                "año, o posterior a una copia de seguridad.",
                "Repite aquel cambio con «build»; o, para corregirlo tal cual, borra su primera celda en "
                "submitted/.",
            )
        if chosen != expected and chosen not in former:
            repairs.append(
                f"Se corrigió {_names(folder, [chosen])}, aunque debía llamarse «{expected.name}»."
            )
        beside = [file for file in files if file.is_relative_to(chosen.parent) and file not in paths]
        beside = [file for file in beside if not _is_declaration(file, blueprint)]
        kept = _fitting(beside, blueprint.limits.disk_mb * MB / 2)
        if left := sorted(set(beside) - set(kept)):
            repairs.append(
                f"El cuaderno se ejecutó sin estos archivos, que no caben: {_names(folder, left)}."
            )
        found[released.name] = Submission(
            own[chosen], {file.relative_to(chosen.parent): file for file in kept}
        )
        unused.remove(chosen)
    if unused:
        repairs.append(f"No se tuvo en cuenta: {_names(folder, unused)}.")
    return found, repairs


def _is_declaration(path: Path, blueprint: Blueprint) -> bool:
    """Whether it is a file of exercises, under any name. Its references would pass for the student's own."""
    if path.name.casefold() == OWN_FILE and (blueprint.catalogue.folder / OWN_FILE).is_file():
        return True
    with path.open("rb") as file:
        content = file.read(MB)
    return b"EXERCISES" in content and b"nnetcourse" in content


def _choose(
    folder: Path, candidates: dict[Path, list[Cell]], expected: Path, released: ReleasedNotebook
) -> tuple[Path | None, bool]:
    """The one with the student's work, and whether it also has the right name."""
    distinct: dict[tuple[str, ...], Path] = {}
    for path in sorted(candidates, key=lambda path: path != expected):
        distinct.setdefault(_work(candidates[path]), path)
    blank = _wording(slot.cell for slot in released.slots)
    worked = [path for path in distinct.values() if _wording(candidates[path]) != blank]
    if rightly_named := worked[:1] == [expected]:
        worked = [path for path in worked if not _BACKUP.search(path.name)]
    if len(worked) > 1:
        names = _names(folder, worked)
        raise Ungradable(f"Hay varios cuadernos distintos de la tarea: {names}.", "Deja solo el que cuenta.")
    return next(iter(worked or distinct.values()), None), rightly_named


def _work(content: Iterable[Cell]) -> tuple[str, ...]:
    return tuple(cell.source.strip() for cell in content if cell.source.strip())


def _wording(content: Iterable[Cell]) -> list[str]:
    return [cell.wording for cell in content if cell.gist and not is_key(cell)]


def _signs(content: Iterable[Cell]) -> set[str]:
    """What tells one notebook from another, whichever of its parts survive."""
    return {sign for cell in content for sign in (cell.grade_id, cell.gist, *cell.functions) if sign}


@lru_cache(maxsize=128)
def _signs_of(path: Path, modified: float, signs: Callable[[list[Cell]], set[str]]) -> set[str]:
    with suppress(cells.Unreadable):
        return signs(cells.read(path))
    return set()


def _owner(path: Path, content: list[Cell], blueprint: Blueprint) -> ReleasedNotebook | str:
    """The notebook that the cells have most in common with: this assignment's, or else another's name."""
    signs = _signs(content)
    ours = {each.name: _signs(slot.cell for slot in each.slots) for each in blueprint.notebooks}
    own = max(blueprint.notebooks, key=lambda each: (len(signs & ours[each.name]), each.name == path.stem))
    texts = layouts.signs(content)
    release = max(blueprint.layouts, key=lambda layout: len(texts.intersection(layout.signs)))
    shared = len(texts.intersection(release.signs))
    score = len(signs & ours[own.name])
    if score > len(ours[own.name]) * _MOST or shared > len(release.signs) * _MOST:
        for other in _other_releases(blueprint):  # a resit may be a copy with few changes
            if len(texts & _signs_of(other, other.stat().st_mtime, layouts.signs)) > shared:
                return other.parent.name
        return own
    best: ReleasedNotebook | str = own
    own_names = blueprint.assignment, blueprint.course.first_name(blueprint.assignment)
    for other in (*_other_releases(blueprint), *COURSE.glob("*/**/[!.]*.ipynb")):
        if (common := len(signs & _signs_of(other, other.stat().st_mtime, _signs))) > score:
            is_its_original = other.is_relative_to(COURSE) and other.parent.name in own_names
            best, score = own if is_its_original else other.stem, common
    return best if score else ""


def _other_releases(blueprint: Blueprint) -> list[Path]:
    paths = sorted(blueprint.course.root.glob("release/*/*.ipynb"))
    return [path for path in paths if path.parent.name != blueprint.assignment]


def _fitting(files: list[Path], room: float) -> list[Path]:
    """The files nearest to the notebook, and smallest, that fit in ``room`` bytes."""
    kept = []
    for path in sorted(files, key=lambda path: (len(path.parts), path.stat().st_size))[: MAX_FILES // 10]:
        if (size := path.stat().st_size) <= room:
            kept.append(path)
            room -= size
    return kept


def _names(folder: Path, paths: list[Path]) -> str:
    return cells.text(listed((f"«{path.relative_to(folder).as_posix()}»" for path in paths), 5))
