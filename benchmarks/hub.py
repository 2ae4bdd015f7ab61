"""A class on one server, on loopback: 30 students run a lesson at once, and 150 submit at once. Needs root.

The 30 have real JupyterLab servers and kernels, and go through the Hub's proxy. Servers for all 150 would
need over 20 GB, so each of the other 120 is a process of their own Unix user that runs the code behind the
Submit button. Then the 30 log in at once, by turns on a stock JupyterHub with nbgrader's extensions and on
ours. ``python -m benchmarks.hub 3 8`` is a small run, and ``python -m benchmarks.hub 30 30`` a short one.
"""

import multiprocessing
import os
import pwd
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.synchronize import Barrier
from pathlib import Path
from statistics import mean, median
from time import perf_counter

import nbformat
import psutil
from nbgrader.server_extensions.assignment_list.handlers import AssignmentList

from benchmarks.table import Row, print_table
from nnetcourse.paths import COURSE
from tests.hub.client import Client
from tests.hub.cluster import free_ports
from tests.hub.server import PATIENCE, Server, installed, wait_for, why_not

LESSON = "04_regresion"
ASSIGNMENT = "tarea1_perceptron"
NOTEBOOK = f"{ASSIGNMENT}/{ASSIGNMENT}.ipynb"
MB = 2**20
ROUNDS = 2


@dataclass(frozen=True)
class Logins:
    """What it took for a class to log in at once."""

    #: The seconds that they waited for their servers.
    slowest: float
    median: float
    #: The CPU seconds of the Hub and of all that it started.
    processor: float
    #: The MB of one server.
    memory: float


def measure(in_class: int = 30, submitting: int = 150) -> Iterator[Row]:
    needed = (400 * in_class + 40 * submitting) * MB
    reason = why_not()
    if not reason and psutil.virtual_memory().available < needed:
        reason = f"it needs {needed / 2**30:.0f} GB of free memory"
    if reason:
        print(f"Skipping the Hub's benchmark: {reason}", file=sys.stderr)
        return
    with installed(ASSIGNMENT) as server:
        logins = [server.login(f"e{number:03}") for number in range(submitting)]
        start = perf_counter()
        server.set_up(logins, [server.login("profe")])
        yield Row(f"Hub: set up {submitting} students, with one assignment", perf_counter() - start)
        server.start()
        server.as_grader(server.python, "-m", "nbgrader", "release_assignment", ASSIGNMENT)
        clients = [Client(server, login) for login in logins[:in_class]]
        _log_in(server, clients)
        yield from _lesson(server, clients)
        yield from _deadline(server, clients, logins[in_class:])
        server.stop()
        yield _compare_logins(server, logins[:in_class])


def _compare_logins(server: Server, logins: list[str]) -> Row:
    """The two Hubs take turns, so that a change in the machine's load reaches both."""
    ours, stock = [], []
    for _ in range(ROUNDS):
        _start_stock_hub(server)
        stock.append(_log_in(server, [Client(server, login) for login in logins]))
        server.process.terminate()
        server.process.wait(PATIENCE)
        server.start()
        ours.append(_log_in(server, [Client(server, login) for login in logins]))
        server.stop()
    our, their = (min(rounds, key=lambda one: one.slowest) for rounds in (ours, stock))
    note = (
        f"slowest, in the better of {ROUNDS} rounds; median {our.median:.0f} s against {their.median:.0f} s; "
        f"{our.processor:.0f} s of CPU against {their.processor:.0f} s; "
        f"{our.memory:.0f} MB a student with no kernel against {their.memory:.0f} MB"
    )
    work = f"Hub: {len(logins)} students log in at once"
    return Row(work, our.slowest, "stock JupyterHub", their.slowest, note=note)


def _start_stock_hub(server: Server) -> None:
    """For the same accounts, from the same environment, where pip has enabled nbgrader's extensions."""
    folder = server.folder / "stock"
    folder.mkdir(mode=0o700, exist_ok=True)
    hub, proxy = free_ports(2)
    options = [
        f"--JupyterHub.bind_url=http://127.0.0.1:{server.port}",
        f"--JupyterHub.hub_bind_url=http://127.0.0.1:{hub}",
        f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{proxy}",
        *(f"--Authenticator.allowed_users={login}" for login in server.settings.logins),
        # With the default of 30 s, most of the class would fail to start.
        "--Spawner.http_timeout=600",
    ]
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with server.log.open("wb") as log:
        command = [sys.executable, "-I", "-m", "jupyterhub", *options]
        server.process = psutil.Popen(command, cwd=folder, env=path, stdout=log, stderr=log)
    wait_for(lambda: "JupyterHub is now running" in server.log.read_text(), "the stock Hub")


