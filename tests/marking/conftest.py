import pytest

from tests.browser import chromium
from tests.office.conftest import course, empty_course

__all__ = ["course", "empty_course"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
