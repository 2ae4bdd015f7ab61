"""Exercises whose reference is the master's solution, and whose cases are beside their check."""

import re
from functools import partial

import pytest

from nnetcourse.exercises import DeclarationError, judge
from nnetcourse.exercises.judging import audit, trials
from nnetcourse.exercises.keys.recording import key_cell
from nnetcourse.exercises.written import without_cases
from tests.declared import answer
from tests.exercises.helpers import run
from tests.exercises.masters import IMPORTS, master, written

DOUBLE = "def f(x):\n    return 2 * x"
STACK = """\
class Pila:
    def __init__(self):
        self.datos = []

    def meter(self, x):
        self.datos.append(x)

    def sacar(self):
        return self.datos.pop()

    def __len__(self):
        return len(self.datos)"""


def score(exercise, source):
    namespace = run(IMPORTS, source)
    return judge(exercise, lambda request: answer(namespace, request, {exercise.name: exercise}), 0).score


def arguments(exercise, draw="visible"):
    return [probe.case.args for probe in trials.drawn(exercise, draw)]


def test_each_call_is_a_case_and_the_first_is_the_example(tmp_path):
    exercise = written(tmp_path, "f", DOUBLE, "f(1)\nfor x in (2, 3):\n    print(f(x))\nassert f(4) == 8")
    assert (exercise.title, exercise.private) == ("El título", True)
    assert arguments(exercise) == [(1,), (2,), (3,), (4,)]


@pytest.mark.parametrize("draw", ["rng.random()", "np.random.rand()", "random.random()"])
def test_a_draw_is_the_same_for_everyone_and_unlike_another(draw, tmp_path):
    exercise = written(tmp_path, "f", DOUBLE, f"f({draw})", "import random")
    assert arguments(exercise, "a") == arguments(exercise, "a") != arguments(exercise, "b")


def test_a_fault_that_only_some_draws_show_fails_whatever_the_seed(tmp_path):
    cases = "for _ in range(2):\n    f(rng.integers(0, 9, 4).tolist())"
    exercise = written(tmp_path, "f", "def f(x):\n    return x.index(max(x))", cases)
    assert all(x.count(max(x)) == 1 for (x,) in arguments(exercise))  # no visible case has a tie
    namespace = run(IMPORTS, "def f(x):\n    return len(x) - 1 - x[::-1].index(max(x))")
    ask = partial(answer, namespace, known={"f": exercise})
    assert {judge(exercise, ask, seed, diagnose=False).score for seed in range(20)} == {0}


def test_only_the_cells_that_it_needs_are_run(tmp_path):
    above = ["escala = 3", "%matplotlib inline\n1 / 0", "def por(x):\n    return escala * x", "otra = 1 / 0"]
    exercise = written(tmp_path, "f", "def f(x):\n    return por(x)", "f(rng.random())", *above)
    assert [score(exercise, f"def f(x):\n    return {k} * x") for k in (3, 2)] == [1, 0]


def test_it_reads_the_data_beside_its_notebook(tmp_path):
    (tmp_path / "ventas.csv").write_text("importe\n1\n2\n6\n")
    solution, data = "def f(t):\n    return t.importe.mean()", "ventas = pd.read_csv('ventas.csv')"
    exercise = written(tmp_path, "f", solution, "f(ventas)", data)
    assert trials.example(exercise).expected == 3


def test_a_whole_number_is_not_the_next_one_however_large(tmp_path):
    solution = "def f(n):\n    return [n * n, np.array([n**3])]"
    exercise = written(tmp_path, "f", solution, "f(int(rng.integers(10**4, 10**5)))")
    answers = ("n * n", "float(n) ** 2", "n * n + 1")
    assert [score(exercise, solution.replace("n * n", each)) for each in answers] == [1, 1, 0]
    assert score(exercise, solution.replace("n**3", "n**3 - 2")) == 0


def test_options_are_variables(tmp_path):
    exercise = written(tmp_path, "f", DOUBLE, "f(rng.uniform(1, 2))\nhints = 'Dobla.'\natol = 0.1")
    assert exercise.hints == ["Dobla."]
    assert [score(exercise, f"{DOUBLE} + {more}") for more in (0.05, 0.2)] == [1, 0]


