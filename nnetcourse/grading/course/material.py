"""The one rule for which files go with a notebook: those that it asks for, or that ``curso.toml`` lists."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.exercises import registry
from nnetcourse.files import files_in
from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.notebook import mentions
from nnetcourse.notebook.cells import Cell, is_notebook
from nnetcourse.notebook.editions import NEW_FOLDER

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SHELL_LINE = re.compile(r"^[ \t]*!.*", re.MULTILINE)
#: Code in any of its suffixes, and editors' backups and locks.
_CODE = r"py[cwx]?|r|rmd|qmd|m|jl|c|cpp|java|js|sh|sql|do|sas|sps"
_IS_CODE = re.compile(rf"\.(?:{_CODE})$", re.IGNORECASE)
_NOT_DATA = re.compile(
    rf"\.(?:{_CODE}|bak|old|orig|swp|tmp)(?:\.[^/]*)?$|[~#]$|(?:^|/)(?:~\$|thumbs\.db$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Opened:
    """The files that a solved assignment has been seen to read."""

    #: When it runs without its hidden tests.
    visibly: set[str] = field(default_factory=set)
    #: By the whole text of each of its tests.
    by_test: dict[str, set[str]] = field(default_factory=dict)

    @property
    def by_tests(self) -> set[str]:
        return set().union(*self.by_test.values())


def named_masters(course: Course, assignment: str, rules: policy.Policy) -> list[Path]:
    """The notebook with the assignment's name, if there is one, and those that ``archivos`` lists."""
    main = course.source(assignment)
    listed = [main.parent / name for name in rules.of(assignment).files if name.endswith(".ipynb")]
    for path in listed:
        if not path.is_file() or path.parent != main.parent:
            raise CourseError(
                f"En curso.toml, «archivos» nombra «{path.name}», que no está en «{main.parent}»."
            )
    return sorted({*listed, *filter(Path.is_file, [main])})


def candidates(course: Course, assignment: str) -> tuple[Path, ...]:
    """The notebooks that may be the assignment's: those that are named, or else all in its folder."""
    named = named_masters(course, assignment, policy.load(course))
    return tuple(named or sorted(course.source(assignment).parent.glob("[!.]*.ipynb")))


