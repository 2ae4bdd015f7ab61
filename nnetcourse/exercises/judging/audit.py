"""Whether a declaration can be relied on. Its mistakes are tried as if a student had made each."""

import inspect
import pkgutil
import re
from collections.abc import Iterator

from nnetcourse.exercises.declaration import DeclarationError, Exercise, Function, Mistake
from nnetcourse.exercises.judging import magnitudes, trials
from nnetcourse.exercises.judging.conclusions import conclude
from nnetcourse.exercises.judging.trials import Probe
from nnetcourse.exercises.protocol.reply import Reply
from nnetcourse.exercises.running import delegation
from nnetcourse.exercises.verdict import HEADINGS


def unrecognised(exercise: Exercise) -> list[str]:
    """A Spanish sentence for each declared mistake that the checker would not recognise."""
    probes = trials.probes(exercise, "audit")
    return [
        f"El error «{mistake.name}» de «{exercise.name}» no se reconocería: {'; '.join(causes)}."
        for mistake in exercise.mistakes
        if (causes := list(_causes(exercise, probes, mistake)))
    ]


def require_results(exercise: Exercise) -> None:
    """Refuse an exercise whose reference gives nothing to compare, since an empty answer would pass."""
    if exercise.check or exercise.bands:
        return
    outcomes = (probe.reference for probe in trials.probes(exercise, "audit"))
    results = (each for outcome in outcomes for each in outcome.steps or [outcome])
    if all(each.value is None and not each.error for each in results):
        raise DeclarationError(
            f"Los casos de «{exercise.name}» no dan ningún resultado que comparar. Si cambia un argumento o "
            "un objeto, escribe después una línea que lo muestre. Si solo imprime o dibuja, haz que devuelva "
            "algo, o quita su «comprobar» para puntuarlo a mano."
        )


def require_enforceable(exercise: Exercise) -> None:
    """Refuse an entry of ``forbidden`` that would forbid nothing."""
    for entry in exercise.forbidden:
        if not _can_be_forbidden(entry):
            raise DeclarationError(
                f"«{exercise.name}» no puede prohibir «{getattr(entry, '__qualname__', entry)}». «forbidden» "
                "es una lista de módulos instalados o de funciones suyas, con su nombre entero, como "
                '["math", "numpy.mean", "sorted"]. Un método escrito en Python va sin comillas; uno '
                "compilado, como list.sort, no se puede prohibir."
            )


def _can_be_forbidden(entry: str | Function) -> bool:
    try:
        name = delegation.dotted(entry)
        if inspect.isfunction(entry):
            return True
        found = pkgutil.resolve_name(name)
        if inspect.ismodule(found):
            return True
        holder = pkgutil.resolve_name(name.rpartition(".")[0])
        return callable(found) and (inspect.ismodule(holder) or delegation.dotted(found) == name)
    except (AttributeError, ImportError, ValueError):
        return False


def require_tolerance(exercise: Exercise, *, always: bool = True) -> None:
    """Refuse the default ``atol`` if it would let any small number pass for a part of the result."""
    if exercise.check or exercise.bands or exercise.atol != Exercise.atol:
        return
    if value := magnitudes.swamped(exercise, trials.probes(exercise, "audit"), always=always):
        raise DeclarationError(
            f"«{exercise.name}» da valores como {value:.3g}, que con la tolerancia absoluta de "
            f"{exercise.atol:g} no se comparan de verdad. Si cuentan, pon atol = 0, o una mucho menor que "
            "ellos; si valen por 0, pon atol = 1e-8."
        )


def _causes(exercise: Exercise, probes: list[Probe], mistake: Mistake) -> Iterator[str]:
    # ``bands`` may name a mistake that has no sign of its own.
    if not (mistake.variants or mistake.raises or mistake.when or mistake.hangs_on or exercise.bands):
        yield "le falta «variant», «raises», «when» o «hangs_on»"
    try:
        re.compile(mistake.raises)
    except (re.error, TypeError) as error:
        yield f"«raises» no es una expresión regular ({error})"
    if mistake.hangs_on and mistake.hangs_on not in {probe.case.note for probe in probes}:
        yield f"ningún caso límite lleva la nota «{mistake.hangs_on}» de «hangs_on»"
    if mistake.when and (failure := _never_runs(mistake.when, probes)):
        yield f"«when» nunca llega a ejecutarse ({failure})"
    for position, variant in enumerate(mistake.variants, 1):
        if cause := _fate(exercise, probes, mistake, variant):
            yield f"su variante {f'{position} ' * (len(mistake.variants) > 1)}{cause}"


def _never_runs(symptom: Function, probes: list[Probe]) -> str:
    """Only what no result could mend: it is written for wrong ones, and may well fail on the right one."""
    try:
        symptom(probes[0].expected, *probes[0].args())
    except Exception as error:
        if isinstance(error, NameError) or re.search(r"positional argument|not callable", str(error)):
            return f"{type(error).__name__}: {error}"
    return ""


def _fate(exercise: Exercise, probes: list[Probe], mistake: Mistake, variant: Function) -> str:
    outcomes = tuple(probe.run(variant) for probe in probes)
    if all(outcome.error for outcome in outcomes):
        return f"falla en todos los casos ({outcomes[0].error}: {outcomes[0].message})"
    try:
        verdict = conclude(exercise, probes, Reply("", "", outcomes, (), ()))
    except re.error:  # another mistake's, which has its own sentence
        return ""
    if verdict.passed:
        return "supera la comprobación"
    if verdict.mistake == mistake.name:
        return ""
    return f"se toma por «{verdict.mistake or HEADINGS[verdict.kind]}»"
