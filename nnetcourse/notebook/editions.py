"""A folder of files that come from elsewhere, which follows their new editions and never loses an edit."""

import hashlib
import itertools
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from nnetcourse.files import write_together
from nnetcourse.notebook import cells

FORMAT = 1
#: Where a new edition goes if it cannot lie among the others.
NEW_FOLDER = "version_nueva"
_FLAGS = ("grade_id", "grade", "solution", "task", "locked")


@dataclass(frozen=True)
class Update:
    """The files that an update wrote."""

    added: list[Path] = field(default_factory=list)
    replaced: list[Path] = field(default_factory=list)  #: unedited files, now in their new edition
    beside: list[Path] = field(default_factory=list)  #: new editions, next to files that were kept
    #: For each of those, the ids of the cells that differ from the edition before.
    cells: dict[Path, list[str]] = field(default_factory=dict)


def exact_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@lru_cache(maxsize=2)  # an offer asks several times about the file, and about its new edition
def _cells(content: bytes) -> dict[str, str] | None:
    """By id, a hash of what a person wrote in each cell. None if it is not a notebook."""
    found = {}
    with suppress(cells.Unreadable, ValueError, LookupError, TypeError, AttributeError):
        for position, cell in enumerate(cells.loads(content)["cells"], 1):
            metadata, source = cell["metadata"], cell["source"].strip()
            flags = metadata.get("nbgrader", {})
            written = [
                cell["cell_type"],
                source,
                [flags.get(flag) or 0 for flag in _FLAGS] + [float(flags.get("points") or 0)],
                metadata.get("slideshow", {}).get("slide_type") or "",
                metadata.get("tags") or [],
                cell.get("attachments") or {},
            ]
            if source or flags:  # running the last cell adds an empty one
                id = str(flags.get("grade_id") or cell.get("id") or position)
                found[id + f"#{position}" * (id in found)] = exact_hash(json.dumps(written).encode())[:12]
        return found
    return None


def essence(content: bytes) -> str:
    """A hash that running a notebook, or saving it again, does not change."""
    hashes = _cells(content)
    return exact_hash(content if hashes is None else " ".join(hashes.values()).encode())[:16]


class Copy:
    """The files under ``directory``, with the ``record`` of every edition that each has been given.

    Nothing is written until it is saved.
    """

    def __init__(self, directory: Path, record: Path) -> None:
        self.directory, self._record, self.done = directory, record, Update()
        self._pending: dict[Path, bytes] = {}
        #: Without a readable record every differing file counts as edited, which loses nothing.
        self.notes: dict[str, Any] = {"format": FORMAT, "files": {}, "cells": {}}
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            if (stored := json.loads(record.read_bytes()))["format"] == FORMAT:
                self.notes |= stored | {"files": dict(stored["files"])}

    def given(self, name: str) -> list[str]:
        return self.notes["files"].setdefault(name, [])

    def is_news(self, name: str, content: bytes) -> bool:
        return not {exact_hash(content), essence(content)} & set(self.given(name))

    def is_latest(self, name: str, content: bytes) -> bool:
        """Whether this is the last edition that the file has been given."""
        return self.given(name)[-1:] == [exact_hash(content)]

    def is_edited(self, name: str) -> bool:
        if not (path := self.directory / name).is_file():
            return os.path.lexists(path)
        return self.is_news(name, path.read_bytes())

    def note(self, name: str, content: bytes) -> None:
        """This is the latest edition that the file has been given."""
        hashes = [essence(content), exact_hash(content)]
        self.notes["files"][name] = [old for old in self.given(name) if old not in hashes] + hashes
        self.notes["cells"][name] = _cells(content) or {}

    def offer(self, name: str, content: bytes, *, hold: bool = False, apart: bool = False) -> None:
        """Put the file in place if that loses nothing, and unless told to ``hold``; else, beside it."""
        target = self.directory / name
        current = target.read_bytes() if target.is_file() else None
        if current == content and name in self.notes["cells"] and self.is_latest(name, content):
            return  # as on most logins, which then parse no notebook
        same = current is not None and essence(current) == essence(content)
        if not os.path.lexists(target) and not hold:
            self.done.added.append(self._write(target, content))
        elif current == content or (same and self.given(name)[-1:] in ([], [exact_hash(content)])):
            pass  # with the outputs of whoever has run it
        elif not hold and not self.is_edited(name):
            self.done.replaced.append(self._write(target, content))
        elif not same and self.is_news(name, content):
            place = target.parent / NEW_FOLDER / target.name if apart else target
            self.done.beside.append(copy := self._write(free_name(place), content))
            old, new = self.notes["cells"].get(name) or _cells(current or b"") or {}, _cells(content) or {}
            self.done.cells[copy] = [id for id in new | old if old.get(id) != new.get(id)]
        self.note(name, content)

    def _write(self, path: Path, content: bytes) -> Path:
        self._pending[path] = content
        return path

    def changes(self) -> dict[Path, bytes]:
        """What there is to write. The record goes last."""
        return self._pending | {self._record: json.dumps(self.notes, indent=1).encode()}

    def save(self) -> Update:
        write_together(self.changes())
        self._pending = {}
        return self.done


def free_name(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}_nueva{n if n > 1 else ''}") for n in itertools.count(1))
    return next(name for name in itertools.chain([path], others) if not os.path.lexists(name))
