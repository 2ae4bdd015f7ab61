"""Calculations on each student's own numbers: in the notebook, and in the grade."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

from nnetcourse.demo.sample_class import QUESTION
from nnetcourse.exercises import replies, semilla
from nnetcourse.grading.autograde.calculations import Authors, judge
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.handout import masters, prose, statements
from nnetcourse.grading.handout.labels import labelled
from nnetcourse.grading.handout.sections import worth
from nnetcourse.notebook.cells import Cell
from tests.declared import QUESTIONS, variant
from tests.grading.helpers import needs_isolation, result, solved, submit
from tests.office.helpers import ANA, EVA, LUIS, ROOT, XOR, copied, written, zipped
from tests.questions.by_hand import solve
from tests.term.helpers import Office

ASKED, HER, HIM = "error_medio", "Ana Muñoz", "Luis Pérez"
CLASS = {"ana": ("Ana Muñoz Ejemplo",), "luis": ("Luis Pérez Ejemplo",)}
MASTERS = sorted((ROOT / "solutions").glob("tarea[0-4]_*/*.ipynb"))


def worked(person, times=1):
    return f"{times * solve(ASKED, variant(XOR, ASKED, semilla(person))):.4f}".replace(".", ",")


def answer(reply):
    return f'responder("{XOR}", "{ASKED}", respuesta={reply})'


def judged(seed, source, names=CLASS["ana"], printed=""):
    cells = [Cell("code", f"mi_semilla = semilla({seed})"), Cell("code", source, outputs=[{"text": printed}])]
    verdict, doubt = judge(XOR, QUESTIONS[ASKED], cells, Authors(names, CLASS))
    return verdict.score, verdict.mistake or verdict.kind, bool(doubt)


@pytest.mark.parametrize(
    ("named", "numbers", "names", "expected"),
    [
        (HER, HER, CLASS["ana"], (1, "right", False)),
        ("MUNOZ, ana", "muñoz ana", CLASS["ana"], (1, "right", False)),
        ("Anita Muñoz", "Anita Muñoz", CLASS["ana"], (1, "right", False)),
        (HER, HIM, CLASS["ana"], (0, "wrong", False)),
        (HIM, HIM, CLASS["ana"], (0, "los números de otra persona", True)),
        (HIM, HIM, CLASS["ana"] + CLASS["luis"], (1, "right", False)),
        (HIM, HIM, (), (1, "right", False)),
        ("Pepito Grillo", "Pepito Grillo", CLASS["ana"], (1, "right", True)),
        ("Nombre Apellidos", "nombre apellidos", (), (0, "sin nombre", False)),
        ("", "", (), (0, "sin nombre", False)),
    ],
)
def test_whose_numbers_count(named, numbers, names, expected):
    assert judged(repr(named), answer(repr(worked(numbers))), names) == expected


def test_a_name_changed_after_answering_keeps_the_points_only_if_it_was_ones_own():
    for person, score in ((HER, 1), (HIM, 0)):
        printed = f"✎ {replies.receipt(ASKED, worked(person), person)}"
        assert judged("'Ana Muñoz Ejemplo'", answer(worked(person)), printed=printed)[0] == score
        assert judged("'Ana Muñoz Ejemplo'", answer(worked(person)), (), printed)[0] == 0


def test_a_name_that_is_not_written_out_is_taken_from_the_output_or_left_to_a_person():
    printed = f"✎ {replies.receipt(ASKED, worked(HER), HER)}"
    assert judged("input()", answer(worked(HER)), printed=printed) == (1, "right", False)
    assert judged("input()", answer(worked(HER))) == (0, "sin nombre", True)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (answer("'{comma}'"), "right"),
        (answer("{point}") + "  # por fin :)", "right"),
        (answer("{comma}"), "right"),
        (f'responder(\n    "{XOR}",\n    "{ASKED}",\n    respuesta = "{{comma}}",\n)', "right"),
        (answer("1") + "\n" + answer("{point}"), "right"),
        (answer("{point}") + "\n" + answer("1"), "wrong"),
        (answer("'{double}'"), "sin el ½"),
        (answer('""'), "not_attempted"),
        ("# " + answer("{point}"), "not_attempted"),
        (answer("replies.variant(*mios).answer"), "wrong_shape"),
        (answer('f"{{x}}"'), "wrong_shape"),
    ],
)
def test_the_answer_is_what_the_cell_says(source, kind):
    source = source.format(comma=worked(HER), point=worked(HER).replace(",", "."), double=worked(HER, 2))
    assert judged(repr(HER), source)[1] == kind


@pytest.mark.parametrize("path", MASTERS, ids=lambda path: path.stem)
def test_each_assignment_has_calculations_that_seldom_coincide(path):
    cells = masters.read(path)["cells"]
    asked = {each: worth(cell) for cell in cells for each in replies.asked(cell["source"])}
    assert (sum(asked.values()), sum(map(worth, cells))) == (0.5, 10)
    for assignment, name in asked:
        variants = [variant(assignment, name, seed) for seed in range(150)]
        same = sum(abs(a.answer - b.answer) <= a.tolerance for a in variants for b in variants if a is not b)
        assert same < 0.02 * 150 * 149


def test_a_master_with_no_labels_gets_them_and_its_numbers():
    notebook = prose.read(MASTERS[1])
    for cell in notebook["cells"]:
        cell["metadata"], cell["source"] = {}, cell["source"].replace("Cálculo 1 (0.25", "Cálculo 7 (1.25")
    notebook["cells"][0]["source"] += "\n\nEmpieza por el cálculo 7."
    notebook = labelled(notebook)
    assert statements.rewrite(notebook, ["logistica"], []) == []
    labels = [prose.flags(c) for c in notebook["cells"] if c["source"].startswith(("enunciado", "responder"))]
    assert [each.get("points", each) for each in labels] == [1.25, {}, 0.25, {}]
    text = "\n".join(cell["source"] for cell in notebook["cells"])
    for words in (
        "### Cálculo 1 (1.25 puntos)",
        "por el cálculo 1.",
        "11; de ellos, 8 de código, 1.5 de cálculos y",
    ):
        assert words in text


@pytest.fixture
def kernel(tmp_path, monkeypatch, capsys):
    """Starts one, and gives the function that runs a cell and returns what it shows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setattr("IPython.display.display", lambda data, **_: print(data["text/markdown"]))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])

    def start():
        shell = InteractiveShell()

        def run(source):
            shell.run_cell(source).raise_error()
            return " ".join(capsys.readouterr().out.split())

        run("from nnetcourse.exercises import enunciado, responder, resumen, semilla")
        return run

    return start


