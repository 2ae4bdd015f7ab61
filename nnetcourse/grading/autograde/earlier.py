"""A hand-in that comes from an earlier release, read as if it came from the present one."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from nnetcourse.grading.course import layouts
from nnetcourse.grading.course.events import LaidCell, Layout
from nnetcourse.grading.course.released import ReleasedCell, ReleasedNotebook
from nnetcourse.grading.course.renaming import GONE
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell


def _recognised(own: list[Cell], laid: list[LaidCell]) -> Iterator[LaidCell | None]:
    """Which of a release's cells each one is: by its label, its id, its text, or the functions it defines."""
    by_label, by_id = {cell.label: cell for cell in laid}, {cell.id: cell for cell in laid if cell.id}
    labelled = [by_label.get(cell.grade_id) if cell.grade_id else by_id.get(cell.id) for cell in own]
    lost = [cell for cell in laid if cell not in labelled]
    by_text = {cell.content: cell for cell in lost}
    by_function = {name: cell for cell in lost if not cell.is_test for name in cell.names}
    for cell, was in zip(own, labelled, strict=True):
        defined = (by_function[name] for name in sorted(cell.functions) if name in by_function)
        yield was or by_text.get(layouts.sign(cell)) or next(defined, None)


def _no_longer_asked(laid: list[LaidCell], present: Collection[str]) -> set[str]:
    """The keys of the questions and calculations that have gone: what follows them answers nothing now."""
    gone = [cell for cell in laid if cell.key not in present]
    answers = {cell.key for cell in gone if not cell.content or cell.drawn_from}
    statements = {cell.key for cell, following in pairwise(laid) if cell in gone and following.key in answers}
    return answers | statements


def _is_copy(cell: Cell, given: Cell) -> bool:
    return bool(cell.id and cell.id == given.id) or cell.outline == given.outline


def _is_heading(cell: Cell) -> bool:
    return cell.kind == "markdown" and cell.gist.startswith(("#", "**Pregunta"))


class Origin:
    """The release that a student's notebooks come from, ``then``, of all that are ``known``."""

    def __init__(self, known: Sequence[Layout], then: Layout) -> None:
        self._known, self._then, self._now = known, then, known[-1]
        self._was = {cell.key: cell for cell in self._then.cells}
        self._is = {cell.key: cell for cell in self._now.cells}
        self._old_texts = set(self._then.signs) - set(self._now.signs)

    def cells(self, own: list[Cell], notebook: ReleasedNotebook) -> list[Cell]:
        """With the labels that they now have, and without what we gave and have since taken out.

        Code that answered something that has gone still runs, and has the label ``GONE``.
        """
        slots = {slot.key: slot for slot in notebook.slots if slot.cell.grade_id}
        homes = Counter(self._was[key].notebook for key in slots if key in self._was)
        own = [replace(cell, grade_id="") if self._is_pasted(cell) else cell for cell in own]
        if self._then.digest == self._now.digest or not homes:
            return own
        laid = [cell for cell in self._then.cells if cell.notebook == homes.most_common(1)[0][0]]
        unlabelled = [slot.cell for slot in notebook.slots if not slot.cell.grade_id]
        unasked = _no_longer_asked(laid, slots)
        result, is_orphan = [], False
        for cell, was in zip(own, _recognised(own, laid), strict=True):
            is_given = any(_is_copy(cell, other) for other in unlabelled)
            if was or is_given or _is_heading(cell):
                is_orphan = was is not None and was.key in unasked
            if was and was.key in slots:
                result.append(self._relabelled(cell, was, slots[was.key], own))
            elif was:
                if cell.kind == "code" and not was.is_test:  # it may define something that the answers use
                    result.append(replace(cell, grade_id=GONE, id=""))
            elif is_given or not self._has_gone(cell, is_orphan):
                result.append(cell)
        return result

    def _is_pasted(self, cell: Cell) -> bool:
        """Whether it is a written answer that may bring its label from a release with other numbers.

        Then it answers the question that it is under.
        """
        if cell.kind != "markdown" or not cell.flags.get("solution"):
            return False
        meanings = {each.key for one in self._known for each in one.cells if each.label == cell.grade_id}
        is_in_place = any((each.label, each.id) == (cell.grade_id, cell.id) for each in self._then.cells)
        return len(meanings) > 1 and not is_in_place

    def _has_gone(self, cell: Cell, is_orphan: bool) -> bool:
        """Whether an unlabelled cell is text that we took out; or, being an orphan, the answer to it."""
        if cell.kind == "code":
            return is_orphan and bool(calls.find(cell.source, "responder"))
        return is_orphan or layouts.sign(cell) in self._old_texts

    def _relabelled(self, cell: Cell, was: LaidCell, slot: ReleasedCell, own: list[Cell]) -> Cell:
        source = cell.source
        if slot.role in ("solution", "written"):
            for old, new in layouts.renamed_functions(self._known, self._then, was.key).items():
                was_anothers = any(new in each.names for each in self._then.cells)
                if was_anothers or not any(each.defines(new) for each in own):
                    source += f"\n\n{new} = {old}"
        elif self._is_as_given(cell, was) and (cell.kind != "code" or was.is_test):
            source = slot.cell.source
        # A cell that has lost its label is still found by its id, and the repair says so.
        label = slot.cell.grade_id if cell.grade_id else ""
        return replace(cell, source=source, grade_id=label, id=slot.cell.id)

    def _is_as_given(self, cell: Cell, was: LaidCell) -> bool:
        return layouts.sign(cell) == was.content or layouts.sign(cell) in self._old_texts

    def as_asked(self, notebook: ReleasedNotebook) -> ReleasedNotebook:
        """With each calculation under the assignment's name that the student's numbers were drawn from."""
        return replace(notebook, slots=tuple(map(self._as_asked, notebook.slots)))

    def _as_asked(self, slot: ReleasedCell) -> ReleasedCell:
        was = self._was.get(slot.key)
        if not was or not was.drawn_from:
            return slot
        code = slot.code
        for call in reversed(calls.find(code, "enunciado")):
            if place := call.places.get("tarea"):
                code = f"{code[: place.start]}{was.drawn_from!r}{code[place.stop :]}"
        return replace(slot, code=code)

    def new(self, notebook: ReleasedNotebook) -> set[str]:
        """The keys of the cells that the student's release did not have."""
        return {slot.key for slot in notebook.slots if slot.cell.grade_id and slot.key not in self._was}

    def corrected(self, own: list[Cell], notebook: ReleasedNotebook) -> set[str]:
        """The keys of the locked cells that we have changed since, and the student has not.

        ``own`` is what ``cells`` gives.
        """
        old = [cell for cell in own if layouts.sign(cell) in self._old_texts]
        labels, ids = {cell.grade_id for cell in old}, {cell.id for cell in old if cell.id}
        given = (slot for slot in notebook.slots if slot.role == "given")
        return {slot.key for slot in given if slot.cell.grade_id in labels or slot.cell.id in ids}
