"""Whether an exercise's cases let a wrong answer pass: small edits of its solution are tried on them.

An edit that passes may be as right as the solution. So it is reported only if the two differ on some other
arguments, or if it breaks a line that no case reaches.
"""

import ast
import difflib
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nnetcourse.exercises import bundles, usage
from nnetcourse.exercises.bundles import Bundle, inside
from nnetcourse.exercises.declaration import Case, DeclarationError, Exercise
from nnetcourse.exercises.judging import audit, compare, explanations, search, trials, variations
from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import kinds
from nnetcourse.exercises.judging.edits.catalogue import ADDITIONS
from nnetcourse.exercises.judging.edits.kinds import Kind
from nnetcourse.exercises.judging.trials import Probe, Trial
from nnetcourse.exercises.protocol import reply, wire
from nnetcourse.exercises.protocol.frames import Frame
from nnetcourse.exercises.running import student
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.rehearsal import Spent

#: How many more draws are tried, how many cases are varied, and how many numbers of the code are put in them.
_DRAWS, _VARIED, _LANDMARKS = 3, 3, 4
_BATCH = 100
#: The draws in which a rounding's tie is sought, and the factors that put a value on each side of one.
_DRAWS_FOR_TIES, _NUDGES = 20, (1 - 1e-14, 1 + 1e-14)
_ROUNDINGS = ("round", "np.round", "np.around", "np.rint")
#: The methods of a table whose result rests on the order of its equal values.
_RANKING = ("sort_values", "nlargest", "nsmallest", "idxmax", "idxmin")
_MAY_TIE = re.compile(rf"\b(?:set|argsort|{'|'.join(_RANKING)})\(|\bkey *=")
#: The edits that may undo what the solution does about signs. Only they are tried on arguments of another.
_OF_SIGNS = (kinds.SURPLUS, kinds.FUNCTION, kinds.LINE, kinds.SIGN)


def weaknesses(exercise: Exercise, solution: Bundle, seed: str) -> list[str]:
    """Spanish sentences for the exercise's author, on the cases that are drawn from ``seed``."""
    found: list[str] = []
    for require in (audit.require_enforceable, partial(audit.require_tolerance, always=False)):
        try:
            require(exercise)
        except DeclarationError as error:
            found.append(str(error))
    if exercise.bands:
        return found
    if _draws_nothing(exercise):
        found.append(
            f"Los casos de «{exercise.name}» son siempre los mismos, y los supera quien copie sus "
            "resultados. Saca algún dato de «rng»."
        )
    if _has_one_result(exercise, seed):
        found.append(
            f"Todos los casos de «{exercise.name}» dan lo mismo, salvo la tolerancia («atol»), y los supera "
            "quien responda siempre eso."
        )
        return found
    if _gives_its_argument(exercise, seed):
        found.append(
            f"Los casos de «{exercise.name}» los supera quien devuelva su argumento tal cual. Si lo que "
            'pides es un orden, añade ordered = "rows".'
        )
        return found
    # It is only advice, so a solution that cannot be run apart from its notebook gets none.
    with suppress(DeclarationError, SyntaxError, wire.Malformed), quiet(), inside(bundles.home(solution)):
        mutation = _Mutation(exercise, vars(bundles.run(solution)), seed)
        found += filter(
            None,
            [mutation.printing(), mutation.order(), mutation.tie(), mutation.chance(), mutation.weakness()],
        )
    return found


def _draws_nothing(exercise: Exercise) -> bool:
    draws = [
        [probe.encoded for probe in trials.drawn(exercise, f"mutation/{each}")] for each in range(_DRAWS)
    ]
    return any(draws[0]) and all(draw == draws[0] for draw in draws)


def _has_one_result(exercise: Exercise, seed: str) -> bool:
    first, *rest = trials.probes(exercise, seed)
    if exercise.check or first.scenario or not first.case.args:
        return False
    return all(trials.trial(exercise, probe, first.reference).passed for probe in rest)


def _gives_its_argument(exercise: Exercise, seed: str) -> bool:
    probes = trials.probes(exercise, seed)
    if any(probe.scenario or not probe.case.args for probe in probes):
        return False
    return all(trials.trial(exercise, probe, probe.run(_first)).passed for probe in probes)


def _first(*args: Any) -> Any:
    return args[0]


