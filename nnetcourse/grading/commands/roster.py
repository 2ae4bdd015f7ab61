"""``nnetcourse roster``."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Event
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import class_lists, hub_list, online_class, registering, rulings
from nnetcourse.grading.intake.class_lists import ClassList
from nnetcourse.grading.results import class_news, outside
from nnetcourse.grading.results.changes import Change, Settled, opened, settle
from nnetcourse.grading.results.members import Classmate, members
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import counted, listed

_WHO_TEACHES = (
    "¿Quién es del profesorado? Escribe sus correos, con comas entre ellos, o «nadie» (vacío, para decirlo "
    "más tarde): "
)


def roster(
    course: Course,
    source: Path | None = None,
    partial: bool = False,
    *,
    columns: Sequence[str] = (),
    moodle: bool = False,
    staff: Sequence[str] = (),
    join: Sequence[str] | None = None,
    part: Sequence[str] | None = None,
    name: Sequence[str] | None = None,
) -> Settled[str]:
    """Import the class list, all or nothing; or name its staff, join, part or rename people, or show it."""
    if sum(map(bool, (source or moodle or staff, join, part, name))) > 1:
        raise CourseError("--join, --part y --name van solos, sin un archivo ni otras opciones.")
    if source and moodle:
        raise CourseError("Da un archivo o usa --moodle, pero no las dos cosas.")
    if columns and not source:
        raise CourseError("--column nombra una columna del archivo, que falta.")
    if join:
        return _join(course, *join)
    if part:
        return _part(course, *part)
    if name:
        return _name(course, *name)
    if source:
        class_list = class_lists.read(source, columns)
    elif moodle:
        with opened(course, "roster") as term:
            courses = online_class.linked_courses(term)
        class_list = online_class.fetch(courses)
    else:
        return _update(course, None, staff)[0] if staff else _show(course)
    done, in_doubt = _update(course, replace(class_list, partial=partial or class_list.partial), staff)
    if in_doubt and console.can_ask():
        console.say(done)
        return _ask_for_staff(course)
    return done


def from_hub(course: Course, whole: ClassList) -> Settled[str]:
    """Import what is new in the list of a Hub's administrator, all or nothing."""
    with opened(course, "roster") as term:
        news = hub_list.news(course, term.roster, whole)
    done, _ = _update(course, news, ())
    hub_list.remember(course, whole)
    return done


def _update(course: Course, class_list: ClassList | None, staff: Sequence[str]) -> tuple[Settled[str], bool]:
    """Store a list and who its staff are, as one step. Also returns whether any role is still unknown."""
    with opened(course, "roster") as term:
        before = Roster().follow(term.journal)
        found = registering.plan(term, class_list) if class_list else registering.Import()
        if staff:
            found.events += rulings.staff(term.supposing(*found.events).roster, staff)
        term.add(found.events)
        after = term.roster
        lines = [_count(after), *class_news.changes(before, after, found.renamed)]
        if not found.events:
            lines.append("La lista no cambia.")
        warnings = [*found.warnings, *class_news.doubts(before, after)]
        strangers = [str(one.student) for one in members(after) if one.student.person not in after.registered]
        if strangers and class_list:
            warnings.append(f"El curso los conoce, pero no están en la lista: {listed(strangers)}.")
        unknown = _unknown_roles(after)
        lines += [f"Aviso: {text}" for text in warnings + unknown]
        return settle(term, "\n".join(lines), decided=False), bool(unknown)


def _ask_for_staff(course: Course) -> Settled[str]:
    """The course is not locked while it waits for the answer."""
    while names := re.findall(r"[^\s,;]+", console.ask(_WHO_TEACHES)):
        try:
            return _update(course, None, names)[0]
        except CourseError as error:
            console.say(error)
    return Settled("Queda sin decir quién es del profesorado.", [], decided=False)


def _join(course: Course, before: str, now: str) -> Settled[str]:
    with opened(course, "roster") as term:
        events, ids = rulings.join(term.roster, before, now)
        changes = _decide(term, events, ids)
        return Settled(
            f"«{before}» y «{now}» son una sola persona: {_described(term.roster, ids[1])}.", changes
        )


