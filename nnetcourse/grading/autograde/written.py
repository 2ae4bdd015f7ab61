"""The parts that a person marks: the student's answer, and what its cells showed when the grader ran them."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import nh3

from nnetcourse.grading.autograde import sanitize
from nnetcourse.grading.autograde.outcomes import MAX_SOURCE
from nnetcourse.grading.autograde.repair import Placed
from nnetcourse.grading.course.records import CellResult, Exhibit
from nnetcourse.grading.course.released import GRADED, ReleasedCell
from nnetcourse.grading.course.renaming import GONE
from nnetcourse.notebook import calls

#: Characters of what the instructor's experiments show before one question.
_MAX_EXPERIMENTS = 500_000
#: The plain text of an object that only means something as HTML or Markdown.
_OPAQUE = re.compile(r"<[\w.]+ (object|at 0x\w+)>")
_HEADING = re.compile(r"^ *#+ ", re.MULTILINE)
#: A heading that gives points, and its words without its number.
_TITLE = re.compile(r"^ *#+ +(?:\d+\. +)?(.+?) +\([^()]*puntos?\) *$", re.MULTILINE)


class WrittenParts:
    """Of a repaired ``notebook`` that has run. ``shown`` has each cell's sanitised outputs."""

    def __init__(self, notebook: list[Placed], shown: Mapping[Placed, list[dict[str, Any]]]) -> None:
        self._notebook, self._shown = notebook, shown
        self._locked = {placed.cell.grade_id for placed in notebook if placed.role == "given"}

    def result(self, answer: Placed, slot: ReleasedCell, before: Sequence[Placed]) -> CellResult:
        """``before`` has the locked cells and the ungraded answers since the last graded cell."""
        title = slot.key.replace("-", " ").replace("_", " ").capitalize()
        waiting = CellResult(slot.key, "written", title, None, slot.points, "answered")
        ungraded = [placed for placed in before if placed.role == "solution"]
        experiments = [placed for placed in before if placed.role == "given"]
        if slot.role == "task":
            return replace(waiting, exhibits=self._exhibits(experiments, self._work(ungraded)))
        own = self._work([*ungraded, answer])
        if slot.cell.kind == "code":
            waiting = replace(waiting, title=self.title(answer) or title)
            return self._in_code(waiting, answer, experiments, own)
        if answer.blank and (typed := self._typed_in_section(answer)):
            own = [*own, *typed]
            waiting = replace(waiting, source=_fenced(typed))
        return self._in_prose(replace(waiting, exhibits=self._exhibits(experiments, own)), answer)

    def title(self, answer: Placed) -> str:
        """The words of the heading that gives it its points, if it shares that heading with no other part."""
        for placed in reversed(self._notebook[: self._notebook.index(answer)]):
            if placed.role in GRADED:
                break
            if not placed.slot or placed.slot.cell.kind != "markdown":
                continue
            if titles := _TITLE.findall(placed.slot.cell.source):
                return titles[-1]
        return ""

    def _in_prose(self, waiting: CellResult, answer: Placed) -> CellResult:
        if answer.blank:
            return waiting if waiting.source else _unanswered(waiting, answer)
        source, pictures = sanitize.pasted(answer.cell)
        digest = answer.cell.answer if source and answer.cell.kind == "markdown" else ""
        return replace(waiting, source=source[:MAX_SOURCE], answer=digest, pictures=pictures)

    def _in_code(
        self, waiting: CellResult, answer: Placed, experiments: list[Placed], own: list[Placed]
    ) -> CellResult:
        """With no code of the student's here, a figure of theirs anywhere else may be the answer."""
        own = own or self._stray_figures()
        if not own:
            return _unanswered(waiting, answer)
        source = "\n\n".join(placed.cell.source.strip("\n") for placed in own)
        exhibits = self._exhibits(experiments, [*own, *self._demonstrations(answer)], with_code=False)
        return replace(waiting, source=source[:MAX_SOURCE], exhibits=exhibits)

    def _work(self, answers: Sequence[Placed]) -> list[Placed]:
        """In order, the cells with code of the student's: these, and any that they added next to them."""
        near = {placed for answer in answers for placed in (answer, *self._beside(answer))}
        return [placed for placed in self._notebook if placed in near and self._has_own_code(placed)]

    def _beside(self, answer: Placed) -> list[Placed]:
        """The added cells that touch it. Those between two answers go with the first."""
        position = self._notebook.index(answer)
        above = list(takewhile(_is_added, reversed(self._notebook[:position])))
        below = list(takewhile(_is_added, self._notebook[position + 1 :]))
        further_up = self._notebook[: position - len(above)]
        if further_up and further_up[-1].role in ("solution", "written"):
            return below
        return above + below

    def _typed_in_section(self, answer: Placed) -> list[Placed]:
        """The cells of code under its heading, new or edited, where a written answer may have been typed."""
        position = self._notebook.index(answer)
        above = list(takewhile(_continues_section, reversed(self._notebook[:position])))
        below = takewhile(_continues_section, self._notebook[position + 1 :])
        code = [each for each in (*reversed(above), *below) if each.cell.kind == "code" and each.cell.gist]
        given = {each.slot.cell.gist for each in self._notebook if each.slot}
        return [each for each in code if each.cell.gist not in given and each.cell.grade_id != GONE]

    def _has_own_code(self, placed: Placed) -> bool:
        """An edited copy of a locked cell is no answer, nor is that of an exercise that has gone."""
        cell = placed.cell
        if cell.kind != "code" or not cell.gist or cell.grade_id in (*self._locked, GONE):
            return False
        return not placed.slot or cell.gist != placed.slot.cell.gist

    def _stray_figures(self) -> list[Placed]:
        """The student's cells that draw, but for those of another answer in code that a person marks."""
        marked = [
            placed for placed in self._notebook if placed.role == "written" and placed.cell.kind == "code"
        ]
        taken = self._work(marked)
        return [
            placed
            for placed in self._notebook
            if (_is_added(placed) or placed.role == "solution")
            and self._has_own_code(placed)
            and placed not in taken
            if any(exhibit.picture for exhibit in self._outputs(placed))
        ]

    def _demonstrations(self, answer: Placed) -> list[Placed]:
        """The locked cells that follow it under its heading, which may draw with what it defines."""
        later = self._notebook[self._notebook.index(answer) + 1 :]
        return [
            placed
            for placed in takewhile(_continues_section, later)
            if placed.role == "given" and not calls.find(placed.cell.source, "resumen")
        ]

    def _exhibits(
        self, experiments: Sequence[Placed], own: Sequence[Placed], *, with_code: bool = True
    ) -> tuple[Exhibit, ...]:
        """What all these cells showed, in the notebook's order. Only the experiments are cut to size."""
        found, room = [], _MAX_EXPERIMENTS
        for placed in self._notebook:
            if placed in own:
                if with_code:
                    found.append(Exhibit(placed.cell.source[:MAX_SOURCE], kind="code"))
                found += self._outputs(placed)
            elif placed in experiments:
                for exhibit in self._outputs(placed):
                    if (size := len(exhibit.text + exhibit.picture)) <= room:
                        found.append(exhibit)
                        room -= size
        return tuple(found)

    def _outputs(self, placed: Placed) -> list[Exhibit]:
        exhibits = map(_exhibit, self._shown.get(placed, []))
        return [exhibit for exhibit in exhibits if exhibit.text or exhibit.picture]


