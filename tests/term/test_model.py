"""Random terms, played through the commands and held to ``model``. NNETCOURSE_TERMS says how many."""

import json
import os
import shutil
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde import pool
from nnetcourse.grading.autograde.autograder import Autograded
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.export import export
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.history import history
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.late import late
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.reweight import reweight
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.course.records import CellResult, Record
from nnetcourse.notebook.cells import Cell
from tests.courses import without_calculations
from tests.office.helpers import (
    ANA,
    CLASS,
    EVA,
    LUIS,
    ROOT,
    XOR,
    copied,
    rows_of,
    sheet_text,
    written,
    zipped,
)
from tests.term.model import POINTS, WRITTEN, Model, Work

TERMS, STEPS = int(os.environ.get("NNETCOURSE_TERMS", "15")), 18
#: Minute 0. The clocks do not change for months after it.
START = datetime(2025, 5, 5, 23, 59)
DAY = 1440
DAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
MONTHS = {5: "mayo", 6: "junio", 7: "julio", 8: "agosto"}
CELLS = {part: part if part == WRITTEN else f"{part}-test" for part in POINTS}
ALONE = {email: f"{name}_{number}" for number, name, email in CLASS}
TEAMS = {ANA: "Grupo A_7", LUIS: "Grupo A_7", EVA: "Grupo B_8"}

# Few values, so that they coincide; and times that fall on both sides of the grace period and of a day.
students = st.sampled_from([ANA, ANA, LUIS, EVA])
parts = st.sampled_from([WRITTEN, WRITTEN, WRITTEN, "gradientes", "gradientes", *POINTS])
shares = st.sampled_from([*(Fraction(n, 4) for n in (4, 3, 1, 0)), None])
comments = st.sampled_from([None, None, "Bien visto.", "Faltan tus números."])
works = st.builds(
    Work,
    st.sampled_from([(4, 4, 4, 4), (4, 2, 1, 0), (0, 4, 3, 4)]),
    st.sampled_from(["Porque no es separable.", "No lo sé."]),
)
deeds = st.tuples(
    students,
    works | st.sampled_from(["again", "respaced", "back"]),
    st.sampled_from([DAY, 1, 15, 16, DAY - 15, 2 * DAY]),
)
moments = st.sampled_from([0, 1, DAY, DAY + 1, 2 * DAY, 4 * DAY])
policies = st.fixed_dictionaries(
    {},
    optional={
        "per_day": st.sampled_from([10, 35, 0]),
        "grace": st.sampled_from([15, 0]),
        "max_days": st.sampled_from([2, 1, 5]),
    },
)
#: Downloads are counted back from the newest.
ages = st.integers(0, 5)
mostly = st.sampled_from([True, True, False])


class HandIn(NamedTuple):
    time: int
    work: Work
    spaces: int


def notebook(hand_in):
    def cell(kind, name, source):
        return {"cell_type": kind, "metadata": {"nbgrader": {"grade_id": name}}, "source": source}

    code = zip(POINTS, hand_in.work.quarters, strict=False)
    cells = [cell("code", name, f"def {name}():\n    return {quarters}") for name, quarters in code]
    text = hand_in.work.text.replace(" ", " " * (1 + hand_in.spaces)) + "\n" * hand_in.spaces
    return json.dumps({"cells": [*cells, cell("markdown", WRITTEN, text)], "metadata": {}, "nbformat": 4})


def moodle_time(minutes):
    when = START + timedelta(minutes=minutes)
    return f"{DAYS[when.weekday()]}, {when.day} de {MONTHS[when.month]} de {when:%Y, %H:%M}"


def typed_time(minutes):
    return None if minutes is None else f"{START + timedelta(minutes=minutes):%Y-%m-%d %H:%M}"


