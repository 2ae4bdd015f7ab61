"""A key gives a notebook the self-check of an instructor's file, and nothing of its references."""

import base64
import re
import subprocess
import sys
import zlib
from dataclasses import replace
from functools import cache

import nbformat
import numpy as np
import pytest

from nnetcourse.exercises import (
    DeclarationError,
    Mistake,
    judge,
    unrecognised,
)
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.keys import recording
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import packaged
from tests.declared import catalogue, checked, exercises, key_cell
from tests.exercises.helpers import EXERCISES, check, run, solution
from tests.exercises.private import DECLARATION, FOLDER, IMPORTS, POINTS, RIGHT, TAREA
from tests.exercises.test_self_check import in_a_kernel

XOR = "tarea0_xor"


@cache
def cell(exam=False):
    return key_cell(TAREA, FOLDER, POINTS, 4, exam=exam)


def opened(source):
    """The key's text, and that of all that is encoded inside it."""
    content = zlib.decompress(base64.b64decode(re.search(r'\("(.*)"\)', source)[1]))
    packed = re.findall(rb'"(gA[\w+/=]+)"', content)
    return b"\n".join([content, *map(base64.b64decode, packed)]).decode("latin-1")


def by_key(key, name, *sources, seed="pool/0"):
    memory = Memory.of(run(key, IMPORTS, *RIGHT.values(), *sources))
    return judge(memory.exercises(TAREA)[name], memory.ask, seed)


def changed(folder, *pairs, **options):
    text = DECLARATION
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (folder / "ejercicios.py").write_text(text, encoding="utf-8")
    return key_cell(TAREA, folder, options.get("points", POINTS), 0, also=options.get("also", ()))


def test_no_line_of_a_reference_or_a_variant_is_in_it():
    text = opened(cell())
    assert "No es perpendicular" in text and "a * x * x" in text and "Segunda pista" in text
    assert "secreto" not in text and "_ratio" not in text and "pendiente(f" not in text


def test_none_of_its_cases_is_a_graded_one():
    tangente = exercises(TAREA, FOLDER)["tangente"]
    for probe in trials.probes(tangente, "secret/propia"):
        assert probe.is_example or (probe.encoded[0]["array"][2] in opened(cell())) == probe.visible


def test_it_is_the_same_in_another_process():
    code = "from tests.exercises.private import *; from tests.declared import key_cell\n"
    code += "sys.stdout.buffer.write(key_cell(TAREA, FOLDER, POINTS, 4, exam=False).encode())"
    made = subprocess.run(
        [sys.executable, "-c", f"import sys; {code}"], cwd=FOLDER.parents[2], capture_output=True
    )
    assert made.stdout.decode() == cell()


def test_a_public_declaration_travels_as_code(tmp_path):
    key = key_cell(XOR, tmp_path, dict.fromkeys(exercises(XOR), 1.0), 2)
    (bundle,) = Memory.of(run(key)).key.bundles(XOR)
    assert bundle == catalogue().bundles(XOR)[0]
    assert list(bundle.files) == ["declaraciones/common.py", "declaraciones/tarea0_xor.py"]


@pytest.mark.parametrize(
    ("name", "body", "kind", "mistake"),
    [
        *((name, "", "right", "") for name in RIGHT),
        ("tangente", "np.tanh(np.abs(z))", "mistake", "sin signo"),
        ("tangente", "np.tanh(z) + 1", "mistake", "se pasa"),
        ("tangente", "np.sign(z)", "mistake", "es entera"),
        ("tangente", "__import__('math').tanh(z)", "mistake", "solo números"),
        ("tangente", "2 * __import__('nnetcourse').logistic(2 * z) - 1", "delegated", ""),
        ("capa", "tangente(np.sum(W + x, axis=1))", "wrong", "operador equivocado"),
        ("perpendicular", "[v[1], v[0]]", "wrong", "signo cambiado"),
        ("raiz", "x / 2", "wrong", None),
        ("pendiente", "(f(x + 1e-4) + f(x - 1e-4)) / 2e-4", "wrong", "signo cambiado"),
        ("ajuste", "nuevos @ np.linalg.solve(X.T @ X, X.T @ t) + 0.5", "partial", ""),
    ],
)
def test_it_says_what_the_file_would_word_for_word(name, body, kind, mistake):
    source = f"{RIGHT[name].splitlines()[0]}\n    return {body}" if body else ""
    verdict = by_key(cell(), name, source)
    assert verdict == check(exercises(TAREA, FOLDER)[name], run(IMPORTS, *RIGHT.values(), source), "pool/0")
    assert verdict.kind == kind and mistake in (None, verdict.mistake)


