"""Checks, hints, the summary and the personal seed."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from nnetcourse.exercises import registry
from nnetcourse.exercises.declaration import DeclarationError, Exercise
from nnetcourse.exercises.keys.key import Key
from nnetcourse.exercises.selfcheck import calculations, exam, kernel, saved
from nnetcourse.exercises.selfcheck.kernel import wrapped
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.exercises.selfcheck.personal import PLACEHOLDER, is_unset, seed_of
from nnetcourse.exercises.selfcheck.saved import SavedNotebook
from nnetcourse.exercises.verdict import Verdict, headline, report
from nnetcourse.paths import COURSE
from nnetcourse.spanish import listed, number

_IF_STUDENT = "Si el nombre está bien, ejecuta la primera celda del cuaderno, que trae su clave."
_hints_asked: Counter[tuple[str, str]] = Counter()


class NoSuperado(AssertionError):
    """A check that cannot be made; or, under nbgrader, an exercise that does not earn all its points."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def usar_clave(clave: str) -> None:
    """Prepara las comprobaciones de este cuaderno. Lo hace su primera celda."""
    memory = Memory.of(sys._getframe(1).f_globals)
    if not memory.sealed:
        with _explained():
            memory.use(Key(clave))


def comprobar(tarea: str, ejercicio: str) -> None:
    """Prueba tu función con unos casos fijos y otros nuevos cada vez, y te dice qué falla."""
    memory = Memory.of(sys._getframe(1).f_globals)
    if memory.graded:
        return
    exercise = _find(memory, tarea, ejercicio)
    if not memory.key and exercise.private:
        memory.namespace.setdefault("rng", np.random.default_rng())  # for the cases that follow, in a master
    if memory.exam:
        fails, line = exam.tried(memory, exercise)
        _say(f"{line}\n\n{exam.NOTICE}", fails=fails)
        return
    verdict = memory.check(exercise, diagnose=True)
    text = report(exercise, verdict)
    if verdict.passed:
        memory.passes[ejercicio] = len(kernel.history), verdict
        print(wrapped(text))
        return
    memory.passes.pop(ejercicio, None)
    in_lesson = memory.declared(tarea).is_lesson(tarea)
    if exercise.lesson and verdict.kind not in ("not_attempted", "undecided") and not in_lesson:
        text += f"\n\nRepasa la lección {exercise.lesson}."
    if exercise.hints:
        text += f'\nPara ver una pista, ejecuta en una celda nueva:\n    pista("{tarea}", "{ejercicio}")'
    _say(text, fails=verdict.kind != "undecided" and not (in_lesson and verdict.kind == "not_attempted"))


def _say(text: str, *, fails: bool) -> None:
    if fails and kernel.under_nbgrader():
        raise NoSuperado(wrapped(text))
    print(wrapped(text), file=sys.stderr if fails else sys.stdout)


def pista(tarea: str, ejercicio: str) -> None:
    """Muestra una pista más cada vez que la llamas. Pedirlas no resta puntos."""
    memory = Memory.of(sys._getframe(1).f_globals)
    hints = _find(memory, tarea, ejercicio).hints
    if memory.exam:
        print("En un examen no hay pistas.")
        return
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
    memory = Memory.of(sys._getframe(1).f_globals)
    if memory.graded:
        return
    with _explained():
        known = memory.exercises(tarea)
        for other in memory.key.assignments if memory.key else ():  # an exercise may come from another
            known = memory.exercises(other) | known
    if not known and not memory.key:
        others = ", ".join(registry.Catalogue.of(Path.cwd()).assignments())
        raise NoSuperado(wrapped(f"«{tarea}» no tiene ejercicios. Los tienen: {others}. {_advice(memory)}"))
    own = saved.find(memory.namespace, tarea)
    usual = None if memory.key else _in_the_course(tarea)
    known = registry.among(known, _asked(memory, own, usual, known))
    if memory.exam:
        print(*(exam.tried(memory, each)[1] for each in known.values()), "", wrapped(exam.NOTICE), sep="\n")
    else:
        _score(memory, known, own, *_points(memory, usual, own))
    for line in calculations.summary(memory, own, tarea):
        print(line)
    for line in _reminders(memory, own):
        print(wrapped(line))
    print("Antes de entregar, reinicia el núcleo, ejecuta todo el cuaderno y guárdalo.")


