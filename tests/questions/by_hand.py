"""Each question solved from its statement and figure alone, with none of the library's mathematics.

A solver takes a ``Sheet``, and returns the number, or the option or a piece of it that no other has.
A question with a figure has a second solver, which reads the figure's text in its place.
"""

import re
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from itertools import pairwise, product
from math import exp, log, sqrt
from statistics import fmean, stdev

import numpy as np

NUMBER = r"-?\d+(?:\.\d+)?"


def numbers(text):
    return [float(each) for each in re.findall(NUMBER, text)]


class Sheet:
    """What a student can read. ``s.w_1`` is the value in ``$w_1=0.5$``."""

    def __init__(self, variant):
        self.text, self.options, self.figure = variant.statement, variant.options, variant.figure
        self.alt = variant.alt
        for name, value in re.findall(rf"\$\\?(\w+|s\^2)=({NUMBER}|\([^$]*\))\$", self.text):
            setattr(self, name.replace("^", ""), numbers(value) if "(" in value else float(value))
        self.code = "".join(re.findall(r"```\w*\n(.*?)\n```", self.text, re.DOTALL))
        self.rows = [line.strip("| ").split(" | ") for line in self.text.split("\n") if "|" in line][2:]

    def after(self, words):
        return numbers(self.text.partition(words)[2])[0]

    @property
    def sizes(self):
        return [int(n) for n in re.search(r"red (\d+(?:-\d+)+)", self.text)[1].split("-")]

    @property
    def lines(self):
        return [line[3:] for line in self.code.split("\n")]

    def drawn(self):
        """By the name of each method of the axes, the arguments of its calls."""
        calls = {}
        self.figure(Recorder(calls))
        return calls


class Recorder:
    def __init__(self, calls):
        self.calls = calls

    def __getattr__(self, name):
        return lambda *args, **_: self.calls.setdefault(name, []).append(args)


def sigmoid(z):
    return 1 / (1 + exp(-z))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def squares(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))


def slope(f, x, h=1e-5):
    return (f(x + h) - f(x - h)) / (2 * h)


def log_loss(y, t):
    return -sum(log(p if one else 1 - p) for p, one in zip(y, t, strict=True))


def printed(s):
    with redirect_stdout(StringIO()) as output:
        exec(s.code, {"np": np})
    return f"`{output.getvalue().strip()}`" if s.options else float(output.getvalue())


def first_difference(s, expected, **given):
    """Runs the numbered lines. ``expected`` has what each should assign."""
    for number, (line, value) in enumerate(zip(s.lines, expected, strict=True), 1):
        exec(line, given)
        if not abs(given[line.split()[0]] - value) < 1e-7:
            return f"La {number}"


def frontera(s):
    ((xs, line, side),) = s.drawn()["fill_between"]
    return neuron_of(s, lambda x, y: (y - np.interp(x, xs, line)) * side > 0)


def frontera_unseen(s):
    a, b = map(float, re.search(f"x₁ en ({NUMBER}) y el eje x₂ en ({NUMBER})", s.alt).groups())
    return neuron_of(s, lambda x, y: (x / a + y / b < 1) == ("origen queda en la gris" in s.alt))


def neuron_of(s, is_grey):
    x, y = np.meshgrid(np.arange(-4.913, 5, 0.25), np.arange(-4.829, 5, 0.25))
    grey = is_grey(x, y)
    fitting = [option for option in s.options if ((dot(numbers(option), (1, x, y)) >= 0) == grey).all()]
    return fitting[0] if len(fitting) == 1 else None


def prediccion(s):
    bias, weight = map(float, s.rows[0])
    return 1 - sigmoid(bias + weight * s.after("`mpg` ="))


def criterio_softmax(s):
    return -sum(log(float(row[1 + ["setosa", "versicolor", "virginica"].index(row[0])])) for row in s.rows)


def connections(sizes):
    """In the order of ``wts``: the layer, the unit that receives, and the one that sends (0, the bias)."""
    pairs = enumerate(pairwise(sizes))
    return [(n, to + 1, of) for n, (a, b) in pairs for to in range(b) for of in range(a + 1)]


def posicion_del_peso(s):
    h, k = map(int, re.search(r"h(\d)->o(\d)", s.text).groups())
    return connections(s.sizes).index((1, k, h))


def propagacion(s):
    a, b, c, d, e, f, g = s.w
    return e + f * sigmoid(a + b * s.x) + g * sigmoid(c + d * s.x)


def escalon(s):
    return np.roots([float(weight) for weight in s.rows[0][1::-1]])[0]


