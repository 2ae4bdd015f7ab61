"""Questions with any number of variants. One declaration serves lessons, assignments, Moodle and paper."""

from importlib import import_module
from typing import Any

from nnetcourse.questions.declaration import Question, QuestionError, Slip, Variant, question
from nnetcourse.questions.dice import Dice
from nnetcourse.questions.writing import code, num, table, vec

__all__ = [
    "Dice",
    "Question",
    "QuestionError",
    "Slip",
    "Variant",
    "code",
    "num",
    "question",
    "table",
    "vec",
]


def __getattr__(name: str) -> Any:
    """Lessons import ``pregunta`` from here. It lives with the checker, which has the notebook's key."""
    if name == "pregunta":
        return import_module("nnetcourse.exercises.selfcheck.practice").pregunta
    raise AttributeError(name)