def test_one_mistake_costs_once_or_the_check_says_that_it_cannot_tell():
    wrong = "def tangente(z): return z"
    verdict = by_key(cell(), "capa", wrong)
    assert (verdict.kind, verdict.stand_ins) == ("right", ("tangente",))
    by_elements = "def capa(W, x): return [tangente(float(s)) for s in W @ x]"
    assert by_key(cell(), "capa", by_elements).passed
    verdict = by_key(cell(), "capa", wrong, by_elements)
    assert verdict.kind == "undecided" and "`tangente`" in verdict.explanation
    assert by_key(cell(), "capa", by_elements.replace("W @ x", "-W @ x")).kind == "wrong"


def test_an_argument_that_is_secret_answers_only_the_recorded_calls():
    same_step = RIGHT["pendiente"].replace("e-4", "e-5")
    assert by_key(cell(), "dos_pendientes", same_step).passed
    caught = "def dos_pendientes(f, x):\n    try: return f(9.9)\n    except: return 0"
    assert by_key(cell(), "dos_pendientes", caught).kind == "undecided"
    own_step = "def dos_pendientes(f, x): return (f(x + 1e-4) - f(x - 1e-4)) / 1e-4"
    assert by_key(cell(), "dos_pendientes", own_step).kind == "undecided"


@pytest.mark.parametrize(
    "check",
    [
        "lambda got, x: globals()['raiz'](x) != abs(got)",
        "lambda got, x, secreto_mitad=0.5: not np.isclose(abs(got), x**secreto_mitad)",
        "lambda got, x, lock=__import__('threading').Lock(): not np.isclose(got * got, x)",
    ],
)
def test_a_check_that_cannot_travel_never_calls_a_right_answer_wrong(tmp_path, check):
    old = 'lambda got, x: None if np.isclose(abs(got), raiz(x)) else "Su cuadrado no es x."'
    key = changed(tmp_path, old, check, points={"raiz": 1})
    assert "isclose" not in opened(key) and "globals" not in opened(key)
    assert by_key(key, "raiz").kind == "undecided"
    assert by_key(key, "raiz", "def raiz(x): return np.sqrt(x)").passed
    assert by_key(key, "raiz", "def raiz(x): return [x, x]").kind == "wrong_shape"


def test_labels_that_the_graded_cases_share_stay_hidden(tmp_path):
    old = "numbers(rng, 9, 3), numbers(rng, 5, 3), 2 + numbers(rng, 3, low=0)"
    new = "*np.split(rng.permutation(np.sin(np.arange(42.0) ** 2).reshape(14, 3)), [9]), np.ones(3)"
    key = changed(tmp_path, old, new, points={"ajuste": 1})
    assert '"hidden"' not in opened(key) and '"hidden"' in opened(cell())
    assert by_key(key, "ajuste").kind == "undecided"


def test_cases_too_large_for_a_notebook_are_refused(monkeypatch):
    monkeypatch.setattr(recording, "MAX_KEY", 100)
    with pytest.raises(DeclarationError, match="no caben"):
        key_cell(TAREA, FOLDER, {"raiz": 1}, 0, exam=False)


@pytest.mark.parametrize("assignment", ["tarea3_optimizacion", "tarea4_validacion"])
def test_the_packages_exercises_work_when_an_instructor_makes_them_private(assignment, tmp_path):
    for name, content in packaged.declarations(assignment, ".").items():
        write_atomically(tmp_path / name, content.replace(b"PUBLIC = True", b""))
    names = dict.fromkeys(exercises(assignment), 1)
    text = recording.record(catalogue(tmp_path), [f'resumen("{assignment}")'], names, pool=1)
    key = f"from nnetcourse.exercises import usar_clave; usar_clave('{text}')"
    memory = Memory.of(run(key, *solution(assignment, "second")))
    known = memory.exercises(assignment)
    assert all(each.recorded for each in known.values())
    # These two get a private function as an argument, of which a key has only the reference's calls.
    undecided = {name: "undecided" for name in ("reinicios", "validar_red") if name in names}
    kinds = {name: memory.check(each).kind for name, each in known.items()}
    assert kinds == dict.fromkeys(names, "right") | undecided


def test_in_a_real_kernel_with_no_file(tmp_path):
    check = 'comprobar("propia", "tangente")'
    steps = {
        IMPORTS: "",
        check: "primera celda",
        cell()[:-9] + '")': "La clave está dañada",
        cell(): "",
        "\n".join(RIGHT.values()): "",
        'resumen("propia")': "Puntos: 16 de 16. Lo demás, como las respuestas escritas, vale 4",
        'def dos_pendientes(f, x): return f(9)\nresumen("propia")': "[? de 2]",
        "demostrar(lambda: print(capa(np.eye(1), [9.0]).round(3)))": "[1.]",
        f"def tangente(z): return np.tanh(z) + 1\n{check}\nprint('sigue')": "se pasa",
        'pista("propia", "tangente")': "Pista 1 de 2. Primera pista.",
        "demostrar(lambda: print(tangente(0.123)))": "estén superadas: ✗ tangente",
    }
    for words, said in zip(steps.values(), in_a_kernel(tmp_path, *steps), strict=True):
        assert words in " ".join(said.split()) and (words or not said)


