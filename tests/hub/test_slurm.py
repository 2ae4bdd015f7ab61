"""A class whose servers run on two real Slurm nodes. The tests follow one another."""

import csv
import os
import shutil
import ssl
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
import requests

from deploy import accounts
from tests.hub import cluster, story
from tests.hub.client import Client
from tests.hub.server import installed, kill, wait_for, why_not
from tests.hub.story import ASSIGNMENT

NOTEBOOK = f"tareas/{ASSIGNMENT}/{ASSIGNMENT}.ipynb"

_LOCAL_CONFIG = """
import os
os.environ["SLURM_CONF"] = "{config}"
c.SlurmSpawner.req_partition = "aula"
c.SlurmSpawner.req_options = "--time=30"
c.Spawner.poll_interval = 1
"""


@pytest.fixture(scope="module")
def slurm():
    if reason := why_not() or cluster.why_not():
        pytest.skip(reason)
    with cluster.running() as slurm, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(slurm.config))
        yield slurm


@pytest.fixture(scope="module")
def hub(slurm):
    with installed(ASSIGNMENT) as hub:
        hub.people = [hub.login("ana"), hub.login("luis")], [hub.login("profe")]
        (hub.api,) = cluster.free_ports(1)
        hub.set_up(*hub.people, "--slurm", f"127.0.0.1:{hub.api}", "--memory-gb", "1")
        with hub.layout.local_config.open("a") as local:
            local.write(_LOCAL_CONFIG.format(config=slurm.config))
        hub.start()
        yield hub
        # A job that is killed leaves its folder on the node.
        for folder in Path("/tmp").glob("nnetcourse.??????"):
            if folder.stat().st_uid in {accounts.find(login).pw_uid for login in hub.settings.logins}:
                shutil.rmtree(folder, ignore_errors=True)


def arrive(hub, name):
    client = Client(hub, hub.login(name))
    assert client.log_in(hub.password(client.login))
    client.start_server()
    return client


@pytest.fixture(scope="module")
def ana(hub):
    return arrive(hub, "ana")


@pytest.fixture(scope="module")
def luis(hub, ana):
    return arrive(hub, "luis")


@pytest.fixture(scope="module")
def handed_in(hub, ana, luis):
    """Ana solves everything, and Luis nothing."""
    hub.as_grader(hub.python, "-m", "nbgrader", "release_assignment", ASSIGNMENT)
    for student in (ana, luis):
        student.assignment("fetch", ASSIGNMENT)
    notebook = nbformat.from_dict(ana.lab("GET", f"api/contents/{NOTEBOOK}")["content"])
    for position, answer in story.right_answers().items():
        notebook.cells[position].source = answer
    ana.lab("PUT", f"api/contents/{NOTEBOOK}", json={"type": "notebook", "content": notebook})
    for student in (ana, luis):
        student.assignment("submit", ASSIGNMENT)


@pytest.fixture(scope="module")
def inside(ana):
    """What Ana's server knows."""
    names = ("API_TOKEN", "SSL_KEYFILE", "SSL_CERTFILE", "SSL_CLIENT_CA", "SERVICE_URL")
    token, key, certificate, authority, url = ana.run(
        f"import os; print(*(os.environ['JUPYTERHUB_' + name] for name in {names}))"
    ).split()
    return SimpleNamespace(token=token, pair=(certificate, key), authority=authority, url=url)


def call(url, method="GET", **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, url, timeout=60, allow_redirects=False, **options)


def test_each_server_is_its_owners_job_on_a_node(hub, slurm, ana, luis):
    where = "import getpass, os; print(os.environ['SLURMD_NODENAME'], os.getuid(), os.getcwd())"
    for student in (ana, luis):
        login = student.login
        expected = [slurm.node_of(login), str(accounts.find(login).pw_uid), str(hub.layout.home(login))]
        assert student.run(where).split() == expected
    assert {slurm.node_of(ana.login), slurm.node_of(luis.login)} == set(cluster.NODES)
    assert slurm.run("squeue", "-h", "-o%m %l", f"--user={ana.login}").split() == ["1280M", "30:00"]


