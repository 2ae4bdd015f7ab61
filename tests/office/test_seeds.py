"""Seeds that are the default, shared or somebody else's."""

import json

import pytest

from nnetcourse.exercises import semilla
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.seeds import Seeds
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, grades_of, written
from tests.office.reports import handed_in, section, soup

PEOPLE = {email: name for _, name, email in CLASS}
NAME = "Ana María de la Peña Muñoz-Ejemplo"


def call(name):
    return f"mi_semilla = semilla({name!r})"


def notebook(course, code, last=""):
    stored = json.loads(course.release(XOR).read_bytes())
    next(cell for cell in stored["cells"] if "= semilla(" in "".join(cell["source"]))["source"] = code
    stored["cells"].append({"cell_type": "code", "source": last})
    return json.dumps(stored)


@pytest.fixture(scope="module")
def released(empty_course):
    with opened(empty_course, "test") as term:
        return term.released(XOR)


@pytest.fixture
def faults(empty_course, released, tmp_path):
    def faults(code, names=(NAME,), last="", **files):
        for name, text in ({f"{XOR}.ipynb": notebook(empty_course, code, last)} | files).items():
            written(tmp_path / name, text)
        seeds = Seeds(released)
        seeds.add("ana", list(names), tmp_path)
        return [(notice.fault, notice.written["ana"]) for notice in seeds.notices()]

    return faults


@pytest.mark.parametrize(
    "code",
    [
        *map(call, [NAME, "ana maria de la pena munoz ejemplo", "Peña Muñoz-Ejemplo, Ana María", "Ana Peña"]),
        *map(call, ["Ana M. Peña", "Ana Mª Peña", "AnaPeña", f"{NAME} Segundo"]),
        f"mi_semilla = {semilla(NAME)}",
        'nombre = "Ana Peña"\nmi_semilla = semilla(nombre)',
        'a = "Ana"\nb = "Peña"\nmi_semilla = semilla(f"{a} " + b)',
        '%matplotlib inline\nmi_semilla: int = exercises.semilla(\n    nombre="Ana Peña",\n)  # yo',
        f"# {call('Otra Persona')}\n{call('Nombre Apellidos')}\n{call(NAME)}",
    ],
)
def test_ones_own_name_raises_nothing(faults, code):
    assert faults(code) == []


@pytest.mark.parametrize(
    ("code", "fault", "said"),
    [
        (call("Nombre Apellidos"), "default", "Nombre Apellidos"),
        (call("nombre  apellidos"), "default", "nombre  apellidos"),
        *((call(name), "foreign", name) for name in ("Luis Pérez", "Luis Peña Muñoz", "Ana", "de la", "")),
        ("mi_semilla = semilla(42)", "foreign", "42"),
        ("mi_semilla = 42", "number", "42"),
        (f"{call(NAME)}\nmi_semilla = 7", "number", "7"),
        ("mi_semilla = semilla(input())", "unread", "mi_semilla = semilla(input())"),
        ("mi_semilla = semilla(Ana Peña)", "unread", "mi_semilla = semilla(Ana Peña)"),
        ("mi_semilla = semilla()", "unread", "mi_semilla = semilla()"),
        ("a = a\nmi_semilla = semilla(a)", "unread", "mi_semilla = semilla(a)"),
        ("", "unread", ""),
    ],
)
def test_any_other_seed_is_reported(faults, capsys, code, fault, said):
    assert faults(code) == [(fault, said)]
    assert capsys.readouterr().out == ""


def test_with_no_name_known_none_is_wrong(faults):
    assert faults(call("Luis Pérez"), [""]) == faults(call("Luis Pérez"), [NAME, ""]) == []
    assert faults(call("Nombre Apellidos"), [""]) == [("default", "Nombre Apellidos")]


def test_scratch_after_the_experiments_does_not_count(faults):
    assert faults(call(NAME), last="mi_semilla = 3") == []


def test_a_blank_or_broken_notebook_beside_the_work_does_not_count(faults, empty_course):
    beside = {"a.ipynb": empty_course.release(XOR).read_bytes(), "b.ipynb": "{"}
    assert faults(call(NAME), **beside) == []


def reported(course, folder, codes, **options):
    notebooks = {email: notebook(course, code) for email, code in codes.items()}
    return handed_in(course, folder, PEOPLE, notebooks, **options)


@pytest.mark.parametrize("borrowed", [call("ana muñoz ejemplo"), f"mi_semilla = {semilla(PEOPLE[ANA])}"])
def test_the_report_names_them_and_no_mark_changes(course, tmp_path, borrowed):
    done = reported(course, tmp_path, {ANA: call(PEOPLE[ANA]), LUIS: borrowed, EVA: call("Nombre Apellidos")})
    said = section(done, "semillas")
    assert f"la misma semilla Ana Muñoz Ejemplo {ANA} : «Ana Muñoz Ejemplo» (es su nombre) Luis" in said
    assert said.count("es su nombre") == 1
    assert "Dejó la semilla de ejemplo Eva Ejemplo" in said
    assert set(grades_of(course).values()) == {10}


@pytest.mark.parametrize("name", ["Luis Pérez", "Ana Muñoz", "Ana Muñoz y Luis Pérez"])
def test_a_team_may_use_any_members_name(course, tmp_path, name):
    codes = {ANA: call(name), LUIS: call(name), EVA: call("Eva Ejemplo")}
    assert section(reported(course, tmp_path, codes, teams={ANA: "Rojo", LUIS: "Rojo"}), "semillas") == ""


def test_a_seed_stays_text(course, tmp_path):
    done = reported(course, tmp_path, {ANA: call("<script>\ud800</script>")})
    assert not soup(done.report).select("script")
    assert "No es su nombre Ana Muñoz Ejemplo" in section(done, "semillas")
