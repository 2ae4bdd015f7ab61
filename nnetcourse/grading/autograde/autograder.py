"""Grading one hand-in: find its notebooks, repair them, run them in the sandbox and judge them."""

import json
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nnetcourse import exercises
from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde import outcomes, sanitize, submission
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.autograde.outcomes import Ran
from nnetcourse.grading.autograde.repair import Placed, repair
from nnetcourse.grading.course import works
from nnetcourse.grading.course.cells import binds_no_name, text
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.records import CellResult, Record
from nnetcourse.grading.course.released import GRADED, ReleasedCell, ReleasedNotebook
from nnetcourse.grading.sandbox.launcher import Launcher
from nnetcourse.grading.sandbox.session import Exhausted, Session
from nnetcourse.grading.sandbox.supervisor import Overrun


@dataclass(frozen=True)
class Autograded:
    record: Record
    #: Each graded notebook's JSON, by its name; none if the record has a cause.
    notebooks: dict[str, str] = field(default_factory=dict)
    #: The student's pictures, which the notebooks' text may show.
    pictures: tuple[Path, ...] = ()


class Autograder:
    """Grades hand-ins of one assignment, one at a time, and stores nothing."""

    def __init__(self, blueprint: Blueprint, *, isolate: bool) -> None:
        self.blueprint, self.isolate = blueprint, isolate
        self.launcher = Launcher(
            blueprint.assignment, blueprint.imports, blueprint.limits, blueprint.hidden, isolate=isolate
        )

    def grade(self, hand_in: HandIn) -> Autograded:
        """Whatever is wrong with the files ends up as the record's cause."""
        record = Record(
            hand_in.student, hand_in.assignment, hand_in.files, hand_in.work, self.blueprint.version
        )
        try:
            return self._grade(works.kept(self.blueprint.course, hand_in.files), record)
        except (submission.Ungradable, Exhausted) as error:
            return Autograded(replace(record, cause=str(error)))
        except CourseError:
            raise
        except Exception as error:
            # With no version, the next run tries again.
            cause = text(f"El corrector falló con esta entrega: {error!r}"[:500])
            return Autograded(replace(record, cause=cause, grader=""))

    def _grade(self, folder: Path, record: Record) -> Autograded:
        blueprint, results, notebooks, pictures = self.blueprint, [], {}, []
        found, repairs = submission.read(folder, blueprint)
        for released in blueprint.notebooks:
            if not (own := found.get(released.name)):
                results += [outcomes.of_missing(slot) for slot in released.slots if slot.role in GRADED]
                continue
            notebook, mended = repair(own.cells, released.slots)
            with closing(
                Session(self.launcher, own.files | blueprint.files, blueprint.cell_seconds)
            ) as session:
                run = _Run(blueprint, released, notebook, session)
                run.cells()
                results += run.results()
            repairs += [*mended, *run.notes()]
            notebooks[released.name] = run.graded_notebook()
            pictures += [
                path
                for name, path in own.files.items()
                if name.suffix.lower() in (".png", ".jpg", ".jpeg") and len(name.parts) == 1
            ]
        return Autograded(
            replace(record, repairs=tuple(repairs), cells=tuple(results)), notebooks, tuple(pictures)
        )


