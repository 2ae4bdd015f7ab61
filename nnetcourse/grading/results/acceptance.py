"""What a decision to accept more answers makes of the autograder's results."""

from dataclasses import replace

from nnetcourse.grading.course.events import Accepted
from nnetcourse.grading.course.records import CellResult


def applied(answers: Accepted | None, result: CellResult) -> CellResult:
    """With the points that the decision gives, which are never fewer. Its verdict stays."""
    if answers == "all" and (result.points != result.maximum or result.doubt):
        return replace(result, points=result.maximum, doubt="", accepted="all")
    if answers == "previous" and result.previous:
        return replace(
            result, points=result.previous.points, doubt=result.previous.doubt, accepted="previous"
        )
    return result


def in_words(name: str, answers: Accepted | None) -> str:
    """The decision on the part of this name, for the instructor."""
    if answers == "all":
        return f"«{name}» da todos sus puntos a quien haya entregado la tarea."
    if answers == "previous":
        return f"En «{name}» vale también lo que aceptaba la referencia anterior."
    return f"«{name}» vuelve a puntuarse sin excepciones."
