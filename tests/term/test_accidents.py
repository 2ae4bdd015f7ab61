"""Commands that run at once, are killed, or meet a hostile computer."""

import errno
import os
import shutil
import subprocess

import pytest

from nnetcourse.cli import main
from nnetcourse.demo.sample_class import QUESTION
from nnetcourse.grading.course.directory import Course
from tests.grading.helpers import mark_by_hand, marks, needs_isolation
from tests.office.helpers import ANA, EVA, LUIS, XOR, graded_class
from tests.term.helpers import TWO_DAYS_LATE
from tests.term.kills import killed_at_every_step


def test_eight_marks_at_once_are_all_kept(office):
    people = [(n, f"Ficticio {n}", f"e{n}@example.org") for n in range(1, 9)]
    graded_class(office.course, office.folder, {email: (1,) for *_, email in people}, people)
    whole = [office.command("mark", XOR, email, n) for n, _, email in people[:4]]
    parts = [office.command("mark", XOR, email, n / 4, "--exercise", QUESTION) for n, _, email in people[4:]]
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in whole + parts]
    assert [process.wait() for process in running] == [0] * 8
    assert list(office.grades().values()) == [1, 2, 3, 4, 9.25, 9.5, 9.75, 10]


@pytest.fixture
def marked(office):
    """Ana has a 9, and Luis a 10 that only Formgrader knows of yet."""
    office.hand_in({ANA: office.notebook("Primera."), LUIS: office.notebook("Suya.")})
    office.mark(ANA, 1)
    mark_by_hand(office.course, LUIS, QUESTION, 2, "Muy bien.")
    return office


@needs_isolation
def test_a_killed_mark_is_whole_or_absent(marked):
    seen = set()
    for office in killed_at_every_step(
        marked, "mark", XOR, ANA, "0,5", "--exercise", QUESTION, "--comment", "Flojo."
    ):
        office.run("due", XOR)
        grades = office.grades()
        seen.add((grades[ANA], marks(office.course)[ANA][QUESTION][1], "Flojo." in office.page(ANA)))
        assert grades[LUIS] == 10
        assert office.run("history", XOR, LUIS).count(": 2 de 2.") == 1
    assert seen == {(9, 1, False), (8.5, 0.5, True)}


@needs_isolation
def test_a_killed_collect_loses_nothing(marked):
    works = {ANA: marked.notebook("Segunda."), LUIS: marked.notebook("Suya."), EVA: marked.notebook("")}
    archive, sheet = marked.download(works, TWO_DAYS_LATE)
    seen = set()
    for office in killed_at_every_step(marked, *(words := ("collect", XOR, archive, "--worksheet", sheet))):
        office.run("export", XOR)
        seen.add(tuple(office.grades().values()))
        office.run(*words)
        assert {
            who: (office.course.submitted(who, XOR) / f"{XOR}.ipynb").read_text() for who in works
        } == works
        assert (
            "Primera." in (office.course.root / "anteriores" / ANA / XOR / "1" / f"{XOR}.ipynb").read_text()
        )
        story = office.run("history", XOR)
        assert (story.count("Entrega "), "a mano" in story, "Se retira" in story) == (5, False, False)
    assert seen == {(9, "sin_entrega", 10), ("revisar", "revisar", 10)}


@needs_isolation
def test_a_killed_grade_loses_nothing(marked, monkeypatch):
    from nnetcourse.grading.autograde import pool

    archive, sheet = marked.download(
        {ANA: marked.notebook("Primera.", epoca=""), LUIS: marked.notebook("Suya.")}, TWO_DAYS_LATE
    )
    marked.run("collect", XOR, archive, "--worksheet", sheet)
    mark_by_hand(marked.course, ANA, QUESTION, 1.5)
    results, real = {}, pool.in_parallel

    def remembered(plan, hand_ins, *options):
        """Each notebook runs once, in all the copies of the course."""
        new = [one for one in hand_ins if one.files not in results]
        results.update({result.record.files: result for result in real(plan, new, *options)})
        yield from (results[one.files] for one in hand_ins)

    monkeypatch.setattr(pool, "in_parallel", remembered)
    for office in killed_at_every_step(marked, "grade", XOR, "--force"):
        office.run("grade", XOR)
        assert office.grades() == {ANA: 6, EVA: "sin_entrega", LUIS: 10}
        assert [marks(office.course)[ANA][cell][:2] for cell in (QUESTION, "epoca-test")] == [
            (None, 1.5),
            (0, None),
        ]
        assert office.course.autograded(ANA, XOR).exists()


@pytest.fixture
def graded(office):
    graded_class(office.course, office.folder, {ANA: 1, LUIS: 1, EVA: 1})
    return office


def test_a_line_cut_short_is_dropped_and_a_damaged_one_is_named(graded):
    journal = graded.course.journal_file
    whole = journal.read_bytes()
    for content in (whole + whole.splitlines()[-1][:-9], whole.rstrip()):
        journal.write_bytes(content)
        graded.run("mark", XOR, ANA, "5")
        assert "10 → 5" in graded.run("history", XOR, ANA)
    journal.write_bytes(whole.replace(b"hand-in", b"hand-on", 1))
    assert "journal.jsonl, línea" in graded.run("mark", XOR, ANA, "5", status=1)
    journal.unlink()
    assert "Recupéralo" in graded.run("grade", XOR, status=1)


def test_a_newer_format_is_refused(graded):
    identity = graded.course.identity_file
    identity.write_text(identity.read_text().replace('"format":3', '"format":4'))
    assert "formato 4" in graded.run("export", status=1)


def test_a_full_disk_is_a_message(graded, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert graded.run("mark", XOR, ANA, "5", status=1) == "Error: el disco está lleno.\n"


def test_so_is_a_gradebook_that_cannot_grow(graded):
    resource = pytest.importorskip("resource")
    limit = graded.course.journal_file.stat().st_size + 2000
    python, *command = graded.command("mark", XOR, ANA, "1", "--exercise", QUESTION)
    done = subprocess.run(
        [python, "-B", *command],  # the limit would cut its bytecode short
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:6]) == (1, 1, "Error:")
    graded.run("due", XOR)
    assert graded.grades()[ANA] == 9


@needs_isolation
def test_a_path_with_an_escape_in_it(office, capsys):
    office.course = Course.open(shutil.move(office.course.root, office.folder / "mi%20curso"))
    office.hand_in({ANA: office.notebook("")})
    assert office.grades()[ANA] == 8
    assert main(["init", str(office.folder / "otro%20curso")]) == 1
    assert "%20" in capsys.readouterr().err


@needs_isolation
def test_a_closed_pipe(office):
    office.hand_in({ANA: office.notebook("")})
    with subprocess.Popen(
        office.command("grade", XOR), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_the_demo_on_a_console_that_is_not_utf_8(office):
    command = [*office.command()[:3], "demo", office.folder / "demo"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.stderr, done.returncode) == (b"", 0)
    assert "Demostración".encode("cp1252") in done.stdout
