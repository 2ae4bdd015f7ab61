"""The exchange, through the calls behind Formgrader's buttons and through our own command."""

import os
import shutil
import stat
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.utils import notebook_hash
from traitlets.config import PyFileConfigLoader

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.late import late
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.handout.generation import generate
from nnetcourse.grading.intake import inbox
from tests.office.helpers import (
    XOR,
    contents,
    marks_of,
    pretend_graded,
    written,
)
from tests.term.helpers import Office

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
as_root = pytest.mark.skipif(
    sys.platform == "win32" or os.getuid() != 0, reason="only root can change owners"
)
LONG_AGO = "2020-01-01 00:00:00.000000 UTC"


@pytest.fixture
def exchange(course, tmp_path, monkeypatch):
    """The course's part of an exchange that only the system-wide configuration names."""
    root = tmp_path / "exchange"
    (root / course.identity.course_id / "inbound").mkdir(parents=True)
    written(tmp_path / "etc" / "nbgrader_config.py", f"c.Exchange.root = {str(root)!r}")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "etc"))
    return root / course.identity.course_id


@pytest.fixture
def formgrader(course, exchange):
    config = PyFileConfigLoader(str(course.root / "nbgrader_config.py")).load_config()
    config.Exchange.root = str(exchange.parent)
    return NbGraderAPI(config=config)


@pytest.fixture(params=["nnetcourse", "formgrader"])
def gather(request, course, exchange):
    """Collects, and returns what the instructor is told."""

    def press():
        result = request.getfixturevalue("formgrader").collect(XOR)
        assert result["success"], result
        return result["log"]

    return press if request.param == "formgrader" else lambda: str(collect(course, XOR))


@pytest.fixture
def send(exchange):
    def submit(student, text="cuaderno", claimed=LONG_AGO, name=XOR):
        folder = exchange / "inbound" / f"{student}+{XOR}+{claimed}+azar"
        written(folder / f"{name}.ipynb", text)
        written(folder / "timestamp.txt", claimed)
        written(folder / "submission_secret.txt", f"secreto-{student}")
        return folder

    return submit


def test_links_are_refused_and_stop_no_one_else(course, send, gather):
    send("ana")
    folder = send("luis")
    (folder / "copia.ipynb").symlink_to(course.source(XOR))
    (folder / "carpeta").symlink_to(course.private)
    os.mkfifo(folder / "tubo")
    folder.with_name(f"eva+{XOR}+{LONG_AGO}+azar").symlink_to(course.source(XOR).parent)
    folder.with_name(f"x+{XOR}+sin fecha").mkdir()
    folder.with_name(f"..+{XOR}+{LONG_AGO}+azar").mkdir()
    assert "enlace simbólico" in gather()
    assert course.students(XOR) == ["ana", "luis"]
    assert set(contents(course.submitted("luis", XOR))) == {f"{XOR}.ipynb", "submission_secret.txt"}
    assert marks_of(course)["eva"].state == "revisar"


def test_what_was_sent_under_a_name_that_has_passed_to_another_goes_to_its_own(course, send, tmp_path):
    office = Office(course, tmp_path)
    office.run("new", "p2")
    generate(course, "p2")
    send("ana", course.release(XOR).read_bytes())
    office.run("rename", XOR, "p0")
    office.run("rename", "p2", XOR)
    send("luis", course.release(XOR).with_stem("p2").read_bytes())
    for name in ("p0", XOR):
        collect(course, name)
    assert (course.students("p0"), course.students(XOR)) == (["ana"], ["luis"])


def test_a_backdated_submission_is_still_late(course, send, gather):
    due(course, XOR, (datetime.now(UTC) - timedelta(hours=30)).isoformat())
    late(course, per_day=10)
    folder = send("ana")
    for path in (*folder.iterdir(), folder):
        os.utime(path, (0, 0))
    assert "dice ser del miércoles, 1 de enero de 2020" in gather()
    pretend_graded(course, XOR, {"ana": 1})
    assert marks_of(course)["ana"].grade == 8


def test_editing_after_submitting_moves_the_time_and_nothing_else_does(course, send, gather):
    notebook = send("ana") / f"{XOR}.ipynb"
    gather()
    first = marks_of(course)["ana"].submitted
    notebook.chmod(0o644)
    gather()
    assert marks_of(course)["ana"].submitted == first
    notebook.write_text("mejorado")
    gather()
    assert marks_of(course)["ana"].submitted == datetime.fromtimestamp(notebook.stat().st_ctime, UTC) > first
    assert contents(course.root / "anteriores" / "ana" / XOR / "1")[notebook.name] == "cuaderno"


