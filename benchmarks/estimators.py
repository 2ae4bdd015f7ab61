"""How soon the estimators reach the training error that scikit-learn's MLP has after 100 iterations."""

import io
import subprocess
import warnings
from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler, scale
from threadpoolctl import threadpool_limits

from benchmarks.fits import mlp, synthetic
from benchmarks.table import Row, cpu_times, print_table
from nnetcourse.paths import COURSE
from nnetcourse.sklearn import NNetClassifier, NNetRegressor

CONCRETE = COURSE / "tareas" / "proyecto" / "declaraciones" / "hormigon.csv"
#: A seed that has not reached the peer's error after this many steps counts as infinitely slow.
PATIENCE = 200


def _columns(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()


def _satellite() -> tuple[np.ndarray, np.ndarray]:
    """Ashwin Srinivasan's Statlog Landsat data, from R's mlbench."""
    code = "data(Satellite, package = 'mlbench'); write.csv(data.matrix(Satellite), row.names = FALSE)"
    return _columns(pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", code]))))


def _test_error(model: NNetClassifier | NNetRegressor, x: np.ndarray, y: np.ndarray) -> float:
    """The share of wrong classes, or 1 − R²."""
    return 1 - model.score(x, y)


def race(name: str, x: np.ndarray, y: np.ndarray, size: int, classes: bool = False) -> Row:
    """Five seeds. Both sides get the same standardised rows, and a fifth is kept for the test."""
    x, x_test, y, y_test = train_test_split(x, y if classes else scale(y), test_size=0.2, random_state=0)
    x, x_test = map(StandardScaler().fit(x).transform, (x, x_test))
    seeds = []
    for seed in range(5):
        ours = partial(NNetClassifier if classes else NNetRegressor, size, random_state=seed)
        peer = mlp(size, 100, seed, classes).fit(x, y)
        # The peer's loss is a mean, with a ½ before the squares. Ours is a sum, for a response of variance 1.
        goal = peer.loss_ * len(x) * (1 if classes else 2 / y.var())
        reached = ours(max_iter=PATIENCE).fit(x, y).loss_curve_ <= goal
        model = ours(max_iter=int(reached.argmax()) if reached.any() else PATIENCE)
        seconds, peer_seconds = cpu_times(partial(model.fit, x, y), partial(peer.fit, x, y))
        errors = [_test_error(each, x_test, y_test) for each in (model, peer, ours().fit(x, y))]
        seeds.append((seconds if model.loss_ <= goal else np.inf, peer_seconds, model.n_iter_, *errors))
    ratios = np.array([peer_seconds / seconds for seconds, peer_seconds, *_ in seeds])
    seconds, peer_seconds, steps, *_ = seeds[ratios.argsort()[2]]
    matched, theirs, full = np.median(seeds, axis=0)[3:]
    note = (
        f"{steps} steps; seeds {ratios.min():.1f}x to {ratios.max():.1f}x; "
        f"test error {matched:.3f} against {theirs:.3f}, and {full:.3f} after 100 steps"
    )
    return Row(f"{name}, {len(x):,} x {x.shape[1]}, size {size}", seconds, "MLP", peer_seconds, note)


def measure() -> Iterator[Row]:
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    quantiles = datasets.make_gaussian_quantiles(n_samples=62_500, n_features=8, n_classes=4, random_state=0)
    rows = []
    for given in (
        ("Sines", *_columns(synthetic(500, 6)), 8),
        ("Concrete", *_columns(pd.read_csv(CONCRETE)), 10),
        ("Digits, 10 classes", *datasets.load_digits(return_X_y=True), 15, True),
        # The optimiser was not tuned on these three.
        ("Satellite, 6 classes", *_satellite(), 12, True),
        ("Friedman 3", *datasets.make_friedman3(12_500, noise=0.1, random_state=0), 10),
        ("Gaussian shells, 4 classes", *quantiles, 16, True),
    ):
        rows.append(race(*given))
        yield rows[-1]
    ours, theirs = (
        geometric_mean(side) for side in zip(*((r.seconds, r.peer_seconds) for r in rows), strict=True)
    )
    yield Row("Geometric mean of the six", ours, "MLP", theirs)
    yield race("Diabetes", *datasets.load_diabetes(return_X_y=True), 5)
    yield race("Breast cancer, 2 classes", *datasets.load_breast_cancer(return_X_y=True), 5, True)


if __name__ == "__main__":
    print_table(measure())
