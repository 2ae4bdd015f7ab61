"""The worker's side of lending: the instructor's functions, which run in another process."""

import os
from collections.abc import Callable
from typing import IO, Any

from nnetcourse.exercises.running.classes import Members
from nnetcourse.grading.sandbox.mirrors import mirror
from nnetcourse.grading.sandbox.peer import MARK, Peer, RemoteFunction

#: The process that may talk to the grader, and its streams.
_line: list[tuple[int, IO[bytes], IO[bytes]]] = []


def connect(requests: IO[bytes], replies: IO[bytes]) -> None:
    _line[:] = [(os.getpid(), requests, replies)]


def _exchange(message: str) -> bytes:
    ((pid, requests, replies),) = _line
    if pid != os.getpid():
        raise PermissionError("La versión de referencia no se puede usar desde otro proceso.")
    replies.write(MARK + message.encode() + b"\n")
    replies.flush()
    return requests.readline()


_peer = Peer(_exchange, lambda value: True)


def reference(name: str, members: Members | None = None) -> Callable[..., Any]:
    """A function; or, given its ``members``, a class."""
    return RemoteFunction(_peer, name) if members is None else mirror(_peer, name, members)


def given(token: str) -> Any:
    """The factory of a ``Given`` whose own is secret."""
    return RemoteFunction(_peer, token)()
