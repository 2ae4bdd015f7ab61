"""The model answers of assignments 0 to 3 hold for other students' seeds."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from nnetcourse import RRandom
from nnetcourse.network import Network, error, error_gradient
from tests.exercises.helpers import notebook, run, solution
from tests.lessons.seeds import about, nearly_always, seeds

XOR, PERCEPTRON = "tarea0_xor", "tarea1_perceptron"
NETWORK, OPTIMISER = "tarea2_multicapa", "tarea3_optimizacion"
#: The seed of «Nombre Apellidos», whose numbers the model answers quote.
MODEL_SEED = 887386


def personal_seeds(usual):
    return np.random.default_rng(0).integers(1, 10**6, len(seeds(usual))).tolist()


def cell(assignment, name):
    (found,) = [each for each in notebook(assignment).cells if each.id == name]
    return found


def experiment(assignment, name, **variables):
    """A master's function, changed to return the tables that it displays, as numbers."""
    tables = []
    no_figure = SimpleNamespace(lines=lambda *args, **options: None)
    namespace = run(*solution(assignment, "master"))
    namespace |= {"display": tables.append, "plots": no_figure, **variables}

    def displayed(*args):
        tables.clear()
        namespace[name](*args)
        return [table.astype(float) for table in tables]

    return displayed


@pytest.mark.parametrize(
    ("assignment", "question", "shown_in", "others"),
    [
        (XOR, "pregunta-1", "experimento", {"0.5", "0.125"}),
        (PERCEPTRON, "pregunta-1", "tasas", set()),
        (PERCEPTRON, "pregunta-2", "separables", set()),
        (NETWORK, "pregunta-1", "pasos", set()),
        (NETWORK, "pregunta-2", "escalas", set()),
        (OPTIMISER, "pregunta-1", "carrera", set()),
        (OPTIMISER, "pregunta-2", "arranques", set()),
    ],
)
def test_a_model_answer_quotes_its_own_tables(assignment, question, shown_in, others):
    def decimals(text):
        return set(re.findall(r"\d+\.\d+(?:e-\d+)?", text))

    answer = cell(assignment, question).source.partition("**Rúbrica")[0]
    outputs = cell(assignment, shown_in).outputs
    tables = " ".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert str(MODEL_SEED) in answer
    assert set() < decimals(answer) - others <= decimals(tables)


def test_xor_is_not_learnt_in_two_hundred_epochs():
    data = run("import numpy as np", cell(XOR, "datos").source)
    train, t = experiment(XOR, "entrenar_y_mostrar", **data), data["T_xor"]
    outcomes = []
    for seed in personal_seeds(10):
        (table,) = train(np.random.default_rng(seed).uniform(-1, 1, 6), 200, [1, 200])
        (*first, _), (*last, mean_error) = table.to_numpy()
        improved = np.abs(last - t) < np.abs(first - t)
        outcomes.append([not improved.all(), np.abs(np.subtract(last, 0.5)).max() < 0.1])
        outcomes[-1].append(abs(mean_error - 0.125) < 0.005)
    assert nearly_always(outcomes)


def test_the_perceptrons_three_rates():
    my = SimpleNamespace(**run(*solution(PERCEPTRON, "master")))
    X, t, _ = my.datos_de_coches()
    outcomes = []
    for seed in personal_seeds(3):
        small, right, large = map(np.array, my.comparar_tasas(seed).values())
        rng = np.random.default_rng(seed)
        rows, w = rng.permutation(32)[:28], rng.uniform(-0.7, 0.7, 2)
        slow, wild = (my.entrenar(w, X[rows], t[rows], eta, 2000)[1] for eta in (0.005, 1.2))
        assert slow[:21] == pytest.approx(small)
        outcomes.append(
            [
                (np.diff(small) < 0).all() and small[-1] > right[-1] + 0.1,
                (np.diff(large[[0, 1, 2, 5, 18, 19, 20]]) > 0).any(),
                abs(slow[-1] - right[-1]) < 0.01,
                max(wild[-10:]) > right[-1] + 0.01,
            ]
        )
    assert nearly_always(outcomes)


