"""One worker, watched from outside: a submission can neither catch nor lift these caps."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from nnetcourse.grading.sandbox import scratch
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.limits import MAX_FILES, MAX_MESSAGE, MB
from nnetcourse.grading.sandbox.listener import Listener
from nnetcourse.grading.sandbox.loans import Terms
from nnetcourse.grading.sandbox.peer import MARK

_TICK = 0.025
#: A step that neither computes nor sleeps its allowance away ends after this many allowances on the clock.
_PATIENCE = 60
_MAX_STATEMENTS = 100_000
_DIED = "el proceso de Python terminó de golpe"


class Overrun(Exception):
    """The worker broke a cap, or died, and is of no more use. The message says which, in Spanish."""


@dataclass
class _Usage:
    cpu: float = 0
    resident: int = 0
    pids: tuple[int, ...] = ()
    tasks: int = 0
    running: bool = False


class Worker:
    """A running worker. ``close`` it after an ``Overrun``, and at the end."""

    def __init__(self, launcher: Launcher) -> None:
        self._limits, self._disk = launcher.limits, scratch.Gauge(launcher.scratch)
        self._connection, self.lender = launcher.start(), launcher.lender()
        self._thread = ThreadPoolExecutor(1)
        # While no birth has been granted there is no need to search the system for descendants.
        self._alone = self._connection.births is not None
        births = self._connection.births
        self._listener = None if births is None else Listener(births, self._connection.process.pid)
        self._start = self._connection.process.memory_info()
        self._cpu = self._usage().cpu
        #: The statements of the last cell that had begun.
        self.statements = 0
        #: CPU time, or sleep, of the last call.
        self.seconds = 0.0

    def call(self, request: dict[str, Any], seconds: float, terms: Terms, room: int = 0) -> Any:
        """The worker's reply: any JSON value.

        It may compute for ``seconds``, and sleep as long. Waiting for a busy processor counts as neither.
        What it borrows on these ``terms`` counts as its own work. Its reply may be longer than others by
        ``room`` characters.
        """
        self.statements = 0
        self.lender.agree(terms)
        began, cpu_before, asleep = time.monotonic(), self._cpu, 0.0
        reply = self._thread.submit(self._exchange, request, MAX_MESSAGE + room)
        finished = False
        while not finished:
            finished = bool(wait([reply], tick := _TICK if self._alone else _TICK / 5).done)
            self._grant_births()
            usage = self._usage()
            asleep += 0 if usage.running or finished else tick
            self._cpu = usage.cpu
            self.seconds = max(self._cpu - cpu_before, asleep)
            if self.seconds > seconds or time.monotonic() - began > _PATIENCE * seconds:
                raise Overrun(f"superó el límite de {seconds:g} s (¿un bucle que no termina?)")
            self._check(usage)
            if not finished and not self._alive() and not wait([reply], 1).done:
                raise Overrun(_DIED)
        answer = reply.result()
        self._check_memory_kept()
        return answer

    def close(self) -> None:
        self._connection.kill()
        self.lender.kill()
        self._thread.shutdown()
        self.lender.close()
        for stream in (self._connection.requests, self._connection.replies):
            with suppress(OSError):
                stream.close()
        if self._connection.births is not None:
            os.close(self._connection.births)

    def _exchange(self, request: dict[str, Any], most: int) -> Any:
        """On its own thread, since a worker can block both the write and the read."""
        try:
            line = self._answer_to(json.dumps(request).encode() + b"\n", most)
            while line.startswith(MARK) and len(line) < most:
                line = self._answer_to(self.lender.exchange(line.removeprefix(MARK)), most)
            if len(line) == most:
                raise Overrun(f"devolvió más de {most // MB} MB")
            return json.loads(line)
        except (OSError, ValueError, RecursionError) as error:
            raise Overrun(_DIED) from error

    def _answer_to(self, message: bytes, most: int) -> bytes:
        self._connection.requests.write(message)
        self._connection.requests.flush()
        while (line := self._connection.replies.readline(most)) == b"\n":
            if self.statements == _MAX_STATEMENTS:
                break
            self.statements += 1
        return line

    def _alive(self) -> bool:
        with suppress(psutil.Error):
            return self._connection.process.status() != psutil.STATUS_ZOMBIE
        return False

    def _usage(self) -> _Usage:
        usage = _Usage()
        family = [self._connection.process] if self._alone else self._connection.family()
        for process in [*family, *filter(None, [self.lender.process])]:
            with suppress(psutil.Error, OSError), process.oneshot():
                usage.cpu += sum(process.cpu_times()[:4])
                usage.running |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                usage.tasks += process.num_threads()
                usage.resident += max(process.memory_info().rss - self._start.rss, 0)
                usage.pids += (process.pid,)
        return usage

    def _check(self, usage: _Usage) -> None:
        limits = self._limits
        if usage.tasks > limits.tasks:
            raise Overrun(f"superó el límite de {limits.tasks:g} procesos e hilos")
        if usage.resident > limits.memory_mb * MB:
            raise Overrun(f"superó el límite de {limits.memory_mb:g} MB de memoria")
        if self._disk.used(usage.pids) > limits.disk_mb * MB:
            raise Overrun(f"superó el límite de disco ({limits.disk_mb:g} MB o {MAX_FILES} archivos)")

    def _check_memory_kept(self) -> None:
        """A step that leaves the memory nearly full would make the next ones fail in its place."""
        with suppress(psutil.Error):
            now = self._connection.process.memory_info()
            kept = now.vms - self._start.vms if sys.platform == "linux" else now.rss - self._start.rss
            if kept > 0.75 * self._limits.memory_mb * MB:
                raise Overrun(f"agotó la memoria (el límite son {self._limits.memory_mb:g} MB)")

    def _grant_births(self) -> None:
        """Let waiting processes and threads be born, checking the caps before each."""
        for _ in range(8):
            if not self._listener or not self._listener.is_asked(0 if self._alone else 2):
                return
            self._alone = False
            self._check(self._usage())
            self._listener.answer()
