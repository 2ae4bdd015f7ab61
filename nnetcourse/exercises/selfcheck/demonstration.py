"""The experiments of an assignment, which run whatever the state of the student's functions."""

import io
import sys
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import IO, Any

from nnetcourse.exercises.declaration import DeclarationError, Exercise, Function
from nnetcourse.exercises.running import classes, stand_ins
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.tape import Withheld
from nnetcourse.exercises.running.watch import Overdue, Watch, place
from nnetcourse.exercises.selfcheck import saved
from nnetcourse.exercises.selfcheck.kernel import wrapped
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.exercises.verdict import Verdict, headline

#: Seconds of processor, or those of the heaviest exercise that it uses; and on the clock, as a multiple.
SECONDS, _PATIENCE = 10.0, 4
_MAX_CHARACTERS, _MAX_DISPLAYS = 15_000, 20
#: A model that is scored in bands gives results worth showing, however poor they are.
_GIVES_RESULTS = ("right", "partial", "mistake", "wrong")


class _Table(io.TextIOBase):
    """Passes on what the experiment prints, up to a limit, and not what the answers print under it."""

    def __init__(self, target: IO[str], answers: list[Any]) -> None:
        self._target, self._left = target, _MAX_CHARACTERS
        methods = [method for each in answers if isinstance(each, type) for method in classes.functions(each)]
        self._answers = {id(each.__code__) for each in answers + methods if hasattr(each, "__code__")}

    def write(self, text: str) -> int:
        stack = traceback.walk_stack(sys._getframe())
        if self._left > 0 and not any(id(frame.f_code) in self._answers for frame, _ in stack):
            self._target.write(text[: self._left])
            self._left -= len(text)
            if self._left <= 0:
                self._target.write("\n[salida recortada]\n")
        return len(text)


def demostrar(funcion: Function, *args: Any) -> Any:
    """Ejecuta una demostración con tus funciones. Si alguna no está lista, usa la de referencia y lo dice."""
    memory = Memory.of(getattr(funcion, "__globals__", sys._getframe(1).f_globals))
    try:
        used = _used(memory, funcion, args)
    except DeclarationError as error:
        print(wrapped(str(error)))
        return None
    verdicts = {exercise: memory.recall(exercise) for exercise in used if not memory.exam}
    failing = {
        each: headline(each, verdict) for each, verdict in verdicts.items() if not _serves(each, verdict)
    }
    result, failure = _attempt(memory, funcion, args, used, failing, sys.stdout)
    if failure and len(failing) < len(verdicts):
        everything = {each: failing.get(each, f"· {each.name}") for each in used}
        result, again = _attempt(memory, funcion, args, used, everything, table := io.StringIO())
        failure += "" if again else f"\n\n{table.getvalue().rstrip()}"
    if failure:
        print(failure)
    return result


def _used(memory: Memory, function: Function, args: tuple[Any, ...]) -> list[Exercise]:
    if not memory.assignment and (notebook := saved.find(memory.namespace)):
        memory.assignment = notebook.assignment
    names = {*memory.reach([function, *args]), *(getattr(each, "__name__", "") for each in (function, *args))}
    if memory.key:  # what is no longer an exercise is the notebook's own affair, if it has it
        names -= memory.namespace.keys() - memory.key.points.keys()
    return [exercise for exercise in memory.exercises(memory.assignment).values() if exercise.name in names]


def _serves(exercise: Exercise, verdict: Verdict) -> bool:
    return verdict.kind in ("undecided", *(_GIVES_RESULTS if exercise.bands else ["right"]))


def _attempt(
    memory: Memory,
    function: Function,
    args: tuple[Any, ...],
    used: list[Exercise],
    replaced: Mapping[Exercise, str],
    target: IO[str],
) -> tuple[Any, str]:
    """The result, or why there is none. It says which references it has called, and why each."""
    namespace = memory.namespace
    called = {each.name for each in replaced if each.is_class}  # a class on loan keeps no log
    references = {each.name: stand_ins.lend(each.expected, called) for each in replaced}
    seconds = max([SECONDS, *(each.seconds for each in used)])
    watch = Watch(namespace, {}, seconds, _PATIENCE * seconds)
    table = _Table(target, [own for each in used if (own := namespace.get(each.name)) is not function])
    # An argument may be a class of theirs, which no change to the namespace would reach.
    swaps = {id(namespace.get(each.name)): each.expected for each in replaced if each.is_class}
    args = tuple(swaps.get(id(arg), arg) if isinstance(arg, type) else arg for arg in args)
    try:
        with (
            stand_ins.standing_in(namespace, references, keep=table),
            quiet(_MAX_DISPLAYS),
            redirect_stdout(table),
        ):
            # The grader keeps the time from outside, which is faster.
            result = function(*args) if memory.graded else watch.call(function, args)
    except (Exception, SystemExit, Overdue) as error:
        if isinstance(error, Withheld):
            lines = [f"    {why}" for each, why in replaced.items() if each.recorded and each.name in called]
            return None, "\n".join(["Vuelve a esta celda cuando estas funciones estén superadas:", *lines])
        return None, wrapped(_failure(error, watch, seconds))
    if called:
        lines = [f"    {why}" for each, why in replaced.items() if each.name in called]
        these = "estas funciones, no las tuyas" if len(lines) > 1 else "esta función, no la tuya"
        print(f"\nAviso: estos resultados usan la versión de referencia de {these}:", file=target)
        print(*lines, sep="\n", file=target)
    return result, ""


def _failure(error: BaseException, watch: Watch, seconds: float) -> str:
    own = [place(*step) for step in traceback.walk_tb(error.__traceback__) if watch.is_students(step[0])]
    last = own[-1] if own else {"function": "", "line": ""}
    line = f"\n    {last['line']}" if last["line"] else ""
    if isinstance(error, NotImplementedError):
        return f"Esta celda usa `{last['function']}`, que aún está sin hacer: vuelve aquí cuando la tengas."
    if isinstance(error, Overdue):
        return (
            f"Esta celda no termina: se ha parado tras {seconds:g} s de cálculo, en `{last['function']}`. "
            f"Si es un bucle, comprueba que su condición de salida llega a cumplirse.{line}"
        )
    return (
        "Esta celda usa tus funciones, y algo falla. Comprueba que has ejecutado las celdas anteriores, y "
        f"que sus ejercicios están superados.{line}\n    {type(error).__name__}: {str(error)[:400]}"
    )
