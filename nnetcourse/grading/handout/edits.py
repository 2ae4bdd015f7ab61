"""What an edit of its master does to an assignment that has hand-ins, in words."""

import filecmp
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from nnetcourse.errors import CourseError
from nnetcourse.exercises import DeclarationError
from nnetcourse.grading.autograde import corrections, editions
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.course import issued, layouts, material
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Event, Worth
from nnetcourse.grading.course.released import Part, Released, ReleasedNotebook
from nnetcourse.grading.handout import masters
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell
from nnetcourse.spanish import joined, number

_REFERENCES = "una solución, una declaración o una pregunta"
_UNASKED = "Si pide algo que un cuaderno no traía, a ese no le cuenta."


def unbuilt(course: Course, released: Released) -> str:
    """A warning, if something that its grades come from has been edited since it was generated."""
    with suppress(CourseError, DeclarationError):
        if changed := _changed_files(course, released):
            return _unbuilt(released, joined(changed))
        last = editions.last_generated(course, released.name)
        if last and editions.present(course, course.catalogue(released.name), released).digest != last.digest:
            return _unbuilt(released, _REFERENCES)
    return unbuilt_cells(course, released)


def unbuilt_cells(course: Course, released: Released) -> str:
    """The same, for a master's graded cells, points and tests, which the grader takes as they were."""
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


def require_built(plan: Blueprint, released: Released) -> None:
    """Refuse to grade with files or results that nobody has tried, and no student has been given."""
    issued.require_as_generated(plan.course, released.name)
    changed = _changed_files(plan.course, released)
    if not changed and _has_other_results(plan):
        changed = [_REFERENCES]
    if changed:
        raise CourseError(
            f"No se corrige «{released.name}», porque has cambiado {joined(changed)} después de generarla. "
            "Si debe contar lo nuevo, ejecuta «nnetcourse build», con ella en «tareas»; si no, deshaz el "
            "cambio."
        )


def _has_other_results(plan: Blueprint) -> bool:
    """Whether some reference has been corrected since the assignment was generated."""
    last = editions.last_generated(plan.course, plan.assignment)
    if not last or last.digest == plan.edition:
        return False
    return bool(corrections.found_in(replace(plan, earlier=(last,))))


def _changed_files(course: Course, released: Released) -> list[str]:
    """The quoted names of the files of students or of tests that differ from what was generated."""
    own = material.possible(course.source(released.name).parent)
    then = issued.generated(course, released.name)
    with suppress(CourseError):  # a copy is lost
        if last := editions.last_generated(course, released.name):
            then |= {
                name.as_posix(): path for name, path in editions.files_of(course, released.name, last).items()
            }
    shared = sorted(own.keys() & then.keys())
    return [f"«{name}»" for name in shared if not filecmp.cmp(own[name], then[name])]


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
