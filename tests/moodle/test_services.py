"""The token, and what can go wrong on the way."""

import base64
import re
import stat

import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.moodle import site, tokens
from tests.grading.helpers import contents
from tests.moodle.fake import CMID, DAY, DUE, ID, Person
from tests.moodle.server import PASSWORD, TOKEN, USER, Server
from tests.moodle.test_either_way import LATE, PAGE, ByServices
from tests.office.helpers import XOR

COLLECT, EXPORT = ("collect", XOR, "--moodle"), ("export", XOR, "--moodle", "--yes")
SAVE = "mod_assign_save_grade"


def test_the_token_is_its_owners_alone_and_outside_the_course(collected, server):
    said = collected.run(*EXPORT) + collected.run("history") + collected.run("moodle", server.url)
    path = tokens.path(server.url)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (TOKEN, 0o600)
    assert not [file for file, data in contents(collected.course.root).items() if TOKEN.encode() in data]
    assert not [file for file, data in contents(collected.folder).items() if PASSWORD.encode() in data]
    assert TOKEN not in said + "".join(address for address, _ in server.seen)
    assert "tarea0_xor ↔ Redes & datos: Tarea 0: el XOR" in said


@pytest.mark.parametrize(
    "text", [TOKEN, "moodlemobile://token=" + base64.b64encode(f"a:::{TOKEN}:::b".encode()).decode()]
)
def test_a_token_can_be_pasted(teacher, server, typing, text):
    tokens.path(server.url).unlink()
    assert "nnetcourse moodle" in teacher.run(*COLLECT, status=1)
    typing("", f" {text} ")
    steps = teacher.run("moodle", server.url)
    assert re.search("ventana privada.*launch.php.*no habilitado.*«Acceder».*--worksheet", steps, re.DOTALL)
    assert "6 nuevas" in teacher.run(*COLLECT)


def test_a_wrong_password_or_token_keeps_the_good_one(teacher, server, typing):
    for line, option, cause in (
        ("mal", f"--user={USER}", "contraseña"),
        ("f" * 32, "--token", "token"),
        ("¿?", "--token", "no es"),
    ):
        typing(line)
        assert cause in teacher.run("moodle", server.url, option, status=1).splitlines()[-1]
    assert tokens.path(server.url).read_text() == TOKEN


def test_a_link_goes_by_the_number_in_the_pages_address(teacher, server):
    assert "Tarea 10" in teacher.run("moodle", server.url, "--link", f"{XOR}={ID}")
    assert "Tarea 10" in teacher.run("moodle", server.url)
    assert "el XOR" in teacher.run(
        "moodle", server.url, "--link", f"{XOR}={server.url}/mod/assign/view.php?id={CMID}"
    )
    assert "«9»" in teacher.run("moodle", server.url, "--link", f"{XOR}=9", status=1)


def test_a_name_links_nothing_in_another_moodle_course(teacher, server, monkeypatch):
    own = server.mod_assign_get_assignments({})["courses"]
    foreign = own[0]["assignments"][0] | {"id": 901, "cmid": 902, "name": "Entrega p7"}
    courses = [*own, {"id": 903, "fullname": "Otra", "assignments": [foreign]}]
    monkeypatch.setattr(server, "mod_assign_get_assignments", lambda form: {"courses": courses})
    teacher.run("new", "p7")
    assert "p7 ↔ sin enlazar" in teacher.run("moodle", server.url)


@pytest.mark.parametrize(
    ("address", "root"),
    {
        "campus.example.org": "https://campus.example.org",
        "https://Example.org/m/course/view.php?id=3": "https://example.org/m",
        "https://example.org/my/": "https://example.org",
        "https://example.org/m/index.php": "https://example.org/m",
        "http://[::1]:80/": "http://[::1]:80",
    }.items(),
)
def test_any_page_gives_its_site(address, root):
    assert site.root_of(address) == root


@pytest.mark.parametrize(
    "address",
    ["http://example.org", "http://127.0.0.1.example.org", "https://a:b@example.org", "ftp://example.org"],
)
def test_an_address_that_is_not_private_is_refused(address):
    with pytest.raises(CourseError, match="https"):
        site.root_of(address)


