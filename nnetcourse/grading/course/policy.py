"""``curso.toml`` and ``limites.toml``: what a person edits. A misspelt key is refused."""

import math
import posixpath
import re
import tomllib
from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.paths import COURSE
from nnetcourse.spanish import counted, number

#: By pydantic's kind of error, what was wanted.
_WANTED = {
    "float_type": "un número, sin comillas",
    "greater_than": "un número mayor que 0",
    "greater_than_equal": "un número mayor o igual que 0",
    "less_than_equal": "un número entre 0 y {le:.7g}",
    "bool_type": "true o false, en minúsculas y sin comillas",
    "list_type": "una lista entre corchetes",
    "string_pattern_mismatch": "un texto que no esté en blanco",
    "string_type": "un texto entre comillas",
    "datetime_type": "una fecha sin comillas, como 2026-10-05T23:59:00",
    "literal_error": "el número {expected}, sin comillas: es el único formato que lee esta versión",
}
#: The keys that would be decisions, and the command for each.
DECISIONS = {
    "prorrogas": "nnetcourse due TAREA FECHA --student ESTUDIANTE",
    "puntos": "nnetcourse reweight TAREA EJERCICIO PUNTOS",
    "notas": "nnetcourse mark TAREA ESTUDIANTE NOTA",
}
Amount = Annotated[float, Field(ge=0, le=1e6)]
Cap = Annotated[float, Field(gt=0, le=1e6)]
Start = Annotated[datetime, BeforeValidator(lambda d: datetime.combine(d, time()) if type(d) is date else d)]


def _names(names: list[str]) -> list[str]:
    names = [name.strip().removesuffix(".ipynb") for name in names]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"repite «{repeated[0]}»")
    return names


Names = Annotated[list[str], Field(max_length=500), AfterValidator(_names)]


def _paths(entries: list[str]) -> list[str]:
    return [posixpath.normpath(entry.replace("\\", "/")) for entry in entries]


def _like(pattern: str, wanted: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"debe ser {wanted}; y dice {text!r}")
        return text

    return AfterValidator(check)


Module = Annotated[str, _like(r"\w+(\.\w+)*", "el nombre con el que se importa, como scipy.stats")]
Library = Annotated[
    str,
    _like(r"[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?( *[<>=!~]=? *[\w.*]+ *,?)*", "un paquete, como seaborn>=0.13"),
]
Folder = Annotated[str, _like(r"\w([\w .-]{0,58}\w)?", "un nombre de letras, cifras, espacios y guiones")]


def _zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError) as error:
        raise ValueError(f"no puede ser «{name}»: son como Europe/Madrid o America/Bogota") from error


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        keys = [str(field.alias) for field in cls.model_fields.values()]
        if isinstance(given, dict) and (unknown := [key for key in given if key not in keys]):
            raise ValueError(f"no admite «{unknown[0]}». Admite: {', '.join(keys)}")
        return given


