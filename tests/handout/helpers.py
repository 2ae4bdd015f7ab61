"""Editing a course as its instructor would."""

import base64
import io
import json
import re
import zipfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from nbformat import v4

from nnetcourse.demo.sample_class import answered
from nnetcourse.grading.course import policy_edits
from nnetcourse.grading.handout import masters, prose
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import dump
from tests.grading.helpers import KERNEL

ROOT = Path(__file__).parents[2]
OWN = "tarea5_error"


def edit(path, old, new):
    """In the text of a notebook's cells, or of any other file."""
    if path.suffix != ".ipynb":
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")
        return
    notebook = prose.read(path)
    assert any(old in cell["source"] for cell in notebook["cells"]), old
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].replace(old, new)
    path.write_bytes(dump(notebook))


def drop(path, exercise):
    notebook = prose.read(path)
    ids = (exercise, f"{exercise}-enunciado", f"{exercise}-test")
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["id"] not in ids]
    path.write_bytes(dump(notebook))


def autosave(path):
    """What JupyterLab leaves after running every cell."""
    notebook = json.loads(path.read_bytes())
    notebook["metadata"]["language_info"] = {"name": "python", "version": "3.12.1"}
    for count, cell in enumerate(notebook["cells"]):
        cell["metadata"] |= {
            "editable": cell["metadata"].get("editable", True),
            "tags": cell["metadata"].get("tags", []),
        }
        if "points" in (flags := cell["metadata"].get("nbgrader", {})) and flags["points"] % 1 == 0:
            flags["points"] = int(flags["points"])
        if cell["cell_type"] == "code":
            cell |= {
                "execution_count": count,
                "outputs": [{"output_type": "stream", "name": "stdout", "text": "1"}],
            }
    notebook["cells"].append(
        {"cell_type": "code", "id": "x", "metadata": {}, "source": [], "outputs": [], "execution_count": None}
    )
    path.write_text(json.dumps(notebook))


def text(path):
    return "\n".join(cell["source"] for cell in prose.read(path)["cells"])


def headings(path):
    return re.findall(r"^#+ (\d+\. .*)", text(path), re.MULTILINE)


def rule(course, *keys, **values):
    policy_edits.edit(course, {(*keys, key): value for key, value in values.items()})


def notebook(*sources):
    """As JupyterLab saves one, with no nbgrader metadata. A source wrapped in a list is a cell of code."""
    made = [
        v4.new_code_cell(*each) if isinstance(each, list) else v4.new_markdown_cell(each) for each in sources
    ]
    return dump(v4.new_notebook(cells=made, metadata=KERNEL))


def append(path, *sources):
    found = prose.read(path)
    found["cells"] += json.loads(notebook(*sources))["cells"]
    path.write_bytes(dump(found))


@cache
def unpacked(content):
    """These bytes, and all that they carry inside: a zip's files, and what is compressed or in base64."""
    if zipfile.is_zipfile(stream := io.BytesIO(content)):
        with zipfile.ZipFile(stream) as archive:
            return b"\0".join(name.encode() + unpacked(archive.read(name)) for name in archive.namelist())
    with suppress(zlib.error):
        return unpacked(zlib.decompress(content))
    with suppress(ValueError, KeyError, TypeError):
        content += "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"]).encode()
    found = [content]
    for encoded in re.findall(rb"[A-Za-z0-9+/]{40,}=*", content):
        with suppress(ValueError):
            found.append(unpacked(base64.b64decode(encoded)))
    return b"\0".join(found)


def given(*places):
    """All the bytes that a student can take from these files and folders, names included."""
    files = [(place, file) for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    return b"\0".join(bytes(file.relative_to(place)) + unpacked(file.read_bytes()) for place, file in files)


def all_given(course):
    return given(*(course.root / name for name in ("release", "reparto", "reparto.zip")))


def solution_of(course, assignment, **changes):
    """The released notebook with the master's answers, but for ``changes``."""
    master = cells.of(masters.read(course.source(assignment)))
    answers = {cell.grade_id: cell.source for cell in master if cell.flags.get("solution")}
    return answered(json.loads(course.release(assignment).read_bytes()), answers | changes)