def test_the_token_goes_to_no_other_site(teacher, task, server):
    with Server(task) as other:
        server.files_url = other.url
        assert "6 rechazadas" in teacher.run(*COLLECT)
        server.files_url, server.trouble = server.url, lambda what: f"{other.url}/x?token={TOKEN}"
        said = teacher.run(*COLLECT, status=1)
        assert ("redirige" in said, TOKEN in said, other.seen) == (True, False, [])
        # Files in a store elsewhere are fetched, without it.
        server.trouble = lambda what: f"{other.url}/archivo" if what == "download" else None
        teacher.run(*COLLECT)
        assert set(other.seen) == {("/moodle/archivo", b"")}
    server.trouble = lambda what: None
    assert "6 nuevas" in teacher.run(*COLLECT)
    teacher.grade()
    assert teacher.marks() == LATE | {"hugo": "sin_entrega"}


@pytest.mark.parametrize("when", ["mod_assign_get_assignments", "download", SAVE])
def test_an_expired_token_says_what_to_do_and_is_no_ones_notebook(teacher, task, server, when):
    if when == SAVE:
        ByServices(teacher, task).collect()
    server.trouble = lambda what: setattr(server, "token", "otro") if what == when else None
    said = teacher.run(*(EXPORT if when == SAVE else COLLECT), status=1)
    assert (f"Repite «nnetcourse moodle {server.url}»" in said, TOKEN in said) == (True, False)
    assert len(teacher.course.students(XOR)) == 6 * (when == SAVE)


def test_the_class_comes_in_pages_and_a_reopened_attempt_loses_nothing(teacher, task, server):
    server.page = 2
    task.reopen("ana")
    ByServices(teacher, task).collect()
    assert teacher.marks() == LATE | {"hugo": "sin_entrega"}


def test_only_what_changed_travels(collected, task, server):
    collected.run(*EXPORT)
    server.calls.clear()
    collected.run(*COLLECT)
    assert "0 por enviar, 6 sin cambios" in collected.run("export", XOR, "--moodle")
    assert [server.calls[what] for what in ("download", "upload.php", SAVE)] == [0, 0, 0]
    task.hand_in("bruno", "1", DUE - 60)
    ByServices(collected, task).collect()
    assert server.calls["download"] == 1
    collected.run(*EXPORT)
    assert (server.calls["upload.php"], server.calls[SAVE], task.grades()["bruno"]) == (1, 1, 10)


def test_it_shows_what_will_change_and_asks(collected, task, typing):
    for answer in ((), ("n",)):
        typing(*answer)
        assert "Bruno O'Ejemplo (bruno@example.org): sin nota → 5" in collected.run(*EXPORT[:3], status=1)
        assert task.grades() == {}
    typing("sí")
    collected.run(*EXPORT[:3])
    assert task.grades() == LATE


def test_a_grade_typed_while_it_asks_is_left_alone(collected, task, monkeypatch):
    monkeypatch.setattr("nnetcourse.console.ask", lambda question: task.type("ana", points=9) or "s")
    assert "(ana@example.org): cambió" in collected.run(*EXPORT[:3], status=1)
    assert task.grades() == LATE | {"ana": 9}


def test_a_grade_overridden_in_the_gradebook_is_named_and_gets_no_page(collected, task, server):
    collected.run(*EXPORT)
    page = task["diego"].grade.files[PAGE]
    for who, points in (("diego", 2), ("hugo", 7)):
        task[who].overridden, task[who].in_gradebook = True, points
    said = collected.run(*EXPORT)
    assert ("(diego@example.org), 2 allí y 8 aquí" in said, "Hugo Ejemplo, 7" in said) == (True, True)
    collected.run("late", "--per-day", "0")
    collected.run(*EXPORT, "--overwrite")
    assert (task.grades(), task["diego"].grade.files[PAGE]) == (LATE | {"elena": 10}, page)


def test_whoever_moodle_does_not_save_is_named_and_gets_no_page(collected, task, server):
    task["carla"].overridden, server.shows_gradebook = True, False
    for _ in range(2):
        said = collected.run(*EXPORT, status=1).partition("Error")[2]
        assert ("Carla" in said, "Ana" in said) == (True, False)
    assert set(task.grades()) == set(LATE) - {"carla"}
    assert (set(task["carla"].grade.files), set(task["ana"].grade.files)) == (set(), {PAGE})


def test_work_from_another_assignment_comes_only_by_force_and_can_be_undone(collected, task, monkeypatch):
    way, right = ByServices(collected, task), dict(task.attempts)
    with monkeypatch.context() as patch:
        patch.setattr(Person, "number", property(lambda one: one.user + 200))
        task.attempts = {}
        task.hand_in("ana", "0", DUE - 60)
        task.hand_in("bruno", "0.5", DUE - 60)  # the same work in both
        assert "no es la tarea de Moodle" in collected.run(*COLLECT, status=1)
        assert collected.marks()["ana"] == 10
        way.collect("--replace")
    task.attempts = right
    assert "de otra tarea de Moodle (recoge con --replace): Ana" in way.export()
    assert task.grades() == {}
    way.collect("--replace")
    assert "6 sin cambios" in way.collect()
    way.export()
    assert task.grades() == LATE


