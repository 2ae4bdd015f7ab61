"""What a student calls in an assignment's notebook."""

import hashlib
import secrets
import sys
import textwrap
import traceback
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from nnetcourse.exercises import registry
from nnetcourse.exercises.declaration import DeclarationError, Exercise, Function
from nnetcourse.exercises.judging.judge import judge
from nnetcourse.exercises.running.student import answer
from nnetcourse.exercises.verdict import Verdict, headline, report

#: What the notebooks have until the student writes a name.
PLACEHOLDER = "Nombre Apellidos"
_hints_asked: Counter[tuple[str, str]] = Counter()


class NoSuperado(AssertionError):
    """An exercise that does not earn all its points. Raising makes nbgrader's Validate agree."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def comprobar(tarea: str, ejercicio: str) -> None:
    """Prueba tu función con unos casos fijos y otros nuevos cada vez, y te dice qué falla."""
    exercise = _find(tarea, ejercicio)
    verdict = _check(exercise, sys._getframe(1).f_globals)
    text = report(exercise, verdict)
    if verdict.passed:
        print(_wrapped(text))
        return
    if verdict.kind != "not_attempted":
        text += f"\n\nRepasa la lección {exercise.lesson}."
    if exercise.hints:
        text += f'\nPara ver una pista, ejecuta en una celda nueva:\n    pista("{tarea}", "{ejercicio}")'
    raise NoSuperado(_wrapped(text))


def pista(tarea: str, ejercicio: str) -> None:
    """Muestra una pista más cada vez que la llamas. Pedirlas no resta puntos."""
    hints = _find(tarea, ejercicio).hints
    _hints_asked[tarea, ejercicio] += 1
    shown = hints[: _hints_asked[tarea, ejercicio]]
    for number, hint in enumerate(shown, 1):
        print(_wrapped(f"Pista {number} de {len(hints)}. {hint}"))
    print(
        "Ejecuta la celda otra vez para ver la siguiente."
        if len(shown) < len(hints)
        else "No hay más pistas."
    )


def resumen(tarea: str) -> None:
    """Comprueba todos los ejercicios de la tarea y dice cómo va cada uno."""
    known = registry.exercises(tarea, Path.cwd())
    if not known:
        raise NoSuperado(
            f"No existe la tarea «{tarea}». Las tareas son: {', '.join(registry.assignments())}."
        )
    namespace, passed = sys._getframe(1).f_globals, 0
    for exercise in known.values():
        verdict = _check(exercise, namespace)
        passed += verdict.passed
        print(
            headline(exercise, verdict)
            + " (Con la referencia en lugar de otra función.)" * bool(verdict.stand_ins)
        )
    print(f"\nSuperados: {passed} de {len(known)}. Las respuestas escritas las corrige una persona.")
    print("Antes de entregar, reinicia el núcleo, ejecuta todo el cuaderno y guárdalo.")


def demostrar(funcion: Function, *args: Any) -> Any:
    """Ejecuta una demostración que usa tus funciones. Si alguna no está lista, lo dice en vez de fallar."""
    try:
        return funcion(*args)
    except Exception as error:
        own = [
            frame.f_code.co_name
            for frame, _ in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is funcion.__globals__
        ]
        if isinstance(error, NotImplementedError):
            text = f"Esta celda usa `{own[-1]}`, que aún está sin hacer: vuelve aquí cuando la tengas."
        else:
            text = (
                "Esta celda usa tus funciones, y algo falla. Comprueba que has ejecutado las celdas "
                f"anteriores, y que sus ejercicios están superados.\n    {type(error).__name__}: {error}"
            )
        print(_wrapped(text))
        return None


def semilla(nombre: str) -> int:
    """Tu semilla personal, que sale de tu nombre. Las mayúsculas, las tildes y los espacios no cuentan."""
    if nombre == PLACEHOLDER:
        print(f"Cambia «{PLACEHOLDER}» por tu nombre, y vuelve a ejecutar desde esta celda.")
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", str(nombre).casefold())))
    return 1 + int.from_bytes(hashlib.sha256(letters.encode()).digest()) % 999_999


def _find(assignment: str, name: str) -> Exercise:
    try:
        return registry.find(assignment, name, Path.cwd())
    except DeclarationError as error:
        raise NoSuperado(_wrapped(str(error))) from None


def _check(exercise: Exercise, namespace: dict[str, Any]) -> Verdict:
    return judge(exercise, lambda request: answer(namespace, request, impatient=True), secrets.token_hex())


def _wrapped(text: str) -> str:
    """Fold the prose, and leave indented lines, which are code and numbers, as they are."""
    fold = textwrap.TextWrapper(90, break_long_words=False, break_on_hyphens=False).fill
    return "\n".join(line if line.startswith(" ") else fold(line) for line in text.split("\n"))
