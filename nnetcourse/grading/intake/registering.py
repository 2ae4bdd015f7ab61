"""A class list, as the events that bring the course's own in step with it."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import pairwise

from nnetcourse.grading.course import renaming
from nnetcourse.grading.course.events import Enrolment, Event, Registration, Renaming, Sameness
from nnetcourse.grading.course.resemblance import identifying, is_dni
from nnetcourse.grading.course.roster import Role, Roster, Student, amended, attends, safe_id
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import class_lists, people, regrouping
from nnetcourse.grading.intake.class_lists import ClassList, Row
from nnetcourse.spanish import listed


@dataclass
class Import:
    events: list[Event] = field(default_factory=list)
    #: The groups that it renames, by their old names.
    renamed: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Listed:
    """One row, and who it is about."""

    #: As the row has them, under the id that their entry is filed under.
    student: Student
    #: The person whom the course knew them as, or else the one that they will be.
    person: str
    entry: Registration
    #: What gives them the row's address and login, if they had not both.
    naming: list[Event]
    #: Whether they stay withdrawn because the row does not say otherwise.
    left_withdrawn: bool

    @property
    def joins(self) -> bool:
        return any(isinstance(event, Sameness) for event in self.naming)


def plan(term: Term, class_list: ClassList) -> Import:
    """What importing it would store. Raises CourseError, naming every row that is wrong."""
    roster, rows = term.roster, _people_in(class_list, term.roster)
    result = Import(warnings=list(class_list.warnings))
    entries = {person: row.entry for person, row in rows.items()}
    active = {person: entry for person, entry in roster.registered.items() if attends(entry)}
    absent = {person: entry for person, entry in active.items() if person not in rows}
    leaving, staying = absent, dict[str, Registration]()
    if class_list.partial or absent == active:
        leaving, staying = {}, absent
    for person, last in _gone(class_list, roster).items():
        if person not in rows:
            leaving[person] = last
            staying.pop(person, None)
    if staying and not class_list.partial:
        result.warnings.append("Nadie de esta lista estaba en la clase: se añaden, sin dar de baja al resto.")

    result.renamed, orphans = regrouping.compare(term.journal, roster.registered, entries, staying)
    rename = Renaming(what="group", names=result.renamed)
    if result.renamed:
        result.events.append(rename)
    now = datetime.now(UTC)  # the same for all, by which they are known to have come together
    for person, row in rows.items():
        old = roster.registered.get(person)
        entry = renaming.applied(rename, replace(row.entry, at=now))
        result.events += row.naming
        if row.joins or not old or entry != renaming.applied(rename, old):
            result.events.append(entry)
    for entry in leaving.values():
        result.events.append(renaming.applied(rename, amended(entry, withdrawn=True, missing=True)))
    result.warnings += orphans + _warnings(list(rows.values()), roster)
    return result


def check(class_list: ClassList) -> None:
    """Raises CourseError, naming every row that no course could import."""
    _people_in(class_list, Roster())


def _gone(class_list: ClassList, roster: Roster) -> dict[str, Registration]:
    """By person, the entries of the students whom the course knows and the list names as gone."""
    found = {}
    for id in filter(None, map(roster.id_of, class_list.gone)):
        entry = roster.registered.get(roster[id].person) or Registration(
            student=id, given_name=roster[id].name
        )
        if attends(entry):
            found[roster[id].person] = entry
    return found


def _people_in(class_list: ClassList, roster: Roster) -> dict[str, _Listed]:
    """By person, their row. One who has several, as with two accounts in Moodle, is in if any says so."""
    directory = people.Directory(roster, joining=True)
    found: dict[str, _Listed] = {}
    seen: dict[tuple[str, str], tuple[str, _Listed]] = {}
    problems = []
    for place, row in class_list.rows.items():
        try:
            new = _listed(row, class_list.role, roster, directory)
            _check_repeats(place, row, new, seen)
        except ValueError as problem:
            problems.append(f"{place}: {problem}")
            continue
        rivals = found.get(new.person, new), new
        found[new.person] = max(
            rivals, key=lambda one: (attends(one.entry), one.student.person == one.person)
        )
    if problems:
        raise people.refusal(class_list.source, problems)
    return found


def _check_repeats(
    place: str, row: Row, new: _Listed, seen: dict[tuple[str, str], tuple[str, _Listed]]
) -> None:
    """Note what identifies the row in ``seen``. Raises ValueError if a different row had any of it."""
    own = {("handle", text): text for text in (people.address(row), people.login(row).lower()) if text}
    shared = {}
    if document := identifying(people.document(row)):
        shared["document", document.number] = people.document(row)
    shared["person", new.person] = new.person
    for key, text in (own | shared).items():
        first, earlier = seen.setdefault(key, (place, new))
        already_one = earlier.person == new.person and not (earlier.joins or new.joins)
        if earlier != new and (key in own or not already_one or earlier.student.id == new.student.id):
            raise ValueError(f"«{text}» ya está en la {first}, con otros datos")


def _listed(row: Row, role: Role, roster: Roster, directory: people.Directory) -> _Listed:
    email, login, found = people.address(row), people.login(row), directory.people(row)
    if email and not re.fullmatch(r"[^\s@,;]+@[^\s@,;]+", email):
        raise ValueError(f"«{email}» no es un correo")
    if " " in login:
        raise ValueError(f"«{login}» no es un usuario")
    if not (email or login or found):
        raise ValueError("faltan el correo y el usuario")
    if len(found) > 1 and not directory.joinable(found):
        raise directory.mixed(found)
    if found:
        student, naming = _known(row, found, roster)
        person = max(found, key=lambda one: one in roster.registered)
    else:
        student = Student(safe_id(login.lower() or email), people.name(row), email)
        person, naming = student.person, roster.news(student)
    old = roster.registered.get(person) or Registration(role=role)
    entry = replace(_entry(row, old), student=student.id)
    return _Listed(student, person, entry, naming, entry.withdrawn and class_lists.withdrawn(row) is None)


def _known(row: Row, found: list[str], roster: Roster) -> tuple[Student, list[Event]]:
    """The row's student, who is the people ``found``; and the events that make them one, with its details.

    A new address or login gets an id of its own, so that parting them leaves each with their own work.
    """
    email, login = people.address(row), people.login(row).lower()
    new = [handle for handle in (login, email) if handle and not roster.id_of(handle)]
    ids = [roster.people[person][0] for person in reversed(found)] + [safe_id(handle) for handle in new]
    handle = email or login
    id = roster.id_of(handle) or (safe_id(handle) if handle else roster.registered[found[0]].student)
    student = Student(id, people.name(row), email)
    events = roster.news(student)
    if email and login in new:
        events.append(Enrolment(student=safe_id(login)))
    events += [Sameness(student=before, other=now, same=True) for before, now in pairwise(ids)]
    return student, events


def _entry(row: Row, old: Registration) -> Registration:
    """What the row says; and where it has no column, what was known."""
    surnames, given_name = people.names(row)
    if not surnames and (old.surnames or not given_name):
        surnames, given_name = old.surnames, old.given_name
    group, withdrawn = class_lists.group(row), class_lists.withdrawn(row)
    if withdrawn is None:
        withdrawn = old.withdrawn and not old.missing
    return Registration(
        surnames=surnames,
        given_name=given_name,
        document=_document(row, old.document),
        group=old.group if group is None else group,
        withdrawn=withdrawn,
        role=class_lists.role(row) or old.role,
    )


def _document(row: Row, old: str) -> str:
    """Neither «PENDIENTE» nor Moodle's own number displaces the DNI that the university's list gave."""
    new = people.document(row)
    if identifying(old) and not identifying(new):
        return old
    if is_dni(old) and not row.get("dni"):
        return old
    return new or old


def _warnings(rows: list[_Listed], roster: Roster) -> list[str]:
    warnings, withdrawn, unsorted = [], [], []
    for row in rows:
        who = str(replace(row.student, name=row.student.name or roster[row.student.id].name))
        if row.entry.role == "staff":
            continue
        if row.left_withdrawn:
            withdrawn.append(who)
        if not row.entry.surnames:
            unsorted.append(who)
    if withdrawn:
        warnings.append(
            f"Siguen de baja, porque esta lista no dice su estado: {listed(withdrawn, len(withdrawn))}. Para "
            "darles de alta, importa con --add una que diga «activo» en una columna «estado»."
        )
    if unsorted:
        warnings.append(
            "No se distinguen sus apellidos, y el acta los ordenará por el nombre. Usa una columna "
            f"«apellidos», o «Apellidos, Nombre»: {listed(unsorted, 3)}."
        )
    return warnings
