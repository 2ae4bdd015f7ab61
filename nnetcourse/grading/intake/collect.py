"""``nnetcourse collect``."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.intake import layouts, receipts, sources
from nnetcourse.grading.intake.identities import Author, Identities
from nnetcourse.grading.intake.layouts import Parcel
from nnetcourse.grading.intake.receipts import Receipt
from nnetcourse.grading.intake.store import Collected, Store, opened
from nnetcourse.grading.moodle.worksheet import Worksheet
from nnetcourse.spanish import counted, listed

Delivery = tuple[Parcel, Author]


def collect(
    course: Course, assignment: str, source: Path | None = None, worksheet: Path | None = None
) -> Collected:
    """Bring in a Moodle zip, a folder or, with no ``source``, the exchange. The originals are only read."""
    course.require(assignment)
    if source is None:
        if worksheet:
            raise CourseError("La hoja de calificaciones acompaña al zip de Moodle: falta indicar el zip.")
        from nnetcourse.grading.intake.exchange import collect_exchange

        return collect_exchange(course, assignment)
    sheet = Worksheet.read(worksheet) if worksheet else None
    with _entries(course, source) as entries, opened(course, assignment) as store:
        parcels, strays = layouts.parcels(entries, assignment, course.assignments(), source.stem)
        if not parcels:
            raise CourseError(
                f"En «{source}» no hay entregas. Debe ser el zip de Moodle, o tener una carpeta o un "
                "cuaderno por estudiante, con su correo o su usuario por nombre."
            )
        deliveries = _address(store, parcels, sheet)
        for parcel, author in deliveries:
            _deliver(store, parcel, author)
        _retire_team_placeholders(store, deliveries)
        if strays:
            store.collected.warnings.append(f"No son de ninguna entrega: {listed(strays)}.")
    if worksheet:
        write_atomically(receipts.worksheet_copy(course, assignment), worksheet.read_bytes())
    return store.collected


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
    """Each submission with its author. The authors, and the rest of the worksheet, join the gradebook."""
    with store.course.gradebook() as gradebook:
        roster = Roster(store.course, gradebook)
        identities = Identities(store, roster, sheet)
        merged: dict[str, Delivery] = {}
        for parcel in parcels:
            for author in identities.authors(parcel):
                if earlier := merged.get(author.student.id):
                    entries = earlier[0].entries + parcel.entries
                    merged[author.student.id] = replace(earlier[0], entries=entries), earlier[1]
                else:
                    merged[author.student.id] = parcel, author
        authors = [author for _, author in merged.values()]
        if sheet and not any(author.listed for author in authors):
            raise CourseError(
                f"Ninguna entrega es de un participante de «{sheet.path}». Moodle los numera de nuevo en "
                "cada tarea: descarga la hoja y el zip de la misma. Si es por grupos, la hoja necesita su "
                "columna «Grupo»."
            )
        for author in authors:
            roster.enrol(author.student)
        for row in identities.rows:
            if row.email:
                roster.enrol(identities.student(row))
        gradebook.db.commit()
    store.collected.warnings += _doubts(authors, roster, sheet)
    here = {roster[id].person for id in (*merged, *store.course.students(store.assignment))}
    absent = [row for row in identities.rows if row.submitted and row.email and row.email not in here]
    for row in absent:
        store.refuse(identities.student(row).id, Receipt(), "Según Moodle entregó, pero faltan sus archivos.")
    if absent:
        names = listed(row.name or row.email for row in absent)
        store.collected.warnings.append(f"Según la hoja entregaron, pero no vienen sus archivos: {names}.")
    return list(merged.values())


def _doubts(authors: list[Author], roster: Roster, sheet: Worksheet | None) -> Iterator[str]:
    if unknown := [a.student.name for a in authors if not roster[a.student.id].identified]:
        remedy = "No está su correo en la hoja" if sheet else "Falta la hoja de calificaciones (--worksheet)"
        yield (
            f"{remedy}, y un nombre no basta para saber de quién es una entrega. Se corregirán, pero sin "
            f"unirse a las demás tareas de su autor, {counted(len(unknown), 'entrega')}: {listed(unknown)}. "
            "Repite la orden con una hoja que tenga sus correos: no se pierde nada."
        )
    if untimed := sum(author.time is None for author in authors):
        yield f"No viene la hora de {counted(untimed, 'entrega')}: sin ella no se descuenta ningún retraso."
    if sheet and (extended := [row.name or row.get("id") for row in sheet.rows if row.extended]):
        yield f"Tienen prórroga en Moodle; dásela con «nnetcourse due --student»: {listed(extended)}."


def _deliver(store: Store, parcel: Parcel, author: Author) -> None:
    student = author.student.id
    with store.guarded(student, author.receipt), store.staged(parcel.entries, author.receipt) as staged:
        draft, receipt = staged
        held = store.time(student)
        if author.time and held and author.time < held and not store.has(student, receipt):
            store.keep(student, "Esta entrega es anterior a la que ya estaba recogida, que se conserva.")
        else:
            store.put(student, draft, receipt, author.time)


def _retire_team_placeholders(store: Store, deliveries: list[Delivery]) -> None:
    """A team collected without its worksheet stood as one student, until its members were known."""
    teams = {(author.receipt.label, author.receipt.number) for _, author in deliveries if author.receipt.team}
    for student, receipt in list(store.receipts.items()):
        if not receipt.team and (receipt.label, receipt.number) in teams:
            store.retire(student)
            store.collected.warnings.append(
                f"La entrega de «{receipt.label}» pasa a cada miembro del grupo. "
                "Si habías puntuado a mano sus respuestas, puntúalas ahora en uno de ellos."
            )
