"""The files of an assignment of which it cannot be told who is to have them. Each stops the build."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from nnetcourse import subject
from nnetcourse.exercises.written import without_cases
from nnetcourse.grading.course import material
from nnetcourse.notebook import calls, mentions
from nnetcourse.notebook.cells import Cell

_LOOP_OVER_FILES = re.compile(
    r"^[ \t]*(for .* in .*\b(?:listdir|iterdir|scandir|walk|[ir]?glob)\(.*)", re.MULTILINE
)
_OUTSIDE = re.compile(r"""[(, ]r?["'](?:/|\.\./|[A-Z]:)""")


def answering_modules(files: Mapping[str, bytes], listed: list[str], originals: list[Cell]) -> list[str]:
    """A sentence for each module that would go out unlisted, and defines what a check asks for."""
    asked = {name for cell in originals if cell.points for _, name in calls.named(cell.source, "comprobar")}
    problems = []
    for name in (name for name in files if name.endswith(".py") and name not in listed):
        if defined := sorted(asked & Cell("code", files[name].decode(errors="replace")).functions):
            problems.append(
                f"{name} define «{defined[0]}», que es lo que se pide, y el cuaderno lo nombra o lo importa. "
                "Si el alumnado debe tenerlo, ponlo en «archivos», en curso.toml."
            )
    return problems


def expected_answers(
    assignment: str, files: dict[str, Path], listed: list[str], given: list[Cell], originals: list[Cell]
) -> list[str]:
    """A sentence for each file that goes out for being in the text, and only a hidden test reads."""
    answers = [cell for cell in originals if not cell.is_test]
    tests = [replace(cell, source=without_cases(cell.source)) for cell in originals if cell.is_test]
    hidden = material.of_hidden_parts(files, [*given, *answers], tests).difference(listed)
    return [
        f"El enunciado nombra {name}, y solo lo usa una prueba oculta. Si tiene las respuestas, quita su "
        "nombre del enunciado. Si el alumnado debe tenerlo, escribe en curso.toml, "
        + subject.line_for("tareas", assignment, [*listed, name])
        for name in mentions.named("\n".join(cell.source for cell in given), sorted(hidden))
    ]


def blind_loops(tests: list[Cell], for_grader: Collection[str]) -> list[str]:
    """A sentence for each loop of a test over files that the grader may lack. It would pass any answer."""
    return [
        f"Una prueba hace «{loop}», y no se sabe qué archivos darle al corrector: sin ellos, la superaría "
        "cualquiera. Ponlos en la carpeta de la tarea, y nómbralos con su extensión, como en "
        'glob("casos/*.txt"). '
        "Si los escribe cada estudiante, guarda la lista en una variable, y comprueba que no está vacía."
        for cell in tests
        for loop in _LOOP_OVER_FILES.findall(cell.source)
        if _OUTSIDE.search(loop) or not mentions.used(loop, for_grader)
    ]
