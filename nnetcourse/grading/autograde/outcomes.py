"""From what a worker says of a cell to the points that the cell earns."""

import math
from dataclasses import dataclass, field, replace
from statistics import mean
from typing import Any

from nnetcourse.exercises import Verdict
from nnetcourse.exercises.selfcheck.exam import MATCHES
from nnetcourse.exercises.verdict import HEADINGS, Judged
from nnetcourse.grading.course.records import CellResult
from nnetcourse.grading.course.released import ReleasedCell
from nnetcourse.notebook.cells import text, typed

MAX_SOURCE = 100_000


@dataclass(frozen=True)
class Ran:
    """How a cell went."""

    outputs: list[Any] = field(default_factory=list)
    cut: bool = False
    #: The name of the exception, and what it said; or no name, and the cap that the cell broke.
    exception: str = ""
    failure: str = ""
    #: Its last value, if that could be partial credit.
    value: float | bool | None = None
    #: Whether it wrote to stderr, as a failing ``unittest`` does.
    complained: bool = False

    @classmethod
    def parse(cls, reply: Any) -> "Ran":
        """The worker's reply, which may be any JSON value."""
        if not isinstance(reply, dict) or "error" not in reply:
            return cls(failure="alteró la comunicación con el corrector")
        outputs, cut = typed(reply.get("outputs"), list), reply.get("cut") is True
        if reply["error"] is not None:
            error = typed(reply["error"], dict)
            name = text(error.get("name"))[:100] or "Error"
            lines = [text(line) for line in typed(error.get("lines"), list)[:5]]
            return cls(
                outputs, cut, name, "\n".join([f"{name}: {text(error.get('message'))}", *lines])[:3000]
            )
        last = typed(reply.get("value"), dict)
        try:
            value = last["truth"] is True if "truth" in last else float(text(last.get("number")))
        except ValueError:
            value = None
        return cls(outputs, cut, value=value, complained=reply.get("complained") is True)

    @property
    def broke_a_cap(self) -> bool:
        return bool(self.failure) and not self.exception


def of_exercise(slot: ReleasedCell, exercise: Judged, verdict: Verdict, source: str, ran: Ran) -> CellResult:
    """``ran`` is how the answer's own cell went, which may be why the function is missing."""
    kind, explanation = verdict.kind, verdict.explanation
    if not verdict.passed and ran.failure and ran.exception != "NotImplementedError":
        cause = (
            f"La celda de tu respuesta {'se detuvo: ' if ran.broke_a_cap else 'dio un error. '}{ran.failure}"
        )
        if kind == "not_attempted":
            kind, explanation = "interrupted" if ran.broke_a_cap else "raised", cause
        else:
            explanation = f"{explanation}\n\n{cause}"
    return CellResult(
        cell=slot.key,
        kind="exercise",
        title=exercise.title or exercise.name,
        points=slot.points * verdict.score,
        maximum=slot.points,
        verdict=kind,
        mistake=verdict.mistake,
        explanation=text(explanation),
        lesson=verdict.lesson or exercise.lesson,
        source=source[:MAX_SOURCE],
    )


def doubt(result: CellResult, name: str, saved: str, failures: list[str]) -> str:
    """Why a person must look, if the ``saved`` output shows a pass and the failure may be the grader's.

    That is an error, a cap, or a lower band on our draw of the data; and any failure at all after
    ``failures``, the statements that could not run here.
    """
    # An exam's example says little of the other cases, so there only such a statement counts.
    passed = f"✓ {name}: " in saved or (bool(failures) and f"= {name}: {MATCHES}" in saved)
    if result.points == result.maximum or not passed or result.verdict == "delegated":
        return ""
    if result.verdict not in ("raised", "timeout", "interrupted", "partial") and not failures:
        return ""
    outcome = result.mistake or HEADINGS[result.verdict]
    said = f"aparece superado en el cuaderno entregado, pero no al corregir: {outcome}."
    if failures:
        first = failures[0].splitlines()[0][:200]
        said += f" Antes falló esto: {first.rstrip('.')}."
    return said


def of_test(slot: ReleasedCell, source: str, ran: Ran) -> CellResult:
    """An instructor's asserts. An error fails them, and a warning does not. A last number is credit."""
    points, verdict, explanation = slot.points, "right", ""
    if ran.broke_a_cap:
        points, verdict, explanation = 0, "interrupted", f"La prueba se detuvo: {ran.failure}."
    elif ran.exception == "NotImplementedError":
        points, verdict, explanation = 0, "not_attempted", "Sin hacer."
    elif ran.exception:
        # The message or the line might give away a hidden test.
        detail = ran.failure if slot.code == slot.cell.source else f"{ran.exception}."
        points, verdict = 0, "wrong" if ran.exception == "AssertionError" else "raised"
        explanation = f"No supera la prueba. {detail}"
    elif ran.complained:
        points, verdict, explanation = 0, "wrong", "No supera la prueba: escribe un mensaje de error."
    elif ran.value is not None and ran.value is not True:
        points = 0 if math.isnan(ran.value) else min(max(float(ran.value), 0), slot.points)
        if points < slot.points:
            verdict, explanation = "partial" if points else "wrong", "No supera toda la prueba."
    name = slot.key
    return CellResult(
        name, "test", name, points, slot.points, verdict, "", explanation, "", source[:MAX_SOURCE]
    )


def together(parts: list[CellResult]) -> CellResult:
    """The checks of one cell, and then its asserts. The checks share its points, and the asserts cap them."""
    checks = [part.points or 0 for part in parts if part.kind == "exercise"]
    caps = [part.points or 0 for part in parts if part.kind != "exercise"]
    points = min([mean(checks), *caps] if checks else caps)
    worst = min(parts, key=lambda part: (part.points, part.verdict == "right"))
    # Asserts that fail with the check have nothing to add if there is no answer yet.
    said = [part.explanation for part in parts if part is worst or part.verdict != "not_attempted"]
    return replace(
        worst if worst.kind == "exercise" else parts[0],
        points=points,
        verdict=worst.verdict if points == worst.points else "partial",
        explanation="\n\n".join(filter(None, said)),
        doubt=next((part.doubt for part in parts if part.doubt), ""),
    )


def of_missing(slot: ReleasedCell) -> CellResult:
    """A cell of a notebook that was not handed in."""
    kind = "test" if slot.role in ("exercise", "test") else "written"
    return CellResult(slot.key, kind, slot.key, 0, slot.points, "not_attempted")
