"""``submitted/``: a view of the hand-ins that count, in which whatever the instructor changes is one more."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import dates, handins, works
from nnetcourse.grading.course.events import FOLDER, Event, Filed, HandIn, Withdrawal
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.term import Term

#: Marks work that counts only while later work is worth nothing.
_INSTEAD = ".provisional"


def reconcile(term: Term, assignment: str, only: Collection[str] | None = None) -> None:
    """Take in what was changed by hand: in everyone's folder, or ``only`` in these and in new ones."""
    file(term, assignment)
    known, there = set(term.journal.students(assignment)), set(term.course.students(assignment))
    students = known | there if only is None else {*only, *(there - known)}
    events = [event for student in sorted(students) for event in _changes(term, assignment, student)]
    if not events:
        return
    try:
        term.add([*events, Filed(assignment=assignment)], FOLDER)
    except CourseError:  # it would lower a returned grade, so the deleted folders come back
        for event in events:
            if isinstance(event, Withdrawal):
                _place(term, assignment, event.student)
        raise


def _changes(term: Term, assignment: str, student: str) -> Iterator[Event]:
    now, folder = term.counting(assignment, student), term.course.submitted(student, assignment)
    expected = now.hand_in if now else HandIn()
    has_files = bool(expected.files) and works.kept(term.course, expected.files).exists()
    if _is_behind(term, assignment, student):
        if has_files:
            _place(term, assignment, student)
        return
    if not folder.is_dir():
        # With no kept copy either, the journal has come from another computer ahead of its files.
        if has_files:
            yield Withdrawal(assignment=assignment, student=student)
        return
    time = expected.time
    if works.stamp(folder / works.TIMESTAMP) != (dates.timestamp(time) if time else ""):
        time = works.time_of(folder, term.policy.zone)
    if (found := (works.digest(folder), time)) != (expected.files, expected.time):
        arrived = handins.arrivals(term.journal.about(assignment, student))
        passing = (folder / _INSTEAD).exists() or term.conditions(assignment, student).forfeits(time)
        # The files may be those of a repeat, under the time at which that work first arrived.
        same_work = {each.work for each in arrived if each.files == found[0]}
        if passing and any(each.work in same_work and each.time == time for each in arrived):
            _place(term, assignment, student)  # a new deadline or rule has changed which one counts
            return
        yield from term.roster.news(term.roster[student])
        yield replace(
            works.keep(term.course, folder), assignment=assignment, student=student, time=time, by_hand=True
        )
    elif not has_files:
        works.keep(term.course, folder)


def _is_behind(term: Term, assignment: str, student: str) -> bool:
    """Whether another computer took the last hand-in, and its folder has not come yet.

    A folder that nobody has touched since a hand-in was filed cannot have been changed by hand.
    """
    last = latest(term.journal.about(assignment, student), HandIn)
    if not last or last.by_hand:
        return False
    folder = term.course.submitted(student, assignment)
    above = next(parent for parent in folder.parents if parent.exists())
    paths = chain([above], filter(Path.exists, [folder]), folder.rglob("*"))
    return all(path.lstat().st_ctime < last.at.timestamp() for path in paths)


def file(term: Term, assignment: str) -> None:
    """Bring the folders in step with the journal, also after a command that was killed while doing so."""
    if not (root := term.course.root / "submitted").exists():
        term.add(Filed(assignment=name, lost=True) for name in term.journal.assignments())
        root.mkdir(mode=0o700)
    behind = {e.student for e in term.journal.since(assignment, Filed) if isinstance(e, HandIn | Withdrawal)}
    if (last := latest(term.journal.about(assignment), Filed)) and last.lost:
        behind = {"", *term.journal.students(assignment)}
    for student in filter(None, behind):
        _place(term, assignment, student)
    if behind:
        term.add([Filed(assignment=assignment)])


def _place(term: Term, assignment: str, student: str) -> None:
    course, folder = term.course, term.course.submitted(student, assignment)
    hand_in, instead = (
        (now.hand_in, now.instead) if (now := term.counting(assignment, student)) else (HandIn(), False)
    )
    (folder / _INSTEAD).unlink(missing_ok=True)
    if folder.exists() and works.digest(folder) != hand_in.files:
        works.shelve(course, folder, student, assignment)
    if not hand_in.files or not (kept := works.kept(course, hand_in.files)).exists():
        return
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        shutil.copytree(kept, draft := works.scratch(course, "place") / "entrega")
        draft.rename(folder)
    for name, text in (
        (works.TIMESTAMP, hand_in.time and dates.timestamp(hand_in.time)),
        (works.SECRET, hand_in.secret),
        (_INSTEAD, str(handins.TOO_LATE) if instead else ""),
    ):
        if text:
            write_atomically(folder / name, text)
        else:
            (folder / name).unlink(missing_ok=True)
