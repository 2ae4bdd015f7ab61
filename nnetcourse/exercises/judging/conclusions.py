"""The verdict that one reply earns, from its results alone."""

from contextlib import suppress
from dataclasses import replace

from nnetcourse.exercises.declaration import Exercise, Mistake
from nnetcourse.exercises.judging import diagnosis, differences, trials
from nnetcourse.exercises.judging.errors import exception
from nnetcourse.exercises.judging.explanations import failure, inputs, names, paragraphs, place
from nnetcourse.exercises.judging.trials import Probe, Trial, smallest
from nnetcourse.exercises.protocol.reply import Outcome, Reply
from nnetcourse.exercises.running.tape import Withheld
from nnetcourse.exercises.verdict import Verdict

_UNDECIDED = Verdict(
    "undecided",
    explanation="No se ha visto ningún fallo, pero para saber si es correcta hace falta código que solo "
    "tiene tu profesor. Al corregir se comprueba entera.",
)


def conclude(exercise: Exercise, probes: list[Probe], got: Reply) -> Verdict:
    if got.stop == "missing":
        text = (
            f"No hay ninguna {exercise.noun} `{exercise.name}`: ejecuta su celda, sin cambiarle el nombre. "
            f"Tampoco llames así a una variable: `{exercise.name} = …` borra la {exercise.noun}."
        )
        return Verdict("not_attempted", explanation=text)
    if got.stop == "signature":
        text = f"Has cambiado los argumentos de la función. Debe empezar por `def {exercise.signature}:`."
        if any(not probe.scenario and len(probe.case.args) < len(exercise.parameters) for probe in probes):
            text += " Ponles los valores por defecto que pide el enunciado."
        return Verdict("raised", explanation=text)
    if got.stop == "delegated":
        text = paragraphs(
            f"Recurres a `{got.library}` {place(got.outcomes[-1], f'tu {exercise.noun}')}",
            "En este ejercicio esa parte te toca a ti. Si solo querías comparar resultados, hazlo en "
            f"otra celda, fuera de la {exercise.noun}.",
        )
        return Verdict("delegated", explanation=text)

    tried = trials.tried(exercise, probes, got.outcomes)
    if got.stop == "timeout" and not tried[-1].undecided:
        return _timeout(exercise, tried, got.outcomes[-1])
    decided = [trial for trial in tried if not trial.undecided]
    if not all(trial.passed for trial in decided):
        return _failed(exercise, decided, got)
    if mutated := _mutated(exercise, tried):
        return mutated
    if len(decided) < len(tried):
        return _UNDECIDED
    return _banded(exercise, tried) if exercise.bands else Verdict("right", 1.0)


def is_stub(tried: list[Trial]) -> bool:
    """Whether it is still to be written. A class is so while an unwritten method is all that fails."""
    errors = [trial.outcome.error for trial in tried if not trial.passed]
    if any(trial.probe.scenario for trial in tried):
        return set(errors) == {"NotImplementedError"}
    return len(errors) == len(tried) and all(errors) and errors[:1] == ["NotImplementedError"]


def _failed(exercise: Exercise, tried: list[Trial], got: Reply) -> Verdict:
    failures = [trial for trial in tried if not trial.passed]
    raised = [trial for trial in failures if trial.outcome.error]
    if is_stub(tried):
        name = raised[0].outcome.function or exercise.name
        text = (
            f"Escribe tu código en `{name}`, borra la línea `raise NotImplementedError` y ejecuta su celda."
        )
        return Verdict("not_attempted", explanation=text)
    if match := diagnosis.by_variant(exercise, tried):
        return _known(match[0], failure(exercise, match[1]))
    if not exercise.bands and diagnosis.is_hard_coded(tried, got.literals):
        text = (
            f"Tu {exercise.noun} da el resultado de casos que ya has visto, pero falla con datos nuevos. "
            "Tiene que calcularlo a partir de sus argumentos: la nota se pone con otros datos."
        )
        return Verdict("hard_coded", explanation=text)
    if raised:
        trial = smallest(raised)
        mistake = diagnosis.by_exception(exercise, trial)
        text = paragraphs(
            exception(trial, explained=bool(mistake)),
            "" if mistake else differences.which_cases(exercise, tried),
            failure(exercise, trial),
        )
        return _known(mistake, text) if mistake else Verdict("raised", explanation=text)
    if all(trial.outcome.value is None and not trial.probe.scenario for trial in tried):
        text = (
            "Tu función no devuelve nada: le falta el `return` (imprimir un resultado no es devolverlo), o "
            "devuelve lo que da una operación como `x.sort()`, que es `None`."
        )
        return Verdict("wrong_shape", explanation=text)
    return _mutated(exercise, tried) or _wrong(exercise, tried)


