"""Reading a student's reply, and telling whether it is the answer or a known mistake."""

import re

from nnetcourse.questions.declaration import LETTERS, Slip, Variant
from nnetcourse.spanish import NotANumber, parse_number

_LONGEST = 40
UNKNOWN = "No coincide con ningún error conocido: repasa las cuentas paso a paso."


class IllFormed(ValueError):
    """A reply that is not of the kind asked for. The message tells nothing of the answer."""


def read(variant: Variant, reply: object) -> float | str:
    """The number that ``reply`` gives, or the text of the option that it chooses. Raises `IllFormed`.

    An option is chosen by its letter or, failing that, by its whole text.
    """
    text = re.sub(r"^([+-]) +", r"\1", re.sub("[−–]", "-", str(reply).strip().casefold()))
    quoted = f"«{text[:_LONGEST]}»"
    if variant.options:
        choices = dict(zip(LETTERS, variant.options, strict=False))
        if (letter := text.strip("(). ")) in choices:
            return choices[letter]
        spelt = [option for option in variant.options if option.strip("`$").casefold() == text]
        if len(spelt) == 1:
            return spelt[0]
        raise IllFormed(f"{quoted} no es una opción: escribe una letra, entre «a» y «{max(choices)}».")
    example = "-0,25 o -0.25" if variant.decimals else "12"
    request = f"Escribe solo el resultado, como {example}."
    if len(text) > _LONGEST:
        raise IllFormed(f"{quoted} no es un número. {request}")
    try:
        # A reply comes from no spreadsheet, so even a leading apostrophe is a decimal mark.
        return parse_number(re.sub("['’]", ",", text))
    except NotANumber as cause:
        raise IllFormed(f"{quoted} no es un número: {cause}. {request}") from None


def matches(variant: Variant, given: float | str, answer: float | str) -> bool:
    if isinstance(given, str) or isinstance(answer, str):
        return given == answer
    return bool(abs(given - float(variant.written(answer))) <= variant.tolerance + 1e-9)


def slip_behind(variant: Variant, given: float | str) -> Slip | None:
    return next((slip for slip in variant.mistakes if matches(variant, given, slip.answer)), None)


def advice(variant: Variant, given: float | str) -> str:
    """For a wrong number that no known mistake gives."""
    if not isinstance(given, str):
        if matches(variant, -given, variant.answer):
            return "Revisa los signos."
        if variant.decimals and abs(given - variant.answer) <= 5 * variant.tolerance:
            return (
                "Está cerca, pero fuera del margen: conserva más decimales, también en los pasos intermedios."
            )
    return UNKNOWN
