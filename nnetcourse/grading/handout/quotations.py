"""Saved outputs that repeat a line of a solution, as a traceback, a warning or a listing does."""

import html
import re
from collections.abc import Collection, Iterator
from typing import Any

from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import Json

#: Characters of a line that counts wherever it is; and of one that counts only if it ends an output's line.
_TELLING, _SHORTEST = 8, 3
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def drop(notebook: Json, solutions: str) -> None:
    """Take them out of a notebook whose cells have lost these ``solutions``. An error keeps its message."""
    lines = _lines(solutions) - _lines("\n".join(prose.code(notebook)))
    for cell in notebook["cells"]:
        if outputs := cell.get("outputs"):
            for output in outputs:
                if "traceback" in output and _repeats(output, lines):
                    output["traceback"] = [f"{output.get('ename')}: {output.get('evalue')}"]
            cell["outputs"] = [output for output in outputs if not _repeats(output, lines)]
    if _repeats(notebook.get("metadata", {}).get("widgets"), lines):
        del notebook["metadata"]["widgets"]


def _lines(code: str) -> set[str]:
    """Each with its comment and without it."""
    found = {_bare(text) for line in code.split("\n") for text in (line, line.partition(" #")[0])}
    return {line for line in found if len(line) >= _SHORTEST and re.search(r"[^\W\d]", line)}


def _bare(line: str) -> str:
    """Without what changes when it is shown: spacing, quotes and their escapes."""
    return re.sub(r"""[\s\\'"]""", "", line)


def _repeats(output: Any, lines: Collection[str]) -> bool:
    for text in _texts(output):
        plain = _COLOUR.sub("", text)
        readings = plain, html.unescape(_TAG.sub("", plain))
        shown = "".join(f"{_bare(line)}\n" for each in readings for line in re.split(r"\n|\\n", each))
        if any((line if len(line) >= _TELLING else f"{line}\n") in shown for line in lines):
            return True
    return False


def _texts(value: Any) -> Iterator[str]:
    """Every text in it. A file stores a long one as a list of lines."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
