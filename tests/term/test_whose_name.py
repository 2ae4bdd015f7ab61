"""A name that plainly is not its address's stops any table, and one person never gets two closed rows."""

import shlex

import openpyxl
import pytest

from nnetcourse.grading.course.resemblance import is_anothers, words
from nnetcourse.grading.results.leftovers import Leftover
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, moodle, written
from tests.sheets import workbook
from tests.term.people import add_exams, exam_marks, import_list, roster_of

NEW = "amunoz@nuevo.example.org"
HEADER = "apellidos;nombre;correo\n"
LIST = f"{HEADER}Muñoz Ejemplo;Ana;{ANA}\nPérez Ejemplo;Luis;{LUIS}\n"


@pytest.fixture
def office(office):
    add_exams(office, "examen")
    import_list(office, LIST)
    return office


def marks(office, content, status=0):
    return office.run("mark", "examen", "--from", written(office.folder / "n.csv", content), status=status)


def suggested(said):
    """The words of the last command that a message gives."""
    return shlex.split(said.rpartition("«nnetcourse ")[2].partition("»")[0])


@pytest.mark.parametrize(
    ("name", "refused"),
    [
        ("MUNOZ GIL, MARIA", False),
        ("María Muñoz", False),
        ("María del Mar Muñoz Gil", False),
        ("Marya Muños Gill", False),
        ("Maruja Muñoz Gil", False),
        ("M. M. Gil", False),
        ("Mario Muñoz Gil", True),
        ("Mario", True),
        ("John Smith", True),
        ("Alberto Gil Nuevo", True),
    ],
)
def test_which_names_are_anothers(name, refused):
    own, classmate = words("María Muñoz Gil"), words("Mario Muñoz Gil")
    assert is_anothers(words(name), [own], [own, classmate]) == refused


def test_a_list_with_the_addresses_crossed_is_refused(office):
    before = office.course.journal_file.read_bytes()
    said = import_list(office, f"{HEADER}Muñoz Ejemplo;Ana;{LUIS}\nPérez Ejemplo;Luis;{ANA}\n", status=1)
    assert f"línea 3: el nombre «Luis Pérez Ejemplo» no es el de Ana Muñoz Ejemplo ({ANA})" in said
    assert office.course.journal_file.read_bytes() == before


def test_a_name_can_really_change_and_the_old_one_still_serves(office):
    changed = LIST.replace("Muñoz Ejemplo;Ana", "O'Neill Sanz;Álex")
    office.run(*suggested(import_list(office, changed, status=1)))
    import_list(office, changed)
    roster = roster_of(office)
    assert (roster[ANA].name, roster.registered[ANA].surnames) == ("Álex O'Neill Sanz", "O'Neill Sanz")
    marks(office, f"nombre;correo;nota\nAna Muñoz Ejemplo;{ANA};7\n")
    assert exam_marks(office, "examen") == {ANA: 7}
    assert "En el acta: «O'Neill Sanz, Álex»" in office.run("roster", "--name", ANA, "Lex")
    assert "no es un nombre" in office.run("roster", "--name", ANA, LUIS, status=1)


def test_a_correction_is_shown(office):
    said = import_list(office, LIST.replace("Muñoz Ejemplo", "Muñós Ejemplo"))
    assert f"Cambian sus datos (1): {ANA}: Muñoz Ejemplo, Ana → Muñós Ejemplo, Ana." in said


def test_a_table_of_marks_needs_the_right_name_or_none(office):
    assert "no es el de Ana" in marks(office, f"nombre;correo;nota\nLuis Pérez;{ANA};4\n", status=1)
    assert exam_marks(office, "examen") == {}
    labels = ["Participante 17", "Equipo B", ANA, "-", "Ana"]
    marks(office, "estudiante;correo;nota\n" + "".join(f"{label};{ANA};4\n" for label in labels))
    assert exam_marks(office, "examen") == {ANA: 4}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(101, CLASS[0][1], LUIS), (102, CLASS[1][1], ANA)], "el participante 101 era Ana"),
        ([(101, *CLASS[1][1:]), (102, *CLASS[0][1:])], "el participante 101 era Ana"),
        ([(101, "John Smith", NEW), CLASS[1]], f"y ahora es John Smith ({NEW})"),
        ([(101, CLASS[1][1], ANA), (102, CLASS[0][1], LUIS)], "no es el de Ana Muñoz Ejemplo"),
    ],
    ids=["addresses", "numbers", "a stranger", "names"],
)
def test_a_worksheet_that_crosses_people_neither_comes_in_nor_goes_out(office, rows, cause):
    graded_class(office.course, office.folder, {ANA: 1, LUIS: 0.5, EVA: 0})
    archive, sheet = moodle(office.folder, [*rows, CLASS[2]])
    assert cause in office.run("collect", XOR, archive, "--worksheet", sheet, status=1)
    assert cause in office.run("export", XOR, "--worksheet", sheet, status=1)
    assert office.grades() == {ANA: 10, LUIS: 5, EVA: 0}


