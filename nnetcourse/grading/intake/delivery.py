"""From parcels, and Moodle's list if there is one, to the journal. Files and web services both come here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import Deadline, HandIn, WholeGrade
from nnetcourse.grading.course.notes import Note
from nnetcourse.grading.course.roster import Roster, amended
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import drafts
from nnetcourse.grading.intake.agreement import require_agreement
from nnetcourse.grading.intake.due_dates import take_dates
from nnetcourse.grading.intake.identities import Author, Identities, check_names
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.store import Collected, Store
from nnetcourse.grading.moodle import names
from nnetcourse.grading.moodle.participants import Listing
from nnetcourse.spanish import counted, listed

_STILL_COUNTS = (
    "En Moodle tiene un intento sin enviar. Sigue contando la última entrega enviada que se recogió."
)
_SAME_FILES = (
    "Según la hoja entregó de nuevo, pero el zip trae los mismos archivos. Si el zip es anterior a la hoja, "
    "descarga los dos y repite la orden."
)
_NOT_IN_SHEET = (
    "Según la hoja no ha entregado, pero sigue contando lo que se recogió. Si retiró su entrega, borra su "
    "carpeta de esta tarea en submitted/."
)


def deliver(store: Store, parcels: list[Parcel], listing: Listing | None) -> Collected:
    if listing:
        check_names(store.term.roster, listing)
    term, identities = store.term, Identities(store.term, store.assignment, listing)
    if listing and not store.overrule:
        require_agreement(term, store.assignment, listing)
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
    _note_the_rest(store, identities, authors, bool(listing and listing.live))
    dates = take_dates(term, store.assignment, listing, store.overrule) if listing else []
    store.collected.warnings += _doubts(authors, term.roster, listing)
    for id, (parcel, author) in merged.items():
        _take(store, parcel, replace(author.origin, student=id, listed=parcel.listed))
        for attempt, by in earlier[id]:
            store.put_earlier(
                store.unpack(attempt.entries, replace(by.origin, student=id, listed=attempt.listed))
            )
    _retire_team_placeholders(store, authors)
    collected = store.commit()
    collected.warnings += dates
    return collected


def _take(store: Store, parcel: Parcel, origin: HandIn) -> None:
    """Store a parcel as one student's hand-in, unless it is a draft that must not count."""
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
        is_later = origin.time - held.last >= timedelta(minutes=1)
        if is_later and hand_in.parcel == held.hand_in.parcel != "":
            store.collected.warnings.append(f"{origin.student}: {_SAME_FILES}")


def _confirm_students(term: Term, identities: Identities) -> None:
    """Moodle lists only students for grading, which settles the role of whoever is there."""
    people = {term.roster[identities.student(one).id].person for one in identities.participants}
    entries = (entry for person, entry in term.roster.registered.items() if person in people)
    term.add([amended(entry, role="student") for entry in entries if entry.role == "unknown"])


def _note_the_rest(store: Store, identities: Identities, authors: list[Author], live: bool) -> None:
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
        if not live and (one.reopened or one.draft):
            if drafts.last_submitted(store, HandIn(student=student.id)):
                store.collected.warnings.append(f"{student.id}: {_STILL_COUNTS}")
            else:
                store.put(HandIn(student=student.id, refusal=drafts.EARLIER_ATTEMPT))
        elif one.submitted and (not held or (one.time and held.last and one.time > held.last)):
            refusal = Note("no-files")
            store.put(HandIn(student=student.id, time=one.time, refusal=refusal), reported=False)
            missing.append(str(one))
        elif held and held.hand_in.from_moodle and not (one.submitted or held.hand_in.by_hand):
            if live:
                store.put(HandIn(student=student.id, time=held.last, refusal=Note("gone-from-moodle")))
            elif not one.time:  # the worksheet may be older than the hand-in
                store.collected.warnings.append(f"{student.id}: {_NOT_IN_SHEET}")
    if missing:
        store.collected.warnings.append(
            f"Según Moodle entregaron, pero no vienen sus archivos: {listed(missing)}."
        )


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
