"""What every lesson has, and what none may have."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from nnetcourse import datasets, workspace
from tests.declared import ASSIGNMENTS, exercises
from tests.exercises.helpers import notebook as master
from tests.lessons.notebooks import FOLDER, NAMES, cell_at, cells, everywhere, shown

WIDGETS = {
    "neuron": {"01"},
    "regression": {"04", "05"},
    "cross_validation": {"06"},
    "backpropagation": {"07", "08"},
    "descent": {"09"},
    "armijo": {"10"},
    "laboratory": {"11"},
}
each_lesson = pytest.mark.parametrize("lesson", NAMES)


@each_lesson
def test_has_objectives_predictions_questions_and_a_summary(lesson):
    sources = [cell.source for cell in cells(lesson).values()]
    assert re.search(r"\*\*Tiempo:\*\* unos \d+ minutos", sources[0])
    assert "sabrás:\n\n- " in sources[0]
    assert any("> **Predice.**" in source for source in sources)
    folded = r"<details>\n<summary>Ver la respuesta</summary>\n\n.{60,}\n\n</details>"
    assert sum(bool(re.search(folded, source)) for source in sources) >= 2
    assert sources[-1].startswith("## Resumen")
    practising = {name for name in ASSIGNMENTS if lesson in {e.lesson for e in exercises(name).values()}}
    assert practising <= set(re.findall(r"\]\(\.\./tareas/(\w+)/", sources[-1]))
    if lesson != NAMES[-1]:
        assert f"]({NAMES[NAMES.index(lesson) + 1]}.ipynb)" in sources[-1]


def test_links_work_in_a_students_folder(tmp_path):
    workspace.update(tmp_path)
    prose = "\n".join(cell.source for cell in everywhere("markdown").values())
    links = set(re.findall(r"\]\((?!https:)([^ )]+\.\w+)\)", prose))
    assert len(links) == len(NAMES) + len(ASSIGNMENTS)
    assert [link for link in links if not (tmp_path / "lecciones" / link).is_file()] == []


@each_lesson
def test_was_run_once_from_the_top_and_keeps_nothing_of_the_machine(lesson):
    code = [cell for cell in cells(lesson).values() if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [output for cell in code for output in cell.outputs if output.output_type == "error"]
    assert not re.search(r"site-packages|ipykernel_\d|\.py:\d", "".join(map(shown, code)))
    notebook = json.loads((FOLDER / f"{lesson}.ipynb").read_text(encoding="utf-8"))
    assert set(notebook["metadata"]) == {"kernelspec", "language_info"}
    assert notebook["metadata"]["kernelspec"]["name"] == "python3"
    for cell in cells(lesson).values():
        assert set(cell.metadata) - {"tags"} == {"slideshow"}, cell.id
        assert cell.metadata.slideshow.slide_type in {"slide", "subslide", "fragment", "-", "notes", "skip"}


def test_code_cells_are_short():
    assert [place for place, cell in everywhere("code").items() if cell.source.count("\n") >= 12] == []


def test_no_output_depends_on_the_machines_speed():
    """Many fits in one call print a progress bar if they take long, which nbval would not expect."""
    for place, cell in everywhere("code").items():
        if re.search(r"restarts[=\"]|cross_validate\(.*\*\*", cell.source):
            assert re.search(r'progress(=|": )False|\*\*en_silencio', cell.source), place


def test_every_figure_and_widget_stores_a_picture_with_alternative_text():
    found = {}
    for place, cell in everywhere("code").items():
        if call := re.search(r"^(plots|widgets)\.(\w+)\(", cell.source, re.MULTILINE):
            data = cell.outputs[-1].data
            assert "image/png" in data, place
            assert re.search(r'<img [^>]*alt="[^"]{20,}"', data["text/html"]), place
            assert 'role="alert"' not in data["text/html"], place
            if call[1] == "widgets":
                found.setdefault(call[2], set()).add(place[:2])
    assert found == WIDGETS


def test_each_figure_has_a_text_of_its_own_that_the_notebook_gives():
    notebooks = {name: cells(name).values() for name in NAMES}
    notebooks |= {name: master(name).cells for name in ASSIGNMENTS}
    places = {}
    for name, own in notebooks.items():
        code = [cell for cell in own if cell.cell_type == "code"]
        written = [text for cell in code for text in wordings(cell.source)]
        for cell in code:
            for alt in re.findall(r"<Figura: (.*)>", shown(cell)):
                assert any(text in alt for text in written), f"{name}/{cell.id} needs its own alt="
                places.setdefault(alt, []).append(f"{name}/{cell.id}")
    assert len(places) > 60
    assert [shared for shared in places.values() if len(shared) > 1] == []


def wordings(code):
    """Its strings that are long enough to say something, and are no figure's title."""
    nodes = list(ast.walk(ast.parse(code)))
    titles = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "title"]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in titles]
    return [text for text in texts if isinstance(text, str) and len(text) >= 40]


