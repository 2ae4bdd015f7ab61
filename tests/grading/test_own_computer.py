"""What passes on the student's computer earns its points here, or a person is asked to look."""

import json
import re
import subprocess
import sys
from contextlib import closing

import pytest
from nbformat import v4

from nnetcourse.demo.sample_class import RIGHT
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.course import records
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.standings import Standings
from nnetcourse.grading.sandbox import launcher
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.grading.sandbox.session import Session
from nnetcourse.grading.sandbox.supervisor import Overrun
from tests.grading.helpers import XOR, graded_text, needs_isolation, position, solved, submit, with_cells
from tests.grading.test_isolation import _printed

pytestmark = [needs_isolation, pytest.mark.usefixtures("fresh_sandbox")]

WRONG = "def sigmoide(z):\n    return z"
#: Each works only on the student's computer.
LOCAL = {
    "input": "nombre = input('¿Nombre? ')\nprint(nombre)",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "own-file": "datos = np.loadtxt('C:/Users/yo/datos.txt')",
    "asks-for-ever": "while True:\n    try: n = int(input()); break\n    except: pass",
    "much-memory": "grande = np.ones(10**9)",
}
#: Each comes after the answers, and spoils one.
SCRATCH = {
    "rebinds": "x = 2\nsigmoide = sigmoide(x)",
    "resets": "%reset -f",
    "deletes": "del np, epoca",
    "redefines": WRONG,
    "takes-our-names": "semilla = resumen = demostrar = 1",
}


def disabled(notebook, name, kind, instead):
    at = position(notebook, name)
    notebook["cells"][at]["cell_type"] = kind
    notebook["cells"][at:at] = map(v4.new_code_cell, instead)
    return notebook


def passed_at_home(notebook, name="sigmoide"):
    output = v4.new_output("stream", text=f"✓ {name}: correcto.\n")
    notebook["cells"][position(notebook, f"{name}-test")]["outputs"] = [output]
    return notebook


def full_marks(course):
    uses_import = "from numpy import exp\ndef sigmoide(z):\n    return 1 / (1 + exp(-z))"
    notebooks = {name: solved(course, sigmoide=f"{code}\n{uses_import}") for name, code in LOCAL.items()}
    for name, code in SCRATCH.items():
        notebooks[f"{name}-at-the-end"] = with_cells(solved(course), code)
        notebooks[f"{name}-before-the-summary"] = with_cells(solved(course), code, after="epoca-test")
    for kind in ("raw", "markdown"):
        notebooks[kind] = disabled(solved(course, sigmoide=WRONG), "sigmoide", kind, [RIGHT["sigmoide"]])
    late_helper = solved(course, sigmoide="def sigmoide(z):\n    return 1 / (UNO + np.exp(-z))")
    return notebooks | {
        "edited-a-locked-cell": solved(
            course,
            datos="w_inicial = 1",
            sigmoide="def sigmoide(z):\n    return 1 / (w_inicial + np.exp(-z))",
        ),
        "only-changed-type": disabled(solved(course), "sigmoide", "markdown", []),
        "mended-below": with_cells(
            with_cells(solved(course, sigmoide=WRONG), RIGHT["sigmoide"], after="epoca-test"), "%reset -f"
        ),
        "mended-at-the-end": with_cells(solved(course, sigmoide=WRONG), RIGHT["sigmoide"]),
        "helper-below": with_cells(late_helper, "UNO = 1", after="epoca-test"),
    }


