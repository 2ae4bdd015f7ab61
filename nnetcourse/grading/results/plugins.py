"""What makes nbgrader's own commands, and Formgrader's buttons, give the same pages and grades as ours."""

from functools import cache
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import ExportPlugin
from nbgrader.utils import notebook_hash

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results import feedback, returned_page
from nnetcourse.grading.results.changes import opened, settle
from nnetcourse.grading.results.consent import note_returned
from nnetcourse.grading.results.publish import COLUMNS, row
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import counted, listed


def _standings(parent: Any, command: str, assignment: str) -> Standings:
    with opened(Course.open(parent.coursedir.root), f"nbgrader {command}", assignment) as term:
        if (settled := settle(term, "Al día con Formgrader y curso.toml.")).changes:
            parent.log.warning("%s", settled)
        return Standings(term, assignment)


class FeedbackExporter(Exporter):
    """``generate_feedback``. nbgrader makes a new one for each run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.file_extension = ".html"
        self._standings = cache(lambda name: _standings(options["parent"], "generate_feedback", name))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        standings = self._standings(resources["nbgrader"]["assignment"])
        standing = feedback.write(standings, standings.of(resources["nbgrader"]["student"]))
        return feedback.page(standings, standing), resources | {"output_extension": self.file_extension}


class ReleaseFeedback(ExchangeReleaseFeedback):
    """``release_feedback``. The pages are written again first, with the marks as they now stand."""

    def copy_files(self) -> None:
        try:
            standings = _standings(self, "release_feedback", self.coursedir.assignment_id)
            standings.require_fresh()
        except CourseError as error:
            self.fail(str(error))
        excluded = self.coursedir.student_id_exclude.split(",")
        chosen = [
            id
            for id in standings.submitters
            if self.coursedir.student_id in ("", "*", id) and id not in excluded
        ]
        left = [id for id in chosen if not self._release(standings, id)]
        with standings.term.locked() as term:
            note_returned(term, standings.assignment, (standings.of(id) for id in chosen if id not in left))
        self.log.info("Comentarios devueltos: %s.", counted(len(chosen) - len(left), "estudiante"))
        if left:
            self.log.warning("Sin devolver, por estar sin corregir o no venir del buzón: %s.", listed(left))

    def _release(self, standings: Standings, student: str) -> bool:
        if not (standing := feedback.write(standings, standings.of(student))).has_page:
            return False
        course, assignment, counts = standings.course, standings.assignment, standings.hand_in(student)
        same = [one for one in handins.arrivals(standings.events(student)) if one.work == counts.work]
        secrets = {one.secret for one in (counts, *same) if one.secret}
        page = returned_page.with_state(course.feedback(student, assignment).read_bytes(), standing.state)
        # A student's list looks feedback up by the name of each notebook that they sent.
        names = {path.stem for path in course.submitted(student, assignment).glob("*.ipynb")}
        for name in names | {notebook.name for notebook in standings.released.notebooks}:
            for secret in secrets:
                path = Path(self.dest_path, f"{notebook_hash(secret=secret, notebook_id=name)}.html")
                write_atomically(path, page)
                path.chmod(0o644)
        return bool(secrets)


class GradesExport(ExportPlugin):
    """``nbgrader export``, whose own table knows no policy and has a 0 for what could not be graded."""

    def export(self, gradebook: object) -> None:
        rows: list[Any] = [["tarea", *COLUMNS]]
        try:
            for assignment in self.assignment or Course.open(self.parent.coursedir.root).assignments():
                standings = _standings(self.parent, "export", assignment)
                wanted = (
                    one for one in standings if not self.student or one.student.id in map(str, self.student)
                )
                rows += [[assignment, *row(standings, one)] for one in wanted]
        except CourseError as error:
            self.parent.fail("%s", error)
        target = Path(self.to or "grades.csv")
        write_atomically(target, tables.as_csv(rows))
        self.log.info("Notas escritas en %s", target)
