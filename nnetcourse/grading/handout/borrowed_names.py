"""The names that a test takes from code which a student with a right answer need not have run."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator

from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell

_OF_SOLUTION = "que solo define tu solución y que el enunciado no pide"
_OF_TEST = "que otra prueba define tras un «assert»"


def found_in(master: list[Cell], given: list[Cell]) -> Iterator[str]:
    """A sentence for each, in a labelled ``master`` of which students get the cells ``given``.

    A test that looks at no answer which they name is left alone: its statement must be elsewhere.
    """
    shown = set(re.findall(r"\w+", "\n".join(cell.source for cell in given)))
    sure = set(dir(builtins))
    asked: set[str] = set()
    unsure: dict[str, str] = {}
    for cell in (cell for cell in master if cell.kind == "code"):
        statements = cells.statements(cell.source)
        bound = _bound(statements)
        if not cell.is_test:
            sure |= bound & shown
            if cell.flags.get("solution"):
                asked |= bound & shown
            unsure |= dict.fromkeys(bound, _OF_SOLUTION)
            continue
        taken = _read(statements) - bound
        for name in sorted((taken - sure) & unsure.keys()) if taken & asked else ():
            yield (
                f"La prueba «{cell.grade_id}» usa «{name}», {unsure[name]}: una respuesta correcta podría "
                "fallarla. Defínelo en esa misma prueba."
            )
        first = next((place for place, one in enumerate(statements) if _asserts(one)), len(statements))
        sure |= _bound(statements[:first])
        unsure |= dict.fromkeys(_bound(statements[first:]), _OF_TEST)


def _nodes(statements: Iterable[ast.stmt]) -> Iterator[ast.AST]:
    return (node for statement in statements for node in ast.walk(statement))


def _asserts(statement: ast.stmt) -> bool:
    return not isinstance(statement, ast.FunctionDef) and any(
        isinstance(node, ast.Assert) for node in ast.walk(statement)
    )


def _read(statements: Iterable[ast.stmt]) -> set[str]:
    return {node.id for node in _nodes(statements) if isinstance(node, ast.Name)}


def _bound(statements: Iterable[ast.stmt]) -> set[str]:
    """The names that they set, in any scope."""
    found = set()
    for node in _nodes(statements):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                found.add(name)
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.ExceptHandler(name=str(name)):
                found.add(name)
            case ast.alias(name, other):
                found.add(other or name.partition(".")[0])
    return found