@pytest.mark.parametrize("function", ["np.sin", "lambda x: k * np.sin(x)"])
def test_a_function_may_be_an_argument(function, tmp_path):
    solution = "def f(g, x):\n    return g(x + 1) - g(x)"
    exercise = written(tmp_path, "f", solution, f"k = rng.uniform(1, 2)\nf({function}, k)")
    assert [score(exercise, solution.replace("-", sign)) for sign in "-+"] == [1, 0]


def test_a_class_is_used_as_any_code_would_use_it(tmp_path):
    cases = "p = Pila()\nfor x in (3, 4):\n    p.meter(x)\nprint('Hay', len(p))\nassert p.sacar() == 4"
    exercise = written(tmp_path, "Pila", STACK, cases)
    steps = ("p = Pila()", "p.meter(3)", "p.meter(4)", "len(p)", "p.sacar() == 4")
    assert trials.example(exercise).scenario.lines == steps
    assert [score(exercise, STACK.replace("pop()", pop)) for pop in ("pop(-1)", "pop(0)")] == [1, 0]


@pytest.mark.parametrize(
    ("solution", "cases", "cause"),
    [
        (DOUBLE, "g = 3\nprint(g)", "ninguna llamada a «f»"),
        (DOUBLE, "f(1", "no se entienden, en «f\\(1»"),
        (DOUBLE, "f(y)", "fallan en «f\\(y\\)» \\(NameError"),
        (DOUBLE, "f(1)\npistas = ['a']", "no usan «pistas»"),
        (DOUBLE, "f(1)\n### END CASES\nf(2)", "necesita su «### END CASES»"),
        (DOUBLE, "f(1)\n### END CASES\nrtol = 0.1\n### BEGIN CASES\nf(2)", "«rtol» va antes"),
        (DOUBLE.replace("f(", "g("), "f(1)", "Ninguna celda anterior a sus casos define «f»"),
        ("f = lambda x: x", "f(1)", "definida con def"),
        ("def f(x):\n    return object()", "f(1)", "no se puede comparar"),
        ("def f(x):\n    return x.pop()", "x = [1]\nf(x)", "cambia un argumento, y sus casos no lo miran"),
        ("def f(x):\n    return 2**x", "f(63)", "el límite es 2\\*\\*63 - 1"),
        (DOUBLE, "import sqlite3\nf(sqlite3.connect(':memory:'))", "de «f» fallan en .* tipo `Connection`"),
        ("k = no_existe\ndef f(x):\n    return k", "f(1)", "depende de «k = no_existe»"),
    ],
)
def test_a_slip_of_its_author_is_named(solution, cases, cause, tmp_path):
    with pytest.raises(DeclarationError, match=cause):
        trials.probes(written(tmp_path, "f", solution, cases), 0)


@pytest.mark.parametrize("begin", ["### BEGIN CASES", "# begin cases", "  ## BEGIN CASOS ##"])
def test_students_get_the_check_alone(begin):
    assert without_cases(f"comprobar()\n{begin}\nf(1)\n### END CASES\n") == "comprobar()"


VECTOR = """\
class V:
    def __init__(self, x):
        self.x = x

    def __add__(self, otro):
        return V(self.x + otro.x)

    def partes(self):
        return [V(self.x // 2), V(self.x % 2)]

    def __repr__(self):
        return f"V({self.x})"
"""


@pytest.mark.parametrize("look", ["a.x", "str(a)"])
@pytest.mark.parametrize(("step", "slip"), [("a + V(3)", "self.x + otro.x"), ("a.partes()", "self.x // 2")])
def test_an_object_that_a_step_gives_is_looked_at_as_the_others_are(look, step, slip, tmp_path):
    exercise = written(tmp_path, "V", VECTOR, f"a = V(rng.integers(5, 99))\n{look}\n{step}")
    with_more = VECTOR.replace("self.x = x", "self.x, self.mio = x, 7")
    assert [score(exercise, each) for each in (with_more, VECTOR.replace(slip, "0"))] == [1, 0]


