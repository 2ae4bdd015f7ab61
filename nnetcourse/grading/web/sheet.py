"""The written answers as a spreadsheet, for a marker with no access to the course; and its way back."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Event, RubricItem
from nnetcourse.grading.course.journal import author
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.web import versions
from nnetcourse.grading.web.board import Board
from nnetcourse.grading.web.papers import Marking, Paper, decimal, digest
from nnetcourse.spanish import counted, folded, listed, number

#: With the width of each.
COLUMNS = {
    **{"clave": 5, "pregunta": 12, "grupo": 7, "respuesta": 60, "resultados": 50, "rúbrica": 50},
    **{"criterios": 10, "puntos": 8, "máximo": 8, "comentario": 40, "corrector": 14},
}
_NEEDED = ("clave", "criterios", "puntos", "comentario")
#: Sheets from earlier releases have no maximum in their keys.
_KEY = re.compile(r"r(?P<paper>\w+)-(?P<version>\w+)-(?P<typed>\w+)(?:-(?P<maximum>\d{1,6}(?:\.\d+)?))?")
#: A spreadsheet may save a number with only the two decimals that it shows.
_ROUNDING = 0.0051
#: Characters that tell one answer from another.
_ENOUGH = 300
_ANOTHER_SHEET = "Para cambiarlo, haz otra hoja con --to."
_BEHIND = (
    "Estas líneas están como salieron, y su respuesta conserva lo que se le puso después: {}. "
    + _ANOTHER_SHEET
)
_OVERRIDDEN = "Estas líneas son de alguien que tiene una nota entera, que sustituye a sus puntos: {}."


def _is_header(cells: list[str]) -> bool:
    return {"clave", "criterios"} <= {folded(cell) for cell in cells}


def is_ours(path: Path) -> bool:
    return bool(tables.read(path, _is_header))


def _typed(marking: Marking) -> str:
    """The same for a row's boxes after any spreadsheet has saved them."""
    words = "".join(tables.cell_text(marking.comment).split()).lstrip("'")
    return digest(sorted(marking.items), Marking(points=marking.points, comment=words).version)[:8]


def _rows(board: Board) -> Iterator[list[Any]]:
    for name, part in board.parts.items():
        for paper in board.pile(name).values():
            marking, result = paper.marking, board.in_full(paper)
            if not result or result.verdict == "not_attempted":
                continue
            shown = replace(marking, points=None if marking.points is None else round(paper.points or 0, 6))
            items = (i for i in board.rubric(part).values() if not i.retired or i.id in marking.items)
            yield [
                f"r{paper.key}-{marking.version}-{_typed(shown)}-{part.points:.15g}",
                part.name,
                paper.students[0].group,
                result.source,
                "\n".join(one.text or "[figura]" for one in result.exhibits),
                "\n".join(_item_line(item, part.points) for item in items),
                *(" ".join(marking.items), shown.points, part.points, tables.cell_text(marking.comment), ""),
            ]


def _item_line(item: RubricItem, maximum: float) -> str:
    return f"{item.id} ({number(item.on(maximum))}): {item.text}"


