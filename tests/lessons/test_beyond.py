"""What the prose of lessons 12 to 14 says, computed from the lessons' own cells."""

import re

import numpy as np
import pandas as pd
import pytest

from nnetcourse import datasets, logistic, nnet, plots, rbf, som
from tests.lessons.notebooks import cell_at, shown
from tests.lessons.running import after, says
from tests.lessons.seeds import about, nearly_always, seeds


def test_the_wines_have_their_known_ranges_and_means():
    """Copies exist that have lost decimal points."""
    wines = datasets.wines()
    assert wines.shape == (1599, 12)
    printed = {"acidez_fija": [4.6, 15.9, 8.3], "azucar": [0.9, 15.5, 2.5], "alcohol": [8.4, 14.9, 10.4]}
    assert wines[list(printed)].agg(["min", "max", "mean"]).round(1).to_dict("list") == printed
    assert wines.densidad.between(0.99, 1.004).all()
    assert wines.acidez_volatil.between(0.1, 1.6).all()


def test_the_three_parts_share_no_wine_and_the_first_split_does():
    my = after("12")
    parts = pd.concat([my.entrenamiento, my.validacion, my.prueba])
    assert len(parts) == len(my.unicos)
    assert not parts.drop(columns="clase").duplicated().any()
    assert any(my.le_suena)
    means = my.vinos.groupby("clase").mean().diff().loc["selecto"]
    assert means.alcohol > 0 > means.acidez_volatil


def test_the_measures_of_the_validation():
    my = after("12")
    (tn, fp), (fn, tp) = my.red.confusion(my.validacion).table.to_numpy()
    assert says("12/matriz", f"{tp + fn} selectos", f"{100 * (tp + tn) / 340:.0f} %")
    assert says("12/medidas", f"{tp} verdaderos p", f"{fn} falsos n", f"{fp} falsos p", f"{tn} verdaderos n")
    recall, specificity = tp / (tp + fn), tn / (tn + fp)
    measures = recall, specificity, tp / (tp + fp), (recall + specificity) / 2
    assert re.findall(r"\| (0\.\d+) \|", cell_at("12/medidas").source) == [f"{m:.2f}" for m in measures]
    assert says("12/costes-nota", f"todo cuesta {tn + fp}", f"nada, {4 * (tp + fn)}")
    assert (np.diff(my.curvas["sensibilidad"]) <= 0).all()
    assert (np.diff(my.curvas["precisión"]) < 0).any()


def test_the_final_result_its_margin_and_another_winery():
    my = after("12")
    (tn, fp), (fn, tp) = my.red.confusion(my.prueba, threshold=0.2).table.to_numpy()
    s = tp / (tp + fn)
    margin = 2 * np.sqrt(s * (1 - s) / (tp + fn))
    assert says("12/margen", f"{tp + fp} vinos", f"{tp} de sus {tp + fn}", rf"{s:.2f}\pm {margin:.2f}")
    found, wasted = 20 * s, 980 * fp / (fp + tn)
    assert says("12/pregunta-2", f"unos {found:.0f} de", f"unos {wasted:.0f} de")
    assert says("12/pregunta-2", f"de {tp / (tp + fp):.2f} a {found / (found + wasted):.2f}")


def test_the_simple_perceptron_is_almost_as_good():
    my = after("12")
    assert np.array_equal(my.vc.folds, my.vc_simple.folds)
    assert 0 < my.vc_simple.error - my.vc.error < 0.01
    assert len(my.vc.candidates) == 6
    tp, fn, fp, tn, cost = my.filas["red"]
    assert my.filas["perceptrón simple"][:4] == [tp - 1, fn + 1, fp - 1, tn + 1]
    assert says("12/empate", f"{tp + tn} vinos, y el perezoso, {fp + tn}")
    assert says("12/empate", f"cuestan {cost}, y los del perezoso, {4 * (tp + fn)}")
    assert says("12/margen", f"precisión de {tp / (tp + fp):.2f}")


