"""The official list, against grades worked out by hand."""

from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import outline, policy, policy_edits, stored
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.results.final_grade import Component, Scheme
from nnetcourse.grading.results.standings import Standing
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, written

RULES = f"""
[curso]
tareas = ["examen", "{XOR}"]
[tareas.{XOR}]
peso = 4
[tareas.examen]
externa = true
peso = 6
minimo = 4
[tareas.examen_julio]
externa = true
recupera = "examen"
"""
NOA, IKER, ZOE, TEACHER = (f"{name}@example.org" for name in ("noa", "iker", "zoe", "profe"))
LIST = f"""apellidos;nombre;dni;correo;grupo;estado
Pérez;Luis;2;{LUIS};A;
Muñoz;Ana;01234567L;{ANA};A;
=A1;Eva;3;{EVA};B;
de la Vega;Noa;4;{NOA};B;
Ibarra;Iker;5;{IKER};B;baja
Ochoa;Zoe;6;{ZOE};B;
"""


def marks(office, assignment, rows):
    text = "correo;nota\n" + "".join(f"{who};{mark}\n" for who, mark in rows.items())
    return office.run("mark", assignment, "--from", written(office.folder / "notas.csv", text))


def sheet(office, title="Acta", file="acta"):
    return list(openpyxl.load_workbook(office.course.root / "grades" / f"{file}.xlsx")[title].values)


def official(office):
    office.run("export")
    return {row[3]: row[4:6] for row in sheet(office)[1:]}


def with_rules(office, rules):
    written(policy.path(office.course), rules)
    office.run("roster", written(office.folder / "lista.csv", LIST))


def test_a_term_with_an_exam_a_resit_a_withdrawal_and_a_missed_minimum(office):
    with_rules(office, RULES)
    others = [(104, "Iker Ibarra", IKER), (105, "Profe", TEACHER), (106, "Zoe Ochoa", ZOE)]
    shares = {ANA: 0.9, LUIS: 1, EVA: 0.6, IKER: 1, TEACHER: 1, ZOE: (1,)}
    graded_class(office.course, office.folder, shares, CLASS + others)
    assert set(official(office).values()) == {(None, None)}
    marks(office, "examen", {ANA: 9, LUIS: "3,9", EVA: 2, NOA: "NP", ZOE: 8})
    assert official(office)[EVA] == (3.6, "Suspenso")
    marks(office, "examen_julio", {ANA: 5, EVA: "4,25"})
    assert TEACHER in office.run("export")
    assert [row[:3] + row[4:6] for row in sheet(office)[1:]] == [
        ("A", "Muñoz, Ana", "01234567L", 9, "Sobresaliente"),  # the resit was worse
        ("A", "Pérez, Luis", "2", 4.9, "Suspenso"),  # 4 + 2.34, capped
        ("B", "=A1, Eva", "3", 5, "Aprobado"),  # 2.4 + 2.55
        ("B", "Ochoa, Zoe", "6", None, None),
        ("B", "de la Vega, Noa", "4", None, "No presentado"),
    ]
    remarks = [row[6] for row in sheet(office)]
    assert remarks[2] == "examen: no llega al mínimo de 4. La media, 6,34, queda en 4,9."
    assert "Falta puntuar" in remarks[4]
    assert "examen, 60 %" in str(sheet(office, "Norma"))
    assert [row[3:] for row in sheet(office, "Fuera del acta")[1:]] == [
        (IKER, "Baja"),
        (TEACHER, "No está en la lista"),
    ]
    header, *rows = sheet(office, "Notas", "notas")
    assert header[2:5] == ("examen", XOR, "examen_julio")
    assert {row[1]: row[5] for row in rows} == {ANA: 9, LUIS: 4.9, EVA: 4.95, ZOE: None, NOA: "No presentado"}

    policy_edits.edit(office.course, {("acta", "tope"): 4, ("acta", "presentado"): ["examen"]})
    office.run("mark", "examen", ANA, "--clear")
    office.run("mark", "examen_julio", EVA, "--clear")
    office.run("mark", "examen", EVA, "--clear")
    now = official(office)
    assert [now[id] for id in (ANA, LUIS, EVA)] == [
        (6.6, "Aprobado"),
        (4, "Suspenso"),
        (None, "No presentado"),
    ]
    assert "Nota: 2 → no presentado" in office.run("history", "examen", EVA)
    assert "En la lista de la clase: Muñoz, Ana" in office.run("history")
    assert "es externa" in office.run("due", "examen", "2027-01-10", status=1)
    assert outline.read(office.course).deleted == []


