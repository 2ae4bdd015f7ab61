"""Two people are joined only on evidence that agrees, and the instructor can join or part them."""

import time
from datetime import UTC, datetime

import pytest

from nnetcourse.grading.course.events import Enrolment, Registration, Sameness
from nnetcourse.grading.course.journal import Journal
from nnetcourse.grading.course.roster import Roster
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, marks_of, moodle, written
from tests.term.people import add_exams, exam_marks, import_list, in_class, roster_of

NEW, JOHN = "amunoz@nuevo.example.org", "john@example.org"
HEADER = "apellidos;nombre;dni;correo\n"
HIS = f"Pérez Ejemplo;Luis;00000023T;{LUIS}\n"


def hers(document="01234567L", address=ANA):
    return f"{HEADER}Muñoz Ejemplo;Ana;{document};{address}\n{HIS}"


def table(office, exam, content, status=0):
    return office.run("mark", exam, "--from", written(office.folder / "notas.csv", content), status=status)


@pytest.fixture
def nine(office):
    """Ana is on the list, with a 9 in ``p1``."""
    add_exams(office, "p1", "p2")
    import_list(office, hers())
    office.run("mark", "p1", ANA, 9)
    return office


@pytest.fixture
def two_anas(nine):
    """Her address has changed in a list with no DNI, and she has an 8 in ``p2`` under the new one."""
    nine.said = import_list(nine, hers("", NEW))
    nine.run("mark", "p2", NEW, 8)
    return nine


@pytest.mark.parametrize("document", ["PENDIENTE", "00000000", "00000000T", "0", "Sin DNI"])
def test_a_placeholder_for_a_document_identifies_nobody(office, document):
    add_exams(office, "p1")
    import_list(office, hers(document))
    office.run("mark", "p1", ANA, 9)
    import_list(office, f"{HEADER}Smith;John;{document};{JOHN}\nEjemplo;Eva;{document};{EVA}\n", "--add")
    assert in_class(office) == [ANA, EVA, JOHN, LUIS]
    assert "no está en la clase" in table(office, "p1", f"dni;nota\n{document};2\n", status=1)
    assert exam_marks(office, "p1") == {ANA: 9}


def test_a_placeholder_does_not_displace_a_document(nine):
    import_list(nine, hers("PENDIENTE"))
    assert roster_of(nine).registered[ANA].document == "01234567L"


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (f"{HEADER}Smith;John;1234567L;{JOHN}\n", f"roster --join {ANA} {JOHN}"),
        (f"{HEADER}Muñoz Ejemplo;Marta;1234567L;{JOHN}\n", f"roster --join {ANA} {JOHN}"),
        (f"dni;correo\n1234567L;{JOHN}\n", f"roster --join {ANA} {JOHN}"),
        (f"{HEADER}Smith;John;11111111H;{ANA}\n", "John Smith (ana@example.org) tiene otro nombre y otro"),
        (f"{HEADER}Smith;John;1234567L;\n", "John Smith tiene el documento «01234567L»"),
        (f"{HEADER}Pérez Ejemplo;Luis;1234567L;{LUIS}\n", f"roster --join {ANA} {LUIS}"),
    ],
    ids=["her DNI", "her sister", "no name", "her address", "no address", "a classmate"],
)
def test_a_row_that_contradicts_a_known_person_is_refused(nine, content, remedy):
    said = import_list(nine, content, "--add", status=1)
    assert f"Ana Muñoz Ejemplo ({ANA})" in said
    assert remedy in said
    assert (in_class(nine), exam_marks(nine, "p1")) == ([ANA, LUIS], {ANA: 9})


def test_a_known_login_with_another_address_and_name_is_refused(office):
    import_list(office, f"usuario;nombre;correo\namunoz;Ana Muñoz;{ANA}\n")
    said = import_list(office, f"usuario;nombre;correo\namunoz;Alba Muñoz;{NEW}\n", status=1)
    assert f"Alba Muñoz ({NEW}) tiene el usuario «amunoz», que es de Ana Muñoz ({ANA})" in said
    import_list(office, f"usuario;nombre;correo\namunoz;Ana Muñoz Ejemplo;{NEW}\n")
    assert (in_class(office), roster_of(office).ids("amunoz")) == ([NEW], [NEW, "amunoz"])


@pytest.mark.parametrize("row", ["Muñoz;Anita;01234567L", "Muñoz Ejemplo;Ana;11111111H"])
def test_a_name_or_a_document_alone_can_be_corrected(nine, row):
    assert "Cambian sus datos (1)" in import_list(nine, f"{HEADER}{row};{ANA}\n{HIS}")
    entry = roster_of(nine).registered[ANA]
    assert [entry.surnames, entry.given_name, entry.document] == row.split(";")


