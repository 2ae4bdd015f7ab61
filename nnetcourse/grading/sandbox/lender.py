"""The process that holds the private declarations, so that a worker can use them without having them.

A student chooses its arguments, so it counts against the worker's caps, and dies with it. It is told no
secret. Its first line of input has them; a line that begins with ``=`` says what it may lend from then on.
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from nnetcourse.exercises import bundles, registry
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.running import stand_ins
from nnetcourse.files import files_in
from nnetcourse.grading.sandbox import scratch
from nnetcourse.grading.sandbox.peer import Peer


class _NewTerms(BaseException):
    """Ends the calls that the worker has left half made, which would outlive their leave."""


def _serve(declared: dict[str, Any], requests: IO[bytes], replies: IO[bytes]) -> None:
    def read() -> bytes:
        if not (line := requests.readline()):
            os._exit(0)
        if line.startswith(b"="):
            raise _NewTerms(json.loads(line[1:]))
        return line

    def exchange(line: str) -> bytes:
        replies.write(line.encode() + b"\n")
        replies.flush()
        return read()

    def shows(value: Any) -> bool:
        return (value if isinstance(value, type) else type(value)).__module__.startswith("nnetcourse.")

    peer = Peer(exchange, shows)
    while True:
        try:
            line = read()
            while True:
                line = exchange(peer.serve(json.loads(line)))
        except _NewTerms as news:
            (terms,) = news.args
            peer.offered = {name: declared[name] for name in terms["references"] if name in declared}
            for token, given in terms["givens"].items():
                peer.offered[token] = partial(wire.decode, given, stand_ins.build)


def main() -> None:
    settings = json.loads(sys.argv[1])
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    stored, folder, files = json.loads(requests.readline())
    # It is killed, and so it is the next lender that clears its data away.
    scratch.remove(data := Path(settings["home"], "lent"))
    data.mkdir()
    tempfile.tempdir = str(data)
    declared: dict[str, Any] = {}
    for bundle in map(bundles.Bundle.restored, stored):
        declared |= {each.name: each.expected for each in registry.exercises_in(bundle)}
        folder = bundles.home(bundle) or folder
    os.chdir(folder)
    if sys.platform == "linux":
        from nnetcourse.grading.sandbox import bounds

        bounds.impose(settings)
    if settings["isolate"]:
        from nnetcourse.grading.sandbox import confinement

        confinement.only_read(list(map(Path, settings["hidden"])), [*map(Path, files), *files_in(data)])
    with np.errstate(all="ignore"):
        _serve(declared, requests, replies)


if __name__ == "__main__":
    main()
