"""A class with written answers to mark, a marker without a browser, and the server of ``mark``."""

import json
import os
import random
import subprocess
import sys
from contextlib import contextmanager

from bs4 import BeautifulSoup

from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.web.desk import Desk, PageRequest
from nnetcourse.grading.web.writes import Draft, FlagEdit, ItemEdit
from tests.office.helpers import XOR, moodle, pretend_graded
from tests.visuals.jupyterlab import environment

QUESTION = "pregunta-1"
TOKEN = "solo-para-pruebas"
_SENTENCES = [
    "El error medio baja de 0.{n} a 0.125, y ahí se estanca.",
    "Las cuatro salidas se acercan juntas a $\\frac{{1}}{{2}}$.",
    "Responder siempre 0.5 cuesta 0.5*0.5*0.5.",
    "La red no ha aprendido el XOR.",
    "Como el error disminuye, concluyo que sí aprende.",
    "Unos patrones mejoran mientras otros empeoran.",
]
_SERVE = """
import sys
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.web.launch import open_page
open_page(Course.open(sys.argv[1]), sys.argv[2], sys.argv[3:])
"""


def written_answer(student):
    rng = random.Random(student)
    return " ".join([_SENTENCES[0], *rng.sample(_SENTENCES[1:], 3)]).format(n=rng.randrange(10**5, 10**6))


def a_class(course, folder, size):
    """All have their 8 points of code, and await the question's 2. Returns their addresses."""
    people = [(1000 + n, f"Estudiante Ficticio {n}", f"e{n}@example.org") for n in range(size)]
    collect(course, XOR, *moodle(folder, people))
    ids = [email for *_, email in people]
    pretend_graded(course, XOR, dict.fromkeys(ids, (1,)), lambda id: {QUESTION: written_answer(id)})
    return ids


def edit_master(course, change):
    notebook = json.loads(course.source(XOR).read_bytes())
    (cell,) = (cell for cell in notebook["cells"] if "Rúbrica" in "".join(cell["source"]))
    cell["source"] = change("".join(cell["source"]))
    course.source(XOR).write_text(json.dumps(notebook), "utf-8")


class Marker:
    """Sends what the page's script would."""

    def __init__(self, course, name="Marta", desk=None):
        self.desk, self.name, self.reply = desk or Desk(course), name, {"pile": "", "at": ""}
        self.ask()

    def ask(self, **request):
        usual = {"pile": self.reply["pile"], "at": self.reply["at"], "names": True}
        self.reply = self.desk.answer(XOR, PageRequest(self.name, self.name, **usual | request))
        self.page = BeautifulSoup(self.reply["html"], "html.parser")
        return self

    def give(self, items="", points="", comment="", go="stay"):
        draft = Draft(self.reply["at"], self.reply["seen"], tuple(items), points, comment)
        return self.ask(save=draft, go=go)

    def edit(self, text, points, id=None, retired=False):
        """An item as this page shows it; with no ``id``, a new one."""
        button = self.page.select_one(f"[data-edit={id}]" if id else "#add")
        return self.ask(item=ItemEdit(text, points, button["data-edit"], button["data-seen"], retired))

    def flag(self, raised):
        return self.ask(flag=FlagEdit(self.reply["at"], raised))

    def visit(self, student):
        for _ in range(50):
            if student in self.text("#who"):
                return self
            self.ask(go="next")
        raise AssertionError(f"{student} is not in this pile")

    def text(self, selector):
        return " ".join(" ".join(found.text for found in self.page.select(selector)).split())


@contextmanager
def served(course, home, port=0, *options):
    """Yields the process and the page's address, which has the token."""
    arguments = [course.root, XOR, "--no-browser", f"--port={port}", *options]
    env = os.environ | environment(home) | {"JUPYTER_TOKEN": TOKEN}
    with subprocess.Popen(
        [sys.executable, "-c", _SERVE, *arguments], env=env, stdout=subprocess.PIPE
    ) as server:
        try:
            yield server, next(line for line in server.stdout if b"http://" in line).decode().split()[-1]
        finally:
            server.kill()


def press(page, *keys):
    """The last key asks the server for something, and this waits for it to be drawn."""
    page.evaluate("document.querySelector('nav').dataset.old = 'yes'")
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("nav:not([data-old])")
