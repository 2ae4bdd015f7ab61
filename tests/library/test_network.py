"""Activations, criteria and backpropagation, against the mathematics."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from nnetcourse import network as nn
from nnetcourse import train
from nnetcourse.models.objective import NetworkError, Patterns

CRITERIA = [nn.LINEAR_SQUARES, nn.LOGISTIC_SQUARES, nn.ENTROPY, nn.SOFTMAX]
seeds = st.integers(0, 2**32)


def problem(seed, criterion=nn.LINEAR_SQUARES, skip=False):
    rng = np.random.default_rng(seed)
    inputs, hidden, outputs = rng.integers([1, not skip, 1 + (criterion is nn.SOFTMAX)], 5).tolist()
    net = nn.Network(inputs, hidden, outputs, criterion, skip)
    return (
        net,
        rng.uniform(-1, 1, net.n_weights),
        rng.normal(size=(7, inputs)),
        rng.uniform(size=(7, outputs)),
    )


@pytest.mark.filterwarnings("error")
def test_activations():
    assert list(nn.logistic([-1000, 0, math.log(3), 1000])) == approx([0, 0.5, 0.75, 1])
    assert nn.logistic(-20) == approx(1 / (1 + math.exp(20)), rel=1e-14, abs=0)
    assert list(nn.threshold([-1e-300, 0, 2])) == [0, 1, 1]
    assert list(nn.linear([-2, 3])) == [-2, 3]
    assert nn.softmax([[1000, 1000 + math.log(3)], [-1000, -1000]]) == approx(
        np.array([[0.25, 0.75], [0.5, 0.5]])
    )
    z = np.array([-1000, -15.001, -15, 15, 15.001, 1000])
    assert list(nn.clipped_logistic(z)) == [0, 0, nn.logistic(-15), nn.logistic(15), 1, 1]


@pytest.mark.filterwarnings("error")
def test_criteria_stay_finite_at_0_and_1():
    y = np.array([[0.0, 1.0]])
    assert nn.ENTROPY.error(y, y) == nn.SOFTMAX.error(y, y) == 0
    assert nn.ENTROPY.error(y, 1 - y) == approx(2 * 80 * math.log(10))
    assert nn.SOFTMAX.error(y, 1 - y) == 1000


def test_forward_pass_by_hand():
    net, w = nn.Network(2, 1, 1, skip=True), np.array([1.0, 2, 3, 4, 5, 6, 7])
    assert net.connections() == [["b->h1", "i1->h1", "i2->h1"], ["b->o", "h1->o", "i1->o", "i2->o"]]
    assert nn.predict(net, w, np.array([[1.0, -1.0]])).item() == approx(4 + 5 * 0.5 + 6 - 7)


@pytest.mark.parametrize("criterion", CRITERIA, ids=lambda criterion: criterion.name)
@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("decay", [0, 0.3])
@given(seed=seeds)
def test_gradient_matches_finite_differences(criterion, skip, decay, seed):
    net, w, x, t = problem(seed, criterion, skip)
    gradient = nn.error_gradient(net, w, x, t, decay)
    assert nn.check_gradient(lambda w: nn.error(net, w, x, t, decay), gradient, w) < 1e-7


def test_the_gradient_check_catches_a_wrong_gradient():
    assert nn.check_gradient(lambda w: w @ w, [1, 2], [1, 2]) == approx(1 / 3)


@given(seed=seeds, criterion=st.sampled_from(CRITERIA), skip=st.booleans())
def test_many_networks_at_once_are_each_alone(seed, criterion, skip):
    net, w, x, t = problem(seed, criterion, skip)
    grid = w * np.arange(1, 7).reshape(2, 3, 1) / 4
    assert nn.error(net, grid, x, t, 0.1)[1, 2] == approx(nn.error(net, grid[1, 2], x, t, 0.1))
    assert nn.error_gradient(net, grid, x, t, 0.1)[1, 2] == approx(
        nn.error_gradient(net, grid[1, 2], x, t, 0.1)
    )


@given(seed=seeds, criterion=st.sampled_from(CRITERIA), block=st.integers(1, 8))
def test_blocks_and_case_weights_give_the_error_of_repeated_patterns(seed, criterion, block):
    net, w, x, t = problem(seed, criterion, skip=True)
    counts = np.array([2, 0, 1, 3, 1, 0, 1])
    blocks = Patterns(nn.with_bias(x), t, counts.astype(float)).blocks(block)
    objective, repeated = (
        NetworkError(net, blocks, np.array([0.2])),
        (x.repeat(counts, 0), t.repeat(counts, 0), 0.2),
    )
    total = nn.error(net, w, *repeated)
    assert objective.value(w[None], np.arange(1), np.array([total * 1.001])) == approx([total])
    assert objective.gradient(w[None])[0] == approx(nn.error_gradient(net, w, *repeated))
    assert objective.value(w[None], np.arange(1), np.array([total / 2])) > total / 2


@given(seed=seeds)
def test_batch_and_online_descent(seed):
    net, w, x, t = problem(seed, nn.ENTROPY)
    batch, online = (
        train(net, w, x, t, rate=0.05, epochs=2, decay=0.07, online=flag) for flag in (False, True)
    )
    v = w
    for _ in range(2):
        w = w - 0.05 * nn.error_gradient(net, w, x, t, 0.07)
        for p in range(7):
            v = v - 0.05 * nn.error_gradient(net, v, x[[p]], t[[p]], 0.01)
    assert (batch.w, online.w) == (approx(w), approx(v))
    assert online.errors == approx(nn.error(net, online.path, x, t, 0.07))
    assert len(batch.errors) == len(online.errors) == 3


def test_the_threshold_perceptron_learns_and_but_not_xor():
    net, x = nn.Network(2, 0, 1, nn.PERCEPTRON, skip=True), [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert train(net, np.zeros(3), x, [0, 0, 0, 1], rate=1, epochs=20, online=True).errors[-1] == 0
    assert train(net, np.zeros(3), x, [0, 1, 1, 0], rate=1, epochs=20, online=True).errors.min() >= 1


@pytest.mark.filterwarnings("error")
def test_training_stops_when_it_diverges():
    training = train(*problem(0), rate=1e6, epochs=1000)
    assert training.diverged
    assert len(training.path) < 1000


def test_a_network_under_its_ceiling_gets_its_whole_error_when_another_passes_its_own():
    # Two constant outputs, 0 and 10, against four targets of 1, a block each: errors of 4 and 324.
    net, data = nn.Network(1, 0, 1, skip=True), Patterns(np.array([[1.0, 0.0]] * 4), np.ones((4, 1)))
    error = NetworkError(net, data.blocks(1), np.zeros(2))
    values = error.value(np.array([[0.0, 0.0], [10.0, 0.0]]), np.arange(2), np.array([50.0, 50.0]))
    assert values[0] == 4
    assert values[1] > 50
