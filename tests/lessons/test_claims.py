"""What the prose says and no stored output shows: answers to questions, figures, and things to try."""

import re

import numpy as np
import pandas as pd
import pytest

from nnetcourse import RRandom, cross_validate, datasets, lm, nnet, scale, train, widgets
from nnetcourse.exercises.tareas.proyecto import KINDS, hormigon, planta
from nnetcourse.models import xor
from nnetcourse.network import ENTROPY, Network, predict
from tests.exercises.helpers import notebook, run, solution
from tests.lessons.notebooks import cell_at
from tests.lessons.seeds import about, nearly_always, seeds

pytestmark = pytest.mark.filterwarnings("ignore::nnetcourse.Aviso")
MTCARS = datasets.mtcars()


def says(place, text):
    return text in cell_at(place).source


def master_says(assignment, name, text):
    return any(cell.id == name and text in cell.source for cell in notebook(assignment).cells)


def small(data=MTCARS, **options):
    return nnet("mpg ~ wt", data, size=2, linout=True, trace=False, **options)


def test_one_hidden_unit_and_a_skip_compute_xor():
    assert says("03/pregunta-4", "z=-5+10x_1+10x_2-20h")
    w = np.array([-15, 10, 10, -5, -20, 10, 10.0])
    assert predict(Network(2, 1, 1, ENTROPY, skip=True), w, xor.X) == pytest.approx(xor.T, abs=0.01)


def test_the_lorry():
    lorry = {"wt": [20]}
    assert says("04/pregunta-3", f"unas {small(rng=2).predict(lorry).item():.1f} millas")
    assert says("04/pregunta-3", f"${lm('mpg ~ wt', MTCARS).predict(lorry).item():.1f}$")


def test_four_starts_in_ten_get_stuck_unless_the_data_is_scaled():
    assert says("04/cien-nota", "cuatro de cada diez")
    ends = small(rng=1, restarts=100).restarts
    assert 35 <= np.sum(ends > 1100) < np.sum(np.abs(ends - 202.3) < 1)
    assert 0 < np.sum(ends < 200) <= 20
    assert small(scale(MTCARS), rng=1, restarts=100).restarts.max() < 10


def test_the_units_of_scaled_data():
    wt = MTCARS["wt"]
    assert says("05/tipificar-nota", f"{MTCARS['mpg'].var():.2f}")
    assert says("05/pregunta-2", f"(3-{wt.mean():.3f})/{wt.std():.3f}")
    assert says("05/pregunta-2", f"{scale(pd.DataFrame({'wt': [3]}), MTCARS)['wt'].item():.2f}")


def test_the_leak_hardly_matters_for_the_cars():
    assert says("06/fuga-nota", "apenas altera")
    options = {"size": 2, "decay": 0.001, "linout": True, "repeats": 10, "rng": 1}
    leaky = cross_validate("mpg ~ wt", scale(MTCARS), **options).error * MTCARS["mpg"].var()
    assert leaky == pytest.approx(cross_validate("mpg ~ wt", MTCARS, scale=True, **options).error, rel=0.05)


def test_online_descent_does_not_settle_at_the_minimum():
    assert says("07/en-linea", '"rate": 0.2')
    problem = Network(1, 0, 1, ENTROPY, skip=True), [0, 0], scale(MTCARS["mpg"]), MTCARS["am"]
    assert train(*problem, rate=0.2, epochs=15).errors[-1] == pytest.approx(14.83758, abs=1e-3)
    assert train(*problem, rate=0.2, epochs=50, online=True).errors[-1] > 14.9


def test_a_larger_rate_learns_xor_in_about_a_thousand_epochs():
    assert says("08/regiones-nota", "`rate=2.5`")
    path = xor.train_xor(1100, rate=2.5, frozen_biases=False).path
    right = ((predict(xor.NET, path, xor.X) > 0.5) == xor.T).all(axis=(1, 2))
    assert 900 < right.argmax() < 1100


def test_xor_has_a_solution_without_biases():
    assert says("08/regiones-nota", "no hace imposible XOR")
    w = np.array([0, 0.815, 0.815, 0, 8.226, 8.226, 0, -52.11, 39.97])
    assert predict(xor.NET, w, xor.X) == pytest.approx(xor.T, abs=0.05)


def test_scaling_cures_the_condition_number():
    def condition(wt):
        x = np.column_stack([np.ones(len(wt)), wt])
        return np.linalg.cond(x.T @ x)

    kappa = condition(MTCARS["wt"])
    assert says(
        "09/condicion", rf"\kappa\approx {round(kappa, -1):.0f}$ y es {(kappa - 1) / (kappa + 1):.3f}"
    )
    assert condition(scale(MTCARS["wt"])) == pytest.approx(1, abs=0.05)


