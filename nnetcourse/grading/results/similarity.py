"""Answers that are unusually alike, or like the library's source: leads for a person, never a mark.

An answer becomes its *shape*: a string with a character for each node of its syntax tree (or each word), so
that names, comments and layout do not count. RapidFuzz measures how alike two shapes are. It compares only
those that share many stretches which few others have: that keeps the work linear, and what everybody writes
out of the report.
"""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from rapidfuzz import fuzz, process

from nnetcourse.grading.course.released import Part
from nnetcourse.spanish import folded

#: Per cent.
MIN_LIKENESS = 90
#: Only this many characters of an answer are compared.
MAX_SOURCE = 20_000
#: The name under which all of a student's code is compared at once: short answers add up.
WHOLE = "todo el código"

_STRETCH = 8
_BETWEEN_FUNCTIONS = "\n"
#: A stretch found in more different answers than this is an idiom.
_MAX_VARIANTS = 12
_LIBRARY = ("network", "optimize", "models", "exercises/tareas")
#: Nodes. Below the first, a function is nobody's; below the second, its names must be the library's too.
_SHORTEST_BORROWED, _SHORTEST_DISGUISED = 25, 70
_UNCOUNTED = ("ctx", "annotation", "returns", "decorator_list")


class _Evidence(NamedTuple):
    """What raises a lead: this many shared stretches, none of them in more than this share of the class."""

    stretches: int
    share: float


_FOR_CODE, _FOR_WHOLE, _FOR_PROSE = _Evidence(50, 0.05), _Evidence(90, 0.25), _Evidence(20, 1)


@dataclass(frozen=True)
class Lead:
    """Students whose answers to one part are alike or, with ``library``, like that function of ours."""

    part: str
    students: tuple[str, ...]
    likeness: float
    library: str = ""


class _Function(NamedTuple):
    name: str
    shape: str
    variables: str


def _shape(tokens: Iterable[str]) -> str:
    return "".join(chr(0x100 + crc32(token.encode()) % 0xD000) for token in tokens)


