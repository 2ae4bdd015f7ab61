import gc
import os
from tempfile import TemporaryDirectory

from hypothesis import settings
from xdist.scheduler import LoadFileScheduling

# The same few examples on every run and machine, however busy it is.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")
# Every core has a worker already, and BLAS's idle threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A worker holds thousands of tests and all that they import, which each full collection goes through.
gc.set_threshold(50_000, 20, 20)


#: The Hub's are the longest unit. The others fork often, which costs less while a worker is small.
FIRST = ("tests/hub/", "tests/term/", "tests/grading/")


def pytest_configure(config):
    """The workers share their preloaded interpreters: a folder for the sockets, and the run's process."""
    if hasattr(config, "workerinput"):
        config.preloaded = config.workerinput["preloaded"]
    else:
        folder = TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        config.preloaded = folder.name, os.getpid()


def pytest_configure_node(node):
    node.workerinput["preloaded"] = node.config.preloaded


def pytest_collection_modifyitems(items):
    def turn(item):
        return next((n for n, folder in enumerate(FIRST) if item.nodeid.startswith(folder)), len(FIRST))

    items.sort(key=turn)


def pytest_xdist_auto_num_workers():
    """One more than there are cores, to fill the time that tests spend waiting for servers and pages."""
    return os.cpu_count() + 1


def pytest_xdist_make_scheduler(config, log):
    """Keep in one process, and in order, what shares state: a file's tests or cells, and all of the Hub's."""

    class Scheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return "hub" if nodeid.startswith("tests/hub/") else super()._split_scope(nodeid)

    return Scheduling(config, log)
