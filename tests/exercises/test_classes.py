"""A class is checked by scenarios of steps, and diagnosed as a function is."""

import base64
import re
import zlib
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnetcourse.exercises import DeclarationError, Exercise, Given, judge, steps, unrecognised
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.selfcheck.memory import Memory
from tests.declared import exercises
from tests.exercises import shop
from tests.exercises.helpers import run
from tests.exercises.shop import RIGHT, SLIPS, TAREA, edited, verdict
from tests.exercises.test_replies import JSON

KNOWN = exercises(TAREA, shop.FOLDER)
KINDS = pytest.mark.parametrize("kind", ["private", "public"])
CAJA = """
class Caja:
    def __init__(self, cosas):
        self.cosas = list(cosas)

    def meter(self, x):
        self.cosas.append(x)

    def partir(self):
        return [Caja([x]) for x in self.cosas]

    def vaciar_en(self, lista):
        lista.extend(self.cosas)
"""


def boxed(scenario, old="", new="", **options):
    """The verdict on ``Caja`` with one change, given this scenario alone."""
    assert old in CAJA
    exercise = Exercise(expected=run(CAJA)["Caja"], example=scenario, cases=lambda rng: [scenario], **options)
    return shop.judged(exercise, run(CAJA.replace(old, new)), diagnose=False)


@KINDS
def test_right_classes_pass(kind):
    for name in "Momento", "bajar", "Recortado", "Pila", "Dual", "pendiente":
        assert verdict(name, kind).kind == "right"


def test_the_expected_values_are_those_of_the_formula():
    # v = 0.75 v - 0.1 g, from 0, with g = 2 and then 4; and (3 + ε)(4 + 2ε) = 12 + 10ε.
    assert trials.example(KNOWN["Momento"]).expected == pytest.approx([None, -0.2, -0.55, -0.55])
    assert trials.example(KNOWN["Dual"]).expected[4:] == [7, 3, 7, 10]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(-2, 2), min_size=1, max_size=12), st.sampled_from(["0.5", "0.25", "0"]))
def test_the_first_step_that_differs_is_the_one_that_the_formula_gives(gradients, beta):
    def velocities(b):
        return [
            -sum(b ** (n - i) * g for i, g in enumerate(gradients[: n + 1])) for n in range(len(gradients))
        ]

    differing = np.flatnonzero(np.not_equal(velocities(Fraction(1, 2)), velocities(Fraction(beta))))
    scenario = steps("o = Momento(1, 0.5)", *(f"o.paso({g})" for g in gradients))
    exercise = Exercise(expected=KNOWN["Momento"].expected, example=scenario, cases=lambda rng: [scenario])
    found = shop.judged(exercise, run(edited("Momento", "= beta", f"= {beta}")), diagnose=False)
    assert found.passed == (not len(differing))
    assert found.passed or f"en el paso {differing[0] + 2} se esperaba" in found.explanation


