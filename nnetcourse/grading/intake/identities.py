"""Deciding whose each submission is, and who each of Moodle's participants is."""

from collections import defaultdict
from dataclasses import dataclass, replace

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.notes import Note
from nnetcourse.grading.course.roster import Roster, Student, provisional_id, safe_id
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import people
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.moodle import names
from nnetcourse.grading.moodle.participants import Listing, Participant


@dataclass(frozen=True)
class Author:
    student: Student
    #: Where their hand-in comes from, and when.
    origin: HandIn
    #: Their entry in Moodle's list.
    participant: Participant | None = None


def check_names(roster: Roster, listing: Listing) -> None:
    """Raises CourseError if Moodle's list gives a known address a name that is not its owner's."""
    directory, problems = people.Directory(roster), []
    for one in listing.participants:
        if id := roster.id_of(one.email):
            try:
                directory.check_name({"full": one.name}, roster[id].person)
            except ValueError as problem:
                problems.append(f"participante {one.number or one.user}: {problem}")
    if problems:
        raise people.refusal(f"«{listing.source}»", problems)


class Identities:
    """A name only confirms what a number says: it never joins two submissions."""

    def __init__(self, term: Term, assignment: str, listing: Listing | None) -> None:
        self._assignment, self._roster, self._zone = assignment, term.roster, term.policy.zone
        self.participants = listing.participants if listing else []
        self._by_number = {one.number: one for one in self.participants}
        self._by_email = {one.email: one for one in self.participants if one.email}
        self._by_group = defaultdict(list)
        for one in self.participants:
            self._by_group[one.group].append(one)
        self._by_group.pop("", None)
        held = [now.hand_in for now in term.submitters(assignment).values()]
        #: Who already has a hand-in: their ids, by the number on its folder, and by their own number.
        self._holders = {one.student for one in held if one.files}
        self._earlier, self._numbered = defaultdict(list), defaultdict(list)
        for old in held:
            self._earlier[old.number].append(old)
            student = self._roster[old.student]
            self._numbered[student.number or (None if old.team else old.number)].append(student)
        self._numbered.pop(None, None)

    def student(self, one: Participant) -> Student:
        """The id that this participant's hand-in has, or is to have."""
        known = [old for old in self._numbered.get(one.number, ()) if names.same_person(old.name, one.name)]
        if one.group and not one.name:  # a team that stands as one student may have this number too
            known = [old for old in known if names.anonymous(old.name) or old.identified]
        known += [old for old in self._numbered.get(one.user, ()) if one.name and old.name == one.name]
        # The same number and name with a new address is the same person, unless it is someone else's.
        taken = self._roster.id_of(one.email) is not None
        ids = [
            old.id
            for old in known
            if not (one.email and old.identified) or (old.name == one.name and not taken)
        ]
        if one.email:
            id = self._holder(one.email) or [*ids, self._roster.by_email(one.email)][0]
            return Student(id, one.name, self._roster.current(one.email))
        number = one.number or one.user or 0
        return Student(
            [*ids, provisional_id(one.name or "participante", number, self._assignment)][0], str(one)
        )

    def _holder(self, email: str) -> str | None:
        """The id under which the owner of this address has a hand-in, unless it is another participant's."""
        ids = self._roster.people.get(self._roster.current(email), ())
        held = {self._roster.own(id).address: id for id in ids if id in self._holders}
        if email in held:
            return held[email]
        return next((id for address, id in held.items() if address not in self._by_email), None)

    def authors(self, parcel: Parcel) -> list[Author]:
        """One person, or the members of a team."""
        origin = HandIn(label=parcel.label, number=parcel.number)
        if parcel.members:
            return [self._listed(one, replace(origin, team=bool(one.group))) for one in parcel.members]
        if parcel.number is None:
            return [self._from_folder(parcel.label)]
        earlier = [old for old in self._earlier[parcel.number] if names.same_person(old.label, parcel.label)]
        own, members = self._by_number.get(parcel.number), self._team(parcel.label)
        revealed = earlier and all(self._roster[old.student].email for old in earlier)
        if members and (members[0].email or not revealed):
            return [self._listed(one, replace(origin, team=True)) for one in members]
        if own and not members and names.same_person(parcel.label, own.name):
            return [self._listed(own, origin)]
        if earlier:
            named = {
                old.student: "" if old.team or names.anonymous(parcel.label) else parcel.label
                for old in earlier
            }
            return [
                Author(
                    Student(old.student, named[old.student]),
                    replace(origin, team=old.team),
                    members[0] if members else None,
                )
                for old in earlier
            ]
        name = f"Participante {parcel.number}" if names.anonymous(parcel.label) else parcel.label
        return [Author(Student(provisional_id(parcel.label, parcel.number, self._assignment), name), origin)]

    def _team(self, label: str) -> list[Participant]:
        likeness = {group: names.likeness(label, group) for group in self._by_group}
        best = [group for group in likeness if likeness[group] == max(1, *likeness.values())]
        if best[1:]:
            raise CourseError(
                f"La carpeta «{label}» puede ser de «{best[0]}» o de «{best[1]}». Renombra uno en Moodle."
            )
        return self._by_group[best[0]] if best else []

    def _listed(self, one: Participant, origin: HandIn) -> Author:
        notes = (Note("draft"),) if one.draft else ()
        time = one.time and one.time.astimezone(self._zone)
        return Author(self.student(one), replace(origin, time=time, notes=notes), one)

    def _from_folder(self, label: str) -> Author:
        """The instructor named the folder, with a login or an address."""
        if "@" in label:
            email = label.lower()
            id = self._holder(email) or self._roster.by_email(email)
            student = Student(id, email=self._roster.current(email))
        else:
            id = safe_id(label)
            email = self._roster[id].email
            student = Student(id, "" if id == label else label, email)
        one = self._by_email.get(email)
        return replace(self._listed(one, HandIn()), student=student) if one else Author(student, HandIn())
