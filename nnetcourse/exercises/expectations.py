"""What an exercise's cases set its results against, as the formula in ``assert np.isclose(f(x), x**2)``.

Students read a scenario's steps, and such a formula is a solution. So the steps have only its value.
"""

import ast
from collections.abc import Collection, Iterator

from nnetcourse.exercises import usage


def of(shown: ast.expr, derived: Collection[str]) -> list[ast.expr]:
    """The parts of a value that is shown or asserted. The names ``derived`` come from the answer."""
    return list(_beside_a_result(shown, derived)) if usage.mentions(shown, derived) else []


def _beside_a_result(node: ast.expr, derived: Collection[str]) -> Iterator[ast.expr]:
    match node:
        case ast.Call(ast.Name("approx") | ast.Attribute(attr="approx"), [value, *_]):
            operands = [value]
        case _ if not usage.mentions(node, derived):
            yield node
            return
        case ast.Call(ast.Attribute(holder, "equals"), arguments):
            operands = [holder, *arguments]
        case ast.Call(ast.Attribute(holder, "all" | "any" | "max"), []):
            operands = [holder]
        case ast.Call(function, arguments) if not usage.mentions(function, derived):
            operands = arguments
        case ast.Compare(left, _, others):
            operands = [left, *others]
        case ast.BinOp(left, _, right):
            operands = [left, right]
        case ast.UnaryOp(_, operand):
            operands = [operand]
        case ast.BoolOp(_, values):
            operands = [value for value in values if usage.mentions(value, derived)]
        case _:
            operands = []
    for operand in operands:
        yield from _beside_a_result(operand, derived)


def is_formula(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Call | ast.BinOp) for each in ast.walk(node))


def statements_for(tree: ast.Module, derived: Collection[str]) -> set[ast.stmt]:
    """The assignments and the functions that serve only to work those parts out."""
    statements = list(_unrolled(tree.body))
    shown = [each.value for each in statements if isinstance(each, ast.Expr)]
    shown += [each.test for each in statements if isinstance(each, ast.Assert)]
    hidden: list[ast.AST] = [part for value in shown for part in of(value, derived)]
    statements = [each for each in statements if not usage.mentions(each, derived)]
    found: set[ast.stmt] = set()
    while more := [each for each in statements if each not in found and _serves_only(each, hidden, tree)]:
        found.update(more)
        hidden += more
    return found


def _unrolled(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.For) and usage.can_be_unrolled(statement):
            yield from _unrolled(statement.body)
        else:
            yield statement


def _serves_only(statement: ast.stmt, hidden: list[ast.AST], tree: ast.Module) -> bool:
    """Whether it sets a name that is read, and only inside these pieces of code."""
    match statement:
        case ast.Assign([ast.Name(name)], value) if is_formula(value):
            places = hidden
        case ast.FunctionDef(name):  # but not if it is itself an argument, as in ``map(g, f(x))``
            places = [piece for piece in hidden if not isinstance(piece, ast.Name)]
        case _:
            return False
    inside = {node for piece in places for node in ast.walk(piece)}
    reads = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == name]
    reads = [node for node in reads if isinstance(node.ctx, ast.Load)]
    return bool(reads) and inside.issuperset(reads)
