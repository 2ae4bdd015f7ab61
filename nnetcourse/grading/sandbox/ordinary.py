"""Makes the standard library work in the sandbox, by asking of the system only what the sandbox allows.

Nothing here grants anything. It imports only the standard library, since every interpreter that starts in
the sandbox loads it.
"""

import ctypes
import mmap
import os
import sys
from collections.abc import Callable
from multiprocessing import heap
from pathlib import Path
from typing import Any

USER = "estudiante"
#: A pool starts a process for each, and must fit in the cap on processes on any machine.
_CORES = 2


def adapt(scratch: str) -> None:
    """For a confined process."""
    import _multiprocessing  # type: ignore[import-not-found]
    import _posixshmem  # type: ignore[import-not-found]

    def shared(name: str) -> Path:
        """``/dev/shm`` is the whole machine's, so what would go there goes in the scratch folder."""
        return Path(scratch, f".shm-{name.lstrip('/')}")

    _multiprocessing.SemLock = _semaphores(_multiprocessing.SemLock, shared)
    _multiprocessing.sem_unlink = _posixshmem.shm_unlink = lambda name: shared(name).unlink()
    _posixshmem.shm_open = lambda name, flags, mode=0o600: os.open(shared(name), flags, mode)
    for name in ("chmod", "utime"):
        setattr(os, name, _ignored_in(scratch, getattr(os, name)))
    os.cpu_count = os.process_cpu_count = lambda: _CORES  # type: ignore[attr-defined]
    # It needs /proc. A new interpreter does without it, or joblib's workers would die of trying.
    sys.modules.setdefault("psutil", None)  # type: ignore[arg-type]
    os.getlogin = lambda: USER
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def _ignored_in(scratch: str, change: Callable[..., None]) -> Callable[..., None]:
    """No file's mode or time can be changed, as Landlock cannot guard that; but copying a file tries to."""

    def ignored(path: Any, *args: Any, **keywords: Any) -> None:
        if isinstance(path, int) or Path(os.fsdecode(path)).resolve().is_relative_to(scratch):
            os.stat(path, dir_fd=keywords.get("dir_fd"))
        else:
            change(path, *args, **keywords)

    return ignored


def _semaphores(native: Any, shared: Callable[[str], Path]) -> type:
    """``multiprocessing``'s semaphores, each in a page of shared memory."""
    pages: list[mmap.mmap] = []
    start = ctypes.CDLL(None).sem_init

    def address(name: str | None, mode: str) -> int:
        if name is None:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
        else:
            with shared(name).open(mode) as file:
                file.truncate(mmap.PAGESIZE)
                pages.append(mmap.mmap(file.fileno(), mmap.PAGESIZE))
        return ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))

    class SemLock(native):
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            kept = None if unlink else name
            start(ctypes.c_void_p(handle := address(kept, "x+b")), 1, value)
            return cls._at(handle, kind, maxvalue, kept)

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str | None) -> Any:
            return cls._at(handle if name is None else address(name, "r+b"), kind, maxvalue, name)

        @classmethod
        def _at(cls, handle: int, kind: int, maxvalue: int, name: str | None) -> Any:
            made = super()._rebuild(handle, kind, maxvalue, None)
            made.name = name
            return made

        name = None

    return SemLock
