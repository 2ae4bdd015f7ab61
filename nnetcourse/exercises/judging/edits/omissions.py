"""Edits that add what a value lacks: a sign, a transposition, a factor, a function."""

import ast
from collections.abc import Iterator

from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import kinds as k
from nnetcourse.exercises.judging.edits.expressions import counts, sizes
from nnetcourse.exercises.judging.edits.kinds import LIKELY, POSSIBLE, REMOTE, Edit, put, wrap

#: Not the exponential, which would turn a size into one that fills the memory.
_STEPS = ("np.sum$", "np.mean$", "np.sqrt$", "$ ** 2", "np.abs$", "np.log$", "np.linalg.norm$")
_SHAPES = ("np.ravel$", "np.reshape($, (-1, 1))")


def edits(code: Code, node: ast.expr) -> Iterator[Edit]:
    parent, span = code.parents[node], code.span(node)
    if isinstance(parent, ast.Attribute) and parent.attr == "T":
        yield from _tools(code, node, LIKELY)
    if not _is_value(code, node):
        return
    if isinstance(parent, ast.Call) and code.source(parent.func) == "np.log":
        yield wrap(k.STEP, POSSIBLE, span, "$ + 1e-12")
    if counts(code, node) or code.source(node) in code.integers:
        kind = k.INDEX if counts(code, node) else k.OFF_BY_ONE
        if not isinstance(node, ast.Constant) and not isinstance(parent, ast.UnaryOp):
            yield from (wrap(kind, LIKELY, span, form) for form in ("$ + 1", "$ - 1"))
        if kind is k.INDEX:
            return
    if isinstance(node, ast.Constant):
        if (
            isinstance(parent, ast.Call)
            and type(node.value) in (int, float)
            and not _is_dimension(code, node)
        ):
            yield wrap(k.SIGN, LIKELY, span, "-$")
        return
    if isinstance(parent, ast.If | ast.While | ast.IfExp) and parent.test is node:
        yield wrap(k.COMPARISON, LIKELY, span, "not $")
        return
    if isinstance(parent, ast.For | ast.comprehension):
        yield from (
            wrap(k.STEP, LIKELY, span, form)
            for form in ("range$", "range(len$)", "np.unique$")
            if isinstance(node, ast.Name)
        )
        return
    if _is_dimension(code, node):  # any negative number would do there, so no sign is tried
        yield put(k.DIMENSION, POSSIBLE, span, "-1")
        yield from (wrap(k.DIMENSION, LIKELY, span, form) for form in ("$ + 1", "$ - 1"))
        yield wrap(k.TYPE, POSSIBLE, span, "int$")
        return
    is_whole = isinstance(parent, ast.stmt | ast.Lambda) or (
        isinstance(code.parents.get(parent), ast.Return) and isinstance(parent, ast.Tuple)
    )
    is_term = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
    is_operand = isinstance(parent, ast.BinOp) and not is_term
    rank = POSSIBLE if is_whole else REMOTE
    in_product = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.MatMult)

    if is_operand and not in_product and isinstance(node, ast.Name | ast.Subscript | ast.Call):
        yield from (wrap(k.FACTOR, POSSIBLE, span, form) for form in ("$ + 1", "$ - 1", "1 - $"))
    if not is_operand and not is_term:
        yield wrap(k.NO_SIGN, LIKELY if is_whole or isinstance(node, ast.Name) else POSSIBLE, span, "-$")
        yield from (wrap(k.FACTOR, POSSIBLE, span, form) for form in ("$ + 1", "$ - 1"))
    yield wrap(k.SHAPE, LIKELY if in_product else POSSIBLE, span, "$.T")
    if is_whole and isinstance(node, ast.Name | ast.Subscript):
        yield wrap(k.COPY, LIKELY, span, "$.copy()")
    yield wrap(k.TYPE, rank, span, "np.array($, dtype=float)")
    yield wrap(k.TYPE, REMOTE, span, "int$")
    yield from (wrap(k.SHAPE, rank, span, form) for form in _SHAPES)
    yield from (wrap(k.STEP, rank, span, form) for form in _STEPS)
    yield from _tools(code, node, LIKELY if in_product else rank)
    if isinstance(node, ast.Call):
        yield from (wrap(k.ELEMENT, rank, span, form) for form in ("$[0]", "$[1]"))
    if isinstance(parent, ast.BinOp) and is_operand and not isinstance(parent.op, ast.Div):
        return
    if not is_operand:
        yield from (wrap(k.FACTOR, rank, span, form) for form in ("$ * 2", "$ / 2", "1 - $"))
        yield from (
            wrap(k.FACTOR, rank, span, f"$ {op} {size}")
            for size in sizes(code)
            for op in "/*"
            if "len" in size
        )
    for name, read in code.variables(node).items():
        if isinstance(parent, ast.Call) and isinstance(node, ast.Name):
            yield wrap(k.FACTOR, REMOTE, span, f"$ * {name}")
        if not read or is_whole or (is_term and not isinstance(node, ast.Name)):
            for form in "$ * {}", "$ / {}", "$ + {}", "$ - {}", "$ * (1 - {})", "$ * {0} * (1 - {0})":
                yield wrap(k.FACTOR, REMOTE if read or "(" in form else POSSIBLE, span, form.format(name))


def _tools(code: Code, node: ast.expr, rank: int) -> Iterator[Edit]:
    return (
        wrap(k.STEP, rank, code.span(node), f"{name}$") for name, count in code.tools.items() if count == 1
    )


def _is_dimension(code: Code, node: ast.expr) -> bool:
    call = next(each for each in code.above(node) if not isinstance(each, ast.Tuple))
    if not isinstance(call, ast.Call) or not (function := code.source(call.func)).endswith(".reshape"):
        return False
    return function != "np.reshape" or node not in call.args[:1]


def _is_value(code: Code, node: ast.expr) -> bool:
    """Whether it is a number or an array that is used whole."""
    parent = code.parents[node]
    if isinstance(node, ast.Slice | ast.Starred | ast.Tuple | ast.Lambda | ast.GeneratorExp):
        return False
    if isinstance(parent, ast.Call) and code.source(parent.func) == "len":
        return False
    if isinstance(parent, ast.Attribute | ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store):
        return False
    return not (
        (isinstance(parent, ast.Call) and parent.func is node)
        or (isinstance(parent, ast.Subscript) and parent.value is node)
    )
