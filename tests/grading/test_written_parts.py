"""Where a written answer may be, when its own cell is blank."""

import pytest
from nbformat import v4

from nnetcourse.grading.autograde.repair import repair
from nnetcourse.grading.autograde.written import WrittenParts
from nnetcourse.grading.course.released import ReleasedCell
from nnetcourse.notebook.cells import Cell

SUM = "(80 - 100) / 100"


def labelled(make, source, name, **flags):
    return Cell.parse(make(source, id=name, metadata={"nbgrader": {"grade_id": name, **flags}}))


@pytest.mark.parametrize("role", ["given", "free"])
@pytest.mark.parametrize(("typed", "points"), [("\n# Es elástica.", None), ("\n", 0)])
def test_an_answer_in_the_instructors_cell_of_code_waits_for_a_person(role, typed, points):
    question = labelled(v4.new_markdown_cell, "### Pregunta 1 (2 puntos)", "enunciado", locked=True)
    blank = labelled(v4.new_markdown_cell, "Escribe aquí", "porque", solution=True, grade=True, points=2)
    given, edited = (labelled(v4.new_code_cell, source, "cuenta") for source in (SUM, SUM + typed))
    slots = (
        ReleasedCell(question, "given", {}, "enunciado", ""),
        ReleasedCell(blank, "written", {}, "porque", "", 2),
        ReleasedCell(given, role, {}, "cuenta", SUM),
    )
    notebook, _ = repair([question, blank, edited], slots)
    result = WrittenParts(notebook, {}).result(notebook[1], slots[1], [])
    assert result.points == points
    assert ("Es elástica" in result.source) == (points is None)
