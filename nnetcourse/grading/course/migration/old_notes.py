"""The notes of a hand-in, which formats 1 and 2 stored as sentences."""

from nnetcourse.grading.course.notes import Note

#: The codes of those that something depends on.
_CODES = {"En Moodle figura como borrador, sin enviar.": "draft"}


def coded(words: str) -> Note:
    return Note(_CODES[words]) if words in _CODES else Note("text", words)
