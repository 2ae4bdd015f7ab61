"""A question inside a lesson."""

import re
import sys

from nnetcourse.exercises import replies
from nnetcourse.exercises.declaration import DeclarationError
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.questions import QuestionError, Variant, marking
from nnetcourse.questions.showing import show


def pregunta(nombre: str, *, variante: int = 1, respuesta: object = "") -> None:
    """Muestra una pregunta y corrige tu respuesta; con "?", la resuelve. Cada variante, otros números."""
    try:
        question = Memory.of(sys._getframe(1).f_globals).question(str(nombre))
    except DeclarationError as error:
        raise QuestionError(str(error)) from None
    if not str(variante).isdecimal():
        raise QuestionError(f"La variante es un número entero, como 2, y no «{variante}».")
    number = int(variante)
    variant = replies.practice(question, number)
    reply = "" if respuesta is None else str(respuesta).strip()
    show(question.title, variant, _response(variant, reply, f"`variante={number + 1}`"))


def _response(variant: Variant, reply: str, another: str) -> str:
    if not reply:
        return f"*{variant.instruction} Responde entre las comillas y ejecuta la celda.*"
    again = f"Para practicar con otros números, borra la respuesta y pon {another}."
    if reply == "?":
        return f"> **Solución: {variant.written(variant.answer)}.** {variant.solution}\n\n{again}"
    try:
        given = marking.read(variant, reply)
    except marking.IllFormed as error:
        return "> " + re.sub(r"[^\w\s«».,:-]", lambda found: f"&#{ord(found[0])};", str(error))
    if marking.matches(variant, given, variant.answer):
        return f"> **✓ Correcto.** {variant.solution}\n\n{again}"
    slip = marking.slip_behind(variant, given)
    said = (
        f"Error: {slip.name}.** {slip.explanation}"
        if slip
        else f"No es eso.** {marking.advice(variant, given)}"
    )
    return f'> **✗ {said}\n\nInténtalo otra vez, mira la solución con `respuesta="?"`, o cambia a {another}.'