def traza(s):
    final = s.after("final  value")
    if "stopped" in s.code:
        return "agotado"
    return "atascado" if abs(final - (s.n - 1) * s.s2) < 0.1 else "Ha convergido" if final < s.E else None


def curva_en_u(s):
    calls = s.drawn()
    (powers, new, _), (ticks, labels) = calls["plot"][1], calls["set_xticks"][0]
    return f"={labels[list(ticks).index(round(powers[np.argmin(new)], 6))]}$"


def curva_en_u_unseen(s):
    decays, _, new = np.reshape(numbers(s.alt), (-1, 3)).T
    (best,) = decays[new == new.min()]
    return f"={np.format_float_positional(best)}$"


def numero_de_ajustes(s):
    sizes, decays = map(numbers, re.findall(r"\[.*?\]", s.text))
    return len(list(product(sizes, decays, range(int(s.K)), range(int(s.R))))) + 1


def fuga(s):
    """Runs the lines on row numbers, and notes the first in which anything is learnt from a test row."""
    datos = np.arange(20)
    parte, learnt = datos % 10 + 1, []

    def scale(data, reference=None):
        learnt.extend(data if reference is None else reference)
        return data

    names = {
        "datos": datos,
        "parte": parte,
        "scale": scale,
        "nnet": lambda _, data, **__: learnt.extend(data),
    }
    for number, line in enumerate(s.lines, 1):
        exec(line, names)
        if {*learnt, *names["ent"]} & {*names["pru"]}:
            return f"La {number}"


def diagnostico(s):
    (_, training, _), (_, test, _) = s.drawn()["plot"]
    return remedy(s, training, test, training[-10] - training[-1])


def diagnostico_unseen(s):
    _, training, test = np.reshape(numbers(s.alt), (-1, 3)).T
    return remedy(s, training, test, training[-2] - training[-1])


def remedy(s, training, test, last_fall):
    if (np.diff(training) > 0.1).any():
        return "tasa"
    if test[-1] > 1.5 * test.min():
        return "decaimiento"
    if last_fall > 0.05:
        return "iteraciones"
    return "neuronas" if training[-1] > 3 * s.after("un error de") else None


def delta_oculto(s):
    def error(z):
        """Each output's other terms are whatever makes it the one given."""
        sums = [log(y / (1 - y)) + v * (sigmoid(z) - s.h) for y, v in zip(s.y, s.v, strict=True)]
        return log_loss(map(sigmoid, sums), s.t)

    return slope(error, log(s.h / (1 - s.h)))


def linea_del_gradiente(s):
    b, w, c, v = s.w
    z = b + w * s.x
    y = c + v * sigmoid(z)
    expected = [
        sigmoid(z),
        y,
        slope(lambda y: (s.t - y) ** 2, y),
        slope(lambda z: (s.t - c - v * sigmoid(z)) ** 2, z),
        slope(lambda w: (s.t - c - v * sigmoid(b + w * s.x)) ** 2, w),
    ]
    return first_difference(s, expected, logistic=sigmoid)


def dos_pasos(s):
    w = s.w_0
    for _ in range(2):
        w -= s.eta * slope(lambda w: s.after("E(w)=") * w**2, w)
    return w


def tasa_limite(s):
    """By bisection, on whether a step takes either weight further out."""
    coefficients, low, high = (s.after("E(w)="), s.after("^2+")), 0, 1
    for _ in range(30):
        rate = (low + high) / 2
        low, high = (rate, high) if all(abs(1 - rate * 2 * a) < 1 for a in coefficients) else (low, rate)
    return low


def actualizacion_bfgs(s):
    """Updates the Hessian itself, by its own formula, and inverts it."""
    hessian = np.eye(2) - np.outer(s.s, s.s) / dot(s.s, s.s) + np.outer(s.y, s.y) / dot(s.s, s.y)
    return np.linalg.inv(hessian).diagonal()[int("segundo" in s.text)]


def retroceso(s):
    a, alpha = s.after("E(w)="), s.alpha_0
    d = -2 * a * s.w_0
    while a * (s.w_0 + alpha * d) ** 2 > a * s.w_0**2 - s.c * alpha * d * d:
        alpha *= s.rho
    return alpha


def dibujo_de_armijo(s):
    calls = s.drawn()
    alphas, bound, _ = calls["plot"][1]
    return max((x, name) for name, (x, y), _ in calls["annotate"] if y < np.interp(x, alphas, bound))[1]


def dibujo_de_armijo_unseen(s):
    points = re.findall(f"(.): α = ({NUMBER}), error ({NUMBER}), cota ({NUMBER})", s.alt)
    return max((float(alpha), name) for name, alpha, error, bound in points if float(error) <= float(bound))[
        1
    ]


