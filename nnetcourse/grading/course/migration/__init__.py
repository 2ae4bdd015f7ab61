"""Brings a course that an earlier release stored to the present format, one format at a time."""

from dataclasses import replace
from datetime import tzinfo

from nnetcourse.grading.course import stored
from nnetcourse.grading.course.directory import Course, Identity


def migrate(course: Course, zone: tzinfo) -> bool:
    """Whether there was anything to do. The caller holds the lock."""
    identity = stored.load(Identity, course.identity_file)
    if identity.format == stored.FORMAT:
        return False
    from nnetcourse.grading.course.migration import to_journal, to_own_declarations

    if identity.format == 1:
        to_journal.migrate(course, identity, zone)
    to_own_declarations.migrate(course, course)
    stored.save(course.identity_file, replace(identity, format=stored.FORMAT))
    return True