def write(course: Course, assignment: str, path: Path) -> Settled[str]:
    """It has no names. An existing file may hold somebody's marks, and is not replaced."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise CourseError(f"«{path}» debe acabar en .xlsx o en .csv.")
    if path.exists():
        raise CourseError(f"«{path}» ya existe, y puede tener puntuaciones. Elige otro nombre, o bórralo.")
    with opened(course, "mark", assignment) as term:
        board = Board(term, assignment).follow()
        rows = list(_rows(board))
        changes = settle(term, "").changes
    if not rows:
        raise CourseError(f"«{assignment}» no tiene respuestas escritas. ¿Has ejecutado «nnetcourse grade»?")
    guide = [[p.name, p.statement, board.models.get(name, "")] for name, p in board.parts.items()]
    csv = path.suffix.lower() == ".csv"
    write_atomically(path, "\ufeff" + tables.as_csv([[*COLUMNS], *rows]) if csv else _workbook(rows, guide))
    summary = (
        f"{counted(len(rows), 'respuesta')} en {path}. Lleva la rúbrica: no es para el alumnado.\n"
        f"Se rellenan «criterios» (sus letras) o «puntos», y vuelve con «mark {assignment} --from»."
    )
    return Settled(summary, changes, decided=False)


def _workbook(rows: list[list[Any]], guide: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book, top = Workbook(), Alignment(wrap_text=True, vertical="top")
    book.remove(book.active)
    asked = {"pregunta": 12, "enunciado": 70, "respuesta modelo": 90}
    for title, columns, content in (("Respuestas", COLUMNS, rows), ("Preguntas", asked, guide)):
        sheet = book.create_sheet(title)
        for line, row in enumerate([columns, *content], 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(line, column)
                if isinstance(value, str) and value:
                    cell.value, cell.data_type = tables.cell_text(value), "s"
                else:
                    cell.value = None if value == "" else value
                cell.alignment = top
        for cell, width in zip(sheet[1], columns.values(), strict=True):
            cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
        sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    book.save(file := io.BytesIO())
    return file.getvalue()


def take_back(course: Course, assignment: str, path: Path) -> Settled[str]:
    """Only the rows that the marker changed; and all of those, or none."""
    table = tables.read(path, _is_header)
    header = [folded(title) for title in table.header] if table else []
    if not table or any(header.count(name) != 1 for name in _NEEDED):
        raise CourseError(f"«{path}» debe tener una vez cada una de estas columnas: {', '.join(_NEEDED)}.")
    via = f"mark --from {path.name}"
    with opened(course, "mark", assignment) as term:
        board, errors = Board(term, assignment).follow(), []
        changes: dict[str, list[Event]] = {}
        notices = defaultdict(list)
        for line, cells in table.rows.items():
            row = dict(zip(header, cells, strict=True))
            try:
                new, key = _boxes(row), _KEY.fullmatch(row["clave"])
                if key and _typed(new) == key["typed"]:
                    if _is_behind(board, key):
                        notices[_BEHIND].append(str(line))
                elif change := _change(board, row, key, new):
                    paper, new = change
                    if paper.key in changes:
                        raise CourseError("Esa respuesta está puntuada dos veces.")
                    by, events = row.get("corrector") or author(), paper.events(new, board.rubric(paper.part))
                    changes[paper.key] = [replace(one, by=by[:100], via=via) for one in events]
                    if any(whole.marking.given for whole in board.whole_grades(paper)):
                        notices[_OVERRIDDEN].append(str(line))
            except CourseError as error:
                errors.append(f"  Línea {line}, clave «{row['clave'][:13]}»: {error}")
        if errors:
            rows = listed(errors, 20, "\n")
            raise CourseError(f"No se ha importado nada de «{path}». Corrige o borra estas filas:\n{rows}")
        term.add(event for events in changes.values() for event in events)
        left = sum(count for name, count in board.follow().waiting().items() if name in board.parts)
        said = [f"Respuestas que cambian: {len(changes)}. Quedan por puntuar: {left}."]
        said += [f"Aviso: {notice.format(listed(lines))}" for notice, lines in notices.items()]
        return settle(term, "\n".join(said))


def _is_behind(board: Board, key: re.Match[str]) -> bool:
    """For a row that is as it went out, whether its answer has been marked since. It may be an undoing."""
    if not (paper := board.find(key["paper"])):
        return False
    if key["maximum"] and float(key["maximum"]) and paper.maximum:
        paper = _rescaled(paper, float(key["maximum"]))
    return paper.version != key["version"]


def _change(
    board: Board, row: dict[str, str], key: re.Match[str] | None, new: Marking
) -> tuple[Paper, Marking] | None:
    """An edited row's paper and new marking, both on the row's own maximum; None if nothing changes."""
    if not key:
        if new == Marking():
            return None
        raise CourseError("Su clave falta, o se ha cambiado.")
    if not (paper := board.find(key["paper"])):
        raise CourseError(
            "Esa respuesta no es de esta tarea, el estudiante la ha cambiado después, se ha quitado su "
            "pregunta, o falta un «grade»."
        )
    if _is_anothers(board, paper, row.get("respuesta", "")):
        raise CourseError("Su clave es la de otra respuesta. ¿Se ha ordenado solo una parte de las columnas?")
    paper = _rescaled(paper, _maximum(key["maximum"], row.get("maximo", "")))
    _require_same_items(board, paper, new, row.get("rubrica", ""))
    if new.items and new.points is not None:  # the column has the whole mark
        if not 0 <= new.points <= paper.maximum:
            raise CourseError(
                f"Se puntúa de 0 a {number(paper.maximum)}: no puede tener {number(new.points)}."
            )
        before = replace(paper.marking, points=new.points)
        if {*new.items} != {*before.items} and _typed(before) == key["typed"]:
            raise CourseError("Tiene criterios nuevos, y los puntos de antes: borra los puntos.")
        rubric = board.rubric(paper.part)
        ticked = sum(rubric[id].on(paper.maximum) for id in new.items if id in rubric)
        new = replace(new, points=round(new.points - ticked, 6) or None)
    if _typed(new) == _typed(paper.marking):
        return None
    explanation = f"{paper.by or 'Otra persona'} la ha puntuado después de hacerse la hoja. {_ANOTHER_SHEET}"
    if versions.is_needed(
        seen=key["version"], now=paper.version, wanted=new.version, explanation=explanation
    ):
        return paper, new
    return None


def _require_same_items(board: Board, paper: Paper, new: Marking, shown: str) -> None:
    """Raises `CourseError` if an item that the row adds is not what its rubric, as ``shown``, said."""
    rubric = board.rubric(paper.part)
    for id in sorted({*new.items} & rubric.keys() - {*paper.marking.items}):
        line = _item_line(rubric[id], paper.maximum)
        if f"{id} (" in shown and _letters(line) not in _letters(shown):
            raise CourseError(
                f"Un criterio ha cambiado desde que se hizo la hoja. Ahora es «{line}». Si sigue valiendo, "
                "vacía la casilla «rúbrica» de esa fila."
            )


def _letters(text: str) -> str:
    """What any encoding keeps of it."""
    return re.sub(r"[^A-Za-z0-9-]", "", text)


def _is_anothers(board: Board, paper: Paper, answer: str) -> bool:
    """Whether the row shows another paper's answer. A spreadsheet may have cut or respaced its own."""

    def start(text: str) -> str:
        return folded(text[: 2 * _ENOUGH])[:_ENOUGH]

    if not paper.result or start(answer) in ("", start(paper.result.source)):
        return False
    others = (other.result for name in board.parts for other in board.pile(name).values())
    return any(other and start(other.source) == start(answer) for other in others)


