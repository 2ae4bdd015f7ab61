"""Deadlines, and what a person writes in ``curso.toml``."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from nnetcourse.grading.course import dates, policy
from nnetcourse.grading.course.gradebook import stock
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class

MADRID = ZoneInfo("Europe/Madrid")


@pytest.fixture
def office(office):
    """Three perfect hand-ins, two days late."""
    graded_class(
        office.course, office.folder, {ANA: 1, LUIS: 1, EVA: 1}, [(*p, "2026-10-07 10:00") for p in CLASS]
    )
    return office


def append(office, text):
    path = policy.path(office.course)
    path.write_text(f"{path.read_text('utf-8')}\n{text}\n", "utf-8")


def test_several_students_are_extended_at_once_or_none_is(office):
    office.run("due", XOR, "2026-10-07", "--student", ANA, "--student", "nadie@x.org", status=1)
    assert office.grades() == {ANA: 8, LUIS: 8, EVA: 8}
    office.run("due", XOR, "2026-10-07", "--student", ANA, "--student", LUIS)
    assert office.grades() == {ANA: 10, LUIS: 10, EVA: 8}


def test_a_deadline_set_in_formgrader_counts_and_is_told(office):
    with stock(office.course) as gradebook:
        gradebook.update_or_create_assignment(XOR, duedate="2026-10-06 21:59:00 UTC")
    assert office.run("export").count("8 → 9") == 3


@pytest.mark.parametrize(
    ("line", "command"),
    [
        (f'prorrogas."{ANA}" = 2026-10-07', "nnetcourse due"),
        (f'notas."{ANA}".nota = 5', "nnetcourse mark"),
        ("puntos.epoca = 0", "nnetcourse reweight"),
    ],
)
def test_a_decision_in_the_file_is_an_error_that_names_its_command(office, line, command):
    append(office, line)
    said = office.run("export", XOR, status=1)
    assert f"En curso.toml, tareas.{XOR}" in said
    assert command in said
    assert office.grades() == {ANA: 8, LUIS: 8, EVA: 8}


@pytest.mark.parametrize(
    "rules",
    [
        f"[tareas]\n{XOR}.peso = 2\nexamen.externa = true\n[acta]\ntope = 4\n",
        f"tareas.{XOR}.peso = 2\ntareas.examen.externa = true\nacta.tope = 4\n",
        f"[tareas]\n{XOR} = {{ peso = 2 }}\nexamen = {{ externa = true }}\n[acta]\ntope = 4\n",
        f"[tareas.examen]\nexterna = true\n[acta]\ntope = 4\n[tareas.{XOR}]\npeso = 2\n",
    ],
)
def test_commands_edit_the_file_however_its_tables_are_written(office, rules):
    policy.path(office.course).write_text(f"# Mis normas.\n{rules}", "utf-8")
    office.run("late", XOR, "--per-day", "25")
    office.run("late", "--grace", "5")
    office.marks("examen", {ANA: 8})
    office.run("rename", "examen", "final")
    now = policy.load(office.course)
    assert (now.weight(XOR), now.outside, now.final.cap, now.late.grace) == (2, ["final"], 4, 5)
    assert policy.written(office.course).startswith("# Mis normas.")
    assert office.finals()[ANA] == 6  # (2 × 5 + 8) / 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.encode("cp1252"), "UTF-8"),
        (lambda text: text.encode("utf-16"), "UTF-16"),
        (
            lambda text: text.replace("formato = 1", 'formato = "1"').encode(),
            "formato debe ser el número 1, sin comillas",
        ),
        (lambda text: text.replace("Europe/Madrid", "Europe").encode(), "zona_horaria"),
        (lambda text: f'{text}desde = "2026-10-07"'.encode(), "una fecha sin comillas"),
        (lambda text: f"{text}minimo = 11".encode(), "entre 0 y 10"),
        (lambda text: f"{text}archivos = {'[' * 2000}{']' * 2000}".encode(), "demasiados corchetes"),
    ],
)
def test_a_faulty_file_is_explained_and_left_untouched(office, change, cause):
    path = policy.path(office.course)
    path.write_bytes(content := change(path.read_text("utf-8")))
    assert cause in office.run("late", "--per-day", "5", status=1)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"2026-10-05 23:59 {zone}"
            for zone in ("UTC+2", "GMT+2", "UTC+02:00", "+02:00", "CEST", "Europe/Paris")
        ),
        *("2026-10-05 16:59 UTC-5", "2026-10-05 21:59 UTC", "2026-10-05T21:59Z", "2026 10 05", "20261005"),
        *(
            "5 10 2026",
            "05 10 2026 23:59",
            "5-10-26",
            "5.10.2026",
            "5 / 10 / 2026",
            "23:59 5 10 2026",
            "5 oct 2026",
        ),
    ],
)
def test_a_date_is_read_as_it_is_meant(text):
    assert dates.parse(
        text, MADRID, otherwise=datetime.max.time().replace(second=0, microsecond=0)
    ) == datetime(2026, 10, 5, 21, 59, tzinfo=UTC)


def test_the_command_reads_dates_so_and_refuses_a_zone_that_it_does_not_know(office):
    for text in ("2026-10-05 23:59 UTC+2", "5 10 2026"):
        assert "lunes, 5 de octubre de 2026, 23:59" in office.run("due", XOR, text)
    assert "no se entiende" in office.run("due", XOR, "2026-10-05 23:59 EST", status=1)


def test_the_grace_period_and_the_last_day_end_where_they_say():
    rule, due = (
        policy.LatePolicy(por_dia=10, margen=15, max_dias=2),
        datetime(2026, 10, 5, 23, 59, tzinfo=MADRID),
    )
    lost = {
        minutes: rule.share(rule.days(due + timedelta(minutes=minutes), due))
        for minutes in (15, 16, 2880, 2881)
    }
    assert lost == {15: 0, 16: 0.1, 2880: 0.2, 2881: 1}