def test_an_object_that_nothing_looks_at_is_refused(tmp_path):
    with pytest.raises(DeclarationError, match=r"«V\(1\) \+ V\(2\)» da un objeto"):
        trials.probes(written(tmp_path, "V", VECTOR, "V(1) + V(2)"), 0)


ROOT = "def f(x):\n    if x < 0:\n        raise ValueError('negativo')\n    return x**0.5"
BOARD = "def f(n):\n    return [[0] * n for _ in range(n)]"
SHARED_ROWS = " for _ in range(n)]", "] * n"


@pytest.mark.parametrize(
    ("solution", "cases", "slip"),
    [
        (ROOT, "f(rng.random())\nf(-1)", ("raise ValueError", "return str")),
        (ROOT, "f(4)\ntry:\n    f(-1)\nexcept ValueError:\n    pass", ("ValueError", "KeyError")),
        ("def f(x):\n    x.sort()", "x = [3, 1, 2]\nf(x)\nx", ("x.sort()", "sorted(x)")),
        ("def f(x, *, k=1):\n    return k * x", "f(2)\nf(3, k=4)", ("k * x", "x")),
        ("def f(n):\n    yield from range(n)", "list(f(3))\ng = f(2)\nnext(g)", ("range(n)", "range(1, n)")),
        ("def f(k):\n    return lambda x: k * x", "f(3)(rng.integers(1, 9))", ("k * x", "k + x")),
        ("def f(d):\n    return {k: v for k, v in d.items() if v}", "f({'a': 1, 'b': 0})", (" if v}", "}")),
        (
            "def f(d):\n    return dict(sorted(d.items()))",
            "f({'b': 1, 'a': 2})\nordered = True",
            ("sorted", "list"),
        ),
        ("def f(x, k=2):\n    return k * x", "f(2)\nf(3, 4)", ("k=2", "k=3")),
        ("def f(x, k=2):\n    return x", "f(3, k=4)", ("k=2", "otro=2")),
        (BOARD, "t = f(3)\nt[0][0] = 1\nt", SHARED_ROWS),
        (BOARD, "t = f(3)\nfila = t[0]\nfila += [1]\nprint(t)", SHARED_ROWS),
        (
            "def f(d):\n    return dict(d)",
            "d = {'a': 1, 'b': 2}\ne = f(d)\ndel e['a']\ne\nd",
            ("dict(d)", "d"),
        ),
        ("def f(x):\n    return x[:]", "x = [1, 2]\nr = f(x)\nx.append(9)\nr", ("x[:]", "x")),
    ],
)
def test_a_function_of_any_sort_passes_and_its_slip_does_not(solution, cases, slip, tmp_path):
    exercise = written(tmp_path, "f", solution, cases)
    assert [score(exercise, each) for each in (solution, solution.replace(*slip))] == [1, 0]


@pytest.mark.parametrize("parameters", ["x, maximo=10, minimo=0", "x, *, minimo=0, maximo=10"])
def test_an_argument_that_the_cases_name_goes_by_its_name(parameters, tmp_path):
    solution = "def f({}):\n    return min(max(x, minimo), maximo)"
    cases = "f(12)\nfor x in (1, 5, 9):\n    f(x, minimo=2, maximo=8)"
    exercise = written(tmp_path, "f", solution.format("x, minimo=0, maximo=10"), cases)
    assert score(exercise, solution.format(parameters)) == 1


def test_an_argument_that_only_an_f_string_reads_is_used(tmp_path):
    exercise = written(tmp_path, "f", "def f(x, y):\n    return f'{x}: {y}'", "f(1, 2)")
    namespace = run(IMPORTS, "def f(x, y):\n    return f'{x}'")
    verdict = judge(exercise, lambda request: answer(namespace, request, {"f": exercise}), 0)
    assert "Tu función no usa `y`." in verdict.explanation


def test_a_large_result_is_shown_with_the_digits_in_which_it_differs(tmp_path):
    exercise = written(tmp_path, "f", "def f(n):\n    return 1_696_550_000 + n", "f(431)")
    namespace = run("def f(n):\n    return 1_696_550_000.0")
    verdict = judge(exercise, lambda request: answer(namespace, request, {"f": exercise}), 0)
    assert "1696550431" in verdict.explanation and "1696550000.0" in verdict.explanation


