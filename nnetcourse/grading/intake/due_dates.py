"""Moodle's deadlines, extensions and overrides, into the journal."""

from collections import defaultdict
from functools import partial

from nnetcourse.grading.course import dates, deadlines
from nnetcourse.grading.course.events import Deadline, MoodleDeadline, MoodleLink
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.identities import Identities
from nnetcourse.grading.moodle.participants import Listing
from nnetcourse.spanish import listed


def take_dates(term: Term, assignment: str, listing: Listing, overrule: bool = False) -> list[str]:
    """The earliest date is the assignment's, and any other an extension. Returns what there is to say.

    A worksheet may be old, so it only moves a date later, unless it is to ``overrule``.
    """
    identities, roster, zone = Identities(term, assignment, listing), term.roster, term.policy.zone
    people = {
        id: one for one in listing.participants if (id := identities.student(one).id) in roster.students
    }
    about = {id: term.journal.about(assignment, *roster.ids(id)) for id in people} | {
        "": term.journal.about(assignment)
    }
    general = min((one.due for one in listing.participants if one.due and listing.dated), default=None)
    wanted = {"": general} | {id: None if one.due == general else one.due for id, one in people.items()}
    if not (listing.live or listing.dated) and latest(about[""], MoodleLink):
        del wanted[""]  # the web services have told it, and this worksheet does not
    changed, news, kept = {}, [], []
    for id, moment in wanted.items():
        old = latest(about[id], MoodleDeadline) or MoodleDeadline()
        is_hidden = id in people and people[id].due_hidden
        is_certain = (listing.live or overrule) and not is_hidden
        is_later = moment and (not old.moment or moment > old.moment)
        if moment != old.moment and (is_certain or is_later):
            changed[id] = moment
        elif old.moment and id in people and not (people[id].due or is_hidden):
            kept.append(str(people[id]))
        if id in changed or is_hidden != old.is_hidden:
            moment = changed.get(id, old.moment)
            news.append(MoodleDeadline(assignment=assignment, student=id, moment=moment, is_hidden=is_hidden))
    term.add(news)

    spoken = partial(dates.spoken, zone=zone)
    said = [f"Plazo en Moodle: {spoken(general)}."] if general and "" in changed else []
    extended, disputed, here = defaultdict(list), defaultdict(list), deadlines.last(about[""], Deadline)
    for id, one in people.items():
        if (own := deadlines.last(about[id], Deadline) or here) and one.due and own != one.due:
            disputed[own, one.due].append(str(one))
        elif one.due and changed.get(id):
            extended[one.due].append(str(one))
    said += [f"Plazo propio en Moodle ({spoken(due)}): {listed(who)}." for due, who in extended.items()]
    said += [
        f"El plazo de aquí ({spoken(own)}) no es el de Moodle ({spoken(theirs)}); vale el más tardío. "
        f"Afecta a: {listed(who)}."
        for (own, theirs), who in disputed.items()
    ]
    if kept:
        said.append(
            f"La hoja ya no trae el plazo propio de: {listed(kept)}. Como puede ser antigua, siguen todos "
            "los plazos que había. Si los quitaste en Moodle, recoge con --replace."
        )
    if hidden := [str(one) for one in listing.participants if one.due_hidden]:
        remedy = "Dáselo con «due --student»"
        if listing.live:
            remedy = "Quita los filtros de su tabla de entregas o, si son de otro grupo, recoge con su hoja"
        said.append(f"Moodle no deja ver el plazo de: {listed(hidden)}. {remedy}.")
    is_dated = term.deadline(assignment) or deadlines.by_group(term.journal.about(assignment))
    if not is_dated and not listing.live and term.policy.late_in(assignment).per_day:
        said.append("La hoja no trae el plazo, y así nadie llega tarde. Fíjalo con «nnetcourse due».")
    return said
