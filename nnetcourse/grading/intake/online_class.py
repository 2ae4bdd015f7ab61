"""The class list, from the Moodle courses that the assignments are linked to."""

from collections import defaultdict

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import MoodleLink
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.class_lists import ClassList, Row, role_in
from nnetcourse.grading.moodle import tokens
from nnetcourse.grading.moodle.enrolments import Enrolled, enrolled
from nnetcourse.spanish import listed


def linked_courses(term: Term) -> list[tuple[str, int]]:
    """Each one's site and id."""
    links = (latest(term.journal.about(name), MoodleLink) for name in term.course.assignments())
    if not (courses := sorted({(link.site, link.course) for link in links if link})):
        raise CourseError(
            "Ninguna tarea está enlazada con Moodle, y la lista se trae del curso de las que lo están. "
            "Enlaza una con «nnetcourse moodle DIRECCIÓN --link TAREA=NÚMERO»."
        )
    return courses


def fetch(courses: list[tuple[str, int]]) -> ClassList:
    """Everyone in any of them. It is partial if Moodle may be hiding someone from this teacher."""
    sites = {url: tokens.site(url) for url in dict(courses)}
    everyone = [one for url, course in courses for one in enrolled(sites[url], course)]
    enrolments = defaultdict(list)
    for one in everyone:
        if one.email:
            enrolments[one.email, one.user].append(one)
    if not enrolments:
        raise CourseError("Moodle no da el correo de ningún participante. Importa la lista de un archivo.")
    warnings = []
    if hidden := [one.name for one in everyone if not one.email]:
        warnings.append(
            "Moodle no da el correo de estas personas, así que no se leen, y nadie es baja por faltar: "
            f"{listed(hidden)}."
        )
    if any(one.suspended is None for one in everyone):
        warnings.append(
            "Moodle no te deja ver las matrículas suspendidas, y quizá tampoco todos los grupos: no se da de "
            "baja a nadie. Para eso hace falta el token de un profesor con permiso de edición."
        )
    rows = {f"ficha {own[0].user} ({own[0].name})": _row(own) for own in enrolments.values()}
    return ClassList("la lista de Moodle", rows, "unknown", partial=bool(warnings), warnings=warnings)


def _row(enrolments: list[Enrolled]) -> Row:
    """One user's enrolments, as a file would have them, with no column for what Moodle does not tell."""
    first = enrolments[0]
    row = {"email": first.email, "document": first.document, "full": first.name}
    if first.surnames:
        row |= {"name": first.given_name, "surnames": first.surnames}
    roles = ", ".join(role for one in enrolments for role in one.roles)
    if role_in(roles) != "unknown":
        row["role"] = roles
    if any(one.groups is not None for one in enrolments):
        row["group"] = ", ".join(sorted({name for one in enrolments for name in one.groups or ()}))
    if all(one.suspended is not None for one in enrolments):
        row["state"] = "baja" if all(one.suspended for one in enrolments) else "activo"
    return row
