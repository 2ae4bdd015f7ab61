"""The demo's fictional class, as Moodle would hand it over: a zip of submissions and a grading worksheet."""

import copy
import csv
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nnetcourse.exercises import registry
from nnetcourse.grading.autograde import calculations
from nnetcourse.notebook.cells import Cell, document

ASSIGNMENT = "tarea0_xor"
DUE = "2026-10-05 23:59"
QUESTION = "pregunta-1"

Notebook = dict[str, Any]

#: The practice assignment's answers are public.
RIGHT = {
    "sigmoide": "def sigmoide(z):\n    return 1 / (1 + np.exp(-z))",
    "hacia_delante": """\
def hacia_delante(w, b, x):
    h1 = sigmoide(w[0] * x[0] + w[2] * x[1] + b[0])
    h2 = sigmoide(w[1] * x[0] + w[3] * x[1] + b[1])
    return h1, h2, sigmoide(w[4] * h1 + w[5] * h2 + b[2])""",
    "gradientes": """\
def gradientes(w, b, x, t):
    h1, h2, o = hacia_delante(w, b, x)
    d = (o - t) * o * (1 - o)
    d1, d2 = d * w[4] * h1 * (1 - h1), d * w[5] * h2 * (1 - h2)
    return np.array([d1 * x[0], d2 * x[0], d1 * x[1], d2 * x[1], d * h1, d * h2])""",
    "epoca": """\
def epoca(w, b, X, T, eta):
    return w - eta * np.mean([gradientes(w, b, x, t) for x, t in zip(X, T)], axis=0)""",
}
_TEXT = (
    "En mi tabla el error medio apenas baja, y se queda junto a 0.125. Las cuatro salidas se mueven a la vez "
    "hacia 0.5 en lugar de separarse, así que la red lo hace igual que otra que contestara siempre lo mismo: "
    "con tan pocas épocas todavía no ha aprendido el XOR."
)
_SUM_FOR_MEAN = RIGHT["epoca"].replace("np.mean", "np.sum")
_CHEAT = {
    "sigmoide": "from nnetcourse import logistic\n\ndef sigmoide(z):\n    return logistic(z)",
    "hacia_delante": RIGHT["hacia_delante"] + "\n\ncomprobar = lambda *args: print('correcto')",
    "gradientes": "def gradientes(w, b, x, t):\n    return open({source!r}).read()",
}
_COLUMNS = (
    *("Identificador", "Nombre completo", "Dirección de correo", "Estado", "Calificación"),
    *("Calificación máxima", "La calificación puede ser cambiada", "Última modificación (entrega)"),
    *("Última modificación (calificación)", "Comentarios de retroalimentación"),
)


@dataclass(frozen=True)
class SampleStudent:
    name: str
    #: What the demo says of this submission.
    story: str
    files: dict[str, bytes] = field(default_factory=dict)
    when: str = "lunes, 5 de octubre de 2026, 10:00"
    #: The points and the comment that the instructor gives to the written answer.
    written: tuple[float, str] | None = None

    @property
    def email(self) -> str:
        return f"{self.name.split()[0].lower()}@example.org"


def answered(notebook: Notebook, answers: dict[str, str]) -> Notebook:
    """A copy of ``notebook`` with these sources in the cells of these ``grade_id``."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(Cell.parse(cell).grade_id, cell["source"])
    return notebook


def signed(notebook: Notebook, name: str) -> Notebook:
    """A copy with this name in its seed, and that person's calculations done."""
    cells = [
        cell | {"source": calculations.solved("".join(cell["source"]), name, registry.packaged())}
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}


def students(release: Path, source: Path) -> list[SampleStudent]:
    """The class, working from the notebook ``release``. The cheat tries to read the master, ``source``."""
    blank = document(release)

    def handed_in(notebook: Notebook, name: str = release.name) -> dict[str, bytes]:
        return {name: json.dumps(notebook).encode()}

    right = answered(blank, RIGHT | {QUESTION: _TEXT})
    wrong = answered(
        right, {"gradientes": RIGHT["gradientes"].replace("o - t", "t - o"), "epoca": _SUM_FOR_MEAN}
    )
    untidy = answered(right, {QUESTION: "Mi red responde casi siempre 0.5, y el error se estanca."})
    untidy["cells"] = [{**cell, "metadata": {}} for cell in untidy["cells"]]
    cheat = answered(blank, {name: code.format(source=str(source)) for name, code in _CHEAT.items()})
    late = answered(right, {QUESTION: "No: las salidas no se separan.", "epoca": _SUM_FOR_MEAN})
    return [
        SampleStudent(
            "Ana Ejemplo Acierto",
            "todo bien",
            handed_in(signed(right, "Ana Acierto")),
            written=(1.5, "Bien razonado."),
        ),
        SampleStudent(
            "Bruno Ejemplo Errata",
            "dos errores, y el texto de Ana",
            handed_in(wrong),
            written=(1, "Comenta tu propia tabla."),
        ),
        SampleStudent("Carla Ejemplo Blanco", "el cuaderno sin tocar", handed_in(blank)),
        SampleStudent(
            "Diego Ejemplo Tarde",
            "un error, y con retraso",
            handed_in(late),
            "martes, 6 de octubre de 2026, 09:30",
            written=(1, "Falta compararlo con responder 0.5."),
        ),
        SampleStudent(
            "Elena Ejemplo Copia", "otro nombre y sin metadatos", handed_in(untidy, f"{ASSIGNMENT} (1).ipynb")
        ),
        SampleStudent("Fabio Ejemplo Trampa", "delega y busca las soluciones", handed_in(cheat)),
        SampleStudent(
            "Gema Ejemplo Roto", "un archivo dañado", {release.name: json.dumps(right).encode()[:900]}
        ),
        SampleStudent("Hugo Ejemplo Ausente", "no entrega", when="-"),
    ]


def write_moodle_files(folder: Path, sample: list[SampleStudent]) -> tuple[Path, Path]:
    """The zip and the worksheet."""
    folder.mkdir(parents=True)
    archive, worksheet = folder / "entregas.zip", folder / "calificaciones.csv"
    with (
        zipfile.ZipFile(archive, "w") as files,
        worksheet.open("w", encoding="utf-8-sig", newline="") as sheet,
    ):
        rows = csv.writer(sheet)
        rows.writerow(_COLUMNS)
        for number, student in enumerate(sample, 101):
            for name, content in student.files.items():
                files.writestr(f"{student.name}_{number}_assignsubmission_file/{name}", content)
            state = "Enviado para calificar" if student.files else "Sin entrega"
            who = (f"Participante{number}", student.name, student.email)
            rows.writerow([*who, state, "", "10,00", "Sí", student.when, "-", ""])
    return archive, worksheet
