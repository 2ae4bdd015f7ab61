"""Grading one hand-in: find its notebooks, repair them, run them in the sandbox and judge them."""

import copy
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises import DeclarationError, registry
from nnetcourse.exercises.keys import recording
from nnetcourse.grading.autograde import corrections, outcomes, submission
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.autograde.calculations import Authors
from nnetcourse.grading.autograde.corrections import Correction
from nnetcourse.grading.autograde.earlier import Origin
from nnetcourse.grading.autograde.repair import repair
from nnetcourse.grading.autograde.run import NotebookRun
from nnetcourse.grading.autograde.unasked import Unasked
from nnetcourse.grading.course import layouts, works
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.records import CellResult, PreviousResult, Record
from nnetcourse.grading.course.released import GRADED
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.loans import Private
from nnetcourse.grading.sandbox.session import Exhausted, Session
from nnetcourse.notebook.cells import text
from nnetcourse.questions import QuestionError


@dataclass(frozen=True)
class Autograded:
    record: Record
    #: Each graded notebook's JSON, by its name; none if the record has a cause.
    notebooks: dict[str, str] = field(default_factory=dict)
    #: The student's pictures, which the notebooks' text may show.
    pictures: tuple[Path, ...] = ()
    #: The files that its code made or changed, if the blueprint asks to observe them.
    written: frozenset[str] = frozenset()


