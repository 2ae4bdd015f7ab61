"""Making a course directory, and the student versions."""

import json
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading import plugins
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout.generation import generate
from tests.declared import ASSIGNMENTS, is_as_shipped
from tests.grading.helpers import PLAIN, XOR, contents, nbgrader, solved, submit, write_plain_master


def _tree(folder):
    return {path.relative_to(folder): data for path, data in contents(folder).items()}


def _edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def solutions(tmp_path):
    write_plain_master(tmp_path / "solutions")
    return tmp_path / "solutions"


def test_a_course_releases_the_shipped_notebooks_also_after_generating_again(tmp_path):
    made = init(tmp_path / "Redes 2026")
    course, released = made.course, _tree(made.course.root / "release")
    assert made.created == ASSIGNMENTS
    assert set(released) == {Path(name, f"{name}.ipynb") for name in ASSIGNMENTS}
    assert all(is_as_shipped(course.release(name)) for name in ASSIGNMENTS)
    assert nbgrader(course, "generate_assignment", "*", "--force").returncode == 0
    assert _tree(course.root / "release") == released
    assert course.identity.course_id == "Redes_2026"
    assert stat.S_IMODE(course.root.stat().st_mode) == 0o700


def test_a_student_version_keeps_signatures_and_has_nothing_of_the_instructors(solutions, tmp_path):
    master = solutions / PLAIN / f"{PLAIN}.ipynb"
    notebook = json.loads(master.read_bytes())
    notebook["metadata"]["widgets"] = {"state": "MODELO"}
    notebook["cells"][8]["attachments"] = {"a.png": {"image/png": "MODELO"}}
    notebook["cells"][2]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "MODELO"}]
    master.write_text(json.dumps(notebook))
    for target in ("one", "two"):
        init(tmp_path / target, solutions)
    assert _tree(tmp_path / "one/release") == _tree(tmp_path / "two/release")
    text = (tmp_path / "one/release" / PLAIN / master.name).read_text("utf-8")
    assert not [word for word in ("MODELO", "RÚBRICA", "OCULTO") if word in text]
    stub = "def doble(x):\n    # Escribe aquí tu código\n    raise NotImplementedError"
    assert "".join(json.loads(text)["cells"][3]["source"]) == stub
    assert (tmp_path / "one/release" / PLAIN / "datos.txt").exists()


def _masters_rows(course):
    """What the gradebook has of its masters, with the ids of the cells that can have grades."""
    queries = [
        "SELECT name, assignment_id, kernelspec FROM notebook",
        "SELECT name, notebook_id, cell_type, locked, source, checksum FROM source_cell",
        "SELECT * FROM base_cell",
        "SELECT * FROM grade_cells",
        "SELECT * FROM solution_cells",
        "SELECT * FROM task_cells",
    ]
    with closing(sqlite3.connect(course.gradebook_file)) as database:
        return [set(database.execute(query)) for query in queries]


def test_the_gradebook_gets_the_rows_that_nbgrader_would_write(new_course, monkeypatch):
    ours, theirs = new_course(), new_course()
    for course in ours, theirs:
        _edit(course.source(PLAIN), '"points": 3', '"points": 2.5')
        _edit(course.source(PLAIN), '"grade_id": "efecto"', '"grade_id": "otro"')
    before = _masters_rows(ours)
    generate(ours, PLAIN)
    monkeypatch.setattr(plugins, "_SaveAtOnce", plugins.SaveCells)
    generate(theirs, PLAIN)
    assert _masters_rows(ours) == _masters_rows(theirs) != before


def test_init_again_changes_nothing(course):
    submit(course, "ana", solved(course))
    _edit(course.source(XOR), "La sigmoide", "Mi sigmoide")
    _edit(course.root / "nbgrader_config.py", "# La versión", "# Mi versión")
    before = contents(course.root)
    assert init(course.root, only=[XOR]).kept == (XOR,)
    assert contents(course.root) == before


def test_a_newer_master_replaces_only_one_that_no_one_has_touched_or_answered(course, solutions):
    master = solutions / PLAIN / f"{PLAIN}.ipynb"
    _edit(master, "¿Por qué?", "¿Y por qué?")
    assert init(course.root, solutions).updated == (PLAIN,)
    assert "¿Y por qué?" in course.release(PLAIN).read_text("utf-8")
    submit(course, "ana", solved(course, PLAIN), PLAIN)
    _edit(master, "¿Y por qué?", "¿Cómo?")
    assert init(course.root, solutions).kept == (PLAIN,)


def test_solutions_can_be_added_later_and_are_not_lost(tmp_path):
    course = init(tmp_path / "curso", only=[XOR]).course
    assert init(course.root, Path(__file__).parents[2] / "solutions", only=[XOR]).updated == (XOR,)
    assert init(course.root, only=[XOR]).kept == (XOR,)
    assert "Respuesta modelo" in course.source(XOR).read_text("utf-8")
    assert is_as_shipped(course.release(XOR))


def test_a_master_that_nbgrader_refuses_replaces_nothing(course, solutions):
    before = contents(course.root)
    _edit(solutions / PLAIN / f"{PLAIN}.ipynb", "### END SOLUTION", "")
    with pytest.raises(CourseError, match=f"«{PLAIN}».*no end solution"):
        init(course.root, solutions)
    assert contents(course.root) == before


def test_what_cannot_be_a_course_is_refused(tmp_path):
    (tmp_path / "gradebook.db").touch()
    for directory, solutions, words in (
        (tmp_path, None, "otro curso"),
        (tmp_path / "gradebook.db", None, "es un archivo"),
        (tmp_path / "a[1]", None, "signos"),
        (tmp_path / "new", tmp_path / "nowhere", "no hay tareas"),
    ):
        with pytest.raises(CourseError, match=words):
            init(directory, solutions)
    with pytest.raises(CourseError, match="nnetcourse init"):
        Course.open(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["gradebook.db"]