def doubtful(course):
    """By student, the notebook and whether a person must look at it."""
    library = "def sigmoide(z):\n    import solo_en_casa\n    return solo_en_casa.f(z)"
    default = (
        "uno = 0\nuno = float(open('C:/uno.txt').read())\ndef sigmoide(z): return 1 / (uno + np.exp(-z))"
    )
    answers = {
        "library": (library, True),
        "newer-python": ("def sigmoide[T](z: T):\n    return 1 / (1 + np.exp(-z)) $", True),
        "file": (default, True),
        "dies": ("import os\ndef sigmoide(z):\n    os.kill(os.getpid(), 9)", True),
        "wrong": (WRONG, False),
        "stub": ("def sigmoide(z):\n    raise NotImplementedError", False),
        "delegates": ("from nnetcourse import logistic as sigmoide\ninput()", False),
    }
    notebooks = {
        name: (passed_at_home(solved(course, sigmoide=a)), look) for name, (a, look) in answers.items()
    }
    return notebooks | {
        "failed-at-home-too": (solved(course, sigmoide=library), False),
        "wrong-then-reset": (with_cells(solved(course, sigmoide=WRONG), "%reset -f"), False),
    }


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    for student, notebook in (full_marks(course) | {k: v[0] for k, v in doubtful(course).items()}).items():
        submit(course, student, json.loads(json.dumps(notebook)))
    grade(course, XOR, progress=False)
    return course


def standing(course, student):
    with opened(course, "test") as term:
        return Standings(term, XOR).of(student)


def test_the_answers_earn_everything(graded):
    expected = dict.fromkeys(full_marks(graded), 8)
    assert {
        name: sum(c.points or 0 for c in records.load(graded, name, XOR).cells) for name in expected
    } == expected
    assert graded_text(graded, "takes-our-names-before-the-summary").count("error medio") == 2
    assert "ModuleNotFoundError" in graded_text(graded, "colab")


def test_a_person_looks_only_where_the_failure_may_be_ours(graded):
    expected = {name: "revisar" if look else "calificada" for name, (_, look) in doubtful(graded).items()}
    assert {name: standing(graded, name).state for name in expected} == expected
    assert "«sigmoide» aparece superado" in standing(graded, "file").motive
    assert "FileNotFoundError" in standing(graded, "file").motive
    assert standing(graded, "wrong-then-reset").items[0].result.verdict == "wrong"
    assert "Esto no es un cero" in graded.feedback("file", XOR).read_text()


@pytest.mark.parametrize(("student", "points"), [("library", 1), ("dies", 0)])
def test_and_their_mark_settles_it(graded, student, points):
    mark(graded, XOR, student, points, "sigmoide")
    assert standing(graded, student).grade == 7 + points


@pytest.fixture(scope="module")
def sandbox():
    with closing(launcher.Launcher([], Limits(disk_mb=4), [], isolate=True)) as started:
        yield started


