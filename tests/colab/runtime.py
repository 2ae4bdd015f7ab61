"""An imitation of Google Colab: a kernel with its versions and not this package, and its way of saving."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from nbclient import NotebookClient

PYTHON = os.environ.get("NNETCOURSE_COLAB_PYTHON", "")
KERNEL = Path(__file__).with_name("kernel.py")
MISSING = "NNETCOURSE_COLAB_PYTHON names no Python with Colab's versions: see docs/handout.md"


def environment():
    """Nothing in it leads to this package."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | {"PYDEVD_DISABLE_FILE_VALIDATION": "1"}


def run_all(notebook, folder):
    """The notebook with its outputs. As on Colab, the first exception stops it, and it is in no file."""
    manager = AsyncKernelManager()
    client = NotebookClient(nbformat.reads(json.dumps(notebook), 4), manager, store_widget_state=False)
    with TemporaryDirectory() as elsewhere:
        page = Path(elsewhere, "page.json")
        page.write_text(json.dumps(saved(notebook)))
        manager._kernel_spec = KernelSpec(
            argv=[PYTHON, "-P", str(KERNEL), str(page), "-f", "{connection_file}"]
        )
        return json.loads(json.dumps(client.execute(cwd=str(folder), env=environment(), cleanup_kc=True)))


def printed(notebook, stream="stdout"):
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    return "".join(output["text"] for output in outputs if output.get("name") == stream)


def saved(notebook, keep_ids=True):
    """As Colab writes it: format 4.0, ids in the metadata, no locks, and metadata of its own."""
    cells = []
    for number, cell in enumerate(notebook["cells"]):
        metadata = {
            key: value for key, value in cell["metadata"].items() if key not in ("editable", "deletable")
        }
        metadata["id"] = cell["id"] if keep_ids and "id" in cell else f"Xq3_colab{number:03}"
        if cell["cell_type"] == "code":
            metadata |= {"colab": {"base_uri": "https://localhost:8080/"}, "outputId": f"0a1b-{number}"}
        lines = "".join(cell["source"]).replace("#@title", "# @title").splitlines(keepends=True)
        cells.append(
            {key: cell[key] for key in cell if key != "id"} | {"metadata": metadata, "source": lines}
        )
    metadata = {
        "colab": {"provenance": []},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "widgets": {"application/vnd.jupyter.widget-state+json": {}},
    }
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}


def of(*sources):
    """A notebook with these code cells."""
    return nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
