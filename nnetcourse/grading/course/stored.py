"""The one loader of what a course stores as JSON. Pydantic checks it against a dataclass."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically

FORMAT: Final = 3
T = TypeVar("T")
_adapter = cache(TypeAdapter)


@dataclass(frozen=True, kw_only=True)
class Versioned:
    format: Literal[1, 2, 3] = FORMAT


def parse(kind: Any, data: bytes | str, where: object) -> Any:
    try:
        return _adapter(kind).validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise CourseError(
                f"«{where}» tiene el formato {first['input']}, y esta versión de nnetcourse llega al "
                f"{FORMAT}. Instala una más reciente."
            ) from error
        raise CourseError(f"«{where}» está dañado. Recupéralo de una copia de seguridad.") from error


def dump(kind: Any, value: object) -> bytes:
    return _adapter(kind).dump_json(value)


def load(kind: type[T], path: Path) -> T:
    return parse(kind, path.read_bytes(), path)


def cached(kind: type[T], path: Path) -> T | None:
    """For what can be worked out again: None if it is missing or damaged."""
    with suppress(FileNotFoundError, CourseError):
        return load(kind, path)
    return None


def save(path: Path, value: Versioned) -> None:
    write_atomically(path, dump(type(value), value))