def test_the_weight_that_separates_setosa_keeps_growing():
    separate, outcomes = experiment(PERCEPTRON, "separar_setosa"), []
    for seed in personal_seeds(20):
        (table,) = separate(seed)
        wrong, entropy, _, weight = table.to_numpy().T
        outcomes.append([wrong[-1] == 0, (np.diff(entropy) < 0).all(), (np.diff(np.abs(weight)) > 0).all()])
    assert nearly_always(outcomes)


def test_the_discrepancy_falls_as_h_squared_and_then_grows():
    discrepancies, outcomes = experiment(NETWORK, "tabla_de_discrepancias"), []
    for seed in personal_seeds(5):
        d = discrepancies(seed)[0]["discrepancia"].to_numpy()
        outcomes.append([80 < d[0] / d[1] < 125, 80 < d[1] / d[2] < 125, d[-1] > 1e5 * d.min()])
    assert nearly_always(outcomes)


def test_the_unit_with_the_least_derivative_is_saturated_until_the_input_is_scaled():
    units, outcomes = experiment(NETWORK, "tabla_de_neuronas"), []
    for seed in personal_seeds(20):
        (table,) = units(seed)
        least = table["derivada"][:6].abs().argmin()
        raw, scaled = table.iloc[least], table.iloc[6 + least]
        flat = raw["h máxima"] - raw["h mínima"] < 0.001
        outcomes.append([flat, abs(raw["derivada"]) < abs(scaled["derivada"]) / 1000])
    assert nearly_always(outcomes)


def test_online_descent_starts_first_and_bfgs_ends_first():
    race, outcomes, settled = experiment(OPTIMISER, "carrera"), [], []
    for seed in personal_seeds(1):
        errors, rises = race(seed)
        online, last = errors.loc["en línea, η = 0.05"], errors[200]
        outcomes.append([errors[5].idxmin() == online.name, online[50] - online[200] < 0.5])
        outcomes[-1] += [last.idxmin() == "BFGS" or last.min() > last["BFGS"] - 0.01]
        outcomes[-1] += [rises.iloc[0, 0] == 0, rises.iloc[1, 0] > 0]
        settled += [last["lotes, η = 0.8"] < last["gradiente y Armijo"]] if rises.iloc[1, 1] == 0 else []
    assert nearly_always(outcomes)
    assert sum(settled) >= 0.9 * len(settled)


def test_the_large_rate_always_rises_and_settles_for_six_seeds_in_ten():
    X, T = run(*solution(OPTIMISER, "master"))["coches"](tipificados=True)
    net, everyone = Network(1, 2, 1), [MODEL_SEED, *range(1, 301)]
    w = np.array([RRandom(seed).runif(7, -0.7, 0.7) for seed in everyone])
    errors = [error(net, w, X, T)]
    for _ in range(200):
        w = w - 0.8 * error_gradient(net, w, X, T) / len(X)
        errors.append(error(net, w, X, T))
    rises = np.diff(errors, axis=0) > 0
    settled = ~rises[-50:].any(axis=0)

    key = cell(OPTIMISER, "pregunta-1").source
    assert f"sube en {rises[:, 0].sum()} épocas" in key
    assert rises.any(axis=0).all()
    assert "seis de cada diez" in key
    assert about(60, settled)
    assert nearly_always(np.abs(errors[-1][settled] - 5.5) < 0.3)


def test_the_worst_of_twenty_starts_predicts_the_mean_and_has_no_gradient():
    starts, outcomes = experiment(OPTIMISER, "veinte_arranques"), []
    for seed in personal_seeds(1):
        (table,) = starts(seed)
        value, norm = table.iloc[table["suma de cuadrados"].argmax()]
        outcomes.append([value == 1126.0, norm < 1e-4, table["suma de cuadrados"].min() < 210])
    assert nearly_always(outcomes)