@pytest.mark.parametrize(
    "check",
    [
        "assert np.isclose(f(x), np.sqrt(np.mean(x**2)))",
        "assert abs(f(x) - np.sqrt(np.mean(x**2))) < 1e-9",
        "cuadrados = x**2\nbueno = np.sqrt(np.mean(cuadrados))\nassert np.allclose(f(x), bueno)",
        "def g(v):\n    return np.sqrt(np.mean(v**2))\nfor k in (1, 2):\n    np.isclose(f(k * x), g(k * x))",
    ],
)
def test_a_formula_that_a_result_is_set_against_is_in_no_step(check, tmp_path):
    solution = "def f(x):\n    return (x @ x / len(x)) ** 0.5"
    exercise = written(tmp_path, "f", solution, f"x = np.array([1.0, 7.0])\n{check}")
    steps = "\n".join(trials.example(exercise).scenario.lines)
    assert (
        set(re.findall(r"[a-z]\w+", steps)) <= {"np", "array", "isclose", "allclose", "abs"}
        and "5.0" in steps
    )
    assert [score(exercise, solution.replace("0.5", power)) for power in ("0.5", "1")] == [1, 0]


def test_a_scenario_may_have_an_array_of_texts(tmp_path):
    exercise = written(tmp_path, "f", "def f(x):\n    return list(x)", "len(f(rng.choice(['a', 'b'], 6)))")
    assert trials.example(exercise).size == 0
    assert [score(exercise, f"def f(x):\n    return {each}") for each in ("[*x]", "set(x)")] == [1, 0]


@pytest.mark.parametrize("body", ["print(x)", "x.sort()"])
def test_an_exercise_with_nothing_to_compare_is_refused(body, tmp_path):
    catalogue, code = master(tmp_path, "f", f"def f(x):\n    {body}", "f([2, 1])")
    with pytest.raises(DeclarationError, match="ningún resultado que comparar"):
        key_cell(catalogue, code, {"f": 2})


def test_the_order_of_the_rows_may_count_without_that_of_the_columns(tmp_path):
    solution = "def f(t):\n    return t.sort_values('x')"
    cases = "f(pd.DataFrame({'x': [3, 1, 2], 'y': rng.random(3)}))\nordered = 'rows'"
    exercise = written(tmp_path, "f", solution, cases)
    assert [score(exercise, solution + end) for end in ("[['y', 'x']]", "[::-1]")] == [1, 0]


@pytest.mark.parametrize("block", ["if len(p) == 0:", "while len(p) < 2:", "with nullcontext():"])
def test_the_lines_of_a_block_are_compared_too(block, tmp_path):
    cases = f"p = Pila()\n{block}\n    p.meter(3)\n    p.datos"
    exercise = written(tmp_path, "Pila", STACK, cases, "from contextlib import nullcontext")
    assert [score(exercise, STACK.replace("append(x)", each)) for each in ("append(x)", "append(0)")] == [
        1,
        0,
    ]


DISTINCT = "def f(x):\n    return sorted(set(x))"


@pytest.mark.parametrize(
    "cases",
    [
        "for n in (9, 12):\n    sorted(f(rng.integers(0, 5, n).tolist()))",
        "r = f([3, 1, 3])\nprint(f'Da {sorted(r)}')",
        "r = f([3, 1, 3])\nr = sorted(r)\nr",
        "sin_leer = sorted(f([3, 1, 3]))",
        "assert sorted(f([3, 1, 3])) == [1, 3]",
        "[sorted(f(rng.integers(0, 5, n))) for n in (9, 12)]",
        "for x in sorted(f([1, 3, 3])):\n    x",
        "def mira(x):\n    print(len(f(x)))\nmira([3, 1, 3])",
    ],
)
def test_what_surrounds_a_call_is_compared_with_it(cases, tmp_path):
    exercise = written(tmp_path, "f", DISTINCT, cases)
    answers = ("sorted(set(x))[::-1]", "list(x)")
    assert [score(exercise, f"def f(x):\n    return {each}") for each in answers] == [1, 0]


