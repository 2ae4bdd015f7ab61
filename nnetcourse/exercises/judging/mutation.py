"""Whether an exercise's cases let a wrong answer pass: small edits of its solution are tried on them.

An edit that passes may be as right as the solution. So it is reported only if the two differ on some other
arguments, or if it breaks a line that no case reaches.
"""

import ast
import difflib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nnetcourse.exercises import bundles
from nnetcourse.exercises.bundles import Bundle, inside
from nnetcourse.exercises.declaration import Case, DeclarationError, Exercise
from nnetcourse.exercises.judging import compare, explanations, search, trials, variations
from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import kinds
from nnetcourse.exercises.judging.edits.catalogue import ADDITIONS
from nnetcourse.exercises.judging.trials import Probe, Trial
from nnetcourse.exercises.protocol import reply, wire
from nnetcourse.exercises.running import student
from nnetcourse.exercises.running.quiet import quiet

#: How many more draws are tried, how many cases are varied, and how many numbers of the code are put in them.
_DRAWS, _VARIED, _LANDMARKS = 3, 3, 4
_BATCH = 100


def weaknesses(exercise: Exercise, solution: Bundle) -> list[str]:
    """Spanish sentences for the exercise's author."""
    found: list[str] = []
    if exercise.bands:
        return found
    if _draws_nothing(exercise):
        found.append(
            f"Los casos de «{exercise.name}» son siempre los mismos, y los supera quien copie sus "
            "resultados. Saca algún dato de «rng»."
        )
    # It is only advice, so a solution that cannot be run apart from its notebook gets none.
    with suppress(DeclarationError, SyntaxError, wire.Malformed), quiet(), inside(bundles.home(solution)):
        if weakness := _Mutation(exercise, vars(bundles.run(solution))).weakness():
            found.append(weakness)
    return found


def _draws_nothing(exercise: Exercise) -> bool:
    draws = [
        [probe.encoded for probe in trials.drawn(exercise, f"mutation/{each}")] for each in range(_DRAWS)
    ]
    return any(draws[0]) and all(draw == draws[0] for draw in draws)


class _Mutation:
    """Like the search for repairs, it is bounded by a count of calls."""

    def __init__(self, exercise: Exercise, solution: dict[str, Any]) -> None:
        self._exercise, self._solution = exercise, solution
        known = {each.name: each for each in (*exercise.earlier, exercise)}
        self._ask = partial(student.answer, solution, known=known)
        listing = reply.read_listing(self._ask(student.request(exercise, []) | {"task": "list"}))
        self._code = Code(listing, exercise.example)
        self._probes = sorted(trials.probes(exercise, "mutation"), key=lambda probe: probe.size)
        self._work = 4 * search.WORK

    def weakness(self) -> str:
        if not self._passing([self._code.text]):
            return ""
        start = f"Los casos de «{self._exercise.name}»"
        unreached = self._broken_lines()
        for source in self._passing(list(unreached)):
            return f"{start} no ejecutan nunca «{unreached[source]}». Añade uno que llegue a esa línea."
        survivors = self._passing(self._edited())
        for probe in self._other_cases() if survivors else ():
            for source, trial in self._tried(survivors, probe):
                if not trial.passed and trial.outcome.error != "Spent":
                    return (
                        f"{start} dan por buena tu solución con un cambio que la estropea:\n"
                        f"{self._difference(source)}\n"
                        f"Si esta entrada es válida, añade una así, que lo distingue:\n"
                        f"{explanations.arguments(self._exercise, probe)}"
                    )
        return ""

    def _broken_lines(self) -> dict[str, str]:
        """For each line that gives or stores a value, the solution with a failure in its place."""
        found = {}
        for node in self._code.nodes:
            if isinstance(node, ast.Return | ast.Assign | ast.AugAssign) and self._is_own(node):
                start, end = self._code.span(node)
                broken = f"{self._code.text[:start]}raise SystemError{self._code.text[end:]}"
                found[broken] = self._code.source(node).split("\n")[0]
        return found

    def _is_own(self, node: ast.AST) -> bool:
        """Whether students write it: a helper may serve other exercises too."""
        return any(scope in self._code.own for scope in self._code.scopes(node))

    def _edited(self) -> list[str]:
        """An edit that only adds something, as an ``abs`` does, is harmless on most valid arguments."""
        edits = search.edits_of(self._code, self._probes)
        slips = [edit for edit in edits if edit.rank < kinds.REMOTE and edit.kind not in ADDITIONS]
        sources = (kinds.applied(self._code.text, [edit]) for edit in slips)
        return list(dict.fromkeys(source for source in sources if source))

    def _passing(self, sources: list[str]) -> list[str]:
        for probe in self._probes:
            sources = [source for source, trial in self._tried(sources, probe) if search.passes(trial)]
        return sources

    def _tried(self, sources: Sequence[str], probe: Probe) -> Iterator[tuple[str, Trial]]:
        """As many as the work that is left allows, and a third of it at most."""
        reserve = 2 * self._work // 3
        while sources and self._work > reserve:
            runs, spent = search.rehearse(
                self._exercise,
                self._ask,
                self._code,
                list(sources[:_BATCH]),
                [probe],
                (),
                self._work - reserve,
            )
            self._work -= spent
            sources = sources[len(runs) :]
            yield from ((source, trial) for source, (trial,) in runs)

    def _other_cases(self) -> Iterator[Probe]:
        """Further draws, and then variations on which the solution gives a proper result."""
        for draw in range(_DRAWS):
            yield from trials.drawn(self._exercise, f"mutation/{draw}")
        rng, seen = np.random.default_rng(0), [probe.encoded for probe in self._probes]
        ordinary = [probe for probe in self._probes if probe.case.args and not probe.case.note]
        middle = max(len(ordinary) - _VARIED, 0) // 2
        for probe in ordinary[middle : middle + _VARIED]:
            for args in variations.of(probe.case.args, self._landmarks(probe), rng):
                if (encoded := wire.encode(list(args))) not in seen:
                    seen.append(encoded)
                    yield from self._if_proper(Case(args), encoded)

    def _landmarks(self, probe: Probe) -> list[float]:
        """The numbers that it compares with, and those among its arguments."""
        compared = [node for node in self._code.nodes if isinstance(node, ast.Compare)]
        written = [
            each.value for node in compared for each in ast.walk(node) if isinstance(each, ast.Constant)
        ]
        numbers: list[Any] = [each for each in (*written, *probe.case.args) if type(each) in (int, float)]
        return list(dict.fromkeys(numbers))[:_LANDMARKS] if compared else []

    def _if_proper(self, case: Case, encoded: list[Any]) -> Iterator[Probe]:
        """The solution runs first within a limit: on arguments that it was not made for, it may not end."""
        request = student.request(self._exercise, [encoded])
        request |= {"task": "rehearse", "sources": [self._code.text], "tools": [], "work": 1}
        ((outcome,),), spent = reply.read_runs(
            self._ask(request | {"calls": search.calls(self._probes)}), 1, 1
        )
        self._work -= spent
        if outcome.error:
            return
        own = replace(self._exercise, expected=self._solution[self._exercise.name])
        try:
            probe = Probe(own, case, visible=True)
        except DeclarationError:
            return
        is_finite = np.isfinite(list(compare.flat(probe.expected))).all()
        if is_finite and trials.trial(self._exercise, probe, outcome).passed:
            yield probe

    def _difference(self, source: str) -> str:
        ours, theirs = (ast.unparse(ast.parse(text)).split("\n") for text in (self._code.text, source))
        lines = list(difflib.unified_diff(ours, theirs, n=0))[2:]
        return "\n".join(f"    {line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-")
