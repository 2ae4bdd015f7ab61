"""The one rule for which files go with a notebook: those that it asks for, or that ``curso.toml`` lists."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.exercises import registry
from nnetcourse.files import files_in, write_atomically
from nnetcourse.grading.course import policy, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.notebook import mentions
from nnetcourse.notebook.cells import Cell, Unreadable, is_notebook, read
from nnetcourse.notebook.editions import NEW_FOLDER, essence
from nnetcourse.spanish import joined

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SHELL_LINE = re.compile(r"^[ \t]*!.*", re.MULTILINE)
#: Code in any of its suffixes, and editors' backups and locks.
_CODE = r"py[cwx]?|r|rmd|qmd|m|jl|c|cpp|java|js|sh|sql|do|sas|sps"
_IS_CODE = re.compile(rf"\.(?:{_CODE})$", re.IGNORECASE)
_NOT_DATA = re.compile(
    rf"\.(?:{_CODE}|bak|old|orig|swp|tmp)(?:\.[^/]*)?$|[~#]$|(?:^|/)(?:~\$|thumbs\.db$)", re.IGNORECASE
)


@dataclass(frozen=True)
class _Given(stored.Versioned):
    files: tuple[str, ...] = ()
    #: Those that its tests asked for when it was last generated.
    for_tests: tuple[str, ...] = ()
    #: By name, the ``essence`` of each notebook and file that was then put in ``release/``.
    generated: dict[str, str] = field(default_factory=dict)
    #: By notebook, its ``_room_for_answers`` then.
    unanswered: dict[str, str] = field(default_factory=dict)
    was_exam: bool = False


@dataclass(frozen=True)
class _Results(stored.Versioned):
    """The files that an assignment's solution writes."""

    #: Those that it wrote when ``build`` last ran it.
    observed: tuple[str, ...] = ()
    #: Those that the student's version names and that it plainly saves or alone imports, as last generated.
    asked: tuple[str, ...] = ()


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


def needed_by_tests(course: Course, assignment: str) -> tuple[str, ...]:
    """``for_tests``, as it was when the assignment was last generated."""
    return _given(course, assignment).for_tests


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


def observed(course: Course, assignment: str) -> set[str]:
    """The files that its solution has been seen to write."""
    return set(_results(course, assignment).observed)


def set_observed(course: Course, assignment: str, files: Collection[str]) -> None:
    _set_results(course, assignment, replace(_results(course, assignment), observed=tuple(sorted(files))))


def set_asked(course: Course, assignment: str, files: Iterable[str]) -> None:
    """Note the files that each student must write."""
    _set_results(course, assignment, replace(_results(course, assignment), asked=tuple(files)))


def _results(course: Course, assignment: str) -> _Results:
    """A draft starts with what its course knows."""
    for each in (course, Course(course.root)):
        if record := stored.cached(_Results, _results_record(each, assignment)):
            return record
    return _Results()


def _set_results(course: Course, assignment: str, record: _Results) -> None:
    if record != _results(course, assignment):
        stored.save(_results_record(course, assignment), record)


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


def generated(course: Course, assignment: str) -> dict[str, Path]:
    """What was put in the assignment's ``release/`` and is still there. A run there may have left more."""
    there, names = present(course.release(assignment).parent), _given(course, assignment).generated
    return {name: path for name, path in there.items() if name in names or not names}


def edited_in_release(course: Course, assignment: str) -> dict[str, Path]:
    """Those that have been changed there since, as by an instructor who tries the student's version."""
    hashes = _given(course, assignment).generated
    there = generated(course, assignment) if hashes else {}
    return {name: path for name, path in there.items() if essence(path.read_bytes()) != hashes[name]}


def require_as_generated(course: Course, assignment: str) -> None:
    """Raises ``CourseError`` if something has been ``edited_in_release``, other than a statement's words."""
    unanswered, edited = _given(course, assignment).unanswered, []
    for name, path in edited_in_release(course, assignment).items():
        if name not in unanswered or unanswered[name] != _room_for_answers(path):
            edited.append(name)
    if edited:
        raise CourseError(
            f"Has cambiado {joined(edited)} en release/{assignment}/, y puede tener tus respuestas. "
            "Rehaz esa carpeta con «nnetcourse build», o con Generate."
        )


def _room_for_answers(notebook: Path) -> str:
    """A hash of its code and its answers, and of where its other cells are. Empty if it cannot be read."""
    try:
        found = [cell for cell in read(notebook) if cell.gist]
    except Unreadable:
        return ""
    texts = [cell.source if cell.kind == "code" or cell.flags.get("solution") else "" for cell in found]
    return essence(repr(texts).encode())


def was_generated_with_hints(course: Course, assignment: str) -> bool:
    """Whether it is known not to have been an exam then."""
    record = _given(course, assignment)
    return bool(record.generated) and not record.was_exam


def given(course: Course, assignment: str) -> set[str]:
    """The files that have ever been in the assignment's ``release/``. A student may rely on any."""
    return {*_given(course, assignment).files, *generated(course, assignment)}


def for_grading(course: Course, assignment: str, tests: Iterable[Cell]) -> dict[str, Path]:
    """Those that students have been given, and those that the ``tests`` ask for. None is private.

    A result is left out, unless students are still given it: each must write their own.
    Raises ``CourseError`` if the tests have lost one, since every answer would then fail.
    """
    folder = course.source(assignment).parent
    current = generated(course, assignment)
    released = {
        name: path for name, path in possible(course.release(assignment).parent).items() if name in current
    }
    there = present(_kept(course, assignment)) | released | possible(folder)
    needed = needed_by_tests(course, assignment)
    known = _results(course, assignment)
    results = {*known.observed, *known.asked} - current.keys()
    lost = [name for name in needed if name not in there and name not in results]
    if lost:
        raise CourseError(
            f"Las pruebas de «{assignment}» usan {joined(lost)}, que ya no está en «{folder}». Devuélvelo "
            "allí; o, si has cambiado las pruebas, ejecuta «nnetcourse build»."
        )
    wanted = {*given(course, assignment), *for_tests(folder, tests, needed)} - results
    return {name: path for name, path in there.items() if name in wanted}


def remember(course: Course, assignment: str, new: Path, of_tests: Iterable[str], *, exam: bool) -> None:
    """Call it before the folder ``new``, whose tests need these files, replaces the assignment's release.

    A file that students have, and the assignment no longer does, is kept for grading their work.
    """
    still = present(course.source(assignment).parent)
    for name, path in generated(course, assignment).items():
        if name not in still and not is_notebook(path):
            write_atomically(_kept(course, assignment) / name, path.read_bytes())
    files = sorted(name for name in given(course, assignment) if not name.endswith(".ipynb"))
    hashes = {name: essence(path.read_bytes()) for name, path in present(new).items()}
    unanswered = {path.name: _room_for_answers(path) for path in new.glob("*.ipynb")}
    record = _Given(tuple(files), tuple(of_tests), hashes, unanswered, exam)
    if record != _given(course, assignment):
        stored.save(_record(course, assignment), record)


def _given(course: Course, assignment: str) -> _Given:
    return stored.cached(_Given, _record(course, assignment)) or _Given()


def _record(course: Course, assignment: str) -> Path:
    return course.private / "given" / f"{assignment}.json"


def _results_record(course: Course, assignment: str) -> Path:
    return course.private / "written" / f"{assignment}.json"


def _kept(course: Course, assignment: str) -> Path:
    return course.private / "given" / assignment