def _in_the_course(assignment: str) -> SavedNotebook | None:
    """The notebook that is beside the assignment's declarations."""
    home = registry.Catalogue.of(Path.cwd()).home_of(assignment)
    return SavedNotebook.read(home / f"{assignment}.ipynb") if home else None


def _asked(
    memory: Memory, own: SavedNotebook | None, usual: SavedNotebook | None, known: dict[str, Exercise]
) -> list[str]:
    """The exercises that count. A notebook that defines one which the ``usual`` lacks is another edition."""
    if memory.key:
        return list(memory.key.points)
    if own:
        return list(filter(own.has, known))
    defined = [name for name in known if name in memory.namespace]
    listed = list(filter(usual.has, known)) if usual else []
    if listed and set(defined) <= set(listed):
        return listed
    return defined or list(known)


def _points(memory: Memory, *notebooks: SavedNotebook | None) -> tuple[dict[str, float], float]:
    """By exercise, and for everything else. With no key, each notebook fills in for the next."""
    if memory.key:
        return memory.key.points, memory.key.other_points
    points: dict[str, float] = {}
    others = 0.0
    for notebook in notebooks:
        if notebook and notebook.points:
            points, others = points | notebook.points, notebook.other_points
    return points, others


def _score(
    memory: Memory,
    known: dict[str, Exercise],
    own: SavedNotebook | None,
    worth: dict[str, float],
    others: float,
) -> None:
    passed, earned, unknown = 0, 0.0, []
    for name, exercise in known.items():
        verdict = _still_passes(memory, own, name) or memory.check(exercise)
        passed, earned = passed + verdict.passed, earned + (points := verdict.score * worth.get(name, 0))
        if verdict.kind == "undecided":
            unknown.append(name)
        line = headline(exercise, verdict)
        if name in worth:
            line += f" [{'?' if name in unknown else number(points)} de {number(worth[name])}]"
        if verdict.stand_ins:
            line += " (Con la referencia en lugar de otra función.)"
        print(line)
    line = f"\nSuperados: {passed} de {len(known)}."
    if total := sum(worth.get(name, 0) for name in known):
        line += f" Puntos: {number(earned)} de {number(total)}."
    print(line)
    if unknown:
        print(wrapped(f"Sin contar lo que solo se puede comprobar al corregir: {listed(unknown)}."))
    if others:
        print(f"Lo demás, como las respuestas escritas, vale {number(others)} y se puntúa al corregir.")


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
    if memory.name is not None and not is_unset(memory.name):
        yield f"Tus tablas usan la semilla de «{memory.name}». Si no es tu nombre, cámbialo."
    elif memory.name is not None or "mi_semilla" in memory.namespace or (notebook and notebook.has_seed):
        yield f'⚠ Falta tu nombre: escríbelo en semilla("{PLACEHOLDER}"), y vuelve a ejecutar desde ahí.'


def semilla(nombre: str) -> int:
    """Tu semilla personal, que sale de tu nombre. Las mayúsculas, las tildes y los espacios no cuentan."""
    Memory.of(sys._getframe(1).f_globals).name = str(nombre)
    if nombre == PLACEHOLDER:
        print(f"Cambia «{PLACEHOLDER}» por tu nombre, y vuelve a ejecutar desde esta celda.")
    return seed_of(nombre)


def _find(memory: Memory, assignment: str, name: str) -> Exercise:
    with _explained():
        known = memory.exercises(assignment)
    if name not in known:
        raise NoSuperado(wrapped(f"{registry.lacks(assignment, name, known)} {_advice(memory)}"))
    return known[name]


def _advice(memory: Memory) -> str:
    """For a name that is not declared. A notebook inside a course's folder is its instructor's."""
    if memory.key:
        return ""
    return _IF_STUDENT if registry.Catalogue.of(Path.cwd()).root == COURSE else registry.HOW_TO_DECLARE


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except DeclarationError as error:
        raise NoSuperado(wrapped(str(error))) from None
