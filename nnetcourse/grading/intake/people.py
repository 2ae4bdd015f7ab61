"""What every table of people shares: the columns that say who a row is about, and whether they agree."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.resemblance import (
    Name,
    documents_differ,
    identifying,
    is_anothers,
    names_agree,
    words,
)
from nnetcourse.grading.course.roster import Roster, Student
from nnetcourse.spanish import folded, listed

_MOST_PROBLEMS = 20
#: Folded, as Moodle and universities write them.
TITLES = {
    "email": (
        *("correo", "correo electronico", "direccion de correo", "direccion de correo electronico"),
        *("direccion email", "correo institucional", "email", "e mail", "email address", "mail"),
        *(
            "adreca electronica",
            "adreca de correu",
            "adreca de correu electronic",
            "correu",
            "correu electronic",
        ),
    ),
    "login": ("usuario", "nombre de usuario", "login", "username", "user", "usuari", "nom dusuari"),
    "dni": (
        "dni",
        "nif",
        "nie",
        "dninie",
        "dni nie",
        "nifnie",
        "dnipasaporte",
        "dni pasaporte",
        "dniniepasaporte",
        "dnipassaport",
    ),
    "document": (
        *("documento", "documento de identidad", "no documento", "identificacion", "pasaporte", "cedula"),
        *("numero de id", "id number", "idnumber", "niu", "nia", "expediente"),
        *("document", "document didentitat", "passaport", "numero id", "numero did", "expedient"),
    ),
    "name": ("nombre", "nombres", "first name", "firstname", "name", "nom"),
    "surnames": ("apellidos", "apellido", "last name", "lastname", "surname", "cognoms", "cognom"),
    "first": (
        *("primer apellido", "apellido 1", "apellido1", "1er apellido", "apellido paterno"),
        *("primer cognom", "cognom 1", "cognom1"),
    ),
    "second": (
        *("segundo apellido", "apellido 2", "apellido2", "2o apellido", "apellido materno"),
        *("segon cognom", "cognom 2", "cognom2"),
    ),
    "full": (
        *("apellidos nombre", "apellidos y nombre", "nombre completo", "nombre y apellidos", "full name"),
        *("cognoms nom", "cognoms i nom", "nom complet", "nom i cognoms"),
        *("alumno", "alumnoa", "estudiante", "alumne", "estudiant", "alumna", "student", "student name"),
        *("nombre del alumno", "nombre del alumnoa", "nombre alumno", "nombre del estudiante"),
        *("nombre estudiante", "nombre completo del usuario", "nom de lalumne", "nom de lestudiant"),
    ),
}
_SUMMARY = re.compile(r"(total(es)?|media|promedio|suma|fuente(?= )|nota media)\b.*")
#: A word that is in no person's name: «Participante 17» and «Equipo B» are labels.
_LABEL = re.compile(r"\d+|participante?\d*|grupo?|group|equipo?|team|anonim[oa]?")
_NOTHING = {"", "na", "nd", "null", "none", "nan"}


def address(row: dict[str, str]) -> str:
    """In lower case, and without what a mail program puts around it."""
    text = row.get("email", "")
    if not text and "@" in row.get("login", ""):
        text = row["login"]
    text = re.sub(r".*<(.*)>|^mailto:|^'", r"\1", text.lower())
    return "" if folded(text) in _NOTHING and "@" not in text else text


def login(row: dict[str, str]) -> str:
    return "" if "@" in (text := row.get("login", "")) or text == "-" else text


def document(row: dict[str, str]) -> str:
    """A spreadsheet drops a DNI's leading zeros, which are put back."""
    dni, other = (row.get(key, "").lstrip("'") for key in ("dni", "document"))
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text := dni or other, re.IGNORECASE):
        raise ValueError(f"la hoja de cálculo ha convertido un documento en «{text}»: dale formato de texto")
    if found := re.fullmatch(r"(\d{5,8})([A-Z]?)", re.sub(r"[.,]00?$|[ .,-]", "", dni.upper())):
        return found[1].zfill(8) + found[2]
    return "" if folded(text) in _NOTHING else text


def names(row: dict[str, str]) -> tuple[str, str]:
    """The surnames, if they can be told apart, and the rest."""
    surnames = row.get("surnames") or f"{row.get('first', '')} {row.get('second', '')}".strip()
    if surnames and row.get("name"):
        return surnames, row["name"]
    before, comma, after = (surnames or row.get("full") or row.get("name", "")).partition(",")
    if comma:
        return before.strip(), after.strip()
    return (surnames, "") if surnames else ("", before)


def name(row: dict[str, str]) -> str:
    """The whole of it, with the surnames last."""
    return " ".join(reversed(names(row))).strip()


def join_command(before: str, now: str) -> str:
    """What to type to make one person of these two addresses or logins."""
    return f"«nnetcourse roster --join {shlex.quote(before)} {shlex.quote(now)}»"


def is_summary(row: dict[str, str], who: str) -> bool:
    """A row of totals or a footnote, under the people. ``who`` is what would identify it, if anything."""
    texts = [who] if who else row.values()
    return any("@" not in text and _SUMMARY.fullmatch(folded(text)) for text in texts)


