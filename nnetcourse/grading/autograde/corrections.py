"""Which parts of an assignment have been corrected since each earlier edition.

A part is corrected if it now expects other results. New hints, more cases and more asserts are no correction,
so the drafts that came before an assignment was handed out seldom count.
"""

import filecmp
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.exercises import DeclarationError, Exercise, Function, replies
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.grading.autograde import editions
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.autograde.editions import Edition
from nnetcourse.grading.course import layouts
from nnetcourse.grading.course.released import ReleasedCell
from nnetcourse.notebook import calls, mentions
from nnetcourse.questions import Question, QuestionError


@dataclass(frozen=True)
class Correction:
    """How the assignment was graded in an earlier edition, and the keys of the parts corrected since."""

    before: Blueprint
    parts: frozenset[str]
    #: The calculations among them that then asked about other numbers. A right answer to those is right.
    redrawn: frozenset[str]


def found_in(plan: Blueprint) -> list[Correction]:
    """One for each earlier edition that has any. An edition that no longer runs is left out."""
    found: list[Correction] = []
    for edition in (_with_present_keys(each, plan) for each in plan.earlier):
        with suppress(CourseError, DeclarationError, QuestionError), quiet():
            before = _as_in(plan, edition)
            corrected = (key for key in edition.tests if _is_corrected(key, before, plan))
            parts = frozenset(key for key in corrected if not _is_covered(key, before, found))
            if parts:
                redrawn = frozenset(key for key in parts if _is_redrawn(key, before, plan))
                found.append(Correction(before, parts, redrawn))
    return found


def _with_present_keys(edition: Edition, plan: Blueprint) -> Edition:
    keys = layouts.renamed_since(edition.layout, plan.layouts)
    return replace(edition, tests={keys.get(key, key): code for key, code in edition.tests.items()})


def _as_in(plan: Blueprint, edition: Edition) -> Blueprint:
    """A test cell that the edition lacks is left with nothing to run."""

    def as_it_was(slot: ReleasedCell) -> ReleasedCell:
        if slot.role not in ("exercise", "test"):
            return slot
        return replace(slot, role="test", code=edition.tests.get(slot.key, ""))

    notebooks = (replace(each, slots=tuple(map(as_it_was, each.slots))) for each in plan.notebooks)
    catalogue = editions.catalogue_of(plan.course, plan.assignment, edition)
    files = plan.files | editions.files_of(plan.course, plan.assignment, edition)
    return replace(plan.for_edition(catalogue, notebooks), files=files)


def _is_corrected(key: str, before: Blueprint, now: Blueprint) -> bool:
    """Whether its test cell has lost a line, names a file that has changed, or expects other results."""
    if not (old_code := _code(before, key)):
        return False
    if not _lines(old_code) <= _lines(_code(now, key)):
        return True
    for file in map(Path, mentions.named(old_code, [name.as_posix() for name in before.files])):
        if file not in now.files or not filecmp.cmp(before.files[file], now.files[file], shallow=False):
            return True
    seed = now.course.seed(now.assignment)
    for check in calls.named(old_code, "comprobar"):
        old, new = before.catalogue.exercise(*check), now.catalogue.exercise(*check)
        if (_judging_code(old), old.ordered) != (_judging_code(new), new.ordered):
            return True
        if _rejects(new, old, seed) or _rejects(old, new, seed):
            return True
    return any(
        _answers(before.catalogue.question(name), label) != _answers(now.catalogue.question(name), label)
        for label, name in replies.asked(old_code)
    )


def _is_redrawn(key: str, before: Blueprint, now: Blueprint) -> bool:
    return any(
        _numbers(before.catalogue.question(name), label) != _numbers(now.catalogue.question(name), label)
        for label, name in replies.asked(_code(before, key))
    )


def _is_covered(key: str, before: Blueprint, found: list[Correction]) -> bool:
    """Whether another earlier edition already judges this part alike, on the same cases."""
    return any(
        _code(before, key) == _code(other.before, key)
        and list(_cases(before, key)) == list(_cases(other.before, key))
        and not _is_corrected(key, before, other.before)
        for other in found
        if key in other.parts
    )


def _code(plan: Blueprint, key: str) -> str:
    tests = (slot for notebook in plan.notebooks for slot in notebook.slots if slot.key == key)
    return next((slot.code for slot in tests if slot.role in ("exercise", "test")), "")


def _lines(code: str) -> set[str]:
    lines = (line.strip() for line in code.splitlines())
    return {line for line in lines if line and not line.startswith("#")}


def _cases(plan: Blueprint, key: str) -> Iterator[Any]:
    for check in calls.named(_code(plan, key), "comprobar"):
        exercise = plan.catalogue.exercise(*check)
        yield exercise.rtol, exercise.atol
        yield [probe.encoded for probe in trials.probes(exercise, plan.course.seed(plan.assignment))]


def _rejects(exercise: Exercise, other: Exercise, seed: str) -> bool:
    """Whether the reference of ``other`` fails one of the cases of ``exercise``."""
    for probe in trials.all_probes(exercise, seed):
        try:
            outcome = trials.Probe(other, probe.case, visible=probe.visible).run(other.expected)
        except DeclarationError:
            return True
        if not trials.trial(exercise, probe, outcome).passed:
            return True
    return False


def _judging_code(exercise: Exercise) -> list[str]:
    """The text of the functions that judge in place of the reference's results."""
    return [_source(function) for function in (exercise.check, exercise.bands) if function]


def _source(function: Function) -> str:
    with suppress(OSError, TypeError):
        return inspect.getsource(function)
    return repr(function)


def _answers(question: Question, label: str) -> list[Any]:
    return [question.variant(seed).answer for seed in replies.every_seed(label)]


def _numbers(question: Question, label: str) -> list[list[str]]:
    """Those in each variant's statement, in any order."""
    return [
        sorted(re.findall(r"\d+", question.variant(seed).statement)) for seed in replies.every_seed(label)
    ]
