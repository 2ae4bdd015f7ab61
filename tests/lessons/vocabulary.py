"""The Python, NumPy and pandas that a piece of code uses, and that a piece of prose shows."""

import ast
import builtins
import re
import sys
from contextlib import suppress

import numpy as np
import pandas as pd

_MEMBERS = {name for kind in (np.ndarray, pd.DataFrame, pd.Series, list, dict, str) for name in dir(kind)}
_OURS = {"plots", "widgets", "datasets", "xor"}
_KEYWORDS = {"axis", "keepdims", "ddof", "dtype", "strict", "start", "end", "observed", "float_format", "key"}
_SYNTAX = (
    ast.Break | ast.Continue | ast.While | ast.For | ast.If | ast.IfExp | ast.Lambda | ast.Try | ast.With
    | ast.ListComp | ast.DictComp | ast.SetComp | ast.GeneratorExp | ast.Starred | ast.NamedExpr | ast.Match
    | ast.Dict | ast.Set | ast.JoinedStr | ast.AugAssign | ast.ClassDef | ast.FunctionDef | ast.Yield
    | ast.MatMult | ast.Pow | ast.Mod | ast.FloorDiv | ast.Invert | ast.BitAnd | ast.BitOr | ast.In
    | ast.And | ast.Or | ast.Not | ast.Is | ast.IsNot | ast.Nonlocal | ast.Global
)  # fmt: skip


def _words(node):
    if isinstance(node, _SYNTAX):
        yield type(node).__name__
    match node:
        case ast.Attribute(value, name):
            root = ast.unparse(value)
            # ``np.sum(x)`` and ``x.sum()`` are one word.
            if re.fullmatch(r"(np|pd)(\.\w+)*", root) or (name in _MEMBERS and root not in _OURS):
                yield name
        case ast.Call(ast.Name(name)) if hasattr(builtins, name):
            yield name
        case ast.ImportFrom(module, names) if module.split(".")[0] in {
            *sys.stdlib_module_names,
            "numpy",
            "pandas",
        }:
            yield from (alias.name for alias in names)
        case ast.keyword(name) if name is None or name in _KEYWORDS:
            yield f"{name}=" if name else "**options"
        case ast.Slice(_, _, step):
            yield "slice with a step" if step else "slice"
        case ast.Subscript(_, ast.Tuple(parts)):
            yield from (f"index {p.value}" for p in parts if getattr(p, "value", 0) in (None, ...))
        case ast.Assign([ast.Tuple()]) | ast.For(ast.Tuple()):
            yield "unpacking"
        case ast.FunctionDef(body=body) if any(isinstance(inner, ast.FunctionDef) for inner in body):
            yield "closure"


def used(code):
    return {word for node in ast.walk(ast.parse(code)) for word in _words(node)}


def explained(prose):
    """What it has in backticks: names, and code that can be read by itself."""
    words = set()
    for code in re.findall(r"`([^`\n]+)`", prose):
        words |= {*re.findall(r"\w+", code), *re.findall(r"\w+=", code)}
        with suppress(SyntaxError):
            words |= used(code + " pass" * code.endswith(":"))
    return words
