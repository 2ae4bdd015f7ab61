"""The general diagnosis: what it says, and that it changes nothing else."""

import random
from contextlib import closing
from dataclasses import replace

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from nnetcourse.exercises import Interrupted, judge
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.judging.edits import kinds
from nnetcourse.exercises.keys.recording import record
from nnetcourse.exercises.running import student as running
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.grading.sandbox.session import Session
from tests.declared import answer, catalogue, exercises
from tests.exercises import corpus, mutants
from tests.exercises.helpers import EXERCISES, check, function_source, label, run, solution
from tests.exercises.test_replies import JSON
from tests.grading.helpers import needs_isolation

TAREA1 = exercises("tarea1_perceptron")
PREDECIR = TAREA1["predecir"]
SLIP = "def predecir(w, X):\n    return logistica(w[0] - X @ w[1:])"
LOCATED = "tu función supera todos los casos"


def student(*cells):
    return run(*solution("tarea1_perceptron", "master"), *cells)


@pytest.mark.parametrize("item", corpus.load("hard"), ids=lambda item: item["slip"])
def test_a_slip_that_nobody_declared_is_explained(item):
    verdict = check(*corpus.session(item))
    assert verdict.score == 0
    assert [text for text in item["says"] if text not in verdict.explanation] == [], verdict.explanation


def test_no_wrong_answer_of_the_blind_set_passes_and_no_right_one_is_refused():
    items = corpus.load("blind")
    passed = [check(*corpus.session(item), diagnose=False).passed for item in items]
    assert [item["cause"] for item, ok in zip(items, passed, strict=True) if ok != item["right"]] == []
    assert (passed.count(True), passed.count(False)) == (168, 414)


@pytest.mark.parametrize(
    ("cause", "name"),
    [
        ("Uses R's ifelse, which does not exist in NumPy", "costumbre de R: un nombre que Python no tiene"),
        ("Breaks out of the loop at a sure hit", "salida del bucle"),
        ("Fixes the width of V", "dimensión equivocada"),
        ("Z = X does not copy", "falta una copia"),
        ("The decay is added again", "sobra una operación"),
        ("Divides by X.size", "cuenta otra cosa"),
    ],
)
def test_the_slip_is_preferred_to_an_edit_that_only_makes_up_for_it(cause, name):
    (item,) = (item for item in corpus.load("blind") if item["cause"].startswith(cause))
    assert check(*corpus.session(item)).mistake == name


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("g = np.array([0, 0, 0, 0, 0, 0])", "array de enteros"),
        ("g = np.repeat(0, len(w))", "array de enteros"),
        ("M = np.full((len(tamanos), len(decaimientos)), 0)", "array de enteros"),
        ("return list(E, g)", "costumbre de R: `list`"),
    ],
)
def test_a_slip_of_type_is_named_as_such(line, name):
    item = next(item for item in corpus.load("blind") if line in item["code"])
    assert check(*corpus.session(item)).mistake == name


@pytest.mark.parametrize(
    "test",
    [
        "all(E_prueba <= E_actual + (1 - alfa) * alfa * g * d)",
        "E_prueba <= E_actual + 0.3 * alfa * (g @ d) + (c == 0.25) * 0.1",
        "E_prueba <= E_actual - c * alfa * np.abs(g * d).sum()",
    ],
)
def test_a_bound_that_is_only_near_armijos_fails_with_any_seed(test):
    code = f"def cumple_armijo(E_actual, E_prueba, g, d, alfa, c):\n    return {test}"
    exercise, namespace = corpus.session(
        {"assignment": "tarea3_optimizacion", "exercise": "cumple_armijo", "code": code}
    )
    verdicts = [judge(exercise, lambda r: answer(namespace, r), seed, diagnose=False) for seed in range(20)]
    assert {verdict.score for verdict in verdicts} == {0}


def test_the_note_on_a_stand_in_keeps_its_sentences_apart():
    item = {"assignment": "tarea0_xor", "exercise": "hacia_delante", "before": "def sigmoide(z): return z"}
    item["code"] = (
        "def hacia_delante(w, b, x):\n"
        "    h1, h2 = sigmoide(w[:2] * x[0] + w[2:4] * x[1] + b[:2])\n"
        "    return h1, h2, sigmoide(w[4] * h1 + w[5] * h2 + b[2])"
    )
    assert "en lugar de la tuya. Aquí no pierdes puntos" in check(*corpus.session(item)).explanation


