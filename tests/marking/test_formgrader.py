"""Formgrader and the class report, in a JupyterLab that was started above the course's folder."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from nnetcourse.demo import sample_class
from nnetcourse.grading import web
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import gradebook
from nnetcourse.grading.results.changes import opened
from tests.marking import pages
from tests.marking.helpers import QUESTION, Marker
from tests.office.helpers import ANA, CLASS, PERCEPTRON, XOR, copied, grades_of, marks_of, moodle
from tests.visuals.jupyterlab import jupyterlab


def hand_in(course, folder, answer, day):
    answers = sample_class.RIGHT | {QUESTION: answer}
    notebook = sample_class.answered(json.loads(course.release(XOR).read_bytes()), answers)
    ana = (*CLASS[0], f"{day} de octubre de 2026, 10:00")
    collect(course, XOR, *moodle(folder, [ana], notebook=json.dumps(notebook)))


def regrade(course):
    grade(course, XOR, isolate=False, jobs=1, progress=False)


@pytest.fixture(scope="module")
def lab(empty_course, tmp_path_factory, browser):
    home = tmp_path_factory.mktemp("lab")
    course = copied(empty_course, home / "mis documentos")
    hand_in(course, home, "No aprende.", 5)
    regrade(course)
    # What installing the wheel puts in the environment.
    (enabled := home / "config/jupyter_server_config.d").mkdir(parents=True)
    shutil.copy(Path(web.__file__).with_name("enable.json"), enabled)
    shutil.copy(course.root / "nbgrader_config.json", enabled.parent)
    (enabled.parent / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = {str(course.root)!r}")
    with jupyterlab(home, home) as address, pages.window(browser) as window:

        def at(path):
            return address.replace("/lab?", f"/{path}?")

        pages.tab(window, at("api/me"))  # Formgrader would set the login's cookie for one page only
        yield SimpleNamespace(course=course, home=home, at=at, open=lambda path: pages.tab(window, at(path)))


def submission(lab):
    with gradebook.stock(lab.course) as book:
        id = book.find_submission_notebook(XOR, XOR, ANA).id
    page = lab.open(f"formgrader/submissions/{id}/")
    page.wait_for_function("formgrader.grades?.loaded && formgrader.comments?.loaded")
    return page


def enter(page, text, box=f"input#{QUESTION}"):
    """Returns what the page says is not saved."""
    page.fill(box, text)
    with page.expect_response("**/nnetcourse/casilla") as answer:
        page.locator(box).blur()
    banner = page.locator("#unsaved")
    if not answer.value.ok:
        pages.eventually(lambda: answer.value.json()["error"] in banner.inner_text())
    return banner.inner_text()


@pytest.mark.parametrize("path", ["manage_students", f"manage_submissions/{XOR}"])
def test_a_name_with_no_surname_apart_is_shown_whole(lab, path):
    page = lab.open(f"formgrader/{path}")
    assert page.locator("#main-table tr", has_text=ANA).locator("td a").first.inner_text() == CLASS[0][1]


def test_a_score_takes_a_comma_and_one_out_of_range_is_refused(lab):
    page = submission(lab)
    for typed, points in (("0,5", 8.5), ("1.25", 9.25), ("1,5", 9.5)):
        assert (enter(page, typed), grades_of(lab.course)[ANA]) == ("", points)
    box = page.locator(f"input#{QUESTION}")
    for typed in ("15", "1,2,"):
        box.fill(typed)
        box.blur()
        assert "No se ha guardado" in box.evaluate("box => box.validationMessage")
    address = page.url
    page.locator("li.next a").first.click()
    assert (page.url, grades_of(lab.course)[ANA]) == (address, 9.5)
    box.fill("0,75")
    pages.slow_down(page).locator("li.next a").first.click()
    page.wait_for_url(lambda url: url != address)
    assert grades_of(lab.course)[ANA] == 8.75


def test_writes_in_quick_succession_are_all_kept(lab):
    page = pages.slow_down(submission(lab))
    for box, text in ((QUESTION, "1"), (f"{QUESTION}_extra_credit", "0,25"), (QUESTION, "0,5")):
        page.fill(f"input#{box}", text)
    assert enter(page, "Breve.", f"#{QUESTION}-comment") == ""
    pages.eventually(lambda: marks_of(lab.course)[ANA].items[-1].comment == "Breve.")
    assert grades_of(lab.course)[ANA] == 8.75
    assert "Formgrader: 0,25." in Marker(lab.course).ask(go="next").text("#bonus")
    assert enter(submission(lab), "", f"input#{QUESTION}_extra_credit") == ""


def test_a_slow_reply_leaves_what_is_being_typed(lab):
    page = pages.slow_down(submission(lab))
    comment = page.locator(f"#{QUESTION}-comment")
    comment.fill("Uno")
    with page.expect_response("**/nnetcourse/casilla"):
        comment.blur()
        comment.press("End")
        page.keyboard.type(" y dos")
    page.wait_for_selector(".comment-saved.glyphicon-ok", state="attached")
    assert comment.input_value() == "Uno y dos"


def test_a_page_left_open_does_not_bring_the_old_score_back(lab):
    page, other = submission(lab), submission(lab)
    # It has not reached the gradebook yet.
    Marker(lab.course).ask(go="next").give("ABC", comment="De Marta.")
    assert "ahora tiene 1,5" in enter(page, "0,25", f"input#{QUESTION}_extra_credit")
    assert "«De Marta.»" in enter(other, "Otro.", f"#{QUESTION}-comment")
    assert (grades_of(lab.course)[ANA], marks_of(lab.course)[ANA].items[-1].comment) == (9.5, "De Marta.")

    page, other = submission(lab), submission(lab)
    assert [page.input_value(box) for box in (f"input#{QUESTION}", f"#{QUESTION}-comment")] == [
        "1.5",
        "De Marta.",
    ]
    assert enter(page, "1") == "" and "ahora tiene 1." in enter(other, "2")
    assert grades_of(lab.course)[ANA] == 9


def test_an_answer_that_was_not_read_gets_no_mark(lab):
    page = submission(lab)
    hand_in(lab.course, lab.home, "Ahora digo otra cosa.", 6)
    assert "ya no es la entrega que cuenta" in enter(page, "2")
    regrade(lab.course)
    for typed in ("", "1,75"):
        assert "ya no es la entrega que cuenta" in enter(page, typed)
    assert grades_of(lab.course)[ANA] is None
    assert (enter(submission(lab), "2"), grades_of(lab.course)[ANA]) == ("", 10)


def test_a_deadline_is_typed_and_shown_in_the_courses_zone(lab):
    page = lab.open("formgrader/manage_assignments")
    row = page.locator("tr", has_text=PERCEPTRON)
    # Madrid is one hour ahead of UTC in December, and two in June.
    for month, hour in ((12, 22), (6, 21)):
        row.locator("td.edit a").click()
        page.fill("input.modal-duedate", f"2027-{month:02}-14T23:59")
        page.click("button.save")
        page.wait_for_selector("input.modal-duedate", state="detached")
        assert row.locator(".duedate").inner_text() == f"2027-{month:02}-14 23:59:00 Europe/Madrid"
        with opened(lab.course, "test") as term:
            assert term.deadline(PERCEPTRON) == datetime(2027, month, 14, hour, 59, tzinfo=UTC)

    due(lab.course, PERCEPTRON, "2027-06-20")
    row.locator("td.edit a").click()
    assert page.input_value("input.modal-duedate").startswith("2027-06-20T23:59")
    date, zone = page.locator("input.modal-duedate"), page.locator("input.modal-timezone")
    for box, slip in ((date, "0027-06-21T23:59"), (zone, "Europe/Madird"), (date, None)):
        date.fill("2027-06-21T23:59")
        zone.fill("")
        if slip:
            box.fill(slip)
        else:  # one of its fields is left empty
            box.press("Backspace")
        page.click("button.save")
        assert box.evaluate("box => box.validationMessage").startswith("Escribe ")

    date.fill("2027-06-21T23:59")
    due(lab.course, PERCEPTRON, "2027-06-25")
    with page.expect_event("dialog") as refusal:
        page.click("button.save")
    assert "el plazo ha cambiado" in refusal.value.message
    with opened(lab.course, "test") as term:
        assert term.deadline(PERCEPTRON) == datetime(2027, 6, 25, 21, 59, tzinfo=UTC)


def test_the_reports_links_work_and_lead_to_nothing_else(lab):
    page = lab.open(f"lab/tree/mis documentos/curso/grades/{XOR}_informe.html")
    viewer = page.frame_locator(".jp-HTMLViewer iframe")
    viewer.get_by_role("link", name="Ana Muñoz").first.click()
    assert "Ana Muñoz" in viewer.locator("header:has-text('Corrección')").inner_text()

    for other in (lab.home / "grades/otra.html", lab.course.root / "otra.html"):
        other.parent.mkdir(exist_ok=True)
        other.touch()
    folder = "nnetcourse/mis documentos/curso"
    with requests.Session() as session:
        session.trust_env = False
        for path in ("nnetcourse/grades/otra.html", f"{folder}/otra.html", f"{folder}/grades/..%2Fotra.html"):
            assert session.get(lab.at(path)).status_code == 404
        assert session.get(lab.at(web.PAGE)).status_code == 404
        assert session.post(lab.at("nnetcourse/casilla").partition("?")[0]).status_code == 403
