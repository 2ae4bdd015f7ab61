"""Bringing every view of an assignment in step with the journal: gradebook, grades, pages and report."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nnetcourse import tables
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import layouts, records, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import (
    Announced,
    Bookkeeping,
    Deadline,
    Event,
    Mark,
    MoodleDeadline,
    RubricItem,
    Stated,
)
from nnetcourse.grading.course.gradebook import SubmissionView
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results import feedback, findings
from nnetcourse.grading.results.report import ClassReport
from nnetcourse.grading.results.standings import Standing, Standings
from nnetcourse.spanish import counted, listed, rounded

COLUMNS = (
    *("estudiante", "nombre", "correo", "puntos", "maximo", "nota", "estado", "motivo"),
    *("entrega", "dias_de_retraso", "descuento", "avisos"),
)


@dataclass(frozen=True)
class Published:
    grades: Path
    report: Path
    feedback: Path
    #: Everyone's, without their items.
    standings: list[Standing]

    @property
    def review(self) -> dict[str, str]:
        return {one.student.id: one.motive for one in self.standings if one.state == "revisar"}

    def __str__(self) -> str:
        counts = Counter(one.state for one in self.standings)
        lines = [
            f"{counted(counts['calificada'], 'calificada')}, {counted(counts['pendiente'], 'pendiente')} de "
            f"puntuar a mano, {counts['revisar']} por revisar y {counts['sin_entrega']} sin entrega.",
            listed((f"  Revisar {student}: {motive}" for student, motive in self.review.items()), 10, "\n"),
            f"Notas:       {self.grades}",
            f"Informe:     {self.report}",
            f"Comentarios: {self.feedback}",
        ]
        return "\n".join(filter(None, lines))


def output(course: Course, name: str) -> Path:
    """A file in ``grades/``, which only the course's owner can read."""
    (course.root / "grades").mkdir(mode=0o700, exist_ok=True)
    return course.root / "grades" / name


def row(standings: Standings, one: Standing) -> list[object]:
    """The standing under ``COLUMNS``."""
    student, when = one.student, one.submitted and one.submitted.astimezone(standings.policy.zone)
    points, maximum, grade, penalty = (
        "" if value is None else f"{rounded(value):g}"
        for value in (one.points, one.maximum, one.grade, one.penalty)
    )
    return [
        *(student.id, student.name, student.email, points, maximum, grade, one.state, one.motive),
        *(when.isoformat(" ", "seconds") if when else "", one.days_late, penalty, " ".join(one.notes)),
    ]


def unpublished(term: Term, assignment: str) -> list[Event]:
    """The events that its views are not yet in step with."""
    news = [
        event for event in term.journal.since(assignment, Announced) if not isinstance(event, Bookkeeping)
    ]
    decided = (
        event for event in term.journal.about(assignment) if isinstance(event, Deadline | MoodleDeadline)
    )
    return news if term.journal.students(assignment) or any(decided) else []


def _concerned(term: Term, news: list[Event]) -> set[str]:
    """An empty id is everyone. A rubric's item concerns those who were ever given it."""
    items = {(e.assignment, e.part, e.id) for e in news if isinstance(e, RubricItem)}
    marks = (e for e in term.journal.events if isinstance(e, Mark)) if items else ()
    holders = {e.student for e in marks if any((e.assignment, e.part, id) in items for id in e.items)}
    return holders | {event.student for event in news if not isinstance(event, RubricItem)}


def publish(term: Term, assignment: str, only: Collection[str] | None = None) -> Published:
    """For everyone; or ``only`` for these, and those whom the journal has news of."""
    course, standings, news = term.course, Standings(term, assignment), unpublished(term, assignment)
    cache = course.private / "cache" / assignment / "report.json"
    position = term.journal.position(assignment, Announced)
    changed = {id for one in (*(only or ()), *_concerned(term, news)) for id in term.roster.ids(one)}
    changed = {id for one in changed for id in standings.team(one)}
    points = {part.cell: part.points for part in standings.released.parts}
    old = None if only is None or "" in changed else stored.cached(ClassReport, cache)
    if old and (old.position, old.points) != (position, points):
        old = None

    students = standings.students()
    found = old.findings if old else findings.examine(standings, students, output(course, ""))
    report = ClassReport(position, points, found)
    unchanged = (old.rows.keys() & standings.submitters.keys()) - changed if old else set()
    fresh = [student.id for student in students if student.id not in unchanged]
    report.fill(standings, students, (feedback.write(standings, standings.of(id)) for id in fresh), old)
    people = [one for one in term.roster.students.values() if not old or one.id in changed]
    term.gradebook.enrol(assignment, standings.deadline, people)
    term.gradebook.show(assignment, list(_views(standings, fresh)))

    grades, page = output(course, f"{assignment}.csv"), output(course, f"{assignment}_informe.html")
    rows = list(report.rows.values())
    if standings.submitters or grades.exists() or any(one.points is not None for one in rows):
        write_atomically(grades, tables.as_csv([COLUMNS, *(row(standings, one) for one in rows)]))
        write_atomically(page, report.page(standings))
    moves = {id: (last_told(term, assignment, id), report.rows[id].stated) for id in fresh}
    moves = {id: (before, now) for id, (before, now) in moves.items() if before != now}
    is_news = bool(moves or news)
    stored.save(cache, replace(report, position=len(term.journal.events) if is_news else position))
    if is_news:
        term.add([Announced(assignment=assignment, grades=moves)])
    return Published(grades, page, course.root / "feedback", rows)


def _views(standings: Standings, students: list[str]) -> Iterator[SubmissionView]:
    """Formgrader shows the graded notebook, so it gets no rows for one whose cells have other names now."""
    for student in students:
        record = records.load(standings.course, student, standings.assignment)
        if record and record is layouts.in_present_names(record, standings.released.layouts):
            yield standings.view(record)


def told(term: Term, assignment: str, student: str) -> list[Stated]:
    """Each grade that the person has been said to have, in order."""
    ids = term.roster.ids(student)
    announced = (event for event in term.journal.about(assignment, *ids) if isinstance(event, Announced))
    moves = [event.grades[id] for event in announced for id in ids if id in event.grades]
    return [before for before, _ in moves[:1]] + [after for _, after in moves]


def last_told(term: Term, assignment: str, student: str) -> Stated:
    return [Stated("missing"), *told(term, assignment, student)][-1]
