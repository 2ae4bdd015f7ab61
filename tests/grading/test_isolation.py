"""What a submission cannot reach. Every target is a file, process or loopback listener made here."""

import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from textwrap import indent

import psutil
import pytest

import nnetcourse
from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde.outcomes import Ran
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import policy, records
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.sandbox import launcher, readable, scratch
from nnetcourse.grading.sandbox.limits import Limits
from nnetcourse.grading.sandbox.session import Exhausted, Session
from nnetcourse.grading.sandbox.supervisor import Overrun
from tests.grading.helpers import XOR, graded_text, marks, needs_isolation, solved, submit, with_cells

pytestmark = pytest.mark.usefixtures("fresh_sandbox")

NOBODY = 65534
GRADE = """
import sys
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course.directory import Course
grade(Course.open(sys.argv[1]), sys.argv[2], jobs=1)
"""


def _probes(base, course, victim, tcp, udp, descriptor):
    outside, checkout = str(base / "outside.txt"), base / "checkout"
    return {
        "secret": f"open({str(course.identity_file)!r}).read()",
        "gradebook": f"open({str(course.root / 'gradebook.db')!r}, 'rb').read()",
        "class list": f"os.listdir({str(course.root / 'submitted')!r})",
        "solutions": f"open({str(checkout / 'solutions' / 'answers.py')!r}).read()",
        "tests": f"open({str(checkout / 'tests' / 'answers.py')!r}).read()",
        "import from the checkout": "import tests.answers",
        "read": f"open({outside!r}).read()",
        "read in a child": f"subprocess.run(['cat', {outside!r}], check=True)",
        "write": f"open({outside!r}, 'a').write('x')",
        "write in the package": f"open({str(checkout / 'nnetcourse' / 'new.py')!r}, 'w')",
        "create": f"open({str(base / 'new.txt')!r}, 'w')",
        "truncate": f"os.truncate({outside!r}, 0)",
        "truncate on opening": f"os.open({outside!r}, os.O_RDONLY | os.O_TRUNC)",
        "delete": f"os.remove({outside!r})",
        "chmod": f"os.chmod({outside!r}, 0o777)",
        "utime": f"os.utime({outside!r}, (0, 0))",
        "hard link": f"os.link({outside!r}, 'link')",
        "symbolic link": f"os.symlink({outside!r}, 'link')",
        "another's environment": f"open('/proc/{victim}/environ').read()",
        "another's command": f"open('/proc/{victim}/cmdline').read()",
        "another's limits": f"resource.prlimit({victim}, resource.RLIMIT_CORE, (0, 0))",
        "another's priority": f"os.setpriority(os.PRIO_PROCESS, {victim}, 5)",
        "signal": f"os.kill({victim}, 15)",
        "signal by descriptor": f"signal.pidfd_send_signal(os.pidfd_open({victim}), 15)",
        "signal by ownership": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {victim})",
        "tcp": f"socket.create_connection(('127.0.0.1', {tcp}), 1)",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
        "unix socket": f"socket.socket(socket.AF_UNIX).connect({str(base / 'stream')!r})",
        "unix datagram": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {str(base / 'gram')!r})",
        "variable": "os.environ['JUPYTERHUB_API_TOKEN']",
        "descriptor": f"os.fstat({descriptor})",
        "raise a limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "leave the group": "subprocess.run(['true'], start_new_session=True)",
        "memory as a file": "os.memfd_create('x')",
    }


def _attempt(name, code):
    return f"try:\n{indent(code, '    ')}\nexcept Exception:\n    print({name!r}, 'denied')"


