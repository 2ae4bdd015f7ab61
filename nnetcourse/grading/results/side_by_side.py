"""A lead's page: each pair of answers side by side, with what they share marked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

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


def _marked(source: str, own: Traits, other: Traits, *, code: bool) -> list[tuple[bool, str]]:
    shared = {n for trait, first, last in own.spans if trait in other.shape for n in range(first, last + 1)}
    pieces = re.findall(r"[^\n]*\n|.+" if code else r"\S+\s*", source[:MAX_SOURCE])
    runs = groupby(enumerate(pieces, code), key=lambda piece: piece[0] in shared)
    return [(marked, "".join(text for _, text in run)) for marked, run in runs]


def page(standings: Standings, copies: Copies, lead: Lead, teams: dict[str, list[Student]]) -> str:
    traits = lru_cache(maxsize=64)(copies.traits)

    def rows(left: dict[str, str], right: dict[str, str]) -> Iterator[_Row]:
        for name, part in copies.parts.items():
            if name in left and name in right and (name in lead.parts or (part.code and WHOLE in lead.parts)):
                one, other = traits(name, left[name]), traits(name, right[name])
                sides = [
                    _marked(*s, code=part.code) for s in ((left[name], one, other), (right[name], other, one))
                ]
                yield _Row(name, part.code, likeness(one.shape, other.shape), sides)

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
