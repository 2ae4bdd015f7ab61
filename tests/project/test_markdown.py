"""One reading of Markdown, on every page that shows it."""

import subprocess
import sys
import time

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat.v4 import new_markdown_cell

from nnetcourse.grading.autograde.sanitize import Sanitizer
from nnetcourse.grading.quiz.markup import block
from nnetcourse.grading.results.markup import as_typed
from nnetcourse.notebook.markdown import MAX_MARKDOWN, to_html
from nnetcourse.notebook.markdown.formulas import mathml
from nnetcourse.notebook.slides.rendering import cell_html

PICTURE = "data:image/png;base64,AAAA"
ATTACHED = {"mi red.png": {"image/png": "AAAA"}}
PASTED = {"attachment:mi red.png": PICTURE}
WITH_PICTURES = {
    "feedback": lambda text: as_typed(text, PASTED),
    "formgrader": lambda text: markdown2html_mistune(Sanitizer().markdown(text, ATTACHED)),
    "slides": lambda text: cell_html(new_markdown_cell(text, attachments=ATTACHED)),
}
PAGES = WITH_PICTURES | {"exam": block}


def soup(html):
    return BeautifulSoup(html, "html.parser")


def formulas(text, **options):
    found = []

    def note(latex, *, display):
        found.append((" ".join(latex.split()), display))
        return ""

    to_html(text, formula=note, **options)
    return found


@pytest.mark.parametrize("options", [{}, {"trusted": True}, {"keep_lines": True}], ids=str)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Con $ \eta $ y $a_1*b_2*c$", [(r"\eta", False), ("a_1*b_2*c", False)]),
        ("Sea $a +\nb$, de 3$\\times$2", [("a + b", False), (r"\times", False)]),
        (r"\\(a\\) y \\[b\\] y $$c$$", [("a", False), ("b", True), ("c", True)]),
        ("Así:\n$$\na\n- b\n=\nc\n$$\nFin", [("a - b = c", True)]),
        ("- Así:\n  $$\n  a\n  + b\n  $$.", [("a + b", True)]),
        ("> $$\n> a\n> - b\n> $$", [("a - b", True)]),
        (
            "\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align}",
            [(r"\begin{align} a &= b \\ - c &= d \end{align}", True)],
        ),
        ("Si o<t $x$ y o>t", [("x", False)]),
        ("De $5 a $10", []),
        (r"\$a\$ y `$b$` y $ $", []),
        ("Un $ y `datos$x`", []),
        ("$$a\n\nb$$", []),
        ("```\n$$a$$\n```", []),
    ],
)
def test_what_is_a_formula(text, expected, options):
    assert formulas(text, **options) == expected


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(
    "text",
    [">0,5 es la clase 1", ">= 1", ">-1", "> 0.5", "0.5*0.5*0.5 y x**2 + y**2", "si a<b sube y si a>b baja"],
)
def test_no_sign_is_lost(page, text):
    assert soup(PAGES[page](text)).text.strip() == text
    assert text in soup(PAGES[page](f"Depende:\n{text}")).text


@pytest.mark.parametrize("page", PAGES)
def test_quotations_tables_and_entities(page):
    shown = soup(PAGES[page]("> 2 capas\n\n| x |\n|---|\n| **1** |\n\n&#60;b&#62; &eta;"))
    assert shown.blockquote.text.strip() == "2 capas"
    assert shown.table.strong.text == "1"
    assert "<b> η" in shown.text


@pytest.mark.parametrize("name", ["align", "align*", "aligned"])
def test_aligned_equations_are_rows_without_numbers(name):
    shown = soup(mathml(rf"\begin{{{name}}}a &= b \\ c &= d\end{{{name}}}", display=True))
    assert [row.text for row in shown.select("mtr")] == ["a=b", "c=d"]


def test_a_sign_and_a_logarithm_are_spaced_as_such():
    shown = soup(mathml(r"a = -\ln b - c", display=False))
    assert [sign.get("form") for sign in shown.find_all("mo", string="−")] == ["prefix", None]
    assert shown.find("mo", string="ln")


@pytest.mark.parametrize("page", WITH_PICTURES)
@pytest.mark.parametrize(
    ("text", "width"),
    [
        ("![a](attachment:mi%20red.png)", None),
        (f"![a]({PICTURE})", None),
        ('<img src="attachment:mi red.png" width="300">', "300"),
        ("<center>\n<IMG width=50% SRC='attachment:mi%20red.png'/>\n</center>", "50%"),
    ],
)
def test_a_pasted_picture_is_shown(page, text, width):
    (picture,) = soup(WITH_PICTURES[page](text)).select("img")
    assert (picture["src"], picture.get("width")) == (PICTURE, width)


@pytest.mark.parametrize("page", ["feedback", "formgrader"])
def test_a_students_picture_is_drawn_once_and_their_tags_are_text(page):
    tags = '<b>x</b> <img src="https://example.org/a.png"> <img src="attachment:otra.png">'
    repeated = '![a](attachment:mi%20red.png) <img src="attachment:mi red.png"> ' * 50
    shown = soup(WITH_PICTURES[page](f"{repeated}\n\n<div>\n{tags}"))
    assert len(shown.select("img")) == 1
    assert tags in shown.text


def test_an_address_is_shown_once():
    address = "https://example.org/a_b_?x=1&y=ñ"
    assert soup(to_html(f"{address} [aquí](http://a.b)")).text.strip() == f"{address} aquí (http://a.b)"


PIECES = (
    *("<img ", 'src="attachment:mi red.png"', " onerror=alert(1)", ' width="1 onload=a"', ">", "<", '"', "'"),
    *(
        "<script>",
        "<div>",
        "<!--",
        "-->",
        "<?",
        "<a href=x>",
        "&lt;b&gt;",
        "\n",
        "\n\n",
        "- ",
        "> ",
        "```",
        "`",
    ),
    *("![", "[", "](", ")", "javascript:a", "http://a.b/", "data:image/svg+xml;base64,AAAA", PICTURE, "|"),
    *("$", "$$", r"\begin{align}", r"\end{align}", r"\text{", "}", r"\href{x}{y}", r"\style{a}{b}"),
)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_untrusted_text_runs_nothing_and_fetches_nothing(text):
    shown = soup(to_html(text, pictures=PASTED))
    assert not shown.select("script, a, b, div, [href], [style]")
    for tag in shown.find_all():
        assert not [name for name in tag.attrs if name.startswith("on")]
        assert tag.get("src", PICTURE).startswith(PICTURE)


@pytest.mark.parametrize(
    "piece",
    ["$$a ", "$ ", "\\\\[", "\\\\(", "\\begin{a}\n", "<!--", "<a b='", "<a b=c ", "<img a=a", "*a", " "],
)
def test_no_text_takes_long(piece):
    start = time.process_time()
    to_html(piece * (MAX_MARKDOWN // len(piece)))
    assert time.process_time() - start < 3


def test_marking_does_not_load_nbconvert_nor_reading_a_notebook_the_renderer():
    for module, heavy in (("grading.commands.mark", "nbconvert"), ("notebook.cells", "mistune")):
        code = f"import sys, nnetcourse.{module}; sys.exit({heavy!r} in sys.modules)"
        assert subprocess.run([sys.executable, "-c", code]).returncode == 0
