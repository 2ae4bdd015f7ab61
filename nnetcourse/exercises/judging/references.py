"""Runs a declaration's own code on a case, and refuses what could not be compared."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from nnetcourse.exercises.bundles import inside
from nnetcourse.exercises.declaration import Case, DeclarationError, Exercise, Function, Scenario, scenario_in
from nnetcourse.exercises.judging import layout, numbering
from nnetcourse.exercises.protocol import frames, wire
from nnetcourse.exercises.protocol.frames import Frame
from nnetcourse.exercises.protocol.reply import Outcome
from nnetcourse.exercises.running import changes, scenarios
from nnetcourse.exercises.running.quiet import quiet

#: Makes a new copy of a case's arguments.
Arguments = Callable[[], list[Any]]

#: A step that the reference ends with one of these is its author's slip, and not what to expect.
_SLIPS = (NameError, AttributeError, SyntaxError, TypeError, ImportError, NotImplementedError)
_TYPES = (
    "Valen números, textos, valores lógicos, fechas, arrays, Series y DataFrames, también dentro de tuplas, "
    "listas, conjuntos y diccionarios."
)
_LIMITS = (
    f"Admite {wire.MAX_DEPTH} niveles y, en un resultado, {wire.MAX_ITEMS} elementos; y tablas de "
    f"{wire.MAX_CELLS} celdas, con sus etiquetas, y {wire.MAX_CHARACTERS} caracteres de textos distintos."
)


def encoded(exercise: Exercise, case: Case) -> list[Any]:
    """The case's arguments as they travel. Raises ``DeclarationError``."""
    name, is_scenario = exercise.name, scenario_in(case.args) is not None
    if exercise.is_class and not is_scenario:
        raise DeclarationError(
            f"«{name}» es una clase: su ejemplo y sus casos se escriben con «steps», como "
            f'steps("o = {name}(a)", "o.metodo(b)", a=1, b=2).'
        )
    if is_scenario and (exercise.check or exercise.bands or any(each.when for each in exercise.mistakes)):
        raise DeclarationError(
            f"«{name}» usa «steps», que no admite «check», «bands» ni «when». Para comprobar una propiedad, "
            "escribe un paso que la calcule."
        )
    try:
        return wire.encode(list(case.args), strict=True)
    except wire.Uncomparable as error:
        raise DeclarationError(
            f"Un caso de «{name}» lleva {error}, que no puede ser un argumento. {_TYPES} "
            "Para lo demás, usa Given."
        ) from None
    except wire.Malformed:
        raise DeclarationError(f"Un caso de «{name}» es demasiado grande. {_LIMITS}") from None


def expected(exercise: Exercise, arguments: Arguments) -> Outcome:
    """The reference's outcome. Raises ``DeclarationError`` if it is not one to expect of a student."""
    start = f"La referencia de «{exercise.name}»"
    try:
        result = _with_rules(exercise, exercise.expected, arguments, strict=True)
    except wire.Uncomparable as error:
        raise DeclarationError(f"{start} devuelve {error}, que no se puede comparar. {_TYPES}") from None
    except wire.Malformed:
        raise DeclarationError(f"{start} devuelve un resultado demasiado grande. {_LIMITS}") from None
    if result.error:
        raise DeclarationError(f"{start} falla en uno de sus casos ({result.error}: {result.message}).")
    for frame in frames.inside(values(result)):
        labels = [layout.quoted(frame.columns.label(each)) for each in range(len(frame.data))]
        if len(set(labels)) < len(labels):
            repeated = next(label for label in labels if labels.count(label) > 1)
            raise DeclarationError(f"{start} devuelve una tabla con la columna {repeated} repetida.")
    return result


def outcome(exercise: Exercise, variant: Function, arguments: Arguments) -> Outcome:
    """That of another function or class in the reference's place."""
    return _with_rules(exercise, variant, arguments, strict=False)


