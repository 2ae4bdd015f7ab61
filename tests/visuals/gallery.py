"""One of every figure and of every kind of picture that a widget draws, as the lessons call them."""

from functools import cache

import numpy as np

from nnetcourse import RRandom, cross_validate, datasets, lm, multinom, nnet, plots, rbf, scale, som, widgets
from nnetcourse.models import xor
from nnetcourse.network import Network
from nnetcourse.optimize import Fixed, Gradient, minimize

CARS, IRIS = datasets.mtcars(), datasets.iris()
FLOWER = {"Lsep": [6], "Asep": [2.9], "Lpet": [5], "Apet": [1.7]}
#: OR and AND in the hidden layer; the output is the first and not the second.
SOLVED = [-5, 10, 10, -15, 10, 10, -5, 10, -10]
LINE = lm("mpg ~ wt", CARS)


def bowl(w):
    return w[0] ** 2 + 10 * w[1] ** 2


def bowl_gradient(w):
    return np.array([2 * w[0], 20 * w[1]])


@cache
def car_net(seed=2, size=2, scaled=False, **options):
    data = scale(CARS) if scaled else CARS
    return nnet("mpg ~ wt", data, size=size, linout=True, rng=seed, trace=False, **options)


@cache
def slide_nets():
    """The lecture's four classifiers, from its one random stream."""
    options = {"rng": RRandom(3), "trace": False}
    return (
        nnet("Species ~ .", IRIS, size=0, skip=True, **options),
        nnet("factor(am) ~ mpg", CARS, size=0, skip=True, **options),
        nnet("Species ~ .", IRIS, size=2, **options),
        nnet("Species ~ .", IRIS, size=2, skip=True, **options),
    )


@cache
def validation():
    options = {"linout": True, "linear": True, "scale": True, "repeats": 3, "folds": 5, "maxit": 30, "rng": 1}
    return cross_validate("mpg ~ wt", CARS, size=[1, 3], decay=[0.001, 0.1], **options)


@cache
def descents():
    fixed = {"direction": Gradient, "step": Fixed(0.09), "steps": 30}
    return {
        "gradiente": minimize(bowl, bowl_gradient, [-4, 1], record=True, **fixed),
        "BFGS": minimize(bowl, bowl_gradient, [-4, 1], record=True, abstol=1e-9),
    }


def scaled_nets():
    return {f"decay = {decay}": car_net(1, scaled=True, decay=decay) for decay in (0.001, 0.01, 0.1)}


