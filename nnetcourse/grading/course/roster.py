"""Who is who. A person is an e-mail address or a login; never a name, nor Moodle's participant number."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal, Self

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import resemblance, sameness
from nnetcourse.grading.course.events import Enrolment, Event, HandIn, Registration, Sameness, Withdrawal
from nnetcourse.grading.course.journal import Journal
from nnetcourse.grading.course.renaming import group_key, groups_in
from nnetcourse.grading.course.resemblance import Profile, words
from nnetcourse.spanish import folded, listed, slug

Role = Literal["student", "staff", "unknown"]
_SAFE_ID = re.compile(r"\w[\w.@+-]{0,99}(?<!\.)")
_PROVISIONAL = re.compile(r"[a-z0-9-]+\.moodle(\d+)\..+")


def safe_id(text: str) -> str:
    """``text`` if it can name a student's folder; or else a name that can, and is its alone."""
    if _SAFE_ID.fullmatch(text):
        return text
    return f"{slug(text)}-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"


def provisional_id(name: str, participant: int, assignment: str) -> str:
    """For someone of whom Moodle gave only a name. It stands for one submission, and joins no other."""
    return f"{slug(name)}.moodle{participant}.{assignment}"


def amended(entry: Registration, **changes: Any) -> Registration:
    """A new event, of this moment, that says what ``entry`` does but for these changes."""
    return replace(entry, at=datetime.now(UTC), by="", via="", **changes)


def attends(entry: Registration) -> bool:
    """Whether this entry of the class list is that of someone in the class."""
    return not entry.withdrawn and entry.role != "staff"


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    #: In a ``Roster``, the person's current address, whichever of their ids this is.
    email: str = ""
    #: From the class list.
    group: str = ""
    withdrawn: bool = False
    #: If the person has several ids, the first of them that is a login.
    login: str = ""

    @property
    def groups(self) -> list[str]:
        return groups_in(self.group)

    @property
    def provisional(self) -> bool:
        return bool(_PROVISIONAL.fullmatch(self.id))

    @property
    def number(self) -> int | None:
        """Moodle's, which a provisional id carries."""
        return int(found[1]) if (found := _PROVISIONAL.fullmatch(self.id)) else None

    @property
    def identified(self) -> bool:
        return bool(self.email or self.login) or not self.provisional

    @property
    def is_login(self) -> bool:
        """Whether the id is a login, rather than an address or a provisional one."""
        return not (self.provisional or "@" in self.id or self.id == safe_id(self.email))

    @property
    def address(self) -> str:
        """The one that they were given, or else the one that their id is; empty if there is neither."""
        return self.email or (self.id.lower() if "@" in self.id else "")

    @property
    def person(self) -> str:
        """The same for every id that one person has."""
        return self.address or self.login or self.id

    @property
    def known_by(self) -> frozenset[str]:
        """Two students are surely different people only if they are known in the same way."""
        ways = {"address": bool(self.address), "login": self.is_login or bool(self.login)}
        return frozenset(way for way, known in ways.items() if known)

    @property
    def order(self) -> tuple[str, str]:
        return folded(self.name or self.id), self.id

    def __str__(self) -> str:
        return f"{self.name} ({self.email or self.login or self.id})" if self.name else self.id


