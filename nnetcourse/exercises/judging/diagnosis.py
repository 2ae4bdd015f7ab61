"""Works out why a function fails: a known mistake, or results that were memorised."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise, Function, Mistake
from nnetcourse.exercises.judging import compare
from nnetcourse.exercises.judging.trials import Trial, smallest
from nnetcourse.exercises.protocol import with_pandas
from nnetcourse.exercises.protocol.reply import Outcome

#: Results are shown with four decimals, so a copied one is this close.
_SHOWN = 1e-4


def by_variant(exercise: Exercise, trials: Sequence[Trial]) -> tuple[Mistake, Trial] | None:
    """The mistake whose wrong function behaves most like the student's, and a failure that it explains."""
    best, most = None, 0
    for mistake in exercise.mistakes:
        for variant in mistake.variants:
            if all(_alike(exercise, variant, trial) for trial in trials if not trial.is_edge):
                alike = [trial for trial in trials if _alike(exercise, variant, trial)]
                explained = [trial for trial in alike if not trial.passed and _is_telling(trial)]
                if explained and len(alike) > most:
                    best, most = (mistake, smallest(explained)), len(alike)
    return best


def _is_telling(trial: Trial) -> bool:
    """An exception says little of its cause, unless it takes the place of another that was asked for."""
    return not trial.outcome.error or bool(trial.reference.error)


def by_exception(exercise: Exercise, trial: Trial) -> Mistake | None:
    raised = f"{trial.outcome.error}: {trial.outcome.message}"
    return next((m for m in exercise.mistakes if m.raises and re.search(m.raises, raised)), None)


def by_symptom(exercise: Exercise, failures: Sequence[Trial]) -> Mistake | None:
    return next((m for m in exercise.mistakes if m.when and all(_shows(m.when, t) for t in failures)), None)


def by_hang(exercise: Exercise, trials: Sequence[Trial]) -> Mistake | None:
    """The last trial is the one that never ended."""
    if not trials[-1].is_edge or not all(trial.passed for trial in trials if not trial.is_edge):
        return None
    return next((m for m in exercise.mistakes if m.hangs_on == trials[-1].probe.case.note), None)


def is_hard_coded(trials: Sequence[Trial], literals: Sequence[float]) -> bool:
    """Whether it fails on new data, while it passes every visible case or spells out a visible result.

    Both kinds of case come from one generator, so an honest mistake does not tell them apart.
    """
    visible = [trial for trial in trials if trial.probe.visible and not trial.is_edge]
    fresh = [trial for trial in trials if not trial.probe.visible and not trial.is_edge]
    if len(fresh) < 4 or sum(trial.passed for trial in fresh) > len(fresh) / 4:
        return False
    # A key of long tables may have little more than the example, which an honest mistake can pass.
    if len(visible) >= 4 and all(trial.passed for trial in visible):
        return True
    return any(_is_spelt_out(trial, literals) for trial in visible)


def is_constant(trials: Sequence[Trial]) -> bool:
    """Whether a function gives one result in every case, while the reference does not."""
    if any(trial.probe.scenario or trial.outcome.error for trial in trials):
        return False
    return _all_alike([t.outcome.value for t in trials]) and not _all_alike([t.expected for t in trials])


def _all_alike(results: Sequence[Any]) -> bool:
    return all(compare.agrees(result, results[0], 0, 0) for result in results)


def _alike(exercise: Exercise, variant: Function, trial: Trial) -> bool:
    theirs, wrong = trial.whole or trial.outcome, trial.probe.run(variant)
    if len(theirs.steps) != len(wrong.steps):
        return False
    pairs = zip((theirs, *theirs.steps), (wrong, *wrong.steps), strict=True)
    return all(_agrees(exercise, *pair) for pair in pairs)


def _agrees(exercise: Exercise, theirs: Outcome, wrong: Outcome) -> bool:
    if theirs.error or wrong.error:
        return theirs.error == wrong.error
    return compare.agrees(theirs.value, wrong.value, exercise.rtol, exercise.atol)


def for_symptoms(result: Any) -> Any:
    """A result as a mistake's ``when`` gets it."""
    return with_pandas.native(compare.loosely(result))


def _shows(symptom: Function, trial: Trial) -> bool:
    try:
        with np.errstate(all="ignore"):
            return bool(symptom(for_symptoms(trial.outcome.value), *trial.probe.args()))
    except Exception:
        return False


def _is_spelt_out(trial: Trial, literals: Sequence[float]) -> bool:
    if not literals or not compare.agrees(trial.outcome.value, trial.expected, _SHOWN, _SHOWN):
        return False
    values = np.abs(list(compare.flat(trial.expected)))
    # Anyone may write 0.5 or 2 in a formula.
    telling = values[(values > 10) | (np.abs(values - values.round(1)) > 10 * _SHOWN)]
    return telling.size > 0 and all(np.abs(np.subtract(literals, value)).min() <= _SHOWN for value in telling)
