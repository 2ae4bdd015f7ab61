"""Which ids are one person, after all that has been joined and parted."""

from collections.abc import Iterable, Sequence

from nnetcourse.grading.course.events import Sameness


def people(accounts: Sequence[list[str]], events: Iterable[Sameness]) -> list[list[str]]:
    """Each person's ids, the current one first.

    An account is the ids that share an address, and every id that an event names must be in one. A parting
    undoes the latest of the joins that lead from the one to the other, and leaves the rest.
    """
    joins: list[Sameness] = []
    for event in events:
        if event.same:
            joins.append(event)
        else:
            joins = _without_link(accounts, joins, event.student, event.other)
    ids_of = {id: account for account in accounts for id in account}
    for join in joins:
        _merge(ids_of, join)
    return [ids for id, ids in ids_of.items() if id == ids[0]]


def _without_link(
    accounts: Sequence[list[str]], joins: list[Sameness], one: str, other: str
) -> list[Sameness]:
    """The joins, less each one that would make ``one`` and ``other`` the same person."""
    ids_of = {id: account for account in accounts for id in account}
    kept = []
    for join in joins:
        if not {one, other} <= {*ids_of[join.student], *ids_of[join.other]}:
            kept.append(join)
            _merge(ids_of, join)
    return kept


def _merge(ids_of: dict[str, list[str]], join: Sameness) -> None:
    ids = list(dict.fromkeys([join.other, *ids_of[join.other], *ids_of[join.student]]))
    ids_of.update(dict.fromkeys(ids, ids))
