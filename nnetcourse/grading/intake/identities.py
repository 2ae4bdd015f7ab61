"""Deciding whose each submission is."""

from collections import defaultdict
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.roster import Student, provisional_id, safe_id
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.store import Store
from nnetcourse.grading.moodle.worksheet import Row, Worksheet
from nnetcourse.spanish import folded


@dataclass(frozen=True)
class Author:
    student: Student
    #: Where their hand-in comes from, and when.
    origin: HandIn
    #: Whether the worksheet has them.
    listed: bool = False


def same_name(one: str, other: str) -> bool:
    """Allows for what Moodle and zip programs do to a name: another order, lost accents and signs."""
    return fuzz.token_set_ratio(folded(one), folded(other)) >= 85 or folded(one) == folded(other)


class Identities:
    """A name only confirms what a number says: it never joins two submissions."""

    def __init__(self, store: Store, sheet: Worksheet | None) -> None:
        self._assignment, self._roster = store.assignment, store.term.roster
        self.rows = sheet.rows if sheet else []
        zone = store.term.policy.zone
        self.times = {n: time.astimezone(zone) for n, time in sheet.times(zone).items()} if sheet else {}
        self._by_number = {row.participant: row for row in self.rows}
        self._by_email = {row.email: row for row in self.rows if row.email}
        self._by_group = defaultdict(list)
        for row in self.rows:
            self._by_group[folded(row.get("group"))].append(row)
        self._by_group.pop("", None)
        #: Who already has a submission of this assignment: by person, and by Moodle's folder.
        self._holders = {self._roster[id].person: id for id, now in store.before.items() if now.hand_in.files}
        self._earlier = defaultdict(list)
        for now in store.before.values():
            self._earlier[now.hand_in.label, now.hand_in.number].append(now.hand_in)

    def student(self, row: Row, unnamed: str = "") -> Student:
        """``unnamed`` is the id that this row's submission has while its address is unknown."""
        id = self._holders.get(row.email) or unnamed or self._roster.by_email(row.email)
        return Student(id, row.name, row.email)

    def authors(self, parcel: Parcel) -> list[Author]:
        """One person, or the members of a team."""
        if parcel.number is None:
            return [self._from_folder(parcel.label)]
        earlier = self._earlier.get((parcel.label, parcel.number), [])
        row, members = self._by_number.get(parcel.number), self._by_group.get(folded(parcel.label))
        origin = HandIn(label=parcel.label, number=parcel.number)
        if members and not (row and folded(row.name) == folded(parcel.label)):
            return [self._from_row(member, replace(origin, team=True), "") for member in members]
        if row and (not row.name or same_name(row.name, parcel.label)):
            waiting = [old.student for old in earlier if not self._roster[old.student].identified]
            return [self._from_row(row, origin, waiting[0] if waiting else "")]
        if earlier:
            return [Author(self._roster[old.student], replace(origin, team=old.team)) for old in earlier]
        return [
            Author(
                Student(provisional_id(parcel.label, parcel.number, self._assignment), parcel.label), origin
            )
        ]

    def _from_row(self, row: Row, origin: HandIn, unnamed: str) -> Author:
        if row.email:
            student = self.student(row, unnamed)
        else:
            name = row.name or origin.label
            student = Student(unnamed or provisional_id(name, row.participant, self._assignment), name)
        notes = ("En Moodle figura como borrador, sin enviar.",) * row.draft
        return Author(
            student, replace(origin, time=self.times.get(row.participant), notes=notes), listed=True
        )

    def _from_folder(self, label: str) -> Author:
        """The instructor named the folder, with a login or an address."""
        if "@" in label:
            email = label.lower()
            student = Student(self._holders.get(email) or self._roster.by_email(email), email=email)
        else:
            student = Student(id := safe_id(label), "" if id == label else label, self._roster[id].email)
        row = self._by_email.get(student.email)
        return Author(
            student, HandIn(time=self.times.get(row.participant) if row else None), listed=bool(row)
        )
