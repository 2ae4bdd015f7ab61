"""An answer as sets of hashes, to compare with others.

Its *shape* is what a disguise leaves alone: the expressions that bear on the result, and which statement
feeds which, without names or order. Its *manner* is the rest: names, order, comments and idle lines. Two
answers are alike by their shapes; the same manner makes that harder to put down to chance.
"""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from nnetcourse.spanish import folded

#: Only this many characters of an answer are compared.
MAX_SOURCE = 100_000
#: Words in a phrase, which is the unit of prose.
PHRASE = 3

_BUILTINS = frozenset(vars(builtins))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")
_NAME = hash("name")


@dataclass
class Traits:
    shape: set[int] = field(default_factory=set)
    manner: set[int] = field(default_factory=set)
    #: Each statement or phrase of the shape: its hash, and the characters or lines that it spans.
    spans: list[tuple[int, int, int]] = field(default_factory=list)
    #: The names that the code reads and does not set, its annotations' included.
    names: set[str] = field(default_factory=set)
    #: Of a cell, each function's own.
    functions: list["Traits"] = field(default_factory=list)


class Definition(NamedTuple):
    name: str
    first_line: int
    last_line: int
    traits: Traits


class _Statement:
    """A simple statement, or the header of a compound one."""

    def __init__(self, node: Any, parent: "_Statement | None") -> None:
        self.node, self.parent, self.compound = node, parent, hasattr(node, "body") or hasattr(node, "cases")
        self.terms: list[int] = []
        #: The names that it reads, in order, and those that it sets or changes.
        self.names: list[str] = []
        self.writes: set[str] = set()
        self.last = getattr(node, "lineno", 0)
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.hash = 0
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                self.writes.add(name)
                self.hash = hash((self._hash(value),))
            case ast.Return(value):  # the same as naming the result first
                self.hash = hash((self._hash(value),))
            case _:
                fields = [getattr(node, name) for name in node._fields if name not in _BLOCKS]
                self.hash = hash((type(node), self._hash(fields)))
        if not self.compound:
            self.last = node.end_lineno
        if isinstance(node, _DEFINITIONS):
            self.writes.add(node.name)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and self.names[:1] != ["print"]:
            self.writes.update(set(self.names[:2]) - _BUILTINS)  # as rows.append(row) or shuffle(rows) do

    def _hash(self, node: Any) -> int:
        kind: Any = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Store:
                self.writes.add(node.id)
            else:
                self.names.append(node.id)
            return hash(node.id) if node.id in _BUILTINS else _NAME
        if kind is ast.Constant:
            return 0 if isinstance(node.value, str) else hash(node.value)
        if kind is list:
            return hash(tuple(map(self._hash, node)))
        if not issubclass(kind, ast.AST):
            return hash(node or 0)
        if kind is ast.BinOp:
            operator, sides = type(node.op), [self._hash(node.left), self._hash(node.right)]
            term = hash((operator, *(sorted(sides) if operator in (ast.Add, ast.Mult) else sides)))
        elif kind is ast.arg or not node._fields:
            return hash(kind)
        else:
            first, outer = len(self.names), kind is ast.comprehension and set(self.writes)
            term = hash((kind, *[self._hash(getattr(node, name)) for name in node._fields]))
            if kind in (ast.Subscript, ast.Attribute) and type(node.ctx) is ast.Store:
                self.writes.update(self.names[first : first + 1])
            elif kind is ast.comprehension:
                self.writes = outer or set()  # its variables are its own
        self.terms.append(term)
        return term

    def inside(self, kinds: tuple[type, ...]) -> "_Statement | None":
        """The nearest header of these kinds above it."""
        above = self.parent
        return above if not above or isinstance(above.node, kinds) else above.inside(kinds)

    @property
    def idle(self) -> bool:
        """Whether it only restates a name, as ``x = np.asarray(x)``, ``x += 0`` and ``return x`` do."""
        match self.node:
            case ast.Assign([ast.Name()], ast.Name()):
                return True
            case ast.Assign([ast.Tuple()], ast.Tuple(values)):
                return all(isinstance(value, ast.Name | ast.Constant) for value in values)
            case ast.Assign([ast.Name(target)]) if len(self.terms) < 4:
                return [name for name in self.names if name != "np" and name not in _BUILTINS] == [target]
            case ast.AugAssign(ast.Name(), _, ast.Constant()) | ast.Return(ast.Name()):
                return True
        return False


def _statements(body: list[Any], parent: _Statement | None = None) -> Iterator[_Statement]:
    for node in body:
        yield (statement := _Statement(node, parent))
        if statement.compound:
            for block in _BLOCKS:
                yield from _statements(getattr(node, block, []), statement)
        elif isinstance(node, ast.Return):
            return


