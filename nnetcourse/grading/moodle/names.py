"""The names in Moodle's zips."""

import re

from rapidfuzz import fuzz

from nnetcourse.spanish import folded, slug

#: The name; the number, which the default group lacks; and the file's name, if there are no folders.
SUBMISSION = re.compile(r"(.*?)(?:_(\d{1,18}))?_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)
DEFAULT_GROUP = 0


def feedback_name(label: str, number: int, file: str) -> str:
    """Moodle finds the owner of a file by the number after the first underscore."""
    return f"{slug(label)}_{number}_assignsubmission_file_{file}"


def anonymous(name: str) -> bool:
    return bool(re.fullmatch(r"(participante? ?\d*)?", folded(name)))


def _ascii(name: str) -> str:
    """What survives a zip that does not say its names are UTF-8, less what is left of HTML's entities."""
    return folded(re.sub(r"[^ -~]|(amp|lt|gt|quot|#\d+);", "", name))


def likeness(label: str, name: str) -> int:
    """How surely a folder's ``label`` was made from this name: 0 if it was not."""
    cleaned = re.sub(r"[&<>\"`|':\\/]", "", name.replace("&", "amp;").replace("_", " "))
    tests = (
        _ascii(label) in (_ascii(name), folded(name)),
        folded(label) == folded(cleaned),
        label == cleaned,
    )
    return max((rank for rank, passed in enumerate(tests, 1) if passed), default=0)


def same_person(label: str, name: str) -> bool:
    """Whether a name lets a participant's number stand. It may be reordered, or blind."""
    alike = fuzz.token_set_ratio(folded(label), folded(name)) >= 85
    return alike or bool(likeness(label, name)) or anonymous(label) or anonymous(name)
