"""A mark belongs to the answer that it judged, whoever gives it and whatever happens next."""

import json
import shutil

import nbformat
import pytest

from nnetcourse.demo.sample_class import QUESTION, RIGHT
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.handout.generation import generate
from tests.grading.helpers import mark_by_hand, marks, needs_isolation, with_cells
from tests.office.helpers import ANA, EVA, LUIS, XOR
from tests.term.helpers import TWO_DAYS_LATE

pytestmark = needs_isolation
LATER = "2026-10-05 12:00"


@pytest.fixture(params=["mark", "Formgrader"])
def give(request, office):
    """Marks an answer in either way."""

    def by_command(student, points, part=QUESTION, comment=None):
        office.mark(student, points, part, *(["--comment", comment] if comment else []))

    def in_formgrader(student, points, part=QUESTION, comment=None):
        mark_by_hand(office.course, student, part if part == QUESTION else f"{part}-test", points)
        with stock(office.course) as gradebook:
            gradebook.find_comment(part, XOR, XOR, student).manual_comment = comment
            gradebook.db.commit()

    return by_command if request.param == "mark" else in_formgrader


def set_points(course, points):
    master = nbformat.read(course.source(XOR), as_version=4)
    next(cell for cell in master.cells if cell.id == QUESTION).metadata.nbgrader.points = points
    nbformat.write(master, course.source(XOR))
    generate(course, XOR)


@pytest.mark.parametrize("points", [0.5, 5])
def test_a_mark_is_a_share_of_the_points_at_the_time(office, give, points):
    office.hand_in(dict.fromkeys([ANA, LUIS, EVA], office.notebook(epoca="")))
    give(ANA, 2)
    give(LUIS, 1)
    set_points(office.course, points)
    mark_by_hand(office.course, EVA, QUESTION, 0.5)
    said = office.run("grade", XOR)
    expected = {ANA: points, LUIS: points / 2, EVA: 0.5}
    assert office.grades() == {who: round(10 * (6 + own) / (8 + points), 2) for who, own in expected.items()}
    assert {who: cells[QUESTION][1] for who, cells in marks(office.course).items()} == expected
    assert f"→ {office.grades()[ANA]}".replace(".", ",") in said


@pytest.mark.parametrize(
    "damage", [lambda text: "{", lambda text: json.dumps(json.loads(text) | {"otro": 1})]
)
def test_a_damaged_record_gives_no_mark_to_another_answer(office, give, damage):
    office.hand_in({ANA: office.notebook()})
    give(ANA, 2)
    record = office.course.record(ANA, XOR)
    record.write_text(damage(record.read_text("utf-8")), "utf-8")
    office.hand_in({ANA: office.notebook("No lo sé.")}, LATER)
    assert office.grades()[ANA] == "pendiente"


def test_spacing_does_not_change_an_answer_but_a_picture_does(office, give):
    office.hand_in({ANA: office.notebook("Mira: ![f](attachment:f.png)", epoca="")})
    give(ANA, 2, comment="Bien visto.")
    respaced = office.notebook("Mira:\n\n![f](attachment:f.png)\n")
    office.hand_in({ANA: respaced}, LATER)
    assert office.grades()[ANA] == 10
    assert "Bien visto." in office.page(ANA)
    pictured = json.loads(respaced)
    next(c for c in pictured["cells"] if c["id"] == QUESTION)["attachments"] = {
        "f.png": {"image/png": "AAAA"}
    }
    office.hand_in({ANA: json.dumps(pictured)}, "2026-10-05 13:00")
    assert office.grades()[ANA] == "pendiente"


def test_a_mark_on_code_is_for_that_work(office, give):
    def work(factor):
        notebook = json.loads(
            office.notebook("", gradientes=RIGHT["gradientes"].replace("(o - t)", "K * (o - t)"))
        )
        return {ANA: json.dumps(with_cells(notebook, f"K = {factor}", after="sigmoide"))}

    office.hand_in(work(2))
    give(ANA, 1, "gradientes", "Sobra un factor.")
    office.run("export", XOR)
    assert (office.grades()[ANA], "Sobra un factor." in office.page(ANA)) == (6, True)
    office.hand_in(work(1), LATER)
    assert (office.grades()[ANA], "Sobra un factor." in office.page(ANA)) == (8, False)


def test_a_mark_typed_on_the_notebook_on_show_is_not_for_one_collected_meanwhile(office):
    office.hand_in({ANA: office.notebook()})
    archive, sheet = office.download({ANA: office.notebook("No lo sé.")}, LATER)
    office.run("collect", XOR, archive, "--worksheet", sheet)
    mark_by_hand(office.course, ANA, QUESTION, 2)
    office.run("grade", XOR)
    assert office.grades()[ANA] == "pendiente"


