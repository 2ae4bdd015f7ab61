"""``nnetcourse build``: prove the course, regenerate ``release/``, and write what students get."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from nnetcourse.console import say
from nnetcourse.errors import CourseError
from nnetcourse.exercises import DeclarationError, bundles, registry
from nnetcourse.files import remove_folder, write_atomically, writing
from nnetcourse.grading.course import dates, gradebook, issued, material, outline, policy, stored, works
from nnetcourse.grading.course.config import write_config
from nnetcourse.grading.course.directory import Course, DraftCourse
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.course.term import Term, bring_up_to_date, lock
from nnetcourse.grading.handout import folder, inventory, launchers, leaks, lessons, making, masters, prose
from nnetcourse.grading.handout.contents import Contents, place_of, source_of
from nnetcourse.grading.handout.lesson_files import LessonFiles
from nnetcourse.grading.handout.making import Made
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Json
from nnetcourse.paths import HANDOUT, HANDOUT_INDEX
from nnetcourse.questions import QuestionError
from nnetcourse.spanish import counted, listed


@dataclass(frozen=True)
class _LastBuild(stored.Versioned):
    assignments: dict[str, Made] = field(default_factory=dict)
    lessons: dict[str, Made] = field(default_factory=dict)
    #: The files of the handout, of which no others are ever deleted.
    files: tuple[str, ...] = ()
    #: From the course's top: the files that the keys carried, and those that were kept back.
    carried: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    #: A hash of the handout, and the number of that edition.
    digest: str = ""
    built: int = 0


@dataclass(frozen=True)
class Built:
    folder: Path
    outline: Outline
    proved: list[str]
    generated: list[str]
    written: list[str]
    warnings: list[str]
    #: From the course's top: what goes out for the first time, as files and inside keys; and what stays.
    new: list[str]
    newly_carried: list[str]
    kept: list[str]
    #: The grades that it has changed.
    changes: Sequence[object] = ()

    def __str__(self) -> str:
        plan = self.outline
        lessons = [name for name in plan.lessons if name not in plan.later]
        tasks = [name for name in plan.assignments if name not in plan.later]
        later = [f"{name} ({dates.spoken(date, plan.rules.zone)})" for name, date in plan.later.items()]
        parts = {
            "Esperan a su fecha; repite entonces esta orden": later,
            "No están en las listas de curso.toml, y no se reparten": plan.unlisted,
            "Están en las listas de curso.toml, pero las has borrado": plan.deleted,
        }
        total = (
            f"Se reparten {counted(len(lessons), 'lección', 'lecciones')} y {counted(len(tasks), 'tarea')}"
        )
        if tasks:
            total += f": {', '.join(tasks)}"
        lines = [
            *inventory.by_folder("Sale por primera vez:", self.new),
            *inventory.by_folder("Declaraciones públicas, que van por primera vez:", self.newly_carried),
            *inventory.by_folder("No se reparte:", self.kept),
            *(f"Aviso: {warning}" for warning in self.warnings),
            *(f"{label}: {', '.join(names)}." for label, names in parts.items() if names),
            f"{total}. Archivos que cambian: {len(self.written)}.",
            self._next_step(),
        ]
        if self.changes:
            lines += [f"Notas que cambian: {len(self.changes)}.", *map(str, self.changes)]
        return "\n".join(lines)

    def _next_step(self) -> str:
        if "NNETCOURSE_EXCHANGE" in os.environ:
            return (
                "En el Hub, las lecciones llegan solas. Cada tarea, cuando pulses su Release en Formgrader."
            )
        return f"Da al alumnado {self.folder}.zip, que es la carpeta {HANDOUT}/."


def build(course: Course) -> Built:
    """Nothing that students get changes unless the whole course passes."""
    with lock(course.private / ".build.lock", 0, "Ya hay otro «nnetcourse build» en marcha."):
        bring_up_to_date(course)
        write_config(course.root, course.identity.course_id)
        draft = DraftCourse(course.root, works.scratch(course, "build"))
        try:
            built = _Build(course, draft).run()
        finally:
            remove_folder(draft.scratch)
    marked = [name for name in built.generated if course.students(name)]
    if not marked:
        return built
    from nnetcourse.grading.handout import rubrics
    from nnetcourse.grading.results.changes import opened, settle

    with opened(course, "build") as term:
        for name in marked:
            rubrics.take(term, name)
        return replace(built, changes=settle(term, "").changes)


class _Build:
    def __init__(self, course: Course, draft: DraftCourse) -> None:
        self.course, self.draft, self.plan = course, draft, outline.read(course)
        self.record = course.private / "build.json"
        self.last = stored.cached(_LastBuild, self.record) or _LastBuild()
        self.assignments: dict[str, Made] = {}
        self.lessons: dict[str, Made] = {}
        #: The assignments to generate again, and those of them to prove again.
        self.stale: list[str] = []
        self.unproved: list[str] = []
        self.problems: list[str] = []
        #: What has become of the parts of the assignments that have hand-ins, a sentence each.
        self.edits: list[str] = []

    def run(self) -> Built:
        self._check_lessons_exist()
        self._compare_assignments()
        self._try_assignments()
        self._stop_at_problems()
        made_in = self.draft if self.stale else self.course
        notebooks = self._make_lessons(made_in)
        self._stop_at_problems()
        contents = Contents(made_in, self.plan, notebooks)
        broken, dropped = contents.links()
        self.problems += [*contents.leaks(), *broken]
        self._stop_at_problems()
        return self._hand_out(contents, dropped)

    @contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        """Note what is wrong with one lesson or assignment, and go on to the next."""
        try:
            yield
        except (CourseError, DeclarationError, QuestionError) as error:
            self.problems.append(str(error) if f"«{name}»:" in str(error) else f"{name}: {error}")
        except Exception as error:
            if not (fault := bundles.blame(error)):
                raise
            self.problems.append(f"{name}: {fault}")

    def _stop_at_problems(self) -> None:
        if self.problems:
            lines = "".join("\n\n- " + problem.replace("\n", "\n  ") for problem in self.problems)
            raise CourseError(f"El curso no se puede repartir todavía, así que nada ha cambiado.{lines}")

    def _check_lessons_exist(self) -> None:
        rules = self.plan.rules
        named = [*rules.lessons, *(rules.subject.lessons or ())]
        for name in policy.missing("lecciones", named, self.course.lessons()):
            self.problems.append(
                f"curso.toml nombra la lección «{name}», pero lecciones/{name}.ipynb no existe."
            )
        self._stop_at_problems()

    def _compare_assignments(self) -> None:
        for name in self.plan.assignments:
            with self._blaming(name):
                before = self.last.assignments.get(name, Made())
                now = self.assignments[name] = making.state(self.course, self.plan, name, before)
                if now != before or not now.release:
                    self.stale.append(name)
                if now.proved != before.proved:
                    self.unproved.append(name)

    def _try_assignments(self) -> None:
        if not self.stale:
            return
        from nnetcourse.grading.handout import generation

        with gradebook.opened(self.course):  # which brings it up to date
            write_atomically(self.draft.gradebook_file, self.course.gradebook_file.read_bytes())
        for name in self.assignments:
            with self._blaming(name):
                if name not in self.stale:
                    shutil.copytree(self.course.release(name).parent, self.draft.release(name).parent)
                    continue
                if name in self.unproved:
                    say(f"Probando {name}…")
                    issued.set_observed(self.draft, name, ())  # the proof finds them anew
                generation.generate(self.draft, name)
                if name in self.unproved:
                    self._prove(name)

    def _prove(self, name: str) -> None:
        from nnetcourse.grading.handout import proof

        if faults := proof.faults(self.draft, name):
            sent = material.present(self.draft.release(name).parent)
            home, former = self.course.source(name).parent, issued.given(self.course, name)
            solved = [
                cell
                for path in masters.paths(self.course, name, self.plan.rules)
                for cell in cells.read(path)
            ]
            faults += inventory.tried_without(home, name, sent, "\n".join(faults), solved, former)
        self.problems += [f"{name}: {fault}" for fault in faults]

    def _make_lessons(self, made_in: Course) -> dict[str, Json]:
        notebooks = lessons.rewritten(made_in, self.plan)
        banner = prose.banner(self.course.root, self.plan.rules.subject)
        beside = LessonFiles(self.course, self.plan)
        for name, notebook in notebooks.items():
            with self._blaming(name):
                before = self.last.lessons.get(name, Made())
                self.lessons[name] = making.lesson(self.course, self.plan, name, notebook, before, beside)
                prose.head(notebook, banner, self.lessons[name].key)
        return notebooks

    def _hand_out(self, contents: Contents, dropped: list[str]) -> Built:
        course, last, place = self.course, self.last, self.course.root / HANDOUT
        for name in self.stale:
            self.assignments[name] = making.generated(self.draft, self.plan, name, self.assignments[name])
        made = self.lessons | self.assignments
        carried = sorted(
            {file for name in made if name not in self.plan.later for file in made[name].carried}
        )
        code = [
            source for place in contents.due_notebooks for source in prose.code(contents.notebooks[place])
        ]
        self.problems += leaks.unasked_questions(course, carried, code)
        self._stop_at_problems()
        due = contents.due()
        files = due | launchers.files(
            self.plan.rules.subject, {place_of(file): (course.root / file).read_bytes() for file in carried}
        )
        digest = hashlib.sha256(b"".join(name.encode() + files[name] for name in files)).hexdigest()
        built = last.built if digest == last.digest else max(int(time.time()), last.built + 1)
        files[HANDOUT_INDEX] = self._index(due, built)

        everything = {*map(source_of, contents.notebooks | contents.files)}
        kept = inventory.kept(
            course, self.plan, everything | {file for one in made.values() for file in one.carried}
        )
        withdrawn = self._withdrawn(kept)
        written = folder.changes(place, files, last.files)
        # So that a build that is killed midway leaves no file that the next would take for somebody else's.
        so_far = replace(last, files=tuple(dict.fromkeys([*last.files, *files])))
        with folder.replacing(place, files, written), writing({self.record: stored.dump(_LastBuild, so_far)}):
            self._generate()
        now = _LastBuild(
            last.assignments | self.assignments,
            self.lessons,
            tuple(files),
            tuple(carried),
            tuple(kept),
            digest,
            built,
        )
        stored.save(self.record, now)

        new = [
            source_of(name) for name in due if name not in last.files and not name.startswith("cuadernos/")
        ]
        newly_carried = [file for file in carried if file not in last.carried]
        warnings = [*(text for one in made.values() for text in one.warnings), *dropped, *withdrawn]
        warnings += self._last_warnings(folder.foreign(place, files))
        return Built(place, self.plan, self.unproved, self.stale, written, warnings, new, newly_carried, kept)

    def _index(self, due: dict[str, bytes], built: int) -> bytes:
        first = next((name for name in due if name.endswith(".ipynb")), "")
        index = {"format": 1, "first": quote(first), "folder": self.plan.rules.subject.folder, "built": built}
        return json.dumps(index).encode()

    def _withdrawn(self, kept: list[str]) -> list[str]:
        """What to say, once, of the files that students used to get."""
        given = set(map(source_of, self.last.files))
        for name in self.plan.assignments:
            given |= {f"source/{name}/{file}" for file in issued.given(self.course, name)}
        return inventory.how_to_send(
            file
            for file in kept
            if file in given
            and file not in self.last.kept
            and not file.endswith(".ipynb")
            and not registry.is_private(self.course.root / file)
        )

    def _generate(self) -> None:
        if not self.stale:
            return
        from nnetcourse.grading.handout import generation

        with Term(self.course, "build").locked() as term:
            for name in self.stale:
                issued.set_observed(self.course, name, issued.observed(self.draft, name))
                self.edits += generation.regenerate(term, name)
                if self.draft.draw_file(name).exists():
                    write_atomically(self.course.draw_file(name), self.draft.draw_file(name).read_bytes())

    def _last_warnings(self, foreign: list[str]) -> list[str]:
        warnings = self.edits + [
            f"«{name}» ya tiene entregas: corrígelas con esta versión, con «nnetcourse grade {name}»."
            for name in self.unproved
            if self.course.students(name)
        ]
        if foreign:
            warnings.append(f"En {HANDOUT}/ hay archivos tuyos, que no van en el zip: {listed(foreign)}.")
        return warnings
