"""Courses that were made by following the guides of two releases; ``data/make_*.py`` say what is in them."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbformat import read

from nnetcourse import workspace
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import policy, records
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import years
from tests.colab.runtime import printed
from tests.grading.helpers import needs_isolation, submit
from tests.handout.helpers import ROOT, rule, solution_of
from tests.office.helpers import XOR, rows_of
from tests.term.helpers import Office, Terminal

pytestmark = needs_isolation
OWN = "tarea5_error"


def unpacked(name, folder):
    with tarfile.open(Path(__file__).parent / "data" / f"{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return Office(Course.open(folder / "mi_curso"), folder)


def tables(office):
    """The assignments' tables of grades, which are then deleted."""
    paths = {name: office.course.root / "grades" / f"{name}.csv" for name in office.course.assignments()}
    found = {name: rows_of(path) for name, path in paths.items() if path.exists()}
    for name in found:
        paths[name].unlink()
    return found


def after(office, command, names):
    for name in names:
        office.run(command, name)
    return tables(office)


@pytest.mark.parametrize(("name", "graded"), [("format1_own", 2), ("format2", 7)])
def test_grades_are_identical_also_after_upgrading_and_grading_again(name, graded, tmp_path):
    office = unpacked(name, tmp_path)
    course, expected = office.course, tables(office)
    assert len(expected) == graded
    assert after(office, "export", expected) == expected
    assert after(office, "grade", expected) == expected
    handed_out = {name: solution_of(course, name) for name in expected if course.release(name).exists()}

    init(course.root, ROOT / "solutions")
    if name == "format2":
        rule(course, "tareas", OWN, archivos=["serie_1.csv"])
    office.run("build")
    assert after(office, "grade", expected) == expected

    for assignment, notebook in handed_out.items():
        submit(course, "nueva", notebook, assignment)
        office.run("grade", assignment)
        results = records.load(course, "nueva", assignment).cells
        in_code = [cell for cell in results if cell.kind != "written" and "calculo" not in cell.cell]
        assert in_code
        assert [cell.points for cell in in_code] == [cell.maximum for cell in in_code], assignment


def test_a_file_that_is_no_longer_handed_out_is_named_and_a_student_keeps_her_work(tmp_path):
    office = unpacked("format2", tmp_path)
    rule(office.course, "curso", tareas=[XOR, OWN])
    assert f'bajo [tareas.{OWN}], archivos = ["apuntes.pdf", "esperado.txt", "serie_1.csv"]' in office.run(
        "build", status=1
    )
    rule(office.course, "tareas", OWN, archivos=["serie_1.csv"])
    assert f'bajo [tareas.{OWN}], archivos = ["apuntes.pdf", "esperado.txt"]' in office.run("build")
    given = {path.name for path in (office.course.root / "reparto" / "tareas" / OWN).iterdir()}
    assert given == {f"{OWN}.ipynb", "medidas.csv", "serie_1.csv", "utiles.py"}
    assert (office.course.root / "reparto" / "lecciones" / "alturas.csv").exists()

    work = (home := tmp_path / "alumna") / "tareas" / XOR / f"{XOR}.ipynb"
    before = work.read_bytes()
    done = workspace.update(home, source=office.course.root / "reparto")
    assert (work.read_bytes(), home / "lecciones" / "08_xor.ipynb" in done.replaced) == (before, True)


@pytest.mark.parametrize(("name", "assignment", "checks"), [("format2", OWN, 1), ("format1_own", XOR, 4)])
def test_a_notebook_handed_out_then_still_runs(name, assignment, checks, tmp_path):
    course = unpacked(name, tmp_path).course
    folder = shutil.copytree(course.release(assignment).parent, tmp_path / "casa")
    (path := folder / f"{assignment}.ipynb").write_text(json.dumps(solution_of(course, assignment)))
    done = NotebookClient(read(path, 4), allow_errors=False).execute(cwd=str(folder))
    assert printed(done).count(": correcto.") >= checks


def test_the_decisions_of_the_rules_file_move_to_the_journal(tmp_path, monkeypatch):
    unpacked("format2", tmp_path)
    office = unpacked("format2_decisions", tmp_path)
    course, expected, before = office.course, tables(office)[XOR], office.sheet("Notas", "notas")
    assert f"«sigmoide» de {XOR} (valía 2)" in years.notes(course)[1]
    office.run("export")
    assert rows_of(course.root / "grades" / f"{XOR}.csv") == expected
    assert [row[:-2] for row in office.sheet("Notas", "notas")] == [row[:-2] for row in before]
    assert "example.org" not in policy.written(course)
    history = office.run("history")
    for words in ("Prórroga: martes, 6 de octubre", "Comentario: Examen oral.", "Falta el apartado b."):
        assert history.count(words) == 1
    # What that release had sent to Moodle counts as returned.
    monkeypatch.setattr("sys.stdin", Terminal(""))
    assert "5 → 4" in office.run("mark", XOR, "carla@example.org", 4, status=1)
