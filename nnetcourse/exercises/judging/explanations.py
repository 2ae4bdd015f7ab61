"""The pieces of an explanation: a case, a value, an exception."""

import re
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise, Given
from nnetcourse.exercises.judging import compare
from nnetcourse.exercises.judging.trials import Trial
from nnetcourse.exercises.protocol.reply import Outcome
from nnetcourse.exercises.protocol.wire import Other

_MAX_SHOWN = 60
#: What the commonest exceptions mean. The first pattern found in "Type: message" is used.
_MEANINGS = {
    r"^NameError": "Ese nombre no existe: ¿está bien escrito?, ¿has ejecutado la celda que lo define?",
    r"^UnboundLocalError": "Usas una variable antes de darle valor.",
    r"^IndexError": "Un índice no encaja en el array. En Python se cuenta desde 0, y el último es n − 1.",
    r"broadcast|matmul|not aligned": "Las formas de los arrays no encajan: imprime el `.shape` de cada uno.",
    r"truth value of an array": "Los `if`, `and`, `or`, `max` y `min` de Python no sirven para un array.",
    r"'NoneType'": "Algo vale `None`: quizá a una de tus funciones le falta el `return`.",
    r"\^|bitwise_xor": "En Python la potencia se escribe `**`, no `^`.",
    r"is not callable": "Hay paréntesis tras algo que no es una función: ¿falta un `*`, o van corchetes?",
    r"can't multiply sequence|'list' and|and 'list'": "Con una lista no se hacen cuentas: pásala a array.",
    r"^ZeroDivisionError": "Hay una división entre cero.",
    r"^RecursionError": "La función se llama a sí misma sin fin.",
    r"^MemoryError|Unable to allocate": "Se ha agotado la memoria.",
    r"^EOFError": "No uses `input()`: los datos llegan en los argumentos.",
    r"^SystemExit": "No uses `exit()`: una función termina con `return`.",
    r"^KeyboardInterrupt": "La ejecución se ha interrumpido ahí.",
}


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def names(items: Iterable[str], conjunction: str = "y") -> str:
    """`a`, `b` y `c`."""
    *first, last = [f"`{item}`" for item in items]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def place(outcome: Outcome) -> str:
    """The student's own line."""
    if not outcome.line:
        return f"en `{outcome.function}`." if outcome.function else "en tu función."
    return f"en esta línea de `{outcome.function}`:\n    {outcome.line}"


def exception(outcome: Outcome, *, explained: bool = False) -> str:
    raised = f"{outcome.error}: {outcome.message}".removesuffix(": ")
    meaning = next((text for pattern, text in _MEANINGS.items() if re.search(pattern, raised)), "")
    return paragraphs(
        f"Python se detiene {place(outcome)}\n{textwrap.indent(raised, '    ')}", "" if explained else meaning
    )


def inputs(exercise: Exercise, trial: Trial) -> str:
    """The case's arguments."""
    case = trial.probe.case
    if trial.probe.is_example:
        heading = "Con el ejemplo del enunciado:"
    else:
        heading = f"Con este caso límite ({case.note}):" if case.note else "Con este caso:"
    rows = [_row(f"{name} = ", value, 8) for name, value in zip(exercise.parameters, case.args, strict=False)]
    return "\n".join([heading, *rows])


def failure(exercise: Exercise, trial: Trial) -> str:
    """The case's arguments, with the expected and obtained results if they say something, and its prints."""
    rows = [inputs(exercise, trial)]
    if not trial.outcome.error:
        got, expected = trial.outcome.value, trial.probe.expected
        digits = next((d for d in (4, 7) if not compare.agrees(got, expected, 0, 10.0 ** (1 - d))), 10)
        if not (exercise.check or exercise.bands):
            rows += ["se esperaba", _row("", expected, digits), "y tu función devuelve"]
        else:
            rows += ["tu función devuelve"]
        rows.append(_row("", got, digits))
    if printed := trial.outcome.printed.strip():
        rows += ["Tu función ha impreso:", textwrap.indent("\n".join(printed.splitlines()[:8]), "    ")]
    return "\n".join(rows)


def _row(label: str, value: Any, digits: int) -> str:
    return "    " + label + _value(value, digits)[:1500].replace("\n", "\n    " + " " * len(label))


def _value(value: Any, digits: int) -> str:
    match value:
        case Given():
            return value.label
        case Other():
            return value.description
        case np.ndarray() if value.size > _MAX_SHOWN or (value.ndim and not value.size):
            return compare.describe(value)
        case np.ndarray():
            return np.array2string(
                value,
                separator=", ",
                max_line_width=80,
                threshold=sys.maxsize,
                formatter={"float_kind": lambda number: _number(float(number), digits)},
            )
        case float():
            return _number(value, digits)
        case np.generic():
            return _value(value.item(), digits)
        case dict():
            parts, brackets = [f"{key!r}: {_value(item, digits)}" for key, item in value.items()], "{}"
        case list() | tuple():
            parts, brackets = (
                [_value(item, digits) for item in value],
                "[]" if isinstance(value, list) else "()",
            )
        case _:
            return repr(value)
    text = ", ".join(parts)
    if "\n" in text or (len(text) > 80 and len(parts) < 10):
        text = ",\n".join(parts).replace("\n", "\n ")
    return brackets[0] + text + brackets[1]


def _number(number: float, digits: int) -> str:
    tiny_or_huge = number != 0 and not 1e-3 <= abs(number) < 1e9
    return f"{number:.{digits}g}" if tiny_or_huge else repr(round(float(number), digits) + 0.0)
