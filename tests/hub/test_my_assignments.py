"""«Mis tareas» in Chromium, for Eva, who is late. ``test_agenda`` has the cases that need no Hub."""

import json
import re
from datetime import datetime, timedelta
from types import SimpleNamespace
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.intake import arrivals
from tests.hub import story
from tests.hub.client import Client
from tests.hub.server import wait_for
from tests.hub.story import ASSIGNMENT

MADRID = ZoneInfo("Europe/Madrid")


def shows(page, text):
    """The page comes to say this with nobody doing anything else."""
    wait_for(lambda: page.reload() and text in page.inner_text("main"), text, 30)


@pytest.fixture(scope="module")
def eva(browser, server, pages, returned):
    page = pages.enter(browser.new_context(), server, server.eva, "/hub/user-redirect/mis-tareas")
    page.get_by_role("heading", name=ASSIGNMENT).wait_for()
    folder = server.layout.home(server.eva) / "tareas" / ASSIGNMENT
    yield SimpleNamespace(page=page, url=page.url, notebook=folder / f"{ASSIGNMENT}.ipynb")
    page.context.close()


def press(page, name):
    with page.expect_navigation():
        page.locator("button, a.button").get_by_text(name, exact=True).click()
    return page.inner_text("main")


def test_each_sees_their_own_deadline_however_it_was_set(server, eva, luis, formgrader):
    eva.page.goto(eva.url)
    formgrader.set_deadline(ASSIGNMENT, "2099-07-01T21:59")
    shows(eva.page, "Tu plazo: miércoles, 1 de julio de 2099, 23:59.")
    server.as_grader("nnetcourse", "due", ASSIGNMENT, "2099-07-09 12:30", "--student", server.luis)
    path = f"/user/{server.luis}/mis-tareas"
    wait_for(
        lambda: "9 de julio de 2099, 12:30" in luis.request("GET", path, luis.host_of(luis.login)).text, "it"
    )
    shows(eva.page, "1 de julio")
    assert "9 de julio" not in eva.page.content()
    assert luis.request("GET", f"/user/{server.eva}/mis-tareas", luis.host_of(server.eva)).status_code == 403


def test_a_lost_or_renamed_notebook_is_told_first_and_fetched_again(server, eva):
    eva.page.goto(eva.url)
    assert "Sin entregar" in press(eva.page, "Traer")
    original = eva.notebook.read_bytes()
    renamed = eva.notebook.rename(eva.notebook.with_stem("<b>mía"))
    assert f"Falta «{ASSIGNMENT}.ipynb», y en cambio está «<b>mía.ipynb»" in press(eva.page, "Entregar")
    renamed.unlink()
    assert "No se ha entregado nada: falta el cuaderno" in press(eva.page, "Confirmar la entrega")
    assert not list(server.layout.exchange.glob(f"*/inbound/{server.eva}+*"))
    press(eva.page, "Volver a Mis tareas")
    press(eva.page, "Traer de nuevo")
    assert eva.notebook.read_bytes() == original


def test_a_late_hand_in_is_told_first_and_graded_as_its_receipt_says(server, eva, formgrader):
    eva.page.goto(eva.url)
    press(eva.page, "Traer" if not eva.notebook.exists() else "Traer de nuevo")
    notebook = json.loads(eva.notebook.read_bytes())
    for position, text in story.right_answers().items():
        notebook["cells"][position]["source"] = text
    eva.notebook.write_text(json.dumps(notebook))
    assert "retraso" not in press(eva.page, "Entregar")

    # The deadline passes while she has that page open.
    due = datetime.now(MADRID) - timedelta(hours=30)
    server.as_grader("nnetcourse", "late", "--per-day", "10")
    server.as_grader("nnetcourse", "due", ASSIGNMENT, f"{due:%Y-%m-%d %H:%M}")
    wait_for(
        lambda: f"{due:%Y-%m-%dT%H:%M}" in (server.layout.notices / server.eva).read_text(), "her notice"
    )
    cost = "2 días de retraso: se descuenta el 20 % de la nota."
    told = press(eva.page, "Confirmar la entrega")
    assert cost in told and "Aún no has entregado" in told
    assert not list(server.layout.exchange.glob(f"*/inbound/{server.eva}+*"))
    receipt = press(eva.page, "Confirmar la entrega")
    assert "Entrega recibida" in receipt and cost in receipt and f"{ASSIGNMENT}.ipynb" in receipt
    time = datetime.fromisoformat(eva.page.locator("time").get_attribute("datetime"))
    assert "Entregada con retraso" in press(eva.page, "Volver a Mis tareas")

    # The relay records it, and then a restored backup gives every file a new change time.
    (sent,) = server.layout.exchange.glob(f"*/inbound/{server.eva}+*")
    wait_for(lambda: arrivals.is_recorded(Course(server.layout.course), sent), "its record")
    for path in (sent, *sent.iterdir()):
        path.touch()
    for verb in ("collect", "grade"):
        server.as_grader("nnetcourse", verb, ASSIGNMENT)
    stamp = (server.layout.course / "submitted" / server.eva / ASSIGNMENT / "timestamp.txt").read_text()
    assert stamp == f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"
    formgrader.show_assignments()
    formgrader.press(ASSIGNMENT, "release-feedback")
    shows(eva.page, "Con nota provisional")  # nobody has marked her written answer
    press(eva.page, "Ver la corrección")
    assert "6,4" in eva.page.inner_text("p.grade")
    eva.page.get_by_role("link", name="Volver a Mis tareas").click()
    eva.page.get_by_role("heading", name="Mis tareas").wait_for()
    server.as_grader("nnetcourse", "due", ASSIGNMENT, "--clear")