@pytest.mark.parametrize(
    "cases", ["r = f(1)\nprint(f'Da {r}')\nf(r)", "[f(x) for x in (1, 2)]", "f(f(1))", "r = f(1)\ns = f(2)"]
)
def test_results_that_are_only_shown_are_still_calls(cases, tmp_path):
    assert sorted(arguments(written(tmp_path, "f", DOUBLE, cases))) == [(1,), (2,)]


@pytest.mark.parametrize("cases", ["mitad(f(1))", "sum(f(rng.random()) for _ in range(3))"])
def test_the_reference_never_answers_for_the_student(cases, tmp_path):
    with pytest.raises(DeclarationError, match="se calcularía con tu solución"):
        written(tmp_path, "f", DOUBLE, cases, "def mitad(x):\n    return x / 2")


@pytest.mark.parametrize(
    "emptying",
    [
        "while len(p):\n    print(p.sacar())",
        "if len(p):\n    display(f'Sale {p.sacar()}')",
        "try:\n    while True:\n        print('Sale', p.sacar())\nexcept IndexError:\n    pass",
        "for x in [p.sacar(), p.sacar()]:\n    print(x)",
    ],
)
def test_what_a_block_prints_is_compared(emptying, tmp_path):
    exercise = written(tmp_path, "Pila", STACK, f"p = Pila()\np.meter(3)\np.meter(4)\n{emptying}")
    assert [score(exercise, STACK.replace("pop()", pop)) for pop in ("pop(-1)", "pop(0)")] == [1, 0]


TWO = f"{DOUBLE}\ndef g(x):\n    return x / 2"
SAVING = "def f(x, ruta):\n    np.savetxt(ruta, x)\n    return len(x)"
FILLING = "agenda = {}\ndef f(n):\n    agenda[n] = 1\n    return n"
SORTING = "def f(x):\n    x.sort()\n    return len(x)"


@pytest.mark.parametrize(
    ("solution", "start", "line"),
    [
        (TWO, "t = 3\nf(t)", "g(t)"),
        (TWO, "f(1)", "assert g(4) == 2"),
        (TWO, "t = 3", "print(f(t), g(t))"),
        (TWO, "t = 3", "assert f(t) == 6 and g(t) == 1.5"),
        (TWO, "t = 3\nround(f(t))\nr = g(t)", "print(r)"),
        (TWO, "f(1)\n### END CASES\n### BEGIN CASES", "g(1)"),
        (SAVING, "f([1], 's.txt')", "open('s.txt').read()"),
        (SAVING, "ruta = 's.txt'\nf(np.ones(2), ruta)", "np.loadtxt(ruta)"),
        (FILLING, "n = 3\nf(n)", "agenda[n]"),
        (f"{SORTING}\ndef g(x):\n    return x[0]", "x = [2, 1]\nf(x)", "g(x)"),
        ("class f:\n    x = 1\ndef g(x):\n    return x", "f().x", "g(4)"),
    ],
)
def test_a_line_that_would_check_nothing_is_quoted(solution, start, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DeclarationError, match=re.escape(f"«{line}» no se comprobaría")):
        written(tmp_path, "f", solution, f"{start}\n{line}")


def test_two_checks_in_a_cell_share_its_cases(tmp_path):
    cases = "f(1)\nf(4)\ng(2)\n### END CASES\ncomprobar('ta', 'g')\n### BEGIN CASES\ng(3)"
    catalogue, _ = master(tmp_path, "f", TWO, cases)
    assert [arguments(catalogue.exercise("ta", name)) for name in "fg"] == [[(1,), (4,)], [(2,), (3,)]]


def test_an_argument_may_be_made_of_objects_that_the_cases_prepare(tmp_path):
    cases = "a, b = Pila(), Pila()\nb.meter(K * rng.integers(1, 9))\na.meter(b)\nf(a)"
    solution = "def f(p):\n    return p.datos[0].datos"
    earlier = "comprobar('ta', 'Pila')\n### BEGIN CASES\nlen(Pila())\n### END CASES"
    assert trials.example(written(tmp_path, "f", solution, cases, "K = 2", STACK, earlier)).expected[-1]


