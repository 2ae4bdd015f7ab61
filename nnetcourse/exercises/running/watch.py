"""Runs the student's code with a limit on its time, and with the forbidden functions out of its reach.

The limit is a trace function, so it works alike on every system and no ``except:`` can swallow it.
"""

import dis
import gc
import linecache
import math
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import takewhile
from pathlib import Path
from sys import settrace
from time import perf_counter, thread_time
from traceback import walk_stack
from types import CodeType, FrameType, TracebackType
from typing import Any, NoReturn

import psutil

from nnetcourse.exercises.declaration import Function
from nnetcourse.exercises.protocol.reply import MAX_TEXT
from nnetcourse.exercises.running import barrier, delegation
from nnetcourse.exercises.running.stand_ins import FORWARD

#: Seconds between looks at the CPU clock, which is slower to read than the wall clock.
_TICK = 0.01
#: The share of the time, at its end, in which a frame must never return to be blamed for using it up.
_LAST_STRETCH = 0.3
#: Bytes that the kernel may grow by. The grader has a cap of its own.
MEMORY = 2**30
#: ``while True: pass`` is one jump to itself, which Python 3.11 reports only as an opcode, never as a line.
_SELF_JUMP = bytes([dis.opmap["JUMP_BACKWARD"], 1])
#: An import, and a call to a reference in another process.
_FREE = ("_find_and_load", "ask_elsewhere")
#: The garbage collector's pauses are free up to this many allowances, so that a loop of them still ends.
_FREE_COLLECTING = 10


class Overdue(BaseException):
    """Raised inside code that has run out of time."""


class _Rearm:
    """Brings tracing back after a trace function has raised, so that a bare ``except:`` gains nothing.

    Python then switches tracing off and drops the frame's ``f_trace``. This is put there to be dropped.
    """

    def __init__(
        self, frame: FrameType, on_call: Callable[..., Any], on_line: Callable[..., Any] | None
    ) -> None:
        self._frame, self._on_call, self._on_line = frame, on_call, on_line

    def __del__(self) -> None:
        settrace(self._on_call)
        self._frame.f_trace = self._on_line


def place(frame: FrameType, number: int) -> dict[str, str]:
    """The function or method that a frame runs, and the text of one of its lines."""
    line = linecache.getline(frame.f_code.co_filename, number or 0).strip()
    return {"function": frame.f_code.co_qualname.partition(".<")[0], "line": line[:MAX_TEXT]}


def _queued() -> float:
    """Seconds that this thread has spent waiting for a processor. Only Linux tells."""
    with suppress(OSError, ValueError, IndexError):
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    return 0


