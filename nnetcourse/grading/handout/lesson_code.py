"""A lesson's code: run once before it is handed out, and then cleared of its solutions."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nnetcourse.exercises.written import without_cases
from nnetcourse.grading.course.config import CODE_STUB, TEXT_STUB
from nnetcourse.grading.handout import prose, quotations
from nnetcourse.grading.handout.sections import PUBLIC_TAG
from nnetcourse.notebook import calls, cells
from nnetcourse.notebook.cells import Cell, Json
from nnetcourse.spanish import joined

#: The errors of a cell that lacks a file.
MISSING = ("FileNotFoundError", "ModuleNotFoundError")
#: For each cell.
SECONDS = 300
_SOLUTION = re.compile(r"^([ \t]*)#+ *BEGIN SOLUTION.*\n(?s:.*?)^.*END SOLUTION.*", re.MULTILINE)
#: What a stub raises, and what asking for the keyboard does.
_EXPECTED = ("NotImplementedError", "StdinNotImplementedError")
_SOLVED = (
    "«{}» está resuelto. Pon su solución entre «### BEGIN SOLUTION» y «### END SOLUTION»; o, si el alumnado "
    "debe leerla, ponle la etiqueta «publicable» a la celda de su «comprobar»."
)


class _CellRun(NamedTuple):
    #: The name and the message of its error, if it has one.
    error: str
    message: str
    printed: str = ""


def clear(notebook: Json) -> None:
    """Put a stub in place of each solution, and take out the cases and every output that shows either."""
    solutions = [found[0] for source in prose.code(notebook) for found in _SOLUTION.finditer(source)]
    for cell in notebook["cells"]:
        is_code, before = cell["cell_type"] == "code", cell["source"]
        stub = "\n".join(rf"\1{line}" for line in (CODE_STUB if is_code else TEXT_STUB).split("\n"))
        cell["source"] = _SOLUTION.sub(stub, without_cases(before) if is_code else before)
        if not is_code:
            cell["source"] = prose.uncommented(cell["source"])
            prose.drop_unshown_pictures(cell, cell["source"])
        if is_code and (
            cell["source"] != before or (solutions and calls.find(before, "comprobar", "resumen"))
        ):
            cell |= {"outputs": [], "execution_count": None}
    if solutions:
        quotations.drop(notebook, "\n".join(solutions))


def failure(notebook: Json, key: str, files: Mapping[str, Path], listed: Collection[str]) -> str:
    """Why it does not run in a folder with just these files, with its solutions and its key; or nothing.

    An error is meant if its cell has the tag ``raises-exception``, or was saved with it. If the lesson has
    solutions, it is a failure too to write in one of the files, unless that is ``listed``. So is an exercise
    that is solved outside the markers.
    """
    if notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower() != "python":
        return ""
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    code = [cell for cell in code if "skip-execution" not in prose.tags(cell)]
    with TemporaryDirectory(prefix="nnetcourse-") as scratch:
        folder = Path(scratch, "lecciones")
        folder.mkdir()
        for name, path in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        dates = _dates(folder, files)
        _, *runs = _run([key, *(without_cases(cell["source"]) for cell in code)], folder)
        written = [name for name, date in _dates(folder, files).items() if date != dates[name]]
    for cell, (name, message, printed) in zip(code, runs, strict=False):
        if solved := _solved_in_place(cell, printed, code):
            return _SOLVED.format(solved[0])
        saved = [cells.typed(output, dict).get("ename") for output in Cell.parse(cell).outputs]
        is_meant = "raises-exception" in prose.tags(cell) or (name in saved and name not in MISSING)
        if name and name not in _EXPECTED and not is_meant:
            return (
                f"Falla la celda que empieza por «{prose.start(cell)}». {name}: {message[:500]}\nSi falla a "
                "propósito, ponle la etiqueta «raises-exception»; si aquí no puede ejecutarse, "
                "«skip-execution»."
            )
    results = [name for name in written if name not in listed]
    if results and any(_SOLUTION.search(cell["source"]) for cell in code):
        return (
            f"Escribe en {joined(results)}, y tu copia, que saldría con ella, puede tener una respuesta. "
            "Bórrala; o, si el alumnado debe tenerla, ponla en «archivos», en curso.toml."
        )
    return ""


def _solved_in_place(check: Json, printed: str, code: list[Json]) -> list[str]:
    """The exercises that this cell has just passed, and whose answer would stay in the lesson's ``code``."""
    if PUBLIC_TAG in prose.tags(check):
        return []
    cleared = [Cell.parse(cell) for cell in code if _SOLUTION.search(cell["source"])]
    return [
        name
        for _, name in calls.named(check["source"], "comprobar")
        if f"✓ {name}: " in printed and not any(cell.defines(name) for cell in cleared)
    ]


def _dates(folder: Path, names: Collection[str]) -> dict[str, int]:
    """When each of those that are there was last written."""
    return {name: (folder / name).stat().st_mtime_ns for name in names if (folder / name).exists()}


def _run(sources: list[str], folder: Path) -> list[_CellRun]:
    """How each cell goes, up to one that stops the kernel."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError, DeadKernelError
    from nbformat import v4

    notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, sources)))
    # With no folder of kernels, it is this Python's. Other users cannot listen to a socket in our folder.
    sockets = {"transport": "ipc", "ip": str(folder.with_name("kernel"))} if os.name == "posix" else {}
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **sockets)
    client = NotebookClient(notebook, manager, timeout=SECONDS, allow_errors=True)
    runs: list[_CellRun] = []
    with client.setup_kernel(cwd=folder, stderr=subprocess.DEVNULL, cleanup_kc=True):
        for position, cell in enumerate(notebook.cells):
            try:
                client.execute_cell(cell, position)
            except CellTimeoutError:
                return [*runs, _CellRun("TimeoutError", f"no termina en {SECONDS} s")]
            except DeadKernelError:
                return [*runs, _CellRun("DeadKernelError", "el núcleo se apaga")]
            raised = [(each.ename, each.evalue) for each in cell.outputs if each.output_type == "error"]
            error, message = raised[0] if raised else ("", "")
            runs.append(_CellRun(error, message, Cell.parse(cell).printed))
    return runs