def test_lines_that_prepare_or_repeat_the_arguments_are_no_checks(tmp_path):
    cases = "for i, n in enumerate([1, 2]):\n x = [0] * n\n rng.shuffle(x)\n print(i + 1, len(x), f(x))\n x"
    assert arguments(written(tmp_path, "f", DOUBLE, cases)) == [([0],), ([0, 0],)]


@pytest.mark.parametrize(
    "cases",
    [
        "x = rng.integers(0, 99, 9).tolist()\nf(x)\nx",
        "x = [3, 1, 2]\nk = f(x)\nk, np.array(x)",
        "x = list(range(9))\nrng.shuffle(x)\nf(x)\nx",
        "for x in ([3, 1], [5, 4]):\n    f(x)\n    x",
        "filas = [[3, 1], [5, 4]]\nfor x in filas:\n    f(x)\nfilas",
        "f(datos)\ndatos",
    ],
)
def test_a_function_may_change_its_argument_and_return_a_value(cases, tmp_path):
    exercise = written(tmp_path, "f", SORTING, cases, "datos = [3, 1, 2]")
    answers = (SORTING, SORTING.replace("x.sort()", "sorted(x)"), SORTING.replace("len(x)", "0"))
    assert [score(exercise, each) for each in answers] == [1, 0, 0]


GCD = "def f(a, b):\n    return f(b, a % b) if b else a"


@pytest.mark.parametrize(
    ("forbidden", "imports", "used", "points"),
    [
        ("'math'", "import math", "math.gcd(a, b)", 0),
        ("'math'", "from math import gcd as mcd", "mcd(a, b)", 0),
        ("'math'", "import math", "math.pi, 'math'", 1),
        ("'math.gcd'", "import math", "math.gcd(a, b)", 0),
        ("'math.gcd'", "import math", "math.sqrt(a)", 1),
        ("'itertools'", "import itertools", "itertools.combinations([a, b], 2)", 0),
        ("'itertools'", "from itertools import chain", "chain.from_iterable([])", 0),
        ("'bisect'", "import bisect", "bisect.bisect([a], b)", 0),
        ("'random'", "from random import random", "random()", 0),
        ("'statistics'", "import statistics, math", "math.sqrt(a)", 1),
        ("'sorted'", "", "sorted([a, b])", 0),
        ("'numpy.gcd'", "", "np.gcd.reduce([a, b])", 0),
        ("'numpy.mean'", "", "np.mean([a, b])", 0),
        ("'numpy.mean'", "", "np.sum([a, b])", 1),
    ],
)
def test_what_is_compiled_can_be_forbidden(forbidden, imports, used, points, tmp_path):
    exercise = written(tmp_path, "f", GCD, f"f(12, 18)\nforbidden = [{forbidden}]")
    audit.require_enforceable(exercise)
    assert score(exercise, f"{imports}\n" + GCD.replace("return", f"{used}\n    return")) == points


@pytest.mark.parametrize("entry", ["'np.mean'", "'math.gdc'", "'numpy.ndarray.sort'", "list.sort"])
def test_what_cannot_be_forbidden_is_refused(entry, tmp_path):
    catalogue, code = master(tmp_path, "f", GCD, f"f(12, 18)\nforbidden = [{entry}]")
    with pytest.raises(DeclarationError, match="«f» no puede prohibir"):
        key_cell(catalogue, code, {"f": 2})


DRAWS = "for _ in range(4):\n    f(rng.uniform(1, 9))"


@pytest.mark.parametrize(
    "result", ["x, E", "{'x': x, 'E': E}", "np.array([[x, E]] * 20)", "pd.DataFrame({'x': [x], 'E': [E]})"]
)
def test_a_tiny_value_needs_a_tolerance_of_its_own(result, tmp_path):
    solution = f"def f(x):\n    E = 3e-19 * x\n    return {result}"
    with pytest.raises(DeclarationError, match="pon atol = 0"):
        key_cell(*master(tmp_path, "f", solution, DRAWS), {"f": 2})
    exercise = written(tmp_path, "f", solution, f"{DRAWS}\natol = 0")
    audit.require_tolerance(exercise)
    assert [score(exercise, solution.replace("* x", each)) for each in ("* x", "/ x")] == [1, 0]


