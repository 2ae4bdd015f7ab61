"""An instructor at the command line. tarea0_xor is worth 1 + 2 + 3 + 2 points, and 2 for its question."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from itertools import count

import openpyxl

from nnetcourse.cli import main
from nnetcourse.demo.sample_class import QUESTION
from tests.grading.helpers import solved
from tests.office.helpers import CLASS, HEADER, XOR, rows_of, written, zipped

ON_TIME, TWO_DAYS_LATE, THREE_DAYS_LATE = "2026-10-05 10:00", "2026-10-07 10:00", "2026-10-08 10:00"
PEOPLE = {email: (number, name) for number, name, email in CLASS}


class Terminal(io.StringIO):
    """A keyboard, on which this is typed."""

    def isatty(self):
        return True


class Office:
    def __init__(self, course, folder):
        self.course, self.folder, self._numbers = course, folder, count()

    def run(self, *words, status=0):
        """What the command prints."""
        with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            assert main([*map(str, words), "--course", str(self.course.root)]) == status, said.getvalue()
        return said.getvalue()

    def command(self, *words):
        return [sys.executable, "-m", "nnetcourse.cli", *map(str, words), "--course", str(self.course.root)]

    def notebook(self, answer="El error se estanca.", **code):
        return json.dumps(solved(self.course, **{QUESTION: answer}, **code))

    def download(self, works, when=ON_TIME, team=""):
        """Moodle's zip and worksheet, when these students, or their ``team``, have handed in these works."""
        stem = self.folder / f"descarga{next(self._numbers)}"
        folders = {email: f"{team}_7" if team else "{1}_{0}".format(*PEOPLE[email]) for email in works}
        files = {f"{folders[email]}_assignsubmission_file/{XOR}.ipynb": works[email] for email in works}
        rows = [HEADER + ",Grupo"]
        for email, (number, name) in PEOPLE.items():
            state, time, group = (
                ("Enviado para calificar", when, team) if email in works else ("Sin entrega", "-", "")
            )
            rows.append(f"Participante{number},{name},{email},{state},,10.00,Sí,{time},-,,{group}")
        return written(stem.with_suffix(".zip"), zipped(files)), written(
            stem.with_suffix(".csv"), "\n".join(rows)
        )

    def collect(self, archive, sheet=None, *options):
        said = self.run("collect", XOR, archive, *(["--worksheet", sheet] if sheet else []), *options)
        return said + self.run("grade", XOR)

    def hand_in(self, *arguments, **options):
        self.collect(*(files := self.download(*arguments, **options)))
        return files

    def mark(self, student, points, part=QUESTION, *options):
        return self.run("mark", XOR, student, points, "--exercise", part, *options)

    def grades(self, assignment=XOR):
        """As the last command left them: by address, the grade or else the state."""
        rows = rows_of(self.course.root / "grades" / f"{assignment}.csv")
        return {r["correo"] or r["estudiante"]: float(r["nota"]) if r["nota"] else r["estado"] for r in rows}

    def page(self, student):
        return self.course.feedback(student, XOR).read_text("utf-8")

    def marks(self, assignment, rows):
        text = "correo;nota\n" + "".join(f"{who};{mark}\n" for who, mark in rows.items())
        return self.run("mark", assignment, "--from", written(self.folder / "notas.csv", text))

    def roster(self, *rows, header="apellidos;nombre;correo;grupo"):
        return self.run("roster", written(self.folder / "lista.csv", "\n".join([header, *rows])))

    def sheet(self, title="Acta", file="acta"):
        """Its rows, under the header."""
        return list(openpyxl.load_workbook(self.course.root / "grades" / f"{file}.xlsx")[title].values)[1:]

    def finals(self):
        """By address, the grade of the official list; or else its label, or None while it is open."""
        self.run("export")
        return {row[3]: row[5] if row[4] is None else row[4] for row in self.sheet()}
