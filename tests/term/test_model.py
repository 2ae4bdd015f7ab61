"""Random terms, played through the commands and held to ``model``.

NNETCOURSE_TERMS says how many, and NNETCOURSE_SEED gives others than the usual.
"""

import copy
import json
import os
import shutil
from fractions import Fraction
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.export import export
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.history import history
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.late import late
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.commands.reweight import reweight
from nnetcourse.grading.commands.roster import roster
from nnetcourse.grading.course import term
from nnetcourse.grading.course import works as kept_works
from nnetcourse.grading.course.gradebook import stock
from nnetcourse.grading.handout import generation
from nnetcourse.grading.results.finals import Finals
from tests.handout.helpers import rule as set_rule
from tests.office.helpers import ANA, CLASS, EVA, LUIS, copied, rows_of, sheet_text, written, zipped
from tests.term import stage
from tests.term.model import CODE, POINTS, WRITTEN, Edition, Model, Work, rounded
from tests.term.stage import FIRST, HandIn, moodle_time, typed_time

TERMS, STEPS = int(os.environ.get("NNETCOURSE_TERMS", "10")), 22
DAY = 1440
EDITION = Edition(("uno", "dos", "tres", "media", "moda"))
ALONE = {email: f"{name}_{number}" for number, name, email in CLASS}
TEAMS = {ANA: "Grupo A_7", LUIS: "Grupo A_7", EVA: "Grupo B_8"}
#: Each group's names, in turn. Two people who never hand in, and never move, keep both groups alive.
GROUPS = {"A": ("A", "Grupo A", "Lunes"), "B": ("B", "Martes", "grupo martes")}
STAYERS = [
    (f"{name}@example.org", name, group)
    for group in GROUPS
    for name in (f"x{group}", f"y{group}", f"z{group}")
]
DOCUMENTS = {ANA: "01234567L", LUIS: "X0123456Z", EVA: "00000023T"}

# Few values, so that they coincide; and times that fall on both sides of the grace period and of a day.
students = st.sampled_from([ANA, ANA, LUIS, EVA])
parts = st.sampled_from(["media", "media", "moda", "tres", *POINTS])
groups = st.sampled_from(list(GROUPS))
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


class World:
    """All that a backup takes back."""

    def __init__(self, model):
        self.model, self.name = model, FIRST
        #: What Moodle would have given after each hand-in: every author's last one.
        self.downloads, self.collected = [], set()
        #: By student: the id and the work that Formgrader shows, and the row when it was last checked.
        self.shown, self.rows = {}, {}
        #: Whether the views may be out of date until the next ``grade``.
        self.stale = True
        #: Whether the master has been edited since the last grading.
        self.edited = False
        #: By part, its points at the last ``grade``.
        self.scale = {}
        #: By student: their address, document and group. By group, which of its names it has.
        self.addresses = {student: student for student in model.authors}
        self.documents, self.groups = dict.fromkeys(model.authors, ""), {ANA: "A", LUIS: "A", EVA: "B"}
        self.group_names = dict.fromkeys(GROUPS, 0)


def who(address):
    """The student who has, or had, this address."""
    return f"{address.split('@')[0].split('.')[0]}@example.org"


