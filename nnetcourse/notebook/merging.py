"""Bringing a notebook that someone has worked on up to a new edition, cell by cell.

A stamped notebook carries a hash of each cell as it was handed out. So any copy of it, however old, tells
which edition it comes from, and which of its cells have been edited.
"""

import hashlib
import json
from collections import defaultdict

from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell, Json

#: In the notebook's metadata: a pair for each cell, in order, with its id and its hash.
_STAMP = "nnetcourse_edition"


def stamped(edition: bytes) -> bytes:
    """The notebook with its stamp. Any other file is returned as it is."""
    if not (notebook := _notebook(edition)):
        return edition
    # Indenting every lesson would take most of the time that a first login spends on them.
    return json.dumps(_with_stamp(notebook, notebook), ensure_ascii=False).encode()


def comes_from(copy: bytes, edition: bytes) -> bool:
    """Whether ``copy`` is this edition, with or without edits.

    With no stamp to tell, it must have each of the edition's locked cells, or each cell if none is locked.
    """
    own, new = _notebook(copy), _notebook(edition)
    if not own or not new:
        return copy == edition
    if base := _stamp(own):
        return list(base.items()) == list(_hashes(new).items())
    locked = [cell for cell in new["cells"] if Cell.parse(cell).flags.get("locked")]
    return set(map(_hash, locked or new["cells"])) <= set(map(_hash, own["cells"]))


def is_untouched(copy: bytes) -> bool:
    """Whether it is a stamped notebook with nothing written in it."""
    if not (own := _notebook(copy)) or not (base := _stamp(own)):
        return False
    written = {id: _hash(cell) for id, cell in _by_id(own).items() if id in base or cell["source"].strip()}
    return written == base


def merged(copy: bytes, edition: bytes) -> bytes | None:
    """The edition, stamped, with all that was edited, added or deleted in ``copy``.

    None if that would lose something: the two changed the same cell, or the copy's cells were reordered.
    Also if the copy has no stamp, or either is not a notebook.
    """
    own, new = _notebook(copy), _notebook(edition)
    if not own or not new or not (base := _stamp(own)):
        return None
    mine, theirs = _hashes(own), _hashes(new)
    edited = {id for id in base if mine.get(id) != base[id]} | (mine.keys() - base.keys())
    corrected = {id for id in base | theirs if theirs.get(id) != base.get(id)}
    if any(mine.get(id) != theirs.get(id) for id in edited & corrected):
        return None
    if [id for id in mine if id in base] != [id for id in base if id in mine]:
        return None

    own_cells = _by_id(own)
    # A cell that was added in the copy follows the last one above it that the edition still has.
    added: defaultdict[str, list[Json]] = defaultdict(list)
    above = ""
    for id, cell in own_cells.items():
        if id in theirs:
            above = id
        elif id not in base:
            added[above].append(cell)
    result = list(added[""])
    for id, cell in _by_id(new).items():
        if id in corrected:
            result.append(cell)
        elif id in own_cells:  # with its outputs; the edition may give it other points
            result.append(own_cells[id] | {"metadata": own_cells[id]["metadata"] | cell["metadata"]})
        result += added[id]
    return cells.dump(_with_stamp(own | {"cells": result}, new))


def changed_sections(copy: bytes, edition: bytes) -> list[str]:
    """The headings of the edition under which it differs from the one that ``copy`` comes from, if known."""
    own, new = _notebook(copy), _notebook(edition)
    if not own or not new or not (base := _stamp(own)):
        return []
    found, heading = [], ""
    for id, cell in _by_id(new).items():
        if cell.get("cell_type") == "markdown" and cell["source"].startswith("##"):
            heading = cell["source"].splitlines()[0].strip("# ")
        if heading and heading not in found and _hash(cell) != base.get(id):
            found.append(heading)
    return found


def _notebook(content: bytes) -> Json | None:
    """None unless it is a notebook, each of whose cells has an id of its own."""
    try:
        notebook = cells.loads(content)
    except cells.Unreadable:
        return None
    ids = {Cell.parse(cell).id for cell in notebook["cells"]} - {""}
    if len(ids) != len(json.loads(content)["cells"]):
        return None
    return notebook | {"metadata": cells.typed(notebook.get("metadata"), dict)}


def _by_id(notebook: Json) -> dict[str, Json]:
    return {Cell.parse(cell).id: cell for cell in notebook["cells"]}


def _hash(stored: Json) -> str:
    cell = Cell.parse(stored)
    written = [cell.kind, cell.grade_id, cell.source.strip(), cell.attachments]
    return hashlib.sha256(json.dumps(written, sort_keys=True).encode()).hexdigest()[:12]


def _hashes(notebook: Json) -> dict[str, str]:
    return {id: _hash(cell) for id, cell in _by_id(notebook).items()}


def _stamp(notebook: Json) -> dict[str, str]:
    try:
        return dict(notebook["metadata"][_STAMP])
    except (KeyError, TypeError, ValueError):
        return {}


def _with_stamp(notebook: Json, edition: Json) -> Json:
    return notebook | {"metadata": notebook["metadata"] | {_STAMP: list(_hashes(edition).items())}}
