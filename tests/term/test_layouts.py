"""Which cell of one release is which of the next, and what follows it."""

from dataclasses import replace

import pytest

from nnetcourse.grading.course import layouts, renaming, rubric
from nnetcourse.grading.course.events import (
    MASTER,
    Acceptance,
    Bonus,
    Mark,
    Remark,
    Renaming,
    RubricItem,
    Worth,
)
from nnetcourse.grading.course.released import Released, ReleasedCell, ReleasedNotebook
from nnetcourse.notebook.cells import Cell


def release(**statements):
    """By label, the statement of each answer in code. No cell has an id, and all the stubs are alike."""
    slots = []
    for label, text in statements.items():
        slots.append(ReleasedCell(Cell("markdown", text), "free", {}, "", text))
        slots.append(ReleasedCell(Cell("code", "...", grade_id=label), "written", {}, label, "...", 1))
    return Released("t", "t", (ReleasedNotebook("t", tuple(slots), {}),), ())


def test_a_statement_outweighs_a_label():
    known = [layouts.of(release(a="Dibuja la curva.", b="Dibuja los residuos."))]
    moved, _ = layouts.news(known, release(a="Dibuja los residuos.", b="Dibuja la curva."))
    assert moved.names == {"a": "b", "b": "a"}


def test_a_question_that_has_gone_leaves_its_marks_to_none_that_is_only_like_it():
    text = "Explica con tus palabras qué pasa cuando la tasa es demasiado {}."
    first = layouts.of(release(**{"pregunta-1": text.format("grande")}))
    gone, second = layouts.news([first], release())
    known = [renaming.applied(gone, first), second]
    third = release(**{"pregunta-1": text.format("pequeña")})
    assert layouts.news(known, third) == [layouts.of(third)]


@pytest.mark.parametrize(
    ("listed", "worth"),
    [
        ({"Uno.": 1.5, "Dos.": 0.5}, [2.25, 0.75]),
        ({"Uno.": 1.5, "Dos, mejor dicho.": 0.5}, [2.25, 0.75]),
        ({"Uno.": 1, "Dos.": 1, "Resta.": -0.5}, [1.5, 1.5, -0.75]),
        ({"Uno.": 1.5, "Dos.": 0.5, "Tres.": 1}, [1.5, 0.5, 1]),
    ],
)
def test_a_rubric_follows_its_questions_points_until_its_own_total_changes(listed, worth):
    blank = RubricItem(part="a", out_of=2, via=MASTER)
    events = list(rubric.news({}, {"Uno.": 1.5, "Dos.": 0.5}, blank))
    events += list(rubric.news(rubric.by_part(events)["a"], listed, replace(blank, out_of=3)))
    assert [item.on(3) for item in rubric.by_part(events)["a"].values() if not item.retired] == worth


@pytest.mark.parametrize(
    "event",
    [
        Mark(part="a", work="w", out_of=1),
        Bonus(part="a", work="w"),
        Remark(part="a", work="w"),
        Worth(part="a"),
        Acceptance(part="a"),
        RubricItem(part="a", out_of=1),
    ],
)
def test_each_decision_follows_its_part_in_its_own_assignment(event):
    moved = Renaming(assignment="t", what="part", names={"a": "b"})
    parts = [renaming.applied(moved, replace(event, assignment=name)).part for name in ("t", "otra")]
    assert parts == ["b", "a"]
