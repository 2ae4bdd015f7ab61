"""Grading again, and being killed midway, lose nothing."""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from nnetcourse.demo.sample_class import QUESTION
from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde import blueprint, corrections, editions
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import gradebook, released
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.course.term import lock
from tests.grading.helpers import (
    PLAIN,
    XOR,
    graded_text,
    mark_by_hand,
    marks,
    nbgrader,
    needs_isolation,
    solved,
    submit,
    with_cells,
)

pytestmark = needs_isolation

GRADE = """
import sys
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course.directory import Course
grade(Course.open(sys.argv[1]), sys.argv[2], force=True, jobs=2)
"""
#: Holds a worker until it is killed, if the submission has the file.
STALL = "import os, time\nif os.path.exists('espera'): time.sleep(500)"


def _comment(course, student):
    with stock(course) as gradebook:
        return gradebook.find_comment(QUESTION, XOR, XOR, student).manual_comment


def _until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def _gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE or not process.is_running()
    except psutil.NoSuchProcess:
        return True


def test_killed_midway_and_run_again_gives_the_same_gradebook(course):
    students = [f"s{number:02}" for number in range(16)]
    for number, student in enumerate(students):
        wrong = {"epoca": "def epoca(w, b, X, T, eta): return w"} if number % 3 else {}
        submit(course, student, solved(course, **{QUESTION: f"Respuesta {number}"}, **wrong))
    grade(course, XOR, jobs=1)
    for student in students[::2]:
        mark_by_hand(course, student, QUESTION, 1.5, "Bien visto.")
    expected = marks(course)
    # The second half is new to the run that will be killed.
    with stock(course) as gradebook:
        for student in students[1::2]:
            gradebook.remove_submission(XOR, student)
            course.record(student, XOR).unlink()

    with subprocess.Popen([sys.executable, "-c", GRADE, str(course.root), XOR]) as run:
        _until(course.record(students[3], XOR).exists)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert not course.record(students[-1], XOR).exists()
    _until(lambda: all(map(_gone, family)))

    resumed = grade(course, XOR, jobs=1).result
    assert students[3] in resumed.unchanged
    assert students[-1] in resumed.graded
    assert marks(course) == expected
    assert _comment(course, students[0]) == "Bien visto."


def test_manual_marks_follow_the_answer_that_they_were_for(course):
    def hand_in(student, answer, **changes):
        submit(course, student, solved(course, **{QUESTION: answer}, **changes))

    students = ("same", "other-code", "other-answer", "broken-then-same", "broken-then-other")
    for student in students:
        hand_in(student, "Primera.")
    grade(course, XOR, jobs=1)
    for student in students:
        mark_by_hand(course, student, QUESTION, 2, "Bien.")
    mark_by_hand(course, "same", "epoca-test", 0.5)

    hand_in("other-code", "Primera.", epoca="")
    hand_in("other-answer", "Segunda.")
    for student in students[3:]:
        submit(course, student, {f"{XOR}.ipynb": b"{"})
    done = grade(course, XOR, jobs=1)
    assert done.result.unchanged == ("same",)
    assert [str(change) for change in done.changes if change.student.id == "other-answer"] == [
        f"  {XOR}, other-answer: 8 (provisional) → 10",
        f"  {XOR}, other-answer: 10 → 8 (provisional)",
    ]
    assert marks(course)["broken-then-same"]["epoca-test"] == (None, None, True)

    hand_in("broken-then-same", "Primera.")
    hand_in("broken-then-other", "Segunda.")
    grade(course, XOR, jobs=1, force=True)
    now = marks(course)
    kept, again = (None, 2, False), (None, None, True)
    assert [now[student][QUESTION] for student in students] == [kept, kept, again, kept, again]
    assert now["same"]["epoca-test"] == (2, 0.5, False)
    assert now["other-code"]["epoca-test"] == (0, None, False)
    assert [_comment(course, student) for student in students] == ["Bien.", "Bien.", None, "Bien.", None]
    assert "\nsame," in (table := (course.root / "grades" / f"{XOR}.csv").read_text())
    assert "calificada" in table.partition("\nsame,")[2].splitlines()[0]