class Directory:
    """Finds the person whom a row is about. A name is never enough, but it can rule a person out.

    If it is ``joining``, as a class list's is, a document alone gives nobody a new address or login: the
    names must be there, and agree.
    """

    def __init__(self, roster: Roster, *, joining: bool = False) -> None:
        self._roster, self._joining = roster, joining
        self._documents = defaultdict(list)
        for person, entry in roster.registered.items():
            if found := identifying(entry.document):
                self._documents[found.number].append((found, person))

    def people(self, row: dict[str, str]) -> list[str]:
        """All whom its address, its login and its document point to.

        Raises ValueError if the rest of the row says that it is about someone else.
        """
        ids = (self._roster.id_of(handle) for handle in (address(row), login(row)))
        named = list(dict.fromkeys(self._roster[id].person for id in ids if id))
        holders = self._holders(document(row))
        # Two who were parted may be left with one document.
        found = named if set(named) & set(holders) else named + holders
        if len(found) == 1 or self.joinable(found):
            for person in found:
                self._check(row, person, by_document=person not in named)
        return found

    def may_be_named_in(self, cells: list[str]) -> bool:
        """Whether these cells, of any columns, have someone's address, login, document or name."""
        if any(self._roster.id_of(cell) or (len(cell) > 6 and self._holders(cell)) for cell in cells):
            return True
        said = words(" ".join(cells))
        return any(len(name & said) >= max(2, len(name) - 1) for name in self._all_names)

    def joinable(self, people: list[str]) -> bool:
        """Whether a row may show them to be one, as a login and an address that were two strangers."""
        if len(people) != 2 or self._roster.parted(*(self._student(person).id for person in people)):
            return False
        both_listed = all(person in self._roster.registered for person in people)
        return not both_listed and not all("@" in person for person in people)

    def mixed(self, people: list[str]) -> ValueError:
        """The error for a row that points to all these."""
        whose = " y de ".join(str(self._student(person)) for person in people)
        command = join_command(people[-1], people[0])
        return ValueError(
            f"mezcla datos de {whose}. Corrige la fila o, si son una persona, ejecuta {command}"
        )

    def _student(self, person: str) -> Student:
        return self._roster[self._roster.people[person][0]]

    def _holders(self, text: str) -> list[str]:
        if not (wanted := identifying(text)):
            return []
        return [person for own, person in self._documents.get(wanted.number, ()) if own.matches(wanted)]

    def _names(self, person: str) -> list[Name]:
        """Those that they have had, but for labels."""
        return [one for one in self._roster.profile(person).names if not _is_label(one)]

    @cached_property
    def _all_names(self) -> set[Name]:
        known = (person for person in self._roster.people if self._student(person).identified)
        return {one for person in known for one in self._names(person)}

    def check_name(self, row: dict[str, str], person: str) -> None:
        """Raises ValueError if a row that is about ``person`` gives a name that plainly is not theirs."""
        given = name(row)
        # A column «Estudiante» may hold addresses or logins.
        if "@" in given or self._roster.id_of(given) in self._roster.people[person]:
            return
        if not _is_label(words(given)) and is_anothers(words(given), self._names(person), self._all_names):
            raise ValueError(
                f"el nombre «{given}» no es el de {self._student(person)}. Corrige la fila o, si es la misma "
                f"persona, ejecuta antes {_name_command(person, row)}"
            )

    def _check(self, row: dict[str, str], person: str, by_document: bool) -> None:
        known, handle = self._roster.profile(person), address(row) or login(row)
        agree = names_agree([words(name(row))], known.names)
        if agree:
            self.check_name(row, person)
            return
        theirs, ours = self._student(person), f"{name(row)} ({handle})" if name(row) else handle
        if (
            agree is False
            and handle in known.addresses - {theirs.address}
            and documents_differ(document(row), known.document)
        ):
            raise ValueError(
                f"{ours} tiene un correo anterior de {theirs}, que en este curso sigue siendo suyo. Si es "
                "otra persona, ponle otro correo en la fila"
            )
        if handle and handle.lower() not in known.addresses | known.logins:
            shared = f"el documento «{document(row)}»" if by_document else f"el usuario «{login(row)}»"
            remedy = "Corrige la fila"
            if "@" in handle:
                remedy += f" o, si son una persona, ejecuta {join_command(person, handle)}"
            if agree is False:
                raise ValueError(f"{ours} tiene {shared}, que es de {theirs}. {remedy}")
            if self._joining and by_document:
                doubt = "y falta un nombre con que comprobarlo"
                raise ValueError(f"{ours} tiene {shared}, que es de {theirs}, {doubt}. {remedy}")
        if by_document and is_anothers(words(name(row)), known.names):
            raise ValueError(
                f"{name(row)} tiene el documento «{document(row)}», que es de {theirs}. Corrige la fila o, "
                f"si es la misma persona, ejecuta antes {_name_command(person, row)}"
            )
        if agree is False and documents_differ(document(row), known.document):
            raise ValueError(
                f"{ours} tiene otro nombre y otro documento que {theirs}. Corrige la fila o, si es la misma "
                f"persona, ejecuta antes {_name_command(person, row)}"
            )
        self.check_name(row, person)


def _is_label(name: Name) -> bool:
    return any(map(_LABEL.fullmatch, name)) or name <= _NOTHING


def _name_command(person: str, row: dict[str, str]) -> str:
    text = ", ".join(filter(None, names(row)))
    return f"«nnetcourse roster --name {shlex.quote(person)} {shlex.quote(text)}»"


def refuse(path: Path, problems: dict[int, ValueError]) -> None:
    """One error names all the rows that are wrong."""
    if problems:
        raise refusal(f"«{path}»", (f"línea {line}: {why}" for line, why in problems.items()))


def refusal(source: str, problems: Iterable[str]) -> CourseError:
    lines = listed((f"  {problem}" for problem in problems), _MOST_PROBLEMS, "\n")
    return CourseError(f"No se ha importado nada. Hay errores en {source}:\n{lines}")
