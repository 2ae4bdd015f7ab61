"""What the checker says to each kind of answer."""

from dataclasses import replace

import numpy as np
import pytest

from nnetcourse.exercises import Exercise, Interrupted, judge, report
from nnetcourse.exercises.declaration import DeclarationError
from nnetcourse.exercises.judging import trials
from tests.declared import answer, declared, exercises
from tests.exercises.helpers import check, run, solution

TAREA1 = exercises("tarea1_perceptron")
LOGISTICA, PREDECIR = TAREA1["logistica"], TAREA1["predecir"]
RIGHT = "1 / (1 + np.exp(-z))"
WRONG_LOGISTICA = "def logistica(z): return 1 / (1 + np.exp(z))"


def logistica(body):
    return check(
        LOGISTICA, run("import numpy as np, pandas as pd, sys, warnings", f"def logistica(z):\n {body}")
    )


@pytest.mark.parametrize(
    "body",
    [
        f"return np.asarray({RIGHT}).tolist()",
        f"return np.float32({RIGHT})",
        f"return np.longdouble({RIGHT})",
        f"return np.atleast_1d({RIGHT})",
        f"return pd.Series({RIGHT}) if np.ndim(z) == 1 else {RIGHT}",
        f"return np.asarray({RIGHT}, dtype=object)",
        f"print('x' * 30_000_000); print(z, file=sys.stderr); return {RIGHT}",
        f"warnings.warn('cuidado'); return {RIGHT}",
        f"z = np.clip(z, -30, 30); return {RIGHT}",
        "return np.exp(-np.logaddexp(0, -z))",
    ],
)
def test_any_correct_answer_passes_in_silence(body, capsys):
    assert logistica(body).kind == "right"
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        ("raise NotImplementedError", "not_attempted", "borra la línea"),
        (f"print({RIGHT})", "wrong_shape", "`return`"),
        ("return 1 / (1 + exp(-z))", "raised", "return 1 / (1 + exp(-z))\n    NameError"),
        ("return 1 / (1 + np.e ^ -z)", "raised", "`**`"),
        ("return np.linalg.inv(z)", "raised", "return np.linalg.inv(z)"),
        ("return logistica(z)", "raised", "a sí misma"),
        ("return input()", "raised", "No uses `input()`"),
        ("sys.exit(3)", "raised", "No uses `exit()`"),
        ("raise KeyboardInterrupt", "raised", "interrumpido"),
        ("return np.ones(10**15)", "raised", "memoria"),
        (
            f"return np.reshape({RIGHT}, (-1, 1))",
            "wrong_shape",
            "forma (3, 1), y se esperaba un array de forma (3,)",
        ),
        (f"return str({RIGHT})", "wrong_shape", "un texto"),
        ("return (v for v in [z])", "wrong_shape", "`generator`"),
        ("return np.zeros(10**6)", "wrong_shape", "demasiado grande"),
        ("a = []; a.append(a); return a", "wrong_shape", "demasiados niveles"),
        ("return 1j * z", "wrong_shape", "se esperaba"),
        ("return np.zeros(3)", "wrong", "siempre lo mismo"),
        ("print('pasa por aquí'); return np.tanh(z)", "wrong", "Tu función ha impreso:\n    pasa por aquí"),
        (f"return np.round({RIGHT}, 5) + 2e-6", "wrong", "0.2689414"),
        (f"z *= 1.0; y = {RIGHT}; z *= 0; return y", "raised", "array de enteros"),
        ("z *= -1; return 1 / (1 + np.exp(z))", "mutated", "`z.copy()`"),
        ("return np.array([0.2689, 0.5, 0.8808])", "hard_coded", "datos nuevos"),
        ("return [0.268941421, 0.5, 0.880797078] if np.size(z) == 3 else z", "hard_coded", "datos nuevos"),
    ],
)
def test_a_failure_is_named(body, kind, said):
    verdict = logistica(body)
    assert (verdict.kind, verdict.score, verdict.lesson) == (kind, 0, "01_perceptron_simple")
    assert said in verdict.explanation
    assert "Traceback" not in verdict.explanation and ".py" not in verdict.explanation
    assert len(report(LOGISTICA, verdict).splitlines()) < 20


def test_a_wrong_result_shows_the_example_with_both_values():
    assert logistica("return np.abs(z) / 4").explanation == (
        "Con el ejemplo del enunciado:\n    z = [-1.0, 0.0, 2.0]\n"
        "se esperaba\n    [0.2689, 0.5, 0.8808]\ny tu función devuelve\n    [0.25, 0.0, 0.5]"
    )


def test_a_missing_function_and_changed_parameters():
    assert check(LOGISTICA, {}).kind == check(LOGISTICA, {"logistica": 3}).kind == "not_attempted"
    assert "`def logistica(z):`" in check(LOGISTICA, run("def logistica(z, k): ...")).explanation
    assert check(LOGISTICA, run(f"import numpy as np\ndef logistica(z, k=1): return {RIGHT}")).passed


def test_a_variable_from_another_cell_is_pointed_out():
    cells = "import numpy as np\npesos = np.ones(9)", "def predecir(w, X): return X @ pesos[: X.shape[1]]"
    assert "no usa `w`" in check(PREDECIR, run(*cells)).explanation


def test_memorising_each_failure_shown_ends_in_its_own_message():
    table = {repr(p.args()[0]): p.expected for p in trials.probes(LOGISTICA, 0) if p.visible}
    namespace = run("def logistica(z): return tabla[repr(z)]")
    namespace["tabla"] = table
    assert {check(LOGISTICA, namespace, seed).kind for seed in range(20)} == {"hard_coded"}