class Watch:
    """Runs functions of ``namespace`` for ``seconds`` of CPU, and ``wall`` on the clock, between them all.

    Only the time inside them counts, less imports, the garbage collector's pauses and waits for a processor.
    """

    def __init__(
        self, namespace: dict[str, Any], rules: dict[str, bool], seconds: float, wall: float
    ) -> None:
        #: The student's code that has run, by identity.
        self.codes: dict[int, CodeType] = {}
        #: The first library that it handed work to, and where.
        self.delegated = ""
        self.delegated_at: dict[str, str] = {}
        self.overdue = False

        self._namespace, self._rules, self._seconds = namespace, rules, seconds
        #: Each call raises it, unless it stands already.
        self.barrier = barrier.Barrier(rules, self._note)
        #: What is left of each allowance, between calls; and when each ends, during one.
        self._left, self._wall_left = seconds, wall
        self._deadline = self._wall_deadline = math.inf
        self._queued = 0.0
        self._collecting_left = _FREE_COLLECTING * seconds
        self._collection_began: float | None = None
        self._next_look, self._resident = 0.0, 0
        #: The thread of the call in progress.
        self._thread: int | None = None
        self._origins: dict[int, tuple[bool, CodeType]] = {id(FORWARD): (False, FORWARD)}
        self._import_began: tuple[float, float] | None = None
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._scanned: dict[int, int] = {}
        #: The student's frames at the start of the last stretch, each with the first line it has run since.
        self._lasting: dict[FrameType, int] = {}
        self._culprit: TracebackType | None = None
        self._on_line = self._line

    def call(self, function: Function, args: Iterable[Any]) -> Any:
        """If time runs out, the traceback of ``Overdue`` ends at the loop that used it up."""
        for name in delegation.unbarred_in(function, self._rules):
            self._note(name)
        tracer, threads = sys.gettrace(), threading.gettrace()
        try:
            with (
                nullcontext() if barrier.Barrier.standing else self.barrier,
                self._clocks(),
                self._alarm() if self._wall_left < math.inf else nullcontext(),
            ):
                self._thread = threading.get_ident()
                threading.settrace(self._on_call)
                settrace(self._on_call)
                try:
                    return function(*args)
                finally:
                    settrace(tracer)
        except Overdue as error:
            raise error.with_traceback(self._culprit or error.__traceback__) from None
        except PermissionError as error:
            if str(error).startswith(barrier.REFUSED):  # it may come from another process
                self._note(str(error).removeprefix(barrier.REFUSED))
            raise
        finally:
            self._thread = None
            threading.settrace(threads)

    def is_students(self, frame: FrameType) -> bool:
        code = frame.f_code
        if known := self._origins.get(id(code)):
            return known[0]
        own = frame.f_globals is self._namespace or (  # or a module of the student's own
            not barrier.is_installed(frame)
            and barrier.package_of(frame.f_globals) != "nnetcourse"
            and Path(code.co_filename).suffix == ".py"
        )
        if own:
            self.codes[id(code)] = code
        self._origins[id(code)] = (own, code)
        return own

    @contextmanager
    def _clocks(self) -> Iterator[None]:
        """They start once the barrier stands, since it may have to search the whole heap."""
        if self._thread:  # a call inside another is on its clocks
            yield
            return
        has_wall = self._wall_left < math.inf
        self._queued = _queued() if has_wall else 0
        self._deadline, self._wall_deadline = thread_time() + self._left, perf_counter() + self._wall_left
        gc.callbacks.append(self._on_collection)
        try:
            yield
        finally:
            gc.callbacks.remove(self._on_collection)
            if has_wall:
                self._excuse_waits()
            self._left, self._wall_left = self._deadline - thread_time(), self._wall_deadline - perf_counter()

    def _on_collection(self, phase: str, details: object) -> None:
        """A pause grows with all that the process holds, little of which is the answer's."""
        if self._import_began or threading.get_ident() != self._thread:
            return
        if phase == "start":
            self._collection_began = thread_time()
        else:
            pause = self._pause(thread_time())
            self._collecting_left -= pause
            self._deadline += pause
            self._wall_deadline += pause
            self._collection_began = None

    def _pause(self, now: float) -> float:
        """The free seconds of the collection in progress, which may be running finalizers."""
        if self._collection_began is None:
            return 0
        return min(now - self._collection_began, self._collecting_left)

    def _excuse_waits(self) -> None:
        """Put off the wall clock's deadline by the waits for a processor since the last time."""
        if (queued := _queued()) > self._queued:
            self._wall_deadline += queued - self._queued
            self._queued = queued

    def _is_past_wall(self) -> bool:
        if perf_counter() > self._wall_deadline and threading.get_ident() == self._thread:
            self._excuse_waits()
        return perf_counter() > self._wall_deadline

    @contextmanager
    def _alarm(self) -> Iterator[None]:
        """Code that sleeps or waits runs no line. Where there are signals, one wakes it."""
        if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
            yield
            return

        def ring(number: int, frame: FrameType | None) -> None:
            if self._thread and not self._import_began and self._is_past_wall():
                self.overdue = True
                raise Overdue

        handler = signal.signal(signal.SIGALRM, ring)
        timer = signal.setitimer(signal.ITIMER_REAL, max(self._wall_deadline - perf_counter(), 0) + 1, 1)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)

    def _on_call(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any] | None:
        if self._import_began or not self._thread or frame.f_globals is globals():
            return None
        if self.is_students(frame):
            if sys.version_info < (3, 12) and _SELF_JUMP in frame.f_code.co_code:
                frame.f_trace_opcodes = True
            return self._on_line
        if frame.f_code.co_name in _FREE and threading.get_ident() == self._thread:
            self._import_began = thread_time(), perf_counter()
            return self._on_import
        if perf_counter() > self._next_look and self._is_late(frame):
            self._stop(frame, None)
        return None

    def _line(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any]:
        if event in {"line", "opcode"}:
            self._seen[id(frame.f_code)].add(number := frame.f_lineno)
            if self._lasting and number and number < self._lasting.get(frame, 0):
                self._lasting[frame] = number
            if self.overdue or (perf_counter() > self._next_look and self._is_late(frame)):
                self._stop(frame, self._on_line)
        elif event == "return" and self._rules:
            key = id(frame.f_code)
            if len(lines := self._seen[key]) > self._scanned.get(key, 0):
                self._scanned[key] = len(lines)
                for name, number in delegation.unbarred_on(frame, lines, self._rules):
                    self._note(name, frame, number)
        return self._on_line

    def _on_import(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any]:
        """What is ``_FREE`` is not the student's time."""
        if event == "return" and self._import_began:
            cpu, wall = self._import_began
            self._deadline += thread_time() - cpu
            self._wall_deadline += perf_counter() - wall
            self._import_began = None
        return self._on_import

    def _is_late(self, frame: FrameType) -> bool:
        self._next_look = perf_counter() + _TICK
        if not self._thread:
            return False
        # A thread that the answer has started has a clock of its own, which began at 0.
        used = thread_time()
        left = self._seconds - used
        if threading.get_ident() == self._thread:
            left = self._deadline + self._pause(used) - used
        if not self._lasting and left < _LAST_STRETCH * self._seconds:
            inside = takewhile(lambda each: each[0].f_code is not Watch.call.__code__, walk_stack(frame))
            self._lasting = {each: line for each, line in inside if self.is_students(each)}
        if self._wall_deadline < math.inf and self._has_swollen():
            frame.f_trace = _Rearm(frame, self._on_call, frame.f_trace)  # type: ignore[assignment]
            raise MemoryError
        return left < 0 or self._is_past_wall()

    def _has_swollen(self) -> bool:
        with suppress(psutil.Error, OSError):
            now = psutil.Process().memory_info().rss
            self._resident = self._resident or now
            return now - self._resident > MEMORY
        return False

    def _stop(self, frame: FrameType, on_line: Callable[..., Any] | None) -> NoReturn:
        if not self.overdue and (loop := next((f for f, _ in walk_stack(frame) if f in self._lasting), None)):
            self._culprit = TracebackType(None, loop, loop.f_lasti, self._lasting[loop] or 0)
        self.overdue = True
        frame.f_trace = _Rearm(frame, self._on_call, on_line)  # type: ignore[assignment]
        raise Overdue

    def _note(self, name: str, frame: FrameType | None = None, number: int = 0) -> bool:
        """Whether the function of this name is forbidden. The first that is, is remembered."""
        if (forbidden := barrier.is_forbidden(name, self._rules)) and not self.delegated:
            self.delegated = delegation.library_of(name)
            if frame and self.is_students(frame):
                self.delegated_at = place(frame, number or frame.f_lineno)
        return forbidden
