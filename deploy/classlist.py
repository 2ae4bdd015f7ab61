"""Who may use the Hub, and as what. The list is the course's own, and is read as ``roster`` reads it."""

import re
from collections.abc import Sequence
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.intake import class_lists, people, registering
from nnetcourse.grading.intake.class_lists import ClassList, Row
from nnetcourse.spanish import folded

#: These get the solutions, so a role that only contains such a word, as «personal no docente», will not do.
_INSTRUCTOR = ("profesor", "profesora", "professor", "professora", "docente", "instructor", "teacher")
_LOGIN = re.compile(r"[a-z0-9][a-z0-9_.-]{0,31}(?<!\.)")


def read(path: Path, columns: Sequence[str] = ()) -> ClassList:
    """The list in a file, with the ``--column`` options. One error names all the rows that are wrong."""
    if not path.is_file():
        raise CourseError(f"No existe el archivo «{path}».")
    found = class_lists.read(path, columns, needed=({"login"}, {"role"}))
    problems = [f"{place}: {problem}" for place, row in found.rows.items() if (problem := _problem(row))]
    if problems:
        raise people.refusal(found.source, problems)
    registering.check(found)
    if not logins(found, "staff"):
        raise CourseError(f"En «{path}» no hay nadie con el rol «profesor». La lista es de toda la clase.")
    return found


def logins(class_list: ClassList, role: str) -> tuple[str, ...]:
    """Those of the people with this role, ``student`` or ``staff``, who have not withdrawn."""
    rows = (row for row in class_list.rows.values() if class_lists.role(row) == role)
    return tuple(dict.fromkeys(row["login"].lower() for row in rows if not class_lists.withdrawn(row)))


def _problem(row: Row) -> str:
    """Why the row cannot be given an account; empty if it can."""
    login, role = row["login"].lower(), row["role"]
    if not login:
        return "falta el usuario"
    if "@" in login:
        return f"«{login}» es un correo; el usuario es el nombre de la cuenta, sin @"
    if not _LOGIN.fullmatch(login) or login.isdigit():
        return (
            f"el usuario «{login}» no vale: hasta 32 letras sin tilde, cifras, puntos y guiones, "
            "y no solo cifras"
        )
    if class_lists.role_in(role) != "student" and folded(role) not in _INSTRUCTOR:
        return f"el rol de «{login}» es «{role}», y debe ser «estudiante» o «profesor»"
    return ""