def test_a_notebook_as_a_resit_gives_the_rest_no_zero(office):
    with_rules(office, f'[tareas.examen]\nexterna = true\n[tareas.{XOR}]\nrecupera = "examen"\n')
    marks(office, "examen", {ANA: 3, LUIS: 7, EVA: 2})
    office.run("due", XOR, "2199-01-01")
    graded_class(office.course, office.folder, {ANA: 0.8, EVA: (1,)}, [CLASS[0], CLASS[2]])
    now = official(office)
    assert [now[id] for id in (ANA, LUIS, EVA)] == [(8, "Notable"), (7, "Notable"), (None, None)]


def test_work_from_outside_the_list_gives_no_one_a_zero(office):
    with_rules(office, RULES.replace("minimo = 4", ""))
    marks(office, "examen", {ANA: 6, LUIS: 5})
    graded_class(office.course, office.folder, {TEACHER: 1}, [(105, "Profe", TEACHER)])
    assert official(office)[ANA] == (6, "Aprobado")
    twin = "otra@example.org"
    graded_class(office.course, office.folder, {twin: 1}, [(101, "Ana Muñoz", twin)])
    marks(office, XOR, {LUIS: 10})
    now = official(office)
    assert (now[ANA], now[LUIS]) == ((None, None), (7, "Notable"))


def test_next_year_has_the_rules_and_none_of_the_people(office):
    with_rules(office, RULES)
    marks(office, "examen", {LUIS: 5})
    written(policy.path(office.course), RULES + f'notas."{ANA}" = {{ nota = 7 }}\n')
    stored.save(office.course.identity_file, replace(office.course.identity, format=2))
    new = init(office.folder / "siguiente", previous=office.course.root, only=[XOR]).course
    assert policy.load(new).of("examen_julio").resits == "examen"
    assert not [
        p
        for p in new.root.rglob("*")
        if p.is_file() and any(x.encode() in p.read_bytes() for x in (ANA, LUIS))
    ]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("[tareas.examen]\npeso = 2", "externa = true"),
        (f"[tareas.{XOR}]\nexterna = true", "tiene un cuaderno"),
        (RULES + "peso = 2", "tiene los de «examen»"),
        (RULES.replace('= "examen"', '= "exmen"'), "«exmen» no existe"),
        (RULES.replace('= "examen"', '= "examen_julio"'), "a su vez"),
        (RULES.replace("minimo = 4", "minimo = 40"), "entre 0 y 10"),
        ("[acta]\ntope = 4.95", "entre 0 y 4.9"),
    ],
    ids=lambda value: "",
)
def test_a_wrong_rule_is_named(office, rules, cause):
    written(policy.path(office.course), rules)
    assert cause in office.run("export", status=1)


def final(weights, grades, minimum=0):
    parts = tuple(Component(str(i), weight, minimum * (i == 0)) for i, weight in enumerate(weights))
    own = {str(i): Standing(Student("a"), "calificada", 10, grade) for i, grade in enumerate(grades)}
    return Scheme(parts, 4.9, frozenset(own)).final(own, datetime.now(UTC))


@pytest.mark.parametrize(
    ("grades", "minimum", "expected"),
    [
        ((4.95, 4.95), 0, (5, "Aprobado")),
        ((4.95, 4.94), 0, (4.9, "Suspenso")),
        ((6.95, 6.95), 0, (7, "Notable")),
        ((8.94, 8.94), 0, (8.9, "Notable")),
        ((4, 10), 4, (7, "Notable")),
        ((3.99, 10), 4, (4.9, "Suspenso")),
        ((3, 6.9), 4, (4.9, "Suspenso")),
        ((3, 3), 4, (3, "Suspenso")),
        ((0, 0), 0, (0, "Suspenso")),
    ],
)
def test_at_the_edges(grades, minimum, expected):
    result = final((1, 1), grades, minimum)
    assert (result.grade, result.label) == expected


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 200)), min_size=1, max_size=5))
def test_any_grade_is_the_exact_mean_rounded_half_up(parts):
    weights, grades = [w for w, _ in parts], [Fraction(g, 20) for _, g in parts]
    mean = sum(w * g for w, g in zip(weights, grades, strict=True)) / sum(weights)
    assert final([w / 10 for w in weights], map(float, grades)).grade == int(10 * mean + Fraction(1, 2)) / 10