def _wrong(exercise: Exercise, tried: list[Trial]) -> Verdict:
    failures = [trial for trial in tried if not trial.passed]
    trial, constant = smallest(failures), diagnosis.is_constant(tried)
    case = failure(exercise, trial)
    if not constant and (mistake := diagnosis.by_symptom(exercise, failures)):
        return _known(mistake, case)
    if trial.reference.error:
        clue = ""
    elif trial.outcome.value is None and trial.probe.scenario:
        clue = (
            "`None` es lo que devuelve un método que llega al final sin pasar por un `return` con un valor."
        )
    elif trial.outcome.value is None:
        clue = "Así ocurre cuando la función llega al final sin pasar por un `return` con un valor."
    elif constant:
        clue = "En los casos probados, tu función devuelve siempre lo mismo."
    elif exercise.bands and not trial.wrong_shape:
        clue = "El resultado tiene valores que no son números finitos (`nan` o `inf`)."
    else:
        clue = ""
    name, difference = ("", "") if constant else differences.describe(exercise, tried)
    text = paragraphs(
        trial.wrong_shape or trial.complaint, clue, difference, differences.which_cases(exercise, tried), case
    )
    return Verdict("wrong_shape" if trial.wrong_shape else "wrong", explanation=text, mistake=name)


def _known(mistake: Mistake, evidence: str) -> Verdict:
    return Verdict("mistake", explanation=paragraphs(mistake.explanation, evidence), mistake=mistake.name)


def _mutated(exercise: Exercise, tried: list[Trial]) -> Verdict | None:
    if played := [trial for trial in tried if trial.probe.scenario and trial.passed and _changed(trial)]:
        trial = smallest(played)
        text = (
            f"Tu {exercise.noun} cambia el contenido de {names(_changed(trial))}, y quien la usa pierde sus "
            "datos. Guardar un array o una lista en un atributo no lo copia, y operaciones como `-=` o "
            "`append` escriben en el original. Crea un valor nuevo, o guarda una copia."
        )
        return Verdict("mutated", explanation=paragraphs(text, inputs(exercise, trial)))
    positions = {each for trial in tried if not trial.probe.scenario for each in trial.outcome.changed}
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


def _changed(trial: Trial) -> list[str]:
    """The names of a scenario's values that the answer has changed."""
    values = trial.probe.scenario.values if trial.probe.scenario else ()
    return [name for position, name in enumerate(values) if position in trial.outcome.changed]


def _timeout(exercise: Exercise, tried: list[Trial], outcome: Outcome) -> Verdict:
    last, mistake = tried[-1], diagnosis.by_hang(exercise, tried)
    if last.probe.scenario:  # the step that never ended, even if an earlier one differs
        last = replace(last, step=min(len(outcome.steps), len(last.probe.scenario.lines) - 1))
    where = place(outcome, f"tu {exercise.noun}")
    stopped = f"Ha agotado sus {exercise.seconds:g} s de cálculo y se ha parado {where}"
    if mistake:
        return _known(mistake, paragraphs(stopped, inputs(exercise, last)))
    advice = (
        "Si es un bucle, comprueba que su condición de salida llega a cumplirse; si no, haz menos cuentas."
    )
    return Verdict("timeout", explanation=paragraphs(stopped, advice, inputs(exercise, last)))


def _banded(exercise: Exercise, tried: list[Trial]) -> Verdict:
    assert exercise.bands
    withheld = Withheld.count
    with suppress(Withheld):
        score, text, advice, mistake = exercise.bands(
            [t.result for t in tried], [t.probe.case for t in tried]
        )
    if Withheld.count != withheld:
        return _UNDECIDED
    if score >= 1:
        return Verdict("right", 1.0, text)
    mistake = mistake or diagnosis.by_symptom(exercise, [trial for trial in tried if not trial.is_edge])
    verdict = _known(mistake, text) if mistake else Verdict("wrong", explanation=paragraphs(text, advice))
    return replace(verdict, kind="partial", score=float(score)) if score > 0 else verdict
