"""How wrong results differ from the right ones. What is said holds on every case that it speaks of."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import compare
from nnetcourse.exercises.judging.trials import Trial, smallest

#: A result and the expected one, as arrays.
Pair = tuple[Floats, Floats]
_NOTHING = "", ""


def describe(exercise: Exercise, tried: Sequence[Trial]) -> tuple[str, str]:
    """A short name for the difference, and a sentence; or two empty strings."""
    failures = [trial for trial in tried if not trial.passed]
    failures = [trial for trial in failures if not trial.is_edge] or failures
    if exercise.check or exercise.bands:
        return _NOTHING
    shown = smallest(failures)
    if isinstance(shown.probe.expected, bool):
        return _NOTHING
    failures.sort(key=lambda trial: trial is not shown)
    got, expected = ([t.outcome.value for t in failures], [t.probe.expected for t in failures])
    subject, right = "Tu resultado", ""
    if all(
        isinstance(b, tuple) and isinstance(a, tuple | list) and len(a) == len(b) == len(expected[0])
        for a, b in zip(got, expected, strict=True)
    ):
        wrong = [
            i
            for i in range(len(expected[0]))
            if not all(
                compare.agrees(a[i], b[i], exercise.rtol, exercise.atol)
                for a, b in zip(got, expected, strict=True)
            )
        ]
        if len(wrong) == 1:
            got, expected = [a[wrong[0]] for a in got], [b[wrong[0]] for b in expected]
            subject, right = "Ese elemento", f"De lo que devuelves, solo falla el elemento `[{wrong[0]}]`. "
    pairs = [(_array(a), _array(b)) for a, b in zip(got, expected, strict=True)]
    with np.errstate(all="ignore"):
        name, text = next(_relations(exercise, failures, pairs), _NOTHING)
    return name, (right + (text and f"{subject} {text}.")).strip()


def which_cases(exercise: Exercise, tried: Sequence[Trial]) -> str:
    """What tells the ordinary cases that fail from those that pass."""
    good, bad = ([t for t in tried if not t.is_edge and t.passed == passed] for passed in (True, False))
    if not bad:
        return "Los casos corrientes están bien." if good else ""
    if len(good) < 2 or len(bad) < 2:
        return ""
    for position, name in enumerate(exercise.parameters):
        if all(position < len(t.probe.case.args) for t in tried):
            passing, failing = ([t.probe.case.args[position] for t in group] for group in (good, bad))
            if all(isinstance(value, bool | str) for value in passing + failing) and not {*passing} & {
                *failing
            }:
                values = " o ".join(f"`{value!r}`" for value in sorted(set(failing), key=str))
                return f"En los casos probados, solo falla cuando `{name}` vale {values}."
    return ""


def closeness(trial: Trial) -> float:
    """How near a failure is to passing, from 0 to 1. It guides the search, and is never shown."""
    if trial.outcome.error:
        return min(trial.outcome.number / 1000, 0.05)  # a later line is further on
    got, expected = (
        np.fromiter(compare.flat(each), float) for each in (trial.outcome.value, trial.probe.expected)
    )
    with np.errstate(all="ignore"):
        if not got.size or got.size != expected.size:
            adds_up = got.size > expected.size and _close(np.abs(got.sum()), np.abs(expected.sum()))
            return (
                0.6
                if adds_up
                else 0.06 + 0.13 * min(got.size, expected.size) / max(got.size, expected.size, 1)
            )
        equal = np.mean(np.abs(got - expected) <= 1e-9 + 1e-5 * np.abs(expected))
        alike = _close(np.sort(np.abs(got)), np.sort(np.abs(expected)))
        related = 0.8 if alike else 0.7 * bool(_factor((got, expected), 2))
        near = np.nan_to_num(1 / (1 + np.linalg.norm(got - expected) / np.linalg.norm(expected)))
        return float(max(0.2 + 0.1 * (not trial.wrong_shape) + 0.5 * equal, related) + 0.1 * near)


def _array(value: Any) -> Floats:
    loose = compare.loosely(value)
    return loose if isinstance(loose, np.ndarray) else np.fromiter(compare.flat(value), float)


def _close(a: Any, b: Any) -> bool:
    return np.shape(a) == np.shape(b) and bool((np.abs(a - b) <= 1e-12 + 1e-5 * np.abs(b)).all())


def _begins(a: Floats, b: Floats) -> bool:
    """Whether one is the beginning of the other."""
    return _close(a[: len(b)], b[: len(a)])


def _factor(pair: Pair, least: int = 1) -> float:
    """The number that the expected values, ``least`` of them not 0, are all multiplied by; or 0."""
    got, expected = pair
    if np.count_nonzero(expected) < least:
        return 0.0
    factor = float(np.vdot(got, expected) / np.vdot(expected, expected))
    return factor if abs(factor) > 1e-8 and _close(got / factor, expected) else 0.0


def _quantities(exercise: Exercise, trial: Trial) -> dict[str, float]:
    """The numbers that a result may have been multiplied or divided by."""
    found = {}
    for name, value in zip(exercise.parameters, trial.probe.case.args, strict=False):
        if isinstance(value, np.ndarray) and value.ndim:
            found[f"la longitud de `{name}`"] = float(len(value))
            found[f"el número de elementos de `{name}`"] = float(value.size)
        elif isinstance(value, int | float):
            found[f"`{name}`"] = float(value)
    return found


def _relations(exercise: Exercise, failures: list[Trial], pairs: list[Pair]) -> Iterator[tuple[str, str]]:
    def always(holds: Callable[[Floats, Floats], Any]) -> bool:
        return all(a.size and holds(a, b) for a, b in pairs)

    if always(lambda a, b: a.ndim == 2 and _close(a.T, b)):
        yield "resultado traspuesto", "es el traspuesto del esperado"
    if always(lambda a, b: _close(a.ravel(), b.ravel())):
        if pairs[0][0].shape != pairs[0][1].shape:
            yield "valores correctos con otra forma", "tiene los valores correctos: solo falla su forma"
        return
    if not always(lambda a, b: a.shape == b.shape):
        for step, where in (1, "final"), (-1, "principio"):
            if all(a.ndim and b.ndim and _begins(a[::step], b[::step]) for a, b in pairs):
                if always(lambda a, b: len(a) < len(b)):
                    yield "faltan elementos", f"tiene valores correctos, pero le falta algo al {where}"
                if always(lambda a, b: len(a) > len(b)):
                    yield "sobran elementos", f"tiene los valores correctos, pero le sobra algo al {where}"
        return
    if always(lambda a, b: (np.isfinite(b) & ~np.isfinite(a)).any()):
        yield (
            "valores no finitos",
            (
                "tiene `nan` o `inf`, que salen de dividir entre 0, del logaritmo o la "
                "raíz de un número que no "
                "los tiene, de una exponencial enorme o de la media de un array vacío"
            ),
        )
    if len(pairs) > 2:
        yield from _scalings(exercise, failures, np.array([_factor(pair) for pair in pairs]))
        shift = float((pairs[0][0] - pairs[0][1]).flat[0])
        if always(lambda a, b: _close(a - b, np.full(b.shape, shift))):
            yield "resultado desplazado", f"es el esperado {'más' if shift > 0 else 'menos'} {abs(shift):.4g}"
        if always(lambda a, b: a.size > 1 and _close(np.sort(a, axis=None), np.sort(b, axis=None))):
            yield "valores en otro orden", "tiene los valores correctos, pero en otro orden"
        if always(lambda a, b: any(c.any() and _close(a, c) for c in (np.trunc(b), *map(b.round, range(7))))):
            yield "resultado redondeado", "es el esperado, pero ha perdido decimales"
        if always(lambda a, b: np.allclose(a, b, 2e-3, 0)):
            yield (
                "resultado poco preciso",
                "se acerca mucho al esperado: busca un redondeo o una constante aproximada",
            )
    got, expected = pairs[0]
    wrong = ~np.isclose(got, expected, exercise.rtol, exercise.atol)
    if got.ndim == 1 and wrong.any() and always(lambda a, b: np.isclose(a, b).any()) and wrong.sum() <= 12:
        positions = np.flatnonzero(wrong).tolist()
        yield "", f"solo falla, en el caso de abajo, en las posiciones {positions} (contando desde 0)"


def _scalings(exercise: Exercise, failures: list[Trial], factors: Floats) -> Iterator[tuple[str, str]]:
    if not factors.all():
        return
    if _close(factors, np.full_like(factors, -1)):
        yield "signo cambiado", "es el esperado con el signo cambiado"
    if _close(factors, np.full_like(factors, factors[0])) and abs(factors[0] - 1) > 1e-3:
        yield "un factor de más o de menos", f"es el esperado multiplicado por {factors[0]:.4g}"
    quantities = [_quantities(exercise, trial) for trial in failures]
    for name in quantities[0]:
        values = np.array([each.get(name, np.nan) for each in quantities])
        for verb, scale in ("multiplicado por", values), ("dividido entre", 1 / values):
            for sign, also in (1, ""), (-1, ", y con el signo cambiado"):
                if _close(factors, sign * scale):
                    yield "un factor de más o de menos", f"es el esperado {verb} {name}{also}"
