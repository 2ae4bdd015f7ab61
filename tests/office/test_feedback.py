"""The pages, from a real grading of a course whose master has a rubric and a hidden test."""

import json
import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from nnetcourse.demo import sample_class
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.mark import mark as give
from nnetcourse.grading.results.markup import markdown, with_code
from tests.browser import chromium
from tests.courses import without_calculations
from tests.office.helpers import (
    ANA,
    EVA,
    LUIS,
    PERCEPTRON,
    ROOT,
    XOR,
    copied,
    moodle,
    parts_of,
    rows_of,
    written,
)

SCRIPT = "<script>alert(1)</script>"
SECRETS = ("Respuesta modelo", "Rúbrica", "criterio_reservado", "prueba_oculta", "delta_o = (o - t)")


def _cell(make, name, source, **flags):
    usual = {"grade_id": name, "schema_version": 3, "grade": False, "solution": False, "locked": True}
    return make(source, metadata={"nbgrader": usual | {"points": 1} | flags})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    master = nbformat.read(ROOT / "solutions" / XOR / f"{XOR}.ipynb", as_version=4)
    hidden = "### BEGIN HIDDEN TESTS\nassert sigmoide(0) == 9, 'prueba_oculta'\n### END HIDDEN TESTS"
    task = "Sé legible.\n\n=== BEGIN MARK SCHEME ===\ncriterio_reservado\n=== END MARK SCHEME ==="
    master.cells += [
        _cell(nbformat.v4.new_code_cell, "extra", hidden, grade=True),
        _cell(nbformat.v4.new_markdown_cell, "estilo", task, task=True),
    ]
    written(folder / "solutions" / XOR / f"{XOR}.ipynb", nbformat.writes(master))
    course = without_calculations(init(folder / "curso", folder / "solutions").course)
    answers = sample_class.RIGHT | {
        "sigmoide": "def sigmoide(z):\n    return 1 / (1 + np.exp(z))",
        "epoca": f"def epoca(w, b, X, T, eta):\n    raise ValueError('{SCRIPT}')",
        "pregunta-1": rf"Baja a $\frac{{1}}{{8}}$. {SCRIPT} $\text{{{SCRIPT}}}$ ![x](https://example.org/x.png)",
    }
    notebook = json.dumps(sample_class.answered(json.loads(course.release(XOR).read_bytes()), answers))
    collect(
        course, XOR, *moodle(folder, [(101, SCRIPT, ANA), (102, "Luis Ejemplo", LUIS)], notebook=notebook)
    )
    written(course.submitted(EVA, XOR) / "<img src=x onerror=alert(1)>.pdf", "")
    grade(course, XOR, isolate=False, jobs=1, progress=False)
    give(course, XOR, ANA, 1, "pregunta-1", f"Mira $E_1$. {SCRIPT}")
    return course


def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_points_diagnosis_lesson_and_comment(graded):
    page = soup(graded.feedback(ANA, XOR))
    items = [" ".join(item.get_text().split()) for item in page.select(".item")]
    points = [item.select("h2 span")[-1].text for item in page.select(".item")]
    assert points == ["0 / 1", "2 / 2", "3 / 3", "0 / 2", "1 / 2", "0 / 1", "? / 1"]
    assert "signo del exponente" in items[0]
    assert "lecciones/08_xor.ipynb" in items[0]
    assert "Para repasar" not in items[1]
    assert f"Comentario del profesoradoMira E1. {SCRIPT}" in items[4]
    assert "provisional" in page.select_one(".grade").text


def test_what_could_not_be_graded_says_why_and_shows_no_zero(graded):
    page = soup(graded.feedback(EVA, XOR))
    assert page.select_one(".grade").text == "Todavía sin nota"
    assert "ningún cuaderno" in page.text


def test_no_solution_rubric_or_hidden_test(graded):
    master = graded.source(XOR).read_text("utf-8")
    page = soup(graded.feedback(ANA, XOR)).text
    assert [secret for secret in SECRETS if secret in master and secret not in page] == list(SECRETS)


def test_nbgraders_own_commands_give_the_same_page_and_grades(graded, tmp_path):
    course = copied(graded, tmp_path)
    course.feedback(ANA, XOR).write_text("vieja")
    (course.root / "nbgrader_config.py").write_text("raise ValueError")  # the JSON file still names our parts
    for arguments in (["generate_feedback", XOR], ["export", "--to", "todas.csv"]):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course.root, check=True)
    assert course.feedback(ANA, XOR).read_bytes() == graded.feedback(ANA, XOR).read_bytes()
    ours = rows_of(graded.root / "grades" / f"{XOR}.csv")
    assert rows_of(course.root / "todas.csv") == [{"tarea": XOR} | row for row in ours]


def test_markup_from_students_stays_text(graded):
    report = graded.root / "grades" / f"{XOR}_informe.html"
    for path in (graded.feedback(ANA, XOR), graded.feedback(EVA, XOR), report):
        assert not soup(path).select("script, img, link, iframe, [src], [onerror]")
    page = soup(graded.feedback(ANA, XOR))
    assert not page.select("a")  # in JupyterLab's viewer, even a link within the page leaves it
    for place in ("header", ".plain", "pre", ".answer", ".answer math", ".comment"):
        assert any(SCRIPT in element.text for element in page.select(place)), place
    assert SCRIPT in soup(report).text


def test_in_a_browser_formulas_show_with_no_network(graded):
    with chromium() as browser:
        page, asked = browser.new_page(viewport={"width": 380, "height": 800}), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(graded.feedback(ANA, XOR).as_uri())
        above, below = (part.bounding_box() for part in page.locator(".answer mfrac > *").all())
        assert above["y"] + above["height"] <= below["y"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert asked == [graded.feedback(ANA, XOR).as_uri()]


def test_every_statement_has_all_its_formulas_drawn(empty_course):
    for part in (*parts_of(empty_course, XOR), *parts_of(empty_course, PERCEPTRON)):
        text = BeautifulSoup(markdown(part.statement), "html.parser").text
        assert text
        assert not {"$", "\\"} & set(text), part.name


PIECES = [
    SCRIPT,
    "$",
    "$$",
    r"\text{",
    "}",
    r"\href{javascript:x}{y}",
    "&lt;b&gt;",
    "`",
    "[a](javascript:x)",
    "\n",
    '"',
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_becomes_active(text):
    for html in (markdown(text), markdown(f"${text}$"), with_code(text)):
        assert not BeautifulSoup(html, "html.parser").select("script, a, b, [href], [style]")


@pytest.mark.parametrize(
    "text", [r"$\def\a{\a\a}\a$", "$" + "{" * 900 + "x$", "> " * 5000, "[" * 30_000], ids=len
)
def test_a_hostile_answer_is_shown_as_typed(text):
    assert text.strip("$ ")[-1] in BeautifulSoup(markdown(text), "html.parser").text
