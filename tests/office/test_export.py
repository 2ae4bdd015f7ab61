"""Grades back in Moodle, and the course's spreadsheet."""

import re
import zipfile

import openpyxl
import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.export import export
from nnetcourse.grading.commands.late import late
from nnetcourse.grading.course import policy_edits
from nnetcourse.grading.course.gradebook import stock
from tests.office.helpers import (
    ANA,
    CLASS,
    EVA,
    LUIS,
    PERCEPTRON,
    XOR,
    exported,
    graded_class,
    moodle,
    pretend_graded,
    rows_of,
    sheet_text,
    written,
)


def uploaded(course, assignment=XOR):
    rows = rows_of(course.root / "grades" / f"{assignment}_moodle.csv")
    return {row["Dirección de correo"]: row["Calificación"] for row in rows}


def spreadsheet(course):
    path, _ = exported(course).files
    header, *rows = openpyxl.load_workbook(path)["Notas"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def feedback_by_participant(course, assignment=XOR):
    """As Moodle reads the zip: the number is the second of at least five parts, split at underscores."""
    with zipfile.ZipFile(course.root / "grades" / f"{assignment}_comentarios.zip") as archive:
        names = {name: name.split("_", 4) for name in archive.namelist()}
        assert all(parts[2:4] == ["assignsubmission", "file"] for parts in names.values())
        return {int(parts[1]): archive.read(name).decode() for name, parts in names.items()}


def test_only_final_grades_go_in_the_worksheet(course, tmp_path):
    sheet = graded_class(course, tmp_path, {ANA: 0.75, LUIS: (1,), EVA: "Solo hay un PDF."})
    written(sheet, sheet_text(CLASS, "100,00").replace('calificar,,"100', 'calificar,"5,00","100'))
    before = sheet.read_bytes()
    said = str(export(course, XOR, sheet, overwrite=True))
    assert uploaded(course) == {ANA: "75,00", LUIS: "", EVA: ""}
    assert LUIS in said
    assert EVA in said
    assert sheet.read_bytes() == before


def test_a_mark_entered_in_formgrader_reaches_every_output(course, tmp_path):
    graded_class(course, tmp_path, {ANA: (1,)}, CLASS[:1])
    exported(course, XOR)
    with stock(course) as gradebook:
        grade = gradebook.find_grade("pregunta-1", XOR, XOR, ANA)
        grade.manual_score, grade.needs_manual_grade = 0.5, False
        gradebook.find_comment("epoca", XOR, XOR, ANA).manual_comment = "Muy legible."
        gradebook.db.commit()
    exported(course, XOR)
    assert uploaded(course) == {ANA: "8,50"}
    assert rows_of(course.root / "grades" / f"{XOR}.csv")[0]["nota"] == "8.5"
    assert re.search("<strong>8,5</strong>.*Muy legible", feedback_by_participant(course)[101], re.DOTALL)
    assert spreadsheet(course)[0]["Nota final"] == 8.5


def test_two_assignments_and_two_namesakes_end_in_one_right_row_each(course, tmp_path):
    policy_edits.edit(course, {("tareas", XOR, "peso"): 1, ("tareas", PERCEPTRON, "peso"): 3})
    name = "María García Ejemplo"
    first = [(101, name, ANA), (102, name, EVA), (103, "Luis Ejemplo", LUIS)]
    second = [(101, "Luis Ejemplo", LUIS, "-"), (102, name, ANA.upper()), (207, name, EVA)]
    graded_class(course, tmp_path, {ANA: 1, EVA: 0.2, LUIS: 0.8}, first)
    graded_class(course, tmp_path, {ANA: 0.6, EVA: 0.4}, second, PERCEPTRON)
    assert (course.submitted(EVA, PERCEPTRON) / f"{PERCEPTRON}.ipynb").read_text() == EVA
    assert [(r["Estudiante"], r[XOR], r[PERCEPTRON], r["Nota final"]) for r in spreadsheet(course)] == [
        (LUIS, 8, "sin entrega", 2),
        (ANA, 10, 6, 7),
        (EVA, 2, 4, 3.5),
    ]
    exported(course, PERCEPTRON)
    assert uploaded(course, PERCEPTRON) == {LUIS: "", ANA.upper(): "6,00", EVA: "4,00"}
    pages = feedback_by_participant(course, PERCEPTRON)
    assert {n: re.search("<strong>(.*?)<", page)[1] for n, page in pages.items()} == {102: "6", 207: "4"}


def test_practice_does_not_count_and_what_is_open_has_no_final_grade(course, tmp_path):
    graded_class(course, tmp_path, {ANA: 0, LUIS: 0, EVA: 0})
    graded_class(course, tmp_path, {ANA: 0.9, LUIS: (1,)}, [*CLASS[:2], (*CLASS[2], "-")], PERCEPTRON)
    due(course, PERCEPTRON, "2026-10-06")
    due(course, PERCEPTRON, "2199-01-01", [EVA])
    assert {row["Estudiante"]: row["Nota final"] for row in spreadsheet(course)} == {
        ANA: 9,
        LUIS: None,
        EVA: None,
    }


def test_an_unidentified_submission_gives_no_one_a_zero(course, tmp_path):
    graded_class(course, tmp_path, {ANA: 1}, CLASS[:1])
    archive, sheet = moodle(tmp_path, CLASS[:1], PERCEPTRON)
    collect(course, PERCEPTRON, archive)
    pretend_graded(course, PERCEPTRON, dict.fromkeys(course.students(PERCEPTRON), 0.7))
    assert [row["Nota final"] for row in spreadsheet(course)] == [None, None]
    exported(course, PERCEPTRON, sheet)
    assert uploaded(course, PERCEPTRON) == {ANA: "7,00"}
    collect(course, PERCEPTRON, archive, sheet)
    pretend_graded(course, PERCEPTRON, dict.fromkeys(course.students(PERCEPTRON), 0.7))
    assert [(row["Estudiante"], row[XOR], row["Nota final"]) for row in spreadsheet(course)] == [(ANA, 10, 7)]


def test_a_login_and_an_address_give_no_zero_until_they_are_known_to_be_one_person(course, tmp_path):
    policy_edits.edit(course, {("tareas", XOR, "peso"): 1})
    collect(course, XOR, written(tmp_path / "clase" / "amunoz" / "t.ipynb", "").parents[1])
    pretend_graded(course, XOR, {"amunoz": 1})
    graded_class(course, tmp_path, {ANA: 0.5}, CLASS[:1], PERCEPTRON)
    assert [row["Nota final"] for row in spreadsheet(course)] == [None, None]
    with stock(course) as gradebook:
        gradebook.update_or_create_student("amunoz", email=ANA)
    assert [(row["Nombre"], row["Nota final"]) for row in spreadsheet(course)] == [(CLASS[0][1], 7.5)]


def test_another_assignments_worksheet_is_refused(course, tmp_path):
    sheet = graded_class(course, tmp_path, {ANA: 1, LUIS: 1, EVA: 1})
    written(sheet, sheet_text([(number + 100, name, email) for number, name, email in CLASS]))
    with pytest.raises(CourseError, match="no es la hoja de «tarea0_xor»"):
        exported(course, XOR, sheet)


def test_no_grade_for_work_that_moodle_has_replaced_or_locked(course, tmp_path):
    sheet = graded_class(course, tmp_path, {ANA: 1, LUIS: 1, EVA: 1})
    people = [CLASS[0], (*CLASS[1], "2026-10-09 10:00"), CLASS[2], (104, "Noa Ejemplo", "noa@example.org")]
    said = str(exported(course, XOR, written(sheet, sheet_text(people).replace("Sí", "No", 1))))
    assert uploaded(course) == {ANA: "", LUIS: "", EVA: "10,00", "noa@example.org": ""}
    assert re.search("bloqueada: Ana.*más reciente.*Luis.*falta recogerlo: Noa", said, re.DOTALL)


def test_no_grade_if_the_worksheet_shows_a_lateness_that_was_not_collected(course, tmp_path):
    archive, sheet = moodle(tmp_path, [CLASS[0], (*CLASS[1], "2026-10-09 10:00")])
    due(course, XOR, "2026-10-05")
    late(course, per_day=10)
    collect(course, XOR, archive)
    pretend_graded(course, XOR, dict.fromkeys(course.students(XOR), 1))
    assert "entregaron tarde" in str(exported(course, XOR, sheet))
    assert uploaded(course) == {ANA: "10,00", LUIS: ""}


def test_work_from_the_hub_goes_to_moodle_by_address(course, tmp_path):
    with stock(course) as gradebook:
        gradebook.add_student("lperez", email=LUIS)
    for login in ("lperez", "ana"):
        written(tmp_path / "clase" / login / "t.ipynb", login)
    collect(course, XOR, tmp_path / "clase")
    pretend_graded(course, XOR, {"lperez": 0.5, "ana": 1})
    said = str(exported(course, XOR, written(tmp_path / "hoja.csv", sheet_text(CLASS))))
    assert uploaded(course) == {ANA: "", LUIS: "5,00", EVA: ""}
    assert re.search("No están en la hoja.*: ana", said)


def test_a_formula_for_a_name_stays_text_in_every_spreadsheet(course, tmp_path):
    people = [(101, "=1+1", ANA), (102, "<script>alert(1)</script>\x07", "=2+2@example.org")]
    collect(course, XOR, *moodle(tmp_path, people))
    pretend_graded(course, XOR, dict.fromkeys(course.students(XOR), "=3+3"))
    grades, moodle_sheet, _ = exported(course, XOR).files
    assert (rows_of(grades)[0]["nombre"], rows_of(moodle_sheet)[0]["Nombre completo"]) == ("'=1+1", "'=1+1")
    for path in (grades, moodle_sheet):
        assert not [cell for row in rows_of(path) for cell in row.values() if cell.startswith("=")]
    sheets = [sheet for path in exported(course).files for sheet in openpyxl.load_workbook(path)]
    cells = [cell for sheet in sheets for row in sheet for cell in row]
    assert {"=1+1", "=3+3", "<script>alert(1)</script>"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