class Autograder:
    """Grades hand-ins of one assignment, one at a time, and stores nothing."""

    def __init__(self, blueprint: Blueprint, *, isolate: bool) -> None:
        self.blueprint, self.isolate = blueprint, isolate
        catalogue, code = blueprint.catalogue, blueprint.code
        names = {name: 0.0 for _, name in blueprint.checks}
        try:
            #: By assignment and name. One that the notebooks do not check stands in for nothing.
            self.exercises = {
                each: registry.among(catalogue.exercises(each), names) for each, _ in blueprint.checks
            }
            key = recording.record(catalogue, code, names, pool=1)
            private = recording.private_bundles(catalogue, code)
        except DeclarationError as error:
            raise CourseError(str(error)) from error
        self.launcher = Launcher(
            blueprint.imports,
            blueprint.limits,
            blueprint.hidden,
            isolate=isolate,
            key=key,
            private=Private(private, blueprint.files.values()) if private else None,
        )
        #: By the position of its correction, the grader of each earlier edition that has been needed.
        self._earlier: dict[int, Autograder | None] = {}

    def close(self) -> None:
        for grader in filter(None, self._earlier.values()):
            grader.close()
        self.launcher.close()

    def without(self, file: Path) -> "Autograder":
        """One that lacks this file of the instructor's, and seeks only the points. It shares the launcher."""
        other = copy.copy(self)
        files = {name: path for name, path in self.blueprint.files.items() if name != file}
        other.blueprint = replace(self.blueprint, files=files, earlier=(), diagnose=False)
        return other

    def grade(self, hand_in: HandIn) -> Autograded:
        """Whatever is wrong with the files ends up as the record's cause."""
        record = Record(
            hand_in.student,
            hand_in.assignment,
            hand_in.files,
            hand_in.work,
            self.blueprint.version_for(hand_in.student),
            layout=self.blueprint.layouts[-1].digest,
            edition=self.blueprint.edition,
        )
        if not (folder := works.kept(self.blueprint.course, hand_in.files)).exists():
            cause = (
                "Faltan sus archivos. Si el curso se está sincronizando, espera; si no, recógela de nuevo."
            )
            return Autograded(replace(record, cause=cause, grader=""))
        try:
            graded = self._grade(folder, record, hand_in.time or hand_in.at)
            cells = self._with_previous(hand_in, graded.record.cells)
            return replace(graded, record=replace(graded.record, cells=cells))
        except submission.Ungradable as error:
            return Autograded(replace(record, cause=str(error), advice=error.advice))
        except Exhausted as error:
            return Autograded(replace(record, cause=str(error)))
        except CourseError:
            raise
        except Exception as error:
            # With no version, the next run tries again.
            cause = text(f"El corrector falló con esta entrega: {error!r}"[:500])
            return Autograded(replace(record, cause=cause, grader=""))

    @cached_property
    def _corrections(self) -> list[Correction]:
        return corrections.found_in(self.blueprint)

    def _with_previous(self, hand_in: HandIn, cells: tuple[CellResult, ...]) -> tuple[CellResult, ...]:
        """Grade it again with each earlier edition that might accept one of its failing answers.

        That run is apart from the one that counts, whose state and caps it cannot touch.
        """
        results = {result.cell: result for result in cells}
        if not any(map(_might_do_better, cells)):
            return cells
        for position, correction in enumerate(self._corrections):
            if not any(_might_do_better(results[key]) for key in correction.parts):
                continue
            if not (grader := self._grader_before(position)):
                continue
            for old in grader.grade(hand_in).record.cells:
                if old.cell not in correction.parts or (old.points or 0) <= _best(results[old.cell]):
                    continue
                if old.cell in correction.redrawn:
                    results[old.cell] = old
                elif old.points:
                    previous = PreviousResult(old.points, old.doubt)
                    results[old.cell] = replace(results[old.cell], previous=previous)
        return tuple(results.values())

    def _grader_before(self, position: int) -> "Autograder | None":
        """That of the edition before this correction. None if its declarations no longer run."""
        if position not in self._earlier:
            try:
                self._earlier[position] = Autograder(self._corrections[position].before, isolate=self.isolate)
            except (CourseError, QuestionError):
                self._earlier[position] = None
        return self._earlier[position]

    def _grade(self, folder: Path, record: Record, time: datetime) -> Autograded:
        blueprint = self.blueprint
        found, repairs = submission.read(folder, blueprint)
        authors = Authors(blueprint.names.get(record.student, ()), blueprint.names)
        possible = layouts.origins(blueprint.layouts, (own.cells for own in found.values()), time)
        origin = Origin(blueprint.layouts, possible[-1])
        own_cells = [cell for own in found.values() for cell in own.cells]
        unasked = Unasked(blueprint.layouts, possible, blueprint.notebooks, own_cells)
        results: list[CellResult] = []
        notebooks: dict[str, str] = {}
        written: set[str] = set()
        for released in map(origin.as_asked, blueprint.notebooks):
            if not (own := found.get(released.name)):
                graded = [slot for slot in released.slots if slot.role in GRADED]
                if {slot.key for slot in graded} - origin.new(released):
                    repairs.append(f"Falta «{released.name}.ipynb», que puntúa 0.")
                results += [unasked.applied(outcomes.of_missing(slot)) for slot in graded]
                continue
            content = origin.cells(own.cells, released)
            ours = origin.new(released) | origin.corrected(content, released)
            notebook, mended = repair(content, released.slots, released.part_names, ours)
            answered = {each.slot.key for each in notebook if each.slot and each.is_answered}
            theirs = blueprint.skeletons & own.files.keys()
            files = {name: path for name, path in blueprint.files.items() if name not in theirs}
            replaced = _replaced_files(own, files)
            of_tests = files.keys() - blueprint.given - own.files.keys()
            session = Session(self.launcher, own.files | files, blueprint.cell_seconds, of_tests)
            with closing(session):
                run = NotebookRun(blueprint, self.exercises, released, notebook, session, authors)
                run.cells()
                found_here = (_doubted(one, replaced) for one in run.results())
                results += [one if one.cell in answered else unasked.applied(one) for one in found_here]
                if blueprint.observe:
                    written |= session.written()
            repairs += [*mended, *run.notes()]
            repairs += [f"Se corrige con el «{name}» de la tarea, y no con el suyo." for name in replaced]
            notebooks[released.name] = run.graded_notebook()
        record = replace(record, repairs=tuple(repairs), cells=tuple(results))
        pictures = tuple(path for own in found.values() for path in _pictures(own))
        return Autograded(record, notebooks, pictures, frozenset(written))


def _replaced_files(own: submission.Submission, ours: dict[Path, Path]) -> list[str]:
    """The assignment's files of which the student has handed in another text."""
    return [
        name.as_posix()
        for name in sorted(own.files.keys() & ours.keys())
        if own.files[name].read_bytes().split() != ours[name].read_bytes().split()
    ]


def _doubted(result: CellResult, replaced: list[str]) -> CellResult:
    """An error in a cell of asserts may come from what the student added to a module of ours."""
    modules = [name for name in replaced if name.endswith(".py")]
    if not modules or (result.kind, result.verdict) != ("test", "raised"):
        return result
    return replace(result, doubt=f"da un error, quizá porque no se usa su «{modules[0]}».")


def _pictures(own: submission.Submission) -> Iterator[Path]:
    """Those beside the notebook."""
    for name, path in own.files.items():
        if name.suffix.lower() in (".png", ".jpg", ".jpeg") and len(name.parts) == 1:
            yield path


def _best(result: CellResult) -> float:
    if result.previous:
        return result.previous.points
    return result.points or 0


def _might_do_better(result: CellResult) -> bool:
    """Whether it is an attempt at an automatic part that no edition has yet given all its points."""
    is_attempt = result.kind != "written" and result.verdict != "not_attempted"
    return is_attempt and _best(result) < result.maximum