def test_the_message_gives_the_line_the_steps_so_far_and_both_values():
    assert verdict("Dual", Dual=SLIPS["Dual"]).explanation == (
        "Cambiando solo lo señalado, tu clase supera todos los casos:\n"
        "    return Dual(self.valor * b.valor, self.derivada * b.valor - self.valor * b.derivada)\n"
        f"{' ' * 62}^\n"
        "Hay un signo cambiado, o una resta al revés.\n\n"
        "Con el ejemplo del enunciado:\n    x = 3.0\n    y = 4.0\n"
        "    a = Dual.variable(x)\n    b = Dual(y, 2.0)\n    resultado = a + b\n    resultado\n"
        "    resultado.valor\n    resultado.derivada\n    (a + b).valor\n    (a * b).derivada    # ← paso 8\n"
        "en el paso 8 se esperaba\n    10.0\ny con tu clase sale\n    -2.0"
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "kind", "said"),
    [
        ("Momento", "self.velocidad = self.b", "velocidad = self.b", "wrong", "no de un atributo del objeto"),
        ("Momento", "= beta", "= 0.9", "wrong", "Tu método `__init__` no usa `beta`."),
        ("Momento", "self.beta * self.velocidad", "", "mistake", "Cada paso olvida los anteriores."),
        ("Momento", "self.eta * g", "eta * g", "raised", "en esta línea de `Momento.paso`"),
        ("Momento", "velocidad", "v", "raised", "Python se detiene en este paso:\n    o.velocidad\n"),
        ("Momento", "paso(self, g)", "paso(g)", "raised", "`self`, lo pone Python"),
        ("Momento", "return self.velocidad", "", "wrong_shape", "El paso 2 da `None`"),
        ("Momento", "return self.velocidad", "raise NotImplementedError", "not_attempted", "`Momento.paso`"),
        ("Pila", "class Pila", "class Stack", "not_attempted", "No hay ninguna clase `Pila`"),
        ("Momento", "return self.v", "g *= 0; return self.v", "mutated", "cambia el contenido de `g` y `h`"),
        ("Momento", "return self.v", "exit(); return self.v", "raised", "o.paso(g)    # ← paso 2"),
        ("Momento", "return self.velocidad", "while True: g = g", "timeout", "`Momento.paso`:\n    while"),
        ("Momento", "= eta", "= __import__('statistics').mean([eta])", "delegated", "`statistics`"),
        ("Pila", 'raise IndexError("vacía")', "return", "wrong", "`IndexError`, y tu clase no lanza ninguna"),
        ("Pila", "IndexError", "ValueError", "raised", "una excepción `IndexError`, y no `ValueError`"),
        ("Pila", "IndexError", "LookupError", "raised", "caso límite (una pila vacía)"),
        ("Pila", 'raise IndexError("vacía")', "self.meter(0); raise IndexError", "wrong", "← paso 3"),
        ("Pila", "return len(self.cosas)", "raise NotImplementedError", "not_attempted", "`Pila.__len__`"),
        ("Pila", "return self.cosas.pop(0)", "raise IndexError", "raised", "`Pila.sacar`"),
        ("Dual", "__add__", "suma", "raised", "su método especial"),
        ("Dual", "Dual(self.valor + b", "(self.valor + b", "wrong_shape", "un objeto de la clase `Dual`"),
        ("Dual", "Dual(self.valor + b.valor, self.derivada + b.derivada)", "Pila()", "wrong_shape", "`Pila`"),
        ("Recortado", "-1", "0", "wrong", "Ese valor no es el que corresponde."),
    ],
)  # fmt: skip
def test_a_failure_is_named(name, old, new, kind, said):
    found = verdict(name, **{name: edited(name, old, new)})
    assert (found.kind, found.score) == (kind, 0)
    assert said in found.explanation


def test_an_exception_may_be_of_a_derived_type():
    assert verdict(
        "Pila", Pila="class Vacia(IndexError): pass\n" + edited("Pila", "IndexError", "Vacia")
    ).passed


def test_a_value_is_taken_before_the_next_step_changes_it():
    scenario = steps("c = Caja([1])", "c.cosas", "c.meter(2)", "c.partir()")
    assert boxed(scenario, "self.cosas.append(x)", "self.cosas = self.cosas + [x]").passed
    assert not boxed(scenario, "Caja([x]) for", "[x] for").passed


def test_a_value_may_be_changed_only_where_the_reference_changes_it():
    scenario = steps("c = Caja(xs)", "c.meter(2)", "c.vaciar_en(ys)", "len(ys)", xs=[1], ys=[])
    assert boxed(scenario).passed
    assert "el contenido de `xs`," in boxed(scenario, "list(cosas)", "cosas").explanation


def test_steps_have_numpy_pandas_tables_and_given_values():
    scenario = steps(
        "c = Caja(df.x)",
        "pd.Series(np.array(c.cosas), df.g)",
        "doble(c.cosas[0])",
        df=pd.DataFrame({"g": ["a", "b"], "x": [1, 2]}),
        doble=Given(np.poly1d, [2, 0], label="2x"),
    )
    assert boxed(scenario).passed
    assert "etiqueta `'a'`: tiene `2`" in boxed(scenario, "list(cosas)", "list(cosas)[::-1]").explanation


