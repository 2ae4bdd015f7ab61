"""Repair and sanitising hold for notebooks and text that no one thought of."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat import from_dict, v4, validate

from nnetcourse.grading.autograde import blueprint, sanitize
from nnetcourse.grading.autograde.earlier import Origin
from nnetcourse.grading.autograde.outcomes import Ran
from nnetcourse.grading.autograde.repair import repair
from nnetcourse.grading.course import layouts
from nnetcourse.grading.course.released import Released
from nnetcourse.grading.results.changes import opened
from nnetcourse.notebook.cells import Cell
from tests.grading.helpers import PLAIN, XOR

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)
KEYS = (
    "output_type",
    "text",
    "data",
    "text/html",
    "image/png",
    "error",
    "value",
    "number",
    "lines",
    "outputs",
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.just("stream"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=10,
)
PIECES = (
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "[a](javascript:alert(1))", "<!--", "-->"),
    *("&lt;script&gt;alert(1)&lt;/script&gt;", "\n", "\n\n", "# ", "```", "`", "$", "$$", "    ", "> ", '"'),
    *("</div>", "<pre>", "<svg onload=alert(1)>", "\\begin{a}", "\\end{a}", "![a](attachment:b)", "\r", "\f"),
    *("http://a.b/", '" onclick="alert(1)', "|", "-", "*", "\u2028"),
)


@pytest.fixture(scope="module")
def blueprints(new_course):
    course = new_course()
    with opened(course, "test") as term:
        return [blueprint.load(course, term.released(name)).notebooks[0] for name in (XOR, PLAIN)]


@quick
@given(st.data())
def test_repair_gives_each_cell_once_and_keeps_the_students_code_in_order(blueprints, data):
    plan = data.draw(st.sampled_from(blueprints))
    cells, written = [], []
    for number, slot in enumerate(data.draw(st.lists(st.sampled_from(plan.slots), max_size=30))):
        cell = slot.cell
        if data.draw(st.booleans()):
            cell = replace(cell, source=f"{cell.source}\n# mío {number}.")
            written += [cell.source] if cell.kind == "code" else []
        lost = data.draw(st.sampled_from([{}, {"grade_id": ""}, {"grade_id": "", "id": ""}]))
        cells.append(replace(cell, **lost))
    notebook, _ = repair(cells, plan.slots)
    names = sorted(placed.slot.cell.grade_id for placed in notebook if placed.role != "free")
    assert names == sorted(slot.cell.grade_id for slot in plan.slots if slot.role != "free")
    code = [placed.cell.source for placed in notebook if placed.cell.kind == "code"]
    assert [source for source in code if "# mío" in source] == written
    assert all("# mío" not in p.cell.source for p in notebook if p.role in ("given", "exercise", "test"))
    texts = "".join(placed.cell.source for placed in notebook)
    assert all(cell.source in texts for cell in cells if "# mío" in cell.source)


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_sanitised_markdown_renders_to_nothing_active(source):
    page = BeautifulSoup(markdown2html_mistune(sanitize.Sanitizer().markdown(source)), "html.parser")
    for tag in page.find_all():
        assert tag.name not in ("script", "svg", "iframe", "style")
        assert not [name for name in tag.attrs if name.startswith("on")]
        assert not tag.get("href", "").startswith("javascript")


def test_sanitised_markdown_keeps_formulas_tables_and_pictures():
    source = "Si $a<b_1$ y $c_2$:\n\n| x |\n|---|\n| **1** |\n\n![f](attachment:f.png)"
    safe = sanitize.Sanitizer().markdown(source, {"f.png": {"image/png": "AAAA"}})
    page = BeautifulSoup(markdown2html_mistune(safe), "html.parser")
    assert "Si $a<b_1$ y $c_2$:" in page.get_text()
    assert page.table.strong.text == "1"
    assert page.img["src"] == "data:image/png;base64,AAAA"


def test_text_that_would_take_minutes_to_render_is_shown_as_it_is():
    assert sanitize.Sanitizer().markdown("\\\\[" * 100_000).startswith("<div><pre>\\\\[")


@quick
@given(JSON)
def test_any_reply_or_stored_cell_gives_a_valid_notebook(value):
    ran = Ran.parse(value)
    cell = Cell.parse({"cell_type": value, "source": value, "metadata": value, "outputs": value})
    outputs = sanitize.Sanitizer().outputs([*ran.outputs, *cell.outputs, value])
    validate(v4.new_notebook(cells=[v4.new_code_cell(cell.source, outputs=from_dict(outputs))]))


@pytest.mark.parametrize(("source", "is_noted"), [("vistos.append(0)", False), ("vistos.append(9)", True)])
def test_a_cell_that_the_instructor_has_corrected_was_not_modified_by_the_student(
    blueprints, source, is_noted
):
    def with_effect(code):
        slots = [
            replace(slot, cell=replace(slot.cell, source=code)) if slot.key == "efecto" else slot
            for slot in blueprints[1].slots
        ]
        return replace(blueprints[1], slots=tuple(slots))

    now = blueprints[1]
    known = [layouts.of(Released(PLAIN, "", (each,), ())) for each in (with_effect("vistos.append(0)"), now)]
    own = [slot.cell for slot in with_effect(source).slots]
    origin = Origin(known, layouts.origins(known, [own], known[-1].at)[-1])
    content = origin.cells(own, now)
    notebook, notes = repair(content, now.slots, {}, origin.corrected(content, now))
    assert any("protegidas" in note for note in notes) == is_noted
    assert [each.cell.source for each in notebook if each.slot and each.slot.key == "efecto"] == [
        "vistos.append(1)"
    ]
