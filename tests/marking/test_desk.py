"""Marking by question. tarea0_xor's is worth 2 of 10 points, in four items of 0.5."""

import json
import random
from contextlib import suppress

import pytest
from bs4 import BeautifulSoup

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.history import history
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.reweight import reweight
from nnetcourse.grading.course import gradebook, rubric
from nnetcourse.grading.handout import leaks, masters
from nnetcourse.grading.handout.prose import flags
from nnetcourse.grading.web import likeness
from nnetcourse.grading.web.board import REVIEW
from nnetcourse.grading.web.versions import Clash
from nnetcourse.grading.web.writes import Draft
from tests.courses import without_calculations
from tests.marking.helpers import QUESTION, Marker, a_class, edit_master
from tests.office.helpers import (
    ANA,
    CLASS,
    EVA,
    LUIS,
    ROOT,
    XOR,
    grades_of,
    marks_of,
    pretend_graded,
    published,
    rows_of,
)
from tests.office.reports import handed_in, section

ONE, TWO, THREE = (f"e{n}@example.org" for n in range(3))
FIRST = "Citas los errores de tu tabla."
MASTERS = [*ROOT.glob("solutions/*/*.ipynb"), ROOT / "nnetcourse/grading/handout/starter/TAREA.ipynb"]


@pytest.fixture
def marta(course, tmp_path):
    a_class(course, tmp_path, 3)
    return Marker(course).visit(ONE)


