"""Submissions from Moodle and from a folder."""

import stat
import unicodedata
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.mark import mark as give
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.course.roster import safe_id
from nnetcourse.grading.intake import sources
from tests.office.helpers import (
    ANA,
    CLASS,
    EVA,
    HEADER,
    LUIS,
    MONDAY,
    PERCEPTRON,
    XOR,
    contents,
    grades_of,
    marks_of,
    moodle,
    pretend_graded,
    sheet_text,
    written,
    zipped,
)

HERS = "Ana Muñoz Ejemplo_101_assignsubmission_file"
HIS = {"Luis Pérez Ejemplo_102_assignsubmission_file/t.ipynb": "suyo"}


@pytest.fixture
def bring(course, tmp_path):
    def run(files, people=CLASS):
        sheet = people and written(tmp_path / "hoja.csv", sheet_text(people))
        return collect(course, XOR, written(tmp_path / "entregas.zip", zipped(files)), sheet).result

    return run


@pytest.mark.parametrize(
    "name",
    [
        f"{HERS}/mi_tarea.ipynb",
        f"{HERS}_/mi_tarea.ipynb",
        f"{HERS}_mi_tarea.ipynb",
        f"Tarea 0-4711/{HERS}/mi_tarea.ipynb",
        f"{HERS}\\mi_tarea.ipynb",
        unicodedata.normalize("NFD", f"{HERS}/mi_tarea.ipynb"),
        "Munoz Ejemplo, Ana_101_assignsubmission_file/mi_tarea.ipynb",
        f"{HERS}/mi_tarea.ipynb".encode().decode("cp437"),
    ],
)
def test_every_layout(course, bring, name):
    assert bring({name: "suyo", f"__MACOSX/{name}": "basura"}).new == [ANA]
    assert contents(course.submitted(ANA, XOR)) == {"mi_tarea.ipynb": "suyo"}
    assert (course.submitted(ANA, XOR) / "timestamp.txt").read_text() == "2026-10-05 08:00:00.000000 UTC"


def test_a_students_own_zip_is_opened_without_its_litter(course, bring):
    own = {"t/t.ipynb": "suyo", "__MACOSX/t/._t.ipynb": "", "t/.ipynb_checkpoints/t-checkpoint.ipynb": ""}
    bring({f"{HERS}/entrega.ZIP": zipped({"dentro.zip": zipped(own)})})
    assert contents(course.submitted(ANA, XOR)) == {"t.ipynb": "suyo"}


def test_the_originals_are_untouched(course, tmp_path):
    files = moodle(tmp_path / "descargas")
    before = contents(tmp_path / "descargas")
    collect(course, XOR, *files)
    assert contents(tmp_path / "descargas") == before


@pytest.mark.parametrize(
    "name", ["../fuera", f"{HERS}/../../fuera", "/fuera", "C:\\fuera", "a\\..\\..\\fuera"]
)
def test_a_zip_that_escapes_is_refused_whole(course, bring, tmp_path, name):
    with pytest.raises(CourseError, match="sale de su carpeta"):
        bring(HIS | {name: "x"})
    assert not course.students(XOR)
    assert not list(tmp_path.rglob("fuera"))


def _nested(depth):
    return zipped({"z.zip": _nested(depth - 1)} if depth else {"t.ipynb": "hondo"})


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        (zipped({"../../../fuera": "x"}), "sale de su carpeta"),
        (zipped({"ceros": bytes(7 * sources.MB)}), "límite de 6 MB"),
        (zipped({f"{n}": "" for n in range(51)}), "límite de 50 archivos"),
        (zipped({"a/" * 25 + "t": ""}), "20 niveles"),
        (zipped({"t.ipynb": "x"}, zipfile.ZIP_BZIP2), "compresión normal"),
        (zipped({f".{n}".ljust(60_000, "x"): "" for n in range(40)}), "límite de 50 archivos"),
        (_nested(3), "uno dentro de otro"),
        (zipped({"t.ipynb": "x" * 999})[:-30], "dañado"),
    ],
    ids=["escapes", "size", "files", "depth", "bzip2", "index", "nesting", "cut"],
)
def test_a_students_bad_zip_costs_no_one_else(course, bring, tmp_path, monkeypatch, own, cause):
    monkeypatch.setattr(sources, "SUBMISSION_LIMIT", sources.Limit(50, 6))
    assert cause in str(bring({f"{HERS}/e.zip": own} | HIS))
    assert [name[-4:] for name in contents(course.submitted(ANA, XOR))] == [".zip"]
    assert contents(course.submitted(LUIS, XOR)) == {"t.ipynb": "suyo"}
    assert not list(tmp_path.rglob("fuera"))


