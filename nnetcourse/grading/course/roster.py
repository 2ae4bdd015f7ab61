"""Who is who. A person is an e-mail address or a login; never a name, nor Moodle's participant number."""

import hashlib
import re
from dataclasses import dataclass

from nbgrader.api import Gradebook
from nbgrader.api import Student as Stored
from sqlalchemy import insert, select, update

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.spanish import folded, listed, slug

_SAFE_ID = re.compile(r"\w[\w.@+-]{0,99}(?<!\.)")
_PROVISIONAL = re.compile(r"[a-z0-9-]+\.moodle\d+\..+")


def safe_id(text: str) -> str:
    """``text`` if it can name a student's folder; or else a name that can, and is its alone."""
    if _SAFE_ID.fullmatch(text):
        return text
    return f"{slug(text)}-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"


def provisional_id(name: str, participant: int, assignment: str) -> str:
    """For someone of whom Moodle gave only a name. It stands for one submission, and joins no other."""
    return f"{slug(name)}.moodle{participant}.{assignment}"


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""

    @property
    def provisional(self) -> bool:
        return bool(_PROVISIONAL.fullmatch(self.id))

    @property
    def identified(self) -> bool:
        return bool(self.email) or not self.provisional

    @property
    def person(self) -> str:
        """The same for every id that one person has."""
        return self.email or (self.id.lower() if "@" in self.id else self.id)

    @property
    def known_by(self) -> frozenset[str]:
        """Two students are surely different people only if they are known in the same way."""
        address = "@" in self.person
        login = not self.provisional and not (address and self.id == safe_id(self.person))
        return frozenset(way for way, known in (("address", address), ("login", login)) if known)

    @property
    def order(self) -> tuple[str, str]:
        return folded(self.name or self.id), self.id

    def __str__(self) -> str:
        return f"{self.name} ({self.email or self.id})" if self.name else self.id


class Roster:
    """The gradebook's students, and those who so far only have a folder in ``submitted/``."""

    def __init__(self, course: Course, gradebook: Gradebook) -> None:
        self._db = gradebook.db
        query = select(Stored.id, Stored.first_name, Stored.last_name, Stored.email)
        self._students = {
            id: Student(id, " ".join(filter(None, names)), (email or "").strip().lower())
            for id, *names, email in self._db.execute(query)
        }
        self._stored = set(self._students)
        for folder in course.root.glob("submitted/[!.]*/"):
            self._students.setdefault(folder.name, Student(folder.name))
        #: By person, the id that their next submission goes under.
        self.people: dict[str, Student] = {}
        for student in sorted(self._students.values(), key=lambda student: (student.provisional, student.id)):
            if student.identified:
                self.people.setdefault(student.person, student)

    def __getitem__(self, id: str) -> Student:
        return self._students.get(id) or Student(id)

    def by_email(self, email: str) -> str:
        """The id of the person who has this address, or a new one."""
        known = self.people.get(email)
        return known.id if known and not known.provisional else safe_id(email)

    def find(self, text: str) -> Student:
        """The student whom an instructor means by an id, an e-mail address or a name that no one shares."""
        if found := self._students.get(text) or self.people.get(text.lower()):
            return found
        words = set(folded(text).split())
        named = {
            s.person: s for s in self._students.values() if words and words <= set(folded(s.name).split())
        }
        if len(named) == 1 and folded(text) == folded((only := next(iter(named.values()))).name):
            return only
        hint = f" Puede ser: {listed(map(str, named.values()))}." if named else ""
        raise CourseError(f"No se sabe quién es «{text}»: escribe su correo o su usuario.{hint}")

    def enrol(self, student: Student) -> None:
        """Add the student, or whatever of their name and address was unknown. The caller commits."""
        known = self[student.id]
        values = {"first_name": student.name} if student.name and not known.name else {}
        if student.email and not known.email:
            values["email"] = student.email
        if student.id not in self._stored:
            self._db.execute(insert(Stored.__table__), values | {"id": student.id})
        elif values:
            self._db.execute(update(Stored.__table__).where(Stored.__table__.c.id == student.id), values)
        self._stored.add(student.id)
        known = self._students[student.id] = Student(
            student.id, known.name or student.name, known.email or student.email
        )
        if known.identified:
            self.people.setdefault(known.person, known)