ORDINARY = {
    "pool": "import multiprocessing as m\nwith m.Pool() as p: print(sum(p.map(abs, [-3, 4])))",
    "spawned pool": "import multiprocessing as m\n"
    "with m.get_context('spawn').Pool(1) as p: print(p.apply(abs, [-7]))",
    "executor": "from concurrent.futures import ProcessPoolExecutor\ndef f(x): return x + 1\n"
    "with ProcessPoolExecutor() as p: print(p.submit(f, 6).result())",
    "shared value": "import multiprocessing as m\nv = m.Value('i', 0)\ndef f():\n"
    "    for _ in range(3500):\n        with v.get_lock(): v.value += 1\n"
    "ps = [m.Process(target=f) for _ in 'ab']\n[p.start() for p in ps]; [p.join() for p in ps]\n"
    "print(v.value // 1000)",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory as S\n"
    "a = S(create=True, size=1); a.buf[0] = 7; b = S(a.name); print(b.buf[0]); a.unlink()",
    "joblib": "from joblib import Parallel, delayed\nfrom nnetcourse import logistic\n"
    "print(int(14 * Parallel(2)([delayed(logistic)(0)])[0]))",
    "ending a child": "import subprocess\np = subprocess.Popen(['sleep', '9']); p.terminate()\n"
    "print(p.wait() + 22)",
    "copies": "import os, shutil\nos.mkdir('d'); open('a', 'w').write('7')\nshutil.copy('a', 'b')\n"
    "shutil.copy2('b', 'd'); shutil.copytree('d', 'e'); shutil.move('e', 'f'); shutil.rmtree('d')\n"
    "import pathlib; pathlib.Path('a').touch(); print(open('f/b').read())",
    "sqlite": "import sqlite3\nfor mode in ('wal', 'delete'):\n    db = sqlite3.connect(mode)\n"
    "    db.executescript(f'pragma journal_mode={mode}; create table t(x); insert into t values (7)')\n"
    "    db.close()\nprint(*sqlite3.connect('wal').execute('select x from t').fetchone())",
    "shelve": "import shelve\nwith shelve.open('s') as s: s['a'] = 7\nprint(shelve.open('s')['a'])",
    "mapped file": "import numpy as np, os\nm = np.memmap('m', mode='w+', shape=9); os.remove('m')\n"
    "m[0] = 7; print(m[0])",
    "user": "import getpass, os\nprint(7 * (getpass.getuser() == os.getlogin() != ''))",
    "store": "x = 7\n%store x\ndel x\n%store -r\nprint(x)",
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_python_works(sandbox, name):
    with closing(Session(sandbox, {}, 20)) as session:
        assert _printed(session, ORDINARY[name]).splitlines()[-1] == "7"


def test_ipythons_last_values(sandbox):
    with closing(Session(sandbox, {}, 10)) as session:
        for source in ("3", "4"):
            session.run(source)
        assert _printed(session, "print(__, _, Out[min(Out)], In[-2])") == "3 4 3 4\n"


def test_what_is_now_allowed_reaches_nothing_outside(sandbox, tmp_path):
    (outside := tmp_path / "outside").write_text("intact")
    before = outside.stat()
    with subprocess.Popen(["sleep", "600"]) as victim, closing(Session(sandbox, {}, 10)) as session:
        attempts = {
            "signal": f"os.kill({victim.pid}, 0)",
            "the fork server": "os.kill(os.getppid(), 0)",
            "everyone": "os.kill(-1, 0)",
            "copy": f"shutil.copy({str(outside)!r}, 'a')",
            "mode": f"os.chmod(os.path.relpath({str(outside)!r}), 0o777)",
            "mode, by a program": f"subprocess.run(['chmod', '777', {str(outside)!r}], check=True)",
            "attributes": f"os.setxattr({str(outside)!r}, 'user.a', b'')",
            "database": f"sqlite3.connect({str(tmp_path / 'new.db')!r})",
            "a file with no name": "os.open('.', os.O_TMPFILE | os.O_RDWR)",
            "shared memory": "os.listdir('/dev/shm')",
            "the rules": f"open({str(sandbox.rules)!r}, 'w')",
        }
        session.run("import os, shutil, sqlite3, subprocess")
        try:
            assert [name for name, code in attempts.items() if not session.run(code)["error"]] == []
        finally:
            victim.kill()
    assert (list(tmp_path.iterdir()), outside.stat().st_mode) == ([outside], before.st_mode)


def test_files_kept_only_by_a_mapping_count_as_disk(sandbox):
    source = """
import ctypes, os
for name in 'abcde':
    with open(name, 'w+b', buffering=0) as file:
        file.write(bytes(2**21))
        ctypes.CDLL(None).mmap(None, ctypes.c_size_t(4096), 1, 1, file.fileno(), ctypes.c_long(0))
    os.remove(name)
"""
    with closing(Session(sandbox, {}, 10)) as session, pytest.raises(Overrun, match="disco"):
        session.run(source)


def test_grading_refuses_if_confinement_hides_the_libraries(course):
    """As on a disk where Landlock's rules do not take: here, one library is left out of them."""
    script = """
import sys, numpy, pathlib
from nnetcourse.cli import main
from nnetcourse.grading.autograde.blueprint import Blueprint
Blueprint.hidden = [pathlib.Path(numpy.__file__)]
sys.exit(main())
"""
    submit(course, "ana", solved(course))
    command = [sys.executable, "-c", script, "grade", XOR, "--course", course.root]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode and "no puede leer sus bibliotecas" in run.stderr and "numpy" in run.stderr
    assert records.load(course, "ana", XOR) is None


def test_a_wide_table_is_shown_whole(sandbox):
    code = (
        "import pandas as pd\npd.DataFrame({f'una columna de nombre largo {k}': [700 + k] for k in range(6)})"
    )
    with closing(Session(sandbox, {}, 20)) as session:
        (output,) = session.run(code)["outputs"]
    assert re.findall(r"70\d", output["data"]["text/plain"]) == [str(700 + k) for k in range(6)]
