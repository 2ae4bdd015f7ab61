"""Notebooks that run from one file where this package is not installed, as on Google Colab."""

import base64
import copy
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from nnetcourse import __version__
from nnetcourse.errors import CourseError
from nnetcourse.grading.handout import kit
from nnetcourse.notebook.cells import CARRIER_END, CARRIER_START, CARRIER_TITLE
from nnetcourse.spanish import listed

#: A Jupyter server takes no cell of 10 MB, and base64 adds a third.
MAX_ZIPPED_MB = 5
MAX_DATA_MB = 50
#: What the package needs and Colab lacks. Both are pure Python.
_OTHERS = ("formulaic", "interface_meta")
_ID = "nnetcourse"


def standalone(notebook: dict[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    """A copy whose first cell carries the package, and the ``files`` that go beside the notebook."""
    source = (
        f"{CARRIER_TITLE}\n"
        f'{CARRIER_START}"{__version__}", "{_package()}", "{_data(files)}")\n\n\n'
        f"{Path(__file__).with_name('unpacking.py').read_text(encoding='utf-8')}\n\n"
        f"_nnetcourse_unpack(*_nnetcourse_files)\n{CARRIER_END}"
    )
    cell = {
        "cell_type": "code",
        "execution_count": None,
        **({"id": _ID} if notebook.get("nbformat_minor", 0) >= 5 else {}),
        "metadata": {"cellView": "form", "editable": False, "id": _ID, "jupyter": {"source_hidden": True}},
        "outputs": [],
        "source": source.splitlines(keepends=True),
    }
    result = copy.deepcopy(notebook)
    result["cells"] = [cell, *(old for old in result["cells"] if old["metadata"].get("id") != _ID)]
    return result


@cache
def _package() -> str:
    others = {
        f"others/{path.as_posix()}": path.read_binary()
        for name in _OTHERS
        for path in sorted(distribution(name).files or ())
        if path.suffix == ".py" or path.name.startswith(("METADATA", "LICENSE"))
    }
    return base64.b64encode(kit.zipped(kit.files() | others)).decode()


def _data(files: Mapping[str, bytes]) -> str:
    if sum(map(len, files.values())) <= MAX_DATA_MB * 2**20:
        zipped = kit.zipped(dict(sorted(files.items())))
        if len(zipped) <= MAX_ZIPPED_MB * 2**20:
            return base64.b64encode(zipped).decode()
    largest = sorted(files, key=lambda name: -len(files[name]))
    raise CourseError(
        f"Los datos no caben dentro del cuaderno: {listed((f'«{name}»' for name in largest), 3)}. El límite "
        f"es de {MAX_DATA_MB} MB, y de {MAX_ZIPPED_MB} MB una vez comprimidos. Redúcelos, o haz que el "
        "cuaderno los descargue."
    )
