"""A lead's page: each pair of answers side by side, with what they share marked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.results.copies import WHOLE, Copies, Lead
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.results.similarity import likeness
from nnetcourse.grading.results.standings import Standings
from nnetcourse.grading.results.traits import MAX_SOURCE, Traits

#: A part in which a pair is less alike than this is left out, unless it is their closest.
_WORTH_SHOWING = 0.5


class _Row(NamedTuple):
    part: str
    code: bool
    likeness: float
    #: Each side's text in pieces, and whether the other side has that piece too.
    sides: list[list[tuple[bool, str]]]


def _marked(source: str, own: Traits, other: Traits, lines: set[str] | None) -> list[tuple[bool, str]]:
    """Prose goes by words. Code goes by lines, and shares also those among the other's ``lines``."""
    shared = {n for trait, first, last in own.spans if trait in other.shape for n in range(first, last + 1)}
    pattern, start = (r"\S+\s*", 0) if lines is None else (r"[^\n]*\n|.+", 1)
    pieces = enumerate(re.findall(pattern, source[:MAX_SOURCE]), start)
    runs = groupby(pieces, key=lambda piece: piece[0] in shared or piece[1].strip() in (lines or ()))
    return [(marked, "".join(text for _, text in run)) for marked, run in runs]


def page(standings: Standings, copies: Copies, lead: Lead, teams: dict[str, list[Student]]) -> str:
    traits = lru_cache(maxsize=64)(copies.traits)

    def side(part: Part, own: str, other: str) -> list[tuple[bool, str]]:
        # The notebook's own lines are no coincidence.
        lines = {*map(str.strip, other.split("\n"))} - {*map(str.strip, part.stub.split("\n"))}
        return _marked(own, traits(part.name, own), traits(part.name, other), lines if part.code else None)

    def rows(left: dict[str, str], right: dict[str, str]) -> Iterator[_Row]:
        for name, part in copies.parts.items():
            if name in left and name in right and (name in lead.parts or (part.code and WHOLE in lead.parts)):
                one, other = left[name], right[name]
                share = likeness(traits(name, one).shape, traits(name, other).shape)
                yield _Row(name, part.code, share, [side(part, one, other), side(part, other, one)])

    def pairs() -> Iterator[tuple[list[Student], list[Student], list[_Row]]]:
        for id in lead.students if lead.library else ():
            ours = {part: original.source for part, original in copies.pasted[id].items()}
            yield teams[id], [], list(rows(copies.answers[id], ours))
        for one, other in lead.pairs:
            found = list(rows(copies.answers[one], copies.answers[other]))
            least = min(_WORTH_SHOWING, max(row.likeness for row in found))
            yield teams[one], teams[other], [row for row in found if row.likeness >= least]

    return render(
        "side_by_side.html",
        title=standings.released.title,
        lead=lead,
        teams=teams,
        pairs=pairs(),
        report=quote(f"../{standings.assignment}_informe.html"),
    )
