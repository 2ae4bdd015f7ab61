"""The text of a PDF that Chromium has printed."""

import re
import zlib


def _stream(body):
    return zlib.decompress(body.partition(b"stream\n")[2]).decode("latin-1")


def _letters(objects, font):
    """The letter of each of a font's glyphs, by its number."""
    found = {}
    for number in re.findall(rb"/ToUnicode (\d+) 0 R", font):
        table = _stream(objects[number]).partition("endcodespacerange")[2]
        for first, last, letter in re.findall(r"^<(\w+)> (?:<(\w+)> )?<(\w{4})\w*>$", table, re.MULTILINE):
            for step in range(int(last or first, 16) - int(first, 16) + 1):
                found[int(first, 16) + step] = chr(int(letter, 16) + step)
    return found


def pages(pdf):
    """Each page's text, with no spaces."""
    objects = dict(re.findall(rb"(\d+) 0 obj\n(.*?)\nendobj", pdf, re.DOTALL))
    found = []
    for page in (body for body in objects.values() if body.startswith(b"<</Type /Page\n")):
        fonts = {name.decode(): objects[number] for name, number in re.findall(rb"/(F\d+) (\d+) 0 R", page)}
        content, text, letters = _stream(objects[re.search(rb"/Contents (\d+)", page)[1]]), "", {}
        for font, glyphs in re.findall(r"/(F\d+) [\d.]+ Tf|<(\w+)> Tj", content):
            if font:
                letters = _letters(objects, fonts[font])
            text += "".join(letters.get(int(glyph, 16), "") for glyph in re.findall("....", glyphs))
        found.append("".join(text.split()))
    return found
