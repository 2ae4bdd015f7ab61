"""``reparto/`` and its zip on disk. A file that somebody else has put there is never deleted, nor zipped."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from nnetcourse.files import files_in, writing
from nnetcourse.grading.handout import kit


def changes(folder: Path, files: Mapping[str, bytes], earlier: Collection[str]) -> list[str]:
    """The ``files`` that it lacks or has otherwise, and the ``earlier`` ones that are to go."""
    gone = [name for name in earlier if name not in files and (folder / name).is_file()]
    return gone + [name for name in files if not _holds(folder / name, files[name])]


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


@contextmanager
def replacing(folder: Path, files: Mapping[str, bytes], changed: Collection[str]) -> Iterator[None]:
    """Make the folder and its zip hold ``files``, once the block has run. A failure changes neither."""
    new = {folder / name: files[name] for name in changed if name in files}
    archive = folder.with_suffix(".zip")
    if changed or not archive.exists() or any(_is_newer(folder / name, archive) for name in files):
        new[archive] = kit.zipped({f"{folder.name}/{name}": files[name] for name in files})
    with writing(new):
        yield
    for name in changed:
        if name in files:
            (folder / name).chmod(0o755 if files[name].startswith(b"#!") else 0o644)
        else:
            (folder / name).unlink()
            with suppress(OSError):
                (folder / name).parent.rmdir()
    for checkpoints in list(folder.rglob(".ipynb_checkpoints")):  # of a notebook that was tried there
        shutil.rmtree(checkpoints)


def _is_newer(path: Path, other: Path) -> bool:
    return path.stat().st_mtime > other.stat().st_mtime


def foreign(folder: Path, files: Collection[str]) -> list[str]:
    there = (path.relative_to(folder).as_posix() for path in files_in(folder))
    return [name for name in there if name not in files]
