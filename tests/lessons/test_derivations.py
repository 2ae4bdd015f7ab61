"""The formulas and worked numbers of lessons 7, 9 and 10, computed from their definitions."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, softmax

from nnetcourse.network import ENTROPY, Network, error_gradient, numerical_gradient
from nnetcourse.optimize import bfgs_update
from tests.lessons.notebooks import cell_at, shown
from tests.lessons.running import after, says
from tests.lessons.seeds import nearly_always, seeds

HESSIAN = np.diag([1.0, 10.0])
START, DOWN = np.array([2.0, 1.0]), np.array([-2.0, -10.0])


def valley(w):
    return w @ HESSIAN @ w / 2


def entropy(y, t):
    return -np.sum(t * np.log(y) + (1 - t) * np.log(1 - y))


def experiment(seed):
    """A positive definite matrix, and a step and a change of gradient whose product has either sign."""
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(4, 4))
    return root @ root.T + np.eye(4), rng.normal(size=4), rng.normal(size=4)


def test_the_derivative_of_softmax():
    z, t = np.log([1, 1, 2]), np.array([0, 1, 0])
    q = softmax(z)
    for c, k in np.ndindex(3, 3):
        expected = q[k] * (1 - q[k]) if c == k else -q[c] * q[k]
        assert numerical_gradient(lambda z, c=c: softmax(z)[c], z)[k] == approx(expected)
    delta = numerical_gradient(lambda z: -t @ np.log(softmax(z)), z)
    assert delta == approx(q - t)
    assert says("07/softmax-suma", r"q=({:.2g},\ {:.2g},\ {:.2g})".format(*q))
    assert says("07/softmax-suma", r"\delta=({:.2g},\ {{{:.2g}}},\ {:.2g})".format(*delta))


def test_a_second_output_turns_the_hidden_delta_round():
    def error(w):
        h = expit(w[0] + w[1] * 2)
        return entropy(expit(w[[2, 4]] + w[[3, 5]] * h), np.array([1, 0]))

    g = numerical_gradient(error, np.array([-1, 0.5, -1, 2, -3, 6]))
    assert says("07/dos-salidas", f"${g[2]:.3g}$ | $2$ |", f"${g[4]:.3g}$ | $6$ |")
    assert says("07/dos-salidas-cuenta", rf"\right)={g[0]:.3g} ", rf"\cdot 2={g[1]:.3g}$$")
    printed = shown(cell_at("07/dos-salidas-codigo")).strip("[]\n").split()
    assert [float(number) for number in printed] == approx(g)


def test_the_matrix_form_has_its_shapes_and_is_the_gradient():
    def with_ones(a):
        return np.insert(a, 0, 1, axis=1)

    def error(W, V):
        return entropy(expit(with_ones(expit(with_ones(X) @ W)) @ V), T)

    rng = np.random.default_rng(0)
    X, T = rng.normal(size=(150, 4)), rng.integers(2, size=(150, 3)).astype(float)
    W, V = rng.normal(size=(5, 2)), rng.normal(size=(3, 3))
    H = expit(with_ones(X) @ W)
    output_deltas = expit(with_ones(H) @ V) - T
    hidden_deltas = H * (1 - H) * (output_deltas @ V[1:].T)
    dW, dV = with_ones(X).T @ hidden_deltas, with_ones(H).T @ output_deltas

    assert says("07/matrices-atras", r"\tilde{H}^\top\Delta_o", r"\tilde{X}^\top\Delta_h")
    assert says("07/matrices-atras", r"H\odot(1-H)\odot(\Delta_o\,V_{1:}^\top)")
    assert dW.ravel() == approx(numerical_gradient(lambda w: error(w.reshape(5, 2), V), W.ravel()), abs=1e-5)
    assert dV.ravel() == approx(numerical_gradient(lambda v: error(W, v.reshape(3, 3)), V.ravel()), abs=1e-5)
    assert says("07/pregunta-formas", *(r"${}\times {}$".format(*a.shape) for a in (hidden_deltas, dW)))
    # nnet, and so the second assignment, keep the transposes.
    library = error_gradient(Network(4, 2, 3, ENTROPY), np.append(W.T, V.T), X, T)
    assert library == approx(np.append(dW.T, dV.T))


def test_taylor_is_exact_in_the_valley_and_newton_needs_one_step():
    my, w, s = after("09"), np.array([-9.0, 2.0]), np.array([0.3, -0.7])
    assert my.E(w + s) == approx(my.E(w) + my.grad_E(w) @ s + s @ HESSIAN @ s / 2)
    assert my.grad_E(w + s) == approx(my.grad_E(w) + HESSIAN @ s)
    step = -np.linalg.solve(HESSIAN, my.grad_E(w))
    assert my.E(w + step) == approx(0)
    assert says("09/paso-de-newton", r"$({:g},\ {:g})$".format(*my.grad_E(w)))
    assert says("09/paso-de-newton", r"$({:g},\ {{{:g}}})$".format(*step))


@pytest.mark.parametrize("curvatures", [(1, 10), (2, 3, 50)])
def test_no_rate_beats_the_factor_that_the_condition_number_gives(curvatures):
    rates = np.linspace(0, 2 / max(curvatures), 20_001)
    factors = np.abs(1 - np.outer(rates, curvatures)).max(axis=1)
    kappa = max(curvatures) / min(curvatures)
    assert rates[factors.argmin()] == approx(2 / (max(curvatures) + min(curvatures)), abs=1e-4)
    assert factors.min() == approx((kappa - 1) / (kappa + 1), abs=1e-4)
    assert says("09/condicion", f"es {2 / 11:.3f} y el factor, {9 / 11:.2f}")


@pytest.mark.parametrize("seed", range(8))
def test_the_update_meets_the_secant_equation_and_stays_definite_only_with_positive_curvature(seed):
    old, s, y = experiment(seed)
    x = np.arange(4.0)
    for change in (y, -y):
        new = bfgs_update(old, s, change)
        z = x - (s @ x) / (s @ change) * change
        assert new @ change == approx(s)
        assert x @ new @ x == approx(z @ old @ z + (s @ x) ** 2 / (s @ change))
        assert (np.linalg.eigvalsh(new).min() > 0) == (s @ change > 0)


def test_dfp_passes_both_checks_and_is_not_bfgs():
    old, s, y = experiment(0)
    u = old @ y
    dfp = old + np.outer(s, s) / (s @ y) - np.outer(u, u) / (y @ u)
    assert dfp == approx(dfp.T)
    assert dfp @ y == approx(s)
    assert dfp != approx(bfgs_update(old, s, y))


def test_the_memory_of_bfgs_and_of_ten_pairs():
    weights = 10**6
    assert says("09/l-bfgs", f"{8 * weights**2 / 1e12:g} terabytes", f"{8 * 20 * weights / 1e6:g} megabytes")


def test_the_races_charge_each_method_for_what_it_needs():
    my = after("09")
    in_valley = my.costes(my.carrera, 1e-10)["en total"]
    steps = next(n for n in range(99) if valley(np.array([-9 * 0.82**n, 2 * 0.8**n])) < 1e-10)
    assert in_valley["η = 0.18"] == steps > 5 * in_valley["BFGS"]
    alt = shown(cell_at("09/figura-convergencia"))
    assert f"{steps} pasos" in alt
    assert f"tarda {len(my.errores['BFGS']) - 1}." in alt

    cost = my.costes(my.redes, 7.15)["en total"]
    times = (cost / cost["BFGS"]).round()
    assert times[["η = 0.015", "η = 0.01"]].tolist() == [2, 3]
    assert says("09/limites", f"{times['η = 0.001']:.0f} veces")
    too_long = my.nnet("mpg ~ wt", my.datos, **my.comun, **my.descenso | {"step": my.Fixed(0.02)})
    assert min(point.value for point in too_long.path) > 7.15


def test_bfgs_is_cheaper_than_each_rate():
    outcomes = []
    for seed in seeds(1):
        my = after("09", seed)
        outcomes.append(my.costes(my.redes, 7.15)["en total"].idxmin() == "BFGS")
    assert nearly_always(outcomes)


def test_armijo_rejects_a_step_that_lowers_the_error():
    slope, words = HESSIAN @ START @ DOWN, {True: "sí", False: "no"}
    table = cell_at("10/baja-poco").source.replace("**", "")
    for alpha in (1, 0.2, 0.04):
        error, bound = valley(START + alpha * DOWN), valley(START) + 0.3 * alpha * slope
        row = f"| ${error:.3g}$ | ${bound:.3g}$ | {words[error < 7]} | {words[error <= bound]} |"
        assert row in table
    promised, gained = -0.2 * slope, 7 - valley(START + 0.2 * DOWN)
    assert f"bajar {promised:g}, y bajamos {gained:.2f}: un {100 * gained / promised:.0f} %" in table


def test_the_steps_that_meet_both_of_wolfes_conditions():
    alphas = np.arange(1, 30_000) * 1e-5
    points, slope = START + np.outer(alphas, DOWN), HESSIAN @ START @ DOWN
    slopes = points @ HESSIAN @ DOWN
    armijo = np.vecdot(points, points @ HESSIAN) / 2 <= 7 + 0.3 * alphas * slope
    good = alphas[armijo & (slopes >= 0.9 * slope)]
    assert says("10/wolfe", rf"{slope:g}+{DOWN @ HESSIAN @ DOWN:g}\,\alpha", f"${0.9 * slope:g}$")
    assert says("10/wolfe", f"desde {good[0]:.4f}", f"hasta {good[-1]:.3f}")
    assert good[0] > 0.01


def test_on_the_cosine_wolfe_lets_through_no_step_with_negative_curvature():
    s, slope = np.linspace(0.01, 6, 600), -np.sin(0.5)
    slopes = -np.sin(0.5 + s)
    wolfe = slopes >= 0.9 * slope
    assert wolfe.any()
    assert (s * (slopes - slope))[wolfe].min() > 0
    assert not wolfe[s <= 0.5].any()
    assert says("10/wolfe-curvatura", f"de ${slope:.2f}$ a ${-np.sin(1):.2f}$")
