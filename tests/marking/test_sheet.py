"""The answers' spreadsheet, there and back."""

import csv
import io
import re

import nbformat
import openpyxl
import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.history import history
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.handout.generation import generate
from nnetcourse.grading.web import sheet
from tests.marking.helpers import QUESTION, Marker, a_class
from tests.office.helpers import XOR, grades_of, pretend_graded, rows_of, written


@pytest.fixture
def ids(course, tmp_path):
    ids = a_class(course, tmp_path, 3)
    pretend_graded(course, XOR, dict.fromkeys(ids, (1,)), lambda id: {QUESTION: f"={ids.index(id)}+0"})
    return ids


def filled(course, path, *boxes, separator=",", encoding="utf-8"):
    """The sheet, with these boxes filled in for each student in turn."""
    sheet.write(course, XOR, path)
    rows = sorted(rows_of(path), key=lambda row: row["respuesta"])
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(row | own for row, own in zip(rows, [*boxes, {}, {}, {}], strict=False))
    return written(path, text.getvalue().encode(encoding))


def test_a_workbook(course, ids, tmp_path):
    sheet.write(course, XOR, path := tmp_path / "respuestas.xlsx")
    book = openpyxl.load_workbook(path)
    assert "Respuesta modelo" in book["Preguntas"]["C2"].value
    rows = sorted(book["Respuestas"].iter_rows(min_row=2), key=lambda row: row[3].value)
    assert [(row[3].value, row[3].data_type) for row in rows] == [(f"={n}+0", "s") for n in range(3)]
    assert "example.org" not in str(list(book["Respuestas"].values))
    rows[0][6].value, rows[0][10].value, rows[1][7].value = "a, c y D", "Pau", 0.75
    book.save(path)
    assert sheet.is_ours(path)
    assert "cambian: 2. Quedan por puntuar: 1." in str(sheet.take_back(course, XOR, path))
    assert list(grades_of(course).values()) == [9.5, 8.75, None]
    assert "Pau (mark --from respuestas.xlsx)" in str(history(course, XOR))
    assert "cambian: 0." in str(sheet.take_back(course, XOR, path))
    with pytest.raises(CourseError, match="ya existe"):
        sheet.write(course, XOR, path)


