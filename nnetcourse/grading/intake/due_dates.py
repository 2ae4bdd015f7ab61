"""Moodle's deadlines, extensions and overrides, into the journal.

A person's own date can only be later than the assignment's. So the journal has Moodle's earliest date as the
assignment's, even if it is an override, and any other as the date of whoever has it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates, deadlines
from nnetcourse.grading.course.events import Deadline, Event, MoodleDeadline, MoodleLink
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.identities import Identities
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.spanish import listed

UNKNOWN_PERSON = (
    "su retraso depende de su grupo o de una prórroga, y aún no se sabe quiénes son (recoge de nuevo al "
    "revelar las identidades, o da ese plazo en Moodle)"
)
_UNHIDE = "Quita los filtros de su tabla de entregas o, si son de otro grupo, recoge con su hoja"
People = dict[str, Participant]


def depends_on_who(term: Term, assignment: str, student: str) -> bool:
    """Whether it is not known who this is, and a group's or a person's deadline would change the penalty."""
    now = term.counting(assignment, student)
    if not now or term.roster[student].identified:
        return False
    events, conditions = term.journal.about(assignment), term.conditions(assignment, student)
    own = term.journal.about(assignment, student)
    possible = [deadlines.shared(events, [group.group]) for group in deadlines.by_group(events).values()]
    for other in term.journal.students(assignment) if conditions.cost(now.last) else ():
        if term.roster[other].identified and not term.counting(assignment, other):
            possible.append(deadlines.last(term.journal.about(assignment, other), Deadline))
    for due in filter(None, possible):
        theirs = conditions._replace(due=deadlines.own(due, own).astimezone(term.policy.zone))
        if any(theirs.cost(time) != conditions.cost(time) for time in (now.hand_in.time, now.last)):
            return True
    return False


class MoodleDates:
    """One listing's dates, against those that the journal has before any of it is stored."""

    def __init__(self, term: Term, assignment: str, listing: Listing) -> None:
        self.term, self.assignment, self.listing = term, assignment, listing
        self._spoken = partial(dates.spoken, zone=term.policy.zone)
        #: By id, the date that Moodle has given to each one in the class whose hand-in came from it.
        self._told: dict[str, datetime] = {}
        general = self._stored("").moment
        for id, now in term.submitters(assignment).items():
            moment = self._stored(id).moment or general
            if moment and now.hand_in.from_moodle and term.roster.in_class(id):
                self._told[id] = moment

    def take(self, overrule: bool = False) -> list[str]:
        """Store the dates that have changed, and return what there is to say.

        A worksheet may be old, so it only moves a date later, unless it is to ``overrule``.
        """
        term, listing, people = self.term, self.listing, self._people()
        news = self._news(people, listing.live or overrule)
        gone = [event.student for event in news if not event.moment and self._stored(event.student).moment]
        term.add(news)
        said = [*self._removed(people, gone), *self._announced(people, news), *self._disputed(people)]
        if hidden := [str(one) for one in listing.participants if one.due_hidden]:
            remedy = "Dáselo con «due --student»"
            if listing.live:
                remedy = _UNHIDE
            said.append(f"Moodle no deja ver el plazo de: {listed(hidden)}. {remedy}.")
        is_dated = term.deadline(self.assignment) or deadlines.by_group(term.journal.about(self.assignment))
        if not is_dated and not listing.live and term.policy.late_in(self.assignment).per_day:
            said.append("La hoja no trae el plazo, y así nadie llega tarde. Fíjalo con «nnetcourse due».")
        return said

    def require_none_lost(self) -> None:
        """Raises CourseError if a penalty depends on whether a worksheet is old, or a date has gone."""
        if self.listing.live:
            return
        people = self._people()
        if_old = self.term.supposing(*self._news(people, is_current=False))
        if_new = self.term.supposing(*self._news(people, is_current=True))
        affected = [
            str(one)
            for id, one in people.items()
            if if_old.conditions(self.assignment, id).cost(one.time)
            != if_new.conditions(self.assignment, id).cost(one.time)
        ]
        if affected:
            raise CourseError(
                f"«{self.listing.source}» quita o adelanta plazos que Moodle había dado, y eso cambiaría el "
                f"descuento por retraso de: {listed(affected)}. Si la hoja es antigua, descárgala de nuevo. "
                "Si los has cambiado en Moodle, recoge con --replace."
            )

    def _people(self) -> People:
        """By id, the participants whom the course knows by now."""
        identities = Identities(self.term, self.assignment, self.listing)
        everyone = {identities.student(one).id: one for one in self.listing.participants}
        return {id: one for id, one in everyone.items() if id in self.term.roster.students}

    def _events(self, id: str) -> list[Event]:
        """A person's; or, with no id, the assignment's."""
        ids = self.term.roster.ids(id) if id else []
        return self.term.journal.about(self.assignment, *ids)

    def _stored(self, id: str) -> MoodleDeadline:
        return latest(self._events(id), MoodleDeadline) or MoodleDeadline()

    def _wanted(self, people: People, others: dict[str, datetime]) -> dict[str, datetime | None]:
        """By id, what the journal would have if the listing were up to date. The assignment's has no id.

        The ``others``, whom it leaves out, keep their dates.
        """
        listing, before = self.listing, self._stored("").moment
        listed_dates = [one.due for one in listing.participants if one.due and listing.dated]
        earliest = min([*listed_dates, *others.values()]) if listed_dates else None
        wanted = {"": before if listing.hides_deadline else earliest}
        for id, one in people.items():
            is_general = one.due == earliest and listing.deadline in (None, earliest)
            wanted[id] = None if is_general else one.due
        if earliest:
            wanted |= {id: moment for id, moment in others.items() if moment != earliest}
        if not (listing.live or listing.dated) and latest(self._events(""), MoodleLink):
            # This worksheet has no date. The one that the web services told stands, unless it looks like an
            # override: somebody has it as their own, or most have another.
            own = [moment for id in people if (moment := self._stored(id).moment)]
            if before not in own and len(own) <= len(people) / 2:
                wanted[""] = before
        return wanted

    def _news(self, people: People, is_current: bool) -> list[MoodleDeadline]:
        """The events that bring the listing's dates in. Unless it ``is_current``, none takes time away."""
        listing, roster, news = self.listing, self.term.roster, []
        here = {roster[id].person for id in people}
        others = {id: moment for id, moment in self._told.items() if roster[id].person not in here}
        # Nobody loses time by it if all who had the assignment's date are of other groups, and keep it.
        is_another_groups = bool(others) and others == self._told and listing.dated
        for id, moment in self._wanted(people, others).items():
            old = self._stored(id)
            is_hidden = id in people and people[id].due_hidden
            is_later = moment and (not old.moment or moment > old.moment)
            if not (is_later or (is_current and not is_hidden) or (is_another_groups and not id)):
                moment = old.moment
            alone = bool(id and moment) and not listing.dated if listing.live else old.stands_alone
            if (moment, is_hidden, alone) != (old.moment, old.is_hidden, old.stands_alone):
                new = MoodleDeadline(moment=moment, is_hidden=is_hidden, stands_alone=alone)
                news.append(replace(new, assignment=self.assignment, student=id))
        return news

    def _removed(self, people: People, gone: list[str]) -> Iterator[str]:
        """Of these ids, whose dates Moodle no longer has. The assignment's has no id."""
        if "" in gone and not self.listing.dated:
            yield "La tarea ya no tiene plazo en Moodle. Si pusiste uno con «due», vale ese."
        if who := [str(people[id]) for id in gone if id in people]:
            yield f"Ya no tienen un plazo propio en Moodle: {listed(who)}."

    def _announced(self, people: People, news: list[MoodleDeadline]) -> Iterator[str]:
        """The new dates. A worksheet does not say which is the general one, so each has its people."""
        general, changed = self.listing.deadline, {event.student for event in news if event.moment}
        by_date = defaultdict(list)
        for id, one in people.items():
            if one.due and changed & {"", id}:
                by_date[one.due].append(str(one))
        if general and ("" in changed or general in by_date):
            yield f"Plazo en Moodle: {self._spoken(general)}."
        title = "Plazo propio" if self.listing.live else "Plazo"
        for due in sorted(by_date.keys() - {general}):
            yield f"{title} en Moodle ({self._spoken(due)}): {listed(by_date[due])}."

    def _disputed(self, people: People) -> Iterator[str]:
        """Where a date set here is not Moodle's. An extension of a deadline that both have is no dispute."""
        here, disputed = deadlines.last(self._events(""), Deadline), defaultdict(list)
        general = self.listing.deadline or self._stored("").moment
        for id, one in people.items():
            own = deadlines.last(self._events(id), Deadline)
            ours = own or here
            if ours and one.due and ours != one.due and (own or one.due < ours or one.due == general):
                disputed[ours, one.due].append(str(one))
        for (ours, theirs), who in disputed.items():
            yield (
                f"El plazo de aquí ({self._spoken(ours)}) no es el de Moodle ({self._spoken(theirs)}); vale "
                f"el más tardío. Afecta a: {listed(who)}."
            )