def test_a_confirmation_that_outlives_its_session_says_that_nothing_was_handed_in(server, eva):
    eva.page.goto(eva.url)
    if not eva.notebook.exists():
        press(eva.page, "Traer")
    press(eva.page, "Entregar")
    before = set(server.layout.exchange.glob("*/inbound/*"))
    # As after a restart, when the server has another secret for its cookies.
    eva.page.context.clear_cookies(domain=urlsplit(eva.url).hostname)
    eva.page.get_by_role("button", name="Confirmar la entrega").click()
    eva.page.get_by_text("No se ha entregado nada").wait_for()
    assert set(server.layout.exchange.glob("*/inbound/*")) == before
    with eva.page.expect_navigation():
        eva.page.get_by_role("link", name="Abre de nuevo esta página").click()
    assert "revisa y confirma" in eva.page.inner_text("h2")


def test_a_lesson_that_is_updated_while_open_keeps_the_note_and_the_update(server, eva):
    lesson = "lecciones/00_guia.ipynb"
    built, own = (
        next(server.layout.exchange.glob(f"*/reparto/{lesson}")),
        server.layout.home(server.eva) / lesson,
    )
    lab = eva.page.context.new_page()
    lab.goto(eva.url.replace("mis-tareas", f"lab/tree/{lesson}"))
    lab.locator(".jp-Notebook .jp-RenderedMarkdown h1").wait_for()
    original = built.read_text()
    built.write_text(original.replace("## Semana a semana", "## Calendario"))
    try:
        eva.page.goto(eva.url)
        assert "Se ha actualizado 00_guia.ipynb. Cambia en: «Calendario»." in eva.page.inner_text("main")
        lab.locator(".jp-Notebook .jp-RenderedMarkdown h1").dblclick()
        lab.locator(".jp-Cell.jp-mod-active .cm-content").fill("Mi nota")
        with lab.expect_response(lambda answer: answer.request.method == "PUT" and lesson in answer.url):
            lab.keyboard.press("Control+s")
        assert "Mi nota" in own.read_text() and "## Calendario" in own.read_text()
    finally:
        built.write_text(original)
        lab.close()


def test_what_nbgraders_list_sent_is_on_the_page(student_lab, returned, pages):
    page = pages.open_tab(student_lab, "Mis tareas", "Ver y entregar")
    press(page, "Ver la corrección")
    assert story.COMMENT in page.inner_text("main")
    page.close()


def test_the_way_to_a_terminal_is_the_one_that_the_page_gives(student_lab, eva, pages):
    eva.page.goto(eva.url)
    menu, submenu, entry = eva.page.locator("em").inner_text().split(" → ")
    pages.open_menu(student_lab, menu)
    student_lab.locator(".lm-Menu-item[data-type=submenu]").get_by_text(submenu, exact=True).click()
    student_lab.locator(".lm-Menu").get_by_text(entry, exact=True).wait_for(timeout=10_000)
    for _ in range(2):
        student_lab.keyboard.press("Escape")


def test_an_instructor_downloads_the_grades_from_the_menu(server, instructor_lab, returned, pages, tmp_path):
    with instructor_lab.expect_download() as download:
        pages.choose(instructor_lab, "Profesorado", "Descargar las notas")
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    (row,) = (row for row in openpyxl.load_workbook(path, data_only=True).active.values if server.ana in row)
    assert path.name == "notas.xlsx" and 9.5 in row


def test_a_login_is_read_in_any_case(browser, server, pages):
    with browser.new_context() as context:
        page = pages.enter(context, server, server.luis, "/hub/home", f"{server.luis.title()} ")
        page.get_by_role("button", name="Ir al curso").wait_for()
        assert page.inner_text("#login_widget").split() == [server.luis, "Salir"]


def test_error_pages_are_in_spanish(server, eva):
    hub, page = server.settings.public_url, eva.page
    for url, status, title in (
        (f"{hub}/hub/nada", 404, "Esta página no existe"),
        (f"{hub}/hub/error/404", 200, "El curso está arrancando"),  # what a proxy with no routes shows
        (server.settings.service_url, 403, "No tienes permiso"),
        (eva.url.replace("mis-tareas", "nada"), 404, "Esta página no existe"),
    ):
        assert (page.goto(url).status, page.inner_text("h1")) == (status, title)
        assert not re.search(r"\b(Home|Logout|not|Forbidden)\b", page.inner_text("body"))
        assert "<" not in page.inner_text("body")
    assert "Entrar" in Client(server, server.eva).request("GET", "/hub/login").text