def test_the_place_is_marked_and_named_but_not_mended():
    verdict = check(PREDECIR, student(SLIP))
    assert "    return logistica(w[0] - X @ w[1:])\n                          ^\n" in verdict.explanation
    assert "+" not in verdict.explanation
    assert (verdict.kind, verdict.mistake, verdict.score) == ("wrong", "signo cambiado", 0)
    assert verdict == check(PREDECIR, student(SLIP))
    assert LOCATED not in check(PREDECIR, student(SLIP), diagnose=False).explanation


def test_a_slip_in_a_helper_with_accents_in_its_line():
    cells = (
        "def suma(w, X):\n\tañadido = w[0]; return añadido - X @ w[1:]",
        SLIP.replace("w[0] - X @ w[1:]", "suma(w, X)"),
    )
    assert f"return añadido - X @ w[1:]\n{' ' * 35}^\n" in check(PREDECIR, student(*cells)).explanation


def test_it_is_located_beside_an_earlier_mistake():
    verdict = check(PREDECIR, student("def logistica(z): return z", SLIP))
    assert (verdict.mistake, verdict.stand_ins) == ("signo cambiado", ("logistica",))


def test_an_instructors_exercise_needs_no_declared_mistake(tmp_path):
    (tmp_path / "ejercicios.py").write_text(
        "import numpy as np\nfrom nnetcourse.exercises import Exercise, numbers\n"
        "def rango(x): return np.ptp(x)\n"
        "EXERCISES = [Exercise(expected=rango, title='', lesson='', example=(np.arange(3.0),), hints=(),\n"
        "    cases=lambda rng: [(numbers(rng, n),) for n in range(3, 8)])]"
    )
    verdict = check(exercises("propia", tmp_path)["rango"], run("def rango(x): return x.max() - x.mean()"))
    assert (verdict.mistake, LOCATED in verdict.explanation) == ("función equivocada", True)


def test_the_search_leaves_no_trace(capfd):
    source = """
        llamadas, cuenta = [], np.zeros(1)
        def anota(z, vistos=[]):
            global total
            total = len(llamadas); llamadas.append(np.random.rand()); vistos.append(1); cuenta[0] += 1
            return z
        def predecir(w, X):
            print(w)
            return anota(logistica(w[0] - X @ w[1:]))
    """

    def state(diagnose):
        np.random.seed(0)  # noqa: NPY002
        namespace, python = student(source), random.getstate()
        verdict = check(PREDECIR, namespace, diagnose=diagnose)
        assert (LOCATED in verdict.explanation, random.getstate()) == (diagnose, python)
        left = [namespace[name] for name in ("llamadas", "total", "cuenta")], namespace["anota"].__defaults__
        return repr((sorted(namespace), left, np.random.rand()))  # noqa: NPY002

    assert state(True) == state(False)
    assert capfd.readouterr() == ("", "")


def test_code_that_writes_a_file_is_not_run_again(tmp_path):
    def written(diagnose):
        log = tmp_path / f"{diagnose}.txt"
        source = SLIP.replace("\n", f"\n    with open({str(log)!r}, 'a') as f: f.write('x')\n")
        check(PREDECIR, student(source), diagnose=diagnose)
        return log.read_text()

    assert written(True) == written(False)


def test_edits_that_never_end_or_feed_lapack_infinities_are_dropped(capfd):
    source = """
        def predecir(w, X):
            i = 0
            while i < 2:
                i = i + 1
            np.linalg.lstsq(X / (i - 1), X[:, 0])
            return logistica(w[0] + X @ w[1:]) / i
    """
    assert LOCATED in check(PREDECIR, student(source)).explanation
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("store", ["v.append(v)", "v[i] = v", "v += [v]", "u = v.insert(0, [v])"])
def test_an_edit_that_puts_a_list_inside_itself_is_stopped(store):
    source = f"def predecir(w, X):\n    v = [0, 0, 0]\n    for i in range(3): {store}\n    return len(v)"
    request = running.request(PREDECIR, [trials.probes(PREDECIR, 0)[0].encoded])
    request |= {"task": "rehearse", "sources": [source], "tools": [], "work": 1, "calls": 1000}
    assert answer(student(), request)["runs"][0]["outcomes"][0]["error"] == "Spent"


