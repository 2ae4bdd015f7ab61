"""Starting workers: forked and confined on Linux, or each as a new interpreter anywhere."""

import ctypes
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

import psutil

import nnetcourse
from nnetcourse.errors import CourseError
from nnetcourse.exercises.running import barrier
from nnetcourse.grading.sandbox import ordinary, scratch
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.grading.sandbox.loans import Lender, Private

CAN_FORK = sys.platform == "linux"

_NO_START = "No arrancó el proceso que ejecuta las entregas"
#: What an interpreter needs to start, and matplotlib to find its cache of fonts.
_INHERITED = ("HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "XDG_CACHE_HOME", "SYSTEMROOT", "USERPROFILE")
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "NBGRADER_EXECUTION": "autograde",
    "PIP_NO_INDEX": "1",
    "COLUMNS": "1000",  # or pandas leaves out the middle columns of a table that the marker must read
    "USER": ordinary.USER,
    "MALLOC_ARENA_MAX": "1",
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")},
}


class CannotIsolate(CourseError):
    """The system lacks something that isolation needs."""

    @classmethod
    def because(cls, reason: str) -> "CannotIsolate":
        return cls(
            f"Este sistema no puede aislar el código de las entregas ({reason}), así que no se corrige.\n"
            "Hace falta Linux, con libseccomp y con Landlock activado en el núcleo, que no todos traen: "
            "RHEL 9 lo tiene desde la versión 9.6. Puedes corregir en WSL2 si usas Windows, "
            "en un contenedor Linux si usas macOS, o en el JupyterHub del curso.\n"
            "Si confías en las entregas, «nnetcourse grade --sin-aislamiento» las ejecuta "
            "con todos tus permisos."
        )


def require_isolation() -> None:
    """Refuse at once where isolation is plainly missing. A worker that cannot confine itself refuses too."""
    if not CAN_FORK:
        raise CannotIsolate.because("no es Linux")
    try:
        import landlock
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError, OSError) as error:
        raise CannotIsolate.because(str(error).splitlines()[-1]) from error
    try:
        ctypes.set_errno(0)
        landlock.landlock_abi_version()
    except (OSError, ValueError) as error:
        raise CannotIsolate.because(
            "el núcleo no tiene Landlock activado, o un contenedor lo bloquea"
        ) from error


@dataclass(frozen=True)
class Connection:
    """A running worker."""

    process: psutil.Process
    requests: IO[bytes]
    replies: IO[bytes]
    #: Where the worker's new processes and threads wait for leave, if they do.
    births: int | None
    #: The worker and its descendants.
    family: Callable[[], list[psutil.Process]]
    kill: Callable[[], None]


