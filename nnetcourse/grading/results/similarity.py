"""Which of a class's answers are too alike for chance.

Near-identical answers form a *family*, and a trait weighs by how few families have it. So a copy weighs the
same with 2 authors as with 40, and what the statement dictates, which turns up in many different answers,
weighs next to nothing. Each answer is compared with a few likely others, which keeps the work linear.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from math import fsum, log
from typing import NamedTuple

from nnetcourse.grading.results.traits import Traits

#: An answer is compared with this many others, found among the first holders of its rarest traits.
_CANDIDATES, _TELLING, _MOST_HOLDERS = 4, 24, 24
#: What a trait of manner counts for, beside one of shape.
_MANNER = 0.25
#: What the heavier answer's own traits count against a copy, beside the lighter's: they may be padding.
_SURPLUS = 0.06
#: Differences count by this power: the first says most, and a long copy survives a few edits.
_TAPER = 0.7


class Bar(NamedTuple):
    """What raises a lead. A trait that no other family has weighs 1."""

    #: An answer with fewer traits of shape is short, and raises nothing.
    shortest: int
    #: The share of their shapes that makes two answers one family.
    kin: float
    #: The weight that two shapes must share, after ``forfeit`` times that of their differences.
    evidence: float
    forfeit: float


class Resemblance(NamedTuple):
    evidence: float
    one: str
    other: str


class _Index:
    """The answers so far, by trait and by whole shape."""

    def __init__(self) -> None:
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._twins: dict[int, int] = {}

    def add(self, number: int, shape: frozenset[int]) -> None:
        for holders in () if hash(shape) in self._twins else map(self._holders.__getitem__, shape):
            if len(holders) < _MOST_HOLDERS:
                holders.append(number)
        self._twins[hash(shape)] = number

    def likely(self, shape: frozenset[int]) -> list[int]:
        """The last with this very shape, and those that have most of its rarest traits."""
        rarest = sorted(sorted(filter(None, map(self._holders.get, shape))), key=len)[:_TELLING]
        votes = Counter(chain.from_iterable(rarest))
        best = sorted(votes, key=votes.__getitem__, reverse=True)[:_CANDIDATES]
        return [*best, self._twins[hash(shape)]] if hash(shape) in self._twins else best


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
            shape = frozenset(traits)
            shares = (
                (2 * len(shape.intersection(other := self._shapes[n])) / (len(shape) + len(other)), n)
                for n in index.likely(shape)
            )
            share, first = max(shares, default=(0, 0))
            if share < self._bar.kin:
                index.add(first := number, shape)
            families.setdefault(first, []).append(number)
        return families.values()

    def _weights(self) -> dict[int, float]:
        families, holders = list(self._families()), Counter[int]()
        for family in families:
            holders.update(set[int]().union(*(self._shapes[n] + self._manners[n] for n in family)))
        scale = [1 - log(count or 1) / log(len(families) + 1) for count in range(len(families) + 1)]
        return {trait: scale[count] for trait, count in holders.items()}

    def links(self) -> Iterator[Resemblance]:
        bar, index, heft = self._bar, _Index(), {}
        long = [number for number, shape in enumerate(self._shapes) if len(shape) >= bar.shortest]
        weight = (self._weights() if long else {}).__getitem__
        for number in long:
            shape, manner = frozenset(self._shapes[number]), set(self._manners[number])
            heft[number] = fsum(map(weight, shape))
            for other in index.likely(shape):
                shared = fsum(map(weight, shape.intersection(self._shapes[other])))
                lighter, heavier = sorted((heft[number], heft[other]))
                evidence = shared - bar.forfeit * (
                    (lighter - shared) ** _TAPER + _SURPLUS * (heavier - shared)
                )
                if 2 * evidence >= bar.evidence:  # manner is never more than half of the case
                    evidence += _MANNER * fsum(map(weight, manner.intersection(self._manners[other])))
                    if evidence >= bar.evidence:
                        yield Resemblance(evidence, self._students[other], self._students[number])
            index.add(number, shape)


def groups(links: Iterable[Resemblance]) -> list[list[Resemblance]]:
    """The strongest links that hold each group together: one fewer than its members."""
    group_of: dict[str, tuple[list[str], list[Resemblance]]] = {}
    for link in sorted(links, reverse=True):
        one, other = (group_of.setdefault(student, ([student], [])) for student in link[1:])
        if one is not other:
            small, large = sorted((one, other), key=lambda group: len(group[0]))
            large[0].extend(small[0])
            large[1].extend([*small[1], link])
            group_of.update(dict.fromkeys(small[0], large))
    return [held for student, (members, held) in group_of.items() if student == members[0]]
