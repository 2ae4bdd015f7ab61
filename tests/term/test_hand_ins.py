"""Which hand-in counts, and from when, however the files are collected."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.handins import counting
from tests.grading.helpers import needs_isolation
from tests.office.helpers import ANA, LUIS, ROOT, XOR, marks_of, written
from tests.term.helpers import THREE_DAYS_LATE, TWO_DAYS_LATE

pytestmark = needs_isolation


@pytest.fixture
def resubmitted(office):
    """Ana's first notebook lacked ``epoca``. Her second is right, and two days late: an 8."""
    first = office.hand_in({ANA: office.notebook("Primera.", epoca="")})
    office.mark(ANA, 1)
    second = office.hand_in({ANA: office.notebook("Segunda.")}, TWO_DAYS_LATE)
    office.mark(ANA, 2)
    assert office.grades()[ANA] == 8
    return first, second


def test_old_and_mismatched_files_change_nothing(office, resubmitted):
    (old_zip, old_sheet), (new_zip, new_sheet) = resubmitted
    for files in (
        (new_zip, old_sheet),
        (old_zip, new_sheet),
        (old_zip, old_sheet),
        (old_zip,),
        (new_zip, new_sheet),
    ):
        assert "Notas que cambian" not in office.collect(*files)
        assert office.grades()[ANA] == 8
        assert "Segunda." in (office.course.submitted(ANA, XOR) / f"{XOR}.ipynb").read_text()


def test_an_answer_that_comes_back_has_its_mark_and_its_time(office, resubmitted):
    said = office.collect(*office.download({ANA: office.notebook("Primera.", epoca="")}, THREE_DAYS_LATE))
    assert office.grades()[ANA] == 1 + 2 + 3 + 1
    assert "8 → sin corregir" in said
    assert "8 → 7" in said


def test_replace_makes_an_old_zip_count(office, resubmitted):
    office.collect(*resubmitted[0], "--replace")
    assert office.grades()[ANA] == 7


def test_replace_settles_a_doubt_and_keeps_the_first_arrival(office, resubmitted):
    (old_zip, _), (new_zip, _) = resubmitted
    _, sheet = office.download({ANA: ""}, THREE_DAYS_LATE)
    office.collect(old_zip, sheet)
    office.collect(new_zip, sheet)
    assert office.grades()[ANA] == "revisar"
    office.collect(new_zip, sheet, "--replace")
    assert office.grades()[ANA] == 8


def test_a_new_zip_with_an_old_worksheet_gets_no_grade_until_its_own_comes(office):
    _, old_sheet = office.hand_in({ANA: office.notebook(epoca="")})
    office.mark(ANA, 2)
    new_zip, new_sheet = office.download({ANA: office.notebook()}, TWO_DAYS_LATE)
    for files in ((new_zip,), (new_zip, old_sheet)):
        assert "a la vez" in office.collect(*files)
        assert office.grades()[ANA] == "revisar"
    office.collect(new_zip, new_sheet)
    assert office.grades()[ANA] == 8


@pytest.mark.parametrize("saved_again", [False, True])
def test_the_same_notebook_again_after_the_deadline_is_not_late(office, saved_again):
    notebook = office.notebook()
    office.hand_in({ANA: notebook})
    office.mark(ANA, 1.5)
    if saved_again:
        notebook = json.dumps(json.loads(notebook) | {"metadata": {"abierto": 2}}, indent=1)
    office.hand_in({ANA: notebook}, "2026-10-06 10:00")
    office.run("export", XOR)
    assert office.grades()[ANA] == 9.5
    assert ",9.50," in (office.course.root / "grades" / f"{XOR}_moodle.csv").read_text("utf-8")


@pytest.mark.parametrize("collected_between", [False, True])
def test_nor_is_it_on_the_hub(office, monkeypatch, collected_between):
    def submit(number):
        now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
        folder = office.folder / office.course.identity.course_id / "inbound" / f"ana+{XOR}+{now}+{number}"
        written(folder / f"{XOR}.ipynb", office.notebook())
        written(folder / "submission_secret.txt", f"secreto{number}")
        return folder

    written(office.folder / "nbgrader_config.py", f"c.Exchange.root = {str(office.folder)!r}")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(office.folder))
    office.run("due", XOR, (datetime.now(UTC) - timedelta(days=1, hours=1)).isoformat())
    first = submit(1)
    last_change = "nnetcourse.grading.intake.inbox._last_change"
    monkeypatch.setattr(last_change, lambda folder: datetime.now(UTC) - timedelta(days=2 * (folder == first)))
    if collected_between:
        office.run("collect", XOR)
    submit(2)
    office.run("collect", XOR)
    office.run("grade", XOR)
    office.mark("ana", 1.5)
    assert office.grades()["ana"] == 9.5


