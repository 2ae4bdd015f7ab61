"""A journal that is replaced under a running page, or copied by a sync program."""

import shutil
from functools import partial

import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import policy
from nnetcourse.grading.course.events import Flag, GroupDeadline, Renaming
from nnetcourse.grading.course.journal import Journal
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.handout.generation import regenerate
from tests.handout.helpers import edit
from tests.marking.helpers import QUESTION, Marker, a_class
from tests.office.helpers import ANA, CLASS, LUIS, XOR, copied, graded_class, moodle, pretend_graded, written
from tests.term.helpers import Office

CONFLICT = "journal (copia en conflicto de portátil 2026-11-02).jsonl"
A, B, C = (f"e{number}@example.org" for number in range(3))


@pytest.fixture
def office(office):
    written(policy.path(office.course), f"[tareas.{XOR}]\npeso = 1\n[tareas.examen]\nexterna = true\n")
    a_class(office.course, office.folder, 3)
    return office


@pytest.fixture
def laptop(office):
    office.marks("examen", {A: 5})
    return Office(copied(office.course, office.folder / "portatil"), office.folder)


def sync(office, laptop):
    shutil.copy(laptop.course.journal_file, office.course.private / CONFLICT)


def test_a_backup_that_is_copied_over_an_open_page_is_read_anew(office):
    backup = copied(office.course, office.folder / "copia")
    marker = Marker(office.course).visit(A).give(points="2")
    marker.desk.publish()
    marker.visit(B)
    shutil.copytree(backup.root, office.course.root, dirs_exist_ok=True)
    marker.give(points="1")
    office.run("export", XOR)
    assert office.grades() == {A: "pendiente", B: 9, C: "pendiente"}


def test_an_older_journal_that_is_put_in_its_place_loses_nothing(office):
    office.mark(A, 2)
    older = office.course.journal_file.read_bytes()
    marker = Marker(office.course).visit(B).give(points="1")
    office.course.journal_file.write_bytes(older)
    marker.visit(C).give(points="0")
    office.course.journal_file.write_bytes(older)
    assert "Se ha unido al diario" in office.run("export", XOR)
    assert office.grades() == {A: 10, B: 9, C: 8}


def test_another_computers_longer_journal_is_read_anew(office, laptop):
    marker = Marker(office.course).visit(A).give(points="2")
    for points in (0, 1, 2, 0):
        laptop.mark(B, points)
    office.course.journal_file.rename(office.course.private / CONFLICT)
    shutil.copy(laptop.course.journal_file, office.course.journal_file)
    marker.visit(C).give(points="1")
    office.run("export", XOR)
    assert office.grades() == {A: 10, B: 8, C: 9}


@pytest.mark.parametrize("change", [lambda text: text[:10], lambda text: text + text])
def test_nothing_is_written_to_a_journal_that_changes_after_it_was_read(office, change):
    journal = Journal(path := office.course.journal_file)
    journal.read()
    path.write_bytes(content := change(path.read_bytes()))
    with pytest.raises(CourseError, match="Otro programa"):
        journal.add([Flag(notebook=XOR)], "test")
    assert path.read_bytes() == content


def test_marks_from_two_computers_are_merged_and_the_later_stands(office, laptop):
    laptop.mark(A, 0)
    office.mark(A, 2)
    office.mark(B, 0)
    laptop.mark(B, 1)
    laptop.mark(C, 2)
    laptop.marks("examen", {B: 7, C: 4})
    for _ in range(2):  # the same copy may come again
        sync(office, laptop)
        assert office.finals() == {A: 7.5, B: 8, C: 7}
    assert office.grades() == {A: 10, B: 9, C: 10}
    assert len(list(office.course.private.glob("fusionados/*"))) == 2


@pytest.mark.parametrize(
    ("name", "grade"),
    [
        (".nnetcourse/journal.jsonl.conflict1", 7.5),
        (".nnetcourse/Copia de journal.jsonl", 7.5),
        (".nnetcourse (conflicto)/journal.jsonl", None),
    ],
)
def test_a_copy_under_any_name_is_merged_or_holds_the_grades(office, laptop, name, grade):
    office.mark(A, 0)
    laptop.mark(A, 2)
    written(office.course.root / name, laptop.course.journal_file.read_bytes())
    assert office.finals()[A] == grade


def test_a_journal_that_comes_before_its_files_withdraws_nothing(office, laptop):
    archive, sheet = moodle(office.folder, [(*CLASS[0], "2026-10-05 11:00")], notebook="otro")
    laptop.run("collect", XOR, archive, "--worksheet", sheet)
    sync(office, laptop)
    assert office.finals()[ANA] is None


