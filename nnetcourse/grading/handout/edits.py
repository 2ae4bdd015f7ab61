"""What an edit of its master does to an assignment that has hand-ins, in words."""

import filecmp
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nnetcourse.errors import CourseError
from nnetcourse.exercises import DeclarationError
from nnetcourse.grading.autograde import editions
from nnetcourse.grading.course import layouts, material
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Event, Worth
from nnetcourse.grading.course.released import Part, Released, ReleasedNotebook
from nnetcourse.grading.handout import masters
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell
from nnetcourse.spanish import joined, number

_UNASKED = "Si pide algo que un cuaderno no traía, a ese no le cuenta."


def unbuilt(course: Course, released: Released) -> str:
    """A warning, if something that its grades come from has been edited since it was generated."""
    with suppress(CourseError, DeclarationError):
        if changed := _changed_references(course, released):
            return _unbuilt(released, joined(changed))
    for notebook in released.notebooks:
        with suppress(CourseError, OSError, cells.Unreadable):
            master = cells.of(masters.read(course.source(released.name).with_stem(notebook.name)))
            if _differs(notebook, master):
                return _unbuilt(released, "ejercicios, pruebas o puntos")
    return ""


def _unbuilt(released: Released, what: str) -> str:
    return (
        f"Has cambiado {what} de «{released.name}», y cuenta lo de antes. Para usar lo nuevo, ejecuta "
        "«nnetcourse build», con ella en «tareas», y después «nnetcourse grade»."
    )


def require_built(course: Course, released: Released) -> None:
    """Refuse to grade with a reference or a file that nobody has tried, and no student has been given."""
    if changed := _changed_references(course, released):
        raise CourseError(
            f"No se corrige «{released.name}», porque has cambiado {joined(changed)} después de generarla. "
            "Si debe contar lo nuevo, ejecuta «nnetcourse build», con ella en «tareas»; si no, deshaz el "
            "cambio."
        )


def _changed_references(course: Course, released: Released) -> list[str]:
    """In words, what the grader takes from the course's own files, and differs from what was generated."""
    own = material.possible(course.source(released.name).parent)
    given = material.possible(course.release(released.name).parent)
    files = {name for name in own.keys() & given.keys() if not filecmp.cmp(own[name], given[name])}
    changed = []
    if last := editions.last_generated(course, released.name):
        now = editions.present(course, course.catalogue(released.name), released)
        files |= {name for name in last.files if now.files.get(name, last.files[name]) != last.files[name]}
        if now.exercises != last.exercises:
            changed.append("una solución, unos casos o una declaración")
        if now.questions != last.questions:
            changed.append("una pregunta de preguntas/")
    return [*(f"«{name}»" for name in sorted(files)), *changed]


def _differs(notebook: ReleasedNotebook, master: list[Cell]) -> bool:
    points = {slot.cell.grade_id: slot.points for slot in notebook.slots if slot.points}
    if points != {cell.grade_id: cell.points for cell in master if cell.points}:
        return True
    tests = {slot.cell.grade_id: slot.code.split() for slot in notebook.slots if slot.role == "test"}
    return any(cell.source.split() != tests[cell.grade_id] for cell in master if cell.grade_id in tests)


def described(before: Released, after: Released, decisions: Sequence[Event]) -> Iterator[str]:
    """``decisions`` are those on the whole assignment, under the new names."""
    keys = layouts.renamed_since(before.layouts[-1].digest, after.layouts)
    worth = {event.part: event.points for event in decisions if isinstance(event, Worth)}
    left = {part.cell: part for part in after.parts}
    for old in before.parts:
        if not (new := left.pop(keys.get(old.cell, old.cell), None)):
            yield f"«{old.name}» ya no está, y deja de contar. Sus notas vuelven si lo repones."
            continue
        yield from _kept(old, new, after, position=len(before.layouts) - 1)
        if (points := worth.get(new.cell)) is not None and new.points not in (old.points, points):
            yield (
                f"«{new.name}» sigue valiendo {number(points)}, como decidiste. Para que valga "
                f"{number(new.points)}, usa «nnetcourse void {after.name} {new.name} --undo»."
            )
    known = {cell.key for layout in after.layouts[: len(before.layouts)] for cell in layout.cells}
    known -= {cell.key for cell in after.layouts[len(before.layouts) - 1].cells}
    for part in left.values():
        if part.cell in known:
            yield f"«{part.name}» ha vuelto, con sus notas."
        else:
            yield f"«{part.name}» es nuevo. {_UNASKED}"


def _kept(old: Part, new: Part, after: Released, position: int) -> Iterator[str]:
    """Of a part that is in both. ``position`` is that of the earlier release among the layouts."""
    if not new.written and _asks_for_another_function(new, after, position):
        yield (
            f"«{new.name}» sustituye a «{old.name}», con otro enunciado: a quien tiene un cuaderno anterior "
            "no le cuenta. Si es el mismo ejercicio, repón el enunciado, haz un «build», y cámbialo después."
        )
        return
    if new.name != old.name:
        yield f"«{old.name}» es ahora «{new.name}», y conserva sus notas."
    if new.statement.replace(new.name, "") == old.statement.replace(old.name, ""):
        return
    if new.written:
        yield f"«{new.name}» tiene otro enunciado, y conserva las respuestas y las notas del anterior."
    else:
        yield f"«{new.name}» tiene otro enunciado. {_UNASKED}"


def _asks_for_another_function(part: Part, after: Released, position: int) -> bool:
    """Whether it names something that no release up to that one asked for, under any name."""
    earlier = after.layouts[: position + 1]
    asked = {name for layout in earlier for name in layouts.asked(after.layouts, layout)}
    own = (cell for cell in after.layouts[-1].cells if cell.key in (part.cell, *part.answers))
    needed = {name for cell in own for name in cell.names}
    return bool(needed) and needed.isdisjoint(asked)