def test_rounding_noise_is_no_tiny_value(tmp_path):
    solution = "def f(x):\n    return x, np.sin(x) ** 2 + np.cos(x) ** 2 - 1 + (np.exp(np.log(x)) - x)"
    exercise = written(tmp_path, "f", solution, DRAWS)
    assert any(probe.expected[1] for probe in trials.probes(exercise, "audit"))
    audit.require_tolerance(exercise)
    assert score(exercise, "def f(x):\n    return x, 0") == 1


@pytest.mark.parametrize("kind", ["int", "bool", "float"])
@pytest.mark.parametrize("given", ["np.array(m)", "[np.array(f) for f in m]", "pd.DataFrame(m)"])
def test_arrays_of_any_type_stand_for_lists(kind, given, tmp_path):
    rows = f"def f(n):\n    m = [[{kind}(i * (j + 1)) for j in range(n)] for i in range(n)]\n    return "
    exercise = written(tmp_path, "f", rows + "m", "f(2)\nf(3)")
    assert [score(exercise, rows + each) for each in (given, f"np.transpose({given})")] == [1, 0]


@pytest.mark.parametrize(
    ("given", "result", "look"),
    [
        ("R = namedtuple('R', 'a b')", "R(x, 2 * x)", ""),
        ("R = namedtuple('R', 'a b')", "R(x, 2 * x)", ".b"),
        ("class R(NamedTuple):\n    a: float\n    b: float", "R(x, 2 * x)", ""),
        ("", "defaultdict(lambda: 0, b=2 * x)", ""),
    ],
)
def test_a_result_of_the_notebooks_own_type_has_a_key(given, result, look, tmp_path):
    given = f"from collections import defaultdict, namedtuple\nfrom typing import NamedTuple\n{given}"
    solution = f"{given}\ndef f(x):\n    return {result}"
    catalogue, code = master(tmp_path, "f", solution, f"f(rng.random()){look}")
    assert key_cell(catalogue, code, {"f": 2})
    exercise = catalogue.exercise("ta", "f")
    assert [score(exercise, solution.replace("2 *", each)) for each in ("2 *", "3 *")] == [1, 0]


@pytest.mark.parametrize(
    ("above", "cases"),
    [
        ("x = np.loadtxt(Path('datos') / 'x.txt')", "f(x)"),
        ("import os", "f(float(open(os.path.join('datos', 'x.txt')).read()))"),
    ],
)
def test_a_file_whose_path_is_put_together_is_seen_once_it_is_listed(above, cases, tmp_path):
    (tmp_path / "datos").mkdir()
    (tmp_path / "datos/x.txt").write_text("4")
    above = f"from pathlib import Path\n{above}"
    with pytest.raises(DeclarationError, match=r"datos/x\.txt existe") as refusal:
        written(tmp_path, "f", DOUBLE, cases, above)
    (tmp_path / "curso.toml").write_text(str(refusal.value).partition("bajo ")[2].replace(", ", "\n", 1))
    assert trials.example(written(tmp_path, "f", DOUBLE, cases, above)).expected == 8


def test_only_a_variable_that_the_reference_does_not_read_is_blamed(tmp_path):
    given = "IVA, datos = 0.21, 5"
    exercise = written(tmp_path, "f", "def f(x):\n    return x * IVA", "f(datos)\nf(rng.random())", given)
    namespace = run(given, "def f(x):\n    return (datos * IVA) ** 9 + 77")
    verdict = judge(exercise, lambda request: answer(namespace, request, {"f": exercise}), 0)
    assert re.findall(r"`(\w+)` no es un argumento", verdict.explanation) == ["datos"]


def test_a_given_class_is_to_be_copied_among_the_cases(tmp_path):
    solution, cases = "def f(v):\n    return 2 * v.x", "f(V(rng.integers(1, 9)))"
    with pytest.raises(DeclarationError, match=r"clase «V», que no es un ejercicio\. Copia su definición"):
        written(tmp_path, "f", solution, cases, VECTOR)
    exercise = written(tmp_path, "f", solution, VECTOR + cases, VECTOR)
    assert [score(exercise, solution.replace("2", each)) for each in "23"] == [1, 0]
