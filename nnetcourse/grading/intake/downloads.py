"""Collecting a download from Moodle, or a folder with a class's work. The originals are only read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.intake import layouts, old_zips, sources
from nnetcourse.grading.intake.delivery import deliver
from nnetcourse.grading.intake.store import Collected, Store
from nnetcourse.grading.moodle.worksheet import Worksheet
from nnetcourse.spanish import listed


def collect_files(store: Store, source: Path, worksheet: Path | None) -> Collected:
    course, sheet = store.term.course, Worksheet.read(worksheet) if worksheet else None
    with _entries(course, source) as entries:
        parcels, strays = layouts.parcels(entries, store.assignment, course.assignments(), source.stem)
        if not parcels:
            raise CourseError(
                f"En «{source}» no hay entregas. Debe ser el zip de Moodle, o tener una carpeta o un "
                "cuaderno por estudiante, con su correo o su usuario por nombre."
            )
        listing = sheet.listing(store.term.policy.zone) if sheet else None
        if listing and not store.overrule:
            old_zips.require_not_older(store.term, store.assignment, source, parcels, listing)
            old_zips.require_not_newer(source, parcels, listing, store.term.policy.zone)
        collected = deliver(store, parcels, listing)
    if strays:
        collected.warnings.append(f"No son de ninguna entrega: {listed(strays)}.")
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
