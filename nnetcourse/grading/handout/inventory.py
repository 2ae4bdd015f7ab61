"""What ``build`` says of a course's files: those that go out for the first time, and those that stay."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from nnetcourse import subject
from nnetcourse.exercises import registry
from nnetcourse.grading.course import material
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.handout.lesson_code import MISSING
from nnetcourse.notebook.cells import Cell
from nnetcourse.spanish import listed

#: Names in one line. A folder of pictures may have thousands.
_MOST = 60


def kept_in(folder: Path, sent: Collection[str]) -> list[str]:
    """The folder's files that are not among those ``sent``, leaving aside the code in ``declaraciones/``."""
    there = material.present(folder)
    is_declaration = {
        name: name.startswith(f"{registry.DECLARATIONS}/") and name.endswith(".py") for name in there
    }
    return [name for name in there if name not in sent and not is_declaration[name]]


def kept(course: Course, outline: Outline, sent: Collection[str]) -> list[str]:
    """All paths are from the course's top. A lesson that is not listed has its own line in the report."""
    lessons = [f"{name}.ipynb" for name in course.lessons()]
    found = []
    for folder in (registry.LESSONS, *(f"source/{name}" for name in outline.assignments)):
        known = lessons if folder == registry.LESSONS else []
        own = [name.removeprefix(f"{folder}/") for name in sent if name.startswith(f"{folder}/")]
        found += [f"{folder}/{name}" for name in kept_in(course.root / folder, {*own, *known})]
    return found


def tried_without(
    folder: Path,
    owner: str,
    sent: Collection[str],
    failure: str,
    solved: Iterable[Cell],
    former: Collection[str] = (),
) -> list[str]:
    """A sentence on the files that a failed trial lacked.

    It offers to send only those that the ``failure`` names, and the ``former`` ones, which students have had.
    If the ``solved`` cells could not save one, what they lack is its folder.
    """
    for name in sorted(material.saved(solved)):
        if "/" in name and "FileNotFoundError" in failure and _is_missed(name, failure):
            return [
                f"Tu cuaderno guarda {name} en una carpeta que el alumnado no tendrá. Créala antes, con "
                f"«Path({posixpath.dirname(name)!r}).mkdir(exist_ok=True)»."
            ]
    possible = material.possible(folder)
    if not (kept := [name for name in kept_in(folder, sent) if name in possible]):
        return []
    start = "Se ha probado como la tendrá el alumnado: sin"
    missed = [name for name in kept if name in former or _is_missed(name, failure)]
    if not missed and not any(error in failure for error in MISSING):
        return []
    if not missed:
        return [f"{start} {listed(kept, _MOST)}. Si necesita alguno, ponlo en «archivos», en curso.toml."]
    line = subject.line_for("lecciones" if folder.name == registry.LESSONS else "tareas", owner, missed)
    return [
        f"{start} {listed(missed, _MOST)}, porque el cuaderno no nombra esos archivos enteros, o los "
        f"escribe él mismo. Pon en curso.toml solo los que el alumnado deba tener: {line}"
    ]


def _is_missed(name: str, failure: str) -> bool:
    module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?!\w)", failure)) or f"named '{module}'" in failure


def by_folder(heading: str, paths: Iterable[str]) -> list[str]:
    """Lines for a report; none, if there are no paths."""
    names = defaultdict(list)
    for path in sorted(paths):
        names[posixpath.dirname(path)].append(posixpath.basename(path))
    lines = [f"  {folder}/: {listed(own, _MOST)}" for folder, own in names.items()]
    return [heading, *lines] if lines else []


def how_to_send(paths: Iterable[str]) -> list[str]:
    """For each folder, a sentence with the line of ``curso.toml`` that would hand these files out."""
    names = defaultdict(list)
    for path in paths:
        top, _, rest = path.partition("/")
        owner, _, name = rest.partition("/") if top == "source" else ("", "", rest)
        names[owner].append(name)
    sentences = []
    for owner, own in names.items():
        line = (
            subject.line_for("tareas", owner, own) if owner else subject.line_for("lecciones", "NOMBRE", own)
        )
        sentences.append(
            f"Ya no se reparte, porque ningún cuaderno lo nombra entero, o porque es un resultado: "
            f"{listed(own, _MOST)}, de {owner or 'las lecciones'}. Si hace falta, escribe en "
            f"curso.toml, {line}"
        )
    return sentences