def _boxes(row: dict[str, str]) -> Marking:
    """What the row's boxes say, as typed: its points are the whole mark."""
    letters = re.sub(r"[\s,;+]|\by\b", " ", row["criterios"]).upper()
    items = tuple(dict.fromkeys(re.findall(r"[A-Z]\d*|[^\sA-Z]+", letters)))
    return Marking(items, decimal(row["puntos"]), re.sub(r"^'(?=\s*[=+@-])", "", row["comentario"]))


def _maximum(in_key: str | None, in_column: str) -> float:
    """What the question was worth when a row was written, from its key or else from its «máximo»."""
    shown = decimal(in_column.lstrip("'"))
    if in_key is None:
        if shown is None or shown < 0:
            raise CourseError("Le falta su «máximo»: no se sabe sobre cuánto se puntuó.")
        return shown
    written = float(in_key)
    if shown is not None and abs(shown - written) > _ROUNDING:
        raise CourseError(
            f"Su «máximo» era {number(written)}, y ahora pone {number(shown)}. "
            f"Déjalo como estaba, y puntúa sobre {number(written)}."
        )
    return written


def _rescaled(paper: Paper, maximum: float) -> Paper:
    """``paper`` as if its question were worth ``maximum``. A mark given on it counts as a share of that."""
    if not paper.part or abs(maximum - paper.maximum) <= _ROUNDING:
        return paper
    if not maximum or not paper.maximum:
        raise CourseError(
            f"La pregunta valía {number(maximum)} y ahora vale {number(paper.maximum)}: haz otra hoja."
        )
    marking = paper.marking
    if marking.points is not None:
        marking = replace(marking, points=marking.points * maximum / paper.maximum)
    return replace(paper, part=replace(paper.part, points=maximum), marking=marking)