def test_an_empty_assignment_is_not_the_one_that_was_collected(collected, task):
    before = collected.marks()
    task.attempts, task.due = {}, DUE - 9 * DAY
    assert "no tiene ninguna entrega" in collected.run(*EXPORT, status=1)
    assert (collected.marks(), task.grades()) == (before, {})


def test_feedback_that_workflow_conceals_is_not_replaced(collected, task):
    task.workflow = True
    collected.run(*EXPORT)
    task.type("diego", comment="Ven a verme.", files={"mío.pdf": b"suyo"})
    collected.run("late", "--per-day", "0")
    assert "hasta publicarlos" in collected.run(*EXPORT)
    assert (task.grades()["diego"], task.grades()["elena"]) == (8, 10)
    task["diego"].state = "released"
    collected.run(*EXPORT)
    diego = task["diego"].grade
    assert (diego.points, diego.comment, set(diego.files)) == (10, "Ven a verme.", {"mío.pdf", PAGE})


def test_nor_is_a_file_that_was_there_before_workflow_was_turned_on(collected, task):
    task.type("diego", files={"mío.pdf": b"suyo"})
    collected.run(*EXPORT)
    task.workflow = True
    collected.run("late", "--per-day", "0")
    assert "hasta publicarlos" in collected.run(*EXPORT)
    assert set(task["diego"].grade.files) == {"mío.pdf", PAGE}


def test_a_cut_while_downloading_is_retried_and_then_resumed(teacher, task, server):
    server.trouble = lambda what: "cut" if what == "download" and server.calls[what] > 3 else None
    assert "se cortó la conexión" in teacher.run(*COLLECT, status=1)
    assert teacher.course.students(XOR) == []
    server.calls.clear()
    server.trouble = lambda what: "cut" if what == "download" and server.calls[what] == 1 else None
    assert "6 nuevas" in teacher.run(*COLLECT)
    assert server.calls["download"] == 3 + 1


def test_a_cut_while_saving_is_resumed_and_no_one_is_told_twice(collected, task, server):
    server.trouble = lambda what: "cut" if what == SAVE and server.calls[what] == 3 else None
    assert "sin confirmar" in collected.run(*EXPORT, status=1)
    collected.run(*EXPORT)
    assert (task.grades(), server.calls[SAVE]) == (LATE, 6)
    assert "0 por enviar" in collected.run(*EXPORT)


def test_a_silent_server_times_out(teacher, server, monkeypatch):
    monkeypatch.setattr(site, "TIMEOUT", 0.05)
    server.latency = 0.3
    assert "no responde" in teacher.run(*COLLECT, status=1)


def test_no_penalty_is_sent_on_a_hidden_deadline_or_twice(collected, task):
    task["elena"].filtered, task["elena"].override, task.penalty = True, DUE + 4 * DAY, True
    said = collected.run(*EXPORT)
    assert ("Quita los filtros" in said, "otra vez" in said) == (True, True)
    assert set(task.grades()) == set(LATE) - {"diego", "elena"}


def test_a_late_hand_in_whose_deadline_is_hidden_waits_for_it(teacher, server, task):
    task["diego"].filtered = task["ana"].filtered = True
    teacher.run(*COLLECT)
    teacher.grade()
    assert (teacher.marks()["diego"], teacher.marks()["ana"]) == ("revisar", LATE["ana"])
    task["diego"].filtered = False
    teacher.run(*COLLECT)
    assert teacher.marks()["diego"] == LATE["diego"] == 8


def test_an_extension_taken_back_in_moodle_goes(collected, task):
    task["diego"].extension = DUE + 4 * DAY
    assert "8 → 10" in collected.run(*COLLECT)
    task["diego"].extension = 0
    assert "10 → 8" in collected.run(*COLLECT)


def test_an_assignment_without_feedback_files(collected, task, server):
    task.takes_files = False
    assert "Solo van las notas: marca «Fichero retroalimentación»" in collected.run(*EXPORT)
    assert (task.grades(), server.calls["upload.php"]) == (LATE, 0)


def test_turning_feedback_files_off_sends_nothing_again(collected, task):
    collected.run(*EXPORT)
    task.takes_files = False
    assert "0 por enviar, 6 sin cambios" in collected.run(*EXPORT)