@pytest.mark.parametrize("allowed", range(1, 6))
def test_a_search_that_is_cut_short_leaves_the_verdict(allowed):
    namespace, asked = student(SLIP), []

    def ask(request):
        asked.append(request.get("task"))
        if len(list(filter(None, asked))) >= allowed:
            raise Interrupted("Se detuvo.")
        return answer(namespace, request)

    assert judge(PREDECIR, ask, 0) == check(PREDECIR, namespace, diagnose=False)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(JSON | st.text(), st.sampled_from(["source", "data", "tools", "syntax", "runs", "work"]))
def test_whatever_the_diagnosis_is_told_the_score_stands(junk, field):
    namespace = student(SLIP)

    def ask(request):
        return answer(namespace, request) | ({field: junk} if "task" in request else {})

    verdict = judge(PREDECIR, ask, 0)
    assert verdict.score == 0 and len(verdict.explanation) < 5000


def test_the_search_sends_no_result():
    namespace, sent = student(SLIP), []
    judge(PREDECIR, lambda request: sent.append(request) or answer(namespace, request), 0)
    known = [probe.encoded for seed in (0, "repairs") for probe in trials.probes(PREDECIR, seed)]
    assert all(case in known for request in sent for case in request["cases"])
    assert {key for request in sent for key in request} - set(sent[0]) == {
        "task",
        "sources",
        "tools",
        "work",
        "calls",
    }


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return 3 * bien(w, X)", "multiplicado por 3"),
        ("return -bien(w, X) / len(X)", "dividido entre la longitud de `X`, y con el signo cambiado"),
        ("return bien(w, X) + 7", "más 7"),
        ("return bien(w, X)[::-1]", "en otro orden"),
        ("return bien(w, X)[:, None]", "solo falla su forma"),
        ("return np.append(bien(w, X), 1)", "le sobra algo al final"),
        ("return bien(w, X).round(2)", "ha perdido decimales"),
    ],
)
def test_the_difference_is_described(body, said):
    namespace = student("bien = predecir", f"def predecir(w, X): {body}")
    assert said in check(replace(PREDECIR, mistakes=()), namespace, diagnose=False).explanation


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("if w[0] > 0 && w[1] > 0: pass", "`&&` y `||` son de R"),
        ("for i in 1:3: pass", "Ese bucle es de R"),
        ("return X[, 1]", "no puede quedar vacío"),
        ("if w[0] > 0  # ¡ojo!", "Faltan los dos puntos"),
        ("return logistica(w[0] + X @ w[1:]", "sin su pareja"),
    ],
)
def test_a_cell_that_did_not_compile_comes_before_the_older_function(line, said):
    namespace = student(SLIP)
    namespace["In"] = ["", SLIP, f"def predecir(w, X):\n    {line}\n"]
    verdict = check(PREDECIR, namespace)
    assert (verdict.mistake, line in verdict.explanation, said in verdict.explanation) == (
        "error de sintaxis",
        True,
        True,
    )
    namespace["In"].append(SLIP)
    assert check(PREDECIR, namespace).mistake == "signo cambiado"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("np.ln(w)", "es `np.log`"),
        ("ln(w)", "es `np.log`"),
        ("1 / (1 + e ** -(w[0] + X @ w[1:]))", "es `np.exp`"),
        ("w[w > 0.5 & w < 2]", "cada comparación va entre paréntesis"),
        ("w[0] > 0.5 | w[1] < 2", "cada comparación va entre paréntesis"),
        ("X > 0 and X < 1", "`&`"),
        ("max(0, X @ w[1:])", "`np.maximum`"),
        ("np.max(0, X @ w[1:])", "`np.maximum`"),
        pytest.param(
            "logistica(2(w[0] + X @ w[1:]) / 2)",
            "falta el `*`",
            marks=pytest.mark.filterwarnings("ignore::SyntaxWarning"),
        ),
    ],
)
def test_a_formula_copied_from_paper_or_from_r_is_shown_the_way_out(body, said):
    explanation = check(PREDECIR, student(f"def predecir(w, X): return {body}")).explanation
    assert said in explanation
    assert "sobra" not in explanation


