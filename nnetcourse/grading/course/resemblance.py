"""What suggests that two people are one, and what says that they are not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz

from nnetcourse.spanish import folded

Name = frozenset[str]
#: They join or shorten names, as initials do, and tell nobody apart.
PARTICLES = frozenset({"de", "del", "la", "las", "los", "da", "do", "dos", "van", "von", "ma"})
#: Halves of compound names, which one list has and the next has not.
_OPTIONAL = frozenset({"maria", "jose"})
#: Out of 100, how close two spellings of one word are at least, as «Muñoz» and «Muñós».
_SAME_WORD = 75


def words(name: str) -> Name:
    return frozenset(folded(name).split())


def names_agree(ours: Iterable[Name], theirs: Iterable[Name]) -> bool | None:
    """Whether all the words of a name on one side are in a name on the other. None if a side has no name."""
    pairs = [(one, other) for one in ours for other in theirs if one and other]
    if not pairs:
        return None
    return any(one <= other or other <= one for one, other in pairs)


def is_anothers(name: Name, own: Collection[Name], others: Collection[Name] = ()) -> bool:
    """Whether ``name`` plainly is not that of the person who has had the names ``own``.

    It is theirs if it only adds, drops or reorders words, unless that makes it just one of the ``others``.
    Failing that, it is a correction of theirs if half of its words are, however spelt, and it is not rather
    another's.
    """
    if own and name not in own and name in others:
        return True
    if names_agree([name], own) is not False:
        return False
    shared = max(len(name & one) for one in own)
    if any(len(name & other) > shared and names_agree([name], [other]) for other in others):
        return True
    return not any(_is_respelling(_telling(name), _telling(one)) for one in own)


def _telling(name: Name) -> Name:
    """Without initials and particles, which tell nobody apart."""
    return frozenset(word for word in name if len(word) > 1) - PARTICLES


def _is_respelling(one: Name, other: Name) -> bool:
    """Whether half the words of the shorter name are in the longer one, give or take a letter."""
    shorter, longer = sorted((one, other), key=len)
    kept = [word for word in shorter if _is_among(word, longer)]
    return 2 * len(kept) >= len(shorter)


class Document(NamedTuple):
    """A document's number, however it was typed, and its check letter if it came with one."""

    number: str
    letter: str

    def matches(self, other: "Document") -> bool:
        return self.number == other.number and len({self.letter, other.letter} - {""}) < 2


def identifying(text: str) -> Document | None:
    """The document in ``text``. None for «PENDIENTE» or «00000000T», which many people may have."""
    if not re.search("[1-9]", text):
        return None
    plain = re.sub(r"[\W_]", "", text.upper()).lstrip("0")
    if re.fullmatch(r"[XYZ]?\d+[A-Z]", plain):
        return Document(plain[:-1], plain[-1])
    return Document(plain, "")


def is_dni(text: str) -> bool:
    """Whether it is a whole DNI or NIE, rather than a passport or a university's own number."""
    return bool(re.fullmatch(r"[XYZ\d]\d{7}[A-Z]", text) and identifying(text))


def documents_differ(one: str, other: str) -> bool:
    """Whether they are two documents of one kind. A passport and a DNI may be one person's."""
    first, second = identifying(one), identifying(other)
    return bool(first and second and not first.matches(second)) and is_dni(one) == is_dni(other)


@dataclass(frozen=True)
class Profile:
    """All that the course knows one person by. Addresses and logins are in lower case."""

    names: frozenset[Name]
    document: str
    addresses: frozenset[str]
    logins: frozenset[str]
    #: When a class list first had them, if one has.
    listed: datetime | None


def alike(profiles: Mapping[str, Profile], active: set[str]) -> dict[str, set[str]]:
    """By person, the others who may be the same one. Two ``active`` ones with different documents are not."""
    found = defaultdict(set)
    signs = _by_name(profiles), _by_spelling(profiles, active), _by_document(profiles), _by_mailbox(profiles)
    for person, others in chain(*signs):
        for other in others - {person}:
            if {person, other} <= active and documents_differ(
                profiles[person].document, profiles[other].document
            ):
                continue
            found[person].add(other)
            found[other].add(person)
    return dict(found)


def _by_name(profiles: Mapping[str, Profile]) -> Iterator[tuple[str, set[str]]]:
    """Each person, with those whose name contains theirs. One word is too little to go by."""
    bearers, names_with = defaultdict(set), defaultdict(set)
    for person, profile in profiles.items():
        for name in profile.names:
            bearers[name].add(person)
            for word in name:
                names_with[word].add(name)
    for name, people in bearers.items():
        if len(name) > 1:
            longer = set.intersection(*(names_with[word] for word in name))
            others = {person for each in longer for person in bearers[each]}
            yield from ((person, others) for person in people)


def _by_spelling(profiles: Mapping[str, Profile], active: set[str]) -> Iterator[tuple[str, set[str]]]:
    """Each one who is not ``active``, with those who are and whose name is theirs, spelt otherwise.

    Half the name is enough in someone whom a later list has brought.
    """
    bearers = defaultdict(set)
    for person in active & profiles.keys():
        for name in map(_telling, profiles[person].names):
            for word in name:
                bearers[word].add((person, name))
    for person in profiles.keys() - active:
        found = set()
        for name in map(_telling, profiles[person].names):
            for other, theirs in {each for word in name for each in bearers.get(word, ())}:
                is_alike = (
                    _is_respelling if _came_later(profiles[other], profiles[person]) else _is_the_same_respelt
                )
                if is_alike(name, theirs):
                    found.add(other)
        yield person, found


def _came_later(one: Profile, other: Profile) -> bool:
    """Whether a later list brought ``one``, with no document that tells them from the ``other``."""
    if not (one.listed and other.listed) or documents_differ(one.document, other.document):
        return False
    return one.listed > other.listed


def _is_the_same_respelt(one: Name, other: Name) -> bool:
    """Whether every word of the shorter name is in the longer one, give or take a letter."""
    shorter, longer = sorted((one, other), key=lambda name: len(name - _OPTIONAL))
    spelt = longer - shorter
    lost = [word for word in shorter - longer if not word.isalpha() or not _is_among(word, spelt)]
    return len(shorter) - len(lost) > 1 and _OPTIONAL.issuperset(lost)


def _is_among(word: str, words: Name) -> bool:
    """Give or take a letter; or shortened, as «Fran» is."""
    pairs = (sorted((word, each), key=len) for each in words)
    return any(fuzz.ratio(a, b) >= _SAME_WORD or (len(a) > 2 and b.startswith(a)) for a, b in pairs)


def _by_document(profiles: Mapping[str, Profile]) -> Iterator[tuple[str, set[str]]]:
    holders: dict[str, dict[str, Document]] = defaultdict(dict)
    for person, profile in profiles.items():
        if document := identifying(profile.document):
            holders[document.number][person] = document
    for documents in holders.values():
        for person, own in documents.items():
            yield person, {other for other in documents if own.matches(documents[other])}


def _by_mailbox(profiles: Mapping[str, Profile]) -> Iterator[tuple[str, set[str]]]:
    """Each person, with those who have the same part before the @, or that login, and no other name."""
    owners = defaultdict(set)
    for person, profile in profiles.items():
        for text in profile.addresses | profile.logins:
            owners[text.partition("@")[0]].add(person)
    for people in owners.values():
        for person in people:
            names = profiles[person].names
            yield (
                person,
                {other for other in people if names_agree(names, profiles[other].names) is not False},
            )
