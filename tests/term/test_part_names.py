"""In a master labelled by hand, the cells' names are the instructor's, and may mislead."""

from dataclasses import replace

import pytest

from nnetcourse.grading.course import records, stored
from tests.grading.helpers import needs_isolation
from tests.own_course import TASK, OwnCourse, cell, solution

pytestmark = needs_isolation


def labelled(stored, name, **labels):
    flags = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}
    return stored | {"metadata": {"nbgrader": flags | labels | {"grade_id": name}}}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    office = OwnCourse.started(tmp_path_factory.mktemp("names"))
    office.add_to_master(
        labelled(solution("n = 3"), "cell-81a2", solution=True),
        labelled(cell("assert n == 3"), "suma-test", grade=True, locked=True, points=1),
        labelled(solution("print(n)"), "suma", grade=True, solution=True, points=2),
    )
    office.run("build")
    office.receive(ana=office.handed_out().write("cell-81a2", "n = 3").write("suma", "print(n)"))
    office.run("grade", TASK)
    return office


@pytest.fixture
def office(graded, tmp_path):
    return graded.copied_to(tmp_path)


def test_two_parts_never_share_a_name(office):
    office.run("mark", TASK, "ana", 0.5, "--exercise", "suma-test", "--comment", "Casi.")
    office.run("mark", TASK, "ana", 2, "--exercise", "suma")
    history = office.run("history", TASK, "ana")
    assert "  suma-test: 0,5 de 1\n  suma: 2 de 2" in history
    assert "Comentario a «suma-test»: Casi." in history
    report = (office.course.root / "grades" / f"{TASK}_informe.html").read_text("utf-8")
    assert "<code>suma-test</code>" in report and "<code>suma</code>" in report


def test_a_doubt_stored_by_a_released_version_gets_its_parts_name(office):
    record = records.load(office.course, "ana", TASK)
    doubted = replace(record.cells[0], doubt="«suma» aparece superado en el cuaderno entregado.")
    records.save(office.course, replace(record, cells=(doubted, *record.cells[1:])))
    stored.save(office.course.identity_file, replace(office.course.identity, format=2))
    assert "revisar. «suma-test» aparece superado en el" in office.run("history", TASK, "ana")
