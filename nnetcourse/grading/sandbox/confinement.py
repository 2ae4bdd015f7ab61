"""Shutting a process in, for good and with no privilege needed. Linux only."""

import ctypes
import os
import socket
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from landlock import FSAccess, Ruleset

from nnetcourse.grading.sandbox.readable import packages, readable_paths
from nnetcourse.grading.sandbox.syscalls import Filters
from nnetcourse.paths import COURSE

_READ_FILE = FSAccess.READ_FILE | FSAccess.EXECUTE
_SPECIAL = (
    FSAccess.MAKE_SYM | FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK
)
_CAPABILITIES_V3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2


class Confinement:
    """Prepared in the fork server, after its imports, and applied in each worker."""

    def __init__(self, hidden: list[Path], site: Path, assignments: Collection[str]) -> None:
        ctypes.set_errno(0)  # landlock takes any stale errno for a failure of its own
        self._everything = FSAccess.all()
        self._listable = [site, *(path for path in readable_paths(hidden) if path.is_dir())]
        self._readable = [site, *readable_paths([*hidden, *_references(assignments)])]
        self._libraries = [path for path in packages() if path.is_file()]
        self._filters = Filters()

    def apply(self, scratch: Path, channel: socket.socket) -> None:
        """Confine this process, and hand the listener for its births to the supervisor."""
        ctypes.set_errno(0)
        rules = Ruleset(self._everything)
        rules.allow(*self._listable, rules=FSAccess.READ_DIR)
        rules.allow(*self._readable, rules=_READ_FILE)
        rules.allow(os.devnull, rules=self._everything & FSAccess.all_file())
        rules.allow(scratch, rules=self._everything & ~_SPECIAL)
        rules.apply()
        _drop_capabilities()
        socket.send_fds(channel, [b"\n"], self._filters.watch_births())
        self._filters.restrict()
        for path in self._libraries:
            try:
                os.close(os.open(path, os.O_RDONLY))
            except OSError as error:
                raise OSError(
                    f"una vez aislado, Python no puede leer sus bibliotecas, como «{path.parent}»: instala "
                    "el entorno en un disco local de Linux, y no en /mnt/c ni en una carpeta de red"
                ) from error


def only_read(hidden: list[Path], files: list[Path]) -> None:
    """Leave this process no files but the libraries and ``files``, and those only to read."""
    ctypes.set_errno(0)
    rules, readable = Ruleset(FSAccess.all()), readable_paths(hidden)
    rules.allow(*(path for path in readable if path.is_dir()), rules=FSAccess.READ_DIR)
    rules.allow(*readable, *(path for path in files if path.is_file()), rules=_READ_FILE)
    rules.apply()
    _drop_capabilities()


def _references(assignments: Iterable[str]) -> list[Path]:
    """The package's own declarations of these. A worker has them barred; a new interpreter might not."""
    # In every copy of the package: a checkout may be running, with another installed.
    courses = {COURSE, *(Path(entry, "nnetcourse", "course") for entry in sys.path)}
    return [course / "tareas" / name for course in courses for name in assignments]


def _drop_capabilities() -> None:
    """Root keeps only the right to read, within Landlock's rules: the interpreter may be another user's."""
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0)
    held = (ctypes.c_uint32 * 6)()
    if libc.capget(header, held) == 0:
        kept = held[0] & _CAP_DAC_READ_SEARCH
        if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)) == 0:
            return
    raise OSError(ctypes.get_errno(), "capabilities")