SIMPLE, SINGLE = Network(4, 0, 3, skip=True), Network(4, 0, 1, skip=True)
FIGURES = {
    "activations": lambda: plots.activations(),
    "boundary": lambda: plots.boundary(lambda points: points.mean(axis=1).clip(0, 1), xor.X, xor.T),
    "images": lambda: plots.images(np.arange(48).reshape(12, 2, 2), range(12)),
    "fit": lambda: plots.fit(car_net(), LINE, title="Semilla 2"),
    "fit, wide": lambda: plots.fit(car_net(1, 100), LINE, test=CARS[:4]),
    "fits": lambda: plots.fits(scaled_nets(), lm("mpg ~ wt", scale(CARS))),
    "contributions": lambda: plots.contributions(car_net()),
    "dichotomous": lambda: plots.dichotomous(slide_nets()[1], at=20),
    "classes": lambda: plots.classes(IRIS, "Lpet", "Apet", "Species", new=FLOWER),
    "regions": lambda: plots.regions(slide_nets()[0], "Lpet", "Apet", new=FLOWER),
    "outputs": lambda: plots.outputs(xor.NET, SOLVED, xor.X, xor.T),
    "hidden space": lambda: plots.hidden_space(xor.NET, SOLVED, xor.X, xor.T),
    "weights": lambda: plots.weights(scaled_nets()),
    "traces": lambda: plots.traces(descents(), log=True, by_evaluations=True),
    "traces of fits": lambda: plots.traces({"red": car_net()}, log=True, reference={"lineal": LINE.value}),
    "lines": lambda: plots.lines([0.01, 0.1, 1], {"a": [3, 2, 4]}, xlabel="λ", ylabel="E", logx=True),
    "eight lines": lambda: plots.lines(
        [0, 1],
        {f"curva {n}": [n, 2 * n] for n in range(8)},
        xlabel="x",
        ylabel="y",
        reference={"a": 1, "b": 9},
    ),
    "two fits": lambda: plots.fit(car_net(), car_net(3, 5), LINE),
    "many contributions": lambda: plots.contributions(car_net(2, 10, scaled=True, decay=0.03)),
    "restarts": lambda: plots.restarts(car_net(restarts=40), reference={"modelo lineal": LINE.value}),
    "cross-validation": lambda: plots.cross_validation(validation()),
    "folds": lambda: plots.folds(validation()),
    "descent": lambda: plots.descent(bowl, descents(), minimum=[0, 0]),
    "armijo": lambda: plots.armijo(bowl, bowl_gradient, [-4, 1]),
    "perceptron": lambda: plots.network(SIMPLE, bias=False),
    "perceptron, symbols": lambda: plots.network(SINGLE, labels="symbols", generic=True),
    "perceptron, values": lambda: plots.network(slide_nets()[0], labels="values"),
    "multilayer, generic": lambda: plots.network(Network(4, 2, 3), labels="generic"),
    "multilayer, values": lambda: plots.network(slide_nets()[2], labels="values"),
    "annex": lambda: plots.network(Network(2, 3, 2), labels="symbols", notation="wv", constant="x0"),
    "skip": lambda: plots.network(Network(2, 1, 1, skip=True), labels="symbols", only="skip", generic=True),
    "skip, values": lambda: plots.network(slide_nets()[3], labels="values"),
    "wide": lambda: plots.network(car_net(1, 100)),
    "thirteen inputs": lambda: plots.network(Network(13, 3, 1)),
    "confusion": lambda: plots.confusion(multinom("Species ~ Lsep + Asep", IRIS, decay=0.1, trace=False)),
    "radial contributions": lambda: plots.contributions(rbf("mpg ~ wt", CARS, size=4, width=0.7, rng=1)),
    "radial regions": lambda: plots.regions(rbf("Species ~ Lpet + Apet", IRIS, size=6, rng=1)),
    "map": lambda: plots.som(som(IRIS, topo="hexagonal", scale=True, rng=1), IRIS.Species, "Lpet", "Asep"),
    "xor": lambda: plots.xor_network(pattern=1),
}
WIDGETS = {
    "neuron": lambda: widgets.neuron(),
    "neuron, iris": lambda: widgets.neuron("iris", w1=-1.5, w2=4, activation="umbral"),
    "regression": lambda: widgets.regression(seed=2, size=5, rang=2, decay=0.01, scaled=True),
    "backpropagation": lambda: widgets.backpropagation(step=6),
    "backpropagation, update": lambda: widgets.backpropagation(step=8, pattern=2, rate=5),
    "descent, four rules": lambda: widgets.descent(armijo=True, step=lambda w, g, rate: w - rate * g / 2),
    "armijo, a later search": lambda: widgets.armijo(problem="dos mínimos", iteration=3, direction="BFGS"),
    "cross-validation, by fold": lambda: widgets.cross_validation(
        sizes=(2,), decays=(0.1, 1), folds=4, repeats=2, by_fold=True
    ),
    "laboratory": lambda: widgets.laboratory(),
    "laboratory, skip": lambda: widgets.laboratory(data="tres espirales", size=12, skip=True, iteration=12),
    "laboratory, classes of one input": lambda: widgets.laboratory(data="iris", inputs="Lpet"),
    "laboratory, a curve": lambda: widgets.laboratory(data="mtcars"),
    "laboratory, a surface": lambda: widgets.laboratory(data="mtcars", response="mpg", inputs=["wt", "hp"]),
}
