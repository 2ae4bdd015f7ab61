"""What a later class list keeps: groups under other names, withdrawals and roles."""

import io

import pytest

from nnetcourse import console
from nnetcourse.grading.course.events import Renaming
from nnetcourse.grading.course.term import lock
from nnetcourse.grading.results.changes import opened
from tests.office.helpers import ANA, EVA, LUIS, XOR, graded_class
from tests.term.people import import_list, in_class, roster_of

NOA, PROF = "noa@example.org", "prof@example.org"
PEOPLE = f'Ana,"Muñoz Ejemplo",{ANA},"Lab 1"\nLuis,Pérez,{LUIS},"Lab 2"\nPaula,Ficticia,{PROF},\n'
EXPORT = f'\ufeffNombre,Apellido(s),"Dirección de correo",Grupos\n{PEOPLE}'
CATALAN = f'\ufeffNom,Cognoms,"Adreça electrònica",Grups\n{PEOPLE}'
ENGLISH = f'\ufeff"First name","Last name","Email address",Groups\n{PEOPLE}'


def groups(*names):
    """A list with Ana, Luis, Eva and Noa in these groups; or only the first of them."""
    rows = zip((ANA, LUIS, EVA, NOA), names, strict=False)
    return "correo;grupo\n" + "".join(f"{who};{group}\n" for who, group in rows)


def renamings(office):
    with opened(office.course, "test") as term:
        return [event.names for event in term.journal.events if isinstance(event, Renaming)]


def roles(office):
    roster = roster_of(office)
    return [roster.role(id) for id in (ANA, LUIS, PROF)]


@pytest.mark.parametrize(("old", "new"), [("B", "Grupo B"), ("Grup B", "b"), ("Lab 1", "Lunes")])
def test_a_group_keeps_its_deadline_under_another_name(office, old, new):
    import_list(office, groups(old, old, "A"))
    office.run("due", XOR, "2026-10-02")
    office.run("due", XOR, "2026-10-05", "--group", old)
    graded_class(office.course, office.folder, dict.fromkeys([ANA, LUIS, EVA], 0.8))
    said = import_list(office, groups(new, new, "A", new))
    assert f"El grupo «{old}» se llama ahora «{new}»" in said
    assert "Cambian" not in said
    assert office.grades() == {ANA: 8, LUIS: 8, EVA: 5.6, NOA: "sin_entrega"}
    assert f"Plazo de «{new}»" in office.run("due", XOR)
    assert "no cambia" in import_list(office, groups(new, new, "A", new))


@pytest.mark.parametrize(
    ("before", "after", "renamed", "moved"),
    [
        (["L1", "L1", "L1", "L2"], ["Lunes", "Lunes", "L2", "L2"], [{"L1": "Lunes"}], 1),
        (
            ["T, L1", "T, L1", "T, L2"],
            ["Aula, X", "X, Aula", "Aula, Y"],
            [{"T": "Aula", "L1": "X", "L2": "Y"}],
            0,
        ),
        (["L1", "L1", "L1", "L1"], ["X", "X", "Y", "Y"], [], 4),
        (["L1", "L2", "L3", "L4"], ["X", "X", "X", "X"], [], 4),
        (["A", "A", "B", "B"], ["B", "B", "A", "A"], [], 4),
        (["A, B", "A, B"], ["X, Y", "X, Y"], [], 2),
    ],
    ids=["one moves", "several each", "split", "merged", "swapped", "no telling"],
)
def test_a_successor_has_most_of_the_same_members(office, before, after, renamed, moved):
    import_list(office, groups(*before))
    said = import_list(office, groups(*after))
    assert (renamings(office), said.count("→")) == (renamed, moved)


def test_a_part_of_a_group_renames_it_only_by_its_spelling(office):
    import_list(office, groups("B", "B"))
    import_list(office, groups("Grupo B"), "--add")
    assert (roster_of(office)[LUIS].group, roster_of(office).group("b")) == ("Grupo B", "Grupo B")
    assert "Grupo B → Lunes" in import_list(office, groups("Lunes"), "--add")
    assert roster_of(office)[LUIS].group == "Grupo B"


def test_one_who_leaves_as_the_group_is_renamed_comes_back_to_it(office):
    import_list(office, groups("L1", "L1", "L1"))
    import_list(office, groups("Lunes", "Lunes"))
    import_list(office, f"correo\n{EVA}\n", "--add")
    assert (roster_of(office)[EVA].group, in_class(office)) == ("Lunes", [ANA, EVA, LUIS])


def test_a_group_with_a_deadline_does_not_vanish_in_silence(office):
    import_list(office, groups("A", "B", "C"))
    office.run("due", XOR, "2026-10-09", "--group", "B")
    said = import_list(office, groups("A", "A", "A"))
    assert f"«B» desaparece, y tiene un plazo propio en «{XOR}»" in said
    assert "«C»" not in said
    import_list(office, groups("B", "B", "B"))
    assert renamings(office) == []


