"""A copy of a course's material, in which ``init`` works. The course changes only once all has gone well."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nnetcourse import subject
from nnetcourse.exercises import registry
from nnetcourse.files import files_in, write_atomically, write_together
from nnetcourse.grading.course.directory import Course

_FOLDERS = ("source", registry.LESSONS, registry.QUESTIONS, registry.DECLARATIONS, ".nnetcourse/sources")
_SETTINGS = ("limites.toml", "autotests.yml", "nbgrader_config.py", "nbgrader_config.json")
_OWNER_ONLY = (".nnetcourse", "source", registry.QUESTIONS, "submitted", "autograded", "feedback")
#: It stands in a course's private folder while its first files are being put in place.
_UNFINISHED = "sin-terminar"


@contextmanager
def bench(original: Course, *others: Path) -> Iterator[Course]:
    """It has the material and the rules of ``original``, which may not exist yet; and those ``others``."""
    names = (*_FOLDERS, *_SETTINGS, subject.POLICY_FILE, subject.FIRST_POLICY)
    with TemporaryDirectory(prefix="nnetcourse-") as scratch:
        course = Course(Path(scratch).resolve())
        course.private.mkdir()
        for path in (*(original.root / name for name in names), original.editions_file, *others):
            for file in _files(path):
                if file.is_relative_to(original.root) and ".." not in file.parts:
                    copy = course.root / file.relative_to(original.root)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    _copy(file, copy)
        yield course


def _files(path: Path) -> list[Path]:
    return list(filter(Path.is_file, files_in(path) if path.is_dir() else [path]))


def _copy(file: Path, copy: Path) -> None:
    try:
        shutil.copyfile(file, copy)
    except OSError as error:
        error.filename, error.filename2 = str(file), None
        raise


def is_unfinished(course: Course) -> bool:
    """Whether an ``init`` was killed while it filled this folder."""
    return (course.private / _UNFINISHED).exists() and not course.identity_file.exists()


def update(real: Course, done: Course) -> None:
    """Give a course the material and rules that have changed on the bench."""
    places = (*_FOLDERS, *_SETTINGS, subject.POLICY_FILE)
    files = [*(file for name in places for file in _files(done.root / name)), done.editions_file]
    changed = _changed(real, done, files)
    write_together(changed)
    if real.root / subject.POLICY_FILE in changed:
        (real.root / subject.POLICY_FILE).chmod(0o600)


def create(real: Course, done: Course) -> None:
    """Make a course of all that is on the bench. Its identity goes last: until then it is no course."""
    files = [file for file in (*files_in(done.root), *files_in(done.private)) if file != done.identity_file]
    made = [folder for folder in (real.private, real.root) if not folder.exists()]
    marker, was_unfinished = real.private / _UNFINISHED, is_unfinished(real)
    try:
        real.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        real.private.mkdir(mode=0o700, exist_ok=True)
        write_atomically(marker, "")
        write_together(_changed(real, done, [*files, done.identity_file]))
    except BaseException:
        if not was_unfinished and not real.gradebook_file.exists():
            marker.unlink(missing_ok=True)
            for folder in made:
                shutil.rmtree(folder, ignore_errors=True)
        raise
    _close_folders(real)
    marker.unlink()


def _changed(real: Course, done: Course, files: list[Path]) -> dict[Path, bytes]:
    contents = {real.root / file.relative_to(done.root): file.read_bytes() for file in files}
    return {path: new for path, new in contents.items() if not path.is_file() or path.read_bytes() != new}


def _close_folders(course: Course) -> None:
    """Only the owner may enter those with solutions or students' work, or read the marks and the rules."""
    for name in _OWNER_ONLY:
        (course.root / name).mkdir(exist_ok=True)
        (course.root / name).chmod(0o700)
    for name in (course.gradebook_file.name, subject.POLICY_FILE):
        (course.root / name).chmod(0o600)
