"""Moodle's deadlines, extensions and overrides, into the journal.

A person's own date can only be later than the assignment's. So the journal has Moodle's earliest date as the
assignment's, even if it is an override, and any other as the date of whoever has it.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates, deadlines
from nnetcourse.grading.course.events import Deadline, MoodleDeadline, MoodleLink
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.identities import Identities
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.spanish import listed

UNKNOWN_GROUP = (
    "su retraso depende del plazo de su grupo, y aún no se sabe quiénes son (recoge de nuevo al revelar las "
    "identidades, o da ese plazo en Moodle, con una excepción de grupo)"
)
People = dict[str, Participant]


def take_dates(term: Term, assignment: str, listing: Listing, overrule: bool = False) -> list[str]:
    """Store the dates that have changed, and return what there is to say.

    A worksheet may be old, so it only moves a date later, unless it is to ``overrule``.
    """
    people = _people(term, assignment, listing)
    news = _news(term, assignment, listing, people, listing.live or overrule)
    term.add(news)
    said = list(_announced(term, listing, people, news))
    said += _disputed(term, assignment, listing, people)
    if hidden := [str(one) for one in listing.participants if one.due_hidden]:
        remedy = "Dáselo con «due --student»"
        if listing.live:
            remedy = "Quita los filtros de su tabla de entregas o, si son de otro grupo, recoge con su hoja"
        said.append(f"Moodle no deja ver el plazo de: {listed(hidden)}. {remedy}.")
    is_dated = term.deadline(assignment) or deadlines.by_group(term.journal.about(assignment))
    if not is_dated and not listing.live and term.policy.late_in(assignment).per_day:
        said.append("La hoja no trae el plazo, y así nadie llega tarde. Fíjalo con «nnetcourse due».")
    return said


def require_no_date_lost(term: Term, assignment: str, listing: Listing) -> None:
    """Raises CourseError if a penalty depends on whether a worksheet is old, or Moodle has lost a date."""
    if listing.live:
        return
    people = _people(term, assignment, listing)
    if_old = term.supposing(*_news(term, assignment, listing, people, False))
    if_new = term.supposing(*_news(term, assignment, listing, people, True))
    affected = [
        str(one)
        for id, one in people.items()
        if if_old.conditions(assignment, id).cost(one.time)
        != if_new.conditions(assignment, id).cost(one.time)
    ]
    if affected:
        raise CourseError(
            f"«{listing.source}» quita o adelanta plazos que Moodle había dado, y eso cambiaría el descuento "
            f"por retraso de: {listed(affected)}. Si la hoja es antigua, descárgala de nuevo. Si los has "
            "cambiado en Moodle, recoge con --replace."
        )


def depends_on_group(term: Term, assignment: str, student: str) -> bool:
    """Whether it is not known who this is, and the deadline of some group would change their penalty."""
    now = term.counting(assignment, student)
    if not now or term.roster[student].identified:
        return False
    events, conditions = term.journal.about(assignment), term.conditions(assignment, student)
    own = term.journal.about(assignment, student)
    for group in deadlines.by_group(events).values():
        if shared := deadlines.shared(events, [group.group]):
            theirs = conditions._replace(due=deadlines.own(shared, own).astimezone(term.policy.zone))
            if any(theirs.cost(time) != conditions.cost(time) for time in (now.hand_in.time, now.last)):
                return True
    return False


def _people(term: Term, assignment: str, listing: Listing) -> People:
    """By id, the participants whom the course knows."""
    identities = Identities(term, assignment, listing)
    everyone = {identities.student(one).id: one for one in listing.participants}
    return {id: one for id, one in everyone.items() if id in term.roster.students}


def _stored(term: Term, assignment: str, id: str) -> MoodleDeadline:
    """The last that Moodle has told of a person; or, with no id, of the assignment."""
    ids = term.roster.ids(id) if id else []
    return latest(term.journal.about(assignment, *ids), MoodleDeadline) or MoodleDeadline()


def _told(term: Term, assignment: str) -> dict[str, datetime]:
    """By id, the date that Moodle has given to each one in the class whose hand-in came from it."""
    general, told = _stored(term, assignment, "").moment, {}
    for id, now in term.submitters(assignment).items():
        moment = _stored(term, assignment, id).moment or general
        if moment and now.hand_in.from_moodle and term.roster.in_class(id):
            told[id] = moment
    return told


def _unlisted(term: Term, told: dict[str, datetime], people: People) -> dict[str, datetime]:
    """Those of them who are not among these ``people``, as when a listing is of one group."""
    here = {term.roster[id].person for id in people}
    return {id: moment for id, moment in told.items() if term.roster[id].person not in here}


def _wanted(
    term: Term, assignment: str, listing: Listing, people: People, others: dict[str, datetime]
) -> dict[str, datetime | None]:
    """By id, what the journal would have if the listing were up to date. The assignment's has no id.

    The ``others``, whom it leaves out, keep their dates.
    """
    listed_dates = [one.due for one in listing.participants if one.due and listing.dated]
    earliest = min([*listed_dates, *others.values()]) if listed_dates else None
    wanted = {"": earliest}
    for id, one in people.items():
        is_general = one.due == earliest and listing.deadline in (None, earliest)
        wanted[id] = None if is_general else one.due
    if earliest:
        wanted |= {id: moment for id, moment in others.items() if moment != earliest}
    if listing.hides_deadline:
        wanted[""] = _stored(term, assignment, "").moment
    if not (listing.live or listing.dated) and latest(term.journal.about(assignment), MoodleLink):
        # This worksheet has no date. The one that the web services told stands, unless it looks like an
        # override: somebody has it as their own, or most have another.
        before = _stored(term, assignment, "").moment
        own = [moment for id in people if (moment := _stored(term, assignment, id).moment)]
        if before not in own and len(own) <= len(people) / 2:
            wanted[""] = before
    return wanted


def _news(
    term: Term, assignment: str, listing: Listing, people: People, is_current: bool
) -> list[MoodleDeadline]:
    """The events that bring the listing's dates in. Unless it ``is_current``, none takes time away."""
    news, told = [], _told(term, assignment)
    others = _unlisted(term, told, people)
    # Nobody loses time by it if all who had the assignment's date are of other groups, and keep it.
    is_another_groups = bool(others) and others == told and listing.dated
    for id, moment in _wanted(term, assignment, listing, people, others).items():
        old = _stored(term, assignment, id)
        is_hidden = id in people and people[id].due_hidden
        is_later = moment and (not old.moment or moment > old.moment)
        if not (is_later or (is_current and not is_hidden) or (is_another_groups and not id)):
            moment = old.moment
        stands_alone = bool(id and moment) and not listing.dated if listing.live else old.stands_alone
        new = MoodleDeadline(
            assignment=assignment, student=id, moment=moment, is_hidden=is_hidden, stands_alone=stands_alone
        )
        if (new.moment, new.is_hidden, new.stands_alone) != (old.moment, old.is_hidden, old.stands_alone):
            news.append(new)
    return news