@pytest.mark.parametrize("limit", [2.5, 3.0, 3.5, 3.9])
def test_a_rare_honest_bug_is_not_called_hard_coding(limit):
    namespace = run(f"import numpy as np\ndef logistica(z): z = np.minimum(z, {limit}); return {RIGHT}")
    assert {check(LOGISTICA, namespace, seed, diagnose=False).kind for seed in range(40)} == {"wrong"}


@pytest.mark.parametrize(
    "cells",
    [
        [WRONG_LOGISTICA, "def predecir(w, X): return logistica(z=w[0] + X @ w[1:])"],
        [WRONG_LOGISTICA, "def predecir(w, X, f=logistica): return f(w[0] + X @ w[1:])"],
        [WRONG_LOGISTICA, "fs = {'l': logistica}\ndef predecir(w, X): return fs['l'](w[0] + X @ w[1:])"],
        ["sig = logistica = np.vectorize(abs)", "def predecir(w, X): return sig(w[0] + X @ w[1:])"],
        ["def predecir(w, X): return logistica(w[0] + X @ w[1:])"],
        ["def logistica(z):\n while True: pass", "def predecir(w, X): return logistica(w[0] + X @ w[1:])"],
        [
            "def logistica(z):\n z[...] = 0",
            "def predecir(w, X): return [logistica(w[0] + x @ w[1:]) for x in X]",
        ],
    ],
)
def test_the_reference_stands_in_for_an_earlier_function(cells):
    namespace = run("import numpy as np", *cells)
    before = dict(namespace)
    verdict = check(replace(PREDECIR, seconds=0.2), namespace)
    assert (verdict.score, verdict.stand_ins) == (1, ("logistica",))
    assert "referencia de `logistica`" in verdict.explanation
    assert namespace == before
    assert not check(replace(LOGISTICA, seconds=0.05), namespace).passed


def test_a_wrong_logistica_costs_only_its_own_points():
    namespace = run(*solution("tarea1_perceptron", "master"), WRONG_LOGISTICA)
    assert [name for name, exercise in TAREA1.items() if not check(exercise, namespace).passed] == [
        "logistica"
    ]


def test_a_second_mistake_is_diagnosed_on_its_own():
    namespace = run("import numpy as np", WRONG_LOGISTICA, "def predecir(w, X): return logistica(X @ w[1:])")
    assert check(PREDECIR, namespace).mistake == "falta el sesgo"


def test_a_grade_depends_only_on_the_seed_and_requests_hold_no_result():
    def requests(seed):
        seen = []
        trials._drawn_once.cache_clear()
        judge(LOGISTICA, lambda request: seen.append(request) or answer({}, request), seed)
        return seen

    assert requests("secreto") == requests("secreto") != requests("otro")
    request, *others = requests("secreto")
    assert "secreto" not in repr([request, others])
    assert {len(case) for case in request["cases"]} == {1}


def test_an_interruption_costs_the_exercise_unless_an_earlier_function_caused_it():
    namespace = run(*solution("tarea1_perceptron", "master"))

    def ask(request):
        if "logistica" not in request["replaced"]:
            raise Interrupted("Ha agotado la memoria.")
        return answer(namespace, request)

    verdict = judge(LOGISTICA, ask, 0)
    assert (verdict.kind, verdict.score, verdict.explanation) == ("interrupted", 0, "Ha agotado la memoria.")
    assert judge(PREDECIR, ask, 0).passed


def test_a_cell_names_its_exercise_outright():
    assert declared("# Comprueba\ncomprobar('tarea1_perceptron', \"logistica\")\n") is LOGISTICA
    for source in "assert True", "%time 1", "comprobar(a, b)", "":
        assert declared(source) is None
    with pytest.raises(DeclarationError, match="Sus ejercicios son: sigmoide"):
        declared("comprobar('tarea0_xor', 'sigmoid')")


@pytest.fixture
def declare():
    """Check an exercise that is declared on the spot."""

    def declare(expected, source, **fields):
        cases = lambda rng: [(rng.normal(size=size),) for size in range(2, 7)]  # noqa: E731
        exercise = Exercise(
            expected=expected, title="", lesson="", example=(np.arange(3.0),), cases=cases, hints=(), **fields
        )
        return check(exercise, run("import numpy as np", source))

    return declare


def test_dicts_tuples_texts_and_booleans(declare):
    def f(x):
        return {
            "rango": (x.min(), x.max()),
            "positivo": bool(x.sum() > 0),
            "signos": ["-+"[int(v > 0)] for v in x],
        }

    answer = "def f(x): return dict(positivo=x.sum() > 0, signos=np.where(x > 0, '+', '-'), rango={})"
    assert declare(f, answer.format("[min(x), max(x)]")).kind == "right"
    assert declare(f, answer.format("[max(x), min(x)]")).kind == "wrong"
    assert "El elemento `['rango']`" in declare(f, answer.format("max(x)")).explanation
    assert "las claves ['rango', 'positivo', 'signos']" in declare(f, "def f(x): return {1: x}").explanation


def test_an_exercise_judged_by_a_property(declare):
    def f(x):
        return x[::-1]

    def shuffles(got, x):
        return None if np.allclose(np.sort(got), np.sort(x)) else "No están los mismos valores."

    assert declare(f, "def f(x): return np.roll(x, 1)", check=shuffles).kind == "right"
    assert "No están los mismos" in declare(f, "def f(x): return x + 1", check=shuffles).explanation
    assert declare(f, "def f(x): return np.tile(x, 2)", check=shuffles).score == 0
