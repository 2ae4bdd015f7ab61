"""Looks for the small edits after which a failing function passes.

The edits are made here and run in the student's process, which is told no result. Most are dropped on one
visible case. The search is bounded by a count of calls, so it ends at the same point on any machine.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.judging.code import Code, Span
from nnetcourse.exercises.judging.differences import closeness
from nnetcourse.exercises.judging.edits import kinds
from nnetcourse.exercises.judging.edits.catalogue import catalogue
from nnetcourse.exercises.judging.edits.kinds import Edit
from nnetcourse.exercises.judging.trials import Probe, Trial
from nnetcourse.exercises.protocol import frames, reply

Ask = Callable[[dict[str, Any]], Any]
#: Edits that are made together.
Repair = tuple[Edit, ...]

#: The calls that a whole search may make, and one case of one edit.
WORK = 900_000
#: A cheap function gets no more than it takes to run it so many times: a thorough search, or a quick one.
_RUNS, _QUICK_RUNS = 2500, 200
_CALLS = 15_000
#: A step of a scenario adds so many calls to its case. With pandas, all takes so many times as many.
_STEP_CALLS, _WITH_TABLES = 200, 4
_BATCH = 120
#: How many edits that come nearer to passing are tried with another, and the most that a repair may have.
_LEADS = 4
_MAX_EDITS = 4
_MAX_PAIRED = 400


class _Lead(NamedTuple):
    """Edits that do not mend the function, and the case on which they stop."""

    repair: Repair
    #: The cases passed before that one, plus how close it came.
    nearness: float
    probe: Probe


def edits_of(code: Code, probes: Iterable[Probe]) -> list[Edit]:
    visible = [probe for probe in probes if probe.visible]
    texts = {arg for probe in visible for arg in probe.case.args if isinstance(arg, str)}
    columns = {name for probe in visible for name in _column_names(probe) if isinstance(name, str)}
    return catalogue(code, sorted(texts)[:10], sorted(columns)[:20] if _has_tables(visible) else None)


def _column_names(probe: Probe) -> Iterator[Any]:
    """Those of its arguments' tables, and of the expected ones."""
    for table in probe.tables:
        yield from table.columns if table.ndim == 2 else ()
    for frame in frames.inside(probe.expected):
        yield from map(frame.columns.label, range(len(frame.data)))


def _has_tables(probes: Iterable[Probe]) -> bool:
    return any(probe.tables or list(frames.inside(probe.expected)) for probe in probes)


def marks(repair: Repair) -> list[Span]:
    return [mark for edit in repair for mark in edit.marks]


def passes(trial: Trial) -> bool:
    return trial.passed and not trial.outcome.changed


