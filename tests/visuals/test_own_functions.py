"""The descent and Armijo widgets with a student's own functions, right and wrong."""

import math
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnetcourse import widgets
from nnetcourse.widgets import guard
from tests.visuals.panels import drawn, turn


def f(w):
    return (w[0] - 1) ** 2 + 3 * w[1] ** 2


def gradient(w):
    return [2 * (w[0] - 1), 6 * w[1]]


def endless(*arguments):
    while True:
        pass


def backtracking(f, w, g, d, alpha, rho, c):
    while f(w + alpha * d) > f(w) + c * alpha * (g @ d):
        alpha *= rho
    return alpha


def capped(f, w, g, d, alpha, rho, c, trials):
    steps = alpha * rho ** np.arange(trials)
    return next((a for a in steps if f(w + a * d) <= f(w) + c * a * (g @ d)), 0.0)


def never_shrinks(f, w, g, d, alpha, rho, c):
    while f(w + alpha * d) > f(w):
        pass


@pytest.mark.parametrize("given", [gradient, None])
def test_descent_on_the_students_function(given):
    panel = widgets.descent(f, given, start=[3, 2], rate=0.1, budget=10)
    k = np.arange(5)
    assert_allclose(drawn(panel, 0, "gradiente").T, [1 + 2 * 0.8**k, 2 * 0.4**k], atol=1e-7)
    turn(panel, budget=60)
    assert_allclose(drawn(panel, 0, "BFGS")[-1], [1, 0], atol=1e-5)
    assert not panel.report.warning


def test_a_function_with_a_domain_is_drawn_where_it_exists():
    panel = widgets.descent(lambda w: w[0] - math.log(w[0]) + w[1] ** 2, start=[4, 2])
    assert not panel.report.warning
    assert_allclose(drawn(panel, 0, "BFGS")[-1], [1, 0], atol=1e-3)


def test_the_students_step_is_drawn_and_compared():
    def in_place(w, g, rate):
        w -= rate * g
        return w

    panel = widgets.descent(step=in_place)
    assert "Tu paso coincide" in panel.message
    assert_allclose(drawn(panel, 0, "tu paso"), drawn(panel, 0, "gradiente"))
    uphill = widgets.descent(step=lambda w, g, rate: w + rate * g)
    assert "no coincide" in uphill.message
    assert "¿Restas el gradiente" in uphill.report.warning


@pytest.mark.parametrize("own", [backtracking, capped])
def test_the_students_backtracking_takes_the_steps(own):
    panel, ours = widgets.armijo(backtracking=own), widgets.armijo()
    for values in {}, {"iteration": 5}, {"direction": "BFGS", "problem": "Rosenbrock"}:
        turn(panel, **values)
        turn(ours, **values)
        assert panel.message == f"{ours.message} Tu función da el α correcto."


@pytest.mark.parametrize(
    ("widget", "given", "cause"),
    [
        ("descent", {"f": lambda w: w[2]}, "«f» ha fallado en la línea"),
        ("descent", {"f": lambda w: None}, "falta el return"),
        ("descent", {"f": lambda w: w**2}, "debe devolver un número, y devuelve 2"),
        ("descent", {"f": lambda w: "mucho"}, "de tipo str"),
        ("descent", {"f": lambda x, y: x + y}, "debe aceptar 1 argumento."),
        ("descent", {"f": lambda w: math.nan}, "en el punto inicial"),
        ("descent", {"f": lambda w: math.log(-1)}, "«f» ha fallado"),
        ("descent", {"f": lambda w: -math.exp(w @ w)}, "no parece tener mínimo"),
        ("descent", {"f": f, "gradient": lambda w: 2 * w}, "Tu gradiente no parece el de tu función"),
        ("descent", {"f": f, "gradient": lambda w: 1.0}, "un vector de 2 números"),
        ("descent", {"step": lambda w, g, rate: 1 / 0}, "ZeroDivisionError"),
        ("descent", {"step": lambda w, g, rate: sys.exit()}, "SystemExit"),
        ("descent", {"step": lambda w, g, rate: w * math.nan}, "tu paso: diverge"),
        ("armijo", {"f": f, "start": [1, 0]}, "ningún paso que baje"),
        ("armijo", {"f": f, "gradient": lambda w: -np.array(gradient(w))}, "Tu gradiente no parece"),
        ("armijo", {"f": lambda w: -((w @ w) ** 2), "iteration": 9}, "diverge"),
        ("armijo", {"backtracking": lambda *_: 0.25}, "no cumple la condición"),
        ("armijo", {"backtracking": lambda *_: 0.001}, "que la cumple es 0.125"),
        ("armijo", {"backtracking": lambda *_: 0}, "un α positivo"),
        ("armijo", {"backtracking": never_shrinks}, "¿Reduces α"),
        ("armijo", {"backtracking": lambda f, w: 1}, "debe aceptar 7 argumentos"),
    ],
)
def test_a_faulty_function_gets_a_message(widget, given, cause):
    assert cause in getattr(widgets, widget)(**given).message


@pytest.mark.parametrize(
    ("widget", "name"), [("descent", "f"), ("descent", "step"), ("armijo", "backtracking")]
)
def test_an_endless_loop_is_stopped(monkeypatch, widget, name):
    monkeypatch.setattr(guard, "SECONDS", 0.1)
    assert f"«{name}» no termina" in getattr(widgets, widget)(**{name: endless}).message


def test_the_widget_recovers_from_a_failure():
    panel = widgets.descent(lambda w: w[2])
    assert "ha fallado" in panel.message
    turn(panel, problem="valle")
    assert not panel.report.warning
    assert panel.image.value == widgets.descent(rate=panel.values["rate"]).image.value