def test_the_notebook_checks_the_form_and_tells_nothing_else(kernel):
    run, ask = kernel(), f'enunciado("{XOR}", "{ASKED}")'
    assert "Falta tu nombre" in run(f"s = semilla('Nombre Apellidos')\n{ask}").partition("personales")[2]
    assert "Falta tu nombre" in run(answer("0.1"))
    assert variant(XOR, ASKED, semilla(HER)).statement in run(f"s = semilla('{HER}')\n{ask}")
    said = Counter(
        run(answer(repr(reply))).replace(reply, "") for reply in (worked(HER), worked(HER, 2), "7")
    )
    assert said == {f"✎ {ASKED}: , con los números de «{HER}». Se puntúa al corregir.": 3}
    assert f"✎ {ASKED}: 7," in run(f'resumen("{XOR}")')
    assert "no es un número" in run(answer("1 / 8"))
    assert "no se podrá corregir" in run(f"if True: {answer('0.1')}")
    assert "sin responder" in run(answer('""'))


def test_it_warns_of_a_changed_name_until_the_answer_changes_even_after_a_restart(kernel):
    run = kernel()
    run(f"s = semilla('{HER}')\n{answer('0.1')}")
    warning = run(f"s = semilla('{HIM}')\n{answer('0.1')}")
    assert warning.startswith(f"⚠ {ASKED}: 0.1, con los números de «{HER}». Con «{HIM}»")
    cell = {"cell_type": "code", "source": f'resumen("{XOR}")', "outputs": [{"text": [warning]}]}
    Path(f"{XOR}.ipynb").write_text(json.dumps({"cells": [cell]}))
    run = kernel()
    assert run(f"s = semilla('{HIM}')\n{answer('0.1')}") == warning
    assert run(answer("0.2")).startswith("✎")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return init(tmp_path_factory.mktemp("questions") / "curso", only=[XOR]).course


