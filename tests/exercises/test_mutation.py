"""The warning of ``build`` for cases that let a wrong answer pass."""

import pytest

from nnetcourse.exercises.judging import mutation
from tests.exercises.helpers import run
from tests.exercises.masters import master, written

MOMENTUM = """\
class f:
    def __init__(self, eta, beta):
        self.eta, self.beta, self.v = eta, beta, 0

    def paso(self, g):
        self.v = self.beta * self.v - self.eta * g
        return self.v
"""
RESET = "\n    def parar(self):\n        self.v = 0\n"
SALES = "pd.DataFrame({{'tienda': {}, 'importe': rng.integers(1, 90, 6)}})"
#: A solution; cases that are too weak, with a piece of the wrong answer that passes; and sound cases.
EXERCISES = {
    "signs": (
        "def f(t, y):\n    return np.mean(np.abs(t - y))",
        ("f(rng.uniform(5, 9, 4), rng.uniform(0, 4, 4))", "- return np.mean(np.abs(t - y))"),
        "f(rng.uniform(-9, 9, 7), rng.uniform(-9, 9, 7))",
    ),
    "order": (
        "def f(x):\n    return np.sort(x)[1]",
        ("f(np.sort(rng.normal(size=5)))", "+ return x[1]"),
        "f(rng.normal(size=7))",
    ),
    "boundary": (
        "def f(nota):\n    return nota >= 5",
        ("f(4.5)\nf(rng.uniform(5.1, 6))", "+ return nota > 5"),
        "f(5)\nf(4.9)\nf(4)\nf(rng.uniform(0, 4))\nf(rng.uniform(6, 10))",
    ),
    "branch": (
        "def f(x):\n    if len(x) == 0:\n        return 0.0\n    return sum(x) / len(x)",
        ("f(rng.integers(-9, 9, 3).tolist())", "«return 0.0»"),
        "f([])\nf([7])\nf(rng.integers(-9, 9, 3).tolist())\nf(rng.integers(-9, 9, 4).tolist())",
    ),
    "symmetry": (
        "def f(A):\n    return A.sum(axis=0)",
        ("A = rng.normal(size=(3, 3))\nf(A + A.T)", "- return A.sum(axis=0)"),
        "f(rng.normal(size=(3, 4)))",
    ),
    "groups": (
        "def f(v):\n    return v.groupby('tienda')['importe'].mean()",
        (f"f({SALES.format(list('abcdef'))})", "+ return v.groupby('tienda')['importe']."),
        f"f({SALES.format(list('abaabb'))})",
    ),
    "state": (
        MOMENTUM,
        ("m = f(0.1, 0.9)\nm.paso(rng.integers(2, 9))", "m.paso("),
        "m = f(0.1, 0.9)\nfor _ in range(3):\n    m.paso(rng.integers(-9, 9))",
    ),
    "method": (
        MOMENTUM + RESET,
        ("m = f(0.1, 0.9)\nfor _ in range(3):\n    m.paso(rng.integers(-9, 9))", "«self.v = 0»"),
        "m = f(0.1, 0.9)\nfor _ in range(3):\n    m.paso(rng.integers(-9, 9))\n"
        "m.parar()\nm.paso(2)\nm.paso(3)",
    ),
}


def weaknesses(folder, solution, cases):
    catalogue, code = master(folder, "f", solution, cases)
    exercise = catalogue.exercise("ta", "f")
    return mutation.weaknesses(exercise, catalogue.solution(exercise, code), "0")


@pytest.mark.parametrize("kind", EXERCISES)
def test_weak_cases_are_told_with_what_they_let_pass(kind, tmp_path):
    solution, (cases, wrong), _ = EXERCISES[kind]
    (warning,) = weaknesses(tmp_path, solution, cases)
    assert wrong in warning


@pytest.mark.parametrize("kind", EXERCISES)
def test_sound_cases_get_no_warning(kind, tmp_path):
    solution, _, cases = EXERCISES[kind]
    assert weaknesses(tmp_path, solution, cases) == []


def test_cases_that_never_change_can_be_copied(tmp_path):
    (warning,) = weaknesses(tmp_path, "def f(x):\n    return 3 * x", "f(2.5)\nf(-7)")
    assert "siempre los mismos" in warning


def test_cases_with_one_result_let_a_constant_pass(tmp_path):
    (warning,) = weaknesses(tmp_path, "def f(n):\n    return n % 2 == 0", "f(3)\nf(2 * rng.integers(99) + 1)")
    assert "dan lo mismo" in warning


def test_what_a_solution_prints_is_said_not_to_count(tmp_path):
    solution = MOMENTUM + "\n    def mostrar(self):\n        print(self.v)\n"
    (warning,) = weaknesses(tmp_path, solution, EXERCISES["state"][2] + "\nm.mostrar()")
    assert "«print(self.v)»" in warning


