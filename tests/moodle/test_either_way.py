"""What must come out the same through files and through the web services."""

import re

import pytest

from tests.moodle import files
from tests.moodle.fake import DAY, DUE
from tests.office.helpers import XOR, written

LATE = {"ana": 10, "bruno": 5, "carla": 2.5, "jose": 7.5, "diego": 8, "elena": 8}
IN_TIME = LATE | {"diego": 10, "elena": 10}
PAGE = f"comentarios-{XOR}.html"


class ByFiles:
    def __init__(self, teacher, task):
        self.teacher, self.task = teacher, task

    def collect(self, *options):
        archive, sheet = files.download(self.task, self.teacher.folder)
        said = self.teacher.run("collect", XOR, archive, "--worksheet", sheet, *options)
        self.teacher.grade()
        return said

    def export(self, *options):
        _, sheet = files.download(self.task, self.teacher.folder)
        said, grades = (
            self.teacher.run("export", XOR, "--worksheet", sheet, *options),
            self.teacher.course.root / "grades",
        )
        files.upload_zip(self.task, grades / f"{XOR}_comentarios.zip")
        files.upload_worksheet(self.task, grades / f"{XOR}_moodle.csv", allow_updating=True)
        return said


class ByServices(ByFiles):
    def collect(self, *options):
        said = self.teacher.run("collect", XOR, "--moodle", *options)
        self.teacher.grade()
        return said

    def export(self, *options):
        return self.teacher.run("export", XOR, "--moodle", "--yes", *options)


@pytest.fixture(params=[ByFiles, ByServices])
def way(request, teacher, task, server):
    teacher.run("due", XOR, "2025-12-14")
    return request.param(teacher, task)


def test_the_round_trip_and_a_regrade(way, teacher, task):
    task.maximum = 100
    way.collect()
    way.export()
    assert task.grades() == {who: 10 * grade for who, grade in LATE.items()}
    assert "Bruno" in task["bruno"].grade.files[PAGE].decode()
    teacher.run("late", "--per-day", "0")
    assert "80 → 100" in way.export()
    assert task.grades() == {who: 10 * grade for who, grade in IN_TIME.items()}


def test_extensions_and_overrides_come_by_themselves(way, teacher, task):
    teacher.run("due", XOR, "--clear")
    task["diego"].extension = task["elena"].override = DUE + 4 * DAY
    task["jose"].override = DUE - 2 * DAY
    said = way.collect()
    assert teacher.marks() == IN_TIME | {"jose": 6.75, "hugo": "sin_entrega"}
    assert "18 de diciembre de 2025, 23:59): Diego Ejemplo, Elena Ejemplo" in said
    assert "12 de diciembre de 2025, 23:59): José." in said
    general = re.findall(r"Plazo en Moodle: \w+, (\d+)", said)
    assert general == (["14"] if type(way) is ByServices else [])
    assert "Es el más temprano de los de Moodle" in teacher.run("due", XOR)


def test_an_override_is_a_deadline_though_the_assignment_has_no_other(teacher, task, server):
    teacher.run("due", XOR, "--clear")
    task.due, task["jose"].override = 0, DUE - 2 * DAY
    ByServices(teacher, task).collect()
    assert (teacher.marks()["jose"], teacher.marks()["diego"]) == (6.75, IN_TIME["diego"])


@pytest.mark.parametrize("order", [("diego", "elena"), ("elena", "diego")])
def test_each_groups_download_brings_only_its_own_deadline(teacher, task, order):
    teacher.run("due", XOR, "--clear")
    task["diego"].override, task["elena"].override = DUE, DUE + 4 * DAY
    everyone, way = dict(task.people), ByFiles(teacher, task)
    groups = [{id: one for id, one in everyone.items() if one is task[name]} for name in order]
    for task.people in groups:
        way.collect()
    for task.people in groups:
        way.export()
        assert (teacher.marks()["diego"], teacher.marks()["elena"]) == (8, 10)


def test_of_two_dates_the_student_gets_the_later_and_it_says_so(way, teacher, task):
    task["elena"].override, task["diego"].extension = DUE + DAY, DUE + DAY
    way.collect()
    teacher.run("due", XOR, "2025-12-20", "--student", "diego@example.org")
    said = way.collect()
    assert (teacher.marks()["diego"], teacher.marks()["elena"]) == (10, 9)
    # Elena's is an exception to a deadline that is the same on both sides.
    assert re.findall(r"vale el más tardío. Afecta a: (.*)\.", said) == ["Diego Ejemplo"]


