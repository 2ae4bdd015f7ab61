"""``nnetcourse grade``: mark an assignment's new and changed submissions on every core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from multiprocessing.util import Finalize

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde import blueprint as blueprints
from nnetcourse.grading.autograde import submission
from nnetcourse.grading.autograde.autograder import Autograded, Autograder
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.course import records
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.gradebook import Writer, exclusive
from nnetcourse.grading.results.publish import Published, publish
from nnetcourse.grading.sandbox import launcher

#: Starting a process costs about as much as marking this many submissions.
_WORTH_A_PROCESS = 4
_BAR = "{desc}: {percentage:3.0f} % |{bar}| {n_fmt}/{total_fmt} entregas [{elapsed}, faltan {remaining}]"


@dataclass(frozen=True)
class Graded:
    """What a run did, by student."""

    graded: tuple[str, ...]
    unchanged: tuple[str, ...]
    #: Why a person must look, for each submission of the assignment that could not be graded.
    review: dict[str, str]
    #: Where the grades, feedback and report are.
    published: Published


def grade(
    course: Course,
    assignment: str,
    *,
    force: bool = False,
    isolate: bool = True,
    jobs: int | None = None,
    progress: bool = True,
) -> Graded:
    """Grade what is new or changed (all, with ``force``), and write the grades, feedback and report."""
    if jobs is not None and jobs < 1:
        raise CourseError("El número de procesos debe ser 1 o más.")
    blueprint = blueprints.load(course, assignment)
    if isolate:
        launcher.require_isolation()
    with exclusive(course, assignment), course.gradebook() as gradebook:
        writer = Writer(course, assignment, gradebook)
        stored = set() if force else writer.students()
        gradebook.db.commit()
        review, pending, unchanged = {}, [], []
        for student in course.students(assignment):
            record = None if force else records.load(course, student, assignment)
            if record is None or not _complete(record, blueprint, stored):
                pending.append(student)
                continue
            unchanged.append(student)
            if record.cause:
                review[student] = record.cause
        jobs = min(jobs or _cores(), -(-len(pending) // (1 if jobs else _WORTH_A_PROCESS)))
        with closing(_mark_all(blueprint, pending, jobs, isolate)) as results:
            for marked in _with_bar(results, assignment, len(pending), progress):
                if cause := writer.store(marked).cause:
                    review[marked.record.student] = cause
        published = publish(course, assignment)
    return Graded(tuple(pending), tuple(unchanged), dict(sorted(review.items())), published)


def _complete(record: records.Record, blueprint: Blueprint, in_gradebook: set[str]) -> bool:
    folder = blueprint.course.submitted(record.student, record.assignment)
    if record.grader != blueprint.version or record.digest != submission.digest(folder):
        return False
    notebook = blueprint.course.autograded(record.student, record.assignment)
    return bool(record.cause) or (
        record.student in in_gradebook
        and notebook.exists()
        and submission.timestamp(notebook.parent) == submission.timestamp(folder)
    )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _with_bar(results: Iterator[Autograded], title: str, total: int, shown: bool) -> Iterator[Autograded]:
    tqdm.monitor_interval = 0  # no thread, since processes are forked while the bar is up
    return iter(tqdm(results, title, total, disable=None if shown and total else True, bar_format=_BAR))


def _mark_all(blueprint: Blueprint, students: list[str], jobs: int, isolate: bool) -> Generator[Autograded]:
    """Each submission as it is marked. Only a few wait at a time, so memory does not grow with the class."""
    if not students:
        return
    context = multiprocessing.get_context("fork" if launcher.CAN_FORK else "spawn")
    waiting = iter(students)
    running: set[Future[Autograded]] = set()
    pool = ProcessPoolExecutor(jobs, context, _start_marker, (blueprint, isolate))
    try:
        while running := running | {
            pool.submit(_mark, one) for one in islice(waiting, 2 * jobs - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool as error:
        raise CourseError(
            "Un proceso de corrección murió. Repite la orden: lo ya corregido se conserva."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


_marker: Autograder


def _start_marker(blueprint: Blueprint, isolate: bool) -> None:
    global _marker
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    threading.Thread(target=_die_with_parent, daemon=True).start()
    threadpool_limits(1)
    _marker = Autograder(blueprint, isolate=isolate)
    Finalize(None, _marker.close, exitpriority=0)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _mark(student: str) -> Autograded:
    return _marker.mark(student)