def test_a_function_can_be_checked_by_steps_on_an_earlier_class():
    own = run(CAJA, "def total(caja): return sum(caja.cosas)")
    earlier = Exercise(expected=own["Caja"], example=steps("Caja([])"), cases=None)
    scenario = steps("c = Caja([1, 2])", "total(c)")
    exercise = Exercise(
        expected=own["total"], example=scenario, cases=lambda r: [scenario], earlier=(earlier,)
    )
    found = shop.judged(exercise, run("def total(c): return c.cosas[0] + c.cosas[1]"), {"Caja": earlier})
    assert (found.passed, found.stand_ins) == (True, ("Caja",))
    assert not shop.judged(exercise, run(CAJA, "def total(c): return 4"), {"Caja": earlier}).passed


def test_a_class_that_uses_an_earlier_function_does_not_pay_for_it():
    box = CAJA.replace("list(cosas)", "sorted(doble(x) for x in cosas)")
    own = run("def doble(x): return 2 * x", box)
    earlier = Exercise(expected=own["doble"], example=(1,), cases=None)
    scenario = steps("Caja([2, 1]).cosas")
    exercise = Exercise(
        expected=own["Caja"], example=scenario, cases=lambda r: [scenario], earlier=(earlier,)
    )
    found = shop.judged(exercise, run("def doble(x): return x", box), {"doble": earlier})
    assert (found.passed, found.stand_ins) == (True, ("doble",))


@pytest.mark.parametrize(
    ("name", "uses"), [("bajar", "Momento"), ("Recortado", "Momento"), ("pendiente", "Dual")]
)
def test_a_wrong_class_costs_once_or_is_left_to_the_grader(name, uses):
    namespace = shop.notebook("public", **SLIPS)
    memory, before = Memory.of(namespace), (namespace[uses], namespace["Recortado"].__bases__)
    found = memory.check(memory.exercises(TAREA)[name])
    assert (found.passed, found.stand_ins) == (True, (uses,))
    assert (namespace[uses], namespace["Recortado"].__bases__) == before
    assert verdict(name, "private", **SLIPS).kind == "undecided"


@KINDS
def test_a_function_that_misuses_a_right_class_is_wrong(kind):
    found = verdict("bajar", kind, bajar=edited("bajar", "2 * w", "3 * w"))
    assert (found.kind, found.stand_ins) == ("wrong", ())
    assert "Cambiando solo lo señalado" in found.explanation


def test_the_public_reference_cannot_be_handed_in():
    namespace = shop.notebook("public")
    memory = Memory.of(namespace)
    exercise = memory.exercises(TAREA)["Pila"]
    namespace["Pila"] = type("Pila", (exercise.expected,), {})
    assert memory.check(exercise).kind == "delegated"


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["c = Caja(xs)"], r"paso «c = Caja\(xs\)» \(NameError"),
        (["Caja([]).cosa"], "AttributeError"),
        (["Caja()"], "TypeError"),
        (["iter(Caja([]).cosas)"], "en el paso «iter.*» un objeto de tipo `list_iterator`"),
        (["c = Caja("], "Python no entiende el paso"),
        (["c = Caja([]); c.cosas"], "una sola instrucción"),
        ([["c = Caja([])"]], "es un texto"),
        ([], "de 1 a 500 pasos"),
    ],
)
def test_the_authors_slips_are_refused(lines, said):
    with pytest.raises(DeclarationError, match=said):
        boxed(steps(*lines))


def test_a_class_needs_steps_and_no_check():
    with pytest.raises(DeclarationError, match="es una clase"):
        boxed(([1],))
    with pytest.raises(DeclarationError, match="no admite «check»"):
        boxed(steps("Caja([])"), check=print)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    JSON | st.lists(st.dictionaries(st.sampled_from(["value", "error", "bases", "steps"]), JSON), max_size=5)
)
def test_junk_in_place_of_the_steps_scores_nothing(junk):
    found = judge(KNOWN["Pila"], lambda request: {"outcomes": [{"steps": junk}] * len(request["cases"])}, 0)
    assert found.score == 0 and len(found.explanation) < 3000


def test_a_reply_that_leaves_out_its_last_steps_fails():
    scenario = steps("c = Caja([1])", "c.cosas")
    exercise = Exercise(expected=run(CAJA)["Caja"], example=scenario, cases=lambda rng: [scenario])
    assert judge(exercise, lambda request: {"outcomes": [{"steps": [{}, {"value": [1]}]}] * 3}, 0).passed
    assert judge(exercise, lambda request: {"outcomes": [{"steps": [{}]}] * 3}, 0).score == 0


