import subprocess

import pytest

from nnetcourse.grading.sandbox import launcher
from tests import heap, once, preloaded


@pytest.fixture(scope="session", autouse=True)
def no_repeated_work(pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        once.remember(patch)
        heap.show_frozen_functions(patch)
        patch.setattr(launcher, "subprocess", preloaded.Subprocess(*pytestconfig.preloaded))
        yield


@pytest.fixture(scope="module", autouse=True)
def small_heap():
    heap.freeze()


@pytest.fixture(scope="module")
def fresh_sandbox():
    """For the tests of the sandbox itself: each fork server is a new interpreter, as it is for a user."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launcher, "subprocess", subprocess)
        yield
