"""How the answer to an assignment's question stands in a notebook.

It is read from the cell's text and never from the kernel, so no code that a submission runs can supply it.
"""

import re
from collections.abc import Iterable
from typing import Protocol

from nnetcourse.exercises.verdict import Judged
from nnetcourse.notebook import calls
from nnetcourse.questions import Variant

#: How many variants a private question has in an assignment, and for practice: a key has to hold them all.
GRADED_VARIANTS, PRACTICE_VARIANTS = 100, 20
_PRACTICE = "lección"
_LONGEST = 200


class Asked(Judged, Protocol):
    """A question, or what a key has of one."""

    @property
    def private(self) -> bool: ...
    def variant(self, seed: object) -> Variant: ...


def personal(question: Asked, assignment: str, seed: int) -> Variant:
    """A student's own variant. It is none of those that a lesson solves."""
    number = seed % GRADED_VARIANTS if question.private else seed
    return question.variant(f"{assignment}/{number}")


def practice(question: Asked, number: int) -> Variant:
    number = number % PRACTICE_VARIANTS if question.private else number
    return question.variant(f"{_PRACTICE}/{number}")


def every_seed(assignment: str) -> list[str]:
    """Those that a private question may get in this assignment; or, with no name, for practice."""
    count = GRADED_VARIANTS if assignment else PRACTICE_VARIANTS
    return [f"{assignment or _PRACTICE}/{number}" for number in range(count)]


def asked(source: str) -> list[tuple[str, str]]:
    """The assignment and question of each ``enunciado("tarea", "pregunta")`` of a cell."""
    return calls.named(source, "enunciado")


def answers(source: str) -> list[calls.Call]:
    """The cell's statements ``responder("tarea", "pregunta", …)``."""
    return [call for call in calls.find(source, "responder") if call.is_statement and call.text("pregunta")]


def reply(source: str, name: str) -> str:
    """What the cell last gives as the answer, without its quotes."""
    given = [call.written("respuesta") for call in answers(source) if call.text("pregunta") == name]
    return given[-1].strip("\"' ")[:_LONGEST] if given else ""


def signatures(source: str) -> list[calls.Call]:
    """The cell's statements ``x = semilla("name")``, whose name is written out between quotes."""
    found = [call for call in calls.find(source, "semilla") if call.variable]
    return [call for call in found if re.fullmatch(rf"([\"']).{{0,{_LONGEST}}}\1", call.written("nombre"))]


def receipt(name: str, given: str, person: str) -> str:
    """What the self-check prints. Saved with the notebook, it tells whose numbers the answer was for."""
    return f"{name}: {given}, con los números de «{person}»."


def answered_as(printed: Iterable[str], name: str, given: str) -> str:
    """The person in the last such receipt, if there is one."""
    start = re.escape(receipt(name, given, "").removesuffix("»."))
    found = [person for text in printed for person in re.findall(rf" {start}(.{{1,200}}?)»\.", text)]
    return found[-1] if found else ""
