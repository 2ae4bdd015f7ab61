"""How wrong results differ from the right ones. What is said holds on every case that it speaks of."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import compare, layout, tabular
from nnetcourse.exercises.judging.trials import Trial, smallest
from nnetcourse.exercises.protocol import frames
from nnetcourse.exercises.protocol.frames import Frame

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
    if any(True for _ in frames.inside(shown.expected)):
        return _of_tables(exercise, shown.outcome.value, shown.expected)
    if isinstance(shown.expected, set | frozenset):
        return "", _of_sets(shown.outcome.value, shown.expected)
    # The steps that fail may be of different methods, and have nothing in common.
    if isinstance(shown.expected, bool) or shown.probe.scenario:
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


def _of_tables(exercise: Exercise, got: Any, expected: Any, where: str = "") -> tuple[str, str]:
    """Of the first part of a result that differs, if it is a table."""
    if isinstance(got, Frame) and isinstance(expected, Frame) and got.is_series == expected.is_series:
        name, text = tabular.difference(got, expected, exercise.rtol, exercise.atol)
        return name, f"Falla el elemento `{where}` de tu resultado. {text}" if where and text else text
    places: list[Any] = []
    if isinstance(got, dict) and isinstance(expected, dict) and expected.keys() <= got.keys():
        places = list(expected)
    elif isinstance(got, list | tuple) and isinstance(expected, list | tuple) and len(got) == len(expected):
        places = list(range(len(expected)))
    for place in places:
        if not compare.agrees(got[place], expected[place], exercise.rtol, exercise.atol):
            return _of_tables(exercise, got[place], expected[place], f"{where}[{place!r}]")
    return _NOTHING


def _of_sets(got: Any, expected: set[Any] | frozenset[Any]) -> str:
    if not isinstance(got, set | frozenset) or float in map(type, expected):
        return ""
    if missing := expected - got:
        return f"En el caso de abajo, a tu conjunto le falta {min(map(layout.quoted, missing))}."
    return f"En el caso de abajo, a tu conjunto le sobra {min(map(layout.quoted, got - expected))}."


def which_cases(exercise: Exercise, tried: Sequence[Trial]) -> str:
    """What tells the ordinary cases that fail from those that pass."""
    good, bad = ([t for t in tried if not t.is_edge and t.passed == passed] for passed in (True, False))
    if not bad:
        return "Los casos corrientes están bien." if good else ""
    if len(good) < 2 or len(bad) < 2 or bad[0].probe.scenario:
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
    if trial.step is None:
        return _closeness(trial)
    return (trial.step + _closeness(trial)) / len(trial.probe.reference.steps)


def _closeness(trial: Trial) -> float:
    if trial.outcome.error:
        return min(trial.outcome.number / 1000, 0.05)  # a later line is further on
    got, expected = (np.fromiter(compare.flat(each), float) for each in (trial.outcome.value, trial.expected))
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

    if always(lambda a, b: a.ndim == 2 and _close(a.T, b)) and not always(_close):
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
                if always(lambda a, b: len(a) > len(b) > 0):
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
