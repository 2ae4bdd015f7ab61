"""The one rule for writes: each names the version that it started from, and is refused if that changed."""

from nnetcourse.errors import CourseError


class Clash(CourseError):
    """A write started from a version that is no longer the present one."""


def is_needed(*, seen: str, now: str, wanted: str, explanation: str) -> bool:
    """Whether to store a write that started from version ``seen`` and would give ``wanted``.

    One that is already there, as after a reply that was lost, is not stored again. Raises `Clash`, with the
    ``explanation``, if the thing is ``now`` in any third version.
    """
    if now == wanted:
        return False
    if now != seen:
        raise Clash(explanation)
    return True
