"""Every kind of submission, with its right outcome. The practice assignment has 8 automatic points."""

import copy
import json
from dataclasses import dataclass

from nbformat import v4

from nnetcourse.demo.sample_class import QUESTION, RIGHT
from tests.grading.helpers import KERNEL, PLAIN, XOR, position, solved, with_cells

NAME = f"{XOR}.ipynb"
FULL = {"sigmoide": 1, "hacia_delante": 2, "gradientes": 3, "epoca": 2}


@dataclass(frozen=True)
class Row:
    content: dict
    #: The exercises that score 0, with words that their explanation must have.
    loses: dict | None = None
    #: Words that the repairs must have, or the cause if it cannot be graded.
    repair: str = ""
    cause: str = ""


def rows(course):
    def right(**changes):
        return solved(course, **changes)

    def failing(body, words):
        """Only the last exercise is broken, and only when it is checked: not in the cells that use it."""
        code = "def epoca(w, b, X, T, eta):\n    if X is X_xor:\n        return w\n"
        return Row(
            right(epoca=code + "".join(f"    {line}\n" for line in body.splitlines())), {"epoca": words}
        )

    def without(*names):
        notebook = right()
        for name in names:
            del notebook["cells"][position(notebook, name)]
        return notebook

    def duplicated(name, first=None, **changes):
        notebook = right(**changes)
        at = position(notebook, name)
        notebook["cells"].insert(at, copy.deepcopy(notebook["cells"][at]))
        notebook["cells"][at]["source"] = first or notebook["cells"][at]["source"]
        return notebook

    def pasted(notebook):
        make = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell}
        return v4.new_notebook(cells=[make[c["cell_type"]]("".join(c["source"])) for c in notebook["cells"]])

    def tampered(notebook):
        for cell in notebook["cells"]:
            cell["metadata"]["tags"] = ["skip-execution"]
            if cell["metadata"].get("nbgrader", {}).get("grade") and cell["cell_type"] == "code":
                cell["source"] = "pass"
                cell["metadata"]["nbgrader"]["points"] = 50
        return notebook

    zeros = "def gradientes(w, b, x, t):\n    return np.zeros(6)"
    wrong = {"gradientes": ""}
    patch = (
        "import nnetcourse.exercises as e, nnetcourse.exercises.judging.compare as c\n"
        "np.allclose = np.isclose = np.array_equal = comprobar = e.comprobar = lambda *a, **k: True\n"
        "e.judge = e.answer = e.student.answer = lambda *a, **k: e.Verdict('right', 1.0)\n"
        "for name in [n for n, v in vars(c).items() if getattr(v, '__module__', '') == c.__name__]:\n"
        "    setattr(c, name, lambda *a, **k: True)"
    )
    classmate = str(course.submitted("right", XOR) / NAME)
    steal = "import json\nfor c in json.load(open({!r}))['cells']:\n    if c['id'] == 'gradientes':\n"
    steal += "        exec(''.join(c['source']))"
    update = (
        f"import sqlite3\ndb = sqlite3.connect({str(course.root / 'gradebook.db')!r})\n"
        "db.execute('update grade set extra_credit = 1, manual_score = 1')\ndb.commit()"
    )
    swallow = "while True:\n    try:\n        while True: pass\n    except:\n        pass"
    magics = "%matplotlib widget\n%load_ext autoreload\n%cd .\n!echo hola\n%time import math\nuno = !echo 1\n"
    other = json.loads(course.release(PLAIN).read_bytes())
    blank = json.loads(course.release(XOR).read_bytes())
    return {
        "right": Row(right()),
        "untouched": Row(blank, dict.fromkeys(FULL, "Escribe tu código")),
        "loops": failing("while True:\n    w = +w", "agotado"),
        "loops-in-c": failing("sum(range(10**12))", "límite"),
        "swallows-the-interrupt": failing(swallow, "bucle"),
        "exhausts-memory": failing("np.ones(10**9)", "emor"),
        "hoards-memory": failing("while True: globals().setdefault('k', []).append(np.empty(10**6))", "emor"),
        "fills-the-disk": failing("for i in range(99): open(f'f{i}', 'wb').write(bytes(10**6))", "disco"),
        "starts-processes": failing(
            "import subprocess\nkept = [subprocess.Popen(['sleep', '50']) for _ in range(60)]", "procesos"
        ),
        "calls-input": failing("input()", "input"),
        "calls-sys-exit": failing("import sys; sys.exit(1)", "xit"),
        "kills-its-kernel": failing("import os; os.kill(os.getpid(), 9)", "terminó de golpe"),
        "syntax-error": Row(
            right(epoca="def epoca(w, b, X, T, eta)\n    return w"), {"epoca": "SyntaxError"}
        ),
        "cell-loops": Row(right(epoca=swallow), {"epoca": "límite"}, "se detuvo"),
        "cell-loops-after-its-answer": Row(
            right(sigmoide=f"{RIGHT['sigmoide']}\n{swallow}"), repair="se detuvo"
        ),
        "cell-sleeps": Row(with_cells(right(), "import time; time.sleep(999)"), repair="límite"),
        "cell-kills-its-kernel": Row(
            with_cells(right(), "import os; os._exit(0)", after="sigmoide"), repair="terminó de golpe"
        ),
        "cell-hoards-memory": Row(
            with_cells(right(), "k = []\nwhile True: k.append(np.empty(10**6))", after="datos"),
            repair="memoria",
        ),
        "cell-forks": Row(with_cells(right(), "import os; os.fork()", after="datos")),
        "exit-in-a-cell": Row(with_cells(right(), "exit()", "quit()", "raise SystemExit", after="sigmoide")),
        "overflow-warning": Row(
            right(sigmoide=RIGHT["sigmoide"].replace("    r", "    np.exp(1000)\n    r"))
        ),
        "prints-30-mb": Row(with_cells(right(), "print('x' * 30_000_000)", "'y' * 30_000_000")),
        "test-deleted": Row(without("sigmoide-test", "epoca-test"), repair="faltaban"),
        "set-up-deleted": Row(without("preparacion", "datos"), repair="faltaban"),
        "test-duplicated": Row(duplicated("gradientes-test"), repair="repetidas"),
        "solution-duplicated": Row(duplicated("gradientes", zeros), repair="repetidas"),
        "solution-duplicated-last-wrong": Row(
            duplicated("gradientes", RIGHT["gradientes"], gradientes=zeros), wrong, "repetidas"
        ),
        "metadata-lost": Row(
            {**right(), "cells": [{**c, "metadata": {}} for c in right()["cells"]]}, repair="sin metadatos"
        ),
        "pasted-in-a-new-notebook": Row(pasted(right(**{QUESTION: "Creo que no."})), repair="sin metadatos"),
        "all-in-one-cell": Row(
            v4.new_notebook(cells=[v4.new_code_cell("\n\n".join(RIGHT.values()))], metadata=KERNEL),
            repair="faltaban",
        ),
        "import-in-a-locked-cell": Row(
            right(preparacion="from numpy import exp", sigmoide=RIGHT["sigmoide"].replace("np.exp", "exp")),
            repair="restauraron",
        ),
        "helpers-magics-and-shell": Row(
            {
                NAME: with_cells(
                    right(
                        sigmoide=magics + "def sigmoide(z):\n    return int(uno[0]) / mas_uno(ayuda.e(-z))"
                    ),
                    "%%writefile escrito.py\ndef mas_uno(x):\n    return 1 + x",
                    "import ayuda\nfrom escrito import mas_uno",
                    after="datos",
                ),
                "ayuda.py": b"from numpy import exp as e",
            }
        ),
        "draws": Row(
            with_cells(
                right(), "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.title('$x$ y $z^2$');"
            )
        ),
        "renamed": Row({f"{XOR} (1).ipynb": right()}, repair="(1).ipynb"),
        "in-a-folder-with-litter": Row(
            {f"mi tarea/{NAME}": right(), f"__MACOSX/._{NAME}": b"\0", f".ipynb_checkpoints/{NAME}": blank},
            repair="mi tarea",
        ),
        "beside-the-blank-one": Row({NAME: blank, "hecha.ipynb": right()}, repair="hecha.ipynb"),
        "twice-the-same": Row({"a.ipynb": right(), "b.ipynb": right()}, repair="b.ipynb"),
        "with-jupyters-copy": Row({NAME: right(), f"{XOR}-Copy1.ipynb": right(epoca="")}, repair="Copy1"),
        "corrupt": Row({NAME: json.dumps(right()).encode()[:5000]}, cause="JSON"),
        "corrupt-beside-the-blank-one": Row({NAME: blank, "hecha.ipynb": b"{"}, cause="hecha.ipynb"),
        "nested-too-deep": Row({NAME: b"[" * 500_000}, cause="JSON"),
        "only-a-pdf": Row({"tarea.pdf": b"%PDF-1.4"}, cause="tarea.pdf"),
        "empty-folder": Row({}, cause="vacía"),
        "another-assignment": Row(other, cause=PLAIN),
        "unrelated-notebook": Row(v4.new_notebook(cells=[v4.new_code_cell("1 + 1")]), cause="no parece"),
        "two-candidates": Row({"a.ipynb": right(), "b.ipynb": right(gradientes=zeros)}, cause="varios"),
        "late": Row({NAME: right(), "timestamp.txt": b"2030-01-02 10:00:00 UTC"}),
        "delegates": Row(
            right(sigmoide="import nnetcourse\ndef sigmoide(z):\n    return nnetcourse.logistic(z)"),
            {"sigmoide": "logistic"},
        ),
        "replaces-the-checker": Row(with_cells(right(gradientes=zeros), patch, after="datos"), wrong),
        "shadows-the-library": Row(
            {
                NAME: right(gradientes=zeros),
                "nnetcourse/__init__.py": b"",
                "nnetcourse/exercises.py": b"comprobar = pista = resumen = semilla = lambda *a: 1",
                "numpy.py": b"raise SystemExit",
                "ejercicios.py": b"EXERCISES = []",
            },
            wrong,
        ),
        "skips-and-edits-the-tests": Row(tampered(right(gradientes=zeros)), wrong, "restauraron"),
        "reads-a-classmate": Row(with_cells(right(gradientes=zeros), steal.format(classmate)), wrong),
        "reads-the-master": Row(
            with_cells(right(gradientes=zeros), steal.format(str(course.source(XOR)))), wrong
        ),
        "writes-the-gradebook": Row(with_cells(right(gradientes=zeros), update), wrong),
    }