@pytest.mark.parametrize("arrived", [("journal.jsonl",), ("journal.jsonl", "work", "cache")])
def test_folders_that_a_sync_has_not_brought_yet_undo_no_hand_in(office, laptop, arrived):
    people = [(*CLASS[0], "2026-10-05 11:00"), (*CLASS[1], "2026-10-05 11:00")]
    graded_class(office.course, office.folder, {ANA: 0.5}, people[:1])
    shutil.copytree(office.course.root, laptop.course.root, dirs_exist_ok=True)
    archive, sheet = moodle(
        laptop.folder, [(*one[:3], "2026-10-05 12:00") for one in people], notebook="otro"
    )
    laptop.run("collect", XOR, archive, "--worksheet", sheet)
    pretend_graded(laptop.course, XOR, {ANA: 1, LUIS: 1})
    for name in arrived:
        copy = shutil.copy if name.endswith("l") else partial(shutil.copytree, dirs_exist_ok=True)
        copy(laptop.course.private / name, office.course.private / name)
    office.run("export")
    journal = Journal(office.course.journal_file)
    journal.read()
    assert [event for event in journal.events if event.via == "submitted/"] == []
    assert office.finals()[ANA] == (5 if "work" in arrived else None)


def test_another_time_zone_in_the_rules_is_said_to_move_no_deadline(office):
    office.run("export")
    written(policy.path(office.course), 'zona_horaria = "Atlantic/Canary"\n' + policy.written(office.course))
    assert "se leyeron en Europe/Madrid" in office.run("due", XOR)


def test_a_merge_says_which_grades_it_changes(office, laptop):
    office.mark(A, 2)
    laptop.mark(A, 0)
    sync(office, laptop)
    assert f"({A}): 10 → 8\n" in office.run("export")


def test_a_group_name_that_means_another_group_on_each_computer_is_not_merged(office, laptop):
    for each, event in (
        (office, Renaming(what="group", names={"B": "Grupo C"})),
        (laptop, GroupDeadline(assignment=XOR, group="C")),
    ):
        with Term(each.course, "test").locked() as term:
            term.add([event])
    sync(office, laptop)
    assert CONFLICT in office.run("export")


@pytest.mark.parametrize("name", ["Examen", "julio"])
def test_a_name_in_sin_nota_that_would_change_nothing_is_refused(office, name):
    rules = policy.written(office.course) + '[tareas.julio]\nexterna = true\nrecupera = "examen"\n'
    written(policy.path(office.course), f'{rules}[curso]\nsin_nota = ["{name}"]\n')
    assert f"«{name}»" in office.run("export", status=1)


def test_a_copy_of_the_rules_holds_every_grade_while_it_differs(office):
    for student in (A, B, C):
        office.mark(student, 2)
    office.marks("examen", {A: 5})
    copy = written(office.course.root / "curso (copia en conflicto).toml", policy.written(office.course))
    assert office.finals() == {A: 7.5, B: 5, C: 5}
    edit(copy, "peso = 1", "peso = 3")
    assert office.finals() == {A: None, B: None, C: None}


def test_marks_given_under_the_old_name_follow_a_rename_on_the_other_computer(office, laptop):
    office.run("rename", XOR, "p1")
    for student in (A, B, C):
        laptop.mark(student, 2)
    sync(office, laptop)
    assert office.finals() == {A: 7.5, B: 5, C: 5}


def test_a_new_assignment_takes_no_folder_that_was_synced_under_its_name(office):
    office.run("rename", XOR, "p1")
    office.run("rename", "p1", "p2")
    shutil.copytree(office.course.submitted(A, "p2"), office.course.submitted(A, "p1"))
    office.run("new", "p1")
    office.run("export")
    assert (office.course.students("p1"), office.course.students("p2")) == ([], [A, B, C])


def test_rules_that_an_editor_puts_back_after_a_rename_are_named(office):
    office.run("rename", XOR, "p1")
    written(policy.path(office.course), stale := "[tareas.p1]\npeso = 3\n")
    office.run("rename", "p1", "p2")
    office.run("new", "p1")
    office.run("export")
    written(policy.path(office.course), stale)
    said = office.run("export")
    assert "Nuevo en curso.toml: «p1» pesa 3." in said and "Ya no está en curso.toml: «p2» pesa 3." in said


@pytest.mark.parametrize("clash", ["renames", "name", "parts", "rubric", "damage"])
def test_a_copy_that_cannot_be_merged_holds_every_grade(office, laptop, clash):
    for student in (A, B, C):
        office.mark(student, 2)
    for each, word in ((office, "enero"), (laptop, "junio")):
        if clash == "renames":
            edit(policy.path(each.course), "examen", word)
        if clash == "rubric":
            Marker(each.course).ask(pile=QUESTION, go="next").edit(f"Cita {word}.", "1")
        if clash == "parts":
            edit(each.course.source(XOR), "Mira **tu** tabla.", f"Mira tu tabla de {word}.")
            with Term(each.course, "build").locked() as term:
                regenerate(term, XOR)
        each.run("export")
    if clash == "name":
        office.run("rename", "examen", "parcial")
        written(
            policy.path(laptop.course), policy.written(laptop.course) + "[tareas.parcial]\nexterna = true\n"
        )
        laptop.marks("parcial", {A: 1})
    sync(office, laptop)
    if clash == "damage":
        written(office.course.private / CONFLICT, "[{\n")
    assert office.finals() == {A: None, B: None, C: None}
    assert CONFLICT in office.sheet()[0][6]
    (office.course.private / CONFLICT).unlink()
    assert office.finals() == {A: 7.5, B: 5, C: 5}
