"""Exams on paper. Every sheet has the same questions, in its own order and with its own numbers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nnetcourse.errors import CourseError
from nnetcourse.grading.quiz.choosing import look
from nnetcourse.grading.quiz.markup import block, encoded_figure, image, inline
from nnetcourse.grading.results.markup import render
from nnetcourse.questions import Dice, Question, Variant
from nnetcourse.tables import as_csv


@dataclass(frozen=True)
class ExamSheet:
    number: int
    items: list[tuple[Question, Variant]]

    @property
    def fingerprint(self) -> str:
        """Of what is asked, and of what is right."""
        asked = [(look(variant), variant.options) for _, variant in self.items]
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]


def sheets(variants: Mapping[Question, Sequence[Variant]], count: int, seed: str) -> list[ExamSheet]:
    """A question with too few variants repeats them, so long as no two sheets come out alike."""
    if (most := max(map(len, variants.values()))) < count:
        raise CourseError(
            f"Con esas preguntas solo salen {most} modelos distintos, y pides {count}. Añade otra."
        )
    rows = ([(question, drawn[n % len(drawn)]) for question, drawn in variants.items()] for n in range(count))
    return [ExamSheet(n, Dice(f"{seed}/orden/{n}").shuffled(row)) for n, row in enumerate(rows, 1)]


def files(exam: Sequence[ExamSheet], title: str) -> dict[str, str]:
    """By their place in the exam's folder. Only ``profesorado/`` has answers."""
    figures = {id(variant): encoded_figure(variant) for sheet in exam for _, variant in sheet.items}

    def page(some: Sequence[ExamSheet], *, key: bool = False) -> str:
        return render(
            "exam.html",
            __package__,
            block=block,
            inline=inline,
            margins=_margins,
            sheets=some,
            title=title,
            key=key,
            figure=lambda variant: image(variant, f"data:image/png;base64,{figures[id(variant)]}"),
        )

    answers = [
        (sheet.number, n, question.name, *(text.replace(".", ",") for text in _margins(variant)))
        for sheet in exam
        for n, (question, variant) in enumerate(sheet.items, 1)
    ]
    heading = ("modelo", "número", "pregunta", "respuesta", "desde", "hasta")
    return {
        "examen.html": page(exam),
        **{f"modelos/{sheet.number:03}.html": page([sheet]) for sheet in exam},
        "profesorado/soluciones.html": page(exam, key=True),
        "profesorado/respuestas.csv": "\ufeff" + as_csv([heading, *answers]),
    }


def _margins(variant: Variant) -> tuple[str, str, str]:
    """The answer, and the least and the most that count as right."""
    answer = variant.written(variant.answer)
    if not variant.tolerance:
        return answer, "", ""
    low, high = (variant.written(float(answer) + sign * variant.tolerance) for sign in (-1, 1))
    return answer, low, high
