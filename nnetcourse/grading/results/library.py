"""The functions that an answer may have been pasted from: those that students can read, and may not call."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from nnetcourse.exercises import Catalogue
from nnetcourse.grading.results.traits import Traits, functions

#: The share of our function's shape that the answer must have.
_CONTAINED = 0.85
#: Traits of shape. With fewer, anyone might write it, and it must also use a name that only our code has.
_UNMISTAKABLE = 30
_OWN_NAMES = re.compile(
    r"^(?:def|class) (\w+)|^(\w+(?:, \w+)*)(?::.*)? ="
    r"|^from (?!numpy|collections|typing|functools|dataclasses|itertools)\S+ import (\([^)]*|.*)",
    re.MULTILINE,
)


class Original(NamedTuple):
    #: Its file, a colon and its own name.
    name: str
    source: str
    shape: frozenset[int]
    #: The names that it uses and its file defines, or takes from another of ours.
    private: frozenset[str]


class Library:
    """The functions of these files, which are given as pairs of a name and a text."""

    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        originals = [one for name, text in files for one in _originals(name, text)]
        holders = Counter(trait for one in originals for trait in one.shape)
        #: Each function under a few of its rarest traits: enough for any copy of it to have one.
        self._index: dict[int, list[Original]] = defaultdict(list)
        for one in originals:
            rarest = sorted(one.shape, key=holders.__getitem__)
            for trait in rarest[: 1 + int(len(one.shape) * (1 - _CONTAINED))]:
                self._index[trait].append(one)

    def origin(self, answer: Traits, given: set[int], public: set[str]) -> Original | None:
        """The best match, leaving aside the traits and the names that the notebook came with."""
        matches = [match for function in answer.functions for match in self._matches(function, given, public)]
        return max(matches, key=lambda match: match[:2])[2] if matches else None

    def _matches(
        self, function: Traits, given: set[int], public: set[str]
    ) -> Iterator[tuple[int, str, Original]]:
        for ours in {one for trait in function.shape & self._index.keys() for one in self._index[trait]}:
            shared = ours.shape & function.shape
            if len(shared) >= _CONTAINED * len(ours.shape):
                named = len((ours.private & function.names) - public)
                if len(shared - given) >= _UNMISTAKABLE or (named and 3 * len(shared) >= len(function.shape)):
                    yield len(shared) + named, ours.name, ours


def of(catalogue: Catalogue, assignments: Iterable[str]) -> Library:
    """This package's modules that the course forbids, and the public declarations of these assignments."""
    files, above = [], Path(__file__).parents[3]
    for module, is_forbidden in catalogue.rules:
        if is_forbidden and module.startswith("nnetcourse."):
            place = above.joinpath(*module.split("."))
            for path in filter(Path.is_file, [place.with_suffix(".py"), *sorted(place.rglob("*.py"))]):
                files.append((path.relative_to(above).as_posix(), path.read_text("utf-8")))
    for assignment in assignments:
        for bundle in catalogue.bundles(assignment):
            if bundle.is_public:
                files += [(f"{assignment}/{name}", bundle.text(name)) for name in bundle.code.values()]
    return _indexed(tuple(files))


_indexed = lru_cache(maxsize=4)(Library)


@cache
def _originals(file: str, text: str) -> list[Original]:
    lines, own = text.split("\n"), set(re.findall(r"\w+", " ".join(map(" ".join, _OWN_NAMES.findall(text)))))
    return [
        Original(
            f"{file}: {name}",
            "\n".join(lines[first - 1 : last]),
            frozenset(traits.shape),
            frozenset(traits.names & own),
        )
        for name, first, last, traits in functions(text, outside=False)
    ]