def test_the_search_leaves_the_class_as_it_was():
    source = SLIPS["Momento"].replace(
        "    def paso(self, g):", "    def paso(self, g):\n        Momento.n += 1"
    )

    def calls(diagnose):
        namespace = run(source.replace("class Momento:", "class Momento:\n    n = 0"))
        found = shop.judged(KNOWN["Momento"], namespace, KNOWN, diagnose=diagnose)
        assert ("Cambiando solo" in found.explanation) == diagnose
        return namespace["Momento"].n

    assert calls(True) == calls(False)


def test_an_edit_that_calls_itself_is_stopped_early():
    source = edited("Dual", "Dual(self.valor + b.valor, self.derivada + b.derivada)", "self + b")
    request = trials.request(KNOWN["Dual"], [trials.example(KNOWN["Dual"])])
    request |= {"task": "rehearse", "sources": [source], "tools": [], "work": 1, "calls": 10**6}
    assert Memory.of(shop.notebook()).ask(request)["runs"][0]["outcomes"][0]["error"] == "Spent"


def test_code_that_sets_an_attribute_of_a_module_is_not_run_again():
    source = "import math\n" + SLIPS["Momento"].replace(
        "self.beta = beta", "self.beta = beta; math.pi = math.pi"
    )
    assert "Cambiando solo" not in verdict("Momento", Momento=source).explanation


@pytest.mark.parametrize("kind", ["private", "exam"])
def test_no_line_of_a_class_is_in_its_key_and_no_table_is_pickled(kind):
    content = zlib.decompress(base64.b64decode(re.search(r'\("(.*)"\)', shop.key(kind))[1]))
    pickles = b"".join(map(base64.b64decode, re.findall(rb'"(gA[\w+/=]+)"', content)))
    assert b"o.velocidad" in content and b"secreto" not in content + pickles
    assert b"pandas.core" not in pickles and b"DataFrame" not in pickles


def test_every_declared_mistake_is_recognised():
    assert [text for exercise in KNOWN.values() for text in unrecognised(exercise)] == []


def printed(capsys, namespace, code):
    exec(code, namespace)
    return "".join(capsys.readouterr())


def test_an_exam_says_only_whether_the_example_comes_out(capsys):
    blank = edited("Pila", "self.cosas = []", "raise NotImplementedError")
    namespace = shop.notebook("exam", Momento=SLIPS["Momento"], medias=SLIPS["medias"], Pila=blank)
    said = printed(capsys, namespace, f'resumen("{TAREA}")')
    for line in "≠ medias", "= con_zona", "= por_fecha", "≠ Momento", "○ Pila: sin hacer", "= Dual":
        assert line in said
    assert "paso" not in said


def test_a_class_has_hints(capsys):
    assert "se guarda en el objeto" in printed(capsys, shop.notebook(), f'pista("{TAREA}", "Momento")')


@pytest.mark.parametrize(
    "call", ["lambda: print(Momento(1, 0).paso(2))", "lambda C: print(C(1, 0).paso(2)), Momento"]
)
def test_a_demonstration_uses_the_reference_class_or_waits(capsys, call):
    code = f"demostrar({call})"
    assert printed(capsys, shop.notebook(), code) == "-2\n"
    said = printed(capsys, shop.notebook("public", **SLIPS), code)
    assert said.startswith("-2.0\n") and "✗ Momento" in said
    said = printed(capsys, shop.notebook("private", **SLIPS), code)
    assert said.startswith("Vuelve a esta celda") and "✗ Momento" in said


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("Dual", edited("Dual", "Dual(x, 1)", "Dual(x, 2)")),
        ("Dual", edited("Dual", "float = 0", "float = 1")),
        ("Recortado", f"{SLIPS['Momento']}\n{RIGHT['Recortado']}"),
    ],
)
def test_any_change_to_a_class_has_it_judged_again(name, source):
    before, after = (Memory.of(run(*RIGHT.values(), each)).fingerprint(name) for each in ("", source))
    assert before != after
