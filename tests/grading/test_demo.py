"""The demo's class gets the grades that its stories call for."""

import csv
from pathlib import Path

import pytest

from nnetcourse.demo.tour import demo
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.sandbox import launcher
from tests.grading.helpers import XOR, result

#: Of 10: the exercises are worth 1, 2, 3 and 2 and the question 2, and a day late costs a tenth.
EXPECTED = {
    "ana": ("calificada", 10),
    "bruno": ("calificada", 1 + 2 + 1),
    "carla": ("calificada", 0),
    "diego": ("calificada", (1 + 2 + 3 + 1) * 0.9),
    "fabio": ("calificada", 2),
    "gema": ("revisar", None),
    "hugo": ("sin_entrega", None),
}


def assert_expected_grades(root):
    with (root / "grades" / f"{XOR}.csv").open(encoding="utf-8-sig") as file:
        rows = {row["estudiante"].partition("@")[0]: row for row in csv.DictReader(file)}
    for name, (state, grade) in EXPECTED.items():
        found = float(rows[name]["nota"]) if rows[name]["nota"] else None
        assert (rows[name]["estado"], found) == (state, pytest.approx(grade)), name
    assert rows["elena"]["estado"] == "pendiente"


@pytest.mark.parametrize("system", ["this one", "with no fork and no isolation"])
def test_the_demo(tmp_path, monkeypatch, capsys, system):
    if system != "this one":
        monkeypatch.setattr(launcher, "CAN_FORK", False)
        monkeypatch.setattr("nnetcourse.grading.autograde.pool._cores", lambda: 1)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo_nnetcourse").mkdir()
    demo()
    course = Course.open(tmp_path / "demo_nnetcourse_2")
    assert list((tmp_path / "demo_nnetcourse").iterdir()) == []
    assert_expected_grades(course.root)
    assert result(course, "elena@example.org", "epoca-test").points == 2

    report = (course.root / "grades" / f"{XOR}_informe.html").read_text("utf-8")
    leads = report.partition("parecidas</h2>")[2].partition("<h2")[0]
    assert "Ana Ejemplo" in leads
    assert "Bruno Ejemplo" in leads
    assert "Ana Ejemplo" in (course.root / "grades" / f"{XOR}_parecidos" / "1.html").read_text("utf-8")

    said = capsys.readouterr().out
    assert "suma en vez de media" in said
    assert system == "this one" or "sin aislamiento" in said
    named = [line[14:] for line in said.partition("\nNotas:")[2].splitlines()[1:]]
    assert len(named) >= 5
    assert all(Path(path).exists() for path in named)


def test_the_demo_overwrites_nothing(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(CourseError, match="no sobrescribe"):
        demo(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
