"""What in a master may be an answer, though nothing marks it as one. It is never handed out on a guess."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from nnetcourse.grading.course import rubric
from nnetcourse.grading.handout import labels, masters, promises, prose, sections
from nnetcourse.grading.handout.leaks import HTML_TAG, REGION
from nnetcourse.grading.handout.prose import flags
from nnetcourse.grading.handout.sections import PUBLIC_TAG
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell, Json

_NOUN = (
    r"(?:Soluci[oó]n(?:es)?|Resoluci[oó]n|Respuestas?|R[uú]brica|Baremo|Correcci[oó]n|Sol|Resp|Answer|Solution"
    r"|Model answer|Pruebas ocultas|Hidden tests|Solucionario|Notas? para el (?:profesor(?:ado)?|corrector)"
    r"|Criterios de (?:correcci[oó]n|evaluaci[oó]n|calificaci[oó]n))"
)
_KIND = r"(?: (?:modelo|tipo|correcta|esperada|propuesta|posible|oficial|orientativa|sugerida|alternativa))"
_WHOSE = r"(?: (?:\d+|(?:del?|al?) [^\n.:*]{1,30}))"
#: At the start of a line, whatever its markup; or in bold, anywhere. In lower case it must say its kind.
_LABEL = re.compile(
    rf"(?:^(?:[^\w\n]|_|\w{{1,2}}[.)] )*|\*\*|<!-- *)"
    rf"(?P<label>(?:(?i:(?:una )?(?:posible )?{_NOUN}{_KIND}|(?:una )?posible {_NOUN})|(?=[A-Z])(?i:{_NOUN}))"
    rf"{_WHOSE}?)(?: *[.:(—=]| +-|[*_]+(?:[.:]| *$)| *$)",
    re.MULTILINE,
)
_BOLD_START = re.compile(rf"^ *\*\*(?P<label>{_NOUN}{_KIND}?)\*\*", re.MULTILINE)
_SENTENCE = re.compile(r"^(?P<label>La (?:respuesta|solución) correcta es)\b", re.MULTILINE)
_PROMPT = re.compile(r"\W*_?\W*(?:escribe|escríbela|pon|tu respuesta)\b", re.IGNORECASE)
_COMMENT = re.compile(r"""^[ \t]*(?:#|"{3}|'{3}).*|# *SOLU[CT]I[OÓ]N\b.*""", re.MULTILINE)
_RUBRIC_TABLE = re.compile(
    r"^(?:\|[^|\n]*)*?\| *(?:R[uú]brica|Baremo|Soluci[oó]n) *\|", re.MULTILINE | re.IGNORECASE
)
_SHOWING = r"(?:celda|código|cuenta|cálculo|comprobación|figura|gráfic[ao]|programa|simulación|tabla)s?"
_ANNOUNCEMENT = re.compile(
    rf"\b(?:{_SHOWING} (?:siguiente|que sigue|de (?:abajo|debajo))|siguientes? {_SHOWING}|a continuación"
    r"|(?:aquí|más) (?:abajo|debajo))|:\s*\Z",
    re.IGNORECASE,
)
_OTHER_WAY = re.compile(
    r"^\W*(?P<label>(?:de )?otra (?:forma|manera|opción|solución|versión)|(?:\w+ )?alternativa(?:mente)?"
    r"|también (?:vale|sirve|valdría)|o (?:bien|también))\b",
    re.IGNORECASE,
)
_ADVICE = (
    "Una respuesta empieza por «**Respuesta modelo.**» y va entera en una celda; si es código, va entre "
    "«### BEGIN SOLUTION» y «### END SOLUTION». Si el alumnado debe leer esa celda, ponle la etiqueta "
    f"«{PUBLIC_TAG}»."
)


def found_in(master: Json) -> list[str]:
    """A sentence for each doubtful cell of a saved master, and for each heading with nothing to earn."""
    notebook = labels.labelled(master)
    problems = [
        f"La celda que empieza por «{prose.start(cell)}» {why}. {_ADVICE}" for cell, why in _cells(notebook)
    ]
    for section in sections.unearned(notebook):
        problems.append(
            f"«{section.title}» da puntos, pero debajo no hay con qué ganarlos: falta una celda con "
            "«comprobar», una que empiece por «**Respuesta modelo.**», o una de código con "
            "«### BEGIN SOLUTION»."
        )
    return [*problems, *promises.broken(master, notebook)]


def worthless(notebook: Json) -> Iterator[str]:
    """A warning for each test or answer of a labelled master that comes after its heading is spent."""
    for section in sections.of(notebook):
        if section.heading["question"] or not section.earned:
            continue
        for cell in takewhile(lambda cell: not sections.worth(cell), reversed(section.cells)):
            is_work = flags(cell).get("solution") or labels.ASSERT.search(cell["source"])
            if cell["cell_type"] == "code" and is_work:
                yield (
                    f"La celda que empieza por «{prose.start(cell)}» no puntúa: los puntos de "
                    f"«{section.title}» son de otra. Si debe puntuar, dale un título propio."
                )


def _cells(notebook: Json) -> Iterator[tuple[Json, str]]:
    asked = {name for _, name, _ in masters.graded_checks(notebook)}
    scored = {id(cell) for section in sections.of(notebook) for cell in section.cells}
    content = [cell for cell in notebook["cells"] if cell["source"].strip()]
    for before, cell, after in zip([None, *content], content, [*content[1:], None], strict=False):
        is_code, text = cell["cell_type"] == "code", _public_text(cell)
        if PUBLIC_TAG in prose.tags(cell):
            continue
        if is_code and flags(cell).get("solution"):  # its other comments are instructions
            if rubric.ITEM.search(_comments(text)):
                yield cell, "tiene una rúbrica fuera de su solución"
            elif comment := _other_solution(cell["source"]):
                yield cell, f"dice «{comment[:60]}» fuera de su solución, y puede ser otra"
        elif label := _label_in(
            _comments(text) if is_code else HTML_TAG.sub("\n", text),
            has_more=is_code or not _is_answer(after),
        ):
            yield cell, f"dice «{label}», y puede ser una respuesta"
        elif is_code:
            if defined := sorted(asked & _defined_in(cell["source"])):
                yield cell, f"define «{defined[0]}», que es lo que se pide"
            elif before and _is_announced(before, cell):
                yield cell, "sigue a una respuesta modelo que la anuncia, y puede ser parte de ella"
        elif _RUBRIC_TABLE.search(text) or (id(cell) in scored and rubric.ITEM.search(text)):
            yield cell, "parece parte de una rúbrica o de un solucionario"
        elif before and _goes_on(before, cell):
            yield cell, "sigue sin un título a una respuesta modelo, y puede ser parte de ella"


def _public_text(cell: Json) -> str:
    """nbgrader replaces an answer whole, unless it has markers."""
    if flags(cell).get("solution") and "BEGIN SOLUTION" not in cell["source"]:
        return ""
    return REGION.sub("", cell["source"])


def _comments(code: str) -> str:
    """Whole lines of comment, the first lines of docstrings, and a ``# SOLUTION`` after some code."""
    return "\n".join(match[0] for match in _COMMENT.finditer(code))


def _label_in(text: str, *, has_more: bool) -> str:
    """One that heads nothing, or only the student's own cell, is a prompt."""
    for found in (*_BOLD_START.finditer(text), *_SENTENCE.finditer(text), *_LABEL.finditer(text)):
        rest = text[found.end() :]
        if _PROMPT.match(rest):
            continue
        is_blank_to_fill = "___" in rest or "…" in rest
        if re.search(r"[^\W_]", rest) or (has_more and not is_blank_to_fill):
            return found["label"]
    return ""


def _is_answer(cell: Json | None) -> bool:
    return cell is None or bool(flags(cell).get("solution"))


def _defined_in(code: str) -> set[str]:
    """Its functions and classes, also those that have been commented out."""
    return Cell("code", re.sub(r"(?m)^#+ *", "", code)).functions


def _other_solution(source: str) -> str:
    """A comment after a cell's last solution that offers another way, or is a line of one."""
    solutions = [region for region in REGION.finditer(source) if region[1] == "SOLUTION"]
    if not solutions:
        return ""
    assigned = {name for region in solutions for name in re.findall(r"(?m)^\s*(\w+) *=", region[2])}
    for comment in re.findall(r"(?m)^[ \t]*#+ *(.*)", REGION.sub("", source[solutions[-1].end() :])):
        readings = comment, comment.partition(":")[2].strip()
        if _OTHER_WAY.match(comment) or any(_gives_a_result(code, assigned) for code in readings):
            return comment
    return ""


def _gives_a_result(code: str, assigned: set[str]) -> bool:
    """Whether it works out a value, and returns it or puts it in one of these variables."""
    try:
        statements = ast.parse(code).body
    except SyntaxError:
        return False
    match statements:
        case [ast.Return(ast.expr() as value)]:
            pass
        case [ast.Assign([ast.Name(name)], value)] if name in assigned:
            pass
        case _:
            return False
    return "..." not in code and not isinstance(value, ast.Name | ast.Constant)


def _is_model_answer(cell: Json) -> bool:
    return cell["cell_type"] != "code" and bool(labels.MODEL_ANSWER.match(cell["source"]))


def _is_announced(before: Json, code: Json) -> bool:
    """Whether the model answer before it points to what follows. A call to the checker is no answer."""
    if not _is_model_answer(before) or sections.worth(code) or calls.find(code["source"]):
        return False
    answer = re.split(r"(?im)^\W*r[úu]brica\b", rubric.ITEM.sub("", before["source"]))[0]
    return bool(_ANNOUNCEMENT.search(answer))


def _goes_on(before: Json, cell: Json) -> bool:
    is_headed = sections.HEADING.match(cell["source"].lstrip("-*_ \n")) or sections.HEADING.match(
        cell["source"]
    )
    return _is_model_answer(before) and not (is_headed or sections.worth(cell) or flags(cell).get("solution"))
