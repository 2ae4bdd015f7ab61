"""What «Mis tareas» tells a student, against what grading does. One account plays everyone, with no Hub."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError

from nnetcourse import workspace
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.roster import roster
from nnetcourse.grading.course import policy_edits
from nnetcourse.grading.course.events import Sameness
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.handout import kit
from nnetcourse.grading.intake.exchange import Collect, Release
from nnetcourse.grading.results.plugins import ReleaseFeedback
from nnetcourse.grading.results.standings import Standings
from nnetcourse.grading.web import notices, relay
from nnetcourse.grading.web.places import Places
from nnetcourse.grading.web.student.agenda import Agenda
from nnetcourse.grading.web.student.mailbox import Mailbox
from nnetcourse.notebook import cells
from tests.grading.conftest import course, new_course  # noqa: F401
from tests.grading.helpers import PLAIN, XOR, contents, solved
from tests.office.helpers import pretend_graded

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")


@pytest.fixture
def hub(course, tmp_path):  # noqa: F811
    places = Places(tmp_path / "exchange" / course.identity.course_id, tmp_path / "notices")
    places.lessons.mkdir(parents=True)
    places.notices.mkdir()

    def press(button, name=XOR, **options):
        directory = CourseDirectory(root=str(course.root), course_id=places.exchange.name, assignment_id=name)
        button(directory, root=str(places.exchange.parent), log=logging.getLogger("test"), **options).start()

    def task(login="ana"):
        relay.relay_notices(course, places)
        return Agenda(Mailbox(places, login, tmp_path / login / "tareas", tmp_path / f"{login}-cache")).tasks[
            XOR
        ]

    with stock(course) as gradebook:
        for login in ("ana", "luis"):
            gradebook.update_or_create_student(login)
            (places.notices / login).touch()
    press(Release)
    mailbox = task().mailbox
    (notebook,) = mailbox.fetch(XOR)

    def write(version="", path=notebook):
        path.write_text(json.dumps(solved(course, sigmoide=f"def sigmoide(z): ... # {version}")))

    def told():
        return " ".join(task().warnings(mailbox.parcel(XOR)))

    def page(template, **values):
        """Its text."""
        now = task()
        html = now.agenda.page(template, task=now, url=lambda *_: "", lab=str, xsrf="", **values)
        return " ".join(re.sub(r"<[^>]*>", "", html).split())

    def listed():
        return page("list.html", news=[], fetched="")

    return SimpleNamespace(**locals())


def ago(**time):
    return f"{datetime.now(UTC) - timedelta(**time):%Y-%m-%d %H:%M} UTC"


def test_a_fresh_copy_overwrites_nothing_and_is_not_handed_in(hub):
    blank = hub.notebook.read_bytes()
    assert hub.mailbox.fetch(XOR) == []
    hub.write()
    work = hub.notebook.read_bytes()
    (fresh,) = hub.mailbox.fetch(XOR)
    assert (fresh.name, fresh.read_bytes(), hub.notebook.read_bytes()) == (f"{XOR}_nueva.ipynb", blank, work)
    assert (hub.mailbox.fetch(XOR), hub.mailbox.parcel(XOR), hub.told()) == ([], [hub.notebook], "")
    hub.write("otra", fresh)
    assert f"Sobra «{fresh.name}»" in hub.told()
    assert [path.name for path in hub.mailbox.fetch(XOR)] == [f"{XOR}_nueva2.ipynb"]


def test_a_blank_or_damaged_notebook_is_told(hub):
    assert "está en blanco" in hub.told()
    hub.notebook.write_text("{")
    assert "está dañado" in hub.told()


def test_what_cannot_be_graded_is_not_sent(hub):
    with (big := hub.notebook.with_name("datos.bin")).open("wb") as file:
        file.truncate(201 * 2**20)
    with pytest.raises(CourseError, match="200 MB"):
        hub.mailbox.send(XOR)
    big.write_text("")
    hub.notebook.unlink()
    with pytest.raises(CourseError, match=r"falta el cuaderno.*solo tiene datos\.bin"):
        hub.mailbox.send(XOR)
    big.unlink()
    with pytest.raises(CourseError, match="está vacía"):
        hub.mailbox.send(XOR)
    assert not any((hub.places.exchange / "inbound").iterdir()) and not hub.task().receipts


def test_odd_files_are_sent_and_shown(hub):
    folder = hub.notebook.parent
    for name in ("datos/año <1>.csv", "feedback/x.html", ".ipynb_checkpoints/x.ipynb", os.fsdecode(b"\xf1")):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("1")
    (folder / "roto").symlink_to("nada")
    receipt, task = hub.mailbox.send(XOR), hub.task()
    assert len(receipt.files) == 3
    assert "datos/año &lt;1&gt;.csv" in task.agenda.page("receipt.html", task=task, receipt=receipt, url=str)


@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(versions=st.lists(st.sampled_from("abc"), min_size=1, max_size=3))
def test_the_time_shown_is_the_time_graded(hub, versions):
    for version in versions:
        hub.write(version)
        hub.mailbox.send(XOR)
    hub.press(Collect, update=True)
    shown = hub.task().counts
    with Term(hub.course, "test").locked() as term:
        assert Standings(term, XOR).of("ana").submitted == shown


def test_of_one_persons_hand_ins_under_two_logins_the_deleted_one_stays_out(hub):
    def collected():
        hub.press(Collect, update=True)
        return hub.course.students(XOR)

    for login in ("ana", "luis"):
        mailbox = hub.task(login).mailbox
        mailbox.fetch(XOR)
        hub.write(login, hub.tmp_path / login / "tareas" / XOR / hub.notebook.name)
        mailbox.send(XOR)
    with Term(hub.course, "test").locked() as term:
        term.add([Sameness(student="ana", other="luis", same=True)])
    assert collected() == ["ana", "luis"]
    shutil.rmtree(hub.course.submitted("ana", XOR))
    assert collected() == ["luis"]
    hub.write("nueva")
    hub.mailbox.send(XOR)
    assert collected() == ["ana", "luis"]
    for login in ("ana", "luis"):
        shutil.rmtree(hub.course.submitted(login, XOR))
    assert collected() == ["ana", "luis"]


def test_lateness_is_told_with_its_cost_unless_that_work_came_in_time(hub):
    policy_edits.edit(hub.course, {("retraso", "por_dia"): 15, ("retraso", "max_dias"): 3})
    hub.write()
    receipt = hub.mailbox.send(XOR)
    (receipt.folder / ".llegada.txt").write_text(ago(days=9))
    due(hub.course, XOR, ago(hours=5))
    assert (hub.told(), hub.task().state[0]) == ("", "Entregada")
    hub.write("más")
    assert "1 día de retraso: se descuenta el 15 %" in hub.told() and "que llegó a tiempo" in hub.told()
    due(hub.course, XOR, ago(days=3, hours=5))
    assert "4 días de retraso: la nota es 0. Se guarda, pero seguirá contando la anterior." in hub.told()
    hub.mailbox.send(XOR)
    assert hub.task().state[0] == "Entregada"
    assert hub.task("luis").state[0] == "Sin entregar, fuera de plazo"


def test_an_extension_reaches_only_its_student(hub):
    due(hub.course, XOR, "2099-01-10")
    due(hub.course, XOR, "2099-02-03 04:05", ["luis"])
    journal = hub.course.journal_file.read_bytes()
    dues = [hub.task(login).due.isoformat() for login in ("ana", "luis")]
    assert dues == ["2099-01-10T23:59:00+01:00", "2099-02-03T04:05:00+01:00"]
    assert hub.course.journal_file.read_bytes() == journal
    hers, his = (hub.places.notices / login for login in ("ana", "luis"))
    assert hers.stat().st_size == his.stat().st_size and PLAIN not in hers.read_text()


def test_a_groups_deadline_and_the_assignments_own_rule_are_shown(hub):
    (people := hub.tmp_path / "clase.csv").write_text("usuario,nombre,grupo\nana,Ana,A\nluis,Luis,B\n")
    roster(hub.course, people)
    due(hub.course, XOR, "2099-01-10")
    due(hub.course, XOR, "2099-01-12", groups=["B"])
    policy_edits.edit(hub.course, {("tareas", XOR, "retraso", "por_dia"): 25})
    assert [hub.task(login).due.day for login in ("ana", "luis")] == [10, 12]
    assert "25 % por día" in str(hub.task().terms.late)


def test_collecting_before_the_deadline_goes_by_the_students_own(hub):
    for version in "ab":
        hub.write(version)
        receipt = hub.mailbox.send(XOR)
        if version == "a":
            with stock(hub.course) as gradebook:
                gradebook.update_or_create_assignment(XOR, duedate=datetime.now(UTC).replace(tzinfo=None))
            due(hub.course, XOR, "2099-01-01", ["ana"])
    hub.press(Collect, before_duedate=True)
    with Term(hub.course, "test").locked() as term:
        assert term.counting(XOR, "ana").hand_in.time == receipt.time


def test_without_a_notice_no_deadline_is_made_up_and_handing_in_works(hub):
    hub.write()
    (hub.places.notices / "ana").write_text('["curso", "Europe/Ma')
    assert notices.read(hub.places.notices / "ana").assignments == {}
    task = Agenda(hub.mailbox).tasks[XOR]
    assert "no se puede consultar tu plazo" in task.warnings([hub.notebook])[0]
    assert hub.mailbox.send(XOR).files


def test_a_corrected_assignment_is_told_and_joins_the_work_of_one_who_has_handed_in(hub):
    own = json.loads(hub.notebook.read_bytes())
    (answer,) = (cell for cell in own["cells"] if cell["id"] == "sigmoide")
    answer["source"] = ["def sigmoide(z): return 0.5"]
    hub.notebook.write_text(json.dumps(own))
    hub.mailbox.fetch(XOR)  # a blank copy, which the correction must not turn into a second version
    receipt = hub.mailbox.send(XOR)
    hub.press(Release, force=True)
    assert (hub.task().corrections, hub.told()) == ({}, "")

    built = hub.course.release(XOR)
    built.chmod(0o644)
    built.write_text(built.read_text("utf-8").replace("La sigmoide, o", "La sigmoidea, o"), "utf-8")
    hub.press(Release, force=True)
    assert hub.task().corrections == {hub.notebook.name: ["1. La sigmoide (1 punto)"]}
    assert "Hay una versión nueva" in hub.told() and "Tu entrega sigue valiendo" in hub.listed()
    assert hub.mailbox.fetch(XOR) == hub.mailbox.parcel(XOR) == [hub.notebook]
    sources = {cell.id: cell.source for cell in cells.read(hub.notebook)}
    released = {cell.id: cell.source for cell in cells.read(built)}
    assert sources == released | {"sigmoide": answer["source"][0]}
    assert (hub.task().corrections, hub.told(), hub.task().receipts) == ({}, "", [receipt])


def test_a_withdrawn_assignment_keeps_its_deadline_and_lateness(hub):
    policy_edits.edit(hub.course, {("retraso", "por_dia"): 15})
    due(hub.course, XOR, ago(hours=5))
    hub.write()
    hub.mailbox.send(XOR)
    hub.task("luis").mailbox.fetch(XOR)
    before = hub.task().due
    shutil.rmtree(hub.places.exchange / "outbound" / XOR)
    assert (hub.task().due, hub.task().state[0]) == (before, "Entregada con retraso")
    assert hub.task("luis").state[0] == "Sin entregar, fuera de plazo"
    for words in ("Ya no está publicada", "Tu plazo:", "1 día de retraso: se descuenta el 15 %"):
        assert words in hub.listed()
    due(hub.course, XOR, "2099-01-10", ["ana"])
    assert (hub.task().state[0], hub.task().left) == ("Entregada", "")
    assert list(notices.read(hub.places.notices / "ana").assignments) == [XOR]


def test_feedback_and_a_second_hand_in_are_called_what_they_are(hub):
    def confirming():
        return hub.page("confirm.html", files=[], warnings=[], told="")

    hub.write()
    assert "Aún no has entregado" in confirming()
    sent = hub.task().agenda.spoken(hub.mailbox.send(XOR).time)
    assert f"Nueva entrega: revisa y confirma Ya entregaste el {sent}." in confirming()
    hub.press(Collect)
    pretend_graded(hub.course, XOR, {"ana": (1,)})
    hub.press(ReleaseFeedback)
    assert hub.task().state[0] == "Con nota provisional"
    with stock(hub.course) as gradebook:
        gradebook.find_grade("pregunta-1", XOR, XOR, "ana").manual_score = 1
        gradebook.db.commit()
    hub.press(ReleaseFeedback)
    assert (hub.task().state[0], hub.page("way_back.html")) == ("Corregida", "← Volver a Mis tareas")
    for page in hub.places.exchange.glob("feedback/*"):  # as 0.3.0 returned it
        shutil.copyfile(hub.course.feedback("ana", XOR), page)
    assert hub.task().state[0] == "Devuelta"
    hub.write("otra")
    hub.mailbox.send(XOR)
    assert hub.task().state[0] == "Entregada"
    assert f"Esta corrección es de tu entrega del {sent}." in hub.page("way_back.html")


def test_an_assignment_is_not_released_before_its_date(hub):
    policy_edits.edit(hub.course, {("tareas", PLAIN, "desde"): datetime(2099, 3, 2, 9)})
    with pytest.raises(ExchangeError, match="hasta el lunes, 2 de marzo de 2099, 09:00"):
        hub.press(Release, PLAIN)
    assert hub.places.released() == [XOR]
    policy_edits.edit(hub.course, {("tareas", PLAIN, "desde"): datetime(2020, 3, 2, 9)})
    hub.press(Release, PLAIN)
    assert hub.places.released() == [PLAIN, XOR]


def test_only_the_lessons_of_the_last_build_reach_students(hub):
    for lesson in ("antigua", "nueva"):
        names = ["reparto.json", f"lecciones/{lesson}.ipynb", "tareas/a/a.ipynb", "cuadernos/a.ipynb"]
        (hub.course.root / "reparto.zip").write_bytes(kit.zipped({f"reparto/{n}": b"{}" for n in names}))
        relay.relay_lessons(hub.course, hub.places)
    assert set(contents(hub.places.lessons)) == {hub.places.lessons / name for name in names[:2]}
    # What «nnetcourse lab» does in a terminal, once the server has started.
    workspace.update(home := hub.tmp_path / "home", ("lecciones",), hub.places.lessons)
    assert workspace.update(home).added == []


def test_a_server_starts_without_loading_the_page_or_nbgrader():
    code = "import sys, nnetcourse.grading.web.student.handlers as h; print(*sys.modules); "
    code += "import nnetcourse.grading.web.student.agenda; print(*sys.modules)"
    first, later = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert "pydantic" not in first.split() and not {"nbgrader", "numpy"} & set(later.split())
