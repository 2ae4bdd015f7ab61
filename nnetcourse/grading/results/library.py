"""The functions of ours that an answer may have been pasted from: students can read the package."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nnetcourse.grading.results.traits import Traits, functions

FOLDERS = ("network", "optimize", "models", "exercises/tareas")
#: The share of our function's shape that the answer must have.
_CONTAINED = 0.85
#: Traits of shape. With fewer, anyone might write it, and it must also use a name that only our code has.
_UNMISTAKABLE = 30
_OWN_NAMES = re.compile(
    r"^(?:def|class) (\w+)|^(\w+(?:, \w+)*)(?::.*)? =|^from nnetcourse\S* import (\([^)]*|.*)", re.MULTILINE
)


class Original(NamedTuple):
    #: As in ``nnetcourse/network/activations.py: softmax``.
    name: str
    source: str
    shape: frozenset[int]
    #: The names that it uses and the package defines.
    private: frozenset[str]


@cache
def originals() -> list[Original]:
    package, found = Path(__file__).parents[2], []
    for path in (path for folder in FOLDERS for path in sorted((package / folder).rglob("*.py"))):
        lines = (text := path.read_text("utf-8")).split("\n")
        own = set(re.findall(r"\w+", " ".join(map(" ".join, _OWN_NAMES.findall(text)))))
        for name, first, last, traits in functions(text, outside=False):
            where, source = path.relative_to(package.parent).as_posix(), "\n".join(lines[first - 1 : last])
            found.append(
                Original(f"{where}: {name}", source, frozenset(traits.shape), frozenset(traits.names & own))
            )
    return found


@cache
def _by_trait() -> dict[int, list[Original]]:
    """Each function under a few of its rarest traits: enough for any copy of it to have one."""
    holders, index = Counter(trait for one in originals() for trait in one.shape), defaultdict(list)
    for one in originals():
        for trait in sorted(one.shape, key=holders.__getitem__)[: 1 + int(len(one.shape) * (1 - _CONTAINED))]:
            index[trait].append(one)
    return index


def _matches(function: Traits, given: set[int], public: set[str]) -> Iterator[tuple[int, str, Original]]:
    index = _by_trait()
    for ours in {one for trait in function.shape & index.keys() for one in index[trait]}:
        shared = ours.shape & function.shape
        if len(shared) >= _CONTAINED * len(ours.shape):
            named = len((ours.private & function.names) - public)
            if len(shared - given) >= _UNMISTAKABLE or (named and 3 * len(shared) >= len(function.shape)):
                yield len(shared) + named, ours.name, ours


def origin(answer: Traits, given: set[int], public: set[str]) -> Original | None:
    """The best match, leaving aside the traits and the names that the notebook came with."""
    matches = [match for function in answer.functions for match in _matches(function, given, public)]
    return max(matches, key=lambda match: match[:2])[2] if matches else None
