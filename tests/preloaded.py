"""Starts the sandbox's fork servers as copies of an interpreter that has already loaded their libraries.

The tests start hundreds, and a new interpreter spends a second on its imports, its shell and its first
figure. A copy has the same environment, folder and settings, and does all the rest itself: it loads the key,
and confines its workers. Run as a script, this file is that interpreter.
"""

import hashlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

_SERVER = "nnetcourse.grading.sandbox.forkserver"


class Subprocess:
    """For the launcher to use in place of the module.

    The interpreters have their sockets in a private ``folder``, and end with the process ``owner``.
    """

    def __init__(self, folder, owner):
        self._folder, self._owner = folder, owner

    def __getattr__(self, name):
        return getattr(subprocess, name)

    def Popen(self, command, *, env, cwd, stdin, **options):
        if _SERVER not in command:
            return subprocess.Popen(command, env=env, cwd=cwd, stdin=stdin, **options)
        settings = command[-1]
        # What comes from the checker may need the assignment's key, which only the copy has.
        imports = {line for line in json.loads(settings)["imports"] if "nnetcourse.exercises" not in line}
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect(self._address(env, sorted(imports)))
            socket.send_fds(connection, [json.dumps([str(cwd), settings]).encode()], [stdin.fileno()])
            pid, (handle,), _, _ = socket.recv_fds(connection, 32, 1)
        return _Copy(int(pid), handle)

    def _address(self, environment, imports):
        """That of the interpreter for these, which the first process to ask starts."""
        from filelock import FileLock  # not in that interpreter

        name = hashlib.sha256(repr((environment, imports)).encode()).hexdigest()[:12]
        address = f"{self._folder}/{name}"
        with FileLock(f"{address}.lock"), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            if not Path(address).exists():
                listener.bind(address)
                listener.listen()
                subprocess.Popen(
                    [sys.executable, "-P", __file__, str(self._owner), *imports],
                    env=environment,
                    cwd=self._folder,
                    stdin=listener,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )
        return address


class _Copy:
    """As much of a ``Popen`` as the launcher uses."""

    def __init__(self, pid, handle):
        self.pid, self._handle = pid, handle

    def poll(self):
        if self._handle is None or select.select([self._handle], [], [], 0)[0]:
            return 0
        return None

    def wait(self):
        if self._handle is not None:
            select.select([self._handle], [], [])
            os.close(self._handle)
            self._handle = None


def _serve(owner, imports):
    """Make a copy for each connection, until the process ``owner`` ends."""
    ending = os.pidfd_open(owner)
    forkserver = _preload(imports)
    listener = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, _bury)
    while ending not in select.select([listener, ending], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                listener.close()
                os.close(ending)
                _become_server(connection, forkserver)
    os._exit(0)


def _preload(imports):
    """Do what every fork server with these imports would, and return its module."""
    from nnetcourse.grading.sandbox import confinement, forkserver  # noqa: F401

    shell = forkserver.Shell.create(mkdtemp(dir=Path.cwd()))
    for statement in imports:
        with suppress(Exception):
            exec(statement, {})
    shell.run(forkserver._WARM_UP, lambda: True)
    forkserver._WARM_UP = ""
    for name, module in list(sys.modules.items()):
        if name.startswith("nnetcourse.") and "warm_up" in vars(module):
            vars(module).pop("warm_up")()
    return forkserver


def _bury(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _become_server(connection, forkserver):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    request, (control,), _, _ = socket.recv_fds(connection, 2**20, 1)
    handle = os.pidfd_open(os.getpid())
    socket.send_fds(connection, [str(os.getpid()).encode()], [handle])
    os.dup2(control, 0)
    os.close(control)
    os.close(handle)
    connection.close()
    folder, sys.argv[1] = json.loads(request)
    del sys.argv[2:]
    os.chdir(folder)
    forkserver.main()


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2:])