def test_limits_are_checked_before_anything_is_read(tmp_path):
    def unreadable():
        raise AssertionError("read")

    with pytest.raises(sources.Refused, match="200 MB"):
        sources.Unpacker().unpack([sources.Member(("bomba",), 10**12, unreadable)], tmp_path)


def test_too_large_a_class_is_refused(bring, monkeypatch):
    monkeypatch.setattr(sources, "CLASS_LIMIT", sources.Limit(10, 1))
    with pytest.raises(CourseError, match="límite de 1 MB"):
        bring({f"{HERS}/ceros": bytes(2 * sources.MB)})


def test_a_refused_resubmission_needs_review_and_keeps_the_earlier_one(course, bring, monkeypatch):
    monkeypatch.setattr(sources, "SUBMISSION_LIMIT", sources.Limit(50, 1))
    bring({f"{HERS}/t.ipynb": "primero"})
    pretend_graded(course, XOR, {ANA: 1})
    done = bring({f"{HERS}/t.ipynb": bytes(2 * sources.MB)} | HIS)
    assert (done.refused, done.new) == ([ANA], [LUIS])
    assert contents(course.submitted(ANA, XOR)) == {"t.ipynb": "primero"}
    mark = marks_of(course)[ANA]
    assert (mark.state, mark.grade) == ("revisar", None)
    assert "1 MB" in mark.motive
    written(course.submitted(ANA, XOR) / "t.ipynb", "el que envió por correo")
    pretend_graded(course, XOR, {ANA: 0.5})
    assert grades_of(course)[ANA] == 5


