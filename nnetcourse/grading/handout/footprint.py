"""Which files an assignment's tests open, seen by running its masters with all that their folder has."""

import math
import re
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import material
from nnetcourse.grading.course.material import Opened
from nnetcourse.grading.handout import leaks, lesson_code
from nnetcourse.grading.sandbox import reading
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.grading.sandbox.session import Exhausted, Session, Step
from nnetcourse.grading.sandbox.supervisor import Overrun
from nnetcourse.notebook.cells import Cell

#: The start of a call that lists files.
LISTING = r"\b(?:listdir|iterdir|scandir|walk|[ir]?glob)\("
#: A notebook's cells of code, each with whether it is a test.
_Code = tuple[tuple[str, bool], ...]


def opened(folder: Path, notebooks: list[list[Cell]]) -> Opened:
    """Nothing is run unless a test is hidden or lists files. Raises ``CourseError`` if a cell never ends."""
    code = tuple(
        tuple((cell.source, cell.is_test) for cell in cells if cell.kind == "code") for cells in notebooks
    )
    tests = [source for cells in code for source, is_test in cells if is_test]
    files = material.possible(folder)
    if not files or not any(_visible(test) != test or re.search(LISTING, test) for test in tests):
        return Opened()
    return _opened(code, tuple((name, path, path.stat().st_ctime_ns) for name, path in files.items()))


def _visible(source: str) -> str:
    return leaks.REGION.sub(lambda region: "" if region[1] == "HIDDEN TESTS" else region[0], source)


@lru_cache(maxsize=16)
def _opened(notebooks: tuple[_Code, ...], dated: tuple[tuple[str, Path, int], ...]) -> Opened:
    """It is kept, since a build generates each assignment twice. The dates only tell that a file changed."""
    files = {name: path for name, path, _ in dated}
    visibly: set[str] = set()
    by_test: dict[str, set[str]] = {}
    # The code is the instructor's, and their folder may be of any size.
    with closing(Launcher([], Limits(disk_mb=math.inf), [], isolate=False)) as launcher:
        for cells in notebooks:
            visibly.update(*_run(launcher, files, [_visible(source) for source, _ in cells]))
            each = _run(launcher, files, [source for source, _ in cells])
            by_test |= {source: own for (source, is_test), own in zip(cells, each, strict=True) if is_test}
    return Opened(visibly, by_test)


def _run(launcher: Launcher, files: dict[str, Path], sources: list[str]) -> list[set[str]]:
    """For each of these cells, the ``files`` that it reads. A statement that fails stops no other."""
    read = []
    copied = {Path(name): path for name, path in files.items()}
    with closing(Session(launcher, copied, lesson_code.SECONDS)) as session:
        try:
            session.run(reading.WATCH)
            for source in sources:
                session.run(Step(source, go_on=True, checks=False))
                read.append(reading.take(launcher.scratch))
        except (Overrun, Exhausted) as error:
            raise CourseError(f"Tu solución se detuvo: {error}") from error
    return read