def _at_once(clients: list[Client], work: Callable[[Client], object]) -> list[float]:
    """How long each student waited."""

    def timed(client: Client) -> float:
        work(client)
        return perf_counter() - start

    with ThreadPoolExecutor(len(clients)) as pool:
        start = perf_counter()
        return list(pool.map(timed, clients))


def _memory(processes: list[psutil.Process]) -> float:
    """Proportional set size in MB: a page that several processes share counts once in all."""
    return sum(process.memory_full_info().pss for process in processes) / MB


def _per_student(server: Server, clients: list[Client]) -> float:
    return mean(_memory(server.processes(client.login)) for client in clients)


def _processor(server: Server) -> float:
    """The CPU seconds so far of the Hub and its descendants, including those that have ended."""
    total = 0.0
    for process in (server.process, *server.process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def _log_in(server: Server, clients: list[Client]) -> Logins:
    def arrive(client: Client) -> None:
        assert client.log_in(server.password(client.login))
        client.start_server()

    before = _processor(server)
    waits = _at_once(clients, arrive)
    return Logins(max(waits), median(waits), _processor(server) - before, _per_student(server, clients))


def _lesson(server: Server, clients: list[Client]) -> Iterator[Row]:
    lesson = nbformat.read(COURSE / "lecciones" / f"{LESSON}.ipynb", as_version=4)
    cells = [cell.source for cell in lesson.cells if cell.cell_type == "code"]
    waits = _at_once(clients, lambda client: client.run(*cells, folder="lecciones"))
    shared = [server.process, *(p for p in server.process.children() if p.uids().real == 0)]
    shared += server.processes(server.settings.grader)
    note = (
        f"slowest; median {median(waits):.0f} s; {_per_student(server, clients):.0f} MB a student, "
        f"and {_memory(shared):.0f} MB for the Hub and Formgrader"
    )
    # The kernels have not needed nbgrader, which a server loads at the student's first use of it.
    _at_once(clients, lambda client: client.lab("GET", "courses"))
    note += f"; {_per_student(server, clients):.0f} MB a student once nbgrader's list is open"
    yield Row(f"Hub: {len(clients)} students run all of {LESSON} at once", max(waits), note=note)


def _deadline(server: Server, clients: list[Client], others: list[str]) -> Iterator[Row]:
    def prepare(client: Client) -> None:
        client.assignment("fetch", ASSIGNMENT)
        client.run(f"open('../tareas/{NOTEBOOK}', 'a').write(' ' * {_padding(client.login)})")

    _at_once(clients, prepare)
    forking = multiprocessing.get_context("fork")
    ready = forking.Barrier(len(others) + 1, timeout=5 * PATIENCE)
    workers = [forking.Process(target=_submit, args=(server, login, ready), daemon=True) for login in others]
    for worker in workers:
        worker.start()
    ready.wait()
    start = perf_counter()
    _at_once(clients, lambda client: client.assignment("submit", ASSIGNMENT))
    for worker in workers:
        worker.join(5 * PATIENCE)
    seconds = perf_counter() - start

    start = perf_counter()
    server.as_grader("nnetcourse", "collect", ASSIGNMENT)
    collecting = perf_counter() - start
    logins = server.settings.students
    lost = sum(not _arrived(server, login) for login in logins)
    note = f"{lost} lost; {len(clients)} through their servers, {len(others)} through the button's code"
    yield Row(f"Hub: {len(logins)} students submit at once", seconds, note=note)
    yield Row(f"Hub: collect those {len(logins)} from the exchange", collecting)


def _padding(login: str) -> int:
    """Blanks that make each student's notebook different from all the others."""
    return pwd.getpwnam(login).pw_uid


def _submit(server: Server, login: str, ready: Barrier) -> None:
    account, home = pwd.getpwnam(login), server.layout.home(login)
    settings = server.settings
    os.environ.clear()
    os.environ.update(server.layout.environment(settings, login, account.pw_uid))
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    os.umask(0o077)
    os.chdir(home)
    buttons = AssignmentList()
    buttons.root_dir = str(home)
    buttons.fetch_assignment(settings.course, ASSIGNMENT)
    with (home / "tareas" / NOTEBOOK).open("a") as notebook:
        notebook.write(" " * _padding(login))
    ready.wait()
    buttons.submit_assignment(settings.course, ASSIGNMENT)
    buttons.list_assignments(settings.course)


def _arrived(server: Server, login: str) -> bool:
    """Whether the course holds, byte for byte, what is in the student's home."""
    collected = server.layout.course / "submitted" / login / NOTEBOOK
    own = server.layout.home(login) / "tareas" / NOTEBOOK
    return collected.is_file() and collected.read_bytes() == own.read_bytes()


if __name__ == "__main__":
    print_table(measure(*map(int, sys.argv[1:])))