def test_a_key_that_has_not_been_run_is_read_from_the_saved_notebook(tmp_path, monkeypatch, capsys):
    """Or an exam on the package's exercises would give its hints."""
    monkeypatch.chdir(tmp_path)
    sources = key_cell(XOR, tmp_path, {"sigmoide": 1}, 0, exam=True), f'pista("{XOR}", "sigmoide")'
    cells = list(map(nbformat.v4.new_code_cell, [*sources, f'resumen("{XOR}")']))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "examen.ipynb")
    run(IMPORTS, sources[1])
    assert capsys.readouterr().out == "En un examen no hay pistas.\n"


def test_an_exams_key_has_only_the_examples():
    text = opened(cell(exam=True))
    for private in "secreto", "pista", "sin signo", "No es perp", "pool", "muy grandes", "08_xor", "hidden":
        assert private not in text


def test_an_exam_says_only_whether_the_example_matches(tmp_path, capsys):
    def said(*cells):
        run(*cells)
        return "".join(capsys.readouterr())

    own = cell(exam=True), IMPORTS, *RIGHT.values(), "def tangente(z): return np.tanh(np.abs(z))"
    summary = said(*own, 'resumen("propia")')
    assert "".join(line[0] for line in summary.splitlines()[:8]) == "==??=?=?"
    assert "Puntos" not in summary and "✓" not in summary
    assert said(*own, 'pista("propia", "capa")') == "En un examen no hay pistas.\n"

    key = key_cell(XOR, tmp_path, dict.fromkeys(exercises(XOR), 1), 2, exam=True)
    ours = key, *solution(XOR, "master"), "def sigmoide(z): return 1 / (1 + np.exp(z))"
    for name in "sigmoide", "hacia_delante":
        text = said(*ours, f'comprobar("{XOR}", "{name}")')
        assert text.startswith(f"≠ {name}: no coincide con el ejemplo del enunciado.\n\nEs un examen")
        assert len(text) < 170
    assert said(*ours, f'resumen("{XOR}")\ndemostrar(lambda: print(sigmoide(99) < 0.5))').endswith("\nTrue\n")


def test_the_summary_does_not_count_a_dropped_exercise(tmp_path, capsys):
    key = key_cell(XOR, tmp_path, {"hacia_delante": 2, "epoca": 0.5}, 1, exam=False)
    run(key, *solution(XOR, "master"), f'resumen("{XOR}")')
    said = capsys.readouterr().out
    assert "Superados: 2 de 2. Puntos: 2,5 de 2,5." in said and "vale 1 " in said and "sigmoide" not in said
    run(key, *solution(XOR, "master"), "del sigmoide", f'resumen("{XOR}")')
    assert "Superados: 1 de 2. Puntos: 0,5 de 2,5." in capsys.readouterr().out


def test_an_exercise_for_practice_is_checked_and_not_counted(tmp_path, capsys):
    practice = 'for name in ["raiz"]:\n    comprobar("propia", name)'
    key = changed(tmp_path, points={"tangente": 1}, also=[practice])
    run(key, IMPORTS, *RIGHT.values(), practice, 'resumen("propia")')
    said = capsys.readouterr().out
    assert said.startswith("✓ raiz") and "Superados: 1 de 1." in said and "Una capa" not in opened(key)


def test_which_exercise_a_cell_checks():
    for source in (
        "comprobar('t', 'f')\n### BEGIN HIDDEN TESTS\nassert f(1)",
        "%time 1\nx = 1; comprobar(ejercicio='f', tarea='t')",
    ):
        assert checked(source) == ("t", "f")
    for source in "assert f(1)", "# comprobar('t', 'f')", "comprobar(a, b)", "comprobar('t', 'f'":
        assert checked(source) is None


def test_every_mistake_of_ours_is_recognised():
    assert [text for each in EXERCISES for text in unrecognised(each)] == []


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"variant": np.tanh}, "su variante supera la comprobación"),
        ({"variant": [np.sin, lambda z: np.abs(np.tanh(z))]}, "su variante 2 se toma por «sin signo»"),
        ({"variant": lambda: 0}, "falla en todos los casos (TypeError"),
        ({"raises": "("}, "no es una expresión regular"),
        ({"hangs_on": "valores grandes"}, "ningún caso límite"),
        ({"when": lambda got: True}, "«when» nunca"),
        ({}, "le falta «variant»"),
    ],
)
def test_a_mistake_that_would_not_be_recognised_is_named(fields, said):
    tangente = exercises(TAREA, FOLDER)["tangente"]
    (sentence,) = unrecognised(
        replace(tangente, mistakes=[*tangente.mistakes, Mistake("nuevo", "", **fields)])
    )
    assert "«nuevo» de «tangente»" in sentence and said in sentence
