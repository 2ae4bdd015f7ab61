"""The page's keys and what it has not saved, in Chromium. The question is worth 2 points, in four items."""

from urllib.parse import urlsplit

import pytest

from nnetcourse.grading.commands.history import history
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.reweight import reweight
from tests.marking import pages
from tests.marking.helpers import QUESTION, Marker, a_class, press, served
from tests.marking.pages import boxes, settled, student, type_ahead
from tests.office.helpers import XOR, copied, grades_of, marks_of, pretend_graded


@pytest.fixture(scope="module")
def office(empty_course, tmp_path_factory):
    """One server for all. Each test takes answers that are still unmarked."""
    folder = tmp_path_factory.mktemp("keys")
    a_class(course := copied(empty_course, folder), folder, 32)
    with served(course, folder) as (_, address):
        yield course, address


@pytest.fixture
def window(browser):
    with pages.window(browser) as window:
        yield window


@pytest.fixture
def page(office, window):
    return pages.marker(window, office[1], "Marta")


def answer_of(course, id):
    item = marks_of(course)[id].items[-1]
    return item.points, item.comment


def test_keys_pressed_during_a_save_go_to_the_next_answer(office, page):
    course, first = office[0], student(pages.slow_down(page))
    type_ahead(page, "1", "Enter", "2", "3")
    settled(page)
    assert student(page) != first and boxes(page)["items"] == ["B", "C"]
    assert answer_of(course, first) == (0.5, "")

    second, words = student(page), "Bien: tú, ñ, z y 10."
    type_ahead(page, "4", "b", "c", (f"{words}xx",), "Backspace", "Backspace", "Enter", ("Otra.",))
    type_ahead(page, "Control+Enter", "ArrowLeft")
    settled(page)
    assert marks_of(course)[second].state == "revisar"
    pages.visit(page, second)
    press(page, "b")
    assert answer_of(course, second) == (1.5, f"{words}\nOtra.")


def test_keys_that_follow_a_click_during_a_save_are_shown_and_not_played(office, page):
    course, first, waiting = office[0], student(page), []
    page.route(lambda url: "/puntuar/" in url, lambda route: waiting.append(route), times=1)
    place = page.locator("#comment").bounding_box()
    type_ahead(page, "2", "Enter")
    page.mouse.click(place["x"] + 5, place["y"] + 5)
    type_ahead(page, ("Falta 3",))
    assert page.inner_text("#status") == "Guardando…"
    waiting[0].continue_()
    settled(page)
    assert answer_of(course, first) == (0.5, "")
    assert (page.input_value("#stray.shown textarea"), boxes(page)["items"]) == ("Falta 3", [])


def test_a_clash_keeps_both_comments_and_plays_no_key_pressed_ahead(office, page):
    course, id = office[0], student(pages.slow_down(page))
    Marker(course, "Pau").visit(id).give("A", comment="De Pau.")
    type_ahead(page, "2", "3", "c", ("De Marta.",), "Control+Enter", "Enter", "t")
    settled(page)
    type_ahead(page, "b", "Enter")
    assert "Pau la ha dejado con 0,5, y tiene un comentario" in page.inner_text("#alert")
    assert page.input_value("#stray.shown textarea") == "⏎tb⏎"
    assert answer_of(course, id) == (0.5, "De Pau.")
    press(page, "Escape", "Enter")
    assert answer_of(course, id) == (1, "De Pau.\n\nDe Marta.")


def test_an_edit_of_a_stale_item_is_shown_on_top_of_the_other(office, page):
    Marker(office[0], "Pau").edit("Concluyes.", "0,3", "D")
    page.click("[data-edit=D]")
    page.fill("#editor [name=text]", "Concluyes bien.")
    press(page, "Enter")
    assert "Pau ha cambiado ese criterio: dice «Concluyes.» y vale 0,3" in page.inner_text("#alert")
    press(page, "Enter")
    assert page.inner_text(".line:has([value=D]) label").split()[1:] == ["+0,3", "Concluyes", "bien."]
    page.click("[data-edit=D]")
    press(page, *"0,5", "Enter")


def test_a_mark_is_not_saved_with_an_item_at_a_price_that_was_not_seen(office, page):
    course, id = office[0], student(page)
    Marker(course, "Pau").edit("Calculas.", "0,25", "C")
    press(page, "1", "3", "Enter")
    assert "dice «Calculas.» y vale 0,25" in page.inner_text("#alert")
    assert (page.inner_text("#total"), answer_of(course, id)) == ("0,75", (None, ""))
    press(page, "Enter")
    assert answer_of(course, id) == (0.75, "")
    Marker(course, "Pau").edit("Calculas.", "0,5", "C")


def test_two_tabs_have_their_own_names_and_drafts(office, window, page):
    course, id = office[0], student(page)
    other = pages.marker(window, office[1], "Pau")
    pages.visit(other, id)
    page.keyboard.press("1")
    other.keyboard.press("2")
    for one in (page, other):
        one.reload()
        settled(one)
    assert [(one.input_value("#marker"), boxes(one)["items"]) for one in (page, other)] == [
        ("Marta", ["A"]),
        ("Pau", ["B"]),
    ]
    press(page, "Enter")
    assert "Marta (página de puntuar)\n  «pregunta-1»" in str(history(course, XOR, id))


