"""What the figures of scaled, stored, radial and self-organising models draw."""

import pickle

import numpy as np
import pytest
from pytest import approx

from nnetcourse import confusion, nnet, plots, rbf, som
from nnetcourse.network import Network
from tests.visuals.gallery import CARS, IRIS


@pytest.mark.parametrize(
    "fit",
    [
        lambda: nnet("mpg ~ wt", CARS, size=2, linout=True, skip=True, scale=True, rng=1, trace=False),
        lambda: rbf("mpg ~ wt", CARS, size=3, scale=True, rng=1),
    ],
)
def test_a_stored_models_contributions_add_up_to_its_predictions(fit):
    model = fit()
    whole, parts = plots.contributions(pickle.loads(pickle.dumps(model))).axes
    x, y = whole.lines[0].get_data()
    assert y == approx(model.predict({"wt": x}).to_numpy())
    assert np.ptp(y - sum(line.get_ydata() for line in parts.lines)) == approx(0, abs=1e-9)


def test_a_diagram_shows_every_unit_or_says_how_many_it_leaves_out():
    texts = [text.get_text() for text in plots.network(Network(13, 40, 1)).axes[0].texts]
    assert sum(text.startswith("$x") for text in texts) == 13
    assert sum(text.startswith("$h") for text in texts) == 6
    assert "⋮\n34 más" in texts


def test_each_region_carries_the_name_of_the_class_that_is_predicted_there():
    model = rbf("Species ~ Lpet + Apet", IRIS, size=6, rng=1)
    (ax,) = plots.regions(model).axes
    places = np.array([text.get_position() for text in ax.texts])
    assert model.outputs(places).argmax(axis=1).tolist() == [0, 1, 2]
    assert [text.get_text() for text in ax.texts] == ["zona setosa", "zona versicolor", "zona virginica"]


def test_a_confusion_matrix_has_the_real_classes_as_rows():
    (ax,) = plots.confusion(confusion(list("aaab"), list("abbb"))).axes
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert (cells[1, 0], cells[0, 1], ax.get_ylabel()) == ("2\n67 %", "0\n0 %", "clase real")


def test_a_map_draws_each_row_in_its_units_cell():
    model = som(IRIS, (4, 3), rng=1)
    grid, _ = plots.som(model, IRIS.Species).axes
    assert np.vstack([line.get_xydata() for line in grid.lines]).round() == approx(model.pts[model.winners])
