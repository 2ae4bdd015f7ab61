"""The parts that were added or replaced after a student got their notebook, which cost them nothing."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nnetcourse.exercises import usage
from nnetcourse.grading.course import layouts
from nnetcourse.grading.course.events import LaidCell, Layout
from nnetcourse.grading.course.records import CellResult
from nnetcourse.grading.course.released import GRADED, ReleasedCell, ReleasedNotebook
from nnetcourse.notebook.cells import Cell, statements

_DOUBT = "falta en su cuaderno, y no se sabe si lo borró o si nunca lo tuvo."


class Unasked:
    """For a student whose cells are ``own``, and whose release is one of the ``possible`` ones."""

    def __init__(
        self,
        known: Sequence[Layout],
        possible: Sequence[Layout],
        notebooks: Sequence[ReleasedNotebook],
        own: Sequence[Cell],
    ) -> None:
        self._surely = set(_Release(known, possible[-1], own).lacks(notebooks))
        self._maybe = set(_Release(known, possible[0], own).lacks(notebooks)) if possible[1:] else set()

    def applied(self, result: CellResult) -> CellResult:
        """Such a part counts only if they have solved it anyway."""
        if result.points == result.maximum:
            return result
        if result.cell in self._surely:
            blank = CellResult(result.cell, result.kind, result.title, 0, result.maximum, "not_attempted")
            return replace(blank, was_given=False)
        if result.cell in self._maybe and not result.points:
            return replace(result, doubt=_DOUBT)
        return result


class _Release:
    """What one of the ``known`` releases asked of that student."""

    def __init__(self, known: Sequence[Layout], then: Layout, own: Sequence[Cell]) -> None:
        self._was = {cell.key: cell for cell in then.cells}
        self._is = {cell.key: cell for cell in known[-1].cells}
        self._functions = layouts.asked(known, then)
        self._own = own

    def lacks(self, notebooks: Iterable[ReleasedNotebook]) -> Iterator[str]:
        """The keys of the parts that it did not have."""
        for notebook in notebooks:
            answer = None
            for slot in notebook.slots:
                if slot.role in ("solution", "written") and slot.cell.kind == "code":
                    answer = self._is[slot.key]
                if slot.role in GRADED and (not self._has(slot, answer) or self._reads_news(slot, notebook)):
                    yield slot.key

    def _has(self, slot: ReleasedCell, answer: LaidCell | None) -> bool:
        """It has a new test of an old answer too. ``answer`` is the last cell of code before the part."""
        part, is_old = self._is[slot.key], slot.key in self._was
        if not part.is_test:
            return is_old
        used = [name for name in (answer.names if answer else ()) if name in _identifiers(slot.code)]
        if needed := set(part.names or used):
            return needed <= self._functions
        return is_old or not answer or answer.key in self._was

    def _reads_news(self, slot: ReleasedCell, notebook: ReleasedNotebook) -> bool:
        """Whether it is a new or changed test, of a variable that the student's notebook never mentions."""
        now, was = self._is[slot.key], self._was.get(slot.key)
        if not now.is_test or (was and (was.content, was.statement) == (now.content, now.statement)):
            return False
        given = (each.code for each in notebook.slots if each.cell.kind == "code")
        code = [cell.source for cell in self._own if cell.kind == "code"]
        code += [span for cell in self._own for span in re.findall(r"`([^`]+)`", cell.source)]
        return bool(_variables_to_set(slot.code, given) - _identifiers("\n".join(code)))


def _variables_to_set(test: str, given: Iterable[str]) -> set[str]:
    """Those that a test reads, and that neither Python nor any of the ``given`` code sets."""
    wanted = {name for node in statements(test) for name in usage.variables(node, ast.Load)}
    for statement in (node for source in given for node in statements(source)):
        wanted -= usage.set_by(statement)
        for node in ast.walk(statement):
            if isinstance(node, ast.alias):
                wanted.discard(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.arg):
                wanted.discard(node.arg)
            elif isinstance(node, ast.ExceptHandler):
                wanted.discard(node.name or "")
    return wanted - {*vars(builtins), "display"}


def _identifiers(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))
