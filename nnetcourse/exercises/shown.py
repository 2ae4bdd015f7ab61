"""Finds a line of an exercise's cases that shows or asserts something which the answer has no say in."""

import ast
import builtins
from collections.abc import Collection, Iterator

from nnetcourse.exercises import usage
from nnetcourse.exercises.written import CHANGING, root_of

#: The built-in names whose results depend on their arguments alone.
_PURE = frozenset(vars(builtins)) - {"eval", "globals", "input", "open"}
#: The methods that change their object and show nothing.
_PREPARING = CHANGING - {"pop", "setdefault"}


class ShownLines:
    """Of the cases of these ``answers``, in a notebook whose variables are ``data``."""

    def __init__(self, tree: ast.Module, answers: Collection[str], data: Collection[str]) -> None:
        self._tree, self._results = tree, usage.derived(tree, answers)
        self._own = usage.set_by(tree) | {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        self._arguments = self._handed_over(data)
        #: The arguments, and what is worked out from them.
        self._echoes = usage.derived(tree, self._arguments) - self._results

    def unchecked(self, tools: Collection[str]) -> ast.stmt | None:
        """The first with a part that is neither a result nor a look, with these ``tools``, at an argument."""
        known = {"rng", *_PURE, *tools, *self._own, *self._arguments, *self._results}
        unknown = usage.variables(self._tree, ast.Load) - known
        foreign = usage.derived(self._tree, unknown, but=self._arguments)
        for line, part in self._parts(self._tree):
            if isinstance(part, ast.Constant) or usage.mentions(part, self._results):
                continue
            if root_of(part) in self._arguments:  # an item or a method of one, whatever that takes
                continue
            if usage.mentions(part, foreign) or not usage.mentions(part, self._echoes):
                return line
        return None

    def show_an_argument(self) -> bool:
        """Whether some line reads one, other than to hand it to the answer."""
        return any(self._looks_at_an_argument(part) for _, part in self._parts(self._tree))

    def _looks_at_an_argument(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            return node.id in self._echoes
        if isinstance(node, ast.Call) and usage.mentions(node.func, self._results):
            return False
        return any(map(self._looks_at_an_argument, ast.iter_child_nodes(node)))

    def _handed_over(self, data: Collection[str]) -> set[str]:
        """The variables that the answer is given, and those of the cases that they are made from."""
        given = [value for node in ast.walk(self._tree) for value in self._given_in(node)]
        found = {value.id for value in given if isinstance(value, ast.Name) and value.id in data}
        more = {name for value in given for name in usage.variables(value, ast.Load)}
        functions = {node.name for node in ast.walk(self._tree) if isinstance(node, ast.FunctionDef)}
        flows = [*usage.flows(self._tree), *_links(self._tree)]
        while more := (more & self._own) - functions - self._results - found:
            found |= more
            for source, targets in flows:
                if targets & found:
                    more |= targets | usage.variables(source, ast.Load)
        return found

    def _given_in(self, node: ast.AST) -> list[ast.expr]:
        match node:
            case ast.Call(function, arguments, keywords) if usage.printed(node) is None:
                is_applied = any(getattr(each, "id", "") in self._results for each in arguments)
                if is_applied or usage.mentions(function, self._results):
                    return [*arguments, *(keyword.value for keyword in keywords)]
            case ast.Assign([ast.Attribute(holder) | ast.Subscript(holder)], value):
                if usage.mentions(holder, self._results):
                    return [value]
            case ast.BinOp(left, _, right) if usage.mentions(node, self._results):
                return [left, right]
        return []

    def _parts(self, node: ast.AST) -> Iterator[tuple[ast.stmt, ast.expr]]:
        """Each value that is shown or asserted, with its line."""
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) if name not in self._results:
                pass  # it is judged where it is called
            case ast.Expr(value) if prepares(value):
                pass
            case ast.Expr(value) | ast.Assert(value):
                yield from ((node, part) for part in _apart(value))
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self._parts(child)


def _links(tree: ast.AST) -> Iterator[tuple[ast.AST, set[str]]]:
    """More flows: an object may keep what its methods and its attributes are given."""
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(holder))) | ast.Assign([ast.Attribute(holder)]):
                yield node, {root_of(holder)}


def prepares(node: ast.expr) -> bool:
    """Whether it only changes some data, as ``rng.shuffle(xs)`` does."""
    match node:
        case ast.Call(ast.Attribute(attr=method)):
            return method in _PREPARING
    return False


def _apart(node: ast.expr) -> list[ast.expr]:
    """The values that it sets side by side."""
    match node:
        case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items) | ast.BoolOp(ast.And(), items):
            pass
        case ast.Compare(ast.Tuple(items) | ast.List(items), _, [ast.Tuple() | ast.List()]):
            pass
        case ast.ListComp(ast.Tuple(items)):
            pass
        case _ if (printed := usage.printed(node)) is not None:
            items = printed
        case _:
            return [node]
    return [part for item in items for part in _apart(item)]
