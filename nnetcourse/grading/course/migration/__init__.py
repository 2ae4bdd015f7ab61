"""Brings a course that an earlier release stored to the present format. No other module knows those formats.

Every step can be repeated, and the format changes last, so a migration that is killed just starts again.
"""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import assignments, policy, stored
from nnetcourse.grading.course.directory import Identity
from nnetcourse.grading.course.events import MIGRATION
from nnetcourse.grading.course.migration import to_codes, to_decisions, to_journal, to_own_declarations

if TYPE_CHECKING:
    from nnetcourse.grading.course.term import Term


def migrate(term: "Term") -> None:
    """The caller holds the lock."""
    course = term.course
    identity = stored.load(Identity, course.identity_file)
    term.policy = policy.load(course, to_decisions.rules_alone(course))
    if identity.format == 1:
        to_journal.migrate(course, identity, term.policy.zone)
    to_codes.migrate(course)
    with term.reading():  # which brings in the marks that format 1 kept in the gradebook
        to_codes.migrate(course)
    with term.reading():
        for name in course.assignments():
            with suppress(CourseError):
                term.released(name)  # so that the journal knows the notebooks that students have
        to_decisions.migrate(term)
        to_codes.note_exported(term)
        assignments.stamp(course, term.journal, MIGRATION)
    to_own_declarations.migrate(course, course)
    stored.save(course.identity_file, replace(identity, format=stored.FORMAT))
    to_decisions.original(course).unlink(missing_ok=True)
