"""Tries an assignment with the real grader, before anyone else does."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from nnetcourse import exercises
from nnetcourse.files import write_atomically, write_together
from nnetcourse.grading.autograde import blueprint, calculations
from nnetcourse.grading.autograde.autograder import Autograded, Autograder
from nnetcourse.grading.course import gradebook, issued, material, released, works
from nnetcourse.grading.course.directory import Course, DraftCourse
from nnetcourse.grading.handout import borrowed_names, generation, masters, prose
from nnetcourse.grading.handout.lesson_code import MISSING
from nnetcourse.grading.handout.prose import flags
from nnetcourse.grading.sandbox.launcher import CannotIsolate
from nnetcourse.notebook import cells, mentions
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import joined, number

_DRAWS = 3
_MARKER = re.compile(r"\n?.*### (BEGIN|END) SOLUTION.*")
_NEEDED = (
    "Tu solución escribe en {}, y lo que escribe no se reparte; pero falla si no lo encuentra. Guarda el "
    "resultado con otro nombre: tu copia puede tener ya la respuesta."
)
_FREE = (
    "Un cuaderno en blanco saca {} en «{}». O la prueba no mira la respuesta, o esta sale en una celda sin "
    "marcas o en un archivo."
)
_UNASKED = (
    "Una prueba usa {}, que escribe tu solución y que el enunciado no pide, así que nadie lo tendría. "
    "Pídelo; o, si trae los valores esperados, quita de tu solución la línea que lo escribe."
)


class _Fault(NamedTuple):
    text: str
    #: Whether other cases might not show it: a model that just misses its top band.
    unlucky: bool = False
    #: Whether what students get may have an answer.
    reveals: bool = False


def faults(course: DraftCourse, assignment: str) -> list[str]:
    """A sentence for each reason why an assignment that has been generated cannot be handed out.

    Cases on which the instructor's own model misses the top band would be unfair to the whole class. Until
    there are hand-ins, others are drawn, and the draft keeps the number of that draw.
    """
    real, draw = Course(course.root).draw_file(assignment), course.draw_file(assignment)
    if real.exists():
        write_atomically(draw, real.read_bytes())
    for again in range(1, _DRAWS + 1):
        found = _found(course, assignment)
        if not found or course.students(assignment) or not all(fault.unlucky for fault in found):
            break
        write_atomically(draw, str(again))
    return [fault.text for fault in found] or _unasked_results(course, assignment)


def given_answers(course: DraftCourse, assignment: str) -> list[str]:
    """Only those of its ``faults`` by which students might be given an answer."""
    return [fault.text for fault in _found(course, assignment) if fault.reveals]


def _found(course: DraftCourse, assignment: str) -> list[_Fault]:
    try:
        return _tried(course, assignment, isolate=True)
    except CannotIsolate:  # the only code is the instructor's
        return _tried(course, assignment, isolate=False)


def _unasked_results(course: DraftCourse, assignment: str) -> list[str]:
    """A sentence for each file that an answer writes and a test reads, but that students are not told of."""
    there = material.present(course.release(assignment).parent)
    names = [name for name in there if name.endswith(".ipynb")]
    shown = "\n".join(cell.source for name in names for cell in cells.read(there[name]))
    own = [
        cell for name in names for cell in cells.of(masters.read(course.source(assignment).with_name(name)))
    ]
    answers = "\n".join(cell.source for cell in own if cell.flags.get("solution"))
    tests = "\n".join(cell.source for cell in own if cell.is_test)
    results = sorted(issued.observed(course, assignment) - there.keys())
    return [
        _UNASKED.format(name)
        for name in mentions.named(answers, mentions.named(tests, results))
        if PurePosixPath(name).stem not in shown
    ]


def _tried(course: DraftCourse, assignment: str, *, isolate: bool) -> list[_Fault]:
    """As the grader has it; and then as a student does, if the hidden tests have files of their own.

    If the solution writes a file that it started with, the assignment is made and tried without it.
    """
    with gradebook.opened(course) as tables:
        plan = replace(blueprint.load(course, released.read(course, tables, assignment)), observe=True)
    trial = _Trial(plan, isolate=isolate)
    found = trial.in_full()
    known = issued.observed(course, assignment)
    issued.set_observed(course, assignment, known | trial.written)
    if results := sorted((trial.written - known) & {name.as_posix() for name in plan.files}):
        generation.generate(course, assignment)
        without = _tried(course, assignment, isolate=isolate)
        if not found and any(not fault.unlucky for fault in without):
            without.append(_Fault(_NEEDED.format(joined(results)), reveals=True))
        return without
    files = {name: path for name, path in plan.files.items() if name in plan.given}
    if found or files == plan.files:
        return found
    visible = [
        replace(notebook, slots=tuple(replace(slot, code=slot.cell.source) for slot in notebook.slots))
        for notebook in plan.notebooks
    ]
    return _Trial(replace(plan, files=files, notebooks=tuple(visible)), isolate=isolate).of_solution()


class _Trial:
    """Grades an assignment's solution and its blank notebooks. Each is a dict of notebooks, by name."""

    def __init__(self, plan: blueprint.Blueprint, *, isolate: bool) -> None:
        course, name = plan.course, plan.assignment
        self._plan, self._isolate = plan, isolate
        self._blank = {n.name: prose.read(course.release(name).with_stem(n.name)) for n in plan.notebooks}
        self._masters = {stem: masters.read(course.source(name).with_stem(stem)) for stem in self._blank}
        self._solution = {
            stem: _solved(self._blank[stem], self._masters[stem], plan.catalogue) for stem in self._blank
        }
        blank, solved = (
            [cell for notebook in each.values() for cell in cells.of(notebook)]
            for each in (self._blank, self._masters)
        )
        #: They are handed in with the solution.
        self._modules = material.modules_to_write(course, name, blank, solved)
        self._names = {key: part for notebook in plan.notebooks for key, part in notebook.part_names.items()}
        #: The files that the solution has been seen to write.
        self.written: set[str] = set()

    def in_full(self) -> list[_Fault]:
        found: list[_Fault] = []
        for stem, master in self._masters.items():
            found += map(_Fault, borrowed_names.found_in(cells.of(master), cells.of(self._blank[stem])))
            for exercise in masters.declarations(master, self._plan.catalogue):
                found += map(_Fault, exercises.unrecognised(exercise))
        with closing(Autograder(self._plan, isolate=self._isolate)) as grader:
            solved, blank = self._graded(grader, self._solution), self._graded(grader, self._blank)
            self.written = set(solved.written)
            self.written.update(self._written_if_missing(grader))
        return [*found, *self._faults_of_blank(blank), *self._faults_of_solution(solved)]

    def of_solution(self) -> list[_Fault]:
        with closing(Autograder(self._plan, isolate=self._isolate)) as grader:
            return list(self._faults_of_solution(self._graded(grader, self._solution)))

    def _written_if_missing(self, grader: Autograder) -> Iterator[str]:
        """Those that it leaves as they are, as it would a cache, but can make itself. Each takes a run."""
        code = "\n".join(source for notebook in self._solution.values() for source in prose.code(notebook))
        for file in self._plan.files:
            name = file.as_posix()
            if name in self.written or file.suffix == ".py" or not _is_quoted(file.stem, code):
                continue
            solved = self._graded(grader.without(file), self._solution)
            if name in solved.written and not any(self._faults_of_solution(solved)):
                yield name

    def _graded(self, grader: Autograder, notebooks: dict[str, Json]) -> Autograded:
        folder = works.scratch(self._plan.course, "trial")
        write_together({folder / f"{stem}.ipynb": cells.dump(notebooks[stem]) for stem in notebooks})
        if notebooks is self._solution:
            write_together({folder / name: path.read_bytes() for name, path in self._modules.items()})
        return grader.grade(works.keep(self._plan.course, folder))

    def _faults_of_blank(self, blank: Autograded) -> Iterator[_Fault]:
        if blank.record.cause:
            yield _Fault(blank.record.cause)
        for cell in blank.record.cells:
            if cell.points:
                yield _Fault(_FREE.format(number(cell.points), self._names[cell.cell]), reveals=True)

    def _faults_of_solution(self, solved: Autograded) -> Iterator[_Fault]:
        if solved.record.cause:
            yield _Fault(solved.record.cause)
        # A course made without the solutions has, in their place, what students are given.
        unsolved = any(map(masters.unsolved, self._masters.values()))
        given = {cell["source"] for notebook in self._blank.values() for cell in notebook["cells"]}
        failures = [
            _Fault(
                f"Tu solución no supera «{self._names[cell.cell]}». {cell.explanation}",
                unlucky=cell.verdict == "partial" and cell.kind == "exercise",
                # Such a test may have stopped before it opened all its files.
                reveals=cell.kind == "test" and cell.verdict in ("wrong", "raised"),
            )
            for cell in solved.record.cells
            if cell.kind != "written" and cell.verdict != "right" and not (unsolved and cell.source in given)
        ]
        yield from failures
        if failures and any(_is_unseeded(prose.code(notebook)) for notebook in self._blank.values()):
            yield _Fault("El cuaderno sortea datos sin semilla. Si tu solución los usa, cambian cada vez.")
        for error, text in _errors(solved):
            if error in MISSING or not (failures or unsolved):
                yield _Fault(text, reveals=True)  # what it would have written is not known


def _is_quoted(stem: str, code: str) -> bool:
    """Whether the code has it as part of a path."""
    return bool(re.search(rf"""["'/]{re.escape(stem)}["'.]""", code))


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


def _errors(solved: Autograded) -> Iterator[tuple[str, str]]:
    """Of cells that earn nothing, but that every student would run: the exception's name, and a sentence."""
    for text in solved.notebooks.values():
        for cell in cells.of(cells.loads(text)):
            for output in cell.outputs:
                if output["output_type"] == "error" and "NotImplementedError" not in output["ename"]:
                    start = cell.source.strip().split("\n")[0][:60]
                    yield output["ename"], f"Falla la celda que empieza por «{start}». {output['evalue']}"
