"""A course's route follows its lists, and its first practice weighs nothing."""

import shutil

import pytest

from nnetcourse.files import write_atomically
from nnetcourse.grading.course import outline, packaged, policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import lessons, prose
from nnetcourse.paths import COURSE
from nnetcourse.subject import FIRST_POLICY
from tests.handout.helpers import OWN, rule
from tests.lessons.notebooks import NAMES, cell_at
from tests.office.helpers import XOR

FIRST = "tarea00_numpy"


def test_the_order_that_init_lists_is_the_guides_route(tmp_path):
    shutil.copytree(COURSE / "tareas", tmp_path / "source")
    shutil.copytree(COURSE / "lecciones", tmp_path / "lecciones")
    route = prose.linked(cell_at("00/ruta").source)
    assert Course(tmp_path).lessons() == [name for name in route if name in NAMES]
    assert Course(tmp_path).assignments() == [name for name in route if name not in NAMES]


@pytest.mark.parametrize(
    ("order", "weeks"),
    [
        (["08_xor", "04_regresion"], [["00_guia", "08_xor", XOR], ["04_regresion"]]),
        (
            ["04_regresion", "09_gradiente_y_bfgs", "08_xor"],
            [["00_guia", "04_regresion"], ["09_gradiente_y_bfgs", "08_xor", XOR]],
        ),
    ],
)
def test_the_route_follows_what_an_instructor_drops_and_moves(course, order, weeks):
    rule(course, "curso", lecciones=["00_guia", *order], tareas=[XOR])
    guide = lessons.rewritten(course, outline.read(course))["00_guia"]
    (text,) = [cell["source"] for cell in guide["cells"] if cell["id"] == "ruta"]
    assert list(filter(None, map(prose.linked, text.splitlines()))) == weeks
    assert OWN not in text


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("[tareas.tarea0_xor]\npeso = 0", 0),
        (f"[tareas.{FIRST}]\ndesde = 2026-10-01", 0),
        (f"[tareas.{FIRST}]\npeso = 1", 1),
    ],
    ids=["upgraded", "named for a date", "given a weight"],
)
def test_the_first_practice_weighs_nothing_unless_it_is_given_a_weight(tmp_path, text, weight):
    write_atomically(tmp_path / FIRST_POLICY, packaged.rules())
    rules = policy.load(Course(tmp_path), text)
    assert rules.weight(FIRST) == rules.of(FIRST).weight == weight
    assert rules.weight("tarea1_perceptron") == 1