def _announced(term: Term, listing: Listing, people: People, news: list[MoodleDeadline]) -> Iterator[str]:
    """The dates that are new. A worksheet does not say which is the general one, so each has its people."""
    spoken = partial(dates.spoken, zone=term.policy.zone)
    changed = {event.student for event in news if event.moment}
    by_date = defaultdict(list)
    for id, one in people.items():
        if one.due and changed & {"", id}:
            by_date[one.due].append(str(one))
    if listing.deadline and ("" in changed or listing.deadline in by_date):
        yield f"Plazo en Moodle: {spoken(listing.deadline)}."
    title = "Plazo propio" if listing.live else "Plazo"
    for due in sorted(by_date.keys() - {listing.deadline}):
        yield f"{title} en Moodle ({spoken(due)}): {listed(by_date[due])}."


def _disputed(term: Term, assignment: str, listing: Listing, people: People) -> Iterator[str]:
    """Where a date set here is not Moodle's. An extension of a deadline that both have is no dispute."""
    spoken = partial(dates.spoken, zone=term.policy.zone)
    here, disputed = deadlines.last(term.journal.about(assignment), Deadline), defaultdict(list)
    for id, one in people.items():
        own = deadlines.last(term.journal.about(assignment, *term.roster.ids(id)), Deadline)
        ours = own or here
        if not ours or not one.due or ours == one.due:
            continue
        general = listing.deadline or _stored(term, assignment, "").moment
        if own or one.due < ours or one.due == general:
            disputed[ours, one.due].append(str(one))
    for (ours, theirs), who in disputed.items():
        yield (
            f"El plazo de aquí ({spoken(ours)}) no es el de Moodle ({spoken(theirs)}); vale el más tardío. "
            f"Afecta a: {listed(who)}."
        )
