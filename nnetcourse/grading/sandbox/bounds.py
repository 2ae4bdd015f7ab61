"""The caps that the kernel itself keeps on a process. Linux only."""

import ctypes
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from nnetcourse.grading.sandbox.limits import MB

_PR_SET_PDEATHSIG = 1
_OPEN_FILES = 128

prctl = ctypes.CDLL(None).prctl


def impose(settings: dict[str, Any]) -> None:
    """On this process, which also dies with its parent, and first if memory runs out."""
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    for kind, cap in (
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + settings["memory_mb"] * MB),
        (resource.RLIMIT_FSIZE, settings["disk_mb"] * MB + 1),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        cap = int(min(cap, sys.maxsize if hard == resource.RLIM_INFINITY else hard))
        resource.setrlimit(kind, (cap, cap))
