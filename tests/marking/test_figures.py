"""Code that is marked by hand: the marker and the student see what it drew when it was graded."""

import pytest
from bs4 import BeautifulSoup

from nnetcourse.grading.web.desk import Desk, PageRequest
from tests.grading.helpers import needs_isolation
from tests.own_course import TASK, OwnCourse, cell, heading, solution

pytestmark = needs_isolation

DRAW = "plt.plot([1, 4, 9])\nplt.title('Cuadrados');"
LARGE = "plt.figure(dpi=150)\nplt.imshow(np.random.default_rng(0).random((500, 500, 3)));"
TABLE = "from IPython.display import HTML\nHTML('<table><tr><td>uno</td><td>dos</td></tr></table>')"
PLOT, FUNCTION, QUESTION = "la-curva", "dibuja", "pregunta-1"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    office = OwnCourse.started(tmp_path_factory.mktemp("figures"))
    office.add_to_master(
        cell("import matplotlib.pyplot as plt"),
        heading("2. La curva (2 puntos)\n\nDibuja los tres primeros cuadrados."),
        solution("plt.plot(np.arange(1, 4) ** 2);\n# Rúbrica\n# - [2] Se ve la curva."),
        heading("3. Una función que dibuja (1 punto)"),
        solution("plt.bar(range(len(x)), x)", before="def dibuja(x):\n"),
        cell("dibuja([3, 1, 2])"),
    )
    office.add_to_master(solution("plt.hist(np.arange(9));"), before="respuesta")
    office.run("build")
    blank = office.handed_out
    ungraded = blank().cells[blank().position(QUESTION) - 1]["metadata"]["nbgrader"]["grade_id"]
    office.receive(
        inside=blank()
        .write(PLOT, f"print('<b>mi suma</b>', 14)\n{DRAW}")
        .write(FUNCTION, "def dibuja(x):\n    plt.plot(x)")
        .write(ungraded, "plt.hist([1, 1, 2]);")
        .write(QUESTION, "Se ve en mi histograma."),
        below=blank().add(PLOT, LARGE).add(PLOT, TABLE),
        above=blank().add(PLOT, DRAW, offset=0).add(PLOT, "print(6 * 7)", offset=0),
        deleted=blank().add(PLOT, DRAW).delete(PLOT),
        elsewhere=blank().add('resumen("tarea")', DRAW),
        failing=blank().write(PLOT, "plt.plot(cuadrados)").write(FUNCTION, "def dibuja(x):\n    pass"),
        untouched=blank().add("error_absoluto", DRAW).add('resumen("tarea")', "print(1)"),
    )
    office.run("grade", TASK)
    return office


def marking_page(office, student, part):
    desk, reply = Desk(office.course), {"at": ""}
    for go in ["stay", *["next"] * 7]:
        reply = desk.answer(TASK, PageRequest("Marta", "Marta", pile=part, at=reply["at"], names=True, go=go))
        page = BeautifulSoup(reply["html"], "html.parser")
        if page.select_one("#who") and student in page.select_one("#who").text:
            return page.select_one("#work")
    raise AssertionError(f"{student} is not in this pile")


def feedback(office, student, part):
    sections = BeautifulSoup(office.page(student), "html.parser").select("section.item")
    return sections[["error_absoluto", PLOT, FUNCTION, QUESTION].index(part)]


@pytest.fixture(params=[marking_page, feedback])
def seen(request, office):
    return lambda student, part=PLOT: request.param(office, student, part)


def figures(section):
    return len(section.select("img[src^='data:image/png;base64,']"))


def test_the_figure_and_what_is_printed_go_with_the_code(seen):
    section = seen("inside")
    assert figures(section) == 1
    assert "plt.title('Cuadrados')" in section.text and "<b>mi suma</b> 14" in section.text


@pytest.mark.parametrize("student", ["below", "above", "deleted", "elsewhere"])
def test_a_figure_in_a_cell_of_the_students_own_awaits_a_mark(office, seen, student):
    section = seen(student)
    assert figures(section) == 1 and "plt." in section.text
    assert "NotImplementedError" not in section.text
    assert f"{PLOT}: ? de 2" in office.run("history", TASK, student)


def test_any_output_of_a_cell_above_the_answer_is_shown(seen):
    assert "42" in seen("above").text


def test_html_shows_as_its_text(seen):
    assert "uno\tdos" in seen("below").text


def test_a_locked_cell_draws_with_the_students_function(seen):
    assert figures(seen("inside", FUNCTION)) == 1


def test_a_written_question_has_the_ungraded_answer_before_it(seen):
    section = seen("inside", QUESTION)
    assert section.select_one("pre.code").text == "plt.hist([1, 1, 2]);"
    assert section.select_one("pre.code").find_next_sibling().name == "img"


def test_an_answer_that_fails_shows_its_error(seen):
    assert "NameError: name 'cuadrados' is not defined" in seen("failing").select_one("pre.error").text


def test_an_answer_that_shows_nothing_says_so(seen):
    assert "no mostró ninguna figura" in seen("failing", FUNCTION).text


def test_an_untouched_stub_is_blank_whatever_was_drawn_for_another_answer(office, seen):
    assert office.grades()["untouched"] == 0
    assert not seen("untouched").select("img, pre")
    assert f"{FUNCTION}: 0 de 1" in office.run("history", TASK, "below")


def test_the_student_reads_its_heading_and_the_instructor_its_name(office):
    assert "Una función que dibuja" in feedback(office, "inside", FUNCTION).select_one("h2").text
    assert f"Falta puntuar: {PLOT}, {FUNCTION}, {QUESTION}." in office.run("history", TASK, "inside")
