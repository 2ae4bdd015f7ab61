"""Checks, hints, the summary and the personal seed."""

import hashlib
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nnetcourse.exercises import registry
from nnetcourse.exercises.declaration import DeclarationError, Exercise
from nnetcourse.exercises.selfcheck import kernel, saved
from nnetcourse.exercises.selfcheck.kernel import wrapped
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.exercises.selfcheck.saved import SavedNotebook
from nnetcourse.exercises.verdict import Verdict, headline, report
from nnetcourse.spanish import listed, number

#: What the notebooks have until the student writes a name.
PLACEHOLDER = "Nombre Apellidos"
_hints_asked: Counter[tuple[str, str]] = Counter()


class NoSuperado(AssertionError):
    """A check that cannot be made; or, under nbgrader, an exercise that does not earn all its points."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def comprobar(tarea: str, ejercicio: str) -> None:
    """Prueba tu función con unos casos fijos y otros nuevos cada vez, y te dice qué falla."""
    exercise, memory = _find(tarea, ejercicio), Memory.of(sys._getframe(1).f_globals)
    if memory.graded:
        return
    verdict = memory.check(exercise, diagnose=True)
    text = report(exercise, verdict)
    if verdict.passed:
        memory.passes[ejercicio] = len(kernel.history), verdict
        print(wrapped(text))
        return
    memory.passes.pop(ejercicio, None)
    if verdict.kind != "not_attempted":
        text += f"\n\nRepasa la lección {exercise.lesson}."
    if exercise.hints:
        text += f'\nPara ver una pista, ejecuta en una celda nueva:\n    pista("{tarea}", "{ejercicio}")'
    if kernel.under_nbgrader():
        raise NoSuperado(wrapped(text))
    print(wrapped(text), file=sys.stderr)


def pista(tarea: str, ejercicio: str) -> None:
    """Muestra una pista más cada vez que la llamas. Pedirlas no resta puntos."""
    hints = _find(tarea, ejercicio).hints
    _hints_asked[tarea, ejercicio] += 1
    shown = hints[: _hints_asked[tarea, ejercicio]]
    for position, hint in enumerate(shown, 1):
        print(wrapped(f"Pista {position} de {len(hints)}. {hint}"))
    print(
        "Ejecuta la celda otra vez para ver la siguiente."
        if len(shown) < len(hints)
        else "No hay más pistas."
    )


def resumen(tarea: str) -> None:
    """Comprueba todos los ejercicios de la tarea, y dice cuántos puntos llevas y qué te falta."""
    known, memory = registry.exercises(tarea, Path.cwd()), Memory.of(sys._getframe(1).f_globals)
    if not known:
        raise NoSuperado(
            f"No existe la tarea «{tarea}». Las tareas son: {', '.join(registry.assignments())}."
        )
    if memory.graded:
        return
    own, original = saved.find(memory.namespace, tarea), SavedNotebook.original(tarea)
    worth, passed, earned = original.points | (own.points if own else {}), 0, 0.0
    for name, exercise in known.items():
        verdict = _still_passes(memory, own, name) or memory.check(exercise)
        passed, earned = passed + verdict.passed, earned + (points := verdict.score * worth.get(name, 0))
        print(
            headline(exercise, verdict)
            + (f" [{number(points)} de {number(worth[name])}]" if name in worth else "")
            + " (Con la referencia en lugar de otra función.)" * bool(verdict.stand_ins)
        )
    total, others = (
        sum(worth.get(name, 0) for name in known),
        (own and own.other_points) or original.other_points,
    )
    print(
        f"\nSuperados: {passed} de {len(known)}."
        + f" Puntos: {number(earned)} de {number(total)}." * bool(total)
    )
    if others:
        print(f"Lo demás, como las respuestas escritas, vale {number(others)} y se puntúa al corregir.")
    for line in _reminders(memory, own):
        print(wrapped(line))
    print("Antes de entregar, reinicia el núcleo, ejecuta todo el cuaderno y guárdalo.")


def _still_passes(memory: Memory, notebook: SavedNotebook | None, name: str) -> Verdict | None:
    """As in the grade, the cells below a check do not undo it."""
    if notebook and kernel.history and name in memory.passes:
        cells, verdict = memory.passes[name]
        return verdict if notebook.only_later(name, kernel.history[cells:]) else None
    return None


def _reminders(memory: Memory, notebook: SavedNotebook | None) -> Iterator[str]:
    if not notebook:
        yield "⚠ No se encuentra el cuaderno guardado: mira tú si te falta alguna respuesta escrita."
    elif blank := notebook.blank_answers():
        yield f"⚠ Respuestas escritas en blanco: {listed(blank)}. Si ya las has escrito, guarda el cuaderno."
    if memory.name is not None and not _is_unset(memory.name):
        yield f"Tus tablas usan la semilla de «{memory.name}». Si no es tu nombre, cámbialo."
    elif memory.name is not None or "mi_semilla" in memory.namespace or (notebook and notebook.has_seed):
        yield f'⚠ Falta tu nombre: escríbelo en semilla("{PLACEHOLDER}"), y vuelve a ejecutar desde ahí.'


def semilla(nombre: str) -> int:
    """Tu semilla personal, que sale de tu nombre. Las mayúsculas, las tildes y los espacios no cuentan."""
    Memory.of(sys._getframe(1).f_globals).name = str(nombre)
    if nombre == PLACEHOLDER:
        print(f"Cambia «{PLACEHOLDER}» por tu nombre, y vuelve a ejecutar desde esta celda.")
    return 1 + int.from_bytes(hashlib.sha256(_letters(nombre).encode()).digest()) % 999_999


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", str(name).casefold())))


def _is_unset(name: str) -> bool:
    return _letters(name) in ("", _letters(PLACEHOLDER))


def _find(assignment: str, name: str) -> Exercise:
    try:
        return registry.find(assignment, name, Path.cwd())
    except DeclarationError as error:
        raise NoSuperado(wrapped(str(error))) from None
