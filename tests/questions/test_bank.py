"""Every question, on 500 seeds, against a calculation that reads only what the student reads."""

import re
from collections import Counter

import pytest

from nnetcourse.paths import COURSE
from nnetcourse.questions import Dice, marking
from tests.declared import QUESTIONS
from tests.questions.by_hand import solve, solve_unseen

SEEDS = 500


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_answer_is_right_and_apart_from_its_mistakes(name):
    variants = [QUESTIONS[name].variant(seed) for seed in range(SEEDS)]
    for seed, variant in enumerate(variants):
        expected = solve(name, variant)
        if variant.options:
            assert [option for option in variant.options if expected in option] == [variant.answer], seed
        else:
            assert variant.answer == pytest.approx(expected, abs=1e-6), seed
        if variant.figure:
            assert solve_unseen(name, variant) == expected, seed
            assert [option in variant.alt for option in variant.options] in ([True] * 4, [False] * 4), seed
        assert len(variant.mistakes) >= 2
        # Every reply within the margin of one answer is taken for that one, and for no other.
        answers = [variant.answer, *(slip.answer for slip in variant.mistakes)]
        for answer in answers:
            given = marking.read(variant, variant.written(answer).replace(".", ","))
            for reply in (
                [given] if variant.options else [given - variant.tolerance, given + variant.tolerance]
            ):
                assert [each for each in answers if marking.matches(variant, reply, each)] == [answer], seed
    assert len({(variant.statement, variant.answer) for variant in variants}) >= 90
    # No reply does much better than a guess among three options, or among eight numbers with decimals.
    commonest = max(Counter(variant.written(variant.answer) for variant in variants).values())
    assert commonest < (0.125 if variants[0].decimals else 0.4) * SEEDS


def test_every_lesson_has_questions():
    counts = Counter(question.lesson for question in QUESTIONS.values())
    lessons = {path.stem for path in (COURSE / "lecciones").glob("*.ipynb")} - {"00_guia"}
    assert len(QUESTIONS) >= 40
    assert [lesson for lesson in lessons | set(counts) if counts[lesson] < 2] == []


def test_the_guide_lists_every_question():
    guide = (COURSE.parent / "docs" / "preguntas.md").read_text(encoding="utf-8")
    listed = {row[0]: row[1:] for line in guide.split("\n") if (row := re.findall(r"`(\w+)`", line))}
    assert [name for name, question in QUESTIONS.items() if name not in listed.get(question.lesson, ())] == []


def test_the_dice_cover_their_range_and_skip_zero():
    dice = Dice("a")
    assert {dice.integer(-1, 2) for _ in range(99)} == {-1, 0, 1, 2}
    assert set(dice.numbers(99, -0.2, 0.3)) == {-0.2, -0.1, 0.1, 0.2, 0.3}
    assert len({tuple(dice.shuffled("abc")) for _ in range(99)}) == 6
