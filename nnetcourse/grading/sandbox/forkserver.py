"""A process with everything imported, from which each worker is forked. Linux only.

It is started afresh with a bare environment, and no submission passes through it: it only receives the
socket that a worker will talk on. So a worker inherits no secret and no one else's work.

Its standard input is a socket. For each worker it receives that descriptor and sends back the pid; at the
next byte it kills the worker with all its descendants and sends a byte back. It does the same, and cleans
up, when the socket closes: however the grading ends, no submission is left running.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from nnetcourse.grading.sandbox import bounds, scratch, worker
from nnetcourse.grading.sandbox.shell import Shell

if TYPE_CHECKING:
    from nnetcourse.grading.sandbox.confinement import Confinement

_PR_SET_CHILD_SUBREAPER = 36
#: Drawn once, so that no worker pays for the first figure. There is no formula, whose cache would keep font
#: files open across the fork. A module of this package that the notebook imports may ``warm_up`` too.
_WARM_UP = """
import matplotlib.pyplot as plt
plt.plot([0, 1], label="x")
plt.legend()
del plt
"""


def _become_worker(
    channel: socket.socket, shell: Shell, confinement: "Confinement | None", settings: dict[str, Any]
) -> NoReturn:
    try:
        os.setsid()
        bounds.impose(settings)
        worker.silence_standard_streams()
        if confinement:
            confinement.apply(Path(settings["scratch"]), channel)
        else:
            channel.sendall(b"\n")
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, 1024)
        worker.serve(shell, settings, channel.makefile("rb"), channel.makefile("wb"))
    except Exception as error:
        channel.sendall(f"\n{json.dumps({'failed': str(error)})}\n".encode())
    finally:
        os._exit(1)


def _kill(pid: int) -> None:
    """A confined process cannot leave its group, and orphans become this process's children."""
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)
        while True:
            os.waitpid(-pid, 0)


def _serve(control: socket.socket, settings: dict[str, Any]) -> None:
    shell = worker.prepare(settings)
    shell.run(_WARM_UP, lambda: True)
    for name, module in list(sys.modules.items()):
        if name.startswith("nnetcourse.") and "warm_up" in vars(module):
            module.warm_up()
    confinement = None
    try:
        if settings["isolate"]:
            from nnetcourse.grading.sandbox.confinement import Confinement

            checked = {each.assignment for each in worker.declared(shell)}
            confinement = Confinement(list(map(Path, settings["hidden"])), Path(settings["site"]), checked)
    except Exception as error:
        while control.recv(1):
            control.sendall(json.dumps({"failed": str(error)}).encode())
        return
    bounds.prctl(_PR_SET_CHILD_SUBREAPER, 1)
    worker.take_census(shell)
    gc.freeze()  # or each worker's collector would copy every page
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel:
            if (pid := os.fork()) == 0:
                _become_worker(channel, shell, confinement, settings)
        try:
            control.sendall(json.dumps({"pid": pid}).encode())
            control.recv(1)
        finally:
            _kill(pid)
        control.sendall(b".")


def main() -> None:
    settings = json.loads(sys.argv[1])
    try:
        with suppress(ConnectionError):
            _serve(socket.socket(fileno=os.dup(0)), settings)
    finally:
        for folder in (settings["scratch"], settings["home"], settings["site"]):
            scratch.remove(Path(folder))
        with suppress(OSError):
            Path(settings["home"]).parent.rmdir()
    os._exit(0)  # tearing the libraries down would only keep the grading waiting


if __name__ == "__main__":
    main()
