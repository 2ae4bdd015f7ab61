"""The files of an assignment of which it cannot be told who is to have them. Each stops the build."""

import re
from collections.abc import Mapping
from pathlib import Path

from nnetcourse import subject
from nnetcourse.grading.course import material
from nnetcourse.grading.course.material import Opened
from nnetcourse.grading.handout import leaks
from nnetcourse.grading.handout.footprint import LISTING
from nnetcourse.notebook import calls, mentions
from nnetcourse.notebook.cells import Cell

_LINE_THAT_LISTS = re.compile(rf"^[ \t]*([^#\s].*{LISTING}.*)", re.MULTILINE)
_OUTSIDE = re.compile(r"""[(, ]r?["'](?:/|\.\./|[A-Z]:)""")
_CREATED = re.compile(r"CREATE\s+(?:TABLE|VIEW|INDEX|TRIGGER)\s+(?:IF NOT EXISTS\s+)?\W?(\w+)", re.IGNORECASE)


def answering_modules(files: Mapping[str, bytes], originals: list[Cell]) -> list[str]:
    """A sentence for each module among these unlisted ``files`` that defines what a check asks for."""
    asked = {name for cell in originals if cell.points for _, name in calls.named(cell.source, "comprobar")}
    problems = []
    for name in (name for name in files if name.endswith(".py")):
        if defined := sorted(asked & Cell("code", files[name].decode(errors="replace")).functions):
            problems.append(
                f"{name} define «{defined[0]}», que es lo que se pide, y el cuaderno lo nombra o lo importa. "
                "Si el alumnado debe tenerlo, ponlo en «archivos», en curso.toml."
            )
    return problems


def answered_databases(files: Mapping[str, bytes], originals: list[Cell]) -> list[str]:
    """A sentence for each database that already has what a solution creates, from an earlier run."""
    regions = (region for cell in originals for region in leaks.REGION.finditer(cell.source))
    asked = {name for region in regions if region[1] == "SOLUTION" for name in _CREATED.findall(region[2])}
    return [
        f"{file} ya tiene «{name}», que crea tu solución. Repón la base de datos, y haz que el cuaderno "
        "trabaje sobre una copia."
        for file, content in files.items()
        if asked and content.startswith(b"SQLite format 3")
        for name in sorted(asked.intersection(_CREATED.findall(content.decode(errors="ignore"))))
    ]


def expected_answers(
    assignment: str,
    files: dict[str, Path],
    listed: list[str],
    given: list[Cell],
    originals: list[Cell],
    opened: Opened,
) -> list[str]:
    """A sentence for each of these ``files``, which would go out unlisted, that only a hidden test reads."""
    answers = "\n".join(
        cell.source for cell in originals if cell.kind == "code" and cell.flags.get("solution")
    )
    tests = [cell for cell in originals if cell.is_test]
    hidden = material.of_hidden_parts(files, given, tests, opened)
    return [
        f"El cuaderno nombra {name}, y solo lo usa una prueba oculta. Si tiene las respuestas, nómbralo solo "
        "en ella. Si el alumnado debe tenerlo, escribe en curso.toml, "
        + subject.line_for("tareas", assignment, [*listed, name])
        for name in sorted(hidden.difference(listed, mentions.named(answers, files)))
    ]


def blind_loops(tests: list[Cell], opened: Opened) -> list[str]:
    """A sentence for each test that goes through files, and finds none. It would pass any answer."""
    return [
        f"Una prueba hace «{line}», y no abre ningún archivo de la carpeta de la tarea: al corregir, la "
        "superaría cualquiera. Ponlos allí. Si los escribe cada estudiante, guarda la lista en una variable, "
        "y comprueba que no está vacía."
        for cell in tests
        for line in _LINE_THAT_LISTS.findall(cell.source)
        if _OUTSIDE.search(line) or (line.startswith("for ") and not opened.by_test.get(cell.source))
    ]
