"""The trusted half: make the cases, ask for the student's results, and reach a verdict."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import evidence, trials
from nnetcourse.exercises.judging.conclusions import conclude
from nnetcourse.exercises.judging.explanations import names, paragraphs
from nnetcourse.exercises.judging.search import Ask
from nnetcourse.exercises.judging.trials import Probe
from nnetcourse.exercises.protocol import reply, wire
from nnetcourse.exercises.protocol.reply import Reply
from nnetcourse.exercises.verdict import Interrupted, Verdict


class _Round(NamedTuple):
    verdict: Verdict
    #: The earlier exercises that took part.
    used: list[str]
    #: The reply, if there is more to ask about it.
    got: Reply | None = None


def judge(exercise: Exercise, ask: Ask, seed: int | str, *, diagnose: bool = True) -> Verdict:
    """Judge the function behind ``ask``, on the visible cases and on fresh ones drawn from ``seed``.

    To ``diagnose`` is to read and edit its code too, for the words alone.
    """
    probes = trials.probes(exercise, seed)
    verdict = _judge(exercise, ask, seed, probes, diagnose)
    for draw in trials.common_draws(exercise):
        if verdict.passed and not _round(exercise, ask, draw, verdict.stand_ins).verdict.passed:
            verdict = _judge(exercise, ask, seed, [*probes, *draw], diagnose)
    return verdict


def _judge(exercise: Exercise, ask: Ask, seed: int | str, probes: list[Probe], diagnose: bool) -> Verdict:
    """An answer that fails and has used earlier exercises is tried again with the references in their place.

    So a mistake costs its points once.
    """
    earlier = [each.name for each in exercise.earlier]
    shown = first = _round(exercise, ask, probes, ())
    if not first.verdict.passed and first.used:
        second = _round(exercise, ask, probes, earlier)
        if second.verdict.kind == "undecided":
            # A key has only some of a reference's results, and a right answer has them all.
            earlier = [each.name for each in exercise.earlier if not _is_as_good(each, ask, seed)]
            second = _round(exercise, ask, probes, earlier) if earlier else _Round(first.verdict, [])
        if second.used and _says_more(second.verdict, first.verdict):
            shown = second
    verdict = shown.verdict
    if diagnose and shown.got and not verdict.passed and verdict.kind != "undecided":
        with suppress(Exception):  # the grade is settled, and whatever stops the diagnosis leaves it be
            replaced = [] if shown is first else earlier
            explained = evidence.explain(exercise, ask, probes, shown.got, verdict, replaced)
            verdict = replace(explained, score=verdict.score)
    if shown is not first and first.verdict.kind != "undecided":  # or no function of theirs is to blame
        suspects = shown.used if first.verdict.kind == "interrupted" else first.used
        verdict = _with_stand_ins(verdict, shown.used, suspects)
    return replace(verdict, lesson=exercise.lesson)


def _is_as_good(exercise: Exercise, ask: Ask, seed: int | str) -> bool:
    """Whether it is a key's, and the student's function passes with no help."""
    return bool(exercise.recorded) and _round(exercise, ask, trials.probes(exercise, seed), ()).verdict.passed


def _round(exercise: Exercise, ask: Ask, probes: list[Probe], replaced: Sequence[str]) -> _Round:
    """One round trip."""
    earlier = [each.name for each in exercise.earlier]
    try:
        got = reply.read(ask(trials.request(exercise, probes, replaced)), len(probes))
    except Interrupted as cause:
        return _Round(Verdict("interrupted", explanation=str(cause)), [] if replaced else earlier)
    except wire.Malformed:
        return _Round(Verdict("interrupted", explanation="Tu código ha alterado la comprobación."), [])
    verdict = conclude(exercise, probes, got)
    if any(outcome.error == "KeyboardInterrupt" for outcome in got.outcomes):
        return _Round(verdict, [])  # the student has asked to stop
    return _Round(verdict, [name for name in earlier if name in got.used], got)


def _says_more(second: Verdict, first: Verdict) -> bool:
    """Whether the run with stand-ins is the one to report."""
    if second.score != first.score:
        return second.score > first.score
    if "undecided" in (first.kind, second.kind):  # it may be right, so neither failure is the last word
        return first.kind != "undecided"
    # The student's own function may accept arguments that the reference does not.
    if second.kind == "raised" and first.kind in {"mistake", "wrong", "mutated"}:
        return False
    return second != first and (first.kind, second.kind) not in {("mistake", "wrong"), ("timeout", "timeout")}


def _with_stand_ins(verdict: Verdict, replaced: list[str], suspects: list[str]) -> Verdict:
    if verdict.kind == "undecided":
        text = (
            f"Con tu versión de {names(replaced)} no supera los casos, y puede que el fallo esté allí. Al "
            "corregir se probará también con la de referencia, que tu cuaderno no tiene entera. Para saberlo "
            f"ahora, haz que {names(replaced)} supere{'n' * (len(replaced) > 1)} su comprobación."
        )
        return replace(verdict, explanation=text)
    yours = "la tuya" if len(replaced) == 1 else "las tuyas"
    note = f"Se ha comprobado con la versión de referencia de {names(replaced)} en lugar de {yours}."
    if verdict.score:
        note += (
            " Aquí no pierdes puntos, pero en tu cuaderno fallará hasta que arregles "
            f"{names(suspects, 'o')} (si ya supera su comprobación, mira qué argumentos le pasas)."
        )
    return replace(verdict, explanation=paragraphs(verdict.explanation, note), stand_ins=tuple(replaced))
