"""What is particular to the worksheet and the zips."""

import zipfile
from zoneinfo import ZoneInfo

import pytest

from tests.moodle import files
from tests.moodle.fake import DAY, DUE, Person
from tests.moodle.test_either_way import IN_TIME, PAGE, ByFiles, ByServices
from tests.office.helpers import XOR, written


@pytest.fixture
def grades(teacher):
    return teacher.course.root / "grades"


@pytest.mark.parametrize("zip_first", [True, False])
def test_the_worksheet_imports_whatever_the_order_of_uploads(teacher, task, grades, zip_first):
    assert "Fíjalo con «nnetcourse due»" in ByFiles(teacher, task).collect()
    teacher.run("export", XOR)
    task.record(task["ana"])
    if zip_first:
        files.upload_zip(task, grades / f"{XOR}_comentarios.zip")
    assert files.upload_worksheet(task, grades / f"{XOR}_moodle.csv") == 6
    assert task.grades() == IN_TIME


def test_a_regrade_asks_for_a_fresh_worksheet_and_imports_with_it(teacher, task, grades):
    ByFiles(teacher, task).collect()
    assert "descarga la hoja de nuevo" not in teacher.run("export", XOR) + teacher.run("export", XOR)
    files.upload_worksheet(task, grades / f"{XOR}_moodle.csv")
    teacher.run("due", XOR, "2025-12-14")
    for _ in range(2):
        assert "--worksheet: Diego Ejemplo (diego@example.org), Elena" in teacher.run("export", XOR)
    said = teacher.run("export", XOR, "--worksheet", files.download(task, teacher.folder)[1])
    assert "descarga la hoja de nuevo" not in said
    task.type("elena", points=9)
    assert files.upload_worksheet(task, grades / f"{XOR}_moodle.csv") == 1
    assert task.grades() == IN_TIME | {"diego": 8, "elena": 9}


def test_an_old_worksheet_takes_no_extension_away(teacher, task):
    teacher.run("due", XOR, "2025-12-14")
    archive, old = files.download(task, teacher.folder)
    task["diego"].extension = DUE + 4 * DAY
    ByFiles(teacher, task).collect()
    for words in (("collect", XOR, archive), ("export", XOR)):
        assert "retraso de: Diego Ejemplo." in teacher.run(*words, "--worksheet", old, status=1)
    assert teacher.marks()["diego"] == 10
    assert "10 → 8" in teacher.run("due", XOR, "--student", "diego@example.org", "--clear")


@pytest.mark.parametrize("worksheet_first", [True, False])
@pytest.mark.parametrize("kind", ["task", "teams"])
def test_names_that_lost_their_encoding_are_matched_by_number(teacher, request, kind, worksheet_first):
    task = request.getfixturevalue(kind)
    task["ana"].group = task["bruno"].group = (1, "Ñu")
    garbled, sheet = files.download(task, teacher.folder, lambda name: name.encode().decode("cp437"))
    clean, _ = files.download(task, teacher.folder)
    steps = [(garbled, "--worksheet", sheet), (garbled,), (clean,)]
    for step in steps if worksheet_first else reversed(steps):
        teacher.run("collect", XOR, *step)
    teacher.grade()
    assert len(teacher.course.students(XOR)) == 6 + task.teams
    assert sorted(teacher.marks()) == sorted([*IN_TIME, "hugo"])


def test_a_teams_page_has_no_members_lateness_and_the_default_group_is_named(teacher, teams):
    teacher.run("due", XOR, "2025-12-14")
    teams.hand_in("carla", "1", DUE + DAY - 60)
    teams["diego"].extension = DUE + 4 * DAY
    way = ByFiles(teacher, teams)
    way.collect()
    assert "grupo predeterminado; usa --moodle, o envíalos a mano: Elena" in way.export()
    (page,) = teams["diego"].grade.files.values()
    assert not [word for word in ("Carla", "Diego", "de retraso", "Tu plazo") if word in page.decode()]
    assert (teams.grades()["carla"], teams.grades()["diego"]) == (9, 10)
    with zipfile.ZipFile(teacher.course.root / "grades" / f"{XOR}_comentarios.zip") as archive:
        assert sorted(name.split("_")[1] for name in archive.namelist()) == ["1", "2"]


