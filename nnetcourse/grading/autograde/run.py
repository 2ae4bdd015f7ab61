"""One repaired notebook, run top to bottom as "run all" does, and judged where the student's checks are."""

import json
from dataclasses import dataclass, replace
from typing import Any

from nnetcourse import exercises
from nnetcourse.exercises import Exercise, Verdict, replies
from nnetcourse.exercises.verdict import Judged
from nnetcourse.grading.autograde import calculations, outcomes, sanitize
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.autograde.outcomes import Ran
from nnetcourse.grading.autograde.repair import Placed
from nnetcourse.grading.autograde.written import WrittenParts
from nnetcourse.grading.course.records import CellResult
from nnetcourse.grading.course.released import ReleasedCell, ReleasedNotebook
from nnetcourse.grading.sandbox.session import Session, Step
from nnetcourse.grading.sandbox.supervisor import Overrun
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import text, typed

#: Calls that look at the answers as they then are.
_LOOKS = ("comprobar", "demostrar", "resumen")


@dataclass
class _Judged:
    exercise: Exercise
    #: The last verdict, with the fingerprint of the answer that got it; and the best result so far.
    verdict: Verdict
    fingerprint: str
    best: CellResult


class NotebookRun:
    """An exercise earns the best that it does at its check, or at any later look, the end included."""

    def __init__(
        self,
        blueprint: Blueprint,
        known: dict[str, dict[str, Exercise]],
        released: ReleasedNotebook,
        notebook: list[Placed],
        session: Session,
        authors: calculations.Authors,
    ) -> None:
        self.known, self.authors = known, authors
        self.blueprint, self.released, self.notebook, self.session = blueprint, released, notebook, session
        self.by_name = {placed.slot.cell.grade_id: placed for placed in notebook if placed.slot}
        self.ran: dict[Placed, Ran] = {}
        self.judged: dict[tuple[Placed, Exercise], _Judged] = {}
        #: By exercise, the session's loans when it first saw the graded cases.
        self.loans: dict[Exercise, int] = {}
        self.shown: dict[Placed, list[dict[str, Any]]] = {}
        self.sanitizer = sanitize.Sanitizer()

    def cells(self) -> None:
        for placed in self.notebook:
            for exercise in self._checked(placed):
                self._judge(placed, exercise)
            if placed.role != "exercise" and placed.cell.kind == "code":
                if calls.find(placed.cell.source, *_LOOKS):
                    self._look_again()
                self._run(placed)
        self._look_again()
        # Our cells were restored for the experiments, but on the student's computer their edits stood.
        given = {name for name, placed in self.by_name.items() if placed.role == "given"}
        edited = [placed for placed in self.ran if not placed.slot and placed.cell.grade_id in given]
        if edited and self._lacking():
            for placed in edited:
                self._run(placed)
            self._look_again()

    def _checked(self, placed: Placed) -> list[Exercise]:
        code = placed.slot.code if placed.slot and placed.role in ("exercise", "test") else ""
        return [self.known[assignment][name] for assignment, name in calls.named(code, "comprobar")]

    def _run(self, placed: Placed) -> None:
        if placed.slot and placed.role == "test":
            # A check that shows only as the cell runs, as in a loop, is left to the worker.
            code, judged = placed.slot.code, len(self._checked(placed))
            step = Step(code, checks=not judged or len(calls.find(code, "comprobar")) > judged, is_test=True)
        else:
            verdicts = {
                each.exercise.name: [
                    each.fingerprint,
                    each.verdict.kind,
                    each.verdict.score,
                    "",
                    each.verdict.mistake,
                ]
                for each in self.judged.values()
            }
            step = Step(placed.cell.source, go_on=placed.role != "given", checks=False, verdicts=verdicts)
            step.borrows = bool(calls.find(step.source, "demostrar"))
        try:
            ran = Ran.parse(self.session.run(step))
        except Overrun:
            ran = Ran()
        if step.broke:
            ran = replace(ran, exception="", failure=step.broke)
        self.shown[placed] = self.sanitizer.outputs(ran.outputs, cut=ran.cut)
        if ran.failure:
            message = f"La celda se detuvo: {ran.failure}." if ran.broke_a_cap else ran.failure
            self.shown[placed].append(sanitize.error(ran.exception or "Límite", message))
        self.ran[placed] = replace(ran, outputs=[])

    def _fingerprints(self, names: list[str]) -> dict[str, str]:
        try:
            reply = typed(self.session.fingerprints(names), dict) if names else {}
        except Overrun:
            reply = {}
        return {name: text(reply.get(name))[:64] for name in names}

    def _lacking(self) -> dict[tuple[Placed, Exercise], _Judged]:
        return {check: each for check, each in self.judged.items() if each.best.points != each.best.maximum}

    def _look_again(self) -> None:
        """Judge anew each answer that lacks points and has changed."""
        lacking = self._lacking()
        now = self._fingerprints([each.exercise.name for each in lacking.values()])
        for check, each in lacking.items():
            if now[each.exercise.name] != each.fingerprint:
                self._judge(*check)

    def _seed(self, exercise: Exercise) -> str:
        """An answer that has seen the cases, and could since ask a reference about them, gets others."""
        since = self.session.loans - self.loans.setdefault(exercise, self.session.loans)
        seed = self.blueprint.course.seed(self.blueprint.assignment)
        return f"{seed}/{since}" if since else seed

    def _judge(self, placed: Placed, exercise: Exercise) -> None:
        slot = placed.slot
        assert slot
        fingerprint = ""

        def ask(request: dict[str, Any]) -> Any:
            nonlocal fingerprint
            try:
                # The checker stops a loop in Python at ``exercise.seconds``; this is for any other.
                said = self.session.ask(
                    exercise.name, request, exercise.seconds + self.blueprint.cell_seconds
                )
            except Overrun as error:
                fingerprint = ""
                raise exercises.Interrupted(f"Tu función se detuvo: {error}.") from error
            fingerprint = text(typed(said, dict).get("fingerprint"))[:64]
            return typed(said, dict).get("reply")

        verdict = exercises.judge(exercise, ask, self._seed(exercise), diagnose=self.blueprint.diagnose)
        defining = [other for other in self.ran if other.cell.defines(exercise.name)]
        home = defining[-1] if defining else self.by_name.get(exercise.name, placed)
        source = "" if home is placed else home.cell.source
        best = outcomes.of_exercise(slot, exercise, verdict, source, self.ran.get(home, Ran()))
        if before := self.judged.get((placed, exercise)):
            best = max(before.best, best, key=lambda one: (one.points, one.verdict != "not_attempted"))
        fingerprint = fingerprint or self._fingerprints([exercise.name])[exercise.name]
        self.judged[placed, exercise] = _Judged(exercise, verdict, fingerprint, best)

    def results(self) -> list[CellResult]:
        """In the released notebook's order."""
        written = WrittenParts(self.notebook, self.shown)
        results, answer = [], ""
        before: list[Placed] = []
        for slot in self.released.slots:
            if slot.role == "free":
                continue
            placed = self.by_name[slot.cell.grade_id]
            if slot.role == "solution":
                answer = placed.cell.source
            if slot.role in ("given", "solution"):
                before.append(placed)
                continue
            if slot.role in ("exercise", "test"):
                result = self._checks_and_asserts(placed, slot, answer)
                if result.kind == "test":
                    result = replace(result, title=written.title(placed) or result.title)
                results.append(result)
            else:
                results.append(written.result(placed, slot, before))
            before = []
        return results

    def _checks_and_asserts(self, placed: Placed, slot: ReleasedCell, answer: str) -> CellResult:
        asserts = [self._test(placed, slot, answer)] if slot.role == "test" else []
        below = self.shown.pop(placed, [])
        checks = [self._exercise(placed, exercise) for exercise in self._checked(placed)]
        checks += [self._question(placed, slot, *each) for each in replies.asked(slot.code)]
        self.shown[placed] = self.shown.get(placed, []) + below
        return outcomes.together(checks + asserts)

    def _question(self, placed: Placed, slot: ReleasedCell, assignment: str, name: str) -> CellResult:
        question, cells = self.blueprint.catalogue.question(name), [each.cell for each in self.notebook]
        verdict, doubt = calculations.judge(assignment, question, cells, self.authors)
        result = outcomes.of_exercise(slot, question, verdict, "", Ran())
        self._report(placed, question, result)
        return replace(result, doubt=doubt)

    def _report(self, placed: Placed, exercise: Judged, result: CellResult) -> None:
        share = (result.points or 0) / result.maximum if result.maximum else result.verdict == "right"
        report = exercises.report(
            exercise, Verdict(result.verdict, share, result.explanation, result.mistake)
        )
        output = sanitize.stream(report) if share == 1 else sanitize.error("Ejercicio", report)
        self.shown.setdefault(placed, []).append(output)

    def _exercise(self, placed: Placed, exercise: Exercise) -> CellResult:
        result = self.judged[placed, exercise].best
        self._report(placed, exercise, result)
        saved = "".join(other.cell.printed for other in self.notebook)
        failures = [
            ran.failure
            for other, ran in self.ran.items()
            if ran.failure and ran.exception != "NotImplementedError" and other.role in ("free", "solution")
        ]
        return replace(result, doubt=outcomes.doubt(result, exercise.name, saved, failures))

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