class Launcher:
    """Starts workers for one assignment, one at a time, all in the folder ``scratch``."""

    def __init__(
        self,
        imports: Sequence[str],
        limits: Limits,
        hidden: Sequence[Path],
        *,
        isolate: bool,
        key: str = "",
        private: Private | None = None,
    ) -> None:
        """Workers get the ``key``, and can borrow from what is ``private``."""
        if isolate:
            require_isolation()
        self.limits, self.private, self._isolate = limits, private, isolate
        self._base = Path(tempfile.mkdtemp(prefix="nnetcourse-")).resolve()
        self.scratch = self._base / "entrega"
        (self._base / "ipython").mkdir()
        #: The rules of the answer that is being checked, for the processes that it may hand work to.
        self.rules = self._base / "site" / "rules.json"
        #: Where a worker finds the files that only the tests have.
        self.test_files = self.rules.with_name("pruebas.d")
        self._make_site(self.rules.parent)
        (key_file := self._base / "ipython" / "key.txt").write_text(key)  # where no worker can read it
        self._settings = asdict(limits) | {
            "key": str(key_file),
            "imports": list(imports),
            "isolate": isolate,
            "hidden": [str(path) for path in hidden],
            "scratch": str(self.scratch),
            "site": str(self.rules.parent),
            "rules": str(self.rules),
            "test_files": str(self.test_files),
            "home": str(self._base / "ipython"),
        }
        self._server: subprocess.Popen[bytes] | None = None
        if CAN_FORK:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._server = self._run("forkserver", stdin=theirs, stdout=subprocess.DEVNULL)

    def start(self) -> Connection:
        """A new worker, ready for requests. ``scratch`` must exist."""
        try:
            connection = self._fork() if self._server else self._spawn()
            greeting = next(line for line in connection.replies if line.strip())
        except (OSError, ValueError, StopIteration, psutil.Error) as error:
            raise CourseError(f"{_NO_START}: {error!r}") from error
        if "failed" in (message := json.loads(greeting)):
            connection.kill()
            raise self._failure(message["failed"])
        return connection

    def lender(self) -> Lender:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return Lender(lambda: self._run("lender", **pipes), self.private)

    @property
    def alive(self) -> bool:
        return self._base.exists() and (self._server is None or self._server.poll() is None)

    def close(self) -> None:
        if self._server:
            self._control.close()
            self._server.wait()
        scratch.remove(self._base)

    def _make_site(self, folder: Path) -> None:
        """The ``PYTHONPATH`` of the interpreters that a submission starts, which it can only read."""
        folder.mkdir()
        self.rules.touch()
        lines = ["import _barrier", f"_barrier.follow({str(self.rules)!a})"]
        shutil.copyfile(barrier.__file__, folder / "_barrier.py")
        if self._isolate:
            lines += ["import _ordinary", f"_ordinary.adapt({str(self.scratch)!a})"]
            shutil.copyfile(ordinary.__file__, folder / "_ordinary.py")
            (folder / "nnetcourse").symlink_to(Path(nnetcourse.__file__).parent)
        (folder / "sitecustomize.py").write_text("\n".join(lines))

    def _failure(self, reason: str) -> CourseError:
        return CannotIsolate.because(reason) if self._isolate else CourseError(f"{_NO_START}: {reason}")

    def _run(self, module: str, **streams: Any) -> "subprocess.Popen[bytes]":
        path = [str(Path(nnetcourse.__file__).parent.parent), *filter(os.path.isabs, sys.path)]
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _FIXED
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
        # The standard library stays first, also when the package is in site-packages.
        environment["PYTHONPATH"] = os.pathsep.join([*path[1:], path[0]])
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}", json.dumps(self._settings)]
        return subprocess.Popen(command, env=environment, cwd=self._base, start_new_session=True, **streams)

    def _fork(self) -> Connection:
        assert self._server
        server = psutil.Process(self._server.pid)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                socket.send_fds(self._control, [b"."], [theirs.fileno()])
            if "failed" in (message := json.loads(self._control.recv(4096))):
                raise self._failure(message["failed"])
            process = psutil.Process(message["pid"])
            listeners = socket.recv_fds(ours, 1, 1)[1]
            requests, replies = ours.makefile("wb"), ours.makefile("rb")

        def kill() -> None:
            self._control.sendall(b".")
            self._control.recv(1)
            # Wakes a thread that is still reading, should a process that was not confined hold the other end.
            with suppress(OSError):
                ours.shutdown(socket.SHUT_RDWR)

        births = listeners[0] if listeners else None
        return Connection(process, requests, replies, births, lambda: server.children(recursive=True), kill)

    def _spawn(self) -> Connection:
        child = self._run("worker", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        process = psutil.Process(child.pid)

        def family() -> list[psutil.Process]:
            with suppress(psutil.Error):
                return [process, *process.children(recursive=True)]
            return []

        def kill() -> None:
            for member in (members := family()):
                with suppress(psutil.Error):
                    member.kill()
            child.wait()
            # In a venv on Windows the interpreter is a grandchild, which holds its folder until it ends.
            psutil.wait_procs(members[1:], timeout=5)

        return Connection(process, child.stdin, child.stdout, None, family, kill)