def test_a_teams_page_does_not_replace_a_personal_one(teacher, teams, server):
    ByServices(teacher, teams).collect()
    teacher.run("mark", XOR, "bruno@example.org", "3", "--comment", "No has trabajado.")
    ByServices(teacher, teams).export()
    ByFiles(teacher, teams).export()
    pages = teams["bruno"].grade.files
    assert set(pages) == {PAGE, f"comentarios-{XOR}-grupo.html"}
    assert "No has trabajado." in pages[PAGE].decode()


def test_two_groups_with_one_folder_name_are_not_guessed(teacher, teams):
    teams["carla"].group = teams["diego"].group = (2, "Equipo 1")
    archive, sheet = files.download(teams, teacher.folder)
    assert "Renombra uno" in teacher.run("collect", XOR, archive, "--worksheet", sheet, status=1)


def test_another_assignments_worksheet_changes_no_deadline(teacher, teams):
    teacher.run("due", XOR, "2025-12-12")
    ByFiles(teacher, teams).collect()
    teams.due, teams["hugo"].override = DUE + 9 * DAY, DUE + 10 * DAY
    archive, other = files.download(teams, teacher.folder)
    other.write_text(other.read_text("utf-8").replace("Participante1", "Participante2"), "utf-8")
    for words in (("export", XOR), ("collect", XOR, archive)):
        assert "no es la hoja de" in teacher.run(*words, "--worksheet", other, status=1)
    assert teacher.marks()["ana"] == 9


def test_a_grade_given_to_a_team_goes_to_its_members_when_they_are_known(teacher, teams):
    archive, sheet = files.download(teams, teacher.folder)
    teacher.run("collect", XOR, archive)
    teacher.run("mark", XOR, "Equipo 1", "3", "--comment", "Copia.")
    teacher.run("collect", XOR, archive, "--worksheet", sheet)
    teacher.grade()
    assert [teacher.marks()[who] for who in ("ana", "bruno", "carla")] == [3, 3, 5]


def test_a_teams_page_does_not_take_the_name_of_a_former_members_new_team(teacher, teams):
    way = ByFiles(teacher, teams)
    way.collect()
    teacher.run("mark", XOR, "ana@example.org", "7")
    teams["ana"].group = teams["diego"].group
    way.export()
    assert "Equipo 1: el trabajo del grupo" in teams["bruno"].grade.files[PAGE].decode()


