"""What Moodle's or the university's list of the class says, whoever the course already knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nnetcourse import tables
from nnetcourse.columns import named_columns, records
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.roster import Role
from nnetcourse.grading.intake import people
from nnetcourse.spanish import folded, listed

Row = dict[str, str]
_TITLES = people.TITLES | {
    "group": ("grupo", "grupos", "group", "groups", "grup", "grups", "grupo de teoria", "grupo de matricula"),
    "role": ("rol", "roles", "role", "rols"),
    "state": ("estado", "estatus", "status", "situacion", "estado de la matricula", "estat", "situacio"),
    "withdrawn": ("baja", "baixa"),
}
#: What ``--column`` takes.
_WORDS = {
    **{"correo": "email", "usuario": "login", "dni": "dni", "documento": "document"},
    **{"nombre": "name", "apellidos": "surnames", "apellido1": "first", "apellido2": "second"},
    **{"nombre-completo": "full", "grupo": "group", "rol": "role", "estado": "state", "baja": "withdrawn"},
}
#: The titles of Moodle's export of the participants, by language and in lower case.
_MOODLE_EXPORTS = (
    ({"nombre", "apellido(s)", "dirección de correo"}, "grupos"),
    ({"nom", "cognoms", "adreça electrònica"}, "grups"),
    ({"first name", "last name", "email address"}, "groups"),
    ({"first name", "surname", "email address"}, "groups"),
)
_STUDENT = re.compile("estudiant|alumn|student")
_STAFF = re.compile("profess?or|docent|instructor|teacher|gestor|manager")
_GONE = re.compile(
    r"(baja|baixa)\b.*|.* (baja|baixa)|(matricula )?(anull?ad|cancell?ad|suspendid|inactiv)[oa]"
    r"|suspended|inactive|suspesa?|inactiu|anullat|cancellat"
)
#: What turns a withdrawal into one that has not happened, as in «Baja denegada».
_UNSETTLED = re.compile(
    r"^(no|sin|sense|alta) |\b(deneg|rechaz|rebutj|desestim|revoc|soll?icit|pendi?ent|tramit)"
)
_HERE = re.compile(r"|alta|(activ|matriculad|inscrit)(o|a|oa)|active|enrolled|actiu|matriculat|inscrit")
_NO_GROUP = ("no hay grupos", "sin grupo", "no groups", "sense grup", "sense grups", "no hi ha grups")


@dataclass(frozen=True)
class ClassList:
    #: What to call it in a message.
    source: str
    #: By where each is, as «línea 5», its cells by the keys of ``_TITLES``. A key that it lacks says nothing.
    rows: dict[str, Row]
    #: The role of a newcomer whose row has none.
    role: Role = "student"
    #: Whether it is only a part of the class, so that those missing from it have not left.
    partial: bool = False
    warnings: list[str] = field(default_factory=list)
    #: The logins of those who have left, even if it is partial.
    gone: Sequence[str] = ()


def read(
    path: Path, columns: Sequence[str] = (), needed: Sequence[set[str]] = ({"email", "login"},)
) -> ClassList:
    """The rows of a CSV or a workbook that are about somebody. ``columns`` are the ``--column`` options.

    The header must have a key of each set that is ``needed``.
    """
    named = named_columns(columns, _WORDS)
    rows, skipped = {}, []
    for line, row in records(path, _TITLES, *needed, named=named, words=_WORDS).items():
        if _is_nobody(row):
            skipped.append(str(line))
        else:
            rows[f"línea {line}"] = row
    if not rows:
        raise CourseError(
            f"«{path}» no tiene estudiantes: hace falta una fila por persona, bajo la cabecera."
        )
    found = ClassList(f"«{path}»", rows, "unknown" if tables.read(path, _is_moodles) else "student")
    if skipped:
        found.warnings.append(f"Líneas que no son de estudiantes, y no se leen: {listed(skipped)}.")
    return found


def _is_moodles(header: list[str]) -> bool:
    """Whether it is that of the participants' export. A site may add columns; an older one has no groups."""
    titles = {title.lower() for title in header if title}
    return any(titles == own or titles >= {*own, groups} for own, groups in _MOODLE_EXPORTS)


def _is_nobody(row: Row) -> bool:
    """Whether it is empty, a footnote or a row of totals."""
    if people.login(row) and role_in(row.get("role", "")) != "unknown":
        return False
    filled = [text for text in row.values() if text]
    if len(filled) == 1 and "@" not in filled[0] and re.search(r":|\d \w", filled[0]):
        return True
    who = people.address(row) or people.login(row)
    return not filled or (people.is_summary(row, who) and len(filled) < 3)


def role_in(text: str) -> Role:
    """What these names of roles make someone. A student who has another role too is a student."""
    if _STUDENT.search(folded(text)):
        return "student"
    return "staff" if _STAFF.search(folded(text)) else "unknown"


def role(row: Row) -> Role | None:
    """None if the row has no such column."""
    if "role" not in row:
        return None
    found = role_in(row["role"]) if folded(row["role"]) else "student"
    if found == "unknown":
        raise ValueError(f"el rol «{row['role']}» debe ser «estudiante» o «profesor»")
    return found


def withdrawn(row: Row) -> bool | None:
    """None if the row has no column that could say so."""
    if "state" not in row and "withdrawn" not in row:
        return None
    state = folded(row.get("state", ""))
    if _GONE.fullmatch(state) and not _UNSETTLED.search(state):
        return True
    if not _HERE.fullmatch(state):
        raise ValueError(f"el estado «{row['state']}» debe ser «activo» o «baja»")
    return folded(row.get("withdrawn", "")) not in ("", "no", "n", "0", "false", "falso", "fals")


def group(row: Row) -> str | None:
    """Their groups, with commas between; None if the row has no such column."""
    if "group" not in row:
        return None
    return "" if folded(row["group"]) in ("", *_NO_GROUP) else row["group"]
