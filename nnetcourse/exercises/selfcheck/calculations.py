"""Questions on the student's own numbers. The notebook never says whether an answer is right."""

import linecache
import sys
from collections.abc import Iterator

from nnetcourse.exercises import replies
from nnetcourse.exercises.declaration import DeclarationError
from nnetcourse.exercises.selfcheck import saved
from nnetcourse.exercises.selfcheck.kernel import wrapped
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.exercises.selfcheck.personal import PLACEHOLDER, is_unset, seed_of
from nnetcourse.exercises.selfcheck.saved import SavedNotebook
from nnetcourse.questions import marking
from nnetcourse.questions.showing import show

_NO_NAME = f'Falta tu nombre: escríbelo en semilla("{PLACEHOLDER}"), y vuelve a ejecutar desde ahí.'


def enunciado(tarea: str, pregunta: str) -> None:
    """Muestra un cálculo con tus propios números, que salen de tu nombre."""
    memory = Memory.of(sys._getframe(1).f_globals)
    if memory.sealed:
        return
    if is_unset(memory.name or ""):
        print(wrapped(f"Los números de este cálculo son personales. {_NO_NAME}"))
        return
    question = memory.question(pregunta)
    variant = replies.personal(question, tarea, seed_of(memory.name or ""))
    memory.replies.setdefault(pregunta, ("", ""))
    show(question.title, variant, f"*{variant.instruction}*")


def responder(tarea: str, pregunta: str, respuesta: object = "") -> None:
    """Anota tu respuesta, y mira que tenga la forma pedida. Si es la correcta se sabe al corregir."""
    frame = sys._getframe(1)
    if (memory := Memory.of(frame.f_globals)).sealed:
        return
    given = replies.reply("".join(linecache.getlines(frame.f_code.co_filename)), pregunta)
    if not given and str(respuesta).strip():
        print(
            wrapped(
                "✗ Así no se podrá corregir: deja la llamada como venía, con tu respuesta entre las comillas."
            )
        )
        return
    before, person = memory.replies.get(pregunta, ("", ""))
    if before != given:
        notebook = saved.find(memory.namespace, tarea) if given else None
        person = replies.answered_as(notebook.printed, pregunta, given) if notebook else ""
    memory.replies[pregunta] = given, memory.name or "" if is_unset(person) else person
    print(_state(memory, tarea, pregunta))


def summary(memory: Memory, notebook: SavedNotebook | None, assignment: str) -> Iterator[str]:
    """A line for each of the notebook's questions, if it has any."""
    for name in dict.fromkeys([*(notebook.questions if notebook else ()), *memory.replies]):
        yield _state(memory, assignment, name)


def _state(memory: Memory, assignment: str, name: str) -> str:
    (given, person), now = memory.replies.get(name, ("", "")), memory.name or ""
    if not given:
        return f"○ {name}: cálculo sin responder."
    if is_unset(now):
        return wrapped(f"✗ {name}: {_NO_NAME}")
    try:
        marking.read(replies.personal(memory.question(name), assignment, seed_of(now)), given)
    except (marking.IllFormed, DeclarationError) as error:
        return wrapped(f"✗ {name}: {error}")
    if seed_of(person) != seed_of(now):
        advice = (
            f"Con «{now}» los números son otros: rehaz el cálculo con los que muestra ahora el enunciado."
        )
        return f"⚠ {replies.receipt(name, given, person)}\n{wrapped(advice)}"
    return f"✎ {replies.receipt(name, given, now)} Se puntúa al corregir."
