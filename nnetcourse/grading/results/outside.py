"""Assignments marked elsewhere. Their marks are whole grades, for no hand-in."""

from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Announced, Stated, WholeGrade
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term, bring_up_to_date
from nnetcourse.grading.results.changes import Settled, settle
from nnetcourse.grading.results.consent import Change
from nnetcourse.grading.results.standings import Standing, in_words


def is_outside(course: Course, assignment: str) -> bool:
    bring_up_to_date(course)
    return assignment in policy.load(course).outside


def _last(term: Term, assignment: str, student: str) -> WholeGrade:
    return latest(term.journal.about(assignment, *term.roster.ids(student)), WholeGrade) or WholeGrade()


def grade(term: Term, assignment: str, student: str) -> float | None:
    return _last(term, assignment, student).grade


def standings(term: Term, assignment: str) -> dict[str, Standing]:
    """By person, of all who are known."""
    column = {}
    for person, ids in term.roster.people.items():
        student, value = term.roster[ids[0]], grade(term, assignment, ids[0])
        if student.identified:
            column[person] = Standing(student, "sin_entrega" if value is None else "calificada", 10, value)
    return column


def given(term: Term, assignment: str, student: str, value: float | None, comment: str | None) -> WholeGrade:
    """With no ``comment``, a grade keeps the one that the last had."""
    if comment is None:
        comment = "" if value is None else _last(term, assignment, student).comment
    return WholeGrade(assignment=assignment, student=student, grade=value, comment=comment)


def _stated(value: float | None) -> Stated:
    return Stated("absent") if value is None else Stated("final", value)


def said(value: float | None) -> str:
    return in_words(_stated(value))


def decide(term: Term, assignment: str, grades: list[WholeGrade], summary: str) -> Settled[str]:
    """Store those that are news. A first mark is no change."""
    news, moves = [], {}
    for new in grades:
        old = _last(term, assignment, new.student)
        if (old.grade, old.comment) != (new.grade, new.comment):
            news.append(new)
        if old.student and old.grade != new.grade:
            moves[new.student] = _stated(old.grade), _stated(new.grade)
    term.add(news)
    changes = settle(term, summary).changes
    if moves:
        term.add([Announced(assignment=assignment, grades=moves)])
    for id, (before, after) in moves.items():
        changes.append(Change(assignment, term.roster[id], in_words(before), in_words(after)))
    return Settled(summary, changes, decided=bool(moves or not news))
