"""Which of a class's answers are too alike for chance.

Near-identical answers form a *family*, and a trait weighs by how few families have it. So a copy weighs the
same with 2 authors as with 40, and what the statement dictates, which turns up in many different answers,
weighs next to nothing. Each answer is compared with a few likely others, which keeps the work linear.
"""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from heapq import nlargest
from math import fsum, log
from typing import NamedTuple

from nnetcourse.grading.results.traits import Traits

#: The share of their shapes that makes two answers one family.
_KIN = 0.8
#: An answer is compared with this many others, chosen by its traits of more than this weight.
_CANDIDATES, _TELLING = 5, 0.2
#: What a trait of manner counts for, beside one of shape.
_MANNER = 0.25
#: What the heavier answer's own traits count against a copy, beside the lighter's: they may be padding.
_SURPLUS = 0.06


class Bar(NamedTuple):
    """What raises a lead, in weight. A trait that no other family has weighs 1."""

    #: What two shapes must share, after ``forfeit`` times what the lighter has and the other lacks.
    evidence: float
    forfeit: float


class Link(NamedTuple):
    evidence: float
    one: str
    other: str


class _Index:
    """The first and the last answer to have had each trait."""

    def __init__(self) -> None:
        self._first: dict[int, int] = {}
        self._last: dict[int, int] = {}

    def add(self, number: int, traits: Collection[int]) -> None:
        self._first.update(dict.fromkeys(set(traits).difference(self._first), number))
        self._last.update(dict.fromkeys(traits, number))

    def likely(self, traits: Collection[int]) -> list[int]:
        votes = Counter([*map(self._first.get, traits), *map(self._last.get, traits)])
        ranked = nlargest(_CANDIDATES, ((count, n) for n, count in votes.items() if n is not None))
        return [number for _, number in ranked]


def likeness(one: set[int], other: Collection[int]) -> float:
    """The share of the smaller shape that the other has too."""
    return len(one.intersection(other)) / max(1, min(len(one), len(other)))


class Pool:
    """The class's answers to one part, or to several. What the notebook came with, ``given``, is left out."""

    def __init__(self, bar: Bar, given: Iterable[Traits]) -> None:
        self._bar, self._given = bar, {trait for one in given for trait in one.shape | one.manner}
        self._students: list[str] = []
        self._shapes: list[array[int]] = []
        self._manners: list[array[int]] = []

    def add(self, student: str, answers: list[Traits]) -> None:
        if shape := set[int]().union(*(one.shape for one in answers)) - self._given:
            self._students.append(student)
            self._shapes.append(array("q", shape))
            self._manners.append(array("q", set[int]().union(*(one.manner for one in answers)) - self._given))

    def _families(self) -> Iterable[list[int]]:
        """Each member is like the first, so that a chain of likenesses does not make the class one family."""
        index, families = _Index(), dict[int, list[int]]()
        for number, traits in enumerate(self._shapes):
            shape = set(traits)
            shares = (
                (2 * len(shape.intersection(other := self._shapes[n])) / (len(shape) + len(other)), n)
                for n in index.likely(shape)
            )
            share, first = max(shares, default=(0, 0))
            if share < _KIN:
                index.add(first := number, shape)
            families.setdefault(first, []).append(number)
        return families.values()

    def _weights(self) -> dict[int, float]:
        families, holders = list(self._families()), Counter[int]()
        for family in families:
            holders.update(set[int]().union(*(self._shapes[n] + self._manners[n] for n in family)))
        scale = [1 - log(count or 1) / log(len(families) + 1) for count in range(len(families) + 1)]
        return {trait: scale[count] for trait, count in holders.items()}

    def links(self) -> Iterator[Link]:
        bar, index, heft = self._bar, _Index(), {}
        # Manner adds at most as much as the shape gives, so a shape of less than half the bar is short.
        if sum(2 * len(shape) >= bar.evidence for shape in self._shapes) < 2:
            return
        weight = self._weights().__getitem__
        for number, traits in enumerate(self._shapes):
            heft[number] = fsum(map(weight, traits))
            if 2 * heft[number] < bar.evidence:
                continue
            shape, manner = set(traits), set(self._manners[number])
            telling = [trait for trait in shape if weight(trait) > _TELLING]
            for other in index.likely(telling):
                shared = fsum(map(weight, shape.intersection(self._shapes[other])))
                lighter, heavier = sorted((heft[number], heft[other]))
                evidence = shared - bar.forfeit * (lighter - shared + _SURPLUS * (heavier - shared))
                if 2 * evidence >= bar.evidence:
                    evidence += _MANNER * fsum(map(weight, manner.intersection(self._manners[other])))
                    if evidence >= bar.evidence:
                        yield Link(evidence, self._students[other], self._students[number])
            index.add(number, telling)


def groups(links: Iterable[Link]) -> list[list[Link]]:
    """The strongest links that hold each group together: one fewer than its members."""
    group_of: dict[str, tuple[list[str], list[Link]]] = {}
    for link in sorted(links, reverse=True):
        one, other = (group_of.setdefault(student, ([student], [])) for student in link[1:])
        if one is not other:
            small, large = sorted((one, other), key=lambda group: len(group[0]))
            large[0].extend(small[0])
            large[1].extend([*small[1], link])
            group_of.update(dict.fromkeys(small[0], large))
    return [held for student, (members, held) in group_of.items() if student == members[0]]