class _Run:
    """One repaired notebook, run top to bottom and then questioned."""

    def __init__(
        self, blueprint: Blueprint, released: ReleasedNotebook, notebook: list[Placed], session: Session
    ) -> None:
        self.blueprint, self.released, self.notebook, self.session = blueprint, released, notebook, session
        self.ran: dict[Placed, Ran] = {}
        self.shown: dict[Placed, list[dict[str, Any]]] = {}
        self.sanitizer = sanitize.Sanitizer()

    def cells(self) -> None:
        """Run all but the checker's cells and the demonstrations that nothing later can depend on."""
        last_test = max((i for i, placed in enumerate(self.notebook) if placed.role == "test"), default=-1)
        for position, placed in enumerate(self.notebook):
            cell = placed.cell
            code = placed.slot.code if placed.slot and placed.role == "test" else cell.source
            if cell.kind != "code" or placed.role == "exercise":
                continue
            if placed.role == "given" and position > last_test and binds_no_name(cell.source):
                if saved := self.sanitizer.outputs(cell.outputs):
                    self.shown[placed] = [sanitize.stream("[salida guardada en la entrega]\n"), *saved]
                continue
            try:
                ran = Ran.parse(self.session.run(code))
            except Overrun as error:
                ran = Ran(failure=str(error))
            self.shown[placed] = self.sanitizer.outputs(ran.outputs, cut=ran.cut)
            if ran.failure:
                message = f"La celda se detuvo: {ran.failure}." if ran.broke_a_cap else ran.failure
                self.shown[placed].append(sanitize.error(ran.exception or "Límite", message))
            self.ran[placed] = replace(ran, outputs=[])

    def results(self) -> list[CellResult]:
        """In the released notebook's order."""
        by_name = {placed.slot.cell.grade_id: placed for placed in self.notebook if placed.slot}
        results, answer = [], ""
        for slot in self.released.slots:
            if slot.role in ("free", "given"):
                continue
            placed = by_name[slot.cell.grade_id]
            if slot.role == "solution":
                answer = placed.cell.source
            elif slot.role == "exercise":
                results.append(self._exercise(placed, slot, by_name))
            elif slot.role == "test":
                results.append(self._test(placed, slot, answer))
            else:
                results.append(outcomes.of_written(placed, slot))
        return results

    def _exercise(self, placed: Placed, slot: ReleasedCell, by_name: dict[str, Placed]) -> CellResult:
        course, assignment = self.blueprint.course, self.blueprint.assignment
        exercise = exercises.declared(slot.code, course.source(assignment).parent)
        assert exercise

        def ask(request: dict[str, Any]) -> Any:
            try:
                # The checker stops a loop in Python at ``exercise.seconds``; this is for any other.
                return self.session.ask(request, exercise.seconds + self.blueprint.cell_seconds)
            except Overrun as error:
                raise exercises.Interrupted(f"Tu función se detuvo: {error}.") from error

        verdict = exercises.judge(exercise, ask, f"{course.identity.secret}/{assignment}")
        defining = [
            other for other in self.notebook if other in self.ran and other.cell.defines(exercise.name)
        ]
        home = defining[-1] if defining else by_name.get(exercise.name, placed)
        source = "" if home is placed else home.cell.source
        result = outcomes.of_exercise(slot, exercise, verdict, source, self.ran.get(home, Ran()))
        report = exercises.report(
            exercise, replace(verdict, kind=result.verdict, explanation=result.explanation)
        )
        self.shown[placed] = [
            sanitize.stream(report) if verdict.passed else sanitize.error("Ejercicio", report)
        ]
        return result

    def _test(self, placed: Placed, slot: ReleasedCell, answer: str) -> CellResult:
        result = outcomes.of_test(slot, answer, self.ran[placed])
        if slot.code != slot.cell.source:  # what hidden tests print or raise stays hidden
            self.shown[placed] = [sanitize.error("Prueba", result.explanation)] if result.explanation else []
        return result

    def notes(self) -> list[str]:
        """The caps that cells broke: they may be why an exercise elsewhere fails."""
        return [
            f"La celda {position} del cuaderno corregido se detuvo: {ran.failure}."
            for position, placed in enumerate(self.notebook, 1)
            if (ran := self.ran.get(placed)) and ran.broke_a_cap
        ]

    def graded_notebook(self) -> str:
        """None of the submission's metadata survives, and its text only sanitised."""
        cells, count = [], 0
        for position, placed in enumerate(self.notebook):
            cell, slot = placed.cell, placed.slot
            stored: dict[str, Any] = {
                "id": f"celda-{position + 1}",
                "metadata": slot.metadata if slot else {},
            }
            if cell.kind == "code":
                count += 1
                outputs = self.shown.get(placed, [])
                stored |= {
                    "cell_type": "code",
                    "source": cell.source,
                    "outputs": outputs,
                    "execution_count": count,
                }
            elif slot and (cell.kind, cell.source) == (slot.cell.kind, slot.cell.source):
                stored |= {
                    "cell_type": cell.kind,
                    "source": cell.source,
                    "attachments": slot.cell.attachments,
                }
            elif cell.kind == "raw":
                stored |= {"cell_type": "markdown", "source": sanitize.verbatim(cell.source)}
            else:
                stored |= {
                    "cell_type": "markdown",
                    "source": self.sanitizer.markdown(cell.source, cell.attachments),
                }
            cells.append(stored)
        return json.dumps(
            {"cells": cells, "metadata": self.released.metadata, "nbformat": 4, "nbformat_minor": 5}
        )
