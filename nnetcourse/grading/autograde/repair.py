"""Matching a submitted notebook to the released one, whatever was deleted, copied or lost on the way.

No code of the student's is dropped or reordered. Each of nbgrader's cells comes out exactly once.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from nnetcourse.grading.course.released import ReleasedCell
from nnetcourse.notebook.cells import Cell
from nnetcourse.spanish import listed

_STUDENTS = ("solution", "written")
_TESTS = ("exercise", "test")


@dataclass(frozen=True, eq=False)
class Placed:
    """A cell of the repaired notebook, and the released cell that it stands for, if any."""

    cell: Cell
    slot: ReleasedCell | None = None
    #: A blank answer, in a notebook that has text of the student's elsewhere.
    misplaced: bool = False

    @property
    def role(self) -> str:
        return self.slot.role if self.slot else "free"

    @property
    def blank(self) -> bool:
        """Whether it is a written answer with nothing of the student's."""
        return self.slot is not None and self.role == "written" and _adds_nothing(self.cell, self.slot.cell)

    @property
    def is_answered(self) -> bool:
        """Whether it is a written answer with something of the student's."""
        return self.role == "written" and not self.blank


def _adds_nothing(answer: Cell, stub: Cell) -> bool:
    """Our links to notebooks vary between copies. Any other may be there for the student to fill in."""
    return answer.gist in ("", stub.gist) or (".ipynb" in stub.source and answer.wording == stub.wording)


def repair(
    cells: list[Cell],
    slots: tuple[ReleasedCell, ...],
    names: Mapping[str, str] | None = None,
    new: Collection[str] = (),
) -> tuple[list[Placed], list[str]]:
    """The notebook to run, and a Spanish sentence for each kind of repair that it needed.

    Those sentences call a cell by its key, unless ``names`` has the name of its part. They do not
    name the cells that are ``new``, which the student never had as they now are.
    """
    return _Repair(cells, slots, names or {}, new).run()