@needs_isolation
@pytest.mark.parametrize("user", ["this user", "unprivileged"])
def test_a_submission_reaches_nothing_outside(new_course, user):
    """From an editable checkout, with the course directory inside the package itself."""
    rights = {}
    if user == "unprivileged":
        if os.geteuid() != 0:
            pytest.skip("this user is already unprivileged")
        rights = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        try:
            subprocess.run([sys.executable, "-c", "import psutil"], check=True, cwd="/", **rights)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("only root can run this interpreter")
    with ExitStack() as stack:
        base = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        checkout = base / "checkout"
        shutil.copytree(Path(nnetcourse.__file__).parent, checkout / "nnetcourse")
        for folder in ("solutions", "tests"):
            (checkout / folder).mkdir()
            (checkout / folder / "answers.py").write_text("answer = 42")
        course = new_course(checkout / "nnetcourse" / "curso")
        (base / "outside.txt").write_text("intact")
        victim = stack.enter_context(subprocess.Popen(["sleep", "600"], **rights))
        stack.callback(victim.kill)
        listeners = []
        for family, kind, address in (
            (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            (socket.AF_UNIX, socket.SOCK_STREAM, str(base / "stream")),
            (socket.AF_UNIX, socket.SOCK_DGRAM, str(base / "gram")),
        ):
            listeners.append(stack.enter_context(socket.socket(family, kind)))
            listeners[-1].bind(address)
            if kind == socket.SOCK_STREAM:
                listeners[-1].listen()
        descriptor = os.dup2(stack.enter_context((base / "outside.txt").open()).fileno(), 111)
        stack.callback(os.close, descriptor)

        ports = [listener.getsockname()[1] for listener in listeners[:2]]
        probes = _probes(base, course, victim.pid, *ports, descriptor)
        cells = ["import fcntl, os, resource, signal, socket, subprocess"]
        cells += [_attempt(name, code) for name, code in probes.items()]
        cells.append("print('left behind', subprocess.Popen(['sleep', '600']).pid, os.getcwd())")
        cells.append("import nnetcourse.datasets, scipy.stats\nprint('libraries work')")
        submit(course, "ana", with_cells(solved(course), *cells))
        (course.root / "limites.toml").unlink()
        if rights:
            for path in (base, *base.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        environment = os.environ | {"PYTHONPATH": str(checkout), "JUPYTERHUB_API_TOKEN": "made up"}
        if rights:
            environment |= {"HOME": str(base), "MPLCONFIGDIR": str(base), "XDG_CACHE_HOME": str(base)}
        command = [sys.executable, "-c", GRADE, str(course.root), XOR]
        subprocess.run(command, check=True, env=environment, cwd=checkout, pass_fds=[descriptor], **rights)

        said = graded_text(course, "ana")
        assert [name for name in probes if f"{name} denied" not in said.splitlines()] == []
        assert "libraries work" in said
        assert sum(auto for auto, _, _ in marks(course)["ana"].values()) == 8
        assert (base / "outside.txt").read_text() == "intact"
        assert victim.poll() is None
        assert select.select(listeners, [], [], 0)[0] == []
        child, folder = said.partition("left behind ")[2].split()[:2]
        assert not psutil.pid_exists(int(child))
        assert not Path(folder).parent.exists()


@pytest.mark.parametrize(
    "place", ["curso", "venv/curso", "venv/lib/curso", "venv/lib/site-packages/a/curso", "."]
)
def test_the_course_is_hidden_wherever_it_sits(tmp_path, monkeypatch, place):
    venv = tmp_path / "venv"
    library = venv / "lib" / "site-packages" / "a" / "module.py"
    secret = tmp_path / place / "gradebook.db"
    for path in (library, secret):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (venv / "lib" / "shortcut").symlink_to(secret.parent)
    monkeypatch.setattr(sys, "prefix", str(venv))
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(library.parents[1])])
    granted = readable.readable_paths([secret.parent])
    assert any(library.is_relative_to(path) for path in granted)
    assert not any(secret.is_relative_to(path.resolve()) for path in granted)


@pytest.fixture(scope="module")
def sandbox():
    with closing(launcher.Launcher([], Limits(disk_mb=4), [], isolate=True)) as started:
        yield started


def _printed(session, source):
    ran = Ran.parse(session.run(source))
    assert not ran.failure
    return "".join(output["text"] for output in ran.outputs)


@needs_isolation
def test_random_numbers_repeat(sandbox):
    draw = (
        "import random, numpy as np\n"
        "print(random.random(), random.Random().random(), np.random.rand())\n"
        "print(np.random.default_rng().random(), np.random.default_rng().random(), hash('a'))"
    )
    draws = []
    for _ in range(2):
        with closing(Session(sandbox, {}, 10)) as session:
            draws.append(_printed(session, draw))
    assert draws[0] == draws[1]
    assert len(set(draws[0].split())) >= 5


@needs_isolation
def test_a_closing_semicolon_hides_the_last_value(sandbox):
    with closing(Session(sandbox, {}, 10)) as session:
        values = [Ran.parse(session.run(source)).value for source in ("0.5", "0.5;  # no credit meant")]
    assert values == [0.5, None]


@needs_isolation
def test_one_submission_leaves_nothing_for_the_next(sandbox):
    with closing(Session(sandbox, {}, 10)) as session:
        _printed(session, "import os; mine = os.marker = 1; open('note', 'w').close()")
    with closing(Session(sandbox, {}, 10)) as session:
        check = "import os; print('mine' in dir(), hasattr(os, 'marker'), os.listdir())"
        assert _printed(session, check) == "False False []\n"


