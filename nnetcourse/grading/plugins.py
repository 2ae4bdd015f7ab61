"""The preprocessors that a course's ``nbgrader_config.py`` names."""

import atexit
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_solution
from traitlets import Bool

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course

if TYPE_CHECKING:
    from nnetcourse.grading.autograde.autograder import Autograder
    from nnetcourse.grading.autograde.blueprint import Blueprint

Resources = dict[str, Any]


class ClearLeftovers(NbGraderPreprocessor):
    """Remove what running or answering a master leaves outside its cells' text and outputs."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        nb.metadata.pop("widgets", None)
        nb.metadata.get("language_info", {}).pop("version", None)
        for cell in nb.cells:
            cell.metadata.pop("execution", None)
            if is_solution(cell):
                cell.pop("attachments", None)
        return nb, resources


class IsolatedAutograde(NbGraderPreprocessor):
    """All of ``nbgrader autograde``'s steps, done by the code that ``nnetcourse grade`` runs."""

    isolate = Bool(True, help="False runs submissions with all the instructor's rights.").tag(config=True)

    #: nbgrader makes a preprocessor for each submission; they share one fork server.
    _markers: ClassVar[dict[tuple[Path, str, bool], "Autograder"]] = {}

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        student, assignment = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        course = Course.open(Path.cwd())  # where nbgrader's converters run
        # nbgrader skips a submission that has this folder, so it must not exist until the marks do.
        shutil.rmtree(course.autograded(student, assignment).parent, ignore_errors=True)

        from nnetcourse.grading.autograde import blueprint
        from nnetcourse.grading.course import gradebook

        with gradebook.exclusive(course, assignment, wait=60):
            marked = self._marker(blueprint.load(course, assignment)).mark(student)
            with course.gradebook() as book:
                record = gradebook.Writer(course, assignment, book).store(marked)
        if record.cause:
            raise CourseError(f"Hay que revisar la entrega de «{student}». {record.cause}")
        for repair in record.repairs:
            self.log.warning("%s", repair)
        return nbformat.reads(marked.notebook, as_version=4), resources

    def _marker(self, blueprint: "Blueprint") -> "Autograder":
        from nnetcourse.grading.autograde.autograder import Autograder

        key = (blueprint.course.root, blueprint.version, self.isolate)
        if key not in self._markers or not self._markers[key].alive:
            _close_markers()
            self._markers[key] = Autograder(blueprint, isolate=self.isolate)
        return self._markers[key]


@atexit.register
def _close_markers() -> None:
    while IsolatedAutograde._markers:
        IsolatedAutograde._markers.popitem()[1].close()
