"""Tries an assignment with the real grader, before anyone else does."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from nnetcourse import exercises
from nnetcourse.files import write_atomically, write_together
from nnetcourse.grading.autograde import blueprint, calculations
from nnetcourse.grading.autograde.autograder import Autograded, Autograder
from nnetcourse.grading.course import gradebook, material, released, works
from nnetcourse.grading.course.directory import Course, DraftCourse
from nnetcourse.grading.handout import masters, prose
from nnetcourse.grading.handout.lesson_code import MISSING
from nnetcourse.grading.handout.prose import flags
from nnetcourse.grading.sandbox.launcher import CannotIsolate
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import number

_DRAWS = 3
_MARKER = re.compile(r"\n?.*### (BEGIN|END) SOLUTION.*")


class _Fault(NamedTuple):
    text: str
    #: Whether other cases might not show it: a model that just misses its top band.
    unlucky: bool = False


def faults(course: DraftCourse, assignment: str) -> list[str]:
    """A sentence for each reason why an assignment that has been generated cannot be handed out.

    Cases on which the instructor's own model misses the top band would be unfair to the whole class. Until
    there are hand-ins, others are drawn, and the draft keeps the number of that draw.
    """
    real, draw = Course(course.root).draw_file(assignment), course.draw_file(assignment)
    if real.exists():
        write_atomically(draw, real.read_bytes())
    for again in range(1, _DRAWS + 1):
        found = _tried(course, assignment)
        if not found or course.students(assignment) or not all(fault.unlucky for fault in found):
            break
        write_atomically(draw, str(again))
    return [fault.text for fault in found]


def _tried(course: DraftCourse, assignment: str) -> list[_Fault]:
    """As the grader has it; and then as a student does, if the hidden tests have files of their own."""
    with gradebook.opened(course) as tables:
        plan = blueprint.load(course, released.read(course, tables, assignment))
    found = list(_faults(plan))
    given = material.given(course, assignment)
    files = {name: path for name, path in plan.files.items() if name.as_posix() in given}
    if found or files == plan.files:
        return found
    visible = [
        replace(notebook, slots=tuple(replace(slot, code=slot.cell.source) for slot in notebook.slots))
        for notebook in plan.notebooks
    ]
    return list(_faults(replace(plan, files=files, notebooks=tuple(visible)), try_blank=False))


def _faults(plan: blueprint.Blueprint, *, try_blank: bool = True) -> Iterator[_Fault]:
    course, name = plan.course, plan.assignment
    blank = {n.name: prose.read(course.release(name).with_stem(n.name)) for n in plan.notebooks}
    originals = {stem: masters.read(course.source(name).with_stem(stem)) for stem in blank}
    solutions = {stem: _solved(blank[stem], originals[stem], plan.catalogue) for stem in blank}
    if try_blank:
        for master in originals.values():
            for exercise in masters.declarations(master, plan.catalogue):
                yield from map(_Fault, exercises.unrecognised(exercise))
    names = {key: part for notebook in plan.notebooks for key, part in notebook.part_names.items()}
    solved, *others = _graded(plan, [solutions, blank] if try_blank else [solutions])
    yield from (_Fault(graded.record.cause) for graded in (solved, *others) if graded.record.cause)
    for cell in (cell for empty in others for cell in empty.record.cells if cell.points):
        yield _Fault(f"Un cuaderno en blanco saca {number(cell.points or 0)} en «{names[cell.cell]}».")
    # A course made without the solutions has, in their place, what students are given.
    unsolved = any(map(masters.unsolved, originals.values()))
    given = {cell["source"] for notebook in blank.values() for cell in notebook["cells"]}
    failures = [
        _Fault(
            f"Tu solución no supera «{names[cell.cell]}». {cell.explanation}",
            unlucky=cell.verdict == "partial" and cell.kind == "exercise",
        )
        for cell in solved.record.cells
        if cell.kind != "written" and cell.verdict != "right" and not (unsolved and cell.source in given)
    ]
    yield from failures
    if failures and any(_is_unseeded(prose.code(notebook)) for notebook in blank.values()):
        yield _Fault("El cuaderno sortea datos sin semilla. Si tu solución los usa, cambian cada vez.")
    for error, text in _errors(solved):
        if error in MISSING or not (failures or unsolved):
            yield _Fault(text)


def _is_unseeded(code: list[str]) -> bool:
    text = "\n".join(code)
    return "default_rng()" in text or ("random." in text and not re.search(r"seed|default_rng|semilla", text))


def _solved(blank: Json, master: Json, catalogue: exercises.Catalogue) -> Json:
    """The student's version, with the master's answers, and a name with its numbers worked out."""
    answers = {flags(cell).get("grade_id"): _MARKER.sub("", cell["source"]) for cell in master["cells"]}
    filled = []
    for cell in blank["cells"]:
        if flags(cell).get("solution"):
            source = answers[flags(cell)["grade_id"]]
        elif cell["cell_type"] == "code":
            source = calculations.solved(cell["source"], "Ana Prueba", catalogue)
        else:
            source = cell["source"]
        filled.append(cell | {"source": source})
    return blank | {"cells": filled}


def _graded(
    plan: blueprint.Blueprint, hand_ins: list[dict[str, Json]], *, isolate: bool = True
) -> list[Autograded]:
    """Each hand-in is its notebooks, by name."""
    results = []
    try:
        with closing((grader := Autograder(plan, isolate=isolate)).launcher):
            for notebooks in hand_ins:
                folder = works.scratch(plan.course, "trial")
                write_together({folder / f"{stem}.ipynb": cells.dump(notebooks[stem]) for stem in notebooks})
                results.append(grader.grade(works.keep(plan.course, folder)))
    except CannotIsolate:  # the only code is the instructor's
        return _graded(plan, hand_ins, isolate=False)
    return results


def _errors(solved: Autograded) -> Iterator[tuple[str, str]]:
    """Of cells that earn nothing, but that every student would run: the exception's name, and a sentence."""
    for text in solved.notebooks.values():
        for cell in cells.of(cells.loads(text)):
            for output in cell.outputs:
                if output["output_type"] == "error" and "NotImplementedError" not in output["ename"]:
                    start = cell.source.strip().split("\n")[0][:60]
                    yield output["ename"], f"Falla la celda que empieza por «{start}». {output['evalue']}"