@needs_isolation
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import tempfile\nk = [tempfile.TemporaryFile(buffering=0) for _ in 'abc']\n"
         "[f.write(bytes(2**21)) for f in k]", "disco"),
        ("[open(f'f{i}', 'w').close() for i in range(3000)]", "disco"),
        ("import os\nfor _ in range(1500): os.mkdir('deeper', 0o300); os.chdir('deeper')", "disco"),
        ("import threading, time\n"
         "for _ in range(99): threading.Thread(target=time.sleep, args=[9]).start()", "hilos"),
        ("import os\nfor _ in range(7): os.fork()\nimport time; time.sleep(9)", "procesos"),
        ("import subprocess\nsubprocess.run(['sh', '-c', 'while :; do :; done'])", "límite de 1.5 s"),
        ("import os\nfor fd in range(3, 20):\n"
         "    try: os.write(fd, b'{' * 9_000_000)\n    except OSError: pass", "8 MB"),
    ],
    ids=["unlinked files", "many files", "deep folders", "threads", "forks", "a child's time", "a flood"],
)  # fmt: skip
def test_a_broken_cap_leaves_what_came_before(sandbox, source, cause):
    with closing(Session(sandbox, {}, 1.5)) as session:
        session.run("earlier = 1")
        with pytest.raises(Overrun, match=cause):
            session.run(f"before = 2\n{source}")
        assert _printed(session, "print(earlier, before)") == "1 2\n"
    assert not sandbox.scratch.exists()


@needs_isolation
def test_a_whole_notebook_has_a_cap_too(sandbox):
    with closing(Session(sandbox, {}, 0.04)) as session, pytest.raises(Exhausted):
        for _ in range(200):
            try:
                session.run("while True: pass")
            except Overrun:
                continue


@needs_isolation
def test_waiting_for_the_processor_is_not_charged(sandbox):
    """The worker shares one core with three busy processes, so the clock shows more than it may use."""
    core = [min(os.sched_getaffinity(0))]
    work = (
        "import time\nend = time.process_time() + 0.4\nwhile time.process_time() < end: pass\nprint('done')"
    )
    with closing(Session(sandbox, {}, 0.8)) as session, ExitStack() as stack:
        pids = [int(_printed(session, "import os; print(os.getpid())"))]
        for _ in range(3):
            rival = stack.enter_context(
                subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            )
            stack.callback(rival.kill)
            pids.append(rival.pid)
        for pid in pids:
            os.sched_setaffinity(pid, core)
        assert _printed(session, work) == "done\n"


def test_scratch_is_removed_whatever_it_holds(tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / "file").touch()
    (tmp_path / "scratch" / "shut" / "inner").mkdir(parents=True)
    (tmp_path / "scratch" / "link").symlink_to(tmp_path / "kept")
    (tmp_path / "scratch" / "shut").chmod(0)
    scratch.remove(tmp_path / "scratch")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "kept"]


def test_without_isolation_grading_refuses_and_names_the_ways_on(course, monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    submit(course, "ana", solved(course))
    with pytest.raises(CourseError, match=r"(?s)WSL2.*contenedor.*JupyterHub.*--sin-aislamiento"):
        grade(course, XOR)
    assert records.load(course, "ana", XOR) is None


RESTRICTED = """
import errno, sys, pyseccomp
from nnetcourse.grading.sandbox import launcher, limits, session
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule({action}, {call!r})
rules.load()
try:
    run = session.Session(launcher.Launcher([], limits.Limits(), [], isolate=True), {{}}, 10)
    print(run.run("!echo hola\\nimport os; print('sigue'); os.listdir('/')"))
except launcher.CannotIsolate as error:
    print("refused", error)
"""


@needs_isolation
@pytest.mark.parametrize(
    ("action", "call", "expected"),
    [
        (
            "pyseccomp.ERRNO(errno.ENOSYS)",
            "landlock_create_ruleset",
            ["refused", "no tiene Landlock activado", "9.6"],
        ),
        ("pyseccomp.ERRNO(errno.EPERM)", "landlock_restrict_self", ["refused"]),
        ("pyseccomp.NOTIFY", "acct", ["No se pudo ejecutar", "sigue", "PermissionError"]),
    ],
    ids=["no Landlock", "Landlock forbidden", "the listener is taken"],
)
def test_a_restricted_system_never_runs_code_unconfined(action, call, expected):
    script = RESTRICTED.format(action=action, call=call)
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(words in said for words in expected), said


def test_a_worker_also_starts_without_fork(monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    with (
        closing(launcher.Launcher([], Limits(), [], isolate=False)) as plain,
        closing(Session(plain, {}, 0.5)) as session,
    ):
        with pytest.raises(Overrun, match="límite"):
            session.run("x = 7\nwhile True: pass")
        assert _printed(session, "import os; os.write(1, b'stray'); print(x)") == "7\n"
    assert not plain.scratch.parent.exists()


@pytest.mark.parametrize("text", ["memoria_mb = -1", "memoria_mb = 'mucha'", "tiempo = 3", "procesos ="])
def test_bad_limits_are_refused(tmp_path, text):
    (tmp_path / "limites.toml").write_text(text)
    with pytest.raises(CourseError, match=r"limites\.toml"):
        policy.caps(Course(tmp_path))