@pytest.mark.parametrize("layers", [1, 3, 10])
def test_each_fold_doubles_the_pieces(layers):
    y = np.linspace(0, 1, 4097)
    for _ in range(layers):
        y = after("13").plegar(y)
    assert 1 + np.count_nonzero(np.diff(y, 2)) == 2**layers


@pytest.mark.parametrize("name", ["relu", "logistic"])
def test_the_deep_gradient_is_that_of_the_mean_entropy(name):
    my = after("13")
    # With biases of 0, a pattern that switches a whole layer off sits on the next layer's kink.
    weights, hidden = [layer + 0.1 for layer in my.crear([2, 4, 3, 1])], getattr(my, name)

    def entropy():
        y = my.activar(weights, my.X, hidden)[1]
        return -np.mean(my.t * np.log(y) + (1 - my.t) * np.log(1 - y))

    for layer, gradient in zip(weights, my.derivar(weights, my.X, my.t, hidden), strict=True):
        for place in np.ndindex(layer.shape):
            before = entropy()
            layer[place] += 1e-7
            assert (entropy() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-5)


def test_the_gradient_vanishes_only_with_the_logistic():
    norms = after("13").normas
    assert norms["logística"][0] / norms["logística"][-1] < 1e-4
    assert norms["ReLU"][0] / norms["ReLU"][-1] == pytest.approx(1 / 2, abs=0.05)


def test_hes_weights_keep_the_signals_size():
    my = after("13")
    weights = my.crear([500, 500, 500, 500, 1])
    assert not any(layer[0].any() for layer in weights)
    layers, _ = my.activar(weights, np.random.default_rng(0).normal(size=(50, 500)))
    assert [np.mean(layer**2) for layer in layers] == pytest.approx([1] * 4, rel=0.2)


def test_adam_is_scikit_learns_and_ignores_the_criterions_scale():
    from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

    theirs, ours, scaled, memories = [np.zeros(3)], np.zeros(3), np.zeros(3), ({}, {})
    optimiser = AdamOptimizer(theirs, 0.005)
    for gradient in np.random.default_rng(0).normal(size=(20, 3)):
        optimiser.update_params(theirs, [gradient])
        ours = after("13").adam(ours, gradient, memories[0])
        scaled = after("13").adam(scaled, 1000 * gradient, memories[1])
    assert ours == pytest.approx(theirs[0], abs=1e-6)
    assert ours == pytest.approx(scaled, abs=1e-6)


def test_the_race():
    my = after("13")
    assert 3 * my.con_adam[-1] < my.con_minilotes[-1] < my.por_lotes[-1] / 3
    whole, mini, adam = ((np.diff(errors) > 0).sum() for errors in my.carrera.values())
    assert mini > 10 + max(whole, adam)
    assert [errors[-1] for errors in my.carrera.values()] == pytest.approx([0.4, 0.0015, 0.0001], rel=0.3)
    assert all(number in shown(cell_at("13/carrera")) for number in ("0.4 ", "0.0015 ", "0.0001 "))
    assert ((my.activar(my.pesos, my.X)[1] > 0.5) == my.t).all()


def test_the_modern_network_does_not_beat_the_classic_one_on_digits():
    my = after("13")
    computed = [model.score(my.X_prueba, my.t_prueba) for model in my.modelos.values()]
    stored = [float(number) for number in re.findall(r"0\.\d+", shown(cell_at("13/duelo")))]
    assert stored == pytest.approx(computed, abs=0.015)
    assert len(my.t_prueba) == 540
    assert abs(computed[0] - computed[1]) < 0.02
    assert all(2 * np.sqrt(s * (1 - s) / 540) > 0.01 for s in stored)