def test_a_constant_of_the_students_own_is_not_blamed():
    namespace = student("CERO = 0", SLIP.replace("w[0]", "w[CERO]"))
    assert "otra celda" not in check(PREDECIR, namespace).explanation


CELLS = [
    "import numpy as np\ndef logistica(z): return 1 / (1 + np.exp(-z))",
    f"%config Completer.use_jedi = False\n{SLIP}",
    "def gradiente(w, X, t):\n    return X %*% t",
]


def assert_both_are_explained(located, uncompiled):
    assert "w[0] - X @ w[1:])\n                          ^\n" in located
    assert "`%*%` es de R" in uncompiled


def test_in_a_real_kernel(tmp_path):
    checks = [f"comprobar('tarea1_perceptron', '{name}')" for name in ("predecir", "gradiente")]
    sources = ["from nnetcourse.exercises import comprobar", *CELLS, *checks]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=120, allow_errors=True).execute(cwd=tmp_path)
    assert_both_are_explained(
        *(
            "".join(out.get("text") or "".join(out.traceback) for out in cell.outputs)
            for cell in notebook.cells[-2:]
        )
    )


@needs_isolation
def test_in_the_sandbox():
    key = record(catalogue(), [f'resumen("{PREDECIR.assignment}")'], dict.fromkeys(TAREA1, 1))
    with (
        closing(Launcher([], Limits(), [], isolate=True, key=key)) as launcher,
        closing(Session(launcher, {}, 20)) as session,
    ):
        for cell in CELLS:
            session.run(cell)

        def ask(request):
            return session.ask(request["function"], request, 20)["reply"]

        assert_both_are_explained(
            *(judge(TAREA1[name], ask, 0).explanation for name in ("predecir", "gradiente"))
        )


@pytest.mark.parametrize("exercise", [e for e in EXERCISES if not e.bands], ids=label)
def test_an_edit_of_a_right_answer_that_passes_once_passes_always(exercise):
    """Otherwise a wrong answer's grade would hang on the luck of the draw."""
    namespace = run(*solution(exercise.assignment, "master"))
    code, edited = mutants.mutants(exercise, namespace, kinds.LIKELY)
    alive = mutants.passing(exercise, namespace, code, list(edited), trials.probes(exercise, 0))
    assert len(alive) < len(edited) / 2
    fresh = [probe for seed in (1, 2) for probe in trials.probes(exercise, seed) if not probe.visible]
    assert mutants.passing(exercise, namespace, code, alive, fresh) == alive


@pytest.mark.parametrize(
    ("assignment", "name", "old", "new"),
    [
        ("tarea3_optimizacion", "descenso_por_lotes", "suma / len(X)", "suma / len(w)"),
        ("tarea3_optimizacion", "retroceso", "E(w), alfa0", "E(-w), alfa0"),
        ("tarea3_optimizacion", "retroceso", ", g, d, alfa, c", ", g + 1, d, alfa, c"),
        ("tarea3_optimizacion", "descenso_con_armijo", "<= tol", "< tol"),
        ("tarea3_optimizacion", "bfgs", "np.linalg.norm(g)", "np.abs(g).max()"),
        ("tarea3_optimizacion", "actualizar_bfgs", "curvatura <= 0", "curvatura <= 1e-6"),
        ("tarea4_validacion", "medir", "> X.min(axis=0)", "> X.min(axis=0) + 1"),
        ("tarea4_validacion", "rejilla", "decay, iparte", "decay, iparte - 1"),
    ],
)
def test_a_subtle_edit_fails(assignment, name, old, new):
    source = function_source(solution(assignment, "master"), name)
    assert old in source
    namespace = run(*solution(assignment, "master"), source.replace(old, new))
    assert check(exercises(assignment)[name], namespace, diagnose=False).score == 0
