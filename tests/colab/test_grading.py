"""What Colab saves of a stand-alone notebook grades as the released notebook would."""

import json
import re

import pytest

from nnetcourse.demo.sample_class import QUESTION, RIGHT, answered
from nnetcourse.grading.autograde.repair import repair
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import records, works
from nnetcourse.grading.course.released import ReleasedCell
from nnetcourse.grading.handout import prose
from nnetcourse.grading.handout import standalone as module
from nnetcourse.grading.handout.standalone import standalone
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell
from tests.colab import runtime
from tests.grading.helpers import XOR, graded_text, needs_isolation, position, solved, submit


def rebuilt(notebook, link=r"\1"):
    """With other links, numbers and points in the instructor's text."""
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and Cell.parse(cell).grade_id != QUESTION:
            source = re.sub(r"\[([^]]*)\]\(\S+\.ipynb\)", link, "".join(cell["source"]))
            source = re.sub(r"(?<=\*\*Lecciones:\*\*).*", " ninguna.", source)
            source = re.sub(r"(?m)^(#+) (\d)\.", r"\1 1\2.", source)
            cell["source"] = source.replace("(1 punto)", "(0,5 puntos)").replace("(2 puntos)", "(1 punto)")
    return notebook


def read(tmp_path, notebook):
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    return cells.read(tmp_path / "a.ipynb")


@pytest.fixture(scope="module")
def graded(built):
    course = built
    alone = answered(json.loads((course.root / "reparto/cuadernos" / f"{XOR}.ipynb").read_bytes()), RIGHT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "__version__", "99.0.0")  # run, it would unpack over the grader's package
        where = solved(course)
        where["cells"] += runtime.of("import nnetcourse; print('en', nnetcourse.__file__)")["cells"]
        later = standalone(where, {})
    inside = solved(course)
    inside["cells"][position(inside, f"{QUESTION}-enunciado")]["source"] += "\n\n0.125"
    blank = json.loads(course.release(XOR).read_bytes())
    handed = {
        "plain": solved(course),
        "colab": runtime.saved(alone),
        "rebuilt": runtime.saved(standalone(rebuilt(solved(course)), {})),
        "new-ids": runtime.saved(
            standalone(rebuilt(solved(course), r"[\1](otro.ipynb)"), {}), keep_ids=False
        ),
        "later": runtime.saved(later),
        "inside": runtime.saved(standalone(inside, {})),
        "both": {
            "blanco.ipynb": standalone(json.loads(json.dumps(blank).replace("../../lecciones/", "")), {}),
            f"{XOR}.ipynb": solved(course),
        },
    }
    for student, content in handed.items():
        submit(course, student, content)
    grade(course, XOR, progress=False)
    return course


@needs_isolation
@pytest.mark.parametrize("student", ["colab", "rebuilt", "new-ids", "later", "both"])
def test_it_gets_the_same_points_with_no_repair_and_no_doubt(graded, student):
    record = records.load(graded, student, XOR)
    assert [each.points for each in record.cells] == [1, 2, 3, 2, 0, 0]
    assert record.cells == records.load(graded, "plain", XOR).cells
    assert [note for note in record.repairs if "blanco.ipynb" not in note] == []
    page = graded.autograded(student, XOR).read_text()
    released = json.loads(graded.release(XOR).read_bytes())
    shown = [cell for cell in released["cells"] if cell["id"] != "clave"]
    assert len(json.loads(page)["cells"]) == len(shown) + (student == "later")
    assert "_nnetcourse" not in page


@needs_isolation
def test_the_grader_keeps_its_own_package(graded):
    assert re.search(r"en \S+__init__", graded_text(graded, "later"))
    assert "nnetcourse-cuaderno" not in graded_text(graded, "later")


@needs_isolation
def test_an_answer_typed_into_the_unlocked_question_gets_no_automatic_zero(graded):
    assert records.load(graded, "inside", XOR).cells[-2].points is None