class Term(RuleBasedStateMachine):
    def __init__(self, template, folder, monkeypatch):
        super().__init__()
        self.folder = Path(mkdtemp(dir=folder))
        self.course = copied(template, self.folder)
        self.gradebook = stock(self.course)
        monkeypatch.setattr(pool, "in_parallel", self.autograder)
        #: What Moodle would have given after each hand-in: every author's last one.
        self.downloads, self.collected = [], set()
        #: By student: the work that Formgrader shows, and the row when it was last checked.
        self.shown, self.rows = {}, {}
        #: Those whose grade a command has said to change since then.
        self.listed = set()
        #: Whether the views may be out of date until the next ``grade``.
        self.stale = False
        #: The notebook's points at the last ``grade``.
        self.scale = dict(POINTS)

    def teardown(self):
        self.gradebook.close()
        shutil.rmtree(self.folder)

    def autograder(self, blueprint, hand_ins, *_):
        """Runs nothing: each function in ``submitted/`` returns the quarters that it earns."""
        points = {slot.key: slot.points for slot in blueprint.notebooks[0].slots}
        for one in hand_ins:
            content = (self.course.submitted(one.student, XOR) / f"{XOR}.ipynb").read_text("utf-8")
            *code, prose = map(Cell.parse, json.loads(content)["cells"])
            work = Work(tuple(int(cell.source[-1]) for cell in code), prose.gist)
            self.model.graded[one.student] = self.shown[one.student] = work
            results = [
                CellResult(key, "exercise", part, work.share(part) * points[key], points[key], "wrong")
                for part, key in CELLS.items()
                if part != WRITTEN
            ]
            answer = {"source": prose.source, "answer": prose.answer}
            results.append(
                CellResult(WRITTEN, "written", WRITTEN, None, points[WRITTEN], "answered", **answer)
            )
            record = Record(one.student, XOR, one.files, one.work, blueprint.version, cells=tuple(results))
            yield Autograded(record, {XOR: content})

    def run(self, command, *arguments, **options):
        """The model must already be as the command should leave it."""
        self.listed |= {change.student.id for change in command(self.course, *arguments, **options).changes}
        if not self.stale:
            self.check_grades()
            self.check_gradebook()

    def check_grades(self):
        rows = {
            row["estudiante"]: (
                row["estado"],
                *(float(row[k]) if row[k] else None for k in ("nota", "puntos")),
            )
            for row in rows_of(self.course.root / "grades" / f"{XOR}.csv")
        }
        assert rows.keys() == self.model.authors.keys()
        for student, row in rows.items():
            # No rule says whether a whole grade outlasts a doubt about which work counts.
            if not (self.model.in_doubt(student) and student in self.model.whole):
                assert row == self.model.row(student), student
            state, before, _ = self.rows.get(student, ("", None, None))
            if state in ("calificada", "pendiente") and row[1] != before:
                assert student in self.listed, f"{student} went from {before} to {row[1]} in silence"
        self.rows, self.listed = rows, set()

    def check_gradebook(self):
        model = self.model
        self.gradebook.db.rollback()
        for student, work in self.shown.items():
            submission = self.gradebook.find_submission_notebook(XOR, XOR, student)
            answers = {part: model.answer(student, part, work) for part in POINTS}
            marks = {part: model.marks.get(answer) for part, answer in answers.items()}
            assert {one.name: one.manual_score for one in submission.grades} == {
                CELLS[part]: share and pytest.approx(float(share * model.points[part]))
                for part, share in marks.items()
            }, student
            assert {one.name: one.manual_comment for one in submission.comments} == {
                part: model.comments.get(answer) for part, answer in answers.items()
            }, student

    def happen(self, student, what, wait):
        """A hand-in reaches Moodle."""
        author, last = self.model.authors[student], self.downloads[-1] if self.downloads else {}
        own = [download[author] for download in self.downloads if author in download]
        if isinstance(what, Work) or not own:
            work, spaces = what if isinstance(what, Work) else Work((4, 4, 0, 0), "No lo sé."), 0
        elif what == "back":
            _, work, spaces = next((one for one in reversed(own) if one.work != own[-1].work), own[0])
        else:
            work, spaces = own[-1].work, own[-1].spaces + (what == "respaced")
        now = max((one.time for one in last.values()), default=-DAY)
        self.downloads.append(last | {author: HandIn(now + wait, work, spaces)})

    def files(self, archive, sheet):
        """The zip of one download, and the worksheet of the same one or of another."""
        notebooks = {
            f"{author}_assignsubmission_file/{XOR}.ipynb": notebook(one)
            for author, one in self.downloads[archive].items()
        }
        times = {author: moodle_time(one.time) for author, one in self.downloads[sheet].items()}
        lines = sheet_text([(*who, times.get(self.model.authors[who[2]], "-")) for who in CLASS]).splitlines()
        if self.model.authors is TEAMS:
            groups = ["Grupo", *(TEAMS[email].split("_")[0] for *_, email in CLASS)]
            lines = map(",".join, zip(lines, groups, strict=True))
        return (
            written(self.folder / "entregas.zip", zipped(notebooks)),
            written(self.folder / "hoja.csv", "\n".join(lines)),
        )

    def download(self, age):
        return (-1 - age) % len(self.downloads)

    def collect_pair(self, download):
        for author, one in self.downloads[download].items():
            self.model.collect(author, one.time, one.work)
        self.collected.add(download)
        self.run(collect, XOR, *self.files(download, download))

    @initialize(teams=st.booleans(), deeds=st.lists(deeds, min_size=1, max_size=4), age=ages, policy=policies)
    def start(self, teams, deeds, age, policy):
        self.model, self.stale = Model(TEAMS if teams else ALONE), True
        self.set_deadline(0)
        self.set_policy({"per_day": 10} | policy)
        for deed in deeds:
            self.happen(*deed)
        self.collect_pair(self.download(age))
        self.grade()

    @rule(deeds=st.lists(deeds, min_size=1, max_size=3), collected=mostly, graded=mostly)
    def hand_in(self, deeds, collected, graded):
        for deed in deeds:
            self.happen(*deed)
            if collected:
                self.collect_pair(self.download(0))
        if collected and graded:
            self.grade()

    @rule(age=ages, graded=mostly)
    def collect(self, age, graded):
        self.collect_pair(self.download(age))
        if graded:
            self.grade()

    @rule(archive=ages, sheet=ages)
    def collect_mixed(self, archive, sheet):
        """The rules fix the outcome if the worksheet came first with its own zip, once the zip has too."""
        archive, sheet = self.download(archive), self.download(sheet)
        if sheet not in self.collected:
            self.collect_pair(sheet)
        if archive == sheet:
            return
        for author in self.downloads[archive].keys() & self.downloads[sheet].keys():
            time, work = self.downloads[sheet][author].time, self.downloads[archive][author].work
            if all(work != known for _, known in self.model.true[author]):
                self.model.early[author, work] = time
            self.model.false[author] |= {(time, work)} - self.model.true[author]
        if archive in self.collected:
            self.run(collect, XOR, *self.files(archive, sheet))
        else:
            self.listed |= {
                c.student.id for c in collect(self.course, XOR, *self.files(archive, sheet)).changes
            }
            self.collect_pair(archive)

    @rule()
    def overrule(self):
        doubtful = [student for student in self.model.authors if self.model.in_doubt(student)]
        if doubtful and (newest := self.download(0)) in self.collected:
            for student in doubtful:
                self.model.overrule(student)
            self.collected = {newest}
            self.run(collect, XOR, *self.files(newest, newest), overrule=True)

    @rule()
    def grade(self):
        self.stale, self.scale = False, dict(self.model.points)
        self.run(grade, XOR, isolate=False, progress=False)
        for student in self.model.authors:
            if not self.model.in_doubt(student):
                assert self.model.graded.get(student) == self.model.work(student), student

    @rule(student=students, part=parts, share=shares, comment=comments)
    def mark(self, student, part, share, comment):
        model, work = self.model, self.model.work(student)
        if model.in_doubt(student):
            return
        arguments = XOR, student, None if share is None else float(share * model.points[part]), part, comment
        if not work or model.graded.get(student) != work or self.scale != model.points:
            with pytest.raises(CourseError, match="no tiene una entrega corregida"):
                mark(self.course, *arguments, clear=share is None)
            # What was typed in Formgrader has been taken in all the same.
            self.rows = {}
            return
        self.give(model.answer(student, part, work), share, comment)
        self.run(mark, *arguments, clear=share is None)

    @rule(student=students, part=parts, share=shares, comment=comments, seen=mostly)
    def mark_in_formgrader(self, student, part, share, comment, seen):
        """It is for the answer on show, which may no longer count. Typing what a box holds does nothing."""
        if student not in self.shown:
            return
        self.gradebook.db.rollback()
        answer = self.model.answer(student, part, self.shown[student])
        score = self.gradebook.find_grade(CELLS[part], XOR, XOR, student)
        remark = self.gradebook.find_comment(part, XOR, XOR, student)
        if score.manual_score != (
            points := None if share is None else float(share * self.model.points[part])
        ):
            score.manual_score, score.needs_manual_grade = points, points is None
            self.model.marks[answer] = share
        if comment and comment != remark.manual_comment:
            remark.manual_comment = self.model.comments[answer] = comment
        self.gradebook.db.commit()
        if seen:
            self.run(history, XOR, student)

    def give(self, answer, share, comment):
        self.model.marks[answer] = share
        if comment:
            self.model.comments[answer] = comment

    @rule(student=students, value=st.sampled_from([None, None, 6.5, 0, 10]), comment=comments)
    def give_whole_grade(self, student, value, comment):
        if self.model.in_doubt(student):
            return
        given = self.model.whole.pop(student, {})
        if value is not None:
            self.model.whole[student] = given | {self.model.work(student): value}
        self.run(mark, XOR, student, value, comment=None if value is None else comment, clear=value is None)

    @rule(
        part=parts, points=st.sampled_from([0, None, 0.5, 4]), dry_run=st.sampled_from([False, False, True])
    )
    def reweight(self, part, points, dry_run):
        if points == 0 and self.model.worth().keys() == {part}:
            return
        if dry_run:
            self.run(history, XOR)
            reweight(self.course, XOR, part, points, dry_run=True)
            self.run(history, XOR)
            return
        self.model.weights.pop(part, None)
        if points is not None:
            self.model.weights[part] = points
        self.run(reweight, XOR, part, points)

    @rule(part=parts, points=st.sampled_from([Fraction(1, 2), 5, 2]), graded=mostly)
    def regenerate(self, part, points, graded):
        self.gradebook.db.rollback()
        self.gradebook.update_or_create_grade_cell(CELLS[part], XOR, XOR, max_score=float(points))
        self.model.points[part], self.stale = points, True
        if graded:
            self.grade()

    @rule(moment=moments | st.none())
    def set_deadline(self, moment):
        self.model.deadline = moment
        self.run(due, XOR, typed_time(moment), clear=moment is None)

    @rule(who=st.lists(students, min_size=1, max_size=3, unique=True), extra=moments | st.none())
    def extend(self, who, extra):
        if extra is not None and self.model.deadline is None:
            return
        moment = None if extra is None else self.model.deadline + extra
        for student in who:
            self.model.extensions.pop(student, None)
            if moment is not None:
                self.model.extensions[student] = moment
        self.run(due, XOR, typed_time(moment), who, clear=moment is None)

    @rule(policy=policies)
    def set_policy(self, policy):
        vars(self.model).update(policy)
        self.run(late, **policy)

    @rule(
        folder=st.sampled_from([".nnetcourse/cache", "submitted", "autograded", "feedback", "grades"]),
        graded=st.booleans(),
    )
    def lose(self, folder, graded):
        if (self.course.root / folder).exists():
            shutil.rmtree(self.course.root / folder)
        self.stale |= folder in (".nnetcourse/cache", "grades")
        if folder == ".nnetcourse/cache":
            self.model.graded.clear()
        if graded:
            self.grade()

    @rule(assignment=st.sampled_from([XOR, None]))
    def export(self, assignment):
        self.run(export, assignment)


def test_every_term_ends_as_the_rules_say(tmp_path, monkeypatch):
    template = without_calculations(init(tmp_path / "curso", ROOT / "solutions", only=[XOR]).course)
    run_state_machine_as_test(
        lambda: Term(template, tmp_path, monkeypatch),
        settings=settings(
            max_examples=TERMS,
            stateful_step_count=STEPS,
            derandomize=True,
            phases=[Phase.generate],  # shrinking a term takes minutes
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
