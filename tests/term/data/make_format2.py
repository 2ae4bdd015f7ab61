"""Makes ``format2.tar.xz``: a course as the release of format 2 (commit 57bcce1) stored it.

Run it in an empty folder, with that release installed and its checkout as the argument. It follows that
release's guides. ``mi_curso/grades/`` holds the grades that it gave, and ``alumna/`` is Ana's own folder.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path

import nbformat
from matplotlib.image import imsave
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text

from nnetcourse import workspace
from nnetcourse.grading.demo.sample_class import SampleStudent, answered, signed, write_moodle_files

CHECKOUT = Path(sys.argv[1]).resolve()
NUMPY, XOR, PERCEPTRON, PROJECT = "tarea00_numpy", "tarea0_xor", "tarea1_perceptron", "proyecto"
OWN, PLAIN, EXAM = "tarea5_error", "tarea6_clasica", "parcial"
LESSONS = ["00_guia", "00_numpy", "01_perceptron_simple", "08_xor", "15_mis_datos"]
ANA, BRUNO, CARLA = "Ana Ejemplo Acierto", "Bruno Ejemplo Errata", "Carla Ejemplo Delega"
ON_TIME, LATE = "lunes, 5 de octubre de 2026, 10:00", "miércoles, 7 de octubre de 2026, 09:30"
KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
SUBJECT = f"""\
[curso]
nombre = "Aprendizaje automático I"
profesor = "Marta Ejemplo"
logo = "logo.png"
comparaciones = false
lecciones = {json.dumps(LESSONS)}
tareas = {json.dumps([NUMPY, XOR, PERCEPTRON, PROJECT])}

[lecciones.08_xor]
desde = 2026-10-01

"""
os.environ["NNETCOURSE_AUTHOR"] = "Marta Ejemplo"


def run(*words):
    subprocess.run([sys.executable, "-m", "nnetcourse.cli", *words], check=True)


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content, "utf-8")


def save(path, *cells):
    write(path, nbformat.writes(nbformat.v4.new_notebook(cells=list(cells), metadata=KERNEL)))


def insert(path, before, *cells, without=()):
    notebook = nbformat.read(path, as_version=4)
    at = [cell.id for cell in notebook.cells].index(before)
    notebook.cells[at:at] = cells
    notebook.cells = [cell for cell in notebook.cells if cell.id not in without]
    nbformat.write(notebook, path)


def master(assignment):
    return Path("source", assignment, f"{assignment}.ipynb")


def solution(header, body):
    return f"def {header}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def labelled(cell, name, **flags):
    blank = {"grade": False, "locked": False, "schema_version": 3, "solution": False, "task": False}
    cell.metadata.nbgrader = blank | flags | {"grade_id": name}
    return cell


def right(assignment, *only):
    """The master's functions by name, without the markers."""
    sources = (cell.source for cell in nbformat.read(master(assignment), as_version=4).cells)
    found = {
        re.search(r"^def (\w+)", source, re.M)[1]: re.sub(r"\n *### \w+ SOLUTION", "", source)
        for source in sources
        if "BEGIN SOLUTION" in source
    }
    return {name: found[name] for name in only or found}


def work(assignment, name, answers):
    """Each released notebook, with these answers by ``grade_id``, signed and with its calculations right."""
    return {
        path.name: json.dumps(signed(answered(json.loads(path.read_bytes()), answers), name)).encode()
        for path in sorted(Path("release", assignment).glob("*.ipynb"))
    }


def hand_in(assignment, answers, late=()):
    sample = [
        SampleStudent(name, "", work(assignment, name, answers[name]), LATE if name in late else ON_TIME)
        if name in answers
        else SampleStudent(name, "", when="-")
        for name in (ANA, BRUNO, CARLA)
    ]
    archive, sheet = write_moodle_files(Path("../moodle", assignment), sample)
    run("collect", assignment, str(archive), "--worksheet", str(sheet))
    run("grade", assignment)


def mark(assignment, student, exercise, points, *more):
    run("mark", assignment, f"{student}@example.org", points, "--exercise", exercise, *more)


def mark_by_rubric(assignment, marks):
    """``marks`` gives the items and the comment for each answer's text."""
    sheet = Path(f"../{assignment}.csv")
    run("mark", assignment, "--to", str(sheet))
    lines = sheet.read_text("utf-8-sig").splitlines(keepends=True)
    reader = csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ",")
    with sheet.open("w", encoding="utf-8", newline="") as file:
        rows = csv.DictWriter(file, reader.fieldnames)
        rows.writeheader()
        for row in reader:
            items, comment = marks[row["respuesta"]]
            rows.writerow(row | {"criterios": items, "comentario": comment})
    run("mark", assignment, "--from", str(sheet))


