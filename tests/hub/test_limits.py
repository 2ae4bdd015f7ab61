"""A user's limits on the Hub's own machine. Stand-ins take the place of systemd, so no cgroup is made."""

import asyncio
import os
import pwd
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from deploy import limits, preflight
from deploy.layout import Layout
from deploy.settings import Settings
from tests.hub.client import Client
from tests.hub.server import wait_for, why_not

# Each notes how it was called. systemd-run then becomes the command, as with --scope.
_SYSTEMD = {
    "systemd-run": 'echo run $* >> {calls}; while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    "systemctl": 'echo "ctl $*" >> {calls}',
}

_LISTEN = """
import os, socket, time, urllib.parse
port = urllib.parse.urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]).port
server = socket.create_server(("127.0.0.1", port))
time.sleep(60)
"""


# Takes all but 100 MB of what the kernel may have. Nothing is written there, so it costs no time or memory.
_NEARLY_FULL = """
import resource, numpy as np, psutil
free = resource.getrlimit(resource.RLIMIT_DATA)[0] - psutil.Process().memory_info().data
lastre = np.empty(free - 100 * 2**20, np.uint8)
"""
_GROWING_LIST = """
errores, epoca, error = [], 0, 1.0
while True:
    epoca += 1
    errores.append((epoca, error * 0.5))
"""
# It starts near the limit, in a file with a hole, which takes no disk.
_WRITING = """
import numpy as np
with open("registro", "wb") as file:
    file.seek(499 * 2**20)
    while True:
        {write}
"""


def program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def systemd(tmp_path, monkeypatch):
    """The calls that the stand-ins have had."""
    for name, script in _SYSTEMD.items():
        program(tmp_path, name, script.format(calls=tmp_path / "calls"))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(limits, "BOOTED", tmp_path)
    return lambda: (tmp_path / "calls").read_text().splitlines()


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (f"echo {2304 * 2**20}", "Cada persona tiene 2 GB para sus cuadernos, y una parte igual"),
        ("echo max", "Aviso: nada limita la memoria total"),
        ("echo Failed to connect to bus >&2; exit 1", "Failed to connect to bus"),
    ],
)
def test_the_set_up_believes_only_a_limit_that_it_reads_back(systemd, tmp_path, script, said):
    program(tmp_path, "systemd-run", script)
    assert said in preflight.limits_in_force(Settings())


def test_the_set_up_says_when_there_is_no_systemd(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "BOOTED", tmp_path / "absent")
    assert "porque el sistema no ha arrancado con systemd" in preflight.limits_in_force(Settings())


def test_a_server_runs_as_its_user_in_their_one_scope(systemd):
    if reason := why_not():
        pytest.skip(reason)
    from jupyterhub.objects import Hub

    from deploy.spawner import LocalSpawner

    nobody = pwd.getpwnam("nobody")
    scope = f"nnetcourse-redes-{nobody.pw_uid}.scope"
    command = [sys.executable, "-I", "-S", "-c", _LISTEN]

    async def life(layout):
        user = SimpleNamespace(name="nobody", escaped_name="nobody", url="/user/nobody/")
        options = {"layout": layout, "settings": Settings(memory_gb=1.5), "scoped": True, "user": user}
        spawner = LocalSpawner(**options, hub=Hub(), cmd=command, api_token="secreto")
        for _ in range(2):
            await spawner.start()
            server = psutil.Process(spawner.pid)
            assert server.cmdline() == command
            assert set(server.uids()) == {nobody.pw_uid} and set(server.gids()) == {nobody.pw_gid}
            assert server.environ()["JUPYTERHUB_API_TOKEN"] == spawner.api_token
            await spawner.stop(now=True)
        after_a_crash = LocalSpawner(**options)
        after_a_crash.load_state({"pid": server.pid})
        assert await after_a_crash.poll() is not None
        with pytest.raises(RuntimeError, match="se ha parado al arrancar"):
            await LocalSpawner(**options, hub=Hub(), cmd=["false"]).start()

    with TemporaryDirectory() as root:
        layout = Layout(Path(root))
        for folder in (layout.logs, layout.home("nobody")):
            folder.mkdir(parents=True)
        # Playwright may have a loop running in this thread.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, life(layout)).result()

    stop, run = f"ctl stop {scope}", systemd()[1]
    assert systemd()[:7] == [stop, run, stop, stop, run, stop, stop]
    wanted = (
        f"MemoryMax={1792 * 2**20}",
        "MemorySwapMax=0",
        "CPUWeight=100",
        "CPUQuota=200%",
        "Delegate=yes",
    )
    assert {"--scope", f"--unit={scope}", *(f"--property={one}" for one in wanted)} <= set(run.split())
    assert "secreto" not in run


