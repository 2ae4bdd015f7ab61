"""Whether the name behind a personal seed is a given person's."""

import re
from collections.abc import Sequence
from itertools import permutations

from nnetcourse.exercises.selfcheck.personal import seed_of
from nnetcourse.grading.course.resemblance import PARTICLES
from nnetcourse.spanish import folded

#: Words of a name to try in every order.
_MOST_WORDS = 5


def words(name: str) -> set[str]:
    return {word for word in folded(re.sub("[,.]", " ", name)).split() if len(word) > 1} - PARTICLES


def is_personal(name: str) -> bool:
    """Unlike a login, «Participante 17» or «Grupo 12»."""
    return len(words(name)) > 1 and not re.search(r"\d", name)


def belongs(written: str, seed: int | None, names: Sequence[str]) -> bool:
    """In any order, and with words left out here or in the class list, so long as two remain."""
    given = words(written)
    if len(given) > 1 and given <= words(" ".join(names)):
        return True
    if any(len(own := words(name)) > 1 and own <= given for name in names):
        return True
    # Spaces do not count in a seed, and a number may have been copied from the call's output.
    spellings = [*names]
    for name in names:
        own_words = sorted(words(name))[:_MOST_WORDS]
        spellings += ["".join(p) for n in range(2, len(own_words) + 1) for p in permutations(own_words, n)]
    return any(seed_of(spelling) == seed for spelling in spellings)
