"""A key's questions. Of a private one it has some variants; and of those that earn points, no answer."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nnetcourse.exercises import replies
from nnetcourse.exercises.registry import Catalogue
from nnetcourse.notebook import calls
from nnetcourse.questions import Question, Slip, Variant
from nnetcourse.questions.showing import picture


@dataclass(frozen=True)
class RecordedQuestion:
    name: str
    lesson: str
    title: str
    #: By their seeds.
    variants: dict[str, dict[str, Any]]
    private: bool = True

    def variant(self, seed: object) -> Variant:
        stored = self.variants[str(seed)]
        return Variant(
            stored["statement"],
            stored.get("answer"),
            stored.get("solution", ""),
            [Slip(*each) for each in stored.get("mistakes", ())],
            stored["decimals"],
            base64.b64decode(stored["figure"]) or None,
            options=tuple(stored["options"]),
            alt=stored.get("alt", ""),
        )


def asked(catalogue: Catalogue, code: Sequence[str]) -> dict[str, list[str]]:
    """By question, the assignments for which these cells ask it; the empty name stands for practice."""
    found: dict[str, list[str]] = {}
    for source in code:
        for call in calls.find(source, "pregunta", "enunciado"):
            if name := call.text("nombre") or call.text("pregunta"):
                found.setdefault(catalogue.question(name).name, []).append(call.text("tarea"))
    return found


def recorded(catalogue: Catalogue, code: Sequence[str]) -> dict[str, Any]:
    """The entries of a key for the questions that these cells ask."""
    public: dict[str, dict[str, Any]] = {}
    private = {}
    for name, assignments in asked(catalogue, code).items():
        question, bundle = catalogue.question(name), catalogue.question_homes[name]
        if question.private:
            variants = _variants(question, assignments)
            private[name] = {"lesson": question.lesson, "title": question.title, "variants": variants}
        else:
            public.setdefault(bundle.entry, bundle.stored() | {"names": []})["names"].append(name)
    return {"public_questions": list(public.values()), "recorded_questions": private}


def _variants(question: Question, assignments: list[str]) -> dict[str, dict[str, Any]]:
    found = {}
    for assignment in dict.fromkeys(assignments):
        for seed in replies.every_seed(assignment):
            variant = question.variant(seed)
            found[seed] = _asking(variant) if assignment else _asking(variant) | _answering(variant)
    return found


def _asking(variant: Variant) -> dict[str, Any]:
    return {
        "statement": variant.statement,
        "decimals": variant.decimals,
        "options": variant.options,
        "alt": variant.alt,
        "figure": base64.b64encode(picture(variant)).decode() if variant.figure else "",
    }


def _answering(variant: Variant) -> dict[str, Any]:
    plain = str if variant.options else float
    return {
        "answer": plain(variant.answer),
        "solution": variant.solution,
        "mistakes": [(slip.name, plain(slip.answer), slip.explanation) for slip in variant.mistakes],
    }
