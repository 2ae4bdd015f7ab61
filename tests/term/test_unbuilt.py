"""An edit of what grades come from counts only once ``build`` has tried it."""

import pytest

from nnetcourse.grading.commands.init import init
from tests.grading.helpers import needs_isolation, submit
from tests.handout.helpers import notebook, rule, solution_of
from tests.office.helpers import copied, written
from tests.own_course import replace_in
from tests.term.helpers import Office

pytestmark = needs_isolation
DECLARATION = """
from nnetcourse.exercises import Exercise


def triple(x):
    return 3 * x


EXERCISES = [Exercise(expected=triple, title="Triple", example=(1,), cases=lambda rng: [(2,), (5,)])]
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = init(tmp_path_factory.mktemp("unbuilt") / "curso", empty=True).course
    master = course.source("q")
    written(master.with_name("dato.txt"), "9")
    written(master.with_name("esperado.txt"), "9")
    written(master.with_name("ejercicios.py"), DECLARATION)
    content = notebook(
        ["from nnetcourse.exercises import comprobar"],
        "### 1. Leer (5 puntos)\n\nLee `dato.txt`.",
        ["### BEGIN SOLUTION\ns = int(open('dato.txt').read())\n### END SOLUTION"],
        ["### BEGIN HIDDEN TESTS\nassert s == int(open('esperado.txt').read())\n### END HIDDEN TESTS"],
        "### 2. Doble (3 puntos)",
        ["def doble(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"],
        ['comprobar("q", "doble")\n### BEGIN CASES\ndoble(3)\ndoble(7)\n### END CASES'],
        "### 3. Triple (2 puntos)",
        ["def triple(x):\n    ### BEGIN SOLUTION\n    return x + x + x\n    ### END SOLUTION"],
        ['comprobar("q", "triple")'],
    )
    master.write_bytes(content)
    rule(course, "curso", tareas=["q"])
    Office(course, course.root.parent).run("build")
    submit(course, "ana", solution_of(course, "q"), "q")
    return course


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("dato.txt", "9", "8", "«dato.txt»"),
        ("esperado.txt", "9", "8", "«esperado.txt»"),
        ("q.ipynb", "2 * x", "4 * x", "una solución"),
        ("ejercicios.py", "3 * x", "4 * x", "una declaración"),
    ],
)
def test_grade_stops_at_an_edit_that_would_cost_a_right_answer_its_points(
    built, tmp_path, file, old, new, named
):
    office = Office(copied(built, tmp_path), tmp_path)
    path = office.course.source("q").with_name(file)
    replace_in(path, old, new)
    assert named in office.run("grade", "q", status=1)
    assert named in office.run("export")
    assert office.grades("q") == {"ana": "revisar"}
    replace_in(path, new, old)
    office.run("grade", "q")
    assert office.grades("q") == {"ana": 10}
