"""Running the set-up again: refusals, a changed list, a newer course, and TLS. These restart the Hub."""

import json
import secrets
import shutil
import subprocess
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from nbgrader.api import Gradebook

from deploy import accounts
from deploy.preflight import CHECKOUT
from tests.hub.client import Client
from tests.hub.server import is_alive, kill, wait_for
from tests.hub.story import ASSIGNMENT, acta_rows

_HAND_IN = f"mis-tareas/{ASSIGNMENT}/entregar"
# It has left its kernel's session and ignores what would stop it. ``Server.stop`` checks that it ends.
_IN_THE_BACKGROUND = "import os; os.system(\"trap '' INT TERM HUP; setsid sleep 600 &\")"


def snapshot(*folders):
    """Everything under the folders, with the time of its last change of any kind."""
    return {path: path.lstat().st_ctime_ns for folder in folders for path in folder.rglob("*")}


def opens_the_course(client):
    service = urlsplit(client.settings.service_url)
    return client.request("GET", service.path + "api/contents/source", service.netloc).status_code == 200


@pytest.fixture(scope="module")
def outsiders(server):
    """Three accounts that the class did not make: two people's, and a daemon's."""
    logins = [server.login(name) for name in ("marta", "otro", "demonio")]
    for login, options in zip(logins, ([], [], ["--system"]), strict=True):
        home = ["--no-create-home", "--home-dir", "/nonexistent", "--shell", "/bin/false"]
        subprocess.run([accounts.system_program("useradd"), *options, *home, login], check=True)
    password = secrets.token_urlsafe()
    passwords = "".join(f"{login}:{password}\n" for login in logins[:2])
    subprocess.run([accounts.system_program("chpasswd")], input=passwords, text=True, check=True)
    return SimpleNamespace(marta=logins[0], otro=logins[1], daemon=logins[2], password=password)


def refusal(server, student, *options):
    """The message of a set-up that fails, having changed nothing."""
    newcomer, before = server.login("nadie"), server.settings
    done = server.deploy([newcomer, student], [server.profe], *options)
    assert (done.returncode, server.settings, accounts.find(newcomer)) == (1, before, None)
    assert "Traceback" not in done.stderr
    return done.stderr


def test_it_takes_over_no_account(server, outsiders):
    assert "--use-existing" in refusal(server, outsiders.marta)
    assert "cuenta del sistema" in refusal(server, outsiders.daemon, "--use-existing")


def test_it_takes_over_no_folder(server):
    assert "ya contiene otras cosas" in refusal(server, server.ana, "--root", server.checkout)
    assert "ya se llama" in refusal(server, server.ana, "--name", "otra")


def test_it_refuses_while_students_could_read_the_checkout(server):
    server.checkout.chmod(0o755)
    try:
        assert f"chmod go-rwx {server.checkout}" in refusal(server, server.ana)
    finally:
        server.checkout.chmod(0o700)


def test_systemd_accepts_the_unit(server):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    unit = server.layout.unit(server.settings)
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr


@pytest.fixture(scope="module")
def rerun(server, luis, returned, outsiders, browser, pages):
    """Eva leaves, Pablo joins, Marta takes over the teaching, and two lessons change, one edited by Luis."""
    eva, profe = Client(server, server.eva), Client(server, server.profe)
    assert eva.log_in(server.password(server.eva)) and profe.log_in(server.password(server.profe))
    assert opens_the_course(profe)
    edited, untouched = sorted((server.packages / "nnetcourse/course/lecciones").glob("*.ipynb"))[1:3]
    luis.run(f"open('lecciones/{edited.name}', 'w').write('mis apuntes')")
    luis.run(_IN_THE_BACKGROUND)
    for context in browser.contexts:
        context.close()
    confirmation = pages.enter(browser.new_context(), server, server.ana, f"/hub/user-redirect/{_HAND_IN}")
    confirmation.locator("form button").wait_for()
    evas_tab = pages.enter(browser.new_context(), server, server.eva, "/hub/home")
    evas_tab.get_by_role("button", name="Ir al curso").wait_for()
    server.stop()
    for lesson in (edited, untouched):
        notebook = json.loads(lesson.read_bytes())
        notebook["cells"].append({"cell_type": "markdown", "id": "n", "metadata": {}, "source": "Novedad."})
        lesson.write_text(json.dumps(notebook))

    layout = server.layout
    rules = layout.course / "curso.toml"
    rules.write_text(
        rules.read_text().replace("bibliotecas = [", 'bibliotecas = ["numpy<1", "no-instalada", ')
    )
    kept = (layout.homes, layout.exchange / server.course / "inbound", layout.course / "submitted")
    before, passwords, marta = snapshot(*kept), layout.passwords.read_text(), accounts.find(outsiders.marta)
    students = [server.ana, server.luis, server.login("pablo"), server.profe]
    server.details = {server.ana: "Zurita Paz;Ana;1234567L;A", server.luis: "Abad Rey;Luis;22222222J;A"}
    summary = server.set_up(students, [outsiders.marta], "--use-existing")
    after = snapshot(*kept)
    server.start()
    return SimpleNamespace(
        confirmation=confirmation,
        eva=eva,
        evas_tab=evas_tab,
        profe=profe,
        edited=edited,
        untouched=untouched,
        changed={path for path, _ in before.items() ^ after.items()},
        passwords=passwords,
        marta=marta,
        summary=summary,
    )


