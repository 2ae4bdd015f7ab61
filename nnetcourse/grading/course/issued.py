"""The record of an assignment's files: those generated, those that its tests need, and its results."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.material import for_tests, possible, present
from nnetcourse.notebook.cells import Cell, Unreadable, is_notebook, read
from nnetcourse.notebook.editions import essence
from nnetcourse.spanish import joined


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


def needed_by_tests(course: Course, assignment: str) -> tuple[str, ...]:
    """``for_tests``, as it was when the assignment was last generated."""
    return _given(course, assignment).for_tests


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
