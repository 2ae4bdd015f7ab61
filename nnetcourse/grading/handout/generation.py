"""From an assignment's masters to the student's version, by nbgrader, and back."""

import logging
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from nnetcourse.errors import CourseError
from nnetcourse.files import remove_folder, write_together
from nnetcourse.grading.autograde import editions
from nnetcourse.grading.course import gradebook, issued, material, policy
from nnetcourse.grading.course.config import CODE_STUB, MASTER_EXPORTER, TEXT_STUB
from nnetcourse.grading.course.directory import Course, DraftCourse
from nnetcourse.grading.course.released import Released
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.handout import doubts, edits, enclosures, masters, prose
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import listed


class Generate(GenerateAssignment):
    """nbgrader's converter, for these ``masters`` of this ``course`` and no other file."""

    def __init__(self, course: Course, masters: list[Path], *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        self.course, self._masters = course, masters

    def init_notebooks(self) -> None:
        folder = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        self.assignments = {folder: [f"{folder}{os.sep}{path.name}" for path in self._masters]}

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """nbgrader is slow to find that the gradebook has these notebooks already, and nothing to change."""
        if not self.no_database:
            with gradebook.opened(self.course) as tables:
                if tables.masters(assignment_id).keys() == {path.stem for path in self._masters}:
                    return
        super().init_assignment(assignment_id, student_id)


class _Errors(logging.Handler):
    """Keeps the cause in each traceback that nbgrader logs: its exception only points to the log."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.causes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()).startswith("Traceback"):
            _, is_ours, ours = message.rpartition(f"\n{CourseError.__module__}.CourseError: ")
            last = re.findall(r"^[\w.]+: .*", message, re.MULTILINE) or message.strip().splitlines()
            self.causes.append(ours.strip() if is_ours else gradebook.explained(last[-1]))


def regenerate(
    term: Term, assignment: str, *, database: bool = True, given: Config | None = None
) -> list[str]:
    """``generate`` in a course at work, whose journal gets both the release that goes and the one that comes.

    Returns a sentence for each edit that bears on its hand-ins' grades, and for any made in the release.
    """
    before, sentences = _released(term, assignment), _rescue_edits(term.course, assignment)
    generate(term.course, assignment, database=database, given=given)
    term.released.cache_clear()
    after = _released(term, assignment)
    term.stamp()
    if before and after and term.journal.students(assignment):
        sentences += edits.described(before, after, term.journal.about(assignment))
    return [f"{assignment}: {sentence}" for sentence in sentences]


def _rescue_edits(course: Course, assignment: str) -> list[str]:
    """Copy what the instructor has changed or added in ``release/``. Returns what to say of it."""
    there, ours = material.present(course.release(assignment).parent), issued.generated(course, assignment)
    edited = [*issued.edited_in_release(course, assignment), *sorted(there.keys() - ours.keys())]
    if not edited:
        return []
    shelves = (course.private / "editados" / assignment / str(number) for number in count(1))
    shelf = next(folder for folder in shelves if not folder.exists())
    write_together({shelf / name: there[name].read_bytes() for name in edited})
    return [f"release/ se rehace, y allí habías cambiado o añadido {listed(edited)}. Tu copia: {shelf}"]


def _released(term: Term, assignment: str) -> Released | None:
    """None if it has not been generated."""
    with suppress(CourseError):
        return term.released(assignment)
    return None


def generate(course: Course, assignment: str, *, database: bool = True, given: Config | None = None) -> None:
    """What ``nbgrader generate_assignment --force`` does, but with only the files that are declared.

    A failure leaves the release as it was. ``given`` has any options of nbgrader's own command.
    """
    config, target = _config(course, given), course.release(assignment).parent
    config.ClearMarkScheme.check_attachment_leakage = False  # no picture outlives its link
    config.SaveCells.enabled, config.GenerateAssignment.exporter_class = database, MASTER_EXPORTER
    rules = policy.load(course)
    with TemporaryDirectory(dir=course.root, prefix=".release-") as scratch:
        draft = Path(scratch, assignment)
        try:
            paths = masters.paths(course, assignment, rules)
            if problems := [problem for path in paths for problem in doubts.found_in(prose.read(path))]:
                raise CourseError("\n".join(problems))
            _convert(course, paths, draft, config, database)
            notebooks = {path.name: prose.read(draft / path.name) for path in paths}
            chosen = enclosures.choose(course, assignment, paths, notebooks, config)
        except CourseError as error:
            raise CourseError(f"No se pudo generar «{assignment}»: {error}") from error
        write_together({draft / name: content for name, content in chosen.for_students.items()})
        issued.set_asked(course, assignment, chosen.to_write)
        issued.remember(course, assignment, draft, chosen.for_tests, exam=rules.of(assignment).exam)
        target.parent.mkdir(exist_ok=True)
        if target.exists():
            target.rename(Path(scratch, ".old"))
        draft.rename(target)
    if not isinstance(course, DraftCourse):
        editions.remember_generated(course, assignment)


def _config(course: Course, given: Config | None) -> Config:
    path = course.root / "nbgrader_config.py"
    try:
        config = PyFileConfigLoader(str(path)).load_config()
    except Exception as error:
        raise CourseError(f"«{path}» tiene un error: {error}") from error
    config.merge(Config(given or {}).copy())
    return config


def _convert(course: Course, paths: list[Path], draft: Path, config: Config, database: bool) -> None:
    log, errors = logging.Logger("nbgrader"), _Errors()
    log.addHandler(errors)
    directory = CourseDirectory(
        config=config,
        root=str(course.root),
        assignment_id=draft.name,
        notebook_id="*",
        ignore=["*"],
        release_directory=draft.parent.name,
        db_url=f"sqlite:///{course.gradebook_file}",
    )
    try:
        Generate(
            course, paths, directory, config=config, log=log, force=True, no_database=not database
        ).start()
    except NbGraderException as error:
        cause = errors.causes[0] if errors.causes else str(error)
        if "submissions associated" not in cause:
            raise CourseError(cause) from error
        # nbgrader changes no notebook that has grades. Its rows are only a view of the journal, and can go.
        with gradebook.opened(course) as tables:
            if not tables.forget(draft.name):
                raise CourseError(cause) from error
        remove_folder(draft)
        _convert(course, paths, draft, config, database)


def with_markers(notebook: Json) -> bytes:
    """A student's version as a master. Without markers nbgrader would erase each function's signature."""
    for cell in notebook["cells"]:
        if prose.flags(cell).get("solution"):
            stub = CODE_STUB if cell["cell_type"] == "code" else TEXT_STUB
            lines = r"\n\1".join(map(re.escape, stub.splitlines()))
            marked = r"\1### BEGIN SOLUTION\n\g<0>\n\1### END SOLUTION"
            cell["source"] = re.sub(rf"^([ \t]*){lines}$", marked, cell["source"], flags=re.MULTILINE)
    return cells.dump(notebook)


def assignments_in(folder: Path) -> list[str]:
    """The names of the ``<tarea>/<tarea>.ipynb`` in ``folder``."""
    return sorted(path.stem for path in folder.glob("*/*.ipynb") if path.stem == path.parent.name)
