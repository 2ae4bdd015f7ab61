"""Which of its first files a trusted notebook reads, told by their time of access."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from nnetcourse.files import files_in

#: The date of the files that a submission starts with, which any writing changes.
UNTOUCHED = 10**9
#: A cell that makes an unconfined worker keep that time itself, since not every disk does.
WATCH = f"__import__('importlib').import_module({__name__!r}).watch()"


def watch() -> None:
    """From now on, this process dates each of those files that it opens."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect"):
            with suppress(OSError, TypeError, ValueError):
                if os.stat(args[0]).st_mtime == UNTOUCHED:  # noqa: PTH116
                    os.utime(args[0], (time.time(), UNTOUCHED))

    sys.addaudithook(hook)


def take(folder: Path) -> set[str]:
    """The unchanged files of this folder that have been read since the last call."""
    found = set()
    for path in filter(Path.is_file, files_in(folder) if folder.is_dir() else []):
        status = path.stat()
        if status.st_mtime == UNTOUCHED != status.st_atime:
            os.utime(path, (UNTOUCHED, UNTOUCHED))
            found.add(path.relative_to(folder).as_posix())
    return found