def test_a_table_of_marks_is_held_to_the_same_evidence(nine):
    said = table(nine, "p1", f"nombre;dni;correo;nota\nJohn Smith;1234567L;{JOHN};2\n", status=1)
    assert f"que es de Ana Muñoz Ejemplo ({ANA})" in said
    assert "que es de Ana" in table(nine, "p1", "nombre;dni;nota\nJohn Smith;1234567L;2\n", status=1)
    table(nine, "p2", f"dni;correo;nota\n1234567L;{NEW};7\n")
    assert (exam_marks(nine, "p1"), exam_marks(nine, "p2")) == ({ANA: 9}, {ANA: 7})


def test_a_dni_joins_a_new_address_and_parting_undoes_it(nine):
    said = import_list(nine, hers(address=NEW))
    assert f"Se unen (1): Ana Muñoz Ejemplo: {ANA} y {NEW}." in said
    assert "Bajas" not in said
    graded_class(nine.course, nine.folder, {NEW: 0.7}, [(101, "Ana Muñoz Ejemplo", NEW)])
    assert (in_class(nine), exam_marks(nine, "p1")) == ([NEW, LUIS], {NEW: 9})
    assert nine.grades() == {NEW: 7, LUIS: "sin_entrega"}

    said = nine.run("roster", "--part", ANA, NEW)
    assert f"p1, Ana Muñoz Ejemplo ({NEW}): 9 → no presentado" in said
    assert f"{XOR}, Ana Muñoz Ejemplo ({ANA}): 7 → sin_entrega" in said
    assert (in_class(nine), exam_marks(nine, "p1")) == ([NEW, ANA, LUIS], {ANA: 9})
    assert nine.grades() == {NEW: 7, ANA: "sin_entrega", LUIS: "sin_entrega"}
    import_list(nine, hers(address=NEW))
    assert (in_class(nine), exam_marks(nine, "p1")) == ([NEW, LUIS], {ANA: 9})


def test_an_import_says_how_to_join_one_who_leaves_and_one_who_arrives(two_anas):
    assert f"«nnetcourse roster --join {ANA} {NEW}»" in two_anas.said
    roster = roster_of(two_anas)
    assert [roster.lookalikes(id) for id in (ANA, NEW, LUIS)] == [[NEW], [ANA], []]
    assert "--join" not in import_list(two_anas, hers("", NEW))


def test_joining_gives_one_person_the_marks_of_both(two_anas):
    office = two_anas
    said = office.run("roster", "--join", ANA, NEW)
    assert f"p1, Ana Muñoz Ejemplo ({NEW}): no presentado → 9" in said
    assert (exam_marks(office, "p1"), exam_marks(office, "p2")) == ({NEW: 9}, {NEW: 8})
    roster = roster_of(office)
    assert roster.people[NEW] == roster.ids(ANA) == [NEW, ANA]
    assert (roster[ANA].person, roster.lookalikes(NEW)) == (NEW, [])
    assert (in_class(office), roster.registered[NEW].document) == ([NEW, LUIS], "01234567L")

    office.run("roster", "--part", NEW, ANA)
    assert (exam_marks(office, "p1"), exam_marks(office, "p2")) == ({ANA: 9}, {NEW: 8})
    roster = roster_of(office)
    assert (in_class(office), roster[ANA].withdrawn, roster.lookalikes(NEW)) == ([NEW, LUIS], True, [])


def test_the_joined_are_in_the_class_if_either_was_until_a_list_lacks_them(two_anas):
    two_anas.run("roster", "--join", NEW, ANA)
    assert in_class(two_anas) == [ANA, LUIS]
    import_list(two_anas, HEADER + HIS)
    assert in_class(two_anas) == [LUIS]


def test_of_two_marks_in_one_exam_the_one_that_is_lost_is_shown(two_anas):
    two_anas.run("mark", "p1", NEW, 4)
    assert f"p1, Ana Muñoz Ejemplo ({ANA}): 9 → 4" in two_anas.run("roster", "--join", ANA, NEW)