def test_a_list_with_no_states_brings_back_only_the_missing(office):
    import_list(office, f"correo;estado\n{ANA};\n{LUIS};baja\n{EVA};\n")
    import_list(office, f"correo\n{ANA}\n")
    assert in_class(office) == [ANA]
    said = import_list(office, f"correo\n{ANA}\n{LUIS}\n{EVA}\n")
    assert f"Siguen de baja, porque esta lista no dice su estado: {LUIS}. Para darles de alta" in said
    assert in_class(office) == [ANA, EVA]
    import_list(office, f"correo;estado\n{LUIS};activo\n", "--add")
    assert in_class(office) == [ANA, EVA, LUIS]


def test_a_list_with_no_roles_leaves_the_staff_as_they_are(office):
    import_list(office, f"correo;rol\n{ANA};Estudiante\n{PROF};Profesor\n")
    for content in (f"correo\n{ANA}\n{PROF}\n", f"correo\n{ANA}\n"):
        assert "1 estudiante, y 0 bajas. Del profesorado, 1 persona.\nLa lista no cambia" in import_list(
            office, content
        )
        assert in_class(office) == [ANA]
    import_list(office, f"correo;rol\n{PROF};Estudiante\n", "--add")
    assert in_class(office) == [ANA, PROF]


@pytest.mark.parametrize(
    "content",
    [EXPORT, CATALAN, ENGLISH, EXPORT.replace("Grupos", "GRUPOS,Ciudad")],
    ids=["es", "ca", "en", "edited"],
)
def test_moodles_export_does_not_say_who_teaches(office, content):
    assert "roster --staff PERSONA" in import_list(office, content)
    assert roles(office) == ["unknown"] * 3
    entry = roster_of(office).registered[ANA]
    assert (entry.surnames, entry.given_name, entry.group) == ("Muñoz Ejemplo", "Ana", "Lab 1")
    assert f"Profesorado (1): Paula Ficticia ({PROF})" in office.run("roster", "--staff", PROF)
    assert "--staff" not in import_list(office, content)
    assert (roles(office), in_class(office)) == (["student", "student", "staff"], [ANA, LUIS])
    assert [line.split()[-1] for line in office.run("roster").splitlines()[:3]] == [ANA, LUIS, "profesorado"]


def test_another_list_with_no_roles_is_of_students(office):
    assert "--staff" not in import_list(office, f"Nombre,Apellidos,Correo,Grupos\n{PEOPLE}")
    assert roles(office) == ["student"] * 3


def test_only_newcomers_are_of_unknown_role(office):
    import_list(office, f"correo\n{ANA}\n")
    import_list(office, EXPORT)
    assert roles(office) == ["student", "unknown", "unknown"]
    office.run("roster", "--staff", "nadie")
    assert roles(office) == ["student"] * 3


def test_the_staff_can_be_named_with_the_file(office):
    assert "No se sabe quién es" in import_list(office, EXPORT, "--staff", "x@example.org", status=1)
    assert "solo una" in import_list(office, EXPORT, "--staff", "nadie", "--staff", PROF, status=1)
    assert in_class(office) == []
    assert "Altas (1)" in import_list(office, EXPORT, "--staff", PROF, "--staff", "Luis Pérez")
    assert roles(office) == ["student", "staff", "staff"]


def test_naming_the_staff_makes_no_class_list(office):
    graded_class(office.course, office.folder, {})
    office.run("roster", "--staff", EVA)
    assert in_class(office) == [ANA, LUIS]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (f"profe\n{PROF}, {LUIS}\n", ["student", "staff", "staff"]),
        ("Nadie\n", ["student"] * 3),
        ("\n", ["unknown"] * 3),
    ],
)
def test_a_terminal_is_asked_who_teaches_with_the_course_unlocked(office, monkeypatch, typed, expected):
    def ask(question, ask=console.ask):
        with lock(office.course.private / ".journal.lock", 0, "The course is locked."):
            return ask(question)

    monkeypatch.setattr("sys.stdin", Terminal(typed))
    monkeypatch.setattr(console, "ask", ask)
    assert "¿Quién es del profesorado?" in import_list(office, EXPORT)
    assert roles(office) == expected


def test_a_list_in_catalan(office):
    rows = [
        "Cognoms, nom;Correu electrònic;Grup;Estat;Rols",
        f"Muñoz, Ana;{ANA};Sense grups;Activa;Estudiant",
        f"Pérez, Luis;{LUIS};A;Suspès;Estudiant",
        f"Gil, Eva;{EVA};A;Matrícula anul·lada;Alumne",
        f"Ficticia, Paula;{PROF};No hi ha grups;Actiu;Professor no editor",
    ]
    assert "1 estudiante, y 2 bajas. Del profesorado, 1" in import_list(office, "\n".join(rows))
    assert (in_class(office), roster_of(office)[ANA].group) == ([ANA], "")


def test_columns_with_other_titles_can_be_named(office):
    content = f"Persona;Buzón;Aula;Grupo\nMuñoz, Ana;{ANA};B;Grado\n"
    assert "«Persona», «Buzón», «Aula», «Grupo»" in import_list(office, content, status=1)
    import_list(office, content, "--column=correo=Buzón", "--column=grupo=aula", "--column=nombre=Persona")
    entry = roster_of(office).registered[ANA]
    assert (entry.surnames, entry.given_name, entry.group) == ("Muñoz", "Ana", "B")
    assert "que falta" in office.run("roster", "--column=correo=Buzón", status=1)
