"""Moodle's XML: a category for each question, so that a quiz can draw one of its variants.

A number with decimals is a short-answer question. Moodle's numerical one reads 0,731 as 731 for a user whose
language is English or Mexican Spanish, and calls 0.731 incomplete in Spain's.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import unescape

from markupsafe import Markup

from nnetcourse.grading.quiz.markup import block, encoded_figure, image, inline
from nnetcourse.questions import Question, Variant
from nnetcourse.questions.declaration import MARGIN
from nnetcourse.questions.marking import UNKNOWN


def moodle_xml(variants: Mapping[Question, Sequence[Variant]], title: str) -> bytes:
    quiz = Element("quiz")
    for question, drawn in variants.items():
        path = "/".join(part.replace("/", "//") for part in (title, question.lesson, question.name))
        _text(SubElement(quiz, "question", type="category"), "category", f"$course$/top/{path}")
        quiz.extend(_question(f"{question.title} ({n:03})", each) for n, each in enumerate(drawn, 1))
    xml = tostring(quiz, encoding="unicode")
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n' + re.sub(r"(?<=<text>)[^<&]*&[^<]*", _verbatim, xml)
    ).encode()


def _verbatim(escaped: re.Match[str]) -> str:
    """Moodle's reader drops a space that stands between two escaped signs."""
    return "<![CDATA[" + unescape(escaped[0]).replace("]]>", "]]]]><![CDATA[>") + "]]>"


def _question(name: str, variant: Variant) -> Element:
    kind = "multichoice" if variant.options else "shortanswer" if variant.decimals else "numerical"
    node = Element("question", type=kind)
    _text(node, "name", name)
    statement = block(variant.statement).replace(Markup("<table>"), Markup('<table class="table w-auto">'))
    if figure := encoded_figure(variant):
        statement += Markup("<p>{}</p>").format(image(variant, "@@PLUGINFILE@@/figura.png"))
    if not variant.options:
        statement += block(f"*{variant.instruction}*")
    text = _text(node, "questiontext", statement, format="html")
    if figure:
        SubElement(text, "file", name="figura.png", path="/", encoding="base64").text = figure
    _text(node, "generalfeedback", block(variant.solution), format="html")
    settings = {"defaultgrade": "1", "penalty": "0.3333333"}
    if variant.options:
        settings |= {"single": "true", "shuffleanswers": "false", "answernumbering": "abc"}
    for tag, value in settings.items():
        SubElement(node, tag).text = value

    said = {variant.answer: "Correcto."}
    said |= {slip.answer: f"**Error: {slip.name}.** {slip.explanation}" for slip in variant.mistakes}
    for answer in variant.options or said:
        right, feedback = answer == variant.answer, inline(said[answer])
        for reply in _replies(variant, answer):
            entry = _text(node, "answer", reply, fraction="100" if right else "0")
            if variant.options:
                entry.set("format", "html")
            _text(entry, "feedback", feedback, format="html")
    if not variant.options:
        _text(_text(node, "answer", "*", fraction="0"), "feedback", UNKNOWN, format="html")
    return node


def _replies(variant: Variant, answer: Any) -> list[str]:
    """A mistake is known only as it is, rounded or cut: its whole margin would double the file."""
    if variant.options:
        return [inline(answer)]
    if not variant.decimals:
        return [variant.written(answer)]
    decimals = variant.decimals
    if answer == variant.answer:
        found = _spellings(round(float(variant.written(answer)) * 10**decimals), decimals)
        found += [re.sub(r"^(-?)0\.", r"\1.", text) for text in found]
    else:
        cut, rounded = f"{answer:.9f}"[: decimals - 9], f"{answer:.{decimals}f}"
        found = [f"{cut}*", f"{rounded}*", *[variant.written(answer)] * rounded.endswith("0")]
    return list(dict.fromkeys(each for text in found for each in (text, text.replace(".", ","))))


def _spellings(centre: int, decimals: int) -> list[str]:
    """Of every number within the margin of ``centre``, which is in units of the last decimal.

    ``*`` is any further digits. The first is the one that Moodle shows as the answer.
    """

    def fixed(units: int) -> str:
        return f"{units / 10**decimals:.{decimals}f}"

    units = sorted(range(centre - MARGIN, centre + MARGIN + 1), key=lambda each: abs(each - centre))
    # Further digits move a number away from 0, and so take the outermost beyond the margin.
    found = [fixed(n) + "*" * (abs(n + (1 if n >= 0 else -1) - centre) <= MARGIN) for n in units]
    found += [f"{text}0" for text in found if not text.endswith("*")]
    if centre - MARGIN < 0 <= centre + MARGIN:
        found.append(f"-{fixed(0)}*")
    return found + [
        f"{n / 10**decimals:.{fewer}f}"
        for n in units
        for fewer in range(decimals)
        if n % 10 ** (decimals - fewer) == 0
    ]


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    node = SubElement(parent, tag, attributes)
    SubElement(node, "text").text = str(text)
    return node
