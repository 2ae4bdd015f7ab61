"""Tables of marks as Moodle and universities write them."""

import re

import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.roster import roster
from nnetcourse.grading.intake import mark_sheets
from nnetcourse.grading.results.changes import opened
from tests.office.helpers import ANA, EVA, LUIS, copied, written
from tests.sheets import workbook


@pytest.fixture(scope="module")
def people(empty_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marks")
    course = copied(empty_course, folder)
    roster(course, written(folder / "lista.csv", f"correo\n{ANA}\n{LUIS}\n{EVA}\n"))
    with opened(course, "test") as term:
        return term.roster


@pytest.fixture
def read(people, tmp_path):
    def read(content, *options, out_of=40):
        return mark_sheets.read(written(tmp_path / "notas", content), people, out_of, options)

    return read


def grades(sheet):
    return {id: grade for id, (grade, _) in sheet.marks.items()}


def quiz(title, average, *attempts):
    rows = [f'Ejemplo,Nombre,{who},Finalizado,"{mark}","1,00"' for who, mark in attempts]
    header = f'Apellido(s),Nombre,"Dirección de correo",Estado,"{title}","P. 1 /2,00"'
    return "\n".join([header, *rows, f'"{average}",,,,"9,50","1,00"'])


@pytest.mark.parametrize(
    ("title", "average", "expected"),
    [
        ("Calificación/10,00", "Promedio general", 8),
        ("Calificación/20,00", "Promedio del grupo", 4),
        ("Grade/16.00", "Overall average", 5),
        ("Qualificació/10,00", "Mitjana total", 8),
        ("Nota final", "Media", 8),
        ("Nota (sobre 20)", "Media", 4),
        ("Nota (máx. 16)", "Media", 5),
        ("Nota (máximo: 20 puntos)", "Media", 4),
        ("Nota (0-100)", "Media", 0.8),
        ("Nota (%)", "Media", 0.8),
        ("Nota (40 %)", "Media", None),
        ("Puntos/16", "Media", 5),
        ("Punts", "Mitjana", 2),
    ],
)
def test_the_scale_is_the_titles(read, title, average, expected):
    content = quiz(title, average, (ANA, "-"), (ANA, "8,00"), (LUIS, "-"))
    if expected is None:  # a weight is no scale
        assert grades(read(content, f"nota={title}")) == {ANA: 8}
    else:
        assert grades(read(content)) == {ANA: expected}


def test_no_attempt_is_chosen(read):
    with pytest.raises(CourseError, match=r"línea 4: .* ya está en la línea 2.*varios intentos"):
        read(quiz("Calificación/10,00", "Promedio general", (ANA, "4,00"), (LUIS, "5,00"), (ANA, "8,00")))


@pytest.mark.parametrize("titles", ["Nota;Calificación", "Qualificació;Nota"])
def test_an_acta_has_words_beside_its_numbers(read, titles):
    content = f"Correo;{titles}\n{ANA};7,5;Notable\n{LUIS};;No presentat\n{EVA};;\n"
    assert grades(read(content)) == {ANA: 7.5, LUIS: None}


def test_two_columns_of_numbers_must_agree_or_one_be_named(read):
    assert grades(read(f"correo;Nota;Calificación/20\n{ANA};7,5;15,00\n")) == {ANA: 7.5}
    content = f"correo;Nota;Calificación\n{ANA};7,5;7,50\n{LUIS};4;5\n"
    with pytest.raises(CourseError, match=r'nota="Nota" o --column nota="Calificación".*línea 3'):
        read(content)
    assert grades(read(content, "nota=calificacion")) == {ANA: 7.5, LUIS: 5}


@pytest.mark.parametrize("title", ["Nota revisada", "Nota tras revisión", "Definitiva", "2.ª corrección"])
def test_another_column_that_may_be_the_mark_must_agree(read, title):
    content = f"correo;Nota;{title}\n{ANA};7;7,0\n{EVA};6;6\n{LUIS};3;"
    assert "Columna leída: «Nota»" in str(read(content))
    with pytest.raises(CourseError, match=f'línea 4.*nota="Nota" o --column nota="{title}"'):
        read(content + "5")
    assert grades(read(content + "5", f"nota={title}"))[LUIS] == 5
    assert grades(read(content + "5", "nota=Nota"))[LUIS] == 3


def test_the_parts_of_a_mark_are_no_rivals(read):
    content = f"correo;Nº;P1;P2;Nota;Nota total (%)\n{ANA};1;4;3;7;70\n{LUIS};2;0;0;0;0\n{EVA};3;0;0;0;0\n"
    assert grades(read(content)) == {ANA: 7, LUIS: 0, EVA: 0}


def test_a_decimal_comma_is_not_taken_for_a_comment(read):
    with pytest.raises(CourseError, match="línea 2: «7,5» puede ser una nota"):
        read(f"correo,nota,comentario\n{ANA},7,5\n")
    with pytest.raises(CourseError, match="línea 2: «7,5» puede ser una nota"):
        read(f"correo,nota,motivo\n{ANA},7,5\n{LUIS},6,bien\n")
    assert grades(read(f'correo,nota,comentario\n{ANA},7.0,5\n{LUIS},"7,5",\n')) == {ANA: 7, LUIS: 7.5}
    assert grades(read(f"correo,nota,aula\n{ANA},7,5\n")) == {ANA: 7}


GRADEBOOK = workbook(
    [
        ["Nombre", "Dirección de correo", "Tarea:Examen (Real)", "Tarea:Examen (Porcentaje)", "Nota"],
        ["Ana", ANA, 8, "40,00 %", 1],
        ["Luis", LUIS, "-", "-"],
    ]
)


@pytest.mark.parametrize(
    ("options", "expected", "warns"),
    [
        (["nota=Tarea:Examen (Real)"], 8, True),
        (["puntos=Tarea:Examen (Real)"], 2, True),
        (["nota=Tarea:Examen (Real)", "maximo=20"], 4, False),
        (["puntos=Tarea:Examen (Real)", "máximo=12,8"], 6.25, False),
        (["nota=Tarea:Examen (Porcentaje)"], 4, False),
    ],
)
def test_a_column_of_moodles_gradebook(read, options, expected, warns):
    sheet = read(GRADEBOOK, *options)
    assert grades(sheet) == {ANA: expected}
    assert ("no dice sobre cuánto va" in str(sheet)) == warns


def test_points_with_no_maximum_anywhere_are_warned_of(read):
    sheet = read(f"correo;puntos\n{ANA};4\n", out_of=None)
    assert grades(sheet) == {ANA: 4}
    assert "se ha leído sobre 10" in str(sheet)


def test_a_date_in_a_title_is_no_scale(read):
    assert grades(read(f"correo;Examen 12/01\n{ANA};1\n", "nota=Examen 12/01")) == {ANA: 1}
    assert grades(read(f"correo;enero/27\n{ANA};1\n", "nota=enero/27", "maximo=10")) == {ANA: 1}


@pytest.mark.parametrize(
    ("titles", "cells", "options", "message"),
    [
        ("Tarea:Examen (Real)", "8", [], 'Por ejemplo: --column nota="Tarea:Examen (Real)"'),
        ("enero/27", "8", ["nota=enero/27"], "No sé si «enero/27» va sobre 27"),
        ("Nota", "15", [], "--column máximo=20"),
        ("Nota", "5", ["maximo=0"], "«0» no puede ser la nota máxima"),
        ("Nota/0", "0", [], "«0» no puede ser la nota máxima"),
        ("Nota/20;Máximo", "5;10", [], "su máximo es 10, pero «Nota/20» va sobre 20"),
        ("Nota;Calificación/20", "5;5", [], "no coinciden"),
        ("Nota;Calificación", "0;No presentado", [], "no coinciden"),
        ("Nota;Calificación", ";Aprobado", [], "«Aprobado» no es una nota"),
        ("A;B", "1;2", ["nota=A", "puntos=B"], "no para los dos"),
    ],
)
def test_what_is_unclear_is_refused(read, titles, cells, options, message):
    with pytest.raises(CourseError, match=re.escape(message)):
        read(f"correo;{titles}\n{ANA};{cells}\n", *options)
