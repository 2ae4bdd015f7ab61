"""Makes ``format2_decisions.tar.xz``: what changes in ``format2.tar.xz`` with decisions in its rules.

Run it in an empty folder, with the release of format 2 (commit 57bcce1) installed. Some decisions have
reached the journal, and the last edit of ``curso.toml`` has not. ``grades/`` is what that release gives then.
"""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

XOR = "tarea0_xor"
DECISIONS = """peso = 1
prorrogas."bruno@example.org" = 2026-10-06
puntos.epoca = 1
notas."carla@example.org" = { nota = 5, comentario = "Examen oral." }
"""
EXAM = """
[tareas.examen]
externa = true
notas."ana@example.org".nota = 7.5
notas."bruno@example.org" = { nota = 4, comentario = "Falta el apartado b." }
"""
os.environ["NNETCOURSE_AUTHOR"] = "Marta Ejemplo"


def export(course, *assignment):
    command = [sys.executable, "-m", "nnetcourse.cli", "export", *assignment, "--course", course]
    subprocess.run(command, check=True)


def edit(old, new):
    path = Path("mi_curso/curso.toml")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


with tarfile.open(Path(__file__).with_name("format2.tar.xz")) as archive:
    archive.extractall()
edit("peso = 0\n", DECISIONS + EXAM)
export("mi_curso", XOR)
edit("puntos.epoca = 1", "puntos.sigmoide = 2")
edit("nota = 7.5", "nota = 8")
shutil.copytree("mi_curso", "despues")
export("despues", XOR)
export("despues")
with tarfile.open("format2_decisions.tar.xz", "w:xz") as archive:
    for name in ("curso.toml", "gradebook.db", ".nnetcourse/journal.jsonl"):
        archive.add(f"mi_curso/{name}", filter=anonymous)
    for name in (f"{XOR}.csv", "notas.xlsx"):
        archive.add(f"despues/grades/{name}", f"mi_curso/grades/{name}", filter=anonymous)