def test_the_total_is_what_counts(office, page):
    course, id = office[0], student(page)
    press(page, "1", "2", "3", "p", *"0,5", "Enter")
    Marker(course, "Pau").edit("Mucho.", "1,5", "A")
    pages.visit(page, id)
    assert page.inner_text("#side h2").split("\n")[-1] == "suman 3, y cuenta 2 / 2"
    press(page, "c", *"Bien", "Control+Enter")
    assert answer_of(course, id) == (2, "Bien")
    Marker(course, "Pau").edit("Citas.", "0,5", "A")


def test_a_number_typed_where_digits_choose_items_is_not_saved(office, page):
    id = student(page)
    type_ahead(page, ("0,5",), "Enter")
    assert "pulsa antes P" in page.inner_text("#alert")
    assert answer_of(office[0], id) == (None, "")


@pytest.mark.parametrize(("typed", "grade"), [("10", 10), ("0", 0), ("0,5", 0.5), ("7.25", 7.25)])
def test_under_review_digits_are_the_grade(office, page, typed, grade):
    course, id = office[0], student(page)
    pretend_graded(course, XOR, {id: "Solo hay un PDF."})
    pages.slow_down(page).click("[data-name='Por revisar']")
    type_ahead(page, (typed,), "c", ("Visto.",), "Control+Enter")
    settled(page)
    assert (grades_of(course)[id], marks_of(course)[id].override) == (grade, "Visto.")


def test_a_whole_grade_is_shown_beside_the_answer_and_cleared_there(office, page):
    course, id = office[0], student(page)
    mark(course, XOR, id, 7, comment="Oral.")
    press(page, "Escape")
    press(page, "t", "ArrowRight")
    press(page, "ArrowLeft")
    assert "Tiene una nota entera de 7" in page.inner_text(".whole")
    page.click(".whole button")
    page.wait_for_selector(".whole", state="detached")
    assert grades_of(course)[id] == 10
    press(page, "z")
    assert (grades_of(course)[id], marks_of(course)[id].override) == (7, "Oral.")


def test_keys_meant_for_a_question_that_is_voided_give_no_other_grade(office, page):
    course, id = office[0], student(pages.slow_down(page))
    pretend_graded(course, XOR, {id: "Solo hay un PDF."})
    reweight(course, XOR, QUESTION, 0)
    type_ahead(page, "Enter", "t", "Enter")
    settled(page)
    assert "ya no se puntúa" in page.inner_text("#alert") and student(page) == id
    assert (page.input_value("#stray.shown textarea"), grades_of(course)[id]) == ("t⏎", None)
    reweight(course, XOR, QUESTION, 2)


def test_what_a_closed_tab_did_not_save_is_listed_and_saved_under_its_name(course, tmp_path, window):
    (id,) = a_class(course, tmp_path, 1)
    with served(course, tmp_path) as (_, address):
        page = pages.marker(window, address, "Marta")
        press(page, "1", "ArrowRight")
    page.click("[data-edit=C]")
    type_ahead(page, "1", "Enter")
    page.wait_for_selector("#unsaved p")
    type_ahead(page, "Escape", "2", "Enter")
    settled_offline = "() => !document.querySelector('#desk').inert"
    page.wait_for_function(settled_offline)
    page.close()
    with served(course, tmp_path, urlsplit(address).port):
        page = pages.marker(window, address, "Pau")
        assert "No queda nada" in page.inner_text("#done")
        item, draft = page.locator("#unsaved span").all_inner_texts()
        assert draft == "Sin guardar, de Marta: pregunta-1, criterios 1, 2" and item.endswith("»: 1")
        for left in (1, 0):
            page.locator("#unsaved .save").first.click()
            pages.eventually(lambda left=left: page.locator("#unsaved p").count() == left)
    assert grades_of(course)[id] == 9
    assert "Criterio C de «pregunta-1» (1 de 2)" in str(history(course, XOR))
    assert "Pau" not in str(history(course, XOR))


def test_keys_that_follow_a_failed_save_edit_no_answer(office, page):
    course, first = office[0], student(page)
    page.route(lambda url: "/puntuar/" in url, lambda route: route.abort(), times=1)
    type_ahead(page, "1", "Enter")
    page.wait_for_selector("#alert")
    type_ahead(page, "3", "Enter")
    settled(page)
    assert answer_of(course, first) == (0.5, "")
    assert student(page) != first
    assert (page.input_value("#stray.shown textarea"), boxes(page)["items"]) == ("3⏎", [])


def test_keys_that_were_waiting_outlive_their_tab(office, window, page):
    page.route(lambda url: "/puntuar/" in url, lambda route: None, times=1)
    type_ahead(page, "Enter", "2", "c", ("Falta la tabla.",))
    with page.expect_event("dialog"), page.expect_event("close"):
        page.close(run_before_unload=True)
    line = pages.marker(window, office[1], "Pau").locator("#unsaved p")
    assert line.inner_text().endswith("de Marta: pregunta-1, teclas sin aplicar: 2cFalta la tabla. Descartar")


def test_points_are_not_confirmed_under_a_whole_grade_that_was_not_seen(office, page):
    course, id = office[0], student(page)
    mark(course, XOR, id, 2)
    press(page, "t", "Enter")
    assert "una nota entera de 2" in page.inner_text("#alert")
    assert (student(page), answer_of(course, id)) == (id, (None, ""))
    page.click(".whole button")
    page.wait_for_selector(".whole", state="detached")
    press(page, "Enter")
    assert grades_of(course)[id] == 10
