"""All that grading an assignment takes, as plain data that can be sent to the processes that do it."""

import ast
import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, DeclarationError, registry, replies
from nnetcourse.exercises.keys import recording
from nnetcourse.files import hash_files
from nnetcourse.grading.autograde import editions
from nnetcourse.grading.autograde.editions import Edition
from nnetcourse.grading.course import issued, layouts, policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Layout
from nnetcourse.grading.course.released import Released, ReleasedNotebook
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell, imports
from nnetcourse.paths import COURSE

_CELL_SECONDS = 10
#: A cell may do this many times the work of the assignment's heaviest exercise.
_CELL_FACTOR = 4


@dataclass(frozen=True)
class Blueprint:
    course: Course
    assignment: str
    catalogue: Catalogue
    notebooks: tuple[ReleasedNotebook, ...]
    #: The instructor's files that go with the notebooks, by their name in its folder. None is private.
    files: dict[Path, Path]
    #: Those that students have had too.
    given: frozenset[Path]
    #: The modules among those that the solution rewrites. A student's own copy takes the place of ours.
    skeletons: frozenset[Path]
    limits: Limits
    cell_seconds: float
    #: Changes whenever the same hand-in might earn another mark.
    version: str
    #: Every release that students may have, ending with this one.
    layouts: tuple[Layout, ...]
    #: The digest of its declarations and tests.
    edition: str
    #: If it has questions on each student's numbers: by student, their name or those of their team.
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: The assignment's other editions, which an answer that fails is tried with too.
    earlier: tuple[Edition, ...] = ()
    #: Whether to seek why an answer fails, which changes no points.
    diagnose: bool = True
    #: Whether to note the files that a hand-in writes. It is for the instructor's own solution.
    observe: bool = False

    def for_edition(self, catalogue: Catalogue, notebooks: Iterable[ReleasedNotebook]) -> "Blueprint":
        """To find only the points that these other declarations and tests give."""
        notebooks = tuple(map(_with_exercises, notebooks))
        return replace(self, catalogue=catalogue, notebooks=notebooks, earlier=(), diagnose=False)

    def version_for(self, student: str) -> str:
        """A name that comes to be known may change a mark too."""
        return "/".join([self.version, *self.names.get(student, ())])

    @property
    def questions(self) -> list[tuple[str, str]]:
        slots = (slot for notebook in self.notebooks for slot in notebook.slots)
        return [
            each for slot in slots if slot.role in ("exercise", "test") for each in replies.asked(slot.code)
        ]

    @property
    def code(self) -> list[str]:
        """That of every cell, with its hidden tests."""
        return _code(self.notebooks)

    @property
    def checks(self) -> list[tuple[str, str]]:
        """The assignment and function of every check, in order."""
        return _checks(self.notebooks)

    @property
    def imports(self) -> list[str]:
        cells = (slot.cell for notebook in self.notebooks for slot in notebook.slots)
        return [line for cell in cells if cell.kind == "code" for line in imports(cell.source)]

    @property
    def hidden(self) -> list[Path]:
        """What a submission must not read, even if it lies among the libraries."""
        checkout = [COURSE.parent / name for name in ("solutions", "tests", ".git")]
        elsewhere = [path for path in self.course.root.iterdir() if path.is_symlink()]
        return [self.course.root, *elsewhere, *checkout]


def load(course: Course, released: Released) -> Blueprint:
    catalogue = course.catalogue(released.name)
    notebooks = tuple(_with_exercises(notebook) for notebook in released.notebooks)
    code = _code(notebooks)
    try:
        seconds = [catalogue.exercise(*check).seconds for check in _checks(notebooks)]
        declarations = [bundle.digest for bundle in recording.bundles_for(catalogue, code)]
        rules = catalogue.rules
        edition = editions.present(course, catalogue, released)
        earlier = editions.others(course, released.name, edition)
    except DeclarationError as error:
        raise CourseError(str(error)) from error
    files, limits = _files(course, released.name, notebooks), Limits(**policy.caps(course))
    written = issued.observed(course, released.name)
    ingredients = [
        [registry.package_hash(), declarations, rules],
        hash_files(course.root, files.values()),
        course.seed(released.name),
        repr(limits),
        [(slot.key, slot.role, slot.code, slot.points) for notebook in notebooks for slot in notebook.slots],
        [each.digest for each in earlier],
    ]
    return Blueprint(
        course=course,
        assignment=released.name,
        catalogue=catalogue,
        notebooks=notebooks,
        files=files,
        given=frozenset(map(Path, issued.given(course, released.name))),
        skeletons=frozenset(name for name in files if name.suffix == ".py" and name.as_posix() in written),
        limits=limits,
        cell_seconds=limits.cell_seconds or max([_CELL_SECONDS, *(_CELL_FACTOR * s for s in seconds)]),
        version=hashlib.sha256(json.dumps(ingredients).encode()).hexdigest(),
        layouts=released.layouts or (layouts.of(released),),
        edition=edition.digest,
        earlier=earlier,
    )


def _files(course: Course, assignment: str, notebooks: tuple[ReleasedNotebook, ...]) -> dict[Path, Path]:
    slots = (slot for notebook in notebooks for slot in notebook.slots)
    tests = [Cell("code", slot.code) for slot in slots if slot.role == "test"]
    return {Path(name): path for name, path in issued.for_grading(course, assignment, tests).items()}


def _code(notebooks: tuple[ReleasedNotebook, ...]) -> list[str]:
    return [slot.code for notebook in notebooks for slot in notebook.slots if slot.cell.kind == "code"]


def _checks(notebooks: tuple[ReleasedNotebook, ...]) -> list[tuple[str, str]]:
    slots = (slot for notebook in notebooks for slot in notebook.slots if slot.role in ("exercise", "test"))
    return [check for slot in slots for check in calls.named(slot.code, "comprobar")]


def _is_one_check(code: str) -> bool:
    with suppress(SyntaxError):
        return bool(calls.named(code, "comprobar") or replies.asked(code)) and len(ast.parse(code).body) == 1
    return False


def _with_exercises(notebook: ReleasedNotebook) -> ReleasedNotebook:
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise CourseError(
            f"«{notebook.name}» es un cuaderno de {language}, y solo se corrigen los de Python."
        )
    slots = (
        replace(slot, role="exercise") if slot.role == "test" and _is_one_check(slot.code) else slot
        for slot in notebook.slots
    )
    return replace(notebook, slots=tuple(slots))
