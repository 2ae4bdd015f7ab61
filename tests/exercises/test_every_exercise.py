"""What must hold for every registered exercise. A new one needs only its answers (see ``helpers.py``)."""

import ast
from dataclasses import replace

import numpy as np
import pytest

from nnetcourse.exercises.judging import trials
from tests.exercises.helpers import (
    EXERCISES,
    check,
    edits,
    function_source,
    label,
    run,
    seeds,
    slips,
    solution,
    wrong_answers,
)


def each(exercises):
    return pytest.mark.parametrize("exercise", exercises, ids=label)


MISTAKES = [
    pytest.param(exercise, mistake, id=f"{label(exercise)}-{mistake.name}")
    for exercise in EXERCISES
    for mistake in exercise.mistakes
]
UNDECLARED = [
    pytest.param(exercise, name, id=f"{label(exercise)}-{name}")
    for exercise in EXERCISES
    for name in edits(exercise.assignment).get(exercise.name, {})
    if name not in {mistake.name for mistake in exercise.mistakes}
]
COMPARED = [exercise for exercise in EXERCISES if not exercise.bands]


def test_the_course_has_enough_exercises_and_mistakes():
    assert len(EXERCISES) >= 30
    assert len({(e.assignment, e.name, mistake.name) for e in EXERCISES for mistake in e.mistakes}) >= 100


@each(EXERCISES)
def test_the_declaration_is_complete(exercise):
    assert len(exercise.hints) >= 2
    assert len({mistake.explanation for mistake in exercise.mistakes}) == len(exercise.mistakes)
    assert set(edits(exercise.assignment).get(exercise.name, {})) >= {m.name for m in exercise.mistakes}
    fresh = [probe for probe in trials.probes(exercise, 0) if not probe.visible and not probe.case.note]
    assert exercise.bands or len(fresh) >= 4


@each(EXERCISES)
@pytest.mark.parametrize("which", ["master", "first", "second"])
def test_a_correct_solution_passes(exercise, which):
    namespace = run(*solution(exercise.assignment, which))
    for seed in seeds(exercise, 8):
        verdict = check(exercise, namespace, seed)
        assert (verdict.kind, verdict.stand_ins) == ("right", ()), f"seed {seed}: {verdict.explanation}"


@each(EXERCISES)
def test_the_three_solutions_are_written_differently(exercise):
    def body(which):
        (function,) = ast.parse(function_source(solution(exercise.assignment, which), exercise.name)).body
        return "".join(map(ast.dump, function.body[bool(ast.get_docstring(function)) :]))

    assert len({body("master"), body("first"), body("second")}) == 3


@pytest.mark.parametrize(("exercise", "mistake"), MISTAKES)
def test_a_mistake_gets_its_own_explanation(exercise, mistake):
    chosen = seeds(exercise, 2)
    if mistake.hangs_on:
        exercise, chosen = replace(exercise, seconds=0.25, earlier=()), chosen[:1]
    for source in wrong_answers(exercise, mistake):
        namespace = run(*solution(exercise.assignment, "first"), source)
        for seed in chosen:
            verdict = check(exercise, namespace, seed, diagnose=False)
            assert verdict.mistake == mistake.name, f"seed {seed}:\n{source}\n{verdict.explanation}"
            assert not verdict.passed if exercise.bands else verdict.score == 0
            assert [m for m in exercise.mistakes if m.explanation in verdict.explanation] == [mistake]


@pytest.mark.parametrize(("exercise", "name"), UNDECLARED)
def test_an_undeclared_mistake_is_located(exercise, name):
    for source in slips(exercise, name):
        verdict = check(exercise, run(*solution(exercise.assignment, "first"), source))
        assert verdict.score == 0
        assert "^\n" in verdict.explanation, f"{source}\n{verdict.explanation}"


@each(EXERCISES)
def test_the_stub_scores_nothing(exercise):
    """Alone, and among right answers. An exercise may start from faulty code in place of an empty body."""
    stubs = solution(exercise.assignment, "stub")
    stub = function_source(stubs, exercise.name)
    for namespace in run(*stubs), run(*solution(exercise.assignment, "master"), stub):
        verdict = check(exercise, namespace, diagnose=False)
        assert verdict.score == 0
        assert verdict.kind == "not_attempted" or "NotImplementedError" not in stub


@each(EXERCISES)
def test_a_constant_scores_nothing(exercise):
    namespace = run(f"def {exercise.name}(*args):\n    return CONSTANT")
    shown = [probe.expected for probe in trials.probes(exercise, 0)[:2]]
    for constant in [None, 0, 1, 0.5, True, False, np.nan, [], "", *shown]:
        namespace["CONSTANT"] = constant
        for seed in seeds(exercise, 1):
            assert check(exercise, namespace, seed, diagnose=False).score == 0, constant


@each(EXERCISES)
def test_calling_the_reference_is_delegation(exercise):
    namespace = run(f"def {exercise.name}(*args):\n    return reference(*args)")
    namespace["reference"] = exercise.expected
    assert check(exercise, namespace).kind == "delegated"


@each(COMPARED)
def test_a_table_of_the_visible_cases_is_caught(exercise):
    """The answer knows the visible cases by their turn, which serves whatever their arguments are."""
    namespace = run(f"def {exercise.name}(*args):\n    return next(results)")
    namespace["results"] = iter([p.expected if p.visible else None for p in trials.probes(exercise, 0)])
    assert check(replace(exercise, earlier=()), namespace).kind == "hard_coded"


@each([e for e in COMPARED if any(isinstance(arg, np.ndarray) for arg in e.example)])
def test_changing_an_argument_is_caught(exercise):
    spoiler = f"""
        honest = {exercise.name}
        def {exercise.name}(*args):
            result = copy.deepcopy(honest(*args))
            for arg in args:
                if hasattr(arg, "fill"):
                    arg.fill(7)
            return result
    """
    namespace = run(*solution(exercise.assignment, "first"), "import copy", spoiler)
    assert check(exercise, namespace).kind == "mutated"


@each([exercise for exercise in COMPARED if exercise.earlier])
@pytest.mark.parametrize("body", ["raise NotImplementedError", "return 0.25"])
def test_it_keeps_its_points_when_everything_before_it_is_wrong(exercise, body):
    broken = [f"def {earlier.name}(*args, **keywords):\n    {body}" for earlier in exercise.earlier]
    for which in "master", "first":
        verdict = check(exercise, run(*solution(exercise.assignment, which), *broken))
        assert verdict.passed, f"{which}: {verdict.explanation}"
