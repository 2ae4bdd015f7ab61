"""The way through the course: its weeks, and that nothing is used before it is taught."""

import re
from copy import deepcopy
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnetcourse.grading.handout.lessons import weeks
from nnetcourse.grading.handout.prose import drop_asides, linked
from tests.declared import exercises
from tests.exercises.helpers import ASSIGNMENTS, GRADED, notebook, role
from tests.lessons.notebooks import NAMES, cell_at, cells
from tests.lessons.vocabulary import explained, used

ROUTE = linked(cell_at("00/ruta").source)
#: What an ``H`` may stand for, by how it is written.
MEANINGS = {
    "the inverse Hessian": r"\bH(?:_\w+|_\{[^}]*\})?\^\{-1\}|\bH_inv\b|H⁻¹",
    "the number of hidden units": r"\^H\b|\$H\$ (?:neuronas|variables)|\bH!|\bH\\,\(|\+H\)",
    "the hidden activations": r"\bH = |\bH\.shape|[(\[]H, |, H[,)]",
}


def test_the_route_has_everything_once_with_practice_first_and_no_assignment_too_early():
    assert [name for name in ROUTE if name in NAMES] == NAMES
    tasks = [name for name in ROUTE if name not in NAMES]
    assert sorted(tasks) == sorted(ASSIGNMENTS)
    assert set(tasks[-len(GRADED) :]) == set(GRADED)
    for task in tasks:
        assert {exercise.lesson for exercise in exercises(task).values()} <= set(ROUTE[: ROUTE.index(task)])


def hours(name):
    """The longest time that a lesson or an assignment gives for itself."""
    if name in NAMES:
        return int(re.search(r"unos (\d+) minutos", cells(name)["portada"].source)[1]) / 60
    most = re.search(r"Tiempo:\*\*[^.]* (\w+) horas?\.", notebook(name).cells[0].source)[1]
    return ["una", "dos", "tres", "cuatro", "cinco"].index(most) + 1


def test_no_week_takes_longer_than_the_guide_says():
    text = cell_at("00/ruta").source
    without_task, with_task, with_project = map(float, re.findall(r"hasta (\d+(?:\.\d)?)", text))
    for week in map(linked, text.splitlines()):
        limit = with_task if set(week) & set(ASSIGNMENTS) else without_task
        assert sum(map(hours, week)) <= (with_project if "proyecto" in week else limit), week


@given(data=st.data(), lessons=st.lists(st.sampled_from("abcdefgh"), unique=True, min_size=1))
def test_any_outline_has_a_route(data, lessons):
    needs = data.draw(st.dictionaries(st.sampled_from("VWXYZ"), st.lists(st.sampled_from(lessons))))
    seen, handed = [], []
    for taught, task in weeks(lessons, needs):
        assert 1 <= len(taught) + bool(task) <= 3
        seen += taught
        handed += [task] * bool(task)
        assert set(needs.get(task, ())) <= set(seen)
    assert (seen, handed) == (lessons, list(needs))


def without_asides(notebook_cells):
    """What is left for a student who skips every comparison with R or the lecture."""
    copy = {"cells": deepcopy(list(notebook_cells))}
    drop_asides(copy)
    return copy["cells"]


@cache
def reading(lesson):
    """What a student knows after a lesson, and what its cells use that is not explained by the next one.

    All the code of the lesson on NumPy is there to be learnt. The guide's is only to be run.
    """
    if lesson == "00_guia":
        return frozenset(), {}
    known, own = set(reading(NAMES[NAMES.index(lesson) - 1])[0]), without_asides(cells(lesson).values())
    untaught = {}
    for cell, following in zip(own, [*own[1:], own[-1]], strict=True):
        # The first cell imports for the whole lesson.
        for each in own if cell.id == "preparacion" else (cell, following):
            taught = explained(each.source) if each.cell_type == "markdown" else set()
            known |= taught & used(cell.source) if cell.id == "preparacion" else taught
        if cell.cell_type == "code":
            if lesson != "00_numpy" and (new := used(cell.source) - known):
                untaught[cell.id] = new
            known |= used(cell.source)
    return frozenset(known), untaught


@pytest.mark.parametrize("lesson", NAMES[2:])
def test_a_lesson_uses_only_what_has_been_taught(lesson):
    assert reading(lesson)[1] == {}, "Name these, in backticks, in the prose beside the cell or before it"


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_solution_uses_only_what_its_lessons_or_its_statement_teach(assignment):
    known = set(reading(max(exercise.lesson for exercise in exercises(assignment).values()))[0])
    for cell in without_asides(notebook(assignment).cells):
        if cell.cell_type == "markdown" and not role(cell).get("solution"):
            known |= explained(cell.source)
        elif cell.cell_type == "code" and role(cell).get("solution"):
            assert used(cell.source) <= known, cell.id


def test_the_vocabulary_sees_what_a_beginner_would_not_know():
    code = (
        "def f(X):\n    def g(k):\n        return np.diag(X[:, None].max(axis=0))\n    while X.shape: break"
    )
    assert used(code) >= {"closure", "diag", "index None", "max", "axis=", "shape", "While", "Break"}
    assert explained("La diagonal, diag, no es `np.eye(2)`.") == {"np", "eye", "2"}


@pytest.mark.parametrize("name", [*NAMES, *ASSIGNMENTS])
def test_h_has_one_meaning_in_a_notebook(name):
    text = "\n".join(c.source for c in (cells(name).values() if name in NAMES else notebook(name).cells))
    found = [meaning for meaning, written in MEANINGS.items() if re.search(written, text)]
    assert len(found) <= 1, found
