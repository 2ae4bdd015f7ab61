"""Lateness, voiding and marks by hand. tarea0_xor is worth 1 + 2 + 3 + 2 points, and 2 for its question."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.late import late
from nnetcourse.grading.commands.mark import mark as give
from nnetcourse.grading.commands.reweight import reweight
from nnetcourse.grading.course import policy
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.spanish import rounded
from tests.office.helpers import (
    ANA,
    CLASS,
    EVA,
    LUIS,
    XOR,
    graded_class,
    grades_of,
    marks_of,
    pretend_graded,
    published,
    rows_of,
    written,
)

# In time to the minute; a minute late, though still the 5th in UTC; and three days begun.
TIMES = ["lunes, 5 de octubre de 2026, 23:59", "martes, 6 de octubre de 2026, 00:00", "2026-10-08 12:00"]
TIMED = [(*person, time) for person, time in zip(CLASS, TIMES, strict=True)]


@pytest.fixture
def late_class(course, tmp_path):
    graded_class(course, tmp_path, {ANA: 1, LUIS: 1, EVA: (1,)}, TIMED)
    due(course, XOR, "5/10/2026")
    return course


def test_the_grades_file(course, tmp_path):
    people = [*CLASS, (104, "Gil Ejemplo", "gil@example.org", "-"), (105, "Noa Ejemplo", "noa@example.org")]
    graded_class(course, tmp_path, {ANA: 0.75, LUIS: (1,), EVA: "Solo hay un PDF."}, people)
    rows = rows_of(published(course, XOR).grades)
    assert [[row[key] for key in ("estudiante", "puntos", "maximo", "nota", "estado")] for row in rows] == [
        [ANA, "7.5", "10", "7.5", "calificada"],
        [EVA, "", "10", "", "revisar"],
        ["gil@example.org", "", "10", "", "sin_entrega"],
        [LUIS, "8", "10", "", "pendiente"],
        ["noa@example.org", "", "10", "", "revisar"],
    ]
    assert rows[1]["motivo"] == "Solo hay un PDF."
    assert "nnetcourse grade" in rows[4]["motivo"]


def test_a_submission_changed_since_grading_has_no_grade(late_class):
    written(late_class.submitted(ANA, XOR) / f"{XOR}.ipynb", "otro")
    assert marks_of(late_class)[ANA].state == "revisar"


def test_points_changed_in_the_notebook_since_grading_give_no_grade(late_class):
    with stock(late_class) as gradebook:
        gradebook.update_or_create_grade_cell("epoca-test", XOR, XOR, max_score=4)
    assert marks_of(late_class)[ANA].state == "revisar"


def test_lateness_is_noted_but_free_until_a_policy_is_stated(late_class):
    mark = marks_of(late_class)[LUIS]
    assert (mark.grade, mark.motive) == (10, "1 día de retraso: sin descuento.")


def test_the_penalty_is_on_the_final_total_in_the_courses_zone(late_class):
    changes = late(late_class, per_day=10).changes
    assert {change.student.id for change in changes} == {LUIS, EVA}
    give(late_class, XOR, EVA, 2, "pregunta-1")
    assert grades_of(late_class) == {ANA: 10, LUIS: 9, EVA: 7}
    with stock(late_class) as gradebook:
        assert gradebook.find_assignment(XOR).duedate == datetime(2026, 10, 5, 21, 59)


def test_another_zone(course):
    late(course, timezone="America/Bogota")
    due(course, XOR, "2026-10-05 23:59")
    with stock(course) as gradebook:
        assert gradebook.find_assignment(XOR).duedate == datetime(2026, 10, 6, 4, 59)


def test_a_day_is_a_day_when_the_clocks_change(course):
    zone, rule = policy.load(course).zone, policy.LatePolicy()
    moment = datetime(2026, 10, 24, 23, 59, tzinfo=zone)
    assert rule.days(datetime(2026, 10, 25, 23, 59, 59, tzinfo=zone).astimezone(UTC), moment) == 1


def test_grace_and_the_last_day(late_class):
    late(late_class, per_day=10, grace=15, max_days=2)
    marks = marks_of(late_class)
    assert (marks[LUIS].grade, marks[EVA].points) == (10, 0)


def test_an_extension_is_one_students(late_class):
    late(late_class, per_day=10)
    (change,) = due(late_class, XOR, "2026-10-07", ["EVA@example.org"]).changes
    assert (change.before, change.after) == ("5,6 (provisional)", "7,2 (provisional)")
    (change,) = due(late_class, XOR, students=[EVA], clear=True).changes
    assert change.after == "5,6 (provisional)"


def test_nbgraders_own_extension_counts(late_class):
    late(late_class, per_day=10)
    with stock(late_class) as gradebook:
        gradebook.grant_extension(XOR, LUIS, minutes=1)
    assert grades_of(late_class)[LUIS] == 10


@given(st.floats(0, 100), st.floats(0, 600), st.integers(-9999, 99999), st.integers(0, 9999))
def test_later_never_costs_less(per_day, grace, minutes, more):
    rule, moment = (
        policy.LatePolicy(por_dia=per_day, margen=grace, max_dias=7),
        datetime(2026, 10, 5, tzinfo=UTC),
    )
    sooner, later = (
        rule.share(rule.days(moment + timedelta(minutes=m), moment)) for m in (minutes, minutes + more)
    )
    assert 0 <= sooner <= later <= 1
    assert sooner == 0 or minutes > grace


def test_halves_round_up():
    assert [rounded(4.995), rounded(1.005), rounded(0.1 + 0.2)] == [5, 1.01, 0.3]


@pytest.fixture
def one_failed(course, tmp_path):
    """Luis has nothing in ``gradientes`` (3 points), and all the rest; Eva has only that."""
    graded_class(course, tmp_path, {ANA: 1, LUIS: 1, EVA: 0})
    give(course, XOR, LUIS, 0, "gradientes")
    give(course, XOR, EVA, 3, "gradientes")
    return course


def test_voiding_shows_whose_grade_changes(one_failed):
    said = str(reweight(one_failed, XOR, "gradientes", 0))
    assert f"({LUIS}): 7 → 10" in said
    assert f"({EVA}): 3 → 0" in said
    assert ANA not in said
    assert [row["maximo"] for row in rows_of(one_failed.root / "grades" / f"{XOR}.csv")] == ["7"] * 3
    assert "anulado" in one_failed.feedback(LUIS, XOR).read_text("utf-8")
    reweight(one_failed, XOR, "gradientes", None)
    assert grades_of(one_failed) == {ANA: 10, LUIS: 7, EVA: 3}


def test_reweighting_and_a_trial_of_it(one_failed):
    trial = reweight(one_failed, XOR, "gradientes", 7, dry_run=True)
    assert grades_of(one_failed) == {ANA: 10, LUIS: 7, EVA: 3}
    assert reweight(one_failed, XOR, "gradientes", 7).changes == trial.changes
    assert grades_of(one_failed) == {ANA: 10, LUIS: 5, EVA: 5}


def test_a_voided_question_awaits_no_mark(late_class):
    reweight(late_class, XOR, "pregunta-1", 0)
    assert grades_of(late_class)[EVA] == 10


def test_a_grade_by_hand_lapses_when_the_submission_changes(course, tmp_path):
    graded_class(course, tmp_path, {ANA: "Solo hay un PDF."})
    give(course, XOR, ANA, 6.5, comment="Corregido en papel.")
    assert grades_of(course)[ANA] == 6.5
    assert "Corregido en papel." in course.feedback(ANA, XOR).read_text("utf-8")
    written(course.submitted(ANA, XOR) / f"{XOR}.ipynb", "otro")
    pretend_graded(course, XOR, {ANA: 1})
    assert marks_of(course)[ANA].state == "revisar"
    give(course, XOR, ANA, clear=True)
    assert grades_of(course)[ANA] == 10


def test_formgraders_flag_and_extra_credit(late_class):
    with stock(late_class) as gradebook:
        gradebook.find_submission_notebook(XOR, XOR, LUIS).flagged = True
        gradebook.find_grade("epoca-test", XOR, XOR, ANA).extra_credit = 1
        gradebook.db.commit()
    marks = marks_of(late_class)
    assert (marks[LUIS].state, marks[ANA].points, marks[ANA].grade) == ("revisar", 11, 10)


def test_a_wrong_request_names_its_cause_and_changes_nothing(late_class):
    before = policy.path(late_class).read_bytes()
    for cause, function, arguments in [
        ("no se entiende como fecha", due, (XOR, "el lunes")),
        ("posterior al plazo", due, (XOR, "2026-10-01", [ANA])),
        ("Puede ser: Ana", due, (XOR, "2026-10-09", ["Ana"])),
        ("entre 0 y 100", late, (150,)),
        ("zona_horaria no puede ser «Madrid»", late, (None, None, None, "Madrid")),
        ("Tiene: sigmoide", reweight, (XOR, "sigmoid", 0)),
        ("de 0 a 10", give, (XOR, ANA, 75)),
        ("de 0 a 2", give, (XOR, ANA, 15, "pregunta-1")),
    ]:
        with pytest.raises(CourseError, match=cause):
            function(late_class, *arguments)
    assert policy.path(late_class).read_bytes() == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[retraso]\npor_día = 10", "no se entiende"),
        ("[retraso]\npordia = 10", "no admite «pordia»"),
        ('[retraso]\npor_dia = "10 %"', "debe ser un número"),
        ("[tareas.tarea1]\npeso = 2", "«tarea1» no existe"),
        ("[tareas.tarea0_xor]\npeso = nan", "debe ser un número"),
        ("formato = 2", "formato debe ser el número 1"),
    ],
)
def test_a_slip_in_the_settings_is_refused(empty_course, text, cause):
    with pytest.raises(CourseError, match=cause):
        policy.load(empty_course, text)


def test_a_new_rule_is_written_beside_the_others_and_says_whose_it_is(late_class):
    late(late_class, max_days=5)
    written = policy.path(late_class).read_text("utf-8")
    assert "margen = 0\nmax_dias = 5" in written
    assert f"Norma de «{XOR}»" in str(late(late_class, max_days=0, assignment=XOR))
