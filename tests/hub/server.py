"""A real class on loopback, installed as an admin would, and removed afterwards with its accounts."""

import csv
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from deploy import accounts, preflight
from deploy.layout import Layout
from deploy.settings import Settings
from nnetcourse.errors import CourseError

PATIENCE = 120  # seconds; nothing waits this long unless it is broken or the machine is very busy


def why_not():
    """Why this machine cannot run a class, or None."""
    try:
        preflight.check_server()
    except CourseError as error:
        return f"a real Hub needs root and the Hub's programs: {error}"
    if missing := [name for name in ("pip", "hatchling") if not find_spec(name)]:
        return f"installing the course for a real Hub needs {' and '.join(missing)}"
    return None


def wait_for(condition, what, seconds=PATIENCE):
    """The first true value of ``condition()``."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


class Server:
    """The admin's side: a checkout that only root can enter, an environment, and the class."""

    def __init__(self, folder):
        self.folder = folder
        self.checkout = folder / "checkout"
        self.python = folder / "env" / "bin" / "python"
        self.layout = Layout(folder / "clase")
        self.tag = secrets.token_hex(3)
        self.course = f"c{self.tag}"
        self.log = folder / "hub.log"
        self.process = None
        #: By login, their «Apellidos;Nombre;DNI;Grupo» in the list.
        self.details = {}
        self._logins = [f"{self.course}-grader"]
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    @property
    def settings(self):
        return Settings.load(self.layout.settings)

    def login(self, name):
        """A login that is nobody else's, whose account is removed at the end."""
        login = f"{name}{self.tag}"
        if login not in self._logins:
            assert accounts.find(login) is None
            self._logins.append(login)
        return login

    def password(self, login):
        with self.layout.passwords.open() as file:
            return {row["usuario"]: row["clave"] for row in csv.DictReader(file)}[login]

    def install(self, assignment):
        """``pip install`` a copy of the checkout, offline, into an environment that borrows our packages."""
        self.checkout.mkdir(mode=0o700)
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(preflight.CHECKOUT / name, self.checkout)
        for name in ("nnetcourse", "course", "deploy", f"solutions/{assignment}"):
            litter = shutil.ignore_patterns("__pycache__")
            shutil.copytree(preflight.CHECKOUT / name, self.checkout / name, ignore=litter)
        prefix = self.python.parents[1]
        venv.create(prefix, symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
        (self.packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
        for name in ("etc", "share"):
            (prefix / name).symlink_to(Path(sys.prefix, name))
        # nbgrader runs this program to make a gradebook.
        (prefix / "bin" / "alembic").symlink_to(Path(sys.executable).with_name("alembic"))
        pip = ["pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
        subprocess.run([self.python, "-I", "-m", *pip, self.checkout], check=True, capture_output=True)

    def deploy(self, students, instructors, *options):
        """Run the admin's command."""
        people = self.checkout / "clase.csv"
        roles = dict.fromkeys(students, "Estudiante") | dict.fromkeys(instructors, "Profesora")
        rows = [f"{login};{role};{self.details.get(login, ';;;')}" for login, role in roles.items()]
        people.write_text(
            "\r\n".join(["Usuario;Rol;Apellidos;Nombre;DNI;Grupo", *rows]), encoding="utf-8-sig"
        )
        if not self.layout.settings.exists():
            options = ("--name", self.course, "--listen", f"127.0.0.1:{self.port}", *options)
        command = [self.python, "-E", "-m", "deploy", people, "--root", self.layout.root, *options]
        # A strict umask, as on a hardened server.
        return subprocess.run(command, cwd=self.checkout, capture_output=True, text=True, umask=0o077)

    def set_up(self, students, instructors, *options):
        done = self.deploy(students, instructors, *options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def as_grader(self, *command):
        done = subprocess.run([self.layout.bin / "as-grader", *command], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self):
        """Start the Hub with the command that the systemd unit has."""
        with open(self.log, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = psutil.Popen([self.layout.bin / "start-hub"], env={}, **streams)

        def running():
            assert self.process.poll() is None, self.log.read_text()
            return "JupyterHub is now running" in self.log.read_text()

        wait_for(running, "the Hub")

    def stop(self):
        """Stop the Hub, which must leave nothing running."""
        hub, self.process = self.process, None
        if hub is None or hub.poll() is not None:
            return
        family = [hub, *hub.children(recursive=True), *self.processes(*self._logins)]
        stopped = subprocess.run([self.layout.bin / "stop-hub"], capture_output=True, text=True)
        try:
            assert stopped.stdout == "Hub parado.\n", stopped
            wait_for(lambda: not any(map(is_alive, family)), "the Hub's processes to end", 10)
        finally:
            kill(family)

    def processes(self, *logins):
        """The processes of some of this class's accounts."""
        uids = {account.pw_uid for account in map(accounts.find, logins) if account}
        found = psutil.process_iter(["uids", "status"])
        return [p for p in found if p.info["uids"].real in uids and p.info["status"] != psutil.STATUS_ZOMBIE]

    def remove(self):
        with suppress(AssertionError):
            self.stop()
        kill(self.processes(*self._logins))
        for login in filter(accounts.find, self._logins):
            subprocess.run([accounts.system_program("userdel"), "--force", login], capture_output=True)
        assert not any(map(accounts.find, self._logins))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    # Not ``psutil.wait_procs``, which also waits for those that have ended and that nobody reaps.
    wait_for(lambda: not any(map(is_alive, processes)), "killed processes to end")


@contextmanager
def installed(assignment):
    """A server with the package and one assignment's solutions, ready for the set-up."""
    umask = os.umask(0o022)
    # Not pytest's folder: other users must reach this one, and its path must be short.
    with TemporaryDirectory(prefix="hub-", dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        server = Server(Path(folder))
        try:
            server.install(assignment)
            yield server
        finally:
            os.umask(umask)
            server.remove()
