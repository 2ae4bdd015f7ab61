"""Edits of a master that students already have."""

import json
import shutil

import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import dump
from tests.grading.helpers import needs_isolation, submit
from tests.handout.helpers import ROOT, edit, notebook, rule, solution_of
from tests.office.helpers import XOR, copied, written
from tests.term.helpers import Office

pytestmark = needs_isolation
ANSWERS = {"pregunta-1": "Sobre la media.", "pregunta-2": "Sobre la varianza."}


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    course = init(tmp_path_factory.mktemp("edits") / "curso", empty=True).course
    written(course.source("q").with_name("d.txt"), "9")
    master = notebook(
        "### 1. Leer (5 puntos)\n\nLee `d.txt`.",
        ["### BEGIN SOLUTION\ns = int(open('d.txt').read())\n### END SOLUTION"],
        ["assert s == 9"],
        "### Pregunta 1 (1 punto)\n\n¿Qué es la media?",
        "**Respuesta modelo.** El centro.",
        "### Pregunta 2 (4 puntos)\n\n¿Qué es la varianza?",
        "**Respuesta modelo.** La dispersión.",
    )
    course.source("q").write_bytes(master)
    rule(course, "curso", tareas=["q"])
    build(course)
    return course, solution_of(course, "q", **ANSWERS)


@pytest.fixture
def office(handed_out, tmp_path):
    return Office(copied(handed_out[0], tmp_path), tmp_path)


def rearrange(office, order):
    """``order`` has the positions of the master's cells, and the texts of new ones."""
    master = prose.read(path := office.course.source("q"))
    new = {each: json.loads(notebook(each))["cells"][0] for each in order if isinstance(each, str)}
    master["cells"] = [new[each] if each in new else master["cells"][each] for each in order]
    path.write_bytes(dump(master))


def swap(office):
    rearrange(office, [0, 1, 2, 5, 6, 3, 4])
    edit(office.course.source("q"), "Pregunta 1 (1", "Pregunta 2 (1")
    edit(office.course.source("q"), "Pregunta 2 (4", "Pregunta 1 (4")


def marked(office, work):
    submit(office.course, "ana", work, "q")
    office.run("grade", "q")
    office.run("mark", "q", "ana", 0, "--exercise", "pregunta-1")
    office.run("mark", "q", "ana", 4, "--exercise", "pregunta-2")


def test_answers_follow_questions_that_are_renumbered_before_they_are_collected(office, handed_out):
    swap(office)
    build(office.course)
    submit(office.course, "ana", handed_out[1], "q")
    office.run("grade", "q")
    _, *questions = records.load(office.course, "ana", "q").cells
    assert [(each.maximum, each.source) for each in questions] == [
        (4, "Sobre la varianza."),
        (1, "Sobre la media."),
    ]


def test_questions_with_hand_ins_keep_their_numbers(office, handed_out):
    marked(office, handed_out[1])
    swap(office)
    with pytest.raises(CourseError, match="«pregunta-2» pasaría a ser «pregunta-1»"):
        build(office.course)


def test_text_comes_and_goes_and_a_file_is_renamed_at_no_cost(office, handed_out):
    marked(office, handed_out[1])
    master = office.course.source("q")
    master.with_name("d.txt").rename(master.with_name("dato.txt"))
    edit(master, "d.txt", "dato.txt")
    for order in (["Un aviso.", *range(7)], range(1, 8)):
        rearrange(office, order)
        build(office.course)
        office.run("grade", "q")
        assert office.grades("q") == {"ana": 9}


def test_an_exam_copied_from_a_public_assignment_keeps_its_new_hints(tmp_path):
    course = init(tmp_path / "curso", ROOT / "solutions", only=[XOR]).course
    folder = shutil.copytree(course.source(XOR).parent, course.source("examen").parent)
    declaration = folder / "declaraciones" / f"{XOR}.py"
    declaration.write_text(declaration.read_text("utf-8") + "# Mi versión.\n", "utf-8")
    rule(course, "curso", lecciones=[], tareas=["examen"])
    rule(course, "tareas", "examen", examen=True)
    with pytest.raises(CourseError, match="PUBLIC = True"):
        build(course)
    edit(declaration, "PUBLIC = True", "")
    assert build(course).proved == ["examen"]
