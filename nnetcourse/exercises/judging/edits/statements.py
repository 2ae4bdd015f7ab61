"""Edits of whole statements: what they assign, their block and their order."""

import ast
import textwrap
from collections.abc import Iterator

from nnetcourse.exercises.judging.code import Code, Span, is_attribute
from nnetcourse.exercises.judging.edits import kinds as k
from nnetcourse.exercises.judging.edits.kinds import LIKELY, POSSIBLE, REMOTE, Edit, put

_BLOCKS = ast.For | ast.While | ast.If
#: How many statements away one may be moved.
_REACH = 4


def edits(code: Code, node: ast.stmt) -> Iterator[Edit]:
    if node not in code.parents:
        return
    span = code.span(node)
    if isinstance(node, _BLOCKS):
        yield from _updates(code, node)
    match node:
        case ast.AugAssign(target, _, value):
            place = code.between(target, value)
            operator, name = code.text[place[0] : place[1] - 1], code.source(target)
            yield put(k.COPY, LIKELY, span, f"{name} = {name} {operator} ({code.source(value)})")
            yield put(k.ACCUMULATION, LIKELY, place, "=")
            for new in "+-*/":
                yield put(k.SIGN if {new, operator} == {"+", "-"} else k.OPERATOR, LIKELY, place, f"{new}=")
        case ast.Assign([target], value):
            if is_attribute(target) or any(isinstance(each, _BLOCKS) for each in code.above(node)):
                yield from (
                    put(k.ACCUMULATION, LIKELY, code.between(target, value), new) for new in ("+=", "-=")
                )
            if isinstance(target, ast.Name):
                is_read = code.variables(value).get(target.id)
                attribute = f"self.{target.id}"
                if code.is_in_method(node):
                    yield put(k.ATTRIBUTE, LIKELY, code.span(target), attribute)
                for name in code.variables(node):
                    if name != attribute:
                        yield put(k.VARIABLE, REMOTE if is_read else LIKELY, code.span(target), name)
        case ast.Expr():
            for start in "return", *(f"{name} =" for name in code.variables(node)):
                yield put(k.UNSAVED, LIKELY, (span[0], span[0]), f"{start} ", span)
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from (put(k.JUMP, LIKELY, span, new) for new in ("break", "continue"))
        case ast.If() if code.source(node).startswith("elif"):
            return
        case ast.If(orelse=[_, *_]):
            yield put(k.BRANCH, LIKELY, (span[0], span[0] + 2), "elif")
    if not isinstance(node, ast.FunctionDef):
        yield put(k.LINE, POSSIBLE, span, "pass")
        yield from _moves(code, node)


def _updates(code: Code, block: ast.For | ast.While | ast.If) -> Iterator[Edit]:
    """One more line at the end of a block, for a variable that its loop never changes."""
    loops = [each for each in (block, *code.above(block)) if isinstance(each, ast.For | ast.While)]
    last = block.body[-1]
    if not loops or last.lineno == block.lineno:
        return
    changed = dict.fromkeys(
        node.id
        for node in ast.walk(loops[0])
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    spot, start = _lines(code, last)[1], code.span(block)[0]
    header = start, code.starts[block.lineno] - 1
    for name in code.variables(loops[0]):
        if name not in changed:
            unread = [f"{name} * {other}" for other, read in code.parameters().items() if not read]
            for value in *changed, *unread:
                yield put(
                    k.UPDATE, POSSIBLE, (spot, spot), f"{' ' * last.col_offset}{name} = {value}\n", header
                )


def _lines(code: Code, node: ast.stmt) -> Span:
    return code.starts[node.lineno - 1], min(code.starts[node.end_lineno or 0], len(code.text))


def _block(code: Code, node: ast.stmt) -> list[ast.stmt]:
    parent = code.parents[node]
    return next(block for _, block in ast.iter_fields(parent) if isinstance(block, list) and node in block)


def _moves(code: Code, node: ast.stmt) -> Iterator[Edit]:
    lines, parent, block = _lines(code, node), code.parents[node], _block(code, node)
    position, mark = block.index(node), code.span(node)
    if code.text[lines[0] : mark[0]].strip():
        return  # it shares its line

    def to(kind: k.Kind, rank: int, beside: ast.stmt, side: int, last: ast.stmt = node) -> Edit:
        """Before or after another statement, together with those up to ``last``."""
        span, spot = (lines[0], _lines(code, last)[1]), _lines(code, beside)[side]
        text = textwrap.indent(textwrap.dedent(code.text[slice(*span)]), " " * beside.col_offset)
        return Edit(kind, rank, (mark,), ((*span, ""), (spot, spot, text)))

    if isinstance(parent, _BLOCKS):
        yield to(k.NESTING, LIKELY, parent, 1)
        yield to(k.NESTING, LIKELY, parent, 0)
        yield to(k.NESTING, POSSIBLE, parent, 1, block[-1])
        if isinstance(outer := code.parents[parent], _BLOCKS):
            yield from (to(k.NESTING, POSSIBLE, outer, side) for side in (0, 1))
    for number, other in enumerate(block):
        if 0 < abs(number - position) <= _REACH:
            if isinstance(other, _BLOCKS):
                yield to(k.NESTING, LIKELY, other.body[-1], 1)
                yield to(k.NESTING, LIKELY, other.body[0], 0)
            if isinstance(node, ast.Return) or isinstance(other, ast.Return):
                continue  # that would only cut lines out
            yield to(
                k.SEQUENCE, LIKELY if abs(number - position) == 1 else POSSIBLE, other, int(number > position)
            )
