"""Imports run one way, as docs/architecture.md says."""

import ast
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from nnetcourse.files import files_in

PACKAGE = Path(__file__).parents[2] / "nnetcourse"
#: By folder, its parts from the lowest layer up. Parts on one line do not know each other.
LAYERS = {
    "": [
        "arrays console errors files paths source spanish subject",
        "notebook tables",
        "columns",
        "network optimize questions",
        "models datasets",
        "plots exercises sklearn",
        "widgets",
        "workspace",
        "grading",
        "demo",
        "cli",
        "__main__",
    ],
    "exercises": [
        "declaration",
        "verdict bundles written usage",
        "shown",
        "expectations registry",
        "transcribing",
        "protocol replies",
        "running",
        "judging examples",
        "keys",
        "selfcheck",
        "tareas",
    ],
    "grading": [
        "course sandbox",
        "moodle",
        "intake",
        "autograde",
        "results",
        "handout quiz",
        "web",
        "commands",
        "release plugins",
    ],
}


def nodes(folder):
    """Each import and class of the folder's code, with its file inside the folder."""
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in nodes_of(path):
            yield path.relative_to(PACKAGE / folder), node


@cache
def nodes_of(path):
    found = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ClassDef):
            found.append(ast.ClassDef(node.name))  # without its body, which would stay in memory
        elif isinstance(node, ast.Import | ast.ImportFrom):
            found.append(node)
    return found


def imports(folder=""):
    """Each file, with each dotted name that it imports."""
    for path, node in nodes(folder):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), path
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((path, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize("folder", LAYERS)
def test_each_part_imports_only_from_earlier_layers(folder):
    level = {part: number for number, parts in enumerate(LAYERS[folder]) for part in parts.split()}
    # A name of the package itself, such as nnetcourse.nnet, belongs to models; a folder's own, to its top.
    own, prefix = (
        "models" if not folder else max(level, key=level.get),
        f"nnetcourse.{folder}".rstrip(".") + ".",
    )
    uses = {
        (path.parts[0].removesuffix(".py"), name.removeprefix(prefix).partition(".")[0])
        for path, name in imports(folder)
        if name.startswith(prefix) and path != Path("__init__.py")
    }
    uses = {(part, used if used in level else own) for part, used in uses}
    assert len(uses) > len(level)
    assert {(part, used) for part, used in uses if part != used and level[used] >= level[part]} == set()


ENGINE = ("notebook", "questions", "exercises", "grading")
LIBRARY = ("network", "optimize", "models", "datasets", "plots", "widgets", "sklearn")
SUBJECT = re.compile(
    rf"nnetcourse[./](?:{'|'.join(LIBRARY)})\b|sklearn|scikit|torch|keras|neuron|neural|perceptr|log[ií]stic"
    r"|retropropag|backprop|sigmoid|_xor\b(?<!bitwise_xor)|tarea\d+_(?:numpy|multicapa|optimizacion|validacion)|\bredes\b",
    re.IGNORECASE,
)


@pytest.mark.parametrize("folder", ENGINE)
def test_the_engine_is_clear_of_the_subject(folder):
    own = {*ENGINE, *"".join(f"{layer} " for layer in LAYERS[""][:3]).split(), "workspace", "__version__"}
    used = {name.split(".")[1] for _, name in imports(folder) if name.startswith("nnetcourse.")}
    assert used <= own
    texts = {path.name: path.read_text("utf-8") for path in files_in(PACKAGE / folder)}
    assert [(name, found[0]) for name, text in texts.items() if (found := SUBJECT.search(text))] == []


def test_the_core_knows_only_numpy():
    libraries = {name.partition(".")[0] for folder in ("network", "optimize") for _, name in imports(folder)}
    assert libraries - sys.stdlib_module_names == {"nnetcourse", "numpy"}


def test_one_module_knows_nbgraders_tables():
    knowing = {path for path, name in imports() if name.startswith(("sqlite3", "sqlalchemy", "nbgrader.api"))}
    assert knowing == {Path("grading/course/gradebook.py")}


def test_a_class_name_means_one_thing_in_grading_and_the_checker():
    names = Counter(node.name for _, node in nodes("") if isinstance(node, ast.ClassDef))
    own = {
        node.name
        for folder in ("grading", "exercises")
        for _, node in nodes(folder)
        if isinstance(node, ast.ClassDef)
    }
    assert [name for name in own if names[name] > 1 and not name.startswith("_")] == []


def test_a_students_process_does_not_load_the_validator():
    modules = (
        "nnetcourse.exercises, nnetcourse.widgets, nnetcourse.workspace, nnetcourse.grading.sandbox.worker"
    )
    code = f"import sys, nnetcourse.cli, {modules}; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
