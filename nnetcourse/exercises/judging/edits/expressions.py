"""Edits inside one expression."""

import ast
import itertools
from collections.abc import Iterator, Sequence

from nnetcourse.exercises.judging.code import Code, Span
from nnetcourse.exercises.judging.edits import kinds as k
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
#: Functions that are taken for one another.
_FAMILIES = [
    family.split()
    for family in (
        "sum mean",
        "max min mean",
        "max maximum",
        "min minimum",
        "maximum minimum",
        "argmin argmax nanargmin",
        "min nanmin",
        "std var",
        "log log10 log2 exp",
        "sqrt square abs",
        "zeros ones eye",
        "diag eye",
        "empty zeros",
        "zeros_like ones_like",
        "hstack vstack column_stack concatenate",
        "array concatenate hstack",
        "dot outer multiply",
        "matmul outer multiply",
        "inner outer",
        "tile repeat",
        "append extend",
        "any all",
        "floor ceil",
        "c_ r_",
    )
]
_REDUCTIONS = {"sum", "mean", "max", "min", "std", "var", "argmin", "argmax", "norm", "all", "any", "ptp"}
_OPTIONS = {
    **dict.fromkeys(_REDUCTIONS, ("axis=0", "axis=1", "keepdims=True", "axis=1, keepdims=True")),
    **dict.fromkeys(("std", "var"), ("axis=0", "axis=1", "ddof=1")),
    **dict.fromkeys(("concatenate", "append", "insert", "delete"), ("axis=0", "axis=1")),
}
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


def edits(code: Code, node: ast.expr, texts: Sequence[str]) -> Iterator[Edit]:
    """``texts`` are the strings among the cases' arguments."""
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
        case ast.Constant(value):
            yield from _constant(code, node, value, texts)
        case ast.Name(name, ast.Load()):
            yield from _name(code, node, name)
        case ast.Attribute(value, name, ast.Load()):
            word = span[1] - len(name), span[1]
            yield from (
                put(k.PRODUCT if "outer" in (new, name) else k.FUNCTION, LIKELY, word, new)
                for new in _kin(name)
            )
            if name == "T":
                yield put(k.SHAPE, LIKELY, (word[0] - 1, word[1]), "", span)
            elif name in ("size", "shape"):
                yield put(k.COUNT, POSSIBLE, word, "shape[0]")
            if code.source(value) != "np":
                yield put(k.SURPLUS, POSSIBLE, (word[0] - 1, word[1]), "")
            if code.source(value) == "math":
                yield put(k.FUNCTION, LIKELY, code.span(value), "np", span)
        case ast.Subscript():
            yield from _subscript(code, node)
        case ast.Call():
            yield from _call(code, node)
        case ast.Tuple(items, ast.Load() | ast.Store()) | ast.List(items):
            yield from _swaps(code, items)


def swap(code: Code, a: ast.AST, b: ast.AST, kind: k.Kind = k.ORDER, rank: int = LIKELY) -> Edit:
    spans = code.span(a), code.span(b)
    form = (
        "{}" if isinstance(a, ast.Slice | ast.Starred) or isinstance(b, ast.Slice | ast.Starred) else "({})"
    )
    return Edit(
        kind,
        rank,
        spans,
        ((*spans[0], form.format(code.source(b))), (*spans[1], form.format(code.source(a)))),
    )


def _swaps(code: Code, items: Sequence[ast.expr]) -> Iterator[Edit]:
    for (i, a), (j, b) in itertools.combinations(enumerate(items[:9]), 2):
        yield swap(code, a, b, rank=LIKELY if j == i + 1 else POSSIBLE)


def _kin(name: str) -> list[str]:
    return [new for family in _FAMILIES if name in family for new in family if new != name]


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


def counts(code: Code, node: ast.AST) -> bool:
    """Whether a node is part of an index, or of the limits of a range."""
    for parent in code.above(node):
        match parent:
            case ast.Subscript(value) if value is not node:
                return True
            case ast.Call(ast.Name("range") | ast.Attribute(_, "arange")):
                return True
            case ast.Call() | ast.stmt():
                return False
        node = parent
    return False


def sizes(code: Code) -> list[str]:
    return [
        form.format(name)
        for form in ("len({})", "{}.shape[1]")
        for name in code.parameters()
        if name in code.arrays
    ]