def test_what_is_incomplete_or_outdated_is_graded_again(course):
    for student in ("intact", "no-notebook", "bad-record", "old-checker", "new-time"):
        submit(course, student, solved(course))
    grade(course, XOR, jobs=1)
    course.autograded("no-notebook", XOR).unlink()
    course.record("bad-record", XOR).write_text("{")
    old = course.record("old-checker", XOR)
    old.write_text(json.dumps(json.loads(old.read_text()) | {"grader": "another"}))
    submit(course, "new-time", {"timestamp.txt": b"2030-01-01 00:00:00 UTC"})
    assert grade(course, XOR, jobs=1).result.unchanged == ("intact",)


def test_nbgrader_autograde_killed_midway_does_not_skip_the_submission(course):
    (course.root / "limites.toml").write_text("segundos_por_celda = 600")
    submit(course, "ana", {f"{XOR}.ipynb": with_cells(solved(course), STALL), "espera": b""})
    command = [sys.executable, "-m", "nbgrader", "autograde", XOR]
    with subprocess.Popen(command, cwd=course.root, stderr=subprocess.DEVNULL) as run:
        parent = psutil.Process(run.pid)
        _until(lambda: len(parent.children(recursive=True)) > 1)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    _until(lambda: all(map(_gone, family)))
    (course.submitted("ana", XOR) / "espera").unlink()

    # With an error in its configuration too, after which stock nbgrader would run the code unconfined.
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("import no_such_module\n")
    submit(course, "ana", with_cells(solved(course), f"open({str(course.identity_file)!r})"))
    assert "no_such_module" in nbgrader(course, "autograde", XOR).stderr
    assert marks(course)["ana"]["epoca-test"] == (2, None, False)
    assert "PermissionError" in graded_text(course, "ana")


def test_a_plug_in_that_cannot_be_imported_runs_nothing(course, tmp_path):
    for config in course.root.glob("nbgrader_config.*"):
        config.write_text(config.read_text().replace("nnetcourse.grading.plugins", "no_such_module"))
    submit(course, "ana", with_cells(solved(course), f"open({str(tmp_path / 'ran')!r}, 'w')"))
    assert nbgrader(course, "autograde", XOR).returncode != 0
    assert not (tmp_path / "ran").exists()
    assert not course.autograded("ana", XOR).exists()


def test_two_gradings_do_not_run_at_once(course):
    with lock(course.private / f"{XOR}.lock", 0, ""), pytest.raises(CourseError, match="en marcha"):
        grade(course, XOR)


def test_a_link_in_a_submission_is_not_followed(course):
    submit(course, "ana", solved(course))
    (course.submitted("ana", XOR) / "datos.txt").symlink_to(course.identity_file)
    assert "enlace" in grade(course, XOR).result.review["ana"]


def test_an_unknown_or_ungenerated_assignment_is_named(course):
    with pytest.raises(CourseError, match=f"no tiene la tarea «tarea9».*{XOR}"):
        grade(course, "tarea9")
    course.release(XOR).unlink()
    with pytest.raises(CourseError, match="generate_assignment"):
        grade(course, XOR)


def test_a_change_in_a_file_that_a_test_names_is_a_correction(course):
    def load():
        with gradebook.opened(course) as tables:
            release = released.read(course, tables, PLAIN)
        (notebook,) = release.notebooks
        slots = [
            replace(slot, code="assert open('datos.txt').read()") if slot.key == "nota-test" else slot
            for slot in notebook.slots
        ]
        release = replace(release, notebooks=(replace(notebook, slots=tuple(slots)),))
        editions.remember(course, course.catalogue(PLAIN), release)
        return blueprint.load(course, release)

    def found(plan):
        return [each for each in corrections.found_in(plan) if each.before.files != plan.files]

    assert found(load()) == []
    course.source(PLAIN).with_name("datos.txt").write_text("corregido")
    (correction,) = found(load())
    assert correction.parts == {"nota-test"}
    assert correction.before.files[Path("datos.txt")].read_text() == "del profesor"
