"""Makes ``format1.tar.xz``: a term as the release of format 1 (commit 3d9a444) stored it.

Run it in an empty folder, with that release installed and its checkout as the argument. It follows that
release's guide, and ``grades/`` holds the grades that it gave.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook

XOR, TEAMS, HUB = "tarea0_xor", "tarea1_perceptron", "tarea2_multicapa"
SOLUTIONS = Path(sys.argv[1]).resolve() / "solutions"
SHEET = "../ejemplo/moodle/calificaciones.csv"


def run(*words):
    subprocess.run([sys.executable, "-m", "nnetcourse.cli", *words], check=True)


def changed(notebook, **sources):
    notebook = json.loads(notebook)
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", "").replace("-", "_")
        cell["source"] = sources.get(name, cell["source"])
    return json.dumps(notebook)


def master(assignment, **sources):
    return changed((SOLUTIONS / assignment / f"{assignment}.ipynb").read_bytes(), **sources)


def formgrader(assignment, student, cell, comment=None, **values):
    with Gradebook("sqlite:///gradebook.db", "mi_curso") as book:
        grade = book.find_grade(cell, assignment, assignment, student)
        for name, value in (values | {"needs_manual_grade": False}).items():
            setattr(grade, name, value)
        if comment:
            book.find_comment(
                cell.removesuffix("-test"), assignment, assignment, student
            ).manual_comment = comment
        book.db.commit()


run("demo", "ejemplo")
run("init", "mi_curso", "--solutions", str(SOLUTIONS))
os.chdir("mi_curso")
run("late", "--timezone", "Europe/Madrid", "--per-day", "10", "--grace", "15", "--max-days", "5")
run("due", XOR, "2026-10-05 23:59")

# The demo's class, less the cheat, whose notebook names the folder that it was made in.
with zipfile.ZipFile("../ejemplo/moodle/entregas.zip") as archive:
    files = {name: archive.read(name) for name in archive.namelist() if not name.startswith("Fabio")}
Path("moodle").mkdir()
shutil.copy(SHEET, "moodle/primera.csv")
again = {
    name: changed(data, pregunta_1="Con mi semilla,\n\nel error se queda en 0.125.")
    if "Bruno" in name
    else data
    for name, data in files.items()
}
rows = Path(SHEET).read_text("utf-8").splitlines()
rows[2] = rows[2].replace("lunes, 5 de", "miércoles, 7 de")
Path("moodle/segunda.csv").write_text("\n".join(rows), "utf-8")
for download, content in (("primera", files), ("segunda", again)):
    with zipfile.ZipFile(f"moodle/{download}.zip", "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)
    run("collect", XOR, f"moodle/{download}.zip", "--worksheet", f"moodle/{download}.csv")
    run("grade", XOR)
formgrader(XOR, "ana@example.org", "pregunta-1", "Bien razonado.", manual_score=2)
formgrader(XOR, "bruno@example.org", "pregunta-1", manual_score=0.5)
formgrader(XOR, "bruno@example.org", "epoca-test", "Casi: falta dividir.", manual_score=1, extra_credit=0.25)
formgrader(XOR, "diego@example.org", "pregunta-1", manual_score=1)
run("mark", XOR, "elena@example.org", "1,5", "--exercise", "pregunta-1", "--comment", "Faltan tus números.")
run("mark", XOR, "gema@example.org", "6,5", "--comment", "Corregida sobre el PDF que me enviaste.")
run("mark", XOR, "hugo@example.org", "5")
run("due", XOR, "2026-10-07", "--student", "diego@example.org")
run("reweight", XOR, "gradientes", "2")
with Gradebook("sqlite:///gradebook.db", "mi_curso") as book:
    book.grant_extension(XOR, "bruno@example.org", days=1)
    book.find_submission_notebook(XOR, XOR, "carla@example.org").flagged = True
    book.update_or_create_student("amunoz", email="ana@example.org")
    book.db.commit()
run("export", XOR)

# Two teams. One was marked on a member; the other, differently on two of its three.
people = list(csv.reader(rows))
with open("moodle/grupos.csv", "w", encoding="utf-8", newline="") as sheet:  # noqa: PTH123
    groups = ["Grupo", "Rojo", "Rojo", "Azul", "Azul", "Azul"]
    csv.writer(sheet).writerows([*row, group] for row, group in zip(people, groups, strict=False))
with zipfile.ZipFile("moodle/grupos.zip", "w") as archive:
    for number, team in enumerate(("Rojo", "Azul"), 1):
        notebook = master(TEAMS, pregunta_1=f"Somos el {team}.", pregunta_2="Baja.")
        archive.writestr(f"{team}_{number}_assignsubmission_file/{TEAMS}.ipynb", notebook)
run("collect", TEAMS, "moodle/grupos.zip", "--worksheet", "moodle/grupos.csv")
run("grade", TEAMS)
run("void", TEAMS, "pregunta-2")
for student, points in (("bruno", "1"), ("carla", "0,5"), ("elena", "1")):
    run("mark", TEAMS, f"{student}@example.org", points, "--exercise", "pregunta-1")

# The exchange; then a resubmission that cannot be read, over a marked one.
os.environ["JUPYTER_CONFIG_PATH"] = str(etc := Path("../etc").resolve())
etc.mkdir()
(etc / "nbgrader_config.py").write_text(f"c.Exchange.root = {str(etc)!r}")
for student, content in (("amunoz", master(HUB)), ("luis", master(HUB)), ("luis", "{")):
    sent = etc / "mi_curso" / "inbound" / f"{student}+{HUB}+{datetime.now():%Y-%m-%d %H:%M:%S.%f} UTC+azar"
    sent.mkdir(parents=True)
    (sent / f"{HUB}.ipynb").write_text(content)
    (sent / "submission_secret.txt").write_text(f"secreto-{student}-{len(content)}")
    run("collect", HUB)
    run("grade", HUB)
    if content != "{":
        formgrader(HUB, student, "pregunta-1", manual_score=1)
for name in (XOR, TEAMS, HUB):
    run("export", name)
run("export")

os.chdir("..")
with tarfile.open("format1.tar.xz", "w:xz") as archive:
    archive.add("mi_curso")
