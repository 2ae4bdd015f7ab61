"""Each edition of an assignment's declarations and tests that students may have been given or graded with.

A reference that turns out to be wrong is corrected in place, so these are the only copies of the old one.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, DeclarationError
from nnetcourse.exercises.bundles import Bundle
from nnetcourse.exercises.keys import recording, variants
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import gradebook, issued, layouts, released, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.released import Released
from nnetcourse.notebook import mentions
from nnetcourse.notebook.cells import Cell


@dataclass(frozen=True)
class Edition(stored.Versioned):
    """A declaration stands here as its bundle's digest. The bundles are stored apart, each once."""

    #: By the name under which the notebooks ask for exercises.
    exercises: dict[str, tuple[str, ...]]
    questions: tuple[str, ...]
    #: By key, the code of each test cell, with its hidden tests.
    tests: dict[str, str]
    #: By name, a hash of each file that those cells name. The files are stored apart, each once.
    files: dict[str, str] = field(default_factory=dict)
    #: The digest of the release whose keys ``tests`` has.
    layout: str = ""

    @property
    def digest(self) -> str:
        content: tuple[object, ...] = self.exercises, self.questions, self.tests
        if self.files:
            content += (self.files,)
        return hashlib.sha256(stored.dump(Any, content)).hexdigest()


@dataclass(frozen=True)
class _StoredBundle(stored.Versioned):
    content: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class _PastCatalogue(Catalogue):
    """It has an edition's declarations in place of those in the course's files."""

    past_exercises: Mapping[str, tuple[Bundle, ...]]
    past_questions: tuple[Bundle, ...]

    def bundles(self, assignment: str) -> tuple[Bundle, ...]:
        return self.past_exercises.get(assignment, ())

    @property
    def question_bundles(self) -> tuple[Bundle, ...]:
        return tuple(sorted(self.past_questions, key=lambda bundle: not bundle.is_public))


def present(course: Course, catalogue: Catalogue, assignment: Released) -> Edition:
    """The edition that the course's files now hold. Raises ``DeclarationError``."""
    slots = [slot for notebook in assignment.notebooks for slot in notebook.slots]
    code = _code(assignment)
    exercises = {
        label: tuple(bundle.digest for bundle in catalogue.bundles(label))
        for label in recording.assignments_in(code)
    }
    homes = (catalogue.question_homes[name] for name in variants.asked(catalogue, code))
    questions = tuple(dict.fromkeys(bundle.digest for bundle in homes))
    tests = {slot.key: slot.code for slot in slots if slot.role == "test"}
    files = {name: _file_hash(path) for name, path in _files_used(course, assignment.name, tests).items()}
    return Edition(exercises, questions, tests, files, layouts.of(assignment).digest)


def _files_used(course: Course, assignment: str, tests: Mapping[str, str]) -> dict[str, Path]:
    """Those of the grader's that these tests name or open, which may hold what they expect."""
    files = issued.for_grading(course, assignment, [Cell("code", code) for code in tests.values()])
    used = {*mentions.named("\n".join(tests.values()), files), *issued.needed_by_tests(course, assignment)}
    return {name: files[name] for name in sorted(used & files.keys())}


def _file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def remember(course: Course, catalogue: Catalogue, assignment: Released) -> None:
    """Store the present edition, unless it is stored already. Its bundles and files go first."""
    folder, edition = _folder(course, assignment.name), present(course, catalogue, assignment)
    for bundle in recording.bundles_for(catalogue, _code(assignment)):
        if not (path := _bundle_file(folder, bundle.digest)).exists():
            stored.save(path, _StoredBundle(bundle.stored()))
    for name, file in _files_used(course, assignment.name, edition.tests).items():
        if not (path := _kept_file(folder, edition.files[name])).exists():
            write_atomically(path, file.read_bytes())
    if not (path := _edition_file(folder, edition.digest)).exists():
        stored.save(path, edition)
    write_atomically(course.edition_file(assignment.name), edition.digest)


def remember_generated(course: Course, assignment: str) -> None:
    """``remember`` an assignment that has just been generated, unless it cannot be graded as it is."""
    with suppress(CourseError, DeclarationError), gradebook.opened(course) as tables:
        remember(course, course.catalogue(assignment), released.read(course, tables, assignment))


def last_generated(course: Course, assignment: str) -> Edition | None:
    """None if it is not known, as in a course from an older version."""
    if not (path := course.edition_file(assignment)).exists():
        return None
    return stored.cached(Edition, _edition_file(_folder(course, assignment), path.read_text("ascii")))


def others(course: Course, assignment: str, now: Edition) -> tuple[Edition, ...]:
    """Those that are stored, but for ``now`` and any that is damaged."""
    found = (stored.cached(Edition, path) for path in sorted(_folder(course, assignment).glob("*.json")))
    return tuple(edition for edition in found if edition and edition.digest != now.digest)


def catalogue_of(course: Course, assignment: str, edition: Edition) -> Catalogue:
    """What the assignment's catalogue was in that edition. Raises ``CourseError`` if a bundle is lost."""

    def restored(digest: str) -> Bundle:
        path = _bundle_file(_folder(course, assignment), digest)
        if not (kept := stored.cached(_StoredBundle, path)):
            raise CourseError(f"Falta «{path}», o está dañado.")
        return Bundle.restored(kept.content)

    return _PastCatalogue(
        course.source(assignment).parent,
        course.root,
        past_exercises={label: tuple(map(restored, own)) for label, own in edition.exercises.items()},
        past_questions=tuple(map(restored, edition.questions)),
    )


def files_of(course: Course, assignment: str, edition: Edition) -> dict[Path, Path]:
    """By name, the copies of the files that its tests named. Raises ``CourseError`` if one is lost."""
    folder = _folder(course, assignment)
    files = {Path(name): _kept_file(folder, digest) for name, digest in edition.files.items()}
    for path in files.values():
        if not path.is_file():
            raise CourseError(f"Falta «{path}».")
    return files


def _code(assignment: Released) -> list[str]:
    slots = (slot for notebook in assignment.notebooks for slot in notebook.slots)
    return [slot.code for slot in slots if slot.cell.kind == "code"]


def _folder(course: Course, assignment: str) -> Path:
    return course.private / "references" / assignment


def _edition_file(folder: Path, digest: str) -> Path:
    return folder / f"{digest[:16]}.json"


def _bundle_file(folder: Path, digest: str) -> Path:
    return folder / "bundles" / f"{digest[:16]}.json"


def _kept_file(folder: Path, digest: str) -> Path:
    return folder / "files" / digest[:16]
