"""Changing ``curso.toml`` as its author would: the comments and the order stay."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course

#: By its keys, each value to put; or None, to remove it.
Changes = Mapping[tuple[str, ...], Any]


def edit(course: Course, changes: Changes) -> None:
    """A wrong value is refused."""
    policy.load(course, text := edited(course, changes))
    write(course, text)


def write(course: Course, text: str) -> None:
    write_atomically(policy.path(course), text)
    policy.path(course).chmod(0o600)


def edited(course: Course, changes: Changes) -> str:
    """The text that ``edit`` would write, unchecked."""
    import tomlkit

    text = policy.written(course)
    wanted = _changed(tomllib.loads(text), changes, dict)
    # Among dotted keys a new table with a heading would swallow those below it, and has to be inline.
    for new_table in (dict, tomlkit.inline_table):
        with suppress(tomllib.TOMLDecodeError, tomlkit.exceptions.TOMLKitError):
            result = tomlkit.dumps(_changed(tomlkit.parse(text), changes, new_table))
            if _pruned(tomllib.loads(result)) == _pruned(wanted):
                return result
    keys = ", ".join(map(".".join, changes))
    raise CourseError(f"No se puede editar curso.toml tal como está escrito. Cambia tú allí: {keys}.")


def _changed(document: Any, changes: Changes, new_table: Callable[[], Any]) -> Any:
    for (*keys, last), value in changes.items():
        table = document
        for key in keys:
            table = table.setdefault(key, new_table())
        if value is None:
            del table[last]
            continue
        table[last] = value
        if isinstance(value, list) and hasattr(table[last], "multiline"):
            table[last].multiline(True)
    return document


def _pruned(table: dict[str, Any]) -> dict[str, Any]:
    """Without its empty tables, which say nothing."""
    inner = {key: _pruned(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in inner.items() if value != {}}


def follow(course: Course, names: Mapping[str, str]) -> None:
    """Put each assignment's new name wherever the file still has its old one."""
    for old, new in names.items():
        _rename_table(course, old, new)
    rules = policy.unchecked(course)
    changes: dict[tuple[str, ...], Any] = {}
    for keys, listed in (
        (("curso", "tareas"), rules.subject.assignments),
        (("curso", "sin_nota"), rules.subject.unweighted),
        (("acta", "presentado"), rules.final.sittings),
    ):
        if listed and not names.keys().isdisjoint(listed):
            changes[keys] = list(dict.fromkeys(names.get(name, name) for name in listed))
    for name, own in rules.assignments.items():
        if own.resits in names:
            changes["tareas", name, "recupera"] = names[own.resits]
    if changes:
        write(course, edited(course, changes))


def _rename_table(course: Course, old: str, new: str) -> None:
    """In the text itself, since tomlkit would move it away from its comments."""
    text = policy.written(course)
    wanted = tomllib.loads(text)
    tables = wanted.get("tareas", {})
    if old not in tables:
        return
    if new in tables:
        merged = tables[old] | tables[new]
        write(course, edited(course, {("tareas", old): None, ("tareas", new): merged}))
        return
    tables[new] = tables.pop(old)
    key = new if re.fullmatch(r"[\w-]+", new, re.ASCII) else json.dumps(new, ensure_ascii=False)
    name = rf"[\"']?{re.escape(old)}[\"']?"
    for pattern in (rf"(\btareas *\. *){name}(?= *[.\]=])", rf"(?m)(^ *|\btareas *\. *){name}(?= *[.\]=])"):
        result = re.sub(pattern, lambda found: found[1] + key, text)
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(result) == wanted:
                write(course, result)
                return
    raise CourseError(f"En curso.toml, cambia tú la tabla de «{old}» por «{new}», y repite la orden.")
