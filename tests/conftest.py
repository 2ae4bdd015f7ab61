import subprocess
from functools import cache
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import jsonschema
import pytest

from nnetcourse import cli
from nnetcourse.exercises.judging import mutation
from nnetcourse.grading.handout import making
from nnetcourse.grading.sandbox import launcher
from tests import preloaded


@pytest.fixture(scope="session", autouse=True)
def preloaded_sandbox():
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(launcher, "subprocess", preloaded.Subprocess(folder))
        yield


@pytest.fixture(scope="session", autouse=True)
def repeated_work_done_once():
    """What thousands of commands in one process would each work out again, from the same input."""
    weaknesses, found = mutation.weaknesses, {}

    def known_weaknesses(exercise, solution, seed):
        """A declaration runs once in a process, so its functions stand for its text."""
        parts = [(each.name, each.expected, each.cases) for each in (*exercise.earlier, exercise)]
        key = (*parts, exercise.assignment, exercise.rules, solution, seed)
        if key not in found:
            found[key] = weaknesses(exercise, solution, seed)
        return list(found[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cli, "_parser", cache(cli._parser))
        patch.setattr(making, "mutation", SimpleNamespace(weaknesses=known_weaknesses))
        # For each cell that it validates, nbgrader has its own schema validated too.
        patch.setattr(jsonschema.Draft4Validator, "check_schema", lambda schema: None)
        yield


@pytest.fixture(scope="module")
def fresh_sandbox():
    """For the tests of the sandbox itself: each fork server is a new interpreter, as it is for a user."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launcher, "subprocess", subprocess)
        yield
