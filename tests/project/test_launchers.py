"""The students' wheel, and the scripts that open it with no environment to activate."""

import ast
import base64
import csv
import hashlib
import io
import os
import re
import shutil
import site
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest

from nnetcourse.grading.course import policy
from nnetcourse.grading.handout import kit, launchers
from nnetcourse.grading.handout.wheel import GRADING_ONLY, for_students, name_of
from nnetcourse.paths import COURSE
from nnetcourse.subject import settings

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = PROJECT["dependencies"]
#: What students need although no module of theirs names it.
LOADED_BY_OTHERS = {"jupyterlab-language-pack-es-es", "matplotlib-inline", "openpyxl"}
#: The module behind an extra, which says what to install.
OPTIONAL = "nnetcourse/sklearn.py"
#: Stands for uv: it works offline only once it has run online.
UV = """#!/bin/sh
echo "$PWD|$*" >> "$HOME/calls"
case "$*" in
*--offline*) [ -e "$HOME/cached" ] ;;
*) [ ! -e "$HOME/unplugged" ] && : > "$HOME/cached" ;;
esac
"""


def files_of(name):
    subject = policy.Subject.model_validate(settings(COURSE) | {"nombre": name})
    return launchers.files(subject, {})


def students_wheel():
    (found,) = (file for file in files_of("Redes").items() if file[0].endswith(".whl"))
    return found


def imported_by_students():
    """Each module of the kit, with each dotted name that it imports."""
    for name, content in kit.files().items():
        for node in ast.walk(ast.parse(content)) if name.endswith(".py") else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((name, prefix + alias.name) for alias in node.names)


def test_students_get_the_libraries_that_their_modules_import_and_no_other():
    homes, own = packages_distributions(), {"nnetcourse", *sys.stdlib_module_names}
    needed = (dotted for name, dotted in imported_by_students() if name != OPTIONAL)
    tops = {dotted.partition(".")[0] for dotted in needed} - own
    used = {homes.get(top, [top])[0].lower().replace("_", "-") for top in tops}
    used -= set(map(name_of, requires("matplotlib"))) - set(map(name_of, DECLARED))
    assert used | LOADED_BY_OTHERS == set(map(name_of, for_students(DECLARED)))
    assert set(map(name_of, DECLARED)) >= GRADING_ONLY


def test_only_the_command_line_names_what_students_lack():
    assert {name for name, dotted in imported_by_students() if dotted.startswith("nnetcourse.grading")} <= {
        "nnetcourse/cli.py"
    }


def test_the_record_lists_every_file_with_its_hash():
    archive = zipfile.ZipFile(io.BytesIO(students_wheel()[1]))
    (record,) = (name for name in archive.namelist() if name.endswith("/RECORD"))
    rows = list(csv.reader(io.StringIO(archive.read(record).decode())))
    assert [row[0] for row in rows] == archive.namelist()
    for name, digest, size in rows[:-1]:
        assert base64.urlsafe_b64decode(f"{digest[7:]}=") == hashlib.sha256(archive.read(name)).digest()
        assert int(size) == len(archive.read(name))
    assert b"Permission is hereby granted" in archive.read(record.replace("RECORD", "licenses/LICENSE"))
    needs = re.findall(r"Requires-Dist: (.*)", archive.read(record.replace("RECORD", "METADATA")).decode())
    assert "jupyterlab" in map(name_of, needs)
    assert set(PROJECT["optional-dependencies"]["sklearn"]) <= set(needs), "lesson 13 imports it"
    assert not {"nbgrader", "jupyterhub", "pytest"} & set(map(name_of, needs))


def test_other_code_is_another_version_and_the_same_code_the_same_bytes(monkeypatch):
    before, code = files_of("Redes"), kit.files()
    assert files_of("Redes") == before
    monkeypatch.setattr(kit, "files", lambda: code | {"nnetcourse/errors.py": b"# changed"})
    after = files_of("Redes")
    (name,) = after.keys() - before.keys()
    assert [file for file in after if name.encode() in after[file]] == [f for f in after if "Abrir" in f]


def test_the_courses_name_is_only_text():
    name = 'Año "1" & %PATH% $(id) @WHEEL@ {0}'
    plain, odd = files_of("Redes"), files_of(f"{name}\r\n")
    assert [file for file in odd if odd[file] != plain[file]] == ["LEEME.txt"]
    assert odd["LEEME.txt"].decode("utf-8-sig").splitlines()[0] == name