class LatePolicy(_Table):
    """What handing in late costs."""

    per_day: float = Field(0, alias="por_dia", ge=0, le=100)
    grace: Amount = Field(0, alias="margen")
    max_days: Amount = Field(math.inf, alias="max_dias")

    def days(self, submitted: datetime, due: datetime) -> int:
        """Days begun since ``due``, by the clock of its zone. The whole of the due minute is in time."""
        if (submitted.timestamp() // 60 - due.timestamp() // 60) <= self.grace:
            return 0
        clock = submitted.astimezone(due.tzinfo).replace(second=0, microsecond=0)
        return max(1, math.ceil((clock - due.replace(second=0, microsecond=0)).total_seconds() / 86400))

    def share(self, days: int) -> float:
        """The part of the total that is lost, from 0 to 1."""
        return 1 if days > self.max_days else min(1, days * self.per_day / 100)

    def __str__(self) -> str:
        cost = f"se descuenta el {number(self.per_day)} % por día empezado"
        parts = [cost if self.per_day else "el retraso se anota, pero no descuenta nada"]
        if self.grace:
            parts.append(f"hay un margen de {counted(self.grace, 'minuto')}")
        if self.max_days < math.inf:
            parts.append(f"con más de {counted(self.max_days, 'día')}, la nota es 0")
        return "; ".join(parts)


class Subject(_Table):
    """What makes the course the instructor's own; see ``outline``."""

    name: str = Field("Curso", alias="nombre", pattern=r"\S")
    instructor: str = Field("", alias="profesor")
    logo: str = Field("", alias="logo")
    asides: bool = Field(True, alias="comparaciones")
    folder: Folder = Field("curso", alias="carpeta")
    libraries: list[Library] = Field([], alias="bibliotecas")
    forbidden: list[Module] = Field([], alias="prohibidos")
    allowed: list[Module] = Field([], alias="permitidos")
    unweighted: Names = Field([], alias="sin_nota")
    lessons: Names | None = Field(None, alias="lecciones")
    assignments: Names | None = Field(None, alias="tareas")


class HandoutPolicy(_Table):
    """When a lesson or an assignment goes out, and with which files besides those that it asks for."""

    since: Start | None = Field(None, alias="desde")
    files: Annotated[list[str], AfterValidator(_paths)] = Field([], alias="archivos")


class ListPolicy(_Table):
    """The official list's rules."""

    #: The most that someone who misses a minimum can get.
    cap: float = Field(4.9, alias="tope", ge=0, le=4.9)
    #: Whoever has none of these did not present themselves. By default, none of those that count.
    sittings: Names | None = Field(None, alias="presentado")


class AssignmentPolicy(HandoutPolicy):
    """Its rules. Decisions on it are in the journal."""

    exam: bool = Field(False, alias="examen")
    weight: Amount = Field(1, alias="peso")
    outside: bool = Field(False, alias="externa")
    #: What an outside assignment's ``puntos`` are out of.
    out_of: Cap | None = Field(None, alias="maximo")
    minimum: float = Field(0, alias="minimo", ge=0, le=10)
    resits: str = Field("", alias="recupera")
    late: LatePolicy = Field(LatePolicy.model_construct(), alias="retraso")
    #: An outside assignment's token, which we write; see ``assignments``.
    token: str = Field("", alias="id")

    @model_validator(mode="before")
    @classmethod
    def _no_decisions(cls, given: Any) -> Any:
        for key, command in DECISIONS.items():
            if isinstance(given, dict) and key in given:
                raise ValueError(f"no admite «{key}», que no es una norma. Bórralo, y usa «{command}»")
        return given

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        given = self.model_fields_set
        if self.resits and given & {"weight", "minimum"}:
            raise ValueError(f"no admite «peso» ni «minimo»: tiene los de «{self.resits}», que recupera")
        if self.outside and "late" in given:
            raise ValueError("es externa, y no admite «retraso»")
        if self.out_of and not self.outside:
            raise ValueError("no es externa, y no admite «maximo»: sus puntos son los del cuaderno")
        return self


_PLAIN = AssignmentPolicy.model_construct()


class Policy(_Table):
    format: Literal[1] = Field(1, alias="formato")
    zone: Annotated[ZoneInfo, PlainValidator(_zone)] = Field(ZoneInfo("Europe/Madrid"), alias="zona_horaria")
    subject: Subject = Field(Subject.model_construct(), alias="curso")
    late: LatePolicy = Field(LatePolicy.model_construct(), alias="retraso")
    final: ListPolicy = Field(ListPolicy.model_construct(), alias="acta")
    lessons: dict[str, HandoutPolicy] = Field({}, alias="lecciones")
    assignments: dict[str, AssignmentPolicy] = Field({}, alias="tareas")

    def of(self, assignment: str) -> AssignmentPolicy:
        own = self.assignments.get(assignment, _PLAIN)
        unweighted = assignment in self.subject.unweighted and "weight" not in own.model_fields_set
        return own.model_copy(update={"weight": 0}) if unweighted else own

    def of_lesson(self, lesson: str) -> HandoutPolicy:
        return self.lessons.get(lesson, _PLAIN)

    def weight(self, assignment: str) -> float:
        return self.of(assignment).weight

    def late_in(self, assignment: str) -> LatePolicy:
        """The course's rule, with whatever the assignment changes."""
        own = self.of(assignment).late
        return self.late.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})

    @property
    def outside(self) -> list[str]:
        """The assignments that are marked elsewhere, and have no notebook."""
        return [name for name, own in self.assignments.items() if own.outside]

    def settings(self) -> dict[str, Any]:
        """What bears on grades, by the file's keys. It makes a ``Policy`` again."""
        own = {"weight", "outside", "minimum", "resits", "late"}
        wanted: Any = {
            "late": True,
            "final": True,
            "subject": {"unweighted"},
            "assignments": {"__all__": own},
        }
        given = self.model_dump(by_alias=True, exclude_unset=True, include=wanted)
        return given | {"zona_horaria": str(self.zone)}

    def __str__(self) -> str:
        said = [f"Fuera de plazo, {self.late}.", f"Las horas son las de {self.zone}."]
        for name, own in self.assignments.items():
            if own.late.model_fields_set:
                said.append(f"En «{name}», {self.late_in(name)}.")
        return " ".join([*said, *self.of_the_final_grade()])

    def of_the_final_grade(self) -> list[str]:
        """A sentence for each rule that bears only on it."""
        said = []
        for name in dict.fromkeys([*self.assignments, *self.subject.unweighted]):
            if (own := self.of(name)).weight != 1:
                said.append(f"«{name}» pesa {own.weight:g}.")
            if own.minimum:
                said.append(f"«{name}» exige un {number(own.minimum)}.")
            if own.resits:
                said.append(f"«{name}» recupera «{own.resits}».")
        if "cap" in self.final.model_fields_set:
            said.append(f"Sin un mínimo, el tope es {number(self.final.cap)}.")
        if self.final.sittings:
            said.append(f"Se presenta quien hace: {', '.join(self.final.sittings)}.")
        return said


