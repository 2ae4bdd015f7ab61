"""An assignment keeps its hand-ins and marks under any name, by a token that is written in it.

A known token under a new name is a rename. Of two with one token, the one under the old name keeps it. A lost
token under a known name is written back. Whatever has gone stays in the journal; see ``results.leftovers``.
A name that passes from one assignment to another has to be confirmed, since ``curso.toml`` may mean either.
"""

import secrets
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import remove_folder, write_atomically
from nnetcourse.grading.course import policy, policy_edits, renaming, stored, works
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Filed, HandIn, Renaming, Token
from nnetcourse.grading.course.gradebook import Gradebook
from nnetcourse.grading.course.journal import Journal, latest
from nnetcourse.spanish import joined

#: In the assignment's folder. An outside assignment has its token in ``curso.toml``.
TOKEN_FILE = ".id"
#: All that is kept under an assignment's name: the folders that have it, and its name there.
_MOVED = (
    ("submitted/*", "{}"),
    ("anteriores/*", "{}"),
    ("autograded/*", "{}"),
    ("release", "{}"),
    (".nnetcourse/cache", "{}"),
    (".nnetcourse/draws", "{}"),
    (".nnetcourse/first_names", "{}"),
    (".nnetcourse/given", "{}"),
    (".nnetcourse/given", "{}.json"),
    (".nnetcourse/references", "{}"),
    (".nnetcourse/worksheets", "{}.csv"),
    (".nnetcourse/written", "{}.json"),
)
#: What has the name inside it too, and is written anew.
_REWRITTEN = (
    ("feedback/*", "{}"),
    ("grades", "{}.csv"),
    ("grades", "{}_informe.html"),
    ("grades", "{}_moodle.csv"),
    ("grades", "{}_comentarios.zip"),
)


@dataclass(frozen=True)
class _Move(stored.Versioned):
    """A renaming under way. Files go by way of other names, so that two assignments may swap theirs."""

    event: Renaming
    is_halfway: bool = False


def written_tokens(course: Course) -> dict[str, str]:
    """By name, the token of each assignment that the course has; empty if it has none."""
    tokens = policy.outside_tokens(course)
    for name in course.assignments():
        path = _token_file(course, name)
        tokens[name] = path.read_text("utf-8", "replace").strip() if path.is_file() else ""
    return tokens


def _known_tokens(journal: Journal) -> dict[str, str]:
    found = {name: latest(journal.about(name), Token) for name in journal.assignments()}
    return {name: event.token for name, event in found.items() if event}


def renamed(course: Course, journal: Journal) -> dict[str, str]:
    """By old name, the new one of each assignment that has been renamed, or has lost its name to another."""
    known, there = _known_tokens(journal), written_tokens(course)
    pairs = renaming.matched(
        {name: (token, name) for name, token in known.items()},
        {name: (token, name) for name, token in there.items()},
    )
    # One with no work that takes the place of one that has gone is a copy of it, being put back.
    gone = known.keys() - pairs.keys()
    moves = {old: new for old, new in pairs.items() if journal.students(old) or new not in gone}
    return making_room(journal, {old: new for old, new in moves.items() if old != new})


def require_no_name_reused(course: Course, names: dict[str, str]) -> None:
    """Of those that ``renamed`` gives. Raises ``CourseError`` if an old name is now another assignment's."""
    there = written_tokens(course)
    if not (reused := [old for old in names if old in there]):
        return
    moves = {old: new for old, new in names.items() if renaming.GONE not in new}
    old, new = next(iter(moves.items()))
    mark = f"source/{new}/{TOKEN_FILE}" if new in course.assignments() else f"la línea «id» de «{new}»"
    said = joined([f"«{now}» lleva la marca de la que era «{was}»" for was, now in moves.items()])
    raise CourseError(
        f"{said}, pero el curso sigue teniendo una «{reused[0]}».\n"
        "- Si les has cambiado el nombre, revisa en curso.toml las listas, los pesos, las fechas y lo que "
        "recupera cada una, que no han cambiado de nombre con ellas. Después, confírmalo con "
        f"«nnetcourse rename {shlex.join([old, new])}».\n"
        f"- Si «{old}» sigue siendo la misma, borra {mark}."
    )


def making_room(journal: Journal, names: dict[str, str]) -> dict[str, str]:
    """These new names, and one for each assignment that has gone and had one of them."""
    used = journal.assignments()
    displaced = (name for name in names.values() if name in used and name not in names)
    return names | {name: renaming.retired(name, used) for name in displaced}


