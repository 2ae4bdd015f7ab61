"""``nnetcourse quiz``, as an instructor uses it."""

import base64
import json
import re
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from nnetcourse.cli import main
from nnetcourse.grading.quiz.bank import moodle_xml
from nnetcourse.grading.quiz.exam import ExamSheet, files
from nnetcourse.questions import Question, Variant
from nnetcourse.questions.showing import show
from tests.browser import chromium
from tests.declared import QUESTIONS
from tests.office.helpers import rows_of
from tests.questions.printed import pages

GUIDE = (Path(__file__).parents[2] / "docs" / "preguntas.md").read_text(encoding="utf-8")
OWN = next(block for block in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL) if "@question" in block)


@pytest.fixture
def quiz(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(words="", status=0):
        code, said = main(["quiz", *words.split()]), "".join(capsys.readouterr())
        assert code == status, said
        return said

    return run


def marked(node, reply):
    """As Moodle does: the first answer that fits, with ``*`` for anything."""
    for answer in node.iter("answer"):
        if fnmatchcase(reply, answer.findtext("text")):
            return answer.get("fraction"), answer.findtext("feedback/text")
    return "0", ""


def everything(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_moodle_marks_every_question_and_explains_its_mistakes():
    drawn = {question: [question.variant(0)] for question in QUESTIONS.values()}
    nodes = list(ElementTree.fromstring(moodle_xml(drawn, "A/B ]]> & C")))
    for (question, (variant,)), category, node in zip(drawn.items(), nodes[::2], nodes[1::2], strict=True):
        assert category.findtext("category/text").endswith(f"/A//B ]]> & C/{question.lesson}/{question.name}")
        # No formula is left as LaTeX.
        assert not re.search(r"[$\\]", "".join(text.text for text in node.iter("text"))), question.name
        pictures = [base64.b64decode(file.text)[:4] for file in node.iter("file")]
        assert pictures == [b"\x89PNG"] * bool(variant.figure)
        images = BeautifulSoup(node.findtext("questiontext/text"), "html.parser").select("img")
        assert [image["alt"] for image in images] == ([variant.alt] if variant.figure else [])
        for answer, fraction, words in [(variant.answer, "100", "Correcto")] + [
            (slip.answer, "0", slip.name) for slip in variant.mistakes
        ]:
            if variant.options:
                entry = node.findall("answer")[variant.options.index(answer)]
                found = entry.get("fraction"), entry.findtext("feedback/text")
            else:
                found = marked(node, variant.written(answer).replace(".", ","))
            assert (found[0], words in found[1]) == (fraction, True), question.name


@pytest.mark.parametrize(
    "answer", ["0.73", "-0.73", "0", "0.01", "-0.01", "0.02", "-0.02", "1", "9.99", "-7.5"]
)
def test_moodle_takes_just_the_margin_however_it_is_written(answer):
    variant = Variant("¿?", float(answer), "Así.", [], decimals=2)
    node = ElementTree.fromstring(moodle_xml({Question(len, "01", "T"): [variant]}, "T"))[1]
    assert Decimal(node.findtext("answer/text").rstrip("*")) == Decimal(answer)
    for step in range(-45, 46):
        value = Decimal(answer) + Decimal(step) / 1000
        for reply in (f"{value:.3f}", f"{value.normalize():f}".replace(".", ",")):
            assert marked(node, reply)[0] == ("100" if abs(step) <= 20 else "0"), reply
    assert {marked(node, reply)[0] for reply in ("73", "100", "-75", "999")} == {"0"}


def test_a_bank_has_different_variants_and_a_new_seed_each_time(quiz):
    banks = []
    for _ in range(2):
        assert "3 preguntas, y 90 variantes" in quiz("--variants 30 --lessons 3 --moodle b.xml")
        banks.append({text.text for text in ElementTree.parse("b.xml").findall("*/questiontext/text")})
    assert len(banks[0]) == len(banks[1]) == 90 > len(banks[0] & banks[1]) * 3


def test_sheets_differ_and_only_the_key_has_answers(quiz):
    quiz("--print e --variants 12 --lessons 3,7,08_xor --questions 4")
    exam, key = (
        BeautifulSoup(Path("e", name).read_bytes(), "html.parser")
        for name in ("examen.html", "profesorado/soluciones.html")
    )
    assert len({section.p.text for section in exam.select("section")}) == 12 * 4
    assert [s.p.text for s in exam.select("section")] == [s.p.text for s in key.select("section")]
    rows = rows_of(Path("e/profesorado/respuestas.csv"))
    assert [b.text for b in key.select(".working > b")] == [
        f"Respuesta: {row['respuesta'].replace(',', '.')}" for row in rows
    ]
    assert len({QUESTIONS[row["pregunta"]].lesson for row in rows}) == 3
    assert len({row["pregunta"] for row in rows}) == 4
    seed = json.loads(Path("e/profesorado/semilla.json").read_bytes())["seed"]
    for path, content in everything("e").items():
        if "profesorado" not in path.parts:
            assert not re.search(f"{seed}|Respuesta:|Soluciones|src=.http|<script|<link", content.decode())


def test_an_exam_is_printed_again_and_never_replaced(quiz):
    quiz(options := "--print e --variants 3 --lessons 3,7,8")
    first = everything("e")
    Path("e/examen.html").unlink()
    for words in (options, "--print e", "--print e --variants 2"):
        assert "El mismo examen" in quiz(words)
        assert everything("e") == first
    assert "ahora saldría otro" in quiz("--print e --lessons 1,2,3,4", 1)
    assert everything("e") == first
    quiz("--print e --variants 5")
    assert everything("e")[Path("e/modelos/003.html")] == first[Path("e/modelos/003.html")]
    quiz("--print otro --variants 3 --lessons 3,7,8")
    assert Path("otro/examen.html").read_bytes() != first[Path("e/examen.html")]


def test_a_sheet_fits_a4_and_each_page_has_its_number_and_a_line_for_the_name(quiz):
    quiz("--print e --variants 2 --only frontera,linea_de_adam,actualizacion_bfgs,fuga,diagnostico")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 666, "height": 900})
        page.goto(Path("e/examen.html").resolve().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 666
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4
        pdf = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/MediaBox \[0 0 59[45]", pdf)) == 4
    for text, (sheet, number) in zip(pages(pdf), [(1, 1), (1, 2), (2, 1), (2, 2)], strict=True):
        assert text.count("Apellidosynombre:") == 1
        assert f"Modelo{sheet},página{number}" in text
        assert set(re.findall(r"Modelo(\d),pregunta", text)) == {str(sheet)}


@pytest.mark.parametrize("alt", ['Sube de 1 a 3: "x" < <b>y</b> & $z$', ""])
def test_a_figures_text_stays_text_in_the_notebook_and_on_paper(alt, monkeypatch):
    variant = Variant("¿Cuánto sube?", 2, "Resta.", [], figure=lambda axes: axes.plot([1, 3]), alt=alt)
    outputs = []
    monkeypatch.setattr("IPython.display.display", lambda data, **_: outputs.append(data))
    show("Una recta", variant, "")
    paper = files([ExamSheet(1, [(Question(len, "01", "Una recta"), variant)])], "Parcial")["examen.html"]
    for page in outputs[1]["text/html"], paper:
        assert BeautifulSoup(page, "html.parser").img["alt"] == (alt or "La figura de la pregunta")


def test_the_guides_own_question_works_until_it_changes(quiz):
    Path("mias.py").write_text(OWN, encoding="utf-8-sig")
    assert "media_movil" in quiz("--own mias.py")
    assert "media_movil" not in quiz()
    quiz("--own mias.py --only media_movil --moodle b.xml")
    quiz("--own mias.py --only media_movil,neurona --print e --variants 2")
    assert "El mismo examen" in quiz("--print e")
    Path("mias.py").write_text(OWN.replace("0.9)", "0.8)").replace("-3, 3", "-9, 9"), encoding="utf-8")
    assert "alguna ha cambiado" in quiz("--print e", 1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / 0", "línea 5: ZeroDivisionError"),
        ("return (", "línea 5: SyntaxError"),
        ("raise SystemExit", "línea 5: SystemExit"),
        ("return 3", "debe devolver un Variant"),
        ("pass", "siempre None"),
        ("return Variant('a', 1)", "línea 5: TypeError"),
        ("return Variant('a', 0.5, 'b', [])", "no es entera"),
        ("return Variant('a', float('nan'), 'b', [], 2)", "no es un número finito"),
        ("return Variant('a', 1, 'b', [], 12)", "de 0 a 6"),
        ("return Variant('a', 1, 'b', [Slip('c', 1.004, 'd')], 3)", "la respuesta y «c» no se distinguen"),
        ("return Variant('a', 1, 'b', [Slip('c', 'x', 'd')])", "todas números, o todas textos"),
        ("return Variant('a', 1, 'b', [('c', 2, 'd')])", "lista de Slip"),
        ("return Variant('a', 'sí', 'b', [])", "las otras opciones"),
        (r"return Variant('$\alpha$', 1, 'b', [])", "carácter de control"),
        ("return Variant('a', random.randrange(999), 'b', [])", "Saca todo su azar"),
        ("return Variant('a', 1, 'b', [], figure=lambda axes: axes.nada())", "línea 5: AttributeError"),
        ("return Variant('a', 1, 'b', [], alt=3)", "«alt» debe ser un texto"),
        ("return Variant('a', dice.integer(1, 2), 'b', [])", "solo salen 2 modelos"),
    ],
)
def test_a_faulty_question_is_explained_and_nothing_is_written(quiz, body, words):
    start = "import random\nfrom nnetcourse.questions import *\n@question('01', 'T')\ndef mia(dice):\n    "
    Path("mias.py").write_text(start + body, encoding="utf-8")
    assert words in quiz("--own mias.py --only mia --print e", 1)
    assert not Path("e").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--variants 101 --moodle b.xml", "máximo es de 100"),
        ("--variants 501 --print e", "máximo es de 500"),
        ("--variants 3", "Di qué hacer"),
        ("--moodle b.xml --print e", "Elige entre"),
        ("--moodle vacio.py", "archivo .xml"),
        ("--print e --lessons 99", "lección «99»"),
        ("--print e --only nada", "pregunta «nada»"),
        ("--print e --lessons 3 --questions 4", "Pides 4 preguntas"),
        ("--print .", "ya tiene otros archivos"),
        ("--own falta.py", "no es un archivo .py"),
        ("--own vacio.py", "ninguna pregunta"),
        ("--own curso/reparto/mias.py", "llega al alumnado"),
        ("--print curso/release/tarea1/e", "llega al alumnado"),
        ("--moodle curso/lecciones/material/banco.xml", "llega al alumnado"),
    ],
)
def test_refusals(quiz, options, words):
    Path("curso/.nnetcourse").mkdir(parents=True)
    Path("curso/.nnetcourse/course.json").touch()
    Path("vacio.py").touch()
    before = sorted(Path().rglob("*"))
    assert words in quiz(options, 1)
    assert sorted(Path().rglob("*")) == before