class _Caps(_Table):
    cell_seconds: Cap | None = Field(None, alias="segundos_por_celda")
    memory_mb: Cap | None = Field(None, alias="memoria_mb")
    disk_mb: Cap | None = Field(None, alias="disco_mb")
    tasks: Cap | None = Field(None, alias="procesos")


T = TypeVar("T", bound=_Table)


def _text(file: Path, otherwise: str = "") -> str:
    try:
        return file.read_text("utf-8-sig") if file.exists() else otherwise
    except UnicodeDecodeError as error:
        raise CourseError(
            f"«{file}» no está guardado en UTF-8, sino en otra codificación (como Windows-1252 o UTF-16). "
            "Ábrelo, y elige UTF-8 en «Guardar como»."
        ) from error


def _parse(kind: type[T], text: str, name: str, inherited: Mapping[str, Any] | None = None) -> T:
    """``inherited`` has the values of the keys that the table ``curso`` leaves out."""
    try:
        given = subject.parsed(text)
        if inherited and isinstance(own := given.get("curso", {}), dict):
            given["curso"] = {**inherited, **own}
        return kind.model_validate(given)
    except RecursionError as error:
        raise CourseError(f"{name} no se entiende: tiene demasiados corchetes anidados.") from error
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"{name} no se entiende ({error}). Se guarda en UTF-8; los textos y los correos van entre "
            "comillas, y los decimales, con punto."
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        where, context = ".".join(map(str, first["loc"])) or "el principio", first.get("ctx", {})
        wanted = _WANTED.get(first["type"], "una tabla").format(**context)
        cause = "falta" if first["type"] == "missing" else f"debe ser {wanted}; y dice {first['input']!r}"
        raise CourseError(f"En {name}, {where} {context.get('error', cause)}.") from error


def path(course: Course) -> Path:
    return course.root / subject.POLICY_FILE


def written(course: Course) -> str:
    """The file's text. Without it, the rules are those that the course started with."""
    if not path(course).exists():
        return _text(course.root / subject.FIRST_POLICY)
    if not (text := _text(path(course))).strip():
        raise CourseError(
            "curso.toml está vacío, y sin sus listas y fechas se repartiría todo. Recupéralo de una copia; "
            "o bórralo, para volver a las normas del principio."
        )
    return text


def load(course: Course, text: str | None = None, *, adding: str = "") -> Policy:
    """The course's policy, or that in ``text``. It may name an assignment that a command is ``adding``."""
    policy = unchecked(course, text)
    notebooks = [*course.assignments(), *filter(None, [adding])]
    resat = [own.resits for own in policy.assignments.values() if own.resits]
    for name in policy.outside:
        if name in notebooks:
            raise CourseError(f"En curso.toml, «{name}» no puede ser externa: tiene un cuaderno en source/.")
        if not re.fullmatch(r"\w[\w .-]{0,59}", name):
            raise CourseError(
                f"En curso.toml, «{name}» no puede ser externa: su nombre no es de letras y cifras."
            )
    for name in resat:
        if first := policy.of(name).resits:
            raise CourseError(f"En curso.toml, «{name}» ya recupera «{first}», y no se recupera a su vez.")
    for name in policy.subject.unweighted:
        if policy.of(name).resits:
            raise CourseError(f"En curso.toml, «{name}» está en «sin_nota», pero cuenta por su «recupera».")
    named = [*policy.assignments, *(policy.subject.assignments or ()), *resat, *(policy.final.sittings or ())]
    inherited = subject.inherited(course.root).get("sin_nota", [])
    named += [name for name in policy.subject.unweighted if name not in inherited]
    known = [*notebooks, *policy.outside]
    if unknown := missing("tareas", named, known):
        raise CourseError(
            f"En curso.toml, la tarea «{unknown[0]}» no existe: no hay un cuaderno en source/{unknown[0]}/. "
            f"Hay: {', '.join(known) or 'ninguna'}. Si la has quitado, bórrala de curso.toml, también de "
            "«recupera», «presentado» y «sin_nota»; si tiene otro nombre, dilo con «nnetcourse rename ANTES "
            "AHORA». Una que se corrige fuera lleva «externa = true»."
        )
    return policy


def unchecked(course: Course, text: str | None = None) -> Policy:
    """As ``load``, whatever assignments it names."""
    text = written(course) if text is None else text
    return _parse(Policy, text, subject.POLICY_FILE, subject.inherited(course.root))


def outside_tokens(course: Course) -> dict[str, str]:
    """By name, the token of each outside assignment."""
    rules = unchecked(course)
    return {name: rules.of(name).token for name in rules.outside}


def missing(kind: str, named: list[str], known: list[str]) -> list[str]:
    """The ``lecciones`` or ``tareas`` that are not there. A deleted one of the package's is no slip."""
    return sorted(set(named) - {*known, *(path.stem for path in COURSE.glob(f"{kind}/*"))})


def caps(course: Course) -> dict[str, float]:
    """The sandbox's limits that the course changes."""
    return _parse(_Caps, _text(course.root / "limites.toml"), "limites.toml").model_dump(exclude_none=True)