def test_one_groups_worksheet_takes_only_its_pages(teacher, task, grades):
    way = ByFiles(teacher, task)
    way.collect()
    task.people = {one.user: one for one in (task["ana"], task["bruno"])}
    way.export()
    with zipfile.ZipFile(grades / f"{XOR}_comentarios.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["101", "102"]


@pytest.mark.parametrize(("kind", "other"), [("task", "numbers"), ("task", "zone"), ("teams", "zone")])
def test_a_worksheet_that_contradicts_the_web_services_is_refused(
    request, teacher, server, monkeypatch, kind, other
):
    task = request.getfixturevalue(kind)
    task.hand_in("ana", "1", DUE + 2400)
    ByServices(teacher, task).collect()
    before = teacher.marks()
    with monkeypatch.context() as patch:
        if other == "zone":
            patch.setattr(files, "MADRID", ZoneInfo("Atlantic/Canary"))
        else:
            patch.setattr(Person, "number", property(lambda one: one.user + 200))
        archive, sheet = files.download(task, teacher.folder)
    cause = "zona horaria" if other == "zone" else "números de participante"
    for words in (("collect", XOR, archive), ("export", XOR)):
        assert cause in teacher.run(*words, "--worksheet", sheet, status=1)
    assert (teacher.marks(), before["ana"]) == (before, 9)
    assert "0 nuevas, 0 actualizadas" in ByFiles(teacher, task).collect()


def test_a_zip_that_is_older_than_its_worksheet_is_refused(teacher, task):
    way, (old, _) = ByFiles(teacher, task), files.download(task, teacher.folder)
    way.collect()
    task.hand_in("carla", "1", DUE - 60)
    task.hand_in("bruno", "0.5", DUE - 60)
    sheet = files.download(task, teacher.folder)[1]
    said = teacher.run("collect", XOR, old, "--worksheet", sheet, status=1)
    assert "los de antes: Bruno O'Ejemplo, Mª Carla Peña Ejemplo." in said
    assert "más reciente que la recogida: Bruno" in way.export()
    way.collect()
    assert [teacher.marks()[who] for who in ("bruno", "carla")] == [5, 10]


def test_a_withdrawn_hand_in_is_open_unless_the_worksheet_is_known_to_be_old(teacher, task):
    teacher.run("due", XOR, "2025-12-14")
    way, (archive, old) = ByFiles(teacher, task), files.download(task, teacher.folder)
    task.hand_in("hugo", "1")
    task.hand_in("carla", "1", DUE - 60)
    task["elena"].extension = DUE + 4 * DAY
    way.collect()
    teacher.run("collect", XOR, archive, "--worksheet", old)
    assert [teacher.marks()[who] for who in ("hugo", "carla", "elena")] == [10, 10, 10]
    # The worksheet says that Hugo is overdue. Nothing in it is later than Diego's hand-in.
    task.attempts = {task["ana"].user: task.attempts[task["ana"].user]}
    way.collect()
    assert [teacher.marks()[who] for who in ("hugo", "diego")] == ["revisar", 8]
    task.hand_in("jose", "1", DUE + 3 * DAY)
    way.collect()
    assert teacher.marks()["diego"] == "revisar"


@pytest.mark.parametrize("first", [ByFiles, ByServices])
def test_a_worksheet_whose_overrides_have_gone_is_refused_until_it_is_confirmed(teacher, task, server, first):
    task["ana"].override = DUE - 2 * DAY
    first(teacher, task).collect()
    task["ana"].override = None
    archive, sheet = files.download(task, teacher.folder)
    assert "retraso de: Ana" in teacher.run("collect", XOR, archive, "--worksheet", sheet, status=1)
    assert teacher.marks()["ana"] == 9
    assert "Fíjalo con «nnetcourse due»" in ByFiles(teacher, task).collect("--replace")
    teacher.run("due", XOR, "2025-12-14")
    assert (teacher.marks()["ana"], teacher.marks()["diego"]) == (10, 8)


def test_the_last_worksheet_still_serves_after_the_services_have_given_an_extension(teacher, task, server):
    ByFiles(teacher, task).collect()
    task["diego"].extension = DUE + 4 * DAY
    ByServices(teacher, task).collect()
    teacher.run("export", XOR)
    files.upload_worksheet(task, teacher.course.root / "grades" / f"{XOR}_moodle.csv")
    assert (task.grades()["diego"], task.grades()["elena"]) == (10, 8)


def test_a_worksheet_that_is_older_than_its_zip_is_refused(teacher, task):
    old = written(teacher.folder / "antigua.csv", files.download(task, teacher.folder)[1].read_bytes())
    task.hand_in("ana", "0.5", DUE + 2 * DAY)
    archive, sheet = files.download(task, teacher.folder)
    assert "más recientes de: Ana" in teacher.run("collect", XOR, archive, "--worksheet", old, status=1)
    teacher.run("due", XOR, "2025-12-14")
    teacher.run("collect", XOR, archive, "--worksheet", sheet)
    teacher.grade()
    assert teacher.marks()["ana"] == 4