def test_a_rerun_changes_no_work_and_no_password(server, rerun):
    assert rerun.changed <= set(server.layout.homes.iterdir())
    added = server.layout.passwords.read_text().removeprefix(rerun.passwords).splitlines()
    assert [line.partition(",")[0] for line in added] == [server.login("pablo")]
    assert Client(server, server.ana).log_in(server.password(server.ana))


def test_the_libraries_that_the_hub_lacks_are_named(server, rerun):
    assert f"{server.python} -m pip install 'numpy<1' no-instalada\n" in rerun.summary


def test_a_rerun_keeps_the_marks(server, rerun):
    with Gradebook(f"sqlite:///{server.layout.course}/gradebook.db") as book:
        assert book.find_submission(ASSIGNMENT, server.ana).score == 9.5


def test_the_acta_follows_the_list(server, rerun):
    server.as_grader("nnetcourse", "export")
    assert acta_rows(server.layout.course, "Grupo", "Apellidos, Nombre", "DNI", "Correo") == [
        ("A", "Abad Rey, Luis", "22222222J", server.luis),
        ("A", "Zurita Paz, Ana", "01234567L", server.ana),
        (None, None, None, server.login("pablo")),
        (None, None, None, server.profe),
    ]


def test_a_hand_in_confirmed_after_the_restart_says_that_it_was_not_made(server, rerun):
    page, inbound = rerun.confirmation, server.layout.exchange / server.course / "inbound"
    before = set(inbound.iterdir())
    page.locator("form button").click()
    page.get_by_text("No se ha entregado nada").wait_for()
    # Without the page's script, the form itself reaches the Hub.
    page.locator("form").evaluate("form => form.submit()")
    page.get_by_role("heading", name="No se ha entregado nada").wait_for()
    assert set(inbound.iterdir()) == before
    page.get_by_role("link", name="vuelve a «Mis tareas»").click()
    page.get_by_role("heading", name=ASSIGNMENT).wait_for()
    page.goto(page.url.replace("mis-tareas", _HAND_IN))
    page.locator("form button").click()
    page.wait_for_url("**/recibo?*")
    assert [path.owner() for path in set(inbound.iterdir()) - before] == [server.ana]
    page.context.close()


def test_stopping_a_server_ends_what_it_left_and_none_of_its_users_other_processes(server, rerun, outsiders):
    marta, account = Client(server, outsiders.marta), accounts.find(outsiders.marta)
    assert marta.log_in(outsiders.password)
    marta.start_server()
    marta.run(_IN_THE_BACKGROUND)
    assert "sleep" in [process.name() for process in server.processes(marta.login)]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=account.pw_uid, group=account.pw_gid) as own:
        marta.request("DELETE", f"/hub/api/users/{marta.login}/server").raise_for_status()
        wait_for(lambda: not marta.server_state(), "her server to stop")
        assert [process.pid for process in server.processes(marta.login)] == [own.pid]


def test_only_those_in_the_list_get_in(server, rerun, outsiders):
    pablo = server.login("pablo")
    assert Client(server, pablo).log_in(server.password(pablo))
    assert not Client(server, outsiders.otro).log_in(outsiders.password)
    assert not Client(server, server.eva).log_in(server.password(server.eva))
    assert rerun.eva.request("POST", f"/hub/api/users/{server.eva}/server").status_code in (403, 404)
    assert server.eva in rerun.summary
    assert server.layout.home(server.eva).is_dir()


def test_a_browser_logged_in_as_someone_who_left_can_log_out(server, rerun):
    page = rerun.evas_tab
    assert page.goto(server.settings.public_url).status == 403
    page.get_by_role("link", name="Salir").click()
    page.get_by_label("Usuario:").wait_for()
    assert page.goto(server.settings.public_url).status == 200
    page.context.close()


