"""Keeps all that a worker has loaded out of the searches of its heap.

The collector and the barrier's census each go through every object, of which a worker has about a million.
"""

import gc
from collections import defaultdict
from types import FunctionType, SimpleNamespace

from nnetcourse.exercises.running import barrier

#: By package, the functions that the collector no longer lists.
_frozen = defaultdict(list)


def freeze():
    """Set aside every object that is alive now."""
    gc.collect()
    for each in gc.get_objects():
        if type(each) is FunctionType:
            _frozen[barrier.package_of(each.__globals__)].append(each)
    gc.freeze()


def show_frozen_functions(monkeypatch):
    """The census still finds every function of the packages that it looks for."""

    def objects():
        return gc.get_objects() + [each for name in barrier.census._packages for each in _frozen[name]]

    monkeypatch.setattr(barrier, "gc", SimpleNamespace(get_objects=objects))
