"""The class list, tables of marks, and deadlines by group."""

import pytest

from nnetcourse.grading.course import policy_edits
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.members import members
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, marks_of, written
from tests.sheets import workbook

LIST = (
    "Apellidos;Nombre;DNI;Correo;Grupo\n"
    f"Muñoz Ejemplo;Ana;01234567L;{ANA};A\nPérez Ejemplo;Luis;X0123456Z;{LUIS};A\n"
    f"Ejemplo;Eva;00000023T;{EVA};B\n"
)
READ = [
    ("A", "Muñoz Ejemplo, Ana", "01234567L", ANA),
    ("A", "Pérez Ejemplo, Luis", "X0123456Z", LUIS),
    ("B", "Ejemplo, Eva", "00000023T", EVA),
]


def roster(office, content=LIST, *options, status=0):
    return office.run("roster", written(office.folder / "lista", content), *options, status=status)


def people(office):
    with opened(office.course, "test") as term:
        inside = (m for m in members(term.roster) if term.roster.in_class(m.student.id))
        return [(m.student.group, m.name, m.document, m.student.email) for m in inside]


@pytest.mark.parametrize(
    "content",
    [
        f"Curso 2026/27\r\n\r\n{LIST}Total: 3\n".replace("01234567L", "1.234.567-l").encode("cp1252"),
        "Nombre,Apellido(s),Número de ID,Dirección de correo,Grupos\n"
        + "".join("{2},{1},{3},{4},{0}\n".format(g, *n.split(", "), d, e.upper()) for g, n, d, e in READ),
        workbook(
            [["Lista"], [], ["Grupo", "Apellidos, Nombre", "DNI/NIE", "E-mail"], *reversed(READ)], [["Notas"]]
        ),
        LIST.replace("Apellidos", "Apellido 1;Apellido 2").replace(" Ej", ";Ej").replace(";Eva", ";;Eva"),
    ],
    ids=["university", "Moodle", "xlsx", "two surnames"],
)
def test_a_list_as_people_save_it(office, content):
    assert "3 estudiantes" in roster(office, content)
    assert people(office) == READ
    assert "no cambia" in roster(office, content)


def test_the_order_of_spanish_surnames(office):
    names = ["Álvarez", "Cano Zas", "Canoa", "de la Fuente", "Gil y Abad", "Gil Baz", "La Torre", "Munuera"]
    names += ["Muñoz", "Muo", "DEL RÍO", "Rubio"]
    rows = [["2", name, 100000 + i, f"e{-i}@example.org"] for i, name in enumerate(names)]
    rows.append(["10", "Abad", 7, "z@example.org"])
    roster(
        office, workbook([["grupo", "apellidos", "dni", "correo"], *reversed(rows)], formats={"C2": "0000"})
    )
    assert [name for _, name, *_ in people(office)] == [*names, "Abad"]
    assert [people(office)[i][2] for i in (0, -1)] == ["00100000", "0007"]


def test_a_later_list_adds_withdraws_and_moves(office):
    roster(office)
    later = f"correo,grupos\n{ANA},B\n{EVA},B\nnoa@example.org,No hay grupos\n"
    said = roster(office, later)
    assert f"Bajas (1): Luis Pérez Ejemplo ({LUIS})" in said
    assert f"({ANA}): A → B" in said
    assert people(office) == [READ[2], ("B", *READ[0][1:]), ("", "", "", "noa@example.org")]
    assert "baja" in office.run("roster")
    roster(office, LIST.replace(EVA, "eva2@example.org"), "--add")
    assert [row[3] for row in people(office)] == [ANA, LUIS, "eva2@example.org", "noa@example.org"]
    assert "sin dar de baja" in roster(office, "correo,grupo\nzoe@example.org,C\n")
    roster(office, f"correo,estado,rol\n{ANA},Matrícula anulada,\n{LUIS},Activo,\np@example.org,,Profesor\n")
    assert people(office) == [READ[1]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LIST + f"Otra;Ana;5;{ANA};A\n", "línea 5: «ana@example.org» ya está en la línea 2"),
        (LIST + "Otra;Noa;1234567L;noa@example.org;A\n", "«01234567L» ya está en la línea 2"),
        (LIST + "Otra;Noa;5;;A\n", "línea 5: faltan el correo"),
        (LIST + "Otra;Noa;5;noa;A\n", "«noa» no es un correo"),
        (LIST.replace("01234567L", "1,23E+07"), "1,23E+07"),
        (f"correo;estado\n{ANA};Dudoso\n", "«Dudoso»"),
        ("nombre;dni\nAna;5\n", "«correo» o «usuario»"),
        (workbook([["correo"], [ANA]], [["correo"], [EVA]]), "varias hojas"),
    ],
    ids=lambda value: "",
)
def test_a_wrong_list_imports_nobody(office, content, cause):
    assert cause in roster(office, content, status=1)
    assert people(office) == []


def test_a_list_joins_a_login_to_its_address(office):
    office.run("collect", XOR, written(office.folder / "clase" / "amunoz" / "t.ipynb", "").parents[1])
    roster(office, f"correo\n{ANA}\n")
    roster(office, f"usuario,correo,grupo\nAMunoz,{ANA},A\n")
    assert [(id, one.student.group) for id, one in marks_of(office.course).items()] == [("amunoz", "A")]


