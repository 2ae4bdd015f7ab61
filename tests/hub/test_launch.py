"""What a student's server leaves unloaded, and that it is there when asked for."""

from pathlib import Path

from nbconvert.exporters import get_exporter

from tests.hub.client import Client


def test_opening_jupyterlab_loads_no_nbgrader_and_its_list_then_works(browser, server, pages):
    eva = Client(server, server.eva)
    assert eva.log_in(server.password(server.eva))
    pages.log_in(browser, server, server.eva).context.close()
    (lab,) = set(server.processes(server.eva)) & set(server.process.children())
    # nbgrader imports it, and it has compiled parts.
    maps = Path(f"/proc/{lab.pid}/maps")
    assert "rapidfuzz" not in maps.read_text()
    assert eva.lab("GET", "courses")["success"]
    assert "rapidfuzz" in maps.read_text()


def test_nbgraders_routes_still_need_a_login(server, luis):
    stranger = Client(server, server.luis)
    for page in ("courses", "assignments?course_id=x", "api/nbconvert"):
        answer = stranger.request("GET", f"/user/{luis.login}/{page}", luis.host_of(luis.login))
        assert answer.status_code in (302, 403)


def test_the_exports_on_offer_are_nbconverts(luis):
    offered = luis.lab("GET", "api/nbconvert")
    assert offered == {name: {"output_mimetype": get_exporter(name).output_mimetype} for name in offered}
    assert "html" in offered
    page = luis.request(
        "GET", f"/user/{luis.login}/nbconvert/html/lecciones/00_guia.ipynb", luis.host_of(luis.login)
    )
    assert page.ok and "<h1" in page.text
