"""Edits of a call: its function, its arguments, and how much it takes in."""

import ast
from collections.abc import Iterator

from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import kinds as k
from nnetcourse.exercises.judging.edits.expressions import sizes, swaps
from nnetcourse.exercises.judging.edits.kinds import LIKELY, POSSIBLE, Edit, put, wrap

_REDUCTIONS = {"sum", "mean", "max", "min", "std", "var", "argmin", "argmax", "norm", "all", "any", "ptp"}
_OPTIONS = {
    **dict.fromkeys(_REDUCTIONS, ("axis=0", "axis=1", "keepdims=True", "axis=1, keepdims=True")),
    **dict.fromkeys(("std", "var"), ("axis=0", "axis=1", "ddof=1")),
    **dict.fromkeys(("concatenate", "append", "insert", "delete"), ("axis=0", "axis=1")),
}
#: These take their type from their arguments.
_NEW_ARRAYS = {"array", "full", "repeat", "tile", "arange", "zeros_like", "ones_like", "empty_like"}
_GROUPING = {
    "zeros",
    "ones",
    "empty",
    "array",
    "hstack",
    "vstack",
    "column_stack",
    "concatenate",
    "max",
    "min",
}


def edits(code: Code, node: ast.Call) -> Iterator[Edit]:
    span, args, function = code.span(node), node.args, node.func
    name = function.attr if isinstance(function, ast.Attribute) else code.source(function)
    if name in _NEW_ARRAYS and isinstance(code.parents[node], ast.Assign):
        yield wrap(k.INTEGERS, LIKELY, span, "$.astype(float)")
    yield from swaps(code, args)
    if name not in ("range", "zip", "enumerate", "len", "append"):
        for new, read in code.variables(node).items():
            if not read or (isinstance(function, ast.Name) and new in code.parameters()):
                yield put(k.FUNCTION, POSSIBLE if read else LIKELY, code.span(function), new)
        for new in ["range"] if name == "permutation" else code.tools:
            if code.tools.get(new, 1) == len(args):
                yield put(k.FUNCTION, POSSIBLE, code.span(function), new)
    if args:
        first, last = code.span(args[0]), code.span(args[-1])
        if len(args) == 1 or name in ("round", "clip", "maximum", "minimum"):
            yield put(k.SURPLUS, POSSIBLE, span, f"({code.source(args[0])})", code.span(function))
        if name in _GROUPING and len(args) > 1:
            yield wrap(k.BRACKETS, LIKELY, (first[0], last[1]), "$")
        if name in ("range", "arange"):
            yield from _range(code, node)
        elif len(args) > 1:
            yield put(k.OPTION, POSSIBLE, (code.span(args[-2])[1], last[1]), "", last)
        yield from _moved_out(code, node)
    if isinstance(function, ast.Attribute) and code.source(function.value) not in ("np", "math"):
        yield put(
            k.SURPLUS,
            POSSIBLE,
            span,
            f"({code.source(function.value)})",
            (code.span(function.value)[1], span[1]),
        )
    given = {keyword.arg for keyword in node.keywords}
    comma, end = ", " * bool(args or given), (span[1] - 1, span[1] - 1)
    for option in _OPTIONS.get(name, ()):
        if (key := option.partition("=")[0]) not in given:
            yield put(k.OPTION if key == "ddof" else k.AXIS, LIKELY, end, comma + option, span)
    for keyword in node.keywords:
        yield put(k.AXIS if keyword.arg == "axis" else k.OPTION, LIKELY, code.span(keyword), "**{}")
    if isinstance(function, ast.Name):
        for new, read in code.variables(node).items():
            for position in [] if read else [*(code.span(arg)[0] for arg in args), None]:
                spot, text = ((position, position), f"{new}, ") if position else (end, comma + new)
                yield put(k.OPTION, POSSIBLE, spot, text, span)
        if len(args) == 1 and code.owner(function):
            inner = code.source(args[0])
            yield put(k.PARENTHESES, POSSIBLE, span, f"{name}[{inner}]")
            yield put(k.OPERATOR, LIKELY, (first[0] - 1, first[0] - 1), " * ", span)


def _range(code: Code, node: ast.Call) -> Iterator[Edit]:
    bounds = [code.source(arg) for arg in node.args]
    low, high = ["0", *bounds][-2:]
    span = code.span(node.args[0])[0], code.span(node.args[-1])[1]
    # From -1, the same elements would only come in another order.
    for new in f"1, {high}", f"({low}) + 1, ({high}) + 1", *[f"({low}) - 1, ({high}) - 1"] * (low != "0"):
        yield put(k.INDEX, LIKELY, span, new)
    limits = [*sizes(code), *code.parameters(), *(f"np.max({name}) + 1" for name in code.arrays)]
    yield from (put(k.INDEX, POSSIBLE, code.span(node.args[-1]), new) for new in limits)


def _moved_out(code: Code, node: ast.Call) -> Iterator[Edit]:
    """A call that takes in less, or that changes places with the one inside it."""
    span, inner = code.span(node), node.args[0]
    (start, end), (a, b) = span, code.span(inner)

    def around(text: str) -> str:
        return code.text[start:a] + text + code.text[b:end]

    match inner:
        case ast.BinOp(left, _, right):
            operator = code.text[slice(*code.between(left, right))]
            first, second = code.source(left), code.source(right)
            yield put(k.PARENTHESES, LIKELY, span, f"({around(first)} {operator} ({second}))")
            yield put(k.PARENTHESES, POSSIBLE, span, f"(({first}) {operator} {around(second)})")
        case ast.UnaryOp(ast.USub(), operand):
            yield put(k.PARENTHESES, POSSIBLE, span, f"(-{around(code.source(operand))})")
        case ast.Call(_, [innermost, *_]):
            c, d = code.span(innermost)
            yield put(k.PARENTHESES, LIKELY, span, code.text[a:c] + around(code.text[c:d]) + code.text[d:b])
