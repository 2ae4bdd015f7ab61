"""Deciding whose each submission is."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from rapidfuzz import fuzz

from nnetcourse.grading.course.roster import Roster, Student, provisional_id, safe_id
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.receipts import Receipt
from nnetcourse.grading.intake.store import Store
from nnetcourse.grading.moodle.worksheet import Row, Worksheet
from nnetcourse.spanish import folded


@dataclass(frozen=True)
class Author:
    student: Student
    receipt: Receipt
    time: datetime | None = None
    #: Whether the worksheet has them.
    listed: bool = False


def same_name(one: str, other: str) -> bool:
    """Allows for what Moodle and zip programs do to a name: another order, lost accents and signs."""
    return fuzz.token_set_ratio(folded(one), folded(other)) >= 85 or folded(one) == folded(other)


class Identities:
    """A name only confirms what a number says: it never joins two submissions."""

    def __init__(self, store: Store, roster: Roster, sheet: Worksheet | None) -> None:
        self._assignment, self._roster = store.assignment, roster
        self.rows = sheet.rows if sheet else []
        self._times = sheet.times(store.zone) if sheet else {}
        self._by_number = {row.participant: row for row in self.rows}
        self._by_email = {row.email: row for row in self.rows if row.email}
        self._by_group = defaultdict(list)
        for row in self.rows:
            self._by_group[folded(row.get("group"))].append(row)
        self._by_group.pop("", None)
        #: Who already has a submission of this assignment: by person, and by Moodle's folder.
        self._holders = {roster[id].person: id for id in store.course.students(store.assignment)}
        self._earlier = defaultdict(list)
        for id, receipt in sorted(store.receipts.items()):
            self._earlier[receipt.label, receipt.number].append((id, receipt))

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
        if members and not (row and folded(row.name) == folded(parcel.label)):
            receipt = Receipt(label=parcel.label, number=parcel.number, team=True)
            return [self._from_row(member, receipt, "") for member in members]
        receipt = Receipt(label=parcel.label, number=parcel.number)
        if row and (not row.name or same_name(row.name, parcel.label)):
            waiting = [id for id, _ in earlier if not self._roster[id].identified]
            return [self._from_row(row, receipt, waiting[0] if waiting else "")]
        if earlier:
            return [
                Author(self._roster[id], Receipt("", old.label, old.number, old.team)) for id, old in earlier
            ]
        id = provisional_id(parcel.label, parcel.number, self._assignment)
        return [Author(Student(id, parcel.label), receipt)]

    def _from_row(self, row: Row, receipt: Receipt, unnamed: str) -> Author:
        if row.email:
            student = self.student(row, unnamed)
        else:
            name = row.name or receipt.label
            student = Student(unnamed or provisional_id(name, row.participant, self._assignment), name)
        if row.draft:
            note = "En Moodle figura como borrador, sin enviar."
            receipt = Receipt("", receipt.label, receipt.number, receipt.team, (note,))
        return Author(student, receipt, self._times.get(row.participant), listed=True)

    def _from_folder(self, label: str) -> Author:
        """The instructor named the folder, with a login or an address."""
        if "@" in label:
            email = label.lower()
            student = Student(self._holders.get(email) or self._roster.by_email(email), email=email)
        else:
            student = Student(id := safe_id(label), "" if id == label else label, self._roster[id].email)
        row = self._by_email.get(student.email)
        return Author(student, Receipt(), self._times.get(row.participant) if row else None, listed=bool(row))
