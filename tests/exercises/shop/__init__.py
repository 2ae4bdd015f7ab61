"""An instructor's assignment with tables and classes: its declarations, answers, and ways to check them."""

import json
import tempfile
from functools import cache
from pathlib import Path

from nnetcourse.exercises import answer, judge
from nnetcourse.exercises.selfcheck.memory import Memory
from tests.declared import key_cell
from tests.exercises.helpers import run

FOLDER = Path(__file__).parent
DECLARATION = (FOLDER / "ejercicios.py").read_text(encoding="utf-8")
TAREA = "tienda"
IMPORTS = (
    "import numpy as np\nimport pandas as pd\n"
    "from nnetcourse.exercises import comprobar, demostrar, pista, resumen"
)
#: None is written as the reference is, and the tables come in other orders.
RIGHT = {
    "medias": 'def medias(df):\n    return df.groupby("tienda")["precio"].mean().sort_values()',
    "caras": "def caras(df):\n    m = medias(df)\n    return m[m > m.mean()]",
    "con_zona": 'def con_zona(df, zonas):\n    return zonas.merge(df, on="tienda")',
    "por_fecha": """def por_fecha(df):
    assert df.talla.cat.ordered and df.pagado.dtype == bool
    meses = df.fecha.dt.to_period("M")
    return df.groupby(["talla", meses], observed=True).pagado.sum(), max(df.fecha).date()""",
    "una_por_tienda": 'def una_por_tienda(df):\n    return df.groupby("tienda").tail(1)',
    "Momento": """class Momento:
    def __init__(self, eta, beta):
        self.eta = eta
        self.beta = beta
        self.velocidad = 0

    def paso(self, g):
        self.velocidad = self.beta * self.velocidad - self.eta * g
        return self.velocidad""",
    "bajar": """def bajar(w, veces):
    o = Momento(0.1, 0.5)
    for i in range(veces):
        o.paso(2 * w)
        w = w + o.velocidad
    return w""",
    "Recortado": """class Recortado(Momento):
    def paso(self, g):
        return super().paso(np.minimum(np.maximum(g, -1), 1))""",
    "Pila": """class Pila:
    def __init__(self):
        self.cosas = []

    def meter(self, x):
        self.cosas.insert(0, x)

    def sacar(self):
        if not self.cosas:
            raise IndexError("vacía")
        return self.cosas.pop(0)

    def __len__(self):
        return len(self.cosas)""",
    "Dual": """from dataclasses import dataclass

@dataclass
class Dual:
    valor: float
    derivada: float = 0

    @staticmethod
    def variable(x):
        return Dual(x, 1)

    def __add__(self, b):
        return Dual(self.valor + b.valor, self.derivada + b.derivada)

    def __mul__(self, b):
        return Dual(self.valor * b.valor, self.derivada * b.valor + self.valor * b.derivada)""",
    "pendiente": """def pendiente(x):
    a = Dual.variable(x)
    y = (a * a + Dual(1)) * a
    assert isinstance(y, Dual)
    return y.derivada""",
}
POINTS = dict.fromkeys(RIGHT, 1.0)


def edited(name, old, new):
    """The right answer, with one change."""
    assert old in RIGHT[name]
    return RIGHT[name].replace(old, new)


#: A slip in each of three exercises that later ones use.
SLIPS = {
    "medias": edited("medias", ".mean()", ".max()"),
    "Momento": edited("Momento", "- self.eta", "+ self.eta"),
    "Dual": edited("Dual", "b.valor + self", "b.valor - self"),
}


@cache
def key(kind="private"):
    """The first cell of its notebook: ``private``, ``public`` or ``exam``."""
    if kind != "public":
        return key_cell(TAREA, FOLDER, POINTS, exam=kind == "exam")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ejercicios.py").write_text(f"{DECLARATION}\nPUBLIC = True\n", encoding="utf-8")
        return key_cell(TAREA, Path(folder), POINTS)


def notebook(kind="private", **answers):
    """The namespace of a notebook with these answers, and the right ones to the rest."""
    namespace = run(IMPORTS, *(RIGHT | answers).values())
    Memory.of(namespace).use(_loaded(kind))
    return namespace


@cache
def _loaded(kind):
    return Memory.of(run(key(kind))).key


def verdict(name, kind="private", **answers):
    namespace = notebook(kind, **answers)
    known = Memory.of(namespace).exercises(TAREA)
    return judged(known[name], namespace, known)


def judged(exercise, namespace, known=None, *, diagnose=True):
    """As in grading, with strict JSON in between."""

    def through_json(data):
        return json.loads(json.dumps(data, allow_nan=False))

    def ask(request):
        return through_json(answer(namespace, through_json(request), known or {}))

    return judge(exercise, ask, "pool/0", diagnose=diagnose)