def test_rows_left_alone_undo_nothing(course, ids, tmp_path):
    marker = Marker(course).visit(ids[1]).give("AB", "0,25", "- Bien.\nSigue.").visit(ids[2]).give("AB")
    boxes = {"puntos": "1,5", "comentario": "Más cifras."}, {}, {"puntos": "0"}
    path = filled(course, tmp_path / "r.csv", *boxes, separator=";", encoding="cp1252")
    marker.edit("Otro texto.", "1", "A")
    sheet.take_back(course, XOR, path)
    assert list(grades_of(course).values()) == [9.5, 9.75, 8]
    assert "Más cifras." in course.feedback(ids[0], XOR).read_text("utf-8")


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        ({"puntos": "15"}, "de 0 a 2"),
        ({"puntos": "bien"}, "no es un número"),
        ({"criterios": "1 2"}, "no tiene el criterio 1, 2"),
        ({"criterios": "A", "clave": ""}, "clave falta"),
        ({"criterios": "A", "clave": "r1-2-3"}, "no es de esta tarea"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_imported(course, ids, tmp_path, boxes, cause):
    with pytest.raises(CourseError, match=rf"Línea \d+, clave .*{cause}"):
        sheet.take_back(course, XOR, filled(course, tmp_path / "r.csv", {"puntos": "1"}, boxes))
    assert set(grades_of(course).values()) == {None}


def test_a_mark_given_meanwhile_stands(course, ids, tmp_path):
    path = filled(course, tmp_path / "r.csv", {"puntos": "1"})
    mark(course, XOR, ids[0], 2, QUESTION)
    with pytest.raises(CourseError, match="la ha puntuado después"):
        sheet.take_back(course, XOR, path)
    with pytest.raises(CourseError, match="los puntos de antes"):
        sheet.take_back(course, XOR, filled(course, tmp_path / "s.csv", {"criterios": "A"}))
    assert not sheet.is_ours(written(tmp_path / "notas.csv", "correo,nota\na@example.org,5"))


def test_a_row_that_is_put_back_after_it_was_imported_is_named(course, ids, tmp_path):
    blank = filled(course, tmp_path / "r.csv")
    sheet.take_back(course, XOR, filled(course, tmp_path / "s.csv", {"puntos": "1"}))
    assert "se le puso después: 2." in str(sheet.take_back(course, XOR, blank))


def test_a_row_that_a_whole_grade_overrides_is_named(course, ids, tmp_path):
    path = filled(course, tmp_path / "r.csv", {"puntos": "1"}, {"puntos": "2"})
    mark(course, XOR, ids[1], 2)
    (line,) = re.findall(r"sustituye a sus puntos: (\d+)\.", str(sheet.take_back(course, XOR, path)))
    assert "=1+0" in path.read_text("utf-8").splitlines()[int(line) - 1]


def test_an_item_that_has_changed_since_the_sheet_is_not_given_unseen(course, ids, tmp_path):
    path = filled(course, tmp_path / "r.csv", {"criterios": "A"})
    Marker(course).visit(ids[1]).edit("Otro texto.", "1", "A")
    with pytest.raises(CourseError, match=r"Ahora es «A \(1\): Otro texto"):
        sheet.take_back(course, XOR, path)


def now_worth(course, ids, points):
    """The question's points change, and the class is graded again."""
    master = nbformat.read(course.source(XOR), as_version=4)
    next(cell for cell in master.cells if cell.id == QUESTION).metadata.nbgrader.points = points
    nbformat.write(master, course.source(XOR))
    generate(course, XOR)
    pretend_graded(course, XOR, dict.fromkeys(ids, (1,)), lambda id: {QUESTION: f"={ids.index(id)}+0"})


def as_the_previous_release_wrote_it(path):
    text, count = re.subn(r"(?m)^(r\w+-\w+-\w+)-2,", r"\1,", path.read_text("utf-8"))
    assert count == 3
    written(path, text)


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("points", [4, 0.7])
def test_a_row_is_on_the_maximum_that_it_was_written_with(course, ids, tmp_path, points, is_old):
    boxes = {"puntos": "2"}, {"criterios": "A"}, {"criterios": "A", "puntos": "1,5"}
    path = filled(course, tmp_path / "r.csv", *boxes)
    if is_old:
        as_the_previous_release_wrote_it(path)
    now_worth(course, ids, points)
    sheet.take_back(course, XOR, path)
    shares = 1, 0.25, 0.75
    assert list(grades_of(course).values()) == [
        round(10 * (8 + s * points) / (8 + points), 2) for s in shares
    ]
    assert "cambian: 0." in str(sheet.take_back(course, XOR, path))


def test_new_points_are_not_taken_for_somebody_elses_mark(course, ids, tmp_path):
    Marker(course).visit(ids[0]).give("A", "0,25").visit(ids[1]).give("", "1").visit(ids[2]).give("", "0,5")
    path = filled(course, tmp_path / "r.csv", {"comentario": "Bien."}, {"puntos": "2"})
    now_worth(course, ids, 4)
    assert "cambian: 2." in str(sheet.take_back(course, XOR, path))
    assert list(grades_of(course).values()) == [7.92, 10, 7.5]


def test_a_maximum_in_doubt_is_refused(course, ids, tmp_path):
    with pytest.raises(CourseError, match="«máximo» era 2, y ahora pone 4"):
        sheet.take_back(course, XOR, filled(course, tmp_path / "r.csv", {"puntos": "2", "máximo": "4"}))
    as_the_previous_release_wrote_it(
        path := filled(course, tmp_path / "s.csv", {"puntos": "2", "máximo": ""})
    )
    with pytest.raises(CourseError, match="falta su «máximo»"):
        sheet.take_back(course, XOR, path)
    path = filled(course, tmp_path / "t.csv", {"puntos": "3"})
    now_worth(course, ids, 4)
    with pytest.raises(CourseError, match="de 0 a 2"):
        sheet.take_back(course, XOR, path)


def test_what_xml_forbids_is_left_out_of_a_workbook(course, ids, tmp_path):
    pretend_graded(course, XOR, dict.fromkeys(ids, (1,)), lambda id: {QUESTION: "a\ufffe\uffff\x01b"})
    Marker(course).visit(ids[0]).give("A", "", "Bi\ufffeen.")
    sheet.write(course, XOR, path := tmp_path / "r.xlsx")
    rows = list(openpyxl.load_workbook(path)["Respuestas"].values)[1:]
    assert {(row[3], row[9]) for row in rows} == {("ab", "Bien."), ("ab", None)}
    assert "cambian: 0." in str(sheet.take_back(course, XOR, path))


def test_keys_that_are_out_of_step_with_their_answers_are_refused(course, ids, tmp_path):
    path = filled(course, tmp_path / "r.csv", {"respuesta": "=1+0", "puntos": 2})
    with pytest.raises(CourseError, match="la de otra respuesta"):
        sheet.take_back(course, XOR, path)