class Roster:
    """Those enrolled, and those who have handed anything in, as of the last ``follow``."""

    def __init__(self) -> None:
        self._followed = 0
        self._enrolled: dict[str, Student] = {}
        self._handed_in: dict[tuple[str, str], bool] = {}
        self._sameness: list[Sameness] = []
        #: By id, its last entry in the class list, with its place in the journal; and that of its last join.
        self._entries: dict[str, tuple[int, Registration]] = {}
        self._joined_at: dict[str, int] = {}
        #: By address, or by id where there is none, the ids that have it as their own.
        self._accounts: dict[str, list[str]] = {}
        #: By address or login, in lower case, an id that has or had it.
        self._handles: dict[str, str] = {}
        #: By id, every name that a class list has given it, and those that it had before a change of name.
        self._names: dict[str, set[str]] = defaultdict(set)
        #: By id, when a class list first had it.
        self._first_listed: dict[str, datetime] = {}
        self._lookalikes: dict[str, set[str]] | None = None
        self.students: dict[str, Student] = {}
        #: By person, the class list's last word on them. The staff are here too.
        self.registered: dict[str, Registration] = {}
        #: Whether there is a class list. Naming the staff does not make one.
        self.has_list = False
        #: By person, their ids, the current one first.
        self.people: dict[str, list[str]] = {}

    def follow(self, journal: Journal) -> Self:
        """Catch up with the journal."""
        changed = False
        for place in range(self._followed, len(journal.events)):
            changed |= self._take(place, journal.events[place])
        self._followed = len(journal.events)
        if changed:
            self._rebuild()
        return self

    def _take(self, place: int, event: Event) -> bool:
        """Note what the event says of who is who. Returns whether it says anything."""
        if isinstance(event, HandIn | Withdrawal):
            self._handed_in[event.student, event.assignment] = isinstance(event, HandIn)
        elif isinstance(event, Registration):
            self._entries[event.student] = place, event
            self._first_listed.setdefault(event.student, event.at)
            self._names[event.student].add(f"{event.given_name} {event.surnames}")
        elif isinstance(event, Sameness):
            self._sameness.append(event)
            if event.same:
                self._joined_at |= {event.student: place, event.other: place}
        elif isinstance(event, Enrolment):
            old = self._enrolled.pop(event.student, None) or Student(event.student)
            if not event.removed:
                if old.identified:
                    self._names[old.id].add(old.name)
                name = old.name if event.name is None else event.name
                email = old.email if event.email is None else event.email.strip().lower()
                self._enrolled[old.id] = Student(old.id, name, email)
        else:
            return False
        return True

    def _rebuild(self) -> None:
        present = {*self._enrolled, *(id for (id, _), counts in self._handed_in.items() if counts)}
        named = {id for event in self._sameness for id in (event.student, event.other)}
        accounts = defaultdict(list)
        for own in sorted(map(self.own, present | named), key=lambda one: (one.provisional, one.id)):
            accounts[own.person].append(own.id)
        self._accounts, self._lookalikes = dict(accounts), None
        self.students, self.people, self.registered = {}, {}, {}
        for ids in sameness.people(list(accounts.values()), self._sameness):
            if not present.isdisjoint(ids):
                self._add_person(ids)
        self.has_list = any(entry.role != "staff" for entry in self.registered.values())
        self._handles = {id.lower(): id for id in self.students}
        for address, ids in accounts.items():
            if "@" in address and ids[0] in self.students:
                self._handles[address] = safe_id(address) if safe_id(address) in ids else ids[0]

    def _add_person(self, ids: list[str]) -> None:
        students = [self.own(id) for id in ids]
        if len(students) > 1:
            students = _as_one(students)
        person = students[0].person
        if entry := self._entry(ids):
            self.registered[person] = entry
            withdrawn = entry.withdrawn and entry.role != "staff"
            students = [replace(one, group=entry.group, withdrawn=withdrawn) for one in students]
        self.people[person] = ids
        self.students |= {one.id: one for one in students}

    def _entry(self, ids: list[str]) -> Registration | None:
        """A person's last entry. If all are older than their last join, one that is in the class prevails."""
        placed = [self._entries[id] for id in ids if id in self._entries]
        if not placed:
            return None
        place, last = max(placed, key=lambda pair: pair[0])
        if place > max(self._joined_at.get(id, -1) for id in ids):
            return last
        best, *others = sorted((entry for _, entry in placed), key=lambda entry: not attends(entry))
        for other in others:
            best = _completed(best, other)
        return best

    def __getitem__(self, id: str) -> Student:
        return self.students.get(id) or Student(id)

    def own(self, id: str) -> Student:
        """The name and the address that this very id was given, whoever it has been joined to."""
        return self._enrolled.get(id) or Student(id)

    def ids(self, id: str) -> list[str]:
        """All the ids of the person who has this one, the current one first."""
        return self.people.get(self[id].person, [id])

    def id_of(self, handle: str) -> str | None:
        """An id that has this address or is this login, in any case."""
        return self._handles.get(handle.lower())

    def current(self, email: str) -> str:
        """The address that the owner of this one is now known by."""
        id = self.id_of(email)
        return self[id].address if id else email

    def by_email(self, email: str) -> str:
        """The id that work from this address goes under, which may be a new one."""
        for id in (*self._accounts.get(email, ()), *self.people.get(self.current(email), ())):
            if id in self.students and not self[id].provisional:
                return id
        return safe_id(self.current(email))

    def role(self, id: str) -> Role:
        """``student`` unless the class list says otherwise."""
        entry = self.registered.get(self[id].person)
        return entry.role if entry else "student"

    def in_class(self, id: str) -> bool:
        """Whether they get a final grade: with no class list, everyone does but the staff."""
        entry = self.registered.get(self[id].person)
        return attends(entry) if entry else not self.has_list

    def profile(self, person: str) -> Profile:
        """All the names, addresses and logins that one of ``people`` has had, and their document."""
        students = [self.own(id) for id in self.people[person]]
        names = [name for one in students for name in (one.name, *self._names[one.id])]
        addresses = [text for one in students for text in (one.email, one.id.lower()) if "@" in text]
        return Profile(
            names=frozenset(filter(None, map(words, names))),
            document=self.registered[person].document if person in self.registered else "",
            addresses=frozenset(addresses),
            logins=frozenset(one.id.lower() for one in students if one.is_login),
            listed=min(filter(None, map(self._first_listed.get, self.people[person])), default=None),
        )

    def parted(self, id: str, other: str) -> bool:
        """Whether the instructor has said that these are two people, and they still are."""
        pair = {self[id].person, self[other].person}
        partings = (event for event in self._sameness if not event.same)
        return len(pair) == 2 and any(
            {self[e.student].person, self[e.other].person} == pair for e in partings
        )

    def lookalikes(self, id: str) -> list[str]:
        """The first ids of the other people who may be this same person.

        They have a name that contains the other's, the same document, or the same part before the @. Two who
        are both in the class list with different documents never look alike, nor do two who have been parted.
        """
        if self._lookalikes is None:
            active = {person for person, entry in self.registered.items() if not entry.withdrawn}
            profiles = {person: self.profile(person) for person in self.people}
            self._lookalikes = resemblance.alike(profiles, active)
        others = (self.people[person][0] for person in self._lookalikes.get(self[id].person, ()))
        return sorted(
            other
            for other in others
            if not self.parted(id, other) and not self._is_staff_and_listed(id, other)
        )

    def came_together(self, one: str, other: str) -> bool:
        """Whether it was the same list that first had each of these ids."""
        return one in self._first_listed and self._first_listed[one] == self._first_listed.get(other)

    def _is_staff_and_listed(self, *ids: str) -> bool:
        """Whether the class list has both as present, and one of them as staff."""
        entries = [self.registered.get(self[id].person) for id in ids]
        return all(entry and not entry.withdrawn for entry in entries) and "staff" in map(self.role, ids)

    def group(self, text: str) -> str:
        """The group meant, as the class list spells it."""
        known = sorted({name for student in self.students.values() for name in student.groups})
        for name in known:
            if group_key(name) == group_key(text):
                return name
        hint = "Importa una lista que los tenga, con «nnetcourse roster»."
        if known:
            hint = f"Hay: {listed(known, 20)}."
        raise CourseError(f"Nadie está en el grupo «{text}». {hint}")

    def find(self, text: str) -> Student:
        """The student meant by an id, an address or a name that no one shares, in any case."""
        if text in self.students:
            return self.students[text]
        if "@" in text and (id := self.id_of(text)):
            return self[id]
        everyone, wanted = self.students.values(), words(text)
        fitting = [one for one in everyone if one.id.lower() == text.lower()]
        if not fitting and wanted:
            fitting = [one for one in everyone if wanted <= words(one.name)]
        candidates = {one.person: one for one in reversed(fitting)}
        exact = [one for one in fitting if folded(text) in (folded(one.name), folded(one.id))]
        if exact and len(candidates) == 1:
            return exact[0]
        hint = f" Puede ser: {listed(sorted(map(str, candidates.values())))}." if candidates else ""
        raise CourseError(f"No se sabe quién es «{text}»: escribe su correo o su usuario.{hint}")

    def news(self, student: Student) -> list[Event]:
        """Whatever of the student, their name and their address is not yet known.

        A new address for someone who had another gets an id of its own, joined to theirs.
        """
        known, own = self[student.id], self.own(student.id)
        name, email = None, None
        # Until it is known who they are, their name is only a folder's: blind, or badly encoded.
        if student.name not in ("", known.name) and not (known.name and known.identified):
            name = student.name
        moved = bool(student.email and known.address) and self.current(student.email) != known.address
        if student.email and not (moved or known.email):
            email = student.email
        events: list[Event] = []
        if name or email or own.id not in self._enrolled:
            events.append(Enrolment(student=own.id, name=name, email=email))
        if moved:
            new = self.by_email(student.email)
            events += self.news(Student(new, student.name, student.email))
            events.append(Sameness(student=own.id, other=new, same=True))
        return events


def _as_one(students: list[Student]) -> list[Student]:
    """One person's ids, each with what the first of them to have it says of the person."""
    email = next((one.address for one in students if one.address), "")
    name = next((one.name for one in students if one.name and not one.provisional), "")
    login = next((one.id for one in students if one.is_login), "")
    return [replace(one, name=name or one.name, email=email, login=login) for one in students]


def _completed(entry: Registration, other: Registration) -> Registration:
    """``entry``, with what it lacks taken from another of the same person."""
    if not entry.surnames and (other.surnames or not entry.given_name):
        entry = replace(entry, surnames=other.surnames, given_name=other.given_name)
    if other.document and not resemblance.identifying(entry.document):
        entry = replace(entry, document=other.document)
    return replace(entry, group=entry.group or other.group)
