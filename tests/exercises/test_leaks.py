"""Nothing that reaches students holds a master solution, a rubric or a model answer."""

import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.exercises.helpers import GRADED, ROOT, leaks, notebook


def test_the_search_finds_what_the_masters_hold():
    for assignment in GRADED:
        text = (ROOT / "solutions" / assignment / f"{assignment}.ipynb").read_text(encoding="utf-8")
        written = {cell.id for cell in notebook(assignment).cells if "Rúbrica" in cell.source}
        found = {name for where, name in leaks("master.ipynb", text) if where == assignment}
        assert written < found


def test_the_course_folder_and_the_docs():
    for path in [*(ROOT / "course").rglob("*.ipynb"), *(ROOT / "docs").glob("*.md")]:
        assert not leaks(path.name, path.read_text(encoding="utf-8")), path


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-d", folder], cwd=ROOT, check=True)
    with (
        zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel,
        tarfile.open(next(folder.glob("*.gz"))) as sdist,
    ):
        return {
            "wheel": {name: wheel.read(name) for name in wheel.namelist()},
            "sdist": {member.name: sdist.extractfile(member).read() for member in sdist if member.isfile()},
        }


@pytest.mark.parametrize("kind", ["wheel", "sdist"])
def test_the_archives(archives, kind):
    files = archives[kind]
    for needed in "declaraciones/hormigon.csv", *(f"tareas/{name}/{name}.ipynb" for name in GRADED):
        assert any(name.endswith(needed) for name in files), needed
    for name, content in files.items():
        assert not {"solutions", "tests", "benchmarks"} & set(name.split("/"))
        assert not leaks(name, content.decode(errors="ignore")), name