def _function(definition: ast.FunctionDef) -> _Function:
    tokens, variables = [], []
    pending: list[ast.AST] = [*reversed(definition.body)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            tokens.append(node.id if node.id in vars(builtins) else "name")
            variables.append(node.id)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # not a docstring
            tokens.append(node.attr if isinstance(node, ast.Attribute) else type(node).__name__)
            for name in reversed(node._fields):
                if name not in _UNCOUNTED:
                    value = getattr(node, name, None)
                    children = reversed(value) if isinstance(value, list) else [value]
                    pending += [child for child in children if isinstance(child, ast.AST)]
    return _Function(definition.name, _shape(tokens), " ".join(variables))


def _functions(source: str) -> list[_Function]:
    """Every function and method; none if the source does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    members = [m for node in tree.body for m in (node.body if isinstance(node, ast.ClassDef) else [node])]
    return [_function(member) for member in members if isinstance(member, ast.FunctionDef)]


@cache
def _library() -> tuple[list[str], list[_Function]]:
    package = Path(__file__).parents[2]
    functions = [
        function._replace(name=f"nnetcourse/{path.relative_to(package).as_posix()}: {function.name}")
        for folder in _LIBRARY
        for path in sorted((package / folder).glob("*.py"))
        for function in _functions(path.read_text("utf-8"))
        if len(function.shape) >= _SHORTEST_BORROWED
    ]
    return [function.shape for function in functions], functions


def _origin(function: _Function) -> tuple[str, float] | None:
    """The library's function that this one may be a copy of."""
    if len(function.shape) < _SHORTEST_BORROWED:
        return None
    shapes, functions = _library()
    for _, likeness, index in process.extract(
        function.shape, shapes, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS
    ):
        ours = functions[index]
        if len(ours.shape) >= _SHORTEST_DISGUISED or (
            likeness == 100 and ours.variables == function.variables
        ):
            return ours.name, likeness
    return None


def _stretches(shape: str) -> set[str]:
    pieces = shape.split(_BETWEEN_FUNCTIONS)
    return {piece[start : start + _STRETCH] for piece in pieces for start in range(len(piece) - _STRETCH + 1)}


@dataclass
class _Pool:
    """The class's answers to one part. ``given`` are the stretches that the notebook came with."""

    evidence: _Evidence
    given: set[str]
    students: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def groups(self) -> Iterator[tuple[tuple[str, ...], float]]:
        shapes = [shape for shape in self.students if len(shape) >= self.evidence.stretches]
        if not shapes:
            return
        groups: dict[int, dict[int, float]] = {}
        for one, other in self._candidates(shapes):
            if likeness := fuzz.ratio(shapes[one], shapes[other], score_cutoff=MIN_LIKENESS):
                group = groups.get(one, {}) | groups.get(other, {})
                group |= {index: min(likeness, group.get(index, 100)) for index in (one, other)}
                groups |= dict.fromkeys(group, group)
        for index, group in groups.items():
            if index == min(group):
                yield tuple(s for i in sorted(group) for s in self.students[shapes[i]]), min(group.values())

    def _candidates(self, shapes: list[str]) -> Iterator[tuple[int, int]]:
        """Pairs with enough rare stretches in common. A shape that two students wrote pairs with itself."""
        counts = np.array([len(self.students[shape]) for shape in shapes])
        attempts = sum(map(len, self.students.values()))
        rare = max(2, min(4, attempts // 2), self.evidence.share * attempts)
        hashes = [np.fromiter(map(hash, _stretches(shape) - self.given), np.int64) for shape in shapes]
        # Every stretch of every shape, sorted: those who hold one lie side by side.
        stretches = np.concatenate(hashes)
        holders = np.repeat(np.arange(len(shapes), dtype=np.int32), [len(own) for own in hashes])
        holders = holders[stretches.argsort()]
        stretches.sort()
        students_before = np.concatenate([[0], counts[holders].cumsum()])
        for index, own in enumerate(hashes):
            first, last = stretches.searchsorted(own), stretches.searchsorted(own, "right")
            students = students_before[last] - students_before[first]
            telling = (last - first <= _MAX_VARIANTS) & (students > 1) & (students <= rare)
            places = first[telling, None] + np.arange(_MAX_VARIANTS)
            others, shared = np.unique(holders[places[places < last[telling, None]]], return_counts=True)
            for other in others[shared >= self.evidence.stretches].tolist():
                if other > index or (other == index and counts[index] > 1):
                    yield index, other


class Similarity:
    """Give it each student's answers with ``add``, then ask for the ``leads``."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self._pools = {WHOLE: _Pool(_FOR_WHOLE, set())}
        self._given: dict[str, list[_Function]] = {}
        self._borrowed: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for part in parts:
            if part.code:
                self._given[part.name] = _functions(part.stub)
                given = {s for function in self._given[part.name] for s in _stretches(function.shape)}
                self._pools[WHOLE].given |= given
            else:
                given = _stretches(_shape(folded(f"{part.statement} {part.stub}").split()))
            self._pools[part.name] = _Pool(_FOR_CODE if part.code else _FOR_PROSE, given)

    def add(self, student: str, answers: dict[str, str]) -> None:
        """``answers`` are by the name of their part."""
        code = []
        for part, source in answers.items():
            if part in self._given:
                functions = _functions(source[:MAX_SOURCE])
                self._trace(student, part, functions)
                code.append(shape := _BETWEEN_FUNCTIONS.join(function.shape for function in functions))
            else:
                shape = _shape(folded(source[:MAX_SOURCE]).split())
            self._pools[part].students[shape].append(student)
        if len(code) > 1:
            self._pools[WHOLE].students[_BETWEEN_FUNCTIONS.join(code)].append(student)

    def _trace(self, student: str, part: str, functions: list[_Function]) -> None:
        for function in functions:
            # Code that the notebook gave, to be mended, is like the library's through no fault of theirs.
            given = any(fuzz.ratio(function.shape, stub.shape) >= 75 for stub in self._given[part])
            if not given and (origin := _origin(function)):
                self._borrowed[part, origin[0]][student] = origin[1]

    def leads(self) -> list[Lead]:
        leads = [Lead(part, *group) for part, pool in self._pools.items() for group in pool.groups()]
        for (part, function), students in self._borrowed.items():
            leads.append(Lead(part, tuple(students), min(students.values()), function))
        return leads
