"""The product as its users get it: installed in a new environment, and run far from the checkout."""

import csv
import os
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from nnetcourse.files import files_in
from tests.declared import is_as_shipped

ROOT = Path(__file__).parents[2]


def notebooks(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*.ipynb")}


def pip_install(python, *arguments):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", *offline, *arguments], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built through the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture
def run(wheel, tmp_path):
    """Runs a command of a new environment. It borrows this one's dependencies, so nothing is downloaded."""
    prefix = tmp_path / "venv"
    venv.create(prefix, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": prefix, "platbase": prefix})
    (Path(paths["purelib"]) / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    environment = os.environ | {"PYTHONPATH": "", "JUPYTER_PATH": str(Path(sys.prefix, "share", "jupyter"))}

    def run(command, *arguments, cwd=tmp_path):
        line = [Path(paths["scripts"], command), *arguments]
        done = subprocess.run(line, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    pip_install(Path(paths["scripts"], "python"), wheel)
    assert str(prefix) in run("python", "-c", "from nnetcourse.paths import COURSE; print(COURSE)")
    return run


def test_a_git_url_installs_the_same_files_as_the_wheel(wheel, tmp_path):
    """So it does all that the wheel does. The repository has this working tree, committed or not."""
    repository = tmp_path / "repository.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=a", "-c", "user.email=a@a"]
    subprocess.run([*git, "add", "--all"], cwd=ROOT, check=True)
    subprocess.run([*git, "commit", "--quiet", "--message", "all"], cwd=ROOT, check=True)

    def installed(source, folder):
        pip_install(sys.executable, "--target", folder, source)
        files = (path for path in files_in(folder) if path.name not in ("direct_url.json", "RECORD"))
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    expected = installed(wheel, tmp_path / "wheel")
    assert {"bin/nnetcourse", "nnetcourse/course/curso.toml"} <= expected.keys()
    assert installed(f"git+{repository.as_uri()}", tmp_path / "git") == expected


def test_demo_and_init(run, tmp_path):
    run("nnetcourse", "demo", "demo")
    (grades,) = (tmp_path / "demo").rglob("grades/tarea0_xor.csv")
    with grades.open(encoding="utf-8") as stream:
        graded = [row for row in csv.DictReader(stream) if row["nota"]]
    marks = {float(row["nota"]) for row in graded}
    assert (min(marks), max(marks)) == (0, 10)
    assert len(marks) > 2
    for row in graded:
        assert (
            grades.parents[1] / "feedback" / row["estudiante"] / "tarea0_xor" / "tarea0_xor.html"
        ).exists()

    enabled = tmp_path / "venv/etc/jupyter/jupyter_server_config.d/nnetcourse.json"
    assert '"nnetcourse.grading.web": true' in enabled.read_text()

    run("nnetcourse", "init", "curso")
    course, released = tmp_path / "curso", notebooks(tmp_path / "curso" / "release")
    assert len(released) == len(list(ROOT.glob("solutions/*/*.ipynb")))
    assert all(is_as_shipped(course / "release" / path) for path in released)
    run("python", "-m", "nbgrader", "generate_assignment", "*", "--force", cwd=course)
    assert notebooks(course / "release") == released