def test_the_same_work_from_colab_is_the_same_work(tmp_path):
    notebook, found = runtime.of("x = 1"), []
    for each in (notebook, runtime.saved(standalone(notebook, {"datos.csv": b"1"}))):
        read(tmp_path, each)
        found.append(works.work_of([tmp_path / "a.ipynb"]))
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda code: code, []),
        (lambda code: code.replace("\n", "\r\n"), []),
        (lambda code: code.replace("cuaderno\n", 'cuaderno { display-mode: "form" }\n', 1), []),
        (lambda code: code.partition("\n")[2], []),
        (lambda code: code.replace('", "', '",\n    "', 2), []),
        (lambda code: f"import os\n{code}\nimport re", ["import os import re"]),
    ],
)
def test_of_the_first_cell_only_what_the_student_added_is_read(tmp_path, monkeypatch, edit, left):
    monkeypatch.setattr(cells, "MAX_SOURCE_MB", 0.01)
    code = "".join(standalone(runtime.of(), {})["cells"][0]["source"])
    assert [cell.gist for cell in read(tmp_path, runtime.of(edit(code), code))] == left


def test_a_first_cell_cut_short_loses_its_load_and_none_of_the_students_code(tmp_path):
    code = "".join(standalone(runtime.of(), {})["cells"][0]["source"]).rpartition("\n")[0]
    (cell,) = read(tmp_path, runtime.of(f"{code}\nimport os"))
    assert cell.source.endswith("import os")
    assert len(cell.source) < 5000


def test_an_instructor_may_edit_a_stand_alone_copy(tmp_path):
    read(tmp_path, runtime.saved(standalone(runtime.of("x = 1"), {})))
    assert [cell["source"] for cell in prose.read(tmp_path / "a.ipynb")["cells"]] == ["x = 1"]


@pytest.mark.parametrize(
    "text",
    [
        "[a [1]](b.ipynb)",
        '[a](<b c.ipynb> "d")',
        "![red](red.png)",
        '<a href="b.ipynb">a</a>',
        "<img src='a.png'>",
    ],
)
@pytest.mark.parametrize("target", [None, "otro%20sitio.ipynb", "data:image/png;base64,AAAA+/=="])
def test_no_link_that_build_rewrites_is_an_edit(text, target):
    changed = prose.relink(text, lambda _: target)
    assert changed != text
    assert Cell("markdown", changed).wording == Cell("markdown", text).wording


@pytest.mark.parametrize("added", ["0", "![](data:image/png;base64,AAAA)", "[aquí](https://example.org)"])
def test_anything_added_to_a_question_is_an_edit(added):
    question = "### Pregunta 1 (2 puntos)\n\n¿Cuánto? "
    assert Cell("markdown", question + added).outline != Cell("markdown", question).outline


def slot(role, source, name=""):
    cell = Cell("markdown", source, id=name, grade_id=name if role != "free" else "")
    return ReleasedCell(cell, role, {}, name, source)


def test_text_is_recognised_with_neither_ids_nor_the_same_links_and_numbers():
    slots = (
        slot("free", "Lee [la lección](../a_(b).ipynb).", "a"),
        slot("given", "### Pregunta 1 (1 punto)", "b"),
        slot("given", "### Pregunta 2 (1 punto)", "c"),
        slot("written", "Responde con [la lección](../a.ipynb).", "d"),
    )
    texts = ["Lee la lección.", "### Pregunta 3 (2.5 puntos)", "### Pregunta 4 (2 puntos)"]
    found = [
        *(Cell("markdown", text) for text in texts),
        Cell("markdown", "Responde con la lección.", "", "d"),
    ]
    notebook, _ = repair(found, slots)
    assert [placed.slot for placed in notebook] == list(slots)
    assert notebook[-1].blank
    assert not notebook[-1].misplaced


def test_an_id_in_the_metadata_finds_its_cell():
    stored = {"cell_type": "markdown", "source": "Curso 2028", "metadata": {"id": "cabecera"}}
    banner = slot("free", "Redes neuronales", "cabecera")
    assert [placed.slot for placed in repair([Cell.parse(stored)], (banner,))[0]] == [banner]


@pytest.mark.parametrize(
    ("stub", "answer"), [("Error: 0", "Error: 0.25"), ("[Mi vídeo](aquí)", "[Mi vídeo](https://example.org)")]
)
def test_a_number_or_a_link_filled_in_is_an_answer(stub, answer):
    (placed,), _ = repair([Cell("markdown", answer, "", "a")], (slot("written", stub, "a"),))
    assert not placed.blank
    assert placed.cell.source == answer


def test_a_number_changed_in_locked_code_is_still_an_edit():
    given = ReleasedCell(Cell("code", "n = 1", "a", "a"), "given", {}, "a", "n = 1")
    notebook, notes = repair([Cell("code", "n = 2", "a", "a")], (given,))
    assert [placed.cell.source for placed in notebook] == ["n = 2", "n = 1"]
    assert "modificadas" in notes[0]