def values(result: Outcome) -> Any:
    """Its value; or, of a scenario, the list of its steps' values."""
    return [step.value for step in result.steps] if result.steps else result.value


def _with_rules(exercise: Exercise, function: Function, arguments: Arguments, *, strict: bool) -> Outcome:
    """An outcome whose tables say how others are compared with them."""

    def tables(args: list[Any]) -> list[Frame]:
        return list(frames.inside(values(_run(exercise, function, lambda: args, strict=False))))

    result = _run(exercise, function, arguments, strict=strict)
    if not (found := list(frames.inside(values(result)))):
        return result
    with inside(exercise.home):
        rules = iter(numbering.numbered(found, arguments, tables))

    def ruled(each: Outcome) -> Outcome:
        value = frames.mapped(
            each.value, lambda f: replace(f, numbered=next(rules), ordered=exercise.ordered)
        )
        return replace(each, value=value, steps=tuple(map(ruled, each.steps)))

    return ruled(result)


def _run(exercise: Exercise, function: Function, arguments: Arguments, *, strict: bool) -> Outcome:
    with quiet(), inside(exercise.home):
        try:
            args = arguments()
            scenario = scenario_in(args)
            value = None if scenario else function(*args)
        except Exception as error:
            return Outcome(error=type(error).__name__, message=str(error))
        if scenario:
            return _played(exercise, function, scenario, strict=strict)
    return Outcome(wire.decode_result(wire.encode_result(value, strict=strict)))


def names_for(exercise: Exercise, function: Function) -> dict[str, Function]:
    """What the names of the exercises stand for in its steps, with ``function`` as its answer."""
    names = {each.name: each.expected for each in exercise.earlier}
    # An exercise that is written in its notebook has its own copy of each earlier class that it uses.
    own = getattr(sys.modules.get(exercise.expected.__module__), "__dict__", {})
    for name, earlier in names.items():
        if isinstance(earlier, type) and getattr(own.get(name), "__module__", "") == own.get("__name__"):
            names[name] = own[name]
    return names | {exercise.name: function}


def _classes(exercise: Exercise, names: Mapping[str, Function]) -> wire.Classes:
    """A variant may derive from the reference, and make instances of it."""
    classes: dict[str, tuple[type, ...]] = {n: (each,) for n, each in names.items() if isinstance(each, type)}
    if isinstance(exercise.expected, type):
        classes[exercise.name] = (exercise.expected, *classes.get(exercise.name, ()))
    return classes


def _played(exercise: Exercise, function: Function, scenario: Scenario, *, strict: bool) -> Outcome:
    names, given = names_for(exercise, function), list(scenario.values.values())
    encode = partial(wire.encode_result, classes=_classes(exercise, names), strict=strict)
    before, steps = changes.snapshots(given), list[Outcome]()
    try:
        for result in scenarios.play(scenario, scenarios.scope_for(scenario, names), encode):
            if not isinstance(result, Exception):
                steps.append(Outcome(wire.decode_result(result)))
            elif strict and isinstance(result, _SLIPS):
                raise DeclarationError(_slip(exercise, scenario.lines[len(steps)], result))
            else:
                bases = tuple(base.__name__ for base in type(result).__mro__[1:])
                steps.append(Outcome(error=type(result).__name__, message=str(result), bases=bases))
    except wire.Uncomparable as error:
        raise wire.Uncomparable(f"en el paso «{scenario.lines[len(steps)]}» {error}") from None
    return Outcome(changed=tuple(changes.positions(given, before)), steps=tuple(steps))


def _slip(exercise: Exercise, line: str, error: Exception) -> str:
    text = f"La referencia de «{exercise.name}» falla en el paso «{line}» ({type(error).__name__}: {error})."
    if isinstance(error, NameError):
        text += " Un paso conoce su ejercicio, los anteriores, np, pd y los valores que des a «steps»."
    return text
