"""``nnetcourse grade``, which ``nbgrader autograde`` and Formgrader's button run too."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, replace

from tqdm import tqdm

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.files import remove_folder, write_atomically
from nnetcourse.grading.autograde import blueprint, editions, pool
from nnetcourse.grading.autograde.autograder import Autograded
from nnetcourse.grading.autograde.names import is_personal
from nnetcourse.grading.course import dates, records, works
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.term import lock
from nnetcourse.grading.handout import edits, rubrics
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.consent import Consent, returned
from nnetcourse.grading.results.publish import Published, publish
from nnetcourse.grading.results.standings import Standings
from nnetcourse.grading.sandbox import launcher
from nnetcourse.spanish import counted

_BAR = "{desc}: {percentage:3.0f} % |{bar}| {n_fmt}/{total_fmt} entregas [{elapsed}, faltan {remaining}]"


@dataclass(frozen=True)
class Graded:
    """What a run did, by student."""

    graded: tuple[str, ...]
    unchanged: tuple[str, ...]
    #: Why each that could not be graded was not.
    review: dict[str, str]
    published: Published
    assignment: str
    #: By the name of each part not yet decided on, how many hand-ins did better with an earlier reference.
    better_before: dict[str, int]

    def __str__(self) -> str:
        lines = [f"Corregidas ahora: {len(self.graded)}. Sin cambios: {len(self.unchanged)}.", self.published]
        for name, count in self.better_before.items():
            passing = counted(count, "entrega supera", "entregas superan")
            lines.append(
                f"Aviso: en «{name}», {passing} solo la referencia anterior. Para que valga también: "
                f"«nnetcourse accept {self.assignment} {name} --previous»."
            )
        return "\n".join(map(str, lines))


def grade(
    course: Course,
    assignment: str,
    students: Collection[str] | None = None,
    *,
    force: bool = False,
    isolate: bool = True,
    jobs: int | None = None,
    progress: bool = True,
    command: str = "grade",
) -> Settled[Graded]:
    """Grade what is new or changed (all, with ``force``). Others may collect and mark meanwhile."""
    course.require(assignment)
    if isolate:
        launcher.require_isolation()
    with lock(
        course.private / f"{assignment}.lock", 3, f"Ya hay otra corrección de «{assignment}» en marcha."
    ):
        with opened(course, command, assignment, only=students) as term:
            rubrics.take(term, assignment)
            standings = Standings(term, assignment)
        plan = blueprint.load(course, standings.released)
        edits.require_built(plan, standings.released)
        if warning := edits.unbuilt_cells(course, standings.released):
            console.say(f"Aviso: {warning}")
        if plan.questions:
            plan = replace(plan, names=_names(standings))
        chosen = {
            id: standings.hand_in(id) for id in standings.submitters if students is None or id in students
        }
        review = {id: str(hand_in.refusal) for id, hand_in in chosen.items() if hand_in.refusal}
        pending = {
            id: None
            for id in chosen
            if id not in review and (force or _outdated(standings, id, plan.version_for(id)))
        }
        alone = len(students or ()) == 1
        hand_ins = [chosen[id] for id in pending]
        if alone:
            results = pool.here(plan, hand_ins, isolate)
        else:
            results = pool.in_parallel(plan, hand_ins, isolate, jobs)
        tqdm.monitor_interval = 0  # no thread, since processes are forked while the bar is up
        hidden = None if progress and pending else True
        with closing(results):
            bar = tqdm(results, assignment, len(pending), disable=hidden, bar_format=_BAR)
            _store_all(standings, plan, bar)
        better: Counter[str] = Counter()
        for record in filter(None, map(standings.record, chosen)):
            if record.cause:
                review[record.student] = record.cause
            better.update(result.cell for result in record.cells if result.previous)
        unchanged = tuple(id for id in chosen if id not in pending)
        with term.locked():
            term.read_policy()
            published = publish(term, assignment, students if alone else None)
            done = Graded(
                tuple(pending), unchanged, review, published, assignment, _undecided(standings, better)
            )
            return settle(term, done, decided=False)


def _store_all(standings: Standings, plan: blueprint.Blueprint, results: Iterable[Autograded]) -> None:
    """With a person to ask, those whose grade has been returned wait until all have been graded."""
    term, name, held = standings.term, standings.assignment, []
    for position, result in enumerate(results):
        with term.locked():
            _require_same_release(standings)
            if position == 0:  # only now, since an edition whose reference hangs must not be remembered
                editions.remember(standings.course, plan.catalogue, standings.released)
            if console.can_ask() and returned(term, name, result.record.student) is not None:
                held.append(result)
            else:
                store(standings, result)
    if held:
        with term.locked():
            Consent.of(term).require(term, [name], {one.record.student: one.record for one in held})
            _require_same_release(standings)
            for result in held:
                store(standings, result)


def _require_same_release(standings: Standings) -> None:
    name = standings.assignment
    if standings.term.released(name).layouts[-1].digest != standings.released.layouts[-1].digest:
        raise CourseError(f"«{name}» ha cambiado mientras se corregía. Repite la orden.")


def _undecided(standings: Standings, counts: Counter[str]) -> dict[str, int]:
    """These counts by the part's name, less those of a part that is void or accepts more answers."""
    return {
        part.name: counts[part.cell]
        for part in standings.released.parts
        if counts[part.cell] and standings.worth[part.cell] and not standings.accepted.get(part.cell)
    }


def _names(standings: Standings) -> dict[str, tuple[str, ...]]:
    """By student, their name or those of their team; if they are known, as they are not in blind marking."""
    teams: dict[object, list[str]] = {}
    for id in standings.roster.students:
        own = standings.hand_in(id) if id in standings.submitters else None
        teams.setdefault((own.label, own.number) if own and own.team else id, []).append(id)
    names = {
        id: tuple(sorted(standings.roster[one].name for one in ids)) for ids in teams.values() for id in ids
    }
    return {id: team for id, team in names.items() if all(map(is_personal, team))}


def _outdated(standings: Standings, student: str, version: str) -> bool:
    record = standings.record(student)
    if not record or (record.grader, record.files) != (version, standings.hand_in(student).files):
        return True
    folder = standings.course.autograded(student, standings.assignment).parent
    time = works.time_of(folder, standings.policy.zone)
    return not record.cause and (not any(folder.glob("*.ipynb")) or time != standings.hand_in(student).time)


def store(standings: Standings, result: Autograded) -> None:
    """The record goes last, so that whatever is interrupted is graded again.

    Of the student's files only pictures are copied: Formgrader serves this folder, pages and all.
    """
    course, record = standings.course, result.record
    course.record(record.student, record.assignment).unlink(missing_ok=True)
    folder, view = course.autograded(record.student, record.assignment).parent, standings.view(record)
    remove_folder(folder)
    standings.term.gradebook.show(record.assignment, [view])
    for name, notebook in result.notebooks.items():
        write_atomically(folder / f"{name}.ipynb", notebook)
    for path in result.pictures:
        shutil.copyfile(path, folder / path.name)
    if view.time and result.notebooks:
        write_atomically(folder / works.TIMESTAMP, dates.timestamp(view.time))
    records.save(course, record)
