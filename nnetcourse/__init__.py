"""A course on neural networks, and the library behind it: R's ``nnet`` in NumPy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nnetcourse import datasets
    from nnetcourse.models.confusion import confusion
    from nnetcourse.models.cross_validation import cross_validate
    from nnetcourse.models.linear import lm
    from nnetcourse.models.multinom import multinom
    from nnetcourse.models.nnet import nnet
    from nnetcourse.models.notices import Aviso
    from nnetcourse.models.rbf import rbf
    from nnetcourse.models.rrandom import RRandom
    from nnetcourse.models.scaling import scale
    from nnetcourse.models.som import som
    from nnetcourse.models.training import train
    from nnetcourse.network import logistic

__version__ = "0.4.0"
__all__ = [
    "Aviso",
    "RRandom",
    "confusion",
    "cross_validate",
    "datasets",
    "lm",
    "logistic",
    "multinom",
    "nnet",
    "rbf",
    "scale",
    "som",
    "train",
]

# Names load on first use, so that the command line starts without NumPy and pandas.
_HOMES = {
    "Aviso": "models.notices",
    "RRandom": "models.rrandom",
    "confusion": "models.confusion",
    "cross_validate": "models.cross_validation",
    "lm": "models.linear",
    "logistic": "network",
    "multinom": "models.multinom",
    "nnet": "models.nnet",
    "rbf": "models.rbf",
    "scale": "models.scaling",
    "som": "models.som",
    "train": "models.training",
}


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module("nnetcourse.datasets")
    if name not in _HOMES:
        raise AttributeError(f"nnetcourse no tiene «{name}». Sus nombres son: {', '.join(__all__)}.")
    return getattr(import_module(f"nnetcourse.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