def test_a_former_instructor_loses_the_course(rerun):
    assert rerun.profe.request("GET", "/hub/api/user").ok
    assert not opens_the_course(rerun.profe)


def test_an_existing_account_is_used_as_it_is(server, rerun, outsiders):
    assert accounts.find(outsiders.marta) == rerun.marta
    marta = Client(server, outsiders.marta)
    assert marta.log_in(outsiders.password)
    assert opens_the_course(marta)
    marta.start_server()
    assert (server.layout.home(outsiders.marta) / "lecciones" / rerun.edited.name).owner() == outsiders.marta


def test_a_newer_course_never_overwrites_a_students_work(server, luis, rerun):
    luis.start_server()
    lessons = server.layout.home(server.luis) / "lecciones"
    assert (lessons / rerun.edited.name).read_text() == "mis apuntes"
    for name in (f"{rerun.edited.stem}_nueva.ipynb", rerun.untouched.name):
        assert "Novedad." in (lessons / name).read_text()
    assert {path.owner() for path in lessons.parent.rglob("*")} == {server.luis}


def test_students_get_the_lessons_that_were_built_and_land_on_the_first(server, rerun):
    course, pablo = server.layout.course, Client(server, server.login("pablo"))
    first, later = rerun.edited.stem, rerun.untouched.stem
    lesson = course / "lecciones" / rerun.edited.name
    lesson.write_text(lesson.read_text().replace("Novedad.", "De mi cosecha."))
    rules = f'[curso]\nlecciones = ["{first}", "{later}"]\n[lecciones.{later}]\ndesde = 2099-01-01\n'
    (course / "curso.toml").write_text(rules)
    server.as_grader("nnetcourse", "build")
    wait_for(lambda: len(list(server.layout.exchange.glob("*/reparto/*/*.ipynb"))) == 1, "the lessons")
    assert pablo.log_in(server.password(pablo.login))
    pablo.start_server()
    (copy,) = server.layout.home(pablo.login).rglob("*.ipynb")
    assert "De mi cosecha." in copy.read_text()
    landing = pablo.request("GET", f"/user/{pablo.login}/inicio", pablo.host_of(pablo.login))
    assert landing.headers["Location"].endswith(f"/lab/tree/lecciones/{first}.ipynb")


def test_a_student_changes_their_password_as_their_guide_says(server, rerun):
    assert "`passwd`" in (CHECKOUT / "docs" / "estudiante.md").read_text(encoding="utf-8")
    pablo, new = Client(server, server.login("pablo")), secrets.token_urlsafe()
    assert pablo.log_in(server.password(pablo.login))
    pablo.start_server()
    typed = f"{server.password(pablo.login)}\n{new}\n{new}\n"
    pablo.run(f"import subprocess; subprocess.run('passwd', input={typed!r}, text=True, check=True)")
    assert Client(server, pablo.login).log_in(new)


def test_a_student_returns_over_tls_on_a_single_domain_and_is_culled_when_idle(server, rerun):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    certificate, key = server.checkout / "cert.pem", server.checkout / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True)
    server.stop()
    options = ["--certificate", certificate, "--key", key, "--single-domain", "--idle-minutes", "0.05"]
    summary = server.set_up([server.eva], [server.profe], *options)
    assert f"https://localhost:{server.port}" in summary
    server.start()
    logout = Client(server, server.profe).request("GET", f"/services/{server.course}/logout")
    assert logout.headers["Location"].endswith("/hub/logout")

    eva = Client(server, server.eva)
    assert eva.log_in(server.password(server.eva))
    eva.start_server()
    assert server.processes(server.eva)
    wait_for(lambda: not server.processes(server.eva), "the idle server to be stopped")
    assert f"Culling server {server.eva}" in server.log.read_text()
    assert (server.layout.home(server.eva) / "lecciones" / "00_guia.ipynb").is_file()


def test_a_removed_login_stays_closed_if_the_course_refuses_its_new_owner(server, rerun, outsiders):
    before = server.settings
    server.details[server.eva] = "Abad Rey;Luis;1234567L;A"
    refused = server.deploy([*before.students, server.eva], before.instructors, "--use-existing")
    assert (refused.returncode, server.settings.students) == (1, before.students)


def test_stop_hub_ends_what_a_crashed_hub_left(server, rerun):
    family = server.process.children(recursive=True)
    kill([server.process])
    assert {process.username() for process in family if is_alive(process)} >= {"root", server.settings.grader}
    try:
        subprocess.run([server.layout.bin / "stop-hub"], check=True, capture_output=True)
        wait_for(lambda: not any(map(is_alive, family)), "the proxy and the services to end", 10)
    finally:
        kill(family)
