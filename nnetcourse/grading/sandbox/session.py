"""A submission's Python state, which survives a worker that has to be killed.

A new worker replays the cells that had run, without the statement that broke a cap. That is an interrupt
that no ``except:`` can swallow.
"""

import json
import os
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nnetcourse.files import files_in
from nnetcourse.grading.sandbox import scratch
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.loans import Terms
from nnetcourse.grading.sandbox.reading import UNTOUCHED
from nnetcourse.grading.sandbox.supervisor import Overrun, Worker

#: A whole submission, with its replays, gets the time of this many cells that never end.
_CELLS_WORTH = 40
_MAX_WORKERS = 100
#: A cell that breaks a cap more often than this is given up.
_MAX_SKIPPED = 5


class Exhausted(Exception):
    """The submission as a whole takes too much. The message is Spanish."""


@dataclass
class Step:
    """A cell to run."""

    source: str
    #: Whether a statement that fails, or breaks a cap, costs only itself. If not, it ends the cell.
    go_on: bool = False
    #: Whether ``comprobar`` checks, as in an instructor's asserts. Elsewhere the grader does it instead.
    checks: bool = True
    #: For the demonstrations: by exercise, the answer's fingerprint and the first fields of its verdict.
    verdicts: dict[str, list[Any]] = field(default_factory=dict)
    #: Whether the instructor's references may stand in, for those demonstrations.
    borrows: bool = False
    #: Whether it is a test, which has the tests' own files beside it while it runs.
    is_test: bool = False
    #: The statements that have broken a cap, counted from 1; and what the first broke.
    skipped: list[int] = field(default_factory=list)
    broke: str = ""


class Session:
    """Runs one submission, whose folder starts with ``files``. Any request may raise ``Overrun``.

    Those ``of_tests`` are in it only during a test, so the student's code finds the folder that it knows.
    """

    def __init__(
        self,
        launcher: Launcher,
        files: Mapping[Path, Path],
        cell_seconds: float,
        of_tests: Collection[Path] = (),
    ) -> None:
        self._launcher, self._files, self._cell_seconds = launcher, files, cell_seconds
        self._of_tests = of_tests
        self._history: list[Step] = []
        self._worker: Worker | None = None
        self._workers = 0
        self._seconds = 0.0
        #: Grows whenever the submission uses a private reference.
        self.loans = 0

    def run(self, cell: Step | str) -> Any:
        """Run a cell, and return the worker's account of it."""
        step = Step(cell) if isinstance(cell, str) else cell
        while True:
            worker = self._ready()
            try:
                reply = self._run(worker, step)
            except Overrun:
                if step.go_on and step.source:
                    continue
                self._history.append(step)
                raise
            self._history.append(step)
            return reply

    def ask(self, name: str, request: dict[str, Any], seconds: float) -> Any:
        """Put a request to the student's half of the checker, about the answer of this name."""
        worker, private = self._ready(), self._launcher.private
        request, terms = private.sent(request) if private else (request, Terms())
        # It says something of the expected results, so the worker is not told.
        room, request = request.get("room", 0), {key: request[key] for key in request if key != "room"}
        with self._launcher.rules.open("w") as rules:
            json.dump(request.get("rules", {}), rules)
        try:
            return self._call(worker, {"ask": request, "name": name}, seconds, terms, room)
        finally:
            os.truncate(self._launcher.rules, 0)

    def fingerprints(self, names: list[str]) -> Any:
        return self._call(self._ready(), {"fingerprints": names}, self._cell_seconds, Terms())

    def written(self) -> set[str]:
        """The files that it has made or changed so far. Ask only about code that is trusted."""
        folder = self._launcher.scratch
        there = filter(Path.is_file, files_in(folder) if folder.is_dir() else [])
        return {
            path.relative_to(folder).as_posix()
            for path in there
            if path.stat().st_mtime != UNTOUCHED or path.relative_to(folder) not in self._files
        }

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None
        scratch.remove(self._launcher.scratch)
        scratch.remove(self._launcher.test_files)

    def _run(self, worker: Worker, step: Step) -> Any:
        private = self._launcher.private
        terms = Terms(private.names if private and step.borrows else ())
        try:
            reply = self._call(worker, vars(step), self._cell_seconds, terms)
            if step.go_on and isinstance(reply, dict) and reply.get("full"):
                self.close()
                raise Overrun(f"agotó la memoria (el límite son {self._launcher.limits.memory_mb:g} MB)")
        except Overrun as error:
            step.broke = step.broke or str(error)
            # What breaks a cap as the cell ends is put down to the last statement that ran.
            ran = [number for number in range(1, worker.statements + 1) if number not in step.skipped]
            step.skipped += ran[-1:]
            if not ran or len(step.skipped) > _MAX_SKIPPED:
                step.source = ""
            raise
        return reply

    def _call(
        self, worker: Worker, request: dict[str, Any], seconds: float, terms: Terms, room: int = 0
    ) -> Any:
        if self._seconds > (budget := _CELLS_WORTH * self._cell_seconds):
            raise Exhausted(f"El cuaderno entero supera los {budget:g} s de cálculo.")
        loans = worker.lender.loans
        try:
            return worker.call(request, seconds, terms, room)
        except Overrun:
            self.close()
            raise
        finally:
            self._seconds += worker.seconds
            self.loans += worker.lender.loans - loans

    def _ready(self) -> Worker:
        while self._worker is None:
            if (workers := self._workers + 1) > _MAX_WORKERS:
                raise Exhausted(f"El cuaderno rompió un límite o mató su proceso {_MAX_WORKERS} veces.")
            self._workers = workers
            self._fill_scratch()
            self._worker = worker = Worker(self._launcher)
            try:
                for step in self._history:
                    self._run(worker, step)
            except Overrun:
                continue  # that step is now shorter
        return self._worker

    def _fill_scratch(self) -> None:
        self._launcher.scratch.mkdir()
        for name, source in self._files.items():
            target = (self._launcher.test_files if name in self._of_tests else self._launcher.scratch) / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            os.utime(target, (UNTOUCHED, UNTOUCHED))