def present(folder: Path) -> dict[str, Path]:
    """By their path inside it, all its files but an upgrade's new versions."""
    paths = files_in(folder) if folder.is_dir() else []
    found = {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
    return {name: path for name, path in found.items() if NEW_FOLDER not in name.split("/")}


def possible(folder: Path) -> dict[str, Path]:
    """Those that could go out as files: no notebook, and no private declaration."""
    return {
        name: path
        for name, path in present(folder).items()
        if not (is_notebook(path) or is_notebook(path.resolve()) or registry.is_private(path))
    }


def asked_for(
    folder: Path,
    cells: Iterable[Cell],
    listed: Sequence[str] = (),
    solved: Iterable[Cell] = (),
    written: Collection[str] = (),
    opened: Opened | None = None,
) -> dict[str, Path]:
    """The files that these cells name in full or import, those ``listed``, and what all those import.

    A result stays, since the instructor's is the answer: a file that a run has ``written``, or that these
    cells or the ``solved`` ones plainly save; and so does a module that students are to write. A listed
    folder or pattern brings neither those nor what only their hidden tests or model answers use.
    """
    files, cells, solved = possible(folder), list(cells), list(solved)
    results = {*written, *saved([*cells, *solved]), *_to_write(files, cells, listed, solved)}
    private = of_hidden_parts(files, cells, solved, opened or Opened())
    pending = [
        name
        for entry in listed
        for name in _listed(entry, folder, files)
        if name in listed or name not in private
    ]
    pending += mentions.named("\n".join(map(_visible, cells)), files)
    pending += mentions.imported(_code(cells), files)
    allowed = {name: path for name, path in files.items() if name in listed or name not in results}
    return {name: files[name] for name in sorted(_with_imports(pending, allowed))}


def of_hidden_parts(
    files: dict[str, Path], cells: Iterable[Cell], solved: Iterable[Cell], opened: Opened
) -> set[str]:
    """The ``files`` that the ``solved`` tests and text use, and the code of the ``cells`` does not."""
    text = "\n".join(_visible(cell) for cell in solved if cell.is_test or cell.kind != "code")
    theirs = opened.visibly | (set(mentions.named(_COMMENT.sub("", _code(cells)), files)) - opened.by_tests)
    return {*mentions.named(text, files), *opened.by_tests}.intersection(files) - theirs


def for_tests(folder: Path, tests: Iterable[Cell], opened: Collection[str]) -> list[str]:
    """The files that these cells ask for, and those that they have ``opened``."""
    tests = list(tests)
    return sorted({*asked_for(folder, tests), *opened} - saved(tests))


def modules_to_write(
    course: Course, assignment: str, cells: Iterable[Cell], solved: Iterable[Cell]
) -> dict[str, Path]:
    """The instructor's copies of the modules that each student hands in with the notebook."""
    files, listed = possible(course.source(assignment).parent), policy.load(course).of(assignment).files
    return {name: files[name] for name in _to_write(files, list(cells), listed, list(solved))}


def _to_write(
    files: dict[str, Path], cells: list[Cell], listed: Sequence[str], solved: list[Cell]
) -> list[str]:
    """The code files that the student's ``cells`` name, and that only the ``solved`` ones import or run.

    A shell command, or a module that students get, may be there to try what they write.
    """
    plain = _code(cell for cell in cells if not (cell.points or cell.flags.get("solution")))
    given = {*listed, *mentions.imported(_code(cells), files), *_run_by(_SHELL_LINE.sub("", plain), files)}
    hidden = _SHELL_LINE.sub(lambda line: "" if line[0] in plain else line[0], _code(solved))
    direct = {*mentions.imported(hidden, files), *_run_by(hidden, files)} - given
    answers = direct | (_with_imports(direct, files) - _with_imports(given, files))
    return mentions.named("\n".join(cell.source for cell in cells), sorted(answers))


def _run_by(code: str, files: Iterable[str]) -> list[str]:
    """The code files that it names."""
    return mentions.named(_COMMENT.sub("", code), filter(_IS_CODE.search, files))


def _with_imports(names: Iterable[str], files: dict[str, Path]) -> set[str]:
    """Those that are among the ``files``, and what they import of them, at any remove."""
    pending, found = [name for name in names if name in files], set[str]()
    while pending:
        name = pending.pop()
        if name.endswith(".py") and name not in found:
            code = mentions.as_module(files[name].read_text("utf-8", "replace"))
            pending += mentions.imported(code, files, posixpath.dirname(name))
        found.add(name)
    return found


def _code(cells: Iterable[Cell]) -> str:
    return "\n".join(cell.source for cell in cells if cell.kind == "code")


def saved(cells: Iterable[Cell]) -> set[str]:
    """What the text alone tells, which is all that is known of code that ``build`` has not run."""
    return {name for cell in cells if cell.kind == "code" for name in mentions.written(cell.source)}


def _visible(cell: Cell) -> str:
    """Code that is commented out asks for nothing."""
    return _COMMENT.sub("", cell.source) if cell.kind == "code" else cell.source


def _listed(entry: str, folder: Path, files: dict[str, Path]) -> list[str]:
    """An entry of ``archivos`` is a file, a folder or a pattern. Only the first can bring more than data."""
    if entry in files:
        return [entry]
    if entry.endswith(".ipynb") and "/" not in entry and folder.name != registry.LESSONS:
        return []  # it is one of the assignment's own
    matching = [name for name in files if subject.covers(entry, name)]
    if found := [name for name in matching if not _NOT_DATA.search(name) and not files[name].is_symlink()]:
        return found
    cause = f"no está en «{folder}»"
    if matching:
        cause = "solo tiene código, copias de seguridad o enlaces, que hay que nombrar uno a uno"
    if entry in present(folder):
        cause = "es un cuaderno o una declaración privada, y no se reparte como un archivo"
    raise CourseError(f"En curso.toml, «archivos» nombra «{entry}», que {cause}.")