def test_a_file_has_its_limit_on_a_node(ana):
    write = "with open('registro', 'wb') as file: file.seek(500 * 2**20); file.write(b'0')"
    assert "un archivo no puede pasar de 500 MB" in ana.run(write, stream="stderr")


def test_the_whole_cycle(hub, ana, luis, handed_in):
    for verb in ("collect", "grade"):
        hub.as_grader("nnetcourse", verb, ASSIGNMENT)
    hub.as_grader("nnetcourse", "mark", ASSIGNMENT, ana.login, "1,5", "--exercise", story.QUESTION)
    with (hub.layout.course / "grades" / f"{ASSIGNMENT}.csv").open(encoding="utf-8") as file:
        grades = {row["estudiante"]: float(row["nota"]) for row in csv.DictReader(file)}
    assert grades == {ana.login: 9.5, luis.login: 0}
    hub.as_grader(hub.python, "-m", "nbgrader", "release_feedback", ASSIGNMENT)
    ana.assignment("fetch_feedback", ASSIGNMENT)
    (page,) = hub.layout.home(ana.login).glob(f"tareas/{ASSIGNMENT}/feedback/*/*.html")
    assert "9,5" in page.read_text()


def test_only_instructors_reach_formgrader(hub, luis, browser, pages):
    lab = pages.log_in(browser, hub, hub.login("profe"))
    pages.expect(pages.Formgrader(lab).row(ASSIGNMENT)).to_be_visible()
    lab.context.close()
    service = urlsplit(hub.settings.service_url)
    assert luis.request("GET", service.path + "api/contents", service.netloc).status_code in (302, 403)


def test_a_classmate_cannot_use_a_server(ana, luis):
    assert luis.request("GET", f"/user/{ana.login}/api/contents", luis.host_of(ana.login)).status_code == 403


def test_what_crosses_between_machines_needs_tls_and_a_certificate(hub, ana, inside):
    token = {"headers": {"Authorization": f"token {inside.token}"}}
    api = f"https://127.0.0.1:{hub.api}/hub/api/user"
    assert call(api, cert=inside.pair, verify=inside.authority, **token).json()["name"] == ana.login
    certificates = hub.layout.hub / "internal-ssl"
    proxy = tuple(str(certificates / f"proxy-client/proxy-client.{kind}") for kind in ("crt", "key"))
    trust, server = str(certificates / "proxy-client-ca_trust.crt"), inside.url + "api/contents"
    assert call(server, cert=proxy, verify=trust, **token).ok
    for url, options in (
        (api.replace("https:", "http:"), {}),
        (api, {"verify": trust}),
        (server.replace("https:", "http:"), {}),
        (server, {"verify": trust}),
        (server, {"verify": trust, "cert": inside.pair}),
    ):
        with pytest.raises((requests.ConnectionError, ssl.SSLError)):
            call(url, **options, **token)


def test_slurm_and_command_lines_hold_no_secret(hub, slurm, inside):
    assert len(inside.token) >= 32
    shown = slurm.run("scontrol", "--details", "show", "job") + slurm.run("squeue", "-o%all")
    shown += " ".join(word for p in psutil.process_iter(["cmdline"]) for word in p.info["cmdline"] or ())
    # The scripts and environments that the controller and the nodes were sent.
    kept = [file.read_bytes() for file in slurm.folder.glob("s*/**/*") if file.is_file()]
    assert any(b"SLURMD_NODENAME" in content for content in kept)
    for secret in (inside.token, "PRIVATE KEY", "CONFIGPROXY_AUTH_TOKEN"):
        assert secret not in shown and not any(secret.encode() in content for content in kept)


