"""The releases of an assignment: which cell of each is which cell now, and which one a notebook comes from.

A cell is known by its own text, or else its statement, or else its id, or else its name. The id alone would
not do: Jupyter gives a new one to a text cell that is cut and pasted.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nnetcourse.grading.course import renaming
from nnetcourse.grading.course.events import Event, LaidCell, Layout, Renaming
from nnetcourse.grading.course.records import Record
from nnetcourse.grading.course.released import Released, ReleasedCell, ReleasedNotebook
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell

_HEADINGS = re.compile(r"\A(\s*#+ .*\n)+")
#: An id that only says where the cell is.
_POSITIONAL = re.compile(r"celda-\d+")


def _hash(*texts: object) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:10]


def sign(cell: Cell) -> str:
    """The same for any copy of one of a release's cells, while nobody edits it."""
    return _hash(cell.wording)


def signs(cells: Iterable[Cell]) -> set[str]:
    """Of a notebook's cells: each one's text, and each label with the text that it stands under."""
    found, text = set(), ""
    for cell in cells:
        if cell.gist:
            found.add(sign(cell))
        if cell.kind == "markdown" and not cell.flags.get("solution"):
            text = cell.wording
        elif cell.grade_id:
            found.add(_hash(cell.grade_id, text))
    return found


def _names_in(slot: ReleasedCell) -> tuple[str, ...]:
    """The functions that an answer's stub defines; or the functions and calculations that a test checks."""
    if slot.role == "test":
        checks = (*calls.named(slot.code, "comprobar"), *calls.named(slot.code, "enunciado"))
        return tuple(name for _, name in checks)
    return tuple(sorted(slot.cell.functions)) if slot.role in ("solution", "written") else ()


def _laid(notebook: ReleasedNotebook) -> Iterator[LaidCell]:
    statement, functions = "", tuple[str, ...]()
    for slot in notebook.slots:
        cell, names = slot.cell, _names_in(slot)
        if cell.kind == "markdown" and slot.role not in ("solution", "written"):
            statement, functions = cell.source, ()
        if not cell.grade_id:
            continue
        if slot.role in ("solution", "written"):  # whose stubs are all alike, but for their functions
            functions, content = names, names and _hash("defines", names)
        else:
            content = cell.gist and _hash(cell.wording)
        yield LaidCell(
            key=slot.key,
            key_then=slot.key,
            label=cell.grade_id,
            id=cell.id,
            notebook=notebook.name,
            is_test=slot.role == "test",
            content=content or "",
            statement=_statement(slot, statement, functions),
            names=names,
        )


def _statement(slot: ReleasedCell, text: str, functions: Sequence[str]) -> str:
    """A hash that stays when the part is renumbered, gets other points, or has its function renamed."""
    body = _HEADINGS.sub("", text + "\n").strip()
    for name in functions:
        body = re.sub(rf"\b{name}\b", "", body)
    words = Cell("markdown", body).wording if body.strip("`() .") else Cell("markdown", text).outline
    return words and _hash(slot.role, slot.cell.kind, words)


def of(release: Released) -> Layout:
    cells = tuple(cell for notebook in release.notebooks for cell in _laid(notebook))
    every = (signs(slot.cell for slot in notebook.slots) for notebook in release.notebooks)
    own = tuple(sorted(set[str]().union(*every)))
    return Layout(assignment=release.name, digest=_hash(cells, own), cells=cells, signs=own)


def news(known: Sequence[Layout], release: Released) -> list[Event]:
    """What the journal lacks of this release. A cell that has gone gets a name that no other can have."""
    now = of(release)
    if known and known[-1].digest == now.digest:
        return []
    before = {cell.key: cell for layout in known for cell in layout.cells}
    present = [cell.key for cell in known[-1].cells] if known else []
    after = {cell.key: _evidence(cell) for cell in now.cells}
    pairs = renaming.matched({key: _evidence(before[key]) for key in present}, after)
    # What had gone may have come back.
    pairs |= renaming.matched(
        {key: _evidence(cell) for key, cell in before.items() if key not in present},
        {key: own for key, own in after.items() if key not in pairs.values()},
    )
    names = {old: new for old, new in pairs.items() if old != new}
    names |= {key: renaming.retired(key, before) for key in present if key not in pairs}
    if not names:
        return [now]
    return [Renaming(assignment=release.name, what="part", names=names), now]


def _evidence(cell: LaidCell) -> tuple[str, ...]:
    id = "" if _POSITIONAL.fullmatch(cell.id) else cell.id
    return cell.content, cell.statement, id, cell.key


def origin(known: Sequence[Layout], notebooks: Iterable[list[Cell]]) -> Layout:
    """The release that they have most of. A tie goes to the later, so deleting cells gains nothing."""
    own = set[str]().union(*map(signs, notebooks))
    return max(reversed(known), key=lambda layout: len(own.intersection(layout.signs)))


def in_present_names(record: Record, known: Sequence[Layout]) -> Record:
    """The very same record, unless some part has been renamed since it was graded."""
    then = next((layout for layout in reversed(known) if layout.digest == record.layout), known[0])
    keys = {cell.key_then: cell.key for cell in then.cells if cell.key_then != cell.key}
    if not any(result.cell in keys for result in record.cells):
        return record
    cells = []
    for result in record.cells:
        key = keys.get(result.cell, result.cell)
        cells.append(replace(result, cell=key, title=key if result.title == result.cell else result.title))
    return replace(record, cells=tuple(cells))