def test_an_extension_given_after_collecting_reaches_the_export(way, task):
    way.collect()
    task["diego"].extension, task["elena"].override = DUE + 4 * DAY, 0
    assert "8 → 10" in way.export()
    assert task.grades() == IN_TIME


def test_what_a_teacher_typed_stays_unless_told(way, teacher, task):
    way.collect()
    way.export()
    task.type("diego", points=9)
    task.type("elena", comment='<a href="https://example.org">Mira</a>', files={"mío.pdf": b"suyo"})
    teacher.run("late", "--per-day", "20")
    assert "Diego Ejemplo (diego@example.org), 9 allí y 6 aquí" in way.export()
    assert task.grades() == LATE | {"diego": 9, "elena": 6}
    way.export("--overwrite")
    assert task.grades()["diego"] == 6
    assert task["elena"].grade.comment == '<a href="https://example.org">Mira</a>'
    assert set(task["elena"].grade.files) == {"mío.pdf", PAGE}


def test_going_back_in_moodle_to_an_earlier_grade_of_ours_is_an_edit_too(way, teacher, task):
    teacher.run("late", "--per-day", "0")
    way.collect()
    way.export()
    teacher.run("late", "--per-day", "10")
    way.export()
    way.export()
    task.type("diego", points=10)
    assert "10 allí y 8 aquí" in way.export()
    assert task.grades()["diego"] == 10


def test_typing_back_a_grade_that_a_worksheet_replaced_is_an_edit(way, teacher, task, server):
    way.collect()
    ByServices(teacher, task).export()
    teacher.run("late", "--per-day", "0")
    teacher.run("export", XOR, "--worksheet", files.download(task, teacher.folder)[1])
    # Diego's is uploaded and then typed back. Elena's is never uploaded.
    task.type("diego", points=10)
    task.type("diego", points=8)
    way.export()
    assert task.grades() == LATE | {"elena": 10}


def test_every_team_is_collected_and_no_one_reads_what_is_anothers(way, teacher, teams):
    way.collect()
    teacher.run("mark", XOR, "bruno@example.org", "3", "--comment", "No has trabajado.")
    teacher.run(
        "mark", XOR, "bruno@example.org", "2", "--exercise", "pregunta-1", "--comment", "Bien, equipo."
    )
    way.export()
    assert teams.grades() == {
        "ana": 10,
        "bruno": 3,
        "carla": 5,
        "diego": 5,
        "elena": 2.5,
        "jose": 2.5,
        "hugo": 2.5,
    }
    ((name, page),) = teams["ana"].grade.files.items()
    assert name == PAGE
    assert "Bien, equipo." in page.decode()
    assert not [word for word in ("No has trabajado", "Bruno", "a mano</h2>") if word in page.decode()]


def test_who_moves_to_a_team_that_handed_in_earlier_does_not_keep_the_old_teams_grade(way, teacher, teams):
    teams.hand_in("diego", "0.5", DUE - 2 * DAY)
    way.collect()
    teams["bruno"].group = teams["diego"].group
    way.collect()
    if type(way) is ByFiles:  # they might be older than those before
        assert teacher.marks()["bruno"] == "revisar"
        archive, sheet = files.download(teams, teacher.folder)
        teacher.run("collect", XOR, archive, "--worksheet", sheet, "--replace")
        teacher.grade()
    assert (teacher.marks()["ana"], teacher.marks()["bruno"]) == (10, 5)


@pytest.mark.parametrize("in_teams", [False, True])
def test_revealing_identities_makes_no_one_new(way, teacher, task, request, in_teams):
    if in_teams:
        request.getfixturevalue("teams")
    task.blind = True
    assert "a ciegas" in way.collect()
    teacher.run("mark", XOR, f"Participante {task['ana'].number}", "0", "--exercise", "pregunta-1")
    way.export()
    before = task.grades()
    task.blind = False
    assert f"0 nuevas, 0 actualizadas, {6 + in_teams} sin cambios" in way.collect()
    assert {who: grade for who, grade in teacher.marks().items() if grade != "sin_entrega"} == before
    assert before["ana"] == 8
    assert "Ana García Ejemplo" in teacher.run("history", XOR, "ana@example.org")
    task.blind = True
    assert "0 nuevas, 0 actualizadas" in way.collect()


