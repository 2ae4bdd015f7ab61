"""What a student sees in the notebook."""

import copy
import json
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbgrader.validator import Validator

from nnetcourse.exercises import NoSuperado, pista, resumen, semilla
from nnetcourse.exercises.selfcheck import demonstration, kernel
from tests.declared import exercises
from tests.exercises.helpers import notebook as master
from tests.exercises.helpers import run, solution
from tests.grading.helpers import position

CHECK = 'comprobar("tarea0_xor", "sigmoide")'
IMPORTS = "import numpy as np\nfrom nnetcourse.exercises import comprobar, demostrar, resumen"
RIGHT = "return 1 / (1 + np.exp(-z))"


def in_a_kernel(folder, *sources):
    """What each cell prints. As "run all" does, it stops at a cell that reports an error."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=120).execute(cwd=folder)
    assert {output.output_type for cell in notebook.cells for output in cell.outputs} <= {"stream"}
    return ["".join(output.text for output in cell.outputs) for cell in notebook.cells]


def test_in_a_real_kernel_nothing_stops_the_run(tmp_path):
    answers = {
        "y = 1 + exp(-z)\n    return 1 / y": "    y = 1 + exp(-z)\n    NameError",
        "while True:\n        try: print(z); display(z)\n        except: pass": "no termina",
        "return float(input())": "No uses `input()`",
        f"exit()\n    {RIGHT}": "No uses `exit()`",
        f"quit()\n    {RIGHT}": "No uses `exit()`",
        f"import os; os._exit(0)\n    {RIGHT}": "No uses `exit()`",
        f"import matplotlib.pyplot as p; p.figure()\n    p.plot(1); {RIGHT}": "correcto",
        f"print(z)\n    {RIGHT}": "✓ sigmoide: correcto.\n",
    }
    others = {
        "def f(:": "SyntaxError",
        "1 / 0": "ZeroDivisionError",
        "nada\nK = 6\nprint('no'); L = len('a')\ndef f(): return K + 1": "las definiciones de la celda",
        "print(f(), 'L' in dir())": "7 False",
        "resumen = 3": "",
        "resumen('tarea0_xor')": "Superados: 1 de 4.",
        "print(resumen + 1, 'resumen()')": "4 resumen()",
        "%no_existe": "UsageError",
        "exit()": "apagaría el núcleo",
        "raise SystemExit": "SystemExit",
        "demostrar(lambda: exit())": "SystemExit",
        "print('viva', np.e > 2)": "viva True",
    }
    checks = [source for body in answers for source in (f"def sigmoide(z):\n    {body}", CHECK)]
    said = in_a_kernel(tmp_path, IMPORTS, *checks, *others)
    shown = [*said[2 : len(checks) + 1 : 2], *said[len(checks) + 1 :]]
    for text, words in zip(shown, [*answers.values(), *others.values()], strict=True):
        assert words in text
        assert len(text) < 3000
    assert shown[0].startswith("✗ sigmoide: tu código da un error.")
    assert shown[0].endswith('pista("tarea0_xor", "sigmoide")\n')
    assert shown[len(answers) - 1] == "✓ sigmoide: correcto.\n"


def test_a_notebook_that_is_no_assignment_stops_at_an_error(tmp_path):
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        in_a_kernel(tmp_path, "import nnetcourse.exercises", "1 / 0")


def test_nbgraders_validate_reports_failures(tmp_path):
    notebook = copy.deepcopy(master("tarea0_xor"))
    notebook.cells[position(notebook, "epoca")].source = "def epoca(w, b, X, T, eta): return w"
    nbformat.write(notebook, path := tmp_path / "tarea0_xor.ipynb")
    failed = Validator().validate(str(path))["failed"]
    assert [cell["source"] for cell in failed] == ['comprobar("tarea0_xor", "epoca")']


def test_hints_come_one_at_a_time(capsys):
    hints = exercises("tarea0_xor")["gradientes"].hints
    for count in range(1, len(hints) + 2):
        pista("tarea0_xor", "gradientes")
        shown = " ".join(capsys.readouterr().out.split())
        assert [hint for hint in hints if hint in shown] == list(hints[:count])
    assert shown.endswith("No hay más pistas.")


def test_the_summary_lists_every_exercise_and_does_not_raise(capsys):
    wrong = (
        "def sigmoide(z): return 1 / (1 + np.exp(z))",
        "def epoca(w, b, X, T, eta): raise NotImplementedError",
    )
    run(*solution("tarea0_xor", "master"), *wrong, 'resumen("tarea0_xor")')
    lines = capsys.readouterr().out.splitlines()
    assert [line[0] for line in lines[:4]] == ["✗", "✓", "✓", "○"]
    assert "signo del exponente" in lines[0] and "referencia" in lines[1]
    assert "[0 de 1]" in lines[0] and "[3 de 3]" in lines[2]
    assert lines[5] == "Superados: 2 de 4. Puntos: 5 de 8."


@pytest.fixture
def summary(tmp_path, monkeypatch, capsys):
    """The student's copy, and what its summary says once it is saved under some name."""
    monkeypatch.chdir(tmp_path)
    notebook = copy.deepcopy(master("tarea0_xor", "course/tareas"))

    def said(*cells, name="mi tarea (1).ipynb"):
        nbformat.write(notebook, name)
        capsys.readouterr()
        run(*solution("tarea0_xor", "master"), *cells, 'resumen("tarea0_xor")')
        return " ".join(capsys.readouterr().out.split())

    return notebook, said


