"""Follows the student's code as it runs, to stop endless loops and to see what it hands to a library.

It is a trace function, so it needs no signals, threads or processes, and works alike on every system.
"""

import dis
import linecache
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import Enum, auto
from pathlib import Path
from time import perf_counter, thread_time
from types import CodeType, FrameType
from typing import Any, NoReturn

from nnetcourse.exercises.declaration import Function
from nnetcourse.exercises.protocol.reply import MAX_TEXT
from nnetcourse.exercises.running import delegation
from nnetcourse.exercises.running.stand_ins import GATES

#: Seconds between looks at the CPU clock, which is slower to read than the wall clock.
_TICK = 0.01
#: ``while True: pass`` is one jump to itself, which Python 3.11 reports only as an opcode, never as a line.
_SELF_JUMP = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Overdue(BaseException):
    """Raised inside code that has run out of time."""


class _Origin(Enum):
    STUDENT = auto()
    CHECKER = auto()  # the call to the student's function
    GATE = auto()  # our code that the student may call
    RULED = auto()  # a package that the rules mention
    NEUTRAL = auto()  # Python, NumPy and other packages


class _Rearm:
    """Brings tracing back after a trace function has raised, so that a bare ``except:`` gains nothing.

    Python then switches tracing off and drops the frame's ``f_trace``. This is put there to be dropped.
    """

    def __init__(
        self, frame: FrameType, on_call: Callable[..., Any], on_line: Callable[..., Any] | None
    ) -> None:
        self._frame, self._on_call, self._on_line = frame, on_call, on_line

    def __del__(self) -> None:
        sys.settrace(self._on_call)
        self._frame.f_trace = self._on_line


def place(frame: FrameType, number: int) -> dict[str, str]:
    """The function that a frame runs, and the text of one of its lines."""
    line = linecache.getline(frame.f_code.co_filename, number or 0).strip()
    return {"function": frame.f_code.co_qualname.partition(".")[0], "line": line[:MAX_TEXT]}


def _call(function: Function, args: Iterable[Any]) -> Any:
    return function(*args)


class Watch:
    """Runs functions of ``namespace`` for ``seconds`` of CPU, and ``wall`` on the clock, between them all."""

    def __init__(
        self, namespace: dict[str, Any], rules: dict[str, bool], seconds: float, wall: float
    ) -> None:
        #: The student's code that has run, by identity.
        self.codes: dict[int, CodeType] = {}
        #: The first library that it handed work to, and where.
        self.delegated = ""
        self.delegated_at: dict[str, str] = {}
        self.overdue = False

        self._namespace, self._rules = namespace, rules
        self._packages = {name.partition(".")[0] for name in rules}
        self._deadline, self._wall_deadline, self._next_look = (
            thread_time() + seconds,
            perf_counter() + wall,
            0.0,
        )
        self._origins = {id(code): (_Origin.GATE, code) for code in GATES}
        self._origins[id(_call.__code__)] = (_Origin.CHECKER, _call.__code__)
        self._import_began: tuple[float, float] | None = None
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._scanned: dict[int, int] = {}
        self._on_line = self._line

    def call(self, function: Function, args: Iterable[Any]) -> Any:
        for name in delegation.special_in(function):
            self._note(name)
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return _call(function, args)
        finally:
            sys.settrace(previous)

    def is_students(self, frame: FrameType) -> bool:
        return self._origin(frame) is _Origin.STUDENT

    def _on_call(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any] | None:
        if self._import_began:
            return None
        origin = self._origin(frame)
        if origin is _Origin.STUDENT:
            if sys.version_info < (3, 12) and _SELF_JUMP in frame.f_code.co_code:
                frame.f_trace_opcodes = True
            return self._on_line
        if frame.f_code.co_name == "_find_and_load":
            self._import_began = thread_time(), perf_counter()
            return self._on_import
        if origin is _Origin.RULED and (caller := self._students_call(frame)):
            self._note(
                f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}", caller, caller.f_lineno
            )
        if perf_counter() > self._next_look and self._is_late():
            self._stop(frame, None)
        return None

    def _line(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any]:
        if event in {"line", "opcode"}:
            self._seen[id(frame.f_code)].add(frame.f_lineno)
            if self.overdue or (perf_counter() > self._next_look and self._is_late()):
                self._stop(frame, self._on_line)
        elif event == "return":
            key = id(frame.f_code)
            if len(lines := self._seen[key]) > self._scanned.get(key, 0):
                self._scanned[key] = len(lines)
                if any(name.startswith("scipy.special") for name in self._rules):
                    for name, number in delegation.special_on(frame, lines):
                        self._note(name, frame, number)
        return self._on_line

    def _on_import(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any]:
        """An import is neither use of a library nor the student's time."""
        if event == "return" and self._import_began:
            cpu, wall = self._import_began
            self._deadline += thread_time() - cpu
            self._wall_deadline += perf_counter() - wall
            self._import_began = None
        return self._on_import

    def _is_late(self) -> bool:
        now = perf_counter()
        self._next_look = now + _TICK
        return thread_time() > self._deadline or now > self._wall_deadline

    def _stop(self, frame: FrameType, on_line: Callable[..., Any] | None) -> NoReturn:
        self.overdue = True
        frame.f_trace = _Rearm(frame, self._on_call, on_line)  # type: ignore[assignment]
        raise Overdue

    def _note(self, name: str, frame: FrameType | None = None, number: int = 0) -> None:
        if not self.delegated and delegation.is_forbidden(name, self._rules):
            self.delegated = delegation.library_of(name)
            if frame and self.is_students(frame):
                self.delegated_at = place(frame, number)

    def _students_call(self, frame: FrameType) -> FrameType | None:
        """The caller, if it is the student: directly, or through neutral code such as ``np.vectorize``."""
        caller = frame.f_back
        while caller and self._origin(caller) is _Origin.NEUTRAL:
            if caller.f_code.co_name == "__del__":  # the garbage collector's call, whoever was running
                return None
            caller = caller.f_back
        return caller if caller and self._origin(caller) in (_Origin.STUDENT, _Origin.CHECKER) else None

    def _origin(self, frame: FrameType) -> _Origin:
        code = frame.f_code
        if known := self._origins.get(id(code)):
            return known[0]
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if frame.f_globals is self._namespace:
            origin = _Origin.STUDENT
        elif package in self._packages:
            origin = _Origin.RULED
        elif package in sys.stdlib_module_names or "-packages" in code.co_filename:
            origin = _Origin.NEUTRAL
        else:  # a module of the student's own, unless it is code that some library generated
            origin = _Origin.STUDENT if Path(code.co_filename).suffix == ".py" else _Origin.NEUTRAL
        if origin is _Origin.STUDENT:
            self.codes[id(code)] = code
        self._origins[id(code)] = (origin, code)
        return origin
