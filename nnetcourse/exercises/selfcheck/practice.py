"""A question inside a lesson."""

import re
from difflib import get_close_matches

from nnetcourse.questions import marking
from nnetcourse.questions.bank import QUESTIONS
from nnetcourse.questions.declaration import QuestionError, Variant
from nnetcourse.questions.showing import show


def pregunta(nombre: str, *, variante: int = 1, respuesta: object = "") -> None:
    """Muestra una pregunta y corrige tu respuesta; con "?", la resuelve. Cada variante, otros números."""
    if nombre not in QUESTIONS:
        similar = get_close_matches(str(nombre), QUESTIONS, cutoff=0.4)
        raise QuestionError(
            f"No existe la pregunta «{nombre}»." + f" ¿Es {' o '.join(similar)}?" * bool(similar)
        )
    if not str(variante).isdecimal():
        raise QuestionError(f"La variante es un número entero, como 2, y no «{variante}».")
    question, number = QUESTIONS[nombre], int(variante)
    variant = question.variant(f"lección/{number}")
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