def test_no_grade_goes_blind_if_a_groups_deadline_would_change_it(way, teacher, task):
    rows = "".join(
        f"{one.email};{one.name};{'B' if one is task['diego'] else 'A'}\n" for one in task.people.values()
    )
    teacher.run("roster", written(teacher.folder / "lista.csv", f"correo;nombre;grupo\n{rows}"))
    task.blind = True
    way.collect()
    assert "Participante 104, Participante 105" in teacher.run("due", XOR, "2025-12-20", "--group", "B")
    way.export()
    assert task.grades() == {who: LATE[who] for who in ("ana", "bruno", "carla", "jose")}
    task.blind = False
    way.collect()
    way.export()
    assert task.grades() == LATE | {"diego": 10}


def test_nor_if_somebodys_extension_would(way, teacher, task):
    teacher.run(
        "roster", written(teacher.folder / "lista.csv", "correo;nombre\ndiego@example.org;Diego Ejemplo")
    )
    teacher.run("due", XOR, "2025-12-20", "--student", "diego@example.org")
    task.blind = True
    way.collect()
    way.export()
    assert task.grades() == {who: LATE[who] for who in ("ana", "bruno", "carla", "jose")}


def test_it_says_what_marking_workflow_will_do(way, task):
    task.workflow, task["ana"].state = True, "inreview"
    way.collect()
    assert "hasta que la publiques" in way.export()
    assert (task.grades(), task["ana"].state) == (LATE, "inreview")


def test_no_grade_goes_for_work_that_has_been_replaced(way, task):
    way.collect()
    task.hand_in("ana", "0", DUE - 60)
    task.hand_in("hugo", "1")
    said = way.export()
    assert "más reciente que la recogida: Ana" in said
    assert "falta recogerlo: Hugo" in said
    assert set(task.grades()) == set(LATE) - {"ana"}


@pytest.mark.parametrize("editing_teacher", [True, False])
def test_the_two_ways_can_be_mixed(teacher, task, server, editing_teacher):
    server.editing_teacher = editing_teacher
    ByServices(teacher, task).collect()
    assert "6 sin cambios" in ByFiles(teacher, task).collect()
    ByFiles(teacher, task).export()
    teacher.run("late", "--per-day", "0")
    ByServices(teacher, task).export()
    assert task.grades() == IN_TIME


def test_a_grade_by_hand_is_not_for_work_that_came_after_it(way, teacher, task):
    way.collect()
    for who in ("hugo", "ana", "bruno"):
        teacher.run("mark", XOR, f"{who}@example.org", "0")
    for who in ("hugo", "ana"):
        task.hand_in(who, "0.9", DUE - 60)
    assert "más reciente que la recogida: Ana" in way.export()
    assert (task.grades()["bruno"], {"hugo", "ana"} & set(task.grades())) == (0, set())


def test_no_grade_goes_for_a_submission_that_is_no_longer_theirs(way, teacher, teams):
    way.collect()
    teams["bruno"].own_attempt = teams.attempt(teams["bruno"])
    before, teams["bruno"].group = teams["bruno"].group, (9, "Nuevo")
    way.collect()
    assert (teacher.marks()["ana"], teacher.marks()["bruno"]) == (10, "revisar")
    assert "Bruno" in way.export()
    assert "bruno" not in teams.grades()
    teams["bruno"].group = before
    way.collect()
    way.export()
    assert teams.grades()["bruno"] == 10
    teams["bruno"].group = (9, "Nuevo")
    way.collect()
    assert teacher.marks()["bruno"] == "revisar"


def test_a_new_address_is_the_same_person(way, teacher, task):
    way.collect()
    teacher.run("mark", XOR, "bruno@example.org", "9")
    task["bruno"].email = "bruno@otro.example.org"
    assert "0 nuevas" in way.collect()
    way.export()
    assert (task.grades()["bruno"], teacher.grades()["bruno@otro.example.org"], len(teacher.grades())) == (
        9,
        9,
        7,
    )


def test_the_instructors_choice_of_work_stands_until_there_is_more(way, teacher, task):
    old = files.download(task, teacher.folder)
    task.hand_in("ana", "0", DUE - 60)
    way.collect()
    teacher.run("collect", XOR, old[0], "--worksheet", old[1], "--replace")
    teacher.run("collect", XOR, written(teacher.folder / "correo" / "bruno@example.org.ipynb", "0.9").parent)
    assert "6 sin cambios" in way.collect()
    way.export()
    assert (task.grades()["ana"], task.grades()["bruno"]) == (10, 9)
    task.hand_in("ana", "0.5", DUE + DAY - 60)
    way.collect()
    assert teacher.marks()["ana"] == 4.5


def test_a_grade_removed_on_either_side_is_named(way, teacher, task):
    way.collect()
    teacher.run("mark", XOR, "hugo@example.org", "5")
    way.export()
    way.export()
    teacher.run("mark", XOR, "hugo@example.org", "--clear")
    task.type("ana", points=-1)
    said = way.export()
    assert ("quítala allí: Hugo" in said, "sustituye): Ana" in said, "ana" in task.grades()) == (
        True,
        True,
        False,
    )