def test_a_classmate_can_read_no_key_and_reach_no_kernel(hub, ana, luis, inside):
    runtime = ana.run("import os; print(os.environ['JUPYTER_RUNTIME_DIR'])").strip()
    sockets = [f"{runtime}/{name}" for name in os.listdir(runtime) if "-ipc-" in name]  # noqa: PTH208
    lent = [str(path) for path in hub.layout.run.glob(f"{accounts.find(ana.login).pw_uid}-*/*")]
    assert inside.pair[1] in lent and sockets
    readable = f"import os; print([path for path in {lent + sockets} if os.access(path, os.R_OK)])"
    assert (luis.run(readable), ana.run(readable)) == ("[]\n", f"{lent + sockets}\n")
    links = []
    for process in hub.processes(ana.login):
        # The Hub runs a short-lived squeue as her, every second.
        with suppress(psutil.NoSuchProcess):
            links += process.net_connections("tcp")
    listening = [link.laddr for link in links if link.status == psutil.CONN_LISTEN]
    assert {address.ip for address in listening} == {"127.0.0.1"}


def test_a_user_cannot_configure_their_spawner(hub, inside):
    answer = call(
        f"https://127.0.0.1:{hub.api}/hub/api/batchspawner",
        "POST",
        json={"req_options": "--time=60"},
        headers={"Authorization": f"token {inside.token}"},
        cert=inside.pair,
        verify=inside.authority,
    )
    assert answer.status_code == 404


def test_a_student_over_their_memory_is_stopped_while_another_keeps_working(hub, slurm, ana, luis):
    ana.run("x = 6")
    with pytest.raises(RuntimeError, match="MemoryError"):
        luis.run("bytearray(2**30)")
    # Each is within the limit of one process.
    hog = "import time; held = b'x' * 700 * 2**20; time.sleep(60)"
    luis.run(f"import subprocess, sys\nfor _ in 'ab': subprocess.Popen([sys.executable, '-c', {hog!r}])")
    wait_for(lambda: not hub.processes(luis.login) and not luis.server_state(), "Slurm to stop Luis", 30)
    assert ana.run("print(7 * x)") == "42\n"

    again = arrive(hub, "luis")
    assert "pasó de 1 GB de memoria" in again.run("1", stream="stderr")
    assert again.run("1", stream="stderr") == ""


def test_when_a_node_stops_its_student_carries_on_in_the_other(hub, slurm, ana):
    ana.lab("PUT", "api/contents/apuntes.txt", json={"type": "file", "format": "text", "content": "míos"})
    failed = slurm.node_of(ana.login)
    slurm.power_off(failed)
    wait_for(lambda: not ana.server_state(), "the Hub to notice", 30)

    again = arrive(hub, "ana")
    assert slurm.node_of(ana.login) in set(cluster.NODES) - {failed}
    assert again.run("print(open('apuntes.txt').read())") == "míos\n"
    assert again.run("1", stream="stderr") == ""


def test_a_new_hub_ends_the_jobs_of_one_that_crashed_and_then_those_that_are_idle(hub, slurm, ana):
    kill([hub.process, *hub.process.children(recursive=True)])
    hub.set_up(*hub.people, "--single-domain", "--idle-minutes", "0.05")
    assert hub.processes(ana.login)
    hub.start()
    wait_for(lambda: not hub.processes(*hub.settings.logins), "the old jobs to end", 30)
    assert "Culling" not in hub.log.read_text()

    assert arrive(hub, "ana").lab("GET", "api/contents/apuntes.txt")["content"] == "míos"
    wait_for(lambda: not hub.processes(ana.login), "the idle job to end", 30)
    assert f"Culling server {ana.login}" in hub.log.read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--memory-gb", "64"), "Ningún nodo"), (("--slurm", "nodo:8081"), "dirección IP y puerto")],
)
def test_the_set_up_refuses_what_the_cluster_cannot_give(hub, options, message):
    done = hub.deploy(*hub.people, *options)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
