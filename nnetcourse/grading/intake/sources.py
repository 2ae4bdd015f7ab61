"""The files of a zip or a folder, and copying one submission's share of them within limits."""

import hashlib
import io
import os
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from nnetcourse.files import DEVICE, LITTER, files_in
from nnetcourse.grading.course.notes import Note

MB = 2**20
#: What a file with a long name takes in the index of a zip.
_INDEX_BYTES = 300
MAX_DEPTH = 20
MAX_ZIP_NESTING = 3
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)
#: Where no name is a device's, none is changed: a notebook may import its ``aux.py``.
_HAS_DEVICES = os.name == "nt"


class Refused(Exception):
    """The files cannot be taken. The message is a Spanish predicate: ``ocupa más de 200 MB``."""

    def __init__(self, code: str, name: str = "", limit: int = 0) -> None:
        self.cause = Note(code, name, limit)
        super().__init__(str(self.cause))


@dataclass(frozen=True)
class Member:
    """A file still to be read. ``open`` is None for a link or a device, which are never read."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]] | None
    #: In a zip, its date by the clock: from the year to the second.
    dated: tuple[int, int, int, int, int, int] | None = None

    def under(self, parts: Iterable[str]) -> "Member":
        return replace(self, parts=tuple(filter(None, parts)))


@dataclass(frozen=True)
class Limit:
    files: int
    megabytes: int

    def check(self, files: int, size: int) -> None:
        if files > self.files:
            raise Refused("many-files", limit=self.files)
        if size > self.megabytes * MB:
            raise Refused("large", limit=self.megabytes)


CLASS_LIMIT = Limit(100_000, 10_000)
SUBMISSION_LIMIT = Limit(1_000, 200)


class _Bounded(io.BufferedReader):
    """zipfile reads an archive's whole index at once: this refuses a huge one before it is parsed."""

    def __init__(self, path: Path, limit: Limit) -> None:
        super().__init__(io.FileIO(path))
        self._limit = limit

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > 2 * MB + self._limit.files * _INDEX_BYTES:
            self._limit.check(size // _INDEX_BYTES, 0)
        return super().read(size)


@contextmanager
def in_zip(path: Path, limit: Limit) -> Iterator[list[Member]]:
    """Sizes are as declared: zipfile reads nothing beyond them."""
    with _Bounded(path, limit) as stream, zipfile.ZipFile(stream) as archive:
        yield _members(archive)


def parts_of(name: str) -> tuple[str, ...]:
    """The steps of a path; none for a hidden file or litter."""
    parts = tuple(part for part in unicodedata.normalize("NFC", name).split("/") if part not in ("", "."))
    return () if any(part.startswith(LITTER) for part in parts) else parts


def _members(archive: zipfile.ZipFile) -> list[Member]:
    entries = []
    for info in archive.filelist:
        name = info.filename.replace("\\", "/")
        if ".." in name.split("/") or re.match(r"/|[A-Za-z]:/", name):
            raise Refused("escapes", name[:200])
        # Any other method is inflated without bound, whatever size it declares.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused("compression")
        if (parts := parts_of(name)) and not name.endswith("/"):
            link = stat.S_ISLNK(info.external_attr >> 16)
            opener = None if link else partial(archive.open, info)
            entries.append(Member(parts, info.file_size, opener, info.date_time))
    return entries


def in_folder(folder: Path, owner: int | None = None) -> list[Member]:
    """With ``owner``, only that user's files are read, even if one is swapped for a link meanwhile."""
    entries = []
    for path in files_in(folder):
        status = path.lstat()
        parts = tuple(
            unicodedata.normalize("NFC", part.encode(errors="replace").decode())
            for part in path.relative_to(folder).parts
        )
        opener = partial(_open_plain, path, owner) if stat.S_ISREG(status.st_mode) else None
        entries.append(Member(parts, status.st_size, opener))
    return entries


def _open_plain(path: Path, owner: int | None) -> IO[bytes]:
    careful = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    stream = open(path, "rb", opener=lambda name, flags: os.open(name, flags | careful))  # noqa: SIM115
    status = os.fstat(stream.fileno())
    if not stat.S_ISREG(status.st_mode) or owner not in (None, status.st_uid):
        stream.close()
        raise Refused("foreign-link", path.name)
    return stream


class Unpacker:
    """Writes one submission into an empty folder, with the student's own zips opened."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self._files = self._size = 0
        self._hash = hashlib.sha256()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def unpack(self, entries: list[Member], folder: Path, nesting: int = 0) -> None:
        files, size = self._files + len(entries), self._size + sum(entry.size for entry in entries)
        SUBMISSION_LIMIT.check(files, size)
        if any(len(entry.parts) > MAX_DEPTH for entry in entries):
            raise Refused("deep", limit=MAX_DEPTH)
        self._files, self._size = files, size
        zips = []
        folder.mkdir(exist_ok=True)
        for entry in sorted(entries, key=lambda entry: entry.parts):
            name = "/".join(entry.parts)
            self._hash.update(f"{name}\0{entry.size}\0".encode())
            if entry.open is None:
                self.notes.append(Note("link-skipped", name))
                continue
            target = _unused(folder.joinpath(*map(_portable, entry.parts)))
            target.parent.mkdir(parents=True, exist_ok=True)
            with entry.open() as source, target.open("xb") as copy:
                left = entry.size
                while left > 0 and (block := source.read(min(left, MB))):
                    left -= copy.write(block)
                    self._hash.update(block)
            if target.suffix.lower() == ".zip":
                zips.append(target)
        for path in zips:
            self._open_zip(path, nesting + 1)
        homes = {path.parent for path in files_in(folder) if path.suffix == ".ipynb"} if not nesting else ()
        if len(homes) == 1 and folder not in homes:  # nbgrader looks for notebooks only at the top
            for path in list(next(iter(homes)).iterdir()):
                path.rename(_unused(folder / path.name))

    def _open_zip(self, path: Path, nesting: int) -> None:
        """One that cannot be opened stays as it is: the notebook may be beside it."""
        folder = _unused(path.with_suffix(""))
        try:
            if nesting > MAX_ZIP_NESTING:
                raise Refused("nested", limit=MAX_ZIP_NESTING)
            with in_zip(path, SUBMISSION_LIMIT) as entries:
                self.unpack(entries, folder, nesting)
            path.unlink()
        except (Refused, OSError, ValueError, *DAMAGED) as error:
            shutil.rmtree(folder, ignore_errors=True)
            cause = error.cause if isinstance(error, Refused) else Note("bad-zip")
            self.notes.append(Note("zip-closed", path.name, cause=cause))


def _portable(name: str) -> str:
    """A name that every file system takes as one step, and that is not the time of submission."""
    if name.lower().rstrip(". ") == "timestamp.txt":
        return "timestamp (del estudiante).txt"
    name = re.sub(r'[\x00-\x1f<>:"|?*\\]', "_", name).rstrip(". ") or "_"
    if _HAS_DEVICES and DEVICE.match(name):
        name = f"_{name}"
    return name if len(name.encode()) <= 200 else f"{name[:30]}…{name[-15:]}"


def _unused(path: Path) -> Path:
    candidate, copy = path, 1
    while candidate.exists():
        copy += 1
        candidate = path.with_stem(f"{path.stem} ({copy})")
    return candidate