def test_no_lesson_defines_a_function_that_an_assignment_asks_for():
    asked = {name for assignment in ASSIGNMENTS for name in exercises(assignment)}
    defined = {name for cell in everywhere().values() for name in re.findall(r"def (\w+)", cell.source)}
    assert "logistica" in asked
    assert not asked & defined


def test_the_python_in_the_guides_tables_runs():
    namespace, ran = {}, 0
    for table in ["preparar", "ajustar", "consultar", "datos"]:
        for python in re.findall(r"^\|.+\| (`.+`) \|$", cell_at(f"00/tabla-{table}").source, re.MULTILINE):
            for statement in re.findall(r"`([^`]+)`", python):
                exec(statement, namespace)
                ran += 1
    assert ran >= 28
    assert namespace["red"].n == (4, 2, 3)


def test_the_python_in_the_first_lessons_tables_gives_what_they_say():
    namespace, values = {"np": np, "pd": pd, "mtcars": datasets.mtcars()}, {}
    for table in ["crear", "tabla-matrices", "tablas", "tabla-pandas"]:
        for python in re.findall(r"^\| (`.+`) \|", cell_at(f"np/{table}").source, re.MULTILINE):
            for code in re.findall(r"`([^`]+)`", python):
                values[code] = exec(code, namespace) if " = " in code else eval(code, namespace)
    by_hand = {
        "np.arange(1, 6)": [1, 2, 3, 4, 5],
        "x.argmin()": 1,
        "x.std(ddof=1)": 2,
        "A[:, 1:]": [[2], [4]],
        "v.reshape(-1, 2)": [[1, 2], [3, 4]],
        "A[[0, 1], [1, 0]]": [2, 3],
        "np.unravel_index(A.argmax(), A.shape)": [1, 1],
        'mtcars.loc["Valiant", "mpg"]': 18.1,
        "d.iloc[[0, 2]]": [[1, 4], [3, 6]],
    }
    assert {code: np.asarray(values[code]).tolist() for code in by_hand} == by_hand


def test_the_documented_command_re_executes_a_lesson_cleanly(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    command = re.search(r"^jupyter (nbconvert .*?\.ipynb)$", manual, re.MULTILINE | re.DOTALL)[1]
    *arguments, lesson = shlex.split(command.replace("\\\n", ""))
    copy = shutil.copy(FOLDER / Path(lesson).name, tmp_path)
    subprocess.run([sys.executable, "-m", *arguments, copy], check=True, capture_output=True)

    def kept(notebook_cells):
        return [(cell.id, cell.metadata, shown(cell)) for cell in notebook_cells]

    notebook = nbformat.read(copy, as_version=4)
    assert kept(notebook.cells) == kept(cells(Path(lesson).stem).values())
    assert set(notebook.metadata) == {"kernelspec", "language_info"}


def test_the_guide_names_the_hubs_menu_and_buttons_as_they_are():
    root = Path(__file__).parents[2]
    menu, *buttons = re.findall(r"\*([^*\n]+)\*", cell_at("00/entregar-hub").source.replace("**", ""))
    menus = (root / "deploy/generated.py").read_text("utf-8")
    assert re.search('_menu\\("{}".*"{}"'.format(*menu.split(" → ")), menus)
    pages = "".join(path.read_text("utf-8") for path in root.glob("nnetcourse/grading/web/student/*/*.html"))
    assert len(buttons) >= 5
    assert [label for label in buttons if not re.search(rf">{label}[<{{]", pages)] == []
