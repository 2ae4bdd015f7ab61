"""Grading many hand-ins, on every core."""

import atexit
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing.util import Finalize

from threadpoolctl import threadpool_limits

from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde.autograder import Autograded, Autograder
from nnetcourse.grading.autograde.blueprint import Blueprint
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.sandbox import launcher

#: Starting a process costs about as much as grading this many hand-ins.
_WORTH_A_PROCESS = 4
#: This process's own, while it has one.
_resident: list[Autograder] = []


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    blueprint: Blueprint, hand_ins: list[HandIn], isolate: bool, jobs: int | None
) -> Generator[Autograded]:
    """Each as it is graded. Only a few wait at a time, so memory does not grow with the class."""
    if not hand_ins:
        return
    jobs = min(jobs or _cores(), -(-len(hand_ins) // (1 if jobs else _WORTH_A_PROCESS)))
    context = multiprocessing.get_context("fork" if launcher.CAN_FORK else "spawn")
    waiting = iter(hand_ins)
    running: set[Future[Autograded]] = set()
    pool = ProcessPoolExecutor(jobs, context, _start, (blueprint, isolate))
    try:
        while running := running | {
            pool.submit(_grade, one) for one in islice(waiting, 2 * jobs - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool as error:
        raise CourseError(
            "Un proceso de corrección murió. Repite la orden: lo ya corregido se conserva."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def here(blueprint: Blueprint, hand_ins: list[HandIn], isolate: bool) -> Generator[Autograded]:
    """In this process, which keeps its fork server for the next call: Formgrader asks for one at a time."""
    for hand_in in hand_ins:
        if not any(
            (one.blueprint, one.isolate) == (blueprint, isolate) and one.launcher.alive for one in _resident
        ):
            _close()
            _resident.append(Autograder(blueprint, isolate=isolate))
        yield _grade(hand_in)


def _start(blueprint: Blueprint, isolate: bool) -> None:
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    threading.Thread(target=_die_with_parent, daemon=True).start()
    threadpool_limits(1)
    _resident[:] = [Autograder(blueprint, isolate=isolate)]
    Finalize(None, _close, exitpriority=0)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _grade(hand_in: HandIn) -> Autograded:
    return _resident[0].grade(hand_in)


@atexit.register
def _close() -> None:
    while _resident:
        _resident.pop().close()
