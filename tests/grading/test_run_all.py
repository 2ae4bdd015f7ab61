"""One wrong exercise in tarea1: "restart and run all" in real JupyterLab, and then that file is graded."""

import copy
import html
import re

import nbformat
import pytest

from nnetcourse.demo.sample_class import answered
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import records
from tests.browser import chromium
from tests.exercises.helpers import notebook, role
from tests.grading.helpers import graded_text, needs_isolation, position, submit
from tests.lessons.notebooks import shown
from tests.visuals.jupyterlab import PATIENCE, jupyterlab, open_notebook

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

TAREA = "tarea1_perceptron"
NAME = f"{TAREA}.ipynb"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def ran(tmp_path_factory, browser):
    """The text on the screen, and the notebook as it is then saved."""
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("mine")
    answers = {cell.id: cell.source for cell in notebook(TAREA).cells if role(cell).get("solution")}
    answers |= {"entropia": "def entropia(y, t):\n    return np.sum(y)\n\nprint(entropia(0.5, 1) / nada)"}
    del answers["pregunta-2"]
    nbformat.write(answered(notebook(TAREA, "course/tareas"), answers), folder / NAME)
    with jupyterlab(home, folder) as address:
        page = browser.new_page(viewport={"width": 1100, "height": 1000})
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.wait_for_function("Boolean(window.jupyterapp)")
        open_notebook(page, NAME)
        page.evaluate("() => { window.jupyterapp.commands.execute('notebook:restart-run-all') }")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(page.locator(".jp-OutputArea").last).to_contain_text("Antes de entregar", timeout=PATIENCE)
        page.evaluate("() => window.notebook.context.save()")
        outputs = page.locator(".jp-OutputArea").all_text_contents()
        page.screenshot(path=home / "end.png")
        page.close()
    return outputs, nbformat.read(folder / NAME, as_version=4)


def test_it_reaches_the_summary_with_every_table(ran):
    outputs, saved = ran
    lost = role(saved.cells[position(saved, "entropia-test")])["points"]
    assert f"Superados: 10 de 11. Puntos: {8 - lost:g} de 8.".replace(".5", ",5") in outputs[-1]
    assert "en blanco: pregunta-2." in outputs[-1] and "Falta tu nombre" in outputs[-1]
    assert any("NameError" in text for text in outputs)
    (table,) = [text for text in outputs if "Entropía tras cada época" in text]
    assert re.search(r"versión de referencia.*\n +✗ entropia", table)
    assert "image/png" in saved.cells[position(saved, "tasas-figura")].outputs[0].data


@needs_isolation
def test_the_marker_sees_those_tables_whatever_was_saved(ran, browser, tmp_path):
    course, saved = init(tmp_path / "curso", only=[TAREA]).course, ran[1]
    tables = [saved.cells[position(saved, name)].outputs for name in ("tasas", "separables")]
    tables = [(o.get("text") or o.data["text/plain"]).strip() for outputs in tables for o in outputs]
    for student, outputs in {
        "borrada": [],
        "inventada": [nbformat.v4.new_output("stream", text="FALSO")],
    }.items():
        changed = copy.deepcopy(saved)
        for cell in changed.cells:
            cell.update({"outputs": outputs} if cell.cell_type == "code" else {})
        submit(course, student, changed, TAREA)
    submit(course, "tal-cual", saved, TAREA)
    assert grade(course, TAREA, progress=False).result.published.review == {}

    for student in course.students(TAREA):
        page = course.feedback(student, TAREA).read_text(encoding="utf-8")
        graded = nbformat.read(course.autograded(student, TAREA), as_version=4)
        rerun = [shown(graded.cells[position(graded, name)]) for name in ("tasas", "separables")]
        for text in (graded_text(course, student, TAREA) + "".join(rerun), html.unescape(page)):
            assert all(table in text for table in tables) and "FALSO" not in text
        wrong = [c.cell for c in records.load(course, student, TAREA).cells if c.points == 0]
        assert wrong == ["entropia-test", "pregunta-2", "calculo-1", "calculo-2"]
    tab = browser.new_page()
    tab.goto(course.feedback("borrada", TAREA).as_uri())
    assert tab.locator("img").evaluate("image => image.naturalWidth") > 100
    tab.locator("section:has(img)").screenshot(path=tmp_path / "question.png")
