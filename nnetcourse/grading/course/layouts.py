"""The releases of an assignment: which cell of each is which cell now, and which one a notebook comes from.

A cell is known by its statement and its id together; or else by its own text, its statement, its id or its
name. The id alone would not do: Jupyter gives a new one to a text cell that is cut and pasted. A name that is
only a question's number says nothing, so in its place goes having most of the statement's words.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import product

from nnetcourse.grading.course import renaming
from nnetcourse.grading.course.events import Event, LaidCell, Layout, Renaming
from nnetcourse.grading.course.records import Record
from nnetcourse.grading.course.released import Released, ReleasedCell, ReleasedNotebook
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell
from nnetcourse.spanish import folded

_HEADINGS = re.compile(r"\A(\s*#+ .*\n)+")
#: An id that only says where the cell is.
_POSITIONAL = re.compile(r"celda-\d+")
#: What ``handout.masters`` hides in a release's first cell.
_STAMP = re.compile(r'<span id="(edicion-\w+)">')
_NUMBERED = re.compile(r"pregunta-\d+")
#: The share of their words that two statements of one question have in common, at least.
_ALIKE = 0.6


def _hash(*texts: object) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:10]


def sign(cell: Cell) -> str:
    """The same for any copy of one of a release's cells, while nobody edits it."""
    return _hash(cell.wording)


def signs(cells: Iterable[Cell]) -> set[str]:
    """Of a notebook's cells: each one's text, each label with the text above it, and the stamp."""
    found, text = set(), ""
    for cell in cells:
        if cell.gist:
            found |= {sign(cell), *_STAMP.findall(cell.source)}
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
            drawn_from=next((name for name, _ in calls.named(slot.code, "enunciado")), ""),
            words=_words(statement) if _NUMBERED.fullmatch(cell.grade_id) else (),
        )


def _statement(slot: ReleasedCell, text: str, functions: Sequence[str]) -> str:
    """A hash that stays when the part is renumbered, gets other points, or has its function renamed."""
    body = _HEADINGS.sub("", text + "\n").strip()
    for name in functions:  # only as code: in the prose, «media» or «suma» says what is asked
        body = re.sub(rf"\b{name}(?=[(`])", "", body)
    words = Cell("markdown", body).wording if body.strip("`() .") else Cell("markdown", text).outline
    return words and _hash(slot.role, slot.cell.kind, words)


def _words(statement: str) -> tuple[str, ...]:
    """Short hashes of those that are long enough to mean something. The heading's points are left out."""
    body = _HEADINGS.sub("", statement + "\n").strip() or re.sub(r"(?i)pregunta|puntos?", "", statement)
    return tuple(sorted({_hash(word)[:4] for word in folded(body).split() if len(word) > 3}))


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
    pairs = _matched([before[key] for key in present], now.cells)
    # What had gone may have come back.
    gone = [cell for key, cell in before.items() if key not in present]
    pairs |= _matched(gone, [cell for cell in now.cells if cell.key not in pairs.values()])
    pairs |= _reworded(
        [before[key] for key in present if key not in pairs],
        [cell for cell in now.cells if cell.key not in pairs.values()],
    )
    names = {old: new for old, new in pairs.items() if old != new}
    names |= {key: renaming.retired(key, before) for key in present if key not in pairs}
    if not names:
        return [now]
    return [Renaming(assignment=release.name, what="part", names=names), now]


def _matched(before: Sequence[LaidCell], after: Sequence[LaidCell]) -> dict[str, str]:
    """By its old key, the new key of each cell that is still there."""
    return renaming.matched(*({cell.key: _evidence(cell) for cell in cells} for cells in (before, after)))


def _reworded(before: Sequence[LaidCell], after: Sequence[LaidCell]) -> dict[str, str]:
    """The same, for the numbered questions that have only most of their words left."""
    pairs: dict[str, str] = {}
    questions = ([cell for cell in cells if _NUMBERED.fullmatch(cell.label)] for cells in (before, after))
    likeliest_first = sorted(product(*questions), key=lambda two: _likeness(*two), reverse=True)
    likely = [two for two in likeliest_first if _likeness(*two)[0] >= _ALIKE]
    while likely:
        old, new = likely[0]
        rivals = [(was, now) for was, now in likely[1:] if was == old or now == new]
        # Between two that are as alike, the number would be a guess, unless they have no words to go by.
        if not old.words or all(_likeness(*two)[0] < _likeness(old, new)[0] for two in rivals):
            pairs[old.key] = new.key
        likely = [two for two in likely[1:] if two not in rivals]
    return pairs


