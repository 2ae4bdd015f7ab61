"""From parcels, and Moodle's list if there is one, to the journal. Files and web services both come here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import Deadline, HandIn, WholeGrade
from nnetcourse.grading.course.notes import Note
from nnetcourse.grading.course.roster import Roster, amended
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import agreement, drafts, due_dates
from nnetcourse.grading.intake.identities import Author, Identities, check_names
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.store import Collected, Store
from nnetcourse.grading.moodle import names
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.spanish import counted, listed

_STILL_COUNTS = (
    "En Moodle tiene un intento sin enviar. Sigue contando la última entrega enviada que se recogió."
)
_SAME_FILES = (
    "Según la hoja entregó de nuevo, pero el zip trae los mismos archivos. Si el zip es anterior a la hoja, "
    "descarga los dos y repite la orden. Si la hora equivocada es la de antes, borra su carpeta de esta "
    "tarea en submitted/, y recógela de nuevo."
)
_MAYBE_GONE = (
    "Según la hoja no ha entregado, pero puede ser anterior a su entrega, que sigue contando. Si la hoja es "
    "reciente, repite la orden con --replace."
)
_GONE = (
    "Su entrega ya no figura en Moodle, o es de un grupo en el que ya no está, así que queda por revisar. "
    "Ponle la nota con «mark» o, si no debe contar, borra su carpeta de esta tarea en submitted/."
)


def deliver(store: Store, parcels: list[Parcel], listing: Listing | None) -> Collected:
    term, identities = store.term, Identities(store.term, store.assignment, listing)
    is_outdated = bool(listing and agreement.is_outdated(term, store.assignment, listing))
    dates = due_dates.MoodleDates(term, store.assignment, listing) if listing else None
    if dates:
        _check(store, dates, is_outdated)
    merged: dict[str, tuple[Parcel, Author]] = {}
    earlier: dict[str, list[tuple[Parcel, Author]]] = defaultdict(list)
    for parcel in parcels:
        for author in identities.authors(parcel):
            if parcel.is_earlier:
                earlier[author.student.id].append((parcel, author))
                continue
            first, by = merged.get(author.student.id, (replace(parcel, entries=[]), author))
            merged[author.student.id] = replace(first, entries=first.entries + parcel.entries), by
    authors = [author for _, author in merged.values()]
    if listing and authors and not any(author.participant for author in authors):
        raise CourseError(
            f"Ninguna entrega es de un participante de «{listing.source}». Moodle los numera de nuevo en "
            "cada tarea: descarga la hoja y el zip de la misma. Si es por grupos, la hoja necesita su "
            "columna «Grupo»."
        )
    term.add(event for author in authors for event in term.roster.news(author.student))
    _confirm_students(term, identities)
    _note_the_rest(store, identities, authors, bool(listing and listing.live), is_outdated)
    said_of_dates = dates.take(store.overrule) if dates else []
    store.collected.warnings += _doubts(authors, term.roster, listing)
    for id, (parcel, author) in merged.items():
        _take(store, parcel, replace(author.origin, student=id, listed=parcel.listed))
        for attempt, by in earlier[id]:
            store.put_earlier(
                store.unpack(attempt.entries, replace(by.origin, student=id, listed=attempt.listed))
            )
    _retire_team_placeholders(store, authors)
    collected = store.commit()
    collected.warnings += said_of_dates
    if unsure := [
        a.student.name for a in authors if due_dates.depends_on_who(term, store.assignment, a.student.id)
    ]:
        collected.warnings.append(f"No se exportarán, porque {due_dates.UNKNOWN_PERSON}: {listed(unsure)}.")
    if listing and listing.live and agreement.contradicts_last_worksheet(term, store.assignment, listing):
        term.course.worksheet(store.assignment).unlink()
    return collected


def _check(store: Store, dates: due_dates.MoodleDates, is_outdated: bool) -> None:
    """Raises CourseError, before anything is stored, if the listing cannot be taken as it is."""
    if not store.overrule:
        agreement.require_agreement(store.term, store.assignment, dates.listing)
    check_names(store.term.roster, dates.listing)
    if not (store.overrule or is_outdated):
        dates.require_none_lost()


def _take(store: Store, parcel: Parcel, origin: HandIn) -> None:
    """Store a parcel as one student's hand-in, unless it is a draft that must not count."""
    if store.overrule and not origin.team:
        earlier = store.arrivals(origin.student)
        if any(agreement.is_of_another_assignment(old, origin.number) for old in earlier):
            store.withdraw(origin.student)
    if handins.is_draft(origin):
        if submitted := drafts.last_submitted(store, origin):
            store.put(submitted)
            store.collected.warnings.append(f"{origin.student}: {_STILL_COUNTS}")
            return
        # The web services give a draft only if no attempt was submitted.
        if not parcel.listed and drafts.may_hide_an_attempt(store, origin):
            store.put(HandIn(student=origin.student, refusal=drafts.EARLIER_ATTEMPT))
            return
    hand_in, held = store.unpack(parcel.entries, origin), store.before.get(origin.student)
    store.put(hand_in)
    if held and held.last and origin.time and not parcel.listed:
        is_later = origin.time - held.last >= agreement.MINUTE
        if is_later and hand_in.parcel == held.hand_in.parcel != "":
            store.collected.warnings.append(f"{origin.student}: {_SAME_FILES}")