class RepairSearch:
    """References stand in for the ``replaced`` functions, as they did when the function was ``tried``."""

    def __init__(
        self, exercise: Exercise, ask: Ask, code: Code, tried: list[Trial], replaced: Sequence[str]
    ) -> None:
        self._exercise, self._code = exercise, code
        self._work = self._most = WORK * (_WITH_TABLES if _has_tables(t.probe for t in tried) else 1)
        self._rehearse = partial(rehearse, exercise, ask, code, replaced=replaced)
        self._failure = trials.smallest(trial for trial in tried if not passes(trial))
        self._passed = {trial.probe for trial in tried if passes(trial)}
        # Cases that it passed come early: they are where an edit that only suits the first one breaks.
        others = sorted(
            (t.probe for t in tried if t is not self._failure), key=lambda p: p not in self._passed
        )
        self._probes = [self._failure.probe, *others]
        self._seen: set[str] = set()
        self._leads: list[_Lead] = []

    def repairs(self, *, several: bool) -> list[Repair]:
        """The likeliest way to pass every case, and maybe another. Without ``several``, a quick look."""
        first = self._probes[0]
        if self._among([()], first) or not self._leads:
            return []  # it passes untouched, so its failure came of chance or of the notebook's state
        start, once = self._leads.pop(), self._most - self._work
        self._work = min(_RUNS * once, self._most) if several else min(_QUICK_RUNS * once, self._most // 5)
        edits = self._nearest_first(edits_of(self._code, self._probes))
        if self._failure.passed:  # its results are right, and it only changes its arguments
            edits = [edit for edit in edits if edit.kind is kinds.COPY]
        ranked: list[list[Repair]] = [[(edit,) for edit in edits if edit.rank == rank] for rank in range(3)]
        likely, possible, remote = ranked
        if (found := self._among(likely, first, 0.5 * several)) or not several:
            return found or self._among(possible, first)
        pairs = itertools.combinations(likely[:_MAX_PAIRED], 2)
        alike = sorted(
            (a + b for a, b in pairs if a[0].kind is b[0].kind),
            key=lambda two: abs(two[0].marks[0][0] - two[1].marks[0][0]),
        )
        return (
            self._among(possible, first, 0.45)
            or self._follow(start.nearness + 0.03, likely, possible, 0.5)
            or self._among(alike, first, 0.75)
            or self._among([*possible, *remote], first, 0.4)
            or self._follow(start.nearness + 1e-6, likely, possible, 0.4)
            or self._among((a + b for a, b in itertools.combinations(likely, 2)), first)
        )

    def _follow(
        self, least: float, likely: list[Repair], possible: list[Repair], kept: float
    ) -> list[Repair]:
        """Add an edit to those that came nearest. Past two, only more of a kind that is already there."""
        reserve = kept * self._work
        for turn in range(_LEADS):
            leads = [lead for lead in self._leads if lead.nearness > least]
            if not leads or self._work <= reserve:
                break
            lead = max(leads, key=lambda lead: lead.nearness - 0.03 * sum(edit.rank for edit in lead.repair))
            self._leads.remove(lead)
            known, made = len(self._leads), {edit.kind for edit in lead.repair}
            more = [other for other in likely + possible if other[0].kind in made]
            if len(lead.repair) == 1:
                more += likely + possible * (turn == 0)
            share = max(reserve / self._work, 0.5)
            if found := self._among((lead.repair + other for other in more), lead.probe, share):
                return found
            self._leads[known:] = [
                each
                for each in self._leads[known:]
                if each.nearness > lead.nearness + 0.05 and len(each.repair) < _MAX_EDITS
            ]
        return []

    def _nearest_first(self, edits: list[Edit]) -> list[Edit]:
        """Where there is an exception, the edits of its line come first."""
        lines, failed = [line.strip() for line in self._code.lines], self._failure.outcome.line
        if not failed or failed not in lines:
            return edits
        line = lines.index(failed)
        return sorted(edits, key=lambda edit: all(self._code.line_of(at) != line for at, _ in edit.marks))

    def _among(self, candidates: Iterable[Repair], probe: Probe, kept: float = 0) -> list[Repair]:
        """Those that pass, of the first batch that has any. It leaves the share ``kept`` of the work."""
        reserve, fresh = kept * self._work, self._unseen(candidates)
        while self._work > reserve and (batch := dict(itertools.islice(fresh, _BATCH))):
            runs = self._run(list(batch), [probe], self._work - reserve)
            found: list[Repair] = []
            self._seen.update(source for source, _ in runs)
            for source, (trial,) in runs:
                if not passes(trial):
                    self._note(batch[source], trial)
                elif self._is_news(batch[source], found) and self._confirms(source, batch[source]):
                    found.append(batch[source])
            if found:
                return found
        return []

    def _is_news(self, repair: Repair, found: list[Repair]) -> bool:
        """Past the first repair, only one more matters: as small, and on other lines."""
        if len(found) != 1:
            return not found
        ours, theirs = ([self._code.line_of(at) for at, _ in marks(each)] for each in (repair, found[0]))
        return len(ours) <= len(theirs) + 1 and not {*ours} & {*theirs}

    def _confirms(self, source: str, repair: Repair) -> bool:
        """Whether it passes every case of the check, and then some that the check did not have."""
        for probes in self._stages():
            if self._work <= -self._most // 10:  # what is left over may finish a repair, but not many
                return False
            ((_, tried),) = self._run([source], probes, 1)
            if failed := next((trial for trial in tried if not passes(trial)), None):
                self._note(repair, failed)
                return False
            if len(tried) < len(probes):
                return False
        return True

    def _stages(self) -> Iterator[list[Probe]]:
        yield self._probes[:3]
        further = (p for p in trials.probes(self._exercise, "repairs") if not p.visible and not p.case.note)
        yield [*self._probes[3:], *further]

    def _note(self, repair: Repair, failed: Trial) -> None:
        if failed.probe in self._probes and failed.probe not in self._passed:
            self._leads.append(
                _Lead(repair, self._probes.index(failed.probe) + closeness(failed), failed.probe)
            )

    def _unseen(self, candidates: Iterable[Repair]) -> Iterator[tuple[str, Repair]]:
        for repair in candidates:
            self._work -= 2
            source = kinds.applied(self._code.text, repair)
            if self._work <= 0:
                return
            # Two edits of one mark build another expression, which may suit the cases by chance.
            if source and source not in self._seen and len({edit.marks for edit in repair}) == len(repair):
                yield source, repair

    def _run(self, sources: list[str], probes: list[Probe], work: float) -> list[tuple[str, list[Trial]]]:
        runs, spent = self._rehearse(sources, probes, work=max(int(work), 1))
        self._work -= spent
        return runs


def calls(probes: list[Probe]) -> int:
    """The most that an edit may make on one of these cases."""
    steps = max(len(probe.reference.steps) for probe in probes)
    return _CALLS * (_WITH_TABLES if _has_tables(probes) else 1) + _STEP_CALLS * steps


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
    request = trials.request(exercise, probes, replaced)
    request |= {
        "task": "rehearse",
        "sources": sources,
        "tools": list(code.tools),
        "work": work,
        "calls": calls(probes),
    }
    runs, spent = reply.read_runs(ask(request), len(sources), len(probes))
    return [(s, trials.tried(exercise, probes, run)) for s, run in zip(sources, runs, strict=False)], spent