def test_the_system_would_kill_a_kernel_before_a_server_and_a_server_before_the_hub(server, luis):
    kernel = psutil.Process(int(luis.run("import os; print(os.getpid())")))
    processes = (server.process, kernel.parent(), kernel)
    hub, lab, kernel = (int(Path(f"/proc/{p.pid}/oom_score_adj").read_text()) for p in processes)
    assert hub < lab == 500 and kernel == 1000


@pytest.fixture
def spare(server, luis):
    """Luis, in a new kernel that is shut down afterwards."""
    client = Client(server, server.luis)
    client.token = luis.token
    yield client
    client.lab("DELETE", f"api/kernels/{client.kernel}")


@pytest.mark.parametrize(
    "loop",
    [
        pytest.param(_GROWING_LIST, id="tuples"),
        pytest.param("pesos = []\nwhile True: pesos.append(np.ones(10))", id="small arrays"),
        pytest.param("pesos = []\nwhile True: pesos.append(np.zeros((100, 100)))", id="larger arrays"),
        pytest.param("pesos = np.empty(90 * 2**20, np.uint8)", id="a cell that ends with nothing left"),
    ],
)
def test_a_loop_that_fills_the_memory_is_explained_and_the_kernel_comes_back(spare, loop):
    # Without the ballast it would take a while, during which the kernel says which cell it is running.
    said = spare.run(_NEARLY_FULL, "import time; time.sleep(0.2)\n" + loop, stream="stderr")
    assert "se acabó la memoria: tienes 2 GB" in said
    assert "falta de memoria. Vuelve a ejecutar" in spare.run("1", stream="stderr")


def test_one_huge_array_is_explained_and_loses_no_variable(spare):
    said = spare.run("import numpy as np; x = 6", "np.ones((10**5, 10**5))", stream="stderr")
    assert "ha pedido más memoria de la que tienes (2 GB)" in said
    assert spare.run("print(7 * x)") == "42\n"


@pytest.mark.parametrize(
    ("death", "said"),
    [
        pytest.param("os.kill(os.getpid(), 9)", "se ha parado porque se acabó la memoria", id="by a cgroup"),
        pytest.param("os.abort()", "Casi siempre es porque se acabó la memoria", id="in a library"),
    ],
)
def test_a_kernel_that_dies_is_explained(spare, death, said):
    """The first gets the signal that the system sends at systemd's or Slurm's limit."""
    assert said in spare.run(f"import os, time; time.sleep(0.2); {death}", stream="stderr")
    assert "falta de memoria. Vuelve a ejecutar" in spare.run("1", stream="stderr")


@pytest.mark.parametrize("write", ["file.write(b'0.5\\n' * 1000)", "np.ones(1000).tofile(file)"])
def test_a_loop_that_writes_a_file_is_stopped_and_explained(server, luis, write):
    loop = _WRITING.format(write=write)
    assert "un archivo no puede pasar de 500 MB" in luis.run(loop, stream="stderr")
    written = server.layout.home(server.luis) / "registro"
    assert written.stat().st_size == 500 * 2**20
    written.unlink()


def test_a_student_reads_why_their_kernel_stopped(browser, server, pages):
    cells = ("bytearray(3 * 2**30)", _NEARLY_FULL + _GROWING_LIST, "6 * 7")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    content = new_notebook(cells=list(map(new_code_cell, cells)), metadata=kernel)
    eva = Client(server, server.eva)
    assert eva.log_in(server.password(server.eva))
    eva.start_server()
    eva.lab("PUT", "api/contents/memoria.ipynb", json={"type": "notebook", "content": content})
    lab = pages.enter(browser.new_context(), server, server.eva, "/hub/user-redirect/doc/tree/memoria.ipynb")
    notebook = lab.locator(".jp-NotebookPanel", has_text="bytearray")

    def is_connected():
        sessions = eva.lab("GET", "api/sessions")
        return any(one["path"] == "memoria.ipynb" and one["kernel"]["connections"] for one in sessions)

    # The indicator reads idle before there is a kernel too, and JupyterLab then skips the cell.
    wait_for(is_connected, "the notebook's kernel")

    def run(position):
        notebook.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
        cell = notebook.locator(".jp-CodeCell").nth(position)
        cell.locator(".cm-content").click()
        lab.keyboard.press("Shift+Enter")
        return pages.expect(cell)

    run(0).to_contain_text("ha pedido más memoria de la que tienes (2 GB)")
    run(1).to_contain_text("se acabó la memoria: tienes 2 GB")
    lab.locator(".jp-Dialog .jp-mod-accept").click()
    run(2).to_contain_text("Vuelve a ejecutar el cuaderno desde el principio")
    lab.context.close()
