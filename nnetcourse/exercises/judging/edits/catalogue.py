"""Every edit of a function, in the order in which to try them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import (
    calls,
    expressions,
    kinds,
    omissions,
    operators,
    statements,
    tables,
)
from nnetcourse.exercises.judging.edits.kinds import Edit

#: A function of thirty lines has about a quarter as many.
_MAX_EDITS = 20_000
#: There are many of these, and they are the likeliest to make up for a slip that is elsewhere.
ADDITIONS = (kinds.FACTOR, kinds.STEP, kinds.SHAPE, kinds.TYPE, kinds.NO_SIGN, kinds.UPDATE)


def catalogue(code: Code, texts: Sequence[str] = (), columns: Sequence[str] | None = None) -> list[Edit]:
    """The likeliest first.

    ``texts`` are the strings among the cases' arguments. If they have tables, those have ``columns``.
    """
    single = list(islice(_single(code, texts), _MAX_EDITS))
    if columns is not None:
        single[:0] = [edit for node in code.nodes for edit in tables.edits(code, node, columns)]
    return sorted(
        [*single, *_repeated(code, single)],
        key=lambda edit: (edit.rank, edit.kind in ADDITIONS, len(edit.marks) > 2),
    )


def _single(code: Code, texts: Sequence[str]) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.stmt):
            yield from statements.edits(code, node)
        elif isinstance(node, ast.expr):
            yield from calls.edits(code, node) if isinstance(node, ast.Call) else operators.edits(code, node)
            yield from expressions.edits(code, node, texts)
            yield from omissions.edits(code, node)


def _repeated(code: Code, edits: list[Edit]) -> Iterator[Edit]:
    """The same slip, wherever it was made: in the whole function, or in one of its lines."""
    alike: defaultdict[object, dict[object, Edit]] = defaultdict(dict)
    for edit in edits:
        if edit.rank == kinds.REMOTE:
            continue
        start, end = edit.marks[0]
        old, new = code.text[start:end], tuple(text for _, _, text in edit.splices)
        keys: list[object] = [(old, new), (old, new, edit.rank)]
        if edit.kind in (kinds.AXIS, kinds.SELECTION, kinds.SHAPE, kinds.STEP, kinds.OPERATOR):
            keys.append(tuple(text.replace(old, "$") if len(old) < 20 else text for text in new))
        if edit.kind is kinds.R_INDEX or (
            edit.kind is kinds.INDEX and old.isdigit() and new == (f"({int(old) - 1})",)
        ):
            keys.append(("counted as in R", "np.delete" in new[0]))
        for key in keys:
            alike[edit.kind, key][edit.marks] = alike[edit.kind, key, code.line_of(start)][edit.marks] = edit
    for group in (list(each.values()) for each in alike.values() if len(each) > 1):
        marks, splices = (sum(part, ()) for part in zip(*((e.marks, e.splices) for e in group), strict=True))
        yield Edit(group[0].kind, max(edit.rank for edit in group), marks, splices)
