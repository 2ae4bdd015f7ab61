"""Class lists, outside marks, and who the course then knows."""

from nnetcourse.grading.course import policy_edits
from nnetcourse.grading.results import outside
from nnetcourse.grading.results.changes import opened
from tests.office.helpers import written


def import_list(office, content, *options, status=0):
    return office.run("roster", written(office.folder / "lista.csv", content), *options, status=status)


def roster_of(office):
    with opened(office.course, "test") as term:
        return term.roster


def in_class(office):
    """Each one's current address or login."""
    roster = roster_of(office)
    return sorted(person for person, ids in roster.people.items() if roster.in_class(ids[0]))


def add_exams(office, *names):
    policy_edits.edit(office.course, {("tareas", name, "externa"): True for name in names})


def exam_marks(office, name):
    """By person, for those who have one."""
    with opened(office.course, "test") as term:
        marks = {person: outside.grade(term, name, ids[0]) for person, ids in term.roster.people.items()}
        return {person: mark for person, mark in marks.items() if mark is not None}
