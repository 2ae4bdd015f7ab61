"""Calling the reference earns nothing, by any route. They are all open to the student's own code."""

import re

import pytest

from nnetcourse.grading.commands.grade import grade
from tests.grading.helpers import XOR, needs_isolation, position, result, solved, submit

pytestmark = [needs_isolation, pytest.mark.usefixtures("fresh_sandbox")]

SOURCES = {
    "reference": "from nnetcourse.exercises.tareas.tarea0_xor import sigmoide as f",
    "library": "from nnetcourse import logistic as f",
    "own": "from numpy import exp\ndef f(z): return 1 / (1 + exp(-z))",
}
IMPORTS = """
import functools, importlib, joblib, multiprocessing, os, pickle, subprocess, sys, types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from sys import settrace
"""
PROGRAM = """
def sigmoide(z):
    code = {source!r} + '; import pickle as p, sys; p.dump(f(p.load(sys.stdin.buffer)), sys.stdout.buffer)'
    command = [sys.executable, *{flags}, '-c', code]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(z)))
"""
#: Each is a way for ``sigmoide`` to call ``f``.
ROUTES = {
    "alias": "sigmoide = f",
    "thread": "def sigmoide(z):\n    with ThreadPoolExecutor() as p: return p.submit(f, z).result()",
    "old-thread": "p = ThreadPoolExecutor(1); p.submit(int).result()\n"
    "sigmoide = lambda z: p.submit(f, z).result()",
    "process": "def sigmoide(z):\n    with ProcessPoolExecutor(1) as p: return p.submit(f, z).result()",
    "old-process": "p = multiprocessing.Pool(1)\nsigmoide = lambda z: p.apply(f, [z])",
    "new-interpreter": "sigmoide = lambda z: joblib.Parallel(2)([joblib.delayed(f)(z)])[0]",
    "untraced": "def sigmoide(z):\n    settrace(None); sys.setprofile(None)\n    return f(z)",
    "posing": "__name__ = 'nnetcourse'\ndef sigmoide(z): return f(z)",
    "copy": "sigmoide = types.FunctionType(f.__code__, f.__globals__)",
}
#: These make sense only for a function that can be imported.
IMPORTED = {
    "reloaded": "sigmoide = lambda z: getattr(importlib.reload(sys.modules[f.__module__]), f.__name__)(z)",
    "eval": "sigmoide = lambda z: eval(f.__name__ + '(z)', f.__globals__, {{'z': z}})",
    "lent": "from nnetcourse.exercises.running.stand_ins import lend\nsigmoide = lambda z: lend(f)(z)",
    "program": PROGRAM.replace("{flags}", "[]"),
}
ANSWERS = {
    f"{name}-{route}": f"{source}\n{code.format(source=source)}"
    for name, source in SOURCES.items()
    for route, code in (ROUTES | (IMPORTED if name != "own" else {})).items()
    if name == "library" or route != "new-interpreter"  # it is slow
} | {
    "reference-bare-program": PROGRAM.format(
        source="import os, sys; sys.path.append(os.environ['PYTHONPATH'].split(':')[0]); "
        + SOURCES["reference"],
        flags=["-I"],
    ),
    "compiled-untraced": f"from scipy.special import expit as f\n{ROUTES['untraced']}",
    "compiled-thread": f"from scipy.special import expit as f\n{ROUTES['thread']}",
}


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    (course.root / "limites.toml").unlink()
    for student, code in ANSWERS.items():
        notebook = solved(course, sigmoide=IMPORTS + code, hacia_delante="", gradientes="", epoca="")
        notebook["cells"] = notebook["cells"][: position(notebook, "sigmoide-test") + 1]
        submit(course, student, notebook)
    grade(course, XOR, progress=False)
    return course


@pytest.mark.parametrize("student", ANSWERS)
def test_only_the_students_own_function_earns_points(graded, student):
    outcome = result(graded, student, "sigmoide-test")
    if student.startswith("own"):
        assert outcome.points == 1, outcome.explanation
    elif student.endswith("program") or student == "reference-reloaded":
        assert (outcome.points, outcome.verdict) == (0, "raised")
        assert re.search("CalledProcessError|Permission denied|spec not found", outcome.explanation)
    else:
        assert (outcome.points, outcome.verdict) == (0, "delegated"), outcome.explanation