def test_the_first_step_of_the_stuck_fit_all_but_saturates_it():
    first = small(rng=1, record=True).path[1]
    assert says("10/pregunta-4", f"a {first.value:.0f},")
    assert small(wts=first.w, maxit=0).hidden().min() > 0.99


def test_the_circles_need_three_units():
    assert says("11/pregunta-capacidad", "Con tres")
    known, new = widgets.split(widgets.toy_data("círculos", noise=0.1, seed=1), test=0.3, seed=1)

    def accuracy(size, seed):
        fit = nnet("clase ~ .", known, size=size, decay=0.01, rng=seed, trace=False)
        return np.mean(fit.predict(new, type="class") == new["clase"])

    assert accuracy(2, 1) < 0.9
    assert nearly_always([accuracy(2, seed) < 0.95 < accuracy(3, seed) for seed in seeds(20)])


def test_the_noisy_moons_overfit_without_decay():
    assert says("11/lunas", "noise=0.4, sample=2, size=8, decay=0, seed=2")
    known, new = widgets.split(widgets.toy_data("lunas", noise=0.4, seed=2), test=0.3, seed=2)

    def error(seed, **options):
        fit = nnet("clase ~ .", known, size=8, rng=seed, trace=False, **options)
        p = fit.predict(new)
        return -np.log(np.where(new["clase"] == fit.lev[1], p, 1 - p) + 1e-80).mean()

    assert error(2, maxit=40) > 1.5 * max(error(2, maxit=15), error(2, decay=0.1))
    assert nearly_always([error(s) > max(error(s, maxit=15), error(s, decay=0.1)) for s in seeds(5)])


def test_the_network_wins_eight_short_exams_in_ten():
    assert says("11/contar", "ocho veces de cada diez")

    def wins(seed):
        rows = RRandom(seed).sample(32) - 1
        new, known = MTCARS.iloc[rows[:8]], MTCARS.iloc[rows[8:]]
        net = nnet("mpg ~ wt + hp", known, size=3, decay=0.1, linout=True, scale=True, rng=1, trace=False)
        line = lm("mpg ~ wt + hp", known)
        return np.sum((new["mpg"] - net.predict(new)) ** 2) < np.sum((new["mpg"] - line.predict(new)) ** 2)

    assert about(80, [wins(seed) for seed in seeds(25)])


def test_the_criteria_are_minus_the_log_likelihood():
    t, y = np.array([[1.0], [0.0]]), np.array([[0.8], [0.4]])
    likelihood = np.prod(y**t * (1 - y) ** (1 - t))
    assert ENTROPY.terms(y, t).sum() == pytest.approx(-np.log(likelihood))
    assert says("01/entropia-cruzada", f"={-np.log(likelihood):.3f}=-\\ln {likelihood:.2f}$")


def test_every_start_gives_the_flower_the_same_probability():
    assert says("02/errata-unicidad", "casi las mismas predicciones")
    iris, flower = datasets.iris(), {"Lsep": [6], "Asep": [2.9], "Lpet": [5], "Apet": [1.7]}
    fits = [nnet("Species ~ .", iris, size=0, skip=True, rng=seed, trace=False) for seed in seeds(20)]
    assert nearly_always([abs(fit.predict(flower)["virginica"].item() - 0.81) < 0.01 for fit in fits])


def test_a_hidden_layer_may_do_better_or_worse_on_the_irises():
    assert says("03/otras-semillas", "unos 20 bajan de $E=5$, y unos 35 se quedan por encima de 7")
    ends = nnet("Species ~ .", datasets.iris(), size=2, rng=1, restarts=100, trace=False).restarts
    assert about(20, ends < 5)
    assert about(35, ends > 7)


def test_a_wider_range_gets_stuck_more_often():
    assert says("04/rang-nota", "unos 55 arranques de cada 100")
    assert about(55, small(rang=5, rng=1, restarts=100).restarts > 1100)


@pytest.mark.parametrize("decay", [0.001, 0.01, 0.1])
def test_decay_rescues_half_of_the_stuck_starts(decay):
    assert says("05/rescates", "| 0 | unos 40 |\n| sin tipificar | 0.001, 0.01 o 0.1 | unos 20 |")
    stuck, still = (small(decay=each, rng=1, restarts=100).restarts > 1100 for each in (0, decay))
    assert about(40, stuck)
    assert about(20, still)
    assert about(50, still[stuck])


def test_a_hundred_units_overfit_and_never_get_stuck():
    assert says("05/cien-nota", "no se atasca")
    fits = [nnet("mpg ~ wt", MTCARS, size=100, linout=True, rng=seed, trace=False) for seed in seeds(5)]
    assert nearly_always([fit.value < 160 for fit in fits])


