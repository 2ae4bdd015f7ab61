"""The numbers, points and prerequisites in an assignment's text, worked out from its cells."""

import re
from collections.abc import Sequence
from itertools import count
from urllib.parse import quote

from nnetcourse.exercises import replies
from nnetcourse.grading.handout import prose, sections
from nnetcourse.grading.handout.sections import worth
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import joined

_MENTION = re.compile(
    r"\b([Ee]jercicios?|[Pp]reguntas?|[Cc]álculos?) "
    r"(\d+(?:(?:, | y | a | al )\d+)*)\b(?![.,]\d| \()"
)
_EXAMPLE = re.compile(r"""(`pista\(["']\w+["'], *["'])(\w+)""")


def _amount(points: float) -> str:
    return f"{round(points, 4):g}"


def rewrite(notebook: Json, checked: Sequence[str], lessons: Sequence[str]) -> list[str]:
    """For a notebook that has these exercises, which need these lessons. Returns what a person must mend."""
    numbers, warnings = _renumber(notebook)

    def mention(match: re.Match[str]) -> str:
        known = numbers[match[1][0].lower()]
        if not known:
            return match[0]
        if lost := [old for old in re.findall(r"\d+", match[2]) if old not in known]:
            warnings.append(f"El texto dice «{match[0]}», pero ya no hay un número {lost[0]}.")
        gone = "suprimido" if match[1][0] not in "Pp" else "suprimida"
        return f"{match[1]} " + re.sub(r"\d+", lambda old: known.get(old[0], gone), match[2])

    shares = dict.fromkeys(("código", "cálculos", "respuestas escritas"), 0.0)
    for cell in notebook["cells"]:
        kind = "cálculos" if replies.asked(cell["source"]) else "código"
        shares[kind if cell["cell_type"] == "code" else "respuestas escritas"] += worth(cell)
    parts = [f"{_amount(share)} de {kind}" for kind, share in shares.items() if share]
    detail = f"; de ellos, {joined(parts)}" if len(parts) > 1 else ""
    points = f"**Puntos:** {_amount(sum(shares.values()))}{detail}."
    links = joined([f"[{name}](../../lecciones/{quote(name)}.ipynb)" for name in lessons])
    for cell in prose.markdown(notebook):
        text = _MENTION.sub(mention, cell["source"])
        text = _EXAMPLE.sub(lambda m: m[0] if m[2] in checked else m[1] + checked[0], text)
        text = prose.field("Puntos").sub(points, text)
        cell["source"] = prose.field("Lecciones").sub(lambda _: f"**Lecciones:** {links or 'ninguna'}.", text)
    return warnings


def _renumber(notebook: Json) -> tuple[dict[str, dict[str, str]], list[str]]:
    """For each kind of heading, what each old number has become; and the points that were wrong."""
    numbers: dict[str, dict[str, str]] = {kind: {} for kind in "epc"}
    counters, warnings = {kind: count(1) for kind in numbers}, []
    found = iter(sections.of(notebook))

    def heading(match: re.Match[str]) -> str:
        if not sections.states_points(match):
            return match[0]
        section = next(found)
        points = section.earned or section.stated
        if _amount(points) != _amount(section.stated):
            verb = "deberías poner" if match["other"] else "pongo"
            warnings.append(f"En «{section.title}» {verb} {_amount(points)}, que es lo que valen sus celdas.")
        if match["other"]:
            return match[0]
        words = "Cálculo" if section.title.startswith("Cálculo") else "Pregunta"
        kind = "e" if match["exercise"] else words[0].lower()
        if old := match["exercise"] or match["question"] or match["calculation"]:
            numbers[kind].setdefault(old.strip(), new := str(next(counters[kind])))
            words = new + match["title"] if kind == "e" else f"{words} {new}"
        return f"{match['start']}{words} ({_amount(points)} {'punto' if points == 1 else 'puntos'})"

    for cell in prose.markdown(notebook):
        cell["source"] = sections.HEADING.sub(heading, cell["source"])
    return numbers, warnings