def test_the_summary_has_the_notebooks_points_and_names_its_blank_answers(summary):
    notebook, said = summary
    assert "en blanco: pregunta-1." in said()
    notebook.cells.insert(position(notebook, "pregunta-1") + 1, nbformat.v4.new_markdown_cell("No aprende."))
    notebook.cells[position(notebook, "epoca-test")].metadata.nbgrader.points = 0.5
    assert "en blanco" not in said()
    assert "Puntos: 6,5 de 6,5." in said()
    assert "No se encuentra el cuaderno" in said(name="otra copia.ipynb")


def test_the_summary_leaves_out_an_exercise_whose_cells_are_gone(summary):
    notebook, said = summary
    del notebook.cells[position(notebook, "epoca-test")]
    assert "Superados: 4 de 4. Puntos: 8 de 8." in said()
    del notebook.cells[position(notebook, "epoca")]
    assert "Superados: 3 de 3. Puntos: 6 de 6." in said()


def test_the_summary_reads_the_notebook_that_the_editor_names(summary, monkeypatch):
    notebook, said = summary
    said(name="tarea0_xor.ipynb")
    notebook.cells[position(notebook, "pregunta-1")].source = "No aprende."
    assert "en blanco" in said(name="b.ipynb")
    assert "en blanco" not in said("__vsc_ipynb_file__ = 'b.ipynb'", name="b.ipynb")
    with monkeypatch.context() as lab:
        lab.setenv("JPY_SESSION_NAME", "tareas/b.ipynb")
        assert "en blanco" not in said(name="b.ipynb")
    message = SimpleNamespace(blocking_request=lambda *a, **k: {"ipynb": json.loads(json.dumps(notebook))})
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(_message=message))
    assert "en blanco" not in said(name="b.ipynb")


def test_the_summary_says_whose_seed_it_is(summary):
    _, said = summary
    for unset in ("", "semilla('Nombre Apellidos')", "semilla('nombre  apellidos')", "semilla(' ')"):
        assert "Falta tu nombre" in said(unset)
    assert "semilla de «Ana Ejemplo»" in said("semilla('Ana Ejemplo')")
    assert "Falta tu nombre" not in said("semilla('Ana Ejemplo')")


def test_only_a_cell_below_its_check_leaves_a_pass_standing(summary, monkeypatch):
    notebook, said = summary
    monkeypatch.setattr(kernel, "history", [])
    spoil = "sigmoide = 3"
    cells = CHECK, spoil, f"import {kernel.__name__} as k; k.history.append({spoil!r})"
    assert "○ sigmoide" in said(*cells)
    notebook.cells.insert(position(notebook, "sigmoide-test"), nbformat.v4.new_code_cell(spoil))
    assert "○ sigmoide" in said(*cells)
    notebook.cells.insert(-1, notebook.cells.pop(position(notebook, "sigmoide-test") - 1))
    assert "✓ sigmoide" in said(*cells)


def test_a_misspelt_name_lists_the_right_ones():
    with pytest.raises(NoSuperado, match="tarea1_perceptron"):
        resumen("tarea1")
    with pytest.raises(NoSuperado, match="hacia_delante"):
        pista("tarea0_xor", "adelante")


def test_a_demonstration_waits_for_its_exercises(capsys):
    cells = "from nnetcourse.exercises import demostrar", "def pendiente(): raise NotImplementedError"
    assert run(*cells, "r = demostrar(lambda: pendiente())")["r"] is None
    assert "`pendiente`, que aún está sin hacer" in capsys.readouterr().out
    assert run(*cells, "r = demostrar(lambda x: 1 / x, 0)")["r"] is None
    assert "ZeroDivisionError" in capsys.readouterr().out
    assert run(*cells, "r = demostrar(lambda x: 1 / x, 2)")["r"] == 0.5


def test_a_demonstration_that_never_ends_is_stopped_at_its_loop(capsys, monkeypatch):
    monkeypatch.setattr(demonstration, "SECONDS", 0.2)
    loop = "def paso(p): print('paso', p)\ndef bucle():\n    p = 0\n    while p < 4:\n        paso(p)"
    assert run(IMPORTS, loop, "r = demostrar(bucle)")["r"] is None
    said = capsys.readouterr().out
    assert len(said) < 16_000
    assert "no termina" in said and "`bucle`" in said and said.endswith("    while p < 4:\n")


FIVE_EPOCHS = master("tarea0_xor").cells[position(master("tarea0_xor"), "cinco-epocas")].source
DATA = master("tarea0_xor").cells[position(master("tarea0_xor"), "datos")].source


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("", ""),
        ("right = gradientes\ndef gradientes(*a):\n    print('x' * 9000)\n    return right(*a)", ""),
        ("def epoca(w, b, X, T, eta): raise NotImplementedError", "○ epoca: sin hacer."),
        ("del gradientes", "○ gradientes: sin hacer."),
        ("def sigmoide(z): return 1 / (1 + np.exp(z))", "✗ sigmoide: signo del exponente."),
        (
            "f = epoca\ndef epoca(w, b, X, T, eta): return f(w, b, X, T, eta) if X is not X_xor else 1 / 0",
            "· epoca",
        ),
    ],
)
def test_a_demonstration_has_the_lessons_numbers_and_says_what_stood_in(summary, change, named):
    said = summary[1](DATA, change, FIVE_EPOCHS, "def resumen(tarea): pass")
    assert "0.128150" in said and "0.127951" in said
    assert "xxx" not in said
    assert ("versión de referencia" in said) == bool(named)
    assert named in said.partition("versión de referencia")[2]


def test_the_personal_seed(capsys):
    assert semilla("Íñigo  Pérez") == semilla("inigo perez") != semilla("Inés Pérez")
    assert capsys.readouterr().out == ""
    assert 0 < semilla("Nombre Apellidos") < 10**6
    assert "por tu nombre" in capsys.readouterr().out
