"""Finds and ends what a class left running, such as a stuck kernel or a command put in the background.

An account may have processes that are not the class's, such as its owner's SSH session. So the Hub, its
services and its servers get a variable, which all that they start inherits.
"""

import os
from contextlib import suppress

import psutil

from deploy.accounts import run_as
from deploy.layout import Layout

MARK = "NNETCOURSE_HUB"
#: A process may start another while it is being ended.
_ROUNDS = 10


def mark(layout: Layout) -> dict[str, str]:
    """What to add to the environment of a process that must end with the class."""
    return {MARK: str(layout.root)}


def end(layout: Layout, uid: int) -> None:
    """Kill the processes of this user id that have the class's mark."""
    for _ in range(_ROUNDS):
        found = _marked(layout, uid)
        if not found:
            return
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _marked(layout: Layout, uid: int) -> list[psutil.Process]:
    """The search runs as the user, because in a container root may not read another's environment."""
    theirs = {
        f"/proc/{process.pid}/environ": process
        for process in psutil.process_iter(["uids", "gids"])
        if process.info["uids"].real == uid and process.pid != os.getpid()
    }
    found = []
    for gid in {process.info["gids"].real for process in theirs.values()}:
        search = ["grep", "-lszxF", f"{MARK}={layout.root}", *theirs]
        found += run_as(uid, gid, search, {"PATH": os.defpath}).stdout.split()
    return [theirs[path] for path in found]
