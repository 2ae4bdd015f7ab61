"""What a course's nbgrader configuration names, for generating and for autograding."""

import json
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells
from traitlets import Bool
from traitlets.config import Config

from nnetcourse.errors import CourseError
from nnetcourse.files import remove_folder, write_atomically
from nnetcourse.grading.course import gradebook, issued, material
from nnetcourse.grading.course.directory import Course, DraftCourse
from nnetcourse.grading.course.term import Term, bring_up_to_date
from nnetcourse.grading.handout import generation, inventory, labels, leaks, masters, proof, prose

Resources = dict[str, Any]


class MasterExporter(NotebookExporter):
    """Labels a master's cells before any of nbgrader's steps sees them.

    It also takes over ``nbgrader generate_assignment`` and Formgrader's button, which would copy every file.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if not isinstance(converter := options["parent"], generation.Generate):
            converter.convert_notebooks = partial(_generate, converter)

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        labelled = labels.labelled(prose.headless(nb))
        return super().from_notebook_node(nbformat.from_dict(labelled), resources, **options)

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        return super().register_preprocessor(
            _SaveAtOnce if preprocessor is SaveCells else preprocessor, enabled
        )


class _SaveAtOnce(SaveCells):
    """In one transaction. nbgrader takes one for each cell, and that is most of the time of generating."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        which, kernelspec = resources["nbgrader"], json.dumps(nb.metadata.get("kernelspec", {}))
        cells = [kept for kept in map(_as_stored, nb.cells) if kept]
        with gradebook.opened(self.parent.parent.course) as tables:
            tables.save(which["assignment"], which["notebook"], kernelspec, cells)
        return nb, resources


def _as_stored(cell: NotebookNode) -> gradebook.MasterCell | None:
    """None if nbgrader keeps no copy of it."""
    tests = {"GradeCell": utils.is_grade, "SolutionCell": utils.is_solution, "TaskCell": utils.is_task}
    roles, locked = tuple(role for role, has in tests.items() if has(cell)), utils.is_locked(cell)
    if not roles and not locked:
        return None
    flags = cell.metadata.nbgrader
    return gradebook.MasterCell(
        flags["grade_id"],
        cell.cell_type,
        locked,
        cell.source,
        flags.get("checksum"),
        roles,
        flags.get("points"),
    )


def _generate(converter: Any) -> None:
    """Each is tried apart first, since nbgrader writes to the gradebook before the result can be seen."""
    try:
        course = Course.open(converter.coursedir.root)
        bring_up_to_date(course)
        for name in sorted(Path(folder).name for folder in converter.assignments):
            if course.release(name).parent.exists() and not converter.force:
                converter.log.info("«%s» ya está generada. Para rehacerla, añade --force.", name)
                continue
            with TemporaryDirectory(dir=course.private) as scratch:
                _try_apart(course, DraftCourse(course.root, Path(scratch)), name, converter.config)
            with Term(course, "nbgrader generate_assignment").locked() as term:
                options = {"database": not converter.no_database, "given": converter.config}
                for sentence in generation.regenerate(term, name, **options):
                    converter.log.warning("%s", sentence)
            sent = material.present(course.release(name).parent)
            converter.log.info("Para saber si tu solución supera sus pruebas, ejecuta «nnetcourse build».")
            converter.log.info("Se reparte de «%s»: %s.", name, ", ".join(sent))
            if kept := inventory.kept_in(course.source(name).parent, sent):
                converter.log.warning("No se reparte de «%s»: %s.", name, ", ".join(kept))
    except CourseError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from error


def _try_apart(course: Course, draft: DraftCourse, name: str, config: Config) -> None:
    """Generate it in the draft. If files go with it, run it too, to see that none has an answer."""
    write_atomically(draft.gradebook_file, course.gradebook_file.read_bytes())
    generation.generate(draft, name, given=config)
    if all(file.endswith(".ipynb") for file in issued.generated(draft, name)):
        return
    if faults := proof.given_answers(draft, name):
        raise CourseError(f"No se pudo generar «{name}»: {' '.join(faults)}")
    issued.set_observed(course, name, issued.observed(draft, name))


class ClearLeftovers(NbGraderPreprocessor):
    """The step that every course's configuration has: it leaves nothing private, and nothing stale."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        converter = self.parent.parent
        if not isinstance(converter, generation.Generate):
            raise CourseError("A la configuración de nbgrader le falta algo: ejecuta «nnetcourse init .».")
        masters.finish(nb, converter.course, resources["nbgrader"]["assignment"])
        nb = nbformat.from_dict(nb)
        nb.metadata.pop("widgets", None)
        nb.metadata.get("language_info", {}).pop("version", None)
        for cell in nb.cells:
            cell.metadata.pop("execution", None)
            if utils.is_solution(cell):
                cell.pop("attachments", None)
            prose.drop_unshown_pictures(cell, leaks.REGION.sub("", cell.source))
        return nb, resources


class AutogradeExporter(NotebookExporter):
    """Takes over ``nbgrader autograde`` and Formgrader's button as soon as nbgrader makes its exporter.

    nbgrader's own loop deletes the graded copy and then fails on a misnamed or unreadable notebook.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter, wanted = options["parent"], options["parent"].coursedir
        converter.convert_notebooks = partial(_autograde, converter, wanted.assignment_id, wanted.student_id)


class IsolatedAutograde(NbGraderPreprocessor):
    """Holds the option, and grades in place of nbgrader's executor if the exporter is not configured."""

    isolate = Bool(True, help="False runs submissions with all the instructor's rights.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        converter, which = self.parent.parent, resources["nbgrader"]
        graded = Course.open(converter.coursedir.root).autograded(which["student"], which["assignment"])
        # nbgrader skips a submission that has this folder, so it must not exist until the marks do.
        remove_folder(graded.parent)
        _autograde(converter, which["assignment"], which["student"])
        return nbformat.read(graded.with_stem(which["notebook"]), as_version=4), resources


def _autograde(converter: Any, assignments: str, students: str) -> None:
    """Both are patterns, as nbgrader takes them."""
    from nnetcourse.grading.commands.grade import grade

    excluded, review = converter.coursedir.student_id_exclude.split(","), []
    options = {
        "force": converter.force,
        "isolate": IsolatedAutograde(parent=converter).isolate,
        "progress": False,
    }
    try:
        course = Course.open(converter.coursedir.root)
        for name in [name for name in course.assignments() if fnmatchcase(name, assignments)] or [
            assignments
        ]:
            if chosen := [
                id for id in course.students(name) if fnmatchcase(id, students) and id not in excluded
            ]:
                done = grade(course, name, chosen, command="nbgrader autograde", **options)
                converter.log.info("%s", done)
                review += [
                    f"Hay que revisar la entrega de «{id}». {cause}"
                    for id, cause in done.result.review.items()
                ]
    except CourseError as error:
        review.append(str(error))
    if review:
        converter.log.error("%s", "\n".join(review))
        raise NbGraderException("\n".join(review))