def _evidence(cell: LaidCell) -> tuple[str, ...]:
    id = "" if _POSITIONAL.fullmatch(cell.id) else cell.id
    both = cell.statement and id and f"{cell.statement} {id}"
    return both, cell.content, cell.statement, id, "" if _NUMBERED.fullmatch(cell.label) else cell.key


def _likeness(old: LaidCell, new: LaidCell) -> tuple[float, bool]:
    """The share of their words that both have; and, to settle a tie, whether the number is the same."""
    every = {*old.words, *new.words}
    return len(set(old.words) & set(new.words)) / len(every) if every else 1, old.key == new.key


def origins(known: Sequence[Layout], notebooks: Iterable[list[Cell]], time: datetime) -> list[Layout]:
    """The releases that they have most of; and of those, if there are several, the ones out by that time."""
    own = set[str]().union(*map(signs, notebooks))
    shared = [len(own.intersection(layout.signs)) for layout in known]
    best = [layout for layout, count in zip(known, shared, strict=True) if count == max(shared)]
    return [layout for layout in best if layout.at <= time] or best[:1]


def is_unknown(known: Sequence[Layout], cells: Iterable[Cell]) -> bool:
    """Whether a notebook has the stamp of no release of these, as last year's has."""
    stamps = {stamp for cell in cells for stamp in _STAMP.findall(cell.source)}
    return bool(stamps) and all(stamps.isdisjoint(layout.signs) for layout in known)


def renamed_functions(known: Sequence[Layout], origin: Layout, key: str) -> dict[str, str]:
    """By its name in ``origin``, the present name of the function that an answer's cell asks for.

    One function in place of another, under the same statement, is that one with a new name. So the name
    and the statement may both change, but not in the same release.
    """
    later = known[known.index(origin) :]
    was, *versions = (cell for layout in later for cell in layout.cells if cell.key == key)
    now = was
    for version in versions:
        if version.names == now.names or (now.statement and version.statement == now.statement):
            now = version
    gone, new = set(was.names) - set(now.names), set(now.names) - set(was.names)
    return {gone.pop(): new.pop()} if len(gone) == len(new) == 1 and not was.is_test else {}


def asked(known: Sequence[Layout], origin: Layout) -> set[str]:
    """The functions and calculations that a release asked for, by their present names."""
    renamed: dict[str, str] = {}
    for cell in origin.cells:
        renamed |= renamed_functions(known, origin, cell.key)
    return {renamed.get(name, name) for cell in origin.cells for name in cell.names}


def renamed_since(digest: str, known: Sequence[Layout]) -> dict[str, str]:
    """By its key in that release, the present key of each cell that has another. No digest is the first."""
    then = next((layout for layout in reversed(known) if layout.digest == digest), known[0])
    return {cell.key_then: cell.key for cell in then.cells if cell.key_then != cell.key}


def first_keys(known: Sequence[Layout]) -> dict[str, str]:
    """By its present key, a name for each cell that no renaming changes, and that no other cell has."""
    found: dict[str, str] = {}
    for position, layout in enumerate(known):
        for cell in layout.cells:
            found.setdefault(cell.key, f"{cell.key_then}/{position}" if position else cell.key_then)
    return found


def in_present_names(record: Record, known: Sequence[Layout]) -> Record:
    """The very same record, unless some part has been renamed since it was graded."""
    keys = renamed_since(record.layout, known)
    if not any(result.cell in keys for result in record.cells):
        return record
    cells = []
    for result in record.cells:
        key = keys.get(result.cell, result.cell)
        cells.append(replace(result, cell=key, title=key if result.title == result.cell else result.title))
    return replace(record, cells=tuple(cells))