def _unanswered(waiting: CellResult, answer: Placed) -> CellResult:
    """It earns 0, unless the answer may be somewhere else in the notebook."""
    if answer.misplaced or not answer.blank:
        return waiting
    return replace(waiting, points=0, verdict="not_attempted")


def _fenced(code: Sequence[Placed]) -> str:
    """Markdown that shows these cells as they were typed."""
    text = "\n\n".join(placed.cell.source.strip("\n") for placed in code)[:MAX_SOURCE]
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}\n{text}\n{fence}"


def _is_added(placed: Placed) -> bool:
    """Whether the student added it, or it was given empty for them to use."""
    return not placed.slot or (placed.role == "free" and not placed.slot.cell.gist)


def _continues_section(placed: Placed) -> bool:
    if placed.role not in ("free", "given"):
        return False
    return not (placed.slot and placed.cell.kind == "markdown" and _HEADING.search(placed.cell.source))


def _exhibit(output: dict[str, Any]) -> Exhibit:
    if output["output_type"] == "error":
        return Exhibit(output["evalue"], kind="error")
    if output["output_type"] == "stream":
        return Exhibit(output["text"].strip("\n"))
    data = output["data"]
    for kind in data:
        if kind.startswith("image/"):
            return Exhibit(picture=f"data:{kind};base64,{data[kind]}")
    plain, rich = data.get("text/plain", ""), data.get("text/html") or data.get("text/markdown")
    if rich and (not plain or _OPAQUE.fullmatch(plain)):
        return Exhibit(_as_text(rich))
    return Exhibit(plain.strip("\n"))


def _as_text(markup: str) -> str:
    """Sanitised HTML without its tags. A table has a line for each row."""
    rows = re.sub(r"</t[dh]>(?:\s|&#10;)*", "\t", markup).replace("</tr>", "\n")
    lines = html.unescape(nh3.clean(rows, tags=set())).splitlines()
    return "\n".join(line.strip() for line in lines if line.strip())
