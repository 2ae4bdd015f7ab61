"""The administrator's list and the instructors' ``roster`` make one class list. These need no Hub."""

from dataclasses import replace

import pytest

from deploy import classlist
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.export import export
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.roster import from_hub, roster
from nnetcourse.grading.course.gradebook import stock
from tests.grading.conftest import course, new_course  # noqa: F401
from tests.hub.story import acta_rows

HEADER = "usuario,rol,nombre,apellidos,correo,dni,grupo"
ANA = "azu,estudiante,Ana,Zurita Paz,ana@example.edu,1234567L,A"
LUIS = "lab,estudiante,Luis,Abad Rey,luis@example.edu,22222222J,A"
EVA = "egil,estudiante,Eva,Gil Soto,eva@example.edu,33333333P,B"
MARTA = "msanz,profesora,Marta,Sanz Vidal,marta@example.edu,,"


class Office:
    """A course whose only grade is an exam."""

    def __init__(self, course, folder):  # noqa: F811
        self.course, self.file = course, folder / "lista.csv"
        (course.root / "curso.toml").write_text("[tareas.examen]\nexterna = true\n")

    def set_up(self, *rows, gone=()):
        self.file.write_text("\n".join([HEADER, *rows, MARTA]), encoding="utf-8")
        return str(from_hub(self.course, replace(classlist.read(self.file), gone=list(gone))))

    def roster(self, text, partial=False):
        self.file.write_text(text, encoding="utf-8")
        roster(self.course, self.file, partial)

    def mark(self, **grades):
        for login, grade in grades.items():
            mark(self.course, "examen", login, grade)

    def acta(self, *columns):
        export(self.course)
        return acta_rows(self.course.root, *columns)


@pytest.fixture
def office(course, tmp_path):  # noqa: F811
    return Office(course, tmp_path)


def test_the_acta_has_the_lists_groups_surnames_and_documents_and_no_instructor(office):
    office.set_up(ANA, EVA, LUIS)
    office.mark(azu=9, lab=4, msanz=1)
    assert office.acta("Grupo", "DNI", "Apellidos, Nombre", "Calificación") == [
        ("A", "22222222J", "Abad Rey, Luis", "Suspenso"),
        ("A", "01234567L", "Zurita Paz, Ana", "Sobresaliente"),
        ("B", "33333333P", "Gil Soto, Eva", "No presentado"),
    ]


def test_a_removed_student_is_not_listed_and_returns_with_their_marks(office):
    office.set_up(ANA, LUIS)
    office.mark(azu=9, lab=7)
    assert "Bajas (1): Luis Abad Rey" in office.set_up(ANA, gone=["lab"])
    assert office.acta("DNI", "Nota") == [("01234567L", 9)]
    office.set_up(ANA, LUIS)
    assert office.acta("DNI", "Nota") == [("22222222J", 7), ("01234567L", 9)]


def test_someone_added_after_a_roster_is_in_and_what_the_roster_said_stays(office):
    office.set_up(ANA, LUIS)
    office.mark(azu=9)
    office.roster("correo,grupo\nana@example.edu,C\nsin.cuenta@example.edu,D")
    office.set_up(ANA, LUIS, EVA)
    assert office.acta("Grupo", "DNI") == [("B", "33333333P"), ("C", "01234567L"), ("D", None)]


def test_a_student_without_access_whom_an_instructor_keeps_stays_in_the_acta(office):
    office.set_up(ANA, LUIS)
    office.mark(azu=9)
    office.set_up(ANA, gone=["lab"])
    office.roster("correo\nluis@example.edu", partial=True)
    assert "La lista no cambia." in office.set_up(ANA, gone=["lab"])
    assert office.acta("DNI") == [("22222222J",), ("01234567L",)]


def test_a_student_whose_login_changes_keeps_their_place_and_their_marks(office):
    office.set_up(ANA)
    office.mark(azu=9)
    office.set_up(ANA.replace("azu", "ana.zurita"), gone=["azu"])
    assert office.acta("DNI", "Nota") == [("01234567L", 9)]


def test_a_list_that_the_course_refuses_is_taken_in_whole_once_corrected(office):
    office.set_up(ANA)
    office.mark(azu=9)
    with pytest.raises(CourseError, match="línea 2"):
        office.set_up("azu,estudiante,Pedro,Mora Luna,,44444444A,A", EVA)
    office.set_up(ANA, EVA)
    assert office.acta("DNI", "Nota") == [("01234567L", 9), ("33333333P", None)]


@pytest.mark.parametrize(("imported", "group"), [("", "A"), ("correo,grupo\nana@example.edu,C", "C")])
def test_a_hub_that_only_enrolled_its_students_gets_the_list(office, imported, group):
    """Earlier versions wrote them in nbgrader's table. Luis has left since, and Eva came later."""
    with stock(office.course) as gradebook:
        for login, email in (("azu", "ana@example.edu"), ("lab", "luis@example.edu")):
            gradebook.update_or_create_student(login, email=email)
    office.mark(azu=9, lab=7)
    if imported:
        office.roster(imported)
    office.set_up(ANA, EVA, gone=["lab"])
    assert set(office.acta("Grupo", "Nota")) == {(group, 9), ("B", None)}
