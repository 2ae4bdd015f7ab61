"""Calling a student's function from a widget, so that whatever goes wrong becomes a message."""

import math
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.watch import Overdue, Watch

#: Seconds of processor, and of clock, that the student's functions may take for one picture.
SECONDS, WALL = 4.0, 20.0


class StudentError(ValueError):
    """A student's function failed. The message is for them."""


class Undefined(StudentError):
    """It failed as mathematics does outside a function's domain, as in ``math.log(-1)``."""


class Guard:
    """Wraps the student's functions of one widget, which share one allowance of time for each picture."""

    def __init__(self) -> None:
        self._watches: dict[int, Watch] = {}

    def renew(self) -> None:
        """Start the allowance again."""
        self._watches.clear()

    def wrap(self, function: Any, name: str, size: int) -> Callable[..., Floats]:
        """``function``, called ``name`` in messages, as one that gives ``size`` numbers or says why not."""
        if not callable(function):
            raise TypeError(f"En «{name}» va una función: pasa su nombre, sin paréntesis ni argumentos.")
        namespace = getattr(function, "__globals__", {})

        def guarded(*arguments: Any) -> Floats:
            if id(namespace) not in self._watches:
                self._watches[id(namespace)] = Watch(namespace, {}, SECONDS, WALL)
            copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
            try:
                with quiet():
                    result = self._watches[id(namespace)].call(function, copies)
            except Overdue:
                raise TimeoutError(
                    f"Tu función «{name}» no termina, o es demasiado lenta. Si tiene un bucle while, "
                    "comprueba que su condición llega a ser falsa."
                ) from None
            except OverflowError:
                result = np.full(size, math.inf)
            except (StudentError, TimeoutError):
                raise
            except (Exception, SystemExit) as error:
                kind = Undefined if isinstance(error, ValueError | ZeroDivisionError) else StudentError
                raise kind(_failure(name, error, namespace, len(arguments))) from None
            return _numbers(result, name, size)

        return guarded


def _failure(name: str, error: BaseException, namespace: dict[str, Any], given: int) -> str:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is namespace]
    if not lines and isinstance(error, TypeError):
        return f"Tu función «{name}» debe aceptar {given} argumento{'s' * (given > 1)}. Python dice: {error}"
    where = f" en la línea {lines[-1]} de su celda" if lines else ""
    return f"Tu función «{name}» ha fallado{where}. Python dice: {type(error).__name__}: {error}"


def _numbers(result: Any, name: str, size: int) -> Floats:
    wanted = (
        f"Tu función «{name}» debe devolver {'un número' if size == 1 else f'un vector de {size} números'}"
    )
    if result is None:
        raise StudentError(f"{wanted}, y no devuelve nada: ¿falta el return?")
    try:
        values = np.array(result, dtype=float).ravel()
    except (TypeError, ValueError):
        raise StudentError(f"{wanted}, y devuelve algo de tipo {type(result).__name__}.") from None
    if values.size != size:
        raise StudentError(f"{wanted}, y devuelve {values.size}.")
    return values
