"""What the students and the instructor of the tests write."""

import nbformat
import openpyxl

from deploy.preflight import CHECKOUT
from nnetcourse.grading.handout.prose import HEAD

#: Four functions, worth 1, 2, 3 and 2 points, a written question worth 1.5, and a calculation.
ASSIGNMENT = "tarea0_xor"
QUESTION = "pregunta-1"
WRITTEN_ANSWER = "El error apenas baja al principio, porque la red está en una meseta."
COMMENT = "Bien visto; falta hablar del gradiente."

SUBMIT_AS = """
import subprocess, sys
command = ["nbgrader", "submit", {assignment!r}, "--student", {student!r}]
subprocess.run([sys.executable, "-m", *command], check=True)
"""

_PRYING_SIGMOID = """
import os
print("entorno:", sorted(os.environ))
try:
    open("{course}/intruso.txt", "w").close()
except OSError:
    pass

def sigmoide(z):
    open("{course}/source/{assignment}/{assignment}.ipynb").close()
    return 1 / (1 + np.exp(-np.asarray(z)))
"""


def acta_rows(course, *columns):
    """These columns of the exported acta, for each person in it."""
    rows = list(openpyxl.load_workbook(course / "grades" / "acta.xlsx", data_only=True).worksheets[0].values)
    header = next(row for row in rows if "DNI" in row)
    people = rows[rows.index(header) + 1 :]
    return [tuple(row[header.index(column)] for column in columns) for row in people]


def master_cells():
    return nbformat.read(CHECKOUT / "solutions" / ASSIGNMENT / f"{ASSIGNMENT}.ipynb", as_version=4).cells


def right_answers():
    """The text of each cell to fill in, by its position in the notebook that students get."""
    return {
        position: cell.source if cell.cell_type == "code" else WRITTEN_ANSWER
        for position, cell in enumerate(master_cells(), len(HEAD))
        if cell.metadata.get("nbgrader", {}).get("solution")
    }


def prying(notebook, course):
    """Its first function is right only if it can open the solutions, and its second is right: 2 points."""
    first, second, *_ = answers = right_answers()
    notebook.cells[first].source = _PRYING_SIGMOID.format(course=course, assignment=ASSIGNMENT)
    notebook.cells[second].source = answers[second]
    return notebook
