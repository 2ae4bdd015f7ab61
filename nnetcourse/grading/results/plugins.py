"""What makes nbgrader's own commands, and Formgrader's buttons, give the same pages and grades as ours."""

from functools import cache
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import ExportPlugin
from nbgrader.utils import notebook_hash

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results import feedback
from nnetcourse.grading.results.publish import COLUMNS, publish, row
from nnetcourse.grading.results.standings import UNGRADED, Standings
from nnetcourse.spanish import counted, listed

_MAX_SECRET = 1024


class FeedbackExporter(Exporter):
    """``generate_feedback``. nbgrader makes a new one for each run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.file_extension = ".html"
        root = options["parent"].coursedir.root
        self._marks = cache(lambda assignment: Standings(Course.open(root), assignment))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        marks = self._marks(resources["nbgrader"]["assignment"])
        page = feedback.page(marks, marks.of(resources["nbgrader"]["student"]))
        return page, resources | {"output_extension": self.file_extension}


class ReleaseFeedback(ExchangeReleaseFeedback):
    """``release_feedback``. The pages are written again first, with the marks as they now stand."""

    def copy_files(self) -> None:
        try:
            course, assignment = Course.open(self.coursedir.root), self.coursedir.assignment_id
            if self.coursedir.student_id in ("", "*"):
                chosen = publish(course, assignment).marks
            else:
                marks = Standings(course, assignment)
                chosen = [marks.of(self.coursedir.student_id)]
                feedback.write(marks, chosen[0])
        except CourseError as error:
            self.fail(str(error))
        excluded = self.coursedir.student_id_exclude.split(",")
        released, left = 0, []
        for mark in chosen:
            if mark.state == "sin_entrega" or mark.student.id in excluded:
                continue
            if UNGRADED not in mark.reasons and self._release(course, mark.student.id, assignment):
                released += 1
            else:
                left.append(mark.student.id)
        self.log.info("Comentarios devueltos: %s.", counted(released, "estudiante"))
        if left:
            self.log.warning("Sin devolver, por estar sin corregir o no venir del buzón: %s.", listed(left))

    def _release(self, course: Course, student: str, assignment: str) -> bool:
        folder = course.submitted(student, assignment)
        try:
            with (folder / "submission_secret.txt").open(encoding="ascii") as stream:
                secret = stream.read(_MAX_SECRET)
        except (OSError, ValueError):
            return False
        page = course.feedback(student, assignment).read_bytes()
        # A student's list looks feedback up by the name of each notebook that they sent.
        for name in {assignment, *(path.stem for path in folder.glob("*.ipynb"))} if secret else ():
            path = Path(self.dest_path, f"{notebook_hash(secret=secret, notebook_id=name)}.html")
            write_atomically(path, page)
            path.chmod(0o644)
        return bool(secret)


class GradesExport(ExportPlugin):
    """``nbgrader export``, whose own table knows no policy and has a 0 for what could not be graded."""

    def export(self, gradebook: Gradebook) -> None:
        rows: list[Any] = [["tarea", *COLUMNS]]
        try:
            course = Course.open(self.parent.coursedir.root)
            for assignment in self.assignment or course.assignments():
                marks = Standings(course, assignment)
                wanted = (m for m in marks if not self.student or m.student.id in map(str, self.student))
                rows += [[assignment, *row(marks, mark)] for mark in wanted]
        except CourseError as error:
            self.parent.fail("%s", error)
        target = Path(self.to or "grades.csv")
        write_atomically(target, tables.as_csv(rows))
        self.log.info("Notas escritas en %s", target)
