"""Each edition of an assignment's declarations and tests that students may have been given or graded with.

A reference that turns out to be wrong is corrected in place, so these are the only copies of the old one.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, DeclarationError
from nnetcourse.exercises.bundles import Bundle
from nnetcourse.exercises.keys import recording, variants
from nnetcourse.grading.course import gradebook, released, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.released import Released


@dataclass(frozen=True)
class Edition(stored.Versioned):
    """A declaration stands here as its bundle's digest. The bundles are stored apart, each once."""

    #: By the name under which the notebooks ask for exercises.
    exercises: dict[str, tuple[str, ...]]
    questions: tuple[str, ...]
    #: By key, the code of each test cell, with its hidden tests.
    tests: dict[str, str]

    @property
    def digest(self) -> str:
        content = self.exercises, self.questions, self.tests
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


def present(catalogue: Catalogue, assignment: Released) -> Edition:
    """The edition that the course's files now hold. Raises ``DeclarationError``."""
    slots = [slot for notebook in assignment.notebooks for slot in notebook.slots]
    code = _code(assignment)
    exercises = {
        label: tuple(bundle.digest for bundle in catalogue.bundles(label))
        for label in recording.assignments_in(code)
    }
    homes = (catalogue.question_homes[name] for name in variants.asked(catalogue, code))
    questions = tuple(dict.fromkeys(bundle.digest for bundle in homes))
    return Edition(exercises, questions, {slot.key: slot.code for slot in slots if slot.role == "test"})


def remember(course: Course, catalogue: Catalogue, assignment: Released) -> None:
    """Store the present edition, unless it is stored already. Its bundles go first."""
    folder, edition = _folder(course, assignment.name), present(catalogue, assignment)
    for bundle in recording.bundles_for(catalogue, _code(assignment)):
        if not (path := _bundle_file(folder, bundle.digest)).exists():
            stored.save(path, _StoredBundle(bundle.stored()))
    if not (path := folder / f"{edition.digest[:16]}.json").exists():
        stored.save(path, edition)


def remember_generated(course: Course, assignment: str) -> None:
    """``remember`` an assignment that has just been generated, unless it cannot be graded as it is."""
    with suppress(CourseError, DeclarationError), gradebook.opened(course) as tables:
        remember(course, course.catalogue(assignment), released.read(course, tables, assignment))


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


def _code(assignment: Released) -> list[str]:
    slots = (slot for notebook in assignment.notebooks for slot in notebook.slots)
    return [slot.code for slot in slots if slot.cell.kind == "code"]


def _folder(course: Course, assignment: str) -> Path:
    return course.private / "references" / assignment


def _bundle_file(folder: Path, digest: str) -> Path:
    return folder / "bundles" / f"{digest[:16]}.json"
