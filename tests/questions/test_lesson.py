"""``pregunta``, as a student uses it."""

import hashlib
import math
import subprocess
import sys

import pytest

from nnetcourse.exercises import Catalogue
from nnetcourse.questions import Question, QuestionError, Slip, Variant, marking, pregunta
from tests.declared import QUESTIONS

THIRD = Variant("¿Un tercio?", 1 / 3, "Divide.", [Slip("el signo", -1 / 3, "Es positivo.")], decimals=3)


@pytest.fixture
def shown(monkeypatch):
    third, find = Question(lambda dice: THIRD, "01", "Un tercio"), Catalogue.question
    monkeypatch.setattr(
        Catalogue, "question", lambda own, name: third if name == "tercio" else find(own, name)
    )

    def call(*arguments, **options):
        outputs = []
        monkeypatch.setattr("IPython.display.display", lambda data, **_: outputs.append(data))
        pregunta(*arguments, **options)
        return "\n".join(each.get("text/markdown", "FIGURA") for each in outputs)

    return call


@pytest.mark.parametrize("reply", ["0,333", " 0.333 ", ".3333", "+0,335", "0'331", "3.33e-1", 0.333, 1 / 3])
def test_a_right_answer_gets_the_working(shown, reply):
    assert "✓ Correcto.** Divide." in shown("tercio", respuesta=reply)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("", "±0.002"),
        (None, "±0.002"),
        ("−0,333", "el signo.** Es positivo."),
        ("- 0.333", "el signo"),
        ("0,3351", "fuera del margen"),
        ("0.3309", "fuera del margen"),
        (0, "ningún error conocido"),
        ("333", "ningún error conocido"),
        ("1e999", "ningún error conocido"),
        *((reply, "no es un número") for reply in ("1/3", "0.333 o 2", "0,3,3", "nan", math.inf, "9" * 99)),
        ("<b>$x$", "«&#60;b&#62;&#36;x&#36;»"),
    ],
)
def test_any_other_is_told_why_and_not_the_answer(shown, reply, words):
    text = shown("tercio", respuesta=reply)
    assert words in text
    assert "Divide" not in text


def test_the_solution_and_another_variant_can_be_asked_for(shown):
    assert "Solución: 0.333.** Divide." in shown("tercio", respuesta="?")
    assert "`variante=5`" in shown("tercio", variante=4, respuesta="1")
    assert shown("neurona") == shown("neurona", variante=1) != shown("neurona", variante=2)


def test_one_letter_is_right_and_the_figure_comes_before_the_options(shown):
    texts = [shown("frontera", respuesta=reply) for reply in ("a", "B", "c)", "(d)", "e")]
    assert sorted(text.partition("> ")[2][:3] for text in texts) == ["**✓", "**✗", "**✗", "**✗", "«e»"]
    assert texts[0].index("neurona") < texts[0].index("FIGURA") < texts[0].index("**a)**")


def test_an_option_is_also_chosen_by_its_text():
    variant = QUESTIONS["dibujo_de_armijo"].variant(1)
    for option in variant.options:
        assert marking.read(variant, option) == marking.read(variant, f" {option.lower()}") == option
    for reply in ("".join(variant.options), f"no {variant.answer}"):
        with pytest.raises(marking.IllFormed):
            marking.read(variant, reply)


def test_a_letter_is_a_letter_and_a_text_that_fits_two_options_chooses_neither():
    variant = Variant("¿?", "b", "Así.", [], options=("b", "a", "`X`", "`x`"))
    assert marking.read(variant, "a") == "b"
    with pytest.raises(marking.IllFormed):
        marking.read(variant, "x")


def test_a_title_ends_in_one_mark(shown):
    assert shown("tercio").startswith("**Un tercio.** ")
    assert shown("fuga").startswith("**¿Dónde está la fuga?** ")


def test_a_wrong_name_or_variant_is_explained():
    with pytest.raises(QuestionError, match="¿Es neurona"):
        pregunta("nuerona")
    with pytest.raises(QuestionError, match="número entero"):
        pregunta("neurona", variante="dos")


def test_an_integer_is_exact():
    seven = Variant("¿?", 7, "Cuenta.", [])
    assert [marking.matches(seven, marking.read(seven, r), 7) for r in ("7", "7,0", "7.1")] == [1, 1, 0]


def test_it_loads_neither_widgets_nor_matplotlib():
    code = "import sys; from nnetcourse.questions import pregunta; pregunta('neurona'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert b"nnetcourse.questions" in loaded
    assert not {b"ipywidgets", b"matplotlib"} & {*loaded}


def test_the_assignments_questions_keep_their_numbers():
    """A student may answer with another version than the grader has: a changed one needs a new name."""
    names = "error_medio entropia derivada delta_oculto diferencias_finitas cota_de_armijo actualizacion_bfgs"
    texts = [
        QUESTIONS[name].variant(n).statement
        for name in [*names.split(), "tipificar", "error_de_validacion"]
        for n in range(50)
    ]
    drawn = "".join(filter(str.isdigit, "".join(texts)))
    assert hashlib.sha256(drawn.encode()).hexdigest()[:12] == "8a643cf3705c"
