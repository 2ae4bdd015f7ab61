"""``curso.toml``: the course's time zone, late policy and weights, and the exceptions that it has made."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tomlkit

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.spanish import counted, number

FORMAT = 1
#: New values, each by the keys that lead to it.
Edits = dict[tuple[str, ...], Any]
_DEFAULT = f"""\
# Las normas del curso. Puedes editarlas aquí, o con las órdenes due, late, void, reweight y mark.
formato = {FORMAT}

# Las horas de Moodle y las que tú escribes se leen en esta zona.
zona_horaria = "Europe/Madrid"

[retraso]
# Porcentaje de la nota que se pierde por cada día empezado, y minutos de margen tras el plazo.
por_dia = 0
margen = 0
# Con más días de retraso que estos, la nota es 0.
# max_dias = 7

# El peso de cada tarea en la nota final es 1, salvo que aquí diga otro.
[tareas.tarea0_xor]
peso = 0
"""


@dataclass(frozen=True)
class LatePolicy:
    """What handing in late costs."""

    per_day: float = 0
    grace: float = 0
    max_days: float = math.inf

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


@dataclass(frozen=True)
class Override:
    """A whole grade given by hand, and the hash of the submission that it is for."""

    grade: float
    digest: str
    comment: str


@dataclass(frozen=True)
class Rules:
    """One assignment's weight, exercises that are worth other points, and students' own dates and grades."""

    weight: float = 1
    points: dict[str, float] = field(default_factory=dict)
    extensions: dict[str, datetime] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)


@dataclass(frozen=True)
class Policy:
    zone: ZoneInfo
    late: LatePolicy
    assignments: dict[str, Rules]

    def rules(self, assignment: str) -> Rules:
        return self.assignments.get(assignment, Rules())


def path(course: Course) -> Path:
    return course.root / "curso.toml"


def write_default(course: Course) -> None:
    """Give the course its settings file, unless it has one."""
    if not path(course).exists():
        save(course, _DEFAULT)


def save(course: Course, text: str) -> None:
    write_atomically(path(course), text)
    path(course).chmod(0o600)


def _text(course: Course) -> str:
    return path(course).read_text("utf-8-sig", "replace") if path(course).exists() else _DEFAULT


def edited(course: Course, changes: Edits) -> str:
    """The file's text with each value put under its keys, or removed if None. Comments are kept."""
    load(course)
    document = tomlkit.parse(_text(course))
    for keys, value in changes.items():
        table: Any = document
        for key in keys[:-1]:
            if key not in table:
                table[key] = {}
            table = table[key]
        if value is None:
            table.pop(keys[-1], None)
        else:
            table[keys[-1]] = value
    return tomlkit.dumps(document)


def load(course: Course, text: str | None = None) -> Policy:
    """The course's settings, or those in ``text``. A misspelt key is refused: it would change grades."""
    try:
        stored = tomllib.loads(_text(course) if text is None else text)
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"«{path(course)}» no se entiende ({error}). Los textos van entre comillas, "
            "y los decimales, con punto."
        ) from error
    _table(stored, "el principio", ["formato", "zona_horaria", "retraso", "tareas"])
    if stored.get("formato", FORMAT) != FORMAT:
        raise CourseError(f"curso.toml tiene el formato {stored['formato']}, y esta versión usa el {FORMAT}.")
    zone = _zone(stored.get("zona_horaria", "Europe/Madrid"))
    late = _table(stored.get("retraso", {}), "[retraso]", ["por_dia", "margen", "max_dias"])
    policy = LatePolicy(
        _amount(late.get("por_dia", 0), "el descuento por día", 100),
        _amount(late.get("margen", 0), "el margen"),
        _amount(late["max_dias"], "el máximo de días") if "max_dias" in late else math.inf,
    )
    tasks = _table(stored.get("tareas", {}), "[tareas]", sorted({*course.assignments(), "tarea0_xor"}))
    return Policy(zone, policy, {name: _rules(tasks[name], name, zone) for name in tasks})


def _zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError) as error:
        raise CourseError(
            f"No existe la zona horaria «{name}». Son como Europe/Madrid, Atlantic/Canary o America/Bogota."
        ) from error


def _rules(stored: Any, name: str, zone: ZoneInfo) -> Rules:
    _table(stored, f"[tareas.{name}]", ["peso", "puntos", "prorrogas", "notas"])
    points, extensions, overrides = (
        _table(stored.get(key, {}), f"[tareas.{name}.{key}]") for key in ("puntos", "prorrogas", "notas")
    )
    return Rules(
        _amount(stored.get("peso", 1), f"el peso de {name}"),
        {cell: _amount(value, f"lo que vale «{cell}»") for cell, value in points.items()},
        {student: _moment(value, student, zone) for student, value in extensions.items()},
        {student: _override(value, student) for student, value in overrides.items()},
    )


def _override(stored: Any, student: str) -> Override:
    _table(stored, f"la nota de «{student}»", ["nota", "entrega", "comentario"])
    grade = _amount(stored.get("nota"), f"la nota de «{student}»", 10)
    return Override(grade, str(stored.get("entrega", "")), str(stored.get("comentario", "")))


def _table(value: Any, where: str, keys: Sequence[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise CourseError(f"En curso.toml, {where} debe ser una tabla, no «{value}».")
    if keys is not None and (unknown := sorted(set(value) - set(keys))):
        raise CourseError(f"En curso.toml, {where} no admite «{unknown[0]}». Admite: {', '.join(keys)}.")
    return value


def _amount(value: Any, what: str, most: float = 1e6) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise CourseError(f"En curso.toml, {what} debe ser un número entre 0 y {most:.0f}, no «{value}».")
    return value


def _moment(value: Any, student: str, zone: ZoneInfo) -> datetime:
    if not isinstance(value, date):
        raise CourseError(
            f"En curso.toml, la prórroga de «{student}» debe ser una fecha sin comillas, "
            f"como 2026-10-05T23:59:00, no «{value}»."
        )
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59))
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
