"""Every command of the instructor's guide runs, in order, on the demo's class."""

import re
import shlex

import openpyxl

from nnetcourse.cli import main
from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course
from tests.office.helpers import ROOT, XOR, rows_of

GUIDE = (ROOT / "docs" / "profesorado.md").read_text("utf-8")


def blocks(language, page=GUIDE):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_guide(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "solutions").symlink_to(ROOT / "solutions")
    for line in "".join(blocks("sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            monkeypatch.chdir(*arguments)
        else:
            assert (program, main(arguments)) == ("nnetcourse", 0), line
    said = capsys.readouterr().out
    assert [line for line in "".join(blocks("text")).splitlines() if line not in said] == []

    course = Course.open(".")
    (example,) = blocks("toml")
    assert policy.load(course, example).weight("proyecto") == 2
    uploaded = [row["Calificación"] for row in rows_of(course.root / "grades" / f"{XOR}_moodle.csv")]
    assert "6,50" in uploaded
    assert openpyxl.load_workbook(course.root / "grades" / "notas.xlsx")["Notas"].max_row == len(uploaded) + 1
