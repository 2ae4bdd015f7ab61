"""Looks for the one or two small edits after which a failing function passes.

The edits are made here and run in the student's process, which is told no result. Most are dropped on one
visible case. The search is bounded by a count of calls, so it ends at the same point on any machine.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.differences import closeness
from nnetcourse.exercises.judging.edits import kinds
from nnetcourse.exercises.judging.edits.catalogue import catalogue
from nnetcourse.exercises.judging.edits.kinds import Edit
from nnetcourse.exercises.judging.trials import Probe, Trial
from nnetcourse.exercises.protocol import reply
from nnetcourse.exercises.protocol.reply import Listing
from nnetcourse.exercises.running import student

Ask = Callable[[dict[str, Any]], Any]
#: Edits that are made together.
Repair = tuple[Edit, ...]

#: The calls that a whole search may make, and one case of one edit.
WORK = 600_000
_CALLS = 15_000
_BATCH = 120
#: How many edits that come nearer are tried with a second one.
_LEADS = 6


def parsed(exercise: Exercise, listing: Listing) -> Code:
    return Code(
        listing, [i for i, value in enumerate(exercise.example) if isinstance(value, np.ndarray | list)]
    )


def edits_of(code: Code, probes: Iterable[Probe]) -> list[Edit]:
    texts = {arg for probe in probes if probe.visible for arg in probe.case.args if isinstance(arg, str)}
    return catalogue(code, sorted(texts)[:10])


def passes(trial: Trial) -> bool:
    return trial.passed and not trial.outcome.changed


class Search:
    """References stand in for the ``replaced`` functions, as they did when the function was ``tried``."""

    def __init__(
        self, exercise: Exercise, ask: Ask, code: Code, tried: list[Trial], replaced: Sequence[str], work: int
    ) -> None:
        self._exercise, self._ask, self._code, self._replaced, self._work = (
            exercise,
            ask,
            code,
            replaced,
            work,
        )
        self._tried = tried
        self._seen = {code.text}
        #: How near each single edit came to passing.
        self._nearness: dict[Edit, float] = {}

    def repairs(self, *, pairs: bool) -> list[Repair]:
        """The likeliest ways to pass every case, if there are any."""
        failures = [trial for trial in self._tried if not passes(trial)]
        # The example's round numbers let many wrong edits through.
        first = min(failures, key=lambda t: (not t.probe.visible, t.is_edge, t.probe.is_example))
        edits = self._nearest_first(edits_of(self._code, (t.probe for t in self._tried)), first)
        likely, possible, remote = ([(edit,) for edit in edits if edit.rank == rank] for rank in range(3))
        reserve = self._work // 4 if pairs else 0
        for group in likely, possible:
            if found := self._among(group, first.probe, reserve):
                return found
        if not pairs:
            return []
        passed = sum(map(passes, self._tried)) / len(self._tried)
        leads = [
            edit
            for edit, near in self._nearness.items()
            if near > closeness(first) + 0.01 and (near < 1 or near > 1 + passed)
        ]
        leads = sorted(leads, key=lambda edit: -self._nearness[edit])[:_LEADS]
        stages: list[tuple[Iterable[Repair], float]] = [
            (((lead, *other) for lead in leads for other in likely), 0.6),
            (remote, 0.35),
            (((lead, *other) for lead in leads[:2] for other in possible), 0.3),
            ((a + b for a, b in itertools.combinations(likely, 2)), 0),
        ]
        for candidates, kept in stages:
            if found := self._among(candidates, first.probe, int(kept * self._work)):
                return found
        return []

    def _nearest_first(self, edits: list[Edit], failure: Trial) -> list[Edit]:
        """Where there is an exception, the edits of its line come first."""
        lines = [line.strip() for line in self._code.lines]
        if not failure.outcome.line or failure.outcome.line not in lines:
            return edits
        line = lines.index(failure.outcome.line)
        return sorted(
            edits, key=lambda edit: all(self._code.line_of(start) != line for start, _ in edit.marks)
        )

    def _among(self, candidates: Iterable[Repair], probe: Probe, reserve: int) -> list[Repair]:
        """Those of the first batch that has any that pass. It stops with ``reserve`` of the work left."""
        fresh = self._unseen(candidates)
        while self._work > reserve and (batch := dict(itertools.islice(fresh, _BATCH))):
            hopeful = {}
            for source, tried in self._run(batch, [probe], self._work - reserve):
                if len(batch[source]) == 1:
                    self._nearness[batch[source][0]] = closeness(tried[0])
                if passes(tried[0]):
                    hopeful[source] = batch[source]
            if found := self._confirmed(hopeful):
                return found
        return []

    def _confirmed(self, hopeful: dict[str, Repair]) -> list[Repair]:
        """Those that pass every case of the check, and then as many that it did not have."""
        probes, found = [trial.probe for trial in self._tried], []
        for source, repair in hopeful.items():
            if len(found) == 3 or self._work <= 0:
                break
            done = 0
            for cases in probes[:3], probes[3:], self._further():
                tried = [trial for _, run in self._run([source], cases, self._work) for trial in run]
                done += sum(map(passes, tried))
                if len(tried) < len(cases) or not all(map(passes, tried)):
                    if len(repair) == 1 and cases is not probes[:3]:
                        self._nearness[repair[0]] = 1 + done / len(probes)
                    break
            else:
                found.append(repair)
        return found

    def _further(self) -> list[Probe]:
        return [p for p in trials.probes(self._exercise, "repairs") if not p.visible and not p.case.note]

    def _unseen(self, candidates: Iterable[Repair]) -> Iterator[tuple[str, Repair]]:
        for repair in candidates:
            source = kinds.applied(self._code.text, repair)
            if source and source not in self._seen:
                self._seen.add(source)
                yield source, repair
            else:
                self._work -= 1
                if self._work <= 0:
                    return

    def _run(self, sources: Iterable[str], probes: list[Probe], work: int) -> list[tuple[str, list[Trial]]]:
        runs, spent = rehearse(
            self._exercise, self._ask, self._code, list(sources), probes, self._replaced, max(work, 1)
        )
        self._work -= spent
        return runs


def rehearse(
    exercise: Exercise,
    ask: Ask,
    code: Code,
    sources: list[str],
    probes: list[Probe],
    replaced: Sequence[str] = (),
    work: int = WORK,
) -> tuple[list[tuple[str, list[Trial]]], int]:
    """What the first few ``sources`` do with the cases, as many as the ``work`` allows; and the work done."""
    request = student.request(exercise, [probe.encoded for probe in probes], replaced)
    request |= {
        "task": "rehearse",
        "sources": sources,
        "tools": list(code.tools),
        "work": work,
        "calls": _CALLS,
    }
    runs, spent = reply.read_runs(ask(request), len(sources), len(probes))
    return [(s, trials.tried(exercise, probes, run)) for s, run in zip(sources, runs, strict=False)], spent
