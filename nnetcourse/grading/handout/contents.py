"""All that students get, put together in memory, and what is wrong with it."""

import base64
import json
import mimetypes
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from nnetcourse.files import files_in
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.handout import launchers, leaks, lessons, prose
from nnetcourse.grading.handout.prose import Json
from nnetcourse.grading.handout.standalone import standalone
from nnetcourse.notebook.editions import NEW_FOLDER
from nnetcourse.paths import COURSE, HANDOUT_INDEX


@dataclass
class Contents:
    """By their names in the handout: the notebooks and other files of the outline, whatever their dates."""

    course: Course
    outline: Outline
    notebooks: dict[str, Json] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    #: For each notebook, the files that it may open.
    beside: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        folder = self.course.lessons_folder
        shared = self._take(folder, "lecciones")
        for name, notebook in lessons.rewritten(self.course, self.outline).items():
            text = "\n".join(cell["source"] for cell in notebook["cells"])
            self.notebooks[place := f"lecciones/{name}.ipynb"] = notebook
            self.beside[place] = [file for file in shared if Path(file.split("/")[1]).stem in text]
        for name in self.outline.assignments:
            own = self._take(folder := self.course.release(name).parent, f"tareas/{name}")
            for path in sorted(folder.glob("*.ipynb")):
                self.notebooks[place := f"tareas/{name}/{path.name}"] = prose.read(path)
                self.beside[place] = own
        self.files = {file: self.files[file] for files in self.beside.values() for file in files}

    def _take(self, folder: Path, place: str) -> list[str]:
        found = {
            f"{place}/{path.relative_to(folder).as_posix()}": path.read_bytes()
            for path in files_in(folder)
            if path.suffix != ".ipynb" and NEW_FOLDER not in path.relative_to(folder).parts
        }
        self.files |= found
        return list(found)

    def leaks(self) -> Iterator[str]:
        folders = (self.course.source(name).parent for name in self.outline.assignments)
        private = [secret for folder in folders for secret in leaks.secrets(folder)]
        everything: dict[str, Json | bytes] = {**self.notebooks, **self.files}
        for place, content in everything.items():
            yield from (f"{place} contiene {what}." for what in leaks.found_in(content, private))

    def links(self) -> tuple[list[str], list[str]]:
        """Those that lead nowhere; and those to what the course has dropped, of which only the words stay."""
        known = {path.stem for path in COURSE.glob("*/*")} | set(self.outline.unlisted)
        broken: dict[str, None] = {}
        dropped: dict[str, None] = {}

        def visit(place: str, target: str) -> str:
            if (found := _resolved(place, target)) not in self.notebooks and found not in self.files:
                if (name := _owner(found)) in known and name not in (
                    *self.outline.lessons,
                    *self.outline.assignments,
                ):
                    dropped[f"{place} remite a «{name}», que no está en el curso."] = None
                else:
                    broken[f"{place} enlaza con «{target}», que no existe."] = None
            return target

        for place, notebook in self.notebooks.items():
            for cell in prose.markdown(notebook):
                prose.relink(cell["source"], partial(visit, place))
        return list(broken), list(dropped)

    def handout(self) -> dict[str, bytes]:
        """The files of ``reparto/``, with only what is due."""
        due = [place for place in self.notebooks if _owner(place) not in self.outline.later]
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
            made[place] = prose.dump(prose.relinked(notebook, partial(nested, place)))
            made[f"cuadernos/{names[place]}"] = prose.dump(
                standalone(prose.relinked(notebook, partial(alone, place)), files)
            )
        index = {"format": 1, "first": quote(next(iter(due), ""))}
        return (
            made
            | launchers.files(self.outline.rules.subject.name)
            | {HANDOUT_INDEX: json.dumps(index).encode()}
        )


def _resolved(place: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(place), unquote(target.partition("#")[0])))


def _owner(place: str) -> str:
    """The lesson or assignment that a file is, or belongs to."""
    return PurePosixPath("".join(place.split("/")[1:2])).name.removesuffix(".ipynb")


def _alone(place: str) -> str:
    """Two assignments may each have a ``problema1.ipynb``."""
    name = posixpath.basename(place)
    return name if name == f"{_owner(place)}.ipynb" else f"{_owner(place)}_{name}"
