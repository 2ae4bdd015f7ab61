"""Listing, hashing and safely writing files."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

LITTER = (".", "__MACOSX", "__pycache__")
#: The names that Windows takes for devices.
DEVICE = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)", re.IGNORECASE)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace ``path`` whole or not at all, making its folder if need be. Text is written as UTF-8."""
    write_together({path: content.encode() if isinstance(content, str) else content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write all of them, or none."""
    with writing(files):
        pass


@contextmanager
def writing(files: Mapping[Path, bytes]) -> Iterator[None]:
    """Draft the files, run the block, and put them in place in order. An earlier failure leaves nothing."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in files}
    made: list[Path] = []
    try:
        for path, draft in drafts.items():
            if not path.parent.is_dir():
                made += [folder for folder in reversed(path.parents) if not folder.exists()]
                path.parent.mkdir(parents=True, exist_ok=True)
            _draft(draft, files[path], path)
        yield
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        raise


def _draft(draft: Path, content: bytes, path: Path) -> None:
    try:
        draft.write_bytes(content)
    except OSError as error:
        error.filename = str(path)  # the one that its user knows
        raise


def files_in(folder: Path) -> list[Path]:
    """All under ``folder`` but folders, hidden files and tools' litter. Links are listed, never followed."""
    found: list[Path] = []
    pending = [folder]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if not entry.name.startswith(LITTER):
                    (pending if entry.is_dir(follow_symlinks=False) else found).append(Path(entry))
    # Windows sorts paths regardless of case, which would give the same files another hash there.
    return sorted(found, key=lambda path: path.parts)


def remove_folder(folder: Path) -> None:
    """Delete as much of it as can be. Windows deletes nothing read-only, as some of nbgrader's files are."""

    def insist(action: Callable[[str], object], path: str, error: object) -> None:
        if action in (os.unlink, os.rmdir) and not Path(path).is_symlink():
            with suppress(OSError):
                Path(path).chmod(0o700)
                action(path)

    shutil.rmtree(folder, onerror=insist)


def hash_files(folder: Path, files: Iterable[Path]) -> str:
    """One hash of the files' contents and their names inside ``folder``."""
    total = hashlib.sha256()
    for path in files:
        total.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0")
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as stream:
                total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()