def page_of(course, student):
    return BeautifulSoup(course.feedback(student, XOR).read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("path", MASTERS, ids=lambda path: path.stem)
def test_every_question_has_items_that_add_up_to_it(path):
    cells = [c for c in masters.read(path)["cells"] if flags(c).get("grade") and flags(c).get("solution")]
    assert cells
    for cell in cells:
        model, items = rubric.parse(cell["source"])
        assert sum(points for points in items.values() if points > 0) == flags(cell)["points"]
        assert "Respuesta modelo" in model and "- [" not in model


def test_only_a_bracketed_list_under_the_rubric_has_items():
    text = "- [1] Una cita.\n\n**Rúbrica.** Ojo.\n- 0.5 por decir 7\n- [0,5] Dos\n  líneas.\n* [−1] Resta."
    model, items = rubric.parse(text)
    assert items == {"Dos líneas.": 0.5, "Resta.": -1}
    assert model == "- [1] Una cita.\n\n**Rúbrica.** Ojo.\n- 0.5 por decir 7"


def test_one_item_in_a_handout_is_a_leak(course):
    assert leaks.found_in(f"* [0.5] {FIRST}".encode(), leaks.secrets(course, XOR, [course.source(XOR)]))


def test_a_mark_reaches_the_grades_the_page_and_formgrader(course, marta):
    marta.give("AC", "0,25", "0.5*0.5*0.5\notra línea").desk.publish()
    assert {r["correo"]: r["nota"] for r in rows_of(course.root / f"grades/{XOR}.csv")}[ONE] == "9.25"
    page = page_of(course, ONE)
    assert [cell.text for cell in page.select(".earned .num")] == ["+0,5", "+0,5", "+0,25"]
    assert FIRST in page.text and "Observas que" not in page.text and "Respuesta modelo" not in page.text
    assert str(page.select_one(".comment p")) == "<p>0.5*0.5*0.5<br/>otra línea</p>"
    with gradebook.stock(course) as book:
        assert book.find_grade(QUESTION, XOR, XOR, ONE).score == 1.25
    assert "Marta (página de puntuar)\n  «pregunta-1»" in str(history(course, XOR, ONE))
    assert "0 % (0 de 1) 2 por puntuar" in section(published(course), "ejercicios").replace(")2", ") 2")


def test_changing_an_item_rescores_those_who_have_it(course, marta):
    marta.give("AB").visit(TWO).give("B").visit(THREE).give("ABCD").desk.publish()
    marta.edit("Das tus cifras.", "0,75", "A").desk.publish()
    assert [r["nota"] for r in rows_of(course.root / f"grades/{XOR}.csv")] == ["9.25", "8.5", "10"]
    assert "Das tus cifras." in page_of(course, ONE).text
    assert "Criterio A de «pregunta-1» (0,75 de 2): Das tus cifras." in str(history(course, XOR))
    assert "Das tus cifras." in Marker(course).visit(ONE).text(".line")  # the master's list does not undo it


def test_a_sum_stays_within_the_question_and_scales_with_it(course, marta):
    marta.give("AB").visit(TWO).give("C").visit(THREE).give("D", "0,25")
    marta.edit("Mucho.", "2", "A").edit("Resta.", "-1", "C")
    assert [one.items[-1].points for one in marks_of(course).values()] == [2, 0, 0.75]
    reweight(course, XOR, QUESTION, 4)
    assert [one.items[-1].points for one in marks_of(course).values()] == [4, 0, 1.5]
    assert [cell.text for cell in page_of(course, THREE).select(".earned .num")] == ["+1", "+0,5"]


def test_the_masters_list_reordered_reworded_and_reweighed(course, marta):
    marta.give("AB")
    edit_master(course, lambda text: text.replace(f"- [0.5] {FIRST}\n", "") + f"\n- [1] {FIRST}")
    assert len(marta.ask().page.select(".line")) == 4
    assert grades_of(course)[ONE] == 9.5
    edit_master(course, lambda text: text.replace("- [1] Citas", "- [0.1] No citas"))
    assert marta.ask().text(".retired p") == FIRST and not marta.page.select("[value=E][checked]")
    assert grades_of(course)[ONE] == 9.5
    assert FIRST in page_of(course, ONE).text and "No citas" not in page_of(course, ONE).text
    course.source(XOR).write_text("{")
    assert len(marta.ask().page.select(".line:not(.retired)")) == 4


@pytest.mark.parametrize("way", ["command", "Formgrader"])
def test_a_later_mark_from_elsewhere_replaces_the_items(course, marta, way):
    marta.give("ABC").desk.publish()
    if way == "command":
        mark(course, XOR, ONE, 0.25, QUESTION)
    else:
        with gradebook.stock(course) as book:
            book.find_grade(QUESTION, XOR, XOR, ONE).manual_score = 0.25
            book.db.commit()
    marta.edit(FIRST, "1", "A")
    assert not marta.page.select("[checked]") and marta.page.select_one("#points")["value"] == "0,25"
    assert grades_of(course)[ONE] == 8.25
    assert not page_of(course, ONE).select(".earned")


def test_two_markers_get_different_answers_and_overwrite_nothing_unawares(course, marta):
    others = [Marker(course, name) for name in ("Pau", "Sol", "Teo")]
    assert len({one.reply["at"] for one in (marta, *others[:2])}) == 3
    assert "otra persona" in others[2].text("#done")
    pau = others[0].visit(ONE)
    assert "la tiene abierta Marta" in pau.text("h2")
    lost = Draft(marta.reply["at"], marta.reply["seen"], ("A",))
    size = marta.ask(save=lost) and course.journal_file.stat().st_size
    assert marta.ask(save=lost) and course.journal_file.stat().st_size == size
    with pytest.raises(Clash, match="Marta la ha dejado con 0,5"):
        pau.give("ABCD")
    assert grades_of(course)[ONE] == 8.5


def test_an_answer_that_changes_is_marked_again(course, marta):
    marta.give("AB")
    notebook = next(course.submitted(ONE, XOR).glob("*.ipynb"))
    first, text = notebook.read_bytes(), marks_of(course)[ONE].items[-1].result.source
    notebook.write_text("otro trabajo")
    pretend_graded(course, XOR, {ONE: (1,)}, lambda _: {QUESTION: "Otra respuesta."})
    with pytest.raises(Clash, match="ha cambiado"):
        marta.give("ABC")
    assert marta.ask().text("#progress") == "0 de 3" and grades_of(course)[ONE] is None
    notebook.write_bytes(first + b" con otro codigo")
    pretend_graded(course, XOR, {ONE: (1,)}, lambda _: {QUESTION: text})
    assert marta.ask().text("#progress") == "1 de 3" and grades_of(course)[ONE] == 9


def test_a_team_is_marked_once(course, tmp_path):
    handed_in(course, tmp_path, {id: name for _, name, id in CLASS}, teams={ANA: "Rojo", LUIS: "Rojo"})
    marker = Marker(course).visit(LUIS).give("A")
    assert marker.text("#progress").endswith("de 2")
    assert grades_of(course) == {ANA: 8.5, LUIS: 8.5, EVA: 10}
    marker.edit(FIRST, "1", "A").desk.publish()
    assert all("+1" in page_of(course, id).select_one(".earned").text for id in (ANA, LUIS))


def test_what_is_under_review_is_settled_here(course, marta):
    pretend_graded(course, XOR, {TWO: "Solo hay un PDF."})
    marta.give("ABCD").flag(True)
    assert marks_of(course)[ONE].state == "revisar"
    assert marta.ask(at="", only="flagged", go="waiting").text("#progress") == "1 de 1"
    marta.ask(pile=REVIEW, at="", go="waiting").visit(ONE).flag(False).visit(TWO)
    assert "Solo hay un PDF." in marta.text("#work")
    assert "No queda nada" in marta.give(points="6,5", comment="Sobre el PDF.", go="waiting").text("#done")
    assert grades_of(course) == {ONE: 10, TWO: 6.5, THREE: None}


def test_a_doubted_exercise_is_settled_here(course, marta):
    record = json.loads((path := course.record(ONE, XOR)).read_bytes())
    record["cells"][0] |= {"points": 0, "doubt": "Aparece superado."}
    path.unlink()
    path.write_text(json.dumps(record))
    marta.give("ABCD").ask(pile=REVIEW, at="", go="waiting")
    assert marta.text("#progress") == "0 de 1" and "Aparece superado." in marta.text("#work")
    marta.desk.publish()
    assert page_of(course, ONE).select("section p")[0].text == (
        "No se ha podido corregir automáticamente. Una persona tiene que mirar esto: «sigmoide»."
    )
    marta.give(points="1")
    assert grades_of(course)[ONE] == 10


def test_bad_input_stores_nothing(course, marta):
    for items, points in (("", "15"), ("", "-1"), ("", "nan"), ("", "1,5,"), ("ABCD", "0,5"), ("Z", "")):
        with pytest.raises(CourseError):
            marta.give(items, points, "Un comentario.")
    with pytest.raises(CourseError, match="entre −2 y 2"):
        marta.edit(FIRST, "5", "A")
    assert '"mark"' not in (journal := course.journal_file.read_text("utf-8")) and "remark" not in journal


def test_names_are_hidden_unless_asked_for(marta):
    assert not any(word in marta.ask(names=False).reply["html"] for word in ("Ficticio", "example.org"))


def test_a_prose_rubric_is_for_markers_alone(course, tmp_path):
    edit_master(course, lambda text: text.replace("- [0.5]", "- 0.5:"))
    a_class(course, tmp_path, 1)
    marker = Marker(course)
    assert FIRST in marker.text("#model") and not marker.page.select(".line")
    marker.edit("Bien razonado.", "1,5").give("A")
    assert grades_of(course)[ONE] == 9.5 and FIRST not in page_of(course, ONE).text


def test_a_course_without_solutions(tmp_path):
    a_class(course := without_calculations(init(tmp_path / "curso", only=[XOR]).course), tmp_path, 1)
    assert not Marker(course).give(points="1.5").page.select("#model, .line")
    assert grades_of(course)[ONE] == 9.5


def test_any_run_of_decisions_gives_the_sum_worked_out_apart(course, marta):
    rng, worth, given = random.Random(0), dict.fromkeys("ABCD", 0.5), {}
    for step in range(40):
        if rng.random() < 0.3:
            worth[id := rng.choice("ABCD")] = rng.choice([-0.5, 0, 0.25, 1.5])
            marta.edit(f"Criterio {id}", str(worth[id]), id)
        else:
            student, items = rng.choice([ONE, TWO, THREE]), rng.sample("ABCD", rng.randint(1, 4))
            with suppress(CourseError):
                marta.visit(student).give(items, extra := rng.choice(["", "0.25"]))
                given[student] = items, float(extra or 0)
        if step % 8 == 7:
            sums = {id: sum(map(worth.get, items)) + extra for id, (items, extra) in given.items()}
            assert grades_of(course) == dict.fromkeys([ONE, TWO, THREE]) | {
                id: 8 + min(2, max(0, total)) for id, total in sums.items()
            }


def test_like_answers_come_together():
    texts = [f"{words} {n}" for n in range(5) for words in ("no aprende nada", "el error baja", "")]
    kinds = [place % 3 for place in likeness.order(texts)]
    assert sorted(likeness.order(texts)) == list(range(15)) and likeness.order([]) == []
    assert kinds == sorted(kinds, key=kinds.index)
