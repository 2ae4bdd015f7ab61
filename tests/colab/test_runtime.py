"""Stand-alone notebooks with Colab's versions, each alone in an empty folder."""

import json
import re
from pathlib import Path

import pytest

from nnetcourse.demo import sample_class
from nnetcourse.exercises.keys.recording import key_cell
from nnetcourse.grading.handout import masters, prose
from nnetcourse.grading.handout.standalone import standalone
from tests.colab import runtime
from tests.declared import catalogue
from tests.visuals.test_widgets import OTHERS

pytestmark = pytest.mark.skipif(not runtime.PYTHON, reason=runtime.MISSING)

ROOT = Path(__file__).parents[2]


def read(pattern, root=ROOT):
    (path,) = root.glob(pattern)
    return json.loads(path.read_bytes())


def test_the_runtime_has_colabs_versions_before_and_after_the_first_cell(tmp_path):
    lacking = "from importlib.util import find_spec; print(find_spec('nnetcourse'), find_spec('formulaic'))"
    notebook = standalone(
        runtime.of(
            "from nnetcourse import widgets; import IPython, ipywidgets, numpy, psutil\n"
            "print(*(each.__version__ for each in (IPython, ipywidgets, numpy, psutil)))"
        ),
        {},
    )
    notebook["cells"][:0] = runtime.of(lacking)["cells"]
    assert runtime.printed(runtime.run_all(notebook, tmp_path)) == "None None\n7.34.0 7.7.1 2.1.3 5.9.5\n"


@pytest.mark.parametrize("number", ["00_guia", "04", "09"])
def test_a_lesson_prints_what_it_does_where_the_package_is_installed(built, tmp_path, number):
    lesson = read(f"course/lecciones/{number}*.ipynb")
    stored = "".join("".join(o["text"]) for c in lesson["cells"] for o in c.get("outputs", []) if "text" in o)
    ran = runtime.run_all(read(f"reparto/cuadernos/{number}*", built.root), tmp_path)
    assert sorted((runtime.printed(ran) + runtime.printed(ran, "stderr")).split()) == sorted(stored.split())
    assert "image/png" in json.dumps(ran["cells"][1:])


def test_a_lessons_exercises_are_checked_and_stop_nothing(built, tmp_path):
    lesson = read("reparto/cuadernos/00_numpy*", built.root)
    for cell in lesson["cells"]:
        written = {"incrementos": "return x[1:] - x[:-1]", "recortar": "return np.maximum(x, tope)"}
        if body := written.get(cell["id"]):
            cell["source"] = "".join(cell["source"]).replace("raise NotImplementedError", body)
    ran = runtime.run_all(lesson, tmp_path)
    assert "✓ incrementos: correcto." in runtime.printed(ran)
    assert "✗ recortar: condición al revés." in runtime.printed(ran, "stderr")
    assert "○ proporciones: sin hacer." in runtime.printed(ran)


@pytest.fixture(scope="module")
def with_mistakes(built, tmp_path_factory):
    """By id, what each cell of the practice assignment prints after "run all", with a slip in each answer."""
    answers = {
        "sigmoide": "import numpyy\n" + sample_class.RIGHT["sigmoide"],
        "hacia_delante": "x = 1/0\n" + sample_class.RIGHT["hacia_delante"],
        "gradientes": sample_class.RIGHT["gradientes"].replace("t):", "t)"),
        "epoca": sample_class.RIGHT["epoca"].replace("np.mean", "np.sum"),
    }
    notebook = sample_class.answered(read("reparto/cuadernos/tarea0*", built.root), answers)
    ran = runtime.run_all(notebook, tmp_path_factory.mktemp("content"))
    texts = {
        cell["id"]: "".join(each.get("text", "") for each in cell.get("outputs", [])) for cell in ran["cells"]
    }
    return {name: re.sub(r"\x1b\[[\d;]*m", "", text) for name, text in texts.items()}


@pytest.mark.parametrize(
    ("exercise", "error"),
    [
        ("sigmoide", "ModuleNotFoundError: No module named 'numpyy'"),
        ("hacia_delante", "ZeroDivisionError: division by zero"),
    ],
)
def test_an_error_is_shown_alone_and_the_function_below_it_is_defined(with_mistakes, exercise, error):
    said = with_mistakes[exercise]
    assert re.findall(r"^\w+Error: .*", said, re.MULTILINE) == [error]
    assert said.endswith(f"{error}\nTras el error solo se han ejecutado las definiciones de la celda.\n")
    assert with_mistakes[f"{exercise}-test"] == f"✓ {exercise}: correcto.\n"


def test_run_all_checks_every_answer_past_the_wrong_ones(with_mistakes):
    assert "Faltan los dos puntos" in with_mistakes["gradientes-test"]
    assert with_mistakes["epoca-test"].startswith("✗ epoca: suma en vez de media.")
    assert "Superados: 2 de 4. Puntos: 3 de 8." in with_mistakes["resumen"]


def test_the_summary_reads_the_notebook_from_colabs_page(with_mistakes):
    assert "Respuestas escritas en blanco: pregunta-1." in with_mistakes["resumen"]


def test_a_solved_assignment_passes(tmp_path):
    notebook = prose.read(*ROOT.glob("solutions/tarea3*/*.ipynb"))
    points = {name: 1 for _, name, _ in masters.checks(notebook)}
    prose.head(notebook, "Curso", key_cell(catalogue(), prose.code(notebook), points))
    said = runtime.printed(runtime.run_all(standalone(notebook, {}), tmp_path))
    assert "Superados: 8 de 8." in said


def test_every_control_changes_its_widgets_picture(tmp_path):
    turns = f"""
from nnetcourse import widgets
for name, values in {OTHERS!r}.items():
    panel = getattr(widgets, name)()
    display(panel)
    for control, value in values.items():
        before = panel.image.value
        panel.controls[control].value = value
        assert panel.image.value != before and not panel.report.warning, (name, control)
    assert panel.image.value == getattr(widgets, name)(**values).image.value, name"""
    outputs = runtime.run_all(standalone(runtime.of(turns), {}), tmp_path)["cells"][1]["outputs"]
    assert sum("application/vnd.jupyter.widget-view+json" in output["data"] for output in outputs) == 7