def test_no_step_needs_what_powershell_blocks():
    files = files_of("Redes")
    scripts = [name for name in files if name.startswith("Abrir")]
    for text in (files["LEEME.txt"].decode(), (ROOT / "docs/estudiante.md").read_text(encoding="utf-8")):
        assert not re.search(r"activ|venv|\.ps1|ExecutionPolicy", text, re.IGNORECASE)
        assert [name for name in scripts if name not in text] == []


def test_cmd_can_read_its_script():
    """It loses its place at a bare line feed, and reads accents in the console's code page."""
    script = files_of("Redes")["Abrir-en-Windows.cmd"]
    assert script.count(b"\n") == script.count(b"\r\n")
    assert script[: script.index(b"chcp 65001")].isascii()
    assert set(re.findall(rb"goto (\w+)", script)) == set(re.findall(rb"\n:(\w+)", script))


def test_windows_compiles_nothing_and_starts_no_program_that_uv_has_made():
    """Smart App Control blocks an unsigned ``nnetcourse.exe``."""
    script = files_of("Redes")["Abrir-en-Windows.cmd"].decode()
    assert re.search(r'set "opciones=--no-build --python cpython-3\.\d+-windows-x86_64-none --from ', script)
    started = re.findall(r"^uv tool run (?:--offline )?(\S+ \S+ \S+ \S+ \S+)", script, re.MULTILINE)
    assert started == ["%opciones% python -P -m nnetcourse"] * 3


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs the students' wheel as the scripts do, with this environment's libraries but not its package."""
    folder, (name, contents) = tmp_path_factory.mktemp("wheel"), students_wheel()
    (folder / name).write_bytes(contents)
    pip = ["-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-compile", "--target", "site", name]
    subprocess.run([sys.executable, *pip], cwd=folder, check=True)
    path = os.pathsep.join([str(folder / "site"), *site.getsitepackages()])

    def run(*arguments):
        line = [sys.executable, "-S", "-P", "-m", "nnetcourse", *arguments]
        environment = os.environ | {"PYTHONPATH": path, "HOME": str(folder)}
        return subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True, timeout=60)

    return run


@pytest.mark.parametrize("words", ["demo", "init curso", "grade tarea0_xor", "history"])
def test_an_instructors_command_says_what_the_students_wheel_lacks(installed, words):
    done = installed(*words.split())
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: «nnetcourse {words.split()[0]}» es una orden del profesorado")


def test_lab_with_no_handout_says_where_to_run_it(installed):
    done = installed("lab", "--no-browser")
    assert done.returncode == 1
    assert "en la carpeta «reparto»" in done.stderr


@pytest.fixture
def start(tmp_path):
    """Opens the script from elsewhere, with uv where its installer leaves it, which is not yet on PATH."""
    folder, tools = tmp_path / "Año 1 (redes) & $más", tmp_path / ".local/bin"
    folder.mkdir()
    tools.mkdir(parents=True)
    for name, content in files_of("Redes").items():
        (folder / name).write_bytes(content)
    (tools / "uv").write_text(UV)
    (tools / "uv").chmod(0o755)
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))

    def run(*arguments):
        (tmp_path / "calls").write_text("")
        line = ["/bin/sh", folder / "Abrir-en-Linux.sh", *arguments]
        environment = {"HOME": str(tmp_path), "PATH": str(tmp_path)}
        done = subprocess.run(line, cwd="/", env=environment, input="", capture_output=True, text=True)
        return done, (tmp_path / "calls").read_text().splitlines()

    return run


def test_only_the_first_start_needs_the_network(start, tmp_path):
    (tmp_path / "unplugged").touch()
    done, calls = start()
    assert (done.returncode, "Comprueba la conexión" in done.stderr) == (1, True)
    assert not any(" lab" in call for call in calls)

    (tmp_path / "unplugged").unlink()
    done, calls = start("--port", "8890")
    assert (done.returncode, "Preparando" in done.stdout) == (0, True)
    assert calls[-1].startswith(f"{next(tmp_path.glob('Año*'))}|tool run ")
    assert calls[-1].endswith(
        f"--from ./{students_wheel()[0]} --offline python -P -m nnetcourse lab --port 8890"
    )
    assert all(" --no-build " in call for call in calls)

    done, calls = start()
    assert (done.returncode, done.stdout) == (0, "")
    assert calls[-1].endswith(" lab")
    assert all("--offline" in call for call in calls)


@pytest.mark.parametrize(
    ("lost", "advice"), [(".local/bin/uv", "uv/install.sh | sh"), ("*/*.whl", "Descomprime el zip entero")]
)
def test_the_script_says_what_is_missing(start, tmp_path, lost, advice):
    next(tmp_path.glob(lost)).unlink()
    done, calls = start()
    assert (done.returncode, calls) == (1, [])
    assert advice in done.stderr