class _Repair:
    def __init__(
        self,
        cells: list[Cell],
        slots: tuple[ReleasedCell, ...],
        names: Mapping[str, str],
        new: Collection[str],
    ) -> None:
        self.slots, self.names, self.new = slots, names, new
        self.notebook = [Placed(cell) for cell in cells]
        #: By a slot's index, the cell that stands for it.
        self.chosen: dict[int, Placed] = {}
        self.notes: defaultdict[str, list[str]] = defaultdict(list)

    def run(self) -> tuple[list[Placed], list[str]]:
        for index, copies in self._match().items():
            self._choose(index, copies)
        for index, slot in enumerate(self.slots):
            if slot.role == "written" and slot.cell.kind == "markdown":
                self._adopt_text(index)
        for index, slot in enumerate(self.slots):
            if index not in self.chosen and slot.role != "free":
                self._insert(index)
        self._delay_tests()
        self._doubt_blank_answers()
        return self.notebook, [f"{what}: {listed(names, 6)}." for what, names in self.notes.items() if names]

    def _note(self, what: str, slot: ReleasedCell) -> None:
        name = self.names.get(slot.key, slot.key)
        if slot.role != "free" and slot.key not in self.new and name not in self.notes[what]:
            self.notes[what].append(name)

    def _match(self) -> dict[int, list[Placed]]:
        """Each slot's copies: by nbgrader's id, else by the cell's id, its text or its functions."""
        by_grade_id = {
            slot.cell.grade_id: index for index, slot in enumerate(self.slots) if slot.cell.grade_id
        }
        by_id = {slot.cell.id: index for index, slot in enumerate(self.slots) if slot.cell.id}
        by_gist, by_outline = defaultdict(list), defaultdict(list)
        for index, slot in enumerate(self.slots):
            if slot.cell.gist:  # a wholly hidden test is as empty as any new cell
                by_gist[slot.cell.gist].append(index)
            if slot.cell.gist and slot.cell.kind == "markdown" and slot.role not in _STUDENTS:
                by_outline[slot.cell.outline].append(index)
        copies, loose = defaultdict(list), []
        for placed in self.notebook:
            if placed.cell.grade_id in by_grade_id:
                copies[by_grade_id[placed.cell.grade_id]].append(placed)
            else:
                loose.append(placed)
        labelled = set(copies)
        for placed in loose:
            cell = placed.cell
            found = [by_id[cell.id]] if cell.id in by_id else by_gist.get(cell.gist, [])
            if len(found) != 1 and cell.kind == "markdown":
                found = [index for index in by_outline.get(cell.outline, []) if index not in copies][:1]
            if len(found) != 1:  # every written answer has the same stub
                functions = cell.functions
                found = [
                    index
                    for index, slot in enumerate(self.slots)
                    if slot.role in _STUDENTS and index not in labelled and functions & slot.cell.functions
                ]
            if found and (found[0] not in labelled or self.slots[found[0]].role in _TESTS):
                copies[found[0]].append(placed)
        for index in sorted(set(copies) - labelled):
            self._note("Celdas sin metadatos, reconocidas por su contenido", self.slots[index])
        return dict(sorted(copies.items()))

    def _put(self, index: int, old: Placed, cell: Cell) -> None:
        self.chosen[index] = self.notebook[self.notebook.index(old)] = Placed(cell, self.slots[index])

    def _choose(self, index: int, copies: list[Placed]) -> None:
        """Copies that are not chosen stay as the student's own cells, unless they only repeat ours."""
        slot = self.slots[index]
        original = slot.cell
        same = [
            copy
            for copy in copies
            if original.gist == copy.cell.gist
            or original.outline == copy.cell.outline
            or copy.cell.is_intact_prose
        ]
        if slot.role == "free":
            self._put(index, copies[0], copies[0].cell)
        elif slot.role in _STUDENTS:
            self._choose_answer(index, copies)
        elif same:
            self._put(index, same[0], replace(original, outputs=same[0].cell.outputs))
            if slot.role in _TESTS and len(same) > 1:
                self.notebook = [placed for placed in self.notebook if placed not in same]
                self._note("Celdas de comprobación repetidas, que cuentan una vez", slot)
        else:
            # The edited cell still runs, since it may hold an import or a helper that the answers need.
            self.chosen[index] = Placed(original, slot)
            self.notebook.insert(self.notebook.index(copies[0]) + 1, self.chosen[index])
            self._note("Celdas protegidas que estaban modificadas, y se restauraron", slot)

    def _choose_answer(self, index: int, copies: list[Placed]) -> None:
        slot = self.slots[index]
        original = slot.cell
        fitting = [copy for copy in copies if copy.cell.kind == original.kind]
        if not fitting:
            self._note("Celdas que habían cambiado de tipo", slot)
        if not fitting and any(p.cell.defines(name) for p in self.notebook for name in original.functions):
            # The student has switched it off, and answered in another cell.
            self.chosen[index] = Placed(replace(original, source=""), slot)
            position = max(i for i, p in enumerate(self.notebook) if p in copies)
            self.notebook.insert(position + 1, self.chosen[index])
            return
        if original.kind == "markdown":
            if len(copies) > 1:
                self._note("Respuestas repetidas, que se unieron", slot)
            self._join(index, copies[0], fitting or copies)
            return
        defining = [copy for copy in fitting if copy.cell.functions & original.functions]
        if len(defining or fitting) > 1:
            self._note("Celdas de respuesta repetidas, de las que cuenta la última definición", slot)
        last = (defining or fitting or copies)[-1]
        self._put(index, last, replace(last.cell, kind="code"))

    def _join(self, index: int, place: Placed, parts: list[Placed]) -> None:
        """Put in ``place`` one written answer with the text of all ``parts``."""
        original = self.slots[index].cell
        texts = dict.fromkeys(part.cell.source for part in parts if not _adds_nothing(part.cell, original))
        attachments = {name: data for part in parts for name, data in part.cell.attachments.items()}
        self._put(
            index,
            place,
            replace(original, source="\n\n".join(texts) or original.source, attachments=attachments),
        )
        self.notebook = [placed for placed in self.notebook if placed not in parts]

    def _adopt_text(self, index: int) -> None:
        """Text typed in new cells between a question and the next released cell belongs to its answer."""
        answer = self.chosen.get(index)
        if not (anchor := self.chosen.get(index - 1) or answer):
            return
        section = []
        for placed in self.notebook[self.notebook.index(anchor) + 1 :]:
            if placed.slot and placed is not answer:
                break
            if placed is answer or (placed.cell.kind != "code" and placed.cell.gist):
                section.append(placed)
        if answer and answer not in section:
            section.insert(0, answer)
        if any(placed is not answer for placed in section):
            self._join(index, answer or section[0], section)
            self._note("Respuestas tomadas de las celdas que siguen a su pregunta", self.slots[index])

    def _insert(self, index: int) -> None:
        """A missing cell goes after the released cell before it, or at the top."""
        slot = self.slots[index]
        before = [self.chosen[other] for other in range(index) if other in self.chosen]
        position = self.notebook.index(before[-1]) + 1 if before else 0
        cell = slot.cell
        if slot.role in _STUDENTS and cell.kind == "code":
            cell = replace(cell, source="")  # the stub would replace a function defined elsewhere
        self.chosen[index] = Placed(cell, slot)
        self.notebook.insert(position, self.chosen[index])
        if slot.role != "given" or cell.kind == "code":
            self._note("Celdas que faltaban, y se repusieron", slot)

    def _delay_tests(self) -> None:
        """Move each of the instructor's asserts below the code that it follows, and every redefinition."""
        functions: set[str] = set()
        earlier: list[Placed] = []
        for index, slot in enumerate(self.slots):
            if slot.role in _STUDENTS and slot.cell.kind == "code":
                functions |= slot.cell.functions
                earlier.append(self.chosen[index])
            elif slot.role == "given" and slot.cell.kind == "code":
                earlier.append(self.chosen[index])
            elif slot.role == "test":
                test = self.chosen[index]
                needed = [
                    position
                    for position, placed in enumerate(self.notebook)
                    if placed in earlier or (placed.role == "free" and placed.cell.functions & functions)
                ]
                if needed and needed[-1] > self.notebook.index(test):
                    self.notebook.remove(test)
                    self.notebook.insert(needed[-1], test)
                earlier.append(test)

    def _doubt_blank_answers(self) -> None:
        """A blank answer gets no automatic 0 if it may be somewhere else in the notebook."""
        own = {placed.cell.kind for placed in self.notebook if not placed.slot and placed.cell.gist}
        for index, placed in self.chosen.items():
            slot = self.slots[index]
            was_missing = placed.cell is slot.cell
            if placed.blank and (own if was_missing else own - {"code"}):
                self.notebook[self.notebook.index(placed)] = replace(placed, misplaced=True)
                self._note("Respuestas en blanco, que quizá estén en otra parte del cuaderno", slot)
