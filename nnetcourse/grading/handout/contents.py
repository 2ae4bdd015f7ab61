"""All that students get, put together in memory, and what is wrong with it."""

import base64
import mimetypes
import posixpath
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from nnetcourse.grading.course import issued, material
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.handout import leaks, masters, prose
from nnetcourse.grading.handout.lesson_files import LessonFiles
from nnetcourse.grading.handout.standalone import standalone
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Json
from nnetcourse.notebook.editions import essence
from nnetcourse.paths import COURSE


class Contents:
    """By their names in the handout: the notebooks and other files of the outline, whatever their dates."""

    def __init__(self, course: Course, outline: Outline, lessons: Mapping[str, Json]) -> None:
        """The ``lessons`` are as students are to get them, and the assignments have been generated."""
        self.course, self.outline = course, outline
        self.notebooks: dict[str, Json] = {}
        self.files: dict[str, bytes] = {}
        #: For each notebook, the files that it may open.
        self.beside: dict[str, list[str]] = {}
        beside = LessonFiles(course, outline)
        for name, notebook in lessons.items():
            self._add("lecciones", f"{name}.ipynb", notebook, beside.of(name, notebook))
        for name in outline.assignments:
            there = material.present(course.release(name).parent)
            own = {file: path for file, path in there.items() if path.suffix != ".ipynb"}
            for file in sorted(there.keys() - own.keys()):
                self._add(f"tareas/{name}", file, prose.read(there[file]), own)

    def _add(self, folder: str, name: str, notebook: Json, files: Mapping[str, Path]) -> None:
        self.notebooks[f"{folder}/{name}"] = notebook
        self.beside[f"{folder}/{name}"] = [f"{folder}/{file}" for file in files]
        self.files |= {f"{folder}/{file}": path.read_bytes() for file, path in files.items()}

    def leaks(self) -> list[str]:
        private = []
        for name in self.outline.assignments:
            private += leaks.secrets(self.course, name, masters.paths(self.course, name, self.outline.rules))
        return [
            *leaks.report(self.notebooks | self.files, private),
            *self._copied_files(),
            *self._early_copies(),
        ]

    def _copied_files(self) -> list[str]:
        """A sentence for each file that goes out unlisted, and is a copy of one that only some test has."""
        hidden, rules = {}, self.outline.rules
        for name in self.outline.assignments:
            own = material.possible(self.course.source(name).parent)
            for file in own.keys() & issued.needed_by_tests(self.course, name):
                if f"tareas/{name}/{file}" not in self.files:
                    hidden[f"source/{name}/{file}"] = own[file]
        listed = {f"tareas/{name}/{file}" for name, own in rules.assignments.items() for file in own.files}
        listed |= {f"lecciones/{file}" for own in rules.lessons.values() for file in own.files}
        return leaks.copies({name: self.files[name] for name in self.files.keys() - listed}, hidden)

    def _early_copies(self) -> list[str]:
        """A sentence for each notebook that no list names, and is a copy of one that waits for its date."""
        if not self.outline.later:
            return []
        subject = self.outline.rules.subject
        named = {*(subject.lessons or ()), *(subject.assignments or ())}
        places = [place for place in self.notebooks if _owner(place) not in named]
        hashes = {place: essence((self.course.root / source_of(place)).read_bytes()) for place in places}
        waiting = {hashes[place]: place for place in places if _owner(place) in self.outline.later}
        return [
            f"{source_of(place)} es una copia de {source_of(waiting[own])}, que espera a su fecha. Sácala "
            "del curso, o escribe en curso.toml las listas de lo que se reparte."
            for place, own in hashes.items()
            if own in waiting and _owner(place) not in self.outline.later
        ]

    def links(self) -> tuple[list[str], list[str]]:
        """Those that lead nowhere; and those to what the course has dropped, of which only the words stay."""
        known = {path.stem for path in COURSE.glob("*/*")} | set(self.outline.unlisted)
        broken: dict[str, None] = {}
        dropped: dict[str, None] = {}

        def visit(place: str, target: str) -> str:
            if (found := _resolved(place, target)) not in self.notebooks and found not in self.files:
                if (name := _owner(found)) in known - {*self.outline.lessons, *self.outline.assignments}:
                    dropped[f"{place} remite a «{name}», que no está en el curso."] = None
                else:
                    broken[f"{place} enlaza con «{target}», que {self._why_not(found)}."] = None
            return target

        for place, notebook in self.notebooks.items():
            for cell in prose.markdown(notebook):
                prose.relink(cell["source"], partial(visit, place))
        return list(broken), list(dropped)

    def _why_not(self, place: str) -> str:
        if place.startswith("source/"):
            return "no se reparte ahí: lo que sale de «../source/» va a «../tareas/»"
        if (self.course.root / source_of(place)).exists():
            return "no se reparte. Si debe, ponlo en «archivos», en curso.toml"
        return "no existe"

    @property
    def due_notebooks(self) -> list[str]:
        """Those whose date has come."""
        return [place for place in self.notebooks if _owner(place) not in self.outline.later]

    def due(self) -> dict[str, bytes]:
        """The notebooks whose date has come, with their files; and each one's stand-alone copy."""
        due = self.due_notebooks
        made = {file: self.files[file] for place in due for file in self.beside[place]}
        names = {place: _alone(place) for place in due}

        def nested(place: str, target: str) -> str | None:
            return target if (found := _resolved(place, target)) in names or found in made else None

        def alone(place: str, target: str) -> str | None:
            kind = mimetypes.guess_type(found := _resolved(place, target))[0] or ""
            if found in self.files and kind.startswith("image/"):
                return f"data:{kind};base64,{base64.b64encode(self.files[found]).decode()}"
            return quote(names[found]) if found in names else None

        for place in due:
            notebook, folder = self.notebooks[place], posixpath.dirname(place)
            files = {posixpath.relpath(file, folder): self.files[file] for file in self.beside[place]}
            made[place] = cells.dump(prose.relinked(notebook, partial(nested, place)))
            made[f"cuadernos/{names[place]}"] = cells.dump(
                standalone(prose.relinked(notebook, partial(alone, place)), files)
            )
        return made


def source_of(place: str) -> str:
    """Where in the course a file of the handout comes from."""
    return f"source/{place.removeprefix('tareas/')}" if place.startswith("tareas/") else place


def place_of(source: str) -> str:
    return f"tareas/{source.removeprefix('source/')}" if source.startswith("source/") else source


def _resolved(place: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(place), unquote(target.partition("#")[0])))


def _owner(place: str) -> str:
    """The lesson or assignment that a file is, or belongs to."""
    return PurePosixPath("".join(place.split("/")[1:2])).name.removesuffix(".ipynb")


def _alone(place: str) -> str:
    """Two assignments may each have a ``problema1.ipynb``."""
    name = posixpath.basename(place)
    return name if name == f"{_owner(place)}.ipynb" else f"{_owner(place)}_{name}"
