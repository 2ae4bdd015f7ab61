"""What every benchmark reports, and how it is printed."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median
from time import perf_counter, process_time


@dataclass(frozen=True)
class Row:
    """One piece of work: our time in seconds and, where there is a peer, its time in the same run."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def median_time(work: Callable[[], object], repeats: int = 5) -> float:
    """Median wall-clock seconds of ``work()``."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def process_row(work: str, run: Callable[[], object], repeats: int = 1) -> Row:
    """Median wall-clock seconds of ``run()``, and the mean CPU time of the processes that it waits for."""
    before = os.times()
    seconds = median_time(run, repeats)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Row(work, seconds, note=f"{_duration(cpu / repeats)} of CPU")


def cpu_times(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """Median CPU seconds of each work. They take turns, so that a busy spell slows them alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, times, strict=True):
            start = process_time()
            work()
            own.append(process_time() - start)
    return [median(own) for own in times]


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.1f} s"
        if seconds >= 10
        else f"{seconds:.2f} s"
        if seconds >= 1
        else f"{seconds * 1e3:.3g} ms"
    )


def print_table(rows: Iterable[Row]) -> None:
    """Print a Markdown table, each row as it is measured. A ratio above 1 means that we are faster."""
    print("| Work | Ours | Peer | Ratio | Notes |\n|---|---|---|---|---|")
    for row in rows:
        peer = ratio = ""
        if row.peer_seconds is not None:
            peer = f"{row.peer}: {_duration(row.peer_seconds)}"
            ratio = f"{row.peer_seconds / row.seconds:.2f}x"
        cells = (row.work, _duration(row.seconds), peer, ratio, row.note)
        print("| " + " | ".join(cells) + " |", flush=True)
