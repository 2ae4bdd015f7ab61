import io

import pytest

from nnetcourse.grading.commands.init import init
from nnetcourse.grading.moodle import site
from tests.courses import without_calculations
from tests.moodle.fake import DAY, DUE, Assignment, Person
from tests.moodle.server import PASSWORD, USER, Server
from tests.office.helpers import XOR, copied, pretend_graded
from tests.term.helpers import Office

ONE, AMPERSAND = (1, "Equipo_1"), (2, "I+D & Co")
CLASS = [
    ("ana", "Ana García Ejemplo", ONE),
    ("bruno", "Bruno O'Ejemplo", ONE),
    ("carla", "Mª Carla Peña Ejemplo", AMPERSAND),
    ("diego", "Diego Ejemplo", AMPERSAND),
    ("elena", "Elena Ejemplo", None),
    ("jose", "José", None),
    ("hugo", "Hugo Ejemplo", None),
]


class Teacher(Office):
    def grade(self):
        """Each "notebook" here is the share of the points that it earns."""
        works = {
            path.parts[-3]: path.read_text() for path in self.course.root.glob(f"submitted/*/{XOR}/*.ipynb")
        }
        pretend_graded(self.course, XOR, {student: float(text) for student, text in works.items()})

    def marks(self):
        return {who.partition("@")[0]: grade for who, grade in self.grades().items()}


@pytest.fixture(scope="session")
def unlinked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moodle")
    office = Office(without_calculations(init(folder / "curso", only=[XOR]).course), folder)
    office.run("late", "--per-day", "10")
    return office.course


@pytest.fixture
def teacher(unlinked, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(site, "PAUSES", (0, 0))
    return Teacher(copied(unlinked, tmp_path), tmp_path)


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr(
        "sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines))
    )


@pytest.fixture
def task():
    """Diego and Elena hand in two days after the deadline, and Hugo not at all."""
    task = Assignment(
        [Person(n, name, f"{who}@example.org", group) for n, (who, name, group) in enumerate(CLASS, 1)]
    )
    for who, share in {"ana": "1", "bruno": "0.5", "carla": "0.25", "jose": "0.75"}.items():
        task.hand_in(who, share)
    for who in ("diego", "elena"):
        task.hand_in(who, "1", DUE + 2 * DAY - 3600)
    return task


@pytest.fixture
def teams(task):
    task.teams, task.attempts = True, {}
    for who, share in {"ana": "1", "diego": "0.5", "elena": "0.25"}.items():
        task.hand_in(who, share)
    return task


@pytest.fixture
def server(task, teacher, typing):
    with Server(task) as server:
        typing(USER, PASSWORD)
        teacher.run("moodle", f"{server.url}/course/view.php?id=2")
        yield server


@pytest.fixture
def collected(teacher, server):
    teacher.run("collect", XOR, "--moodle")
    teacher.grade()
    server.calls.clear()
    return teacher
