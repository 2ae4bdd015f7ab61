"""What has changed in the class list, in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from nnetcourse.grading.course.events import Registration
from nnetcourse.grading.course.renaming import group_key, groups_in
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.intake.people import join_command
from nnetcourse.spanish import joined, listed

_ARRIVE, _LEAVE, _STAFF, _JOINED = "Altas", "Bajas", "Profesorado", "Se unen"
_MOVE, _DETAILS = "Cambian de grupo", "Cambian sus datos"
#: These may be the whole class.
_MOST_NAMED = {_ARRIVE: 8, _JOINED: 30}


def changes(before: Roster, after: Roster, renamed: Mapping[str, str]) -> list[str]:
    """A line for each kind of change. ``renamed`` has the groups' new names, by their old ones."""
    news = defaultdict(list)
    new_keys = {group_key(old): group_key(new) for old, new in renamed.items()}
    for person, entry in after.registered.items():
        ids, old = after.people[person], _earlier(before, after, person)
        who = after[ids[0]]
        were = list(dict.fromkeys(before[id].person for id in reversed(ids)))
        if len(were) > 1 and any(id in before.students for id in ids):
            news[_JOINED].append(f"{who.name}: {joined(were)}" if who.name else joined(were))
        if not old or _state(old) != _state(entry):
            news[_state(entry)].append(str(who))
        elif {new_keys.get(key, key) for key in _groups(old)} != _groups(entry):
            news[_MOVE].append(f"{who}: {old.group or 'ninguno'} → {entry.group or 'ninguno'}")
        if old and _details(old) != _details(entry):
            news[_DETAILS].append(f"{person}: {_details(old) or 'ninguno'} → {_details(entry)}")
    lines = [
        f"El grupo «{old}» se llama ahora «{new}», y conserva sus plazos." for old, new in renamed.items()
    ]
    for what in (_ARRIVE, _LEAVE, _STAFF, _JOINED, _MOVE, _DETAILS):
        if names := news[what]:
            most = _MOST_NAMED.get(what, len(names))
            lines.append(f"{what} ({len(names)}): {listed(names, most, '; ')}.")
    if news[_JOINED]:
        lines.append("Si son personas distintas, sepáralas con «nnetcourse roster --part UNA OTRA».")
    return lines


def doubts(before: Roster, after: Roster) -> Iterator[str]:
    """A warning for each two who may be one person, if either has just come into the class or left it."""
    for person, ids in after.people.items():
        if not after.in_class(ids[0]):
            continue
        for other in after.lookalikes(ids[0]):
            twin = after[other]
            arrives, moves = _has_moved(before, after, person), _has_moved(before, after, twin.person)
            if after.in_class(other):  # it is said once, of the one who arrives
                is_news, state = arrives and (not moves or twin.person < person), "también está en la clase"
            else:
                is_news, state = arrives or moves, "es baja" if twin.withdrawn else "no está en la lista"
            if twin.identified and is_news:
                yield (
                    f"{after[ids[0]]} se parece a {twin}, que {state}. Si son una persona, ejecuta "
                    f"{join_command(twin.person, person)}; si no, lo mismo con --part."
                )


def _earlier(before: Roster, after: Roster, person: str) -> Registration | None:
    entries = (before.registered.get(before[id].person) for id in after.people[person])
    return next(filter(None, entries), None)


def _has_moved(before: Roster, after: Roster, person: str) -> bool:
    old, new = _earlier(before, after, person), after.registered.get(person)
    return (old and _state(old)) != (new and _state(new))


def _state(entry: Registration) -> str:
    if entry.role == "staff":
        return _STAFF
    return _LEAVE if entry.withdrawn else _ARRIVE


def _groups(entry: Registration) -> set[str]:
    return set(map(group_key, groups_in(entry.group)))


def _details(entry: Registration) -> str:
    return ", ".join(filter(None, (entry.surnames, entry.given_name, entry.document)))