@pytest.mark.parametrize("address", [ANA, NEW])
def test_either_address_finds_the_joined_person_and_undoes_nothing(nine, address):
    nine.run("roster", "--join", ANA, NEW.upper())
    said = import_list(nine, hers("", address))
    assert ("Altas" in said, "Bajas" in said) == (False, False)
    nine.run("mark", "p1", address, 6)
    table(nine, "p2", f"correo;nota\n{address};5\n")
    graded_class(nine.course, nine.folder, {address: 0.7}, [(101, "Ana Muñoz Ejemplo", address)])
    assert (exam_marks(nine, "p1"), exam_marks(nine, "p2")) == ({NEW: 6}, {NEW: 5})
    assert nine.grades() == {NEW: 7, LUIS: "sin_entrega"}
    assert (in_class(nine), roster_of(nine).ids(ANA)) == ([NEW, LUIS], [NEW, ANA])


def test_a_list_may_have_both_accounts_of_a_joined_person(two_anas):
    two_anas.run("roster", "--join", ANA, NEW)
    both = f"correo;dni;estado\n{NEW};1234567L;baja\n{ANA};1234567L;activo\n{LUIS};;\n"
    import_list(two_anas, both)
    assert in_class(two_anas) == [NEW, LUIS]
    assert "no cambia" in import_list(two_anas, both)


def test_an_extension_follows_a_join_and_a_parting(office):
    import_list(office, f"correo\n{NEW}\n")
    office.run("due", XOR, "2026-10-09", "--student", NEW)
    graded_class(office.course, office.folder, {ANA: 1}, [(*CLASS[0], "2026-10-07 10:00")])
    assert f"({ANA}): 8 → 10" in office.run("roster", "--join", ANA, NEW)
    assert office.grades() == {NEW: 10}
    office.run("roster", "--part", NEW, ANA)
    assert office.grades() == {ANA: 8, NEW: "sin_entrega"}


def test_two_accounts_that_both_hand_in_are_held_rather_than_mixed(office):
    graded_class(office.course, office.folder, {ANA: 1}, CLASS[:1])
    office.run("roster", "--join", ANA, NEW)
    graded_class(office.course, office.folder, {NEW: 0.2}, [CLASS[0], (104, "Ana Muñoz", NEW)])
    assert {id: one.state for id, one in marks_of(office.course).items()} == {ANA: "revisar", NEW: "revisar"}
    office.run("roster", "--part", ANA, NEW)
    assert office.grades() == {ANA: 10, NEW: 2}


def test_a_worksheets_new_address_can_be_parted(office):
    graded_class(office.course, office.folder, {ANA: 1}, CLASS[:1])
    archive, sheet = moodle(office.folder, [(*CLASS[0][:2], NEW)], notebook=ANA)
    office.run("collect", XOR, archive, "--worksheet", sheet)
    assert office.grades() == {NEW: 10}
    office.run("roster", "--part", ANA, NEW)
    assert office.grades() == {ANA: 10, NEW: "sin_entrega"}


@pytest.mark.parametrize("earlier", ["usuario\namunoz\n", f"usuario;correo\namunoz;{ANA}\n"])
@pytest.mark.parametrize("pair", [("amunoz", ANA), (ANA, "amunoz")])
def test_a_login_can_be_parted_from_its_address(office, earlier, pair):
    add_exams(office, "p1")
    import_list(office, earlier)
    office.run("mark", "p1", "amunoz", 9)
    import_list(office, both := f"usuario;correo\namunoz;{ANA}\n")
    assert exam_marks(office, "p1") == {ANA: 9}
    office.run("roster", "--part", *pair)
    assert "mezcla datos" in import_list(office, both, status=1)
    assert roster_of(office).people == {"amunoz": ["amunoz"], ANA: [ANA]}
    assert exam_marks(office, "p1") == {"amunoz": 9}


def test_two_logins_can_be_joined(office):
    add_exams(office, "p1")
    import_list(office, "usuario\nana1\nana2\n")
    office.run("mark", "p1", "ana1", 9)
    office.run("roster", "--join", "ana1", "ana2")
    assert (in_class(office), exam_marks(office, "p1")) == (["ana2"], {"ana2": 9})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--join", JOHN, ANA], f"No se sabe quién es «{JOHN}»"),
        (["--join", ANA, "lperes"], "No se sabe quién es «lperes»"),
        (["--join", ANA, ANA.upper()], "ya son la misma persona"),
        (["--part", ANA, ANA.upper()], "son lo mismo"),
        (["--part", ANA, JOHN], f"No se sabe quién es «{JOHN}»"),
        (["--join", ANA, LUIS, "--staff", "nadie"], "van solos"),
    ],
)
def test_a_wrong_join_or_parting_stores_nothing(nine, options, cause):
    before = nine.course.journal_file.read_bytes()
    assert cause in nine.run("roster", *options, status=1)
    assert nine.course.journal_file.read_bytes() == before


