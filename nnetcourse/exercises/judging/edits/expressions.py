"""Edits of the values in an expression: constants, names, attributes and indices."""

import ast
import itertools
from collections.abc import Iterator, Sequence

from nnetcourse.exercises.judging.code import Code, is_attribute
from nnetcourse.exercises.judging.edits import kinds as k
from nnetcourse.exercises.judging.edits.kinds import LIKELY, POSSIBLE, REMOTE, Edit, put, wrap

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


def edits(code: Code, node: ast.expr, texts: Sequence[str]) -> Iterator[Edit]:
    """``texts`` are the strings among the cases' arguments."""
    span = code.span(node)
    match node:
        case ast.Constant(value):
            yield from _constant(code, node, value, texts)
        case ast.Name("self"):
            return
        case ast.Attribute() if is_attribute(node) and code.source(node) in code.variables(node):
            yield from _attribute(code, node)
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
        case ast.Tuple(items, ast.Load() | ast.Store()) | ast.List(items):
            yield from swaps(code, items)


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


def swaps(code: Code, items: Sequence[ast.expr]) -> Iterator[Edit]:
    for (i, a), (j, b) in itertools.combinations(enumerate(items[:9]), 2):
        yield swap(code, a, b, rank=LIKELY if j == i + 1 else POSSIBLE)


def _kin(name: str) -> list[str]:
    return [new for family in _FAMILIES if name in family for new in family if new != name]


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
        if new == f"self.{name}":
            yield put(k.ATTRIBUTE, LIKELY, span, new)
        elif new != name:
            kind = k.GLOBAL if is_global and name in code.data else k.VARIABLE
            yield put(kind, LIKELY if is_global or not read else POSSIBLE, span, new)
    if not isinstance(parent, ast.Subscript) or parent.value is not node:
        yield from (put(k.SELECTION, POSSIBLE, span, f"{name}[{index}]") for index in code.indices)
        yield from (put(k.SELECTION, REMOTE, span, f"{name}[{index}]") for index in ("1:", ":, 1:", "0", "1"))
    if any(isinstance(each, ast.For) and code.source(each.target) == name for each in code.above(node)):
        yield from (put(k.POSITION, POSSIBLE, span, f"{array}[{name}]") for array in code.arrays)
    if is_global:
        yield from (put(k.GLOBAL, POSSIBLE, span, size) for size in sizes(code) if name in code.data)


def _attribute(code: Code, node: ast.Attribute) -> Iterator[Edit]:
    """Another attribute, or a variable, in place of ``self.x``."""
    for new, read in code.variables(node).items():
        if new != code.source(node):
            is_likely = not read or new == node.attr
            yield put(k.VARIABLE, LIKELY if is_likely else POSSIBLE, code.span(node), new)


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
