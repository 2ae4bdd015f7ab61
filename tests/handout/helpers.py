"""Editing a course as its instructor would."""

import json
import re
from pathlib import Path

from nnetcourse.grading.course import policy
from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import dump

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
    policy.edit(course, {(*keys, key): value for key, value in values.items()})