def test_a_grade_given_for_absence_is_reviewed_when_her_work_turns_up(office):
    office.hand_in({LUIS: office.notebook("")})
    assert "sin_entrega → 9,5" in office.run("mark", XOR, ANA, "9,5")
    archive, sheet = office.download({LUIS: office.notebook(""), ANA: office.notebook("")})
    office.collect(archive)
    office.collect(archive, sheet)
    assert office.grades()[ANA] == "revisar"


def test_a_team_has_one_mark(office, give):
    office.hand_in(dict.fromkeys([ANA, LUIS, EVA], office.notebook()), team="Rojo")
    give(LUIS, 1)
    give(ANA, 2)
    give(EVA, 1.5)
    office.run("export", XOR)
    assert office.grades() == {ANA: 9.5, LUIS: 9.5, EVA: 9.5}
    assert {cells[QUESTION][1] for cells in marks(office.course).values()} == {1.5}


def test_a_team_marked_before_its_members_were_known_keeps_the_mark(office):
    archive, sheet = office.download(dict.fromkeys([ANA, LUIS], office.notebook()), team="Rojo")
    office.collect(archive)
    office.mark("Rojo", 1)
    office.collect(archive, sheet)
    assert office.grades() == {ANA: 9, LUIS: 9, EVA: "sin_entrega"}


def test_a_new_grade_keeps_the_comment_and_the_history_has_both(office, monkeypatch):
    office.hand_in({ANA: "{", LUIS: office.notebook("")}, TWO_DAYS_LATE)
    monkeypatch.setenv("NNETCOURSE_AUTHOR", "profe1")
    office.run("mark", XOR, ANA, "6,5", "--comment", "Sobre el PDF.")
    monkeypatch.setenv("NNETCOURSE_AUTHOR", "profe2")
    assert "6,5 → 7" in office.run("mark", XOR, ANA, "7")
    assert "Sobre el PDF." in office.page(ANA)
    story = office.run("history", XOR, ANA.upper())
    steps = ["7 de octubre", "profe1", "6,5", "Sobre el PDF.", "revisar → 6,5", "profe2", "6,5 → 7", "Ahora"]
    assert sorted(steps, key=story.index) == steps
    assert "Luis" not in story
    assert "Luis" in office.run("history")


def test_a_teammates_mark_and_a_void_are_in_a_students_history(office):
    office.hand_in(dict.fromkeys([ANA, LUIS], office.notebook(epoca="")), team="Rojo")
    mark_by_hand(office.course, LUIS, QUESTION, 1)
    office.run("void", XOR, "epoca")
    story = office.run("history", XOR, ANA)
    steps = ["Formgrader", "Luis", ": 1 de 2", "6 (provisional) → 7", "«epoca» queda anulado", "7 → 8,75"]
    assert sorted(steps, key=story.index) == steps


def test_no_grade_depends_on_a_cache_or_on_the_gradebook(office, give):
    office.hand_in({ANA: office.notebook(), LUIS: office.notebook("Otra.")}, TWO_DAYS_LATE)
    give(ANA, 1, comment="Justo.")
    give(LUIS, 2)
    office.run("due", XOR, "2026-10-06", "--student", LUIS)
    before, course = marks(office.course), office.course
    for name in (".nnetcourse/cache", ".nnetcourse/work", "autograded", "feedback", "grades", "release"):
        shutil.rmtree(course.root / name)
    (course.root / "gradebook.db").unlink()
    assert "nnetcourse init" in office.run("grade", XOR, status=1)
    init(course.root, only=[XOR])
    office.run("grade", XOR)
    assert office.grades() == {ANA: 7.2, LUIS: 9, EVA: "sin_entrega"}
    assert marks(course) == before
    assert "Justo." in office.page(ANA)
    with stock(course) as gradebook:
        assert (gradebook.find_student(ANA).first_name, gradebook.find_assignment(XOR).duedate.day) == (
            "Ana Muñoz Ejemplo",
            5,
        )


def test_one_mark_leaves_the_same_files_as_a_full_export(office):
    office.hand_in({ANA: office.notebook(), LUIS: office.notebook(epoca="")})
    mark_by_hand(office.course, LUIS, QUESTION, 1)
    office.mark(ANA, 2)

    def files():
        paths = [*office.course.root.glob("grades/**/*"), *office.course.root.glob("feedback/*/*/*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    before = files()
    office.run("export", XOR)
    assert files().items() >= before.items()
    assert len([path for path in before if path.parent.name != f"{XOR}_parecidos"]) == 4


def test_a_total_is_never_negative(office):
    office.hand_in({ANA: office.notebook("")})
    with stock(office.course) as gradebook:
        gradebook.find_grade(QUESTION, XOR, XOR, ANA).extra_credit = -20
        gradebook.db.commit()
    office.run("export", XOR)
    assert office.grades()[ANA] == 0