def test_a_tiny_change_stays_tiny_at_first_and_then_grows():
    assert says("05/caos-nota", "primeras iteraciones la diferencia no crece")
    start = RRandom(1).runif(301, -0.7, 0.7)
    one, other = (
        nnet("mpg ~ wt", MTCARS, size=100, linout=True, wts=start + change, trace=False).history
        for change in (0, 1e-12)
    )
    gap = np.abs(one - other)
    assert np.median(gap[1:15]) < gap[0] < 1e-6
    assert gap[60:].max() > 0.1


def test_car_by_car_the_networks_lead_is_not_proven():
    assert says("06/coche-a-coche-nota", "no llega a dos errores típicos")
    options = {"size": 1, "decay": 0.01, "linout": True, "linear": True, "scale": True, "folds": 32}
    for seed in seeds(3):
        net, line = cross_validate("mpg ~ wt", MTCARS, rng=seed, **options).errors[:, 0]
        lead = line - net
        assert 0 < lead.mean() < 2 * lead.std(ddof=1) / np.sqrt(32)
        assert np.sum(lead > 0) in {16, 17}


def test_the_model_answer_on_training_and_validation_holds_for_any_student():
    assert master_says("tarea4_validacion", "pregunta-1", "al menos 95 de cada 100")
    experiment = run(*solution("tarea4_validacion", "master"))["entrenamiento_y_validacion"]

    def holds(seed):
        line, free, decayed = experiment(seed).to_numpy()
        in_training = free[0] < decayed[0] < line[0]
        overfits = free[0] < free[1:].min() and line[0] < line[1:].min()
        return in_training and overfits and (decayed[1:] < np.minimum(free[1:], line[1:])).all()

    assert nearly_always([holds(seed) for seed in seeds(1)])


def test_four_students_in_ten_choose_a_network(capsys):
    assert master_says("tarea4_validacion", "pregunta-2", "unas 40 de cada 100")
    experiment = run(*solution("tarea4_validacion", "master"))["red_o_recta"]
    lower, chosen = [], []
    for seed in seeds(1):
        best = experiment(seed).to_numpy().min()
        said = capsys.readouterr().out
        lower.append(best < float(re.search(r"Recta: ([\d.]+)", said)[1]))
        chosen.append("la red con" in said)
    assert nearly_always(lower)
    assert about(40, chosen)


def test_the_plotted_recipe_goes_on_hardening():
    recipe = hormigon().query("cemento == 500 and agua == 200 and grava == 1125").set_index("edad")
    first, month, last = recipe["resistencia"][[1, 28, 270]]
    said = f"de {first:.0f} MPa el primer día a {month:.0f} a los 28, y solo llega a {last:.0f}"
    assert master_says("proyecto", "edad-figura", said)


def test_little_of_a_plants_response_is_the_real_strength():
    assert master_says("proyecto", "plantas-texto", "1 %, el 20 % o el 4 %")
    shares = []
    for kind in KINDS.values():
        # The variance of cos(f z), for a standard normal z.
        wave = (1 - np.exp(-(kind.frequency**2))) ** 2 / 2
        shares.append(round(100 / (1 + kind.slope**2 + kind.height**2 * wave)))
    assert shares == [1, 20, 4]


@pytest.mark.parametrize(
    ("kind", "decay", "times"), [("precisa", 0.01, 65), ("ruidosa", 1, 100), ("ondulada", 0.1, 80)]
)
def test_the_projects_model_answer_holds_for_other_plants(kind, decay, times):
    assert master_says("proyecto", "informe", "0.01 unas 65 veces de cada 100, y en la ondulada, 0.1 unas 80")
    master = run(*solution("proyecto", "master"))
    chosen, holds = [], []

    def noting_the_decay(*data, **options):
        chosen.append(options["decay"] == decay)
        return nnet(*data, **options)

    master["nnet"] = noting_the_decay
    for seed in seeds(2):
        X, t, new, truth = planta(seed, kind)
        y = master["modelo_validado"](X, t, np.vstack([X, new]))
        training, final = master["recm"](y[:200], t), master["recm"](y[200:], truth)
        linear = master["recm"](master["base_lineal"](X, t, new), truth)
        holds.append(final < linear and (training > final) == (kind == "ruidosa"))
    assert nearly_always(holds)
    assert about(times, chosen)


@pytest.mark.parametrize("decided", [False, True])
def test_the_final_test_waits_for_the_student(decided):
    code = {cell.id: cell.source for cell in notebook("proyecto", "course/tareas").cells}
    namespace, shown = run(code["preparacion"], code["decidido"]), []
    namespace["demostrar"] = shown.append
    if decided:
        namespace["he_decidido"] = True
    exec(code["final"], namespace)
    assert shown == ([namespace["prueba_final"]] if decided else [])
