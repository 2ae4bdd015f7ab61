"""The exercises inside the lessons. Their answers are in ``tests/exercises/answers/leccionNN/``."""

import ast
import re

import numpy as np
import pytest

from nnetcourse.exercises import comprobar, pista
from nnetcourse.exercises.judging import compare, trials
from tests.declared import LESSONS, QUESTIONS, checked, exercises
from tests.exercises.helpers import EXERCISES, check, label, run, seeds, solution, wrong_answers
from tests.lessons.notebooks import NAMES, cells, everywhere, shown

PRACTICE = [exercise for name in LESSONS for exercise in exercises(name).values()]
each = pytest.mark.parametrize("exercise", PRACTICE, ids=label)


def test_the_lessons_check_what_is_declared_and_nothing_that_is_graded():
    called = [check for cell in everywhere("code").values() if (check := checked(cell.source))]
    assert sorted(called) == sorted((exercise.assignment, exercise.name) for exercise in PRACTICE)
    assert not {exercise.name for exercise in PRACTICE} & {exercise.name for exercise in EXERCISES}


@pytest.mark.parametrize("lesson", NAMES[1:])
def test_has_two_or_three_exercises_and_questions_of_its_own(lesson):
    assert sum(exercise.lesson == lesson for exercise in PRACTICE) in (2, 3)
    code = "\n".join(cell.source for cell in cells(lesson).values() if cell.cell_type == "code")
    asked = re.findall(r'^pregunta\("(\w+)", variante=\d+, respuesta=""\)$', code, re.MULTILINE)
    assert len(asked) >= 2
    assert {QUESTIONS[name].lesson for name in asked} == {lesson}


@each
def test_has_a_statement_a_stub_and_a_quiet_check(exercise):
    own, name = cells(exercise.lesson), exercise.name
    first = list(own).index(f"{name}-enunciado")
    statement, stub, test = list(own.values())[first : first + 3]
    assert (stub.id, test.id) == (name, f"{name}-test")
    kinds = [cell.metadata.slideshow.slide_type for cell in (statement, stub, test)]
    assert kinds == ["subslide", "-", "skip"]

    assert statement.source.startswith("> **Escribe.**")
    assert f"`{exercise.signature}`" in statement.source
    written = np.array(re.findall(r"\d+(?:\.\d+)?", statement.source.partition("Ejemplo")[2]), dtype=float)
    for value in compare.flat(trials.example(exercise).expected):
        assert np.abs(written - abs(value)).min() < 1e-4, f"{value} is not in the worked example"

    assert re.fullmatch(rf'def {re.escape(exercise.signature)}:\n +""".+"""\n +raise \w+', stub.source)
    assert shown(test).startswith(f"○ {name}: sin hacer.")
    assert [output.name for output in test.outputs] == ["stdout"]
    others = [cell for cell in own.values() if cell.cell_type == "code" and cell is not stub]
    used = {getattr(node, "id", "") for cell in others for node in ast.walk(ast.parse(cell.source))}
    assert name not in used, "the lesson must run with the exercise unanswered"


@each
def test_a_right_answer_passes_and_each_mistake_is_named(exercise):
    right = solution(exercise.assignment, "first")
    assert len(exercise.hints) >= 2
    assert exercise.mistakes
    for seed in seeds(exercise, 3):
        assert (verdict := check(exercise, run(*right), seed)).kind == "right", verdict.explanation
        for mistake in exercise.mistakes:
            for source in wrong_answers(exercise, mistake):
                verdict = check(exercise, run(*right, source), seed, diagnose=False)
                assert (verdict.score, verdict.mistake) == (0, mistake.name), (source, verdict.explanation)


def test_a_wrong_answer_gets_the_diagnosis_and_hints_of_an_assignment(capsys):
    namespace = run("def recta_frontera(w, x1):\n    return -(w[0] + w[1] * x1) * w[2]")
    namespace |= {"comprobar": comprobar, "pista": pista}
    exec('comprobar("leccion01", "recta_frontera"); pista("leccion01", "recta_frontera")', namespace)
    said = capsys.readouterr()
    assert "^\n" in said.err
    assert 'pista("leccion01", "recta_frontera")' in said.err
    assert "Repasa la lección" not in said.err
    assert said.out.startswith("Pista 1 de 2.")
