"""Telling, from the names of the files, which submission each belongs to."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

from nnetcourse.grading.intake.sources import Member
from nnetcourse.grading.moodle.names import DEFAULT_GROUP, SUBMISSION
from nnetcourse.grading.moodle.participants import Participant


@dataclass(frozen=True)
class Parcel:
    """One submission. ``label`` is the name on its folder, and ``number`` Moodle's, if it came from there."""

    label: str
    number: int | None
    entries: list[Member]
    #: From the web services: whose it is, and a hash of how they list its files.
    members: tuple[Participant, ...] = ()
    listed: str = ""
    #: Whether its authors submitted another attempt after it.
    is_earlier: bool = False


def parcels(
    entries: list[Member], assignment: str, assignments: Collection[str], container: str
) -> tuple[list[Parcel], list[str]]:
    """The submissions, and the names of the files that belong to none.

    ``container`` is the name of the zip, which may also be the name of a folder around everything in it.
    """
    found: dict[tuple[str, int | None], list[Member]] = defaultdict(list)
    strays = []
    for entry in entries:
        for depth, part in enumerate(entry.parts):
            if match := SUBMISSION.fullmatch(part):
                inner = entry.under([(match[3] or "").lstrip("."), *entry.parts[depth + 1 :]])
                found[match[1], int(match[2] or DEFAULT_GROUP)].append(
                    inner if inner.parts else entry.under(["entrega"])
                )
                break
        else:
            strays.append(entry)
    if not found:
        strays = []
        for entry in _unwrapped(entries, {container, *assignments}, assignments):
            first, *rest = entry.parts
            if PurePath(first).stem in assignments:
                strays.append(entry)  # it does not say whose it is
            elif not rest and PurePath(first).suffix.lower() in (".ipynb", ".zip", ".pdf"):
                found[PurePath(first).stem, None].append(entry)
            elif len(rest) > 1 and rest[0] in assignments:  # nbgrader's own layout
                if rest[0] == assignment:
                    found[first, None].append(entry.under(rest[1:]))
            elif rest:
                found[first, None].append(entry.under(rest))
            else:
                strays.append(entry)
    return [Parcel(*key, found[key]) for key in sorted(found)], ["/".join(entry.parts) for entry in strays]


def _unwrapped(entries: list[Member], names: set[str], assignments: Collection[str]) -> list[Member]:
    """Without the one folder that holds the whole class, if there is one."""
    tops = {entry.parts[0] for entry in entries}
    if len(tops) != 1 or any(len(entry.parts) == 1 for entry in entries):
        return entries
    holders = {entry.parts[1] for entry in entries if entry.parts[-1].endswith((".ipynb", ".zip"))}
    own = {name for name in holders if name.startswith(tuple(assignments))}
    if tops <= names or (len(holders) > 1 and not own):
        return [entry.under(entry.parts[1:]) for entry in entries]
    return entries
