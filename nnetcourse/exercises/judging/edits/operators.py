"""Edits of operators, and of the order in which they apply."""

import ast
import itertools
from collections.abc import Iterator

from nnetcourse.exercises.judging.code import Code, Span
from nnetcourse.exercises.judging.edits import kinds as k
from nnetcourse.exercises.judging.edits.expressions import swap
from nnetcourse.exercises.judging.edits.kinds import LIKELY, POSSIBLE, REMOTE, Edit, put, wrap

_OPERATORS = {
    "+": [(k.SIGN, "-"), (k.OPERATOR, "*")],
    "-": [(k.SIGN, "+"), (k.OPERATOR, "*"), (k.OPERATOR, "/")],
    "*": [(k.PRODUCT, "@"), (k.OPERATOR, "/"), (k.OPERATOR, "+"), (k.OPERATOR, "-")],
    "/": [(k.OPERATOR, "*"), (k.TYPE, "//"), (k.OPERATOR, "-")],
    "//": [(k.OPERATOR, "/"), (k.OPERATOR, "%")],
    "%": [(k.OPERATOR, "//")],
    "@": [(k.PRODUCT, "*")],
    "**": [(k.OPERATOR, "*")],
    "^": [(k.OPERATOR, "**")],
    "&": [(k.COMPARISON, "|")],
    "|": [(k.COMPARISON, "&")],
    "and": [(k.COMPARISON, "or")],
    "or": [(k.COMPARISON, "and")],
}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_OPERATORS |= {old: [(k.COMPARISON, new) for new in _COMPARISONS if new != old] for old in _COMPARISONS}


def edits(code: Code, node: ast.expr) -> Iterator[Edit]:
    span = code.span(node)
    match node:
        case ast.BinOp():
            yield from _operator(code, node.left, node.right)
            yield from _arithmetic(code, node)
            yield from _parentheses(code, node)
        case ast.Compare(left, _, [right, *_]) | ast.BoolOp(_, [left, right, *_]):
            yield from _operator(code, left, right)
            yield from _either(code, node, left, right)
        case ast.UnaryOp(op, operand):
            sign = span[0], span[0] + (3 if isinstance(op, ast.Not) else 1)
            yield put(k.SIGN if isinstance(op, ast.USub) else k.COMPARISON, LIKELY, sign, "", span)
            if not isinstance(op, ast.Invert) and not isinstance(operand, ast.Constant):
                yield put(k.OPERATOR, LIKELY, sign, "~")
        case ast.IfExp(_, body, other):
            yield swap(code, body, other)
            yield from _conditional(code, node)