def supposed(tmp_path, events):
    return Roster().follow(Journal(tmp_path / "journal").supposing(events))


def listed_as(id, name="", **entry):
    return [Enrolment(student=id, name=name), Registration(student=id, **entry)]


def test_parting_the_ends_of_a_chain_undoes_only_its_last_join(tmp_path):
    events = [Enrolment(student=id) for id in "abc"]
    events += [Sameness(student="a", other="b", same=True), Sameness(student="b", other="c", same=True)]
    assert supposed(tmp_path, events).people == {"c": ["c", "b", "a"]}
    events.append(Sameness(student="a", other="c", same=False))
    assert supposed(tmp_path, events).people == {"b": ["b", "a"], "c": ["c"]}


def test_deleting_one_of_a_persons_ids_in_formgrader_keeps_them_in_the_class(tmp_path):
    events = [Enrolment(student="a"), *listed_as(ANA), *listed_as(LUIS)]
    events += [Sameness(student="a", other=ANA, same=True), Enrolment(student=ANA, removed=True)]
    assert supposed(tmp_path, events).in_class("a")


def test_an_address_that_an_earlier_release_replaced_can_be_parted(office):
    journal = Journal(office.course.journal_file)
    journal.read()
    journal.add([*listed_as(ANA), Enrolment(student=ANA, email=NEW)], "roster")
    office.run("roster", "--part", ANA, NEW)
    assert roster_of(office).people == {ANA: [ANA], NEW: [NEW]}


@pytest.mark.parametrize(
    ("other", "name", "entry", "alike"),
    [
        (NEW, "MUNOZ, ANA", {"withdrawn": True}, True),
        (NEW, "Ana María Muñoz Ejemplo", {"withdrawn": True}, True),
        (NEW, "Ana Muñoz Ejemplo", {}, True),
        (NEW, "Ana Muñoz Ejemplo", {"document": "11111111H"}, False),
        (NEW, "Ana Muñoz Ejemplo", {"role": "staff"}, False),
        (NEW, "Ana", {"withdrawn": True}, False),
        (NEW, "Ana Muñoz Gil", {"withdrawn": True}, False),
        (NEW, "John Smith", {"withdrawn": True, "document": "1.234.567"}, True),
        (NEW, "John Smith", {"withdrawn": True, "document": "1234567Z"}, False),
        ("ana@otra.example.org", "", {"withdrawn": True}, True),
        ("ana", "", {"withdrawn": True}, True),
        ("ana@otra.example.org", "Ana Gil", {"withdrawn": True}, False),
    ],
)
def test_who_looks_alike(tmp_path, other, name, entry, alike):
    events = listed_as(ANA, "Ana Muñoz Ejemplo", document="01234567L") + listed_as(other, name, **entry)
    roster = supposed(tmp_path, events)
    assert (roster.lookalikes(ANA), roster.lookalikes(other)) == (([other], [ANA]) if alike else ([], []))
    roster = supposed(tmp_path, [*events, Sameness(student=other, other=ANA, same=False)])
    assert roster.lookalikes(ANA) == []


@pytest.mark.parametrize(
    ("name", "document", "alike"),
    [
        ("MUÑOZ, ANA ISABEL", "", True),
        ("Álex Muñoz Ejemplo", "", True),
        ("Álex Muñoz Ejemplo", "11111111H", False),
        ("Álex Muñoz Gil", "", False),
    ],
)
def test_a_newcomer_with_half_the_name_of_someone_who_has_left_looks_alike(tmp_path, name, document, alike):
    events = listed_as(ANA, "Ana Muñoz Ejemplo", document="01234567L", withdrawn=True)
    events += listed_as(NEW, name, document=document, at=datetime(2199, 1, 1, tzinfo=UTC))
    assert supposed(tmp_path, events).lookalikes(ANA) == [NEW] * alike


def test_lookalikes_in_a_large_class(tmp_path):
    events, now = [], datetime.now(UTC)
    for n in range(1200):
        name = f"Nombre{n % 40} García Apellido{n // 40}"
        events += listed_as(f"e{n}@example.org", name, document="PENDIENTE", withdrawn=n % 2 == 0, at=now)
    roster = supposed(tmp_path, [*events, Enrolment(student="otra", name="Nombre7 Apellido0")])
    start = time.process_time()
    found = {id: others for id in roster.students if (others := roster.lookalikes(id))}
    assert found == {"otra": ["e7@example.org"], "e7@example.org": ["otra"]}
    assert time.process_time() - start < 2
