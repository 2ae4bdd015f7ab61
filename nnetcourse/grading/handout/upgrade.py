"""The package's material in an instructor's course: put there once, and then kept up to date."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises import DeclarationError, registry
from nnetcourse.exercises.keys.recording import bundles_for
from nnetcourse.files import files_in
from nnetcourse.grading.course import packaged
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import generation, labels, leaks, masters, prose
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Json
from nnetcourse.notebook.editions import Copy, essence
from nnetcourse.paths import COURSE
from nnetcourse.spanish import listed


@dataclass
class Upgrade:
    """It works on ``course``, which is a copy of the material of the ``real`` one."""

    course: Course
    real: Course
    #: Names that were deleted or held back, and are wanted.
    restore: Collection[str] = ()
    is_new_year: bool = False
    #: By lesson or assignment: ``created``, ``updated``, ``kept`` or ``deleted``.
    outcomes: dict[str, str] = field(default_factory=dict)
    #: What is new and has not been put in place, and why.
    skipped: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.copy = Copy(self.course.root, self.course.editions_file)

    def lesson(self, name: str) -> None:
        self._offer(name, packaged.lesson(name))

    def questions(self) -> None:
        for name, content in packaged.questions().items():
            self._offer(name, {name: content})

    def assignment(self, origin: Path, has_solutions: bool) -> None:
        """``origin`` is the folder of its master, or of the package's student version."""
        name, master = origin.name, self.course.source(origin.name)
        if not has_solutions and master.exists() and not masters.unsolved(prose.read(master)):
            self.outcomes[name] = "kept"
            if self.copy.notes.get("public", {}).get(name) != _public_edition(name):
                self.skipped.append(f"«{name}» tiene soluciones: para ponerla al día, añade --solutions.")
            return
        new = prose.read(origin / master.name)
        content = (origin / master.name).read_bytes() if has_solutions else generation.with_markers(new)
        files = {f"source/{name}/{master.name}": content, **packaged.declarations(name, f"source/{name}")}
        if has_solutions:
            files |= {
                f"source/{name}/{p.relative_to(origin).as_posix()}": p.read_bytes() for p in files_in(origin)
            }
        self._offer(name, files, self._in_use(name, new) if master.exists() else "")
        self.copy.notes.setdefault("public", {})[name] = _public_edition(name)

    def _in_use(self, name: str, new: Json) -> str:
        """Why students' notebooks might not fit the new master."""
        if self.copy.is_edited(f"source/{name}/{name}.ipynb"):
            return ""
        before, after = (
            cells.of(labels.labelled(one)) for one in (prose.read(self.course.source(name)), new)
        )
        if self.real.students(name):
            return "ya tiene entregas" if _as_given(before) != _as_given(after) else ""
        if _points(before) == _points(after) or self.is_new_year or name in self.restore:
            return ""
        return f"cambian sus ejercicios o sus puntos, y quizá ya la repartiste; si no, añade --restore {name}"

    @cached_property
    def _graded_with(self) -> dict[Path, str]:
        """The files of the declarations on which some hand-in's grade rests, each with its assignment."""
        found: dict[Path, str] = {}
        for name in filter(self.real.students, self.course.assignments()):
            catalogue = self.course.catalogue(name)
            for path in self.real.release(name).parent.glob("*.ipynb"):
                with suppress(CourseError, DeclarationError):
                    for bundle in bundles_for(catalogue, prose.code(prose.read(path))):
                        found |= dict.fromkeys(catalogue.paths[bundle], name)
        return found

    def _offer(self, name: str, files: dict[str, bytes], hold: str = "") -> None:
        """The files go together, the main one first: if one has been edited, none is replaced."""
        copy, root, main = self.copy, self.course.root, next(iter(files))
        existed, done = (root / main).exists(), copy.done
        if copy.given(main) and not existed and name not in self.restore:
            self.outcomes[name] = "deleted"
            return
        for file, content in files.items():
            if copy.is_news(file, content) and root / file in self._graded_with:
                hold = hold or f"«{self._graded_with[root / file]}» ya tiene entregas, y se corrige con ella"
        if existed and any(map(copy.is_edited, files)):
            hold = "la has editado"
            if name in self.restore:
                self.skipped.append(f"«{name}» no se repone, porque la has editado. Bórrala antes.")
        written, beside = len(done.added + done.replaced), len(done.beside)
        for file, content in files.items():
            is_lacking = file.endswith(".py") and not (root / file).exists()
            copy.offer(file, content, hold=bool(hold) and not is_lacking, apart=True)
        if len(done.added + done.replaced) == written:
            self.outcomes[name] = "kept"
        else:
            self.outcomes[name] = "updated" if existed else "created"
        for path in done.beside[beside:]:
            changed = f" Cambian las celdas {listed(done.cells[path], 12)}." if done.cells[path] else ""
            place = self.real.root / path.relative_to(root)
            self.skipped.append(
                f"«{name}» no se actualiza, porque {hold}.{changed} La versión nueva: {place}"
            )


def _public_edition(name: str) -> str | None:
    """A hash of the package's student version and declarations, by which news is known without solutions."""
    if not (path := COURSE / "tareas" / name / f"{name}.ipynb").exists():
        return None
    return essence(path.read_bytes()) + "".join(
        each.digest[:16] for each in registry.packaged().bundles(name)
    )


def _as_given(master: list[cells.Cell]) -> list[tuple[str, float, str]]:
    """All but its solutions."""
    return [(cell.grade_id, cell.points, leaks.without_solution(cell)) for cell in master if cell.gist]


def _points(master: list[cells.Cell]) -> dict[str, float]:
    return {cell.grade_id: cell.points for cell in master if cell.points}
