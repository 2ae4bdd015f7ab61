"""Hand-ins whose answers and seeds are chosen, and what the class report says of them."""

import csv
import io

from bs4 import BeautifulSoup

from nnetcourse.grading.commands.collect import collect
from tests.office.helpers import HEADER, MONDAY, XOR, pretend_graded, published, written, zipped


def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def text(element):
    return " ".join(element.get_text(" ").split()) if element else ""


def section(done, name):
    return text(soup(done.report).select_one(f"#{name}"))


def handed_in(course, folder, people, notebooks=None, answers=None, teams=None, when=MONDAY):
    """Collect, pretend to grade and publish. ``people`` are names; all four are by address."""
    files, sheet, teams = {}, io.StringIO(), teams or {}
    for number, (email, name) in enumerate(people.items(), 101):
        team = teams.get(email, "")
        row = [f"Participante{number}", name, email, "Enviado para calificar", "", "10,00", "Sí", when]
        csv.writer(sheet).writerow([*row, "-", "", team])
        label = f"{team}_{900 + sorted(set(teams.values())).index(team)}" if team else f"{name}_{number}"
        files[f"{label}_assignsubmission_file/{XOR}.ipynb"] = (notebooks or {}).get(email, team or email)
    worksheet = written(folder / "hoja.csv", f"{HEADER},Grupo\r\n{sheet.getvalue()}")
    collect(course, XOR, written(folder / "entregas.zip", zipped(files)), worksheet)
    pretend_graded(course, XOR, dict.fromkeys(people, 1), lambda email: (answers or {}).get(email, {}))
    return published(course)
