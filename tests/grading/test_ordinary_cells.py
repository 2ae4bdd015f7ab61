"""An instructor's own assignment, with asserts and hidden tests; and what Formgrader is given to show."""

import copy
import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat import v4

from nnetcourse.grading.commands.grade import grade
from tests.grading.helpers import (
    PLAIN,
    graded_text,
    marks,
    needs_isolation,
    position,
    result,
    solved,
    submit,
    with_cells,
)

pytestmark = needs_isolation

#: What the last expression of a one-point test cell is, and what it earns.
CREDIT = {
    "0.25": 0.25,
    "np.float64(0.5)": 0.5,
    "False": 0,
    "np.nan": 0,
    "-1": 0,
    "True": 1,
    "None": 1,
    "7": 1,
}
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()

    def work(**changes):
        return solved(course, PLAIN, **changes)

    moved = work(doble="def doble(x):\n    return 0")
    moved["cells"].append(copy.deepcopy(work()["cells"][position(moved, "doble")]))
    elsewhere = work()
    elsewhere["cells"].insert(position(elsewhere, "porque") + 1, v4.new_markdown_cell("Porque sí."))
    lost = work()
    del lost["cells"][position(lost, "porque")]
    lost["cells"].insert(0, v4.new_markdown_cell("Mi respuesta, arriba."))
    at_the_end = work()
    at_the_end["cells"].append(v4.new_markdown_cell("Mi respuesta, abajo."))
    saved = work()
    for name in ("demostracion", "resultado"):
        saved["cells"][position(saved, name)]["outputs"] = [v4.new_output("stream", text=f"viejo {name}")]
    hostile = with_cells(
        work(porque=f"Si $a<b$: {SCRIPT} [a](javascript:alert(1))"),
        "from IPython.display import *",
        *(f"display({kind}({SCRIPT!r}))" for kind in ("HTML", "Markdown", "Latex", "Javascript")),
        "display(SVG('<svg onload=\"alert(1)\"/>'))",
        f"print({SCRIPT!r}); raise ValueError({SCRIPT!r})",
    )
    hostile["cells"].append(v4.new_raw_cell(SCRIPT, metadata={"raw_mimetype": "text/html"}))
    hostile["cells"][position(hostile, "demostracion")]["outputs"] = [
        v4.new_output("display_data", {"text/html": SCRIPT, "image/png": '" onerror="alert(1)'})
    ]
    hostile["metadata"]["title"] = SCRIPT
    submissions = {
        "right": work(porque="Porque sí."),
        "untouched": json.loads(course.release(PLAIN).read_bytes()),
        "visible-only": work(doble="def doble(x):\n    return 4"),
        "warns": work(doble="def doble(x):\n    np.exp(1000)\n    return 2 * x"),
        "shadows": work(doble="abs = 2\ndef doble(x):\n    return x + x"),
        "loops": work(doble="def doble(x):\n    while True: pass"),
        "exits": work(doble="def doble(x):\n    raise SystemExit(0)"),
        "defined-below": moved,
        "elsewhere": elsewhere,
        "lost": lost,
        "in-code-above": with_cells(work(), "# Porque sí.", after="enunciado"),
        "in-code-below": with_cells(work(), "Porque sí.", after="porque"),
        "at-the-end": at_the_end,
        "saved": saved,
        "hostile": {f"{PLAIN}.ipynb": hostile, "page.html": SCRIPT.encode()},
        "own-data": {
            f"{PLAIN}.ipynb": with_cells(work(), "print(open('datos.txt').read())"),
            "datos.txt": b"x",
        },
    }
    for number, value in enumerate(CREDIT):
        submissions[f"credit{number}"] = work(nota=f"def nota(x):\n    return {value}")
    for student, content in submissions.items():
        submit(course, student, content, PLAIN)
    assert grade(course, PLAIN).result.review == {}
    return course


@pytest.mark.parametrize(
    ("student", "points"),
    {
        "right": 2,
        "untouched": 0,
        "visible-only": 0,
        "warns": 2,
        "shadows": 2,
        "loops": 0,
        "exits": 0,
        "defined-below": 2,
    }.items(),
)
def test_asserts_and_hidden_tests(graded, student, points):
    assert result(graded, student, "doble-test", PLAIN).points == points
    assert result(graded, student, "todo-oculto", PLAIN).points == points / 2
    assert result(graded, student, "nota-test", PLAIN).points == (student != "untouched")


@pytest.mark.parametrize(("number", "points"), list(enumerate(CREDIT.values())), ids=list(CREDIT))
def test_partial_credit(graded, number, points):
    assert result(graded, f"credit{number}", "nota-test", PLAIN).points == points


def test_written_answers_and_tasks_wait_for_a_person(graded):
    now, waiting = marks(graded, PLAIN), (None, None, True)
    assert now["untouched"]["porque"] == (0, None, False)
    assert now["untouched"]["estilo"] == waiting
    assert [now[student]["porque"] for student in ("right", "elsewhere", "lost", "at-the-end")] == [
        waiting
    ] * 4
    assert result(graded, "elsewhere", "porque", PLAIN).source == "Porque sí."


def test_no_rubric_solution_or_hidden_test_comes_out(graded):
    folders = (graded.root / "autograded", graded.root / "feedback", graded.private / "cache")
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert len(files) > 60
    for path in files:
        for word in ("BRICA", "MODELO", "OCULTO", "doble(-7)"):
            assert word not in path.read_text(), path


def test_every_cell_is_run_and_no_saved_output_is_shown(graded):
    assert graded_text(graded, "saved", PLAIN).endswith("demostración\ncalculado 42\n")
    assert "viejo" not in graded.autograded("saved", PLAIN).read_text()


def test_the_instructors_files_win(graded):
    assert "del profesor" in graded_text(graded, "own-data", PLAIN)


def test_formgrader_shows_a_script_as_nothing_that_runs(graded):
    from nbgrader.server_extensions.formgrader import handlers

    exporter = HTMLExporter(template_name="formgrade", extra_template_basedirs=[handlers.template_path])
    notebook = graded.autograded("hostile", PLAIN)
    resources = {"index": 0, "total": 1, "base_url": "", "student": "hostile", "notebook_path": ""}
    page = BeautifulSoup(exporter.from_filename(str(notebook), resources=resources)[0], "html.parser")
    assert "$a<b$" in page.get_text()
    assert not [tag for tag in page.find_all("script") if "alert(1)" in tag.text]
    assert not [tag for tag in page.find_all() if "alert(1)" in str(tag.attrs)]
    assert [Path(notebook)] == list(notebook.parent.iterdir())


@pytest.mark.parametrize(
    ("student", "typed"), [("in-code-above", "# Porque sí."), ("in-code-below", "Porque sí.")]
)
def test_a_written_answer_in_a_new_cell_of_code_waits_for_a_person(graded, student, typed):
    answer = result(graded, student, "porque", PLAIN)
    assert (answer.points, answer.verdict, answer.source) == (None, "answered", f"```\n{typed}\n```")