def test_an_extension_that_the_deadline_has_passed_costs_nothing(way, teacher, task):
    task["diego"].extension, task["hugo"].override, task.due = DUE + DAY, DUE + 9 * DAY, DUE + 7 * DAY
    way.collect()
    assert teacher.marks()["diego"] == 10


def test_a_grade_that_is_withheld_takes_no_page_and_can_be_adopted(way, teacher, task):
    way.collect()
    task.type("diego", points=9)
    assert f"nnetcourse mark {XOR} ESTUDIANTE NOTA" in way.export()
    assert (set(task["diego"].grade.files), set(task["elena"].grade.files)) == (set(), {PAGE})
    teacher.run("mark", XOR, "diego@example.org", "9")
    way.export()
    assert (task.grades()["diego"], set(task["diego"].grade.files)) == (9, {PAGE})


def test_moodles_own_rescaling_is_no_edit(way, teacher, task):
    task.maximum = 100
    way.collect()
    way.export()
    task.maximum = 20
    for who, points in task.grades().items():
        task[who].grade.points = points / 5
    task.type("elena", points=19)
    teacher.run("late", "--per-day", "0")
    way.export()
    assert task.grades() == {who: 2 * grade for who, grade in IN_TIME.items()} | {"elena": 19}


@pytest.mark.parametrize(("maximum", "is_filled_in"), [(10, True), (100, False)])
def test_the_last_worksheet_is_used_only_while_it_has_moodles_scale(
    teacher, task, server, maximum, is_filled_in
):
    ByFiles(teacher, task).collect()
    task.maximum = maximum
    ByServices(teacher, task).collect()
    teacher.run("export", XOR)
    assert (teacher.course.root / "grades" / f"{XOR}_moodle.csv").exists() == is_filled_in


def test_a_worksheet_with_no_dates_leaves_the_deadline_that_the_services_gave(teacher, task, server):
    ByServices(teacher, task).collect()
    ByFiles(teacher, task).collect("--replace")
    assert teacher.marks()["diego"] == 8


def test_a_grade_typed_for_someone_with_no_hand_in_is_named(way, task):
    way.collect()
    task.type("hugo", points=8)
    (line,) = (line for line in way.export().splitlines() if "No tienen entrega" in line)
    assert "Hugo Ejemplo" in line and ", 8" in line and task.grades()["hugo"] == 8


def test_no_grade_goes_for_the_work_of_a_team_that_they_have_left(way, teams):
    teams.hand_in("diego", "0.5", DUE - 2 * DAY)
    way.collect()
    teams["ana"].group = teams["diego"].group
    assert "entrega recogida (repite «collect»): Ana" in way.export()
    assert ("ana" in teams.grades(), teams.grades()["bruno"]) == (False, 10)
    if type(way) is ByFiles:
        assert "Equipo_1: el trabajo del grupo" in teams["bruno"].grade.files[PAGE].decode()


def test_a_grade_that_went_by_worksheet_and_was_then_erased_stays_so(way, teacher, task):
    ByFiles(teacher, task).collect()
    ByFiles(teacher, task).export()
    task.type("ana", points=-1)
    task["ana"].grade.modified += 120
    assert "Ana" in way.export().partition("porque se cambió en Moodle")[2]
    assert task.grades().get("ana") is None


def test_a_sheet_with_no_decimals_does_not_write_again_a_grade_that_it_shows(teacher, task):
    way = ByFiles(teacher, task)
    way.collect()
    way.export()
    task.type("diego", points=task.grades()["diego"] - 0.4)
    typed, (_, sheet) = task.grades()["diego"], files.download(task, teacher.folder)
    sheet.write_text(
        re.sub(r'"(\d+),(\d\d)"', lambda n: str(round(float(f"{n[1]}.{n[2]}"))), sheet.read_text())
    )
    teacher.run("export", XOR, "--worksheet", sheet)
    files.upload_worksheet(task, teacher.course.root / "grades" / f"{XOR}_moodle.csv", allow_updating=True)
    assert task.grades()["diego"] == typed


def test_an_extension_that_has_gone_is_named(teacher, task, server):
    task["diego"].extension = DUE + 4 * DAY
    (way := ByServices(teacher, task)).collect()
    task["diego"].extension = 0
    assert "Ya no tienen un plazo propio en Moodle: Diego Ejemplo." in way.collect()
