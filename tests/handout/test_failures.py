"""A command that fails changes nothing, and can be repeated."""

import os
import shutil
import subprocess
import sys

import pytest

from nnetcourse.cli import main
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.new import new
from nnetcourse.grading.course import policy
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.standings import Standings
from tests.courses import drop_calculations
from tests.grading.helpers import contents, needs_isolation, solved, submit
from tests.handout.helpers import OWN, ROOT, edit, rule
from tests.office.helpers import XOR
from tests.term.helpers import Office
from tests.term.kills import killed_at, killed_at_every_step

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and limits")


def state(course):
    return {path: content for path, content in contents(course.root).items() if path.suffix != ".lock"}


def with_little_room(*words):
    """No file may pass 20 kB. Python would leave its bytecode cut short, so it writes none."""
    import resource

    return subprocess.run(
        [sys.executable, "-B", "-m", "nnetcourse.cli", *map(str, words)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )


@needs_isolation
def test_restoring_an_assignment_whose_hand_ins_are_of_another_edition(course, tmp_path):
    drop_calculations(course.source(XOR))
    build(course)
    submit(course, "ana", solved(course))
    office = Office(course, tmp_path)
    office.run("grade", XOR)
    shutil.rmtree(course.source(XOR).parent)
    init(course.root, ROOT / "solutions", only=[XOR], restore=[XOR])
    office.run("grade", XOR)
    office.mark("ana", 1.5)
    assert office.grades() == {"ana": 10}  # the calculations that she never had do not count


def test_a_new_assignment_with_the_name_of_an_outside_one(course):
    rule(course, "tareas", "examen", externa=True)
    before = state(course)
    with pytest.raises(CourseError, match="tarea externa"):
        new(course, "examen")
    assert state(course) == before
    assert not (course.root / "source" / "examen").exists()


@needs_posix
def test_a_build_with_no_room(course):
    edit(course.source(OWN), "(8 puntos)", "(7 puntos)")
    before = state(course)
    done = with_little_room("build", "--course", course.root)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert state(course) == before
    assert build(course).generated == [OWN]


@needs_posix
def test_a_new_year_with_no_room(course, tmp_path):
    done = with_little_room("init", tmp_path / "2027", "--from", course.root)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert not (tmp_path / "2027").exists()
    assert OWN in init(tmp_path / "2027", only=[XOR], previous=course.root).created


@needs_posix
def test_new_is_repeated_after_being_killed_at_any_point(course, tmp_path):
    for office in killed_at_every_step(Office(course, tmp_path), "new", "otra", least=2):
        if "otra" not in policy.load(office.course).subject.assignments:
            office.run("new", "otra")
        assert policy.load(office.course).subject.assignments[-1] == "otra"
        assert office.course.source("otra").is_file()


@needs_posix
@pytest.mark.parametrize("step", [1, 4, 30, 90])
def test_a_new_year_is_repeated_after_being_killed(course, tmp_path, step):
    following = tmp_path / "2027"

    def renew():
        return init(following, only=[XOR], previous=course.root)

    assert killed_at(step, following, renew)
    assert renew().created == (XOR, OWN)
    assert Course.open(following).source(OWN).read_bytes() == course.source(OWN).read_bytes()


def test_a_new_year_keeps_no_void_and_no_change_of_points_and_names_them(course, tmp_path):
    assert main(["void", OWN, "error_absoluto", "--course", str(course.root)]) == 0
    assert main(["reweight", XOR, "epoca", "1", "--course", str(course.root)]) == 0
    made = init(tmp_path / "2027", only=[XOR], previous=course.root)
    assert made.created == (XOR, OWN)
    with opened(made.course, "test") as term:
        assert Standings(term, XOR).worth["epoca-test"] == 2
    assert f"«error_absoluto» de {OWN} (estaba anulado), «epoca» de {XOR} (valía 1)" in str(made)


def test_a_lesson_that_is_listed_before_it_exists_stops_only_the_build(course):
    rule(course, "curso", lecciones=["00_guia", "20_futura"])
    new(course, "otra")
    with pytest.raises(CourseError, match=r"lecciones/20_futura\.ipynb no existe"):
        build(course)
