"""Collecting a download from Moodle, or a folder with a class's work. The originals are only read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.intake import layouts, sources
from nnetcourse.grading.intake.identities import Author, Identities
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.store import Collected, Store
from nnetcourse.grading.moodle.worksheet import Worksheet
from nnetcourse.spanish import counted, listed

Delivery = tuple[Parcel, Author]


def collect_files(store: Store, source: Path, worksheet: Path | None) -> Collected:
    course, sheet = store.term.course, Worksheet.read(worksheet) if worksheet else None
    with _entries(course, source) as entries:
        parcels, strays = layouts.parcels(entries, store.assignment, course.assignments(), source.stem)
        if not parcels:
            raise CourseError(
                f"En «{source}» no hay entregas. Debe ser el zip de Moodle, o tener una carpeta o un "
                "cuaderno por estudiante, con su correo o su usuario por nombre."
            )
        deliveries = _address(store, parcels, sheet)
        for parcel, author in deliveries:
            store.put(store.unpack(parcel.entries, replace(author.origin, student=author.student.id)))
    _retire_team_placeholders(store, deliveries)
    if strays:
        store.collected.warnings.append(f"No son de ninguna entrega: {listed(strays)}.")
    collected = store.commit()
    if worksheet:
        write_atomically(course.worksheet(store.assignment), worksheet.read_bytes())
    return collected


@contextmanager
def _entries(course: Course, source: Path) -> Iterator[list[sources.Member]]:
    if not source.exists():
        raise CourseError(f"No existe «{source}».")
    where, submitted = source.resolve(), course.root / "submitted"
    if submitted.is_relative_to(where) or (source.is_dir() and where.is_relative_to(submitted)):
        raise CourseError(f"«{source}» es parte del curso, o lo contiene. Indica la carpeta de las entregas.")
    with ExitStack() as stack:
        try:
            if source.is_dir():
                entries = sources.in_folder(source)
            else:
                entries = stack.enter_context(sources.in_zip(source, sources.CLASS_LIMIT))
            sources.CLASS_LIMIT.check(len(entries), sum(entry.size for entry in entries))
        except sources.Refused as error:
            raise CourseError(f"No se recogió nada: «{source}» {error}.") from error
        except sources.DAMAGED as error:
            raise CourseError(f"«{source}» no es un zip, o está incompleto. Descárgalo de nuevo.") from error
        yield entries


def _address(store: Store, parcels: list[Parcel], sheet: Worksheet | None) -> list[Delivery]:
    """Each submission with its author. The authors, and the rest of the worksheet, join the class."""
    term, identities = store.term, Identities(store, sheet)
    merged: dict[str, Delivery] = {}
    for parcel in parcels:
        for author in identities.authors(parcel):
            first, by = merged.get(author.student.id, (replace(parcel, entries=[]), author))
            merged[author.student.id] = replace(first, entries=first.entries + parcel.entries), by
    authors = [author for _, author in merged.values()]
    if sheet and not any(author.listed for author in authors):
        raise CourseError(
            f"Ninguna entrega es de un participante de «{sheet.path}». Moodle los numera de nuevo en "
            "cada tarea: descarga la hoja y el zip de la misma. Si es por grupos, la hoja necesita su "
            "columna «Grupo»."
        )
    term.add(event for author in authors for event in term.roster.news(author.student))
    roster = term.roster
    here = {roster[id].person for id in merged}
    others = {identities.student(row): row for row in identities.rows if row.email and row.email not in here}
    term.add(event for student in others for event in roster.news(student))
    store.collected.warnings += _doubts(authors, term.roster, sheet)
    missing = []
    for student, row in others.items():
        time, held = identities.times.get(row.participant), store.before.get(student.id)
        if row.submitted and (not held or (time and held.last and time > held.last)):
            refusal = "Según Moodle entregó, pero faltan sus archivos."
            store.put(HandIn(student=student.id, time=time, refusal=refusal), reported=False)
            missing.append(row.name or row.email)
    if missing:
        store.collected.warnings.append(
            f"Según la hoja entregaron, pero no vienen sus archivos: {listed(missing)}."
        )
    return list(merged.values())


def _doubts(authors: list[Author], roster: Roster, sheet: Worksheet | None) -> Iterator[str]:
    if unknown := [a.student.name for a in authors if not roster[a.student.id].identified]:
        remedy = "No está su correo en la hoja" if sheet else "Falta la hoja de calificaciones (--worksheet)"
        yield (
            f"{remedy}, y un nombre no basta para saber de quién es una entrega. Se corregirán, pero sin "
            f"unirse a las demás tareas de su autor, {counted(len(unknown), 'entrega')}: {listed(unknown)}. "
            "Repite la orden con una hoja que tenga sus correos: no se pierde nada."
        )
    if untimed := sum(author.origin.time is None for author in authors):
        yield f"No viene la hora de {counted(untimed, 'entrega')}: sin ella no se descuenta ningún retraso."
    if sheet and (extended := [row.name or row.get("id") for row in sheet.rows if row.extended]):
        yield f"Tienen prórroga en Moodle; dásela con «nnetcourse due --student»: {listed(extended)}."


def _retire_team_placeholders(store: Store, deliveries: list[Delivery]) -> None:
    """A team collected without its worksheet stood as one student, until its members were known."""
    teams = {(author.origin.label, author.origin.number) for _, author in deliveries if author.origin.team}
    for student, now in store.before.items():
        if not now.hand_in.team and (now.hand_in.label, now.hand_in.number) in teams:
            store.withdraw(student)
            store.collected.warnings.append(
                f"La entrega de «{now.hand_in.label}» pasa a cada miembro del grupo."
            )