def test_far_away_a_radial_network_gives_its_bias():
    my = after("14")
    lorry, network = {"wt": [10]}, my.redes["σ = 1"]
    assert network.predict(lorry).item() == pytest.approx(network.bias.item(), abs=0.01)
    assert network.bias.item() > my.mtcars.mpg.mean() > my.perceptron.predict(lorry).item()
    assert says("14/neurona", f"vale {np.exp(-1 / 2):.2f}", f"solo {np.exp(-9 / 2):.2f}")
    assert says("14/anchura", f"separados {np.diff(my.doce['centers']['wt'])[0]:.2f}")


def test_a_centre_on_each_pattern_interpolates():
    moons = after("14").lunas[:20]
    assert rbf("x2 ~ x1", moons, size=20, width=0.02, rng=1).value < 1e-12


def test_wide_bells_are_too_alike_to_interpolate():
    cars = datasets.mtcars().drop_duplicates("wt")
    narrow, wide = (rbf("mpg ~ wt", cars, centers=cars, width=width) for width in (0.1, 0.6))
    assert says("14/pregunta-1", f"los {len(cars)} coches", r"0 con $\sigma=0.1$", r"100 con $\sigma=0.6$")
    assert narrow.value < 1e-9
    assert wide.value == pytest.approx(100, abs=20)
    assert np.linalg.cond(wide.hidden()) > 1e15


def test_a_radial_networks_decay_leaves_the_bias_free():
    cars = datasets.mtcars()
    network = rbf("mpg ~ wt", cars, centers=after("14").doce["centers"], width=1, decay=1e9)
    assert np.asarray(network.predict(cars)) == pytest.approx(cars.mpg.mean(), abs=1e-3)


def test_other_units_put_more_flowers_among_another_species():
    my = after("14")

    def outnumbered(model):
        return 150 - pd.crosstab(model.predict(), my.iris.Species).max(axis=1).sum()

    millimetres, microns = (
        som(my.medidas.assign(Asep=factor * my.medidas.Asep), (6, 4), topo="hexagonal", rng=1)
        for factor in (10, 10_000)
    )
    assert says("14/unidades-nota", f"de {outnumbered(my.mapa)} a {outnumbered(millimetres)}.")
    assert says("14/unidades-nota", f"son {outnumbered(microns)}.")
    counts = pd.crosstab(millimetres.predict(), my.iris.Species)
    assert counts.setosa[counts.versicolor + counts.virginica == 0].sum() >= 49


def test_only_the_scaled_map_with_neighbours_keeps_each_species_together():
    my = after("14")

    def alike(model):
        """Among the pairs of flowers in neighbouring cells, the share that are of one species."""
        places, species = model.pts[model.winners], my.iris.Species.cat.codes.to_numpy()
        beside = np.isclose(np.linalg.norm(places[:, None] - places, axis=2), 1)
        return (species[:, None] == species)[beside].mean()

    assert alike(my.mapa) > 0.7
    assert alike(my.suelto) < 0.5
    assert alike(som(my.mezcla, (6, 4), topo="hexagonal", rng=1)) < alike(my.mapa) - 0.1
    counts = pd.crosstab(my.mapa.predict(), my.iris.Species)
    assert not (counts.setosa * (counts.versicolor + counts.virginica)).any()
    assert (counts.versicolor * counts.virginica).any()


def test_the_new_figures_draw_what_they_are_given():
    picture = plots.images(np.arange(12).reshape(3, 2, 2), ["a", "b", 7])
    assert [ax.get_title() for ax in picture.axes] == ["a", "b", "7"]
    assert picture.axes[2].images[0].get_array().tolist() == [[8, 9], [10, 11]]
    x = np.array([[0, 0], [1, 3]])
    (ax,) = plots.boundary(lambda points: points[:, 1] / 4, x, [0, 1]).axes
    assert np.vstack(ax.collections[0].get_segments())[:, 1] == pytest.approx(2)
    with pytest.raises(ValueError, match=r"forma es \(3, 4\)"):
        plots.images(np.ones((3, 4)), "abc")
    with pytest.raises(ValueError, match="rótulos: 2"):
        plots.images(np.ones((3, 2, 2)), "ab")
    with pytest.raises(ValueError, match="dos entradas"):
        plots.boundary(np.sum, np.ones((2, 3)), [0, 1])


