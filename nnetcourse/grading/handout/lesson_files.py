"""The files that go with each lesson, out of the folder that all of them share."""

from contextlib import suppress
from pathlib import Path

from nnetcourse.grading.course import material
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell, Json, Unreadable


class LessonFiles:
    """No lesson gets what any solution saves, nor by a folder what one that is not yet given names."""

    def __init__(self, course: Course, outline: Outline) -> None:
        self._folder, self._rules = course.lessons_folder, outline.rules
        self._results: set[str] = set()
        self._waiting: dict[str, Cell] = {}
        for name in course.lessons():
            path = self._folder / f"{name}.ipynb"
            with suppress(Unreadable):
                if b"BEGIN SOLUTION" in path.read_bytes():
                    answers = [cell for cell in cells.read(path) if "BEGIN SOLUTION" in cell.source]
                    self._results |= material.saved(answers)
                if name in outline.later:
                    text = "\n".join(cell.source for cell in cells.read(path))
                    self._waiting[name] = Cell("markdown", text)

    def of(self, name: str, notebook: Json) -> dict[str, Path]:
        """Those of one lesson, whose ``notebook`` is as students get it."""
        others = [text for lesson, text in self._waiting.items() if lesson != name]
        solved = [*cells.read(self._folder / f"{name}.ipynb"), *others]
        listed = self._rules.of_lesson(name).files
        return material.asked_for(self._folder, cells.of(notebook), listed, solved, self._results)
