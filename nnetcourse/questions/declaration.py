"""What a question's author writes, and what makes a variant usable. Texts are Spanish."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple

from nnetcourse.questions.dice import Dice
from nnetcourse.questions.writing import num

LETTERS = "abcdefghij"
MOST_DECIMALS = 6
#: In units of the last decimal: room for truncating, and for rounding along the way.
MARGIN = 2
_ATTEMPTS = 500


class QuestionError(ValueError):
    """A question that does not exist, or a declaration that cannot be used."""


class Slip(NamedTuple):
    """A known mistake: a few words for it, the answer that it gives, and what to tell the student."""

    name: str
    answer: Any
    explanation: str


@dataclass(frozen=True)
class Variant:
    """One draw. If the answer is a text, the student chooses between it and those of the mistakes."""

    statement: str
    answer: Any
    #: The working, for the key and for the student who has answered.
    solution: str
    mistakes: Sequence[Slip]
    #: Of a number. With none, it is an integer and must be exact.
    decimals: int = 0
    #: Draws on the matplotlib axes that it is given; or else is a PNG, already drawn.
    figure: Callable[[Any], object] | bytes | None = None
    #: The choices are shuffled, unless they read better in alphabetical order.
    shuffle: bool = True
    #: ``Question.variant`` fills it in: the choices, as they are shown.
    options: tuple[str, ...] = ()
    #: The figure for whoever cannot see it, as plain text: the data that it shows, and not the answer.
    alt: str = ""

    @property
    def tolerance(self) -> float:
        return round(MARGIN * 10.0**-self.decimals, self.decimals) if self.decimals else 0.0

    @property
    def instruction(self) -> str:
        if self.options:
            return "Elige una opción."
        if not self.decimals:
            return "La respuesta es un número entero."
        return (
            f"Da {self.decimals} decimal{'es' * (self.decimals > 1)}, con coma o con punto; "
            f"se admite un error de ±{num(self.tolerance, self.decimals)}."
        )

    def written(self, answer: Any) -> str:
        """The right answer or a mistake's, as a student would give it."""
        return LETTERS[self.options.index(answer)] if self.options else num(answer, self.decimals)


@dataclass(frozen=True)
class Question:
    #: Returns None to turn down the numbers that it has drawn.
    draw: Callable[[Dice], Variant | None]
    lesson: str
    title: str
    #: The loader fills it in: whether its code stays with the instructor.
    private: bool = False

    @property
    def name(self) -> str:
        return self.draw.__name__

    def variant(self, seed: object) -> Variant:
        """The first draw from ``seed`` in which the answer and every mistake can be told apart."""
        dice, why = Dice(f"{self.name}/{seed}"), "su función devuelve siempre None"
        for _ in range(_ATTEMPTS):
            if (drawn := self.draw(dice)) is None:
                continue
            if fault := _fault(drawn):
                raise QuestionError(f"La pregunta «{self.name}» no sirve: {fault}.")
            if not (why := _ambiguity(drawn)):
                if not isinstance(drawn.answer, str):
                    return drawn
                options = [drawn.answer, *(slip.answer for slip in drawn.mistakes)]
                return replace(
                    drawn, options=tuple(dice.shuffled(options) if drawn.shuffle else sorted(options))
                )
        raise QuestionError(
            f"La pregunta «{self.name}» no da ninguna variante útil en {_ATTEMPTS} intentos: {why}."
        )


def question(lesson: str, title: str) -> Callable[[Callable[[Dice], Variant | None]], Question]:
    """Declares a function from ``Dice`` to a ``Variant`` as a question, which takes its name."""
    return lambda draw: Question(draw, lesson, title)


def _fault(drawn: object) -> str:
    """What no other draw would mend."""
    if not isinstance(drawn, Variant):
        return "su función debe devolver un Variant"
    if not isinstance(drawn.mistakes, list | tuple) or not all(isinstance(s, Slip) for s in drawn.mistakes):
        return "sus errores deben ser una lista de Slip(nombre, respuesta, explicación)"
    texts = [drawn.statement, drawn.solution, *(t for s in drawn.mistakes for t in (s.name, s.explanation))]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        return "el enunciado, la solución, y el nombre y la explicación de cada error deben ser textos"
    if not isinstance(drawn.alt, str):
        return "«alt» debe ser un texto, con los datos de la figura"
    if any(character < " " and character != "\n" for character in "".join([*texts, drawn.alt])):
        return (
            r'un texto tiene un carácter de control; si lleva LaTeX, como \frac o \alpha, escríbelo como r"…"'
        )
    kind = str if isinstance(drawn.answer, str) else Real
    if not all(isinstance(each, kind) for each in (drawn.answer, *(s.answer for s in drawn.mistakes))):
        return "la respuesta y las de sus errores deben ser todas números, o todas textos"
    if kind is str and not 0 < len(drawn.mistakes) < len(LETTERS):
        return (
            f"una pregunta de elegir necesita de 1 a {len(LETTERS) - 1} errores, que son las otras opciones"
        )
    if not isinstance(drawn.decimals, int) or not 0 <= drawn.decimals <= MOST_DECIMALS:
        return f"«decimals» debe ser un entero de 0 a {MOST_DECIMALS}"
    if kind is Real and not drawn.decimals and drawn.answer % 1 > 0:
        return f"su respuesta, {drawn.answer}, no es entera: di con «decimals» cuántos decimales pides"
    return ""


def _ambiguity(drawn: Variant) -> str:
    """Why these numbers will not do. No reply may fall within the tolerance of two answers."""
    named = [("la respuesta", drawn.answer), *((f"«{s.name}»", s.answer) for s in drawn.mistakes)]
    choosing = isinstance(drawn.answer, str)
    for name, value in named:
        if not choosing and not math.isfinite(value):
            return f"{name} no es un número finito"
    for (one, a), (other, b) in combinations(named, 2):
        if a == b if choosing else _close(drawn, a, b):
            return f"{one} y {other} no se distinguen"
    return ""


def _close(drawn: Variant, a: float, b: float) -> bool:
    """Two tolerances, and a little over the unit that rounding both may take from the gap."""
    return drawn.written(a) == drawn.written(b) or abs(a - b) < 2.55 * drawn.tolerance + 1e-6