class _OtherOrder(ast.NodeTransformer):
    """Goes through each set backwards, and settles each tie the other way. An equally right answer might."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func).rpartition(".")[2]
        if name in ("list", "tuple") and len(node.args) == 1:
            node.args[0] = self._backwards(node.args[0])
        if (
            name in ("max", "min")
            and len(node.args) == 1
            and any(each.arg == "key" for each in node.keywords)
        ):
            node.args[0] = _expression(f"list({ast.unparse(node.args[0])})[::-1]")
        if name in _RANKING and isinstance(node.func, ast.Attribute):
            node.func.value = _expression(f"({ast.unparse(node.func.value)}).iloc[::-1]")
        if name == "argsort" and not any(keyword.arg == "kind" for keyword in node.keywords):
            node.keywords.append(ast.keyword("kind", ast.Constant("stable")))
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = self._backwards(node.iter)
        return node

    visit_comprehension = visit_For

    def _backwards(self, items: ast.expr) -> ast.expr:
        return ast.Call(_expression("lambda v: list(v)[::-1] if isinstance(v, set) else v"), [items], [])


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


class _Mutation:
    """Like the search for repairs, it is bounded by a count of calls."""

    def __init__(self, exercise: Exercise, solution: dict[str, Any], seed: str) -> None:
        self._exercise, self._solution = exercise, solution
        known = {each.name: each for each in (*exercise.earlier, exercise)}
        self._ask = partial(student.answer, solution, known=known)
        listing = reply.read_listing(self._ask(student.request(exercise, []) | {"task": "list"}))
        self._code = Code(listing, exercise.example)
        self._probes = sorted(trials.all_probes(exercise, seed), key=lambda probe: probe.size)
        self._seen = [probe.encoded for probe in self._probes]
        self._work = 4 * search.WORK

    def printing(self) -> str:
        """Whether it prints, which nothing compares."""
        for node in itertools.chain.from_iterable(map(ast.walk, self._code.own)):
            if usage.printed(node) is not None:
                return (
                    f"Tu solución de «{self._exercise.name}» tiene «{ast.unparse(node)}», y lo que se "
                    "imprime no se compara: vale una respuesta que imprima otra cosa, o nada. Si cuenta, "
                    "pide que lo devuelva."
                )
        return ""

    def order(self) -> str:
        """Whether it sorts a table whose order nothing checks."""
        sorts = re.search(r"\.(sort_values|sort_index|nlargest|nsmallest)\(", self._code.text)
        if self._exercise.ordered or not sorts or not isinstance(self._probes[0].expected, Frame):
            return ""
        return (
            f"Tu solución de «{self._exercise.name}» ordena su tabla, pero vale cualquier orden. Si cuenta, "
            'añade ordered = "rows".'
        )

    def tie(self) -> str:
        """Whether the last digits of a value that it rounds can decide a case."""
        sources = [self._with_nudged_roundings(factor) for factor in _NUDGES]
        if len(set(sources)) == 1:
            return ""
        if not (case := self._deciding_case(sources)):
            return ""
        return (
            f"Tu solución de «{self._exercise.name}» redondea, y algún caso cae justo entre dos valores: una "
            "respuesta correcta que opere en otro orden puede dar el otro, y fallar. No pidas redondear, o "
            f"admite una unidad de la última cifra: con dos decimales, atol = 0.011. Pasa con:\n{case}"
        )

    def chance(self) -> str:
        """Whether the order of a set, or the one in which a sort leaves equal values, can decide a case."""
        if not _MAY_TIE.search(self._code.text):
            return ""
        source = ast.unparse(_OtherOrder().visit(ast.parse(self._code.text)))
        if not (case := self._deciding_case([source])):
            return ""
        return (
            f"El resultado de «{self._exercise.name}» depende del orden de un conjunto, o de cómo se deshace "
            "un empate, y otra respuesta correcta puede fallar. Si el orden no cuenta, ordena el resultado "
            "en los casos, con sorted(…); si cuenta, fíjalo en el enunciado y en tu solución. Pasa con:\n"
            f"{case}"
        )

    def _deciding_case(self, sources: list[str]) -> str:
        """The arguments of one on which any of these versions of the solution gives another result."""
        draws = (trials.drawn(self._exercise, f"mutation/{draw}") for draw in range(_DRAWS_FOR_TIES))
        for probe in itertools.chain(self._probes, itertools.chain.from_iterable(draws)):
            for _, trial in self._tried(sources, probe):
                if not trial.passed and not trial.outcome.error:
                    return explanations.arguments(self._exercise, probe, trial.step)
        return ""

    def _with_nudged_roundings(self, factor: float) -> str:
        """An argument is left alone, since every answer gets the same."""
        tree, given = ast.parse(self._code.text), self._code.parameters()
        for node in ast.walk(tree):
            match node:
                case ast.Call(function, [value, *_]) if ast.unparse(function) in _ROUNDINGS:
                    if ast.unparse(value) not in given:
                        node.args[0] = ast.BinOp(value, ast.Mult(), ast.Constant(factor))
                case ast.FormattedValue(value, _, ast.JoinedStr([ast.Constant(str(form))])):
                    if re.search(r"\.\d+[f%]$", form) and ast.unparse(value) not in given:
                        node.value = ast.BinOp(value, ast.Mult(), ast.Constant(factor))
                case ast.Attribute(value, "round") if ast.unparse(value) not in ("np", *given):
                    node.value = ast.BinOp(value, ast.Mult(), ast.Constant(factor))
        return ast.unparse(tree)

    def weakness(self) -> str:
        if not self._passing([self._code.text]):
            return ""
        start = f"Los casos de «{self._exercise.name}»"
        unreached = self._broken_lines()
        for source in self._passing(list(unreached)):
            return f"{start} no ejecutan nunca «{unreached[source]}». Añade uno que llegue a esa línea."
        edited = self._edited()
        if not (survivors := self._passing(list(edited))):
            return ""
        suspects = [source for source in survivors if edited[source] in _OF_SIGNS]
        found = self._failure(survivors, self._other_cases()) or self._failure(suspects, self._other_signs())
        if not found:
            return ""
        source, trial = found
        return (
            f"{start} dan por buena tu solución con un cambio que la estropea:\n{self._difference(source)}\n"
            "Si esta entrada es válida, añade una así, que lo distingue:\n"
            f"{explanations.arguments(self._exercise, trial.probe, trial.step)}"
        )

    def _failure(self, sources: list[str], probes: Iterator[Probe]) -> tuple[str, Trial] | None:
        for probe in probes if sources else ():
            for source, trial in self._tried(sources, probe):
                if not trial.passed and trial.outcome.error != Spent.__name__:
                    return source, trial
        return None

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

    def _edited(self) -> dict[str, Kind]:
        """An edit that only adds something, as an ``abs`` does, is harmless on most valid arguments."""
        found: dict[str, Kind] = {}
        for edit in search.edits_of(self._code, self._probes):
            is_slip = edit.rank < kinds.REMOTE and edit.kind not in ADDITIONS
            if is_slip and (source := kinds.applied(self._code.text, [edit])):
                found.setdefault(source, edit.kind)
        return found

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
        rng = np.random.default_rng(0)
        for probe in self._ordinary():
            for args in variations.of(probe.case.args, self._landmarks(probe), rng):
                yield from self._if_proper(Case(args))

    def _other_signs(self) -> Iterator[Probe]:
        for probe in self._ordinary():
            for args in variations.with_other_signs(probe.case.args):
                yield from self._if_proper(Case(args))

    def _ordinary(self) -> list[Probe]:
        """A few cases of middling size."""
        ordinary = [probe for probe in self._probes if probe.case.args and not probe.case.note]
        middle = max(len(ordinary) - _VARIED, 0) // 2
        return ordinary[middle : middle + _VARIED]

    def _landmarks(self, probe: Probe) -> list[float]:
        """The numbers that it compares with, and those among its arguments."""
        compared = [node for node in self._code.nodes if isinstance(node, ast.Compare)]
        written = [
            each.value for node in compared for each in ast.walk(node) if isinstance(each, ast.Constant)
        ]
        numbers: list[Any] = [each for each in (*written, *probe.case.args) if type(each) in (int, float)]
        return list(dict.fromkeys(numbers))[:_LANDMARKS] if compared else []

    def _if_proper(self, case: Case) -> Iterator[Probe]:
        """The solution runs first within a limit: on arguments that it was not made for, it may not end."""
        if (encoded := wire.encode(list(case.args))) in self._seen:
            return
        self._seen.append(encoded)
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
        context = len(ours) if sorted(ours) == sorted(theirs) else 0  # a line that moves needs the others
        lines = list(difflib.unified_diff(ours, theirs, n=context))[2:]
        indent = 0 if context else 4
        return "\n".join(f"    {line[0]} {line[1 + indent :]}" for line in lines if line[0] != "@")