class Term(RuleBasedStateMachine):
    def __init__(self, template, folder, monkeypatch):
        super().__init__()
        self.folder = Path(mkdtemp(dir=folder))
        self.course = copied(template, self.folder)
        self.gradebook = stock(self.course)
        stage.without_sandbox(monkeypatch, self.note_graded)
        #: Each release, by what it shows; and each work, by the text of its notebook.
        self.releases, self.works = {EDITION.shown(): self.release(FIRST)}, {}
        #: Those whose grade a command has said to change since the last check.
        self.listed = set()
        self.backup = None

    def teardown(self):
        self.gradebook.close()
        shutil.rmtree(self.folder)

    @property
    def model(self):
        return self.now.model

    def release(self, name):
        return json.loads(self.course.release(name).with_stem(FIRST).read_bytes())

    def note_graded(self, hand_in):
        work = self.works[(kept_works.kept(self.course, hand_in.files) / f"{FIRST}.ipynb").read_text("utf-8")]
        self.model.graded[who(hand_in.student)] = work
        self.now.shown[who(hand_in.student)] = hand_in.student, work

    def points(self):
        return {part: self.model.edition.worth(part) for part in self.model.edition.parts}

    def cell(self, part):
        name = self.model.edition.name(part)
        return name if part in WRITTEN else f"{name}-test"

    def run(self, command, *arguments, check=True, **options):
        """The model must already be as the command should leave it."""
        self.listed |= {
            who(change.student.id) for change in command(self.course, *arguments, **options).changes
        }
        if check and not self.now.stale:
            self.check_grades()
            self.check_gradebook()
            self.check_finals()

    def is_settled(self, student):
        """No rule says whether a whole grade outlasts a doubt about which work counts."""
        return not (self.model.in_doubt(student) and student in self.model.whole)

    def check_grades(self):
        table = rows_of(self.course.root / "grades" / f"{self.now.name}.csv")
        table = [row for row in table if who(row["estudiante"]) in self.model.authors]
        assert sorted(row["correo"] for row in table) == sorted(self.now.addresses.values())
        rows = {
            who(row["correo"]): (
                row["estado"],
                *(float(row[k]) if row[k] else None for k in ("nota", "puntos")),
            )
            for row in table
        }
        for student, row in rows.items():
            state, grade, points = self.model.row(student)
            if self.is_settled(student):
                assert row[:2] == (state, rounded(grade)), student
                assert student in self.model.whole or row[2] == rounded(points), student
            state, before, _ = self.now.rows.get(student, ("", None, None))
            if state in ("calificada", "pendiente") and row[1] != before:
                assert student in self.listed, f"{student} went from {before} to {row[1]} in silence"
        self.now.rows, self.listed = rows, set()

    def check_gradebook(self):
        model = self.model
        self.gradebook.db.rollback()
        for student, (id, work) in self.now.shown.items():
            submission = self.gradebook.find_submission_notebook(FIRST, self.now.name, id)
            answers = {part: model.answer(student, part, work) for part in model.edition.parts}
            marks = {part: model.marks.get(answer) for part, answer in answers.items()}
            assert {one.name: one.manual_score for one in submission.grades} == {
                self.cell(part): share and pytest.approx(float(share * model.edition.worth(part)))
                for part, share in marks.items()
            }, student
            assert {one.name: one.manual_comment for one in submission.comments} == {
                model.edition.name(part): model.comments.get(answer) for part, answer in answers.items()
            }, student

    def finals(self):
        with term.Term(self.course, "test").locked() as locked:
            return Finals(locked)

    def check_finals(self):
        """Nothing is left over without a reason, and the one assignment's grade is the final one."""
        finals = self.finals()
        reasons = {who(one.student): one.reason for one in finals.leftovers if one.is_open}
        assert set(reasons.values()) <= ({"stale"} if self.now.edited else set())
        grades = {who(row.member.student.id): row.final.grade for row in finals.rows}
        for student in filter(self.is_settled, self.model.authors):
            expected = None if student in reasons else rounded(self.model.row(student)[1], 1)
            assert grades[student] == expected, student

    def happen(self, student, what, wait):
        """A hand-in reaches Moodle."""
        author, last = self.model.authors[student], self.now.downloads[-1] if self.now.downloads else {}
        own = [download[author] for download in self.now.downloads if author in download]
        if isinstance(what, Work) or not own:
            work, spaces = what if isinstance(what, Work) else Work((4, 4, 0, 0), "No lo sé."), 0
            # Whoever has started on one edition may well stay with it.
            edition = own[-1].work.edition if own and wait % 2 else self.model.edition.shown()
            work = work._replace(edition=edition)
        elif what == "back":
            _, work, spaces = next((one for one in reversed(own) if one.work != own[-1].work), own[0])
        else:
            work, spaces = own[-1].work, own[-1].spaces + (what == "respaced")
        now = max((one.time for one in last.values()), default=-DAY)
        self.now.downloads.append(last | {author: HandIn(now + wait, work, spaces)})

    def files(self, archive, sheet):
        """The zip of one download, and the worksheet of the same one or of another."""
        notebooks = {}
        for author, one in self.now.downloads[archive].items():
            content = stage.notebook(self.releases[one.work.edition], one)
            notebooks[f"{author}_assignsubmission_file/{FIRST}.ipynb"], self.works[content] = (
                content,
                one.work,
            )
        times = {author: moodle_time(one.time) for author, one in self.now.downloads[sheet].items()}
        people = [
            (*one[:2], self.now.addresses[one[2]], times.get(self.model.authors[one[2]], "-"))
            for one in CLASS
        ]
        lines = sheet_text(people).splitlines()
        if self.model.authors == TEAMS:
            groups = ["Grupo", *(TEAMS[email].split("_")[0] for *_, email in CLASS)]
            lines = map(",".join, zip(lines, groups, strict=True))
        return (
            written(self.folder / "entregas.zip", zipped(notebooks)),
            written(self.folder / "hoja.csv", "\n".join(lines)),
        )

    def download(self, age):
        return (-1 - age) % len(self.now.downloads)

    def collect_pair(self, download):
        for author, one in self.now.downloads[download].items():
            self.model.collect(author, one.time, one.work)
        self.now.collected.add(download)
        self.run(collect, self.now.name, *self.files(download, download))

    @initialize(teams=st.booleans(), deeds=st.lists(deeds, min_size=1, max_size=4), age=ages, policy=policies)
    def start(self, teams, deeds, age, policy):
        self.now = World(Model(TEAMS if teams else ALONE, EDITION))
        self.import_list()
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
        if sheet not in self.now.collected:
            self.collect_pair(sheet)
        if archive == sheet:
            return
        for author in self.now.downloads[archive].keys() & self.now.downloads[sheet].keys():
            time, work = self.now.downloads[sheet][author].time, self.now.downloads[archive][author].work
            if all(work != known for _, known in self.model.true[author]):
                self.model.early[author, work] = time
            self.model.false[author] |= {(time, work)} - self.model.true[author]
        if archive in self.now.collected:
            self.run(collect, self.now.name, *self.files(archive, sheet))
        else:
            self.run(collect, self.now.name, *self.files(archive, sheet), check=False)
            self.collect_pair(archive)

    @rule()
    def overrule(self):
        doubtful = [student for student in self.model.authors if self.model.in_doubt(student)]
        if doubtful and (newest := self.download(0)) in self.now.collected:
            for student in doubtful:
                self.model.overrule(student)
            self.now.collected = {newest}
            self.run(collect, self.now.name, *self.files(newest, newest), overrule=True)

    def grade(self):
        self.now.stale, self.now.edited, self.now.scale = False, False, self.points()
        self.run(grade, self.now.name, isolate=False, progress=False)
        for student in self.model.authors:
            if not self.model.in_doubt(student):
                assert self.model.graded.get(student) == self.model.work(student), student

    @rule(student=students, part=parts, share=shares, comment=comments)
    def mark(self, student, part, share, comment):
        model, work = self.model, self.model.work(student)
        if model.in_doubt(student) or part not in model.edition.parts:
            return
        points = None if share is None else float(share * model.edition.worth(part))
        arguments = self.now.name, self.now.addresses[student], points, model.edition.name(part), comment
        if not work or model.graded.get(student) != work or self.now.scale != self.points():
            with pytest.raises(CourseError, match="no tiene una entrega corregida"):
                mark(self.course, *arguments, clear=share is None)
            # What was typed in Formgrader has been taken in all the same.
            self.now.rows = {}
            return
        self.give(model.answer(student, part, work), share, comment)
        self.run(mark, *arguments, clear=share is None)

    @rule(student=students, part=parts, share=shares, comment=comments, seen=mostly)
    def mark_in_formgrader(self, student, part, share, comment, seen):
        """It is for the answer on show, which may no longer count. Typing what a box holds does nothing."""
        edition = self.model.edition
        if student not in self.now.shown or part not in edition.parts:
            return
        self.gradebook.db.rollback()
        id, work = self.now.shown[student]
        answer = self.model.answer(student, part, work)
        score = self.gradebook.find_grade(self.cell(part), FIRST, self.now.name, id)
        remark = self.gradebook.find_comment(edition.name(part), FIRST, self.now.name, id)
        if score.manual_score != (points := None if share is None else float(share * edition.worth(part))):
            score.manual_score, score.needs_manual_grade = points, points is None
            self.model.marks[answer] = share
        if comment and comment != remark.manual_comment:
            remark.manual_comment = self.model.comments[answer] = comment
        self.gradebook.db.commit()
        if seen:
            self.run(history, self.now.name, student)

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
        self.run(
            mark,
            self.now.name,
            student,
            value,
            comment=None if value is None else comment,
            clear=value is None,
        )

    @rule(
        part=parts, points=st.sampled_from([0, None, 0.5, 4]), dry_run=st.sampled_from([False, False, True])
    )
    def reweight(self, part, points, dry_run):
        if part not in self.model.edition.parts or (points == 0 and self.model.worth().keys() == {part}):
            return
        name = self.model.edition.name(part)
        if dry_run:
            self.run(history, self.now.name)
            reweight(self.course, self.now.name, name, points, dry_run=True)
            self.run(history, self.now.name)
            return
        self.model.weights.pop(part, None)
        if points is not None:
            self.model.weights[part] = points
        self.run(reweight, self.now.name, name, points)

    def regenerate(self, **changes):
        """Edit the master, and generate it. Formgrader forgets its rows if a cell comes, goes or moves."""
        old, name = self.model.edition, self.now.name
        self.model.edition = new = old._replace(**changes)
        self.gradebook.db.rollback()
        written(self.course.source(name).with_stem(FIRST), stage.master(new))
        with term.Term(self.course, "build").locked() as locked:
            generation.regenerate(locked, name)
        self.releases[new.shown()] = self.release(name)
        self.now.edited = True
        if (old.parts, old.renamed) != (new.parts, new.renamed):
            self.now.shown.clear()

    @rule(part=parts, points=st.sampled_from([Fraction(1, 2), 5, 2]), graded=mostly)
    def change_points(self, part, points, graded):
        edition = self.model.edition
        self.regenerate(points=tuple(points if each == part else edition.worth(each) for each in POINTS))
        self.now.stale = True
        if graded:
            self.grade()

    @rule(order=st.permutations(list(POINTS)), graded=st.booleans())
    def reorder(self, order, graded):
        self.regenerate(parts=tuple(part for part in order if part in self.model.edition.parts))
        self.grade() if graded else self.run(history, self.now.name)

    @rule(part=st.sampled_from(CODE), graded=st.booleans())
    def rename_function(self, part, graded):
        self.regenerate(renamed=self.model.edition.renamed ^ {part})
        self.grade() if graded else self.run(history, self.now.name)

    @rule(toggled=st.lists(parts, min_size=1, max_size=2, unique=True), first=st.booleans())
    def add_or_remove(self, toggled, first):
        before = self.model.edition.parts
        new, left = tuple(p for p in toggled if p not in before), tuple(p for p in before if p not in toggled)
        if any(self.model.weights.get(part) != 0 for part in left):
            self.regenerate(parts=new + left if first else left + new)
            self.grade()

    @rule(name=st.sampled_from([FIRST, "p1", "parcial"]))
    def rename(self, name):
        self.gradebook.db.rollback()
        self.course.source(self.now.name).parent.rename(self.course.source(name).parent)
        self.now.name = name
        self.run(history, name)

    def import_list(self, check=True):
        now, rows = self.now, ["apellidos;nombre;dni;correo;grupo"]
        named = {group: names[now.group_names[group]] for group, names in GROUPS.items()}
        for _, name, student in CLASS:
            self.model.move(student, now.groups[student])
            given, surnames = name.split(" ", 1)
            rows.append(
                f"{surnames};{given};{now.documents[student]};{now.addresses[student]};{named[now.groups[student]]}"
            )
        rows += [f"Quieto;{name};PENDIENTE;{address};{named[group]}" for address, name, group in STAYERS]
        self.run(roster, written(self.folder / "lista.csv", "\n".join(rows)), check=check)

    @rule(student=students, group=groups)
    def change_group(self, student, group):
        self.now.groups[student] = group
        self.import_list()

    @rule(group=groups)
    def rename_group(self, group):
        self.now.group_names[group] = (self.now.group_names[group] + 1) % 3
        self.import_list()

    @rule(student=students, pending=st.booleans())
    def change_document(self, student, pending):
        """A placeholder comes only before the real one."""
        if self.now.documents[student] != DOCUMENTS[student]:
            self.now.documents[student] = "PENDIENTE" if pending else DOCUMENTS[student]
            self.import_list()

    @rule(student=students)
    def change_address(self, student):
        """Without a document that says who it is, the grade waits until the instructor does."""
        old = self.now.addresses[student]
        self.now.addresses[student] = new = old.replace("@", ".n@")
        is_known = self.now.documents[student] == DOCUMENTS[student]
        self.import_list(check=is_known)
        if not is_known:
            if self.model.work(student):
                (row,) = (row for row in self.finals().rows if row.member.student.email == new)
                assert row.final.value is None
            self.run(roster, join=(old, new))

    @rule()
    def back_up(self):
        self.gradebook.db.rollback()
        shutil.rmtree(self.folder / "copia", ignore_errors=True)
        self.backup = copied(self.course, self.folder / "copia"), copy.deepcopy(self.now)

    @rule(whole=st.booleans())
    def restore(self, whole):
        """All of it; or only the journal, as a sync program does, which leaves the other beside it."""
        if not self.backup:
            return
        course, then = self.backup
        if whole:
            self.gradebook.close()
            shutil.rmtree(self.course.root)
            copied(course, self.folder)
            self.gradebook, self.now = stock(self.course), copy.deepcopy(then)
        else:
            self.course.journal_file.rename(self.course.private / "journal (conflicto).jsonl")
            shutil.copy(course.journal_file, self.course.journal_file)
        self.run(history, self.now.name)

    @rule(group=groups, moment=moments | st.none())
    def set_group_deadline(self, group, moment):
        self.model.group_deadlines.pop(group, None)
        if moment is not None:
            self.model.group_deadlines[group] = moment
        name = GROUPS[group][self.now.group_names[group]]
        self.run(due, self.now.name, typed_time(moment), clear=moment is None, groups=[name])

    @rule(moment=moments | st.none())
    def set_deadline(self, moment):
        self.model.deadline = moment
        self.run(due, self.now.name, typed_time(moment), clear=moment is None)

    @rule(people=st.lists(students, min_size=1, max_size=3, unique=True), extra=moments | st.none())
    def extend(self, people, extra):
        dues = [self.model.due(student) for student in people]
        if extra is not None and None in dues:
            return
        moment = None if extra is None else max(dues) + extra
        for student in people:
            self.model.extensions.pop(student, None)
            if moment is not None:
                self.model.extensions[student] = moment
        self.run(due, self.now.name, typed_time(moment), people, clear=moment is None)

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
        self.now.stale |= folder in (".nnetcourse/cache", "grades")
        if folder == ".nnetcourse/cache":
            self.model.graded.clear()
        if graded:
            self.grade()

    @rule(whole=st.booleans())
    def export(self, whole):
        if not whole and self.now.edited and any(one.reason == "stale" for one in self.finals().leftovers):
            with pytest.raises(CourseError, match="ha cambiado desde que se corrigió"):
                export(self.course, self.now.name)
            self.grade()
        self.run(export, None if whole else self.now.name)


def test_every_term_ends_as_the_rules_say(tmp_path, monkeypatch):
    template = init(tmp_path / "curso", empty=True).course
    written(template.source(FIRST), stage.master(EDITION))
    set_rule(template, "curso", tareas=[FIRST])
    generation.generate(template, FIRST)
    machine = seed(int(os.environ.get("NNETCOURSE_SEED", "0")))(lambda: Term(template, tmp_path, monkeypatch))
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=TERMS,
            stateful_step_count=STEPS,
            phases=[Phase.generate],  # shrinking a term takes minutes
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
