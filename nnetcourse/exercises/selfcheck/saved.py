"""The student's notebook as it was last saved: a kernel sees neither its points nor its prose."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnetcourse.exercises import replies
from nnetcourse.notebook import calls, cells
from nnetcourse.notebook.cells import Cell

#: What our notebooks, and nbgrader's by default, have in place of a written answer.
_STUBS = ("", "*Escribe aquí tu respuesta.*", "YOUR ANSWER HERE")


class SavedNotebook:
    def __init__(self, content: list[Cell]) -> None:
        self._cells = [replace(cell, source=cell.source.strip()) for cell in content]
        #: Its outputs' plain text.
        self.printed = [cell.printed for cell in content]
        self._code = {at: cell.source for at, cell in enumerate(self._cells) if cell.kind == "code"}
        self._calls = [call for source in self._code.values() for call in calls.find(source)]
        assignments = self._texts("tarea", "comprobar", "resumen")
        self.assignment = assignments[-1] if assignments else ""
        self._called = [
            (name, at) for at, source in self._code.items() for _, name in calls.named(source, "comprobar")
        ]
        self._checks = {name: at for name, at in self._called if self._cells[at].flags.get("grade")}

    @classmethod
    def read(cls, path: Path) -> "SavedNotebook":
        """Whatever is not a notebook has no cells."""
        with suppress(OSError, ValueError, cells.Unreadable):
            return cls(cells.read(path))
        return cls([])

    def _texts(self, parameter: str, *functions: str) -> list[str]:
        found = (call.text(parameter) for call in self._calls if call.name in functions)
        return list(filter(None, found))

    def asks_for(self, name: str) -> bool:
        """Whether it is of this assignment, or has this question. With no name, whether it is of any."""
        if not name:
            return bool(self.assignment)
        return name in (self.assignment, *self.questions, *self._texts("nombre", "pregunta"))

    def has(self, exercise: str) -> bool:
        """Whether its check or its answer is there: a student may lose one, and an instructor drops both."""
        return exercise in dict(self._called) or any(exercise in cell.functions for cell in self._cells)

    @property
    def questions(self) -> list[str]:
        return [name for source in self._code.values() for _, name in replies.asked(source)]

    @property
    def key(self) -> str:
        return next(iter(self._texts("clave", "usar_clave")), "")

    @property
    def points(self) -> dict[str, float]:
        """By exercise. Those that one cell checks share its points."""
        places = list(self._checks.values())
        return {name: self._cells[at].points / places.count(at) for name, at in self._checks.items()}

    @property
    def other_points(self) -> float:
        return sum(cell.points for cell in self._cells) - sum(self.points.values())

    @property
    def has_seed(self) -> bool:
        return any(call.name == "semilla" for call in self._calls)

    def blank_answers(self) -> list[str]:
        """Text in a new cell beside an answer counts as the answer, as it does when grading."""
        blank, name, written = [], "", False
        for cell in [*self._cells, Cell("", "", flags={"locked": True})]:
            is_answer = cell.kind != "code" and cell.flags.get("grade") and cell.flags.get("solution")
            if is_answer or not cell.flags:
                name = cell.flags.get("grade_id", name)
                written |= cell.kind != "code" and cell.source not in _STUBS
                continue
            if name and not written:
                blank.append(name)
            name, written = "", False
        return blank

    def only_later(self, exercise: str, sources: list[str]) -> bool:
        """Whether all these cells are its check, or come after it."""
        if exercise not in self._checks:
            return False
        later = {cell.source for cell in self._cells[self._checks[exercise] :]}
        return all(source.strip() in later for source in sources)


def find(namespace: dict[str, Any], name: str = "") -> SavedNotebook | None:
    """The one that the editor says is open; or else the only one here with this assignment or question."""
    for group in _candidates(namespace, name):
        if len(found := [one for one in group if one.asks_for(name)]) == 1:
            return found[0]
    return None


def _candidates(namespace: dict[str, Any], assignment: str) -> Iterator[list[SavedNotebook]]:
    if "google.colab" in sys.modules:
        with suppress(Exception):  # it is no public interface
            reply = sys.modules["google.colab"]._message.blocking_request("get_ipynb", timeout_sec=10)
            yield [SavedNotebook(cells.of(cells.loads(json.dumps(reply["ipynb"]))))]
    for said in (namespace.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME")):
        if isinstance(said, str):
            yield from ([SavedNotebook.read(Path(path))] for path in (said, Path(said).name))
    yield [SavedNotebook.read(Path(f"{assignment}.ipynb"))]
    yield [SavedNotebook.read(path) for path in Path().glob("*.ipynb")]