@pytest.mark.parametrize(
    ("result", "shown", "warned"),
    [
        ("list(set(x))", "f(x)", True),
        ("max(set(x), key=x.count)", "f(x)", True),
        ("np.argsort(x)", "f(x)", True),
        ("max(x, key=lambda v: v % 2)", "f(x)", True),
        ("pd.Series(x).idxmax()", "f(x)", True),
        ("list(pd.Series(x).nlargest(2))", "f(x)", False),
        ("list(set(x))", "sorted(f(x))", False),
        ("sorted(set(x))", "f(x)", False),
    ],
)
def test_a_result_that_rests_on_an_arbitrary_order_is_told(result, shown, warned, tmp_path):
    cases = f"for n in (4, 40):\n    x = rng.integers(0, 5, n).tolist()\n    {shown}"
    found = weaknesses(tmp_path, f"def f(x):\n    return {result}", cases)
    assert sum("depende del orden" in warning for warning in found) == warned


def test_a_format_rounds_too(tmp_path):
    found = weaknesses(tmp_path, "def f(p):\n    return f'{p * 1.21:.2f}'", "f(63.5)\nf(rng.uniform(1, 99))")
    assert sum("redondea" in warning for warning in found) == 1


def test_an_order_that_does_not_count_lets_the_argument_pass(tmp_path):
    (warning,) = weaknesses(tmp_path, "def f(s):\n    return s.sort_values()", "f(pd.Series(rng.random(5)))")
    assert "ordered" in warning


def test_signs_that_the_solution_does_not_handle_are_not_asked_for(tmp_path):
    assert (
        weaknesses(
            tmp_path,
            "def f(x):\n    return (x > 0).sum()",
            "f(np.array([0, 0.5, 1, rng.random()]))\nf(np.zeros(2))",
        )
        == []
    )


def test_a_solution_that_never_ends_on_other_arguments_holds_nothing_up(tmp_path):
    collatz = """\
def f(n):
    pasos = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        pasos += 1
    return pasos"""
    assert weaknesses(tmp_path, collatz, "f(6)\nf(1)\nf(int(rng.integers(2, 30)))") == []


@pytest.mark.parametrize(
    "argument",
    [
        "pd.Series(pd.Categorical(['a', 'b', 'a']))",
        "pd.Series(pd.Categorical([3, 4, 3]))",
        "pd.Series([3, None, 4], dtype='Int64')",
        "pd.Series(pd.date_range('2026-01-01', periods=3, tz='UTC'))",
        "pd.DataFrame({'a': ['x', 'y'], 'b': [1.5, np.nan], 'c': [True, False]}, index=[7, 7])",
        "np.array([3, 4], dtype=np.uint8)",
        "[10**18, 2]",
        "[[1, 2.5], ['a'], {'b': (2, 3)}]",
        "'texto'",
        "{2, 3}",
    ],
)
def test_any_argument_can_be_varied(argument, tmp_path):
    solution = "def f(x, y):\n    return len(x) * abs(y)"
    found = weaknesses(tmp_path, solution, f"f({argument}, rng.uniform(1, 9))")
    assert len(found) == 1


@pytest.mark.parametrize(
    ("result", "option", "is_told"),
    [
        ("round(0.1 * n * 1.21, 2)", "", True),
        ("np.round(0.1 * n * 1.21, 2)", "", True),
        ("np.float64(0.1 * n * 1.21).round(2)", "", True),
        ("round(0.1 * n * 1.21, 2)", "atol = 0.011", False),
        ("round(n / 7, 2)", "", False),
    ],
)
def test_a_rounding_that_falls_on_a_tie_is_told(result, option, is_told, tmp_path):
    cases = f"for n in rng.integers(1, 99, 4):\n    f(int(n))\n{option}"
    found = weaknesses(tmp_path, f"def f(n):\n    return {result}", cases)
    assert any("redondea" in warning for warning in found) == is_told


def test_results_that_are_mostly_below_the_tolerance_are_told(tmp_path):
    cases = "f(2)\nfor n in rng.integers(35, 60, 4):\n    f(int(n))"
    assert "pon atol = 0" in weaknesses(tmp_path, "def f(n):\n    return 0.5**n", cases)[0]


def test_a_line_that_moves_is_shown_among_the_others(tmp_path):
    solution = (
        "def f(a, b):\n    if a == 0:\n        return 0\n    if b < 0:\n        return 1\n    return a + b"
    )
    code = mutation._Mutation(written(tmp_path, "f", solution, "f(1, 2)"), run(solution), "0")
    first, *rest = solution.split("\n")
    shown = code._difference("\n".join([first, *rest[2:4], *rest[:2], rest[4]]))
    assert [line[6:] for line in shown.split("\n") if line[4] != "+"] == [first, *rest]


@pytest.mark.parametrize(("option", "count"), [("", 1), ("\nordered = 'rows'", 0)])
def test_a_solution_that_sorts_its_table_is_asked_whether_the_order_counts(option, count, tmp_path):
    solution = "def f(s):\n    return s.sort_values(ascending=False).head(3)"
    warnings = weaknesses(tmp_path, solution, f"f(pd.Series(rng.random(7))){option}")
    assert sum("ordena su tabla" in warning for warning in warnings) == count
