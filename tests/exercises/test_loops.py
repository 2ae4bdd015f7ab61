"""An endless loop ends with a message, whatever it catches."""

import gc
import sys
import threading
import time
from dataclasses import replace

import pytest

from nnetcourse.exercises import judge
from nnetcourse.exercises.running import barrier, watch
from tests.declared import answer, exercises
from tests.exercises.helpers import check, run

LOGISTICA = replace(exercises("tarea1_perceptron")["logistica"], seconds=0.05)
LOOPS = {
    "plain": "while True: pass",
    "printing": "while True: print('x' * 1000)",
    "comprehension": "return [0 for _ in iter(int, 1) if False]",
    "bare except": "while True:\n  try:\n   while True: z = z + 0\n  except: pass",
    "nested excepts": "while 1:\n  try:\n   while 1:\n    try: gira()\n    except: continue\n  except: 0",
    "keeps the exception": "k = []\n while True:\n  try: gira()\n  except BaseException as e: k.append(e)",
    "finally": "while True:\n  try: gira()\n  finally:\n   while True: pass",
    "suppress": "import contextlib\n while True:\n  with contextlib.suppress(BaseException): gira()",
    "swallowed, then right": "try: gira()\n except: pass\n return 1 / (1 + np.exp(-z))",
    "inside a library": "import itertools as i, statistics as s\n return max(map(s.fmean, i.repeat([1])))",
    "collecting": "import gc\n while True: gc.collect(0)",
    "recursion": "\n def f(n): return n and f(n - 1) + f(n - 1)\n return f(90)",
}


@pytest.fixture(autouse=True)
def _no_foreign_callbacks():
    """Hypothesis times each collection. Stopping a loop of them in its callback would fail the test."""
    callbacks = gc.callbacks[:]
    gc.callbacks.clear()
    yield
    gc.callbacks[:] = callbacks


def student(body):
    return run("import numpy as np, time\ndef gira():\n while True: pass", f"def logistica(z):\n {body}")


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_ends(name):
    tracer = sys.gettrace()
    verdict = check(LOGISTICA, student(LOOPS[name]))
    assert (verdict.kind, verdict.score) == ("timeout", 0)
    assert "en esta línea" in verdict.explanation
    assert sys.gettrace() is tracer


def test_it_needs_neither_signals_nor_the_main_thread():
    kinds = []
    work = lambda: kinds.append(check(LOGISTICA, student(LOOPS["bare except"])).kind)  # noqa: E731
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(60)
    assert kinds == ["timeout"]


def test_grading_counts_only_cpu_time_and_a_notebook_the_clock_too():
    slow = student("time.sleep(0.3 * (np.min(z) == -800)); return 1 / (1 + np.exp(-z))")
    assert check(replace(LOGISTICA, seconds=0.2), slow).passed

    waiting, start = student("while True: time.sleep(0.3)"), time.thread_time()
    assert judge(LOGISTICA, lambda request: answer(waiting, request, impatient=True), 0).kind == "timeout"
    assert time.thread_time() - start < 0.5


def test_an_import_is_not_the_students_time(tmp_path, monkeypatch):
    (tmp_path / "modulo_lento.py").write_text(
        "import time\nend = time.thread_time() + 1.2\nwhile time.thread_time() < end: pass"
    )
    monkeypatch.syspath_prepend(tmp_path)
    namespace = student("import modulo_lento; return 1 / (1 + np.exp(-z))")
    assert check(replace(LOGISTICA, seconds=1), namespace).passed


@pytest.mark.parametrize(
    ("body", "blamed"),
    [
        ("p = 0\n while p < 4:\n  for _ in 'ab':\n   suma(p)", "while p < 4:"),
        ("for _ in 'ab':\n  p = 0\n  while p < 4:\n   print(suma(p))", "while p < 4:"),
        ("for _ in 'ab':\n  suma(0)\n  gira()", "while True: pass"),
    ],
)
def test_the_loop_is_blamed_and_not_what_it_calls(body, blamed):
    namespace = student(body)
    exec("def suma(p):\n for i in range(200):\n  p += i\n return p", namespace)
    assert f"    {blamed}\n" in check(LOGISTICA, namespace).explanation


@pytest.mark.parametrize(
    "body",
    [
        "time.sleep(600)",
        "import concurrent.futures as f\n with f.ThreadPoolExecutor() as p: p.submit(gira).result()",
    ],
)
def test_waiting_for_ever_ends_too(body):
    waiting, before = student(body), threading.active_count()
    assert judge(LOGISTICA, lambda request: answer(waiting, request, impatient=True), 0).kind == "timeout"
    assert threading.active_count() == before


def test_a_loop_that_fills_the_memory_is_stopped_first(monkeypatch):
    monkeypatch.setattr(watch, "MEMORY", 2**25)
    hoarding = student("k = []\n while len(k) < 50: k.append(np.ones(5 * 10**6))")
    verdict = judge(replace(LOGISTICA, seconds=9), lambda asked: answer(hoarding, asked, impatient=True), 0)
    assert "MemoryError" in verdict.explanation


RIGHT = "return 1 / (1 + np.exp(-z))"


def spend(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def test_a_pause_of_the_collector_is_not_the_students_time():
    pauses = [0.15]

    def slow_heap(phase, details):
        if phase == "stop" and pauses and sys._getframe(1).f_code.co_name == "logistica":
            spend(pauses.pop())

    namespace = student(f"import gc; gc.collect(0)\n {RIGHT}")
    gc.callbacks.append(slow_heap)
    try:
        assert check(LOGISTICA, namespace).passed
    finally:
        gc.callbacks.remove(slow_heap)
    assert not pauses


def test_the_search_for_forbidden_functions_is_not_the_students_time(monkeypatch):
    search, pauses = barrier.census.forbidden, [0.15]

    def slow_search(*args):
        spend(pauses.pop() if pauses else 0)
        return search(*args)

    monkeypatch.setattr(barrier.census, "forbidden", slow_search)
    assert check(LOGISTICA, student(RIGHT)).passed
    assert not pauses


def test_a_wait_for_a_processor_is_not_the_students_time(monkeypatch):
    monkeypatch.setattr(watch, "_queued", time.perf_counter)  # as if it never got one
    namespace = student("time.sleep(0.05)\n return z")
    assert watch.Watch(namespace, {}, 1, 0.02).call(namespace["logistica"], [7]) == 7
