"""Writing an assignment's grades, feedback pages and class report."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nnetcourse import tables
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results import feedback
from nnetcourse.grading.results.report import ClassReport
from nnetcourse.grading.results.standings import Standing, Standings
from nnetcourse.spanish import counted, rounded

COLUMNS = (
    *("estudiante", "nombre", "correo", "puntos", "maximo", "nota", "estado", "motivo"),
    *("entrega", "dias_de_retraso", "descuento", "avisos"),
)
_SHOWN = 10


@dataclass(frozen=True)
class Published:
    grades: Path
    report: Path
    feedback: Path
    #: Every student's mark, without its items.
    marks: list[Standing]

    @property
    def counts(self) -> Counter[str]:
        return Counter(mark.state for mark in self.marks)

    @property
    def review(self) -> dict[str, str]:
        return {mark.student.id: mark.motive for mark in self.marks if mark.state == "revisar"}

    def __str__(self) -> str:
        counts, review = self.counts, list(self.review.items())
        lines = [
            f"{counted(counts['calificada'], 'calificada')}, {counted(counts['pendiente'], 'pendiente')} de "
            f"puntuar a mano, {counts['revisar']} por revisar y {counts['sin_entrega']} sin entrega.",
            *(f"  Revisar {student}: {motive}" for student, motive in review[:_SHOWN]),
            *([f"  Y {len(review) - _SHOWN} más, en el informe."] if len(review) > _SHOWN else []),
            f"Notas:       {self.grades}",
            f"Informe:     {self.report}",
            f"Comentarios: {self.feedback}",
        ]
        return "\n".join(lines)


def output(course: Course, name: str) -> Path:
    """A file in ``grades/``, which only the course's owner can read."""
    (course.root / "grades").mkdir(mode=0o700, exist_ok=True)
    return course.root / "grades" / name


def row(marks: Standings, mark: Standing) -> list[object]:
    """The mark under ``COLUMNS``."""
    student, when = mark.student, mark.submitted and mark.submitted.astimezone(marks.settings.zone)
    points, maximum, grade, penalty = (
        "" if value is None else f"{rounded(value):g}"
        for value in (mark.points, mark.maximum, mark.grade, mark.penalty)
    )
    return [
        *(student.id, student.name, student.email, points, maximum, grade, mark.state, mark.motive),
        *(when.isoformat(" ", "seconds") if when else "", mark.days_late, penalty, " ".join(mark.notes)),
    ]


def publish(course: Course, assignment: str) -> Published:
    """Bring ``grades/<tarea>.csv``, the pages and the report up to date with the gradebook."""
    marks = Standings(course, assignment)
    report = ClassReport(marks)
    for mark in marks:
        feedback.write(marks, mark)
        report.add(mark)
    grades, page = output(course, f"{assignment}.csv"), output(course, f"{assignment}_informe.html")
    write_atomically(grades, tables.as_csv([COLUMNS, *(row(marks, mark) for mark in report.rows)]))
    write_atomically(page, report.page())
    return Published(grades, page, course.root / "feedback", report.rows)