def _live(statements: list[_Statement], writers: dict[str, list[_Statement]]) -> list[_Statement]:
    """Those that bear on what is returned, or on anything if nothing is; less the idle, and empty blocks."""
    exits: dict[_Statement | None, list[_Statement]] = defaultdict(list)
    for one in statements:
        if isinstance(one.node, ast.Return) and one.names:
            exits[one.inside(_DEFINITIONS)].append(one)
        elif isinstance(one.node, ast.Break | ast.Continue):
            exits[one.inside((ast.For, ast.While))].append(one)
    pending = exits[None] or [one for one in statements if one.writes]
    live, needed = set[_Statement](), set[str]()
    while pending:
        if (one := pending.pop()) not in live:
            live.add(one)
            pending += exits.get(one, ())
            if one.parent and not one.idle and not isinstance(one.parent.node, _DEFINITIONS):
                pending.append(one.parent)
            pending += [writer for name in set(one.names) - needed for writer in writers.get(name, ())]
            needed.update(one.names)
    kept: set[_Statement | None] = set()
    for one in reversed(statements):
        if one in kept or (one in live and not one.compound and not one.idle):
            kept.update((one, one.parent))
    return [one for one in statements if one in kept]


def _of_body(body: list[ast.stmt], parameters: list[ast.arg]) -> Traits:
    statements, writers, traits = list(_statements(body)), defaultdict(list), Traits()
    for one in statements:
        for name in one.writes:
            writers[name].append(one)
    live, places = _live(statements, writers), {one.arg: place for place, one in enumerate(parameters, 1)}
    sources = {name: one.hash for one in reversed(live) for name in one.writes}
    for one in live:
        traits.shape.update(one.terms)
        traits.shape.add(one.hash)
        traits.shape.update([hash((sources[name], one.hash)) for name in one.names if name in sources])
        traits.spans.append((one.hash, getattr(one.node, "lineno", 0), one.last))
    for one in statements:
        traits.names.update(one.names)
        traits.manner.add(hash((one.hash, *[places.get(name, 0) for name in one.names])))
    traits.manner.update([hash((one.hash, following.hash, 0)) for one, following in pairwise(live)])
    traits.manner.update(map(hash, writers))
    traits.names -= {
        *places,
        *(name for one in statements if not isinstance(one.node, ast.Expr) for name in one.writes),
    }
    return traits


def _of_function(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Traits:
    traits = _of_body(node.body, node.args.args)
    for annotation in filter(None, (node.returns, *(one.annotation for one in node.args.args))):
        traits.names.update(one.id for one in ast.walk(annotation) if isinstance(one, ast.Name))
    return traits


def parsed(source: str) -> list[ast.stmt]:
    """A cell's statements, less its magics; none if it does not parse."""
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(re.sub(r"(?m)^[%!].*", "", source)).body
    return []


def functions(source: str, *, outside: bool = True) -> list[Definition]:
    """Each function and method; then, nameless, the code ``outside`` them."""
    nodes = [m for node in parsed(source) for m in (node.body if isinstance(node, ast.ClassDef) else [node])]
    with suppress(RecursionError):
        found = [
            Definition(node.name, node.lineno, node.end_lineno or 0, _of_function(node))
            for node in nodes
            if isinstance(node, _DEFINITIONS)
        ]
        rest = [node for node in nodes if not isinstance(node, _DEFINITIONS)]
        return [*found, Definition("", 0, 0, _of_body(rest, []))] if rest and outside else found
    return []


def of_code(source: str, main: str = "") -> Traits:
    """If the source defines the function ``main``, code that it has no use for is no part of the shape."""
    found, total = functions(source := source[:MAX_SOURCE]), Traits()
    defined = {one.name for one in found}
    used = {main} if main and main in defined else defined
    while calls := {name for one in found if one.name in used for name in one.traits.names & defined} - used:
        used |= calls
    for name, _, _, traits in found:
        total.manner |= traits.manner
        if name in used:
            total.shape |= traits.shape
            total.spans += traits.spans
        traits.names -= defined
        total.functions.append(traits)
    total.manner.update([hash((line.strip(),)) for line in source.splitlines()])
    return total


@lru_cache(maxsize=8192)
def _word(text: str) -> str:
    return re.sub(r"\d+", "0", folded(text))


def of_prose(text: str) -> Traits:
    """Its figures are manner. Its spans are in words, as ``str.split`` counts them."""
    written = text[:MAX_SOURCE].split()
    words = {place: word for place, word in enumerate(map(_word, written)) if word}
    places, kept = list(words), list(words.values())
    phrases = list(map(hash, zip(*(kept[start:] for start in range(PHRASE)), strict=False)))
    figures = {hash(written[place]) for place, word in words.items() if "0" in word}
    return Traits(set(phrases), figures, list(zip(phrases, places, places[PHRASE - 1 :], strict=False)))