def present_names(journal: Journal) -> dict[str, str]:
    """By each name that is no longer in use, that of the assignment that had it."""
    present: dict[str, str] = {}
    for event in journal.about(""):
        if isinstance(event, Renaming) and event.what == "assignment":
            present = {old: event.names.get(now, now) for old, now in present.items()} | event.names
    return {old: now for old, now in present.items() if old not in journal.assignments()}


def former_bearers(journal: Journal) -> dict[str, set[str]]:
    """By each name that has been changed, the present names of the assignments that have had it."""
    bearers: dict[str, set[str]] = {}
    for event in journal.about(""):
        if isinstance(event, Renaming) and event.what == "assignment":
            bearers = {old: {event.names.get(one, one) for one in own} for old, own in bearers.items()}
            for old, new in event.names.items():
                bearers.setdefault(old, set()).add(new)
    return bearers


def shelve_strays(course: Course, journal: Journal) -> None:
    """Put away the copies of known hand-ins that another computer has filed under an assignment's old name.

    A later assignment of that name would take them for its own.
    """
    for old, now in present_names(journal).items():
        for student in course.students(old):
            known = {event.files for event in journal.about(now, student) if isinstance(event, HandIn)}
            if works.digest(folder := course.submitted(student, old)) in known:
                works.shelve(course, folder, student, now)


def stamp(course: Course, journal: Journal, via: str) -> None:
    """Give its own token to each assignment that the journal speaks of, and to each copy of one."""
    known, there = _known_tokens(journal), written_tokens(course)
    in_use = journal.assignments()
    for name, token in there.items():
        if name not in known and (name in in_use or token in known.values()):
            known[name] = secrets.token_hex(4)
            journal.add([Token(assignment=name, token=known[name])], via)
        if known.get(name, token) == token:
            continue
        if name in course.assignments():
            write_atomically(_token_file(course, name), f"{known[name]}\n")
        else:
            policy_edits.write(course, policy_edits.edited(course, {("tareas", name, "id"): known[name]}))


def rename(
    course: Course, journal: Journal, gradebook: Gradebook, names: dict[str, str], via: str
) -> Renaming:
    """Give the new names to all that the course keeps, but for the assignments' own folders."""
    event = Renaming(what="assignment", names=names)
    stored.save(_move_file(course), _Move(event))
    finish(course, journal, gradebook, via)
    return event


def finish(course: Course, journal: Journal, gradebook: Gradebook, via: str) -> None:
    """Carry out the renaming that is under way, if any. Every step can be repeated."""
    if not _move_file(course).exists():
        return
    move = stored.load(_Move, _move_file(course))
    names = move.event.names
    if not journal.has(move.event):
        refiling = [Filed(assignment=new, lost=True) for new in names.values()]
        journal.add([move.event, *refiling], via)
    if not move.is_halfway:
        for old in names:
            if not course.first_name_file(old).exists() and not course.first_name_file(f".{old}").exists():
                write_atomically(course.first_name_file(old), old)
            _move_files(course, old, f".{old}")
            gradebook.rename(old, f".{old}")
            for path in _paths(course, _REWRITTEN, old):
                _delete(path)
        stored.save(_move_file(course), replace(move, is_halfway=True))
    for old, new in names.items():
        _move_files(course, f".{old}", new)
        gradebook.rename(f".{old}", new)
    there = written_tokens(course)
    # Where a name has passed from one assignment to another, the instructor has seen to the rules.
    if not any(old in there and new in there for old, new in names.items()):
        policy_edits.follow(course, {old: new for old, new in names.items() if new in there})
    _move_file(course).unlink()


def _move_files(course: Course, old: str, new: str) -> None:
    """What is already under the new name was made later, and stays."""
    for place in _MOVED:
        for path in _paths(course, (place,), old):
            target = path.with_name(place[1].format(new))
            if not target.exists():
                path.rename(target)
            elif place[0] not in ("submitted/*", "anteriores/*"):  # students' files are never deleted
                _delete(path)


def _paths(course: Course, places: tuple[tuple[str, str], ...], name: str) -> list[Path]:
    paths = (folder / form.format(name) for folders, form in places for folder in course.root.glob(folders))
    return [path for path in paths if path.parent.is_dir() and path.exists()]


def _delete(path: Path) -> None:
    if path.is_dir():
        remove_folder(path)
    else:
        path.unlink()


def _token_file(course: Course, assignment: str) -> Path:
    return course.source(assignment).with_name(TOKEN_FILE)


def _move_file(course: Course) -> Path:
    return course.private / "renaming.json"
