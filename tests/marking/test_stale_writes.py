"""Writes that start from something that has since changed, and what the desk shows of a grade."""

import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.roster import roster
from nnetcourse.grading.web.board import REVIEW
from nnetcourse.grading.web.versions import Clash
from nnetcourse.grading.web.writes import Draft, ItemEdit
from tests.marking.helpers import QUESTION, Marker, a_class, edit_master
from tests.office.helpers import XOR, grades_of, pretend_graded, written

ONE, TWO, THREE = (f"e{n}@example.org" for n in range(3))
FIRST = "Citas los errores de tu tabla."


@pytest.fixture
def marta(course, tmp_path):
    a_class(course, tmp_path, 3)
    return Marker(course).visit(ONE)


@pytest.mark.parametrize(("text", "retired"), [("Otras palabras.", False), (FIRST, True)])
def test_an_edit_from_an_older_page_does_not_undo_a_new_price(course, marta, text, retired):
    pau = Marker(course, "Pau")
    marta.give("A").edit(FIRST, "0,3", "A")
    with pytest.raises(Clash, match=r"Marta ha cambiado ese criterio.* vale 0,3"):
        pau.edit(text, "0,5", "A", retired)
    assert grades_of(course)[ONE] == 8.3


def test_nor_does_it_undo_the_masters(course, marta):
    marta.give("A")
    edit_master(course, lambda text: text.replace(f"[0.5] {FIRST}", f"[0.3] {FIRST}"))
    with pytest.raises(Clash, match="El cuaderno de source/ ha cambiado ese criterio"):
        marta.edit("Otras palabras.", "0,5", "A")
    assert grades_of(course)[ONE] == 8.3


def test_two_new_items_at_once_and_a_reply_that_was_lost(course, marta):
    pau, new = Marker(course, "Pau"), ItemEdit("De Marta.", "0,1", "E")
    size = marta.ask(item=new) and course.journal_file.stat().st_size
    assert marta.ask(item=new) and course.journal_file.stat().st_size == size
    with pytest.raises(Clash, match="Marta ha añadido otro criterio"):
        pau.edit("De Pau.", "0,2")
    pau.ask().edit("De Pau.", "0,2").visit(ONE).give("EF")
    assert grades_of(course)[ONE] == 8.3


@pytest.mark.parametrize("id", [None, "B"])
def test_an_item_cannot_take_anothers_text(course, marta, id):
    with pytest.raises(CourseError, match="Ya hay un criterio con ese texto"):
        marta.give("AB").edit(f" {FIRST.upper()}", "2", id)
    assert grades_of(course)[ONE] == 9


def test_an_adjustment_that_would_not_count_is_refused_but_a_comment_is_not(course, marta):
    marta.give("AB", "0,5").edit(FIRST, "2", "A").give("AB", "0,5", "Bien.")
    with pytest.raises(CourseError, match="los criterios suman 2,5 y, con el ajuste, 2,4"):
        marta.give("AB", "-0,1")
    assert grades_of(course)[ONE] == 10
    marta.give("AB", "-0,6")
    assert grades_of(course)[ONE] == 9.9


def clearing(marker):
    button = marker.page.select_one("[data-clear]")
    return Draft(button["data-clear"], button["data-seen"])


def test_a_whole_grade_that_has_changed_is_neither_replaced_nor_cleared(course, marta):
    mark(course, XOR, ONE, 7)
    pau = Marker(course, "Pau").ask(pile=REVIEW, at="", go="next")
    marta.ask()
    mark(course, XOR, ONE, 8)
    with pytest.raises(Clash, match="la ha dejado con 8"):
        marta.ask(save=clearing(marta))
    with pytest.raises(Clash, match="la ha dejado con 8"):
        pau.give(points="6")
    assert grades_of(course)[ONE] == 8


def test_a_whole_grade_for_an_earlier_hand_in_is_cleared_on_the_page(course, marta):
    mark(course, XOR, ONE, 7)
    next(course.submitted(ONE, XOR).glob("*.ipynb")).write_text("otro trabajo")
    pretend_graded(course, XOR, {ONE: (1,)}, lambda _: {QUESTION: "Otra respuesta."})
    marta.ask().visit(ONE).give("A")
    assert "Una entrega anterior tenía una nota entera de 7" in marta.text(".whole")
    assert grades_of(course)[ONE] is None
    marta.ask(save=clearing(marta))
    assert grades_of(course)[ONE] == 8.5


def test_a_student_in_two_groups_is_under_both(course, marta, tmp_path):
    rows = [
        f'Estudiante Ficticio {n};e{n}@example.org;"{group}"' for n, group in enumerate(["A, B", "A", "C"])
    ]
    roster(course, written(tmp_path / "clase.csv", "\n".join(["Nombre;Correo;Grupos", *rows])))
    assert [one.text for one in marta.ask().page.select("[data-filter=group] option")][1:] == ["A", "B", "C"]
    assert [marta.ask(group=group).text("#progress") for group in "ABC"] == ["0 de 2", "0 de 1", "0 de 1"]
