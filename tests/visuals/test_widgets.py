"""The six small widgets, driven through their controls, and what holds for all seven."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnetcourse import datasets, widgets
from nnetcourse.models import xor
from nnetcourse.network import numerical_gradient
from nnetcourse.widgets.backpropagation import Worked
from nnetcourse.widgets.guard import Guard
from nnetcourse.widgets.problems import problems
from tests.lessons.notebooks import cell_at
from tests.visuals.panels import drawn, paste, press, turn

#: For each widget, another value for every control.
OTHERS = {
    "neuron": {"w1": -1.5, "w2": 4, "bias": 0.5, "problem": "iris", "activation": "umbral"},
    "regression": {"seed": 2, "size": 5, "rang": 2, "decay": 0.01, "scaled": True},
    "backpropagation": {"step": 8, "pattern": 2, "rate": 5},
    "descent": {"rate": 0.002, "problem": "Rosenbrock", "budget": 100, "armijo": True},
    "armijo": {
        "alpha0": 0.2,
        "rho": 0.3,
        "c": 0.5,
        "problem": "dos mínimos",
        "iteration": 3,
        "direction": "BFGS",
    },
    "cross_validation": {
        "sizes": (2,),
        "decays": (0.1, 1),
        "folds": 4,
        "repeats": 2,
        "seed": 2,
        "scaled": False,
        "by_fold": True,
    },
    "laboratory": {
        "noise": 0.3,
        "test": 0.5,
        "sample": 2,
        "data": "tres espirales",
        "size": 12,
        "skip": True,
        "decay": 0.1,
        "seed": 2,
        "iteration": 12,
        "optimizer": "gradiente",
        "rate": 0.002,
    },
}


@pytest.mark.parametrize("name", OTHERS)
def test_every_control_changes_the_picture_and_leaves_no_trace_of_the_last_one(name):
    make = getattr(widgets, name)
    panel = make()
    for control, value in OTHERS[name].items():
        before = panel.image.value
        panel.controls[control].value = value
        assert panel.image.value != before, control
        assert not panel.report.warning, control
    assert panel.image.value == make(**OTHERS[name]).image.value
    assert len(panel.still()["image/png"]) < 130_000


@pytest.mark.parametrize("activation", ["logística", "umbral", "lineal"])
def test_the_neurons_boundary_is_where_its_output_is_a_half(activation):
    panel = widgets.neuron(w1=2, w2=1, bias=-1, activation=activation)
    x1, x2 = drawn(panel, 1, "frontera").T
    assert_allclose(2 * x1 + x2 - 1, 0.5 if activation == "lineal" else 0, atol=1e-9)


def test_a_neuron_solves_and_but_not_xor():
    panel = widgets.neuron(w1=2, w2=2, bias=-3)
    assert "4 de 4" in panel.message
    turn(panel, problem="XOR", bias=-1)
    assert "3 de 4" in panel.message
    assert drawn(panel, 1, "mal clasificado").tolist() == [[1, 1]]
    turn(panel, w1=0, w2=0)
    assert "2 de 4" in panel.message


def test_regression_goes_through_the_slides():
    panel = widgets.regression()
    assert "de 13690.1 a 1126.05" in panel.message
    assert "casi constantes" in panel.report.warning
    turn(panel, rang=5)
    assert "de 12211.3 a 202.291" in panel.message
    turn(panel, rang=0.7, scaled=True, decay=0.1)
    assert_allclose(drawn(panel, 2, "red")[[0, -1], 1], [35.043951, 7.103680], atol=1e-5)


def test_a_bad_formula_is_said_in_the_widget_and_its_still():
    panel = widgets.regression("mpg ~ wt + hp")
    assert "una entrada" in panel.message
    assert "una entrada" in panel.still()["text/html"]
    assert "image/png" not in panel.still()


def test_text_from_the_user_stays_text():
    cars = datasets.mtcars().rename(columns={"wt": "<script>"})
    page = widgets.regression("mpg ~ `<script>`", cars).still()["text/html"]
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


@pytest.mark.parametrize("pattern", range(4))
def test_backpropagation_gives_the_derivatives_of_the_half_error(pattern):
    def error(w):
        b1, w1, w3, b2, w2, w4, b3, w5, w6 = w
        h1, h2 = 1 / (1 + np.exp(-(np.array([[w1, w3], [w2, w4]]) @ xor.X[pattern] + [b1, b2])))
        return (xor.T[pattern, 0] - 1 / (1 + np.exp(-(w5 * h1 + w6 * h2 + b3)))) ** 2 / 2

    w = np.random.default_rng(pattern).normal(size=9)
    worked = Worked.of(w, pattern, 0.5)
    assert worked.gradient == pytest.approx(xor.named(numerical_gradient(error, w)), abs=1e-9)
    assert_allclose(worked.errors, [error(w), error(w - 0.5 * numerical_gradient(error, w))])


def test_backpropagation_step_by_step():
    panel = widgets.backpropagation()
    for expected in [
        "ℓ(−0.7) = 0.33181",
        "= 0.5735",
        "= 0.09095",
        "= −0.10432",
        "−0.10432·0.33181 = −0.03462",
    ]:
        press(panel, "Siguiente")
        assert expected in panel.message
    assert "w₅ = 0.2\n∂ = −0.03462" in [text.get_text() for text in panel.canvas.axes[0].texts]
    press(panel, "Actualizar")
    assert (panel.values["pattern"], panel.values["step"]) == (2, 0)
    assert "w₅ = 0.20865" in [text.get_text() for text in panel.canvas.axes[0].texts]
    press(panel, "Reiniciar")
    press(panel, "Anterior")
    assert panel.image.value == widgets.backpropagation().image.value


@pytest.mark.parametrize("name", ["valle", "Rosenbrock", "dos mínimos", "neurona"])
def test_our_problems_have_their_gradients_and_minima(name):
    problem = problems(Guard(), None, None, None, None, None)[0][name]
    for w in np.random.default_rng(0).normal(size=(5, 2)):
        assert_allclose(problem.gradient(w), numerical_gradient(problem.f, w), rtol=1e-5, atol=1e-6)
    for minimum in np.atleast_2d(problem.minima).astype(float):
        assert_allclose(problem.gradient(minimum), 0, atol=0.02)
    assert not widgets.descent(problem=name).report.warning


@pytest.mark.parametrize("lesson", ["09", "10"])
def test_the_valley_is_the_lessons(lesson):
    own, valley = {"np": np}, problems(Guard(), None, None, None, None, None)[0]["valle"]
    exec(cell_at(f"{lesson}/valle").source, own)
    for w in np.random.default_rng(0).normal(size=(5, 2)):
        assert valley.f(w) == pytest.approx(own["E"](w))


@pytest.mark.parametrize("name", ["valle", "Rosenbrock", "dos mínimos"])
def test_the_formula_that_is_shown_is_the_function(name):
    (line,) = {make(problem=name).message.split("\n")[0] for make in (widgets.descent, widgets.armijo)}
    python = line.removeprefix("E(w) = ").translate(
        str.maketrans({"₁": "[0]", "₂": "[1]", "²": "**2", "·": "*", "−": "-"})
    )
    problem = problems(Guard(), None, None, None, None, None)[0][name]
    for w in np.random.default_rng(0).normal(size=(5, 2)):
        assert eval(python, {"w": w}) == pytest.approx(problem.f(w))


def test_descent_spends_its_budget_and_warns_past_the_stable_rate():
    panel = widgets.descent(rate=0.1, budget=20)
    assert "tras 9 pasos y 20 evaluaciones" in panel.message
    assert_allclose(drawn(panel, 0, "gradiente")[:, 0], -4 * 0.9 ** np.arange(10))
    turn(panel, rate=0.2)  # the limit is 2 / 10
    assert not panel.report.warning
    turn(panel, rate=0.21)
    assert "redúcela" in panel.report.warning
    turn(panel, rate=1, budget=400)
    assert "gradiente: diverge" in panel.message


def test_the_rate_stays_when_the_function_changes():
    panel = widgets.descent()
    turn(panel, rate=0.19, problem="Rosenbrock")
    assert panel.values["rate"] == 0.19
    assert "gradiente: diverge" in panel.message


def test_a_descent_that_goes_below_the_axes_leaves_them():
    trace = widgets.descent().canvas.axes[1]
    gradient, bfgs = (line.get_ydata()[-1] for line in trace.lines)
    assert bfgs < trace.get_ylim()[0] < gradient


def test_neurons_that_coincide_are_counted():
    parts = widgets.regression(seed=2, size=10, decay=0.03, scaled=True).canvas.axes[1]
    curves = np.array([line[:, 1] for line in parts.collections[0].get_segments()])
    copies = (np.abs(curves[:, None] - curves).max(axis=2) < 0.01).sum(axis=1)
    assert len(copies) == 10
    assert sum(1 / copies) == pytest.approx(3)
    written = [int(text.get_text().removeprefix("×")) for text in parts.texts]
    assert sorted(n for n in written for _ in range(n)) == sorted(copies[copies > 1])


def test_armijo_lists_its_trials():
    panel = widgets.armijo()  # at (−4, 1.5), E = 19.25 and ∇E = (−4, 15)
    assert "∇Eᵀd = −241. Rechazos: 3 (α = 1, 0.5, 0.25)" in panel.message
    assert_allclose(drawn(panel, 1, "aceptado"), [[0.125, (3.5**2 + 10 * 0.375**2) / 2]])
    turn(panel, direction="BFGS", iteration=20)
    assert "El descenso termina" in panel.message


def test_the_grid_shows_progress():
    panel = widgets.cross_validation(sizes=[1], decays=[0.1], repeats=2)
    bar, seen = panel.widget.children[2].children[-1], []
    bar.observe(lambda change: seen.append(change.new), "value")
    press(panel, "2")
    assert panel.values["sizes"] == (1, 2)
    assert seen == [0, 20, 40]
    press(panel, "0.1")
    assert "Elige al menos" in panel.message


def test_switching_a_candidate_off_changes_no_other():
    def errors(**grid):
        printed = paste(widgets.cross_validation(**grid, folds=3, repeats=2))
        return dict(line.rsplit(" ", 1) for line in printed.splitlines())

    whole, part = errors(sizes=[1, 2], decays=[0.1, 1]), errors(sizes=[2], decays=[1])
    assert len(part) == 2
    assert part.items() < whole.items()


def test_the_grid_takes_classes():
    panel = widgets.cross_validation(
        "Species ~ Lpet", datasets.iris(), sizes=1, decays=0.1, folds=3, repeats=1
    )
    assert panel.canvas.axes[0].get_ylabel() == "proporción de fallos"
