"""Imports run one way, as docs/architecture.md says."""

import ast
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "nnetcourse"
LAYERS = [
    {"arrays", "errors", "files", "paths", "spanish"},
    {"tables"},
    {"network", "optimize"},
    {"models", "datasets"},
    {"plots", "exercises"},
    {"widgets"},
    {"grading", "slides", "workspace"},
    {"cli"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imports():
    """Each part of the package, with each dotted name that it imports."""
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if part != "__init__" and isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, (prefix + alias.name).split(".")) for alias in node.names)


def test_each_part_imports_only_from_earlier_layers():
    # A name of the package itself, such as nnetcourse.nnet, belongs to models.
    uses = {
        (part, name[1] if name[1] in LEVEL else "models")
        for part, name in imports()
        if name[:-1] and name[0] == "nnetcourse"
    }
    assert ("models", "network") in uses
    assert {(part, used) for part, used in uses if part != used and LEVEL[used] >= LEVEL[part]} == set()


def test_the_core_knows_only_numpy():
    libraries = {name[0] for part, name in imports() if part in ("network", "optimize")}
    assert libraries - sys.stdlib_module_names == {"nnetcourse", "numpy"}
