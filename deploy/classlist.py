"""The list of students and instructors, as a spreadsheet or a text editor saves it."""

import re
from dataclasses import dataclass
from pathlib import Path

from nnetcourse import columns
from nnetcourse.errors import CourseError
from nnetcourse.spanish import folded, listed

_COLUMNS = {
    "login": ("usuario", "nombre de usuario", "login", "user", "username"),
    "role": ("rol", "roles", "role"),
    "first_name": ("nombre", "nombre completo", "name", "first name", "firstname"),
    "last_name": ("apellidos", "last name", "lastname", "surname"),
    "email": ("correo", "correo electronico", "direccion de correo", "email", "e mail", "email address"),
}
_STUDENT = ("estudiante", "alumno", "alumna", "student")
_INSTRUCTOR = ("profesor", "profesora", "docente", "instructor", "teacher")
_LOGIN = re.compile(r"[a-z0-9][a-z0-9_.-]{0,31}(?<!\.)")
_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Person:
    login: str
    teaches: bool
    first_name: str = ""
    last_name: str = ""
    email: str = ""


def read(path: Path) -> list[Person]:
    """The people in the file, in its order. One error names all the rows that are wrong."""
    people: dict[str, Person] = {}
    by_email: dict[str, str] = {}
    problems = []
    for line, fields in _rows(path).items():
        try:
            person = _person(fields)
            if people.setdefault(person.login, person) != person:
                raise ValueError(f"«{person.login}» ya está más arriba con otros datos")
            # Grading takes two students with one address for the same person.
            if person.email and by_email.setdefault(person.email.lower(), person.login) != person.login:
                raise ValueError(f"el correo «{person.email}» ya es de otra persona")
        except ValueError as problem:
            problems.append(f"  línea {line}: {problem}")
    if problems:
        lines = listed(problems, _MOST_PROBLEMS, "\n")
        raise CourseError(f"Hay errores en «{path}»:\n{lines}")
    if not any(person.teaches for person in people.values()):
        raise CourseError(f"En «{path}» no hay nadie con el rol «profesor». La lista es de toda la clase.")
    return list(people.values())


def _rows(path: Path) -> dict[int, dict[str, str]]:
    """The known fields of each row, by line."""
    if not path.is_file():
        raise CourseError(f"No existe el archivo «{path}».")
    if not (rows := columns.records(path, _COLUMNS, {"login"}, {"role"})):
        raise CourseError(
            f"«{path}» debe ser un CSV o un .xlsx con una fila de cabecera que tenga las columnas «usuario» "
            "y «rol», y una fila por persona."
        )
    return rows


def _person(fields: dict[str, str]) -> Person:
    login, role = fields.pop("login").lower(), fields.pop("role")
    if not login:
        raise ValueError("falta el usuario")
    if "@" in login:
        raise ValueError(f"«{login}» es un correo; el usuario es el nombre de la cuenta, sin @")
    if not _LOGIN.fullmatch(login) or login.isdigit():
        raise ValueError(
            f"el usuario «{login}» no vale: hasta 32 letras sin tilde, cifras, puntos y guiones, "
            "y no solo cifras"
        )
    if folded(role) not in _STUDENT + _INSTRUCTOR:
        raise ValueError(f"el rol de «{login}» es «{role}», y debe ser «estudiante» o «profesor»")
    return Person(login, folded(role) in _INSTRUCTOR, **fields)
