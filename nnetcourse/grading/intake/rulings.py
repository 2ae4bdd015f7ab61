"""What the instructor says of people, as events: that two are one, that one is two, a name, the staff."""

import re
from collections.abc import Sequence

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import Enrolment, Event, Registration, Sameness
from nnetcourse.grading.course.resemblance import Profile, documents_differ, names_agree
from nnetcourse.grading.course.roster import Roster, amended, safe_id
from nnetcourse.grading.intake import people
from nnetcourse.spanish import folded

NOBODY = "nadie"


def join(roster: Roster, before: str, now: str) -> tuple[list[Event], tuple[str, str]]:
    """The events that make them one person, known as ``now``, which may be a new address; and their ids."""
    old = roster.find(before).id
    events: list[Event] = []
    if re.fullmatch(r"[^\s@,;]+@[^\s@,;]+", now) and not roster.id_of(now):
        new = safe_id(now.lower())
        events.append(Enrolment(student=new, email=now.lower()))
    else:
        new = roster.find(now).id
    if old == new:
        raise CourseError(f"«{before}» y «{now}» ya son la misma persona: {roster[new]}.")
    if not (roster[old].identified or roster[new].identified):
        raise CourseError(
            f"No se sabe de quién son «{before}» y «{now}»: une cada uno a un correo o un usuario."
        )
    if new in roster.students and _are_strangers(
        roster.profile(roster[old].person), roster.profile(roster[new].person)
    ):
        raise CourseError(
            f"{roster[old]} y {roster[new]} tienen distinto nombre y distinto documento. Si son una "
            "persona, corrige antes su nombre, con «nnetcourse roster --name»."
        )
    if old not in roster.ids(new) or roster.ids(new)[0] != new:
        events.append(Sameness(student=old, other=new, same=True))
    return events, (old, new)


def _are_strangers(one: Profile, other: Profile) -> bool:
    return names_agree(one.names, other.names) is False and documents_differ(one.document, other.document)


def part(roster: Roster, first: str, second: str) -> tuple[list[Event], tuple[str, str]]:
    """The events that make them two people, whether or not they were one; and their ids."""
    one, other = roster.find(first).id, roster.find(second).id
    address = roster.own(one).address
    events: list[Event] = []
    if address and address == roster.own(other).address:
        # They are one because they have the same address, which only one of them can keep.
        if first.lower() == address or one == safe_id(address):
            one, other = other, one
        if one == other and address in (first.lower(), second.lower()) and first.lower() != second.lower():
            other = safe_id(address)
            events.append(Enrolment(student=other, email=address))
        events.append(Enrolment(student=one, email=one.lower() if "@" in one else ""))
    if one == other:
        raise CourseError(f"«{first}» y «{second}» son lo mismo: da dos correos o usuarios distintos.")
    # One for each, so that the grades of both are published again.
    events += [Sameness(student=one, other=other, same=False), Sameness(student=other, other=one, same=False)]
    return events, (one, other)


def name(roster: Roster, who: str, text: str) -> tuple[list[Event], str]:
    """The events that give someone a new name, and their id.

    As in a class list, a name whose surnames cannot be told apart does not displace one whose can.
    """
    student, row = roster.find(who), {"full": " ".join(text.split())}
    if not folded(text) or "@" in text:
        raise CourseError(f"«{text}» no es un nombre. Escríbelo como «Apellidos, Nombre».")
    events: list[Event] = [Enrolment(student=roster.ids(student.id)[0], name=people.name(row))]
    entry, (surnames, given_name) = roster.registered.get(student.person), people.names(row)
    if entry and (surnames or not entry.surnames):
        events.append(amended(entry, surnames=surnames, given_name=given_name))
    return events, student.id


def staff(roster: Roster, names: Sequence[str]) -> list[Event]:
    """The events that make these people staff, and students of all the others whose role is not known."""
    named = [name for name in names if folded(name) != NOBODY]
    if named and len(named) < len(names):
        raise CourseError(f"O «{NOBODY}» es del profesorado, o lo es alguien: da solo una de las dos cosas.")
    teachers = {student.person: student for student in map(roster.find, named)}
    events: list[Event] = []
    for person, student in teachers.items():
        if roster.role(student.id) != "staff":
            entry = roster.registered.get(person) or Registration(student=student.id)
            events.append(amended(entry, role="staff", withdrawn=False, missing=False))
    for person, entry in roster.registered.items():
        if entry.role == "unknown" and person not in teachers:
            events.append(amended(entry, role="student"))
    return events
