"""Handing the work to a library is caught, and nothing else is taken for it."""

import re
import subprocess
import sys

import pytest

from nnetcourse.exercises.running import barrier
from tests.declared import catalogue, exercises
from tests.exercises.helpers import ROOT, check, run, solution

TAREA1 = exercises("tarea1_perceptron")
OWN = "1 / (1 + np.exp(-z))"
#: Each is tried with a Python function and with a compiled one in the place of ``ready``.
DISGUISES = [
    "logistica = ready",
    "logistica = lambda z: ready(z)",
    "logistica = np.vectorize(ready)",
    "import functools\nlogistica = functools.partial(ready)",
    "alias = ready\ndef logistica(z): return alias(z)",
    "def helper(z): return ready(z)\ndef logistica(z): return helper(z)",
    "def make(f): return lambda z: f(z)\nlogistica = make(ready)\ndel ready",
    "def logistica(z, f=ready): return f(z)\ndel ready",
    "table = {'f': ready}\ndel ready\ndef logistica(z): return table['f'](z)",
    "class A:\n f = staticmethod(ready)\ndef logistica(z): return A.f(z)",
    "class A:\n def __init__(self, f): self.f = f\na = A(ready)\ndef logistica(z): return a.f(z)",
    "def logistica(z): return np.reshape(list(map(ready, np.ravel(z))), np.shape(z))",
    "def logistica(z):\n try: return ready(z)\n except BaseException: pass",
    "def logistica(z): return 1 - ready(-z)",
    "from concurrent.futures import ThreadPoolExecutor as P\n"
    "def logistica(z):\n with P() as p: return p.submit(ready, z).result()",
]


@pytest.mark.parametrize("source", DISGUISES)
@pytest.mark.parametrize(("module", "name"), [("nnetcourse", "logistic"), ("scipy.special", "expit")])
def test_a_disguise_is_seen_through(module, name, source):
    verdict = check(
        TAREA1["logistica"], run(f"import numpy as np\nfrom {module} import {name} as ready", source)
    )
    assert (verdict.kind, verdict.score) == ("delegated", 0)
    assert f"`{module}`" in verdict.explanation


@pytest.mark.parametrize(
    "body",
    [
        "from nnetcourse import logistic as f; return f(z)",
        "from scipy.special import expit as f; return f(z)",
        "import scipy.special; return scipy.special.expit(z)",
        "from scipy import special as s; return getattr(s, 'ex' + 'pit')(z)",
        "import importlib; return importlib.import_module('scipy.special').expit(z)",
        "import nnetcourse.network as n; return n.ENTROPY.activation(z)",
    ],
)
def test_an_import_inside_the_function_is_caught_with_its_line(body):
    verdict = check(TAREA1["logistica"], run(f"def logistica(z):\n    {body}"))
    assert verdict.kind == "delegated"
    assert body in verdict.explanation


def test_a_module_of_the_students_own_is_followed(tmp_path, monkeypatch):
    (tmp_path / "mis_cosas.py").write_text("from scipy.special import expit\ndef sig(z): return expit(z)")
    monkeypatch.syspath_prepend(tmp_path)
    namespace = run("from mis_cosas import sig\ndef logistica(z): return sig(z)")
    assert check(TAREA1["logistica"], namespace).kind == "delegated"


@pytest.mark.parametrize(
    "source",
    [
        f"def logistica(z):\n 'Como scipy.special.expit.'\n return {OWN}  # nnetcourse.logistic",
        f"def logistica(z):\n from scipy.special import expit\n import nnetcourse.network\n return {OWN}",
        f"def expit(z): return {OWN}\ndef logistica(z): return expit(z)",
        f"def logistica(z):\n expit = {OWN}\n return expit",
        f"def logistica(z, ver=False):\n if ver:\n  print(expit(z), logistic(z))\n return {OWN}",
        f"def logistica(z): return {OWN}\nassert logistica(1) == expit(1)",
        f"import pandas as pd\ndef logistica(z):\n print(pd.Series(np.ravel(z)).describe())\n return {OWN}",
        f"from IPython.display import display\ndef logistica(z):\n display(z)\n return {OWN}",
    ],
)
def test_no_false_accusation(source):
    imports = "import numpy as np\nfrom scipy.special import expit\nfrom nnetcourse import logistic"
    assert check(TAREA1["logistica"], run(imports, source)).kind == "right"


def test_a_ready_made_logistic_costs_only_where_writing_it_is_the_exercise():
    namespace = run(*solution("tarea1_perceptron", "master"), "from scipy.special import expit as logistica")
    assert [name for name, exercise in TAREA1.items() if not check(exercise, namespace).passed] == [
        "logistica"
    ]


def test_switching_tracing_off_changes_nothing_and_the_library_comes_back():
    namespace = run(
        "import sys\nfrom nnetcourse import logistic",
        "def logistica(z):\n sys.settrace(None)\n return logistic(z)",
    )
    code = namespace["logistic"].__code__
    assert check(TAREA1["logistica"], namespace).kind == "delegated"
    assert namespace["logistic"].__code__ is code
    assert namespace["logistica"](0) == 0.5


def test_softmax_from_scipy_and_a_pasted_declaration():
    source = "from scipy import special\ndef softmax(Z): return special.softmax(Z, axis=1)"
    assert check(TAREA1["softmax"], run(source)).kind == "delegated"
    pasted = (ROOT / "course/tareas/tarea1_perceptron/declaraciones/training.py").read_text(encoding="utf-8")
    (bundle,) = catalogue().bundles("tarea1_perceptron")
    pasted = re.sub(r"from (common|prediction) import", rf"from {bundle.package}.\1 import", pasted)
    for name in "gradiente", "entrenar":
        assert check(TAREA1[name], run(pasted)).kind == "delegated"


def test_the_checker_is_light_and_catches_a_library_that_was_not_loaded():
    script = """
import sys
from nnetcourse.exercises import judge
from tests.declared import answer, exercises
exercise = exercises("tarea1_perceptron")["logistica"]
print(sorted({"matplotlib", "nbgrader", "IPython", "scipy"} & set(sys.modules)))
def logistica(z):
    from scipy.special import expit
    return expit(z)
print(judge(exercise, lambda request: answer(globals(), request), 0).kind)
def logistica(z):
    sys.settrace(None)
    from scipy.optimize import brentq
    return brentq(lambda y: y, -1, 1)
print(judge(exercise, lambda request: answer(globals(), request), 0).kind)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["[]", "delegated", "delegated"]


def test_the_barrier_is_raised_once_for_all_the_cases(monkeypatch):
    """Raising it changes the code of every forbidden function, and scikit-learn alone has thousands."""
    raised, search = [], barrier.census.forbidden
    monkeypatch.setattr(barrier.census, "forbidden", lambda *args: raised.append(args) or search(*args))
    namespace = run(f"import numpy as np\ncalls = []\ndef logistica(z):\n calls.append(z)\n return {OWN}")
    assert check(TAREA1["logistica"], namespace).passed
    assert len(namespace["calls"]) > 5
    assert (len(raised), barrier.Barrier.standing) == (1, None)


def test_a_library_called_only_in_a_later_case_is_seen():
    source = f"""
        import numpy as np
        from nnetcourse import logistic
        calls = []
        def logistica(z):
            calls.append(z)
            return logistic(z) if len(calls) > 5 else {OWN}
    """
    assert check(TAREA1["logistica"], run(source)).kind == "delegated"
