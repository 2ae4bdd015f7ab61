"""The ``[curso]`` table of a ``curso.toml``, for the parts that run without the validator."""

import tomllib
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


def _table(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    return dict(tomllib.loads(path.read_text("utf-8-sig")).get("curso", {}))