def _confirm_students(term: Term, identities: Identities) -> None:
    """Moodle lists only students for grading, which settles the role of whoever is there."""
    people = {term.roster[identities.student(one).id].person for one in identities.participants}
    entries = (entry for person, entry in term.roster.registered.items() if person in people)
    term.add([amended(entry, role="student") for entry in entries if entry.role == "unknown"])


def _note_the_rest(
    store: Store, identities: Identities, authors: list[Author], live: bool, is_outdated: bool
) -> None:
    """Those with no files join the class, and are no zero if Moodle says that they handed something in."""
    roster, missing = store.term.roster, []
    here = {roster[author.student.id].person for author in authors}
    others = {identities.student(one): one for one in identities.participants}
    others = {s: one for s, one in others.items() if (s.email or roster[s.id].person) not in here}
    others = {
        s: one
        for s, one in others.items()
        if s.email or s.id in store.before or (one.submitted and not one.group)
    }
    store.term.add(event for student in others for event in roster.news(student))
    for student, one in others.items():
        held = store.before.get(student.id)
        if held and _is_gone(held.hand_in, one, live):
            is_sure = live or store.overrule or _is_after(store, identities.participants, one, held)
            if is_sure and not is_outdated:
                gone = HandIn(student=student.id, time=held.last, refusal=Note("gone-from-moodle"))
                store.put(gone, reported=False)
                store.collected.refused.append(student.id)
                store.collected.warnings.append(f"{student.id}: {_GONE}")
            elif not is_outdated:
                store.collected.warnings.append(f"{student.id}: {_MAYBE_GONE}")
        elif not live and (one.reopened or one.draft):
            if drafts.last_submitted(store, HandIn(student=student.id)):
                store.collected.warnings.append(f"{student.id}: {_STILL_COUNTS}")
            else:
                store.put(HandIn(student=student.id, refusal=drafts.EARLIER_ATTEMPT))
        elif one.submitted and (not held or (one.time and held.last and one.time > held.last)):
            refusal = Note("no-files")
            store.put(HandIn(student=student.id, time=one.time, refusal=refusal), reported=False)
            missing.append(str(one))
    if missing:
        store.collected.warnings.append(
            f"Según Moodle entregaron, pero no vienen sus archivos: {listed(missing)}."
        )


def _is_gone(held: HandIn, one: Participant, live: bool) -> bool:
    """For someone with no files in Moodle: whether the hand-in that came from there is no longer theirs."""
    if held.by_hand or not held.from_moodle:
        return False
    # A worksheet's draft may follow a submitted attempt, and its time stands for a state that is not known.
    has_attempt = one.submitted or (not live and (one.draft or one.time))
    return agreement.has_left_team(held, one) or not has_attempt


def _is_after(store: Store, everyone: list[Participant], one: Participant, held: handins.Counting) -> bool:
    """Whether a worksheet shows something that happened after this participant's hand-in."""
    if agreement.has_left_team(held.hand_in, one):
        return True
    if any(handins.is_before(held.last, other.time) for other in everyone):
        return True
    due = one.due or store.term.conditions(store.assignment, held.hand_in.student).due
    return one.overdue and handins.is_before(held.last, due)


def _doubts(authors: list[Author], roster: Roster, listing: Listing | None) -> Iterator[str]:
    if listing and listing.limits:
        yield f"{listing.limits} Las demás entregas debe recogerlas quien las vea."
    if listing and listing.blind:
        yield "La corrección es a ciegas. Cuando reveles las identidades, recoge de nuevo: no se pierde nada."
    elif unknown := [a.student.name for a in authors if not roster[a.student.id].identified]:
        remedy = "Moodle no da su correo" if listing else "Falta la hoja de calificaciones (--worksheet)"
        yield (
            f"{remedy}, y un nombre no basta para saber de quién es una entrega. Se corregirán, pero sin "
            f"unirse a las demás tareas de su autor, {counted(len(unknown), 'entrega')}: {listed(unknown)}. "
            "Repite la orden con una hoja que tenga sus correos: no se pierde nada."
        )
    if untimed := sum(author.origin.time is None for author in authors):
        yield f"No viene la hora de {counted(untimed, 'entrega')}: sin ella no se descuenta ningún retraso."


def _retire_team_placeholders(store: Store, authors: list[Author]) -> None:
    """A team collected without its worksheet stood as one student, until its members were known."""
    teams = {author.origin.number: author.origin.label for author in authors if author.origin.team}
    for student, now in store.before.items():
        old = now.hand_in
        if not old.team and old.number in teams and names.likeness(old.label, teams[old.number]):
            store.withdraw(student)
            members = [
                one.student.id for one in authors if one.origin.team and one.origin.number == old.number
            ]
            own = [
                e
                for e in store.term.journal.about(store.assignment, student)
                if isinstance(e, WholeGrade | Deadline)
            ]
            store.term.add(replace(event, student=id, via="") for event in own for id in members)
            store.collected.warnings.append(f"La entrega de «{old.label}» pasa a cada miembro del grupo.")
