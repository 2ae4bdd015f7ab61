"""A ``curso.toml``'s ``[curso]`` table and ``archivos``, for the parts that run without the validator."""

import copy
import json
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

POLICY_FILE = "curso.toml"
#: The rules that a course started with, so that rewriting ``[curso]`` lifts no ban and renames no folder.
FIRST_POLICY = ".nnetcourse/inicial.toml"


def is_course(folder: Path) -> bool:
    return (folder / FIRST_POLICY).is_file()


def inherited(root: Path) -> dict[str, Any]:
    """The values of the keys that ``[curso]`` leaves out."""
    return _table(root / FIRST_POLICY)


def own(root: Path) -> dict[str, Any]:
    return _table(root / POLICY_FILE)


def settings(root: Path) -> dict[str, Any]:
    """By their Spanish keys. Raises ``ValueError`` if a file is not TOML."""
    return inherited(root) | own(root)


def files(root: Path, kind: str, owner: str) -> list[str]:
    """The ``archivos`` of one of the ``lecciones`` or ``tareas``. A malformed table has none."""
    try:
        return list(map(str, _table(root / POLICY_FILE, kind)[owner]["archivos"]))
    except (LookupError, TypeError, ValueError, RecursionError):
        return []


def covers(entry: str, name: str) -> bool:
    """Whether an entry of ``archivos`` is this file, a folder that has it, or a pattern that it fits."""
    return name == entry or fnmatchcase(name, entry) or name.startswith(f"{entry}/")


def line_for(kind: str, owner: str, names: Iterable[str]) -> str:
    """What to write in ``curso.toml`` to hand these files out with one of the ``lecciones`` or ``tareas``."""
    is_bare = owner.isascii() and owner.replace("-", "_").replace("_", "a").isalnum()
    table = owner if is_bare else json.dumps(owner, ensure_ascii=False)
    return f"bajo [{kind}.{table}], archivos = {json.dumps(list(names), ensure_ascii=False)}"


def parsed(text: str) -> dict[str, Any]:
    """As ``tomllib.loads``, which is slow for a file that one command reads dozens of times."""
    return copy.deepcopy(_parsed_once(text))


_parsed_once = lru_cache(maxsize=8)(tomllib.loads)


def _table(path: Path, name: str = "curso") -> dict[str, Any]:
    if not path.is_file():
        return {}
    return dict(parsed(path.read_text("utf-8-sig")).get(name, {}))