def test_a_link_in_a_zip_is_left_out(course, bring):
    link = zipfile.ZipInfo(f"{HERS}/t.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "enlace" in str(bring({link: str(course.source(XOR))}))
    assert not list(course.submitted(ANA, XOR).glob("*.ipynb"))


def test_a_student_cannot_bring_their_own_timestamp(course, bring):
    bring({f"{HERS}/timestamp.txt": "2020-01-01 00:00:00 UTC", f"{HERS}/t.ipynb": ""}, None)
    (mark,) = marks_of(course).values()
    assert mark.submitted is None


def test_resubmitting_loses_nothing(course, bring):
    bring({f"{HERS}/t.ipynb": "primero"} | HIS)
    later = [(*CLASS[0], "martes, 6 de octubre de 2026, 09:00"), *CLASS[1:]]
    done = bring({f"{HERS}/otro.ipynb": "segundo"} | HIS, later)
    assert (done.updated, done.unchanged) == ([ANA], [LUIS])
    assert contents(course.root / "anteriores" / ANA / XOR / "1") == {"t.ipynb": "primero"}
    assert "Sigue contando la entrega que había" in str(bring({f"{HERS}/t.ipynb": "primero"}))
    assert contents(course.submitted(ANA, XOR)) == {"otro.ipynb": "segundo"}


def test_collecting_again_keeps_a_repair_made_by_hand(course, bring):
    files = {f"{HERS}/a.ipynb": "uno", f"{HERS}/b.ipynb": "otro"}
    bring(files)
    (course.submitted(ANA, XOR) / "a.ipynb").unlink()
    assert bring(files).unchanged == [ANA]
    assert contents(course.submitted(ANA, XOR)) == {"b.ipynb": "otro"}


def test_without_a_worksheet_names_join_nothing_and_it_says_so(course, tmp_path):
    namesakes = [(101, "Ana Ejemplo", ANA), (102, "Ana Ejemplo", EVA)]
    for assignment in (XOR, PERCEPTRON):
        said = str(collect(course, assignment, moodle(tmp_path, namesakes, assignment)[0]))
        assert "--worksheet" in said
        assert "No viene la hora" in said
    assert len({*course.students(XOR), *course.students(PERCEPTRON)}) == 4


def test_the_worksheet_may_come_later_without_losing_marks(course, tmp_path):
    archive, sheet = moodle(tmp_path)
    collect(course, XOR, archive)
    pretend_graded(course, XOR, dict.fromkeys(course.students(XOR), (1,)))
    give(course, XOR, "Ana Muñoz Ejemplo", 1, "pregunta-1")
    assert len(collect(course, XOR, archive, sheet).result.unchanged) == 3
    pretend_graded(course, XOR, dict.fromkeys(course.students(XOR), (1,)))
    assert {m.student.email: m.grade for m in marks_of(course).values()} == {ANA: 9, LUIS: None, EVA: None}


def test_forgetting_the_worksheet_later_makes_no_one_new(course, tmp_path):
    archive, sheet = moodle(tmp_path)
    collect(course, XOR, archive, sheet)
    assert sorted(collect(course, XOR, archive).result.unchanged) == sorted([ANA, LUIS, EVA])
    assert marks_of(course)[ANA].submitted == datetime(2026, 10, 5, 8, tzinfo=UTC)


def test_files_that_moodle_has_and_the_zip_lacks_are_no_zero(course, bring):
    assert "no vienen sus archivos: Ana Muñoz Ejemplo." in str(bring(HIS, [*CLASS[:2], (*CLASS[2], "-")]))
    assert [marks_of(course)[student].state for student in (ANA, EVA)] == ["revisar", "sin_entrega"]
    bring({f"{HERS}/t.ipynb": "suyo"})
    pretend_graded(course, XOR, {ANA: 1, LUIS: 1})
    assert grades_of(course) == {ANA: 10, LUIS: 10, EVA: None}


def test_an_extension_with_no_date_is_pointed_out(course, tmp_path):
    archive, sheet = moodle(tmp_path)
    written(sheet, sheet_text(CLASS).replace("calificar", "calificar - Prórroga concedida", 1))
    assert "el plazo de: Ana Muñoz Ejemplo." in str(collect(course, XOR, archive, sheet))


def test_another_assignments_worksheet_is_refused(course, bring):
    with pytest.raises(CourseError, match="de la misma"):
        bring(HIS, [(number + 100, name, email) for number, name, email in CLASS])
    assert not marks_of(course)


def test_a_number_with_another_name_is_not_taken_for_that_person(course, bring):
    done = bring(HIS | {"Otra Persona_101_assignsubmission_file/t.ipynb": ""})
    assert ANA not in done.new
    assert "Otra Persona" in str(done)


def test_a_login_is_the_same_person_as_its_address(course, bring):
    with stock(course) as gradebook:
        gradebook.add_student("lperez", email="Luis@Example.org")
    assert bring(HIS).new == ["lperez"]


@pytest.mark.parametrize("first_without_worksheet", [False, True])
def test_a_team_is_marked_once(course, tmp_path, first_without_worksheet):
    rows = [f'Participante{n},{name},{email},,,"10,00",Sí,"{MONDAY}",-,,' for n, name, email in CLASS]
    groups = ["Grupo A", "Grupo A", "Grupo B"]
    text = "\n".join([f"{HEADER},Grupo", *(row + group for row, group in zip(rows, groups, strict=True))])
    # The group's number is also a participant's.
    archive = written(tmp_path / "e.zip", zipped({"Grupo A_103_assignsubmission_file/t.ipynb": "nuestro"}))
    if first_without_worksheet:
        collect(course, XOR, archive)
    collect(course, XOR, archive, written(tmp_path / "h.csv", text))
    pretend_graded(course, XOR, {ANA: (1,), LUIS: (1,)})
    give(course, XOR, LUIS, 1.5, "pregunta-1", "Bien, equipo.")
    assert grades_of(course) == {ANA: 9.5, LUIS: 9.5, EVA: None}
    assert "Bien, equipo." in course.feedback(ANA, XOR).read_text("utf-8")


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_by_student(course, tmp_path, packed):
    files = {
        "ana/t.ipynb": "de ana",
        "Luis@Example.org.ipynb": "de luis",
        f"eva/{XOR}/t.ipynb": "de eva",
        f"eva/{PERCEPTRON}/t.ipynb": "otra tarea",
        "notas.txt": "",
        f"{XOR}.ipynb": "de nadie",
    }
    for name, text in files.items():
        written(tmp_path / "clase" / name, text)
    archive = written(tmp_path / "clase.zip", zipped({f"clase/{name}": text for name, text in files.items()}))
    done = collect(course, XOR, archive if packed else tmp_path / "clase").result
    found = {student: [*contents(course.submitted(student, XOR)).values()] for student in done.new}
    assert found == {"ana": ["de ana"], LUIS: ["de luis"], "eva": ["de eva"]}
    assert "notas.txt" in str(done)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("no.zip", None, "No existe"),
        ("roto.zip", b"PK", "no es un zip"),
        ("vacio.zip", zipped({}), "no hay entregas"),
    ],
    ids=["missing", "damaged", "empty"],
)
def test_a_wrong_source_is_named(course, tmp_path, name, content, cause):
    if content:
        written(tmp_path / name, content)
    with pytest.raises(CourseError, match=cause):
        collect(course, XOR, tmp_path / name)


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_text_gives_its_own_harmless_id(one, other):
    assert not set(safe_id(one)) & set("/\\*?[<>\0")
    assert safe_id(one)[0] not in ".=+-@"
    assert (safe_id(one) == safe_id(other)) == (one == other)
