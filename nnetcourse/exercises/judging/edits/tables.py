"""Edits of code that uses pandas: a column's name, a method, an option."""

import ast
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import kinds as k
from nnetcourse.exercises.judging.edits.kinds import LIKELY, POSSIBLE, Edit, put, wrap

#: Methods that are taken for one another, whether they are called or named in a string.
_METHODS = [
    family.split()
    for family in (
        "sum mean median",
        "count size nunique sum",
        "max min idxmax idxmin",
        "std var",
        "first last",
        "head tail",
        "nlargest nsmallest",
        "ffill bfill",
        "isna notna",
        "loc iloc",
        "agg transform",
        "cumsum cummax cumcount",
        "diff pct_change shift",
        "sort_values sort_index",
        "lower upper title strip",
        "year month day dayofweek",
    )
]
#: And the values of options.
_CHOICES = [family.split() for family in ("inner left right outer", "any all", "min dense average first")]
_OPTIONS = {
    **dict.fromkeys(("sort_values", "sort_index"), ("ascending=False",)),
    **dict.fromkeys(("merge", "join"), ("how='left'", "how='inner'", "how='outer'")),
    **dict.fromkeys(("std", "var"), ("ddof=0",)),
    **dict.fromkeys(("drop", "apply", "dropna"), ("axis=1",)),
    "rank": ("ascending=False", "method='min'", "method='dense'"),
    "concat": ("axis=1", "ignore_index=True"),
    "groupby": ("as_index=False", "dropna=False"),
    "value_counts": ("normalize=True", "dropna=False"),
    "reset_index": ("drop=True",),
    "drop_duplicates": ("keep='last'",),
    "pivot_table": ("aggfunc='sum'", "fill_value=0"),
    "cut": ("right=False",),
}
_LAST_STEPS = ("$.reset_index()", "$.dropna()", "$.fillna(0)")


def edits(code: Code, node: ast.AST, columns: Sequence[str]) -> Iterator[Edit]:
    span = code.span(node)
    match node:
        case ast.Constant(str(text)):
            yield from (
                put(k.COLUMN, LIKELY, span, repr(new)) for new in columns if _may_be(text, new, columns)
            )
            yield from (put(k.FUNCTION, LIKELY, span, repr(new)) for new in _kin(text, _METHODS))
            yield from (put(k.NUMBER, LIKELY, span, repr(new)) for new in _kin(text, _CHOICES))
        case ast.Attribute(_, name, ast.Load()):
            word = span[1] - len(name), span[1]
            yield from (put(k.FUNCTION, LIKELY, word, new) for new in _kin(name, _METHODS))
            if name in columns:
                yield from (put(k.COLUMN, LIKELY, word, new) for new in columns if new.isidentifier())
        case ast.Call(ast.Attribute(_, name), args, keywords):
            given, end = {keyword.arg for keyword in keywords}, (span[1] - 1, span[1] - 1)
            comma = ", " if args or keywords else ""
            for option in _OPTIONS.get(name, ()):
                if option.partition("=")[0] not in given:
                    yield put(
                        k.OPTION, LIKELY, end, comma + option, (code.span(node.func)[1] - len(name), span[1])
                    )
        case ast.Return(ast.expr() as result):
            yield from (wrap(k.STEP, POSSIBLE, code.span(result), form) for form in _LAST_STEPS)


def _may_be(text: str, new: str, columns: Sequence[str]) -> bool:
    """Another column in place of one; or a column in place of a text that is spelt much like it."""
    return new != text and (text in columns or SequenceMatcher(None, text.lower(), new.lower()).ratio() > 0.6)


def _kin(name: str, families: list[list[str]]) -> list[str]:
    return [new for family in families if name in family for new in family if new != name]