def matriz_de_confusion(s):
    cases = [(real, said) for real in (0, 1) for said in (0, 1) for _ in range(int(s.rows[real][1 + said]))]
    side, value = {"sensibilidad": (0, 1), "precisión": (1, 1), "especificidad": (0, 0)}[
        s.text.split("**")[1]
    ]
    return fmean(case[0] == case[1] for case in cases if case[side] == value)


def adam_steps(s, w, g, m=0, v=0, n=1):
    m, v = m + (1 - s.beta_1) * (g - m), v + (1 - s.beta_2) * (g * g - v)
    mean, square = m / (1 - s.beta_1**n), v / (1 - s.beta_2**n)
    return [m, v, mean, square, w - s.eta * mean / sqrt(square)]


def linea_de_adam(s):
    state = {"w": 0.7, "g": -1.3, "m": 0.4, "v": 0.9, "n": 3}
    return first_difference(s, adam_steps(s, **state), np=np, **state)


SOLVERS = {
    **dict.fromkeys(["trozo", "indice_negativo", "eje", "forma", "copia"], printed),
    "neurona": lambda s: sigmoid(s.alpha + dot(s.w, s.x)),
    "entropia": lambda s: log_loss(s.y, s.t),
    "probabilidad_softmax": lambda s: 1 / sum(exp(y - s.y[int(s.k) - 1]) for y in s.y),
    "error_de_referencia": lambda s: log_loss([1 / s.K] * int(s.n), [1] * int(s.n)),
    "numero_de_pesos": lambda s: len(connections(s.sizes)) + ("**con**" in s.text) * s.sizes[0] * s.sizes[2],
    "suma_de_cuadrados": lambda s: squares(s.t, s.y),
    "tipificar": lambda s: (s.x_0 - fmean(s.x)) / stdev(s.x),
    "unidades": lambda s: ((s.m + s.s * sqrt(s.e)) - s.m) ** 2,
    "penalizacion": lambda s: s.after("`value` =") - getattr(s, "lambda") * dot(s.w, s.w),
    "error_de_validacion": lambda s: fmean(dot(r, r) / len(r) for r in (s.r_1, s.r_2, s.r_3)),
    "cifra_honesta": lambda s: float(min(s.rows, key=lambda row: float(row[2]))[3]),
    "derivada": lambda s: slope(lambda w: log_loss([sigmoid(s.w_0 + w * x) for x in s.x], s.t), s.w_1),
    "paso_con_decaimiento": lambda s: (
        s.w - s.eta * slope(lambda w: s.g * w + getattr(s, "lambda") * w * w, s.w)
    ),
    "diferencias_finitas": lambda s: s.after("E(w)=") * (3 * s.w**2 + s.varepsilon**2),
    "derivada_xor": lambda s: slope(lambda w: (s.t - sigmoid(w * s.h_1 + s.w_6 * s.h_2)) ** 2 / 2, s.w_5),
    "epoca_por_lotes": lambda s: fmean(s.w - s.eta * g for g in s.g),
    "error_medio": lambda s: squares(s.t, s.o) / 2 / 4,
    "cota_de_armijo": lambda s: s.E + s.c * dot(s.g, [s.alpha * d for d in s.d]),
    "umbral": lambda s: sum((p < s.u) * s.C if t else p >= s.u for p, t in zip(s.p, s.t, strict=True)),
    "clase_rara": lambda s: 1 / (1 + (1 - s.p) / s.p * (1 - s.e) / s.s),
    "clase_mayoritaria": lambda s: fmean([1] * int(s.n_0) + [0] * int(s.n_1)),
    "relu": lambda s: s.c + dot(s.v, [max(0, b + w * s.x) for b, w in zip(s.b, s.w, strict=True)]),
    "pesos_en_profundidad": lambda s: len(connections(s.sizes)),
    "minilotes": lambda s: s.T * len(range(0, int(s.n), int(s.m))),
    "adam": lambda s: adam_steps(s, s.w, s.g)[-1],
    "base_radial": lambda s: (
        s.alpha + dot(s.v, [exp(-squares(s.x, c) / 2 / s.sigma**2) for c in (s.c_1, s.c_2)])
    ),
    "ganadora": lambda s: min(("m_1", "m_2", "m_3", "m_4"), key=lambda m: squares(s.x, getattr(s, m))),
    "paso_del_mapa": lambda s: s.m + s.eta * exp(-((s.d / s.sigma) ** 2) / 2) * (s.x - s.m),
}


def solve(name, variant):
    return (SOLVERS.get(name) or globals()[name])(Sheet(variant))


def solve_unseen(name, variant):
    return globals()[f"{name}_unseen"](Sheet(replace(variant, figure=None)))
