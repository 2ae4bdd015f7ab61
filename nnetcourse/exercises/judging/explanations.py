"""The pieces of an explanation: a case, a value, an exception."""

import textwrap
from collections.abc import Iterable

from nnetcourse.exercises.declaration import Exercise, Scenario
from nnetcourse.exercises.judging import compare
from nnetcourse.exercises.judging.layout import row
from nnetcourse.exercises.judging.trials import Probe, Trial
from nnetcourse.exercises.protocol.reply import Outcome
from nnetcourse.exercises.running import scenarios
from nnetcourse.spanish import joined

#: Of more steps than this, those in the middle are left out.
_MAX_STEPS = 60


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def names(items: Iterable[str], conjunction: str = "y") -> str:
    """`a`, `b` y `c`."""
    return joined((f"`{item}`" for item in items), conjunction)


def marked(line: str, spans: Iterable[tuple[int, int]]) -> str:
    """A line of code, indented, with carets under these stretches of it."""
    spans = list(spans)
    carets = "".join("^" if any(a <= i < b for a, b in spans) else " " for i in range(len(line)))
    return f"    {line}\n    {carets}".rstrip()


def place(outcome: Outcome, otherwise: str = "tu función") -> str:
    """The student's own line."""
    if not outcome.line:
        return f"en `{outcome.function}`." if outcome.function else f"en {otherwise}."
    return f"en esta línea de `{outcome.function}`:\n    {outcome.line}"


def inputs(exercise: Exercise, trial: Trial) -> str:
    """The case's arguments; or its values, and its steps up to the one that fails."""
    case = trial.probe.case
    if trial.probe.is_example and exercise.example_is_stated:
        heading = "Con el ejemplo del enunciado:"
    else:
        heading = f"Con este caso límite ({case.note}):" if case.note else "Con este caso:"
    return f"{heading}\n{arguments(exercise, trial.probe, trial.step)}".rstrip()


def arguments(exercise: Exercise, probe: Probe, last_step: int | None = None) -> str:
    if probe.scenario:
        return "\n".join(_steps(probe.scenario, last_step))
    named = zip(exercise.parameters, probe.case.args, strict=False)
    return "\n".join(row(f"{name} = ", value, 8) for name, value in named)


def _steps(scenario: Scenario, last: int | None) -> list[str]:
    lines = list(scenario.lines if last is None else scenario.lines[: last + 1])
    used = {name for line in lines for name in scenarios.names_in(line)}
    rows = [row(f"{name} = ", value, 8) for name, value in scenario.values.items() if name in used]
    if last is not None:
        lines[-1] += f"    # ← paso {last + 1}"
    if len(lines) > _MAX_STEPS:
        lines[_MAX_STEPS // 2 : -_MAX_STEPS // 2] = [f"# … y {len(lines) - _MAX_STEPS} más …"]
    return rows + [textwrap.indent(line, "    ") for line in lines]


def failure(exercise: Exercise, trial: Trial) -> str:
    """The case's arguments, with the expected and obtained results if they say something, and its prints."""
    rows = [inputs(exercise, trial), *_results(exercise, trial)]
    if printed := trial.outcome.printed.strip():
        lines = "\n".join(printed.splitlines()[:8])
        rows += [f"Tu {exercise.noun} ha impreso:", textwrap.indent(lines, "    ")]
    return "\n".join(rows)


def _results(exercise: Exercise, trial: Trial) -> list[str]:
    got, expected = trial.outcome.value, trial.expected
    wanted, gives = "se esperaba", "tu función devuelve"
    if trial.step is not None:
        wanted, gives = f"en el paso {trial.step + 1} se esperaba", f"con tu {exercise.noun} sale"
    if trial.reference.error:
        wanted += f" una excepción `{trial.reference.error}`"
        if trial.outcome.error:
            return [f"{wanted}, y no `{trial.outcome.error}`."]
        if got is None:
            return [f"{wanted}, y tu {exercise.noun} no lanza ninguna."]
        return [f"{wanted}, y {gives}", row("", got, 4)]
    if trial.outcome.error:
        return []
    digits = next((d for d in (4, 7) if not compare.agrees(got, expected, 0, 10.0 ** (1 - d))), 10)
    if exercise.check or exercise.bands:
        return [gives, row("", got, digits)]
    return [wanted, row("", expected, digits), f"y {gives}", row("", got, digits)]
