"""Assignments 2 to 4 against the slides and the public library, and their notebooks' experiments."""

import re

import numpy as np
import pytest

from nnetcourse import RRandom, cross_validate, datasets, nnet, scale, train
from nnetcourse.network import Network, error_gradient
from tests.declared import exercises
from tests.exercises.helpers import check, notebook, run, solution

NETWORK, OPTIMISER, VALIDATION = "tarea2_multicapa", "tarea3_optimizacion", "tarea4_validacion"
SLIDES = {
    NETWORK: ["13690.144505", "13690.145855", "13690.158004", "13690.279495"],
    OPTIMISER: ["34.910311", "6.087401", "4.924349", "35.043951", "8.545438", "7.103680"],
    VALIDATION: ["9.345148"],
}
each_solution = pytest.mark.parametrize("which", ["master", "first", "second"])


def solved(assignment, which):
    """The student's notebook, with these answers in it."""
    return run(*solution(assignment, "stub"), *solution(assignment, which))


def references(assignment):
    return {name: exercise.expected for name, exercise in exercises(assignment).items()}


def demonstrations(assignment):
    cells = notebook(assignment, "course/tareas").cells
    return [cell.source for cell in cells if cell.source.startswith("demostrar(")]


def own_numbers(printed):
    return re.findall(r"tu \w+: +([\d.]+)", printed)


def cars(scaled):
    data = scale(datasets.mtcars()) if scaled else datasets.mtcars()
    return data[["wt"]].to_numpy(), data[["mpg"]].to_numpy()


@each_solution
@pytest.mark.parametrize("assignment", SLIDES)
def test_every_correct_solution_reproduces_the_slides(assignment, which, capsys):
    solved(assignment, which)["comparar_con_r"]()
    assert own_numbers(capsys.readouterr().out) == SLIDES[assignment]


@each_solution
def test_the_students_network_and_optimiser_together_reproduce_the_slides(which, capsys):
    pasted = solution(NETWORK, "first")
    namespace = run(*solution(OPTIMISER, "stub"), *solution(OPTIMISER, which), *pasted, "del network")
    namespace["comparar_con_r"]()
    assert own_numbers(capsys.readouterr().out) == SLIDES[OPTIMISER]
    assert all(check(exercise, namespace).passed for exercise in exercises(OPTIMISER).values())


@pytest.mark.parametrize("assignment", SLIDES)
def test_the_experiments_take_answers_that_return_lists(assignment, capsys):
    namespace = solved(assignment, "second") | {"mi_semilla": 5, "demostrar": lambda f, *args: f(*args)}
    for source in demonstrations(assignment)[1:]:
        exec(source, namespace)
        assert re.search(r"[Ss]emilla 5\b", capsys.readouterr().out)


@pytest.mark.parametrize("assignment", SLIDES)
def test_an_untouched_notebooks_experiments_name_what_is_missing(assignment, capsys):
    namespace = run(*solution(assignment, "stub"), "mi_semilla = 5")
    assert len(demonstrations(assignment)) == 3
    for source in demonstrations(assignment):
        exec(source, namespace)
        printed = capsys.readouterr().out
        assert any(f"`{name}`" in printed for name in exercises(assignment))


def test_the_faulty_backpropagation_has_its_three_bugs():
    namespace = run(*solution(NETWORK, "stub"), "paso_corregido = paso_con_errores")
    assert check(exercises(NETWORK)["paso_corregido"], namespace).mistake == "siguen los tres errores"


@pytest.mark.parametrize(
    ("name", "options"), [("descenso_por_lotes", {"mean": True}), ("descenso_en_linea", {"online": True})]
)
def test_the_descents_are_the_librarys_training(name, options):
    net, (X, T), w = Network(1, 2, 1), cars(scaled=True), RRandom(4).runif(7, -0.7, 0.7)
    got = references(OPTIMISER)[name](
        lambda w, x, t: error_gradient(net, w, x[None], t[None]), w, X, T, 0.05, 3
    )
    np.testing.assert_allclose(got, train(net, w, X, T, rate=0.05, epochs=3, **options).w)


@pytest.mark.parametrize("seed", range(4))
def test_the_reference_nnet_is_the_librarys(seed):
    X, T = cars(scaled=True)
    objective = references(NETWORK)["error_y_gradiente"]
    w, value = references(OPTIMISER)["mi_nnet"](objective, X, T, 3, 0.01, 0.5, 8, seed)
    fit = nnet(X, T, size=3, linout=True, decay=0.01, rang=0.5, maxit=8, rng=seed, trace=False)
    np.testing.assert_allclose([*w, value], [*fit.wts, fit.value], rtol=1e-6)


@pytest.mark.parametrize("which", ["reference", "master"])
def test_validating_a_network_is_the_librarys_cross_validation(which):
    own = solved(VALIDATION, "master") | (references(VALIDATION) if which == "reference" else {})
    (X, T), rng = cars(scaled=False), RRandom(8)
    errors = own["validar_red"](own["Red"](1, 0.1), X, T, own["repartir"](32, 4, rng), 2, rng)
    expected = cross_validate(X, T, size=1, decay=0.1, linout=True, folds=4, scale=True, restarts=2, rng=8)
    np.testing.assert_allclose(errors, expected.errors.ravel(), rtol=1e-3)