def test_a_date_in_the_future_does_not_hide_the_latest_submission(course, send):
    send("ana", "primero", "2099-01-01 00:00:00.000000 UTC")
    send("ana", "segundo", f"{datetime.now(UTC) + timedelta(seconds=1):%Y-%m-%d %H:%M:%S.%f} UTC")
    collect(course, XOR)
    assert contents(course.submitted("ana", XOR))[f"{XOR}.ipynb"] == "segundo"


@as_root
def test_no_one_submits_for_another_or_hands_in_anothers_file(course, send):
    import pwd

    nobody = pwd.getpwnam("nobody").pw_uid
    for folder in (send("root"), own := send("nobody")):
        for path in (folder, *folder.iterdir()):
            os.chown(path, nobody, -1)
    os.link(course.source(XOR), own / "maestro.ipynb")
    done = collect(course, XOR).result
    assert (done.new, done.refused) == ([], ["nobody"])
    assert "no lo envió el usuario que dice" in str(done)


def restore(exchange):
    """As a backup that is put back without its owners. No copy keeps the change times."""
    time.sleep(0.02)  # the kernel's clock is coarse
    shutil.copytree(exchange.rename(exchange.with_name("perdido")), exchange, symlinks=True)


def last_change(folder):
    return datetime.fromtimestamp(max(p.lstat().st_ctime for p in (folder, *folder.iterdir())), UTC)


def test_a_restored_backup_keeps_the_times_of_hand_ins_that_were_not_collected(
    course, exchange, send, gather
):
    arrived = {"ana": last_change(send("ana"))}
    inbox.record_arrivals(course, exchange / "inbound")
    arrived["luis"] = last_change(send("luis"))  # while the relay is down
    time.sleep(0.02)
    inbox.record_arrivals(course, exchange / "inbound")
    restore(exchange)
    inbox.record_arrivals(course, exchange / "inbound")
    gather()
    assert {student: marks_of(course)[student].submitted for student in arrived} == arrived


def test_a_recorded_time_is_not_that_of_files_changed_afterwards(course, exchange, send):
    folders = {student: send(student) for student in ("ana", "eva", "luis")}
    (folders["luis"] / "enlace").symlink_to(course.source(XOR))
    folders["eva"].with_name(f"pablo+{XOR}+{LONG_AGO}+azar").symlink_to(folders["eva"])
    inbox.record_arrivals(course, exchange / "inbound")
    time.sleep(0.02)
    (folders["ana"] / f"{XOR}.ipynb").write_text("cuadernO")
    (folders["eva"] / "datos.csv").touch()
    (folders["luis"] / "enlace").unlink()
    inbox.record_arrivals(course, exchange / "inbound")
    assert collect(course, XOR).result.refused == ["pablo"]
    for student, folder in folders.items():
        assert marks_of(course)[student].submitted == last_change(folder)


def test_a_time_that_was_lost_unrecorded_is_not_taken_from_the_student(course, exchange, send):
    folder = send("ana")
    restore(exchange)
    assert "dice ser del miércoles, 1 de enero de 2020" in str(collect(course, XOR))
    assert marks_of(course)["ana"].submitted == last_change(folder)


@as_root
def test_a_backup_without_its_owners_does_not_make_a_forged_hand_in_good(course, exchange, send):
    import pwd

    for folder in (send("root"), send("nobody")):
        for path in (folder, *folder.iterdir()):
            os.chown(path, pwd.getpwnam("nobody").pw_uid, -1)
    inbox.record_arrivals(course, exchange / "inbound")
    restore(exchange)
    assert collect(course, XOR).result.new == ["nobody"]


def test_no_exchange(course, exchange):
    (exchange / "inbound").rmdir()
    with pytest.raises(CourseError, match="No se puede leer el buzón"):
        collect(course, XOR)


def test_released_feedback_has_the_latest_marks(course, exchange, send, formgrader):
    (send("ana") / "submission_secret.txt").unlink()
    send("eva")
    send("luis", name="mi copia")
    formgrader.collect(XOR)
    pretend_graded(course, XOR, {"ana": 1, "luis": (1,)})
    assert formgrader.release_feedback(XOR)["success"]
    with stock(course) as gradebook:
        gradebook.find_grade("pregunta-1", XOR, XOR, "luis").manual_score = 1
        gradebook.db.commit()
    assert formgrader.release_feedback(XOR, "luis")["success"]
    pages = {f"{notebook_hash(secret='secreto-luis', notebook_id=name)}.html" for name in (XOR, "mi copia")}
    assert {path.name for path in (exchange / "feedback").iterdir()} == pages
    for path in (exchange / "feedback").iterdir():
        assert "<strong>9</strong>" in path.read_text("utf-8")
        assert stat.S_IMODE(path.stat().st_mode) == 0o644
