"""The whole course: which assignments count, who is on the list, and each one's final grade."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import synced
from nnetcourse.grading.course.events import WholeGrade
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import inbox
from nnetcourse.grading.results import leftovers, outside
from nnetcourse.grading.results.final_grade import Component, Final, Scheme
from nnetcourse.grading.results.leftovers import Account, Leftover
from nnetcourse.grading.results.members import Classmate, members
from nnetcourse.grading.results.standings import Standing, Standings
from nnetcourse.spanish import listed

_UNKNOWN = "No se sabe de quién es: recoge la tarea de nuevo, con --worksheet."


@dataclass(frozen=True)
class FinalRow:
    member: Classmate
    #: By assignment, without their items.
    standings: dict[str, Standing]
    final: Final


class Finals:
    def __init__(self, term: Term) -> None:
        self.term, rules = term, term.policy
        there = [*term.course.assignments(), *rules.outside]
        listed_names = [name for name in rules.subject.assignments or () if name in there]
        names = list(dict.fromkeys([*listed_names, *there]))
        self._with_marks = {name for name in names if self._has_marks(name)}
        #: All that counts for nobody, with the reason.
        self.leftovers: list[Leftover] = []
        for name in term.journal.assignments():
            if name not in names:
                self.leftovers += Account(term, name, None).leftovers()
        self.scheme = self._scheme(names)
        used = {name for one in self.scheme.components for name in one.chances}
        #: The columns, in the course's order; and what would have a weight, but has not been collected.
        self.assignments = [name for name in names if name in used]
        given = names if rules.subject.assignments is None else listed_names
        self.unused = [name for name in given if name not in used and self._would_count(name)]

        columns = {name: self._column(name) for name in names if name in used or term.journal.students(name)}
        #: By person and assignment.
        self._own: dict[str, dict[str, Standing]] = defaultdict(dict)
        for name in self.assignments:
            for person, standing in columns[name].items():
                self._own[person][name] = standing
        self.leftovers += leftovers.lookalikes(term, {person: self._work_of(person) for person in self._own})
        self.leftovers += self._beyond_the_journal(names)

        everyone = [member for member in members(term.roster) if member.student.person in self._own]
        #: Those who may be staff; and those who have work or marks, and are withdrawn or not on the list.
        self.left_out = [member for member in everyone if self._is_left_out(member)]
        holds = self._holds()
        self.rows = [
            self._row(member, holds[member.student.person])
            for member in everyone
            if term.roster.in_class(member.student.id) and not self.may_be_staff(member)
        ]

    def _has_marks(self, name: str) -> bool:
        """An instructor's trial submission does not make an assignment count."""
        term, roster = self.term, self.term.roster
        graded = (entry.student for entry in leftovers.entries(term, name) if isinstance(entry, WholeGrade))
        ids = [*term.submitters(name), *(id for id in graded if outside.grade(term, name, id) is not None)]
        # Work of unknown authors, or of more outsiders than a trial explains, may well be the class's.
        strangers = {
            id for id in ids if not roster.in_class(id) and roster[id].person not in roster.registered
        }
        return (
            any(map(roster.in_class, ids))
            or len(strangers) > 2
            or any(not roster[id].identified for id in strangers)
            or any(roster.in_class(other) for id in ids for other in roster.lookalikes(id))
        )

    def _would_count(self, name: str) -> bool:
        own = self.term.policy.of(name)
        return bool(own.weight or own.minimum) and not own.resits

    def _scheme(self, names: list[str]) -> Scheme:
        rules, components = self.term.policy, []
        for name in names:
            own = rules.of(name)
            resits = tuple(n for n in names if rules.of(n).resits == name and n in self._with_marks)
            if own.resits and own.resits not in names and name in self._with_marks:
                raise CourseError(f"«{name}» recupera «{own.resits}», que ya no está en el curso.")
            has_marks = name in self._with_marks or bool(resits)
            is_needed = own.outside or own.minimum or name in (rules.final.sittings or ())
            if not own.resits and (has_marks or is_needed):
                is_awaited = name not in self._with_marks and (own.outside or not resits)
                components.append(Component(name, own.weight, own.minimum, resits, is_awaited))
        if not self._with_marks:
            lost = next((str(one) for one in self.leftovers if one.is_open), "")
            raise CourseError(
                lost or "El curso aún no tiene entregas. Recógelas con «nnetcourse collect TAREA»."
            )
        if not any(one.weight for one in components):
            components = [replace(one, weight=1) for one in components]
        asked = [one for one in components if set(one.chances) & set(rules.final.sittings or ())]
        sittings = asked or [one for one in components if one.counts]
        chances = frozenset(name for one in sittings for name in one.chances)
        return Scheme(tuple(components), rules.final.cap, chances)

    def _column(self, name: str) -> dict[str, Standing]:
        """By person, without their items. What the journal has besides goes to ``leftovers``."""
        if name in self.term.policy.outside:
            column = outside.standings(self.term, name)
        else:
            column = {one.student.person: one for one in Standings(self.term, name)}
        self.leftovers += Account(self.term, name, column).leftovers()
        return {person: replace(one, items=()) for person, one in column.items()}

    def _work_of(self, person: str) -> set[str]:
        return {name for name, one in self._own[person].items() if one.state != "sin_entrega"}

    def _beyond_the_journal(self, names: list[str]) -> Iterator[Leftover]:
        """What waits in the Hub's exchange, and in copies of the journal or the rules that a sync left."""
        roster = self.term.roster
        for assignment, student in inbox.uncollected(self.term, names):
            is_counted = assignment in self.assignments
            if is_counted or roster.in_class(student):
                # Once it has a hand-in, an assignment counts for everyone.
                held = [roster[student].person, *roster.lookalikes(student)] if is_counted else self._own
                yield Leftover(assignment, student, "uncollected", holds=frozenset(held))
        for copy in synced.copies(self.term.course):
            place = copy.relative_to(self.term.course.root).as_posix()
            yield Leftover("", "", "journal-copy", holds=frozenset(self._own), other=place)
        for copy in synced.other_rules(self.term.course):
            yield Leftover("", "", "rules-copy", holds=frozenset(self._own), other=copy.name)

    def _holds(self) -> dict[str, dict[str, None]]:
        """By person, why their grade stays open. What bears on no weight and no minimum holds nobody."""
        idle = {name for one in self.scheme.components if not one.counts for name in one.chances}
        idle |= {name for name in self.term.course.assignments() if not self._matters(name)}
        distinct = {
            (str(one), one.holds): None for one in self.leftovers if one.holds and one.assignment not in idle
        }
        holds: dict[str, dict[str, None]] = defaultdict(dict)
        for words, people in distinct:
            for person in people:
                holds[person][words] = None
        return holds

    def _matters(self, name: str) -> bool:
        return name in self.assignments or self._would_count(name) or bool(self.term.policy.of(name).resits)

    def may_be_staff(self, member: Classmate) -> bool:
        """Moodle's list of participants has the teachers too, who never have a mark."""
        student = member.student
        return self.term.roster.role(student.id) == "unknown" and not self._work_of(student.person)

    def _is_left_out(self, member: Classmate) -> bool:
        if self.term.roster.in_class(member.student.id):
            return self.may_be_staff(member)
        return bool(self._work_of(member.student.person))

    def _row(self, member: Classmate, holds: dict[str, None]) -> FinalRow:
        own = self._own[member.student.person]
        if not member.student.identified:
            return FinalRow(member, own, Final(None, (_UNKNOWN,)))
        final = self.scheme.final(own, datetime.now(UTC))
        if holds:
            final = Final(None, (*holds, *(final.remarks if final.value is None else ())))
        return FinalRow(member, own, final)

    def warnings(self) -> Iterator[str]:
        roster = self.term.roster
        if waiting := sum(row.final.value is None for row in self.rows):
            yield f"{waiting} aún sin nota final: la columna «Observaciones» dice por qué."
        yield from list(dict.fromkeys(str(one) for one in self.leftovers if one.is_open and one.holds))[:10]
        if strangers := [str(m.student) for m in self.left_out if m.student.person not in roster.registered]:
            yield f"Tienen entregas o notas, pero no están en la lista ni van al acta: {listed(strangers)}."
        if unsure := [str(member.student) for member in self.left_out if self.may_be_staff(member)]:
            yield (
                f"No van al acta, porque no tienen notas y pueden ser del profesorado: {listed(unsure)}. Di "
                "quién lo es con «nnetcourse roster --staff PERSONA», o con «--staff nadie»."
            )
        for name in self.assignments:
            is_due = name not in self.term.policy.outside and self._would_count(name)
            if is_due and name in self._with_marks and not self.term.submitters(name):
                yield f"«{name}» no se ha recogido, pero cuenta por sus notas a mano: los demás tienen un 0."
        if self.unused and roster.has_list:
            yield f"No cuentan, porque no se han recogido: {', '.join(self.unused)}."
