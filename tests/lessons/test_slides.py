import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from nnetcourse.notebook.slides import make_slides, split
from nnetcourse.notebook.slides.formulas import formula
from tests.browser import chromium
from tests.lessons.notebooks import NAMES, cells

# For each slide, with every step revealed: how much its text shrank, and whether anything is off the screen.
MEASURE = """() => slides.map((slide, number) => {
  go(number, true);
  const frame = slide.querySelector(".frame"), box = frame.getBoundingClientRect();
  const scrolls = frame.scrollHeight > frame.clientHeight || frame.scrollWidth > frame.clientWidth;
  const off = box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
  const zoom = Number(frame.firstElementChild.style.zoom || 1);
  return {number: number + 1, zoom, overflows: scrolls || off};
})"""


def typed(cell, slide_type):
    cell.metadata["slideshow"] = {"slide_type": slide_type}
    return cell


def deck(folder, *notebook_cells):
    nbformat.write(new_notebook(cells=list(notebook_cells)), folder / "mía.ipynb")
    return make_slides(folder / "mía.ipynb", folder)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(viewport={"width": 1024, "height": 768}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request))
    yield page
    page.close()
    assert trouble == []


@pytest.mark.parametrize("lesson", NAMES)
def test_every_slide_fits_the_screen_with_its_pictures_and_formulas(lesson, page, tmp_path):
    path = make_slides(Path(lesson), tmp_path)
    page.goto(path.as_uri())
    measured = page.evaluate(MEASURE)
    kinds = [cell.metadata.slideshow.slide_type for cell in cells(lesson).values()]
    assert len(measured) == kinds.count("slide") + kinds.count("subslide")
    assert [slide for slide in measured if slide["overflows"] or slide["zoom"] < 0.8] == []

    outputs = [output for cell in cells(lesson).values() for output in cell.get("outputs", [])]
    pictures = sum("image/png" in output.get("data", {}) for output in outputs)
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth && i.alt).length") == pictures
    prose = page.evaluate("all('code, pre, main style').forEach(e => e.remove()) ?? stage.textContent")
    assert not {"$", "\\", "*"} & set(prose)
    # Only the threshold's two cases are left to the browser's MathML, whose looks depend on its fonts.
    assert path.read_text(encoding="utf-8").count("<math") == (lesson == "01_perceptron_simple")


def test_the_keys_reveal_fragments_answers_and_notes(page, tmp_path):
    path = deck(
        tmp_path,
        typed(new_markdown_cell("# Uno"), "slide"),
        typed(new_markdown_cell("fragmento"), "fragment"),
        typed(new_markdown_cell("apunte"), "notes"),
        typed(new_markdown_cell("omitido"), "skip"),
        typed(new_markdown_cell("<details><summary>Ver</summary>\n\nrespuesta\n\n</details>"), "subslide"),
    )
    page.goto(path.as_uri())

    def after(key):
        page.keyboard.press(key)
        return page.locator("main").inner_text().split()

    assert after("Home") == ["Uno"]
    assert after("ArrowRight") == ["Uno", "fragmento"]
    assert after("PageDown") == ["Uno", "Ver"]
    assert after("Space") == after("Space") == ["Uno", "Ver", "respuesta"]
    page.reload()
    assert after("ArrowLeft") == ["Uno", "fragmento"]
    assert not page.get_by_text("apunte").is_visible()
    after("n")
    assert page.get_by_text("apunte").is_visible()


def test_outputs_stay_text_and_no_stored_script_runs(page, tmp_path):
    script = "<script>document.title = 'script'</script>"
    outputs = [new_output("stream", text=script), new_output("display_data", {"text/html": script})]
    page.goto(deck(tmp_path, new_markdown_cell("# a < b"), new_code_cell("x", outputs=outputs)).as_uri())
    assert page.title() == "a < b"
    assert page.locator("pre.stdout").inner_text() == script


def test_a_notebook_without_slide_types_is_split_at_its_headings():
    slides = split([new_markdown_cell(text) for text in ["# Uno", "texto", "## *Dos*", ""]])
    assert [(slide.section, len(slide.steps[0])) for slide in slides] == [("Uno", 2), ("Dos", 1)]


@pytest.mark.parametrize(
    ("latex", "start"),
    [(r"\sum_{i=1}^I w_i", "<svg"), (r"\begin{pmatrix}1\\2\end{pmatrix}", "<math"), ("x^a^b", "<code>")],
)
def test_a_formula_is_drawn_by_whatever_can_read_it(latex, start):
    assert formula(latex, display=True).startswith(start)


def test_the_command_takes_a_lessons_number(tmp_path):
    command = [sys.executable, "-m", "nnetcourse.cli", "slides", "0"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert b"00_guia.diapositivas.html" in done.stdout
    assert "Neuronas artificiales" in (tmp_path / "00_guia.diapositivas.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff\xfe", b'{"nbformat": 4, "cells": 3}'])
def test_a_file_that_is_no_notebook_is_refused(content, tmp_path):
    (tmp_path / "roto.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match="no es un cuaderno"):
        make_slides(tmp_path / "roto.ipynb", tmp_path)


def test_other_bad_input_is_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match=r"No encuentro.*08_xor"):
        make_slides(Path("99"), tmp_path)
    with pytest.raises(ValueError, match="ninguna celda"):
        deck(tmp_path)
    with pytest.raises(ValueError, match=r"terminar en \.html"):
        make_slides(tmp_path / "mía.ipynb", tmp_path / "mía.ipynb")
    assert nbformat.read(tmp_path / "mía.ipynb", as_version=4).cells == []
