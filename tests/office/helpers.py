"""Moodle's files for a fictional class, and marks for it without running any notebook."""

import csv
import io
import shutil
import zipfile
from pathlib import Path

from nnetcourse.grading.autograde.autograder import Autograded
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.export import export
from nnetcourse.grading.commands.grade import store
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.records import CellResult, Record
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.publish import publish
from nnetcourse.grading.results.standings import Standings
from nnetcourse.notebook.cells import Cell

ROOT = Path(__file__).parents[2]
XOR, PERCEPTRON = "tarea0_xor", "tarea1_perceptron"
HEADER = (
    "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,"
    "La calificación puede ser cambiada,Última modificación (entrega),Última modificación (calificación),"
    "Comentarios de retroalimentación"
)
MONDAY = "lunes, 5 de octubre de 2026, 10:00"
ANA, LUIS, EVA = "ana@example.org", "luis@example.org", "eva@example.org"
CLASS = [(101, "Ana Muñoz Ejemplo", ANA), (102, "Luis Pérez Ejemplo", LUIS), (103, "Eva Ejemplo", EVA)]


def copied(course, folder):
    return Course.open(shutil.copytree(course.root, folder / "curso"))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def sheet_text(people, maximum="10,00"):
    """Each person is (number, name, e-mail), and optionally the time: ``-`` if they handed nothing in."""
    text = io.StringIO()
    for number, name, email, *rest in people:
        when = rest[0] if rest else MONDAY
        state = "Sin entrega" if when == "-" else "Enviado para calificar"
        csv.writer(text).writerow(
            [f"Participante{number}", name, email, state, "", maximum, "Sí", when, "-", ""]
        )
    return f"{HEADER}\r\n{text.getvalue()}"


def moodle(folder, people=CLASS, assignment=XOR, notebook=None):
    """The zip and the worksheet. By default each "notebook" is its author's address."""
    files = {
        f"{name.replace('/', '')}_{number}_assignsubmission_file/{assignment}.ipynb": notebook or email
        for number, name, email, *rest in people
        if rest != ["-"]
    }
    archive = written(folder / f"{assignment}.zip", zipped(files))
    return archive, written(folder / f"{assignment}.csv", sheet_text(people))


def pretend_graded(course, assignment, shares, sources=None):
    """Store what grading would. ``shares`` has, by student, the part of every exercise's points earned.

    Written answers get the same share, or are left pending if it is a tuple of one. A text is a cause.
    """
    with opened(course, "grade", assignment) as term:
        standings = Standings(term, assignment)
        for student, share in shares.items():
            hand_in, own = standings.hand_in(student), sources(student) if sources else {}
            found = {"cause": share}
            if not isinstance(share, str):
                found = {"cells": tuple(_result(p, p.points, share, own) for p in standings.released.parts)}
            store(
                standings,
                Autograded(Record(student, assignment, hand_in.files, hand_in.work, "test", **found)),
            )
        publish(term, assignment)


def _result(part, maximum, share, sources):
    pending = isinstance(share, tuple)
    share = share[0] if pending else share
    source = sources.get(part.name, "")
    if part.written:
        points = None if pending else share * maximum
        return CellResult(
            part.cell,
            "written",
            part.name,
            points,
            maximum,
            "answered",
            source=source,
            answer=source and Cell("markdown", source).answer,
        )
    verdict, mistake = ("right", "") if share == 1 else ("mistake", "signo cambiado")
    return CellResult(
        part.cell, "exercise", part.name, share * maximum, maximum, verdict, mistake, "Mal.", "08_xor", source
    )


def graded_class(course, folder, shares, people=CLASS, assignment=XOR):
    """Collect ``people`` from Moodle and grade them. Returns the worksheet."""
    archive, sheet = moodle(folder, people, assignment)
    collect(course, assignment, archive, sheet)
    pretend_graded(course, assignment, shares)
    return sheet


def marks_of(course, assignment=XOR):
    with opened(course, "test", assignment) as term:
        return {mark.student.id: mark for mark in Standings(term, assignment)}


def published(course, assignment=XOR):
    with opened(course, "test", assignment) as term:
        return publish(term, assignment)


def parts_of(course, assignment):
    with opened(course, "test") as term:
        return term.released(assignment).parts


def exported(course, *arguments):
    return export(course, *arguments).result


def grades_of(course, assignment=XOR):
    return {student: mark.grade for student, mark in marks_of(course, assignment).items()}


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def contents(folder):
    """Every file that a student handed in, by its name."""
    files = (path for path in folder.rglob("*") if path.is_file() and path != folder / "timestamp.txt")
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode("latin-1") for path in files}
