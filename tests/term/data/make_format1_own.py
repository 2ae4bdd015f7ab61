"""Makes ``format1_own.tar.xz``: a course of the release of format 1 (commit 3d9a444) with its own exercise.

Run it in an empty folder, with that release installed and its checkout as the argument. It follows that
release's ``docs/ejercicios.md``, and ``grades/`` holds the grades that it gave. Students got
``ejercicios.py``, so their hand-ins have it; and the project asks for ``modelo``.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

CHECKOUT = Path(sys.argv[1]).resolve()
PERCEPTRON, PROJECT = "tarea1_perceptron", "proyecto"
NEIGHBOURS = """\
def modelo(X, t, X_nuevos):
    lineal = lm(X, t)
    restos = t - lineal.predict(X)
    distancias = ((scale(X_nuevos, X)[:, None] - scale(X)) ** 2).sum(axis=2)
    return lineal.predict(X_nuevos) + restos[np.argsort(distancias, axis=1)[:, :5]].mean(axis=1)"""


def run(*words, module="nnetcourse.cli"):
    subprocess.run([sys.executable, "-m", module, *words], check=True)


def read(folder, assignment):
    return nbformat.read(Path(folder, assignment, f"{assignment}.ipynb"), as_version=4)


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def labelled(source, name, **flags):
    blank = {"grade": False, "locked": False, "schema_version": 3, "solution": False, "task": False}
    return new_code_cell(source, id=name, metadata={"nbgrader": blank | flags | {"grade_id": name}})


def hand_in(assignment, student, **changes):
    """The released folder, with the master's functions except for ``changes``, and no written answer."""
    answers = {
        grade_id(cell): re.sub(r"\n *### \w+ SOLUTION", "", cell.source)
        for cell in read("source", assignment).cells
        if "BEGIN SOLUTION" in cell.source
    }
    notebook = read("release", assignment)
    for cell in notebook.cells:
        cell.source = (answers | changes).get(grade_id(cell), cell.source)
    folder = shutil.copytree(
        Path("release", assignment), Path("../entregas", assignment, f"{student}@example.org")
    )
    nbformat.write(notebook, folder / f"{assignment}.ipynb")
    return folder


run("init", "mi_curso", "--solutions", str(CHECKOUT / "solutions"))
os.chdir("mi_curso")

declaration, tangent, check = re.findall(
    r"```python\n(.*?)\n```", (CHECKOUT / "docs" / "ejercicios.md").read_text("utf-8"), re.S
)[:3]
Path("source", PERCEPTRON, "ejercicios.py").write_text(declaration + "\n", "utf-8")
notebook = read("source", PERCEPTRON)
at = [cell.id for cell in notebook.cells].index("diapositivas-texto")
notebook.cells[at:at] = [
    new_markdown_cell("### 12. La tangente hiperbólica (2 puntos)\n\nEscribe `tangente(z)`.", id="enunciado"),
    labelled(tangent, "tangente", solution=True),
    labelled(check, "tangente-test", grade=True, locked=True, points=2),
]
nbformat.write(notebook, Path("source", PERCEPTRON, f"{PERCEPTRON}.ipynb"))
run("generate_assignment", PERCEPTRON, "--force", module="nbgrader")

hand_in(PERCEPTRON, "ana")
# Bruno's copy of the declaration agrees with his wrong answer. Grading uses the instructor's.
brunos = hand_in(PERCEPTRON, "bruno", tangente="def tangente(z):\n    return 1 / np.tanh(z)")
(brunos / "ejercicios.py").write_text(
    declaration.replace("return 2 * logistic(2 * z) - 1", "return 1 / (2 * logistic(2 * z) - 1)"), "utf-8"
)
hand_in(
    PERCEPTRON,
    "carla",
    tangente="from nnetcourse import logistic\n\n\ndef tangente(z):\n    return 2 * logistic(2 * z) - 1",
)
hand_in(PROJECT, "ana", modelo=NEIGHBOURS)
for name in (PERCEPTRON, PROJECT):
    run("collect", name, f"../entregas/{name}")
    run("grade", name)
    run("export", name)
run("export")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if "__pycache__" in member.name else member


os.chdir("..")
with tarfile.open("format1_own.tar.xz", "w:xz") as archive:
    archive.add("mi_curso", filter=anonymous)
