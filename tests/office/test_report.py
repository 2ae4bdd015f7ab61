"""The class report, and its leads."""

import ast
import inspect
import re

import pytest
from bs4 import BeautifulSoup

from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.results.similarity import WHOLE, Similarity
from nnetcourse.network import activations, propagation
from tests.office.helpers import (
    ANA,
    CLASS,
    EVA,
    LUIS,
    PERCEPTRON,
    ROOT,
    XOR,
    graded_class,
    grades_of,
    moodle,
    parts_of,
    pretend_graded,
    published,
)

PROSE = (
    "Con mi semilla el error pasa de trece centésimas a poco más de doce, y ahí se queda durante casi todas "
    "las épocas, porque las cuatro salidas se arrastran juntas hacia un medio sin llegar a separarse nunca."
)
LONG = """\
def f(w, X, t, paso):
    historia, k = [], 0
    while k < len(X) and not np.isnan(w).any():
        g = [sum(x[j] * (1 / (1 + np.exp(-x @ w)) - y) for x, y in zip(X, t)) for j in range(len(w))]
        w = np.array([a - paso * b for a, b in zip(w, g)])
        historia.append(float(max(map(abs, g))))
        k += 1
    return w, historia[::-1]
"""


def disguised(source):
    """Other names, a comment and another layout."""
    return "# Mi versión\n" + re.sub(r"\b(historia|g|paso|k|x|y)\b", r"mi_\1", ast.unparse(ast.parse(source)))


def leads(answers, parts=None, stub=""):
    similarity = Similarity(
        parts or [Part("f-test", ("f",), "", stub, False, True), Part("p", (), "", "", True, False)]
    )
    for student, own in answers.items():
        similarity.add(student, own)
    return {(lead.part, lead.students, lead.library.rpartition(" ")[2]) for lead in similarity.leads()}


def others(count):
    return {
        f"s{n}": {"f": "def f(z):\n    return 1 / (1 + np.exp(-z))", "p": "No aprende."} for n in range(count)
    }


def solved(style):
    source = (ROOT / "tests" / "exercises" / "answers" / PERCEPTRON / f"{style}.py").read_text("utf-8")
    return {
        node.name: ast.unparse(node) for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)
    }


@pytest.mark.parametrize("size", [2, 6, 300])
def test_short_answers_raise_nothing(size):
    assert not leads(others(size))


@pytest.mark.parametrize("size", [0, 30])
def test_a_disguised_copy_is_a_lead(size):
    changed = disguised(LONG).replace("[::-1]", "")
    assert leads(others(size) | {"a": {"f": LONG}, "b": {"f": changed}}) == {("f", ("a", "b"), "")}


def test_what_most_of_the_class_writes_is_no_lead():
    assert not leads(others(10) | {f"m{n}": {"f": LONG} for n in range(20)})


def test_code_that_the_notebook_gave_is_no_lead():
    given = inspect.getsource(propagation.backward)
    assert not leads(others(30) | {"a": {"f": given}, "b": {"f": given}}, stub=given)


def test_a_copied_explanation_is_a_lead():
    answers = {"a": {"p": PROSE}, "b": {"p": PROSE.upper().replace("NUNCA", "JAMÁS")}}
    assert leads(others(5) | answers) == {("p", ("a", "b"), "")}


@pytest.mark.parametrize(
    ("function", "dress"), [(activations.softmax, str), (propagation.backward, disguised)]
)
def test_the_librarys_source_is_a_lead(function, dress):
    assert leads({"a": {"f": dress(inspect.getsource(function))}}) == {("f", ("a",), function.__name__)}


def test_short_answers_add_up_when_a_whole_notebook_is_copied(empty_course):
    parts = parts_of(empty_course, PERCEPTRON)
    usual, own = (
        {part.name: solved(style)[part.name] for part in parts if part.code} for style in ("first", "second")
    )
    found = leads({f"s{n}": usual for n in range(20)} | {"a": own, "b": own}, parts)
    assert (WHOLE, ("a", "b"), "") in found
    assert {students for _, students, _ in found} == {("a", "b")}


@pytest.mark.parametrize(
    "source", ["def f(:", "\0", "(" * 9000, "def f():\n return " + "-" * 9000 + "1"], ids=len
)
def test_code_that_does_not_parse_is_passed_over(source):
    assert not leads({"a": {"f": source}, "b": {"f": source}})


def section(done, name):
    page = BeautifulSoup(done.report.read_text("utf-8"), "html.parser")
    return " ".join(page.select_one(f"#{name}").get_text(" ").split())


def test_the_figures(course, tmp_path):
    people = [*CLASS, (104, "Noa Ejemplo", "noa@example.org")]
    graded_class(course, tmp_path, {ANA: 1, LUIS: 0.5, EVA: 0, "noa@example.org": "Solo hay un PDF."}, people)
    done = published(course, XOR)
    assert "Media 5; mediana 5. Llegan al 5: 2 de 3. 1 0–1 1–2 2–3 3–4 4–5 1 5–6" in section(done, "notas")
    assert "gradientes 33 % (1 de 3) 1,5 / 3" in section(done, "ejercicios")
    assert "signo cambiado sigmoide 08_xor 2" in section(done, "errores")
    assert "Noa Ejemplo noa@example.org Solo hay un PDF." in section(done, "revisar")


def test_a_lead_changes_no_mark_and_reaches_no_student(course, tmp_path):
    collect(course, XOR, *moodle(tmp_path))
    copies = {ANA: {"pregunta-1": PROSE}, LUIS: {"pregunta-1": PROSE}, EVA: {}}
    pretend_graded(course, XOR, dict.fromkeys(copies, 1), copies.get)
    said = section(published(course, XOR), "parecidos")
    assert f"{ANA} Luis Pérez Ejemplo {LUIS} pregunta-1: 100 %" in said
    assert set(grades_of(course).values()) == {10}
    assert "Luis" not in course.feedback(ANA, XOR).read_text("utf-8")
