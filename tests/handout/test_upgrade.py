"""A new edition of the course, and a new year."""

import shutil
from datetime import date, datetime

import pytest

from nnetcourse import workspace
from nnetcourse.cli import main
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import outline, packaged, policy
from nnetcourse.grading.handout import upgrade
from nnetcourse.paths import COURSE
from tests.grading.helpers import XOR, contents, needs_isolation, solved, submit
from tests.handout.helpers import OWN, ROOT, autosave, drop, edit, rule, text

LESSON, MASTER = "lecciones/08_xor.ipynb", f"source/{XOR}/{XOR}.ipynb"


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """Runs ``init`` with a newer lesson and a newer master."""
    shutil.copytree(COURSE, newer := tmp_path / "newer")
    shutil.copytree(ROOT / "solutions" / XOR, newer / "source" / XOR)
    edit(newer / LESSON, "## Resumen", "## Resumen nuevo")
    for name in (MASTER, f"tareas/{XOR}/{XOR}.ipynb"):
        edit(newer / name, "## La red", "## La red nueva")
    for module in (upgrade, packaged):
        monkeypatch.setattr(module, "COURSE", newer)
    return lambda course, solutions=newer / "source": str(init(course.root, solutions, only=[XOR]))


def test_an_autosave_is_no_edit(course, upgraded):
    autosave(course.root / LESSON)
    autosave(course.root / MASTER)
    assert "añade --solutions" in upgraded(course, None)
    assert "Resumen nuevo" in text(course.root / LESSON)
    assert f"Actualizadas: {XOR}" in upgraded(course)
    assert "La red nueva" in text(course.release(XOR))


def test_an_edit_stays_and_the_news_is_named_and_left_beside(course, upgraded):
    edit(course.root / LESSON, "# 8. XOR", "# 8. Mi XOR")
    edit(course.root / MASTER, "La sigmoide (", "Mi sigmoide (")
    mine, said = [(course.root / name).read_bytes() for name in (LESSON, MASTER)], upgraded(course)
    assert [(course.root / name).read_bytes() for name in (LESSON, MASTER)] == mine
    for name, cell in ((LESSON, "resumen"), (MASTER, "red")):
        beside = (course.root / name).parent / "version_nueva" / (course.root / name).name
        assert f"la has editado. Cambian las celdas {cell}. La versión nueva: {beside}" in said
        assert "nuev" in text(beside)
    assert "versión nueva" not in upgraded(course)
    build(course)
    assert not [
        path for path in contents(course.root / "reparto") if "nueva" in str(path.relative_to(course.root))
    ]


def test_an_assignment_with_hand_ins_waits_for_next_year(course, upgraded, tmp_path):
    submit(course, "ana", solved(course))
    assert f"«{XOR}» no se actualiza, porque ya tiene entregas" in upgraded(course)
    assert "La red nueva" not in text(course.release(XOR))
    following = init(tmp_path / "otro", tmp_path / "newer" / "source", previous=course.root).course
    assert "La red nueva" in text(following.release(XOR))


def test_new_exercises_do_not_reach_an_assignment_that_may_be_out(course, upgraded, tmp_path):
    drop(tmp_path / "newer" / MASTER, "epoca")
    assert f"--restore {XOR}" in upgraded(course)
    assert '"epoca"' in text(course.release(XOR))
    assert init(course.root, tmp_path / "newer" / "source", restore=[XOR]).updated == (XOR,)
    assert '"epoca"' not in text(course.release(XOR))


@needs_isolation
def test_a_notebook_with_an_earlier_wording_is_not_taken_for_edited(course, upgraded):
    notebook = solved(course)
    upgraded(course)
    submit(course, "ana", notebook)
    (standing,) = grade(course, XOR, progress=False).result.published.standings
    assert (standing.grade, standing.notes) == (8, ())


def test_a_lesson_saved_from_colab_can_replace_its_source(course):
    shutil.copyfile(course.root / "reparto/cuadernos/08_xor.ipynb", course.root / LESSON)
    build(course)
    assert (course.root / "reparto" / LESSON).stat().st_size < (course.root / LESSON).stat().st_size - 200_000


def test_what_was_deleted_stays_away_until_it_is_asked_for(course):
    shutil.rmtree(course.source(XOR).parent)
    (course.root / LESSON).unlink()
    assert f"--restore: 08_xor, {XOR}" in str(init(course.root, only=[XOR]))
    assert (course.assignments(), outline.read(course).deleted) == ([OWN], ["08_xor", XOR])
    assert "las has borrado" in str(build(course))
    assert init(course.root, only=[XOR], restore=[XOR, "08_xor"]).created == (XOR,)
    assert outline.read(course).deleted == []


def test_next_year_has_the_material_and_none_of_the_people(course, tmp_path):
    edit(course.root / LESSON, "# 8. XOR", "# 8. Mi XOR")
    submit(course, "ana@example.org", solved(course))
    rule(course, "tareas", XOR, desde=date(2026, 10, 5), peso=3)
    assert main(["due", XOR, "2026-10-07", "--course", str(course.root)]) == 0
    due(course, XOR, "2026-10-09", ["ana@example.org"])
    before = contents(course.root)
    made = init(tmp_path / "2027", only=[XOR], previous=course.root)
    assert (made.created, made.kept) == ((XOR, OWN), ())
    following = made.course
    assert contents(course.root) == before
    assert not [
        path
        for path, content in contents(following.root).items()
        if b"ana@" in content or "ana@" in str(path)
    ]
    assert following.identity.secret != course.identity.secret
    assert "course_id = '2027'" in (following.root / "nbgrader_config.py").read_text("utf-8")
    own = policy.load(following).assignments[XOR]
    assert (own.weight, own.since) == (3, datetime(2027, 10, 4))
    assert "Mi XOR" in text(following.root / LESSON)
    assert contents(following.source(OWN).parent).keys() == {
        following.source(OWN),
        following.source(OWN).with_name("ejercicios.py"),
    }
    with pytest.raises(CourseError, match="ya tiene algo"):
        init(following.root, previous=course.root)


def test_a_student_gets_the_instructors_course_and_keeps_their_work(course, tmp_path, monkeypatch):
    shutil.copytree(course.root / "reparto", tmp_path / "pc" / "reparto")
    monkeypatch.chdir(tmp_path / "pc")
    home, handout = workspace.locate(None)
    workspace.update(home, source=handout)
    autosave(home / LESSON)
    edit(work := home / "tareas" / OWN / f"{OWN}.ipynb", "raise NotImplementedError", "return 1")
    for place in (home, work.parent):
        monkeypatch.chdir(place)
        assert workspace.locate(None) == (tmp_path / "pc" / "redes-neuronales", handout)
    edit(handout / LESSON, "## Resumen", "## Resumen nuevo")
    edit(handout / work.relative_to(home), "Antes de entregar", "Al acabar")
    done = workspace.update(home)
    assert (done.replaced, done.beside) == ([home / LESSON], [work.with_stem(f"{OWN}_nueva")])
    shutil.rmtree(handout)
    assert workspace.update(home, source=workspace.locate(None)[1]).added == []


@pytest.mark.parametrize("place", [".", "lecciones", f"source/{XOR}"])
def test_slides_are_of_the_lesson_at_hand(course, monkeypatch, place):
    edit(course.root / LESSON, "# 8. XOR", "# 8. Mi XOR")
    monkeypatch.chdir(course.root / place)
    assert main(["slides", "8"]) == 0
    assert "Mi XOR" in (course.root / place / "08_xor.diapositivas.html").read_text("utf-8")
