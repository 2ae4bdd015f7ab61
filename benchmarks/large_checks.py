"""What ``comprobar`` adds to a right answer's own time, on long tables and on long scenarios."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import process_time

from benchmarks.table import Row, print_table
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.keys import recording
from nnetcourse.exercises.running import scenarios
from nnetcourse.exercises.selfcheck.memory import Memory
from tests.declared import key_cell
from tests.exercises.helpers import run
from tests.exercises.masters import master

_REPEATS = 9
_DECLARATION = """
import numpy as np
import pandas as pd
from nnetcourse.exercises import Exercise, numbers, steps

def ventas(rng, filas):
    return pd.DataFrame({
        "tienda": rng.choice([f"tienda {i}" for i in range(40)], filas),
        "fecha": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 365, filas), "D"),
        "precio": numbers(rng, filas, low=1, high=90),
        "unidades": rng.integers(1, 9, filas),
        "pagado": rng.random(filas) < 0.8,
    })

def tablas(rng):
    for _ in range(4):
        yield (ventas(rng, 10_000),)

def medias(df):
    return df.groupby("tienda")["precio"].mean()

def con_importe(df):
    return df.assign(importe=df["precio"] * df["unidades"])

class Momento:
    def __init__(self, eta):
        self.eta, self.velocidad = eta, 0.0

    def paso(self, g):
        self.velocidad = 0.9 * self.velocidad - self.eta * g
        return self.velocidad

def largo(rng):
    return steps("o = Momento(0.1)", *(f"o.paso(G[{i}])" for i in range(49)), G=numbers(rng, 49, 3))

rng = np.random.default_rng(0)
EXERCISES = [
    Exercise(expected=medias, example=(ventas(rng, 5),), cases=tablas),
    Exercise(expected=con_importe, example=(ventas(rng, 5),), cases=tablas),
    Exercise(expected=Momento, example=largo(rng), cases=lambda rng: [largo(rng) for _ in range(4)]),
]
"""
_SOLUTION = _DECLARATION[_DECLARATION.index("class Momento") : _DECLARATION.index("def largo")]
_WRITTEN_CASES = "o = Momento(0.1)\nfor g in rng.normal(size=(49, 3)):\n    o.paso(g)"
_ANSWERS = """
def medias(df):
    return df.precio.groupby(df.tienda).mean().sort_values()

def con_importe(df):
    return df.assign(importe=df.unidades * df.precio).sort_values("precio")

class Momento:
    def __init__(self, eta):
        self.eta, self.v = eta, 0

    def paso(self, g):
        self.v = self.v * 0.9 - g * self.eta
        return self.v
"""
_WORK = {
    "medias": "means of 10,000 rows × 5 columns",
    "con_importe": "10,000 rows × 6 columns, in another order",
    "Momento": "a scenario of 50 steps",
}


def _own_time(memory: Memory, probes: list[trials.Probe], name: str) -> float:
    """CPU seconds of the bare answer on these cases."""
    answer, cases = memory.namespace[name], [probe.args() for probe in probes]
    start = process_time()
    for probe, args in zip(probes, cases, strict=True):
        if probe.scenario:
            list(scenarios.play(args[0], scenarios.scope_for(args[0], {name: answer}), id))
        else:
            answer(*args)
    return process_time() - start


def _row(memory: Memory, name: str, route: str, key: str, assignment: str = "grande") -> Row:
    """Each check draws its fresh cases anew. The first also loads the key and makes the visible cases."""
    times = []
    for _ in range(1 + _REPEATS):
        start = process_time()
        exercise = memory.exercises(assignment)[name]
        assert memory.check(exercise, diagnose=True).passed
        times.append(process_time() - start)
    probes = trials.all_probes(exercise, 0)
    own = median(_own_time(memory, probes, name) for _ in range(_REPEATS))
    note = (
        f"CPU beyond the answer's {own * 1e3:.0f} ms, on {len(probes)} cases; "
        f"the first check, {(times[0] - own) * 1e3:.0f} ms; key of {len(key) / 2**20:.2f} MB"
    )
    return Row(f"Self-check of {_WORK[name]}, {route}", median(times[1:]) - own, note=note)


def measure() -> Iterator[Row]:
    for route, ending in {"public": "PUBLIC = True\n", "through a key": ""}.items():
        for name in _WORK:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "ejercicios.py").write_text(_DECLARATION + ending, encoding="utf-8")
                key = key_cell("grande", Path(folder), {name: 1})
            yield _row(Memory.of(run(key, _ANSWERS)), name, route, key)
    with tempfile.TemporaryDirectory() as folder:
        key = recording.key_cell(*master(Path(folder), "Momento", _SOLUTION, _WRITTEN_CASES), {"Momento": 1})
    yield _row(Memory.of(run(key, _ANSWERS)), "Momento", "written in its notebook", key, "ta")


if __name__ == "__main__":
    print_table(measure())