@pytest.fixture
def exam(office):
    roster(office)
    policy_edits.edit(
        office.course, {("tareas", "examen", "externa"): True, ("tareas", "examen", "maximo"): 40}
    )

    def load(content, status=0):
        said = office.run(
            "mark", "examen", "--from", written(office.folder / "notas", content), status=status
        )
        return said, [office.run("history", "examen", id).split(": ")[-1].strip(".\n") for id in (ANA, LUIS)]

    return load


@pytest.mark.parametrize(
    "content",
    [
        f"Examen de enero\nCorreo;Nota\n{ANA.upper()};7,5\n{LUIS};NP\n{EVA};\nMedia;7,5\n",
        f"usuario\tpuntos\n{ANA}\t30\n{LUIS}\tNo presentado\n".encode("utf-16"),
        "dni;puntos;máximo\n1234567;3;4\nx-0123456-z;N.P.;4\n",
        workbook([["correo", "puntos", "nota"], [ANA, 30, 7.5]]),
    ],
    ids=["nota", "puntos", "dni", "xlsx"],
)
def test_marks_as_people_save_them(exam, content):
    assert exam(content)[1] == ["7,5", "no presentado"]


def test_wrong_marks_are_all_named_and_none_is_imported(exam):
    rows = [f"{ANA};7", "nadie@example.org;5", f"{LUIS};10,5", f"{EVA};-1", f"{EVA};bien", f"{ANA};8", ";4"]
    said, marks = exam("\n".join(["correo;nota", *rows]), status=1)
    assert [f"línea {line}:" in said for line in range(2, 9)] == [False, *[True] * 6]
    assert marks == ["no presentado"] * 2
    assert "más celdas" in exam(f"correo,nota\n{ANA},7,5\n", status=1)[0]
    assert "«99» no está" in exam("apellidos,dni,nota\nFuente Gil,99,7\n", status=1)[0]
    assert "mezcla" in exam(f"correo,dni,nota\n{ANA},23T,7\n", status=1)[0]
    assert "«=3+4» no es una nota" in exam(workbook([["correo", "nota"], [ANA, "=3+4"]]), status=1)[0]


def test_a_corrected_file_says_what_changes(exam):
    exam(f"correo,nota\n{ANA},7\n{LUIS},3\n")
    said, marks = exam(f"correo,nota\n{ANA},\n{LUIS},NP\n")
    assert marks == ["7", "no presentado"]
    assert "3 → no presentado" in said


def test_a_groups_deadline_and_an_assignments_late_rule(office):
    """All hand in on the 5th at 10:00, and the assignment is due that night."""
    roster(office)
    graded_class(office.course, office.folder, dict.fromkeys([ANA, LUIS, EVA], 1))
    office.run("due", XOR, "2026-10-03", "--group", "a")
    office.run("due", XOR, "2026-10-04", "--student", LUIS)
    assert office.grades() == {ANA: 8, LUIS: 9, EVA: 10}
    office.run("late", XOR, "--max-days", "1")
    assert office.grades() == {ANA: 0, LUIS: 9, EVA: 10}
    with opened(office.course, "test") as term:
        due, late = term.conditions(XOR, LUIS)
        assert (due.day, late.per_day, late.max_days, term.policy.late.share(2)) == (4, 10, 1, 0.2)
    office.run("late", XOR, "--clear")
    roster(office, LIST.replace(";B", ';"B, A"'))
    assert office.grades() == {ANA: 8, LUIS: 9, EVA: 10}  # that deadline had passed when she joined the group
    office.run("due", XOR, "--group", "A", "--clear")
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 10}
    assert "Hay: A, B" in office.run("due", XOR, "2026-10-03", "--group", "C", status=1)


def test_a_resit_collected_into_the_same_assignment_costs_no_grade(office):
    graded_class(office.course, office.folder, {ANA: 0.4}, CLASS[:1])
    archive, sheet = office.download({ANA: "otro cuaderno"}, "2027-06-20 10:00")
    assert "recupera" in office.run("collect", XOR, archive, "--worksheet", sheet)
    assert office.grades()[ANA] == 4
    notebook = office.course.submitted(ANA, XOR) / f"{XOR}.ipynb"
    for deadline, counts in ((["2027-06-30"], "otro cuaderno"), (["--clear"], ANA)):
        office.run("due", XOR, *deadline, "--student", ANA)
        office.run("collect", XOR, archive, "--worksheet", sheet)
        assert notebook.read_text() == counts
    assert office.grades()[ANA] == 4


def test_the_first_hand_in_counts_although_the_resit_was_collected_before_it(office):
    archive, sheet = office.download({ANA: "otro cuaderno"}, "2027-06-20 10:00")
    office.run("collect", XOR, archive, "--worksheet", sheet)
    graded_class(office.course, office.folder, {ANA: 0.4}, CLASS[:1])
    assert office.grades()[ANA] == 4


def test_a_markers_sheet_is_told_from_a_table_of_grades(office):
    graded_class(office.course, office.folder, {ANA: 0.5}, CLASS[:1])
    office.run("mark", XOR, "--to", answers := office.folder / "respuestas.xlsx")
    office.run("mark", XOR, "--from", answers)
    assert office.grades() == {ANA: 5}
    table = office.folder / "notas.csv"
    assert "tiene una entrega" in office.run(
        "mark", XOR, "--from", written(table, f"correo;nota\n{ANA};NP"), status=1
    )
    assert "5 → 6,5" in office.run("mark", XOR, "--from", written(table, f"correo;puntos\n{ANA};6,5"))