run("init", "mi_curso", "--solutions", str(CHECKOUT / "solutions"))
os.chdir("mi_curso")
write(
    "curso.toml",
    re.sub(r"(?ms)^\[curso\].*?(?=^\[retraso\])", SUBJECT, Path("curso.toml").read_text("utf-8")),
)
imsave("logo.png", [[0, 1], [1, 0]])
for path in Path("lecciones").glob("*.ipynb"):
    if path.stem not in LESSONS:
        path.unlink()
for name in ("tarea2_multicapa", "tarea3_optimizacion", "tarea4_validacion"):
    shutil.rmtree(f"source/{name}")
    shutil.rmtree(f"release/{name}")

# An edited lesson, with its data; and one of the instructor's own.
write("lecciones/alturas.csv", "1.62\n1.75\n1.81\n")
insert(
    "lecciones/00_numpy.ipynb",
    "resumen",
    text("## Las alturas de la clase", id="alturas-texto"),
    code('np.loadtxt("alturas.csv").mean()', id="alturas"),
)
save(
    "lecciones/15_mis_datos.ipynb",
    text("# 15. Mis datos\n\n**Tiempo:** 10 minutos.\n\nUna lección de Marta.", id="portada"),
    code("sum([1, 2, 3]) / 3", id="media"),
)

# One exercise added to a shipped assignment, as the guide gives it, and one dropped.
declaration, tangent, check = re.findall(
    r"```python\n(.*?)\n```", (CHECKOUT / "docs" / "ejercicios.md").read_text("utf-8"), re.S
)[:3]
write(f"source/{PERCEPTRON}/ejercicios.py", declaration + "\n")
insert(
    master(PERCEPTRON),
    "diapositivas-texto",
    text("### 12. La tangente hiperbólica (2 puntos)\n\nEscribe `tangente(z)`.", id="tangente-enunciado"),
    code(tangent, id="tangente"),
    code(check, id="tangente-test"),
    without=("umbral-enunciado", "umbral", "umbral-test"),
)

# An assignment with a file of each kind.
run("new", OWN)
for name, content in {
    "medidas.csv": "1,2\n2,2\n4,2\n",
    "utiles.py": "def redondear(x):\n    return round(float(x), 3)\n",
    "serie_1.csv": "3\n5\n10\n",
    "esperado.txt": "6.0\n",
    "apuntes.pdf": "%PDF-1.4\n% Apuntes privados de Marta.\n%%EOF\n",
}.items():
    write(f"source/{OWN}/{name}", content)
insert(
    master(OWN),
    "pregunta",
    text(
        "### 2. La media de una serie (2 puntos)\n\nEscribe `media_de_serie(numero)`, que devuelve la media "
        "de `leer_serie(numero)`. Para probar el ejercicio anterior tienes `medidas.csv`.",
        id="serie-enunciado",
    ),
    code(
        "from utiles import redondear\n\n\n"
        'def leer_serie(numero):\n    return np.loadtxt(f"serie_{numero}.csv")',
        id="serie-lectura",
    ),
    code(solution("media_de_serie(numero)", "return redondear(leer_serie(numero).mean())"), id="serie"),
    labelled(
        code(
            "assert media_de_serie(1) > 0\n### BEGIN HIDDEN TESTS\n"
            'assert media_de_serie(1) == float(np.loadtxt("esperado.txt"))\n### END HIDDEN TESTS',
            id="serie-prueba",
        ),
        "media_de_serie-test",
        grade=True,
        locked=True,
        points=2,
    ),
)
# With one cell labelled, `build` no longer locks the given code by itself.
notebook = nbformat.read(master(OWN), as_version=4)
for cell in notebook.cells:
    if cell.id in ("preparacion", "serie-lectura"):
        labelled(cell, cell.id, locked=True)
nbformat.write(notebook, master(OWN))

# A plain nbgrader assignment.
for notebook, name, body, points, visible, hidden in (
    ("problema1", "doble", "return 2 * x", 4, "doble(2) == 4", "doble(-3) == -6"),
    ("problema2", "cuadrado", "return x * x", 6, "cuadrado(2) == 4", "cuadrado(-3) == 9"),
):
    test = f"assert {visible}\n### BEGIN HIDDEN TESTS\nassert {hidden}\n### END HIDDEN TESTS"
    save(
        f"source/{PLAIN}/{notebook}.ipynb",
        text(f"# El {name}\n\nEscribe `{name}(x)`.", id="enunciado"),
        labelled(code(solution(f"{name}(x)", body), id=name), name, solution=True),
        labelled(code(test, id="prueba"), f"{name}-test", grade=True, locked=True, points=points),
    )