def test_the_wines_with_other_seeds():
    def cost(model, part, threshold):
        (_, fp), (fn, _) = model.confusion(part, threshold=threshold).table.to_numpy()
        return fp + 4 * fn

    outcomes, memory_wins, savings = [], [], []
    for seed in seeds(1):
        my = after("12", seed)
        right = {name: np.mean(my.examen["clase"] == answer) for name, answer in my.respuestas.items()}
        memory_wins.append(right["memorión"] > right["red"])
        savings.append(cost(my.simple, my.prueba, 0.2) - cost(my.red, my.prueba, 0.2))
        outcomes.append(
            [
                cost(my.red, my.validacion, 0.2) < cost(my.red, my.validacion, 0.5),
                my.equilibrada.predict(my.validacion).mean() > 0.2,
                abs(my.vc.error - my.vc_simple.error) < 0.03,
            ]
        )
    assert nearly_always(outcomes)
    assert says("12/rivales-nota", "cinco de cada seis")
    assert about(83, memory_wins)
    assert says("12/empate", "tres de cada cuatro", "unos 4 de media")
    assert about(75, np.greater(savings, 0))
    assert np.mean(savings) == pytest.approx(4, abs=10 / np.sqrt(len(savings)))


def test_how_much_gradient_reaches_the_first_layer():
    my, outcomes = after("13"), []
    for seed in seeds(100):
        weights = my.crear([2, *[16] * 8, 1], seed)
        gradients = (my.derivar(weights, my.X, my.t, hidden) for hidden in (my.relu, logistic))
        with_relu, with_logistic = (np.linalg.norm(g[0]) / np.linalg.norm(g[-1]) for g in gradients)
        outcomes.append([1 / 20 < with_relu < 2, with_logistic < 1e-3])
    assert says("13/normas-nota", "entre una vigésima parte y el doble", "menos de una milésima")
    assert nearly_always(outcomes)


def test_one_hidden_layer_separates_the_spirals():
    spirals = after("13").espirales
    fits = [nnet("clase ~ .", spirals, size=20, maxit=500, rng=seed, trace=False) for seed in seeds(2)]
    assert says("13/desvanece", "veinte neuronas")
    assert nearly_always([(fit.predict(spirals, type="class") == spirals.clase).all() for fit in fits])


def test_minibatches_beat_the_whole_batch_and_adam_beats_both():
    runs = [after("13", seed, until="sklearn") for seed in seeds(2)]
    assert nearly_always([my.con_minilotes[-1] < my.por_lotes[-1] / 3 for my in runs])
    assert nearly_always([my.con_adam[-1] < my.con_minilotes[-1] for my in runs])


def test_the_two_networks_tie_on_the_digits():
    gaps = []
    for seed in seeds(1):
        my = after("13", seed)
        modern, classic = (model.score(my.X_prueba, my.t_prueba) for model in my.modelos.values())
        gaps.append(modern - classic)
    assert nearly_always(np.abs(gaps) < 0.02)


def test_the_maps_with_other_seeds():
    iris = datasets.iris()
    measures = iris.drop(columns="Species")

    def with_their_own(model):
        return pd.crosstab(model.predict(), iris.Species).max(axis=1).sum()

    outcomes, lower = [], []
    for seed in seeds(15):
        options = {"topo": "hexagonal", "rng": seed}
        usual = som(measures, (6, 4), scale=True, **options)
        loose = som(measures, (6, 4), scale=True, radii=np.zeros(20), **options)
        mixed = som(measures.assign(Asep=10 * measures.Asep), (6, 4), **options)
        outcomes.append([with_their_own(usual) >= 135, with_their_own(mixed) < with_their_own(usual)])
        lower.append(loose.error < usual.error)
    assert nearly_always(outcomes)
    assert says("14/suelto-nota", "dos de cada tres")
    assert about(67, lower)
