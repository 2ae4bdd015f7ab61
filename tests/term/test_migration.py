"""A course stored in format 1; ``data/make_format1.py`` says what is in it."""

import json
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest

from nnetcourse.demo.sample_class import answered
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.course.migration.to_journal import BACKUP
from tests.grading.helpers import contents, marks, nbgrader, needs_isolation, submit
from tests.office.helpers import ANA, PERCEPTRON, XOR, rows_of
from tests.term.helpers import Office
from tests.term.kills import killed_at_every_step

HUB = "tarea2_multicapa"
COLLECTED = (XOR, PERCEPTRON, HUB)
COMMENTS = {
    ANA: "Bien razonado.",
    "bruno@example.org": "Casi: falta dividir.",
    "elena@example.org": "Faltan tus números.",
    "gema@example.org": "Corregida sobre el PDF que me enviaste.",
}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parent / "data" / "format1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    return Office(Course.open(tmp_path / "mi_curso"), tmp_path)


def tables(office):
    return {name: rows_of(office.course.root / "grades" / f"{name}.csv") for name in COLLECTED}


def assert_whole(office, expected, *command):
    for name in COLLECTED:
        (office.course.root / "grades" / f"{name}.csv").unlink()
        assert "Notas que cambian" not in office.run(*command, name)
    for name, rows in tables(office).items():
        for row, before in zip(rows, expected[name], strict=True):
            assert row == before
    assert [student for student, text in COMMENTS.items() if text not in office.page(student)] == []


def test_every_grade_is_as_it_was(old):
    expected, book, handed_in = tables(old), marks(old.course), contents(old.course.root / "submitted")
    assert_whole(old, expected, "export")
    # Bruno has 1 + 2 + 0 + 1.25 + 0.5 of 9 points, and nbgrader's extension leaves him a day late.
    assert (old.grades()["bruno@example.org"], old.grades()["diego@example.org"]) == (4.75, 6.67)
    assert (marks(old.course), contents(old.course.root / "submitted")) == (book, handed_in)
    assert "Prórroga" in old.run("history", XOR, "diego@example.org")
    assert '"9,44"' in (old.course.root / "grades" / f"{XOR}_moodle.csv").read_text("utf-8")


@needs_isolation
def test_and_after_collecting_the_same_files_and_grading_again(old):
    expected, moodle = tables(old), old.course.root / "moodle"
    for name, download in ((XOR, "segunda"), (XOR, "primera"), (PERCEPTRON, "grupos")):
        said = old.run("collect", name, moodle / f"{download}.zip", "--worksheet", moodle / f"{download}.csv")
        assert "0 nuevas, 0 actualizadas" in said
    # An exercise's answer and its test are named as one, and there are four exercises.
    (bare,) = [row for row in expected[XOR] if "y 18 más" in row["avisos"]]
    bare["avisos"] = bare["avisos"].replace("y 18 más", "y 14 más")
    assert_whole(old, expected, "grade")


@needs_isolation
def test_a_mark_that_waited_behind_an_unreadable_notebook_comes_back(old):
    earlier = old.course.root / "anteriores" / "luis" / HUB / "1" / f"{HUB}.ipynb"
    old.run("export", HUB)
    submit(old.course, "luis", json.loads(earlier.read_bytes()), HUB)
    old.run("grade", HUB)
    assert marks(old.course, HUB)["luis"]["pregunta-1"][1] == 1


@needs_isolation
def test_the_notebooks_handed_out_then_still_grade(old):
    course, expected = old.course, {}
    for name in course.assignments():
        cells = nbformat.read(course.source(name), as_version=4).cells
        roles = [(cell, cell.metadata.nbgrader) for cell in cells if "nbgrader" in cell.metadata]
        answers = {cell.id: cell.source for cell, role in roles if role.solution}
        submit(course, "nueva", answered(json.loads(course.release(name).read_bytes()), answers), name)
        expected[name] = {
            role.grade_id: None if role.solution else role.points for _, role in roles if role.grade
        }
    assert len(expected) == 6
    # Through the configuration that format 1 wrote, which has only the preprocessor.
    done = nbgrader(course, "autograde", "*", "--student", "nueva")
    assert done.returncode == 0, done.stderr
    for name, points in expected.items():
        earned = {cell: automatic for cell, (automatic, *_) in marks(course, name)["nueva"].items()}
        assert earned == points, name


def test_the_backup_has_all_that_changed(old):
    root = old.course.root
    before = contents(root)
    old.run("due", XOR)
    with zipfile.ZipFile(old.course.private / BACKUP) as backup:
        backup.extractall(root)
    now, derived = contents(root), (root / "grades", root / "feedback")
    changed = [path for path in before if now.get(path) != before[path]]
    assert [path for path in changed if not any(map(path.is_relative_to, derived))] == []
    with stock(old.course) as gradebook:
        assert gradebook.find_grade("pregunta-1", XOR, XOR, ANA).manual_score == 2


def test_it_survives_being_killed_at_any_point(old):
    expected = tables(old)
    for office in killed_at_every_step(old, "late", every=20):
        assert_whole(office, expected, "export")
        assert "Comentario a «epoca»: Casi" in office.run("history", XOR, "bruno@example.org")
        assert zipfile.is_zipfile(office.course.private / BACKUP)
