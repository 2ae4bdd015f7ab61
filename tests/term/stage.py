"""What the random terms are played with: a small assignment, its hand-ins, and a grader with no sandbox."""

import json
from datetime import datetime, timedelta
from typing import NamedTuple

from nnetcourse.grading.autograde import autograder, pool
from nnetcourse.grading.autograde.autograder import Autograder
from nnetcourse.grading.autograde.written import WrittenParts
from nnetcourse.grading.course.records import CellResult
from nnetcourse.notebook.cells import Cell
from tests.grading.helpers import KERNEL
from tests.term.model import CODE, WRITTEN, Work

#: The assignment's first name, which its notebook keeps.
FIRST = "hoja"
#: Minute 0. The clocks do not change for months after it.
START = datetime(2025, 5, 5, 23, 59)
DAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
MONTHS = {5: "mayo", 6: "junio", 7: "julio", 8: "agosto"}


class HandIn(NamedTuple):
    time: int
    work: Work
    spaces: int


def moodle_time(minutes):
    when = START + timedelta(minutes=minutes)
    return f"{DAYS[when.weekday()]}, {when.day} de {MONTHS[when.month]} de {when:%Y, %H:%M}"


def typed_time(minutes):
    return None if minutes is None else f"{START + timedelta(minutes=minutes):%Y-%m-%d %H:%M}"


def master(edition):
    """With no ids and no labels, so that only its text says which part is which."""
    sources = []
    for part, name, points in edition.shown():
        heading = f"({float(points):g} puntos)"
        if part in WRITTEN:
            sources += [
                f"### Pregunta {name[-1]} {heading}\n\n¿Qué es la {part}?",
                "**Respuesta modelo.** Esa.",
            ]
            continue
        sources.append(f"### Una función {heading}\n\nEscribe `{name}`, la número {CODE.index(part)}.")
        sources.append([f"def {name}():\n    ### BEGIN SOLUTION\n    return 4\n    ### END SOLUTION"])
        sources.append([f"assert {name}() == 4"])
    code = {"cell_type": "code", "outputs": [], "execution_count": None}
    cells = [
        {"metadata": {}}
        | (
            code | {"source": each[0]}
            if isinstance(each, list)
            else {"cell_type": "markdown", "source": each}
        )
        for each in sources
    ]
    return json.dumps({"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 4})


def notebook(release, hand_in):
    """That release, answered. Each function returns the quarters that it earns."""
    work, answers = hand_in.work, {}
    for part, name, _ in work.edition:
        if part in WRITTEN:
            answers[name] = f"{part}: {work.text}".replace(" ", " " * (1 + hand_in.spaces))
        else:
            answers[name] = f"def {name}():\n    return {work.quarters[CODE.index(part)]}"
    cells = [
        cell | {"source": answers.get(Cell.parse(cell).grade_id, cell["source"])} for cell in release["cells"]
    ]
    mine = {"cell_type": "code", "metadata": {}, "source": f"mio = {(work.quarters, work.text)!r}"}
    return json.dumps(release | {"cells": [*cells, mine]})


class _Nothing:
    def __init__(self, *given, **options):
        pass

    def close(self):
        pass


class _Run:
    """Runs a repaired notebook in this process. A test earns the quarters that its function returns."""

    def __init__(self, blueprint, exercises, released, notebook, *_):
        self.notebook, self.names = notebook, {}

    def cells(self):
        for placed in self.notebook:
            if placed.cell.kind == "code" and placed.role != "test":
                exec(placed.cell.source, self.names)

    def results(self):
        for placed in self.notebook:
            slot = placed.slot
            if placed.role == "written":
                yield WrittenParts(self.notebook, {}).result(placed, slot, [])
            elif placed.role == "test":
                share = self.names.get(slot.key.removesuffix("-test"), int)() / 4
                yield CellResult(slot.key, "test", slot.key, share * slot.points, slot.points, "wrong")

    def notes(self):
        return []

    def graded_notebook(self):
        return "{}"


def without_sandbox(monkeypatch, on_grading):
    """All else of grading is real. ``on_grading`` is given each hand-in."""

    def graded(blueprint, hand_ins, *_):
        grader = Autograder(blueprint, isolate=False)
        for one in hand_ins:
            on_grading(one)
            yield grader.grade(one)

    monkeypatch.setattr(pool, "in_parallel", graded)
    monkeypatch.setattr(autograder, "NotebookRun", _Run)
    monkeypatch.setattr(autograder.corrections, "found_in", lambda blueprint: [])
    for name in ("Launcher", "Session"):
        monkeypatch.setattr(autograder, name, _Nothing)
