"""Which answers raise a lead, and which do not."""

import ast
import dataclasses
import inspect
import random
import traceback
from functools import cache

import pytest

from nnetcourse.exercises import registry
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.handout.generation import generate
from nnetcourse.grading.results import library
from nnetcourse.grading.results.copies import WHOLE, Copies
from nnetcourse.grading.results.similarity import _Index
from nnetcourse.grading.results.traits import of_code
from nnetcourse.network import activations, propagation
from tests.courses import drop_calculations
from tests.declared import ASSIGNMENTS
from tests.exercises.helpers import SET
from tests.office.copiers import DISGUISES, disguised, independent, junk, planted, reworded, scored
from tests.office.helpers import ROOT, XOR, parts_of

PROSE = (
    "Con mi semilla el error pasa de trece centésimas a poco más de doce, y ahí se queda durante casi todas "
    "las épocas. Las cuatro salidas se arrastran juntas hacia un medio sin llegar a separarse nunca."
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


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    course = init(tmp_path_factory.mktemp("copies") / "curso").course
    # The question as the two classes of ``data/`` had it: what they repeat of it is no sign of copying.
    drop_calculations(course.source(XOR))
    generate(course, XOR)
    return {assignment: parts_of(course, assignment) for assignment in ASSIGNMENTS}


@cache
def readable(assignment):
    return library.of(registry.packaged(), [assignment])


def leads(answers, parts=None, stub="", assignment=XOR):
    parts = parts or [Part("f-test", ("f",), "", stub, False, True), Part("p", (), "", "", True, False)]
    copies = Copies(parts, readable(assignment))
    for student, own in answers.items():
        copies.add(student, own)
    return copies.leads()


def named(*arguments, **options):
    return [set(lead.students) for lead in leads(*arguments, **options)]


def others(count):
    short = {
        "f": "def f(z):\n    return 1 / (1 + np.exp(-z))",
        "p": "No aprende: el error se queda en 0.125.",
    }
    return {f"s{n}": short for n in range(count)}


def functions(assignment, style):
    source = (ROOT / "tests" / "exercises" / "answers" / assignment / f"{style}.py").read_text("utf-8")
    return [(f.name, ast.unparse(f)) for f in ast.parse(source).body if isinstance(f, ast.FunctionDef)]


def solved(assignment, style, parts):
    return {name: code for name, code in functions(assignment, style) if name in {p.name for p in parts}}


def hidden(answers, rng, disguises=DISGUISES):
    return {part: disguised(code, rng, disguises) for part, code in answers.items() if "pregunta" not in part}


@pytest.mark.parametrize("size", [2, 6, 300])
def test_short_answers_raise_nothing(size, parts):
    assert not leads(others(size))
    start = {name: independent("a")["a01"][name] for name in ("sigmoide", "hacia_delante")}
    assert not leads({f"s{n}": start for n in range(size)}, parts[XOR])


@pytest.mark.parametrize("honest", [0, 30])
@pytest.mark.parametrize("size", [2, 20, 200])
def test_disguised_copies_are_one_lead_however_many(size, honest):
    rng = random.Random(size)
    ring = {f"c{n}": {"f": disguised(LONG, rng)} for n in range(size)}
    (lead,) = leads(others(honest) | ring)
    assert (lead.students, len(lead.pairs)) == (list(ring), size - 1)


def test_a_long_copy_survives_an_edit():
    edited = disguised(LONG, random.Random(0)).replace("[::-1]", "")
    assert named(others(30) | {"a": {"f": LONG}, "b": {"f": edited}}) == [{"a", "b"}]


def test_padding_outside_the_answer_hides_nothing():
    padded = f"{inspect.getsource(random.Random.sample).strip()}\n{LONG}\nprint(f(1, 2, 3, 4))"
    other = f"{LONG}\n{inspect.getsource(random.Random.choices).strip()}"
    assert named(others(5) | {"a": {"f": padded}, "b": {"f": other}}) == [{"a", "b"}]


@pytest.mark.parametrize("disguises", [(), (junk,)], ids=["identical", "with junk lines"])
@pytest.mark.parametrize("seed", range(5))
def test_five_copies_among_eleven(parts, seed, disguises):
    rng = random.Random(seed)
    finished = [own for own in independent("a").values() if "NotImplemented" not in str(own)]
    source, *honest = rng.sample(finished, 7)
    ring = {f"c{n}": hidden(source, rng, disguises) for n in range(5)}
    assert set(ring) in named(dict(zip("uvwxyz", honest, strict=True)) | ring, parts[XOR])


@pytest.mark.parametrize("seed", range(6))
def test_ten_rings_in_a_class_of_120(parts, seed):
    answers, rings = planted(independent("a", "b"), seed, replacing=True)
    missed, false = scored(leads(answers, parts[XOR]), rings)
    assert (len(answers), missed) == (120, [])
    assert len(false) <= 2


def test_120_answers_of_their_own_raise_few_leads(parts):
    """Three pairs of them wrote the same program but for its names, which nothing can tell from a copy."""
    found = leads(independent("a", "b"), parts[XOR])
    assert len(found) <= 4
    assert all(len(lead.students) <= 3 and lead.parts == [WHOLE] for lead in found)


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_assignments_copies_are_told_from_its_own_answers(parts, assignment):
    rng, own = random.Random(assignment), parts[assignment]
    answers = {style: solved(assignment, style, own) for style in ("first", "second")}
    assert not leads(answers, own)
    rings = {f"{style}{n}": hidden(answers[style], rng) for style in answers for n in range(3)}
    found = leads(answers | rings, own)
    assert sorted(lead.students for lead in found) == [[s, f"{s}0", f"{s}1", f"{s}2"] for s in answers]
    assert all(WHOLE in lead.parts for lead in found)


def test_one_long_answer_is_enough(parts):
    own = parts[assignment := "tarea3_optimizacion"]
    first, second = (solved(assignment, style, own) for style in ("first", "second"))
    (lead,) = leads({"a": first, "b": second | {"bfgs": first["bfgs"]}}, own)
    assert (lead.students, lead.parts) == (["a", "b"], ["bfgs"])


def test_code_that_the_notebook_gave_is_no_lead():
    for given in (LONG, inspect.getsource(propagation.backward)):
        assert not leads(others(30) | {"a": {"f": given}, "b": {"f": given}}, stub=given)


@pytest.mark.parametrize("size", [2, 40])
def test_a_copied_explanation_is_a_lead(size):
    rng = random.Random(size)
    ring = {f"c{n}": {"p": reworded(PROSE, rng).upper().replace("NUNCA", "JAMÁS")} for n in range(size - 1)}
    assert named(others(5) | ring | {"a": {"p": PROSE}}) == [{"a", *ring}]


def test_quoting_the_question_is_no_lead():
    question = [Part("p", (), PROSE, "", True, False)]
    assert not leads({"a": {"p": f"{PROSE} Sí."}, "b": {"p": f"{PROSE} No."}}, question)


@pytest.mark.parametrize("function", [activations.softmax, propagation.backward])
def test_the_librarys_source_is_a_lead(function):
    (lead,) = leads({"a": {"f": disguised(inspect.getsource(function), random.Random(0))}})
    assert lead.library["f"].endswith(f".py: {function.__name__}")


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_pasted_reference_is_a_lead(parts, assignment):
    rng, exercises = random.Random(0), SET[assignment]
    pasted = {name: inspect.getsource(exercise.expected) for name, exercise in exercises.items()}
    (lead,) = leads({"a": pasted}, parts[assignment], assignment=assignment)
    assert list(lead.library) == list(pasted)
    assert all(assignment in origin for origin in lead.library.values())
    assert leads({"a": hidden(pasted, rng)}, parts[assignment], assignment=assignment)[0].parts == lead.parts


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_no_answer_of_ones_own_is_taken_for_the_librarys(parts, assignment):
    part = next(part.name for part in parts[assignment] if part.code)
    sources = [code for style in ("first", "second", "wrong") for _, code in functions(assignment, style)]
    answers = {str(n): {part: code} for n, code in enumerate(sources)}
    assert [
        lead.library for lead in leads(answers, parts[assignment], assignment=assignment) if lead.library
    ] == []


def test_no_disguise_changes_a_shape_much():
    rng = random.Random(0)
    for own in independent("a").values():
        shape = of_code(own["gradientes"]).shape
        assert len(shape ^ of_code(disguised(own["gradientes"], rng)).shape) <= 0.1 * len(shape)


def test_each_answer_is_compared_with_a_few_others():
    index, shape = _Index(), frozenset(range(100))
    for number in range(500):
        index.add(number, shape - {number % 100})
    assert 0 < len(index.likely(shape)) <= 5


@pytest.mark.parametrize(
    "source",
    [
        "def f(:",
        "\0",
        "(" * 9000,
        "def f():\n return " + "-" * 9000 + "1",
        "def f():\n return a" + ".b" * 900,
    ],
    ids=len,
)
def test_code_that_cannot_be_read_is_passed_over(source):
    assert not leads({"a": {"f": source}, "b": {"f": source}})


def test_all_of_pythons_syntax_is_read():
    for module in (ast, dataclasses, traceback, registry):
        assert len(of_code(inspect.getsource(module)).shape) > 100