def _operator(code: Code, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
    span = code.between(left, right)
    for number, (kind, new) in enumerate(_OPERATORS.get(code.text[slice(*span)], [])):
        yield put(kind, POSSIBLE if number and kind is k.OPERATOR else LIKELY, span, new)


def _either(code: Code, node: ast.expr, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
    """One operand without the other."""
    (start, end), (before, after) = code.span(node), code.between(left, right)
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
    yield put(k.SURPLUS, LIKELY if is_sum else POSSIBLE, (before, end), "")
    yield put(k.SURPLUS, POSSIBLE, (start, after), "")


def _arithmetic(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    left, right, span = node.left, node.right, code.span(node)
    yield from _either(code, node, left, right)
    if isinstance(left, ast.BinOp) and isinstance(left.left, ast.BinOp):  # one operand of a longer chain
        for kept in left.right, left.left.left, left.left.right:
            yield put(k.SURPLUS, POSSIBLE, span, f"({code.source(kept)})")
    if isinstance(node.op, ast.Sub) and code.source(left) == "1":
        yield put(k.NEGATION, POSSIBLE, span, f"(~({code.source(right)}))")
    if isinstance(node.op, ast.Add) and ast.List in (type(left), type(right)):
        joined = f"np.append({code.source(left)}, {code.source(right)})"
        yield put(k.JOIN, LIKELY, span, joined, code.between(left, right))
    if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult | ast.Mod | ast.FloorDiv):
        yield swap(code, left, right, k.SIGN if isinstance(node.op, ast.Sub) else k.ORDER)
    if isinstance(node.op, ast.Mult | ast.Div) and isinstance(left, ast.BinOp):  # (a + b) * c for a * c + b
        inner, outer = (code.text[slice(*code.between(n.left, n.right))] for n in (left, node))
        a, b, c = map(code.source, (left.left, left.right, right))
        yield put(k.PARENTHESES, POSSIBLE, span, f"(({a}) {outer} ({c}) {inner} ({b}))")
    if isinstance(node.op, ast.Mult) and code.source(right) in ("2", "0.5"):
        yield put(k.OPERATOR, LIKELY, code.between(left, right), "**")
    if isinstance(node.op, ast.Mult | ast.MatMult):
        a, b, operator = code.source(left), code.source(right), code.between(left, right)
        yield put(k.PRODUCT, POSSIBLE, span, f"np.outer({a}, {b})", operator)
        yield put(k.PRODUCT, POSSIBLE, span, f"(({a}) @ ({b}))", operator)
        for form in (
            "({1}) @ ({0})",
            "({1}) @ ({0}).T",
            "({1}).T @ ({0})",
            "({0}) @ ({1}).T",
            "({0}).T @ ({1})",
        ):
            yield put(
                k.SHAPE,
                POSSIBLE if isinstance(node.op, ast.MatMult) else REMOTE,
                span,
                f"({form.format(a, b)})",
            )


def _conditional(code: Code, node: ast.IfExp) -> Iterator[Edit]:
    """``a if c else b`` takes in a whole sum, but only one element of a tuple."""
    span, parent = code.span(node), code.parents[node]
    if isinstance(node.body, ast.BinOp):
        yield wrap(k.PARENTHESES, LIKELY, (code.between(node.body.left, node.body.right)[1], span[1]), "$")
    if isinstance(parent, ast.Tuple):
        start, end = code.span(parent.elts[0])[0], code.span(parent.elts[-1])[1]
        halves = (start, code.span(node.body)[1]), (code.span(node.orelse)[0], end)
        first, second = (wrap(k.PARENTHESES, LIKELY, half, "$") for half in halves)
        yield Edit(k.PARENTHESES, LIKELY, halves, first.splices + second.splices)


def _is_bare(code: Code, child: ast.expr, parent: ast.BinOp) -> bool:
    """Whether an operand has no parentheses of its own."""
    side = 0 if child is parent.left else 1
    return code.span(child)[side] == code.span(parent)[side]


def _operators(code: Code, node: ast.BinOp) -> Iterator[Span]:
    """Those of a chain such as ``a - b / c * d``."""
    for child in node.left, node.right:
        if isinstance(child, ast.BinOp) and _is_bare(code, child, node):
            yield from _operators(code, child)
        if child is node.left:
            yield code.between(node.left, node.right)


def _parentheses(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    (start, end), parent = code.span(node), code.parents[node]
    operator = code.between(node.left, node.right)
    before, after = code.text[start : operator[1]], code.text[operator[0] : end]
    for child, form in (
        (node.left, "{} " + after.replace("{", "{{").replace("}", "}}")),
        (node.right, before.replace("{", "{{").replace("}", "}}") + " {}"),
    ):
        if isinstance(child, ast.BinOp) and not _is_bare(code, child, node):
            yield put(k.PARENTHESES, POSSIBLE, (start, end), form.format(code.source(child)))
        elif isinstance(child, ast.Call) and child.args:  # the call takes in the other operand
            (a, b), (c, d) = code.span(child), code.span(child.args[0])
            inner = form.format(f"({code.text[c:d]})")
            yield put(k.PARENTHESES, LIKELY, (start, end), code.text[a:c] + inner + code.text[d:b])
    if isinstance(parent, ast.BinOp) and _is_bare(code, node, parent):
        return
    operators = list(_operators(code, node))[:10]
    starts = [start, *(b + len(code.text[b:end]) - len(code.text[b:end].lstrip()) for _, b in operators)]
    ends = [*(len(code.text[:a].rstrip()) for a, _ in operators), end]
    if code.text[start] == "-":
        yield wrap(k.PARENTHESES, LIKELY, (start + 1, end), "$")
    for i, j in itertools.combinations(range(len(starts)), 2):
        if j - i < len(operators):
            yield wrap(k.PARENTHESES, LIKELY if j - i < 3 else POSSIBLE, (starts[i], ends[j]), "$")