# An exam whose calls still name the assignment that it was copied from.
master(EXAM).parent.mkdir()
shutil.copy(master(XOR), master(EXAM))
listed = Path("curso.toml").read_text("utf-8").replace(f'"{OWN}"', f'"{OWN}", "{PLAIN}", "{EXAM}"')
write("curso.toml", f"{listed}\n[tareas.{EXAM}]\nexamen = true\n")

run("late", "--timezone", "Europe/Madrid", "--per-day", "10", "--grace", "15", "--max-days", "5")
run("due", XOR, "2026-10-05 23:59")
run("build")

hand_in(
    NUMPY,
    {
        ANA: right(NUMPY) | {"pregunta-1": "En B se resta la media de otra fila."},
        BRUNO: right(NUMPY, "masa_corporal")
        | {"tramo": "def tramo(x, desde, hasta):\n    return x[desde:hasta]"},
    },
)
mark(NUMPY, "ana", "pregunta-1", "2")

xor, full, brief = right(XOR), "No: da 0.125, como responder siempre 0.5.", "Las salidas se mueven juntas."
anas = xor | {"pregunta-1": full}
brunos = xor | {"epoca": xor["epoca"].replace(" / len(X)", "")}
carlas = xor | {"sigmoide": "from nnetcourse import logistic\n\n\ndef sigmoide(z):\n    return logistic(z)"}
hand_in(XOR, {ANA: anas, BRUNO: brunos | {"pregunta-1": brief}, CARLA: carlas}, late=[BRUNO])
mark_by_rubric(XOR, {full: ("A B C", "Bien razonado."), brief: ("A", "Falta compararlo con responder 0.5.")})
run("reweight", XOR, "gradientes", "2")

perceptron = right(PERCEPTRON)
delegated = "from nnetcourse import logistic\n\n\ndef tangente(z):\n    return 2 * logistic(2 * z) - 1"
hand_in(
    PERCEPTRON,
    {
        ANA: perceptron | {"pregunta-1": "Con la tasa grande, cada paso se pasa del mínimo."},
        BRUNO: perceptron | {"tangente": "def tangente(z):\n    return 1 / np.tanh(z)"},
        CARLA: perceptron | {"tangente": delegated},
    },
)
mark(PERCEPTRON, "ana", "pregunta-1", "0,5", "--comment", "Faltan tus números.")
run("void", PERCEPTRON, "pregunta-2")

wrong = {
    "error_absoluto": "def error_absoluto(t, y):\n    return np.mean(t - y)",
    "media_de_serie": "def media_de_serie(numero):\n    return leer_serie(numero).sum()",
}
reason = "A la suma de cuadrados, que eleva ese error al cuadrado."
hand_in(OWN, {ANA: right(OWN) | {"pregunta-1": reason}, BRUNO: wrong})
mark_by_rubric(OWN, {reason: ("A B", "")})

double = {"doble": "def doble(x):\n    return x + x"}
hand_in(
    PLAIN,
    {
        ANA: double | {"cuadrado": "def cuadrado(x):\n    return x**2"},
        BRUNO: double | {"cuadrado": "def cuadrado(x):\n    return 2 * x"},
    },
)
hand_in(EXAM, {ANA: xor, BRUNO: brunos, CARLA: carlas})
hand_in(PROJECT, {ANA: right(PROJECT, "recm", "base_lineal", "error_relativo")})
for name in (NUMPY, XOR, PERCEPTRON, OWN, PLAIN, EXAM, PROJECT):
    run("export", name)
run("export")

# The student's folder records where the handout is, so that path is relative.
Path("../alumna").mkdir()
with chdir("../alumna"):
    workspace.update(Path(), source=Path("../mi_curso/reparto"))
for name, content in work(XOR, ANA, anas).items():
    Path("../alumna/tareas", XOR, name).write_bytes(content)

colab = [path for path in Path("reparto/cuadernos").rglob("*.ipynb") if path.stem != OWN]
for path in (Path("reparto.zip"), *Path("reparto").glob("*.whl"), *colab):
    path.unlink()


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if "__pycache__" in member.name else member


os.chdir("..")
with tarfile.open("format2.tar.xz", "w:xz") as archive:
    for folder in ("mi_curso", "alumna"):
        archive.add(folder, filter=anonymous)