def notebook(course, person, reply):
    text = json.dumps(solved(course, **{QUESTION: "No."})).replace("Nombre Apellidos", person)
    return text.replace(r"respuesta=\"\"", rf"respuesta=\"{reply}\"")


@needs_isolation
def test_a_class_with_a_copy_and_a_known_mistake(course, tmp_path):
    office, hers = Office(copied(course, tmp_path), tmp_path), notebook(course, HER, worked(HER))
    office.hand_in({ANA: hers, LUIS: hers, EVA: notebook(course, "Eva Ejemplo", worked("Eva Ejemplo", 2))})
    for student in (ANA, LUIS, EVA):
        office.mark(student, 1.5)
    assert office.grades()[LUIS] == "revisar"
    office.mark(LUIS, 0, "calculo-1")
    assert office.grades() == {ANA: 10, LUIS: 9.5, EVA: 9.5}
    assert result(office.course, LUIS, "calculo-1").explanation.startswith("Esos números no son los tuyos")
    assert "salen del nombre de otra persona" in office.page(LUIS)
    assert "el error de cada patrón lleva un ½" in office.page(EVA)
    assert not re.search(r"[$\\]", result(office.course, EVA, "calculo-1").explanation)
    assert worked("Eva Ejemplo") not in office.page(EVA).replace(".", ",")
    assert "Corregidas ahora: 0" in office.run("grade", XOR)


@needs_isolation
def test_a_team_may_use_any_members_name(course, tmp_path):
    office = Office(copied(course, tmp_path), tmp_path)
    office.hand_in(dict.fromkeys((ANA, LUIS), notebook(course, HER, worked(HER))), team="Equipo")
    assert [result(office.course, each, "calculo-1").points for each in (ANA, LUIS)] == [0.5, 0.5]


@needs_isolation
def test_blind_marking_takes_the_name_as_written_until_it_is_known(course, tmp_path):
    office, hers = Office(copied(course, tmp_path), tmp_path), notebook(course, HER, worked(HER))
    files = {f"Participante_{number}_assignsubmission_file/{XOR}.ipynb": hers for number in (101, 102)}
    office.collect(written(tmp_path / "anonimas.zip", zipped(files)))

    def results():
        found = (result(office.course, each, "calculo-1") for each in office.course.students(XOR))
        return sorted((each.points, bool(each.doubt)) for each in found)

    assert results() == [(0.5, False), (0.5, False)]
    office.hand_in({ANA: hers, LUIS: hers})
    assert results() == [(0, True), (0.5, False)]


@needs_isolation
def test_a_name_from_the_class_list_has_the_work_graded_again(course, tmp_path):
    office = Office(copied(course, tmp_path), tmp_path)
    submit(office.course, LUIS, json.loads(notebook(course, HER, worked(HER))))
    office.run("grade", XOR)
    assert result(office.course, LUIS, "calculo-1").points == 0.5
    office.run("roster", written(tmp_path / "clase.csv", f"nombre,correo\n{HER},{ANA}\n{HIM},{LUIS}\n"))
    office.run("grade", XOR)
    assert result(office.course, LUIS, "calculo-1").points == 0