def _part(course: Course, first: str, second: str) -> Settled[str]:
    with opened(course, "roster") as term:
        events, ids = rulings.part(term.roster, first, second)
        changes = _decide(term, events, ids)
        lines = ["Son dos personas distintas:", *(f"  {_described(term.roster, id)}" for id in ids)]
        return Settled("\n".join(lines), changes)


def _name(course: Course, who: str, name: str) -> Settled[str]:
    with opened(course, "roster") as term:
        events, id = rulings.name(term.roster, who, name)
        before = term.roster[id]
        term.add(events)
        official = next(one.name for one in members(term.roster) if one.student.person == before.person)
        summary = f"{before} se llama ahora {term.roster[id].name}. En el acta: «{official}»."
        return settle(term, summary, decided=False)


def _decide(term: Term, events: list[Event], ids: Sequence[str]) -> list[Change]:
    """Store a join or a parting. Returns the grades that change, for each of the two as they were apart."""
    old, before = Roster().follow(term.journal), _grades(term, ids)
    earlier = settle(term, "").changes
    term.add(events)
    theirs = {id for one in ids for id in term.roster.ids(one)}
    # ``settle`` sees neither outside marks, nor a grade that stays with its id and changes hands.
    changes = [one for one in settle(term, "").changes if one in earlier or one.student.id not in theirs]
    apart = old if ids[0] in term.roster.ids(ids[1]) else term.roster
    for (assignment, id), grade in _grades(term, ids).items():
        if grade != before[assignment, id]:
            changes.append(Change(assignment, apart[id], before[assignment, id], grade))
    return changes


def _grades(term: Term, ids: Sequence[str]) -> dict[tuple[str, str], str]:
    """By assignment and id, the grade in words."""
    grades: dict[tuple[str, str], str] = {}
    for assignment in term.journal.assignments():
        if assignment in term.policy.outside:
            grades |= {(assignment, id): outside.said(outside.grade(term, assignment, id)) for id in ids}
            continue
        with suppress(CourseError):  # it has been deleted, or is being edited
            standings = Standings(term, assignment)
            grades |= {(assignment, id): str(standings.of(standings.id_of(id))) for id in ids}
    return grades


def _show(course: Course) -> Settled[str]:
    with opened(course, "roster") as term:
        rows = [_row(term.roster, member) for member in members(term.roster)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += [_count(term.roster), *(f"Aviso: {text}" for text in _unknown_roles(term.roster))]
        return settle(term, "\n".join(lines), decided=False)


def _row(people: Roster, member: Classmate) -> list[str]:
    student = member.student
    return [
        student.group,
        member.name,
        member.document,
        student.email or student.id,
        _state(people, student.id),
    ]


def _described(people: Roster, id: str) -> str:
    return f"{people[id]}, {_state(people, id) or 'en la clase'}"


def _state(people: Roster, id: str) -> str:
    """Empty for a student who is in the class."""
    if people.role(id) == "staff":
        return "profesorado"
    if people[id].withdrawn:
        return "baja"
    if not people.in_class(id):
        return "no está en la lista"
    return "rol desconocido" if people.role(id) == "unknown" else ""


def _count(people: Roster) -> str:
    if not people.has_list:
        return "El curso no tiene lista de clase. Impórtala con «nnetcourse roster ARCHIVO»."
    states = Counter(_state(people, entry.student) for entry in people.registered.values())
    students = len(people.registered) - states["baja"] - states["profesorado"]
    text = f"En la lista: {counted(students, 'estudiante')}, y {counted(states['baja'], 'baja')}."
    if states["profesorado"]:
        text += f" Del profesorado, {counted(states['profesorado'], 'persona')}."
    return text


def _unknown_roles(people: Roster) -> list[str]:
    """The warning, if there is any such person in the class."""
    unknown = [
        entry for entry in people.registered.values() if entry.role == "unknown" and not entry.withdrawn
    ]
    if not unknown:
        return []
    return [
        f"No se sabe el rol de {counted(len(unknown), 'persona')}, y la lista de Moodle incluye al "
        "profesorado. Di quién lo es con «nnetcourse roster --staff PERSONA», que puede repetirse, o con "
        "«--staff nadie»: los demás serán estudiantes."
    ]