def test_a_first_worksheet_is_held_to_the_class_list(office):
    archive, sheet = moodle(office.folder, [(101, CLASS[0][1], LUIS), (102, CLASS[1][1], ANA)])
    assert "no es el de Luis" in office.run("collect", XOR, archive, "--worksheet", sheet, status=1)


@pytest.mark.parametrize(("answer", "rows"), [("--join", {NEW: 10}), ("--part", {ANA: 9, NEW: 10})])
def test_a_namesake_in_the_class_holds_both_grades(office, answer, rows):
    office.marks("examen", {ANA: 9, LUIS: 5})
    said = import_list(office, f"{HEADER}Muñoz Ejemplo;Ana;{NEW}\n")
    assert (said.count("se parece"), suggested(said)) == (1, ["roster", "--join", ANA, NEW])
    assert office.finals() == {ANA: None, NEW: None, LUIS: 5}
    assert suggested(office.sheet()[0][6]) == suggested(said)
    office.marks("examen", {NEW: 10})
    assert office.finals() == {ANA: None, NEW: None, LUIS: 5}
    office.run("roster", answer, ANA, NEW)
    assert office.finals() == {**rows, LUIS: 5}


def test_namesakes_who_both_hand_in_are_two(office):
    import_list(office, f"{HEADER}Muñoz Ejemplo;Ana;{NEW}\n", "--add")
    graded_class(office.course, office.folder, {ANA: 1, NEW: 0.5}, [CLASS[0], (104, CLASS[0][1], NEW)])
    office.marks("examen", {ANA: 10, NEW: 5})
    assert office.finals() == {ANA: 10, NEW: 5, LUIS: "No presentado"}


@pytest.mark.parametrize(
    ("name", "grade"),
    [
        ("Muñoz Ejemplo;Anna", None),
        ("Muños Ejemplo;Ana Mª", None),
        ("Muñoz Ejemplo;Anabel", None),
        ("Muñoz Ejemplo;Álex", None),
        ("Ruiz Ejemplo;Eva", "No presentado"),
    ],
)
def test_one_who_arrives_may_be_one_who_leaves_spelt_otherwise(office, name, grade):
    office.marks("examen", {ANA: 9, LUIS: 5})
    import_list(office, f"{HEADER}{name};zz@example.org\nPérez Ejemplo;Luis;{LUIS}\n")
    assert office.finals() == {"zz@example.org": grade, LUIS: 5}


def test_a_new_address_with_a_word_more_and_a_word_less_holds_the_grade(office):
    office.marks("examen", {ANA: 9, LUIS: 5})
    office.roster(
        "Muñoz;Ana María;x12@nuevo.example.org", f"Pérez Ejemplo;Luis;{LUIS}", header=HEADER.strip()
    )
    assert office.finals()["x12@nuevo.example.org"] is None


def test_a_merged_cell_is_that_of_each_of_its_rows(office):
    book = openpyxl.Workbook()
    for row in (["Notas"], ["correo", "nota"], [ANA, 7], [LUIS]):
        book.active.append(row)
    for cells in ("A1:B1", "B3:B4"):
        book.active.merge_cells(cells)
    book.save(path := office.folder / "notas.xlsx")
    office.run("mark", "examen", "--from", path)
    assert office.finals() == {ANA: 7, LUIS: 7}


def test_two_with_other_names_and_documents_are_not_joined(office):
    rows = [f"Muñoz Ejemplo;Ana;01234567L;{ANA}", f"Pérez Ejemplo;Luis;00000023T;{LUIS}"]
    office.roster(*rows, header="apellidos;nombre;dni;correo")
    assert "distinto documento" in office.run("roster", "--join", ANA, LUIS, status=1)


