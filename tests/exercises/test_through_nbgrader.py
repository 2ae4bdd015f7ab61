"""Every assignment in a real course: the master earns all the automatic points, the student version none."""

import html
import json
import re
import secrets

import pytest

from nnetcourse.demo.sample_class import signed
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from tests.exercises.helpers import ASSIGNMENTS, ROOT, leaks, notebook, role
from tests.grading.helpers import marks, needs_isolation, submit

pytestmark = needs_isolation


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Made from the masters, so that a rubric could reach the feedback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_hex", lambda size: "0" * size)  # the same cases on every run
        return init(tmp_path_factory.mktemp("curso") / "curso", ROOT / "solutions").course


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_master_earns_everything_and_the_student_version_nothing(course, assignment):
    blank = course.release(assignment).read_text("utf-8").replace("Nombre Apellidos", "Ana Maestra")
    blank = json.loads(blank)
    submit(course, "maestra", signed(notebook(assignment), "Ana Maestra"), assignment)
    submit(course, "intacta", blank, assignment)
    assert grade(course, assignment, jobs=1, progress=False).result.review == {}

    cells = [cell for cell in notebook(assignment).cells if role(cell).get("grade")]
    automatic = {cell.id: role(cell)["points"] for cell in cells if cell.cell_type == "code"}
    book = marks(course, assignment)
    assert {name: book["maestra"][name][0] for name in automatic} == automatic
    assert {name: auto for name, (auto, _, _) in book["intacta"].items()} == {cell.id: 0 for cell in cells}

    # With the same seed the reference gives the master's tables, and says that it stood in.
    mine, lent = (
        [cell.exhibits for cell in records.load(course, student, assignment).cells if cell.kind == "written"]
        for student in ("maestra", "intacta")
    )
    for own, reference in zip(mine, lent, strict=True):
        own_text, text = ("\n".join(exhibit.text for exhibit in each) for each in (own, reference))
        assert "referencia" not in own_text and "algo falla" not in own_text + text
        assert "versión de referencia" in text
        assert len(re.findall(r"\d\.\d", text)) == len(re.findall(r"\d\.\d", own_text)) > 5
        assert sum(bool(each.picture) for each in own) == sum(bool(each.picture) for each in reference)

    page = course.feedback("intacta", assignment).read_text(encoding="utf-8")
    assert not leaks("feedback", html.unescape(re.sub(r"<[^>]*>", "", page)))
    assert not leaks("graded.ipynb", course.autograded("intacta", assignment).read_text(encoding="utf-8"))
