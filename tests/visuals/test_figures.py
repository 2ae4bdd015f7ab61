"""What holds for every figure: how it shows, its size, its text and its style."""

import doctest
import inspect
import subprocess
import sys
from functools import partial
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest

from nnetcourse import lm, plots, widgets
from tests.visuals import gallery
from tests.visuals.accessibility import faults
from tests.visuals.gallery import CARS, FIGURES, WIDGETS
from tests.visuals.legibility import legible


@pytest.mark.parametrize("name", FIGURES | WIDGETS)
def test_a_figure_is_small_described_legible_and_accessible(name):
    picture = FIGURES[name]() if name in FIGURES else WIDGETS[name]().picture()
    with legible():
        bundle, _ = picture._repr_mimebundle_()
    assert len(picture.alt) > 20
    assert f' alt="{picture.alt}"' in bundle["text/html"]
    assert bundle["text/plain"] == f"<Figura: {picture.alt}>"
    assert len(bundle["image/png"]) < (100_000 if name in FIGURES else 130_000)
    assert faults(picture) == []


@pytest.mark.parametrize("name", [name for name in plots.__all__ if name.islower() and name != "figure"])
def test_every_figure_is_in_the_gallery_and_takes_its_own_text(name, monkeypatch):
    monkeypatch.setattr(plots, name, partial(getattr(plots, name), alt="Lo que se ve."))
    make = next(make for make in FIGURES.values() if name in make.__code__.co_names)
    assert make().alt == "Lo que se ve."


def test_every_widget_is_in_the_gallery():
    for name in widgets.__all__:
        returns = getattr(getattr(widgets, name), "__annotations__", {}).get("return")
        if inspect.isclass(returns) and issubclass(returns, widgets.Panel):
            assert f"widgets.{name}(" in inspect.getsource(gallery)


@pytest.mark.parametrize(
    ("draw", "fault"),
    [
        (lambda ax: ax.plot([0, 1], color="#E69F00"), "2.25"),
        (lambda ax: ax.plot([0, 1], color="black", alpha=0.3), "2.1"),
        (lambda ax: ax.scatter([0], [1], color="#56B4E9"), "2.31"),
        (lambda ax: ax.bar([0], [1], color="#C4C4C4"), "1.74"),
        (lambda ax: ax.text(0.5, 0.5, "gris", color="#8C8C8C"), "3.36"),
        (lambda ax: [ax.imshow([[[0, 0, 90]]]), ax.plot([0], [0], "ko")], "1.1"),
        (lambda ax: ax.plot([[0, 1], [1, 0]]), "colour alone"),
        (lambda ax: ax.hlines([0, 1], 0, 1, colors=["blue", "red"]), "colour alone"),
        (lambda ax: [ax.bar([0], [1]), ax.bar([1], [1])], "colour alone"),
    ],
)
def test_the_measure_of_accessibility_finds_each_fault(draw, fault):
    picture = plots.figure("Un fallo.", size=(2, 2))
    draw(picture.axes[0])
    (found,) = faults(picture)
    assert fault in found


def test_the_users_settings_neither_change_nor_matter():
    expected = FIGURES["fit"]().png()
    with mpl.rc_context({"font.size": 20, "axes.facecolor": "black", "lines.linewidth": 9}):
        before = dict(dict.items(mpl.rcParams))
        assert FIGURES["fit"]().png() == expected
        assert dict(dict.items(mpl.rcParams)) == before


def test_figures_and_widgets_leave_pyplot_alone():
    code = (
        "import sys; from nnetcourse import plots, widgets; plots.activations().png(); widgets.neuron();"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_names_from_the_data_stay_text():
    name = r'coste $\mal$ "<b>'
    picture = plots.fit(lm(f"mpg ~ `{name}`", CARS.rename(columns={"wt": name})))
    tag = picture._repr_mimebundle_()[0]["text/html"]
    assert "&quot;&lt;b&gt;" in tag
    assert "<b>" not in tag


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".pdf", b"%PDF")])
def test_a_figure_is_saved_by_its_suffix(tmp_path, suffix, start):
    picture = plots.figure("Una recta.")
    picture.axes[0].plot(np.arange(3))
    picture.save(tmp_path / f"recta{suffix}")
    assert (tmp_path / f"recta{suffix}").read_bytes().startswith(start)


def test_the_references_examples_run():
    page = Path(__file__).parents[2] / "docs/figures.md"
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted
    assert not results.failed
    assert [name for name in plots.__all__ if name not in page.read_text(encoding="utf-8")] == []