@pytest.mark.parametrize("who", [["Pérez Ejemplo, Luis"], ["Luis", "Pérez"], ["00000023T"]])
def test_a_second_sheet_with_only_names_or_documents_is_not_passed_over(office, who):
    rows = [f"Muñoz Ejemplo;Ana;01234567L;{ANA}", f"Pérez Ejemplo;Luis;00000023T;{LUIS}"]
    office.roster(*rows, header="apellidos;nombre;dni;correo")
    path = written(office.folder / "notas.xlsx", workbook([["correo", "nota"], [ANA, 3]], [[*who, 8]]))
    assert "varias hojas" in office.run("mark", "examen", "--from", path, status=1)
    assert "Solo se ha leído" in office.run("mark", "examen", "--from", path, "--column", "nota=nota")


def test_a_workbook_with_marks_in_a_second_sheet_is_refused_and_a_title_may_give_the_scale(office):
    book = openpyxl.Workbook()
    for sheet, title in ((book.active, "nota"), (book.create_sheet("B"), "Examen (4 puntos)")):
        sheet.append(["correo", title])
        sheet.append([ANA, 3])
    book.save(path := office.folder / "notas.xlsx")
    assert "varias hojas" in office.run("mark", "examen", "--from", path, status=1)
    office.run("mark", "examen", "--from", path, "--column", "nota=Examen (4 puntos)")
    assert office.finals()[ANA] == 7.5


def test_so_are_those_of_one_list_who_both_have_a_mark(office):
    twins = {"j1@example.org": 3, "j2@example.org": 8}
    import_list(office, HEADER + "".join(f"Smith;John;{address}\n" for address in twins), "--add")
    office.marks("examen", twins)
    assert office.finals().items() >= twins.items()


def test_a_former_address_and_a_repeated_document_are_called_so(office):
    header, hers = "apellidos;nombre;dni;correo\n", "Muñoz Ejemplo;Ana;01234567L"
    import_list(office, f"{header}{hers};{ANA}\n", "--add")
    said = import_list(office, f"{header}{hers};{ANA}\n{hers};{NEW}\n", status=1)
    assert "«01234567L» ya está en la línea 2" in said
    office.run("roster", "--join", ANA, NEW)
    said = import_list(office, f"{header}Otra Distinta;Ana;11111111H;{ANA}\n", "--add", status=1)
    assert f"tiene un correo anterior de Ana Muñoz Ejemplo ({NEW})" in said


@pytest.mark.parametrize("state", ["Baja denegada", "Alta tras baja"])
def test_a_withdrawal_that_was_denied_or_undone_is_none(office, state):
    assert "debe ser «activo» o «baja»" in import_list(office, f"correo;estado\n{ANA};{state}", status=1)


def test_a_suggested_command_can_be_pasted():
    odd = f"{EVA} (1)"
    assert suggested(str(Leftover(XOR, odd, "lookalike", other=EVA))) == ["roster", "--join", odd, EVA]


@pytest.mark.parametrize("title", ["Nombre del alumno", "Student name"])
def test_a_name_is_checked_under_the_usual_titles(office, title):
    path = written(office.folder / "notas.csv", f"correo;{title};nota\n{ANA};Pérez Ejemplo, Luis;5\n")
    assert "no es el de" in office.run("mark", "examen", "--from", path, status=1)


def test_a_name_that_contains_another_persons_is_not_theirs(office):
    import_list(office, f"{HEADER}Muñoz Ejemplo;Ana María;{NEW}\n", "--add")
    path = written(office.folder / "notas.csv", f"{HEADER.strip()};nota\nMuñoz Ejemplo;Ana María;{ANA};5\n")
    assert "no es el de" in office.run("mark", "examen", "--from", path, status=1)


def test_a_final_grade_is_followed_out_of_the_list_and_back(office):
    office.marks("examen", {ANA: 9, LUIS: 5})
    office.run("export")
    import_list(office, f"{HEADER}Muñoz Ejemplo;Ana;{NEW}\nPérez Ejemplo;Luis;{LUIS}\n")
    assert [office.run("export").count("9 → fuera del acta") for _ in range(2)] == [1, 0]
    office.run("roster", "--join", ANA, NEW)
    office.marks("examen", {NEW: 6, LUIS: 5})
    assert f"({NEW}): 9 → 6" in office.run("export")