def test_times_read_in_the_wrong_zone_are_put_right_by_collecting_again(office):
    files = office.hand_in({ANA: office.notebook("")}, "2026-10-06 01:00")
    office.run("late", "--timezone", "America/Bogota")
    office.run("due", XOR, "2026-10-05 23:59")
    assert office.grades()[ANA] == 8
    office.collect(*files)
    assert office.grades()[ANA] == 7.2


def test_a_deleted_folder_is_withdrawn_but_a_lost_submitted_is_rebuilt(office):
    files = office.hand_in({ANA: office.notebook(), LUIS: office.notebook("")})
    office.mark(ANA, 2)
    shutil.rmtree(office.course.root / "submitted")
    assert "Notas que cambian" not in office.run("grade", XOR)
    shutil.rmtree(office.course.submitted(ANA, XOR))
    assert "10 → sin_entrega" in office.run("grade", XOR)
    office.collect(*files)
    assert (office.grades()[ANA], office.grades()[LUIS]) == (10, 8)


def test_a_repair_by_hand_counts_until_the_student_hands_in_again(office):
    files = office.hand_in({ANA: "{"})
    written(office.course.submitted(ANA, XOR) / f"{XOR}.ipynb", office.notebook(""))
    office.collect(*files)
    assert office.grades()[ANA] == 8
    written(office.course.submitted(ANA, XOR) / "timestamp.txt", "2026-10-06 12:00:00 America/Bogota")
    assert "8 → 7,2" in office.run("grade", XOR)
    office.hand_in({ANA: office.notebook("", epoca="")}, TWO_DAYS_LATE)
    assert office.grades()[ANA] == 4.8


def _outcome(claims):
    """Claims such as ``A1``: work A, with a worksheet of day 1."""
    now = counting(
        HandIn(files=w, work=w, number=1, time=datetime(2026, 10, int(d), tzinfo=UTC)) for w, d in claims
    )
    return "revisar" if now.doubt else f"{now.hand_in.work}{now.hand_in.time.day}"


@pytest.mark.parametrize(
    ("claims", "outcome"),
    {
        "A1 B2 C3": "C3",
        "A1 A2 A3": "A1",
        "A1 B2 A3": "A1",
        "A1 B2 B3": "B2",
        "A1 B1": "revisar",
        "A1 B1 B2": "B2",
        "A1 A2 B2": "B2",
        "A1 B1 C2": "C2",
        "A1 B2 C2": "revisar",
        "A1 B2 C2 C3": "C3",
    }.items(),
)
def test_the_order_of_collecting_does_not_matter(claims, outcome):
    assert {_outcome(order) for order in permutations(claims.split())} == {outcome}


@pytest.mark.parametrize("claims", ["A1 A2 B1 B2", "A1 B2 A3 B3", "A1 A2 B2 B3"])
def test_what_cannot_be_told_is_not_guessed(claims):
    assert _outcome(claims.split()) == "revisar"


def test_the_worked_example_of_the_docs(office):
    page = (ROOT / "docs" / "grading-internals.md").read_text("utf-8")
    table = page[page.index("| What happens") :].split("\n\n")[0].splitlines()[2:]
    expected = [float(row.split(" | ")[2].split()[-1].replace(",", ".")) for row in table]
    first, second = office.notebook(epoca=""), office.notebook()
    zip_of_the_fifth = office.download({ANA: first})
    steps = [
        lambda: office.collect(*zip_of_the_fifth),
        lambda: office.mark(ANA, 1.5),
        lambda: office.hand_in({ANA: second}, TWO_DAYS_LATE),
        lambda: office.collect(*zip_of_the_fifth),
        lambda: office.run("due", XOR, "2026-10-06", "--student", ANA),
        lambda: office.run("void", XOR, "gradientes"),
        lambda: office.hand_in({ANA: first}, "2026-10-09 10:00"),
    ]
    for step, grade in zip(steps, expected, strict=True):
        step()
        assert marks_of(office.course)[ANA].so_far == grade


def test_a_new_rule_makes_repeated_late_work_give_way_to_the_earlier(office):
    office.hand_in({ANA: office.notebook()})
    late = office.notebook(epoca="")
    office.hand_in({ANA: late}, TWO_DAYS_LATE)
    office.hand_in({ANA: late + "\n"}, THREE_DAYS_LATE)  # the same work, in other bytes
    office.run("late", "--max-days", "1")
    office.run("grade", XOR)
    office.mark(ANA, 2)
    assert office.grades()[ANA] == 10
