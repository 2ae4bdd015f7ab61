"""``nnetcourse init``: make a course directory, or bring one up to date without losing anything."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nnetcourse.errors import CourseError
from nnetcourse.files import files_in, hash_files, write_atomically
from nnetcourse.grading import release
from nnetcourse.grading.course import gradebook, policy, released, stored
from nnetcourse.grading.course.config import write_config
from nnetcourse.grading.course.directory import Course, Identity
from nnetcourse.paths import COURSE

_OWNER_ONLY = (".nnetcourse", "source", "autograded", "feedback")


@dataclass(frozen=True)
class Initialized:
    """The course, and what became of each assignment."""

    course: Course
    created: tuple[str, ...]
    updated: tuple[str, ...]
    kept: tuple[str, ...]

    def __str__(self) -> str:
        parts = {"Tareas creadas": self.created, "Actualizadas": self.updated, "Sin tocar": self.kept}
        lines = [f"{label}: {', '.join(names)}" for label, names in parts.items() if names]
        where = f"Los cuadernos para repartir están en {self.course.root / 'release'}"
        return "\n".join([f"Curso «{self.course.identity.course_id}» en {self.course.root}", *lines, where])


@dataclass(frozen=True)
class _Source(stored.Versioned):
    """The master that was copied, by which an unedited one is known."""

    hash: str
    solutions: bool


def init(
    directory: Path,
    solutions: Path | None = None,
    *,
    course_id: str | None = None,
    only: Sequence[str] | None = None,
) -> Initialized:
    """Make ``directory`` an nbgrader course with every assignment generated.

    The masters come from ``solutions`` or, without it, from the student versions that the package ships.
    An assignment that is already there is replaced only if that loses nothing; see ``_install``.
    """
    origin = Path(solutions).expanduser() if solutions else COURSE / "tareas"
    names = release.assignments_in(origin)
    if not names:
        raise CourseError(f"En «{origin}» no hay tareas: cada una debe estar en <tarea>/<tarea>.ipynb.")
    if unknown := set(only or ()) - set(names):
        raise CourseError(f"En «{origin}» no está: {', '.join(sorted(unknown))}.")
    root = Path(directory).expanduser().resolve()
    try:
        course = _make_directory(root, course_id)
        outcomes = {name: _install(course, origin / name, bool(solutions)) for name in only or names}
        for name in course.assignments():
            if name in outcomes or course.students(name):
                _generate_if_lost(course, name)
    except OSError as error:
        raise CourseError(f"No se pudo preparar el curso en «{root}»: {error}") from error
    created, updated, kept = (
        tuple(name for name in outcomes if outcomes[name] == outcome)
        for outcome in ("created", "updated", "kept")
    )
    return Initialized(course, created, updated, kept)


def _make_directory(root: Path, course_id: str | None) -> Course:
    if root.is_file():
        raise CourseError(f"«{root}» es un archivo, no un directorio.")
    if re.search(r"[*?\[]|%[0-9A-Fa-f]{2}", str(root)):
        raise CourseError(
            f"nbgrader no admite los signos *, ? y [, ni códigos como %20, en la ruta de un curso: «{root}»."
        )
    identity_file = Course(root).identity_file
    if not identity_file.exists():
        for name in ("nbgrader_config.py", "gradebook.db"):
            if (root / name).exists():
                raise CourseError(
                    f"En «{root}» ya hay otro curso de nbgrader ({name}). Elige otro directorio."
                )
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        identity_file.parent.mkdir(mode=0o700, exist_ok=True)
        name = course_id or re.sub(r"[^\w.-]", "_", root.name)
        (root / "submitted").mkdir(mode=0o700, exist_ok=True)
        write_atomically(Course(root).journal_file, "")
        stored.save(identity_file, Identity(name, secrets.token_hex(32)))
    course = Course.open(root)
    if course_id not in (None, course.identity.course_id):
        raise CourseError(
            f"El curso de «{root}» ya se llama «{course.identity.course_id}», no «{course_id}»."
        )
    for name in _OWNER_ONLY:
        (root / name).mkdir(mode=0o700, exist_ok=True)
    if not (root / "gradebook.db").exists():
        gradebook.create(course)
    write_config(root, course.identity.course_id)
    if not policy.path(course).exists():
        policy.edit(course, {})
    return course


def _install(course: Course, origin: Path, has_solutions: bool) -> str:
    """Copy and generate one assignment. Returns ``created``, ``updated`` or ``kept``.

    A source is kept if the instructor has edited it, if it has solutions and the new one has none, or if
    students have handed it in and the new one would give them another notebook.
    """
    name = origin.name
    folder = course.source(name).parent
    receipt = course.private / "sources" / f"{name}.json"
    with TemporaryDirectory(dir=course.private) as scratch:
        draft = Path(scratch, "source", name)
        release.copy_assignment(origin, draft)
        if not has_solutions:
            release.restore_markers(draft / f"{name}.ipynb")
        new = _Source(_hash(draft), has_solutions)
        outcome = "kept"
        if not folder.exists():
            outcome = "created"
        elif receipt.exists():
            old = stored.load(_Source, receipt)
            if old.hash == _hash(folder) != new.hash and has_solutions >= old.solutions:
                outcome = "updated"
        if outcome != "kept":
            # A trial run, so that a master that nbgrader refuses replaces nothing.
            release.student_versions(draft.parent, Path(scratch, "release"))
            trial = Path(scratch, "release", name, f"{name}.ipynb")
            if outcome == "updated" and course.students(name) and not _same(trial, course.release(name)):
                outcome = "kept"
        if outcome != "kept":
            course.release(name).unlink(missing_ok=True)
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            stored.save(receipt, new)
            draft.rename(folder)
    return outcome


def _generate_if_lost(course: Course, name: str) -> None:
    with suppress(CourseError), gradebook.opened(course) as tables:
        released.read(course, tables, name)
        return
    release.generate(course.root, name)


def _hash(folder: Path) -> str:
    return hash_files(folder, files_in(folder))


def _same(one: Path, other: Path) -> bool:
    return other.exists() and one.read_bytes() == other.read_bytes()
