"""The files that go with an assignment's notebooks: to students, and to the grader."""

from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from traitlets.config import Config

from nnetcourse.errors import CourseError
from nnetcourse.exercises.written import without_cases
from nnetcourse.grading.course import issued, material, policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import file_doubts, footprint, leaks, masters
from nnetcourse.notebook import cells, mentions
from nnetcourse.notebook.cells import Cell, Json


class Enclosures(NamedTuple):
    for_students: dict[str, bytes]
    for_tests: list[str]
    #: Those that the student's version names, and that each student must write.
    to_write: list[str]


def choose(
    course: Course, assignment: str, paths: list[Path], notebooks: dict[str, Json], config: Config
) -> Enclosures:
    """For the masters at ``paths``, whose student's versions are the ``notebooks``.

    Raises ``CourseError`` if something private would go out, or if it cannot be told who is to have a file.
    """
    folder, listed = paths[0].parent, policy.load(course).of(assignment).files
    solved = [cells.of(masters.read(path)) for path in paths]
    originals = [cell for notebook in solved for cell in notebook]
    given = [cell for notebook in notebooks.values() for cell in cells.of(notebook)]
    tests = [cell for cell in originals if cell.is_test]

    opened, written = footprint.opened(folder, solved), issued.observed(course, assignment)
    asked = material.asked_for(folder, given, listed, [*originals, *_cases(paths)], written, opened)
    files = _unignored(asked, config)
    for_tests = material.for_tests(folder, tests, opened.by_tests)
    modules = material.modules_to_write(course, assignment, given, originals)
    saved = material.saved(originals)
    secret = {*for_tests, *modules} - asked.keys() - saved - written

    unlisted = {name: content for name, content in files.items() if name not in listed}
    problems = [
        *file_doubts.answering_modules(unlisted, originals),
        *file_doubts.answered_databases(files, originals),
        *file_doubts.expected_answers(assignment, asked, listed, given, originals, opened),
        *file_doubts.blind_loops(tests, opened),
        *leaks.copies(unlisted, {name: folder / name for name in secret}),
        *leaks.report(notebooks | files, leaks.secrets(course, assignment, paths)),
    ]
    if problems:
        raise CourseError("\n".join(problems))
    to_write = mentions.named("\n".join(cell.source for cell in given), sorted({*saved, *modules}))
    return Enclosures(files, for_tests, to_write)


def _cases(paths: list[Path]) -> list[Cell]:
    """The masters' cells that have cases, as text that students do not get."""
    raw = (cell.source for path in paths for cell in cells.read(path) if cell.kind == "code")
    return [Cell("markdown", source) for source in raw if without_cases(source) != source]


def _unignored(files: Mapping[str, Path], config: Config) -> dict[str, bytes]:
    """The content of each, less any that nbgrader has been told to ignore."""
    ignored = config.CourseDirectory.ignore if isinstance(config.CourseDirectory.ignore, list) else []
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if not any(fnmatch(part, pattern) for part in name.split("/") for pattern in ignored)
    }
