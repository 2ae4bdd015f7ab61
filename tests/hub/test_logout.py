"""The instructor logs out of a classroom's computer, and a student logs in."""

from types import SimpleNamespace

import pytest

from tests.hub.story import ASSIGNMENT

# Opens a terminal, as JupyterLab does, and leaves its socket in ``window.terminal``.
_OPEN_TERMINAL = """async () => {
    const {baseUrl, token} = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const headers = {Authorization: `token ${token}`};
    const {name} = await (await fetch(`${baseUrl}api/terminals`, {method: "POST", headers})).json();
    window.terminal = new WebSocket(`ws://${location.host}${baseUrl}terminals/websocket/${name}`);
    await new Promise((onopen, onerror) => Object.assign(window.terminal, {onopen, onerror}));
}"""
_STATUS_WITH_TOKEN = """async () => {
    const {baseUrl, token} = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    return (await fetch(`${baseUrl}api/contents`, {headers: {Authorization: `token ${token}`}})).status;
}"""

# Where «Archivo → Cerrar sesión» goes.
_LOGOUT_ADDRESS = """() => {
    const {hubHost, baseUrl} = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    return `${hubHost}${baseUrl}logout`;
}"""


def tab_with_terminal(context, address):
    """JupyterLab's page, with its token and an open websocket, but without its scripts, which are slow."""
    tab = context.new_page()
    tab.route("**/static/**", lambda route: route.abort())
    tab.goto(address + "lab")
    tab.evaluate(_OPEN_TERMINAL)
    return tab


@pytest.fixture(scope="module")
def computer(browser, server, pages, instructor_lab, returned):
    """The instructor has left a tab open on each of their two servers. They also work on another computer."""
    own, shared = instructor_lab.url.partition("/lab")[0] + "/", server.settings.service_url
    private = [
        f"{shared}files/source/{ASSIGNMENT}/{ASSIGNMENT}.ipynb",
        f"{shared}nnetcourse/puntuar/{ASSIGNMENT}",
        f"{shared}nnetcourse/grades/{ASSIGNMENT}_informe.html",
        f"{shared}formgrader/gradebook",
        f"{own}mis-tareas",
    ]
    with browser.new_context() as context, tab_with_terminal(instructor_lab.context, shared) as elsewhere:
        page = pages.enter(context, server, server.profe, "/hub/home")
        page.get_by_role("button", name="Ir al curso").wait_for()
        tabs = [tab_with_terminal(context, address) for address in (own, shared)]
        cookies = context.cookies()
        assert [tab.evaluate(_STATUS_WITH_TOKEN) for tab in tabs] == [200, 200]

        page.get_by_text("Salir").click()
        page.get_by_label("Usuario:").wait_for()
        at_once = [tab.evaluate(_STATUS_WITH_TOKEN) for tab in tabs]
        page = pages.enter(context, server, server.luis, "/hub/home")
        page.get_by_role("button", name="Ir al curso").wait_for()
        yield SimpleNamespace(
            page=page, tabs=tabs, private=private, at_once=at_once, cookies=cookies, elsewhere=elsewhere
        )


def test_the_tokens_of_open_tabs_are_refused_at_once(computer):
    assert computer.at_once == [403, 403]


def test_the_student_gets_no_solutions_marks_or_server_of_the_instructors(computer):
    for address in computer.private:
        assert computer.page.goto(address).status == 403, address
        assert computer.page.inner_text("h1") == "No tienes permiso"


def test_open_terminals_are_closed(computer):
    for tab in computer.tabs:
        tab.wait_for_function("terminal.readyState === WebSocket.CLOSED", timeout=20_000, polling=100)


def test_the_instructors_other_computer_is_still_in(computer):
    assert computer.elsewhere.evaluate(_STATUS_WITH_TOKEN) == 200
    assert computer.elsewhere.evaluate("terminal.readyState === WebSocket.OPEN")


def test_no_cookie_outlives_the_session_that_logging_out_ends(server, computer):
    """Or it would still open its server after the browser is closed, opened again, and logged out of."""
    expiry = {cookie["name"]: cookie["expires"] for cookie in computer.cookies}
    names = ("jupyterhub-hub-login", f"jupyterhub-user-{server.profe}", f"service-{server.course}")
    assert [expiry[name] for name in names] == [-1, -1, -1]


def test_the_shared_lab_logs_out_and_back_shows_no_marks(browser, server, pages, returned):
    shared, report = server.settings.service_url, server.layout.course / "informe.html"
    report.write_text(server.ana)
    private = ("formgrader/manage_students", "formgrader/api/students", f"files/{report.name}")
    with browser.new_context() as context:
        page = pages.enter(context, server, server.profe, "/hub/home")
        page.get_by_role("button", name="Ir al curso").wait_for()
        for path in private:
            page.goto(shared + path)
            page.get_by_text(server.ana).first.wait_for()
        # In another tab, because intercepting a tab's requests turns its cache off.
        with tab_with_terminal(context, shared) as lab:
            lab.goto(lab.evaluate(_LOGOUT_ADDRESS))
            assert lab.get_by_label("Usuario:").is_visible()
        page.goto(server.settings.public_url)
        assert page.get_by_label("Usuario:").is_visible()
        for path in reversed(private):
            assert page.go_back().status == 403 or page.get_by_label("Usuario:").is_visible(), path
    report.unlink()


def test_a_students_lab_logs_out_even_if_its_server_has_stopped(server, luis):
    for login in (server.luis, server.eva):
        answer = luis.request("GET", f"/hub/user/{login}/logout")
        assert answer.headers["Location"] == f"{server.settings.public_url}/hub/logout"


def test_the_browser_may_store_only_static_assets(server, luis, submitted):
    def is_stored(path):
        answer = luis.request("GET", f"/user/{luis.login}/{path}", luis.host_of(luis.login))
        assert answer.status_code == 200, path
        return "no-store" not in answer.headers.get("Cache-Control", "")

    notebook = f"tareas/{ASSIGNMENT}/{ASSIGNMENT}.ipynb"
    script = "static/lab/package.json"
    paths = ("lab", "courses", f"api/contents/{notebook}", f"files/{notebook}", script)
    assert list(filter(is_stored, paths)) == [script]