def _constant(code: Code, node: ast.expr, value: object, texts: Sequence[str]) -> Iterator[Edit]:
    span, parent = code.span(node), code.parents[node]
    if isinstance(value, bool):
        yield put(k.NUMBER, LIKELY, span, str(not value))
    elif isinstance(value, str):
        yield from (put(k.TEXT, LIKELY, span, repr(text)) for text in texts if text != value)
        if value == "F":
            yield put(k.ORDER, LIKELY, span, "'C'")
    elif isinstance(value, int | float):
        is_axis = isinstance(parent, ast.keyword) and parent.arg == "axis"
        kind = k.AXIS if is_axis else k.INDEX if counts(code, node) else k.NUMBER
        near = [value - 1, value + 1] if value % 1 == 0 else [value / 10, value * 10]
        yield from (put(kind, LIKELY, span, f"({new!r})") for new in near)
        if isinstance(parent, ast.Assign | ast.Tuple):  # where a search for the lowest starts
            yield put(kind, LIKELY, span, "np.inf")
        if kind is k.NUMBER and value % 1:
            yield from (
                put(kind, POSSIBLE, span, new) for new in ("np.e", "1e-12", "(1 - 1e-12)", "1e-4", "1e-6")
            )
        if kind is k.NUMBER:
            others = [
                0,
                1,
                2,
                0.5,
                -1,
                "np.inf",
                *([value / 10, value / 100] if value % 1 else [float(value)]),
            ]
        else:
            others = [0, value - 2, value + 2]
        yield from (put(kind, POSSIBLE, span, f"({new})") for new in others if str(new) != str(value))
        if isinstance(value, int) and not is_axis and not isinstance(parent, ast.Subscript):
            yield from (put(k.FIXED, POSSIBLE if value else REMOTE, span, size) for size in sizes(code))
    for name, read in code.variables(node).items():
        yield put(
            k.FIXED, LIKELY if not read else POSSIBLE if name in code.parameters() else REMOTE, span, name
        )


def _name(code: Code, node: ast.Name, name: str) -> Iterator[Edit]:
    span, parent, variables = code.span(node), code.parents[node], code.variables(node)
    if isinstance(parent, ast.Call) and parent.func is node:
        if name in ("sum", "max", "min", "exp", "log", "sqrt", "mean"):
            yield put(k.FUNCTION, LIKELY, span, f"np.{name}")
        if name in ("sum", "max", "min", "len"):
            yield from (put(k.FUNCTION, POSSIBLE, span, f"np.{new}") for new in _kin(name) or ["size", "max"])
        return
    is_global = not code.owner(node)
    if is_global and name not in code.data and isinstance(parent, ast.Attribute):
        return  # a module
    for new, read in variables.items():
        if new != name:
            kind = k.GLOBAL if is_global and name in code.data else k.VARIABLE
            yield put(kind, LIKELY if is_global or not read else POSSIBLE, span, new)
    if not isinstance(parent, ast.Subscript) or parent.value is not node:
        yield from (put(k.SELECTION, POSSIBLE, span, f"{name}[{index}]") for index in code.indices)
        yield from (put(k.SELECTION, REMOTE, span, f"{name}[{index}]") for index in ("1:", ":, 1:", "0", "1"))
    if any(isinstance(each, ast.For) and code.source(each.target) == name for each in code.above(node)):
        yield from (put(k.POSITION, POSSIBLE, span, f"{array}[{name}]") for array in code.arrays)
    if is_global:
        yield from (put(k.GLOBAL, POSSIBLE, span, size) for size in sizes(code) if name in code.data)


def _subscript(code: Code, node: ast.Subscript) -> Iterator[Edit]:
    span, index, array = code.span(node), code.span(node.slice), code.source(node.value)
    if not array.startswith("np."):  # np.c_ alone is an endless sequence
        yield put(k.SELECTION, POSSIBLE, span, f"({array})")
    yield from (put(k.SELECTION, POSSIBLE, index, new) for new in code.indices)
    yield put(k.POSITION, POSSIBLE, span, f"({code.source(node.slice)})")
    if isinstance(node.ctx, ast.Load):
        for name, read in code.variables(node).items():
            yield put(k.VARIABLE, REMOTE if read and name in code.parameters() else POSSIBLE, span, name)
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if len(parts) == 1:
        yield put(k.SELECTION, POSSIBLE, (index[0], index[0]), ":, ", span)
    for axis, part in enumerate(parts):
        here = code.span(part)
        match part:
            case ast.UnaryOp(ast.USub(), ast.Constant(1)):
                yield put(k.R_INDEX, LIKELY, here, "1:")
            case ast.UnaryOp(ast.USub(), operand):
                yield put(k.R_INDEX, LIKELY, span, f"np.delete({array}, {code.source(operand)}, {axis})")
                yield put(k.R_INDEX, LIKELY, here, f"{code.source(operand)}:")
            case ast.Slice(lower, upper, None):
                low, high = (code.source(bound) if bound else "" for bound in (lower, upper))
                options = [f":{high}", f"{low}:", f"1:{high}", f"{high}:{low}", f"{low}:-1", "1:", low or ":"]
                options += [f"({low or 0}) {shift}:({high}) {shift}" for shift in ("+ 1", "- 1") if high]
                options += [f"{low}:({low}) + ({high})"] * bool(low and high)
                yield from (put(k.INDEX, LIKELY, here, new) for new in options)
                if not upper:
                    limits = [*code.variables(node), *sizes(code)]
                    yield from (put(k.INDEX, REMOTE, here, f"{low}:({low or 0}) + {new}") for new in limits)
            case ast.Constant(int()):
                yield put(k.INDEX, POSSIBLE, (here[1], here[1]), ":", here)
            case ast.Name() | ast.Compare():
                yield wrap(k.SELECTION, LIKELY, here, "~$")


def _call(code: Code, node: ast.Call) -> Iterator[Edit]:
    span, args, function = code.span(node), node.args, node.func
    name = function.attr if isinstance(function, ast.Attribute) else code.source(function)
    yield from _swaps(code, args)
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
