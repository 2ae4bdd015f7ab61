"""The trusted half: make the cases, ask for the student's results, and reach a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nnetcourse.exercises.declaration import Exercise, Mistake
from nnetcourse.exercises.judging import diagnosis, trials
from nnetcourse.exercises.judging.explanations import exception, failure, inputs, names, paragraphs, place
from nnetcourse.exercises.judging.trials import Probe, Trial, smallest
from nnetcourse.exercises.protocol import reply, wire
from nnetcourse.exercises.protocol.reply import Reply
from nnetcourse.exercises.running import student
from nnetcourse.exercises.verdict import Interrupted, Verdict

Ask = Callable[[dict[str, Any]], Any]


def judge(exercise: Exercise, ask: Ask, seed: int | str) -> Verdict:
    """Judge the function behind ``ask``, on the visible cases and on fresh ones drawn from ``seed``.

    If it fails and has used earlier exercises, it is tried again with the references in their place, so that
    a mistake costs its points once.
    """
    probes = trials.probes(exercise, seed)
    verdict, suspects = _round(exercise, ask, probes, ())
    if not verdict.passed and suspects:
        second, replaced = _round(exercise, ask, probes, [earlier.name for earlier in exercise.earlier])
        if replaced and _says_more(second, verdict):
            verdict = _with_stand_ins(
                second, replaced, replaced if verdict.kind == "interrupted" else suspects
            )
    return replace(verdict, lesson=exercise.lesson)


def _round(
    exercise: Exercise, ask: Ask, probes: list[Probe], replaced: Sequence[str]
) -> tuple[Verdict, list[str]]:
    """One round trip: its verdict, and the earlier exercises that took part."""
    earlier = [each.name for each in exercise.earlier]
    try:
        got = reply.read(ask(student.request(exercise, [p.encoded for p in probes], replaced)), len(probes))
    except Interrupted as cause:
        return Verdict("interrupted", explanation=str(cause)), [] if replaced else earlier
    except wire.Malformed:
        return Verdict("interrupted", explanation="Tu código ha alterado la comprobación."), []
    if any(outcome.error == "KeyboardInterrupt" for outcome in got.outcomes):
        earlier = []  # the student has asked to stop
    return _conclude(exercise, probes, got), [name for name in earlier if name in got.used]


def _says_more(second: Verdict, first: Verdict) -> bool:
    """Whether the run with stand-ins is the one to report."""
    if second.score != first.score:
        return second.score > first.score
    # The student's own function may accept arguments that the reference does not.
    if second.kind == "raised" and first.kind in {"mistake", "wrong", "mutated"}:
        return False
    return second != first and (first.kind, second.kind) not in {("mistake", "wrong"), ("timeout", "timeout")}


def _with_stand_ins(verdict: Verdict, replaced: list[str], suspects: list[str]) -> Verdict:
    yours = "la tuya" if len(replaced) == 1 else "las tuyas"
    note = f"Se ha comprobado con la versión de referencia de {names(replaced)} en lugar de {yours}."
    if verdict.score:
        note += (
            "Aquí no pierdes puntos, pero en tu cuaderno fallará hasta que arregles "
            f"{names(suspects, 'o')} (si ya supera su comprobación, mira qué argumentos le pasas)."
        )
    return replace(verdict, explanation=paragraphs(verdict.explanation, note), stand_ins=tuple(replaced))


def _conclude(exercise: Exercise, probes: list[Probe], got: Reply) -> Verdict:
    if got.stop == "missing":
        text = f"No hay ninguna función `{exercise.name}`: ejecuta su celda, sin cambiarle el nombre."
        return Verdict("not_attempted", explanation=text)
    if got.stop == "signature":
        text = f"Has cambiado los argumentos de la función. Debe empezar por `def {exercise.signature}:`."
        return Verdict("raised", explanation=text)
    if got.stop == "delegated":
        text = paragraphs(
            f"Recurres a `{got.library}` {place(got.outcomes[-1])}",
            "En este ejercicio esa parte te toca a ti. Si solo querías comparar resultados, hazlo en "
            "otra celda, fuera de la función.",
        )
        return Verdict("delegated", explanation=text)

    tried = [
        trials.trial(exercise, probe, outcome) for probe, outcome in zip(probes, got.outcomes, strict=False)
    ]
    if got.stop == "timeout":
        return _timeout(exercise, tried)
    if not all(trial.passed for trial in tried):
        return _failed(exercise, tried, got)
    return _mutated(exercise, tried) or (
        _banded(exercise, tried) if exercise.bands else Verdict("right", 1.0)
    )


def _failed(exercise: Exercise, tried: list[Trial], got: Reply) -> Verdict:
    failures = [trial for trial in tried if not trial.passed]
    raised = [trial for trial in failures if trial.outcome.error]
    if len(raised) == len(tried) and raised[0].outcome.error == "NotImplementedError":
        name = raised[0].outcome.function or exercise.name
        text = (
            f"Escribe tu código en `{name}`, borra la línea `raise NotImplementedError` y ejecuta su celda."
        )
        return Verdict("not_attempted", explanation=text)
    if match := diagnosis.by_variant(exercise, tried):
        return _known(match[0], failure(exercise, match[1]))
    if not exercise.bands and diagnosis.is_hard_coded(tried, got.literals):
        text = (
            "Tu función da el resultado de casos que ya has visto, pero falla con datos nuevos. Tiene que "
            "calcularlo a partir de sus argumentos: la nota se pone con otros datos."
        )
        return Verdict("hard_coded", explanation=text)
    if raised:
        trial = smallest(raised)
        mistake = diagnosis.by_exception(exercise, trial)
        text = paragraphs(
            exception(trial.outcome, explained=bool(mistake)),
            failure(exercise, trial),
        )
        return _known(mistake, text) if mistake else Verdict("raised", explanation=text)
    if all(trial.outcome.value is None for trial in tried):
        text = "Tu función no devuelve nada: le falta el `return` (imprimir un resultado no es devolverlo)."
        return Verdict("wrong_shape", explanation=text)
    return _mutated(exercise, tried) or _wrong(exercise, tried, got)


def _wrong(exercise: Exercise, tried: list[Trial], got: Reply) -> Verdict:
    failures = [trial for trial in tried if not trial.passed]
    trial, constant = smallest(failures), diagnosis.is_constant(tried)
    case = failure(exercise, trial)
    if not constant and (mistake := diagnosis.by_symptom(exercise, failures)):
        return _known(mistake, case)
    unread = [name for position, name in enumerate(exercise.parameters) if position in got.unread]
    if constant:
        clue = "Tu función devuelve siempre lo mismo, sean cuales sean sus argumentos."
    elif unread:
        clue = f"Tu función no usa {names(unread)}: ¿usa en su lugar una variable de otra celda?"
    elif exercise.bands and not trial.wrong_shape:
        clue = "El resultado tiene valores que no son números finitos (`nan` o `inf`)."
    else:
        clue = "Los casos corrientes están bien." if all(trial.is_edge for trial in failures) else ""
    text = paragraphs(trial.wrong_shape or trial.complaint, clue, case)
    return Verdict("wrong_shape" if trial.wrong_shape else "wrong", explanation=text)


def _known(mistake: Mistake, evidence: str) -> Verdict:
    return Verdict("mistake", explanation=paragraphs(mistake.explanation, evidence), mistake=mistake.name)


def _mutated(exercise: Exercise, tried: list[Trial]) -> Verdict | None:
    positions = {position for trial in tried for position in trial.outcome.changed}
    changed = [name for position, name in enumerate(exercise.parameters) if position in positions]
    if not changed:
        return None
    name = changed[0]
    text = (
        f"Tu función cambia el contenido de {names(changed)}, y quien la llama pierde sus datos. "
        f"Operaciones como `{name} -= …` o `{name}[i] = …` escriben en el original, aunque le hayas dado "
        f"otro nombre. Crea un valor nuevo, o trabaja sobre `{name}.copy()`."
    )
    return Verdict("mutated", explanation=text)


def _timeout(exercise: Exercise, tried: list[Trial]) -> Verdict:
    last, mistake = tried[-1], diagnosis.by_hang(exercise, tried)
    stopped = f"Ha agotado sus {exercise.seconds:g} s de cálculo y se ha parado {place(last.outcome)}"
    if mistake:
        return _known(mistake, paragraphs(stopped, inputs(exercise, last)))
    advice = (
        "Si es un bucle, comprueba que su condición de salida llega a cumplirse; si no, haz menos cuentas."
    )
    return Verdict("timeout", explanation=paragraphs(stopped, advice, inputs(exercise, last)))


def _banded(exercise: Exercise, tried: list[Trial]) -> Verdict:
    assert exercise.bands
    score, text, advice, mistake = exercise.bands([t.result for t in tried], [t.probe.case for t in tried])
    if score >= 1:
        return Verdict("right", 1.0, text)
    mistake = mistake or diagnosis.by_symptom(exercise, [trial for trial in tried if not trial.is_edge])
    verdict = _known(mistake, text) if mistake else Verdict("wrong", explanation=paragraphs(text, advice))
    return replace(verdict, kind="partial", score=float(score)) if score > 0 else verdict
