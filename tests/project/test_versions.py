"""The versions that pyproject.toml declares: the lowest work, and students need no compiler for any."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from nnetcourse.grading.course import policy
from nnetcourse.grading.handout import launchers
from nnetcourse.paths import COURSE
from nnetcourse.subject import settings
from tests.grading.test_demo import assert_expected_grades

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
LOWEST = os.environ.get("NNETCOURSE_LOWEST_PYTHON", "")

needs_lowest = pytest.mark.skipif(
    not LOWEST, reason="NNETCOURSE_LOWEST_PYTHON names no Python: see docs/architecture.md"
)
needs_index = pytest.mark.skipif(
    not os.environ.get("NNETCOURSE_ONLINE"), reason="NNETCOURSE_ONLINE does not let uv ask the package index"
)


def bounds(lines, operator):
    """By library, the version that follows ``operator`` in its requirement."""
    return {
        needed.name: Version(each.version)
        for needed in map(Requirement, lines)
        for each in needed.specifier
        if each.operator == operator
    }


def test_every_dependency_has_a_lower_bound():
    lines = [*PROJECT["dependencies"], *(line for extra in EXTRAS.values() for line in extra)]
    assert {Requirement(line).name for line in lines} - set(bounds(lines, ">=")) == {"nnetcourse"}


def lowest(*arguments, cwd):
    """What the Python with the lowest versions prints. It runs its own installation of this package."""
    done = subprocess.run([LOWEST, "-I", *arguments], cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_lowest
def test_the_lower_bounds_are_what_is_installed(tmp_path):
    """A bound that another library pushes up would never be tried."""
    declared = bounds([*PROJECT["dependencies"], *EXTRAS["sklearn"]], ">=")
    ask = "import importlib.metadata as m, json, sys; print(json.dumps(list(map(m.version, sys.argv[1:]))))"
    installed = json.loads(lowest("-c", ask, *declared, cwd=tmp_path))
    assert dict(zip(declared, map(Version, installed), strict=True)) == declared


@needs_lowest
def test_demo_on_the_lowest_versions(tmp_path):
    lowest("-m", "nnetcourse", "demo", "demo", cwd=tmp_path)
    assert_expected_grades(tmp_path / "demo")


@needs_lowest
def test_slides_on_the_lowest_versions(tmp_path):
    lowest("-m", "nnetcourse", "slides", "7", "-o", "deck.html", cwd=tmp_path)
    slides = re.search(r"(?s)<main.*</main>", (tmp_path / "deck.html").read_text(encoding="utf-8"))[0]
    assert slides.count("<math") + slides.count("<svg") > 50
    assert slides.count("$") == 0, "a formula was not read"


@needs_index
@pytest.mark.parametrize(
    "platform",
    [
        "x86_64-apple-darwin",
        "aarch64-apple-darwin",
        "x86_64-pc-windows-msvc",
        "x86_64-manylinux_2_28",
        "aarch64-manylinux_2_28",
    ],
)
def test_the_students_libraries_have_wheels(platform, tmp_path):
    files = launchers.files(policy.Subject.model_validate(settings(COURSE)), {})
    (name,) = (name for name in files if name.endswith(".whl"))
    (tmp_path / name).write_bytes(files[name])
    python = re.search(rb"--python (\S+)", files["Abrir-en-macOS.command"])[1].decode()
    command = [
        "uv",
        "pip",
        "compile",
        "--no-build",
        "--python-platform",
        platform,
        "--python-version",
        python,
        "-",
    ]
    done = subprocess.run(command, input=f"./{name}", cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert {"jupyterlab", "scikit-learn"} <= set(re.findall(r"^(\S+)==", done.stdout, re.MULTILINE))
